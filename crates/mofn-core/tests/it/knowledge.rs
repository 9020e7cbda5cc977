//! Declarations: printed, saved, and held against rules.

use insta::assert_snapshot;
use mofn_core::{Declarations, Model, Table};

const LIPIDS: &str = "
event = yes if [hdl = -9]
event = yes if [score >= 3]
otherwise no
score = points:
  +1 [40 <= age < 65 years]
  +2 [age >= 65]
  +1 for every 10 mg/dL of [hdl] below 50, up to +2
  +1 [smoker = yes]
  +1 [gap > 0]
gap = ldl - hdl
event: target (yes, no)
age: numeric, increasing, cuts (65, 40, 75), unit years
hdl: numeric, decreasing, missing (999, -9, n/a), unit mg/dL
ldl: numeric, unit mg/dL, no-missing-tests
smoker: nominal (no, yes), required, increasing
biopsy: nominal (clear, positive), cost 50
seen: date, cuts (2024-01-01)";

#[test]
fn declarations_print_and_save_even_for_columns_that_no_rule_uses() {
    let model = Model::from_rules(LIPIDS).unwrap();
    model.check_constraints().unwrap();
    assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    let printed = model.to_string();
    assert_eq!(Model::from_rules(&printed).unwrap().to_string(), printed);
    let alone =
        Declarations::from_text(&printed[printed.find("event: target").unwrap()..]).unwrap();
    assert!(alone.columns.iter().eq(model.schema().inputs().chain(model.unused())));
    assert_snapshot!(printed);
}

#[test]
fn a_special_code_is_missing_except_to_a_selector_that_asks_for_it() {
    let rules = "y = a if [x = -9]\ny = a if [x < 10]\ny = a if [twice < 0]\ny = a if [x = missing]
        otherwise b\ntwice = x + x\ny: target\nx: numeric, missing (-9, -1)";
    let table = Table::default().with_numeric("x", [-9.0, 5.0, -1.0, f64::NAN, 20.0]).unwrap();
    assert_eq!(Model::from_rules(rules).unwrap().decide(&table).unwrap(), [0, 1, 3, 3, 4]);
}

#[test]
fn a_contradiction_names_both_sides() {
    let edits = [
        ("age: numeric, increasing", "age: numeric, decreasing, increasing"),
        ("cost 50", "increasing"),
        ("cost 50", "cost -1"),
        ("cost 50", "unit g"),
        ("cost 50", "cuts (clear)"),
        ("required", "requried"),
        ("ldl: numeric, unit mg/dL", "ldl: numeric, unit mmol/L"),
        ("[gap > 0]", "[gap > age]"),
        ("65 years", "65 months"),
        ("[age >= 65]", "[age >= 60]"),
        ("+2 [age >= 65]", "+2 [age >= 75]"),
        ("+1 [smoker", "-1 [smoker"),
        ("[gap > 0]", "[gap > 0 or missing]"),
        ("yes if [hdl", "no if [hdl"),
    ];
    let fault = |(old, new)| match Model::from_rules(&LIPIDS.replace(old, new)) {
        Ok(model) => model.check_constraints().unwrap_err().to_string(),
        Err(error) => error.problem,
    };
    assert_snapshot!(edits.map(fault).join("\n"));
}
