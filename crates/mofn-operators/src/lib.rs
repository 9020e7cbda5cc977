//! Constructive induction operators: each looks at the current rules and the data, and proposes
//! attributes to add or to retire.
//!
//! | The paper's operator | Proposes |
//! |---|---|
//! | [`ValuePatterns`] | Groups of labels, and intervals of numbers, that the rules treat alike |
//! | [`ConditionPatterns`] | Conjunctions that several rules share |
//! | [`RulePatterns`] | Sets of rules that recur under different conditions |
//! | [`ClassPatterns`] | A count for each maximal symmetry class |
//! | [`Unused`] | To retire what no rule uses |
//!
//! | Data-driven operator | Proposes |
//! |---|---|
//! | [`Counts`] | Counts refined against noisy data |
//! | [`Amendments`] | The counts in use, with items added, dropped or shifted |
//! | [`Comparisons`] | `a = b` and `a > b` |
//! | [`Arithmetic`] | Sums, differences, products and ratios |
//!
//! | Operator on structured values | Proposes, before the first round |
//! |---|---|
//! | [`DateParts`] | The hour, weekday, day and month of a date |
//! | [`Elapsed`] | The time between two dates |
//! | [`Cycles`] | Ranges that wrap |
//! | [`Hierarchies`] | The prefixes of codes, and the groups of a declared tree |
//! | [`Sets`] | Whether a set has an item |
//!
//! An operator of one's own returns data too, so its models need none of its code:
//!
//! ```
//! use mofn_core::{Definition, Operation};
//! use mofn_operators::{Hypothesis, Operator, Proposal};
//!
//! struct Density;
//!
//! impl Operator for Density {
//!     fn name(&self) -> &str {
//!         "density"
//!     }
//!
//!     fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
//!         let (schema, mut proposal) = (hypothesis.space.schema(), hypothesis.proposal());
//!         if let (Some(mass), Some(volume)) = (schema.find("mass"), schema.find("volume")) {
//!             proposal.add("density", Definition::Arithmetic(mass, Operation::Divide, volume));
//!         }
//!         proposal
//!     }
//! }
//! ```

mod data;
mod operator;
mod paper;
mod structure;
mod view;

pub use data::{Amendments, Arithmetic, Comparisons, Counts};
pub use operator::{Hypothesis, Operator, Pattern, Proposal};
pub use paper::{
    ClassPatterns, ConditionPatterns, DEFAULT_SIGNIFICANCE, Evidence, RulePatterns, Unused,
    ValuePatterns,
};
pub use structure::{Cycles, DateParts, Elapsed, Hierarchies, Sets};
pub use view::View;
