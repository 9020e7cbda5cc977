//! What can be wrong with a table or a model.

use std::fmt;

/// A fault in a table, a model or the way they are put together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A column that is needed is absent.
    #[error("there is no column {name:?}{nearest}")]
    NoSuchColumn {
        /// The name that was asked for.
        name: String,
        /// The closest name that exists.
        nearest: Nearest,
    },
    /// A class that was named is not among the target's.
    #[error("there is no class {name:?}{nearest}")]
    NoSuchClass {
        /// The label that was asked for.
        name: String,
        /// The closest label that exists.
        nearest: Nearest,
    },
    /// Two attributes share a name.
    #[error("the name {0:?} is used twice")]
    DuplicateName(String),
    /// A column does not fit its attribute, its table or the model.
    #[error("column {name:?} {problem}")]
    Column {
        /// The column's name.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A row's weight or frequency is not allowed.
    #[error("row {row} has {kind} {value}; it must be {expected}")]
    Weight {
        /// The row, counted from 1.
        row: usize,
        /// `weight` or `frequency`.
        kind: &'static str,
        /// The offending number.
        value: f64,
        /// What is allowed.
        expected: &'static str,
    },
    /// No row has both a class and a weight above zero.
    #[error("there are no labelled rows")]
    NoExamples,
    /// An input is past one of the [`limits`](crate::limits).
    #[error("there are {found} {what}, and the limit is {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many are allowed.
        limit: usize,
    },
    /// A selector, definition, rule or statistic does not fit the rest of its model.
    #[error("{place}: {problem}")]
    Invalid {
        /// The rule or attribute at fault.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A saved model cannot be opened.
    #[error("{0}")]
    ModelFile(String),
    /// An exact cover has outgrown its budget, as it does on a large table with noise.
    #[error(
        "the exact cover of class {class:?} is still incomplete after {rules} rules, and has used up its budget of work; the table is too large and noisy for exact learning, so leave that option out"
    )]
    NoExactCover {
        /// The class being covered.
        class: String,
        /// The rules found so far.
        rules: usize,
    },
    /// The observer asked for the work to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// The error for a column `name` that is not among `known`.
    pub fn no_such_column<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::NoSuchColumn { name: name.to_owned(), nearest: Nearest::among(name, known) }
    }

    pub(crate) fn column(name: &str, problem: impl Into<String>) -> Self {
        Self::Column { name: name.to_owned(), problem: problem.into() }
    }

    /// The error for a `part` of a model or of its input that does not fit the rest.
    pub fn invalid(place: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid { place: place.into(), problem: problem.into() }
    }

    /// Refuses `found` things of a kind when that is more than `limit`.
    pub fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit { Err(Self::Limit { what, found, limit }) } else { Ok(()) }
    }
}

/// The name that a misspelt one probably meant. It prints as the tail of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nearest(pub Option<String>);

impl Nearest {
    /// Jaro-Winkler similarity below which a suggestion is more confusing than helpful.
    const ALIKE: f64 = 0.75;

    /// The closest of `known` to `name`, if any is close.
    pub fn among<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Similarity takes quadratic time, and no one mistypes more than the start of a long name.
        let start = |text: &str| text.chars().take(200).collect::<String>().to_lowercase();
        let name = start(name);
        let scored = known.into_iter().map(|k| (strsim::jaro_winkler(&name, &start(k)), k));
        let best = scored.filter(|(s, _)| *s >= Self::ALIKE).min_by(|a, b| b.0.total_cmp(&a.0));
        Self(best.map(|(_, k)| k.to_owned()))
    }
}

impl fmt::Display for Nearest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |name| write!(f, "; did you mean {name:?}?"))
    }
}
