//! The `mofn` command: translates between a terminal and the libraries.

mod counts;
mod crossval;
mod evaluate;
mod exit;
mod export;
mod help;
mod input;
mod learn;
mod method;
mod model;
mod output;
mod predict;
mod progress;
mod recount;
mod report;
mod show;
mod validation;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Learns a model that a person can read and check: a scorecard, a checklist or a few rules.
#[derive(Parser)]
#[command(name = "mofn", version, max_term_width = 100)]
#[command(after_help = "Examples:
  mofn learn patients.csv --target diagnosis -o model.json
  mofn predict model.json new-patients.csv --explain
  mofn crossval patients.csv --target diagnosis")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The most threads to use; the result is the same for any number [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    #[arg(value_parser = |text: &str| text.parse::<NonZeroUsize>().or(Err("give a whole number, 1 or more")))]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    /// Learn a scorecard or rules from a table
    Learn(learn::Args),
    /// Predict the class of each row of a table
    Predict(predict::Args),
    /// Print a model as text that can be edited and used as a model
    Show(show::Args),
    /// Measure a model on labelled rows
    Evaluate(evaluate::Args),
    /// Estimate how well learning carries over to new rows, by cross-validation
    Crossval(crossval::Args),
    /// Count a model's statistics afresh on labelled rows
    Recount(recount::Args),
    /// Write a model as SQL
    Export(export::Args),
    /// Write a page about a model, to read or print
    Report(report::Args),
    /// Print a script that completes mofn's commands and options in a shell
    #[command(
        after_help = "Example:\n  mofn completions bash > ~/.local/share/bash-completion/completions/mofn"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli) -> anyhow::Result<()> {
    // Only a table is worth threads. With this one in the pool, a small job waits for no other to
    // start or to finish.
    if !matches!(cli.command, Command::Show(_) | Command::Export(_) | Command::Completions { .. }) {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = cli.threads.map_or(0, |threads| threads.get().min(cores));
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    }
    match cli.command {
        Command::Learn(args) => learn::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Evaluate(args) => evaluate::run(&args),
        Command::Crossval(args) => crossval::run(&args),
        Command::Recount(args) => recount::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mofn", &mut script);
            output::print(&String::from_utf8(script)?)
        }
    }
}

fn main() -> ExitCode {
    // Once glibc has freed a block this large, it keeps smaller ones for reuse and does not map each
    // afresh. That saves a fifth of the page faults, and 4% of the time to learn.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
    let matches = Cli::command().mut_subcommands(help::arranged).get_matches();
    exit::report(run(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())))
}
