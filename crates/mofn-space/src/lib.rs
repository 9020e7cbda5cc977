//! Examples laid out for counting, and what a description of them costs.

mod bins;
mod contradictions;
mod decimal;
mod dimension;
mod error_code;
mod finish;
mod histogram;
mod layout;
mod length;
mod matrix;
mod menu;
mod order;
mod prior;
mod projection;
mod ranking;
mod run;
mod sample;
mod scan;
mod select;
mod sides;
mod space;
mod thresholds;
mod value_sets;

pub use contradictions::Signatures;
pub use length::{Length, entropy_bits, fast_entropy_bits, log2_choose, split_bits};
pub use scan::{Choice, Scan};
pub use sides::Sides;
pub use space::Space;
