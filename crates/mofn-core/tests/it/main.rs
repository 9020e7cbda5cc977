//! Tests of the public API.

mod bits;
mod decider;
mod drift;
mod generate;
mod knowledge;
mod language;
mod model_file;
mod probabilities;
mod scores;
