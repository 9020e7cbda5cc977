//! The libraries' errors and notes, in Python's terms.

use std::fmt::Display;

use mofn::{Hint, LearnError, Message, Note, OptionError};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// An exception on its way out. Any library's error becomes one with `?`.
pub struct Failure(pub PyErr);

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any: &dyn std::error::Error = &error;
        let option = match any.downcast_ref() {
            Some(LearnError::Option(error)) => Some(error),
            _ => any.downcast_ref::<OptionError>(),
        };
        Self(match option {
            // `from` is a keyword in Python.
            Some(error) if error.option == "from" => refusal("from_rules", &error.problem),
            _ => PyValueError::new_err(match any.downcast_ref::<mofn_io::Error>() {
                Some(error) => respelled(&error.message()),
                None => error.to_string(),
            }),
        })
    }
}

/// A learner's note, with its options spelt as parameters.
pub fn spelled(note: &Note) -> String {
    note.text(|option, value| format!("{option}={value:?}"))
}

/// The exception for a parameter's value.
pub fn refusal(parameter: &str, problem: impl Display) -> PyErr {
    PyValueError::new_err(format!("{parameter}: {problem}"))
}

/// `message` with its hints as parameters: `any_case=[...]`, `decimal="comma"` and so on.
pub fn respelled(message: &Message) -> String {
    message.spelled(|Hint { option, value }| match (option.replace('-', "_"), value) {
        (name, Some(value)) => format!("{name}={value:?}"),
        (name, None) => match option {
            "target" => "y".to_owned(),
            "group" | "time" | "by" => name,
            _ => format!("{name}=[...]"),
        },
    })
}
