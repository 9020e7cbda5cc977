//! Data-driven operators after AQ17-DCI: attributes made from pairs of attributes.
//!
//! Both screen every suitable pair cheaply on a sample of each context, and then weigh the best few
//! as the rule search would.

mod arithmetic;
mod comparisons;

use mofn_core::{AttributeId, Bits, Definition, Operation};
use mofn_space::{Cost, Mdl, Sides, Space, entropy_bits};
use rayon::prelude::*;

pub use self::arithmetic::Arithmetic;
pub use self::comparisons::Comparisons;
use crate::data::contexts::{Context, Kind, contexts};
use crate::data::counts::two_sides;
use crate::{Hypothesis, Proposal};

/// A sample of one context, with what each attribute tells about the side on its own.
struct Screen<'a> {
    space: &'a Space,
    /// The sample, with no attribute in use.
    sample: Space,
    /// The bits that each attribute's best selector saves.
    savings: Vec<f64>,
    /// Positions of the sample's positives and of its negatives, drawn in proportion to their weights.
    drawn: [Vec<usize>; 2],
    /// The weight of each side.
    weights: (f64, f64),
}

/// A candidate, with the bits that it saves beyond its parts.
struct Find {
    name: String,
    definition: Definition,
    saved: f64,
}

impl<'a> Screen<'a> {
    /// `bare` is `space` with no attribute in use.
    fn new(space: &'a Space, bare: &Space, sides: &Sides) -> Self {
        let taken = space.sampled(sides, space.budgets().pair_rows);
        let sample = bare.sample(&taken, usize::MAX);
        let sides = two_sides(&sample);
        let (drawn, weights) = (
            [&sides.positive, &sides.negative].map(|side| drawn(&sample, side)),
            sides.weights(&sample),
        );
        Self { space, sample, savings: space.savings(&taken), drawn, weights }
    }

    /// The attributes that `suit`, or the most telling of them, in the order of the schema.
    fn attributes(&self, suit: impl Fn(AttributeId) -> bool) -> Vec<AttributeId> {
        let mut ids: Vec<AttributeId> = self.space.attributes().filter(|&id| suit(id)).collect();
        ids.sort_by(|a, b| self.savings[b.index()].total_cmp(&self.savings[a.index()]));
        ids.truncate(self.space.budgets().paired);
        ids.sort_unstable();
        ids
    }

    /// An attribute's cells on the drawn positives and negatives.
    fn cells(&self, id: AttributeId) -> [Vec<f64>; 2] {
        let cells = self.sample.cells(id);
        self.drawn.each_ref().map(|side| side.iter().map(|&position| cells[position]).collect())
    }

    /// Of the first `most` candidates that the declarations allow, those that save `margin` bits more
    /// than the better of their two parts, best first.
    fn weigh(
        &self,
        candidates: impl Iterator<Item = (String, Definition)>,
        most: usize,
        margin: f64,
    ) -> Vec<Find> {
        let allowed = candidates.filter(|(_, new)| self.space.schema().allows_definition(new));
        let candidates: Vec<_> = allowed.take(most).collect();
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut space = self.sample.clone();
        let known = |definition: &Definition| {
            self.space
                .schema()
                .definitions()
                .any(|(id, d)| d == definition && self.space.is_active(id))
        };
        let built = candidates.into_iter().filter(|(_, definition)| !known(definition));
        let built: Vec<_> = built
            .filter_map(|(name, d)| Some((space.construct(&name, d.clone()).ok()?, name, d)))
            .collect();
        space.project();
        let savings = space.savings(&two_sides(&space));
        let find = |(id, name, definition): (AttributeId, String, Definition)| {
            let parts: Vec<f64> = definition
                .attributes()
                .iter()
                .map(|part| self.savings[part.index()].max(0.0))
                .collect();
            let parts = parts[0].max(parts[1]);
            // A sum or a comparison of unlike quantities means nothing, unless it explains very much.
            let left = entropy_bits(self.weights.0, self.weights.1) - parts;
            let doubt =
                if is_natural(self.space, &definition) { 0.0 } else { space.prior().unlike * left };
            let saved =
                savings[id.index()] - Mdl.definition_bits(&space, &definition) - parts - doubt;
            Find { name, definition, saved }
        };
        let mut finds: Vec<Find> =
            built.into_iter().map(find).filter(|find| find.saved > margin).collect();
        finds.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        finds
    }
}

/// As many positions as a set has, each about as often as its weight says.
fn drawn(space: &Space, rows: &Bits) -> Vec<usize> {
    let (stride, mut owed) = (space.weight(rows) / rows.count() as f64, 0.5);
    let times = |(position, weight): (usize, f64)| {
        owed += weight / stride;
        let times = owed as usize;
        owed -= times as f64;
        std::iter::repeat_n(position, times)
    };
    space.weighted(rows).flat_map(times).collect()
}

/// Whether an attribute has more than two values. Flags are left to counts, which say the same of
/// them more plainly.
fn has_many_values(space: &Space, id: AttributeId) -> bool {
    space.schema().domain(id).size().unwrap_or_else(|| space.cuts(id).len() + 1) > 2
}

/// Whether a definition is a product or a ratio, or is of two attributes on a like scale: they have
/// one unit, or their usual ranges meet and neither is many times as wide as the other.
fn is_natural(space: &Space, definition: &Definition) -> bool {
    let has_unit = |&id: &AttributeId| space.schema().attribute(id).knowledge.unit.is_some();
    const LIKE_WIDTH: f64 = 4.0;
    let range = |id| space.cuts(id).first().zip(space.cuts(id).last());
    match (
        definition,
        &definition.attributes().into_iter().filter_map(range).collect::<Vec<_>>()[..],
    ) {
        (Definition::Arithmetic(_, Operation::Multiply | Operation::Divide, _), _) => true,
        _ if definition.attributes().iter().all(has_unit) => true,
        (_, [a, b]) => {
            let widths = (a.1 - a.0, b.1 - b.0);
            a.0.max(*b.0) <= a.1.min(*b.1)
                && widths.0.max(widths.1) <= LIKE_WIDTH * widths.0.min(widths.1)
        }
        _ => true,
    }
}

/// Runs `search` in each context, and proposes the best finds of each in turn, up to `most`.
fn propose(
    hypothesis: &Hypothesis<'_>,
    most: usize,
    search: impl Fn(&Screen<'_>) -> Vec<Find> + Sync,
) -> Proposal {
    let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
    space.project();
    let mut contexts = contexts(hypothesis, &hypothesis.heaviest_rules(), Vec::new());
    contexts.retain(|context| match context.kind {
        Kind::Whole | Kind::Confusion => true,
        Kind::Part | Kind::Rest => context.entropy > space.budgets().paired_part,
        Kind::Count(_) => false,
    });
    let mut bare = space.clone();
    space.attributes().for_each(|id| bare.set_active(id, false));
    let search = |context: &Context| {
        if hypothesis.observer.cancelled() {
            return Vec::new();
        }
        search(&Screen::new(space, &bare, &context.sides))
    };
    let finds: Vec<Vec<Find>> = contexts.par_iter().with_max_len(1).map(search).collect();
    for rank in 0..most {
        for (context, find) in contexts
            .iter()
            .zip(&finds)
            .filter_map(|(context, finds)| Some((context, finds.get(rank)?)))
        {
            if proposal.additions().len() < most
                && proposal.additions().iter().all(|known| known.1 != find.definition)
            {
                let text = space.schema().definition_text(&find.definition);
                let rows = space.weight(&context.sides.both());
                proposal.note(
                    format!("{text} saves {:.0} bits more than its parts", find.saved),
                    rows / space.total(),
                );
                proposal.add(&find.name, find.definition.clone());
            }
        }
    }
    proposal
}

/// Each pair of `items`, the earlier first.
fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(place, a)| items[place + 1..].iter().map(move |b| (a, b)))
}
