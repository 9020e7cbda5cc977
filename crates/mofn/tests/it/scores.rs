//! Scorecards: their points and risks, the choice of form, the cut, and revising a guideline.

use fastrand::Rng;
use mofn::{ClassWeights, Decider, Evaluation, Learned, Learner, Model, Note, Options};

use crate::concepts::*;

/// Rows whose class is `yes` with the log odds that `odds` gives, and each row's true risk.
fn risky(seed: u64, size: usize, draw: Draw, odds: impl Fn(&[f64]) -> f64) -> (Rows, Vec<f64>) {
    let mut rows = Rows::drawn(seed, size, 12, draw, |_| "no");
    let risks: Vec<f64> = rows.cells.iter().map(|x| 1.0 / (1.0 + (-odds(x)).exp())).collect();
    let mut rng = Rng::with_seed(seed + 1000);
    rows.classes = risks.iter().map(|&risk| yes(rng.f64() < risk).to_owned()).collect();
    (rows, risks)
}

fn points(x: &[f64]) -> f64 {
    3.0 * x[0] + 2.0 * x[1] + 2.0 * x[2] + x[3] + (1.0 - x[4])
}

/// An outcome in about one row of ten, which no score makes the likelier.
fn rare(seed: u64, size: usize) -> Rows {
    risky(seed, size, BITS, |x| 0.4 * points(x) - 4.2).0
}

fn smooth(x: &[f64]) -> f64 {
    0.03 * x[0] - 0.02 * x[1] + 0.05 * (x[2] - 60.0).max(0.0) + f64::from(x[3] > 70.0) - 2.5
}

fn risks_of(model: &Model, rows: &Rows) -> Vec<f64> {
    let verdicts = Decider::new(model).verdicts(&rows.table()).unwrap();
    let class = model.target().class("yes").unwrap().index();
    verdicts.of_rows.iter().map(|&v| verdicts.distinct[v as usize].probabilities[class]).collect()
}

fn learned(rows: &Rows, options: Options) -> Learned {
    Learner::new(options).unwrap().learn(&rows.examples()).unwrap()
}

/// The definitions of a model, without its rules.
fn items(model: &Model) -> String {
    let schema = model.schema();
    schema.definitions().map(|(_, definition)| schema.definition_text(definition)).collect()
}

/// The share of the rows that are flagged as `class`, the recall and the precision.
fn flagging(model: &Model, rows: &Rows, class: &str) -> [f64; 3] {
    let predicted = model.predict(&rows.table()).unwrap();
    let flags: Vec<bool> = predicted.iter().map(|&c| model.target().label(c) == class).collect();
    let count = |keep: &dyn Fn(usize) -> bool| (0..flags.len()).filter(|&r| keep(r)).count() as f64;
    let (flagged, own) = (count(&|r| flags[r]), count(&|r| rows.classes[r] == class));
    let found = count(&|r| flags[r] && rows.classes[r] == class);
    [flagged / flags.len() as f64, found / own, found / flagged]
}

#[test]
fn a_planted_card_comes_back_with_its_points() {
    let planted = |seed| risky(seed, 10_000, BITS, |x| 0.6 * points(x) - 3.8).0;
    let model = planted(0).learn(Options::default());
    for seed in 1..5 {
        assert_eq!(items(&planted(seed).learn(Options::default())), items(&model), "seed {seed}");
    }
    insta::assert_snapshot!(model);
}

#[test]
fn a_planted_staircase_comes_back() {
    let steps = |x: &[f64]| ((x[0] - 30.0) / 10.0).floor().clamp(0.0, 5.0);
    let card = |x: &[f64]| steps(x) + 2.0 * f64::from(x[1] > 60.0) + 3.0 * f64::from(x[2] <= 20.0);
    let planted = |seed| risky(seed, 10_000, Draw::Numbers, |x| 0.5 * card(x) - 3.0).0;
    let cards = (0..3).map(|seed| items(&planted(seed).learn(Options::default())));
    insta::assert_snapshot!(cards.collect::<Vec<_>>().join("\n"));
}

#[test]
fn predicted_risks_are_within_two_points_of_the_true_ones() {
    for seed in 0..3 {
        let model = risky(seed, 10_000, Draw::Numbers, smooth).0.learn(Options::default());
        let (rows, truth) = risky(seed + 10, 5000, Draw::Numbers, smooth);
        let errors = risks_of(&model, &rows).into_iter().zip(&truth).map(|(a, b)| (a - b).abs());
        let error = errors.sum::<f64>() / truth.len() as f64;
        assert!(error < 0.02, "seed {seed}: {error}\n{model}");
    }
}

#[test]
fn strong_signs_of_a_very_rare_outcome_are_found() {
    let odds = |x: &[f64]| 0.05 * x[0] + 3.0 * f64::from(x[1] > 90.0) - 10.5;
    let rows = risky(0, 60_000, Draw::Numbers, odds).0;
    assert!(rows.classes.iter().filter(|class| *class == "yes").count() < 200);
    let model = rows.learn(Options::default());
    let auc = Evaluation::new(&model, &rows.examples()).unwrap().metrics.auc.unwrap();
    assert!(auc > 0.88 && model.conditions() <= 6, "{model}");
}

#[test]
fn a_card_has_no_count_in_it_and_no_item_twice() {
    for seed in 0..6 {
        let odds = |x: &[f64]| {
            x[..6].iter().map(|&x| f64::from(x > 50.0)).sum::<f64>() + 0.02 * x[6] - 4.0
        };
        let asked = Options { scorecard: Some(true), ..Options::default() };
        let model = risky(seed, 300 << seed.min(3), Draw::Numbers, odds).0.learn(asked);
        let scores: Vec<_> = model.schema().definitions().filter_map(|(_, d)| d.items()).collect();
        let [items] = &scores[..] else { panic!("{model}") };
        let is_new = |i: usize| items[..i].iter().all(|earlier| earlier.term != items[i].term);
        assert!((0..items.len()).all(is_new), "{model}");
    }
}

#[test]
fn each_label_of_a_column_has_one_line_of_a_card() {
    // Two crossing sets of labels would give these four levels in two items.
    let odds = |x: &[f64]| [0.0, 1.0, 2.0, 3.0][x[0] as usize] + f64::from(x[1] == 2.0) - 2.5;
    let model = risky(0, 6000, Draw::Labels(4), odds).0.learn(Options::default());
    insta::assert_snapshot!(text(&model));
}

#[test]
fn a_missing_label_never_makes_an_item_appear_twice() {
    for seed in 0..4 {
        let mut rows = risky(seed, 3000, Draw::Labels(3), |x| 1.2 * x[0] + x[1].min(1.0) - 2.0).0;
        rows.cells.iter_mut().filter(|x| x[0] == 1.0).for_each(|x| x[0] = f64::NAN);
        let card = text(&rows.learn(Options::default()));
        assert_eq!(
            (card.matches("[x1 = 2]").count(), card.matches("[x1 ").count()),
            (1, 2),
            "{card}"
        );
    }
}

#[test]
fn staircases_on_one_column_lie_side_by_side() {
    let odds = |x: &[f64]| 0.15 * x[0].min(25.0) + 0.025 * x[0] + 0.02 * x[1] - 5.5;
    let model = risky(0, 20_000, Draw::Numbers, odds).0.learn(Options::default());
    insta::assert_snapshot!(text(&model));
}

#[test]
fn two_thresholds_that_cancel_are_one_interval() {
    let within = |x: f64| f64::from(x > 30.0 && x <= 60.0);
    let odds =
        |x: &[f64]| 2.0 * within(x[0]) + f64::from(x[1] > 50.0) + f64::from(x[2] > 50.0) - 3.0;
    let card = text(&risky(0, 8000, Draw::Numbers, odds).0.learn(Options::default()));
    assert!(card.contains("+2 [30 < x1 <= 60]"), "{card}");
}

#[test]
fn a_sample_that_keeps_every_case_gives_the_card_of_the_whole_table() {
    let odds = |x: &[f64]| 0.7 * points(x) - 7.0;
    for seed in 0..6 {
        let whole = risky(seed, 60_000, BITS, odds).0;
        let kept = |row: &usize| whole.classes[*row] == "yes" || row.is_multiple_of(20);
        let (cells, classes) = (0..60_000)
            .filter(kept)
            .map(|row| (whole.cells[row].clone(), whole.classes[row].clone()))
            .unzip();
        let sample = Rows { cells, classes, numeric: false };
        let weights = sample.classes.iter().map(|class| if class == "yes" { 1.0 } else { 20.0 });
        let model =
            learn(&crate::evidence::weighted(&sample, weights.collect()), Options::default());
        assert_eq!(items(&model), items(&whole.learn(Options::default())), "seed {seed}");
        let mean = risks_of(&model, &whole).iter().sum::<f64>() / 60_000.0;
        let rate = whole.classes.iter().filter(|class| *class == "yes").count() as f64 / 60_000.0;
        assert!((mean / rate - 1.0).abs() < 0.1, "{mean} for {rate}");
    }
}

#[test]
fn the_data_picks_the_form_unless_an_option_insists() {
    let crisp = Rows::drawn(1, 1500, 12, BITS, |x| yes(x[0] == 1.0 && sum(&x[1..5]) >= 2));
    let (crisp, graded) = (crisp.with_noise(0.05), risky(1, 3000, Draw::Numbers, smooth).0);
    let forms = [None, Some(true), Some(false)].map(|scorecard| {
        [&crisp, &graded].map(|rows| {
            rows.learn(Options { scorecard, ..Options::default() }).schema().find("score").is_some()
        })
    });
    assert_eq!(forms, [[false, true], [true, true], [false, false]]);
}

#[test]
fn noise_gets_no_card_unasked_and_a_note_if_asked() {
    let noise = |seed| risky(seed, 400, Draw::Numbers, |_| -1.5).0;
    let empty = (0..40).filter(|&seed| noise(seed).learn(Options::default()).conditions() == 0);
    assert!(empty.count() >= 38);
    for checklist in [false, true] {
        let asked =
            Options { checklist, scorecard: (!checklist).then_some(true), ..Options::default() };
        assert!(learned(&noise(0), asked.clone()).notes.contains(&Note::Chance));
        assert!(!learned(&rare(0, 2000), asked).notes.contains(&Note::Chance));
    }
}

#[test]
fn a_card_that_flags_no_one_is_printed_and_says_how_to_place_its_cut() {
    let Learned { model, notes, .. } = learned(&rare(0, 6000), Options::default());
    assert_eq!((flagging(&model, &rare(0, 6000), "yes")[0], model.rules().len()), (0.0, 1));
    assert_eq!(notes, [Note::NeverLikelier("yes".into())]);
    assert!(notes[0].text(|name, value| format!("{name} {value}")).contains("flag yes=0.1"));
}

#[test]
fn demands_move_the_cut_and_neither_the_card_nor_its_risks() {
    let draw = |seed| risky(seed, 10_000, Draw::Numbers, smooth).0;
    let (rows, later, plain) = (draw(0), draw(1), Options::default);
    let (usual, of) = (rows.learn(plain()), |share| Some(("yes".to_owned(), share)));
    let placed = |options: Options| {
        let model = rows.learn(options);
        assert_eq!(risks_of(&model, &later), risks_of(&usual, &later));
        [flagging(&model, &rows, "yes"), flagging(&model, &later, "yes")]
    };
    let [here, there] = placed(Options { min_recall: of(0.9), ..plain() });
    assert!(here[1] >= 0.9 && (there[1] - 0.9).abs() < 0.05, "{here:?} {there:?}");
    let [here, there] = placed(Options { min_precision: of(0.7), ..plain() });
    assert!(here[2] >= 0.7 && (there[2] - 0.7).abs() < 0.05, "{here:?} {there:?}");
    for share in [0.02, 0.1, 0.3] {
        let [here, there] = placed(Options { flag: of(share), ..plain() });
        assert!(here[0] <= share && (there[0] / share - 1.0).abs() < 0.2, "{here:?} {there:?}");
    }
    let [here, _] = placed(Options { class_weight: Some(ClassWeights::Balanced), ..plain() });
    assert!(here[1] > flagging(&usual, &rows, "yes")[1] + 0.1, "{here:?}");

    let both = Options { min_recall: of(0.9), flag: of(0.1), ..plain() };
    let error = Learner::new(both).unwrap().learn(&rows.examples()).unwrap_err().to_string();
    assert!(error.contains("cannot be met together with the"), "{error}");
}

#[test]
fn rules_meet_a_precision_and_a_share_too() {
    let rows = risky(0, 8000, Draw::Numbers, smooth).0;
    let rules = Options { scorecard: Some(false), ..Options::default() };
    let precise = rows.learn(Options { min_precision: Some(("yes".into(), 0.8)), ..rules.clone() });
    assert!(flagging(&precise, &rows, "yes")[2] >= 0.8, "{precise}");
    let few = rows.learn(Options { flag: Some(("yes".into(), 0.08)), ..rules });
    assert!(flagging(&few, &rows, "yes")[0] <= 0.08, "{few}");
}

#[test]
fn a_checklist_for_a_rare_outcome_is_sensitive() {
    let rows = rare(0, 4000);
    let model = rows.learn(Options { checklist: true, ..Options::default() });
    let [sensitivity, specificity] = ["yes", "no"].map(|class| flagging(&model, &rows, class)[1]);
    assert!(sensitivity > 0.5 && specificity > 0.5, "{model}");
    insta::assert_snapshot!(text(&model));
}

/// Three classes, each likelier as its own measurement rises.
fn three(seed: u64, size: usize) -> Rows {
    let (mut rows, mut rng) =
        (Rows::drawn(seed, size, 6, Draw::Numbers, |_| ""), Rng::with_seed(7));
    let class = |x: &Vec<f64>| {
        let pulls = [0, 1, 2].map(|c| 0.05 * x[c] - (-rng.f64().ln()).ln());
        ["ash", "birch", "cedar"][(0..3).max_by(|&a, &b| pulls[a].total_cmp(&pulls[b])).unwrap()]
            .to_owned()
    };
    rows.classes = rows.cells.iter().map(class).collect();
    rows
}

#[test]
fn many_classes_get_a_score_each_and_the_likeliest_wins() {
    let rows = three(1, 3000);
    let model = rows.learn(Options::default());
    for verdict in Decider::new(&model).verdicts(&three(2, 3000).table()).unwrap().distinct {
        let most = verdict.probabilities.iter().copied().fold(0.0, f64::max);
        assert_eq!(verdict.probabilities[verdict.class.index()], most);
    }
    insta::assert_snapshot!(model);
    let eager =
        rows.learn(Options { min_recall: Some(("birch".into(), 0.95)), ..Options::default() });
    assert!((0.95..0.98).contains(&flagging(&eager, &rows, "birch")[1]), "{eager}");
}

#[test]
fn a_card_keeps_to_its_limit_and_gains_from_each_condition() {
    for rows in [risky(0, 3000, Draw::Numbers, smooth).0, three(0, 2000)] {
        let mut last = f64::INFINITY;
        for most in [2, 4, 7] {
            let options =
                Options { scorecard: Some(true), max_conditions: Some(most), ..Options::default() };
            let model = rows.learn(options);
            let loss =
                1.0 - Evaluation::new(&model, &rows.examples()).unwrap().metrics.auc.unwrap();
            assert!(
                model.conditions() <= most && loss < last,
                "{most}: {loss} after {last}\n{model}"
            );
            last = loss;
        }
    }
}

fn revised(rows: &Rows, items: &str, cut: u32) -> Learned {
    let rules = format!(
        "class = yes if [stroke >= {cut}]\notherwise no\nstroke = the points for these:\n{items}"
    );
    let from = Some(Model::from_rules_over(&rules, &rows.examples()).unwrap());
    learned(rows, Options { from, ..Options::default() })
}

#[test]
fn a_guideline_is_mended_and_keeps_its_sensitivity() {
    // The fifth sign is the wrong way round, the ninth is idle, and the third is left out.
    let items =
        "+3 [x1 = 1]\n+1 [x2 = 1]\n+1 [x4 = 1]\n+1 [x5 = 1]\n+2 [x9 = 1]\n+1 [x10 = 1] (fixed)";
    let Learned { model, revision, .. } = revised(&rare(0, 8000), items, 4);
    let revision = revision.unwrap();
    let [sensitivity, auc] = [revision.sensitivity, revision.auc].map(Option::unwrap);
    assert!(sensitivity[1] >= sensitivity[0] && auc[1] > auc[0] + 0.05, "{revision}");
    insta::assert_snapshot!(format!("{}\n{revision}", text(&model)));
}

#[test]
fn a_right_guideline_stands_though_it_flags_more_rows_than_are_ill() {
    let items = "+3 [x1 = 1]\n+2 [x2 = 1]\n+2 [x3 = 1]\n+1 [x4 = 1]\n+1 [x5 = 0]";
    for seed in 0..5 {
        let revision = revised(&rare(seed, 3000), items, 4).revision.unwrap();
        assert!(revision.changes.is_empty(), "seed {seed}: {revision}");
    }
}
