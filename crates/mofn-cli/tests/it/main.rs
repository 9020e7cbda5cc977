//! Tests that run the real binary.

mod files;
#[path = "../../../mofn-export/tests/it/engines.rs"]
mod engines;
mod harness;
mod input;
mod predict;
mod present;
