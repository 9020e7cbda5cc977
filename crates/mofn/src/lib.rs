//! A rule learner that invents its own attributes, above all counts: "at least 3 of these 5".
//!
//! It learns rules with AQ, finds patterns in them, constructs attributes from those, and learns
//! again for as long as the description gets better.
//!
//! ```
//! use mofn::{Examples, Learner, Options, Table};
//!
//! // Every combination of six signs; sick means at least three of the first five.
//! let sign = |row: u32, i: u32| if row >> i & 1 == 1 { "yes" } else { "no" };
//! let mut table = Table::default();
//! for i in 0..6 {
//!     table = table.with_nominal(&format!("sign{i}"), (0..256).map(|row| sign(row, i)))?;
//! }
//! let sick = (0..256u32).map(|row| if (row % 32).count_ones() >= 3 { "sick" } else { "well" });
//! let examples = Examples::new(table.with_nominal("diagnosis", sick)?, "diagnosis")?;
//!
//! let model = Learner::new(Options::default())?.learn(&examples)?.model;
//! assert_eq!((model.rules().len(), model.conditions()), (1, 6));
//! assert!(model.to_string().contains("[count >= 3]"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod card;
mod crossval;
mod driver;
mod evaluation;
mod goal;
mod guideline;
mod job;
mod judge;
mod knowledge;
mod learner;
mod method;
mod note;
mod options;
mod revision;
mod signs;
mod sought;
mod structure;
mod tidy;
mod top_up;
mod trace;
mod windows;

pub use card::Comparison;
pub use crossval::{CrossValidation, Folds, Recurrence, Size, Sizes, Spread};
pub use driver::Driver;
pub use evaluation::{
    Calibration, CalibrationBin, ClassMetrics, Contribution, Detection, Evaluation, Focus,
    Interval, Metrics, Part, Threshold,
};
pub use judge::{Description, FewestBits, FewestConditions, Judge};
pub use learner::{LearnError, Learned, Learner};
pub use mofn_aq as aq;
pub use mofn_core::{
    Attribute, AttributeId, Bits, Bound, Card, Case, ClassId, Codes, Column, CountRecord, Counter,
    Counts, DateOrder, Decider, Declarations, Definition, Direction, Domain, Drift, Error,
    Evaluator, Examples, Explainer, Explanations, Grade, Group, Hint, Invented, Item, Knowledge,
    Matcher, Message, Model, Nearest, Observer, Odds, Operation, Progress, Reading, Record,
    Relation, RoundSummary, Rule, RuleList, RuleRecord, Schema, Selector, Statistics, Steps, Sums,
    Table, Target, Term, Test, Trend, Unknowns, Usual, UsualRange, Verdict, Verdicts, Weights,
    language, limits,
};
pub use mofn_core::{DatePart, Derived, Level, Node, Structure, TimeUnit};
pub use mofn_operators as operators;
pub use mofn_operators::{Hypothesis, Operator, Proposal, View};
pub use mofn_space::{
    Budgets, Choice, Cost, Knob, Length, Mdl, Prior, Scan, Scoring, Sides, Space, Tuning,
};
pub use note::Note;
pub use options::{ClassWeights, OptionError, Options, Stock};
pub use revision::Revision;
pub use trace::{Change, Round, StopReason, Trace};

/// Runs the example in the manual's page on operators.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/operators.md")]
struct Manual;
