//! Single signs of a class, for a recall so high that a model's own rules or cuts meet it only by
//! flagging every row.
//!
//! The last cases to be found are too few to choose a sign by. So a sign must speak for the class in
//! the whole table, and is trusted as far as it pays for itself there.

use mofn_core::{Bits, ClassId, Domain, Selector};
use mofn_space::{Sides, Space, split_bits};

use crate::goal::Demand;

/// The sign with the most `merit`, if any has some. Merit is a function of the shares that a sign
/// takes in of the cases among `rows`, and of the others.
pub(crate) fn sign(
    space: &Space,
    class: ClassId,
    rows: &Bits,
    merit: impl Fn([f64; 2]) -> f64,
) -> Option<Selector> {
    let scan = space.scan(&[space.all(), rows].map(|rows| Sides::of_class(space, class, rows)));
    let totals = [0, 1].map(|group| <[f32; 2]>::from(scan.totals(group)).map(f64::from));
    let score = |side: usize, split: usize| {
        let [all, here] = [0, 1].map(|group| {
            let (inside, total) = (scan.inside(group), totals[group]);
            let inside = [inside.0[split], inside.1[split]].map(f64::from);
            [0, 1].map(|at| if side == 0 { inside[at] } else { total[at] - inside[at] })
        });
        let paid = split_bits(totals[0].into(), all.into()) / f64::from(scan.bits()[side][split]);
        let score = merit([0, 1].map(|at| here[at] / totals[1][at])) * paid.min(1.0);
        let speaks_for = all[0] * totals[0][1] > all[1] * totals[0][0];
        if speaks_for && score > 0.0 { score as f32 } else { f32::NEG_INFINITY }
    };
    let scores = [0, 1].map(|side| Vec::from_iter((0..scan.splits()).map(|at| score(side, at))));
    // A definition would add conditions, and a cut on a date would single out a stretch of the calendar.
    let schema = space.schema();
    let is_plain = |id| schema.definition(id).is_none() && *schema.domain(id) != Domain::Date;
    let best = scan.best(&scores, |id| if is_plain(id) { 0.0 } else { f32::NEG_INFINITY })?;
    Some(space.plainest(best.selector)).filter(|selector| schema.allows(selector))
}

/// The search for signs of which any one flags a row, to meet a recall.
pub(crate) struct AnyOf<'a> {
    pub space: &'a Space,
    pub demand: &'a Demand,
    /// The rows that nothing else flags.
    pub rows: &'a Bits,
    /// The most signs.
    pub most: usize,
}

impl AnyOf<'_> {
    /// The most telling signs, for as long as they pay, and then one that finds the cases still needed.
    /// A table in which no sign pays gets none.
    pub fn grown(&self) -> Option<Vec<Selector>> {
        self.most_telling(self.space.all())?;
        let (mut signs, mut whole) = (Vec::new(), None);
        while signs.len() < self.most && !self.may_miss(self.left(&signs).0) {
            whole = self.completed(signs.clone()).or(whole);
            let Some(next) = self.most_telling(&self.rest(&signs)) else { break };
            signs.push(next);
        }
        whole
    }

    /// The sign that tells most about the class among `rows`, if that is more than it takes to state.
    fn most_telling(&self, rows: &Bits) -> Option<Selector> {
        let (space, class) = (self.space, self.demand.class);
        let sides = Sides::of_class(space, class, rows);
        let all = sides.weights(space);
        let tells = |[own, others]: [f64; 2]| {
            f64::from(own > others) * split_bits(all, (own * all.0, others * all.1))
        };
        sign(space, class, rows, tells).filter(|sign| {
            let inside = sides.within(&space.rows(sign)).weights(space);
            split_bits(all, inside) > space.selector_bits(sign)
        })
    }

    /// `signs`, and one more that finds the cases still needed. To make room for it, those that alone
    /// find the fewest cases give way.
    pub fn completed(&self, mut signs: Vec<Selector>) -> Option<Vec<Selector>> {
        while signs.len() >= self.most {
            let fewer = (0..signs.len()).map(|at| [&signs[..at], &signs[at + 1..]].concat());
            signs = fewer.min_by(|a, b| self.left(a).0.total_cmp(&self.left(b).0))?;
        }
        let missed = self.left(&signs).0;
        // It is picked for the few cases that it finds, so half of its edge is put down to luck.
        let clears = |[own, others]: [f64; 2]| {
            let found = own.min(own.midpoint(others));
            f64::from(self.may_miss(missed * (1.0 - found))) * (1.0 - others)
        };
        signs.push(sign(self.space, self.demand.class, &self.rest(&signs), clears)?);
        Some(signs)
    }

    fn rest(&self, signs: &[Selector]) -> Bits {
        signs.iter().fold(self.rows.clone(), |rest, sign| &rest - &self.space.rows(sign))
    }

    /// The weight of the cases and of the others that `signs` do not flag.
    fn left(&self, signs: &[Selector]) -> (f64, f64) {
        Sides::of_class(self.space, self.demand.class, &self.rest(signs)).weights(self.space)
    }

    fn may_miss(&self, missed: f64) -> bool {
        let cases = self.space.weight(self.space.class_rows(self.demand.class));
        self.demand.admits(1.0 - missed / cases)
    }
}
