//! Finds a column that gives the answer away.

use mofn_core::{Column, Examples, Model};
use rayon::prelude::*;

/// A column gives the answer away if sorting by it leaves no more than this share of the changes of
/// class that a random order has. For two even classes, that is one wrong row in forty.
const CHANGES_LEFT: f64 = 0.1;
/// The most rows that are looked at.
const SAMPLE: usize = 20_000;

/// The column of `model` that alone predicts `examples` almost perfectly, if there are others.
pub(crate) fn find<'m>(model: &'m Model, examples: &Examples) -> Option<&'m str> {
    let rows = Vec::from_iter((0..examples.len()).step_by(examples.len().div_ceil(SAMPLE)));
    let allowed = CHANGES_LEFT * changes(examples, &rows, |_| 0.0);
    let tells = |column: &Column| changes(examples, &rows, |row| column.get(row)) < allowed;
    let names = Vec::from_iter(model.schema().inputs().map(|input| input.name.as_str()));
    let table = Some(examples.table()).filter(|table| table.attributes().len() > 1)?;
    names
        .into_par_iter()
        .with_min_len(SAMPLE / 8 / rows.len().max(1))
        .find_first(|name| table.column(name).is_ok_and(|(_, column)| tells(column)))
}

/// How often the class is expected to change from one of `rows` to the next, once they are sorted by
/// `cell` with ties in a random order.
fn changes(examples: &Examples, rows: &[usize], cell: impl Fn(usize) -> f64) -> f64 {
    let mut rows = Vec::from_iter(rows.iter().map(|&row| (cell(row), examples.class(row), row)));
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (mut changes, mut before) = (0.0, Vec::new());
    for tied in rows.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits()) {
        let count =
            |rows: &[(_, _, usize)]| rows.iter().map(|r| examples.frequency(r.2)).sum::<f64>();
        let all = count(tied);
        let classes = tied.chunk_by(|a, b| a.1 == b.1);
        let shares = Vec::from_iter(classes.map(|rows| (rows[0].1, count(rows) / all)));
        let alike = |others: &[(_, f64)]| -> f64 {
            let share = |class| others.iter().find(|other| other.0 == class).map_or(0.0, |o| o.1);
            shares.iter().map(|&(class, own)| own * share(class)).sum()
        };
        changes += all * (1.0 - alike(&shares));
        changes += if before.is_empty() { 0.0 } else { 1.0 - alike(&before) };
        before = shares;
    }
    changes
}
