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
            let rules = model.rules().len() + usize::from(model.class_scores().is_empty());
            let (card, points) = (model.card().is_some(), !model.class_scores().is_empty());
            let shown =
                [r#"<div class="rule">"#, r#"<div class="card">"#, r#"<table class="points">"#];
            let expected = [if card { 0 } else { rules }, card.into(), points.into()];
            assert_eq!(shown.map(|part| html.matches(part).count()), expected, "{model}");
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
    let card = ["total ≥ 6", "Net benefit"];
    for (page, expected) in [
        (monk_2_report(), &monk[..]),
        (card_report(""), &card[..]),
        (hostile_report(), &HOSTILE[..]),
    ] {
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
    assert!(page.contains("<h1>Checklist for c</h1>"));
    assert!(page.contains("<th>score ≥ 1</th><td>75.0%</td><td>100.0%</td><td>50.0%</td>"));
    assert!(page.contains("<th>score ≥ 2</th><td>25.0%</td><td>50.0%</td><td>100.0%</td>"));
}

/// A report on a scorecard with a staircase, over rows whose class is noisy.
fn card_report(more_rules: &str) -> String {
    let mut rng = Rng::with_seed(0);
    let ages = Vec::from_iter((0..400).map(|_| f64::from(rng.u8(6..18) * 5)));
    let classes = ages.iter().map(|age| if rng.f64() * 300.0 < age - 20.0 { "yes" } else { "no" });
    let table = (Table::default().with_nominal("died", classes)).and_then(|table| {
        table
            .with_numeric("age", ages)?
            .with_numeric("ward", (0..400).map(|row| f64::from(row % 9)))
    });
    let examples = Examples::new(table.unwrap(), "died").unwrap();
    let rules = format!(
        "died = yes if [score >= 6]\n{more_rules}\notherwise no
        score = the points for these:\n +2 for every 10 of [age] above 40, up to +8\n -1 [ward > 5]"
    );
    let model = Model::from_rules_over(&rules, &examples).unwrap().recounted(&examples).unwrap();
    report(&model, &examples).unwrap()
}

#[test]
fn a_card_comes_first_and_a_noisy_concept_is_not_drawn() {
    let page = card_report("");
    let parts = [
        "<span>≥ 70<b>+6</b>",
        "Read off the risk",
        "These are the training rows",
        "ROC curve",
        "Calibration",
        "Net benefit",
        "What each column contributes",
    ];
    let places = parts.map(|part| page.find(part).expect(part));
    assert!(places.is_sorted() && !page.contains("The concept, drawn"));
}

#[test]
fn a_card_says_how_a_tie_is_broken() {
    let page = card_report("died = yes if [score >= 5] & [age >= 75]");
    assert!(
        page.contains(r#">total ≥ 5</span> and <span class="condition">age ≥ 75</span>, then"#)
    );
    assert_eq!(page.matches(r#"<tr class="partly"><td><b>5</b>"#).count(), 1);
    // A rule that reaches further down is a rule of a list.
    assert!(card_report("died = yes if [score >= 3] & [ward > 5]").contains("<h1>Rules for died"));
}
