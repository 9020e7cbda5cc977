//! Checklists, rare classes, limits and an expert's own rules.

use mofn::{ClassWeights, Evaluation, Learned, Learner, Model, Note, Options, Stock};

use crate::concepts::*;

fn checklist(max_conditions: Option<usize>) -> Options {
    Options { checklist: true, max_conditions, ..Options::default() }
}

fn outcome(rows: &Rows, options: Options) -> Result<Learned, String> {
    Learner::new(options)
        .map_err(|e| e.to_string())?
        .learn(&rows.examples())
        .map_err(|e| e.to_string())
}

#[test]
fn a_checklist_is_recovered_with_a_table_of_cuts() {
    let rows = Rows::drawn(1, 900, 14, BITS, |x| yes(sum(&x[..6]) >= 4)).with_noise(0.05);
    let model = rows.learn(checklist(None));
    assert_eq!(text(&model), text(&rows.learn(checklist(Some(12)))));
    insta::assert_snapshot!(model);
}

/// The area under the ROC curve of a count.
fn area(rows: &Rows, counts: &[usize]) -> f64 {
    let mut levels = [[0.0; 2]; 9];
    counts.iter().zip(&rows.classes).for_each(|(&n, c)| levels[n][usize::from(c == "yes")] += 1.0);
    let (mut wins, mut negatives, mut positives) = (0.0, 0.0, 0.0);
    for [no, yes] in levels {
        wins += yes * (negatives + no / 2.0);
        (negatives, positives) = (negatives + no, positives + yes);
    }
    wins / (negatives * positives)
}

/// The greatest area of any list of at most `most` items, one to a column, that starts from `counts`.
fn exhaustive(rows: &Rows, counts: &[usize], column: usize, most: usize) -> f64 {
    let longer = (column..rows.cells[0].len())
        .filter(|_| most > 0)
        .flat_map(|c| [(c, 0.0), (c, 1.0)])
        .map(|(c, value)| {
            let counts: Vec<_> = counts
                .iter()
                .zip(&rows.cells)
                .map(|(count, x)| count + usize::from(x[c] == value))
                .collect();
            exhaustive(rows, &counts, c + 1, most - 1)
        });
    longer.fold(area(rows, counts), f64::max)
}

#[test]
fn a_checklist_ranks_within_a_point_of_an_exhaustive_search() {
    for seed in 0..12 {
        let concept = |x: &[f64]| {
            yes(if seed % 2 == 0 {
                2.0 * x[0] + x[1] - x[2] + x[3] * x[4] + x[5] > 2.0
            } else {
                x[0] == x[1] && sum(&x[2..6]) > 1
            })
        };
        let rows = Rows::drawn(seed, 1000 + 100 * seed as usize, 8, BITS, concept).with_noise(0.1);
        let most = 3 + seed as usize % 3;
        let best = exhaustive(&rows, &vec![0; rows.cells.len()], 0, most);
        let model = rows.learn(checklist(Some(most + 1)));
        let found = Evaluation::new(&model, &rows.examples()).unwrap().metrics.auc.unwrap();
        assert!(found >= best - 0.01, "seed {seed}: {found} against {best}");
    }
}

#[test]
fn a_limit_gives_the_best_small_model_and_not_the_start_of_a_large_one() {
    // The whole concept needs 9 conditions. Within 4, a smaller count beats any part of it.
    let rows = Rows::drawn(1, 2000, 10, BITS, |x| yes(3 * sum(&x[..3]) + sum(&x[3..8]) >= 7));
    let model = rows.learn(Options { max_conditions: Some(4), ..Options::default() });
    assert!(rows.accuracy(&model) > 0.9, "{model}");
    insta::assert_snapshot!(text(&model));
}

/// A class of about 1 row in 20, which no region makes the majority.
fn rare() -> Rows {
    Rows::drawn(1, 3000, 5, Draw::Numbers, |x| {
        if x[0] > 80.0 && (x[1] as u32 + x[2] as u32).is_multiple_of(4) { "rare" } else { "usual" }
    })
}

#[test]
fn a_rare_class_without_a_rule_is_mentioned_and_weights_give_it_one() {
    let rules = Options { scorecard: Some(false), ..Options::default() };
    let plain = outcome(&rare(), rules.clone()).unwrap();
    assert_eq!(plain.notes, [Note::NeverPredicted(vec!["rare".to_owned()])]);
    assert!(
        plain.notes[0]
            .text(|option, value| format!("{option}={value}"))
            .contains("class_weight=balanced")
    );
    for weights in [ClassWeights::Balanced, "rare=10".parse().unwrap()] {
        let weighted = outcome(
            &rare(),
            Options { class_weight: Some(weights), positive: Some("rare".into()), ..rules.clone() },
        )
        .unwrap();
        assert!(
            weighted.notes.is_empty()
                && text(&weighted.model).starts_with("class = rare  if [x1 > 80]"),
            "{}",
            weighted.model
        );
    }
}

#[test]
fn a_least_recall_is_met() {
    let rows = Rows::drawn(1, 1500, 6, Draw::Numbers, |x| yes(x[0] + x[1] + x[2] + x[3] > 290.0))
        .with_noise(0.02);
    for (least, checklist) in [(0.7, false), (0.9, false), (0.8, true)] {
        let model = rows.learn(Options {
            min_recall: Some(("yes".into(), least)),
            checklist,
            ..Options::default()
        });
        let predicted = model.predict(&rows.table()).unwrap();
        let found = predicted
            .iter()
            .zip(&rows.classes)
            .filter(|(_, class)| *class == "yes")
            .map(|(p, _)| model.target().label(*p) == "yes");
        let (hits, all) = (found.clone().filter(|hit| *hit).count(), found.count());
        assert!(hits as f64 >= least * all as f64, "{hits} of {all}\n{model}");
    }
}

#[test]
fn options_that_cannot_be_honoured_are_refused_by_name() {
    let fixed = Model::from_rules("class = rare if [x1 > 80] & [x2 > 5] (fixed)\notherwise usual\nclass: target\nx1, x2: numeric").ok();
    let plain = Options::default;
    let refusals = [
        Options { exact: true, max_rules: Some(3), ..plain() },
        Options { maxstar: Some(3), ..plain() },
        Options { exact: true, maxstar: Some(0), ..plain() },
        Options { significance: Some(0.1), ..plain() },
        Options { operators: Some(vec![Stock::Counts]), ..checklist(None) },
        checklist(Some(1)),
        Options { min_rows: Some(5000), ..checklist(None) },
        Options { positive: Some("rar".into()), ..plain() },
        Options { class_weight: "rare=0".parse().ok(), ..plain() },
        Options { min_recall: Some(("rare".into(), 1.5)), ..plain() },
        Options { min_recall: Some(("rare".into(), 0.9)), max_rules: Some(0), ..plain() },
        Options { from: fixed.clone(), max_conditions: Some(1), ..plain() },
        Options { from: fixed.clone(), min_rows: Some(2000), ..plain() },
        Options { from: fixed, min_recall: Some(("usual".into(), 0.99)), ..plain() },
    ];
    let mut messages: Vec<String> =
        refusals.into_iter().map(|options| outcome(&rare(), options).unwrap_err()).collect();
    messages.push(
        outcome(
            &Rows::drawn(1, 50, 2, Draw::Labels(3), |x| ["a", "b", "c"][x[0] as usize]),
            checklist(None),
        )
        .unwrap_err(),
    );
    insta::assert_snapshot!(messages.join("\n"));
}

fn revise(rows: &Rows, rules: &str) -> Result<Learned, String> {
    let from =
        Model::from_rules_over(rules, &rows.examples()).map_err(|error| error.to_string())?;
    outcome(rows, Options { from: Some(from), ..Options::default() })
}

fn told(learned: &Learned) -> String {
    format!("{}\n{}", text(&learned.model), learned.revision.as_ref().unwrap())
}

fn signs(seed: u64) -> Rows {
    Rows::drawn(seed, 800, 14, BITS, |x| yes(sum(&x[..6]) >= 3)).with_noise(0.05)
}

fn signs_rules(cut: u32, columns: &[u32]) -> String {
    let items: Vec<_> = columns.iter().map(|column| format!("[x{column} = 1]")).collect();
    format!(
        "class = yes if [signs >= {cut}]\notherwise no\nsigns = how many of these hold: {}",
        items.join(" ")
    )
}

#[test]
fn a_flawed_checklist_is_restored() {
    for (seed, cut) in (0..10).flat_map(|seed| [(seed, 2), (seed, 4)]) {
        let learned = revise(&signs(seed), &signs_rules(cut, &[1, 2, 3, 4, 9])).unwrap();
        let right = revise(&signs(seed), &signs_rules(3, &[1, 2, 3, 4, 5, 6])).unwrap();
        assert_eq!(text(&learned.model), text(&right.model), "seed {seed}\n{}", learned.trace);
        assert!(right.revision.unwrap().changes.is_empty(), "seed {seed}\n{}", right.model);
    }
    insta::assert_snapshot!(told(&revise(&signs(0), &signs_rules(4, &[1, 2, 3, 4, 9])).unwrap()));
}

#[test]
fn thresholds_shift_and_rules_come_and_go_but_a_fixed_rule_stays() {
    let rows = Rows::drawn(1, 2000, 6, Draw::Numbers, |x| {
        yes((x[0] > 60.0 && x[1] <= 40.0) || x[2] > 90.0)
    })
    .with_noise(0.05);
    let rules = "class = yes if [x6 > 98.25] (fixed)\nclass = yes if [x1 > 75] & [x2 < 40.5]\nclass = yes if [x4 <= 10] & [x5 > 50]\notherwise no";
    insta::assert_snapshot!(told(&revise(&rows, rules).unwrap()));
}

#[test]
fn right_thresholds_keep_their_spelling() {
    let concept = |x: &[f64]| {
        yes(usize::from(x[0] > 60.0) + usize::from(x[1] > 45.0) + usize::from(x[2] <= 30.0) >= 2
            && x[3] > 20.0)
    };
    let rules = "class = yes if [x4 > 20.25] & [risk >= 2]\notherwise no\nrisk = how many of these hold: [x3 < 30.5] [x1 >= 61] [x2 > 45.75]";
    for seed in 0..5 {
        let learned =
            revise(&Rows::drawn(seed, 1500, 6, Draw::Numbers, concept).with_noise(0.05), rules)
                .unwrap();
        assert!(learned.revision.as_ref().unwrap().changes.is_empty(), "{}", told(&learned));
    }
}

#[test]
fn a_misspelt_column_in_an_experts_rule_is_named_with_its_nearest_match() {
    let from =
        Model::from_rules("class = yes if [x14a = 1]\notherwise no\nclass: target\nx14a: nominal")
            .ok();
    let error = outcome(&signs(0), Options { from, ..Options::default() }).unwrap_err();
    assert_eq!(error, r#"there is no column "x14a"; did you mean "x14"?"#);
}

#[test]
fn a_count_that_several_rules_share_is_amended_in_all_of_them() {
    let grade = |x: &[f64]| {
        ["low", "mid", "high"][usize::from(sum(&x[..7]) > 2) + usize::from(sum(&x[..7]) > 4)]
    };
    let rules = "class = high if [signs >= 4]\nclass = low if [signs <= 1]\notherwise mid
        signs = how many of these hold: [x1 = 1] [x2 = 1] [x3 = 1] [x4 = 1] [x5 = 1]";
    insta::assert_snapshot!(told(
        &revise(&Rows::drawn(1, 900, 12, BITS, grade).with_noise(0.05), rules).unwrap()
    ));
}

#[test]
fn a_checklist_that_misses_no_one_is_still_as_specific_as_it_can_be() {
    let rows = Rows::drawn(1, 1000, 8, BITS, |x| {
        yes(sum(&x[..3]) > 0 && (sum(&x[..3]) > 1 || x[3] == x[4]))
    });
    let model = rows.learn(Options { min_recall: Some(("yes".into(), 1.0)), ..checklist(Some(4)) });
    insta::assert_snapshot!(text(&model));
}

#[test]
fn contradictions_and_repeats_are_mentioned() {
    let rows = Rows::drawn(1, 200, 3, BITS, |x| yes(x[0] == 1.0)).with_noise(0.05);
    let notes = outcome(&rows, Options { exact: true, ..Options::default() }).unwrap().notes;
    let noisy = rows
        .cells
        .iter()
        .zip(&rows.classes)
        .filter(|(x, class)| yes(x[0] == 1.0) != *class)
        .count();
    assert_eq!(notes, [Note::Outvoted(noisy as f64), Note::GivesAway("x1".into())]);
    assert_eq!(Note::repeats(&rows.examples()), Some(Note::Repeats(1.0 - 8.0 / 200.0)));
    assert_eq!(Note::repeats(&rare().examples()), None);
}
