//! How a column's cells are read.

use serde::{Deserialize, Serialize};

/// The spellings that a column accepts. It is part of the model, so that prediction never guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// Labels match whatever their ASCII letter case, as is safe for words such as yes and no.
    pub any_case: bool,
}

impl Reading {
    /// Whether cells are read in the plain way.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// The form in which two spellings of one label are equal.
    pub fn key(&self, label: &str) -> String {
        if self.any_case { label.to_ascii_lowercase() } else { label.to_owned() }
    }
}
