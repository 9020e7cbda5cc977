//! The table of a scorecard or a checklist: from its score to the risk, and to how each cut does.

use std::fmt::{self, Write};

use serde::Serialize;

use super::literal::{percent_text, rows_text};
use super::{Align, table_text};
use crate::model::Card;
use crate::{AttributeId, Model, Record};

/// The most lines of a score's table. Beyond that, each line takes in several scores.
const LINES: usize = 25;

/// How a card does with one choice of cut, on the rows that it was counted on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cut {
    /// How many items must hold, or how many points it takes.
    pub at_least: i32,
    /// The share of the rows of the card's class that it takes in.
    pub sensitivity: f64,
    /// The share of the other rows that it leaves out.
    pub specificity: f64,
    /// Whether this is the model's cut.
    pub chosen: bool,
}

/// One line of a card's table: a score, or several next to each other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Band {
    /// Its scores as they print, such as `4`, `4..5` or `>=9`.
    pub scores: String,
    /// The lowest of them that occurs.
    pub from: i32,
    /// The highest.
    pub to: i32,
    /// How many rows.
    pub rows: f64,
    /// The mean probability of the card's class that the model gives them.
    pub risk: f64,
    /// The share of them that belong to that class.
    pub observed: f64,
    /// The sensitivity of the cut that just takes them in; `None` if no row has the class.
    pub sensitivity: Option<f64>,
    /// The specificity of that cut; `None` if every row has the class.
    pub specificity: Option<f64>,
    /// Whether that is the model's cut.
    pub chosen: bool,
    /// Whether a second rule takes in some of them.
    pub partly: bool,
}

/// Neighbouring values of a score, each with its rows.
pub(super) struct Run<'m> {
    pub(super) levels: Vec<(i32, &'m Record)>,
    pub(super) text: String,
    pub(super) record: Record,
}

impl Model {
    /// The values of a score that occur, in runs: the thin ends merged, but never across a cut.
    pub(super) fn runs(&self, score: AttributeId) -> Vec<Run<'_>> {
        let levels = self.statistics().into_iter().flat_map(|all| all.levels(score));
        let levels: Vec<_> = levels.filter(|(_, record)| record.weight() > 0.0).collect();
        let total: f64 = levels.iter().map(|(_, record)| record.rows).sum();
        let enough = (total / 100.0).clamp(10.0, 100.0);
        let tests: Vec<_> = self.list().selectors().filter(|s| s.attribute == score).collect();
        let (mut below, mut starts) = (0.0, Vec::new());
        for (place, pair) in (1..).zip(levels.windows(2)) {
            below += pair[0].1.rows;
            let is_cut =
                tests.iter().any(|s| s.admits(pair[0].0.into()) != s.admits(pair[1].0.into()));
            if is_cut || below.min(total - below) >= enough {
                starts.push((place, is_cut));
            }
        }
        let stride = starts.len().div_ceil(LINES - 1).max(1);
        let phase = starts.iter().position(|&(_, is_cut)| is_cut).unwrap_or(0) % stride;
        let kept = (0..).zip(starts).filter(|&(n, (_, is_cut))| is_cut || n % stride == phase);
        let edges = kept.map(|(_, (place, _))| place).chain([levels.len()]);
        let mut start = 0;
        let run = |end: usize| {
            let run = levels[std::mem::replace(&mut start, end)..end].to_vec();
            let (from, to) = (run.first()?.0, run.last()?.0);
            let text = match (from == levels[0].0, end == levels.len()) {
                _ if from == to => from.to_string(),
                (true, false) => format!("<={to}"),
                (false, true) => format!(">={from}"),
                _ => format!("{from}..{to}"),
            };
            let record = Record::sum(self.target().classes.len(), run.iter().map(|level| level.1));
            Some(Run { levels: run, text, record })
        };
        edges.filter_map(run).collect()
    }

    /// The table of a counted card, from the lowest scores up; empty for another model.
    pub(super) fn bands(&self) -> Vec<Band> {
        let (Some(card), Some(odds)) = (self.card(), self.odds(0)) else { return Vec::new() };
        let mut runs = self.runs(card.cut.attribute);
        let mut sweep = Sweep::new(card, runs.iter().map(|run| &run.record));
        let band = |Run { levels, text, record }: &Run<'_>| {
            let risk = |&(value, rows): &(i32, &Record)| {
                odds.probabilities(|_| value.into())[card.class.index()] * rows.weight()
            };
            let (from, to) = (levels[0].0, levels[levels.len() - 1].0);
            let (sensitivity, specificity, chosen) = sweep.pass(from, record);
            Band {
                scores: text.clone(),
                from,
                to,
                rows: record.rows,
                risk: levels.iter().map(risk).sum::<f64>() / record.weight(),
                observed: record.share(card.class).unwrap_or(0.0),
                sensitivity,
                specificity,
                chosen,
                partly: card.tie.is_some_and(|[looser, _]| {
                    looser.admits(to.into()) && !card.cut.admits(to.into())
                }),
            }
        };
        runs.sort_by_key(|run| if card.rising { run.levels[0].0 } else { -run.levels[0].0 });
        let mut bands: Vec<_> = runs.iter().map(band).collect();
        bands.sort_by_key(|band| band.from);
        bands
    }

    /// Every cut of a counted card that takes the high scores.
    pub(super) fn cuts(&self) -> Option<Vec<Cut>> {
        let card = self.card().filter(|card| card.rising)?;
        let levels = || Some(self.statistics()?.levels(card.cut.attribute));
        let mut sweep = Sweep::new(card, levels()?.map(|level| level.1));
        let cut = |(at_least, record)| {
            let (sensitivity, specificity, chosen) = sweep.pass(at_least, record);
            Some(Cut { at_least, sensitivity: sensitivity?, specificity: specificity?, chosen })
        };
        // The lowest would take in every row.
        levels()?.map(cut).skip(1).collect()
    }
}

/// Moves a cut from taking in every row to taking in none.
struct Sweep<'m> {
    card: Card<'m>,
    all: Vec<f64>,
    left_out: [f64; 2],
    reached: bool,
}

impl<'m> Sweep<'m> {
    fn new<'a>(card: Card<'m>, records: impl Iterator<Item = &'a Record>) -> Self {
        Self { card, all: Record::sum(2, records).classes, left_out: [0.0; 2], reached: false }
    }

    /// The sensitivity and specificity of the cut that just takes in `record`, whose rows score
    /// `value`, and whether that is the card's. The cut then passes those rows.
    fn pass(&mut self, value: i32, record: &Record) -> (Option<f64>, Option<f64>, bool) {
        let own = self.card.class.index();
        let share =
            |c: usize| (self.all[c] > 0.0).then(|| (self.left_out[c] / self.all[c]).min(1.0));
        let (missed, specificity) = (share(own), share(1 - own));
        let chosen = !self.reached && self.card.cut.admits(value.into());
        self.reached |= chosen;
        self.left_out.iter_mut().zip(&record.classes).for_each(|(sum, weight)| *sum += weight);
        (missed.map(|missed| 1.0 - missed), specificity, chosen)
    }
}

/// Writes `bands` as comments, with `heading` over their scores.
pub(super) fn write_bands(out: &mut impl Write, heading: &str, bands: &[Band]) -> fmt::Result {
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent_text);
    let row = |band: &Band| {
        [
            band.scores.clone(),
            rows_text(band.rows),
            percent_text(band.risk),
            percent_text(band.observed),
            share(band.sensitivity),
            share(band.specificity),
            match band {
                Band { chosen: true, .. } => "<- the cut",
                Band { partly: true, .. } => "<- some, by rule 2",
                _ => "",
            }
            .to_owned(),
        ]
    };
    let header = [heading, "rows", "risk", "observed", "sensitivity", "specificity", ""];
    let rows: Vec<_> =
        [header.map(str::to_owned)].into_iter().chain(bands.iter().map(row)).collect();
    let mut sides = [Align::Right; 7];
    sides[6] = Align::Left;
    table_text(&rows, &sides).lines().try_for_each(|line| writeln!(out, "  #  {line}"))
}
