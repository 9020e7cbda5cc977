//! Workbooks. A sheet's cells are written out as those of a CSV file, with stored numbers marked.

mod merged;

use std::io::{Cursor, Write};

use calamine::{Data, Dimensions, Reader as _, SheetType, SheetVisible, Sheets};
use mofn_core::Nearest;

use crate::block::{Block, Grid, Opened, Part, Reader};
use crate::compression::check_expansion;
use crate::error::{list, quote};
use crate::header::{Header, Row, SAMPLE_ROWS};
use crate::{Error, Format, Place, cell, limits};

/// About how many cells make a part.
const PART_CELLS: usize = 1 << 16;

/// A sheet with no more cells than this may be a cover or a legend.
const NOTES_CELLS: usize = 20;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

pub(crate) fn open(bytes: &[u8], format: &Format) -> Result<Opened, Error> {
    if let Ok(archive) = zip::ZipArchive::new(Cursor::new(bytes)) {
        let size = archive.decompressed_size().unwrap_or(0);
        check_expansion(bytes.len() as u64, u64::try_from(size).unwrap_or(u64::MAX))?;
        let is_document = |name| archive.index_for_name(name).is_some();
        if !["[Content_Types].xml", "xl/workbook.xml", "content.xml"].into_iter().any(is_document) {
            return Err(Error::malformed(
                "this is a zip archive; unpack it, and give the table inside",
            ));
        }
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        Error::malformed(
            "this is no table: it is a document, or a workbook that is damaged or has a password",
        )
    })?;
    let all = book.sheet_names();
    let shown = book
        .sheets_metadata()
        .iter()
        .filter(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet);
    let names: Vec<String> = match &format.sheet {
        Some(wanted) => vec![named(&all, wanted)?],
        None => shown.map(|sheet| sheet.name.clone()).collect(),
    };
    // A sheet of notes often comes first. If none is plainly a table, the fullest is taken.
    let mut chosen: Option<(&String, Sheet)> = None;
    for name in &names {
        let sheet = Sheet::read(&mut book, name)?;
        let is_table = sheet.width > 1 && sheet.cells.len() > NOTES_CELLS;
        if is_table || sheet.cells.len() > chosen.as_ref().map_or(0, |(_, best)| best.cells.len()) {
            chosen = Some((name, sheet));
        }
        if is_table {
            break;
        }
    }
    let (name, mut sheet) =
        chosen.ok_or_else(|| Error::malformed("there is no table in it: the sheet is empty"))?;
    let Header { fields, rows, mut notes } = sheet.header(format)?;
    sheet.skip(rows);
    let regions = merged::regions(&mut book, bytes, name);
    let unreadable = || Error::malformed("the sheet's merged cells cannot be read");
    sheet.unmerge(&regions.ok_or_else(unreadable)?)?;
    let others: Vec<&String> = names.iter().filter(|&other| other != name).collect();
    if !others.is_empty() {
        notes.insert(
            0,
            format!("read the sheet {}; --sheet chooses another: {}", quote(name), list(&others)),
        );
    }
    Ok(Opened {
        notes,
        sheet: (!others.is_empty()).then(|| name.clone()),
        ..Opened::new(fields, sheet)
    })
}

/// The sheet that is called `wanted` in any letter case, or has that number.
fn named(all: &[String], wanted: &str) -> Result<String, Error> {
    let by_name =
        all.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let by_number = || all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    by_name.or_else(by_number).cloned().ok_or_else(|| {
        let nearest = Nearest::among(wanted, all.iter().map(String::as_str));
        Error::options(format!(
            "--sheet: there is no sheet {} among {}{nearest}",
            quote(wanted),
            list(all)
        ))
    })
}

/// The time of day that is an ISO 8601 duration after midnight.
fn clock_of(duration: &str) -> Option<String> {
    let clock = duration.strip_circumfix("PT", 'S')?.replace(['H', 'M'], ":");
    cell::date::read_time(&clock).map(|_| clock)
}

/// A cell that is not blank.
#[derive(Clone, Copy)]
struct Filled {
    row: u32,
    column: u32,
    /// Where its text is in the sheet's.
    start: usize,
    end: usize,
}

/// The cells of a sheet, row by row, and how far they have been handed over.
#[derive(Default)]
struct Sheet {
    text: Vec<u8>,
    cells: Vec<Filled>,
    /// The first column that has a cell, and how many columns the cells span.
    left: u32,
    width: usize,
    /// The next cell and the next row.
    cell: usize,
    row: u32,
    blank_rows: bool,
}

impl Sheet {
    fn read(book: &mut Book<'_>, name: &str) -> Result<Self, Error> {
        let broken = |error: calamine::Error| {
            Error::malformed(format!("the sheet {} cannot be read: {error}", quote(name)))
        };
        let mut sheet = Self::default();
        if let Sheets::Xlsx(book) = book {
            // A range would allocate every cell between the corners, however few are filled.
            let mut cells =
                book.worksheet_cells_reader(name).map_err(|error| broken(error.into()))?;
            while let Some(cell) = cells.next_cell().map_err(|error| broken(error.into()))? {
                sheet.add(cell.get_position(), &cell.get_value().clone().into());
            }
        } else {
            let range = book.worksheet_range(name).map_err(broken)?;
            let (top, left) = range.start().unwrap_or_default();
            range.used_cells().for_each(|(row, column, data)| {
                sheet.add((top + row as u32, left + column as u32), data)
            });
        }
        sheet.sort();
        let (Some(first), Some(last)) = (sheet.cells.first(), sheet.cells.last()) else {
            return Ok(sheet);
        };
        let columns = || sheet.cells.iter().map(|cell| cell.column);
        sheet.left = columns().min().unwrap_or(0);
        sheet.width = (columns().max().unwrap_or(0) - sheet.left) as usize + 1;
        sheet.row = first.row;
        let area = sheet.width.saturating_mul((last.row - first.row) as usize + 1);
        Error::check_limit("the number of columns", sheet.width, limits::COLUMNS)?;
        Error::check_limit(
            "the number of cells between the sheet's corners",
            area,
            limits::EXPANDED_CELLS,
        )?;
        Ok(sheet)
    }

    fn add(&mut self, (row, column): (u32, u32), data: &Data) {
        let (start, text) = (self.text.len(), &mut self.text);
        // Writing to memory cannot fail.
        _ = match data {
            Data::Float(number) => text.write_all(&cell::stored_number(&number.to_string())),
            Data::DateTime(time) if !time.is_duration() && (0.0..1.0).contains(&time.as_f64()) => {
                let moment = cell::date::write((time.as_f64() * 86_400e3).round() / 1e3);
                let clock = moment.split_once(' ').map_or("00:00:00", |(_, clock)| clock);
                text.write_all(&[&[cell::STORED_TIME], clock.as_bytes()].concat())
            }
            // OpenDocument writes 17:29 as `PT17H29M00S`.
            Data::DurationIso(iso) if let Some(clock) = clock_of(iso) => write!(text, "{clock}"),
            // A duration is a number of days.
            Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                text.write_all(&cell::stored_number(&time.as_f64().to_string()))
            }
            Data::DateTime(time) => match time.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, 0) => write!(text, "{year:04}-{month:02}-{day:02}"),
                (year, month, day, h, m, s, 0) => {
                    write!(text, "{year:04}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}")
                }
                (year, month, day, h, m, s, ms) => {
                    write!(text, "{year:04}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}.{ms:03}")
                }
            },
            Data::Empty => Ok(()),
            other => write!(text, "{other}"),
        };
        if !cell::clean(&text[start..], false).is_empty() && row < u32::MAX {
            self.cells.push(Filled { row, column, start, end: text.len() });
        }
    }

    /// The cells of the next row, with a blank for each that it lacks; `None` below the last row.
    fn next_row(&mut self) -> Option<(Place, impl Iterator<Item = &[u8]>)> {
        self.cells.get(self.cell)?;
        let (start, row) = (self.cell, self.row);
        self.cell += self.cells[start..].iter().take_while(|cell| cell.row == row).count();
        self.row += 1;
        let (mut cells, text, left) =
            (self.cells[start..self.cell].iter().peekable(), &self.text, self.left);
        let at = move |offset: usize| {
            cells
                .next_if(|cell| (cell.column - left) as usize == offset)
                .map_or(&[][..], |c| &text[c.start..c.end])
        };
        Some((Place::Row(row as usize + 1), (0..self.width).map(at)))
    }

    /// Gives every cell of the merged `regions` below the header the value of the first.
    fn unmerge(&mut self, regions: &[Dimensions]) -> Result<(), Error> {
        let (Some(last), mut copies) = (self.cells.last(), Vec::new()) else { return Ok(()) };
        let (bottom, right) = (last.row, self.left + (self.width - 1) as u32);
        for &Dimensions { start, end } in regions.iter().filter(|r| r.start.0 >= self.row) {
            let Ok(at) = self.cells.binary_search_by_key(&start, |c| (c.row, c.column)) else {
                continue;
            };
            // A footnote or a heading that runs across the table is no row of values.
            let beside = [at.wrapping_sub(1), at + 1].map(|at| self.cells.get(at));
            if end.1 > start.1 && beside.iter().flatten().all(|cell| cell.row != start.0) {
                continue;
            }
            for row in start.0..=end.0.min(bottom) {
                let columns = start.1..=end.1.min(right);
                copies.extend(columns.map(|column| Filled { row, column, ..self.cells[at] }));
                Error::check_limit(
                    "the number of merged cells",
                    copies.len(),
                    limits::MERGED_CELLS,
                )?;
            }
        }
        if !copies.is_empty() {
            // The copies go first, so that they replace any value that the merging hides.
            self.cells.splice(..0, copies);
            self.sort();
        }
        Ok(())
    }

    fn sort(&mut self) {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
    }

    fn skip(&mut self, rows: usize) {
        (0..rows).for_each(|_| drop(self.next_row()));
    }

    fn header(&mut self, format: &Format) -> Result<Header, Error> {
        let top = self.row;
        let row = |_| {
            self.next_row().map(|(place, cells)| Row {
                place,
                cells: cells.map(|c| cell::clean(c, false).into_owned()).collect(),
            })
        };
        let rows: Vec<Row> = (0..SAMPLE_ROWS).map_while(row).collect();
        (self.cell, self.row) = (0, top);
        Header::find(&rows, format)
    }
}

impl Reader for Sheet {
    fn prepare(&mut self, _: &[usize], blank_rows: bool) {
        self.blank_rows = blank_rows;
    }

    fn next(&mut self) -> Result<Option<Part>, Error> {
        let mut grid = Grid { width: self.width, ..Grid::default() };
        while grid.starts.len() < PART_CELLS && grid.text.len() < limits::RECORD_BYTES {
            if let Some(next) = self.cells.get(self.cell).filter(|_| !self.blank_rows) {
                self.row = next.row;
            }
            let Some((place, cells)) = self.next_row() else { break };
            grid.push_row(place, cells)?;
        }
        Ok((grid.rows() > 0).then(|| -> Part { Box::new(|| Ok(Box::new(grid) as Box<dyn Block>)) }))
    }
}
