//! The JSON file of a model, which is a contract.

use fastrand::Rng;
use insta::assert_snapshot;
use mofn_core::{Examples, Model, Table};

use crate::generate::{self, pick};

/// Saved by the first release, with every part of the format. It must never be edited.
const VERSION_1: &str = include_str!("../data/model-v1.json");

fn counted(rng: &mut Rng) -> Model {
    let model = generate::model(rng);
    let classes: Vec<String> = (0..40).map(|_| pick(rng, &model.target().classes)).collect();
    let name = model.target().name.clone();
    let table = generate::table(rng, &model, 40).with_nominal(&name, classes).unwrap();
    match Examples::new(table, &name) {
        Ok(examples) if rng.bool() => model.recounted(&examples).unwrap(),
        _ => model,
    }
}

#[test]
fn any_model_reloads_exactly() {
    for seed in 0..300 {
        let model = counted(&mut Rng::with_seed(seed));
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model, "seed {seed}");
    }
}

#[test]
fn any_threshold_reloads_exactly() {
    let mut rng = Rng::with_seed(1);
    let numbers = (0..2000).map(|_| f64::from_bits(rng.u64(..))).filter(|n| n.is_finite());
    for number in numbers.chain([0.1 + 0.2, 5e-324, f64::MAX, 1e15, 999_999_999_999_999.0]) {
        let rules = format!("y = a if [x > {number:e}]\notherwise b\ny: target\nx: numeric");
        let model = Model::from_rules(&rules).unwrap();
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    }
}

#[test]
fn a_model_of_the_first_release_opens_and_decides_as_it_did() {
    let model = Model::from_json(VERSION_1).unwrap();
    let table = (Table::default().with_numeric("age", [70.0, 70.0, 20.0, 20.0, f64::NAN]))
        .and_then(|t| t.with_numeric("waist", [110.0, 80.0, 80.0, 120.0, 80.0]))
        .and_then(|t| t.with_numeric("height", [170.0, 180.0, 180.0, 150.0, 180.0]))
        .and_then(|t| t.with_nominal("smoker", ["YES", "no", "no", "no", ""]))
        .and_then(|t| t.with_nominal("activity", ["low", "high", "high", "none", "high"]));
    let mut table = table.unwrap();
    let seen = mofn_core::Attribute::new("seen", mofn_core::Domain::Date);
    table.push(seen, mofn_core::Column::plain(vec![0.0, 0.0, 2e9, 0.0, 0.0])).unwrap();
    assert_eq!(model.decide(&table).unwrap(), [0, 3, 2, 1, 3]);
    // Class weights no longer move the probabilities: 33 of these 36 rows were sick.
    let sick = model.odds(0).unwrap().probabilities(|_| 0.0)[0];
    assert!((0.85..33.0 / 36.0).contains(&sick), "{sick}");
}

#[test]
fn a_broken_file_gets_a_clear_error() {
    let edits = [
        ("\"version\": 1", "\"version\": 3"),
        ("mofn-model", "forest"),
        ("\"above\": 40", "\"over\": 40"),
        ("\"above\": 40", "\"above\": \"forty\""),
        ("\"above\": 40", "\"above\": 40, \"in\": []"),
        ("\"attribute\": \"waist\"", "\"attribute\": \"wiast\""),
        ("\"in\": [\"yes\"]", "\"in\": [\"maybe\"]"),
        ("\"class\": \"sick\"", "\"class\": \"ill\""),
        ("\"ratio\": [\"waist\"", "\"ratio\": [\"shape\""),
        ("\"rows\": ", "\"rows\": -"),
    ];
    let edited = edits.map(|(old, new)| VERSION_1.replacen(old, new, 1));
    let texts = [VERSION_1[..400].to_owned(), String::new()].into_iter().chain(edited);
    // The list of fields that serde adds would only make the snapshot brittle.
    let error = |text: String| Model::from_json(&text).unwrap_err().to_string();
    let errors: Vec<String> =
        texts.map(error).map(|e| e.split(", expected").next().unwrap().to_owned()).collect();
    assert_snapshot!(errors.join("\n"));
}

#[test]
fn definitions_may_not_rest_on_one_another_without_end() {
    let defined: String = (1..=40)
        .map(|n| format!(r#", {{"name": "x{n}", "is": {{"sum": ["x{}", "x0"]}}}}"#, n - 1))
        .collect();
    let text = format!(
        r#"{{"format": "mofn-model", "version": 1, "target": {{"name": "y", "classes": ["a"]}},
        "attributes": [{{"name": "x0", "type": "numeric"}}{defined}], "rules": [], "otherwise": {{"class": "a"}}}}"#
    );
    assert!(Model::from_json(&text).unwrap_err().to_string().contains("the limit is 32"));
}

#[test]
fn a_mutated_file_is_refused_or_is_a_model_that_works() {
    const PIECES: &[&str] = &[
        "-",
        "0",
        "9",
        "1e999",
        "4294967296",
        ".5",
        "[",
        "]",
        "{",
        "}",
        ",",
        "\"",
        "null",
        "age",
        "signs",
    ];
    let (mut rng, mut opened) = (Rng::with_seed(7), 0);
    for _ in 0..5000 {
        let mut text = VERSION_1.to_owned();
        for _ in 0..rng.usize(1..=2) {
            let start = rng.usize(..text.len());
            let end = text.len().min(start + rng.usize(..6));
            text.replace_range(start..end, pick(&mut rng, PIECES));
        }
        let Ok(model) = Model::from_json(&text) else { continue };
        opened += 1;
        let table = generate::table(&mut rng, &model, 10);
        assert_eq!(model.decide(&table).unwrap().len(), 10);
        assert!(!model.to_string().is_empty());
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    }
    assert!(opened > 20, "too few mutations were harmless to test anything");
}

#[test]
fn the_example_in_the_manual_is_what_is_saved() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/model-format.md"))
            .unwrap();
    let example = manual.split("```").nth(1).unwrap().strip_prefix("json\n").unwrap();
    assert_eq!(Model::from_json(example).unwrap().to_json(), example);
}
