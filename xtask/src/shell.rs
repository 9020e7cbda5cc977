//! Running cargo and `mofn`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Cargo, with the words of `line` as its arguments.
pub fn cargo(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(line.split(' '));
    command
}

/// Runs a command that must succeed, and shows what it prints.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub fn json(command: &mut Command) -> Result<Value> {
    Ok(serde_json::from_str(&output(command)?)?)
}

/// The `mofn` binary.
pub struct Mofn(PathBuf);

impl Mofn {
    pub fn build(release: bool) -> Result<Self> {
        run(cargo("build --quiet").args(release.then_some("--release")))?;
        let metadata = json(&mut cargo("metadata --format-version 1 --no-deps"))?;
        let target = Path::new(
            metadata["target_directory"].as_str().context("cargo names no target folder")?,
        );
        Ok(Self(target.join(if release { "release" } else { "debug" }).join("mofn")))
    }

    pub fn command(&self, subcommand: &str, paths: &[&dyn AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.0);
        command.arg(subcommand).args(paths);
        command
    }

    /// The share of the rows of `table` that `model` gets right.
    pub fn accuracy(&self, model: &Path, table: &Path) -> Result<f64> {
        json(self.command("evaluate", &[&model, &table]).arg("--json"))?["accuracy"]
            .as_f64()
            .context("no accuracy")
    }
}
