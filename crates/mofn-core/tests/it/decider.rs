//! Sharing selectors between rules changes no decision.

use fastrand::Rng;
use mofn_core::{Evaluator, Model, Table};

use crate::generate;

/// Tries each rule by itself, and takes the first that matches each row.
fn first_matches(model: &Model, table: &Table) -> Vec<u32> {
    let evaluator = Evaluator::new(model.schema(), table).unwrap();
    let matched: Vec<_> =
        model.rules().iter().map(|rule| evaluator.rows(&rule.selectors)).collect();
    let first = |row| matched.iter().take_while(|rows| !rows.contains(row)).count() as u32;
    (0..table.rows()).map(first).collect()
}

#[test]
fn any_model_decides_as_trying_each_rule_in_turn_does() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let model = generate::model(&mut rng);
        // Ahead of each rule comes a stricter one, so that selectors recur.
        let mut list = model.list().clone();
        let selectors: Vec<_> = list.selectors().cloned().collect();
        for mut rule in list.rules.clone() {
            rule.selectors.push(generate::pick(&mut rng, &selectors));
            list.rules.insert(0, rule);
        }
        let model = Model::new(model.schema().clone(), model.target().clone(), list).unwrap();
        let rows = generate::pick(&mut rng, &[0, 1, 64, 100, 1100]);
        let table = generate::table(&mut rng, &model, rows);
        assert_eq!(model.decide(&table).unwrap(), first_matches(&model, &table), "seed {seed}");
    }
}
