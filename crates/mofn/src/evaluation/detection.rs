//! How flagging some rows finds one of two classes.

use mofn_core::{ClassId, Record, Sums};
use serde::Serialize;

use super::{Level, ratio};

/// The ends of a 95% interval.
pub type Interval = [f64; 2];

/// The normal quantile that leaves 2.5% in each tail.
pub(super) const Z: f64 = 1.959_963_984_540_054;
/// Of more cuts than these, only the first to flag each of these shares of the rows is listed.
const SHARES: [f64; 14] =
    [0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/// Wilson's interval for a `share` of so many effective `rows`.
pub(super) fn wilson(share: f64, rows: f64) -> Option<Interval> {
    let record = Record { rows, effective: rows, classes: vec![share, 1.0 - share] };
    record.interval(ClassId::new(0)).map(Into::into)
}

/// The share of `part` in it and the `rest`, with its interval.
pub(super) fn share(part: Sums, rest: Sums) -> (Option<f64>, Option<Interval>) {
    let share = ratio(part.weight, part.weight + rest.weight);
    (share, share.and_then(|share| wilson(share, (part + rest).effective())))
}

/// How flagging some rows finds the positive class. A figure is `None` if it would divide by 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Detection {
    /// The share of all rows that are flagged.
    pub flagged: f64,
    /// The share of the positive rows that are flagged.
    pub sensitivity: Option<f64>,
    /// The interval of the sensitivity.
    pub sensitivity_interval: Option<Interval>,
    /// The share of the other rows that are not.
    pub specificity: Option<f64>,
    /// The interval of the specificity.
    pub specificity_interval: Option<Interval>,
    /// The positive predictive value: the share of the flagged rows that are positive.
    pub ppv: Option<f64>,
    /// The interval of the positive predictive value.
    pub ppv_interval: Option<Interval>,
    /// The negative predictive value: the share of the other rows that are not.
    pub npv: Option<f64>,
    /// The interval of the negative predictive value.
    pub npv_interval: Option<Interval>,
    /// How many times a flag multiplies the odds of the positive class.
    pub lr_positive: Option<f64>,
    /// How many times the lack of one does.
    pub lr_negative: Option<f64>,
}

impl Detection {
    /// From the rows of the positive class and of the other, each as flagged and not.
    pub(super) fn new([found, missed]: [Sums; 2], [alarms, cleared]: [Sums; 2]) -> Self {
        let (sensitivity, sensitivity_interval) = share(found, missed);
        let (specificity, specificity_interval) = share(cleared, alarms);
        let ((ppv, ppv_interval), (npv, npv_interval)) =
            (share(found, alarms), share(cleared, missed));
        let both = sensitivity.zip(specificity);
        Self {
            flagged: share(found + alarms, missed + cleared).0.unwrap_or(0.0),
            sensitivity,
            sensitivity_interval,
            specificity,
            specificity_interval,
            ppv,
            ppv_interval,
            npv,
            npv_interval,
            lr_positive: both.and_then(|(found, cleared)| ratio(found, 1.0 - cleared)),
            lr_negative: both.and_then(|(found, cleared)| ratio(1.0 - found, cleared)),
        }
    }
}

/// One place to cut: every row with at least this risk is flagged.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The least risk that is flagged; `None` for a card that was never counted.
    pub risk: Option<f64>,
    /// On a card, the scores that are flagged, as in `>= 4`.
    pub score: Option<String>,
    /// Whether this is the model's own cut.
    pub chosen: bool,
    /// How it does.
    #[serde(flatten)]
    pub detection: Detection,
}

impl Threshold {
    /// The cuts between `levels`. They have a chosen one only if they are those of `one_model`.
    pub(super) fn among(levels: &[Level], one_model: bool) -> Vec<Self> {
        let add = |sums: &mut [Sums; 2], level: &Level| {
            *sums = [sums[0] + level.cases, sums[1] + level.others];
            Some(*sums)
        };
        let mut below = Vec::from_iter(levels.iter().rev().scan([Sums::default(); 2], add));
        let Some(all) = below.pop() else { return Vec::new() };
        let total = all[0].weight + all[1].weight;
        let flagged = levels.iter().take_while(|level| level.flagged).count();
        let is_cut = one_model && !levels[flagged..].iter().any(|level| level.flagged);
        let above = levels.iter().scan([Sums::default(); 2], add);
        let (mut cuts, mut passed) = (Vec::new(), 0);
        for (place, (above, below)) in above.zip(below.into_iter().rev()).enumerate() {
            let reached =
                SHARES.partition_point(|s| s * total <= above[0].weight + above[1].weight);
            let chosen = is_cut && place + 1 == flagged;
            if chosen || reached > passed || levels.len() <= SHARES.len() {
                let Level { risk, score, .. } = levels[place];
                let score = score
                    .map(|(score, high)| format!("{} {score}", if high { ">=" } else { "<=" }));
                let detection = Detection::new([above[0], below[0]], [above[1], below[1]]);
                cuts.push(Self { risk, score, chosen, detection });
            }
            passed = reached;
        }
        cuts
    }
}
