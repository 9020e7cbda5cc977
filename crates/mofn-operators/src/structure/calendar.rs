//! The parts of dates and times that tell something about the class, again and again.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use mofn_core::{AttributeId, DatePart, Derived, Domain};
use mofn_space::Space;

use super::cycles::Stretch;
use super::{TRIAL_ROWS, classes, columns, offer};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes the hour, the weekday, the day of the month and the month of each date, where the
/// effect of that part recurs. One storm on 8 February says nothing of Fridays, or of the 8th.
#[derive(Clone, Copy, Debug, Default)]
pub struct DateParts;

const HOUR: f64 = 3_600.0;
const DAY: f64 = 24.0 * HOUR;
/// Each part, how long one of its values lasts at the least, and how soon it comes round.
const CYCLES: [(DatePart, f64, f64); 4] = [
    (DatePart::Hour, HOUR, DAY),
    (DatePart::Weekday, DAY, 7.0 * DAY),
    (DatePart::Day, DAY, 30.4375 * DAY),
    (DatePart::Month, DAY, 365.25 * DAY),
];
/// The share of a turn that rows must span for it to count as seen.
const WHOLE_TURN: f64 = 0.9;
/// An effect recurs if it is as steady as one that is the same on this many occasions, which is
/// three standard errors; or, where there were few, on this share of them.
const STEADY: (f64, f64) = (9.0, 0.6);
/// One occasion in so many, the strongest, counts only as much as the next. A storm would swell the
/// error so much as to hide an effect that holds without it.
const STORMS: usize = 20;
/// The seconds in a slice of the day, when a finer time than the hour is tried.
const SLICE: f64 = 300.0;

impl Operator for DateParts {
    fn name(&self) -> &str {
        "date-parts"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        let sample = LazyCell::new(|| space.stratified(TRIAL_ROWS));
        for id in columns(space, |column| DatePart::Hour.is_in(&column.domain)) {
            for part in telling_parts(&sample, id) {
                offer(&mut proposal, space, Derived::Part(part, id));
            }
        }
        proposal
    }
}

fn telling_parts(space: &Space, id: AttributeId) -> Vec<DatePart> {
    let (moments, domain, mut parts) = (space.cells(id), space.schema().domain(id), Vec::new());
    for (part, unit, turn) in CYCLES.into_iter().filter(|(part, ..)| part.is_in(domain)) {
        let cells: Vec<f64> = moments.iter().map(|&moment| part.of(moment)).collect();
        let size = part.domain().size().unwrap_or(0);
        let mut found = Stretch::best(space, &cells, size, &classes(space)).into_iter();
        let Some(stretch) = found.find(|&stretch| match domain {
            // A time of day takes a single cut by itself.
            Domain::Time => !stretch.is_an_end(),
            _ => recurs(space, (&moments, &cells), stretch, (unit, turn)),
        }) else {
            continue;
        };
        parts.push(part);
        if part == DatePart::Hour && *domain == Domain::Date {
            let slices: Vec<f64> =
                moments.iter().map(|&at| DatePart::Time.of(at) / SLICE).collect();
            let finer = Stretch::best(space, &slices, (DAY / SLICE) as usize, &[stretch.class]);
            parts.extend(finer.iter().filter(|f| f.saved > stretch.saved).map(|_| DatePart::Time));
        }
    }
    parts
}

/// The rows of one day, or of some other span.
#[derive(Default)]
struct Occasion {
    /// How much they add to the covariance of the class and the stretch.
    effect: f64,
    /// Whether any is inside the stretch, and whether any is outside.
    sides: [bool; 2],
}

/// Whether the effect of `stretch` is spread over many occasions and many turns of its cycle. Rows
/// of one occasion share their fate, so this is the score test with errors clustered by occasion.
fn recurs(
    space: &Space,
    (moments, cells): (&[f64], &[f64]),
    stretch: Stretch,
    (unit, turn): (f64, f64),
) -> bool {
    let own = space.class_rows(stretch.class);
    let rows = || {
        let known = space.weighted(space.all()).filter(|&(p, _)| !cells[p].is_nan());
        known.map(|(p, weight)| (moments[p], stretch.holds(cells[p]), own.contains(p), weight))
    };
    let (mut total, mut inside, mut positives) = (0.0, 0.0, 0.0);
    let (mut first, mut last) = (f64::INFINITY, f64::NEG_INFINITY);
    for (moment, holds, positive, weight) in rows() {
        total += weight;
        inside += weight * f64::from(holds);
        positives += weight * f64::from(positive);
        (first, last) = (first.min(moment), last.max(moment));
    }
    let occasions = |length: f64, start: f64| {
        let mut occasions = BTreeMap::<i64, Occasion>::new();
        for (moment, holds, positive, weight) in rows() {
            let occasion = occasions.entry(((moment - start) / length).floor() as i64).or_default();
            occasion.effect += weight
                * (f64::from(holds) - inside / total)
                * (f64::from(positive) - positives / total);
            occasion.sides[usize::from(!holds)] = true;
        }
        Vec::from_iter(occasions.into_values())
    };
    let is_steady = |occasions: &[Occasion], most: f64| {
        let with = |side: usize| occasions.iter().filter(|o| o.sides[side]).count() as f64;
        let least = STEADY.0.min(STEADY.1 * with(0).min(with(1)).min(most));
        let mut sizes = Vec::from_iter(occasions.iter().map(|occasion| occasion.effect.abs()));
        sizes.sort_by(|a, b| b.total_cmp(a));
        let cap = sizes.get(sizes.len() / STORMS).copied().unwrap_or(0.0);
        let effects = || occasions.iter().map(|occasion| occasion.effect.min(cap).max(-cap));
        let sum = |power| effects().map(|effect| effect.powi(power)).sum::<f64>();
        sum(1) > 0.0 && sum(1).powi(2) >= least * sum(2)
    };
    let (units, turns) = (occasions(unit, 0.0), ((last - first) / turn + 1.0 - WHOLE_TURN).floor());
    // Within one year a season may be seen, but one change along the way is a trend.
    let changes = units.windows(2).filter(|pair| pair[0].sides != pair[1].sides).count();
    let is_season = turns == 1.0 && turn > 300.0 * DAY && changes > 1;
    is_steady(&units, f64::INFINITY)
        && (is_season || (turns > 1.0 && is_steady(&occasions(turn, first), turns)))
}
