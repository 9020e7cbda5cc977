//! The operators of Wnek and Michalski's paper, which look for patterns in the rules.

mod check;
mod class_patterns;
mod condition_patterns;
mod rule_patterns;
pub(crate) mod symmetry;
mod unused;
mod value_patterns;

pub use class_patterns::{ClassPatterns, Evidence};
pub use condition_patterns::ConditionPatterns;
pub use rule_patterns::RulePatterns;
pub use unused::Unused;
pub use value_patterns::ValuePatterns;

/// The share of the covered examples that a pattern must account for, unless told otherwise. It is
/// low because patterns are also checked against the data.
pub const DEFAULT_SIGNIFICANCE: f64 = 0.02;
