//! The geometry of a diagram, in pixels.

use askama::Template;
use mofn_core::language::rows_text;

use super::diagram::{Axis, Cell};

/// The side of a cell that holds one mark.
const SMALL: usize = 26;
/// The width and height of a cell that holds numbers.
const LARGE: (usize, usize) = (66, 34);
/// The most columns and rows that large cells are used for.
const LARGE_GRID: (usize, usize) = (10, 12);
/// A generous width for one character of a label.
const CHARACTER: usize = 7;
/// The most characters of a label that are shown; the rest appear on hovering.
const SHOWN: usize = 26;
const GAP: usize = 6;

/// A grid whose rows and columns each run through the values of several nested axes.
#[derive(Template, Default)]
#[template(path = "diagram.html")]
pub(super) struct Drawing {
    pub(super) cells: usize,
    width: usize,
    height: usize,
    /// The width and height of a cell.
    cell: (usize, usize),
    /// The corner of each filled cell, and its style.
    fills: Vec<(usize, usize, &'static str)>,
    /// The two ends of each line, and its weight.
    lines: Vec<([usize; 4], f64)>,
    texts: Vec<Text>,
}

struct Text {
    x: usize,
    y: usize,
    shown: String,
    whole: String,
    style: &'static str,
    upright: bool,
}

fn width(text: &str) -> usize {
    CHARACTER * text.chars().count().min(SHOWN)
}

fn widest(axis: &Axis) -> usize {
    axis.labels.iter().map(|label| width(label)).max().unwrap_or(0)
}

fn size(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.labels.len()).product()
}

/// For each axis, how many cells one of its values spans.
fn spans(axes: &[Axis]) -> impl Iterator<Item = (&Axis, usize)> {
    axes.iter().enumerate().map(|(place, axis)| (axis, size(&axes[place + 1..])))
}

impl Drawing {
    /// Lays out `cells`, in which the last of `axes` changes fastest.
    pub(super) fn new(axes: &[Axis], cells: &[Cell]) -> Self {
        let squareness = |&split: &usize| size(&axes[..split]).max(size(&axes[split..]));
        let (down, across) = axes.split_at((0..axes.len()).min_by_key(squareness).unwrap_or(0));
        let (rows, columns) = (size(down), size(across));
        let large = columns <= LARGE_GRID.0 && rows <= LARGE_GRID.1;
        let cell = if large { LARGE } else { (SMALL, SMALL) };
        let mut drawing = Self { cells: cells.len(), cell, ..Self::default() };

        // A band of column labels is one line high, unless they must stand upright to fit.
        let upright = |axis, span: usize| widest(axis) > span * cell.0;
        let band = |(axis, span)| if upright(axis, span) { widest(axis) + GAP } else { SMALL };
        let side = |axis: &Axis| widest(axis).max(width(&axis.name)) + 2 * GAP;
        let names = across.iter().map(|axis| width(&axis.name) + 2 * GAP).max().unwrap_or(0);
        let left = down.iter().map(side).sum::<usize>().max(names);
        let top: usize = spans(across).map(band).sum();
        let (right, bottom) = (left + columns * cell.0, top + rows * cell.1);
        (drawing.width, drawing.height) =
            (right + GAP, bottom + if down.is_empty() { GAP } else { SMALL });

        for (place, &one) in cells.iter().enumerate() {
            drawing.cell(
                left + place % columns * cell.0,
                top + place / columns * cell.1,
                one,
                large,
            );
        }
        let weight =
            |axes: &[Axis], level: usize| (0.7 * (axes.len() - level) as f64 - 0.3).min(2.0);
        let mut y = 0;
        for (level, (axis, span)) in spans(across).enumerate() {
            let (height, upright) = (band((axis, span)), upright(axis, span));
            drawing.text(left - GAP, y + height / 2, &axis.name, "name end", false);
            for (column, label) in (0..columns).step_by(span).zip(axis.labels.iter().cycle()) {
                let x = left + column * cell.0;
                drawing.lines.push(([x, y + GAP / 2, x, bottom], weight(across, level)));
                drawing.text(x + span * cell.0 / 2, y + height / 2, label, "label", upright);
            }
            y += height;
        }
        let mut x = left - down.iter().map(side).sum::<usize>();
        for (level, (axis, span)) in spans(down).enumerate() {
            let middle = x + side(axis) / 2;
            drawing.text(middle, bottom + SMALL / 2, &axis.name, "name", false);
            for (row, label) in (0..rows).step_by(span).zip(axis.labels.iter().cycle()) {
                let y = top + row * cell.1;
                drawing.lines.push(([x + GAP / 2, y, right, y], weight(down, level)));
                drawing.text(middle, y + span * cell.1 / 2, label, "label", false);
            }
            x += side(axis);
        }
        let frame = [
            [left, top, right, top],
            [left, bottom, right, bottom],
            [left, top, left, bottom],
            [right, top, right, bottom],
        ];
        drawing.lines.extend(frame.map(|line| (line, 1.5)));
        drawing
    }

    pub(super) fn has_impossible(&self) -> bool {
        self.fills.iter().any(|&(.., style)| style == "impossible")
    }

    fn cell(&mut self, x: usize, y: usize, Cell { shaded, positive, negative }: Cell, large: bool) {
        match shaded {
            Some(true) => self.fills.push((x, y, "concept")),
            None => self.fills.push((x, y, "impossible")),
            Some(false) => {}
        }
        let counts = [("+", positive), ("−", negative)].into_iter().filter(|&(_, rows)| rows > 0.0);
        let counts: Vec<String> =
            counts.map(|(sign, rows)| format!("{sign}{}", rows_text(rows))).collect();
        let (x, y) = (x + self.cell.0 / 2, y + self.cell.1 / 2);
        match (&counts[..], large) {
            ([], _) => {}
            ([only], true) => self.text(x, y, only, "count", false),
            ([plus, minus, ..], true) => {
                self.text(x, y - 7, plus, "count", false);
                self.text(x, y + 7, minus, "count", false);
            }
            (_, false) => {
                let shown = if counts.len() > 1 {
                    "±"
                } else if positive > 0.0 {
                    "+"
                } else {
                    "−"
                };
                let (shown, whole) = (shown.to_owned(), counts.join(" "));
                self.texts.push(Text { x, y, shown, whole, style: "mark", upright: false });
            }
        }
    }

    fn text(&mut self, x: usize, y: usize, whole: &str, style: &'static str, upright: bool) {
        let cut = whole.chars().count() > SHOWN;
        let shown = if cut {
            whole.chars().take(SHOWN - 1).chain(['…']).collect()
        } else {
            whole.to_owned()
        };
        self.texts.push(Text { x, y, shown, whole: whole.to_owned(), style, upright });
    }
}
