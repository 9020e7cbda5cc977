//! The vocabulary of the mofn rule learner: attributes, selectors, rules, tables and models.
//!
//! A [`Model`] is an ordered list of [`Rule`]s over a [`Schema`], and decides the rows of any
//! [`Table`] that has the columns it mentions.
//!
//! ```
//! use mofn_core::{Attribute, ClassId, Model, Rule, RuleList, Schema, Selector, Table, Target, Test};
//!
//! let mut schema = Schema::default();
//! let age = schema.add_input(Attribute::numeric("age"))?;
//! let rule = Rule::new(vec![Selector::new(age, Test::above(40.0))], ClassId::new(0));
//! let rules = RuleList { rules: vec![rule], otherwise: ClassId::new(1) };
//! let model = Model::new(schema, Target::new("risk", ["high", "low"]), rules)?;
//!
//! let table = Table::default().with_numeric("age", [35.0, 62.0])?;
//! let labels: Vec<_> = model.predict(&table)?.iter().map(|&c| model.target().label(c)).collect();
//! assert_eq!(labels, ["low", "high"]);
//! # Ok::<(), mofn_core::Error>(())
//! ```

#[macro_use]
mod simd;

mod attribute;
mod bits;
mod column;
mod constraints;
mod decider;
mod definition;
mod error;
mod evaluator;
mod examples;
mod explain;
mod invented;
mod knowledge;
pub mod language;
pub mod limits;
mod matcher;
mod message;
mod model;
mod reading;
mod recent;
mod rule;
mod schema;
mod selector;
mod structure;
mod table;
mod unknowns;
mod watch;

pub use attribute::{Attribute, AttributeId, ClassId, Domain, Target};
pub use bits::Bits;
pub use column::{Codes, Column};
pub use constraints::Trend;
pub use decider::{Decider, Verdict, Verdicts};
pub use definition::{
    Case, DatePart, Definition, Derived, Item, Level, Operation, Source, Steps, Term, TimeUnit,
};
pub use error::{Error, Nearest};
pub use evaluator::{Block, Evaluator};
pub use examples::{Examples, Weights};
pub use explain::{Explainer, Explanations};
pub use invented::Invented;
pub use knowledge::{Declarations, Direction, Knowledge};
pub use matcher::Matcher;
pub use message::{Hint, Message};
pub use model::{
    Card, CountRecord, Counter, Counts, Drift, Grade, Group, Model, Odds, Record, RoundSummary,
    RuleRecord, Statistics, Sums, Usual, UsualRange,
};
pub use reading::{DateOrder, Reading};
pub use rule::{Rule, RuleList};
pub use schema::Schema;
pub use selector::{Bound, Relation, Selector, Test};
pub use simd::{fast_log2, with_vectors};
pub use structure::{Node, Structure};
pub use table::Table;
pub use unknowns::Unknowns;
pub use watch::{Observer, Progress};

/// The pieces that vectorised loops over cells and sets are built from.
pub mod kernel {
    pub use crate::bits::{count_both, ones};
    pub use crate::simd::{fast_log2, mask, with_vectors};
}
