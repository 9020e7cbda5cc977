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
  bench   time and memory on generated tables of growing size
  ablate DIR [NAME=VALUE...]
          what each tuned constant, or each setting given, is worth on the tables in DIR
  recover CONCEPTS [NAME=VALUE...]
          how many of so many random conditional M-of-N concepts of each form come back";

fn main() -> Result<()> {
    let caller = std::env::current_dir()?;
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match std::env::args().nth(1).as_deref() {
        Some("check") => check::run(),
        Some("monk") => monk::run(),
        Some("layers") => layers::run(),
        Some("bench") => bench::run(),
        // These take a path, which is the caller's.
        Some("ablate" | "recover") => shell::run(
            shell::cargo("run --quiet --release --package ablate --manifest-path")
                .arg(std::env::current_dir()?.join("Cargo.toml"))
                .arg("--")
                .args(std::env::args().skip(1))
                .current_dir(caller),
        ),
        _ => bail!(USAGE),
    }
}
