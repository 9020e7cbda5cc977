//! Reading the column of classes.

use mofn_core::{Attribute, Domain, Message, Model};

use super::identifiers::{DISTINCT, ENOUGH};
use super::infer::{Inference, Outcome};
use crate::block::Declared;
use crate::cell::{Meaning, number};
use crate::error::{hinted, list, quote};
use crate::gather::{ColumnBuilder, Known};
use crate::{Error, Fault};

/// A target of numbers with more classes than this may be a measurement.
const MANY_CLASSES: usize = 20;
/// It is one, if its numbers are not whole or its classes have fewer rows than this on average.
const ROWS_PER_CLASS: usize = 5;
/// The words for a missing value that also name real classes, such as North America or no disease.
const ALSO_CLASSES: &[&str] =
    &["na", "n/a", "n.a.", "n.a", "nat", "none", "nil", "missing", "-", "--", "---", "–", "—"];
/// The classes beside which, as beside numbers, those words are no class.
const TRUTHS: [&str; 4] = ["true", "false", "yes", "no"];

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The column's words for a missing value, and its other spellings. An empty cell is in neither.
fn spellings(cells: &ColumnBuilder, missing: &[String]) -> (Vec<String>, Vec<String>) {
    let mut texts: Vec<String> = cells.texts().map(Into::into).collect();
    texts.retain(|text| !matches!(text.as_str(), "" | "?") && !missing.contains(text));
    texts.sort_unstable();
    texts.dedup();
    // In lower case it is a level, as it is among numbers. `None` is Python's null.
    texts.into_iter().partition(|text| text != "none" && Meaning::of(text, &[]) == Meaning::Missing)
}

/// Reads a target as `model` does, so that its classes keep the model's spelling.
pub(super) fn classes_of(
    model: &Model,
    mut cells: ColumnBuilder,
    missing: &[String],
) -> Result<Outcome, Error> {
    let target = model.target();
    let (mut words, _) = spellings(&cells, missing);
    words.retain(|word| target.class(word).is_err());
    cells.treat_as_missing(words);
    let (read, _) = Known::new(&target.classes, &target.reading, false).read(cells)?;
    let attribute = Attribute {
        reading: read.reading,
        ..Attribute::new(&target.name, Domain::Nominal(read.labels))
    };
    Ok(Outcome::Kept(attribute.into(), read.column))
}

impl Inference<'_> {
    /// Whether the caller or the file says that the target's cells are categories.
    fn is_declared(&self) -> bool {
        self.options.given.is_some() || matches!(self.field.declared, Declared::Nominal(_))
    }

    /// Takes `NA` and the like for no label, where they cannot well be a class.
    pub(super) fn find_unlabelled(&mut self, cells: &mut ColumnBuilder) {
        let (words, classes) = spellings(cells, &self.context.hints.missing);
        if self.is_declared() || classes.is_empty() {
            return;
        }
        let coded = classes.iter().all(|c| number::read(c).is_some() || is_among(c, &TRUTHS));
        // Without them a lone class would leave nothing to learn.
        let (doubtful, absent): (Vec<_>, Vec<_>) = words
            .into_iter()
            .partition(|word| classes.len() == 1 || (!coded && is_among(word, ALSO_CLASSES)));
        if !doubtful.is_empty() {
            let words = list(&doubtful);
            self.note(
                Message::from("has ")
                    + words
                    + hinted(
                        " among its classes; if such rows have no label, name that in {missing}",
                    ),
            );
        }
        cells.treat_as_missing(absent);
    }

    /// Refuses a measurement, and a last column that is plainly not what the user wants predicted.
    pub(super) fn check_classes(&self, labels: &[String]) -> Result<(), Error> {
        let (rows, context) = (self.context.rows, self.context);
        let refuse =
            |problem: String, fix| Err(Fault::Cell(Message::from(problem) + hinted(fix)).into());
        let numbers: Vec<f64> = labels
            .iter()
            .filter_map(|l| number::read(l).and_then(|v| v.first.or(v.second)))
            .collect();
        let thin = !context.aggregated && rows < ROWS_PER_CLASS * labels.len();
        let measured = thin
            || numbers.len() > mofn_core::limits::CLASSES
            || numbers.iter().any(|n| n.fract() != 0.0);
        if !self.is_declared() && numbers.len() > MANY_CLASSES && measured {
            return refuse(
                format!(
                    "the target has {} different numbers, but mofn is a classifier: it predicts classes, not \
                 quantities",
                    numbers.len()
                ),
                ". Group the numbers into bands, choose another {target}, or pass it to {nominal}",
            );
        }
        let distinct = rows >= ENOUGH && labels.len() as f64 >= DISTINCT * rows as f64;
        let found = match labels {
            // With one input, no other column could have been meant.
            _ if context.target_is_named || context.inputs < 2 || self.is_declared() => {
                return Ok(());
            }
            [] => "it is empty".to_owned(),
            [only] => format!("its only value is {}", quote(only)),
            _ if distinct && thin => "nearly every row differs".to_owned(),
            _ => return Ok(()),
        };
        refuse(
            format!("this last column is taken as the target, but {found}"),
            "; name the column to predict with {target}",
        )
    }
}
