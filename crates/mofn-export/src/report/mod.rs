//! A model as HTML, with no scripts and nothing to fetch. The templates escape all text.

mod card;
mod diagram;
mod drawing;
mod plots;
mod rules;

use askama::Template;
use mofn::{CrossValidation, Evaluation, Focus, Metrics};
use mofn_core::language::{counted, percent_text, rows_text};
use mofn_core::{Error, Examples, Model};

use diagram::Diagram;
use plots::Plot;
use rules::Rules;

/// The most classes whose names head the columns of the confusion matrix. More are numbered.
const NAMED_CLASSES: usize = 5;
/// The most classes whose confusion matrix is drawn.
const MATRIX_CLASSES: usize = 30;
/// How many of the worst cells are listed where the classes are numbered.
const LISTED_MISTAKES: usize = 12;
/// The gap between sensitivity and specificity from which accuracy is no fair summary.
const TILTED: f64 = 0.25;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    title: String,
    lede: String,
    rules: Rules,
    /// Which rows the figures come from, and whether they flatter the model.
    source: String,
    flatters: bool,
    headlines: Vec<[String; 4]>,
    plots: Vec<Plot>,
    /// The caption and the rows of each table of figures, with its header first.
    tables: Vec<(&'static str, Vec<Vec<String>>)>,
    two_classes: bool,
    /// Each actual class with its cells; empty where there are too many classes.
    matrix: Vec<(&'a str, Vec<Cell>)>,
    numbered: bool,
    mistakes: Vec<(&'a str, &'a str, String)>,
    /// Each column with its share of the contributions, and that as a percentage of the greatest.
    contributions: Vec<(&'a str, String, f64)>,
    rounds: Vec<Round>,
    diagram: Option<Diagram>,
}

struct Cell {
    rows: String,
    right: bool,
    /// Its share of its row, from 0 to 1.
    strength: f64,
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
    report_with(model, examples, Focus::default(), None)
}

/// The same, with what `focus` asks for. If the way in which the model was learned has been
/// `validated` on these examples, the figures are those of that cross-validation.
pub fn report_with(
    model: &Model,
    examples: &Examples,
    focus: Focus<'_>,
    validated: Option<&CrossValidation>,
) -> Result<String, Error> {
    let evaluation = Evaluation::focused(model, examples, Focus { contributions: true, ..focus })?;
    let Evaluation { metrics: own, recounted, training_rows, .. } = &evaluation;
    let metrics = validated.map_or(own, |validated| &validated.metrics);
    let numbered = metrics.classes.len() > NAMED_CLASSES;
    let drawn = metrics.classes.len() <= MATRIX_CLASSES;
    let mistakes = metrics.mistakes().into_iter().take(if numbered { LISTED_MISTAKES } else { 0 });
    let rows = counted(metrics.rows, "row");
    let (which, source) = match validated {
        Some(validated) => (
            format!("In cross-validation on {rows}"),
            format!(
                "These figures are cross-validated. The model was learned afresh in each of {} folds, and each row was predicted by a model that had not seen it. They estimate how the model above will do on new rows like these.",
                validated.folds
            ),
        ),
        None if *training_rows => (
            format!("On its {} training rows", rows_text(metrics.rows)),
            "These are the training rows: the model's statistics were counted on this very table. Expect less on new rows. A second table, or cross-validation, gives honest figures.".to_owned(),
        ),
        None if model.statistics().is_some() => (
            format!("On {rows} of another table than it learned from"),
            "These are not the training rows: the model's statistics were counted on another table. The figures hold for new rows, provided that the two tables share no case.".to_owned(),
        ),
        None => (
            format!("On {rows}"),
            "The rules were given as text, so they have no probabilities of their own, and nothing says whether these were their training rows. If they were, expect less on new rows.".to_owned(),
        ),
    };
    let rules = Rules::new(if model.statistics().is_some() { model } else { recounted }, recounted);
    let contributions =
        if metrics.contributions.is_empty() { own } else { metrics }.contributions.iter();
    let most = contributions.clone().map(|part| part.share).fold(0.0, f64::max);
    let contributions = contributions.filter(|_| most > 0.0 && own.contributions.len() > 1);
    let tables = [
        ("Each part of the table", metrics.part_table(str::to_owned)),
        ("Each choice of cut", printed(metrics.cut_table())),
        ("Predicted against observed", metrics.calibration_table()),
        ("Each class", metrics.class_table(str::to_owned)),
    ];
    Ok(render(&Report {
        title: format!("{} for {}", rules.kind(), model.target().name),
        lede: format!("{which}, {}.", outcome(metrics)),
        // The rounds are those of the rules, which a score has replaced.
        rounds: if rules.has_list() { rounds(model) } else { Vec::new() },
        rules,
        source,
        flatters: *training_rows && validated.is_none(),
        headlines: metrics.headlines(str::to_owned),
        plots: Plot::all(metrics),
        tables: tables.into_iter().filter(|(_, rows)| rows.len() > 1).collect(),
        two_classes: metrics.positive.is_some(),
        matrix: if drawn { matrix(metrics) } else { Vec::new() },
        numbered,
        mistakes: mistakes
            .map(|(actual, predicted, rows)| (actual, predicted, rows_text(rows)))
            .collect(),
        contributions: contributions
            .map(|part| (&*part.column, percent_text(part.share), 100.0 * part.share / most))
            .collect(),
        diagram: Diagram::new(model, examples, own)?,
    }))
}

/// The rules and definitions of `model` with its own statistics, as a piece of a page such as a
/// notebook. Its styles reach nothing outside it.
pub fn fragment(model: &Model) -> String {
    render(&Rules::new(model, model))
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

/// How the model does, in a few words.
fn outcome(metrics: &Metrics) -> String {
    let auc = metrics.auc.map(|auc| format!(", with an AUC of {auc:.2}")).unwrap_or_default();
    let found =
        metrics.detection.as_ref().and_then(|found| Some((found.sensitivity?, found.flagged)));
    // A cut that was placed for screening gives up accuracy on purpose.
    let tilt = metrics.detection.as_ref().and_then(|d| Some(d.sensitivity? - d.specificity?));
    let is_search = metrics.has_rare_class() || tilt.is_some_and(|tilt| tilt.abs() > TILTED);
    match found.zip(metrics.positive.as_ref()).filter(|_| is_search) {
        Some(((found, flagged), class)) => {
            let [found, flagged] = [found, flagged].map(percent_text);
            format!("it flags {flagged} and finds {found} of the class “{class}”{auc}")
        }
        None => format!("it gets {} right{auc}", percent_text(metrics.accuracy)),
    }
}

/// A table of figures with the signs of print.
fn printed(rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let cell = |cell: String| rules::bare(&cell).replace("<-", "←");
    rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect()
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
    // One round is no story.
    model.rounds().iter().filter(|_| model.rounds().len() > 1).map(round).collect()
}
