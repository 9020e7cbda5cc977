//! Tests of the exports, most of them in real engines.

mod browser;
mod derived;
mod engines;
#[path = "../../../mofn-core/tests/it/generate.rs"]
mod generate;
mod report;
mod sql;
