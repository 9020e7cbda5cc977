//! Tests that run the real binary.

#[path = "../../../mofn-export/tests/it/engines.rs"]
mod engines;
mod files;
mod harness;
mod input;
mod predict;
mod present;
