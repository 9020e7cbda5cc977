//! Everything that a change must pass.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{self, Mofn, cargo};
use crate::{layers, monk};

pub fn run() -> Result<()> {
    shell::run(&mut cargo("fmt --all --check"))?;
    shell::run(&mut cargo("clippy --quiet --locked --workspace --all-targets -- -D warnings"))?;
    shell::run(cargo("doc --quiet --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    layers::run()?;
    // The ignored tests are those that need the programs of .ci/install-engines.
    shell::run(
        cargo("test --quiet --no-fail-fast -- --include-ignored").env("INSTA_UPDATE", "no"),
    )?;
    examples()?;
    monk::run()?;
    shell::run(Command::new("bash").arg(".ci/python"))
}

/// Runs both examples, and has the stock binary predict with a third party's attribute.
fn examples() -> Result<()> {
    shell::output(&mut cargo("run --quiet --example covers"))?;
    let folder = tempfile::tempdir()?;
    let [model, people] = ["bmi.json", "people.csv"].map(|name| folder.path().join(name));
    let rules = shell::output(cargo("run --quiet --example own_operator --").arg(&model))?;
    ensure!(rules.contains("[bmi >"), "the example's attribute is not in its rules:\n{rules}");
    std::fs::write(&people, "weight,height\n95,1.7\n95,1.9\n")?;
    let predictions =
        shell::output(&mut Mofn::build(false)?.command("predict", &[&model, &people]))?;
    ensure!(
        predictions == "prediction\nobese\nother\n",
        "the example's model predicts:\n{predictions}"
    );
    Ok(())
}
