//! Examples laid out for counting, and what a description of them costs.
//!
//! A [`Space`] holds the examples under the current attributes, and a [`Scan`] weighs every selector
//! of it at once. A [`Cost`] says how long a description is, and [`Tuning`] holds the constants.

mod binned;
mod bins;
mod code;
mod cost;
mod decimal;
mod declared;
mod definitions;
mod dimension;
mod edits;
mod error_code;
mod finish;
mod histogram;
mod information;
mod layout;
mod matrix;
mod menu;
mod order;
mod projection;
mod ranking;
mod run;
mod sample;
mod scan;
mod select;
mod sides;
mod signatures;
mod space;
mod thresholds;
mod tuning;
mod value_sets;
mod weights;

pub use binned::Binned;
pub use cost::{Cost, Length, Mdl};
pub use decimal::roundest;
pub use definitions::{DefinitionCost, DefinitionCosts};
pub use edits::Edits;
pub use error_code::ErrorCode;
pub use information::{entropy_bits, fast_entropy_bits, log2_choose, split_bits};
pub use layout::Stratum;
pub use scan::{Choice, Scan};
pub use sides::Sides;
pub use signatures::Signatures;
pub use space::Space;
pub use tuning::{Budgets, Knob, Prior, Scoring, Tuning};
