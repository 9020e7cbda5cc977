//! The method of Wnek and Michalski's paper.

use fastrand::Rng;
use mofn::operators::Evidence;
use mofn::{Learner, Options, Stock, StopReason};

use crate::concepts::*;

fn exact() -> Options {
    Options { exact: true, ..Options::default() }
}

fn only(stock: &[Stock]) -> Options {
    Options { operators: Some(stock.to_vec()), ..exact() }
}

#[test]
fn monk_2_goes_the_papers_way() {
    let learned = Learner::new(exact())
        .unwrap()
        .learn(&examples_of(&fixture("monk-2-train"), "class"))
        .unwrap();
    let [original, values, counted] = &learned.trace.rounds[..] else {
        panic!("{}", learned.trace)
    };
    assert!(original.length.rules >= 12 && values.length.rules >= 12);
    assert_eq!(
        (values.changes[0].operator.as_str(), values.changes[0].added.len()),
        ("value-patterns", 6)
    );
    assert_eq!(
        (counted.changes[0].operator.as_str(), counted.changes[0].retired.len()),
        ("class-patterns", 6)
    );
    assert_eq!((learned.trace.stop, learned.model.conditions()), (StopReason::Simple, 7));
    assert_eq!(accuracy(&learned.model, &examples_of(&fixture("monk-2-test"), "class")), 1.0);
    insta::assert_snapshot!(text(&learned.model));
}

#[test]
fn monk_2_survives_shuffling_and_renaming() {
    let solved = (0..20).filter(|&seed| {
        let mut rng = Rng::with_seed(seed);
        let mut columns: Vec<usize> = (0..7).collect();
        rng.shuffle(&mut columns);
        let [train, test] = ["monk-2-train", "monk-2-test"].map(|name| {
            let mut cells = fixture(name);
            rng.shuffle(&mut cells[1..]);
            let renamed = |cell: &str, column: usize| {
                let hash = cell
                    .bytes()
                    .fold(seed * 7 + column as u64, |hash, byte| hash * 31 + u64::from(byte));
                format!("v{}", Rng::with_seed(hash).u32(..))
            };
            let row = |(line, row): (usize, &Vec<String>)| {
                columns
                    .iter()
                    .map(|&c| if line == 0 { row[c].clone() } else { renamed(&row[c], c) })
                    .collect()
            };
            examples_of(&cells.iter().enumerate().map(row).collect::<Vec<_>>(), "class")
        });
        let model = learn(&train, exact());
        (model.rules().len(), model.conditions(), accuracy(&model, &test)) == (1, 7, 1.0)
    });
    assert!(solved.count() >= 19);
}

#[test]
fn monk_1_is_exact() {
    let model = learn(&examples_of(&fixture("monk-1-train"), "class"), exact());
    assert_eq!(accuracy(&model, &examples_of(&fixture("monk-1-test"), "class")), 1.0);
}

#[test]
fn the_concepts_of_figure_2_are_one_rule_on_one_count() {
    let concepts = [
        Rows::truth_table(&[2; 5], |x| yes(sum(x).is_multiple_of(2))),
        Rows::truth_table(&[2; 6], |x| yes(sum(x) >= 3)),
        Rows::truth_table(&[2; 6], |x| yes(sum(x) == 3)),
        Rows::truth_table(&[2; 2], |x| yes(sum(x) == 1)),
    ];
    let [from_rules, from_data] = [Evidence::Rules, Evidence::Data].map(|evidence| {
        let texts = concepts.iter().map(|rows| {
            let model = rows.learn(Options { symmetries: Some(evidence), ..exact() });
            assert_eq!(
                (model.rules().len(), model.conditions()),
                (1, rows.cells[0].len() + 1),
                "{model}"
            );
            assert_eq!(rows.accuracy(&model), 1.0);
            text(&model)
        });
        texts.collect::<Vec<_>>().join("\n")
    });
    assert_eq!(from_rules, from_data);
    insta::assert_snapshot!(from_rules);
}

#[test]
fn a_conditional_m_of_n_concept_keeps_its_other_conditions() {
    let rows = Rows::truth_table(&[2; 9], |x| {
        yes((x[0] == 1.0 && sum(&x[1..6]) >= 3) || (x[6] == 1.0 && x[7] == 0.0))
    });
    let model = rows.learn(exact());
    assert_eq!((rows.accuracy(&model), model.conditions()), (1.0, 9));
    insta::assert_snapshot!(text(&model));
}

#[test]
fn a_count_may_take_its_items_either_way_round() {
    let rows = Rows::truth_table(&[2; 5], |x| yes(sum(&x[..3]) + 2 - sum(&x[3..]) >= 3));
    insta::assert_snapshot!(text(&rows.learn(exact())));
}

/// The model with one operator, which must be shorter than the model with none.
fn shortened_by(stock: Stock, rows: &Rows) -> String {
    let [plain, with] = [&[][..], &[stock]].map(|stock| rows.learn(only(stock)));
    assert!(with.conditions() < plain.conditions(), "{plain}\n{with}");
    assert_eq!(rows.accuracy(&with), 1.0);
    format!("{} conditions in place of {}:\n{}", with.conditions(), plain.conditions(), text(&with))
}

#[test]
fn value_patterns_shorten_a_recurring_interval() {
    let rows = Rows::truth_table(&[9, 7, 7], |x| yes((3.0..6.0).contains(&x[0]) && x[1] == x[2]));
    let model = |rows: &Rows, stock: &[Stock]| {
        let mut table = rows.table();
        table.remove("x1").unwrap();
        let table = table.with_numeric("dose", rows.cells.iter().map(|x| x[0])).unwrap();
        learn(
            &mofn::Examples::new(table, "class").unwrap(),
            Options { positive: Some("yes".into()), ..only(stock) },
        )
    };

    let [plain, with] = [&[][..], &[Stock::ValuePatterns]].map(|stock| model(&rows, stock));
    assert!(with.conditions() < plain.conditions(), "{plain}\n{with}");
    insta::assert_snapshot!(text(&with));
}

#[test]
fn condition_patterns_shorten_a_recurring_conjunction() {
    let rows = Rows::truth_table(&[2, 2, 2, 2, 4, 4], |x| match (sum(&x[..4]), x[4] == x[5]) {
        (4, true) => ["a", "b", "c", "d"][x[4] as usize],
        _ => "none",
    });
    insta::assert_snapshot!(shortened_by(Stock::ConditionPatterns, &rows));
}

#[test]
fn rule_patterns_shorten_a_recurring_set_of_rules() {
    let rows = Rows::truth_table(&[2, 2, 2, 2, 2, 2, 4], |x| {
        match (x[..6].chunks(2).any(|pair| sum(pair) == 2), x[6] as usize) {
            (true, kind @ 0..3) => ["a", "b", "c"][kind],
            _ => "none",
        }
    });
    insta::assert_snapshot!(shortened_by(Stock::RulePatterns, &rows));
}

#[test]
fn class_patterns_shorten_a_symmetric_concept() {
    insta::assert_snapshot!(shortened_by(
        Stock::ClassPatterns,
        &Rows::truth_table(&[2; 4], |x| yes(sum(x) >= 2))
    ));
}

#[test]
fn a_pattern_below_the_significance_threshold_is_not_used() {
    let rows = Rows::truth_table(&[2; 6], |x| yes(sum(x) == 3));
    let model = rows.learn(Options { significance: Some(0.9), ..only(&[Stock::ClassPatterns]) });
    assert_eq!(model.schema().definitions().count(), 0);
}

#[test]
fn attributes_collapse_only_where_they_agree_on_every_row() {
    let collapsed = |odd_row: bool| {
        let mut rows = Rows::truth_table(&[2; 4], |x| yes(sum(x) >= 2));
        rows.cells.iter_mut().for_each(|row| row.push(1.0 - row[0]));
        rows.cells[0][4] -= f64::from(odd_row);
        let trace = Learner::new(only(&[Stock::ClassPatterns]))
            .unwrap()
            .learn(&rows.examples())
            .unwrap()
            .trace;
        trace.to_string().contains("x5 is equal or opposite to x1")
    };
    assert_eq!([false, true].map(collapsed), [true, false]);
}

#[test]
fn attributes_that_no_rule_needs_leave_the_space() {
    let rows = Rows::truth_table(&[2; 6], |x| yes(sum(&x[..4]) == 2));
    let trace = Learner::new(exact()).unwrap().learn(&rows.examples()).unwrap().trace;
    assert!(trace.to_string().contains("unused:\n    retired x5, x6\n"), "{trace}");
}
