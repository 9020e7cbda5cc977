//! The sets of examples in which data-driven operators look for attributes.
//!
//! An attribute that matters only under some condition, or only between two classes, is faint in
//! the whole table and plain in its own context.

use mofn_core::{AttributeId, Bits, ClassId, Definition, Rule};
use mofn_space::{Sides, Space, entropy_bits};
use rayon::prelude::*;

use crate::Hypothesis;
use crate::operator::most_used;

/// Two sets of examples to tell apart.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub sides: Sides,
    /// The class of the positives.
    pub class: ClassId,
    pub kind: Kind,
    /// The weight of its examples that the rules get wrong.
    pub errors: f64,
    /// The bits that it takes to say which side each example is on.
    pub entropy: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// One class against the others, among the examples that reach its first rule.
    Whole,
    /// Two classes that the rules confuse.
    Confusion,
    /// Where a much-used selector holds or fails, or what the heaviest rule leaves.
    Part,
    /// What the rules with counts leave to the other rules.
    Rest,
    /// Where a count in use decides.
    Count(AttributeId),
}

impl Kind {
    /// How many times the bits of a small attribute a context must have to tell, to be worth a
    /// search. What pays in only a part of a small table seldom outlives the next round.
    fn least_to_tell(self) -> f64 {
        match self {
            Self::Part => 3.0,
            Self::Whole | Self::Confusion | Self::Rest | Self::Count(_) => 1.0,
        }
    }
}

/// `rules` are the heaviest, and `counts` those in use that are to have a context.
pub(crate) fn contexts(
    hypothesis: &Hypothesis<'_>,
    rules: &[(&Rule, f64)],
    counts: Vec<InUse>,
) -> Vec<Context> {
    let (space, list) = (hypothesis.space.whole, hypothesis.list);
    let decided = space.decided(list);
    let wrong = space.wrong_among(list, &decided);
    let classes: Vec<ClassId> = space.target().ids().collect();
    let mut contexts: Vec<Context> = Vec::new();
    let mut add = |class: ClassId, rows: &Bits, kind: Kind| {
        let sides = Sides::of_class(space, class, rows);
        let (positives, negatives) = sides.weights(space);
        let known =
            contexts.iter().any(|known| known.sides == sides && !matches!(kind, Kind::Count(_)));
        let entropy = entropy_bits(positives, negatives);
        if !known && entropy > kind.least_to_tell() * (4.0 * space.cheapest_selector() + 8.0) {
            contexts.push(Context {
                entropy,
                errors: space.weight_of_both(rows, &wrong),
                sides,
                class,
                kind,
            });
        }
    };

    // How much of each class goes to each other class.
    let mut confusion = vec![vec![0.0; classes.len()]; classes.len()];
    for (place, rows) in decided.iter().enumerate() {
        let row = &mut confusion[list.class_at(place).index()];
        row.iter_mut().zip(space.class_weights(rows)).for_each(|(sum, weight)| *sum += weight);
    }
    let confused =
        |a: ClassId, b: ClassId| confusion[a.index()][b.index()] + confusion[b.index()][a.index()];

    if let [a, b] = classes[..] {
        add(if list.otherwise == a { b } else { a }, space.all(), Kind::Whole);
    } else {
        // A class is in trouble as far as it has errors, or needs many conditions.
        let trouble = |&class: &ClassId| {
            let errors: f64 =
                classes.iter().filter(|&&c| c != class).map(|&c| confused(class, c)).sum();
            errors
                + list
                    .rules
                    .iter()
                    .filter(|r| r.class == class)
                    .map(|r| r.selectors.len() as f64)
                    .sum::<f64>()
        };
        let mut troubled: Vec<(f64, ClassId)> =
            classes.iter().map(|class| (trouble(class), *class)).collect();
        troubled.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, class) in troubled.iter().take(space.budgets().classes) {
            let first = list.rules.iter().position(|rule| rule.class == class).unwrap_or(0);
            let open = decided[..first].iter().fold(space.all().clone(), |open, rows| open - rows);
            add(class, &open, Kind::Whole);
        }

        let pairs = classes.iter().flat_map(|&a| classes[..a.index()].iter().map(move |&b| (a, b)));
        let mut pairs: Vec<_> = pairs.filter(|&(a, b)| confused(a, b) > 0.0).collect();
        pairs.sort_by(|x, y| confused(y.0, y.1).total_cmp(&confused(x.0, x.1)));
        for (a, b) in pairs.into_iter().take(classes.len().min(space.budgets().classes)) {
            add(a, &(space.class_rows(a) | space.class_rows(b)), Kind::Confusion);
        }
    }

    for selector in most_used(rules).iter().take(space.budgets().gates) {
        if let Some((rule, _)) = rules.iter().find(|(rule, _)| rule.selectors.contains(selector)) {
            let holds = space.rows(selector);
            add(rule.class, &(space.all() - &holds), Kind::Part);
            add(rule.class, &holds, Kind::Part);
        }
    }
    if let Some((heaviest, _)) = rules.first() {
        add(heaviest.class, &(space.all() - &space.rows_of_all(&heaviest.selectors)), Kind::Part);
    }

    let (counting, plain): (Vec<_>, Vec<_>) = rules
        .iter()
        .partition(|(rule, _)| rule.selectors.iter().any(|s| is_count(space, s.attribute)));
    if let (false, [(next, _), _, ..]) = (counting.is_empty(), &plain[..]) {
        let taken = counting.iter().map(|(rule, _)| space.rows_of_all(&rule.selectors));
        add(next.class, &taken.fold(space.all().clone(), |left, rows| left - &rows), Kind::Rest);
    }
    for (id, class, sides) in counts {
        add(class, &sides.both(), Kind::Count(id));
    }
    contexts
}

/// A count, the class that it speaks for, and the examples that it decides.
pub(crate) type InUse = (AttributeId, ClassId, Sides);

/// Each count that the `heaviest` rules use.
pub(crate) fn counts_in_use(hypothesis: &Hypothesis<'_>, heaviest: &[(&Rule, f64)]) -> Vec<InUse> {
    let (space, rules, mut counts) = (hypothesis.space.whole, &hypothesis.list.rules, Vec::new());
    for (rule, _) in heaviest {
        for id in rule.selectors.iter().map(|selector| selector.attribute) {
            if is_count(space, id)
                && counts.len() < space.budgets().classes
                && counts.iter().all(|&(known, _)| known != id)
            {
                counts.push((id, rule.class));
            }
        }
    }
    let matched: Vec<Bits> = space.matched(if counts.is_empty() { &[] } else { rules }).collect();
    let in_use = |(id, class)| {
        let rows = deciding(space, rules.iter().zip(&matched), id, class);
        (id, class, Sides::of_class(space, class, &rows))
    };
    counts.into_par_iter().map(in_use).collect()
}

/// The examples that the rules for `class` would take or leave according to `count`. Each rule
/// comes with the examples that it matches.
fn deciding<'a>(
    space: &Space,
    rules: impl Iterator<Item = (&'a Rule, &'a Bits)>,
    count: AttributeId,
    class: ClassId,
) -> Bits {
    let (mut open, mut rows) = (space.all().clone(), space.none());
    for (rule, matched) in rules {
        if rule.selectors.iter().all(|selector| selector.attribute != count) {
            if rule.class == class {
                rows -= &(matched & &open);
            }
            open -= matched;
        } else if rule.class == class {
            let others = rule.selectors.iter().filter(|selector| selector.attribute != count);
            rows |= &others.fold(open.clone(), |rows, selector| space.rows_among(selector, &rows));
        }
    }
    rows
}

pub(crate) fn is_count(space: &Space, id: AttributeId) -> bool {
    matches!(space.schema().definition(id), Some(Definition::Count(_)))
}
