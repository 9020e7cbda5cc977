//! Tests of the public API.

mod concepts;
mod evaluation;
mod invariants;
mod noisy;
mod paper;
mod steering;
