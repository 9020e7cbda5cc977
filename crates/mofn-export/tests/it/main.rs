//! Tests of the exports, most of them in real engines.

mod engines;
#[path = "../../../mofn-core/tests/it/generate.rs"]
mod generate;
mod sql;
