//! Counts found in noisy data.

mod amendments;
mod climb;
mod conditional;
mod levels;
mod parity;

use mofn_core::{ClassId, Definition, Rule, Selector, Trend};
use mofn_space::{Sides, Space};
use rayon::prelude::*;

pub use self::amendments::Amendments;
use self::climb::{Aim, Climb, Optimum};
use self::conditional::Conditional;
use crate::data::contexts::{Context, Kind, contexts, counts_in_use, is_count};
use crate::operator::most_used;
use crate::paper::symmetry;
use crate::{Hypothesis, Operator, Proposal};

/// Class-patterns refined against the data: counts whose value tells much about the class.
///
/// In each of several contexts it climbs, item by item, from no items, from the symmetry classes
/// and the most used selectors of the rules, from the counts in use, and from the best parity. One
/// score serves at-least, at-most, exact, interval and parity concepts alike: the bits for the
/// class given the count, plus the bits for the count.
///
/// With two classes it then takes conditions and whole rules back out of the best count, and suggests
/// the rules that result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts;

/// The most items in a count: more than anyone would tick off.
const MOST_ITEMS: usize = 24;

impl Operator for Counts {
    fn name(&self) -> &str {
        "counts"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        let plain = without_counts(space);
        let rules = hypothesis.heaviest_rules();
        let contexts = contexts(hypothesis, &rules, counts_in_use(hypothesis, &rules));
        let climbed = contexts
            .par_iter()
            .with_max_len(1)
            .map(|context| search(hypothesis, &rules, &plain, context));
        for (context, found) in contexts.iter().zip(climbed.collect::<Vec<_>>()) {
            let Some((Optimum { items, saved }, conditionals)) = found else { continue };
            for conditional in conditionals {
                let count = proposal.add("count", Definition::Count(conditional.items.clone()));
                let classes = [context.class, ClassId::new(1 - context.class.index())];
                let lists = conditional.lists(space, &context.sides, classes, count);
                lists.into_iter().for_each(|list| proposal.suggest(list));
            }
            let definition = Definition::Count(items);
            let text = space.schema().definition_text(&definition);
            let class = space.target().label(context.class);
            let share = space.weight(&context.sides.both()) / space.total();
            proposal.note(format!("{text} saves {saved:.0} bits on {class:?}"), share);
            proposal.add("count", definition);
        }
        proposal
    }
}

/// The space of what a count's items may look at: every attribute but the counts.
fn without_counts(space: &Space) -> Space {
    let mut plain = space.clone();
    space.attributes().filter(|&id| is_count(space, id)).for_each(|id| plain.set_active(id, false));
    plain.project();
    plain
}

/// Retires all but the most telling attributes of a very wide sample. A step of a climb weighs every
/// selector at every level of the count, which would take many times the memory of the table.
fn narrowed(mut sample: Space) -> Space {
    let (mut ids, most) = (Vec::from_iter(sample.attributes()), sample.budgets().count_attributes);
    if ids.len() > most {
        let savings = sample.savings(&two_sides(&sample));
        ids.sort_by(|a, b| savings[b.index()].total_cmp(&savings[a.index()]));
        ids[most..].iter().for_each(|&id| sample.set_active(id, false));
    }
    sample
}

/// A climb to the count that tells most about the sides of a sample.
fn informed_climb<'a>(hypothesis: &Hypothesis<'a>, sample: &'a Space) -> Climb<'a> {
    Climb::new(
        sample,
        hypothesis.cost,
        Aim::INFORMATION,
        most_items(hypothesis),
        hypothesis.observer,
    )
}

/// The most items that leave room for one use of the count.
fn most_items(hypothesis: &Hypothesis<'_>) -> usize {
    hypothesis.max_conditions.map_or(MOST_ITEMS, |most| MOST_ITEMS.min(most.saturating_sub(1)))
}

/// The best count in a context, and the rules that it suggests.
fn search(
    hypothesis: &Hypothesis<'_>,
    heaviest: &[(&Rule, f64)],
    space: &Space,
    context: &Context,
) -> Option<(Optimum, Vec<Conditional>)> {
    if hypothesis.observer.cancelled() {
        return None;
    }
    let whole = space.sample(&context.sides, space.budgets().count_rows);
    let sample = narrowed(whole.clone());
    let climb = informed_climb(hypothesis, &sample);

    let mut starts = Vec::new();
    if let Kind::Count(id) = context.kind {
        starts.extend(
            space
                .schema()
                .definition(id)
                .map(|count| count.selectors().into_iter().cloned().collect()),
        );
    } else {
        starts.push(Vec::new());
        starts.extend(directed_item(&sample).map(|item| vec![item]));
    }
    if matches!(context.kind, Kind::Whole | Kind::Rest) {
        let mut rules = heaviest.to_vec();
        rules.retain(|(rule, _)| {
            rule.class == context.class
                && rule
                    .selectors
                    .iter()
                    .all(|s| context.kind == Kind::Whole || space.is_active(s.attribute))
        });
        let classes = symmetry::classes(&symmetry::in_rules(space, &rules), |_, _, _, _| true);
        starts.extend(classes.iter().filter(|class| class.len() > 2).take(2).map(symmetry::items));
        let mut used: Vec<Selector> = Vec::new();
        for selector in space.one_sided(&most_used(&rules)) {
            if space.is_active(selector.attribute)
                && used.len() < 8
                && used.iter().all(|s| s.attribute != selector.attribute)
            {
                used.push(selector);
            }
        }
        starts.extend(
            (used.len() > 2
                && context.entropy > space.budgets().second_start
                && space.target().classes.len() == 2)
                .then_some(used),
        );
    }
    let (positives, negatives) = context.sides.weights(space);
    // A parity that the rules have missed leaves them little better than guessing.
    let guessing = matches!(context.kind, Kind::Whole | Kind::Part | Kind::Rest)
        && context.errors > space.budgets().parity_errors * positives.min(negatives);
    let (optima, from_parity): (Vec<Optimum>, _) = rayon::join(
        || starts.into_par_iter().map(|start| climb.from(start)).collect(),
        || {
            guessing
                .then(|| parity::best(&whole, context.kind == Kind::Whole))
                .flatten()
                .map(|start| climb.from(start))
        },
    );
    let optima =
        optima.into_iter().chain(from_parity).filter(|o| o.items.len() > 1 && o.saved > 0.0);
    let best = optima.min_by(|a, b| b.saved.total_cmp(&a.saved))?;
    // Thresholds are placed on every example, since the rules that the count must beat have theirs so.
    let items = climb::placed(space, hypothesis.cost, &context.sides, best.items.clone());
    let mut conditionals = Vec::new();
    if context.kind == Kind::Whole && space.target().classes.len() == 2 {
        conditionals =
            Conditional::search(hypothesis, space, &context.sides, sample.clone(), best.items);
        conditionals.push(Conditional::plain(items.clone()));
    }
    Some((Optimum { items, saved: best.saved }, conditionals))
}

/// An item on the most telling attribute that has a direction. Such items may only count toward more
/// risk, so a count that begins the other way round could take none.
fn directed_item(sample: &Space) -> Option<Selector> {
    let schema = sample.schema();
    let savings = schema.is_directed().then(|| sample.savings(&two_sides(sample)))?;
    let directed = sample.attributes().filter(|&id| schema.trend(id) != Trend::Flat);
    let id = directed.max_by(|a, b| savings[a.index()].total_cmp(&savings[b.index()]))?;
    let mut items = sample.selectors_on(id);
    items.retain(|item| !item.names_missing());
    items.get(items.len() / 2).cloned()
}

/// The sides of a space that [`Space::sample`] made.
pub(crate) fn two_sides(sample: &Space) -> Sides {
    let [negative, positive] = [0, 1].map(|class| sample.class_rows(ClassId::new(class)).clone());
    Sides { positive, negative }
}
