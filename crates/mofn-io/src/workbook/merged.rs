//! Finding the merged cells of a sheet.

use std::io::{BufReader, Cursor};

use calamine::{Dimensions, Sheets};
use quick_xml::events::Event;

use super::Book;

/// The merged regions of the sheet called `name`, in a `book` that was opened from `bytes`.
pub(super) fn regions(book: &mut Book<'_>, bytes: &[u8], name: &str) -> Option<Vec<Dimensions>> {
    let place = calamine::Reader::sheet_names(book).iter().position(|sheet| sheet == name)?;
    match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Ods(_) => in_open_document(bytes, place),
    }
}

/// calamine does not report them for this format, where a cell says how many it spans.
fn in_open_document(bytes: &[u8], place: usize) -> Option<Vec<Dimensions>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let content = BufReader::new(archive.by_name("content.xml").ok()?);
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let (mut sheets, mut row, mut next_row, mut column) = (0, 0, 0u32, 0u32);
    let mut regions = Vec::new();
    loop {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Some(regions),
            _ => continue,
        };
        let count = |name: &str| {
            let given = tag.try_get_attribute(name).ok().flatten();
            given.and_then(|given| given.value.parse().ok()).unwrap_or(1u32).max(1)
        };
        match tag.name().as_ref() {
            "table:table" => (sheets, next_row) = (sheets + 1, 0),
            "table:table-row" => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count("table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" if sheets == place + 1 => {
                let end = (
                    row.saturating_add(count("table:number-rows-spanned") - 1),
                    column.saturating_add(count("table:number-columns-spanned") - 1),
                );
                regions.extend((end != (row, column)).then(|| Dimensions::new((row, column), end)));
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}
