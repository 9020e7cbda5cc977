//! Telling a cell of several lines from rows that lie between two stray quotes.

use super::lines;
use crate::block::{Block, Grid};
use crate::cell::{self, Meaning};
use crate::{Error, Place};

/// How many rows show what the cells of each column look like.
const EXAMPLE_ROWS: usize = 200;
/// So many lines with the table's number of cells are no accident, whatever the cells hold.
const MANY_LINES: usize = 10;

/// Refuses a record of `grid` that is really several.
pub(super) fn check(grid: &Grid, delimiter: u8) -> Result<(), Error> {
    let line = |row: usize| grid.places.get(row).map_or(usize::MAX, |place| place.number());
    for row in (0..grid.rows()).filter(|&row| line(row + 1) > line(row) + 1) {
        let broken =
            |&column: &usize| memchr::memchr2(b'\n', b'\r', grid.raw(row, column)).is_some();
        let Some(column) = (0..grid.width).find(broken) else { continue };
        let closed = grid.raw(row, column).trim_ascii_end().ends_with(b"\"");
        if !closed || are_rows(grid, row, column, delimiter) {
            return Err(Error::malformed(
                "a stray quote opens a cell, and takes in the rows below as far as the next quote; \
                 remove it, or write a cell that is one quote as \"\"\"\"",
            )
            .at(Place::Line(line(row))));
        }
    }
    Ok(())
}

/// Whether each line of a record would be a row like the others, if its quotes were characters.
fn are_rows(grid: &Grid, row: usize, quoted: usize, delimiter: u8) -> bool {
    let cells: Vec<&[u8]> = (0..grid.width).map(|column| grid.raw(row, column)).collect();
    let record = [cells.join(&delimiter), b"\n".to_vec()].concat();
    let rows: Vec<Vec<&[u8]>> = lines(&record)
        .filter(|line| !line.trim_ascii().is_empty())
        .map(|line| line[..line.len() - 1].split(|&byte| byte == delimiter).collect())
        .collect();
    // Prose has a space after a comma.
    let is_prose = cells[quoted].windows(2).any(|pair| pair == [delimiter, b' '])
        && !cells[1..].iter().any(|cell| cell.starts_with(b" "));
    let is_usual = |column: usize, cell: &[u8]| {
        let text = cell::clean(cell, true);
        let mut examples = (0..grid.rows().min(EXAMPLE_ROWS)).filter(|&other| other != row);
        matches!(Meaning::of(&text, &[]), Meaning::On(..))
            || examples.any(|other| cell::clean(grid.raw(other, column), true) == text)
    };
    // A column tells something if its cell in this record is a number or a known label.
    let telling = || (0..grid.width).filter(|&c| c != quoted && is_usual(c, cells[c]));
    let fits = |column: usize| rows.iter().all(|cells| is_usual(column, cells[column]));
    // One row in many may be ragged, or have a delimiter in quotes.
    let is_row = |cells: &&Vec<&[u8]>| {
        let is_torn =
            |c: usize| c != quoted && memchr::memchr_iter(b'"', cells[c]).count() % 2 == 1;
        cells.len() == grid.width && !(0..grid.width).any(is_torn)
    };
    let whole = rows.iter().filter(is_row).count();
    let many = whole >= MANY_LINES && 10 * whole >= 9 * rows.len();
    let few =
        || whole == rows.len() && telling().any(|c| !cells[c].is_empty()) && telling().all(fits);
    grid.width > 1 && whole > 1 && !is_prose && (many || few())
}
