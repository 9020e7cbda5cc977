//! The `mofn` command: translates between a terminal and the libraries.

mod exit;
// The commands that learn and evaluate use the rest of these two.
#[allow(dead_code)]
mod input;
mod learn;
mod method;
#[allow(dead_code)]
mod output;
mod predict;
mod progress;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Learns a few readable rules from a table, and invents counts such as "at least 3 of these 5".
#[derive(Parser)]
#[command(name = "mofn", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use; the result is the same for any number [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    /// Learn rules from a table
    Learn(learn::Args),
    /// Predict the class of each row of a table
    Predict(predict::Args),
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    match cli.command {
        Command::Learn(args) => learn::run(&args),
        Command::Predict(args) => predict::run(&args),
    }
}

fn main() -> ExitCode {
    exit::report(run(Cli::parse()))
}
