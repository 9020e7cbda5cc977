//! `mofn show`.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::{model, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn show model.json
  mofn show model.json > mine.rules")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Print the same as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let model = model::load(&args.model)?;
    if args.json { print_json(&model.summary()) } else { output::print(&model.to_string()) }
}

/// Prints a result for people or, with `json`, for programs.
pub fn print(result: &(impl Display + Serialize), json: bool) -> Result<()> {
    if json { print_json(result) } else { output::print(&result.to_string()) }
}

fn print_json(result: &impl Serialize) -> Result<()> {
    output::print(&(serde_json::to_string(result)? + "\n"))
}
