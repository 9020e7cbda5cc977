//! Errors and notes that recommend an option, which each front end spells in its own way.

use std::fmt;
use std::ops::Add;

/// An option that a message recommends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint {
    /// Its name on the command line, without the dashes.
    pub option: &'static str,
    /// The value to give it, where the message can tell.
    pub value: Option<&'static str>,
}

impl Hint {
    /// A hint at `option`.
    pub const fn new(option: &'static str) -> Self {
        Self { option, value: None }
    }

    /// A hint to give `option` this value.
    pub const fn with(option: &'static str, value: &'static str) -> Self {
        Self { option, value: Some(value) }
    }
}

/// As it is typed on the command line.
impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.option)?;
        self.value.map_or(Ok(()), |value| write!(f, " {value}"))
    }
}

/// Words with [hints](Hint) among them. `+` appends either.
///
/// ```
/// use mofn_core::{Hint, Message};
///
/// let message = Message::from("pass ") + Hint::with("decimal", "comma") + ", or correct it";
/// assert_eq!(message.to_string(), "pass --decimal comma, or correct it");
/// let python = message.spelled(|hint| format!("{}={:?}", hint.option, hint.value.unwrap()));
/// assert_eq!(python, "pass decimal=\"comma\", or correct it");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    words: String,
    /// Each with the byte of `words` before which it stands.
    hints: Vec<(usize, Hint)>,
}

impl Message {
    /// The options that it recommends.
    pub fn hints(&self) -> impl Iterator<Item = Hint> {
        self.hints.iter().map(|&(_, hint)| hint)
    }

    /// Its text, with each hint as `spell` writes it.
    pub fn spelled(&self, spell: impl Fn(Hint) -> String) -> String {
        let mut text = self.words.clone();
        self.hints.iter().rev().for_each(|&(at, hint)| text.insert_str(at, &spell(hint)));
        text
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|hint| hint.to_string()))
    }
}

impl From<String> for Message {
    fn from(words: String) -> Self {
        Self { words, hints: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<Hint> for Message {
    fn from(hint: Hint) -> Self {
        Self { words: String::new(), hints: vec![(0, hint)] }
    }
}

impl<T: Into<Self>> Add<T> for Message {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        let (more, end) = (more.into(), self.words.len());
        self.hints.extend(more.hints.into_iter().map(|(at, hint)| (end + at, hint)));
        self.words.push_str(&more.words);
        self
    }
}
