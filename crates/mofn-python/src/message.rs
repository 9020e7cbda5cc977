//! The libraries' errors and notes, in Python's terms.

use std::fmt::Display;

use mofn::{LearnError, Note, OptionError};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// The parameters that messages about tables name by their flags.
const PARAMETERS: [&str; 8] =
    ["ignore", "nominal", "numeric", "ordinal", "any-case", "missing", "decimal", "dates"];
/// The values that may follow such a flag.
const VALUES: [&str; 4] = ["point", "comma", "day-first", "month-first"];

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
            _ => PyValueError::new_err(respelled(&error.to_string())),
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

/// `message` with `--any-case` as `any_case=`, and so on. The user's text, in quotes, is left alone.
pub fn respelled(message: &str) -> String {
    let message = message.replace("choose another --target, or pass it to", "or pass its name to");
    let (mut text, mut rest, mut quoted) = (String::new(), message.as_str(), false);
    while let Some(next) = rest.chars().next() {
        if let Some((name, after)) = word("--", &PARAMETERS, rest).filter(|_| !quoted) {
            let (value, after) = match word(" ", &VALUES, after) {
                Some((value, after)) => (format!("{value:?}"), after),
                None => ("[...]".to_owned(), after),
            };
            text += &format!("{}={value}", name.replace('-', "_"));
            rest = after;
            continue;
        }
        let escaped = quoted && (rest.starts_with("\\\"") || rest.starts_with("\\\\"));
        let (taken, after) = rest.split_at(if escaped { 2 } else { next.len_utf8() });
        quoted ^= next == '"';
        text += taken;
        rest = after;
    }
    text
}

/// The one of `words` with which `text` goes on after `prefix`, and the rest of `text`.
fn word<'a>(prefix: &str, words: &[&'a str], text: &'a str) -> Option<(&'a str, &'a str)> {
    let text = text.strip_prefix(prefix)?;
    words.iter().find_map(|&word| Some((word, text.strip_prefix(word)?)))
}
