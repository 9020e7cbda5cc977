//! Finding the header among the first rows of a text file or a sheet.

use std::collections::HashMap;

use crate::block::{Declared, Field};
use crate::cell::{self, Meaning};
use crate::error::{counted, quote};
use crate::{Error, Format, Place, limits};

/// How many rows are looked at: room for any title, and enough data below it.
pub(crate) const SAMPLE_ROWS: usize = 40;

/// The most further rows of a header, as of units or of a survey's questions.
const SUBHEADERS: usize = 3;
/// The fewest cells that show what a column holds.
const TELLING_CELLS: usize = 8;

/// One of the first rows, with trimmed cells.
pub(crate) struct Row {
    pub(crate) place: Place,
    pub(crate) cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// How many cells are numbers or dates, as names seldom are.
    fn values(&self) -> usize {
        self.cells.iter().filter(|cell| matches!(Meaning::of(cell, &[]), Meaning::On(..))).count()
    }
}

/// The columns of a table, and where its data starts.
pub(crate) struct Header {
    pub(crate) fields: Vec<Field>,
    /// How many of the first rows are not data.
    pub(crate) rows: usize,
    pub(crate) notes: Vec<String>,
}

impl Header {
    pub(crate) fn find(rows: &[Row], format: &Format) -> Result<Self, Error> {
        let first = rows.iter().position(|row| row.filled() > 0);
        let first =
            first.ok_or_else(|| Error::malformed("there is no table in it: it is empty"))?;
        if format.no_header {
            let names = (1..=rows[first].cells.len()).map(|number| format!("c{number}"));
            return Ok(Self { fields: fields(names)?, rows: 0, notes: Vec::new() });
        }
        let at = (first..rows.len()).find(|&at| !is_title(&rows[at..])).unwrap_or(first);
        // A row of values is data, so the sparse row above it was the header after all.
        let named = |at: &usize| rows[*at].filled() > 0;
        let is_data = |row: &Row| 2 * row.values() > row.filled();
        let above =
            (first..at).rfind(named).filter(|&up| rows[up].cells.len() == rows[at].cells.len());
        let at = above.filter(|_| is_data(&rows[at])).unwrap_or(at);

        let (header, mut notes) = (&rows[at], Vec::new());
        let titles = (first..at).filter(named).count();
        if titles > 0 {
            let titles = counted(titles, "row");
            notes.push(format!("skipped {titles} above the header, which is on {}", header.place));
        }
        let hint = format!("if {} is data, pass --no-header", header.place);
        let below: Vec<&Row> = rows[at + 1..].iter().filter(|row| row.filled() > 0).collect();
        // The header of a second file that was joined to this one is no sign that this is data.
        let others = below.iter().filter(|row| row.cells != header.cells || header.values() > 0);
        let Likeness { alike, repeated, unlike, .. } =
            Likeness::of(header, &Vec::from_iter(others.copied()));
        // A frame whose columns have no names is saved with 0, 1, 2 and so on.
        let numbered =
            header.cells.iter().skip_while(|cell| cell.is_empty()).take(2).eq(["0", "1"])
                && header.cells.iter().filter(|cell| *cell == "0").count() == 1;
        let plausible = unlike == 0 && 2 * alike > header.filled();
        if plausible && repeated > 0 && !numbered {
            let problem = "the first row is like the rows below it, and not a header; pass --no-header, or add the names of the columns";
            return Err(Error::malformed(problem).at(header.place));
        } else if plausible || is_data(header) {
            notes.push(format!("the names of the columns look like values; {hint}"));
        }
        let mut names = header.cells.clone();
        if has_row_names(header, &below) {
            names.insert(0, String::new());
            notes.push(
                "the header is one name short, so the first column is read as row names".into(),
            );
        }
        let mut end = at + 1;
        for (place, row) in below.iter().enumerate().take(SUBHEADERS) {
            let others = &below[place + 1..];
            let Likeness { alike, unlike, over_values, .. } = Likeness::of(row, others);
            // Two rare labels may meet by chance, but not three, nor words where numbers belong.
            // One such word is enough in a row that is mostly blank, as when few columns have a unit.
            let is_sparse = over_values > 0 && 2 * row.filled() < row.cells.len();
            if alike > 0 || (unlike + over_values < 3 && !is_sparse) {
                break;
            }
            notes.push(format!("skipped {}, which is a second header, as of units", row.place));
            end = rows.partition_point(|other| other.place.number() <= row.place.number());
        }
        let fields = fields(names.into_iter()).map_err(|error| match error.fault() {
            crate::Fault::Malformed(problem) => {
                Error::malformed(problem.clone() + "; " + hint.as_str())
            }
            _ => error,
        });
        Ok(Self { fields: fields.map_err(|error| error.at(header.place))?, rows: end, notes })
    }
}

/// How the filled cells of a row compare with the columns below them.
#[derive(Default)]
struct Likeness {
    /// Values above values, and cells that come again; and of those, the ones that come again.
    alike: usize,
    repeated: usize,
    /// Words that are new to a column of values or of a few labels; and those of the first kind.
    unlike: usize,
    over_values: usize,
}

impl Likeness {
    fn of(row: &Row, below: &[&Row]) -> Self {
        let mut likeness = Self::default();
        let is_value = |cell: &str| matches!(Meaning::of(cell, &[]), Meaning::On(..));
        let is_filled = |cell: &str| Meaning::of(cell, &[]) != Meaning::Missing;
        for (column, own) in row.cells.iter().enumerate().filter(|(_, cell)| is_filled(cell)) {
            let cells = below.iter().filter_map(|row| row.cells.get(column));
            let mut cells: Vec<&String> = cells.filter(|cell| is_filled(cell)).collect();
            let count = cells.len();
            let of_values = 4 * cells.iter().filter(|cell| is_value(cell)).count() > 3 * count;
            cells.sort_unstable();
            cells.dedup();
            let repeated = cells.contains(&own);
            if repeated || (of_values && is_value(own)) {
                likeness.alike += 1;
                likeness.repeated += usize::from(repeated);
            } else if of_values {
                likeness.unlike += 1;
                likeness.over_values += usize::from(count >= TELLING_CELLS);
            } else if count >= TELLING_CELLS && 3 * cells.len() <= count {
                likeness.unlike += 1;
            }
        }
        likeness
    }
}

/// Whether every row has one cell more than the header, and starts with a name or a rising number
/// of its own, as R writes a table.
fn has_row_names(header: &Row, below: &[&Row]) -> bool {
    let mut names: Vec<&str> = below.iter().map(|row| row.cells[0].as_str()).collect();
    let numbers: Option<Vec<u64>> = names.iter().map(|name| name.parse().ok()).collect();
    let words = names.iter().all(|name| Meaning::of(name, &[]) == Meaning::Word);
    names.sort_unstable();
    below.iter().all(|row| row.cells.len() == header.cells.len() + 1)
        && below.iter().any(|row| !row.cells[header.cells.len()].is_empty())
        && names.is_sorted_by(|a, b| a < b)
        && (words || numbers.is_some_and(|numbers| numbers.is_sorted()))
}

/// Whether the first of `rows` stands above the table: it is blank, or is too narrow to name the
/// columns that the next few rows fill.
fn is_title(rows: &[Row]) -> bool {
    let (row, below) = (&rows[0], &rows[1..]);
    let mut widths: Vec<usize> = below.iter().map(Row::filled).filter(|&n| n > 0).collect();
    widths.sort_unstable();
    // A high quantile, since data has gaps, but not the greatest, since one row may be ragged.
    let width = widths.get(widths.len().saturating_sub(1) * 3 / 4).copied().unwrap_or(0);
    let narrow = |row: &Row| row.filled() < width;
    let set_apart = below
        .iter()
        .find(|row| !narrow(row) || row.filled() == 0)
        .is_some_and(|row| row.filled() == 0);
    let over_index = row.cells.first().is_some_and(String::is_empty) && row.filled() + 1 == width;
    row.filled() == 0 || (narrow(row) && !over_index && (set_apart || 2 * row.filled() <= width))
}

/// Columns of text with these names. One with no name is called after its place.
pub(crate) fn fields(names: impl Iterator<Item = String>) -> Result<Vec<Field>, Error> {
    let (mut fields, mut places) = (Vec::new(), HashMap::new());
    for (number, name) in (1..).zip(names) {
        Error::check_limit("the number of columns", number, limits::COLUMNS)?;
        Error::check_limit("the length of a cell in bytes", name.len(), limits::CELL_BYTES)?;
        let name = cell::trim(&name);
        let unnamed = name.is_empty();
        let name = if unnamed { format!("column {number}") } else { name.to_owned() };
        if let Some(first) = places.insert(name.clone(), number) {
            let name = quote(&name);
            return Err(Error::malformed(format!(
                "columns {first} and {number} are both called {name}"
            )));
        }
        fields.push(Field { name, declared: Declared::Text, unnamed });
    }
    Ok(fields)
}
