//! Tests that run the real binary.

mod harness;
mod predict;
