//! JSON Lines: an object on each line, whose keys are the columns.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::{Chunk, Text, chunk_bytes, last_line_end, lines};
use crate::block::{Block, Declared, Grid, Opened, Part, Reader};
use crate::error::quote;
use crate::{Error, Place, cell, header, limits};

/// About the most cells in a part. A short line may stand for many that are missing.
const PART_CELLS: usize = 1 << 20;
/// How much of a file is searched for the names of its columns.
const SAMPLE_BYTES: usize = 1 << 23;

type Record<'a> = IndexMap<String, &'a RawValue>;

/// Whether the first line of `text` is a whole object with a plain value, as a record has.
pub(super) fn is_json_lines(text: &[u8]) -> bool {
    let first = lines(text.trim_ascii_start()).next().unwrap_or_default();
    let record = serde_json::from_slice::<Record<'_>>(first);
    record.is_ok_and(|record| !record.values().copied().all(is_nested))
}

fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['[', '{'])
}

/// The records of `text`, which starts on `line`.
fn records(text: &[u8], line: usize) -> impl Iterator<Item = Result<(Place, Record<'_>), Error>> {
    let filled = (line..).zip(lines(text)).filter(|(_, line)| !line.trim_ascii().is_empty());
    filled.map(|(number, line)| {
        let place = Place::Line(number);
        let broken = |_| Error::malformed("this line is not one whole JSON object").at(place);
        Ok((place, serde_json::from_slice(line).map_err(broken)?))
    })
}

pub(super) fn open(mut text: Text) -> Result<Opened, Error> {
    // Some writers leave out the key of a missing value, so one record does not name every column.
    let length = text.whole(SAMPLE_BYTES, last_line_end)?;
    let (mut nested, mut fullest) = (IndexMap::<String, bool>::new(), (0, String::new()));
    for record in records(&text.buffer[..length], text.line) {
        let (_, record) = record?;
        if let Some((last, _)) = record.last().filter(|_| record.len() > fullest.0) {
            fullest = (record.len(), last.clone());
        }
        for (key, value) in record {
            *nested.entry(key).or_default() |= is_nested(value);
        }
        Error::check_limit("the number of columns", nested.len(), limits::COLUMNS)?;
    }
    // The last column is the default target, so a key that only shows late must not take its place.
    if let Some((last, is_nested)) = nested.shift_remove_entry(&fullest.1) {
        nested.insert(last, is_nested);
    }
    let mut fields = header::fields(nested.keys().cloned())?;
    for (field, _) in fields.iter_mut().zip(nested.values()).filter(|(_, nested)| **nested) {
        field.declared = Declared::Other;
    }
    Ok(Opened::new(fields, JsonLines { text, keys: Arc::new(nested.into_keys().collect()) }))
}

struct JsonLines {
    text: Text,
    keys: Arc<IndexSet<String>>,
}

impl Reader for JsonLines {
    fn prepare(&mut self, _: &[usize], _: bool) {}

    fn next(&mut self) -> Result<Option<Part>, Error> {
        let (keys, size) = (self.keys.clone(), chunk_bytes(self.keys.len()));
        let length = self.text.whole(size, last_line_end)?;
        let rows = lines(&self.text.buffer[..length]).take(PART_CELLS / keys.len());
        let length = rows.fold(0, |sum, line| if sum < size { sum + line.len() } else { sum });
        let chunk = self.text.take(length);
        Ok((length > 0).then(|| -> Part {
            Box::new(move || Ok(Box::new(grid(&keys, &chunk)?) as Box<dyn Block>))
        }))
    }

    fn notes(&self) -> Vec<String> {
        self.text.bytes.notes()
    }
}

fn grid(keys: &IndexSet<String>, chunk: &Chunk) -> Result<Grid, Error> {
    let mut grid = Grid { width: keys.len(), ..Grid::default() };
    for record in records(chunk.as_str()?.as_bytes(), chunk.line) {
        let (place, record) = record?;
        let mut cells = vec![Cow::default(); keys.len()];
        for (key, value) in record {
            let late = || {
                let (key, size) = (quote(&key), SAMPLE_BYTES >> 20);
                let problem = format!("no record in the first {size} MiB has the key {key}");
                Error::malformed(problem + "; give it a null in the first record").at(place)
            };
            cells[keys.get_index_of(&key).ok_or_else(late)?] = match value.get().as_bytes() {
                b"null" => continue,
                [b'"', ..] => serde_json::from_str::<String>(value.get())
                    .map_err(|_| Error::malformed("a string is not Unicode").at(place))?
                    .into_bytes()
                    .into(),
                [b'-' | b'0'..=b'9', ..] => cell::stored_number(value.get()),
                other => other.into(),
            };
        }
        grid.push_row(place, cells.iter())?;
    }
    Ok(grid)
}
