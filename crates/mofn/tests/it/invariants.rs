//! What holds of every model, on awkward random tables and under every kind of option.

use std::assert_matches;

use fastrand::Rng;
use mofn::{
    Attribute, ClassWeights, Column, Domain, Error, Examples, LearnError, Learner, Model, Observer,
    Options, Progress, Stock, Weights,
};

use crate::concepts::*;

/// A table with some structure, some noise and some missing cells.
pub fn awkward(seed: u64) -> Rows {
    let mut rng = Rng::with_seed(seed);
    let (rows, classes) = ([3, 40, 150, 500][rng.usize(..4)], rng.usize(2..5));
    let draw = [BITS, Draw::Labels(4), Draw::Numbers][rng.usize(..3)];
    let high = |cell: &&f64| **cell > if matches!(draw, Draw::Numbers) { 50.0 } else { 0.0 };
    let concept = |x: &[f64]| {
        ["a", "b", "c", "d"]
            [(x[..5].iter().filter(high).count() / 2 + usize::from(x[5] > x[6])) % classes]
    };
    let mut rows = Rows::drawn(seed, rows, 8, draw, concept);
    if rows.cells.len() > 3 {
        rows = rows.with_noise(0.1 * rng.f64());
    }
    let gaps = [0.0, 0.1][rng.usize(..2)];
    rows.cells.iter_mut().flatten().filter(|_| rng.f64() < gaps).for_each(|cell| *cell = f64::NAN);
    rows
}

fn weighted(rows: &Rows, frequency: Option<Vec<f64>>, relative: Option<Vec<f64>>) -> Model {
    learn(
        &Examples::weighted(rows.table(), "class", Weights { frequency, relative }).unwrap(),
        Options::default(),
    )
}

#[test]
fn neither_row_order_nor_thread_count_changes_a_byte() {
    let large =
        Rows::drawn(7, 9000, 8, Draw::Numbers, |x| yes(x[0] + x[1] * x[2] / 50.0 > x[3] + 40.0))
            .with_noise(0.1);
    for (seed, rows) in (0..12).map(awkward).chain([large]).enumerate() {
        let mut shuffled = rows.clone();
        Rng::with_seed(1).shuffle(&mut shuffled.cells);
        Rng::with_seed(1).shuffle(&mut shuffled.classes);
        let options = Options { exact: seed % 4 == 3, ..Options::default() };
        let [one, three] = [(1, rows), (3, shuffled)].map(|(threads, rows)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| rows.learn(options.clone()).to_json())
        });
        assert_eq!(one, three, "seed {seed}");
    }
}

#[test]
fn limits_hold_in_the_final_model() {
    for seed in 0..60 {
        let (rows, mut rng) = (awkward(seed), Rng::with_seed(seed));
        let mut limit = |most: usize| rng.bool().then(|| rng.usize(..most));
        let options = Options {
            max_rules: limit(5),
            max_conditions: limit(14),
            min_rows: limit(50),
            ..Options::default()
        };
        let model = rows.learn(options.clone());
        let records = &model.statistics().unwrap().rules[..model.rules().len()];
        assert!(
            model.rules().len() <= options.max_rules.unwrap_or(usize::MAX),
            "{options:?}\n{model}"
        );
        assert!(
            model.conditions() <= options.max_conditions.unwrap_or(usize::MAX),
            "{options:?}\n{model}"
        );
        assert!(
            records.iter().all(|r| r.decided.rows >= options.min_rows.unwrap_or(1) as f64),
            "{options:?}\n{model}"
        );
    }
}

#[test]
fn statistics_add_up_and_the_prediction_is_the_heaviest_class() {
    for seed in 0..40 {
        let rows = awkward(seed);
        let class_weight = (seed % 2 == 0).then_some(ClassWeights::Balanced);
        let model =
            rows.learn(Options { class_weight, exact: seed % 5 == 0, ..Options::default() });
        // A score decides by its fitted risks, which the few rows of one class may go against.
        let by_rules = model.card().is_none() && model.class_scores().is_empty();
        assert_eq!(model.summary().rows, Some(rows.cells.len() as f64));
        assert_eq!(model.clone().recounted(&rows.examples()).unwrap(), model);
        for (place, rule) in model.statistics().unwrap().rules.iter().enumerate() {
            let weight =
                |c: usize| rule.decided.classes[c] * model.class_weights().map_or(1.0, |w| w[c]);
            let own = weight(model.class_at(place).index()) * (1.0 + 1e-9);
            let mut classes = 0..rule.decided.classes.len();
            assert!(
                !by_rules || classes.all(|class| weight(class) <= own),
                "seed {seed}, rule {place}\n{model}"
            );
        }
        for copy in [
            Model::from_json(&model.to_json()).unwrap(),
            Model::from_rules(&model.to_string()).unwrap(),
        ] {
            assert_eq!(copy.decide(&rows.table()).unwrap(), model.decide(&rows.table()).unwrap());
        }
    }
}

#[test]
fn no_selector_is_redundant() {
    for seed in 0..30 {
        let rows = awkward(seed);
        let (model, table) = (rows.learn(Options::default()), rows.table());
        let predicted = model.predict(&table).unwrap();
        for (place, rule) in model.rules().iter().enumerate() {
            for dropped in 0..rule.selectors.len() {
                let mut list = model.list().clone();
                list.rules[place].selectors.remove(dropped);
                list.rules.retain(|rule| !rule.selectors.is_empty());
                let shorter =
                    Model::new(model.schema().clone(), model.target().clone(), list).unwrap();
                assert_ne!(
                    shorter.predict(&table).unwrap(),
                    predicted,
                    "seed {seed}, rule {place}, selector {dropped}\n{model}"
                );
            }
        }
    }
}

#[test]
fn a_frequency_is_that_many_copies() {
    for seed in 0..10 {
        let (rows, mut rng) = (awkward(seed), Rng::with_seed(seed));
        let frequency: Vec<usize> =
            (0..rows.cells.len()).map(|row| rng.usize(usize::from(row == 0)..4)).collect();
        let copies = || {
            frequency.iter().enumerate().flat_map(|(row, &times)| std::iter::repeat_n(row, times))
        };
        let repeated = Rows {
            cells: copies().map(|row| rows.cells[row].clone()).collect(),
            classes: copies().map(|row| rows.classes[row].clone()).collect(),
            numeric: rows.numeric,
        };
        let model =
            weighted(&rows, Some(frequency.iter().map(|&times| times as f64).collect()), None);
        assert_eq!(model.to_json(), repeated.learn(Options::default()).to_json(), "seed {seed}");
    }
}

#[test]
fn only_the_ratios_of_relative_weights_count() {
    for seed in 0..10 {
        let (rows, mut rng) = (awkward(seed), Rng::with_seed(seed));
        let weights: Vec<f64> = rows.cells.iter().map(|_| 0.1 + rng.f64()).collect();
        let scaled = weights.iter().map(|weight| weight * 1000.0).collect();
        assert_eq!(
            weighted(&rows, None, Some(weights)).to_json(),
            weighted(&rows, None, Some(scaled)).to_json()
        );
        assert_eq!(
            weighted(&rows, None, Some(vec![7.0; rows.cells.len()])),
            rows.learn(Options::default())
        );
    }
}

#[test]
fn extreme_numbers_and_weights_do_no_harm() {
    let extremes = [
        f64::MAX,
        f64::MIN,
        f64::MIN_POSITIVE,
        5e-324,
        0.0,
        -0.0,
        1e300,
        f64::INFINITY,
        1.0,
        1.0f64.next_up(),
    ];
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let cells = (0..200)
            .map(|_| (0..3).map(|_| extremes[rng.usize(..extremes.len())]).collect())
            .collect();
        let rows = Rows::of(cells, true, |x| yes(x[0] > 1.0 || x[1] == f64::MIN));
        let frequency =
            (seed % 2 == 0).then(|| (0..200).map(|_| [1.0, 1e12][rng.usize(..2)]).collect());
        let relative = (seed % 3 == 0)
            .then(|| (0..200).map(|_| [1e-300, 1.0, 1e300][rng.usize(..3)]).collect());
        let examples =
            Examples::weighted(rows.table(), "class", Weights { frequency, relative }).unwrap();
        let model = learn(&examples, Options { exact: seed % 4 == 1, ..Options::default() });
        assert!(
            accuracy(&Model::from_json(&model.to_json()).unwrap(), &examples) > 0.97,
            "seed {seed}\n{model}"
        );
    }
}

#[test]
fn an_observer_hears_of_rounds_and_can_cancel() {
    #[derive(Default)]
    struct SecondRound(std::sync::atomic::AtomicBool);
    impl Observer for SecondRound {
        fn progress(&self, step: Progress) {
            self.0.fetch_or(step == Progress::Round(1), std::sync::atomic::Ordering::Relaxed);
        }
        fn cancelled(&self) -> bool {
            self.0.load(std::sync::atomic::Ordering::Relaxed)
        }
    }
    let examples = Rows::drawn(1, 500, 8, BITS, |x| yes(sum(x) > 4)).examples();
    let result = Learner::new(Options::default())
        .unwrap()
        .learn_observed(&examples, &SecondRound::default());
    assert_matches!(result, Err(LearnError::Data(Error::Cancelled)));
}

/// `awkward` rows, with a column of each further type.
fn of_every_type(seed: u64) -> Examples {
    let (rows, mut rng) = (awkward(seed), Rng::with_seed(seed));
    let mut table = rows.table();
    let labels = |n: usize| (0..n).map(|i| format!("v{i}")).collect();
    let domains = [
        Domain::Ordinal(labels(3)),
        Domain::Ordinal(labels(40)),
        Domain::Nominal(labels(90)),
        Domain::Date,
        Domain::Numeric,
    ];
    for (place, domain) in domains.into_iter().enumerate() {
        let (values, gaps) =
            (domain.size().unwrap_or(rng.usize(1..500)), [0.0, 0.2, 1.0][rng.usize(..3)]);
        let unit = if domain == Domain::Date { 86_400.0 } else { 1.0 };
        let cell = |class: &String| match rng.f64() {
            draw if draw < gaps => f64::NAN,
            _ => unit * rng.usize(..if class == "a" { values.div_ceil(2) } else { values }) as f64,
        };
        table
            .push(
                Attribute::new(format!("extra{place}"), domain),
                Column::plain(rows.classes.iter().map(cell).collect()),
            )
            .unwrap();
    }
    let mut weights = |draw: fn(&mut Rng) -> f64| {
        (rng.u8(..3) == 0).then(|| rows.cells.iter().map(|_| draw(&mut rng)).collect())
    };
    let weights = Weights {
        frequency: weights(|rng| rng.u32(1..9).into()),
        relative: weights(|rng| 0.01 + rng.f64()),
    };
    Examples::weighted(table, "class", weights).unwrap()
}

#[test]
fn any_options_on_any_table_give_a_sound_model_or_a_named_refusal() {
    let mut models = 0;
    for seed in 0..30 {
        let (examples, mut rng) = (of_every_type(seed), Rng::with_seed(seed));
        let mut options = Options {
            seed,
            class_weight: (rng.u8(..4) == 0).then_some(ClassWeights::Balanced),
            ..Options::default()
        };
        let all = "unused,value-patterns,class-patterns,condition-patterns,rule-patterns,arithmetic,comparisons,counts";
        match seed % 5 {
            0 => (options.exact, options.operators) = (rng.bool(), Stock::list(all).ok()),
            1 => options.checklist = true,
            2 => {
                options.from = Some(learn(
                    &of_every_type(seed).subset(&[0, 1, 2, 5, 8, 13, 21, 34]).unwrap(),
                    Options { exact: true, ..Options::default() },
                ))
            }
            3 => options.positive = Some(examples.target().classes[0].clone()),
            _ => {}
        }
        if !options.exact {
            let mut limit = |most: usize| (rng.u8(..3) == 0).then(|| rng.usize(2..most));
            (options.max_rules, options.max_conditions, options.min_rows) =
                (limit(5), limit(12), limit(30));
            options.min_recall =
                (rng.u8(..5) == 0).then(|| (examples.target().classes[0].clone(), 0.9));
        }
        match Learner::new(options.clone()).unwrap().learn(&examples) {
            Ok(learned) => {
                let (model, table) = (&learned.model, examples.table());
                assert!(
                    model.conditions() <= options.max_conditions.unwrap_or(usize::MAX),
                    "seed {seed}\n{model}"
                );
                assert!(
                    model.rules().len() <= options.max_rules.unwrap_or(usize::MAX),
                    "seed {seed}\n{model}"
                );
                let records = &model.statistics().unwrap().rules[..model.rules().len()];
                assert!(
                    records.iter().all(|r| r.decided.rows >= options.min_rows.unwrap_or(0) as f64),
                    "seed {seed}\n{model}"
                );
                let reread = Model::from_rules(&model.to_string()).unwrap();
                assert_eq!(
                    reread.decide(table).unwrap(),
                    model.decide(table).unwrap(),
                    "seed {seed}"
                );
                assert!(learned.trace.to_string().contains("Stopped because"));
                models += 1;
            }
            Err(LearnError::Option(error)) => {
                assert!(!error.problem.contains("fixed"), "seed {seed}: {error}")
            }
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(models > 15);
}
