//! What can go wrong in reading a table, and where.

use std::{fmt, io};

use mofn_core::{Hint, Message};

/// A row's place in its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The line of a text file on which the record starts, counted from 1.
    Line(usize),
    /// The row of a sheet or of typed data, counted from 1.
    Row(usize),
}

impl Place {
    pub(crate) fn number(self) -> usize {
        let (Self::Line(number) | Self::Row(number)) = self;
        number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// The kind of an [`Error`], with its particulars.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The bytes could not be had.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The options contradict each other or the table.
    #[error("{0}")]
    Options(Message),
    /// The file is not a well-formed table.
    #[error("{0}")]
    Malformed(Message),
    /// A cell does not fit its column, or could mean two things.
    #[error("{0}")]
    Cell(Message),
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{what} is past the limit of {limit}")]
    Limit {
        /// What was measured.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// A column is absent, or the columns do not make a table.
    #[error(transparent)]
    Table(#[from] mofn_core::Error),
}

/// A fault in a table, with as much as is known of where it is.
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    file: String,
    place: Option<Place>,
    column: Option<String>,
    fault: Fault,
}

impl Error {
    /// What is wrong.
    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }

    /// The row at fault.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The column at fault.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// Where and what it is, with the options that would help as hints.
    pub fn message(&self) -> Message {
        let Located { file, place, column, fault } = &*self.0;
        let parts = [
            (!file.is_empty()).then(|| file.clone()),
            place.map(|place| place.to_string()),
            column.as_ref().map(|name| format!("column {}", quote(name))),
        ];
        let problem = match fault {
            Fault::Options(words) | Fault::Malformed(words) | Fault::Cell(words) => words.clone(),
            other => other.to_string().into(),
        };
        match parts.into_iter().flatten().collect::<Vec<_>>().join(", ") {
            place if place.is_empty() => problem,
            place => Message::from(place) + ": " + problem,
        }
    }

    pub(crate) fn options(problem: impl Into<Message>) -> Self {
        Fault::Options(problem.into()).into()
    }

    pub(crate) fn malformed(problem: impl Into<Message>) -> Self {
        Fault::Malformed(problem.into()).into()
    }

    pub(crate) fn cell(place: Place, text: &str, problem: impl Into<Message>) -> Self {
        Self::from(Fault::Cell(Message::from(quote(text)) + " " + problem)).at(place)
    }

    pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit { Err(Fault::Limit { what, limit }.into()) } else { Ok(()) }
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    pub(crate) fn because(mut self, reason: String) -> Self {
        if let Fault::Cell(problem) = &mut self.0.fault {
            *problem = std::mem::take(problem) + format!(" ({reason})");
        }
        self
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.0.column = Some(name.to_owned());
        self
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        name.clone_into(&mut self.0.file);
        self
    }
}

impl<T: Into<Fault>> From<T> for Error {
    fn from(fault: T) -> Self {
        Self(Box::new(Located {
            file: String::new(),
            place: None,
            column: None,
            fault: fault.into(),
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {}

/// Fixed `words` in which `{option}` and `{option value}` are hints.
pub(crate) fn hinted(words: &'static str) -> Message {
    let add = |message: Message, (place, piece): (usize, &'static str)| match piece.split_once(' ')
    {
        _ if place % 2 == 0 => message + piece,
        Some((option, value)) => message + Hint::with(option, value),
        None => message + Hint::new(piece),
    };
    words.split(['{', '}']).enumerate().fold(Message::default(), add)
}

/// `text` in quotes, cut to a length that suits a message.
pub(crate) fn quote(text: &str) -> String {
    const MOST: usize = 60;
    match text.char_indices().nth(MOST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of `names`, in quotes.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 5;
    let shown: Vec<_> = names.iter().take(MOST).map(|name| quote(name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number of things, such as `1 row` or `2 rows`.
pub(crate) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Runs another library's decoder, which may panic on a damaged file.
#[cfg(any(feature = "excel", feature = "arrow"))]
pub(crate) fn guarded<T>(decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode));
    caught.unwrap_or_else(|_| Err(Error::malformed("the file is damaged")))
}
