//! Learning from a frame.

use mofn::{Contribution, Learner};
use mofn_io::Columns;
use pyo3::prelude::*;

use crate::message::{Failure, respelled, spelled};
use crate::model::Model;
use crate::options::{Frame, Parameters};
use crate::work;

/// A model, and in words how it came about.
#[pyclass(frozen, get_all, module = "mofn._native")]
pub struct Learned {
    model: Py<Model>,
    notes: Vec<String>,
    trace: String,
    revision: Option<String>,
    /// Each column that the model uses, with its share of the contributions.
    contributions: Vec<(String, f64)>,
}

/// The learner that `parameters` describe, and how it reads the columns.
pub fn prepared(parameters: &Parameters<'_>) -> PyResult<(Learner, Columns)> {
    let learner = Learner::new(parameters.method()?).map_err(|error| Failure::from(error).0)?;
    let columns = parameters.columns()?.revising(learner.options().from.as_ref());
    Ok((learner, columns.map_err(|error| Failure::from(error).0)?))
}

/// Learns from `frame`, which holds the target and any weights as well.
#[pyfunction]
pub fn learn(py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> PyResult<Learned> {
    let ((learner, columns), input) = (prepared(&parameters)?, parameters.input(frame)?);
    let (read, contributions, learned) = work::run(py, parameters.threads()?, |observer| {
        let read = input.open()?.examples(&columns)?;
        let learned = learner.learn_observed(&read.examples, observer)?;
        Ok((read.notes, Contribution::of(&learned.model, &read.examples)?, learned))
    })?;
    let notes = read.iter().map(respelled).chain(learned.notes.iter().map(spelled));
    Ok(Learned {
        notes: notes.collect(),
        trace: learned.trace.to_string(),
        revision: learned.revision.map(|revision| revision.to_string()),
        contributions: contributions.into_iter().map(|part| (part.column, part.share)).collect(),
        model: Py::new(py, Model(learned.model))?,
    })
}
