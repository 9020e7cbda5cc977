//! Counts that decide only where some ordinary rules do not.
//!
//! A count that is climbed on all the examples takes in the selectors of those rules as items, since
//! they tell about the class too. Here an item may leave the count to start a *guard*: a conjunction
//! that settles the class of its examples, so that the count need not. A mandatory condition is a guard
//! that holds where the condition fails.

use mofn_core::{AttributeId, Bits, ClassId, Definition, Domain, Rule, RuleList, Selector};
use mofn_space::{Cost, Sides, Space, entropy_bits, fast_entropy_bits};

use super::climb::{Climb, placed};
use super::levels::Count;
use super::two_sides;

/// A count behind its guards.
pub(super) struct Conditional {
    guards: Vec<Vec<Selector>>,
    pub items: Vec<Selector>,
}

impl Conditional {
    /// Moves items of a count to guards, and climbs again on what they leave, while that saves bits.
    pub fn search(
        sample: &Space,
        cost: &dyn Cost,
        mut climb: Climb<'_>,
        items: Vec<Selector>,
    ) -> Self {
        let (mut found, mut open) = (Self { guards: Vec::new(), items }, two_sides(sample));
        while found.guards.len() < sample.budgets().guards && found.items.len() > 2 {
            let count = Count::of(sample, &open, found.items.clone());
            let measured = candidates(sample, &count).into_iter().map(|guard| {
                let (rows, mut rest) =
                    (sample.rows_of_all(&guard), apart_from(sample, &count, &guard));
                let left = sample.all() - &rows;
                rest.levels.iter_mut().for_each(|level| *level = level.within(&left));
                let (positives, negatives) = open.within(&rows).weights(sample);
                let bits = cost.rule_bits(sample, &guard) + entropy_bits(positives, negatives);
                (bits + climb.cost(&rest), guard, rest.selectors(), left)
            });
            let best = measured.min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, guard, items, left)) =
                best.filter(|best| best.0 < climb.cost(&count) + sample.budgets().x_guard_slack)
            else {
                break;
            };
            open = open.within(&left);
            climb.narrow(open.clone());
            found.guards.push(guard);
            found.items = climb.from(items).items;
        }
        found
    }

    pub fn is_guarded(&self) -> bool {
        !self.guards.is_empty()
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

    /// Moves each threshold to its best place on the raw values of all the examples.
    pub fn place(&mut self, space: &Space, cost: &dyn Cost, sides: &Sides) {
        let (settled, open) = self.regions(space, sides);
        let at_levels = Count::of(space, sides, self.items.clone()).levels;
        let mut counted = space.none();
        for level in
            at_levels.iter().filter(|level| is_positive(space, &level.within(&open.both())))
        {
            counted |= &level.both();
        }
        let stake = space.prior().trust
            * cost
                .error_code(space)
                .marginal(space.weight(&(&(&counted ^ &sides.positive) & &open.both())));
        for (guard, settled) in self.guards.iter_mut().zip(settled) {
            // A guard matters only where the count would say otherwise.
            let positive = is_positive(space, &settled);
            let (own, contested) = match positive {
                true => (&sides.positive, space.all() - &counted),
                false => (&sides.negative, counted.clone()),
            };
            let contested = contested & &(open.both() | &settled.both());
            for place in 0..guard.len() {
                let selector = guard.remove(place);
                let rows = space.rows_of_all(guard) & &contested;
                let gain = |position| if own.contains(position) { stake } else { -stake };
                guard.insert(place, space.placed(&selector, &rows, gain));
            }
        }
        let (_, open) = self.regions(space, sides);
        self.items = placed(space, cost, &open, std::mem::take(&mut self.items));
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

fn is_positive(space: &Space, sides: &Sides) -> bool {
    let (positives, negatives) = sides.weights(space);
    positives > negatives
}

/// The count without the items that look at the attributes of `guard`.
fn apart_from(space: &Space, count: &Count, guard: &[Selector]) -> Count {
    let guarded = |id: AttributeId| {
        let parts = space.schema().definition(id).map_or_else(Vec::new, Definition::attributes);
        guard.iter().any(|selector| selector.attribute == id || parts.contains(&selector.attribute))
    };
    let places =
        (0..count.items.len()).rev().filter(|&place| guarded(count.items[place].0.attribute));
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
    if guard.len() >= space.budgets().guard_length {
        return;
    }
    let scan = space.scan(std::slice::from_ref(&sides));
    let (all_p, all_n) = scan.totals(0);
    let before = fast_entropy_bits(all_p, all_n);
    let scores = scan.scores(
        #[inline(always)]
        move |p, n, bits| {
            let saved = before - fast_entropy_bits(p, n) - fast_entropy_bits(all_p - p, all_n - n);
            if p * all_n > n * all_p { saved - bits } else { 0.0 }
        },
    );
    // Constructed attributes are left to the rule search, which knows their price.
    let inputs = |id| if space.schema().definition(id).is_some() { f32::NEG_INFINITY } else { 0.0 };
    if let Some(choice) = scan.best(&scores, inputs).filter(|choice| choice.score > 0.0) {
        let sides = sides.within(&space.rows(&choice.selector));
        guard.push(choice.selector);
        grow(space, guard, sides, guards);
    }
}
