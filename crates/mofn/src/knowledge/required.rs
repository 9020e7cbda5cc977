//! Putting each required column where it does the most good, or the least harm.
//!
//! The searches know nothing of these columns. One that they leave out is added to what they found.

use mofn_aq::Limits;
use mofn_core::{
    AttributeId, Bits, Error, Item, Model, Rule, RuleList, Schema, Selector, Structure, Term,
};
use mofn_score::Card;
use mofn_space::Space;

use crate::job::Job;

/// The most selectors that are tried for a column.
const MOST_SELECTORS: usize = 128;
/// The most rules that a selector is tried in: the first, which decide the most rows.
const MOST_RULES: usize = 8;

/// Whether a model reads a column.
pub(crate) fn uses(model: &Model, column: &str) -> bool {
    model.schema().find(column).is_some_and(|id| model.needed()[id.index()])
}

/// The names of the required columns.
pub(crate) fn names(schema: &Schema) -> impl Iterator<Item = &str> {
    schema.inputs().filter(|input| input.knowledge.required).map(|input| input.name.as_str())
}

/// The required columns that `used` do not rest on.
fn lacking(schema: &Schema, used: impl IntoIterator<Item = AttributeId>) -> Vec<AttributeId> {
    let needed = schema.needed(used);
    names(schema).filter_map(|name| schema.find(name)).filter(|id| !needed[id.index()]).collect()
}

/// Some selectors that would bring in `column`: on itself or, where that is retired, on what stands for it.
fn selectors(space: &Space, column: AttributeId) -> Vec<Selector> {
    let schema = space.schema();
    let stands_for = |&id: &AttributeId| {
        schema.definition(id).is_some_and(|definition| definition.attributes().contains(&column))
    };
    let mut ids: Vec<AttributeId> = space.attributes().filter(stands_for).collect();
    let is_timeline = schema.attribute(column).reading.structure == Some(Structure::Timeline);
    if space.is_active(column) || (ids.is_empty() && !is_timeline) {
        ids = vec![column];
    }
    let all: Vec<Selector> = ids.into_iter().flat_map(|id| space.selectors_on(id)).collect();
    let stride = all.len().div_ceil(MOST_SELECTORS).max(1);
    all.into_iter().step_by(stride).collect()
}

fn unplaced(space: &Space, column: AttributeId) -> Error {
    let problem = "is required, but the table and the other options leave no way to test it";
    Error::Column { name: space.schema().attribute(column).name.clone(), problem: problem.into() }
}

/// Whether a selector parts the examples. One that does not would be harmless, and no use of its column.
fn parts(space: &Space, rows: &Bits) -> bool {
    !rows.is_empty() && rows != space.all()
}

impl Job<'_> {
    /// `list` with a selector for each required column that it lacks, in one of its rules or in a new one.
    pub(crate) fn completed_rules(
        &self,
        space: &Space,
        list: &RuleList,
    ) -> Result<RuleList, Error> {
        let (mut list, cost) = (list.clone(), &*self.start.cost);
        let limits = Limits { conditions: None, ..self.limits };
        for column in lacking(space.schema(), list.selectors().flat_map(Selector::attributes)) {
            let mut best = None::<((bool, usize, f64), RuleList)>;
            for selector in selectors(space, column) {
                let is_idle = !parts(space, &space.rows(&selector));
                for list in self.placings(space, &list, &selector) {
                    let starved = space.decided(&list).iter().filter(|r| r.is_empty()).count();
                    let rank = (is_idle, starved, cost.length(space, &list).bits());
                    if best.as_ref().is_none_or(|best| rank < best.0)
                        && limits.broken_by(space, &list).is_none()
                    {
                        best = Some((rank, list));
                    }
                }
            }
            list = best.ok_or_else(|| unplaced(space, column))?.1;
        }
        Ok(list)
    }

    /// The lists that have `selector` in a rule of `list`, or as a last rule.
    fn placings(&self, space: &Space, list: &RuleList, selector: &Selector) -> Vec<RuleList> {
        let free = (0..list.rules.len()).filter(|&place| !list.rules[place].fixed);
        let narrowed = free.take(MOST_RULES).map(|place| {
            let mut list = list.clone();
            list.rules[place].selectors.push(selector.clone());
            list
        });
        let rival = |of, rows: Bits| {
            let other = space.target().ids().find(|&class| class != of).unwrap_or(of);
            space.majority(&(rows - space.class_rows(of)), other)
        };
        let mut longer = list.clone();
        let concept = self.positive.or(self.start.concept);
        let class = concept.unwrap_or_else(|| rival(list.otherwise, space.rows(selector)));
        if class == list.otherwise {
            longer.otherwise = rival(class, space.all().clone());
        }
        longer.rules.push(Rule::new(vec![selector.clone()], class));
        narrowed.chain([longer]).collect()
    }
}

/// `card` with an item of one point for each required column that it lacks.
pub(crate) fn completed_card(space: &Space, card: &Card) -> Result<Card, Error> {
    let mut card = card.clone();
    let items = card.scores.iter().flat_map(|score| &score.items);
    for column in lacking(space.schema(), items.flat_map(|item| item.term.attributes())) {
        let (risks, unit) = (risks(space, &card), card.unit);
        let mut best = None::<((bool, f64), usize, Selector, f64)>;
        for selector in selectors(space, column) {
            let rows = space.rows(&selector);
            for (place, (score, risks)) in card.scores.iter().zip(&risks).enumerate() {
                let own = space.class_rows(score.class);
                // The slope and the curvature of the log loss, as the odds of some rows rise.
                let sums = |rows| {
                    space.weighted(rows).fold((0.0, 1e-9), |(slope, curve), (position, weight)| {
                        let risk: f64 = risks[position];
                        let miss = risk - f64::from(own.contains(position));
                        (slope + weight * miss, curve + weight * risk * (1.0 - risk))
                    })
                };
                let ((slope, curve), (all_slope, all_curve)) = (sums(&rows), sums(space.all()));
                // The starting odds give back the share of the point that all rows have on average.
                let share = curve / all_curve;
                let loss = unit * (slope - share * all_slope + unit * curve * (1.0 - share) / 2.0);
                let rank = (!parts(space, &rows), loss);
                if best.as_ref().is_none_or(|best| rank < best.0) {
                    best = Some((rank, place, selector.clone(), share));
                }
            }
        }
        let (_, place, selector, share) = best.ok_or_else(|| unplaced(space, column))?;
        card.scores[place].items.push(Item::new(1, Term::All(vec![selector])));
        card.scores[place].start -= unit * share;
        card.conditions += 1;
    }
    Ok(card)
}

/// For each score of a card, the probability of its class at each position.
fn risks(space: &Space, card: &Card) -> Vec<Vec<f64>> {
    let positions = 64 * space.all().words().len();
    let mut risks: Vec<Vec<f64>> = Vec::new();
    for score in &card.scores {
        let mut log_odds = vec![score.start; positions];
        for Item { points, term, .. } in &score.items {
            for rows in term.conjunctions().iter().map(|all| space.rows_of_all(all)) {
                rows.iter().for_each(|at| log_odds[at] += card.unit * f64::from(*points));
            }
        }
        risks.push(log_odds.into_iter().map(|odds| odds.clamp(-30.0, 30.0).exp()).collect());
    }
    for position in 0..positions {
        // A single score stands against the other class, whose odds are 1.
        let total = f64::from(risks.len() == 1) + risks.iter().map(|r| r[position]).sum::<f64>();
        risks.iter_mut().for_each(|risks| risks[position] /= total);
    }
    risks
}
