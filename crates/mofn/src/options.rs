//! What a user can ask of the learner.

use std::str::FromStr;

use mofn_aq::{Lef, Limits, Trim};
use mofn_core::{ClassId, Model, Nearest};
use mofn_operators::Evidence;
use mofn_space::Space;

use crate::goal::Measure;

/// The learner's options, under the names that the command line and Python use.
/// [`Learner::new`](crate::Learner::new) checks them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Use the paper's method, for clean data: complete and consistent covers.
    pub exact: bool,
    /// The operators to use, in place of the method's own.
    pub operators: Option<Vec<Stock>>,
    /// Insist on a scorecard, or on rules. By default the data decides.
    pub scorecard: Option<bool>,
    /// Learn one "at least M of these N" list, for two classes.
    pub checklist: bool,
    /// Revise these rules, and do not start from nothing.
    pub from: Option<Model>,
    /// The class that the rules should be for.
    pub positive: Option<String>,
    /// Decides every sample and every choice of a first example.
    pub seed: u64,
    /// The most rules, not counting `otherwise`.
    pub max_rules: Option<usize>,
    /// The most conditions, definitions included.
    pub max_conditions: Option<usize>,
    /// The fewest rows that a rule may decide.
    pub min_rows: Option<usize>,
    /// How much an error on each class costs. By default, as in the model being revised.
    pub class_weight: Option<ClassWeights>,
    /// A class, and the share of its training rows that the model must find.
    pub min_recall: Option<(String, f64)>,
    /// A class, and the share of the training rows flagged as it that must be of it.
    pub min_precision: Option<(String, f64)>,
    /// A class, and the greatest share of the training rows that may be flagged as it.
    pub flag: Option<(String, f64)>,
    /// With `exact`: how many rules a star keeps.
    pub maxstar: Option<usize>,
    /// With `exact`: the lexicographic evaluation function.
    pub lef: Option<Lef>,
    /// With `exact`: how rules are trimmed.
    pub trim: Option<Trim>,
    /// With `exact`: drop the rules that cover fewer positives than this.
    pub truncate: Option<usize>,
    /// The share of the examples that a pattern in the rules must account for.
    pub significance: Option<f64>,
    /// Where class-patterns look for symmetries.
    pub symmetries: Option<Evidence>,
}

/// An option that is out of range, or that cannot be honoured together with the others.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{option}: {problem}")]
#[non_exhaustive]
pub struct OptionError {
    /// The field of [`Options`].
    pub option: &'static str,
    /// What is wrong with it.
    pub problem: String,
}

impl OptionError {
    pub(crate) fn new(option: &'static str, problem: impl Into<String>) -> Self {
        Self { option, problem: problem.into() }
    }
}

/// One of the operators that come with the learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stock {
    /// [`Unused`](mofn_operators::Unused)
    Unused,
    /// [`ValuePatterns`](mofn_operators::ValuePatterns)
    ValuePatterns,
    /// [`ClassPatterns`](mofn_operators::ClassPatterns)
    ClassPatterns,
    /// [`ConditionPatterns`](mofn_operators::ConditionPatterns)
    ConditionPatterns,
    /// [`RulePatterns`](mofn_operators::RulePatterns)
    RulePatterns,
    /// [`Arithmetic`](mofn_operators::Arithmetic)
    Arithmetic,
    /// [`Comparisons`](mofn_operators::Comparisons)
    Comparisons,
    /// [`Counts`](mofn_operators::Counts)
    Counts,
    /// [`DateParts`](mofn_operators::DateParts)
    DateParts,
    /// [`Elapsed`](mofn_operators::Elapsed)
    Elapsed,
    /// [`Cycles`](mofn_operators::Cycles)
    Cycles,
    /// [`Hierarchies`](mofn_operators::Hierarchies)
    Hierarchies,
    /// [`Sets`](mofn_operators::Sets)
    Sets,
}

impl Stock {
    const NAMED: [(&str, Self); 13] = [
        ("unused", Self::Unused),
        ("value-patterns", Self::ValuePatterns),
        ("class-patterns", Self::ClassPatterns),
        ("condition-patterns", Self::ConditionPatterns),
        ("rule-patterns", Self::RulePatterns),
        ("arithmetic", Self::Arithmetic),
        ("comparisons", Self::Comparisons),
        ("counts", Self::Counts),
        ("date-parts", Self::DateParts),
        ("elapsed", Self::Elapsed),
        ("cycles", Self::Cycles),
        ("hierarchies", Self::Hierarchies),
        ("sets", Self::Sets),
    ];

    /// Whether it looks inside the values of columns, which it does once, before the first round.
    pub(crate) fn runs_first(self) -> bool {
        self >= Self::DateParts
    }

    /// The operators in a list of names with commas between them; none for `none`.
    pub fn list(text: &str) -> Result<Vec<Self>, String> {
        if text.trim() == "none" {
            Ok(Vec::new())
        } else {
            text.split(',').map(str::parse).collect()
        }
    }
}

impl FromStr for Stock {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMED.iter().find(|(known, _)| *known == name.trim());
        found.map(|&(_, stock)| stock).ok_or_else(|| {
            let names = Self::NAMED.map(|(name, _)| name);
            format!("{name:?} is not one of {}{}", names.join(", "), Nearest::among(name, names))
        })
    }
}

/// How much an error on each class costs. It is written `balanced`, or as `sick=5,well=1`.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeights {
    /// Every class weighs the same in all.
    Balanced,
    /// These classes have these weights, and any other has 1.
    Given(Vec<(String, f64)>),
}

impl FromStr for ClassWeights {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "balanced" {
            return Ok(Self::Balanced);
        }
        text.split(',').map(Options::class_and_number).collect::<Result<_, _>>().map(Self::Given)
    }
}

impl Options {
    /// Reads `CLASS=NUMBER`. The class may itself have `=` in it, as `<=50K` does.
    pub fn class_and_number(text: &str) -> Result<(String, f64), String> {
        let parts = text.rsplit_once('=').and_then(|(class, number)| {
            Some((class.trim().to_owned(), number.trim().parse().ok()?))
        });
        parts.ok_or(format!("{text:?} is not of the form CLASS=NUMBER"))
    }

    /// The operators that will run.
    pub(crate) fn stock(&self) -> Vec<Stock> {
        use Stock::*;
        let own = if self.checklist {
            Vec::new()
        } else if self.exact {
            vec![Unused, ValuePatterns, ClassPatterns, ConditionPatterns, RulePatterns]
        } else {
            vec![Arithmetic, Comparisons, Counts, DateParts, Elapsed, Cycles, Hierarchies, Sets]
        };
        let mut stock = self.operators.clone().unwrap_or(own);
        // A scorecard adds up items itself, and never holds a count.
        stock.retain(|&stock| {
            stock != Counts || self.scorecard != Some(true) || self.from.is_some()
        });
        stock.sort_unstable();
        stock.dedup();
        stock
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            rules: self.max_rules,
            conditions: self.max_conditions,
            min_rows: self.min_rows.unwrap_or(0) as f64,
        }
    }

    /// The demands that are made, each with its class and share.
    pub(crate) fn demands(&self) -> impl Iterator<Item = (Measure, &(String, f64))> {
        let all = [
            (Measure::Recall, &self.min_recall),
            (Measure::Precision, &self.min_precision),
            (Measure::Flagged, &self.flag),
        ];
        all.into_iter().filter_map(|(measure, demand)| Some((measure, demand.as_ref()?)))
    }

    pub(crate) fn limits_in_words(&self) -> Option<String> {
        let words = [
            self.max_rules.map(|most| format!("at most {most} rules")),
            self.max_conditions.map(|most| format!("at most {most} conditions")),
            self.min_rows.map(|least| format!("rules of at least {least} rows")),
        ];
        words.into_iter().flatten().reduce(|all, next| format!("{all} and {next}"))
    }

    /// The weight of each class of `space`.
    pub(crate) fn class_weights(&self, space: &Space) -> Result<Vec<f64>, OptionError> {
        let mut weights = vec![1.0; space.target().classes.len()];
        match &self.class_weight {
            Some(ClassWeights::Balanced) => {
                let even = space.total() / weights.len() as f64;
                weights = space
                    .class_totals()
                    .iter()
                    .map(|&own| if own > 0.0 { few_digits(even / own) } else { 1.0 })
                    .collect();
            }
            Some(ClassWeights::Given(given)) => {
                for (label, weight) in given {
                    weights[class_named(space, "class_weight", label)?.index()] = *weight;
                }
            }
            None => {
                if let Some(model) = &self.from {
                    for (label, weight) in
                        model.target().classes.iter().zip(model.class_weights().unwrap_or_default())
                    {
                        weights[class_named(space, "from", label)?.index()] = *weight;
                    }
                }
            }
        }
        Ok(weights)
    }

    pub(crate) fn check(&self) -> Result<(), OptionError> {
        let refuse = |wrong: bool, option, problem: &str| {
            if wrong { Err(OptionError::new(option, problem)) } else { Ok(()) }
        };
        let star = [
            ("maxstar", self.maxstar.is_some()),
            ("lef", self.lef.is_some()),
            ("trim", self.trim.is_some()),
            ("truncate", self.truncate.is_some()),
        ];
        for (option, given) in star {
            refuse(
                given && !self.exact,
                option,
                "it steers the exact method, which was not asked for",
            )?;
        }
        let tolerant = [
            ("checklist", self.checklist),
            ("from", self.from.is_some()),
            ("max_rules", self.max_rules.is_some()),
            ("max_conditions", self.max_conditions.is_some()),
            ("min_rows", self.min_rows.is_some()),
            ("scorecard", self.scorecard == Some(true)),
        ];
        let demanded = self.demands().map(|(measure, _)| (measure.option(), true));
        for (option, given) in tolerant.into_iter().chain(demanded) {
            refuse(
                given && self.exact,
                option,
                "the exact method cannot honour it, since it must cover every row",
            )?;
        }
        refuse(
            self.checklist && self.from.is_some(),
            "checklist",
            "it learns a new list; to revise one and keep it a single list, limit the rules to 1",
        )?;
        for (given, option) in
            [(self.checklist, "a checklist"), (self.from.is_some(), "revising rules")]
        {
            let constructs = self
                .operators
                .as_ref()
                .is_some_and(|stock| stock.iter().any(|one| !one.runs_first()));
            refuse(given && constructs, "operators", &format!("{option} uses none"))?;
        }
        refuse(
            self.from.is_some() && self.positive.is_some(),
            "positive",
            "the rules being revised already have their classes",
        )?;
        refuse(
            self.scorecard == Some(true) && self.checklist,
            "scorecard",
            "a checklist is a scorecard whose points are all 1; ask for one or the other",
        )?;
        refuse(
            self.scorecard.is_some() && self.from.is_some(),
            "scorecard",
            "the rules being revised already have their form",
        )?;
        for (asked, form) in
            [(self.checklist, "checklist"), (self.scorecard == Some(true), "scorecard")]
        {
            refuse(
                asked && self.max_rules == Some(0),
                "max_rules",
                &format!("a {form} is one rule"),
            )?;
            refuse(
                asked && self.max_conditions.is_some_and(|most| most < 2),
                "max_conditions",
                &format!("a {form} needs 2 or more: one for each item, and one for its cut"),
            )?;
        }

        let stock = self.stock();
        let patterns =
            stock.iter().any(|stock| (Stock::ValuePatterns..=Stock::RulePatterns).contains(stock));
        refuse(
            self.significance.is_some() && !patterns,
            "significance",
            "no pattern operator is in use; they run under the exact method",
        )?;
        refuse(
            self.symmetries.is_some() && !stock.contains(&Stock::ClassPatterns),
            "symmetries",
            "class-patterns are not in use; they run under the exact method",
        )?;

        refuse(
            self.maxstar.is_some_and(|size| !(1..=1000).contains(&size)),
            "maxstar",
            "it must be from 1 to 1000",
        )?;
        let share = |share: f64| (0.0..=1.0).contains(&share);
        refuse(
            self.lef.as_ref().is_some_and(|lef| !lef.0.iter().all(|c| share(c.1))),
            "lef",
            "a tolerance must be from 0 to 1",
        )?;
        refuse(
            self.significance.is_some_and(|s| !share(s)),
            "significance",
            "it must be from 0 to 1",
        )?;
        for (measure, (_, demanded)) in self.demands() {
            refuse(!share(*demanded), measure.option(), "it must be from 0 to 1")?;
        }
        if let Some(ClassWeights::Given(weights)) = &self.class_weight {
            refuse(
                !weights.iter().all(|(_, w)| (1e-9..=1e9).contains(w)),
                "class_weight",
                "a weight must be from 1e-9 to 1e9",
            )?;
        }
        Ok(())
    }
}

/// The class that an option names.
pub(crate) fn class_named(
    space: &Space,
    option: &'static str,
    label: &str,
) -> Result<ClassId, OptionError> {
    space.target().class(label).map_err(|error| OptionError::new(option, error.to_string()))
}

/// A class weight that we chose, cut to what is worth printing.
pub(crate) fn few_digits(weight: f64) -> f64 {
    format!("{weight:.2e}").parse().unwrap_or(weight)
}
