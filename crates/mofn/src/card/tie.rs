//! Breaking the tie at one score, where whole scores are too coarse for a demand.

use mofn_core::{
    AttributeId, Definition, Domain, Error, Evaluator, Examples, Item, Model, Schema, Selector,
    Term, Test,
};
use mofn_space::roundest;

use super::cut::{Cut, Scores};
use super::outlook::Outlook;
use crate::goal::{Demand, Measure};
use crate::signs::sign;

/// The most thresholds or labels that are tried on one attribute.
const CHOICES: usize = 40;
/// The part of a share to flag that a cut may leave unused. New rows add their own error to it.
const SPARE_SHARE: f64 = 0.05;
/// The recall or precision that a cut may have beyond what was demanded.
const SPARE_RATE: f64 = 0.03;

/// A cut and the rule that breaks a tie below it, in the terms of `schema`.
pub(super) struct Broken {
    pub schema: Schema,
    pub rules: Vec<Vec<Selector>>,
}

impl Scores<'_> {
    /// Ways to take in a part of the rows at the score next to `cut`, the best first, if `cut` leaves
    /// too much of a demand unused. `model` is the card with any cut.
    pub fn tie_breaks(
        &self,
        model: &Model,
        cuts: &[Cut],
        cut: i32,
        usual: i32,
    ) -> Result<Vec<Broken>, Error> {
        let (limits, demands) = (self.job.limits, &self.job.goal.demands[..]);
        let has_room = limits.rules.is_none_or(|most| most >= 2)
            && limits.conditions.is_none_or(|most| most >= model.conditions() + 2)
            && limits.min_rows == 0.0;
        let Some(card) = model.card().filter(|card| has_room && card.has_points) else {
            return Ok(Vec::new());
        };
        // A bound on precision or on the share flagged is used to the full, and a recall no further.
        let more = match demands.iter().find(|demand| demand.measure != Measure::Recall) {
            Some(bound) => bound.class == card.class,
            None if cut == usual => return Ok(Vec::new()),
            None => cut > usual,
        };
        let own = cuts.iter().rposition(|other| other.margin >= cut).unwrap_or(0);
        let upper = if more { Some(own) } else { own.checked_sub(1) };
        let Some(&[without, with]) = upper.and_then(|at| cuts.get(at..at + 2)) else {
            return Ok(Vec::new());
        };
        let (Cut { margin: value, risk, outlook: with, .. }, without) = (with, without.outlook);
        let (whole, next) = if more { (without, with) } else { (with, without) };
        let binding = demands.iter().filter(|demand| !next.keeps(demand)).copied().collect();
        let tie = Tie { score: card.cut.attribute, value, risk, without, binding, demands };
        let is_near = demands.iter().all(|demand| next.meets(demand)) && tie.spare(next) > -0.5;
        if tie.binding.is_empty()
            || (tie.spare(whole) <= 1.0 && !whole.counted.flags_all())
            || is_near
        {
            return Ok(Vec::new());
        }
        let is_recall = |d: &Demand| d.measure == Measure::Recall && d.class == card.class;
        let mut ways = Vec::new();
        if demands.iter().all(is_recall) {
            ways.extend(self.by_a_sign(&tie, with, whole)?);
        }
        let breaker = tie.breaker(model, self.job.examples, whole)?;
        ways.extend(breaker.map(|breaker| tie.broken(model.schema().clone(), tie.score, breaker)));
        Ok(ways)
    }

    /// Breaks a tie by a sign on any column. `with` is the cut that flags all of the tied rows.
    fn by_a_sign(
        &self,
        tie: &Tie<'_>,
        with: Outlook,
        whole: Outlook,
    ) -> Result<Option<Broken>, Error> {
        let (mut card, mut scored, value) =
            (self.card.clone(), self.space.clone(), tie.value.into());
        let score = scored.construct("score", Definition::score(card.scores[0].items.clone()))?;
        let rows = scored.rows(&Selector::new(score, Test::between(value, value)));
        let (before, after) = (tie.without.counted, with.counted);
        let clears = |[own, others]: [f64; 2]| {
            let taken =
                [own * (before.missed - after.missed), others * (before.cleared - after.cleared)];
            tie.spare_with(taken, whole).map_or(0.0, |_| 1.0 - others)
        };
        let Some(sign) = sign(self.space, whole.class, &rows, clears) else { return Ok(None) };
        // The sign is written out as a last item would be.
        card.scores[0].items.push(Item::new(1, Term::All(vec![sign])));
        let (mut schema, mut items) = self.job.detached(self.space, &card)?;
        let sign = items[0].pop().and_then(|item| item.term.selectors().first().cloned());
        let score = schema.define(&self.name, Definition::score(items.concat()))?;
        Ok(sign.map(|sign| tie.broken(schema, score, sign)))
    }
}

/// The rows with one score, of which one cut flags none and the next flags all.
struct Tie<'a> {
    score: AttributeId,
    value: i32,
    /// Their risk.
    risk: f64,
    /// What the cut does that flags none of them.
    without: Outlook,
    /// The demands that one of the two cuts does not keep, and all of them.
    binding: Vec<Demand>,
    demands: &'a [Demand],
}

impl Tie<'_> {
    fn broken(&self, schema: Schema, score: AttributeId, breaker: Selector) -> Broken {
        let at_least = |cut: i32| Selector::new(score, Test::at_least(cut.into()));
        Broken {
            schema,
            rules: vec![vec![at_least(self.value + 1)], vec![at_least(self.value), breaker]],
        }
    }

    /// What `outlook` has to spare under the tightest demand, where 1 is as much as is tolerable.
    fn spare(&self, outlook: Outlook) -> f64 {
        let spare = |demand: &Demand| {
            let reached = outlook.expected(demand);
            match demand.measure {
                Measure::Flagged => (1.0 - reached / demand.share) / SPARE_SHARE,
                Measure::Precision => (reached - demand.share) / SPARE_RATE,
                // Near 100%, each further case is found at the price of very many alarms.
                Measure::Recall => {
                    (reached - demand.share) / ((1.0 - demand.share) / 2.0).clamp(1e-6, SPARE_RATE)
                }
            }
        };
        // `min` passes over the precision of flagging no row.
        self.binding.iter().map(spare).fold(f64::INFINITY, f64::min)
    }

    /// What is left to spare if these weights of the class and of the others are flagged too; `None`
    /// unless that keeps the demands, and is much less than `whole` leaves.
    fn spare_with(&self, weights: [f64; 2], whole: Outlook) -> Option<f64> {
        let outlook = self.without.flagging(weights, self.risk);
        let keeps = self.demands.iter().all(|demand| outlook.keeps(demand));
        Some(self.spare(outlook)).filter(|&spare| keeps && spare <= self.spare(whole) / 2.0)
    }

    /// The selector that takes in as many of the rows as the demands call for, and the likeliest of
    /// them. It leaves less to spare than `whole`, the cut that it would replace.
    fn breaker(
        &self,
        model: &Model,
        examples: &Examples,
        whole: Outlook,
    ) -> Result<Option<Selector>, Error> {
        let (schema, evaluator) =
            (model.schema(), Evaluator::new(model.schema(), examples.table())?);
        let value = f64::from(self.value);
        let tied = evaluator.rows(&[Selector::new(self.score, Test::between(value, value))]);
        let own = examples.target().class(model.target().label(whole.class)).ok();
        let mut used = schema.definition(self.score).map(|d| d.attributes()).unwrap_or_default();
        used.sort_unstable();
        used.dedup();

        let mut best: Option<((f32, f32), Selector)> = None;
        for id in used {
            let column = evaluator.column(id);
            let cell = |row| {
                let (weight, is_own) = (examples.weight(row), Some(examples.class(row)) == own);
                (column.get(row), if is_own { [weight, 0.0] } else { [0.0, weight] })
            };
            let cells = Vec::from_iter(tied.iter().map(cell).filter(|cell| !cell.0.is_nan()));
            for (selector, [found, alarms]) in choices(schema, id, cells) {
                let Some(spare) = self.spare_with([found, alarms], whole) else { continue };
                // Single precision hides what the order of the rows does to a sum of weights.
                let rank = (spare.max(0.5) as f32, (alarms / (found + alarms)) as f32);
                if found + alarms > 0.0 && best.as_ref().is_none_or(|best| rank < best.0) {
                    best = Some((rank, selector));
                }
            }
        }
        Ok(best.map(|(_, selector)| selector))
    }
}

/// The selectors on `id` that may be used, each with the weights of the `cells` that it takes in.
fn choices(
    schema: &Schema,
    id: AttributeId,
    mut cells: Vec<(f64, [f64; 2])>,
) -> Vec<(Selector, [f64; 2])> {
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    merge(&mut cells, |a, b| a == b);
    let (domain, cuts) = (schema.domain(id), &schema.attribute(id).knowledge.cuts);
    let values = Vec::from_iter(cells.iter().map(|cell| cell.0).filter(|v| v.abs() < 1e290));
    let marks =
        Vec::from_iter(values.iter().copied().step_by(values.len().div_ceil(CHOICES).max(1)));
    let tests: Vec<Test> = match domain {
        Domain::Numeric if !cuts.is_empty() => cuts.iter().copied().map(Test::at_least).collect(),
        Domain::Numeric => {
            let bound = |gap: &[f64]| roundest(gap[0], gap[1], gap[0].midpoint(gap[1]), false);
            marks
                .windows(2)
                .map(|gap| Test::Range { lower: Some(bound(gap)), upper: None })
                .collect()
        }
        Domain::Ordinal(_) => marks.into_iter().map(Test::at_least).collect(),
        Domain::Nominal(_) => marks.into_iter().map(|label| Test::In(vec![label as u32])).collect(),
        // A cut on a date would single out a stretch of the calendar.
        _ => Vec::new(),
    };
    merge(&mut cells, |a, b| tests.iter().all(|test| test.admits(a) == test.admits(b)));
    let both = |test| {
        let selector = Selector::new(id, test);
        let opposite = selector.negated().map(|other| Selector { missing: false, ..other });
        [selector].into_iter().chain(opposite)
    };
    let weighed = |selector: Selector| {
        let taken = cells.iter().filter(|cell| selector.admits(cell.0));
        let weights = taken.fold([0.0; 2], |sum, cell| [sum[0] + cell.1[0], sum[1] + cell.1[1]]);
        (selector, weights)
    };
    let selectors = tests.iter().cloned().flat_map(both).map(|selector| selector.plainest(domain));
    selectors.filter(|selector| schema.allows(selector)).map(weighed).collect()
}

/// Adds up neighbouring cells whose values are `alike`.
fn merge(cells: &mut Vec<(f64, [f64; 2])>, alike: impl Fn(f64, f64) -> bool) {
    cells.dedup_by(|next, kept| {
        let joins = alike(kept.0, next.0);
        if joins {
            kept.1 = [kept.1[0] + next.1[0], kept.1[1] + next.1[1]];
        }
        joins
    });
}
