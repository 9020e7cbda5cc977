//! The default learner, on noisy tables with irrelevant columns.

use fastrand::Rng;
use mofn::{Examples, Model, Options, Table};

use crate::concepts::*;

/// Learns from noisy rows, and checks the model on fresh, clean ones.
fn recovered(
    rows: usize,
    columns: usize,
    draw: Draw,
    concept: impl Fn(&[f64]) -> &'static str,
) -> String {
    let model =
        Rows::drawn(1, rows, columns, draw, &concept).with_noise(0.05).learn(Options::default());
    let accuracy = Rows::drawn(2, 2000, columns, draw, &concept).accuracy(&model);
    assert!(accuracy > 0.99, "{accuracy}\n{model}");
    text(&model)
}

macro_rules! concepts {
    ($($name:ident: $rows:expr, $columns:expr, $draw:expr, $concept:expr;)*) => {
        $(#[test] fn $name() { insta::assert_snapshot!(recovered($rows, $columns, $draw, $concept)); })*
    };
}

concepts! {
    at_least_with_mixed_signs: 1200, 20, BITS, |x| yes(sum(&x[..4]) + 3 - sum(&x[4..7]) >= 4);
    at_most: 1000, 15, BITS, |x| yes(sum(&x[..7]) <= 2);
    exactly: 1200, 15, BITS, |x| yes(sum(&x[..6]) == 2);
    an_interval: 1500, 15, BITS, |x| yes((3..=4).contains(&sum(&x[..8])));
    parity: 1500, 24, BITS, |x| yes(sum(&x[..6]) % 2 == 1);
    a_count_behind_a_condition: 1500, 20, BITS, |x| yes((x[0] == 1.0 && sum(&x[1..6]) >= 3) || sum(&x[6..9]) == 3);
    two_counts: 1500, 16, BITS, |x| yes(sum(&x[..5]) >= 4 || sum(&x[5..11]) >= 5);
    a_count_shared_by_classes: 1200, 14, BITS, |x| ["low", "mid", "high"][usize::from(sum(&x[..7]) > 2) + usize::from(sum(&x[..7]) > 4)];
    a_count_of_value_sets: 1500, 8, Draw::Labels(5), |x| yes(x[..5].iter().filter(|v| **v == 1.0 || **v == 3.0).count() >= 2);
    a_count_of_thresholds: 3000, 8, Draw::Numbers, |x| yes([x[0] > 60.0, x[1] > 45.0, x[2] <= 30.0, x[3] > 50.0, x[4] > 40.0].iter().filter(|b| **b).count() >= 3);
    a_count_of_comparisons: 1500, 10, Draw::Numbers, |x| yes(x[..8].chunks(2).filter(|pair| pair[0] > pair[1]).count() >= 3);
    equal_labels: 600, 8, Draw::Labels(6), |x| yes(x[1] == x[4] || x[2] == 0.0);
    two_products: 1500, 6, Draw::Numbers, |x| yes(x[0] * x[1] > x[2] * x[3]);
    a_difference: 1500, 6, Draw::Numbers, |x| yes(x[0] - x[1] > 25.0);
    an_interval_of_numbers: 1500, 5, Draw::Numbers, |x| yes(x[0] > 30.0 && x[0] <= 70.0 && x[1] > 20.0);
    a_plain_dnf_stays_plain: 1500, 20, BITS, |x| yes(sum(&x[..3]) == 3 || (x[0] == 0.0 && sum(&x[3..6]) == 3) || (x[6], x[7], x[8]) == (1.0, 0.0, 1.0));
    all_of_is_no_count: 2500, 14, BITS, |x| yes(sum(&x[..4]) == 4);
    any_of_is_no_count: 1500, 14, BITS, |x| yes(sum(&x[..3]) > 0 && sum(&x[3..6]) > 0);
}

#[test]
fn any_of_some_signs_that_exclude_one_another_holds_for_two_of_them() {
    for seed in 0..12 {
        let signs = 3 + seed as usize % 5;
        let mut rows =
            Rows::drawn(seed, 400, 1, Draw::Labels(2 * signs as u32), |x| yes(x[0] < signs as f64));
        rows.cells
            .iter_mut()
            .for_each(|x| *x = (0..signs).map(|sign| f64::from(x[0] == sign as f64)).collect());
        let model =
            rows.with_noise(0.08).learn(Options { scorecard: Some(false), ..Options::default() });
        let every = Rows::truth_table(&vec![2; signs], |x| yes(sum(x) > 0));
        assert_eq!(every.accuracy(&model), 1.0, "{model}");
    }
}

#[test]
fn columns_that_are_equal_only_at_zero_are_not_compared() {
    let mut rows = Rows::drawn(1, 1500, 6, Draw::Numbers, |x| yes(x[0] <= 60.0 && x[1] <= 60.0));
    rows.cells.iter_mut().flatten().for_each(|cell| *cell = (*cell - 60.0).max(0.0));
    let model = rows.learn(Options { positive: Some("yes".into()), ..Options::default() });
    assert_eq!(text(&model).lines().next(), Some("class = yes  if [x1 <= 0] & [x2 <= 0]"));
}

#[test]
fn noise_gives_an_empty_model() {
    for (seed, rows) in [(1, 80), (2, 500), (3, 8000)] {
        for (draw, odds) in
            [(BITS, 2), (BITS, 4), (Draw::Numbers, 2), (Draw::Numbers, 10), (Draw::Labels(3), 3)]
        {
            let rng = std::cell::RefCell::new(Rng::with_seed(seed + 50));
            let model =
                Rows::drawn(seed, rows, 12, draw, |_| yes(rng.borrow_mut().u8(..odds) == 0))
                    .learn(Options::default());
            assert_eq!(model.conditions(), 0, "{model}");
            assert_eq!(
                Model::from_rules(&model.to_string())
                    .unwrap()
                    .predict(&Table::with_rows(2))
                    .unwrap()
                    .len(),
                2
            );
        }
    }
}

#[test]
fn a_weak_but_sure_signal_gets_its_rule() {
    let rows = Rows::drawn(1, 900, 10, BITS, |x| yes(x[3] == 1.0)).with_noise(0.4);
    insta::assert_snapshot!(text(&rows.learn(Options::default())));
}

#[test]
fn one_class_gives_just_otherwise() {
    for options in [
        Options::default(),
        Options { exact: true, ..Options::default() },
        Options { checklist: true, ..Options::default() },
    ] {
        assert_eq!(
            text(&Rows::drawn(1, 30, 3, BITS, |_| "same").learn(options)),
            "otherwise same\n"
        );
    }
}

#[test]
fn a_rare_threshold_is_placed_on_the_raw_values() {
    let level = (0..20_000).map(|i| f64::from(i) / 10.0);
    let class = level.clone().map(|level| yes(level > 1234.5 && level <= 1237.5));
    let table = Table::default()
        .with_numeric("level", level)
        .unwrap()
        .with_nominal("class", class)
        .unwrap();
    insta::assert_snapshot!(text(&learn(
        &Examples::new(table, "class").unwrap(),
        Options::default()
    )));
}

#[test]
fn a_few_labels_are_picked_from_thousands() {
    let mut rng = Rng::with_seed(1);
    let towns: Vec<u32> = (0..40_000).map(|_| rng.u32(..3000)).collect();
    let table =
        Table::default().with_nominal("town", towns.iter().map(|town| format!("t{town}"))).unwrap();
    let table = table
        .with_nominal(
            "class",
            towns.iter().map(|town| yes((town % 700 == 3) != (rng.u8(..100) == 0))),
        )
        .unwrap();
    insta::assert_snapshot!(text(&learn(
        &Examples::new(table, "class").unwrap(),
        Options::default()
    )));
}

#[test]
fn many_narrow_classes_are_told_apart() {
    let x = (0..3000).map(|i| f64::from(i) / 30.0);
    let table = Table::default()
        .with_nominal("class", x.clone().map(|x| format!("c{}", x as u32)))
        .unwrap();
    let examples = Examples::new(table.with_numeric("x", x).unwrap(), "class").unwrap();
    let model = learn(&examples, Options::default());
    assert!(accuracy(&model, &examples) > 0.99 && model.conditions() < 200, "{model}");
}

#[test]
fn missing_cells_can_be_a_rule() {
    let mut rows = Rows::drawn(1, 400, 4, Draw::Numbers, |x| yes(x[0] > 70.0 || x[1] > 80.0));
    rows.cells.iter_mut().filter(|x| x[1] > 80.0).for_each(|x| x[1] = f64::NAN);
    insta::assert_snapshot!(text(&rows.learn(Options::default())));
}
