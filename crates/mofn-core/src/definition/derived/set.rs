//! The items of a set in a cell, such as `a|b|c`.

use super::{Derived, Lookup, halves, plain};
use crate::{Attribute, Structure};

impl Attribute {
    /// What stands between the items of its cells, if they are sets.
    pub fn separator(&self) -> Option<&str> {
        match &self.reading.structure {
            Some(Structure::Set(separator)) => Some(separator),
            _ => self.holds_lists().then_some(","),
        }
    }

    /// Whether its cells are sets in brackets.
    pub fn holds_lists(&self) -> bool {
        self.reading.structure == Some(Structure::List)
    }

    /// A label of a column of sets in its plain form, and without the brackets of a list.
    fn bare(&self, label: &str) -> String {
        let is_bracket = |c| self.holds_lists() && Structure::BRACKETS.contains(c);
        plain(self, &self.reading.key(label)).trim_matches(is_bracket).to_owned()
    }

    /// A label of a column of sets with a separator on each side of each item, and without a space
    /// beside one, or in a list a quote.
    fn fenced(&self, label: &str) -> String {
        let (text, mark) = (self.bare(label), self.separator().unwrap_or("|"));
        let tight = text.replace(&format!("{mark} "), mark).replace(&format!(" {mark}"), mark);
        let quoted = Structure::QUOTED_COMMAS.iter().filter(|_| self.holds_lists());
        quoted.fold(format!("{mark}{tight}{mark}"), |text, quoted| text.replace(quoted, mark))
    }

    /// The items of a label of a column of sets.
    pub fn items(&self, label: &str) -> Vec<String> {
        let (fenced, mark) = (self.fenced(label), self.separator().unwrap_or("|"));
        fenced.split(mark).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }
}

/// Whether a `label` of `column` has `item`.
pub(super) fn has(column: &Attribute, label: &str, item: &str) -> bool {
    let mark = column.separator().unwrap_or("|");
    column.fenced(label).contains(&format!("{mark}{}{mark}", plain(column, item)))
}

/// How many items a `label` of `column` has: one more than its separators, or none if it is `[]`.
pub(super) fn size(column: &Attribute, label: &str) -> usize {
    let text = column.bare(label);
    text.matches(column.separator().unwrap_or("|")).count() + usize::from(!text.is_empty())
}

/// Reads `tags has a` or `items in tags`.
pub(super) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Derived> {
    let has = |(name, item): (&str, &str)| Some(Derived::Has(find(name)?.0, item.to_owned()));
    let size = || Some(Derived::Size(find(phrase.strip_prefix("items in ")?)?.0));
    halves(phrase, " has ").find_map(has).or_else(size)
}
