//! Adding rules that are grown to a demand.
//!
//! A class weight moves a list by whole rules, each of which must save more errors than it costs. So a
//! list can go from flagging too many rows straight to flagging none, or from too few to all. A rule
//! that is added here need only tell more about the class than it takes to state.

use mofn_core::{Bits, ClassId, Rule, RuleList, Selector};
use mofn_space::{Sides, Space, split_bits};

use crate::goal::{Confusion, Demand, Measure};
use crate::job::{Job, Outcome, Rules};
use crate::signs::AnyOf;
use crate::{Description, LearnError};

/// The most conditions in a rule that is added.
const LONGEST: usize = 6;
/// Rules that flag less than this part of the share to flag are topped up.
pub(crate) const FULL: f64 = 0.9;

impl Job<'_> {
    /// The rules that are learned under `weights`, topped up to `demand`; and the same without their
    /// own rules for its class, which may have taken all the room that the limits give.
    pub fn topped_up(&self, weights: &[f64], demand: Demand) -> Result<Vec<Outcome>, LearnError> {
        let Rules { description, trace, widest } = self.rules(weights, &mut |_, _| Ok(false))?;
        let even = Vec::from_iter(weights.iter().map(|weight| 1.0 / weight));
        let (space, class) = (description.space.with_class_weights(&even), demand.class);
        let mut bare = description.list.clone();
        bare.rules.retain(|rule| rule.fixed || rule.class != class);
        if bare.otherwise == class {
            let other = space.target().ids().find(|&other| other != class).unwrap_or(class);
            bare.otherwise = space.majority(&(space.all() - space.class_rows(class)), other);
        }
        let mut lists = vec![description.list, bare];
        lists.dedup();
        let mut outcomes = Vec::new();
        lists.retain(|list| list.otherwise != class);
        let grown = lists.iter().cloned().map(|mut list| {
            while let Some(rule) = self.next_rule(&space, &list, demand) {
                list.rules.push(rule);
            }
            list
        });
        let signed = lists.iter().filter_map(|list| self.with_signs(&space, list, demand));
        for list in grown.chain(signed) {
            let mut description = Description::new(space.clone(), list, &*self.start.cost);
            self.method.finish(&mut description, Some(class))?;
            let rules = Rules { description, trace: trace.clone(), widest: widest.clone() };
            outcomes.push(self.outcome(&rules, &self.goal.weights)?);
        }
        outcomes.retain(|outcome| outcome.model.check_constraints().is_ok());
        Ok(outcomes)
    }

    /// `list`, and then a rule for each of some signs that between them meet a recall.
    fn with_signs(&self, space: &Space, list: &RuleList, demand: Demand) -> Option<RuleList> {
        let rows = &space.decided(list).pop().filter(|_| demand.measure == Measure::Recall)?;
        let room =
            |most: Option<usize>, used| most.map_or(usize::MAX, |most| most.saturating_sub(used));
        let most = room(self.limits.rules, list.rules.len())
            .min(room(self.limits.conditions, space.schema().conditions(list)));
        let mut list = list.clone();
        let signs = AnyOf { space, demand: &demand, rows, most }.grown()?;
        list.rules.extend(signs.into_iter().map(|sign| Rule::new(vec![sign], demand.class)));
        self.limits.broken_by(space, &list).is_none().then_some(list)
    }

    /// The rule after `list` that tells most for its length, of those with which `demand` is met. It
    /// is grown by information gain, and each step is tried with the best last condition.
    fn next_rule(&self, space: &Space, list: &RuleList, demand: Demand) -> Option<Rule> {
        let (class, mut decided) = (demand.class, space.decided(list));
        let sides = |rows: &Bits| Sides::of_class(space, class, rows);
        let before = confusion(space, list, &decided, class);
        let (rest, mut selectors) = (decided.pop()?, Vec::new());
        if demand.measure == Measure::Recall && demand.is_met(before) {
            return None;
        }
        let open = sides(&rest).weights(space);
        // What it tells to flag so many more rows, if that will do and they are likelier than the rest.
        let tells = |(own, others): (f64, f64)| {
            (own * open.1 > others * open.0 && demand.is_met(before.flagging(own, others)))
                .then(|| split_bits(open, (own, others)))
        };
        let with = |selectors: &[Selector]| {
            let mut list = list.clone();
            list.rules.push(Rule::new(selectors.to_vec(), class));
            list
        };
        let bits = |list: &RuleList| self.start.cost.length(space, list).model_bits;
        let (mut best, mut most, spent) = (None, f64::NEG_INFINITY, bits(list));
        // A rule that flags very few rows, or nearly all, tells too little to pay for itself. It is
        // still better than falling far short of the demand, if the rows have some pattern that pays.
        let (flagged, mut has_paid) = (before.measure(Measure::Flagged), false);
        let is_needed = |after: Confusion| match demand.measure {
            Measure::Recall => true,
            Measure::Precision => false,
            Measure::Flagged => {
                flagged < FULL * demand.share
                    && after.measure(Measure::Flagged) >= flagged.midpoint(demand.share)
            }
        };
        let weights =
            |selectors: &[Selector]| sides(&(&rest & &space.rows_of_all(selectors))).weights(space);
        for _ in 0..LONGEST {
            let scan = space.scan(&[sides(&(&rest & &space.rows_of_all(&selectors)))]);
            let longer = |score: &dyn Fn(f32, f32, f32) -> Option<f32>| {
                let scores =
                    scan.scores(|p, n, bits| score(p, n, bits).unwrap_or(f32::NEG_INFINITY));
                let mut longer = selectors.clone();
                space.conjoin(&mut longer, scan.best(&scores, |_| 0.0)?.selector);
                Some(longer)
            };
            let (own, others) = scan.totals(0);
            let gain = |p: f32, n: f32| p * (p / (p + n) * (own + others) / own).log2();
            let next = longer(&|p, n, _| Some(gain(p, n)).filter(|&gain| gain > 1.0));
            let pays =
                |next: &[Selector]| split_bits(open, weights(next)) > bits(&with(next)) - spent;
            has_paid = has_paid || next.as_deref().is_some_and(pays);
            if let Some(last) =
                longer(&|p, n, bits| Some(tells((p.into(), n.into()))? as f32 - bits))
            {
                let ((own, others), list) = (weights(&last), with(&last));
                let told = tells((own, others)).unwrap_or(f64::NEG_INFINITY);
                let gain = told - (bits(&list) - spent);
                let is_sound = gain > 0.0 || (has_paid && is_needed(before.flagging(own, others)));
                if is_sound && gain > most && self.limits.broken_by(space, &list).is_none() {
                    (best, most) = (Some(Rule::new(last, class)), gain);
                }
            }
            let Some(next) = next else { break };
            selectors = next;
        }
        best
    }
}

/// How `list` does on `class`, given the rows that each of its places has `decided`.
fn confusion(space: &Space, list: &RuleList, decided: &[Bits], class: ClassId) -> Confusion {
    let weights = |rows| Sides::of_class(space, class, rows).weights(space);
    let (missed, cleared) = weights(space.all());
    let flagging = list.rules.iter().zip(decided).filter(|(rule, _)| rule.class == class);
    let flagged = flagging.map(|(_, rows)| weights(rows));
    let none = Confusion { missed, cleared, ..Confusion::default() };
    flagged.fold(none, |sum, (own, others)| sum.flagging(own, others))
}
