//! Class-patterns: symmetry classes, and the counting attributes that stand for them.

use mofn_core::{AttributeId, Definition, Selector};
use mofn_space::Space;

use super::DEFAULT_SIGNIFICANCE;
use super::check::Check;
use super::symmetry::{self, Symmetry, SymmetryClass};
use crate::{Hypothesis, Operator, Proposal};

/// Replaces each maximal symmetry class of two-valued attributes by a count.
///
/// Symmetries join strongest first, and only if the count leaves no more examples contradicting one
/// another. Of two attributes that are equal, or opposite, on every example, one is retired.
#[derive(Clone, Copy, Debug)]
pub struct ClassPatterns {
    /// The share of the examples that must show a symmetry.
    pub significance: f64,
    /// Where symmetries are looked for.
    pub evidence: Evidence,
}

/// Where symmetries are looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Evidence {
    /// In pairs of rules: XOR, equivalence and exchange patterns.
    #[default]
    Rules,
    /// In pairs of examples, which needs a table that fills much of its space.
    Data,
}

impl std::str::FromStr for Evidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "rules" => Ok(Self::Rules),
            "data" => Ok(Self::Data),
            _ => Err(format!("{text:?} is neither rules nor data")),
        }
    }
}

impl Default for ClassPatterns {
    fn default() -> Self {
        Self { significance: DEFAULT_SIGNIFICANCE, evidence: Evidence::default() }
    }
}

impl Operator for ClassPatterns {
    fn name(&self) -> &str {
        "class-patterns"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        if collapse_twins(space, &mut proposal) {
            return proposal;
        }
        let mut symmetries = match self.evidence {
            Evidence::Rules => symmetry::in_rules(space, &hypothesis.heaviest_rules()),
            Evidence::Data => symmetry::in_data(space, Check::budget(space)),
        };
        symmetries.retain(|symmetry| symmetry.support >= self.significance);
        symmetries.truncate(Check::budget(space));

        let mut check = Check::new(space);
        let classes = symmetry::classes(&symmetries, |symmetry, a, b, joined| {
            let sound = !hypothesis.observer.cancelled()
                && check.attempt(|signatures| {
                    signatures.remove(a[0].0, &count(space, a));
                    signatures.remove(b[0].0, &count(space, b));
                    signatures.add(joined[0].0, &count(space, joined));
                });
            if sound {
                proposal.note(describe(space, symmetry), symmetry.support.min(1.0));
            }
            sound
        });
        for class in classes {
            let items = symmetry::items(&class);
            let texts: Vec<String> =
                items.iter().map(|item| space.schema().selector_text(item)).collect();
            let within = symmetries
                .iter()
                .filter(|s| [s.pair.0, s.pair.1].iter().all(|id| class.iter().any(|m| m.0 == *id)));
            let support: f64 = within.map(|symmetry| symmetry.support).sum();
            proposal.note(
                format!("symmetry class of {}: {}", items.len(), texts.join(" ")),
                support.min(1.0),
            );
            class.iter().for_each(|member| proposal.retire(member.0));
            proposal.add("count", Definition::Count(items));
        }
        proposal
    }
}

/// At each position, how many members have their counted value; a lone member's own cells.
fn count(space: &Space, class: &SymmetryClass) -> Vec<f64> {
    let mut sums = space.cells(class[0].0);
    if class.len() > 1 {
        sums.fill(0.0);
        for item in symmetry::items(class) {
            space.rows(&item).iter().for_each(|position| sums[position] += 1.0);
        }
    }
    sums
}

fn describe(space: &Space, symmetry: &Symmetry) -> String {
    let [a, b] = [symmetry.pair.0, symmetry.pair.1].map(|id| space.schema().name_text(id));
    format!("symmetry of {a} and {}{b}", if symmetry.opposite { "not " } else { "" })
}

/// Retires each two-valued attribute that is equal or opposite to an earlier one on every example.
fn collapse_twins(space: &Space, proposal: &mut Proposal) -> bool {
    let mut seen = std::collections::HashMap::<_, AttributeId>::new();
    for id in space.attributes().filter(|&id| symmetry::is_binary(space, id)) {
        let mut split = [0, 1].map(|value| space.rows(&Selector::equals(id, value)));
        split.sort_by(|a, b| a.words().cmp(b.words()));
        let twin = *seen.entry(split).or_insert(id);
        if twin != id {
            let [kept, dropped] = [twin, id].map(|id| space.schema().name_text(id));
            proposal.note(format!("{dropped} is equal or opposite to {kept} on every row"), 1.0);
            proposal.retire(id);
        }
    }
    !proposal.retirements().is_empty()
}
