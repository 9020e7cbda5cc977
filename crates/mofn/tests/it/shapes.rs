//! Tables so wide, or so long, that the search takes its short cuts.

use fastrand::Rng;
use mofn::{Examples, Options, Table};

use crate::concepts::*;

#[test]
fn rules_are_found_among_hundreds_of_columns() {
    let concept =
        |x: &[f64]| yes(sum(&x[280..283]) == 3 || (x[7], x[150], x[299]) == (0.0, 1.0, 0.0));
    let model = Rows::drawn(1, 1000, 300, BITS, concept).with_noise(0.05).learn(Options::default());
    insta::assert_snapshot!(text(&model));
}

#[test]
fn rules_from_a_part_of_a_long_table_are_made_exact_on_all_of_it() {
    let mut rng = Rng::with_seed(1);
    let rows: Vec<[f64; 2]> =
        (0..300_000).map(|_| [(); 2].map(|()| f64::from(rng.u32(..10_000)))).collect();
    let classes: Vec<_> = rows
        .iter()
        .map(|x| yes((x[0] > 6173.0 && x[1] <= 4021.0) != (rng.u8(..20) == 0)))
        .collect();
    let column = |place: usize| rows.iter().map(move |row| row[place]);
    let table = Table::default()
        .with_numeric("a", column(0))
        .unwrap()
        .with_numeric("b", column(1))
        .unwrap();
    let examples = Examples::new(table.with_nominal("class", classes).unwrap(), "class").unwrap();
    assert_eq!(
        text(&learn(&examples, Options::default())),
        "class = yes  if [a > 6173] & [b <= 4021]\notherwise no\n"
    );
}
