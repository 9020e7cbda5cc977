//! The groups of a hierarchy: the first characters of a code, or the branches of a declared tree.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Derived, Lookup, plain};
use crate::{Attribute, Structure};

/// A level of a hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// The first so many characters of a label.
    Prefix(u8),
    /// The groups so many steps below the top of a [`Structure::Tree`], counted from 1.
    Depth(u8),
}

impl Level {
    pub(super) fn words(self) -> String {
        match self {
            Self::Prefix(1) => "first character".to_owned(),
            Self::Prefix(length) => format!("first {length} characters"),
            Self::Depth(1) => "group".to_owned(),
            Self::Depth(depth) => format!("level {depth} group"),
        }
    }

    /// Whether `column` has it.
    pub(super) fn is_in(self, column: &Attribute) -> bool {
        match (self, &column.reading.structure) {
            (Self::Prefix(1..), _) => column.domain.labels().is_some(),
            (Self::Depth(1..), Some(Structure::Tree(_))) => true,
            _ => false,
        }
    }

    /// Each leaf of the tree of `column` with its group, as [`Derived::plain`] spells them. A leaf
    /// above this level is a group by itself.
    pub fn members(self, column: &Attribute) -> Vec<(String, &str)> {
        let (Self::Depth(depth), Some(Structure::Tree(top))) = (self, &column.reading.structure)
        else {
            return Vec::new();
        };
        let groups = top.iter().flat_map(|node| node.at_depth(depth.saturating_sub(1)));
        let members = groups.flat_map(|group| group.leaves().into_iter().map(move |l| (l, group)));
        members
            .map(|(leaf, group)| (plain(column, &column.reading.key(leaf)), &*group.label))
            .collect()
    }

    /// What gives the group of a label of `column`. One that no tree holds is a group by itself.
    pub(super) fn grouping(self, column: &Attribute) -> impl Fn(&str) -> String {
        let members: HashMap<String, &str> = self.members(column).into_iter().collect();
        move |label| {
            let text = plain(column, &column.reading.key(label));
            match self {
                Self::Prefix(length) => text.chars().take(length.into()).collect(),
                Self::Depth(_) => members.get(&text).map_or(text, |&group| group.to_owned()),
            }
        }
    }

    /// The `known` groups, and then any others that `column` has.
    pub fn groups(self, column: &Attribute, known: &[String]) -> Vec<String> {
        let declared = self.members(column).into_iter().map(|(_, group)| group.to_owned());
        let grouping = self.grouping(column);
        let found = column.domain.labels().unwrap_or_default().iter().map(|label| grouping(label));
        let mut seen: IndexSet<String> = known.iter().map(|group| plain(column, group)).collect();
        let new = declared.chain(found).filter(|group| seen.insert(plain(column, group)));
        known.iter().cloned().chain(new).collect()
    }
}

pub(super) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Derived> {
    let (words, name) = phrase.split_once(" of ")?;
    let level = match words.split(' ').collect::<Vec<_>>()[..] {
        ["first", "character" | "letter" | "digit"] => Level::Prefix(1),
        ["first", length, "characters" | "letters" | "digits"] => {
            Level::Prefix(length.parse().ok()?)
        }
        ["group"] => Level::Depth(1),
        ["level", depth, "group"] => Level::Depth(depth.parse().ok()?),
        _ => return None,
    };
    let (id, column) = find(name)?;
    let declared = level.members(column).into_iter().map(|(_, group)| group.to_owned());
    Some(Derived::Group(level, id, declared.collect::<IndexSet<_>>().into_iter().collect()))
}
