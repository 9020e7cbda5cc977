//! `mofn predict`: a class for each record, as CSV.

use std::fmt::Write as _;
use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use mofn_core::{AttributeId, Decider, Drift, Explainer, Model, Verdict};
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
    /// Add the rule that decided each row, why it holds, and any score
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
    if args.probabilities && model.statistics().is_none() {
        return Err(crate::model::uncounted(&args.model));
    }
    let (layout, source) = (Layout::new(&model, args, delimiter), args.data.open()?);

    let kept = source.names_of("keep", &args.keep)?;
    if let Some(name) = kept.iter().find(|name| layout.names.contains(name)) {
        return Err(exit::usage(format!("--keep: the output has its own column {name:?}")));
    }
    let mut header = Some(record(kept.iter().chain(&layout.names), delimiter) + "\n");
    let (done, mut drift) = (AtomicUsize::new(0), Drift::default());
    let lines = |rows: &Rows<'_>| {
        done.fetch_add(rows.table().rows(), Relaxed);
        layout.lines(rows)
    };
    let predict = |out: &mut (dyn Write + Send)| {
        // The header waits for the first rows, so that a table that does not fit prints nothing.
        let mut write = |lines: String| {
            out.write_all(header.take().unwrap_or_default().as_bytes())?;
            Ok(out.write_all(lines.as_bytes())?)
        };
        let notes = source.stream(&model, &args.keep, lines, |(lines, more)| {
            drift += more;
            write(lines)
        })?;
        write(String::new()).map(|()| notes)
    };
    // Rows that scroll past on the terminal are progress enough, and a line would garble them.
    let notes = if matches!(destination, Destination::Standard) && stdout().is_terminal() {
        destination.stream(predict)?
    } else {
        let message = || format!("predicting: {} rows so far", done.load(Relaxed));
        progress::with_line(message, || destination.stream(predict))?
    };
    output::notes(notes.into_iter().chain(drift.notes(&model)));
    Ok(())
}

/// The output's own columns, and what fills them.
struct Layout<'m> {
    model: &'m Model,
    decider: Decider<'m>,
    explainer: Option<Explainer<'m>>,
    probabilities: bool,
    scores: Vec<AttributeId>,
    names: Vec<String>,
    delimiter: char,
    /// For each place, the cells that depend on it alone.
    plain: Vec<String>,
}

impl<'m> Layout<'m> {
    fn new(model: &'m Model, args: &Args, delimiter: char) -> Self {
        let (mut names, mut scores) = (vec!["prediction".to_owned()], Vec::new());
        if args.probabilities {
            names.extend(model.target().classes.iter().map(|class| format!("p({class})")));
        }
        if args.explain {
            let headers: Vec<String>;
            (scores, headers) = model.explained_scores().into_iter().unzip();
            names.extend(["rule", "reason"].map(str::to_owned).into_iter().chain(headers));
        }
        let (decider, probabilities) = (Decider::new(model), args.probabilities);
        let explainer = args.explain.then(|| Explainer::new(model));
        let mut layout = Self {
            model,
            decider,
            explainer,
            probabilities,
            scores,
            names,
            delimiter,
            plain: Vec::new(),
        };
        layout.plain = (0..model.places()).map(|place| layout.cells(place, &[])).collect();
        layout
    }

    /// The prediction at `place`, with these `probabilities`, and the rule if that is wanted.
    fn cells(&self, place: usize, probabilities: &[f64]) -> String {
        let mut cells = String::new();
        write_cell(&mut cells, self.model.target().label(self.model.class_at(place)));
        for &probability in probabilities {
            // Single precision is short, and still keeps a rare class off 0.
            _ = write!(cells, "{}{}", self.delimiter, probability as f32);
        }
        if self.explainer.is_some() {
            _ = write!(cells, "{}{}", self.delimiter, self.model.rule_name(place));
        }
        cells
    }

    /// A line for each of `rows`, and what they hold.
    fn lines(&self, rows: &Rows<'_>) -> Result<(String, Drift)> {
        let table = rows.table();
        let reasons =
            self.explainer.as_ref().map(|explainer| explainer.explain(table)).transpose()?;
        let verdicts = self.probabilities.then(|| self.decider.verdicts(table)).transpose()?;
        let places = match (&reasons, &verdicts) {
            (Some(reasons), _) => reasons.places().to_vec(),
            (_, Some(verdicts)) => verdicts.iter().map(|verdict| verdict.place as u32).collect(),
            _ => self.decider.decide(table)?,
        };
        let of_verdict = |verdict: &Verdict| self.cells(verdict.place, &verdict.probabilities);
        let graded = Vec::from_iter(verdicts.iter().flat_map(|all| &all.distinct).map(of_verdict));
        let (cells, picks) =
            verdicts.as_ref().map_or((&self.plain, &places), |all| (&graded, &all.of_rows));
        let (totals, mut lines) = (self.model.totals(&self.scores, table)?, String::new());
        for (row, &pick) in picks.iter().enumerate() {
            for cell in rows.kept(row) {
                write_cell(&mut lines, &cell);
                lines.push(self.delimiter);
            }
            lines.push_str(&cells[pick as usize]);
            if let Some(reasons) = &reasons {
                lines.push(self.delimiter);
                write_cell(&mut lines, reasons.text(row));
                for total in &totals[row * self.scores.len()..][..self.scores.len()] {
                    write!(lines, "{}{total}", self.delimiter)?;
                }
            }
            lines.push('\n');
        }
        Ok((lines, Drift::new(self.model, table, &places)?))
    }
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
