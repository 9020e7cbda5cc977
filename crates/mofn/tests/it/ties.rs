//! A demand that falls between two whole scores is met by a second rule.

use fastrand::Rng;
use mofn::{Decider, Evaluation, Examples, Learner, Model, Options, Table};

/// Three signs that add up, so that a card has few scores, and an age that matters a little.
fn patients(seed: u64, signs: [f64; 3], ageing: f64) -> Examples {
    let mut rng = Rng::with_seed(seed);
    let mut column = |most: u8| Vec::from_iter((0..10_000).map(|_| f64::from(rng.u8(..most))));
    let [a, b, c, age, luck] = [2, 2, 2, 100, 250].map(&mut column);
    let class = |row: usize| {
        let signs = signs[0] * a[row] + signs[1] * b[row] + signs[2] * c[row];
        let odds = (signs + ageing * f64::from(age[row] >= 50.0) - 3.0).exp();
        if luck[row] / 250.0 < odds / (1.0 + odds) { "yes" } else { "no" }
    };
    let mut table = Table::default().with_nominal("y", (0..10_000).map(class)).unwrap();
    for (name, cells) in [("a", &a), ("b", &b), ("c", &c), ("age", &age)] {
        table = table.with_numeric(name, cells.clone()).unwrap();
    }
    Examples::new(table, "y").unwrap()
}

fn learn(examples: &Examples, options: Options) -> Model {
    Learner::new(options).unwrap().learn(examples).unwrap().model
}

fn of(share: f64) -> Option<(String, f64)> {
    Some(("yes".to_owned(), share))
}

#[test]
fn demands_are_met_closely_on_new_rows_and_the_risks_stay() {
    let [rows, later] = [0, 1].map(|seed| patients(seed, [1.8, 1.2, 0.6], 0.6));
    let card = || Options { scorecard: Some(true), ..Options::default() };
    let risks = |model: &Model| {
        let verdicts = Decider::new(model).verdicts(later.table()).unwrap();
        Vec::from_iter(verdicts.iter().map(|verdict| verdict.probabilities.clone()))
    };
    let (usual, mut broken) = (risks(&learn(&rows, card())), Vec::new());
    let mut found = |options| {
        let model = learn(&rows, options);
        assert!(risks(&model) == usual, "{model}");
        let metrics = Evaluation::new(&model, &later).unwrap().metrics;
        if model.card().unwrap().tie.is_some() {
            assert!(metrics.cuts.iter().all(|cut| !cut.chosen));
            broken.push(model);
        }
        metrics.detection.unwrap()
    };
    for share in [0.02, 0.1, 0.25] {
        let flagged = found(Options { flag: of(share), ..card() }).flagged;
        assert!((flagged / share - 1.0).abs() < 0.2, "{flagged} for {share}");
    }
    for share in [0.3, 0.5, 0.7] {
        let recall = found(Options { min_recall: of(share), ..card() }).sensitivity.unwrap();
        let is_free = share < 0.4;
        assert!(
            recall > share - 0.05 && (is_free || recall < share + 0.05),
            "{recall} for {share}"
        );
    }
    let precision = found(Options { min_precision: of(0.55), ..card() }).ppv.unwrap();
    assert!((precision - 0.55).abs() < 0.05, "{precision}");

    let model = &broken[0];
    assert!(model.to_string().contains("<- some, by rule 2"), "{model}");
    let revised = learn(&later, Options { from: Some(model.clone()), ..Options::default() });
    assert!(revised.card().is_some(), "{revised}");
    let limit = model.conditions() - 1;
    let short = learn(&rows, Options { flag: of(0.02), max_conditions: Some(limit), ..card() });
    assert!(short.conditions() <= limit, "{short}");
}

#[test]
fn a_card_of_one_item_is_that_rule() {
    let rows = patients(0, [2.0, 0.0, 0.0], 0.0);
    let model = learn(&rows, Options { min_recall: of(0.8), ..Options::default() });
    assert_eq!(model.summary().rules[0].conditions, "[a = 1]");
    assert_eq!(model.conditions(), 1);
}
