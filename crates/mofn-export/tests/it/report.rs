//! The report says what is so, and users' text stays text in it.

use fastrand::Rng;
use mofn::{Learner, Options};
use mofn_core::{Examples, Model, Table};
use mofn_export::{fragment, report};

use crate::browser::Browser;
use crate::generate::{self, pick};

/// The fixture `name`, with every column nominal.
fn monk(name: &str) -> Examples {
    let path = format!("{}/../../fixtures/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let add = |table: Table, (column, name): (usize, &&str)| {
        table.with_nominal(name, rows[1..].iter().map(|row| row[column])).unwrap()
    };
    Examples::new(rows[0].iter().enumerate().fold(Table::default(), add), "class").unwrap()
}

fn monk_2_report() -> String {
    let examples = monk("monk-2-train");
    let learner = Learner::new(Options { exact: true, ..Options::default() }).unwrap();
    report(&learner.learn(&examples).unwrap().model, &examples).unwrap()
}

const HOSTILE: [&str; 6] =
    ["<script>alert(1)</script>", "it's", "a\"b", "back\\slash", "=1+1", "</svg><img src=x>"];

/// A report whose every name and label is hostile, with a count, a comparison and both diagrams.
fn hostile_report() -> String {
    let [script, apostrophe, quote, slash, formula, image] = HOSTILE;
    let table = (Table::default().with_nominal(image, [quote, slash, quote, script]))
        .and_then(|table| table.with_nominal(apostrophe, [formula, formula, image, script]))
        .and_then(|table| table.with_nominal(script, [script, quote, quote, image]));
    let examples = Examples::new(table.unwrap(), script).unwrap();
    let rules = format!(
        "{script:?} = {script:?} if [{formula:?} = 2]
        {script:?} = {image:?} if [{image:?} = column {apostrophe:?}]
        otherwise {quote:?}
        {formula:?} = how many of: [{image:?} = {quote:?}] [{apostrophe:?} = {formula:?}]"
    );
    report(&Model::from_rules_over(&rules, &examples).unwrap(), &examples).unwrap()
}

#[test]
fn the_diagram_of_monk_2_is_the_papers() {
    let page = monk_2_report();
    let (before, after) = page.split_once("After construction: 7 cells").unwrap();
    assert!(before.contains("Before construction: 432 combinations"));
    let counts =
        [r#"<rect class="concept""#, ">+<", ">−<"].map(|mark| before.matches(mark).count());
    assert_eq!(counts, [142, 64, 105]);
    assert_eq!(after.matches(r#"<rect class="concept""#).count(), 1);
    assert!(after.contains(">+64<"));
}

#[test]
fn a_comparison_is_an_axis_after_construction() {
    let examples = monk("monk-1-train");
    let rules = "class = positive if [HS = BS]\nclass = positive if [JC = red]\notherwise negative";
    let page = report(&Model::from_rules_over(rules, &examples).unwrap(), &examples).unwrap();
    let (before, after) = page.split_once("After construction: 8 cells").unwrap();
    assert_eq!(
        [before, after].map(|part| part.matches(r#"<rect class="concept""#).count()),
        [18, 5]
    );
}

#[test]
fn any_model_gets_a_page_with_no_markup_of_its_own() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::model(rng);
        let table = generate::table(rng, &model, 30);
        let classes = (0..30).map(|_| pick(rng, &model.target().classes));
        let table = table.with_nominal(&model.target().name, classes).unwrap();
        let page = report(&model, &Examples::new(table, &model.target().name).unwrap()).unwrap();
        for html in [page, fragment(&model)] {
            assert_eq!(html.matches(r#"<div class="rule">"#).count(), model.places());
            assert!(!html.contains("<script") && !html.contains("a\"b") && !html.contains("NaN"));
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_the_rules_and_fetches_nothing() {
    let mut browser = Browser::start();
    let faulty = browser.visit("<img src='absent.png'><p style='width:900px'>wide", 390);
    assert!(
        faulty.overflows && faulty.requests.len() == 1 && faulty.console.len() == 1,
        "{faulty:?}"
    );

    let monk =
        ["If count = 2 then positive", "64 rows, 100% right", "HO = sword", "Confusion matrix"];
    for (page, expected) in [(monk_2_report(), &monk[..]), (hostile_report(), &HOSTILE[..])] {
        for width in [1200, 390] {
            let visit = browser.visit(&page, width);
            assert!(expected.iter().all(|text| visit.text.contains(text)), "{}", visit.text);
            assert!(visit.requests.is_empty() && visit.console.is_empty(), "{visit:?}");
            assert_eq!((visit.overflows, visit.scripts), (false, 0));
        }
    }
}

#[test]
fn a_checklist_shows_how_each_cut_does() {
    let table = (Table::default().with_numeric("a", [1.0, 1.0, 1.0, 0.0]))
        .and_then(|table| table.with_numeric("b", [1.0, 0.0, 0.0, 0.0]))
        .and_then(|table| table.with_nominal("c", ["y", "y", "n", "n"]));
    let examples = Examples::new(table.unwrap(), "c").unwrap();
    let rules = "c = y if [signs >= 2]\notherwise n\nsigns = count: [a > 0] [b > 0]";
    let page = report(&Model::from_rules_over(rules, &examples).unwrap(), &examples).unwrap();
    assert!(page.contains(r#"<th>1</th><td>100%</td><td>50%</td><td class="words"></td>"#));
    assert!(page.contains(r#"<th>2</th><td>50%</td><td>100%</td><td class="words">← this model"#));
}
