//! What a cut does on the training rows, and what to expect of it on new ones.
//!
//! The items, the cut and any tie-breaker were chosen for doing well on the training rows, so their
//! counts flatter them, most of all where few rows are flagged. The card's risks are flattened for
//! that and pool every score, so they are the steadier guide.

use mofn_core::ClassId;

use crate::goal::{Confusion, Demand, Measure};

/// The most standard errors by which the risks may overrule the counts. Beyond that, it is the curve
/// that does not fit.
const ERRORS: f64 = 2.0;

/// The training rows under one cut for `class`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    pub class: ClassId,
    pub counted: Confusion,
    /// The same rows, each shared between the classes as its risk says.
    pub fitted: Confusion,
    /// The rows of evidence in a unit of weight. It is infinite where the counts are all that matters.
    pub worth: f64,
}

impl Outlook {
    /// What comes of flagging more rows: `own` of the class and `others`, with this mean `risk`.
    pub fn flagging(self, [own, others]: [f64; 2], risk: f64) -> Self {
        let fitted = self.fitted.flagging(risk * (own + others), (1.0 - risk) * (own + others));
        Self { counted: self.counted.flagging(own, others), fitted, ..self }
    }

    /// The counts, as the class that `demand` names sees them.
    pub fn seen(&self, demand: &Demand) -> Confusion {
        self.counted.seen_by(demand, self.class)
    }

    /// The measure of `demand` that new rows are expected to show. It is never better than the count.
    pub fn expected(&self, demand: &Demand) -> f64 {
        let (counted, Demand { measure, share, .. }) = (self.seen(demand), *demand);
        let reached = counted.measure(measure);
        let weight = match measure {
            Measure::Recall => counted.found + counted.missed,
            Measure::Precision => counted.flagged(),
            Measure::Flagged => return reached,
        };
        let doubt = ERRORS * (share * (1.0 - share) / (weight * self.worth)).sqrt();
        let fitted = self.fitted.seen_by(demand, self.class).measure(measure);
        reached - (reached - fitted).max(0.0).min(doubt)
    }

    /// Whether `demand` is met on the training rows.
    pub fn meets(&self, demand: &Demand) -> bool {
        demand.is_met(self.seen(demand))
    }

    /// Whether it is expected to be met on new rows too.
    pub fn keeps(&self, demand: &Demand) -> bool {
        demand.admits(self.expected(demand))
    }
}
