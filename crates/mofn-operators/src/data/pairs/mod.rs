//! Data-driven operators after AQ17-DCI: attributes made from pairs of attributes.
//!
//! Both screen every suitable pair cheaply on a sample of each context, and then weigh the best few
//! as the rule search would.

mod arithmetic;
mod comparisons;

use mofn_core::{AttributeId, Definition};
use mofn_space::{Cost, Mdl, Sides, Space};
use rayon::prelude::*;

pub use self::arithmetic::Arithmetic;
pub use self::comparisons::Comparisons;
use crate::data::contexts::{Context, Kind, contexts};
use crate::data::counts::two_sides;
use crate::{Hypothesis, Proposal};

/// The most attributes that are paired in one context, since pairs grow with their square.
const MOST_ATTRIBUTES: usize = 64;

/// The positions of each side that a search looks at.
const SAMPLE: usize = 512;

/// The bits that a part of the examples must have to tell, for pairs to be searched in it too.
const LARGE_PART: f64 = 600.0;

/// A sample of one context, with what each attribute tells about the side on its own.
struct Screen<'a> {
    space: &'a Space,
    /// The sample, with no attribute in use.
    sample: Space,
    /// The bits that each attribute's best selector saves.
    savings: Vec<f64>,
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
        let taken = space.sampled(sides, SAMPLE);
        Self { space, sample: bare.sample(&taken, usize::MAX), savings: space.savings(&taken) }
    }

    /// The attributes that `suit`, or the most telling of them, in the order of the schema.
    fn attributes(&self, suit: impl Fn(AttributeId) -> bool) -> Vec<AttributeId> {
        let mut ids: Vec<AttributeId> = self.space.attributes().filter(|&id| suit(id)).collect();
        ids.sort_by(|a, b| self.savings[b.index()].total_cmp(&self.savings[a.index()]));
        ids.truncate(MOST_ATTRIBUTES);
        ids.sort_unstable();
        ids
    }

    /// An attribute's cells on the positives and on the negatives, in single precision.
    fn cells(&self, id: AttributeId) -> [Vec<f32>; 2] {
        let (cells, sides) = (self.sample.cells(id), two_sides(&self.sample));
        [sides.positive, sides.negative].map(|side| {
            let mut taken = Vec::with_capacity(side.count());
            side.iter().for_each(|position| taken.push(cells[position] as f32));
            taken
        })
    }

    /// The candidates that save `margin` bits more than the better of their two parts, best first.
    fn weigh(&self, candidates: Vec<(String, Definition)>, margin: f64) -> Vec<Find> {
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
            let saved = savings[id.index()]
                - Mdl.definition_bits(&space, &definition)
                - parts[0].max(parts[1]);
            Find { name, definition, saved }
        };
        let mut finds: Vec<Find> =
            built.into_iter().map(find).filter(|find| find.saved > margin).collect();
        finds.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        finds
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
        Kind::Part | Kind::Rest => context.entropy > LARGE_PART,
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
