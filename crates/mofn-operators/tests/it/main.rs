//! What each data-driven operator proposes, given examples and no rules yet.

use fastrand::Rng;
use mofn_core::{AttributeId, ClassId, Examples, Rule, RuleList, Selector, Table, Test, Weights};
use mofn_operators::{Arithmetic, Comparisons, Counts, Hypothesis, Operator, Proposal, Unused};
use mofn_space::{Mdl, Space};

/// Columns `a`, `b`, `c` and so on, each drawn evenly from so many whole numbers after a least.
fn rows(count: usize, columns: &[(f64, u32)]) -> Vec<Vec<f64>> {
    let mut rng = Rng::with_seed(1);
    let mut cell = |&(least, values): &(f64, u32)| least + f64::from(rng.u32(..values));
    (0..count).map(|_| columns.iter().map(&mut cell).collect()).collect()
}

fn space(
    rows: &[Vec<f64>],
    relative: Option<Vec<f64>>,
    mut concept: impl FnMut(&[f64]) -> bool,
) -> Space {
    let mut table = Table::default();
    for (column, name) in ('a'..).take(rows[0].len()).enumerate() {
        table = table.with_numeric(&name.to_string(), rows.iter().map(|row| row[column])).unwrap();
    }
    let classes = Vec::from_iter(rows.iter().map(|row| if concept(row) { "yes" } else { "no" }));
    let (table, weights) =
        (table.with_nominal("class", classes).unwrap(), Weights { frequency: None, relative });
    Space::new(&Examples::weighted(table, "class", weights).unwrap()).unwrap()
}

const NO_RULES: RuleList = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };

fn proposal(operator: impl Operator, space: &Space) -> Proposal {
    operator.propose(&Hypothesis::new(space, &NO_RULES))
}

/// The definitions that an operator proposes, best first.
fn proposed(operator: impl Operator, space: &Space) -> Vec<String> {
    let proposal = proposal(operator, space);
    proposal.additions().iter().map(|added| space.schema().definition_text(&added.1)).collect()
}

const NUMBER: (f64, u32) = (1.0, 100);
const FLAG: (f64, u32) = (0.0, 2);

#[test]
fn arithmetic_finds_a_ratio() {
    let space = space(&rows(1000, &[NUMBER; 4]), None, |x| x[1] / x[3] > 2.0);
    assert_eq!(proposed(Arithmetic, &space)[0], "b / d");
}

#[test]
fn flags_take_no_part_in_arithmetic_or_comparisons() {
    let space =
        space(&rows(1000, &[NUMBER, FLAG, FLAG]), None, |x| x[0] * x[1] > 40.0 || x[1] > x[2]);
    assert_eq!([proposed(Arithmetic, &space), proposed(Comparisons, &space)].concat(), [""; 0]);
}

#[test]
fn a_difference_of_unlike_scales_must_be_beyond_doubt() {
    let found = |least: f64, noise: f64| {
        let mut rng = Rng::with_seed(2);
        let concept = |x: &[f64]| x[0] - (x[1] - least) > noise * (rng.f64() - 0.5);
        let space = space(&rows(4000, &[NUMBER, (least, 100)]), None, concept);
        proposed(Arithmetic, &space).contains(&"a - b".to_owned())
    };
    assert_eq!([found(1.0, 200.0), found(5000.0, 200.0), found(5000.0, 0.0)], [true, false, true]);
}

#[test]
fn a_difference_of_timestamps_keeps_its_seconds() {
    let time = (1.7e9, 60);
    let space = space(&rows(1000, &[time; 3]), None, |x| x[0] - x[2] > 10.0);
    assert_eq!(proposed(Arithmetic, &space)[0], "a - c");
}

#[test]
fn pairs_are_screened_by_the_rows_that_weigh() {
    let rows = rows(4000, &[NUMBER; 5]);
    let heavy = |x: &[f64]| x[4] > 80.0;
    let relative = rows.iter().map(|x| if heavy(x) { 1000.0 } else { 1.0 }).collect();
    let space = space(&rows, Some(relative), |x| if heavy(x) { x[0] > x[1] } else { x[2] > x[3] });
    let found = proposed(Comparisons, &space);
    assert!(!found.is_empty() && found.iter().all(|text| text.ends_with("b]")), "{found:?}");
}

#[test]
fn counts_suggest_the_rules_of_a_conditional_concept() {
    let concept = |x: &[f64]| x[0] == 1.0 && x[1] == 0.0 && x[2..6].iter().sum::<f64>() >= 2.0;
    let mut space = space(&rows(2000, &[FLAG; 8]), None, concept);
    let proposal = proposal(Counts, &space);
    for (name, definition) in proposal.additions() {
        space.construct(name, definition.clone()).unwrap();
    }
    let exact = proposal.suggestions().iter().filter(|list| space.wrong(list).is_empty());
    let shortest = exact.min_by_key(|list| space.schema().conditions(list)).unwrap();
    let model = space.model(shortest, &Mdl).unwrap();
    insta::assert_snapshot!(model.schema().rules_text(model.target(), model.list()));
}

#[test]
fn unused_retires_only_what_has_been_tried() {
    let space = space(&rows(100, &[FLAG; 3]), None, |x| x[0] == 1.0);
    let rule = Selector::new(AttributeId::new(0), Test::above(0.0));
    let rules = vec![Rule::new(vec![rule], ClassId::new(1))];
    let (list, untried) = (RuleList { rules, ..NO_RULES }, [AttributeId::new(2)]);
    let mut hypothesis = Hypothesis::new(&space, &list);
    hypothesis.untried = &untried;
    assert_eq!(Unused.propose(&hypothesis).retirements(), [AttributeId::new(1)]);
}
