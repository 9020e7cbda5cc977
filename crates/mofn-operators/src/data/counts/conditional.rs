//! Counts that decide only where some ordinary rules do not.
//!
//! A count that is climbed on all the examples takes in the selectors of those rules as items, since
//! they tell about the class too. Here an item may leave the count to start a *guard*: a conjunction
//! that settles the class of its examples, so that the count need not. A mandatory condition is a guard
//! that holds where the condition fails.

use mofn_core::{AttributeId, Bits, ClassId, Definition, Domain, Rule, RuleList, Selector};
use mofn_space::{Sides, Space, entropy_bits, fast_entropy_bits};

use super::climb::{placed, surprise};
use super::levels::Count;
use super::{informed_climb, narrowed, two_sides};
use crate::Hypothesis;

/// The most selectors in a guard. A longer rule is left to the rule search.
const LONGEST_GUARD: usize = 3;

/// A count behind its guards.
pub(super) struct Conditional {
    guards: Vec<Vec<Selector>>,
    pub items: Vec<Selector>,
}

impl Conditional {
    /// A count with no guards.
    pub fn plain(items: Vec<Selector>) -> Self {
        Self { guards: Vec::new(), items }
    }

    /// The counts behind one guard, two guards and so on, given the `items` that were climbed to on a
    /// `sample` of `sides`. A first guard may pay only with the second, so all are returned.
    pub fn search(
        hypothesis: &Hypothesis<'_>,
        space: &Space,
        sides: &Sides,
        mut sample: Space,
        items: Vec<Selector>,
    ) -> Vec<Self> {
        let (mut found, mut last, mut open) = (Vec::new(), Self::plain(items), sides.clone());
        while last.guards.len() < space.budgets().guards {
            let next = || best_guard(hypothesis, &sample, last.items.clone());
            let Some(guard) = mandatory(&sample).or_else(next) else { break };
            last.items.retain(|item| !looks_at(space, &guard, item.attribute));
            let guard = placed_guard(space, &open, guard);
            open = open.within(&(space.all() - &space.rows_of_all(&guard)));
            last.guards.push(guard);
            if open.positive.is_empty() || open.negative.is_empty() {
                break;
            }
            // A new sample, since the guards may leave little of the old one.
            sample = narrowed(space.sample(&open, space.budgets().count_rows));
            last.items = climbed(hypothesis, &sample, last.items);
            if last.items.len() > 2 {
                let items = placed(space, hypothesis.cost, &open, last.items.clone());
                found.push(Self { guards: last.guards.clone(), items });
            }
        }
        found
    }

    /// The examples that each guard settles, and those that are left to the count.
    fn regions(&self, space: &Space, sides: &Sides) -> (Vec<Sides>, Sides) {
        let mut open = sides.clone();
        let settled = self.guards.iter().map(|guard| {
            let rows = space.rows_of_all(guard);
            let settled = open.within(&rows);
            open = open.within(&(space.all() - &rows));
            settled
        });
        (settled.collect(), open)
    }

    /// The ways to write it as rules over `count`: for each class that can have all the rules, or else
    /// with rules for both. `classes` are those of the positives and of the negatives.
    pub fn lists(
        &self,
        space: &Space,
        sides: &Sides,
        classes: [ClassId; 2],
        count: AttributeId,
    ) -> Vec<RuleList> {
        let (settled, open) = self.regions(space, sides);
        let class_of = |sides: &Sides| classes[usize::from(!is_positive(space, sides))];
        let levels = Count::of(space, &open, self.items.clone()).levels;
        let domain = Domain::Count(self.items.len() as u32);
        let list = |[class, otherwise]: [ClassId; 2]| {
            let (mut rules, mut conditions) = (Vec::new(), Vec::new());
            for (guard, settled) in self.guards.iter().zip(&settled) {
                match (&guard[..], class_of(settled)) {
                    ([only], other) if other != class => {
                        conditions.push(space.plainest(only.negated()?))
                    }
                    (_, class) => rules
                        .push(Rule::new(space.merged([&conditions[..], guard].concat()), class)),
                }
            }
            let values = (0..).zip(&levels).filter(|(_, level)| class_of(level) == class);
            let values: Vec<u32> = values.map(|(value, _)| value).collect();
            let decides = (1..levels.len()).contains(&values.len());
            let mut selectors = space.merged(conditions);
            selectors.push(Selector::of_values(count, &domain, values, false));
            rules.push(Rule::new(selectors, class));
            decides.then_some(RuleList { rules, otherwise })
        };
        let mut lists: Vec<_> =
            [classes, [classes[1], classes[0]]].into_iter().filter_map(list).collect();
        let pure = |list: &RuleList| list.rules.iter().all(|rule| rule.class != list.otherwise);
        if lists.iter().any(pure) {
            lists.retain(pure);
        }
        lists
    }
}

/// The failing of a mandatory condition, or the holding of a sufficient one: a single selector
/// within which there is nothing more to tell. No item of a proper M-of-N concept is such.
fn mandatory(sample: &Space) -> Option<Vec<Selector>> {
    let sides = two_sides(sample);
    [0, 1].into_iter().find_map(|class| {
        let guard =
            vec![favouring(sample, &Sides::of_class(sample, ClassId::new(class), sample.all()))?];
        (untold(sample, &sides, &guard) == 0.0).then_some(guard)
    })
}

/// The guard that does most for a count, if any saves bits.
fn best_guard(
    hypothesis: &Hypothesis<'_>,
    sample: &Space,
    items: Vec<Selector>,
) -> Option<Vec<Selector>> {
    let (sides, climb) = (two_sides(sample), informed_climb(hypothesis, sample));
    let count = Count::of(sample, &sides, items);
    let unguarded = climb.cost(&count);
    let measured = candidates(sample, &count).into_iter().filter_map(|guard| {
        let (rows, mut rest) = (sample.rows_of_all(&guard), apart_from(sample, &count, &guard));
        let left = sample.all() - &rows;
        rest.levels.iter_mut().for_each(|level| *level = level.within(&left));
        let (positives, negatives) = sides.within(&rows).weights(sample);
        let bits = hypothesis.cost.rule_bits(sample, &guard)
            + entropy_bits(positives, negatives)
            + climb.cost(&rest);
        (bits < unguarded).then_some((bits, guard))
    });
    let mut measured = Vec::from_iter(measured);
    measured.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut best = (f64::INFINITY, None);
    for (bits, guard) in measured {
        if bits < best.0 {
            let bits = bits + untold(sample, &sides, &guard);
            best = if bits < best.0 { (bits, Some(guard)) } else { best };
        }
    }
    best.1
}

/// A guard with each threshold moved to its best place on the raw values of the `open` examples.
fn placed_guard(space: &Space, open: &Sides, mut guard: Vec<Selector>) -> Vec<Selector> {
    for place in 0..guard.len() {
        let selector = guard.remove(place);
        let (rows, holds) = (space.rows_of_all(&guard) & &open.both(), space.rows(&selector));
        let [inside, outside] = [&rows & &holds, &rows - &holds]
            .map(|rows| surprise(open.within(&rows).weights(space)));
        let gain = |position| {
            let side = usize::from(open.negative.contains(position));
            outside[side] - inside[side]
        };
        guard.insert(place, space.placed(&selector, &rows, gain));
    }
    guard
}

/// The bits that another attribute could still save where a guard holds. The count never sees those
/// examples, so a guard that takes in what the count should decide is worse than it looks.
fn untold(sample: &Space, sides: &Sides, guard: &[Selector]) -> f64 {
    let savings = sample.savings(&sides.within(&sample.rows_of_all(guard)));
    let others = sample.attributes().filter(|&id| !looks_at(sample, guard, id));
    others.map(|id| savings[id.index()]).fold(0.0, f64::max)
}

/// The better of two climbs: on from `items`, and afresh without sums or comparisons. One of those
/// can stand in for two plain items, and no single step then gets rid of it.
fn climbed(hypothesis: &Hypothesis<'_>, sample: &Space, items: Vec<Selector>) -> Vec<Selector> {
    let onward = informed_climb(hypothesis, sample).from(items);
    if !onward.items.iter().any(|item| is_invented(sample, item.attribute)) {
        return onward.items;
    }
    let mut plain = sample.clone();
    sample
        .attributes()
        .filter(|&id| is_invented(sample, id))
        .for_each(|id| plain.set_active(id, false));
    let afresh = informed_climb(hypothesis, &plain).from(Vec::new());
    if afresh.saved > onward.saved { afresh.items } else { onward.items }
}

fn is_positive(space: &Space, sides: &Sides) -> bool {
    let (positives, negatives) = sides.weights(space);
    positives > negatives
}

/// Whether `guard` looks at an attribute, or at a part of it.
fn looks_at(space: &Space, guard: &[Selector], id: AttributeId) -> bool {
    let parts = space.schema().definition(id).map_or_else(Vec::new, Definition::attributes);
    guard.iter().any(|selector| selector.attribute == id || parts.contains(&selector.attribute))
}

/// The count without the items that look at the attributes of `guard`.
fn apart_from(space: &Space, count: &Count, guard: &[Selector]) -> Count {
    let guarded = |&place: &usize| looks_at(space, guard, count.items[place].0.attribute);
    let places = (0..count.items.len()).rev().filter(guarded);
    places.fold(count.clone(), |rest, place| rest.without(place))
}

/// Guards grown from nothing, and from each item of a count and its negation.
///
/// A guard shows where it overrules the count. So it is grown on the levels of the other items at
/// which, without it, the class would be the other one.
fn candidates(space: &Space, count: &Count) -> Vec<Vec<Selector>> {
    let mut guards = Vec::new();
    // The examples at the levels that lean to the negatives and to the positives, among some rows.
    let leaning = |levels: &[Sides], rows: &Bits| {
        let mut leaning = [space.none(), space.none()];
        for level in levels {
            leaning[usize::from(is_positive(space, &level.within(rows)))] |= &level.both();
        }
        leaning
    };
    let mut grow_for = |positive: bool, start: Vec<Selector>, rows: &Bits| {
        let sides = Sides::of_class(space, ClassId::new(positive.into()), rows);
        grow(space, start, sides, &mut guards);
    };
    for (positive, rows) in [true, false].into_iter().zip(leaning(&count.levels, space.all())) {
        grow_for(positive, Vec::new(), &rows);
    }
    for (item, holds) in &count.items {
        let (levels, fails) =
            (apart_from(space, count, std::slice::from_ref(item)).levels, space.all() - holds);
        let lean = |level: &Sides| {
            let [(p, n), (other_p, other_n)] =
                [holds, &fails].map(|rows| level.within(rows).weights(space));
            p * other_n - n * other_p
        };
        let positive = levels.iter().map(lean).sum::<f64>() > 0.0;
        grow_for(
            positive,
            vec![item.clone()],
            &(&leaning(&levels, &fails)[usize::from(!positive)] & holds),
        );
        if let Some(negated) = item.negated() {
            let rows = &leaning(&levels, holds)[usize::from(positive)] & &fails;
            grow_for(!positive, vec![space.plainest(negated)], &rows);
        }
    }
    guards.retain(|guard| !guard.is_empty());
    guards
}

/// Adds `guard` to `guards`, and then each longer form of it that tells `sides` apart.
fn grow(space: &Space, mut guard: Vec<Selector>, sides: Sides, guards: &mut Vec<Vec<Selector>>) {
    guards.push(guard.clone());
    if guard.len() >= LONGEST_GUARD {
        return;
    }
    if let Some(selector) = favouring(space, &sides) {
        let sides = sides.within(&space.rows(&selector));
        guard.push(selector);
        grow(space, guard, sides, guards);
    }
}

/// Of the selectors that favour the positives, the one that saves most bits, if any saves some.
fn favouring(space: &Space, sides: &Sides) -> Option<Selector> {
    let scan = space.scan(std::slice::from_ref(sides));
    let (all_p, all_n) = scan.totals(0);
    let before = fast_entropy_bits(all_p, all_n);
    let scores = scan.scores(
        #[inline(always)]
        move |p, n, bits| {
            let saved = before - fast_entropy_bits(p, n) - fast_entropy_bits(all_p - p, all_n - n);
            if p * all_n > n * all_p { saved - bits } else { 0.0 }
        },
    );
    // Invented attributes are left to the rule search, which knows their price.
    let plain = |id| if is_invented(space, id) { f32::NEG_INFINITY } else { 0.0 };
    scan.best(&scores, plain).filter(|choice| choice.score > 0.0).map(|choice| choice.selector)
}

/// Whether an attribute is more than a column or a part of one.
fn is_invented(space: &Space, id: AttributeId) -> bool {
    space.schema().definition(id).is_some_and(|definition| definition.derived().is_none())
}
