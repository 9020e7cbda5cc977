//! How well probabilities or scores put the rows of a class, the cases, above the others.

use std::cmp::Ordering;

use mofn_core::Sums;

use super::detection::{Interval, Z, wilson};
use super::{logistic, logit, ratio};

/// The rows that have one risk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Level {
    /// The probability of the class; `None` for a card that was never counted.
    pub(super) risk: Option<f64>,
    /// A card's score, and whether it is high scores that speak for the class.
    pub(super) score: Option<(i32, bool)>,
    /// Whether all of them are predicted to be of the class.
    pub(super) flagged: bool,
    /// The rows of the class.
    pub(super) cases: Sums,
    /// The other rows.
    pub(super) others: Sums,
}

impl Level {
    pub(super) fn new(
        risk: Option<f64>,
        score: Option<(i32, bool)>,
        case: bool,
        sums: Sums,
    ) -> Self {
        let (cases, others) = if case { (sums, Sums::default()) } else { (Sums::default(), sums) };
        Self { risk, score, flagged: false, cases, others }
    }

    /// The weight of all its rows.
    pub(super) fn weight(&self) -> f64 {
        self.cases.weight + self.others.weight
    }

    fn points(&self) -> f64 {
        self.score.map_or(0.0, |(score, rising)| f64::from(score) * if rising { 1.0 } else { -1.0 })
    }

    /// The higher risk comes first.
    fn order(&self, other: &Self) -> Ordering {
        let risk = |level: &Self| level.risk.unwrap_or(level.points());
        risk(other).total_cmp(&risk(self))
    }

    pub(super) fn join(&mut self, other: &Self) {
        (self.cases, self.others) = (self.cases + other.cases, self.others + other.others);
        self.flagged &= other.flagged;
    }
}

/// For one model after another, its rows from the highest risk down.
pub(super) struct Ranking(Vec<(usize, Level)>);

impl Ranking {
    /// Ranks `levels`, each of which comes with the number of its model.
    pub(super) fn new(mut levels: Vec<(usize, Level)>) -> Self {
        let order = |a: &(usize, Level), b: &(usize, Level)| {
            (a.0.cmp(&b.0).then(a.1.order(&b.1))).then(b.1.points().total_cmp(&a.1.points()))
        };
        levels.sort_by(order);
        levels.dedup_by(|next, kept| {
            let tied = order(next, kept).is_eq();
            tied.then(|| kept.1.join(&next.1)).is_some()
        });
        Self(levels)
    }

    /// The rows of all the models together.
    pub(super) fn pooled(self) -> Vec<Level> {
        let levels = self.0.into_iter().map(|(_, level)| (0, level));
        Self::new(levels.collect()).0.into_iter().map(|(_, level)| level).collect()
    }

    /// The area under the ROC curve, and DeLong's interval for it, taken on the scale of log odds.
    ///
    /// A pair of rows lies within one model's, since two models' risks are not on quite one scale.
    pub(super) fn auc(&self) -> Option<(f64, Interval)> {
        let (mut cases, mut others) = (Placements::default(), Placements::default());
        let (mut ordered, mut pairs) = (0.0, 0.0);
        for levels in self.0.chunk_by(|a, b| a.0 == b.0) {
            let totals = |levels: &[(usize, Level)]| -> [Sums; 2] {
                [levels.iter().map(|l| l.1.cases).sum(), levels.iter().map(|l| l.1.others).sum()]
            };
            let [all_cases, all_others] = totals(levels).map(|sums| sums.weight);
            if all_cases == 0.0 || all_others == 0.0 {
                continue;
            }
            let (mut cases_above, mut others_above) = (0.0, 0.0);
            for [case, other] in levels.chunk_by(|a, b| a.1.order(&b.1).is_eq()).map(totals) {
                let beaten = all_others - others_above - other.weight / 2.0;
                ordered += case.weight * beaten;
                cases.add(case, beaten, all_others);
                others.add(other, cases_above + case.weight / 2.0, all_cases);
                (cases_above, others_above) =
                    (cases_above + case.weight, others_above + other.weight);
            }
            pairs += all_cases * all_others;
        }
        let auc = ratio(ordered, pairs)?.clamp(0.0, 1.0);
        let fewest = cases.sums.effective().min(others.sums.effective());
        // The rows show no spread if no pair is out of order, or if a class has just one.
        if auc * (1.0 - auc) < 1e-12 || fewest < 2.0 {
            return Some((auc, wilson(auc, fewest)?));
        }
        let reach = Z * (cases.variance(auc) + others.variance(auc)).sqrt() / (auc * (1.0 - auc));
        Some((auc, [logistic(logit(auc) - reach), logistic(logit(auc) + reach)]))
    }
}

/// The weight of the cases and of the others that each cut between `levels` flags.
fn flagged(levels: &[Level]) -> impl Iterator<Item = [f64; 2]> {
    levels.chunk_by(|a, b| a.order(b).is_eq()).scan([0.0; 2], |sums, tied| {
        tied.iter().for_each(|level| {
            *sums = [sums[0] + level.cases.weight, sums[1] + level.others.weight]
        });
        Some(*sums)
    })
}

/// The area under the precision-recall curve: the mean, over the cases, of the precision of flagging
/// every row at least as risky.
pub(super) fn average_precision(levels: &[Level]) -> Option<f64> {
    let (mut area, mut found) = (0.0, 0.0);
    for [cases, others] in flagged(levels) {
        area += (cases - found) * ratio(cases, cases + others).unwrap_or(0.0);
        found = cases;
    }
    ratio(area, found)
}

/// The ROC curve, without the points that lie too close together to be seen.
pub(super) fn roc(levels: &[Level]) -> Vec<[f64; 2]> {
    const NEAR: f64 = 0.004;
    let Some([cases, others]) = flagged(levels).last().filter(|all| all[0] * all[1] > 0.0) else {
        return Vec::new();
    };
    let mut curve = vec![[0.0; 2]];
    curve.extend(flagged(levels).map(|sums| [sums[1] / others, sums[0] / cases]));
    curve.dedup_by(|next, kept| next[0] + next[1] - kept[0] - kept[1] < NEAR && *next != [1.0; 2]);
    curve
}

/// The spread of the placements of one side's rows: the share of the other side that each is in the
/// right order with.
#[derive(Default)]
struct Placements {
    sums: Sums,
    squares: f64,
}

impl Placements {
    /// Adds `rows` that are each in order with `ordered` of their `opponents`.
    fn add(&mut self, rows: Sums, ordered: f64, opponents: f64) {
        let (weight, squares) = (rows.weight * opponents, rows.squares * opponents * opponents);
        self.sums += Sums { rows: rows.rows, weight, squares };
        self.squares += weight * (ordered / opponents).powi(2);
    }

    /// The variance of their mean, which is `auc`.
    fn variance(&self, auc: f64) -> f64 {
        (self.squares / self.sums.weight - auc * auc).max(0.0) / (self.sums.effective() - 1.0)
    }
}
