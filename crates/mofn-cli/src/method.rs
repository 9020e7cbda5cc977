//! The options that say how to learn.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mofn::aq::{Lef, Trim};
use mofn::operators::Evidence;
use mofn::{ClassWeights, LearnError, Learner, Note, OptionError, Options, Stock};

use crate::{exit, model, output};

/// A whole list, which clap would otherwise take for a repeated option.
type Operators = Vec<Stock>;

/// What `learn` and `crossval` pass to the learner.
#[derive(clap::Args)]
pub struct MethodArgs {
    /// Insist on a scorecard: items with points [default: the data decides]
    #[arg(long, conflicts_with = "no_scorecard", help_heading = "Form and size")]
    scorecard: bool,
    /// Insist on rules
    #[arg(long, help_heading = "Form and size")]
    no_scorecard: bool,
    /// Learn one "at least M of these N" list, for two classes
    #[arg(long, help_heading = "Form and size")]
    checklist: bool,
    /// The most conditions that a reader must take in
    #[arg(long, value_name = "N", help_heading = "Form and size")]
    max_conditions: Option<usize>,
    /// The most rules, not counting otherwise
    #[arg(long, value_name = "N", help_heading = "Form and size")]
    max_rules: Option<usize>,
    /// The fewest training rows that a rule may decide
    #[arg(long, value_name = "N", help_heading = "Form and size")]
    min_rows: Option<usize>,

    /// The class to look for [default: usually the rarer]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Rare classes")]
    positive: Option<String>,
    /// What an error on each class costs: balanced, or sick=5,well=1
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true, help_heading = "Rare classes")]
    class_weight: Option<ClassWeights>,
    /// Find at least this share of a class, as in sick=0.9
    #[arg(long, value_name = "CLASS=R", value_parser = Options::class_and_number, allow_hyphen_values = true, help_heading = "Rare classes")]
    min_recall: Option<(String, f64)>,
    /// Be right about at least this share of the flagged rows
    #[arg(long, value_name = "CLASS=P", value_parser = Options::class_and_number, allow_hyphen_values = true, help_heading = "Rare classes")]
    min_precision: Option<(String, f64)>,
    /// Flag at most this share of all rows, as in fraud=0.02
    #[arg(long, value_name = "CLASS=SHARE", value_parser = Options::class_and_number, allow_hyphen_values = true, help_heading = "Rare classes")]
    flag: Option<(String, f64)>,

    /// Start from these rules or this card, and change only what pays
    #[arg(long, value_name = "RULES", help_heading = "What you know")]
    from: Option<PathBuf>,

    /// Which attributes may be invented: none, or some of counts, comparisons, arithmetic, date-parts,
    /// elapsed, cycles, hierarchies and sets (the default), and of value-patterns, condition-patterns,
    /// rule-patterns, class-patterns and unused (the default with --exact)
    #[arg(long, value_name = "LIST", value_parser = Stock::list, help_heading = "Search")]
    operators: Option<Operators>,
    /// Decides every sample and every fold
    #[arg(long, value_name = "N", default_value_t = Options::default().seed, help_heading = "Search")]
    seed: u64,
    /// Use the paper's method, for clean data: the rules fit every training row that no other contradicts
    #[arg(long, help_heading = "Search")]
    exact: bool,

    /// How many rules a star keeps [default: 10]
    #[arg(long, value_name = "N", help_heading = "With --exact")]
    maxstar: Option<usize>,
    /// How a star ranks its rules: some of new, total, selectors and negatives, each with an
    /// optional tolerance, as in new:0.1,selectors [default: new,selectors]
    #[arg(long, value_name = "CRITERIA", help_heading = "With --exact")]
    lef: Option<Lef>,
    /// How far a rule reaches beyond its examples: general, minimal or specific [default: minimal]
    #[arg(long, value_name = "MODE", help_heading = "With --exact")]
    trim: Option<Trim>,
    /// Drop the rules that cover fewer than N examples
    #[arg(long, value_name = "N", help_heading = "With --exact")]
    truncate: Option<usize>,
    /// The share of the examples that a pattern must account for [default: 0.02]
    #[arg(long, value_name = "SHARE", help_heading = "With --exact")]
    significance: Option<f64>,
    /// Where to look for symmetries: rules or data [default: rules]
    #[arg(long, value_name = "WHERE", help_heading = "With --exact")]
    symmetries: Option<Evidence>,
}

impl MethodArgs {
    /// The file of rules to start from, which no output may overwrite.
    pub fn rules_path(&self) -> Option<&Path> {
        self.from.as_deref()
    }

    /// The options, unchecked.
    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            exact: self.exact,
            operators: self.operators.clone(),
            scorecard: (self.scorecard || self.no_scorecard).then_some(self.scorecard),
            checklist: self.checklist,
            from: self.rules_path().map(model::load).transpose()?,
            positive: self.positive.clone(),
            seed: self.seed,
            max_rules: self.max_rules,
            max_conditions: self.max_conditions,
            min_rows: self.min_rows,
            class_weight: self.class_weight.clone(),
            min_recall: self.min_recall.clone(),
            min_precision: self.min_precision.clone(),
            flag: self.flag.clone(),
            maxstar: self.maxstar,
            lef: self.lef.clone(),
            trim: self.trim,
            truncate: self.truncate,
            significance: self.significance,
            symmetries: self.symmetries,
        })
    }

    /// A learner with these options.
    pub fn learner(&self) -> Result<Learner> {
        Learner::new(self.options()?).map_err(|error| refusal(&error))
    }
}

/// A refused option as a usage error, under the name that it has on the command line.
pub fn refusal(error: &OptionError) -> anyhow::Error {
    exit::usage(format!("{}: {}", flag(error.option), error.problem))
}

/// Prints the learner's notes on standard error.
pub fn tell(notes: &[Note]) {
    let option =
        |option: &str, value: &str| format!("{} {}", flag(option), output::shell_word(value));
    output::notes(notes.iter().map(|note| note.text(option)));
}

/// The flag for a field of the learner's options.
fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// A failure to learn, with the exit code that fits it.
pub fn failure(error: LearnError) -> anyhow::Error {
    match error {
        LearnError::Option(error) => refusal(&error),
        error => error.into(),
    }
}
