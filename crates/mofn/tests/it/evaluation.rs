//! Metrics and cross-validation.

use std::assert_matches;

use fastrand::Rng;
use mofn::{
    CrossValidation, Decider, Evaluation, Examples, Folds, Learner, Model, Note, Options, Sizes,
    Table, Weights,
};

/// Three classes over `x`, with some noise; `id` numbers the rows.
fn table(seed: u64, rows: usize) -> Table {
    let mut rng = Rng::with_seed(seed);
    let x: Vec<f64> = (0..rows).map(|_| rng.u8(..100).into()).collect();
    let class = |&x: &f64| match if rng.u8(..8) == 0 { rng.u8(..100).into() } else { x } {
        ..15.0 => "a",
        ..50.0 => "b",
        _ => "c",
    };
    let table = Table::default().with_nominal("y", x.iter().map(class)).unwrap();
    table.with_numeric("id", (0..rows).map(|row| row as f64)).unwrap().with_numeric("x", x).unwrap()
}

fn examples(seed: u64, rows: usize) -> Examples {
    Examples::new(table(seed, rows), "y").unwrap()
}

fn ids(examples: &Examples) -> Vec<usize> {
    examples.table().column("id").unwrap().1.iter().map(|id| id as usize).collect()
}

fn learner() -> Learner {
    Learner::new(Options::default()).unwrap()
}

#[test]
fn metrics_agree_with_a_count_row_by_row() {
    let rules = "y = a if [x < 10]\ny = b if [x < 30]\ny = b if [x < 55]\notherwise c";
    let (training, test) = (examples(1, 300), examples(2, 200));
    let model = Model::from_rules_over(rules, &training).unwrap();
    assert_eq!(Evaluation::new(&model, &test).unwrap().metrics.auc, None);
    let model = model.recounted(&training).unwrap();
    let metrics = Evaluation::new(&model, &test).unwrap().metrics;

    let predicted = model.predict(test.table()).unwrap();
    let count = |holds: &dyn Fn(usize) -> bool| (0..200).filter(|&row| holds(row)).count() as f64;
    let verdicts = Decider::new(&model).verdicts(test.table()).unwrap();
    let verdicts = Vec::from_iter(verdicts.iter());
    assert_eq!(metrics.accuracy, count(&|row| predicted[row] == test.class(row)) / 200.0);
    assert_eq!(metrics.baseline, count(&|row| test.class(row).index() == 2) / 200.0);
    for (class, found) in model.target().ids().zip(&metrics.classes) {
        let right = count(&|row| predicted[row] == class && test.class(row) == class);
        assert_eq!(found.precision, Some(right / count(&|row| predicted[row] == class)));
        assert_eq!(found.recall, Some(right / count(&|row| test.class(row) == class)));
        let (own, others): (Vec<_>, Vec<_>) = (0..200).partition(|&row| test.class(row) == class);
        let score = |row: usize| verdicts[row].probabilities[class.index()];
        let pairs =
            own.iter().flat_map(|&a| others.iter().map(move |&b| score(a).total_cmp(&score(b))));
        let ordered: f64 = pairs.map(|order| f64::from(order as i8 + 1) / 2.0).sum();
        assert_eq!(found.auc, Some(ordered / (own.len() * others.len()) as f64));
    }
}

#[test]
fn a_class_that_the_model_lacks_counts_as_wrong() {
    let model = Model::from_rules("otherwise c\ny: target").unwrap();
    let metrics = Evaluation::new(&model, &examples(1, 300)).unwrap().metrics;
    assert_eq!((metrics.accuracy, metrics.balanced_accuracy), (metrics.baseline, 1.0 / 3.0));
}

#[test]
fn folds_are_stratified_and_hold_each_row_once() {
    let examples = examples(3, 203);
    let folds = Folds::new(&examples, None, None, 0).unwrap();
    let (mut held_out, mut counts) = (Vec::new(), vec![Vec::new(); 4]);
    for fold in 0..10 {
        let (training, held) = folds.split(fold).unwrap();
        assert_eq!(training.len() + held.len(), 203);
        assert!(ids(&held).iter().all(|id| !ids(&training).contains(id)));
        for (class, counts) in counts.iter_mut().enumerate() {
            counts.push(
                ids(&held)
                    .iter()
                    .filter(|&&id| class == 3 || examples.class(id).index() == class)
                    .count(),
            );
        }
        held_out.extend(ids(&held));
    }
    held_out.sort_unstable();
    assert_eq!(held_out, ids(&examples));
    for counts in counts {
        assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 2, "{counts:?}");
    }
    let other = Folds::new(&examples, None, None, 1).unwrap();
    assert_ne!(ids(&folds.split(0).unwrap().1), ids(&other.split(0).unwrap().1));
}

#[test]
fn a_group_stays_in_one_fold() {
    let examples = examples(4, 200);
    let groups: Vec<u32> = (0..200).map(|row: u32| row.isqrt()).collect();
    let folds = Folds::new(&examples, Some(15), Some(&groups), 0).unwrap();
    for fold in 0..15 {
        let (training, held) = folds.split(fold).unwrap();
        let group = groups[ids(&held)[0]];
        assert!(ids(&held).iter().all(|&id| groups[id] == group));
        assert!(ids(&training).iter().all(|&id| groups[id] != group));
    }
    let refusal = Folds::new(&examples, Some(16), Some(&groups), 0).unwrap_err();
    assert_eq!(refusal.to_string(), "folds: 16 folds need 16 groups or more, and the table has 15");
}

#[test]
fn a_fold_in_time_learns_only_from_earlier_rows() {
    let examples = examples(4, 200);
    // The last 50 rows share a time, and the first has none.
    let times = Vec::from_iter(
        (0..200).map(|row| if row == 0 { f64::NAN } else { f64::from(row.min(150) / 3) }),
    );
    let groups = Vec::from_iter((0..200).map(|row| row / 7));
    let folds = Folds::in_time(&examples, Some(4), &times, Some(&groups)).unwrap();
    let mut held_out = Vec::new();
    for fold in 0..4 {
        let (training, held) = folds.split(fold).map(|(a, b)| (ids(&a), ids(&b))).unwrap();
        for (&old, &new) in training.iter().flat_map(|old| held.iter().map(move |new| (old, new))) {
            assert!(times[old] < times[new] && groups[old] != groups[new]);
        }
        assert!((30..=50).contains(&held.len()) && training.len() + 8 >= held[0]);
        held_out.extend(held);
    }
    assert_eq!(held_out, Vec::from_iter(held_out[0]..200));
    assert!(Folds::in_time(&examples, Some(51), &times, None).is_err());
}

#[test]
fn folds_keep_the_weights_of_the_whole_table() {
    let relative = Vec::from_iter((0..200).map(|row| 1.05f64.powi(row)));
    let weights = Weights { frequency: None, relative: Some(relative) };
    let examples = Examples::weighted(table(8, 200), "y", weights).unwrap();
    let folds = Folds::new(&examples, Some(5), None, 0).unwrap();
    let pooled = CrossValidation::new(&learner(), &folds, &()).unwrap().metrics;
    let whole = Evaluation::new(&Model::from_rules("otherwise c\ny: target").unwrap(), &examples);
    let whole = whole.unwrap().metrics;
    assert!((pooled.baseline - whole.baseline).abs() < 1e-6);
    assert!(
        (pooled.effective_rows - whole.effective_rows).abs() < 1e-3 && pooled.effective_rows < 50.0
    );
}

#[test]
fn net_benefit_weighs_false_alarms_by_the_odds_of_the_threshold() {
    let classes = (0..100).map(|row| if row < 20 && row % 4 > 0 { "sick" } else { "well" });
    let table = Table::default().with_numeric("x", (0..100).map(f64::from)).unwrap();
    let examples = Examples::new(table.with_nominal("y", classes).unwrap(), "y").unwrap();
    let model = Model::from_rules_over("y = sick if [x < 20]\notherwise well", &examples).unwrap();
    let metrics = Evaluation::new(&model.recounted(&examples).unwrap(), &examples).unwrap().metrics;
    assert_eq!([0.0, 0.5, 0.9].map(|t| metrics.net_benefit(t).unwrap()), [0.15, 0.1, 0.0]);
}

#[test]
fn a_row_with_a_frequency_is_shared_among_the_folds() {
    for frequency in [50.0, 1e12] {
        let table = Table::default().with_nominal("x", ["p", "q"]).unwrap();
        let weights = Weights { frequency: Some(vec![frequency; 2]), relative: None };
        let examples =
            Examples::weighted(table.with_nominal("y", ["a", "b"]).unwrap(), "y", weights).unwrap();
        let folds = Folds::new(&examples, Some(5), None, 0).unwrap();
        let metrics = CrossValidation::new(&learner(), &folds, &()).unwrap().metrics;
        assert_eq!((metrics.rows, metrics.accuracy), (2.0 * frequency, 1.0));
    }
}

#[test]
fn cross_validation_is_the_same_on_any_number_of_threads() {
    let examples = examples(5, 400);
    let folds = Folds::new(&examples, None, None, 0).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| CrossValidation::new(&learner(), &folds, &()).unwrap())
    });
    assert_eq!(one, three);
    assert_eq!(one.metrics.confusion.iter().flatten().sum::<f64>(), 400.0);
    assert!(one.metrics.accuracy > 0.85 && one.metrics.auc > Some(0.85), "{one}");
    assert!(
        one.recurrence[0].condition.starts_with("[x ") && one.recurrence[0].folds == 10,
        "{one}"
    );
}

#[test]
fn a_class_of_one_row_is_absent_from_one_training_set() {
    let classes = (0..30).map(|row| if row == 0 { "a" } else { "b" });
    let table = Table::default().with_nominal("y", classes).unwrap();
    let examples = Examples::new(table.with_numeric("x", [1.0; 30]).unwrap(), "y").unwrap();
    let folds = Folds::new(&examples, Some(30), None, 0).unwrap();
    let metrics = CrossValidation::new(&learner(), &folds, &()).unwrap().metrics;
    assert_eq!(metrics.confusion, [[0.0, 1.0], [0.0, 29.0]]);
}

#[test]
fn options_may_name_a_class_that_a_fold_lacks() {
    // Only the first of five sites has any sick rows.
    let class = |row: u32| if row < 20 && row.is_multiple_of(2) { "sick" } else { "well" };
    let table = Table::default().with_nominal("y", (0..100).map(class)).unwrap();
    let table = table.with_numeric("x", (0..100).map(|row| f64::from(row % 2))).unwrap();
    let (examples, sites) = (Examples::new(table, "y").unwrap(), (0..100).map(|row| row / 20));
    let folds = Folds::new(&examples, Some(5), Some(&Vec::from_iter(sites)), 0).unwrap();
    let run = |options| CrossValidation::new(&Learner::new(options).unwrap(), &folds, &());
    for options in [
        Options { class_weight: "sick=5".parse().ok(), ..Options::default() },
        Options { class_weight: "balanced".parse().ok(), ..Options::default() },
        Options { positive: Some("sick".into()), ..Options::default() },
        Options { min_recall: Some(("sick".into(), 0.9)), ..Options::default() },
        Options { checklist: true, ..Options::default() },
        Options { exact: true, positive: Some("sick".into()), ..Options::default() },
    ] {
        assert_eq!(run(options).unwrap().metrics.confusion[0], [0.0, 10.0]);
    }
    assert!(run(Options { positive: Some("sik".into()), ..Options::default() }).is_err());
}

#[test]
fn a_column_that_gives_the_answer_away_is_named() {
    let examples = examples(7, 400);
    assert_eq!(learner().learn(&examples).unwrap().notes, []);
    let bill = |row| if row == 9 { 0.0 } else { (1000 * examples.class(row).index() + row) as f64 };
    let leaky = Examples::new(table(7, 400).with_numeric("bill", (0..400).map(bill)).unwrap(), "y");
    let leaky = leaky.unwrap();
    let folds = Folds::new(&leaky, Some(3), None, 0).unwrap();
    let found = CrossValidation::new(&learner(), &folds, &()).unwrap();
    for notes in [learner().learn(&leaky).unwrap().notes, found.notes] {
        assert_matches!(&notes[..], [Note::GivesAway(name)] if name == "bill");
    }
}

#[test]
fn sizes_show_what_a_shorter_model_costs() {
    let examples = examples(6, 400);
    let folds = Folds::new(&examples, Some(5), None, 0).unwrap();
    let sizes = Sizes::new(&Learner::new(Options::default()).unwrap(), &folds, &()).unwrap().sizes;
    let (first, last) = (&sizes[0], &sizes[sizes.len() - 1]);
    assert_eq!((first.max_conditions, last.max_conditions), (Some(1), None));
    assert!(first.conditions <= 1.0 && first.accuracy < last.accuracy - 0.05, "{sizes:?}");
    assert!(
        Sizes::new(
            &Learner::new(Options { exact: true, ..Options::default() }).unwrap(),
            &folds,
            &()
        )
        .is_err()
    );
}

/// The `rows` of an endless table in which each of five classes goes with two columns of its own.
fn blobs(rows: impl Iterator<Item = u64>) -> Examples {
    let row = |seed: u64| {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let class = rng.usize(..5);
        let cell = |c: usize| rng.f64() + rng.f64() + rng.f64() + 0.9 * f64::from(c / 2 == class);
        (class, std::array::from_fn::<_, 10, _>(cell))
    };
    let rows = Vec::from_iter(rows.map(row));
    let classes = rows.iter().map(|row| ["a", "b", "c", "d", "e"][row.0]);
    let mut table = Table::default().with_nominal("y", classes).unwrap();
    for c in 0..10 {
        table = table.with_numeric(&format!("x{c}"), rows.iter().map(|row| row.1[c])).unwrap();
    }
    Examples::new(table, "y").unwrap()
}

#[test]
fn rows_that_seldom_share_their_scores_get_exact_figures_in_any_order() {
    const ROWS: u64 = 50_000;
    let options = Options { scorecard: Some(true), ..Options::default() };
    let model = Learner::new(options).unwrap().learn(&blobs(ROWS..ROWS + 3000)).unwrap().model;
    let metrics = |rows: &Examples, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Evaluation::new(&model, rows).unwrap().metrics)
    };
    let rows = blobs(0..ROWS);
    let found = metrics(&rows, 1);
    assert!(found == metrics(&blobs((0..ROWS).rev()), 3));

    let verdicts = Decider::new(&model).verdicts(rows.table()).unwrap();
    assert!(verdicts.distinct.len() > 40_000, "{}", verdicts.distinct.len());
    let mut loss = 0.0;
    for (class, found) in model.target().ids().zip(&found.classes) {
        let risk = |(row, verdict): (usize, &mofn::Verdict)| {
            (verdict.probabilities[class.index()], rows.class(row) == class)
        };
        let mut risks = Vec::from_iter(verdicts.iter().enumerate().map(risk));
        risks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [mut cases, mut others, mut ordered, mut area] = [0.0; 4];
        for tied in risks.chunk_by(|a, b| a.0 == b.0) {
            let own = tied.iter().filter(|row| row.1).count() as f64;
            let rest = tied.len() as f64 - own;
            ordered += rest * (cases + own / 2.0);
            (cases, others) = (cases + own, others + rest);
            area += own * cases / (cases + others);
            loss -= own * tied[0].0.ln() / ROWS as f64;
        }
        assert_eq!(found.auc, Some(ordered / (cases * others)));
        assert!((found.average_precision.unwrap() - area / cases).abs() < 1e-12);
    }
    assert!((found.log_loss.unwrap() - loss).abs() < 1e-12);
}

#[test]
fn the_figures_speak_of_the_class_that_a_card_is_for() {
    let rows = |bias: f64| {
        let mut rng = Rng::with_seed(0);
        let mut column = || Vec::from_iter((0..1500).map(|_| rng.f64()));
        let [a, b, luck] = [column(), column(), column()];
        let class = |row: usize| if a[row] + b[row] + luck[row] > bias { "yes" } else { "no" };
        let table = Table::default().with_nominal("y", (0..1500).map(class)).unwrap();
        Examples::new(table.with_numeric("a", a).unwrap().with_numeric("b", b).unwrap(), "y")
            .unwrap()
    };
    // `yes` has 55%, 63% and 83% of the rows.
    for (bias, asked, class) in
        [(1.43, None, "yes"), (1.32, None, "yes"), (1.0, None, "no"), (1.0, Some("yes"), "yes")]
    {
        let (rows, positive) = (rows(bias), asked.map(str::to_owned));
        let options = Options { scorecard: Some(true), positive, ..Options::default() };
        let (learner, folds) =
            (Learner::new(options).unwrap(), Folds::new(&rows, Some(2), None, 0));
        let model = learner.learn(&rows).unwrap().model;
        let validated = CrossValidation::new(&learner, &folds.unwrap(), &()).unwrap().metrics;
        assert_eq!(model.target().label(model.card().unwrap().class), class);
        assert_eq!(Evaluation::new(&model, &rows).unwrap().metrics.positive.unwrap(), class);
        assert_eq!(validated.positive.unwrap(), class);
    }
}
