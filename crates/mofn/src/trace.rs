//! The story of one run of learning.

use std::fmt;

use mofn_core::language::percent_text;
use mofn_core::{AttributeId, RoundSummary, RuleList, Schema, Target};
use mofn_operators::Pattern;
use mofn_space::Length;

use crate::{Comparison, Description};

/// Each round of learning, and why there were no more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// The rounds, starting with the one in the original space.
    pub rounds: Vec<Round>,
    /// The place of the best round.
    pub best: usize,
    /// Why learning stopped.
    pub stop: StopReason,
    /// What was predicted.
    pub target: Target,
    /// How a scorecard compared with the best round, if one was tried.
    pub scorecard: Option<Comparison>,
}

/// One change of the space, and the rules learned after it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Round {
    /// What each operator did.
    pub changes: Vec<Change>,
    /// The attributes that the changes and the rules speak of.
    pub schema: Schema,
    /// The rules.
    pub list: RuleList,
    /// What they cost.
    pub length: Length,
    /// Whether learning went on from this round.
    pub kept: bool,
}

/// What one operator did in one round.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The operator's name.
    pub operator: String,
    /// The patterns that it found.
    pub patterns: Vec<Pattern>,
    /// The attributes that it added.
    pub added: Vec<AttributeId>,
    /// The attributes that it retired.
    pub retired: Vec<AttributeId>,
}

/// Why learning stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The description was sufficiently simple.
    Simple,
    /// No operator proposed anything new.
    NoPatterns,
    /// What was proposed did not improve the description, or not by enough for another round.
    NoGain,
    /// The most rounds allowed had been run.
    RoundLimit,
    /// A scorecard was asked for, or was clearly better than rules could become.
    Outscored,
}

impl Round {
    pub(crate) fn new(description: &Description, changes: Vec<Change>, kept: bool) -> Self {
        let Description { space, list, length } = description;
        Self { changes, schema: space.schema().clone(), list: list.clone(), length: *length, kept }
    }

    /// What a model remembers of it.
    pub fn summary(&self) -> RoundSummary {
        let needed = self.schema.needed(self.list.selectors().map(|selector| selector.attribute));
        let constructed = self.schema.definitions().filter(|(id, _)| needed[id.index()]).count();
        let Length { rules, conditions, errors, .. } = self.length;
        RoundSummary {
            rules,
            conditions,
            errors: f64::from(errors as f32),
            constructed,
            kept: self.kept,
        }
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Simple => "the description is sufficiently simple",
            Self::NoPatterns => "no operator finds a new pattern",
            Self::NoGain => "new attributes gain too little",
            Self::RoundLimit => "the limit on rounds is reached",
            Self::Outscored => "the rules give way to a scorecard",
        })
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, Round { changes, schema, list, length, kept }) in
            self.rounds.iter().enumerate()
        {
            writeln!(
                f,
                "Round {number}{}",
                if number == 0 { ": the original attributes" } else { "" }
            )?;
            for change in changes {
                writeln!(f, "  {}:", change.operator)?;
                for Pattern { text, support } in &change.patterns {
                    writeln!(f, "    found {text} ({} of the examples)", percent_text(*support))?;
                }
                for (id, definition) in
                    change.added.iter().filter_map(|&id| Some((id, schema.definition(id)?)))
                {
                    writeln!(
                        f,
                        "    built {} = {}",
                        schema.name_text(id),
                        schema.definition_text(definition)
                    )?;
                }
                if !change.retired.is_empty() {
                    let names: Vec<String> =
                        change.retired.iter().map(|&id| schema.name_text(id)).collect();
                    writeln!(f, "    retired {}", names.join(", "))?;
                }
            }
            let Length { rules, conditions, errors, .. } = length;
            let (bits, verdict) = (length.bits(), if *kept { "kept" } else { "refused" });
            writeln!(
                f,
                "  rules: {rules}, conditions: {conditions}, errors: {errors:.0}, bits: {bits:.0}; {verdict}"
            )?;
            for line in schema.rules_text(&self.target, list).lines() {
                writeln!(f, "{}", format!("    {line}").trim_end())?;
            }
            writeln!(f)?;
        }
        let Self { stop, best, .. } = self;
        match &self.scorecard {
            Some(card) => writeln!(f, "Stopped because {stop}. The best round is {best}.\n{card}"),
            None => writeln!(f, "Stopped because {stop}. The model is round {best}."),
        }
    }
}
