//! Cells lined up in columns.

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For figures.
    Right,
}

/// A line for each row, with two spaces between columns. The last of `sides` goes for the rest.
pub fn table_text(rows: &[impl AsRef<[String]>], sides: &[Align]) -> String {
    let width = |cell: &String| cell.chars().count();
    let widest = |column| rows.iter().filter_map(|row| row.as_ref().get(column)).map(width).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let mut text = String::new();
    for row in rows {
        let cells = row.as_ref().iter().enumerate().map(|(column, cell)| {
            let gap = " ".repeat(widths[column] - width(cell));
            match sides.get(column).or(sides.last()) {
                Some(Align::Right) => format!("{gap}{cell}  "),
                _ => format!("{cell}{gap}  "),
            }
        });
        text.extend([cells.collect::<String>().trim_end(), "\n"]);
    }
    text
}
