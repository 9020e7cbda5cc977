//! Sharing selectors between rules changes no decision.

use fastrand::Rng;
use mofn_core::{Decider, Model};

use crate::generate;

#[test]
fn any_model_decides_as_the_plain_evaluator_does() {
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
        let decided = Decider::new(&model).decide(&table).unwrap();
        assert_eq!(decided, model.decide(&table).unwrap(), "seed {seed}");
    }
}
