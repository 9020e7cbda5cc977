//! A scorecard, a checklist or a table of points, laid out to be filled in by hand.

use std::collections::HashMap;

use mofn_core::language::{PointsRow, Summary, percent_text, rows_text};
use mofn_core::{AttributeId, Item, Model, Schema, Selector, Term};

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
    /// The totals just short of that, and the condition under which they get it too.
    pub(super) tie: Option<[String; 2]>,
    pub(super) class: String,
    pub(super) otherwise: String,
    pub(super) bands: Vec<Band>,
}

/// One item.
pub(super) struct Line {
    /// Its words, or those of each of the conditions that must all hold.
    pub(super) parts: Vec<String>,
    /// What it gives: to the card, or to each class.
    pub(super) points: Vec<String>,
    pub(super) is_start: bool,
    pub(super) is_staircase: bool,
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
    pub(super) partly: bool,
}

/// The items of a model in which each class has a score, with the points that they give to each.
pub(super) struct Points {
    pub(super) classes: Vec<String>,
    pub(super) lines: Vec<Line>,
}

fn signed(points: i64) -> String {
    match points {
        0 => "0".to_owned(),
        _ => format!("{points:+}").replace('-', "−"),
    }
}

/// The unit of a column in brackets, if it has one.
fn unit(schema: &Schema, id: AttributeId) -> String {
    schema
        .attribute(id)
        .knowledge
        .unit
        .as_ref()
        .map(|unit| format!(" ({unit})"))
        .unwrap_or_default()
}

/// A selector in the signs of print, with its column's unit.
pub(super) fn condition(schema: &Schema, selector: &Selector) -> String {
    let text = bare(&schema.selector_text(selector));
    // A unit of one word is in the text already.
    let is_said = schema.attribute(selector.attribute).knowledge.short_unit().is_some();
    if is_said { text } else { text + &unit(schema, selector.attribute) }
}

impl Line {
    /// The line for `term`. A staircase lists what `worth` makes of each number of steps.
    fn new(
        schema: &Schema,
        term: &Term,
        worth: impl Fn(i64) -> String,
        points: Vec<String>,
    ) -> Self {
        let (parts, steps) = match term {
            Term::All(selectors) if selectors.is_empty() => {
                (vec!["Start with".to_owned()], Vec::new())
            }
            Term::All(selectors) => {
                (Vec::from_iter(selectors.iter().map(|s| condition(schema, s))), Vec::new())
            }
            Term::Steps(steps) if steps.steps > LISTED_STEPS => {
                let unit = unit(schema, steps.attribute);
                (vec![format!("{} for {}{unit}", worth(1), schema.term_text(term))], Vec::new())
            }
            Term::Steps(steps) => {
                let id = steps.attribute;
                let (short, reached) = if steps.rising { ("<", "≥") } else { (">", "≤") };
                let step = |sign, step, cell| {
                    (format!("{sign} {}", schema.value_text(id, cell)), worth(step))
                };
                let none = steps.thresholds().take(1).map(|first| step(short, 0, first));
                let each =
                    (1..).zip(steps.thresholds()).map(|(count, cell)| step(reached, count, cell));
                (vec![schema.name_text(id) + &unit(schema, id)], none.chain(each).collect())
            }
        };
        let is_start = matches!(term, Term::All(selectors) if selectors.is_empty());
        Self { parts, points, steps, is_start, is_staircase: matches!(term, Term::Steps(_)) }
    }

    fn of_item(schema: &Schema, Item { points, term, .. }: &Item) -> Self {
        let worth = |steps: i64| signed(steps * i64::from(*points));
        let range = match term {
            Term::Steps(steps) => format!("0 to {}", worth(steps.steps.into())),
            Term::All(_) => worth(1),
        };
        Self::new(schema, term, worth, vec![range])
    }
}

/// Whether any of `lines` spells out its steps.
pub(super) fn has_steps(lines: &[Line]) -> bool {
    lines.iter().any(|line| !line.steps.is_empty())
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
            partly: band.partly,
        };
        let total =
            |cut| bare(&schema.selector_text(cut).replacen(&name, "total", 1)).replace('-', "−");
        Some(Self {
            score: schema.attribute(score).name.clone(),
            is_checklist: !card.has_points,
            lines: schema
                .definition(score)?
                .items()?
                .iter()
                .map(|item| Line::of_item(schema, item))
                .collect(),
            cut: total(card.cut),
            tie: card.tie.map(|[looser, more]| [total(looser), condition(schema, more)]),
            class: model.target().label(card.class).to_owned(),
            otherwise: model.target().label(model.class_at(1)).to_owned(),
            bands: summary.risks.iter().map(band).collect(),
        })
    }
}

impl Points {
    pub(super) fn new(model: &Model, summary: &Summary) -> Option<Self> {
        let (table, schema) = (summary.points.as_ref()?, model.schema());
        let items =
            model.class_scores().iter().filter_map(|&(_, id)| schema.definition(id)?.items());
        let terms = items.flatten().map(|item| (schema.term_text(&item.term), item.term));
        let terms = HashMap::<_, _>::from_iter(terms);
        // The printed table has a line of starting points even if no class has any.
        let given = table.rows.iter().filter(|row| row.points.iter().any(|&points| points != 0));
        let line = |row: &PointsRow| {
            let cell =
                |&points: &i32| if points == 0 { String::new() } else { signed(points.into()) };
            let times = |steps| format!("×{steps}");
            Some(Line::new(
                schema,
                terms.get(&row.item)?,
                times,
                row.points.iter().map(cell).collect(),
            ))
        };
        Some(Self {
            classes: table.classes.clone(),
            lines: given.map(line).collect::<Option<_>>()?,
        })
    }
}
