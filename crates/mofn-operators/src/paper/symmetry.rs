//! Symmetries between two-valued attributes, and the classes that they join into.

use std::collections::HashMap;

use indexmap::IndexMap;
use mofn_core::{AttributeId, Rule, Selector};
use mofn_space::Space;

use super::condition_patterns::includes;

/// Two attributes whose values can be swapped without changing the class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Symmetry {
    pub pair: (AttributeId, AttributeId),
    /// Whether it is the first value of one that stands in for the second value of the other.
    pub opposite: bool,
    /// The share of the examples that show it.
    pub support: f64,
}

/// Attributes that are all symmetric with one another, each with the value that is counted.
pub(crate) type SymmetryClass = Vec<(AttributeId, bool)>;

pub(crate) fn is_binary(space: &Space, id: AttributeId) -> bool {
    space.is_active(id) && space.schema().domain(id).size() == Some(2)
}

/// The symmetries that pairs of rules show, strongest first.
///
/// Two rules for one class show one when, apart from the two attributes, the conditions of one rule
/// are among those of the other, and on the two attributes they read `Ci & ~Cj` and `~Ci & Cj` (XOR),
/// `Ci & Cj` and `~Ci & ~Cj` (equivalence), or `Ci` and `Cj` (exchange).
pub(crate) fn in_rules(space: &Space, rules: &[(&Rule, f64)]) -> Vec<Symmetry> {
    let literal =
        |s: &Selector| is_binary(space, s.attribute).then(|| (s.attribute, s.admits(1.0)));
    let mut found = IndexMap::new();
    for (place, &(a, share_a)) in rules.iter().enumerate() {
        for &(b, share_b) in rules[..place].iter().filter(|(b, _)| b.class == a.class) {
            let own = |rule: &Rule, other: &Rule| -> Vec<_> {
                rule.selectors
                    .iter()
                    .filter(|s| !other.selectors.contains(s))
                    .filter_map(literal)
                    .collect()
            };
            let (own_a, own_b) = (own(a, b), own(b, a));
            if own_a.len().min(own_b.len()) > 2 {
                continue;
            }
            let mentions = |rule: &Rule, id| rule.selectors.iter().any(|s| s.attribute == id);
            for (&(i, in_a), &(j, in_b)) in
                own_a.iter().flat_map(|i| own_b.iter().map(move |j| (i, j)))
            {
                let context = |rule: &Rule| -> Vec<Selector> {
                    rule.selectors
                        .iter()
                        .filter(|s| s.attribute != i && s.attribute != j)
                        .cloned()
                        .collect()
                };
                let turned = own_b.contains(&(i, !in_a)) && own_a.contains(&(j, !in_b));
                let exchanged = !mentions(a, j) && !mentions(b, i);
                if i != j && (turned || exchanged) {
                    let (left, right) = (context(a), context(b));
                    if includes(&left, &right) || includes(&right, &left) {
                        // A turned pair is met from each of its attributes.
                        let share = (share_a + share_b) / if turned { 2.0 } else { 1.0 };
                        *found.entry((i.min(j), i.max(j), in_a != in_b)).or_insert(0.0) += share;
                    }
                }
            }
        }
    }
    let symmetry =
        |((i, j, opposite), support): (_, f64)| Symmetry { pair: (i, j), opposite, support };
    strongest_first(found.into_iter().map(symmetry).collect())
}

/// The symmetries that pairs of examples show, strongest first: examples that differ by swapping
/// the two attributes and in nothing else are of one class, wherever the data has both.
pub(crate) fn in_data(space: &Space, most_pairs: usize) -> Vec<Symmetry> {
    let ids: Vec<AttributeId> = space.attributes().filter(|&id| is_binary(space, id)).collect();
    let whole = space.signatures();
    let heeded = space.all() - &space.outvoted(&whole);
    let pairs =
        ids.iter().enumerate().flat_map(|(place, &j)| ids[..place].iter().map(move |&i| (i, j)));
    let mut found = Vec::new();
    for (i, j) in pairs.take(most_pairs) {
        let (left, right, mut rest) = (space.cells(i), space.cells(j), whole.clone());
        rest.remove(i, &left);
        rest.remove(j, &right);
        // For each context, the class and weight at each of the four pairs of values.
        let mut contexts: HashMap<u64, [Option<(usize, f64)>; 4]> = HashMap::new();
        let mut order = Vec::new();
        for class in space.target().ids() {
            let rows = space.class_rows(class) & &heeded;
            for (p, weight) in
                space.weighted(&rows).filter(|(p, _)| !(left[*p] + right[*p]).is_nan())
            {
                let corners = contexts.entry(rest.at(p)).or_insert_with(|| {
                    order.push(rest.at(p));
                    [None; 4]
                });
                corners[(2.0 * left[p] + right[p]) as usize]
                    .get_or_insert((class.index(), 0.0))
                    .1 += weight;
            }
        }
        for (opposite, (a, b)) in [(false, (1, 2)), (true, (0, 3))] {
            let twins =
                order.iter().filter_map(|context| contexts[context][a].zip(contexts[context][b]));
            if twins.clone().all(|(a, b)| a.0 == b.0) {
                let support = twins.map(|(a, b)| a.1 + b.1).sum::<f64>() / space.total();
                found.push(Symmetry { pair: (i, j), opposite, support });
            }
        }
    }
    found.retain(|symmetry| symmetry.support > 0.0);
    strongest_first(found)
}

fn strongest_first(mut symmetries: Vec<Symmetry>) -> Vec<Symmetry> {
    // Parity is symmetric both ways round, to within rounding, and reads best the straight way.
    let key =
        |s: &Symmetry| (std::cmp::Reverse((s.support * 1e9).round() as u64), s.opposite, s.pair);
    symmetries.sort_by_key(key);
    symmetries
}

/// Joins symmetries, in order, into maximal classes. `allow` may refuse to join two classes.
pub(crate) fn classes(
    symmetries: &[Symmetry],
    mut allow: impl FnMut(&Symmetry, &SymmetryClass, &SymmetryClass, &SymmetryClass) -> bool,
) -> Vec<SymmetryClass> {
    let mut classes: Vec<SymmetryClass> = Vec::new();
    for symmetry in symmetries {
        let [(a, counted_a), (b, counted_b)] = [symmetry.pair.0, symmetry.pair.1].map(|id| {
            let member = |(place, class): (usize, &SymmetryClass)| {
                Some((place, class.iter().find(|m| m.0 == id)?.1))
            };
            classes.iter().enumerate().find_map(member).unwrap_or_else(|| {
                classes.push(vec![(id, true)]);
                (classes.len() - 1, true)
            })
        });
        let turn = (counted_a != counted_b) != symmetry.opposite;
        let mut joined = classes[a].clone();
        joined.extend(classes[b].iter().map(|&(id, counted)| (id, counted != turn)));
        joined.sort_unstable();
        if a != b && allow(symmetry, &classes[a], &classes[b], &joined) {
            classes[a] = joined;
            classes[b].clear();
        }
    }
    classes.retain(|class| class.len() > 1);
    classes
}

/// The items of a class's count, turned so that most count the second value.
pub(crate) fn items(class: &SymmetryClass) -> Vec<Selector> {
    let turn = 2 * class.iter().filter(|member| member.1).count() < class.len();
    class.iter().map(|&(id, counted)| Selector::equals(id, u32::from(counted != turn))).collect()
}
