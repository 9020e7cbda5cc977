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

    /// The higher risk comes first, and then the score that speaks more for the class.
    fn order(&self, other: &Self) -> Ordering {
        let risk = |level: &Self| level.risk.unwrap_or(level.points());
        risk(other).total_cmp(&risk(self)).then(other.points().total_cmp(&self.points()))
    }

    pub(super) fn join(&mut self, other: &Self) {
        (self.cases, self.others) = (self.cases + other.cases, self.others + other.others);
        self.flagged &= other.flagged;
    }

    /// `levels` from the highest risk down, with those that tie as one.
    pub(super) fn ranked(mut levels: Vec<Self>) -> Vec<Self> {
        levels.sort_by(Self::order);
        levels.dedup_by(|next, kept| next.order(kept).is_eq().then(|| kept.join(next)).is_some());
        levels
    }
}

/// Rows from the highest risk down. Those that lie between two cases are taken together, which changes
/// no figure here and leaves only the cases to be sorted.
pub(super) struct Ranking {
    /// For each risk that a case has: the weight of the other rows since the step before, of those
    /// that have this risk, and of the cases. A step may have only the first.
    steps: Vec<[f64; 3]>,
    /// All the cases, and all the others.
    sums: [Sums; 2],
    /// Their weights as the steps add them up, which may differ in the last digit.
    totals: [f64; 2],
}

/// Room in which to rank rows, which is worth keeping from one class to the next.
///
/// Rows are first dealt into bands of risk, so that those of one band are then ranked within the cache.
pub(super) struct Bands(Vec<[Vec<(u64, f64)>; 2]>);

/// A number that falls as `risk` rises.
fn rank(risk: f64) -> u64 {
    let bits = (risk + 0.0).to_bits();
    if risk < 0.0 { bits } else { !bits ^ (1 << 63) }
}

impl Bands {
    const COUNT: usize = 128;
    /// This leaves the exponent of a risk and one bit more, so there are two bands to each halving.
    const SHIFT: u32 = 51;

    pub(super) fn new() -> Self {
        Self(vec![Default::default(); Self::COUNT])
    }

    /// Ranks some groups of rows, each with its risk and with whether they are cases.
    pub(super) fn ranking<'a>(
        &mut self,
        groups: impl Iterator<Item = (f64, bool, &'a Sums)>,
    ) -> Ranking {
        let sums = groups.fold([Sums::default(); 2], |[cases, others], (risk, is_case, &sums)| {
            let band = (rank(risk).saturating_sub(rank(1.0)) >> Self::SHIFT) as usize;
            self.0[band.min(Self::COUNT - 1)][usize::from(!is_case)]
                .push((rank(risk), sums.weight));
            if is_case { [cases + sums, others] } else { [cases, others + sums] }
        });
        let mut steps = Vec::with_capacity(self.0.iter().map(|band| band[0].len() + 1).sum());
        for [cases, others] in
            self.0.iter_mut().filter(|band| band.iter().any(|side| !side.is_empty()))
        {
            cases.sort_unstable_by_key(|case| case.0);
            let (first, mut rungs) = (steps.len(), Vec::with_capacity(cases.len() + 1));
            for tied in cases.chunk_by(|a, b| a.0 == b.0) {
                rungs.push(tied[0].0);
                steps.push([0.0, 0.0, tied.iter().map(|case| case.1).sum()]);
            }
            steps.push([0.0; 3]);
            let ladder = Ladder::new(rungs);
            for &(rank, weight) in &*others {
                let (place, is_tied) = ladder.place(rank);
                steps[first + place][usize::from(is_tied)] += weight;
            }
            cases.clear();
            others.clear();
        }
        let ranking = Ranking { steps, sums, totals: [0.0; 2] };
        Ranking { totals: ranking.flagged().last().unwrap_or_default(), ..ranking }
    }
}

/// Numbers in rising order, with a table that says about where any number falls among them.
struct Ladder {
    /// They end with one that is above every other.
    rungs: Vec<u64>,
    /// How many of a number's last bits the table ignores.
    shift: u32,
    /// For each bucket, how many rungs lie in earlier ones.
    starts: Vec<u32>,
}

impl Ladder {
    fn new(mut rungs: Vec<u64>) -> Self {
        let span = rungs.last().map_or(0, |last| last - rungs[0]);
        let shift = (span / (2 * rungs.len() as u64 + 1)).max(1).ilog2();
        let starts = vec![0; (span >> shift) as usize + 2];
        rungs.push(u64::MAX);
        let mut ladder = Self { rungs, shift, starts };
        for place in 0..ladder.rungs.len() - 1 {
            let bucket = ladder.bucket(ladder.rungs[place]);
            ladder.starts[bucket + 1] += 1;
        }
        (1..ladder.starts.len()).for_each(|at| ladder.starts[at] += ladder.starts[at - 1]);
        ladder
    }

    fn bucket(&self, number: u64) -> usize {
        let last = self.starts.len() as u64 - 2;
        (number.saturating_sub(self.rungs[0]) >> self.shift).min(last) as usize
    }

    /// How many rungs are less than `number`, and whether the next is equal to it.
    fn place(&self, number: u64) -> (usize, bool) {
        let bucket = self.bucket(number);
        let (from, to) = (self.starts[bucket] as usize, self.starts[bucket + 1] as usize);
        // Most buckets hold one rung or none, and that way takes no branch that depends on which.
        let place = match to - from {
            0 | 1 => from + usize::from(self.rungs[from] < number),
            _ => from + self.rungs[from..to].partition_point(|&rung| rung < number),
        };
        (place, self.rungs[place] == number)
    }
}

impl Ranking {
    /// The weight of the cases and of the others at each rank.
    fn ties(&self) -> impl Iterator<Item = [f64; 2]> {
        self.steps.iter().flat_map(|&[above, tied, cases]| [[0.0, above], [cases, tied]])
    }

    /// The weight of the cases and of the others that each cut flags.
    fn flagged(&self) -> impl Iterator<Item = [f64; 2]> {
        let mut sums = [0.0; 2];
        self.ties().map(move |[cases, others]| {
            sums = [sums[0] + cases, sums[1] + others];
            sums
        })
    }

    /// The area under the precision-recall curve: the mean, over the cases, of the precision of
    /// flagging every row at least as risky.
    pub(super) fn average_precision(&self) -> Option<f64> {
        let (area, found) = self.flagged().fold((0.0, 0.0), |(area, found), [cases, others]| {
            (area + (cases - found) * ratio(cases, cases + others).unwrap_or(0.0), cases)
        });
        ratio(area, found)
    }

    /// The ROC curve, without the points that lie too close together to be seen.
    pub(super) fn roc(&self) -> Vec<[f64; 2]> {
        const NEAR: f64 = 0.004;
        let [cases, others] = self.totals;
        if cases * others == 0.0 {
            return Vec::new();
        }
        let (mut curve, mut kept) = (vec![[0.0; 2]], 0.0);
        self.flagged().map(|sums| [sums[1] / others, sums[0] / cases]).for_each(|point| {
            if point[0] + point[1] - kept >= NEAR || (point == [1.0; 2] && kept < 2.0) {
                kept = point[0] + point[1];
                curve.push(point);
            }
        });
        curve
    }
}

/// The area under the ROC curve, and DeLong's interval for it, taken on the scale of log odds.
///
/// A pair of rows lies within one of the `rankings`, since two models' risks are not on quite one scale.
pub(super) fn auc(rankings: &[Ranking]) -> Option<(f64, Interval)> {
    let (mut cases, mut others) = (Placements::default(), Placements::default());
    let (mut ordered, mut pairs) = (0.0, 0.0);
    for ranking in rankings.iter().filter(|ranking| !ranking.totals.contains(&0.0)) {
        let [all_cases, all_others] = ranking.totals;
        let (mut cases_above, mut others_above) = (0.0, 0.0);
        let mut squares = [0.0; 2];
        ranking.ties().for_each(|[case, other]| {
            let (beaten, beating) =
                (all_others - others_above - other / 2.0, cases_above + case / 2.0);
            ordered += case * beaten;
            squares = [squares[0] + case * beaten * beaten, squares[1] + other * beating * beating];
            (cases_above, others_above) = (cases_above + case, others_above + other);
        });
        cases.add(ranking.sums[0], squares[0], all_others);
        others.add(ranking.sums[1], squares[1], all_cases);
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

/// The spread of the placements of one side's rows: the share of the other side that each is in the
/// right order with.
#[derive(Default)]
struct Placements {
    sums: Sums,
    squares: f64,
}

impl Placements {
    /// Adds `rows` that have so many `opponents`. `ordered` is the sum over them of the square of
    /// how many each is in order with.
    fn add(&mut self, rows: Sums, ordered: f64, opponents: f64) {
        let (weight, squares) = (rows.weight * opponents, rows.squares * opponents * opponents);
        self.sums += Sums { rows: rows.rows, weight, squares };
        self.squares += ordered / opponents;
    }

    /// The variance of their mean, which is `auc`.
    fn variance(&self, auc: f64) -> f64 {
        (self.squares / self.sums.weight - auc * auc).max(0.0) / (self.sums.effective() - 1.0)
    }
}
