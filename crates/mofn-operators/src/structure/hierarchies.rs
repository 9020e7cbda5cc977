//! The groups of a hierarchy: the paper's value-patterns, climbing a tree.

use mofn_core::{Attribute, AttributeId, Derived, Domain, Level, Structure};
use mofn_space::{Sides, Space};

use super::{Trial, classes, columns, offer, savings};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes the levels of each declared hierarchy, and the prefixes of codes such as `I21.4` where
/// they tell something about the class.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hierarchies;

/// The longest prefix, and the deepest level.
const DEEPEST: u8 = 16;
/// The most groups of a level. Each is counted in every scan.
const MOST_GROUPS: usize = 2048;
/// The most splits that a level makes before the next is tried.
const SPLITS: usize = 4;

impl Operator for Hierarchies {
    fn name(&self) -> &str {
        "hierarchies"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        for id in columns(space, |column| matches!(column.domain, Domain::Nominal(_))) {
            let column = space.schema().attribute(id);
            let derived = |(level, groups)| Derived::Group(level, id, groups);
            let prefixes = || descend(space, levels(column, Level::Prefix).map(derived).collect());
            let found: Vec<Derived> = match &column.reading.structure {
                Some(Structure::Tree(_)) => levels(column, Level::Depth).map(derived).collect(),
                Some(Structure::Prefixes) => prefixes(),
                None if Structure::are_codes(column.domain.labels().unwrap_or_default()) => {
                    prefixes()
                }
                _ => continue,
            };
            found.into_iter().for_each(|derived| offer(&mut proposal, space, derived));
        }
        proposal
    }
}

/// Those of the `levels` that tell more than the coarser ones do. Lists of many small groups would
/// otherwise crowd out the one large group.
fn descend(whole: &Space, levels: Vec<Derived>) -> Vec<Derived> {
    let Trial { space, mut worthy } = Trial::new(whole, levels);
    worthy.sort_by_key(|candidate| candidate.id);
    let mut parts = vec![space.all().clone()];
    // Splits a part by the best selector on a level, if one pays.
    let mut split = |id: AttributeId| {
        let tries = (0..parts.len()).flat_map(|p| classes(whole).into_iter().map(move |c| (p, c)));
        let found = tries.filter_map(|(part, class)| {
            let scan = space.scan_among(&[id], &[Sides::of_class(&space, class, &parts[part])]);
            let best = scan.best(&savings(&scan), |_| 0.0).filter(|best| best.score > 0.0)?;
            Some((best.score, part, best.selector))
        });
        let Some((_, part, selector)) = found.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return false;
        };
        let inside = space.rows(&selector) & &parts[part];
        parts[part] -= &inside;
        parts.push(inside);
        true
    };
    worthy.retain(|level| (0..SPLITS).take_while(|_| split(level.id)).count() > 0);
    worthy.into_iter().map(|level| level.derived).collect()
}

/// The levels that are finer than the last and coarser than the labels, each with its groups.
fn levels(
    column: &Attribute,
    level: fn(u8) -> Level,
) -> impl Iterator<Item = (Level, Vec<String>)> {
    let most = level(u8::MAX).groups(column, &[]).len().min(MOST_GROUPS + 1);
    let all = (1..=DEEPEST).map(level).map(|level| (level, level.groups(column, &[])));
    let mut last = 1;
    all.take_while(move |(_, groups)| groups.len() < most)
        .filter(move |(_, groups)| std::mem::replace(&mut last, groups.len()) < groups.len())
}
