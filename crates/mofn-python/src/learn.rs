//! Learning from a frame.

use mofn::{Learner, Note};
use pyo3::prelude::*;

use crate::message::{Failure, respelled};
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
}

/// Learns from `frame`, which holds the target and any weights as well.
#[pyfunction]
pub fn learn(py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> PyResult<Learned> {
    let learner = Learner::new(parameters.method()?).map_err(|error| Failure::from(error).0)?;
    let columns = parameters.columns()?.revising(learner.options().from.as_ref());
    let columns = columns.map_err(|error| Failure::from(error).0)?;
    let input = parameters.input(frame)?;
    let (read, learned) = work::run(py, parameters.threads()?, |observer| {
        let read = input.open()?.examples(&columns)?;
        Ok((read.notes, learner.learn_observed(&read.examples, observer)?))
    })?;
    let spelled = |note: &Note| note.text(|option, value| format!("{option}={value:?}"));
    let notes = read.iter().map(|note| respelled(note)).chain(learned.notes.iter().map(spelled));
    Ok(Learned {
        notes: notes.collect(),
        trace: learned.trace.to_string(),
        revision: learned.revision.map(|revision| revision.to_string()),
        model: Py::new(py, Model(learned.model))?,
    })
}
