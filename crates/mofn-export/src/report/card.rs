//! A scorecard, a checklist or a table of points, laid out to be filled in by hand.

use mofn_core::language::{Summary, percent_text, rows_text};
use mofn_core::{Item, Model, Schema, Selector, Term};

use super::rules::bare;

/// The most steps of a staircase that are spelt out one by one.
const LISTED_STEPS: u32 = 15;

/// One score, and the cut on it.
pub(super) struct Card {
    /// The name of the score, whose definition is then not shown again.
    pub(super) score: String,
    pub(super) is_checklist: bool,
    pub(super) lines: Vec<Line>,
    /// The totals that get `class`, as in `≥ 4`.
    pub(super) cut: String,
    pub(super) class: String,
    pub(super) otherwise: String,
    pub(super) bands: Vec<Band>,
}

/// One item.
pub(super) struct Line {
    pub(super) text: String,
    pub(super) points: String,
    /// For a staircase, where each step is reached and the points there.
    pub(super) steps: Vec<(String, String)>,
}

/// One line of the table from score to risk.
pub(super) struct Band {
    pub(super) scores: String,
    pub(super) risk: String,
    /// The risk as a percentage of the highest.
    pub(super) width: f64,
    pub(super) observed: String,
    pub(super) rows: String,
    pub(super) flagged: bool,
}

/// The items of a model in which each class has a score, with the points that they give to each.
pub(super) struct Points {
    pub(super) classes: Vec<String>,
    pub(super) lines: Vec<(String, Vec<String>)>,
}

fn signed(points: i64) -> String {
    match points {
        0 => "0".to_owned(),
        _ => format!("{points:+}").replace('-', "−"),
    }
}

/// A selector in the signs of print, with its column's unit.
fn measured(schema: &Schema, selector: &Selector) -> String {
    bare(&schema.selector_text(selector))
}

impl Line {
    fn new(schema: &Schema, Item { points, term, .. }: &Item) -> Self {
        let points = i64::from(*points);
        match term {
            Term::All(selectors) => {
                let conditions = Vec::from_iter(selectors.iter().map(|s| measured(schema, s)));
                let text = if selectors.is_empty() {
                    "Start with".to_owned()
                } else {
                    conditions.join(" and ")
                };
                Self { text, points: signed(points), steps: Vec::new() }
            }
            Term::Steps(steps) => {
                let (name, value) = (schema.name_text(steps.attribute), |cell| {
                    schema.value_text(steps.attribute, cell)
                });
                let (short, reached) = if steps.rising { ("<", "≥") } else { (">", "≤") };
                let mut listed = Vec::from_iter(
                    steps
                        .thresholds()
                        .take(1)
                        .map(|first| (format!("{short} {}", value(first)), signed(0))),
                );
                let step =
                    |(step, cell)| (format!("{reached} {}", value(cell)), signed(step * points));
                listed.extend((1..).zip(steps.thresholds()).map(step));
                let range = format!("0 to {}", signed(points * i64::from(steps.steps)));
                match steps.steps <= LISTED_STEPS {
                    true => Self { text: name, points: range, steps: listed },
                    false => Self {
                        text: format!("{} {}", signed(points), schema.term_text(term)),
                        points: range,
                        steps: Vec::new(),
                    },
                }
            }
        }
    }
}

impl Card {
    /// `None` unless `model` is one cut on one score.
    pub(super) fn new(model: &Model, summary: &Summary) -> Option<Self> {
        let (card, schema) = (model.card()?, model.schema());
        let (score, name) = (card.cut.attribute, schema.name_text(card.cut.attribute));
        let highest = summary.risks.iter().map(|band| band.risk).fold(f64::MIN_POSITIVE, f64::max);
        let band = |band: &mofn_core::language::Band| Band {
            scores: bare(&band.scores).replace("..", " to ").replace('-', "−"),
            risk: percent_text(band.risk),
            width: 100.0 * band.risk / highest,
            observed: percent_text(band.observed),
            rows: rows_text(band.rows),
            flagged: card.cut.admits(band.from.into()),
        };
        Some(Self {
            score: schema.attribute(score).name.clone(),
            is_checklist: schema.domain(score).size().is_some(),
            lines: schema
                .definition(score)?
                .items()?
                .iter()
                .map(|item| Line::new(schema, item))
                .collect(),
            cut: bare(&schema.selector_text(card.cut).replacen(&name, "total", 1)),
            class: model.target().label(card.class).to_owned(),
            otherwise: model.target().label(model.class_at(1)).to_owned(),
            bands: summary.risks.iter().map(band).collect(),
        })
    }
}

impl Points {
    pub(super) fn new(summary: &Summary) -> Option<Self> {
        let table = summary.points.as_ref()?;
        let line = |row: &mofn_core::language::PointsRow| {
            let points = row
                .points
                .iter()
                .map(|&points| if points == 0 { String::new() } else { signed(points.into()) });
            (bare(&row.item), points.collect())
        };
        Some(Self { classes: table.classes.clone(), lines: table.rows.iter().map(line).collect() })
    }
}
