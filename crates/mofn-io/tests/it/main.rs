//! Tests of the public API.

mod arff;
#[cfg(feature = "arrow")]
mod arrow;
mod csv;
mod formats;
mod identifiers;
mod large;
mod layout;
mod mutated;
#[cfg(feature = "parquet")]
mod parquet;
mod predicting;
mod types;

use std::fmt::Write;
use std::io::Cursor;

use mofn_core::{Examples, Table};
use mofn_io::{Columns, Error, Format, Labelled, Source};

fn open_as(bytes: impl AsRef<[u8]>, format: &Format) -> Result<Source, Error> {
    Source::from_reader("t", Cursor::new(bytes.as_ref().to_vec()), format)
}

fn open(bytes: impl AsRef<[u8]>) -> Result<Source, Error> {
    open_as(bytes, &Format::default())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Labelled, Error> {
    open(bytes)?.examples(&Columns::default())
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn data(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A line for each column: its name, its type and its cells, with `_` for a missing one.
fn table(table: &Table) -> String {
    let mut text = String::new();
    for (attribute, column) in table.iter() {
        let cell = |cell: f64| match attribute.domain.labels() {
            _ if cell.is_nan() => "_".to_owned(),
            Some(labels) => labels[cell as usize].clone(),
            None if attribute.domain != mofn_core::Domain::Date => {
                format!("{cell:?}").trim_end_matches(".0").to_owned()
            }
            None => chrono::DateTime::from_timestamp(cell as i64, 0)
                .unwrap()
                .format("%F %T")
                .to_string()
                .replace(" 00:00:00", ""),
        };
        let cells: Vec<String> = column.iter().map(cell).collect();
        writeln!(text, "{} {}: {}", attribute.name, attribute.domain.kind(), cells.join("|"))
            .unwrap();
    }
    text
}

/// As [`table`], with a last line for the target.
fn cells(examples: &Examples) -> String {
    let classes: Vec<&str> =
        (0..examples.len()).map(|row| examples.target().label(examples.class(row))).collect();
    format!("{}{} target: {}", table(examples.table()), examples.target().name, classes.join("|"))
}

/// All that a user would learn from reading: the cells and the notes, or the error.
fn outcome(read: Result<Labelled, Error>) -> String {
    match read {
        Ok(read) => read
            .notes
            .iter()
            .fold(cells(&read.examples), |text, note| format!("{text}\nnote: {note}")),
        Err(error) => format!("error: {error}"),
    }
}

/// The outcome of each named file, for one snapshot.
fn outcomes<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, T)>) -> String {
    files
        .into_iter()
        .map(|(name, bytes)| format!("# {name}\n{}\n\n", outcome(read(bytes))))
        .collect()
}

/// Every cell of `bytes`, as `predict --keep` would copy it.
fn kept(source: mofn_io::Source) -> Vec<Vec<String>> {
    let model = mofn_core::Model::from_rules("otherwise a\ny: target").unwrap();
    let (names, mut all): (Vec<String>, _) =
        (source.names().map(str::to_owned).collect(), Vec::new());
    let copy = |rows: &mofn_io::Rows<'_>| {
        Ok::<Vec<Vec<String>>, mofn_io::Error>(
            (0..rows.table().rows()).map(|row| rows.kept(row).map(Into::into).collect()).collect(),
        )
    };
    let add = |rows| {
        all.extend(rows);
        Ok(())
    };
    source.stream(&model, &names, copy, add).unwrap();
    all
}
