//! `mofn predict`: a class for each record, as CSV.

use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use mofn_core::{Decider, Explainer, Model};
use mofn_io::Rows;

use crate::input::DataArgs;
use crate::output::{self, Destination};
use crate::{exit, progress};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn predict model.json new.csv
  mofn predict model.json new.xlsx --keep id --probabilities --explain -o scored.csv")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    /// Write the predictions to this file, with tabs if its name ends in .tsv [default: standard output]
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Add the probability of each class
    #[arg(long)]
    probabilities: bool,
    /// Add the rule that decided each row, and why it holds
    #[arg(long)]
    explain: bool,
    /// Copy these columns, such as an identifier, ahead of the prediction
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = [args.model.as_path(), &args.data.path];
    let destination = Destination::new(args.output.as_deref(), &inputs, &["csv", "tsv"])?;
    let tabs = args.output.as_deref().is_some_and(|path| output::ending(path) == "tsv");
    let delimiter = if tabs { '\t' } else { ',' };
    let model = crate::model::load(&args.model)?;
    let (names, verdicts) = verdicts(&model, args, delimiter)?;
    let source = args.data.open()?;

    let kept = source.names_of("keep", &args.keep)?;
    if let Some(name) = kept.iter().find(|name| names.contains(name)) {
        return Err(exit::usage(format!("--keep: the output has its own column {name:?}")));
    }
    let mut header = Some(record(kept.iter().chain(&names), delimiter) + "\n");
    let decider = Decider::new(&model);
    let explainer = args.explain.then(|| Explainer::new(&model));
    let done = AtomicUsize::new(0);
    let lines = |rows: &Rows<'_>| {
        done.fetch_add(rows.table().rows(), Relaxed);
        let mut lines = String::new();
        let reasons =
            explainer.as_ref().map(|explainer| explainer.explain(rows.table())).transpose()?;
        let places = match &reasons {
            Some(reasons) => reasons.places().to_vec(),
            None => decider.decide(rows.table())?,
        };
        for (row, place) in places.into_iter().enumerate() {
            for cell in rows.kept(row) {
                write_cell(&mut lines, &cell);
                lines.push(delimiter);
            }
            lines.push_str(&verdicts[place as usize]);
            if let Some(reasons) = &reasons {
                lines.push(delimiter);
                write_cell(&mut lines, reasons.text(row));
            }
            lines.push('\n');
        }
        anyhow::Ok(lines)
    };
    let predict = |out: &mut (dyn Write + Send)| {
        // The header waits for the first rows, so that a table that does not fit prints nothing.
        let mut write = |lines: String| {
            out.write_all(header.take().unwrap_or_default().as_bytes())?;
            Ok(out.write_all(lines.as_bytes())?)
        };
        let notes = source.stream(&model, &args.keep, lines, &mut write)?;
        write(String::new()).map(|()| notes)
    };
    // Rows that scroll past on the terminal are progress enough, and a line would garble them.
    let notes = if matches!(destination, Destination::Standard) && stdout().is_terminal() {
        destination.stream(predict)?
    } else {
        let message = || format!("predicting: {} rows so far", done.load(Relaxed));
        progress::with_line(message, || destination.stream(predict))?
    };
    output::notes(notes);
    Ok(())
}

/// The names of the output's own columns, and for each rule the cells that depend only on it.
fn verdicts(model: &Model, args: &Args, delimiter: char) -> Result<(Vec<String>, Vec<String>)> {
    let mut names = vec!["prediction".to_owned()];
    let label = |place| vec![model.target().label(model.class_at(place)).to_owned()];
    let mut cells: Vec<Vec<String>> = (0..model.places()).map(label).collect();
    if args.probabilities {
        let path = output::shell_word(&args.model.to_string_lossy());
        let probabilities = model.probabilities().with_context(|| {
            format!("{path} has no counts to give probabilities; add them with `mofn recount {path} DATA -o MODEL.json`")
        })?;
        names.extend(model.target().classes.iter().map(|class| format!("p({class})")));
        for (cells, shares) in cells.iter_mut().zip(probabilities) {
            // Single precision is short, and still keeps a rare class off 0.
            cells.extend(shares.into_iter().map(|share| (share as f32).to_string()));
        }
    }
    if args.explain {
        names.extend(["rule", "reason"].map(str::to_owned));
        (0..).zip(&mut cells).for_each(|(place, cells)| cells.push(model.rule_name(place)));
    }
    Ok((names, cells.iter().map(|cells| record(cells, delimiter)).collect()))
}

fn record<'a>(cells: impl IntoIterator<Item = &'a String>, delimiter: char) -> String {
    let mut line = String::new();
    for cell in cells {
        write_cell(&mut line, cell);
        line.push(delimiter);
    }
    line.pop();
    line
}

/// Appends a CSV cell. One that a spreadsheet would run gets the apostrophe that marks text.
fn write_cell(line: &mut String, text: &str) {
    let mark = if is_formula(text) { "'" } else { "" };
    // Some spreadsheets cut at semicolons and tabs, which would start a new cell.
    if text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t')) {
        line.extend(["\"", mark, &text.replace('"', "\"\""), "\""]);
    } else {
        line.extend([mark, text]);
    }
}

/// Whether a spreadsheet would compute something from `text`. After a sign, one number or plain
/// words compute nothing, so `-1.5e-3`, `+`, `--` and `-ve` are safe.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    match text.as_bytes() {
        [b'=' | b'@', _, ..] => true,
        [b'+' | b'-', ..] => {
            let rest = text.trim_start_matches(['+', '-', '/']).trim_end();
            let number = rest.bytes().all(|b| b.is_ascii_digit() || b".,% ".contains(&b))
                || rest.parse::<f64>().is_ok();
            // Letters and then digits name a cell, as in `-A1`.
            let names_cell = rest.starts_with(char::is_alphabetic)
                && rest.contains(|c: char| c.is_ascii_digit());
            let words =
                rest.chars().all(|c| c.is_alphanumeric() || " _.".contains(c)) && !names_cell;
            !(number || words)
        }
        _ => false,
    }
}
