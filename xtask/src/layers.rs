//! The direction of the crates' dependencies.

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, json};

const LIBRARIES: &[&str] =
    &["mofn-core", "mofn-space", "mofn-aq", "mofn-operators", "mofn", "mofn-io", "mofn-export"];
/// The crates of ours that each may use.
const ALLOWED: &[(&str, &[&str])] = &[
    ("mofn-core", &[]),
    ("mofn-space", &["mofn-core"]),
    ("mofn-aq", &["mofn-core", "mofn-space"]),
    ("mofn-operators", &["mofn-core", "mofn-space"]),
    ("mofn-score", &["mofn-core", "mofn-space"]),
    ("mofn", &["mofn-core", "mofn-space", "mofn-score", "mofn-aq", "mofn-operators"]),
    ("mofn-io", &["mofn-core"]),
    ("mofn-export", &["mofn-core", "mofn"]),
    ("mofn-cli", LIBRARIES),
    ("mofn-python", LIBRARIES),
    ("xtask", &[]),
    ("ablate", LIBRARIES),
];
/// What someone who depends on `mofn-aq` alone must not get.
const HEAVY: [&str; 6] = ["arrow", "calamine", "clap", "csv", "indicatif", "parquet"];

pub fn run() -> Result<()> {
    let metadata = json(&mut cargo("metadata --format-version 1 --no-deps"))?;
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let name = package["name"].as_str().unwrap_or_default();
        let (_, allowed) = ALLOWED
            .iter()
            .find(|known| known.0 == name)
            .with_context(|| format!("{name} has no layer"))?;
        for dependency in
            package["dependencies"].as_array().into_iter().flatten().filter(|d| d["kind"].is_null())
        {
            let used = dependency["name"].as_str().unwrap_or_default();
            ensure!(
                !used.starts_with("mofn") || allowed.contains(&used),
                "{name} may not use {used}"
            );
        }
    }
    let tree =
        crate::shell::output(&mut cargo("tree --package mofn-aq --edges normal --prefix none"))?;
    let heavy = tree.lines().find(|line| HEAVY.iter().any(|heavy| line.starts_with(heavy)));
    ensure!(heavy.is_none(), "mofn-aq brings in {}", heavy.unwrap_or_default());
    println!("The crates depend on one another in one direction.");
    Ok(())
}
