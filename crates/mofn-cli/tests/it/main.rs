//! Tests that run the real binary.

mod docs;
#[path = "../../../mofn-export/tests/it/engines.rs"]
mod engines;
mod files;
mod harness;
mod input;
mod learn;
mod predict;
mod present;
mod structure;
mod validate;
