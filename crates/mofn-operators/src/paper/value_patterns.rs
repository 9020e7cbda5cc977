//! Value-patterns: values that the rules treat alike.

use mofn_core::{AttributeId, Bound, Case, Definition, Selector, Test};
use mofn_space::Space;

use super::DEFAULT_SIGNIFICANCE;
use super::check::Check;
use crate::{Hypothesis, Operator, Proposal};

/// Replaces an attribute by one with fewer values: groups of its labels, or intervals of its numbers.
///
/// Two values join when selectors often admit both, heaviest pattern first, and only if no more
/// examples then contradict one another. Once there is a group, each two-valued attribute becomes
/// a pattern too, so that the new space is all of one kind.
#[derive(Clone, Copy, Debug)]
pub struct ValuePatterns {
    /// The share of the covered examples that the selectors admitting both values must account for.
    pub significance: f64,
}

impl Default for ValuePatterns {
    fn default() -> Self {
        Self { significance: DEFAULT_SIGNIFICANCE }
    }
}

/// The most values of an attribute, or intervals between its thresholds, that are tried in pairs.
const MOST_VALUES: usize = 32;

/// An attribute's elementary values, and the groups that they are in.
struct Grouping {
    attribute: AttributeId,
    /// The upper end of each interval but the last; empty for a discrete attribute.
    cuts: Vec<f64>,
    /// For each value, the first value of its group.
    leaders: Vec<usize>,
    support: f64,
}

impl Operator for ValuePatterns {
    fn name(&self) -> &str {
        "value-patterns"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, rules) = (hypothesis.space.whole, hypothesis.heaviest_rules());
        let (mut groupings, mut joins) = (Vec::new(), Vec::new());
        for id in space.attributes().filter(|&id| space.schema().definition(id).is_none()) {
            let on_it = |selector: &&Selector| selector.attribute == id;
            let uses = rules.iter().filter_map(|(rule, share)| {
                Some((space.rounded(rule.selectors.iter().find(on_it)?), *share))
            });
            let uses: Vec<_> = uses.collect();
            if let Some(grouping) = Grouping::elementary(space, id, &uses) {
                let pairs = grouping.pairs(space, &uses).into_iter();
                joins.extend(
                    pairs
                        .filter(|pair| pair.0 >= self.significance)
                        .map(|pair| (groupings.len(), pair)),
                );
                groupings.push(grouping);
            }
        }
        joins.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        joins.truncate(Check::budget(space));

        let mut check = Check::new(space);
        let sound: Vec<bool> = groupings
            .iter()
            .map(|g| check.swap(g.attribute, &space.cells(g.attribute), &g.cells(space)))
            .collect();
        for (place, (support, a, b)) in joins {
            let grouping = &mut groupings[place];
            let (leaders, (a, b)) =
                (grouping.leaders.clone(), (grouping.leaders[a], grouping.leaders[b]));
            if a == b
                || !sound[place]
                || grouping.groups().len() < 3
                || hypothesis.observer.cancelled()
            {
                continue;
            }
            let before = grouping.cells(space);
            grouping
                .leaders
                .iter_mut()
                .filter(|leader| **leader == a.max(b))
                .for_each(|leader| *leader = a.min(b));
            if check.swap(grouping.attribute, &before, &grouping.cells(space)) {
                grouping.support = grouping.support.max(support);
            } else {
                grouping.leaders = leaders;
            }
        }

        let mut proposal = hypothesis.proposal();
        let groupings: Vec<_> =
            groupings.into_iter().zip(sound).filter_map(|(g, sound)| sound.then_some(g)).collect();
        if groupings.iter().any(Grouping::is_coarser) {
            let patterns = groupings.iter().filter(|g| g.is_coarser() || g.leaders.len() == 2);
            (1..)
                .zip(patterns)
                .for_each(|(number, grouping)| grouping.propose(space, number, &mut proposal));
        }
        proposal
    }
}

impl Grouping {
    /// Each value alone or, for numbers, each interval between the thresholds of `uses`.
    fn elementary(space: &Space, attribute: AttributeId, uses: &[(Selector, f64)]) -> Option<Self> {
        let size = space.schema().domain(attribute).size();
        let ends = uses.iter().filter(|_| size.is_none()).map(|(selector, _)| selector.test.span());
        let mut cuts: Vec<f64> =
            ends.flat_map(|(least, greatest)| [least.next_down(), greatest]).collect();
        cuts.retain(|cut| cut.abs() < f64::MAX);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let values = size.unwrap_or(cuts.len() + 1);
        let support = uses.iter().map(|(_, share)| share).sum();
        let usable = !uses.is_empty()
            && (2..=MOST_VALUES).contains(&values)
            && !space.has_missing(attribute);
        usable.then(|| Self { attribute, cuts, leaders: (0..values).collect(), support })
    }

    /// Pairs of values that may join, each after the share of the rules that admit both.
    fn pairs(&self, space: &Space, uses: &[(Selector, f64)]) -> Vec<(f64, usize, usize)> {
        let ordered = space.schema().domain(self.attribute).is_ordered();
        let member = |value: usize| match &self.cuts[..] {
            [] => value as f64,
            cuts => cuts.get(value).copied().unwrap_or(f64::MAX),
        };
        let values = self.leaders.len();
        let pairs = (0..values).flat_map(|a| {
            (a + 1..if ordered { values.min(a + 2) } else { values }).map(move |b| (a, b))
        });
        let support = |(a, b)| {
            let admitted = |selector: &Selector| [a, b].map(|value| selector.admits(member(value)));
            // In an order, a threshold that few rules use is the pattern to drop.
            let alike = |selector: &Selector| {
                admitted(selector) == [true; 2] || (ordered && admitted(selector) == [false; 2])
            };
            (
                uses.iter().filter(|(selector, _)| alike(selector)).map(|(_, share)| share).sum(),
                a,
                b,
            )
        };
        pairs.map(support).collect()
    }

    /// The group of each position.
    fn cells(&self, space: &Space) -> Vec<f64> {
        let value = |cell: f64| {
            if self.cuts.is_empty() {
                cell as usize
            } else {
                self.cuts.partition_point(|&cut| cut < cell)
            }
        };
        space
            .cells(self.attribute)
            .into_iter()
            .map(|cell| self.leaders[value(cell)] as f64)
            .collect()
    }

    fn groups(&self) -> Vec<Vec<usize>> {
        let values = 0..self.leaders.len();
        let leaders = values.clone().filter(|&value| self.leaders[value] == value);
        leaders
            .map(|leader| values.clone().filter(|&value| self.leaders[value] == leader).collect())
            .collect()
    }

    fn is_coarser(&self) -> bool {
        !self.cuts.is_empty() || self.groups().len() < self.leaders.len()
    }

    fn selector(&self, space: &Space, group: &[usize]) -> Selector {
        let test = match group {
            [first, .., last] | [first @ last] if !self.cuts.is_empty() => Test::Range {
                lower: first.checked_sub(1).map(|below| Bound::exclusive(self.cuts[below])),
                upper: self.cuts.get(*last).copied().map(Bound::inclusive),
            },
            _ => Test::In(group.iter().map(|&value| value as u32).collect()),
        };
        space.rounded(&space.plainest(Selector::new(self.attribute, test)))
    }

    fn propose(&self, space: &Space, number: usize, proposal: &mut Proposal) {
        let schema = space.schema();
        let groups = self.groups();
        let selectors: Vec<Selector> =
            groups.iter().map(|group| self.selector(space, group)).collect();
        let texts: Vec<String> =
            selectors.iter().map(|selector| schema.selector_text(selector)).collect();
        proposal.note(format!("groups {}", texts.join(" | ")), self.support);
        proposal.retire(self.attribute);
        if let [first, second] = &groups[..] {
            let named = usize::from(second.len() <= first.len());
            proposal.add(format!("c{number}"), Definition::Selector(selectors[named].clone()));
        } else {
            let cases = (1..)
                .zip(selectors)
                .map(|(group, selector)| Case { selector, label: format!("g{group}") });
            let name = format!("{}_group", schema.attribute(self.attribute).name);
            proposal.add(name, Definition::Mapping(cases.collect()));
        }
    }
}
