//! Tests that run the real binary.

mod files;
mod harness;
mod input;
mod predict;
