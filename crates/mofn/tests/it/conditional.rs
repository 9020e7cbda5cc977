//! Conditional M-of-N concepts come back as a person would write them, under default options.

use fastrand::Rng;
use mofn::{Model, Options};

use crate::concepts::*;

/// Rows whose `x1` to `x6` are measurements from 0 to 99.9, and whose `x7` to `x14` are 0 or 1. The
/// concept's `x[1]` is `x1`.
fn drawn(seed: u64, rows: usize, concept: fn(&[f64]) -> bool) -> Rows {
    let mut rng = Rng::with_seed(seed);
    let mut cell =
        |column| if column < 6 { f64::from(rng.u32(..1000)) / 10.0 } else { rng.bool().into() };
    let cells = (0..rows).map(|_| (0..14).map(&mut cell).collect()).collect();
    Rows::of(cells, true, |x| yes(concept(&[&[0.0], x].concat())))
}

fn recovered(concept: fn(&[f64]) -> bool) -> Model {
    let model = drawn(1, 4000, concept).with_noise(0.05).learn(Options::default());
    let accuracy = drawn(2, 2000, concept).accuracy(&model);
    assert!(accuracy > 0.99, "{accuracy}\n{model}");
    model
}

fn at_least<const N: usize>(least: usize, items: [bool; N]) -> bool {
    items.iter().filter(|&&holds| holds).count() >= least
}

macro_rules! concepts {
    ($($name:ident: $size:literal, $concept:expr;)*) => {
        $(#[test] fn $name() {
            let model = recovered($concept);
            assert_eq!(model.conditions(), $size, "{model}");
            insta::assert_snapshot!(text(&model));
        })*
    };
}

concepts! {
    a_flag_is_a_condition_and_no_factor: 6, |x| x[10] == 1.0 && at_least(2, [x[2] > 40.0, x[4] <= 35.0, x[5] > 60.0, x[9] == 1.0]);
    a_threshold_stays_outside_the_count: 7, |x| x[1] > 30.0 && at_least(3, [x[2] > 50.0, x[7] == 1.0, x[8] == 0.0, x[9] == 1.0, x[10] == 1.0]);
    a_whole_rule_stays_outside_the_count: 8, |x| (x[1] > 55.0 && x[7] == 1.0) || at_least(3, [x[2] <= 45.0, x[3] > 65.0, x[8] == 1.0, x[9] == 1.0, x[10] == 0.0]);
    no_items_cancel_behind_a_threshold: 6, |x| x[4] <= 40.0 && at_least(2, [x[1] > 65.0, x[2] > 70.0, x[3] <= 30.0, x[7] == 1.0]);
    six_rules_behind_two_conditions_are_two_of_four: 7, |x| x[7] == 1.0 && x[8] == 0.0 && at_least(2, [x[1] > 45.0, x[9] == 1.0, x[10] == 1.0, x[11] == 0.0]);
    one_count_serves_beside_a_rule_and_behind_a_condition: 9, |x| (x[7] == 1.0 && x[8] == 1.0) || (x[1] <= 60.0 && at_least(2, [x[2] > 70.0, x[3] > 55.0, x[4] <= 35.0, x[9] == 0.0, x[10] == 1.0]));
    a_rule_beside_a_lenient_count_is_not_turned_inside_out: 9, |x| (x[1] <= 35.0 && x[2] > 40.0) || at_least(2, [x[3] > 60.0, x[4] <= 45.0, x[7] == 1.0, x[8] == 1.0, x[9] == 0.0, x[10] == 1.0]);
    a_threshold_is_the_roundest_that_fits: 2, |x| x[1] > 64.9 && x[7] == 1.0;
}
