//! The scores of many classes as one table of points, printed and read.

use indexmap::IndexMap;
use serde::Serialize;

use super::error::{Fault, Outcome};
use super::literal::{label_text, quoted};
use super::page::{separated, width, wrapped};
use super::score::{START, WrittenTerm};
use super::syntax::{Cursor, Text};
use super::tokens::Kind;
use super::{Align, table_text};
use crate::definition::sort_for_reading;
use crate::{Item, Model};

/// What stands for the class after `otherwise`.
pub(super) const MOST_POINTS: &str = "the class with the most points";
/// The widest table with a column for each class. A wider one lists each item's classes instead.
const GRID: usize = 120;
/// The least room for the items that is worth a table.
const NARROWEST: usize = 32;
/// The longest item that the others are padded to line up with. In a table, a longer one has its
/// points on the next line.
const ALIGNED: usize = 56;
/// How many items there are between one line of headings and the next, which is a comment.
const HEADED: usize = 30;

/// The points that each item gives to each class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PointsTable {
    /// The classes that have a score. The earlier wins a tie.
    pub classes: Vec<String>,
    /// The starting points, and then the items, with those on one column together.
    pub rows: Vec<PointsRow>,
}

/// One item of a [`PointsTable`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PointsRow {
    /// What earns the points.
    pub item: String,
    /// The points for each class.
    pub points: Vec<i32>,
}

impl Model {
    pub(super) fn points_table(&self) -> Option<PointsTable> {
        let (schema, scores) = (self.schema(), self.class_scores());
        scores.first()?;
        let mut items = Vec::new();
        for (column, &(_, id)) in scores.iter().enumerate() {
            items.extend(schema.definition(id)?.items()?.into_iter().map(|item| (column, item)));
        }
        // Within a column of the data, the items go from low values to high.
        let lowest = |item: &Item| item.term.conjunctions()[0].first().map(|s| s.test.span());
        items.sort_by(|a, b| {
            lowest(&a.1).partial_cmp(&lowest(&b.1)).unwrap_or(std::cmp::Ordering::Equal)
        });
        items.sort_by_cached_key(|(_, item)| {
            item.term.attributes().first().map(|&id| schema.name_text(id))
        });
        sort_for_reading(&mut items, |(_, item)| &item.term);
        let mut rows = IndexMap::from([(START.to_owned(), vec![0; scores.len()])]);
        for (column, Item { points, term, .. }) in items {
            rows.entry(schema.term_text(&term)).or_insert(vec![0; scores.len()])[column] += points;
        }
        Some(PointsTable {
            classes: scores.iter().map(|&(class, _)| self.target().label(class).into()).collect(),
            rows: rows.into_iter().map(|(item, points)| PointsRow { item, points }).collect(),
        })
    }
}

impl PointsTable {
    /// Its lines, indented.
    pub(super) fn text(&self) -> String {
        let heading = |class: &String| match class.contains(' ') {
            true => quoted(class),
            false => label_text(class).into_owned(),
        };
        let cell = |&points: &i32| if points == 0 { ".".to_owned() } else { format!("{points:+}") };
        let mut cells = vec![Vec::from_iter(self.classes.iter().map(heading))];
        cells.extend(self.rows.iter().map(|row| row.points.iter().map(cell).collect()));
        let columns = table_text(&cells, &[Align::Right]);
        let room = GRID.saturating_sub(columns.lines().map(width).max().unwrap_or(0) + 4);
        let widths = || self.rows.iter().map(|row| width(&row.item));
        if room < NARROWEST && widths().any(|width| width > room) {
            return self.listed();
        }
        let pad = widths().filter(|&width| width <= room.min(ALIGNED)).max().unwrap_or(0);
        let mut columns = columns.lines();
        let headings = columns.next().unwrap_or_default();
        let mut text = format!("  {:pad$}  {headings}\n", "");
        for (place, (PointsRow { item, .. }, cells)) in self.rows.iter().zip(columns).enumerate() {
            if place > 0 && place % HEADED == 0 {
                text += &format!("  {:pad$}  {headings}\n", "#");
            }
            text += &match pad.checked_sub(width(item)) {
                Some(gap) => format!("  {item}{:gap$}  {cells}\n", ""),
                None => format!("  {item}\n  {:pad$}  {cells}\n", ""),
            };
        }
        text
    }

    fn listed(&self) -> String {
        let widths = self.rows.iter().map(|row| width(&row.item) + 1);
        let pad = widths.filter(|&width| width <= ALIGNED).max().unwrap_or(0);
        let line = |(place, row): (usize, &PointsRow)| {
            // The first line names every class, which puts them in order.
            let given =
                row.points.iter().zip(&self.classes).filter(|(p, _)| place == 0 || **p != 0);
            // Bare, a class that is a number would look like more points.
            let given = given.map(|(points, class)| match class.parse::<f64>() {
                Ok(_) => format!("{points:+} {}", quoted(class)),
                Err(_) => format!("{points:+} {}", label_text(class)),
            });
            let start = format!("  {:pad$}  ", format!("{}:", row.item));
            wrapped(start, separated(given.collect(), ",", ""), pad + 4) + "\n"
        };
        self.rows.iter().enumerate().map(line).collect()
    }
}

/// A table of points whose names are not yet looked up.
#[derive(Debug)]
pub(super) struct WrittenPoints {
    /// The headings of its columns, if it has any.
    pub(super) classes: Vec<Text>,
    pub(super) rows: Vec<(WrittenTerm, Vec<(Text, i32)>)>,
}

impl Cursor<'_> {
    pub(super) fn points_table(&mut self) -> Outcome<WrittenPoints> {
        let mut table = WrittenPoints { classes: Vec::new(), rows: Vec::new() };
        self.skip_lines();
        let headed = !self.at_term();
        while headed && let Some(class) = self.single_text() {
            table.classes.push(class);
        }
        while self.attempt(|cursor| cursor.at_term()) {
            let term = self.term(None)?;
            let points =
                if self.sign(":") { self.listed_points()? } else { self.cells(&table.classes)? };
            table.rows.push((term, points));
        }
        if table.rows.is_empty() {
            return Err(self.expected("a line of points, such as `[age > 40]: +2 high, -1 low`"));
        }
        Ok(table)
    }

    fn listed_points(&mut self) -> Outcome<Vec<(Text, i32)>> {
        let mut listed = Vec::new();
        loop {
            let points = self.points()?;
            listed.push((self.text("a class")?, points));
            if !self.sign(",") {
                return Ok(listed);
            }
            self.skip_lines();
        }
    }

    fn cells(&mut self, classes: &[Text]) -> Outcome<Vec<(Text, i32)>> {
        let (at, mut cells) = (self.at(), Vec::new());
        self.skip_lines();
        while !matches!(self.kind(), Kind::LineEnd | Kind::End) {
            cells.push(if self.word(".") { 0 } else { self.points()? });
        }
        if cells.len() != classes.len() || cells.is_empty() {
            let problem = format!(
                "this line needs points or `.` for each of the {} classes in the heading, or a list such as `: +2 high, -1 low`",
                classes.len()
            );
            return Err(Fault::new(at, problem));
        }
        Ok(classes.iter().cloned().zip(cells).collect())
    }
}
