//! Nothing but rows is evidence, and the work of revising stays in proportion.

use fastrand::Rng;
use mofn::{ClassWeights, Decider, Examples, Learner, Model, Options, Table, Test, Weights};

use crate::concepts::*;

pub fn weighted(rows: &Rows, relative: Vec<f64>) -> Examples {
    let weights = Weights { frequency: None, relative: Some(relative) };
    Examples::weighted(rows.table(), "class", weights).unwrap()
}

/// Relative weights that are all alike, that follow the class, that vary widely, and that have outliers.
fn spreads(rows: &Rows) -> [Vec<f64>; 4] {
    let spreads: [fn(&str, f64) -> f64; 4] = [
        |_, _| 2.0,
        |class, _| if class == "yes" { 10.0 } else { 1.0 },
        |_, draw| (6.0 * draw).exp().round(),
        |_, draw| if draw < 0.02 { 500.0 } else { 1.0 },
    ];
    let mut rng = Rng::with_seed(3);
    spreads.map(|weight| rows.classes.iter().map(|class| weight(class, rng.f64())).collect())
}

#[test]
fn noise_gives_no_rules_under_any_spread_of_weights() {
    for seed in 0..4 {
        let rows = Rows::drawn(seed, 600, 8, Draw::Numbers, |_| "no");
        let mut rng = Rng::with_seed(seed + 50);
        let rows =
            Rows { classes: (0..600).map(|_| yes(rng.u8(..3) == 0).into()).collect(), ..rows };
        for relative in spreads(&rows) {
            let model = learn(&weighted(&rows, relative), Options::default());
            assert_eq!(model.conditions(), 0, "seed {seed}: {model}");
        }
    }
}

#[test]
fn a_real_concept_is_found_on_a_small_weighted_table() {
    let rows = Rows::drawn(1, 200, 6, BITS, |x| yes(x[0] == 1.0 && x[3] == 1.0));
    for relative in spreads(&rows) {
        let model = learn(&weighted(&rows, relative), Options::default());
        assert_eq!(text(&model), "class = yes  if [x1 = 1] & [x4 = 1]\notherwise no\n");
    }
}

#[test]
fn class_weights_move_only_the_decision_and_outlast_a_revision() {
    let mut rng = Rng::with_seed(1);
    let mut rows = Rows::drawn(1, 4000, 3, BITS, |_| "no");
    for (x, class) in rows.cells.iter().zip(&mut rows.classes) {
        *class = yes(rng.f64() < if x[0] + x[1] == 2.0 { 0.2 } else { 0.01 }).into();
    }
    let class_weight = Some(ClassWeights::Balanced);
    let model = rows.learn(Options { class_weight, scorecard: Some(false), ..Options::default() });
    let revised = rows.learn(Options { from: Some(model.clone()), ..Options::default() });
    for model in [model, revised] {
        let flagged = model.target().class("yes").unwrap();
        let verdicts = Decider::new(&model).verdicts(&rows.table()).unwrap().distinct;
        let verdict = verdicts.iter().find(|verdict| verdict.class == flagged).expect("a rule");
        assert!((verdict.probabilities[flagged.index()] - 0.2).abs() < 0.03, "{model}");
    }
}

#[test]
fn no_learned_selector_lists_more_than_25_labels() {
    let rows = Rows::drawn(1, 3000, 2, Draw::Labels(120), |x| yes(x[0] % 2.0 == 0.0));
    let methods = [
        Options::default(),
        Options { scorecard: Some(false), ..Options::default() },
        Options { scorecard: Some(true), ..Options::default() },
        Options { exact: true, ..Options::default() },
    ];
    for options in methods {
        let model = rows.learn(options);
        let defined =
            model.schema().definitions().flat_map(|(_, definition)| definition.selectors());
        for selector in model.list().selectors().chain(defined) {
            if let Test::In(labels) | Test::NotIn(labels) = &selector.test {
                assert!(labels.len() <= 25, "{model}");
            }
        }
        assert!(rows.accuracy(&model) > 0.95, "{model}");
    }
}

#[test]
fn a_cut_decides_32_bit_and_infinite_cells_as_it_does_the_others() {
    let table = |cell: fn(f64) -> f64| {
        let doses = (0..200).map(|row| f64::from(row % 10) / 10.0);
        let classes = doses.clone().map(|dose| yes(dose > 0.3));
        let table = Table::default().with_numeric("dose", doses.map(cell)).unwrap();
        Examples::new(table.with_nominal("class", classes).unwrap(), "class").unwrap()
    };
    let forms = [
        table(|dose| dose),
        table(|dose| f64::from(dose as f32)),
        table(|dose| if dose > 0.8 { f64::INFINITY } else { dose }),
    ];
    for exact in [false, true] {
        for learned in &forms {
            let model = learn(learned, Options { exact, ..Options::default() });
            assert!(forms.iter().all(|form| accuracy(&model, form) == 1.0), "{model}");
        }
    }
}

fn revised(rows: &Rows, rules: &str) -> Result<Model, String> {
    let from = Some(Model::from_rules_over(rules, &rows.examples()).unwrap());
    let learner = Learner::new(Options { from, ..Options::default() }).unwrap();
    learner.learn(&rows.examples()).map(|learned| learned.model).map_err(|error| error.to_string())
}

#[test]
fn deep_definitions_are_worked_out_once() {
    let rows = Rows::drawn(1, 50, 1, Draw::Numbers, |x| yes(x[0] > 50.0));
    let doubled = (1..32).map(|depth| format!("d{} = d{depth} + d{depth}\n", depth + 1));
    let rules = "class = yes if [d32 > 0]\notherwise no\nd1 = x1 + x1\n".to_owned();
    assert_eq!(rows.accuracy(&revised(&rows, &doubled.fold(rules, |a, b| a + &b)).unwrap()), 1.0);
}

#[test]
fn too_many_rules_to_revise_are_refused_with_the_limit() {
    let rows = Rows::drawn(1, 50, 1, Draw::Numbers, |x| yes(x[0] > 50.0));
    let rules: String = (0..1001).map(|cut| format!("class = yes if [x1 > {cut}]\n")).collect();
    let error = revised(&rows, &(rules + "otherwise no")).unwrap_err();
    assert_eq!(error, "there are 1001 rules to revise, and the limit is 1000");
}
