//! Every form of model honours what is declared of the columns.

use fastrand::Rng;
use insta::assert_snapshot;
use mofn::{Decider, Declarations, Examples, Learned, Learner, Model, Note, Options, Test};

use crate::concepts::{Draw, Rows, learn, sum, text, yes};

fn declared(mut examples: Examples, knowledge: &str) -> Examples {
    for column in Declarations::from_text(knowledge).unwrap().columns {
        examples = examples.declared(&column.name, &column.knowledge).unwrap();
    }
    examples
}

fn learned(rows: &Rows, knowledge: &str, options: Options) -> Result<Learned, String> {
    let examples = declared(rows.examples(), knowledge);
    Learner::new(options).unwrap().learn(&examples).map_err(|error| error.to_string())
}

fn model(rows: &Rows, knowledge: &str, options: Options) -> Model {
    learned(rows, knowledge, options).unwrap().model
}

fn rules() -> Options {
    Options { scorecard: Some(false), ..Options::default() }
}

fn revising(rules: &str) -> Options {
    let text = format!("{rules}\nclass: target (no, yes)\nx1, x2, x3, x4, x5: numeric");
    Options { from: Some(Model::from_rules(&text).unwrap()), ..Options::default() }
}

/// Each way of learning. The given rules go against nothing that the tests declare.
fn forms() -> [Options; 8] {
    let (rule, items) = ("class = yes if [s >= 2]\notherwise no", "[x1 >= 50]\n[x2 < 50]");
    [
        Options::default(),
        rules(),
        Options { scorecard: Some(true), ..Options::default() },
        Options { scorecard: Some(true), flag: Some(("yes".into(), 0.2)), ..Options::default() },
        Options { checklist: true, ..Options::default() },
        Options { min_recall: Some(("yes".into(), 0.9)), ..rules() },
        revising("class = yes if [x1 >= 50] & [x2 < 50]\notherwise no"),
        revising(&format!("{rule}\ns = how many of these hold:\n{items}")),
    ]
}

/// A random concept of bands, sums and counts, much of which goes against any direction. Some cells
/// are missing, or are the code -9.
fn tangled(seed: u64) -> Rows {
    let mut rng = Rng::with_seed(seed);
    let bands =
        [(); 5].map(|()| (rng.usize(..5), rng.f64() * 70.0 - 10.0, rng.f64() * 60.0 + 20.0));
    let mut rows = Rows::drawn(seed, 300, 5, Draw::Numbers, |x| {
        let held = bands.map(|(at, from, width)| f64::from((from..from + width).contains(&x[at])));
        yes(match seed % 3 {
            0 => sum(&held) >= 3,
            1 => sum(&held[..2]) == 2 || sum(&held[2..]) == 3 || x[0] > 90.0,
            _ => x[0] * x[1] + 3000.0 * held[0] > 40.0 * (x[2] + x[3]),
        })
    });
    for (cells, class) in rows.cells.iter_mut().zip(&rows.classes) {
        if rng.f64() < if class == "yes" { 0.3 } else { 0.05 } {
            cells[rng.usize(..5)] = if rng.bool() { f64::NAN } else { -9.0 };
        }
    }
    rows.with_noise(0.05)
}

/// The probability of `yes` in each row, and whether it is predicted.
fn risks(model: &Model, rows: &Rows) -> Vec<(f64, bool)> {
    let (table, class) = (rows.table(), model.target().class("yes").unwrap());
    let verdicts = Decider::new(model).verdicts(&table).unwrap();
    let risk = |&verdict: &u32| verdicts.distinct[verdict as usize].probabilities[class.index()];
    let flagged = model.predict(&table).unwrap().into_iter().map(|found| found == class);
    verdicts.of_rows.iter().map(risk).zip(flagged).collect()
}

#[test]
fn risk_never_moves_against_a_direction() {
    let knowledge = "x1: numeric, increasing, missing (-9)
        x2: numeric, decreasing, no-missing-tests
        x3: numeric, increasing, cuts (25, 50, 75)
        x4: numeric, decreasing, required";
    let mut moved = 0;
    for (seed, options) in (0..9).flat_map(|seed| forms().map(|form| (seed, form))) {
        let rows = tangled(seed);
        let model = model(&rows, knowledge, options);
        let before = risks(&model, &rows);
        for (column, step) in (0..4).flat_map(|c| [3.0, 20.0, 200.0].map(|step| (c, step))) {
            let mut riskier = rows.clone();
            let cells = riskier.cells.iter_mut().map(|row| &mut row[column]);
            let step = if column % 2 == 0 { step } else { -step };
            cells.filter(|cell| **cell != -9.0).for_each(|cell| *cell += step);
            for (old, new) in before.iter().zip(risks(&model, &riskier)) {
                assert!(
                    new.0 >= old.0 - 1e-12 && new.1 >= old.1,
                    "{seed}, x{}: {model}",
                    column + 1
                );
                moved += usize::from(new.0 > old.0);
            }
        }
        let cuts = [25.0, 50.0, 75.0].map(|cut| [Test::at_least(cut), Test::below(cut)]).concat();
        for selector in model.selectors() {
            let is_allowed = match &*model.schema().attribute(selector.attribute).name {
                "x2" => !selector.names_missing(),
                "x3" => {
                    cuts.contains(&selector.test) || !matches!(selector.test, Test::Range { .. })
                }
                _ => true,
            };
            assert!(is_allowed, "{model}");
        }
        assert!(model.schema().find("x4").is_some(), "{model}");
    }
    assert!(moved > 10_000, "{moved}");
}

#[test]
fn true_directions_cost_nothing() {
    let held = |x: &[f64]| [x[0] > 50.0, x[1] <= 40.0, x[2] > 60.0, x[3] <= 50.0, x[4] > 50.0];
    let concept = |x: &[f64]| yes(held(x).iter().filter(|holds| **holds).count() >= 3);
    for seed in 0..4 {
        let rows = Rows::drawn(seed, 1500, 8, Draw::Numbers, concept);
        let knowledge = "x3: numeric, increasing\nx4: numeric, decreasing";
        let Learned { model, notes, .. } =
            learned(&rows.clone().with_noise(0.05), knowledge, rules()).unwrap();
        assert!(model.conditions() == 6 && rows.accuracy(&model) > 0.98, "{model}");
        assert_eq!(notes, [Note::DirectedAt("yes".into())]);
    }
}

#[test]
fn a_code_is_no_measurement_but_can_be_tested() {
    let mut rows = Rows::drawn(1, 600, 2, Draw::Numbers, |x| yes(x[1] > 90.0 || x[0] <= 30.0));
    for (cells, class) in rows.cells.iter_mut().zip(&mut rows.classes) {
        if cells[1] > 80.0 {
            (cells[0], *class) =
                (if cells[1] > 90.0 { 999.0 } else { -9.0 }, yes(cells[1] > 90.0).into());
        }
        cells[1] %= 10.0;
    }
    let found = model(&rows, "x1: numeric, missing (-9, 999)", Options::default());
    assert_eq!(rows.accuracy(&found), 1.0);
    let options = Options { from: Some(found.clone()), ..Options::default() };
    assert_eq!(text(&learn(&rows.examples(), options)), text(&found));
    let banned = model(&rows, "x1: numeric, missing (-9, 999), no-missing-tests", rules());
    assert!(!text(&banned).contains("999") && !text(&banned).contains("missing"), "{banned}");
    assert_snapshot!(text(&found));
}

#[test]
fn a_dear_column_is_used_only_if_it_pays() {
    // x2 is x1 to within 3.
    let mut rows = Rows::drawn(1, 1000, 3, Draw::Numbers, |x| yes(x[0] > 60.0)).with_noise(0.1);
    rows.cells.iter_mut().for_each(|x| x[1] = x[0] + x[1] % 7.0 - 3.0);
    let used = |knowledge| {
        let model = model(&rows, knowledge, Options::default());
        Vec::from_iter(model.schema().inputs().map(|input| input.name.clone()))
    };
    assert_eq!(used("x1: numeric, cost 1"), ["x1"]);
    assert_eq!(used("x1: numeric, cost 200"), ["x2"]);
    assert_eq!(used("x1: numeric, cost 200\nx2: numeric, cost 300"), ["x1"]);
    assert_eq!(used("x1: numeric, cost 200, required"), ["x1"]);
    assert!(used("x1, x2: numeric, cost 9000").is_empty());
}

#[test]
fn a_required_column_fits_within_the_limit() {
    let concept = |x: &[f64]| yes(x[0] >= 50.0 && x[1] < 50.0 && x[2] > 20.0);
    let rows = Rows::drawn(1, 400, 5, Draw::Numbers, concept);
    for options in forms() {
        let options = Options { max_conditions: Some(4), ..options };
        let model = model(&rows, "x4, x5: numeric, required", options);
        let has = |name| model.schema().find(name).is_some();
        assert!(has("x4") && has("x5") && model.conditions() <= 4, "{model}");
    }
}

#[test]
fn unlike_units_are_not_added() {
    let rows = Rows::drawn(1, 600, 2, Draw::Numbers, |x| yes(x[0] + x[1] > 100.0));
    let found = |knowledge| text(&model(&rows, knowledge, rules()));
    assert!(found("x1, x2: numeric, unit kg").contains("x1 + x2"));
    assert!(!found("x1: numeric, unit kg\nx2: numeric, unit cm").contains("x1 + x2"));
}

#[test]
fn a_contradiction_names_both_sides() {
    let rows = Rows::drawn(1, 100, 5, Draw::Numbers, |x| yes(x[0] > 50.0));
    let three = Rows::drawn(1, 100, 5, Draw::Numbers, |x| ["a", "b", "c"][x[0] as usize % 3]);
    let (up, all) = ("x1: numeric, increasing", "x2, x3, x4: numeric, required");
    let errors = [
        (&three, up, Options::default()),
        (&rows, up, Options { exact: true, ..Options::default() }),
        (&rows, up, revising("class = yes if [x1 < 5]\notherwise no")),
        (&rows, up, revising("class = no if [x2 < 5]\nclass = yes if [x3 < 5]\notherwise no")),
        (&rows, "x1: numeric, cuts (40)", revising("class = yes if [x1 > 5]\notherwise no")),
        (&rows, all, Options { max_rules: Some(0), ..Options::default() }),
        (&rows, all, Options { max_conditions: Some(2), ..Options::default() }),
    ];
    let errors = errors.map(|(rows, known, options)| learned(rows, known, options).unwrap_err());
    assert_snapshot!(errors.join("\n"));
}
