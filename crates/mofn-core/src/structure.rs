//! What a column's values are made of, beyond their type.

use serde::{Deserialize, Serialize};

use crate::{Attribute, Domain, Matcher};

/// How the values of a column relate to one another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Structure {
    /// Ordinal labels of which the first follows the last, so that a range may wrap.
    Cycle,
    /// Dates that give the order of the events. New rows come later, so no rule cuts them.
    Timeline,
    /// Codes such as `I21.4`, whose first characters name ever smaller groups.
    Prefixes,
    /// Labels in groups, which may have groups of their own.
    Tree(Vec<Node>),
    /// Sets of items, with this between them.
    Set(String),
    /// Sets as programs write them: `['a', 'b']`, `["a","b"]` or `{a,b}`.
    List,
}

/// A group of a [`Structure::Tree`] or, with no members, one of its labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// The label, or the name of the group.
    pub label: String,
    /// What is in the group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Node>,
}

impl Node {
    /// The nodes so many steps below it, and the labels that lie higher than that.
    pub(crate) fn at_depth(&self, depth: u8) -> Vec<&Self> {
        if depth == 0 || self.members.is_empty() {
            return vec![self];
        }
        self.members.iter().flat_map(|member| member.at_depth(depth - 1)).collect()
    }

    /// The labels under it.
    pub(crate) fn leaves(&self) -> Vec<&str> {
        self.at_depth(u8::MAX).into_iter().map(|leaf| leaf.label.as_str()).collect()
    }

    /// The group called `name` among `nodes` or below them.
    pub(crate) fn group<'a>(nodes: &'a [Self], name: &str) -> Option<&'a Self> {
        let mut groups = nodes.iter().filter(|node| !node.members.is_empty());
        groups.find_map(|g| if g.label == name { Some(g) } else { Self::group(&g.members, name) })
    }
}

impl Structure {
    /// What is trimmed from both ends of a [`List`](Self::List).
    pub const BRACKETS: &str = "[]{} ";
    /// What stands for a bare comma in a [`List`](Self::List), once it has a comma at each end.
    pub const QUOTED_COMMAS: [&str; 4] = [",'", "',", ",\"", "\","];

    /// Whether a column of `domain` can have it.
    pub(crate) fn suits(&self, domain: &Domain) -> bool {
        match self {
            Self::Cycle => matches!(domain, Domain::Ordinal(_)),
            Self::Timeline => *domain == Domain::Date,
            Self::Set(separator) if separator.is_empty() => false,
            _ => matches!(domain, Domain::Nominal(_)),
        }
    }

    /// The labels of a tree.
    pub fn leaves(&self) -> Vec<&str> {
        if let Self::Tree(top) = self {
            top.iter().flat_map(Node::leaves).collect()
        } else {
            Vec::new()
        }
    }

    /// Whether `labels` look like codes that may share prefixes: many, and nearly all with a digit.
    pub fn are_codes(labels: &[String]) -> bool {
        const MANY: usize = 20;
        let coded = labels.iter().filter(|label| label.bytes().any(|byte| byte.is_ascii_digit()));
        labels.len() >= MANY && 10 * coded.count() >= 9 * labels.len()
    }
}

impl Attribute {
    /// How many values it has, if they form a cycle.
    pub fn cycle(&self) -> Option<u32> {
        let size = self.domain.size().filter(|_| self.reading.structure == Some(Structure::Cycle));
        size.map(|size| size as u32)
    }

    /// Those of its labels that its tree lacks, if it has a tree.
    pub fn outside_tree(&self) -> Vec<&str> {
        let Some(tree @ Structure::Tree(_)) = &self.reading.structure else { return Vec::new() };
        let leaves: Vec<String> = tree.leaves().into_iter().map(str::to_owned).collect();
        let matcher = Matcher::new(&leaves, &self.reading);
        let labels = self.domain.labels().unwrap_or_default().iter().map(String::as_str);
        labels.filter(|label| matcher.place(label).is_none()).collect()
    }

    /// The first and the last of each run of neighbours among the rising `values` of a cycle. A run
    /// that wraps comes last.
    pub fn arcs(&self, values: &[u32]) -> Option<Vec<(u32, u32)>> {
        let (size, runs) = (self.cycle()?, values.chunk_by(|a, b| a + 1 == *b));
        let mut arcs: Vec<_> = runs.map(|run| (run[0], run[run.len() - 1])).collect();
        if let [(0, end), .., (_, last)] = &mut arcs[..]
            && *last + 1 == size
        {
            *last = *end;
            arcs.remove(0);
        }
        Some(arcs)
    }
}
