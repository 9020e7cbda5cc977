//! Over seeded simulations, 95% intervals hold the truth about 95% of the time.

use fastrand::Rng;
use mofn::{Evaluation, Examples, Focus, Interval, Metrics, Model, Table, Weights};

const TRIALS: u64 = 1000;
const RULES: &str = "y = sick if [score >= 3]\notherwise well
score = the points for these:\n +1 for every 1 of [x], up to +5\ny: target (sick, well)\nx: numeric";
/// The risk at each of the six equally likely values of `x`.
const RISKS: [f64; 6] = [0.05, 0.1, 0.2, 0.3, 0.45, 0.7];

fn examples(x: Vec<f64>, sick: impl Iterator<Item = bool>, weights: Weights) -> Examples {
    let table = Table::default().with_numeric("x", x).unwrap();
    let classes = sick.map(|sick| if sick { "sick" } else { "well" });
    Examples::weighted(table.with_nominal("y", classes).unwrap(), "y", weights).unwrap()
}

/// A sample whose relative weights are log-normal with this `sigma`.
fn sample(rng: &mut Rng, rows: usize, sigma: f64) -> Examples {
    let x = Vec::from_iter((0..rows).map(|_| f64::from(rng.u8(..6))));
    let sick = Vec::from_iter(x.iter().map(|&x| rng.f64() < RISKS[x as usize]));
    let mut normal =
        || (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos();
    let relative = Some((0..rows).map(|_| (sigma * normal()).exp()).collect());
    examples(x, sick.into_iter(), Weights { frequency: None, relative })
}

fn population() -> Examples {
    let x = Vec::from_iter((0..12).map(|row| f64::from(row / 2)));
    let frequency =
        Some(RISKS.iter().flat_map(|p| [p, &(1.0 - p)].map(|p| (p * 1e6).round())).collect());
    examples(x, (0..12).map(|row| row % 2 == 0), Weights { frequency, relative: None })
}

fn figures(metrics: Metrics) -> [(f64, Interval); 6] {
    let found = metrics.detection.unwrap();
    [
        (Some(metrics.accuracy), metrics.accuracy_interval),
        (metrics.auc, metrics.auc_interval),
        (found.sensitivity, found.sensitivity_interval),
        (found.specificity, found.specificity_interval),
        (found.ppv, found.ppv_interval),
        (found.npv, found.npv_interval),
    ]
    .map(|(figure, interval)| figure.zip(interval).unwrap())
}

fn coverage(draw: impl Fn(&mut Rng) -> Examples, groups: Option<&[u32]>) {
    let model = Model::from_rules(RULES).unwrap();
    let measure = |examples, groups| {
        let focus = Focus { groups, ..Focus::default() };
        figures(Evaluation::focused(&model, &examples, focus).unwrap().metrics)
    };
    let (truths, mut covered) = (measure(population(), None), [0.0; 6]);
    for seed in 0..TRIALS {
        let found = measure(draw(&mut Rng::with_seed(seed)), groups);
        for (count, ((truth, _), (_, [low, high]))) in
            covered.iter_mut().zip(truths.iter().zip(found))
        {
            *count += f64::from((low..=high).contains(truth)) / TRIALS as f64;
        }
    }
    assert!(covered.iter().all(|share| (0.93..=0.97).contains(share)), "{covered:.3?}");
}

#[test]
fn intervals_cover_the_truth() {
    coverage(|rng| sample(rng, 300, 0.0), None);
}

#[test]
fn intervals_cover_the_truth_under_uneven_weights() {
    coverage(|rng| sample(rng, 1000, 1.5), None);
}

#[test]
fn intervals_cover_the_truth_where_patients_come_back() {
    const VISITS: usize = 4;
    // Most visits repeat the patient's last one.
    let visits = |rng: &mut Rng| {
        let (mut x, mut sick, mut last) = (Vec::new(), Vec::new(), (0, false));
        for row in 0..200 * VISITS {
            if row % VISITS == 0 || rng.f64() < 0.1 {
                let value = rng.u8(..6);
                last = (value, rng.f64() < RISKS[usize::from(value)]);
            }
            x.push(f64::from(last.0));
            sick.push(last.1);
        }
        examples(x, sick.into_iter(), Weights::default())
    };
    coverage(visits, Some(&Vec::from_iter((0..200 * VISITS).map(|row| (row / VISITS) as u32))));
}
