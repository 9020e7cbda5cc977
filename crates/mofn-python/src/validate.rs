//! Evaluating and cross-validating.

use std::fmt::Display;

use mofn::{CrossValidation, Focus, Folds, LearnError, Learner, Note, Observer, Sizes};
use mofn_io::{Columns, Labelled};
use pyo3::prelude::*;
use serde::Serialize;

use crate::learn::prepared;
use crate::message::{Failure, respelled, spelled};
use crate::model::{Model, Noted};
use crate::options::{Frame, Parameters};
use crate::work;

/// A result as JSON, and as text.
pub type Figures = (String, String);

pub fn figures(result: &(impl Serialize + Display)) -> PyResult<Figures> {
    let json = serde_json::to_string(result).map_err(|error| Failure::from(error).0)?;
    Ok((json, result.to_string()))
}

/// What is to be measured, in a form that can leave the GIL.
pub struct Asked {
    positive: Option<String>,
    contributions: bool,
}

impl Asked {
    pub fn new(parameters: &Parameters<'_>) -> PyResult<Self> {
        let contributions = parameters.get("contributions")?.unwrap_or_default();
        Ok(Self { positive: parameters.get("positive")?, contributions })
    }

    pub fn focus<'a>(&'a self, read: &'a Labelled) -> Focus<'a> {
        let by = read.parts.as_ref().map(|(names, parts)| (&names[..], &parts[..]));
        let (positive, groups) = (self.positive.as_deref(), read.groups.as_deref());
        Focus { positive, by, groups, contributions: self.contributions }
    }
}

/// What `mofn crossval` prints, with `--json` and without.
#[pyfunction]
pub fn crossval(py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Figures> {
    if parameters.get("sizes")?.unwrap_or_default() {
        let (sizes, notes) = folded(py, frame, &parameters, |learner, _, folds, _, observer| {
            let sizes = Sizes::new(learner, folds, observer)?;
            Ok((sizes.given.notes.clone(), sizes))
        })?;
        return Ok((figures(&sizes)?, notes));
    }
    let (found, notes) = folded(py, frame, &parameters, |learner, _, folds, focus, observer| {
        let found = CrossValidation::focused(learner, folds, focus, observer)?;
        Ok((found.notes.clone(), found))
    })?;
    Ok((figures(&found)?, notes))
}

/// The HTML report on `model`, which was learned from `frame`, with cross-validated figures.
#[pyfunction]
pub fn validated_report(
    py: Python<'_>,
    model: &Model,
    frame: Frame,
    parameters: Parameters<'_>,
) -> Noted<String> {
    folded(py, frame, &parameters, |learner, read, folds, focus, observer| {
        let found = CrossValidation::of_model(&model.0, learner, folds, focus, observer)?;
        let page = mofn_export::report_with(&model.0, &read.examples, focus, Some(&found))?;
        Ok((found.notes, page))
    })
}

/// Reads `frame` to learn from, and applies `work` to its folds.
fn folded<T: Send>(
    py: Python<'_>,
    frame: Frame,
    parameters: &Parameters<'_>,
    work: impl FnOnce(
        &Learner,
        &Labelled,
        &Folds<'_>,
        Focus<'_>,
        &dyn Observer,
    ) -> Result<(Vec<Note>, T), LearnError>
    + Send,
) -> Noted<T> {
    let (learner, columns) = prepared(parameters)?;
    let columns = Columns { group_by_identifiers: columns.time.is_none(), ..columns };
    let (input, asked, count) =
        (parameters.input(frame)?, Asked::new(parameters)?, parameters.get("folds")?);
    work::run(py, parameters.threads()?, |observer| {
        let read = input.open()?.examples(&columns)?;
        let (examples, groups) = (&read.examples, read.groups.as_deref());
        let folds = match &read.times {
            Some(times) => Folds::in_time(examples, count, times, groups)?,
            None => Folds::new(examples, count, groups, learner.options().seed)?,
        };
        let (mut notes, done) = work(&learner, &read, &folds, asked.focus(&read), observer)?;
        notes.extend(Note::repeats(examples).filter(|_| groups.is_none() && !folds.are_in_time()));
        Ok((done, read.notes.iter().map(respelled).chain(notes.iter().map(spelled)).collect()))
    })
}
