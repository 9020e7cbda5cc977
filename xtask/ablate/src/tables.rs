//! Held-out accuracy, log loss, size and time on a folder of tables.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use mofn::{Decider, Examples, Folds, Learner, Options};
use mofn_io::{Columns, Format, Source};

use crate::Setting;

const FOLDS: usize = 5;
/// A long table is tested on only as many folds as hold this many rows.
const ENOUGH: usize = 3_000;

/// The training and the held-out examples of each fold of a table.
type Splits = Vec<(Examples, Examples)>;

/// The means over the folds of one table.
#[derive(Clone, Copy, Default)]
struct Outcome {
    accuracy: f64,
    log_loss: f64,
    conditions: f64,
    seconds: f64,
}

pub fn run(folder: &Path, settings: &[Setting]) -> Result<()> {
    let tables = tables(folder)?;
    // A scorecard would hide what a constant does to the rules.
    let (of_scores, of_rules): (Vec<_>, Vec<_>) =
        settings.iter().partition(|setting| setting.text.contains("scoring."));
    let rules_alone = Options { scorecard: Some(false), ..Options::default() };
    compare("Rules alone", &tables, &rules_alone, &of_rules)?;
    compare("Default options", &tables, &Options::default(), &of_scores)
}

/// Prints how each setting differs from the usual constants, under some options.
fn compare(title: &str, tables: &[Splits], options: &Options, settings: &[&Setting]) -> Result<()> {
    if settings.is_empty() {
        return Ok(());
    }
    let outcomes = |setting| {
        let learner = Setting::learner(setting, options)?;
        tables.iter().map(|splits| outcome(&learner, splits)).collect::<Result<Vec<_>>>()
    };
    let usual = outcomes(None)?;
    println!(
        "{title}, on {} tables: {:.2}% right, log loss {:.4}, {:.1} conditions, {:.4} s of processor time a fit",
        tables.len(),
        mean(usual.iter().map(|o| o.accuracy)),
        mean(usual.iter().map(|o| o.log_loss)),
        mean(usual.iter().map(|o| o.conditions.ln())).exp(),
        mean(usual.iter().map(|o| o.seconds.ln())).exp(),
    );
    println!("accuracy   error  log loss  conditions    time  setting");
    for setting in settings {
        let other = outcomes(Some(setting))?;
        let pairs = || other.iter().zip(&usual);
        let change = |of: fn(&Outcome) -> f64| {
            100.0 * mean(pairs().map(|(a, b)| (of(a) / of(b)).ln())).exp_m1()
        };
        let gains = || pairs().map(|(a, b)| a.accuracy - b.accuracy);
        let gain = mean(gains());
        let error = (mean(gains().map(|g| (g - gain).powi(2))) / tables.len() as f64).sqrt();
        println!(
            "{gain:+8.2}  {error:6.2}  {:+8.4}  {:+9.1}%  {:+5.0}%  {}",
            mean(pairs().map(|(a, b)| a.log_loss - b.log_loss)),
            change(|o| o.conditions),
            change(|o| o.seconds),
            setting.text,
        );
    }
    Ok(())
}

/// The folds of each table in a folder. The class is the last column.
fn tables(folder: &Path) -> Result<Vec<Splits>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    ensure!(!paths.is_empty(), "{} has no tables", folder.display());
    let splits = |path: &Path| -> Result<Splits> {
        let examples =
            Source::open(path, &Format::default())?.examples(&Columns::default())?.examples;
        let folds = Folds::new(&examples, Some(FOLDS), None, 0)?;
        let tested = (FOLDS * ENOUGH).div_ceil(examples.len()).min(folds.count());
        Ok((0..tested).map(|fold| folds.split(fold)).collect::<Result<_, _>>()?)
    };
    paths.iter().map(|path| splits(path).with_context(|| path.display().to_string())).collect()
}

fn outcome(learner: &Learner, splits: &Splits) -> Result<Outcome> {
    /// The probability that stands for a class which the training rows lack.
    const UNSEEN: f64 = 1e-3;
    let (mut mean, share) = (Outcome::default(), 1.0 / splits.len() as f64);
    for (training, held) in splits {
        let start = ProcessTime::now();
        let model = learner.learn(training)?.model;
        mean.seconds += share * start.elapsed().as_secs_f64();
        let verdicts = Decider::new(&model).verdicts(held.table())?;
        let each = share / held.len() as f64;
        for (row, &place) in verdicts.of_rows.iter().enumerate() {
            let verdict = &verdicts.distinct[place as usize];
            let own = model.target().class(held.target().label(held.class(row))).ok();
            mean.accuracy += each * 100.0 * f64::from(own == Some(verdict.class));
            mean.log_loss -= each * own.map_or(UNSEEN, |c| verdict.probabilities[c.index()]).ln();
        }
        // Sizes are compared as ratios, so an empty model counts as one condition.
        mean.conditions += share * model.conditions().max(1) as f64;
    }
    Ok(mean)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
