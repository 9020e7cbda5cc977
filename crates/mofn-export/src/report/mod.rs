//! A model as HTML, with no scripts and nothing to fetch. The templates escape all text.

mod diagram;
mod drawing;
mod rules;

use askama::Template;
use mofn::{Evaluation, Metrics};
use mofn_core::language::{counted, percent_text, rows_text};
use mofn_core::{Error, Examples, Model};

use diagram::Diagram;
use rules::Rules;

/// The most classes whose names head the columns of the confusion matrix. More are numbered.
const NAMED_CLASSES: usize = 5;
/// The most classes whose confusion matrix is drawn.
const MATRIX_CLASSES: usize = 30;
/// How many of the worst cells are listed where the classes are numbered.
const LISTED_MISTAKES: usize = 12;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    target: &'a str,
    lede: String,
    rules: Rules,
    headlines: Vec<[String; 3]>,
    classes: Vec<[String; 5]>,
    /// Each actual class with its cells; empty where there are too many classes.
    matrix: Vec<(&'a str, Vec<Cell>)>,
    numbered: bool,
    mistakes: Vec<(&'a str, &'a str, String)>,
    /// A checklist's class, and how each cut finds it.
    cuts: Option<(String, Vec<CutRow>)>,
    rounds: Vec<Round>,
    diagram: Option<Diagram>,
}

struct Cell {
    rows: String,
    right: bool,
    /// Its share of its row, from 0 to 1.
    strength: f64,
}

struct CutRow {
    at_least: i32,
    sensitivity: String,
    specificity: String,
    chosen: bool,
}

struct Round {
    rules: usize,
    conditions: usize,
    constructed: usize,
    kept: bool,
    /// Its conditions as a percentage of the most in any round.
    width: f64,
}

/// One self-contained page about `model`, with every figure counted on `examples`.
///
/// ```
/// use mofn_core::{Examples, Model, Table};
///
/// let table = Table::default()
///     .with_numeric("age", [35.0, 62.0, 71.0])?
///     .with_nominal("risk", ["low", "high", "high"])?;
/// let examples = Examples::new(table, "risk")?;
/// let model = Model::from_rules_over("risk = high if [age > 60]\notherwise low", &examples)?;
/// assert!(mofn_export::report(&model, &examples)?.starts_with("<!doctype html>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn report(model: &Model, examples: &Examples) -> Result<String, Error> {
    let Evaluation { metrics, recounted, .. } = &Evaluation::new(model, examples)?;
    let numbered = metrics.classes.len() > NAMED_CLASSES;
    let drawn = metrics.classes.len() <= MATRIX_CLASSES;
    let mistakes = metrics.mistakes().into_iter().take(if numbered { LISTED_MISTAKES } else { 0 });
    let lede = format!(
        "{} with {}, right on {} of {}.",
        counted(model.rules().len() as f64, "rule"),
        counted(model.conditions() as f64, "condition"),
        percent_text(metrics.accuracy),
        counted(metrics.rows, "row"),
    );
    Ok(render(&Report {
        target: &model.target().name,
        lede,
        rules: Rules::new(recounted),
        headlines: metrics.headlines(str::to_owned),
        classes: metrics.class_table(str::to_owned),
        matrix: if drawn { matrix(metrics) } else { Vec::new() },
        numbered,
        mistakes: mistakes
            .map(|(actual, predicted, rows)| (actual, predicted, rows_text(rows)))
            .collect(),
        cuts: cuts(recounted),
        rounds: rounds(model),
        diagram: Diagram::new(model, examples)?,
    }))
}

/// The rules and definitions of `model` with its own statistics, as a piece of a page such as a
/// notebook. Its styles reach nothing outside it.
pub fn fragment(model: &Model) -> String {
    render(&Rules::new(model))
}

fn render(template: &impl Template) -> String {
    template.render().expect("the templates only write text and numbers to a string")
}

fn matrix(metrics: &Metrics) -> Vec<(&str, Vec<Cell>)> {
    let rows = metrics.classes.iter().zip(&metrics.confusion).enumerate();
    rows.map(|(actual, (class, row))| {
        let cell = |(predicted, &rows): (usize, &f64)| Cell {
            rows: rows_text(rows),
            right: predicted == actual,
            strength: if rows > 0.0 { rows / class.rows } else { 0.0 },
        };
        (class.class.as_str(), row.iter().enumerate().map(cell).collect())
    })
    .collect()
}

fn cuts(model: &Model) -> Option<(String, Vec<CutRow>)> {
    let summary = model.summary();
    let rows = summary.cuts.iter().map(|cut| CutRow {
        at_least: cut.at_least,
        sensitivity: percent_text(cut.sensitivity),
        specificity: percent_text(cut.specificity),
        chosen: cut.chosen,
    });
    (!summary.cuts.is_empty()).then(|| (summary.rules[0].class.clone(), rows.collect()))
}

fn rounds(model: &Model) -> Vec<Round> {
    let most = model.rounds().iter().map(|round| round.conditions).max().unwrap_or(0).max(1);
    let round = |round: &mofn_core::RoundSummary| Round {
        rules: round.rules,
        conditions: round.conditions,
        constructed: round.constructed,
        kept: round.kept,
        width: 100.0 * round.conditions as f64 / most as f64,
    };
    model.rounds().iter().map(round).collect()
}
