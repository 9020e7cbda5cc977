//! Comparisons between two attributes.

use mofn_core::{AttributeId, Definition, Domain, Relation, Selector, Test, with_vectors};
use mofn_space::{Space, split_bits};

use super::{Find, Screen, has_many_values, pairs, propose};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes `a = b` for attributes that share their values, and `a > b` for ordered ones, where the
/// comparison tells more about the class than either attribute does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparisons;

/// The most comparisons in one round; enough for a count over all the pairs of six attributes.
const MOST: usize = 24;

impl Operator for Comparisons {
    fn name(&self) -> &str {
        "comparisons"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let space = hypothesis.space.whole;
        let ids: Vec<AttributeId> = space.attributes().filter(|&id| suits(space, id)).collect();
        if pairs(&ids).all(|(&a, &b)| relations(space, a, b).is_empty()) {
            return hypothesis.proposal();
        }
        propose(hypothesis, MOST, search)
    }
}

fn suits(space: &Space, id: AttributeId) -> bool {
    !matches!(space.schema().domain(id), Domain::Count(_)) && has_many_values(space, id)
}

/// The relations worth trying between two attributes. Rules can negate them.
fn relations(space: &Space, a: AttributeId, b: AttributeId) -> &'static [Relation] {
    let (a, b) = (space.schema().attribute(a), space.schema().attribute(b));
    match (&a.domain, &b.domain) {
        (Domain::Nominal(ours), Domain::Nominal(theirs)) if a.reading == b.reading => {
            // Labels are sorted alike, but one column may lack a few that the other has.
            let shared = ours.iter().take(16).filter(|label| theirs.contains(label)).count();
            if 2 * shared > ours.len().max(theirs.len()).min(16) { &[Relation::Equal] } else { &[] }
        }
        (Domain::Nominal(_), _) => &[],
        (ours, theirs) if ours == theirs => &[Relation::Equal, Relation::Greater, Relation::Less],
        _ => &[],
    }
}

fn search(screen: &Screen<'_>) -> Vec<Find> {
    let (space, schema) = (screen.space, screen.space.schema());
    let columns: Vec<_> = screen
        .attributes(|id| suits(space, id))
        .into_iter()
        .map(|id| (id, screen.cells(id)))
        .collect();
    let mut screened = Vec::new();
    for ((a, left), (b, right)) in pairs(&columns) {
        let relations = relations(space, *a, *b);
        if relations.is_empty() {
            continue;
        }
        let renumbered = renumbered(space, *b, *a, right);
        let right = renumbered.as_ref().unwrap_or(right);
        let [p, n] = [0, 1].map(|side| compared(&left[side], &right[side]));
        let each =
            (screen.weights.0 / left[0].len() as f64, screen.weights.1 / left[1].len() as f64);
        let saved = (0..relations.len())
            .map(|i| split_bits(screen.weights, (each.0 * p[i], each.1 * n[i])));
        let parts = screen.savings[a.index()].max(screen.savings[b.index()]).max(0.0);
        // Without ties, `a < b` only negates `a > b`.
        let tried = relations.iter().zip(saved).take(if p[0] + n[0] > 0.0 { 3 } else { 2 });
        let worthy = tried.filter(|&(&relation, saved)| {
            saved > parts + 2.0 * space.cheapest_selector()
                && !(relation == Relation::Equal && tie_at_one_value(left, right))
        });
        screened.extend(worthy.map(|(&relation, saved)| {
            (saved - parts, Selector::new(*a, Test::Compare(relation, *b)))
        }));
    }
    screened.sort_by(|a, b| b.0.total_cmp(&a.0));
    let named = |(_, selector): (f64, Selector)| {
        let names: Vec<&str> =
            selector.attributes().map(|id| schema.attribute(id).name.as_str()).collect();
        (names.join("_versus_"), Definition::Selector(selector))
    };
    screen.weigh(screened.into_iter().map(named), MOST, 0.0)
}

/// Whether nearly all the cells that equal their partners have the same value. "Both are 0" then says
/// plainly what "they are equal" would only hint at.
fn tie_at_one_value(left: &[Vec<f64>; 2], right: &[Vec<f64>; 2]) -> bool {
    let cells = left.iter().flatten().zip(right.iter().flatten());
    let mut ties: Vec<f64> = cells.filter(|(a, b)| a == b).map(|(a, _)| *a).collect();
    ties.sort_unstable_by(f64::total_cmp);
    ties.chunk_by(|a, b| a == b).any(|same| 10 * same.len() > 9 * ties.len())
}

/// The cells of a nominal attribute, numbered as the labels of another are, where they differ.
fn renumbered(
    space: &Space,
    from: AttributeId,
    to: AttributeId,
    cells: &[Vec<f64>; 2],
) -> Option<[Vec<f64>; 2]> {
    let (from, to) = (space.schema().domain(from).labels()?, space.schema().domain(to).labels()?);
    (from != to).then(|| {
        let places: std::collections::HashMap<&String, usize> = to.iter().zip(0..).collect();
        let place = |label| places.get(label).map_or(f64::NAN, |&place| place as f64);
        let places: Vec<f64> = from.iter().map(place).collect();
        let moved = |&cell: &f64| if cell.is_nan() { cell } else { places[cell as usize] };
        [0, 1].map(|side| cells[side].iter().map(moved).collect())
    })
}

/// How many cells are equal to, greater than and less than their partners.
fn compared(left: &[f64], right: &[f64]) -> [f64; 3] {
    with_vectors(
        #[inline(always)]
        || {
            let (mut equal, mut greater, mut less) = (0u64, 0u64, 0u64);
            for (a, b) in left.iter().zip(right) {
                equal += u64::from(a == b);
                greater += u64::from(a > b);
                less += u64::from(a < b);
            }
            [equal, greater, less].map(|count| count as f64)
        },
    )
}
