//! The repository's own checks and benchmarks: `cargo xtask TASK`.

mod bench;
mod check;
mod layers;
mod monk;
mod shell;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask TASK
  check   formatting, lints, docs, examples and every test, in Rust and Python
  monk    the three MONK's problems, by both methods; fails on a regression
  layers  the crates depend on one another in one direction only
  bench   time and memory on generated tables of growing size";

fn main() -> Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match std::env::args().nth(1).as_deref() {
        Some("check") => check::run(),
        Some("monk") => monk::run(),
        Some("layers") => layers::run(),
        Some("bench") => bench::run(),
        _ => bail!(USAGE),
    }
}
