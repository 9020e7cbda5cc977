//! What a column's values are made of, beyond their type.

use serde::{Deserialize, Serialize};

use crate::{Attribute, Domain};

/// How the values of a column relate to one another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Structure {
    /// Ordinal labels of which the first follows the last, so that a range may wrap.
    Cycle,
    /// Dates that give the order of the events. New rows come later, so no rule cuts them.
    Timeline,
}

impl Structure {
    /// Whether a column of `domain` can have it.
    pub(crate) fn suits(&self, domain: &Domain) -> bool {
        match self {
            Self::Cycle => matches!(domain, Domain::Ordinal(_)),
            Self::Timeline => *domain == Domain::Date,
        }
    }
}

impl Attribute {
    /// How many values it has, if they form a cycle.
    pub fn cycle(&self) -> Option<u32> {
        let size = self.domain.size().filter(|_| self.reading.structure == Some(Structure::Cycle));
        size.map(|size| size as u32)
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
