//! Columns that order or divide the rows for a validation.

use mofn_core::{Attribute, Column, Domain, Examples};

use super::identifiers::numbered;
use crate::error::{hinted, quote};
use crate::gather::Labels;
use crate::{Error, Fault};

/// The most parts, each of which gets a line of figures.
const PARTS: usize = 1000;

/// The values of `cells` in order, with `(missing)` last, and which of them each example has.
pub(super) fn parts(cells: &Labels, examples: &Examples) -> Result<(Vec<String>, Vec<u32>), Error> {
    let Labels { labels, column, .. } = cells;
    if labels.len() > PARTS {
        let problem = format!("it has {} values, and the limit is {PARTS}", labels.len());
        return Err(Error::options(hinted("{by}: ") + problem));
    }
    let number = |label: usize| labels[label].parse().unwrap_or(f64::INFINITY);
    let mut order = Vec::from_iter(0..labels.len());
    order.sort_by(|&a, &b| f64::total_cmp(&number(a), &number(b)).then(labels[a].cmp(&labels[b])));
    let mut places = vec![0; labels.len()];
    (0..).zip(&order).for_each(|(place, &label)| places[label] = place);
    let part = |row| match column.get(examples.source_row(row)) {
        cell if cell.is_nan() => labels.len() as u32,
        cell => places[cell as usize],
    };
    let names = order.iter().map(|&label| labels[label].as_str()).chain(["(missing)"]);
    Ok((names.map(str::to_owned).collect(), (0..examples.len()).map(part).collect()))
}

/// A number for each cell that rises with time. Text has an order only if it is like `2024-Q1`.
pub(super) fn times(attribute: &Attribute, column: &Column) -> Result<Vec<f64>, Error> {
    let Domain::Nominal(labels) = &attribute.domain else { return Ok(column.iter().collect()) };
    let shape = |label: &str| label.replace(|c: char| c.is_ascii_digit(), "0");
    let is_period =
        |label: &&String| shape(label).starts_with("0000") && shape(label) == shape(&labels[0]);
    match labels.iter().find(|label| !is_period(label)) {
        Some(label) => Err(unordered(&quote(label)).in_column(&attribute.name)),
        None => {
            Ok(numbered(labels, column).iter().map(|n| n.map_or(f64::NAN, f64::from)).collect())
        }
    }
}

/// The error for a column of times that holds `what`.
pub(super) fn unordered(what: &str) -> Error {
    Fault::Cell(hinted("{time} needs dates, numbers or an {ordinal} scale, but it holds ") + what)
        .into()
}
