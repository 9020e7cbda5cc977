//! The choice of M in a model that is one "at least M of these N" list.

use std::fmt::{self, Write};

use serde::Serialize;

use super::literal::{label_text, percent_text};
use super::{Align, Summary, table_text};
use crate::{Model, Record, Selector};

/// How a checklist does with one choice of M, on the rows that it was counted on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cut {
    /// How many items must hold.
    pub at_least: usize,
    /// The share of the rows of the list's class that it takes in.
    pub sensitivity: f64,
    /// The share of the other rows that it leaves out.
    pub specificity: f64,
    /// Whether this is the model's M.
    pub chosen: bool,
}

impl Model {
    pub(super) fn cuts(&self) -> Option<Vec<Cut>> {
        let ([rule], [_, _]) = (self.rules(), &self.target().classes[..]) else { return None };
        let [selector @ Selector { attribute, .. }] = &rule.selectors[..] else { return None };
        let levels =
            &self.statistics()?.counts.iter().find(|count| count.attribute == *attribute)?.levels;
        let chosen = (0..levels.len()).find(|&level| selector.admits(level as f64))?;
        let weight = |levels: &[Record], class: usize| {
            levels.iter().map(|level| level.classes[class]).sum::<f64>() + 0.0
        };
        let (own, other) = (rule.class.index(), 1 - rule.class.index());
        let cut = |at_least| Cut {
            at_least,
            sensitivity: weight(&levels[at_least..], own) / weight(levels, own),
            specificity: weight(&levels[..at_least], other) / weight(levels, other),
            chosen: at_least == chosen,
        };
        let at_least =
            chosen > 0 && (chosen..levels.len()).all(|level| selector.admits(level as f64));
        let both_classes = weight(levels, own) > 0.0 && weight(levels, other) > 0.0;
        (at_least && both_classes).then(|| (1..levels.len()).map(cut).collect())
    }
}

pub(super) fn write_cuts(out: &mut impl Write, summary: &Summary) -> fmt::Result {
    let Some(rule) = summary.rules.first().filter(|_| !summary.cuts.is_empty()) else {
        return Ok(());
    };
    let row = |cut: &Cut| {
        let mark = if cut.chosen { "<- this model" } else { "" };
        [
            cut.at_least.to_string(),
            percent_text(cut.sensitivity),
            percent_text(cut.specificity),
            mark.to_owned(),
        ]
    };
    let header = ["at least", "sensitivity", "specificity", ""].map(str::to_owned);
    let rows: Vec<_> = [header].into_iter().chain(summary.cuts.iter().map(row)).collect();
    writeln!(out, "\n# Finding {} with each cut:", label_text(&rule.class))?;
    let table = table_text(&rows, &[Align::Right, Align::Right, Align::Right, Align::Left]);
    table.lines().try_for_each(|line| writeln!(out, "#  {}", line.trim_end()))
}
