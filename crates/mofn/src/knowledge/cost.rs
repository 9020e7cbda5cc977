//! Leaving out the columns that do not pay for being measured.

use mofn_core::{Attribute, Error, Examples, Model};
use mofn_space::Scoring;

use crate::{Evaluation, LearnError, Learned, Note};

/// The cost at which a column must account for half of the information in the target.
const HALF: f64 = 1000.0;

fn cost(column: &Attribute) -> f64 {
    column.knowledge.cost.unwrap_or(0.0)
}

/// Calls `learn` with the names of the columns to do without: none at first, and then each column
/// with a cost that the model uses, the dearest first. Those of the `given` rules stay.
pub(crate) fn thrifty(
    examples: &Examples,
    given: Option<&Model>,
    scoring: &Scoring,
    learn: impl Fn(&[String]) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    let mut best = learn(&[])?;
    let mut open: Vec<Attribute> = (best.model.schema().inputs().chain(best.model.unused()))
        .filter(|column| cost(column) > 0.0 && !column.knowledge.required)
        .filter(|column| given.is_none_or(|given| !uses(given, column)))
        .cloned()
        .collect();
    open.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    let (mut left_out, mut notes) = (Vec::new(), Vec::new());
    for (place, column) in open.iter().enumerate() {
        if !uses(&best.model, column) {
            continue;
        }
        // Nothing that costs as much may take its place.
        let rivals = open.iter().enumerate().filter(|&(other, rival)| {
            other == place || (cost(rival) >= cost(column) && !uses(&best.model, rival))
        });
        let mut without = left_out.clone();
        without.extend(rivals.map(|(_, rival)| rival.name.clone()));
        let cheaper = match learn(&without) {
            // A demand cannot be met without it.
            Err(LearnError::Option(_)) => continue,
            learned => learned?,
        };
        if !pays(&best.model, &cheaper.model, 0.0, examples, scoring)? {
            (best, left_out) = (cheaper, without);
            notes.push(column.name.clone());
        }
    }
    best.notes.extend((!notes.is_empty()).then_some(Note::TooDear(notes)));
    Ok(best)
}

fn uses(model: &Model, column: &Attribute) -> bool {
    super::required::uses(model, &column.name)
}

/// Whether `model` beats a `cheaper` one by more than the costs of its columns, and a `further` share
/// of the information in the target.
pub(crate) fn pays(
    model: &Model,
    cheaper: &Model,
    further: f64,
    examples: &Examples,
    scoring: &Scoring,
) -> Result<bool, Error> {
    // The nats for each row that a model leaves unexplained, takes to state, and owes for its columns.
    let burden = |model: &Model, further: f64| {
        let metrics = Evaluation::new(model, examples)?.metrics;
        let columns = model.schema().inputs().filter(|column| uses(model, column));
        let shares: f64 = columns.map(|column| cost(column) / (cost(column) + HALF)).sum();
        Ok::<_, Error>(
            metrics.log_loss.unwrap_or(metrics.baseline_log_loss)
                + scoring.card_condition * model.conditions() as f64 / metrics.effective_rows
                + (shares + further) * metrics.baseline_log_loss,
        )
    };
    Ok(burden(model, further)? < burden(cheaper, 0.0)?)
}
