//! Probabilities are the rates that new rows show.

use fastrand::Rng;
use mofn_core::*;

use crate::generate::{self, pick};

const ITEMS: &str = "[a = 1] [b = 1] [c = 1] [d = 1] [e = 1] [f = 1]";

fn over_count(rules: &str) -> Model {
    let text = format!(
        "{rules}\nn = how many: {ITEMS}\ny: target (yes, no)\na, b, c, d, e, f, g: numeric"
    );
    Model::from_rules(&text).unwrap()
}

/// Rows of seven coins, with the true probabilities that `truth` gives for the heads among the first
/// six and for the last coin.
fn coins(
    rows: usize,
    labels: &[&str],
    truth: impl Fn(f64, f64) -> Vec<f64>,
) -> (Table, Vec<Vec<f64>>) {
    let rng = &mut Rng::with_seed(rows as u64);
    let cells: Vec<[f64; 7]> =
        (0..rows).map(|_| std::array::from_fn(|_| rng.bool().into())).collect();
    let truths: Vec<_> = cells.iter().map(|row| truth(row[..6].iter().sum(), row[6])).collect();
    let mut table = Table::default();
    for (column, name) in ["a", "b", "c", "d", "e", "f", "g"].into_iter().enumerate() {
        table = table.with_numeric(name, cells.iter().map(|row| row[column])).unwrap();
    }
    let draw = |shares: &Vec<f64>| {
        let mut left = rng.f64();
        let passed = shares.iter().take_while(|&share| {
            left -= share;
            left > 0.0
        });
        labels[passed.count().min(labels.len() - 1)]
    };
    (table.with_nominal("y", truths.iter().map(draw)).unwrap(), truths)
}

/// The mean distance of the first class's probability from the truth, on 10,000 rows.
fn error(model: Model, truth: impl Fn(f64, f64) -> Vec<f64>) -> f64 {
    let labels: Vec<&str> = model.target().classes.iter().map(String::as_str).collect();
    let (table, truths) = coins(10_000, &labels, truth);
    let model = model.recounted(&Examples::new(table.clone(), "y").unwrap()).unwrap();
    let verdicts = Decider::new(&model).verdicts(&table).unwrap();
    let errors =
        verdicts.iter().zip(truths).map(|(v, truth)| (v.probabilities[0] - truth[0]).abs());
    errors.sum::<f64>() / 10_000.0
}

fn two(yes: f64) -> Vec<f64> {
    vec![yes, 1.0 - yes]
}

fn logistic(log_odds: f64) -> Vec<f64> {
    two(1.0 / (1.0 + (-log_odds).exp()))
}

#[test]
fn true_risks_come_back_in_every_form() {
    let card = || over_count("y = yes if [n >= 4]\notherwise no");
    let crisp = |holds: bool| two(if holds { 0.9 } else { 0.1 });
    let classes = format!(
        "otherwise the class with the most points:\nat the start: +0 p, +0 q, +0 r\n{}y: target\na, b, c, d, e, f: numeric",
        ITEMS.replace(']', "]: +2 p, +1 q\n")
    );
    let softmax = |n: f64, _| {
        let weights = [(0.8 * n - 3.0).exp(), (0.4 * n - 1.0).exp(), 1.0];
        weights.map(|weight| weight / weights.iter().sum::<f64>()).to_vec()
    };
    let errors = [
        error(card(), |n, _| logistic(0.8 * n - 4.0)),
        error(card(), |n, _| crisp(n >= 4.0)),
        error(over_count("y = yes if [n <= 1]\notherwise no"), |n, _| logistic(1.0 - n)),
        error(over_count("y = yes if [n = 1, 3, 5]\notherwise no"), |n, _| crisp(n % 2.0 == 1.0)),
        error(over_count("y = yes if [n = 2..3]\notherwise no"), |n, _| {
            crisp(n == 2.0 || n == 3.0)
        }),
        error(over_count("y = no if [g = 1]\ny = yes if [n >= 4]\notherwise no"), |n, g| {
            if g == 1.0 { two(0.02) } else { logistic(n - 3.5) }
        }),
        error(Model::from_rules(&classes).unwrap(), softmax),
    ];
    assert!(errors.iter().all(|&error| error < 0.01), "{errors:?}");
}

#[test]
fn risk_never_falls_as_a_score_rises_and_class_weights_do_not_move_it() {
    for rows in 1..150 {
        let rates: Vec<f64> = (0..7).map(|n| Rng::with_seed(7 * rows + n).f64().powi(2)).collect();
        let (table, _) = coins(4 * rows as usize, &["yes", "no"], |n, _| two(rates[n as usize]));
        let examples = Examples::new(table, "y").unwrap();
        let [plain, weighted] = ["", "\ny: weights (yes = 9)"].map(|weights| {
            over_count(&format!("y = yes if [n >= 3]\notherwise no{weights}"))
                .recounted(&examples)
                .unwrap()
        });
        let risks =
            (0..7).map(|n| plain.odds(usize::from(n < 3)).unwrap().probabilities(|_| n.into())[0]);
        assert!(risks.clone().is_sorted(), "{:?}", Vec::from_iter(risks));
        assert_eq!(plain.odds(0), weighted.odds(0));
    }
}

#[test]
fn a_small_rule_is_drawn_toward_the_rest_but_keeps_its_class() {
    let model = Model::from_rules("y = a if [x > 1]\notherwise b\ny: target\nx: numeric").unwrap();
    let risk = |right: f64| {
        let mut counter = Counter::new(&model);
        for (place, rows) in [(0, right), (1, 1000.0)] {
            let class = ClassId::new(place);
            counter
                .add(&Group { place, values: &[], class, rows, weight: rows, squares: rows })
                .unwrap();
        }
        counter.finish().odds(0).unwrap().probabilities(|_| 0.0)[0]
    };
    assert_eq!(
        [1.0, 2.0, 12.0, 300.0].map(|rows| (100.0 * risk(rows)).round()),
        [67.0, 67.0, 80.0, 99.0]
    );
}

#[test]
fn uneven_weights_narrow_no_interval() {
    let (rng, model) = (&mut Rng::with_seed(1), over_count("y = yes if [n >= 0]\notherwise no"));
    let covers = |rows: &usize| {
        let mut normal = || (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
        let relative = Some((0..*rows).map(|_| (1.5 * normal()).exp()).collect());
        let table = coins(*rows, &["yes", "no"], |_, _| two(0.3)).0;
        let examples =
            Examples::weighted(table, "y", Weights { relative, frequency: None }).unwrap();
        let rule = model.clone().recounted(&examples).unwrap().summary().rules.remove(0);
        (rule.precision_low.unwrap()..rule.precision_high.unwrap()).contains(&0.3)
    };
    assert!((300..500).filter(covers).count() >= 184);
}

#[test]
fn grouped_rows_in_any_order_give_the_same_probabilities_as_the_rows() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::model(rng);
        let (table, target) = (generate::table(rng, &model, 300), model.target());
        let classes: Vec<ClassId> =
            (0..300).map(|_| pick(rng, &Vec::from_iter(target.ids()))).collect();
        let labelled =
            table.clone().with_nominal(&target.name, classes.iter().map(|&c| target.label(c)));
        let examples = Examples::new(labelled.unwrap(), &target.name).unwrap();
        let counted = model.clone().recounted(&examples).unwrap();

        let evaluator = Evaluator::new(model.schema(), &table).unwrap();
        let scores: Vec<_> = model.scores().into_iter().map(|id| evaluator.column(id)).collect();
        let mut groups = std::collections::HashMap::<_, f64>::new();
        let verdicts = Decider::new(&counted).verdicts(&table).unwrap();
        for (row, verdict) in verdicts.iter().enumerate() {
            let values: Vec<i32> = scores.iter().map(|score| score.get(row) as i32).collect();
            *groups.entry((verdict.place, values, classes[row])).or_default() += 1.0;
            let odds = counted.odds(verdict.place).unwrap();
            assert_eq!(
                verdict.probabilities,
                odds.probabilities(|id| evaluator.column(id).get(row))
            );
        }
        let mut counter = Counter::new(&model);
        for ((place, values, class), rows) in groups {
            let group = Group { place, values: &values, class, rows, weight: rows, squares: rows };
            counter.add(&group).unwrap();
        }
        let grouped = counter.finish();
        assert!(
            (0..model.places()).all(|place| grouped.odds(place) == counted.odds(place)),
            "{seed}"
        );
    }
}
