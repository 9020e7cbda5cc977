//! What each column contributes, measured by shuffling it.

use mofn_core::{Column, Decider, Error, Examples, Model, Table};
use rayon::prelude::*;
use serde::Serialize;

use super::{log_loss, ratio};

/// Each row of a small table is drawn this many times, with another cell swapped in each time.
const REPEATS: f64 = 8.0;
/// The most rows that are drawn.
const MOST_ROWS: f64 = 20_000.0;

/// How much a model's probabilities rest on one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The column's name.
    pub column: String,
    /// How much the log loss rises when the column's cells are shuffled among the rows.
    pub log_loss: f64,
    /// Its share of the rises of all columns, in which a fall counts as 0.
    pub share: f64,
}

impl Contribution {
    /// What each column of `model` contributes on `examples`, the most first. It needs statistics.
    pub fn of(model: &Model, examples: &Examples) -> Result<Vec<Self>, Error> {
        let rows = draw(examples);
        let mut donors = rows.clone();
        fastrand::Rng::with_seed(0).shuffle(&mut donors);
        let labels = examples.target().classes.iter();
        let classes = Vec::from_iter(labels.map(|label| model.target().class(label).ok()));
        let gathered = |name: &str, rows: &[usize]| {
            let (attribute, column) = examples.table().column(name)?;
            Ok((attribute.clone(), Column::plain(rows.iter().map(|&r| column.get(r)).collect())))
        };
        let names = Vec::from_iter(model.schema().inputs().map(|input| input.name.as_str()));
        let mut table = Table::with_rows(rows.len());
        for name in &names {
            gathered(name, &rows).and_then(|(attribute, cells)| table.push(attribute, cells))?;
        }
        let decider = Decider::new(model);
        let loss = |table: &Table| {
            let verdicts = decider.verdicts(table)?;
            let given = verdicts.iter().zip(&rows).filter_map(|(verdict, &row)| {
                verdict.probabilities.get(classes[examples.class(row).index()]?.index())
            });
            Ok::<_, Error>(given.map(|&p| log_loss(p)).sum::<f64>() / rows.len() as f64)
        };
        let whole = loss(&table)?;
        let rise = |&name: &&str| {
            let mut shuffled = table.clone();
            shuffled.remove(name)?;
            gathered(name, &donors)
                .and_then(|(attribute, cells)| shuffled.push(attribute, cells))?;
            Ok((name.to_owned(), loss(&shuffled)? - whole))
        };
        names.par_iter().map(rise).collect::<Result<_, _>>().map(Self::ranked)
    }

    /// The contributions of columns with these rises.
    pub(crate) fn ranked(mut rises: Vec<(String, f64)>) -> Vec<Self> {
        rises.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total = rises.iter().map(|(_, rise)| rise.max(0.0)).sum();
        let contribution = |(column, log_loss): (String, f64)| Self {
            column,
            log_loss,
            share: ratio(log_loss.max(0.0), total).unwrap_or(0.0),
        };
        rises.into_iter().map(contribution).collect()
    }
}

/// Rows at even steps through the weight of `examples`, so that each then counts alike.
fn draw(examples: &Examples) -> Vec<usize> {
    let step = examples.total() / (REPEATS * examples.total()).min(MOST_ROWS);
    let (mut rng, mut rows, mut passed) = (fastrand::Rng::with_seed(0), Vec::new(), 0.0);
    // Each draw falls anywhere in its step, since a table may repeat itself at that very stride.
    let mut next = rng.f64() * step;
    for row in 0..examples.len() {
        passed += examples.weight(row);
        while next < passed {
            rows.push(row);
            next = (rows.len() as f64 + rng.f64()) * step;
        }
    }
    rows
}
