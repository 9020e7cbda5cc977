//! Constructive induction operators: each looks at the current rules and the data, and proposes
//! attributes to add or to retire.
//!
//! | Operator | Proposes |
//! |---|---|
//! | [`ValuePatterns`] | Groups of labels, and intervals of numbers, that the rules treat alike |
//! | [`ConditionPatterns`] | Conjunctions that several rules share |
//! | [`RulePatterns`] | Sets of rules that recur under different conditions |
//! | [`ClassPatterns`] | A count for each maximal symmetry class |
//! | [`Unused`] | To retire what no rule uses |
//! | [`Counts`] | Counts refined against noisy data |
//! | [`Amendments`] | The counts in use, with items added, dropped or shifted |
//! | [`Comparisons`] | `a = b` and `a > b` |
//! | [`Arithmetic`] | Sums, differences, products and ratios |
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

mod check;
mod class_patterns;
mod condition_patterns;
mod contexts;
mod counts;
mod operator;
mod pairs;
mod rule_patterns;
mod symmetry;
mod unused;
mod value_patterns;

pub use class_patterns::{ClassPatterns, Evidence};
pub use condition_patterns::ConditionPatterns;
pub use counts::{Amendments, Checklist, Counts};
pub use operator::{DEFAULT_SIGNIFICANCE, Hypothesis, Operator, Pattern, Proposal};
pub use pairs::{Arithmetic, Comparisons};
pub use rule_patterns::RulePatterns;
pub use unused::Unused;
pub use value_patterns::ValuePatterns;
