//! Breaking the tie at one score, where whole scores are too coarse for a demand.

use mofn_core::{AttributeId, Domain, Error, Evaluator, Examples, Model, Schema, Selector, Test};
use mofn_space::roundest;

use super::outlook::Outlook;
use crate::goal::{Demand, Measure};

/// The most thresholds or labels that are tried on one attribute.
const CHOICES: usize = 40;
/// The part of a share to flag that a cut may leave unused. New rows add their own error to it.
const SPARE_SHARE: f64 = 0.05;
/// The recall or precision that a cut may have beyond what was demanded.
const SPARE_RATE: f64 = 0.03;

/// The rows with one score, of which one cut flags none and the next flags all.
pub(super) struct Tie<'a> {
    pub score: AttributeId,
    pub value: i32,
    /// Their risk.
    pub risk: f64,
    /// What the cut does that flags none of them.
    pub without: Outlook,
    /// The demands that one of the two cuts does not keep, and all of them.
    pub binding: Vec<Demand>,
    pub demands: &'a [Demand],
}

impl Tie<'_> {
    /// What `outlook` has to spare under the tightest demand, where 1 is as much as is tolerable.
    pub fn spare(&self, outlook: Outlook) -> f64 {
        let spare = |demand: &Demand| {
            let reached = outlook.expected(demand);
            match demand.measure {
                Measure::Flagged => (1.0 - reached / demand.share) / SPARE_SHARE,
                _ => (reached - demand.share) / SPARE_RATE,
            }
        };
        // `min` passes over the precision of flagging no row.
        self.binding.iter().map(spare).fold(f64::INFINITY, f64::min)
    }

    /// The selector that takes in as many of the rows as the demands call for, and the likeliest of
    /// them. It leaves less to spare than `whole`, the cut that it would replace.
    pub fn breaker(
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
                let outlook = self.without.flagging([found, alarms], self.risk);
                let spare = self.spare(outlook);
                if !self.demands.iter().all(|d| outlook.keeps(d)) || spare > self.spare(whole) / 2.0
                {
                    continue;
                }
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
