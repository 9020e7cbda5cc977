//! The time between two dates.

use mofn_core::{AttributeId, ClassId, DatePart, Derived, Domain, TimeUnit};
use mofn_space::{Sides, Space, split_bits};

use super::{Candidate, Trial, classes, columns, offer, savings};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes the time from one date to another, in the unit that suits its best threshold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Elapsed;

const DAY: f64 = 86_400.0;
/// The most dates that are paired, since pairs grow with their square.
const MOST_DATES: usize = 16;
/// A date with this many times the variance of another all but settles the time between them.
const WIDER: f64 = 16.0;
/// Each unit, and the days in two of it. A threshold below that reads better in the next.
const UNITS: [(TimeUnit, f64); 4] = [
    (TimeUnit::Years, 730.0),
    (TimeUnit::Days, 2.0),
    (TimeUnit::Hours, 2.0 / 24.0),
    (TimeUnit::Minutes, 2.0 / 1440.0),
];

impl Operator for Elapsed {
    fn name(&self) -> &str {
        "elapsed"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        let mut dates = columns(space, |column| column.domain == Domain::Date);
        if dates.len() < 2 {
            return proposal;
        }
        let alone = |class| space.scan_among(&dates, &[Sides::of_class(space, class, space.all())]);
        let mut told = vec![0.0; space.schema().len()];
        for scan in classes(space).into_iter().map(alone) {
            let saved = scan.peaks(&savings(&scan)).collect::<Vec<_>>();
            saved.into_iter().for_each(|(id, bits)| told[id.index()] = bits.max(told[id.index()]));
        }
        dates.sort_by(|a, b| told[b.index()].total_cmp(&told[a.index()]));
        dates.truncate(MOST_DATES);
        // The earlier date goes first, so that most times are positive.
        dates.sort_by_cached_key(|&id| spread(space, id).0 as i64);
        let later = |place: usize| dates[place + 1..].iter().map(move |&to| (place, to));
        let pairs = (0..dates.len()).flat_map(later);
        let days = pairs.map(|(from, to)| Derived::Elapsed(TimeUnit::Days, dates[from], to));
        let trial = Trial::new(space, days.collect());
        // The time to an unrelated date would only blur a cut of the calendar. Dates are related if
        // the time between them varies less than either does.
        let is_its_own = |&&Candidate { ref derived, id, class, .. }: &&Candidate| {
            let (dates, saved) = (derived.attributes(), sharpest(&trial.space, id, class).0);
            let varies = spread(&trial.space, id).1 * DAY * DAY;
            dates.iter().all(|&date| varies < spread(&trial.space, date).1)
                || dates.iter().all(|&date| saved > sharpest(&trial.space, date, class).0)
        };
        for candidate in trial.worthy.iter().filter(is_its_own).take(dates.len()) {
            let Derived::Elapsed(_, from, to) = candidate.derived else { continue };
            let days = sharpest(&trial.space, candidate.id, candidate.class).1.abs();
            let whole_days = [from, to].iter().all(|&id| has_no_times(space, id));
            let unit = match UNITS.into_iter().find(|&(_, least)| days >= least) {
                Some((TimeUnit::Years, _)) => TimeUnit::Years,
                _ if whole_days || days == 0.0 => TimeUnit::Days,
                found => found.map_or(TimeUnit::Seconds, |(unit, _)| unit),
            };
            offer(&mut proposal, space, Derived::Elapsed(unit, from, to));
            // An age says what the date of birth does, and still holds in later years.
            if spread(&trial.space, from).1 > WIDER * spread(&trial.space, to).1 {
                proposal.retire(from);
            }
        }
        proposal
    }
}

fn present(space: &Space, id: AttributeId) -> impl Iterator<Item = f64> {
    space.all().iter().map(move |position| space.cell(id, position)).filter(|cell| !cell.is_nan())
}

/// The mean and the variance of an attribute.
fn spread(space: &Space, id: AttributeId) -> (f64, f64) {
    let count = present(space, id).count() as f64;
    let mean = present(space, id).sum::<f64>() / count;
    (mean, present(space, id).map(|cell| (cell - mean).powi(2)).sum::<f64>() / count)
}

fn has_no_times(space: &Space, id: AttributeId) -> bool {
    present(space, id).all(|cell| DatePart::Time.of(cell) == 0.0)
}

/// The bits that the best cut of an attribute saves on `class`, and the value below that cut. A date
/// of birth and an age differ by less than a scan's bins show, so this goes by the raw values.
fn sharpest(space: &Space, id: AttributeId, class: ClassId) -> (f64, f64) {
    let (cells, own) = (space.cells(id), space.class_rows(class));
    let mut rows = Vec::from_iter(space.weighted(space.all()).filter(|&(p, _)| !cells[p].is_nan()));
    rows.sort_unstable_by(|a, b| cells[a.0].total_cmp(&cells[b.0]));
    let (all, mut below) = ((space.weight(own), space.total() - space.weight(own)), (0.0, 0.0));
    let cuts = rows.chunk_by(|a, b| cells[a.0] == cells[b.0]).map(|tied| {
        for &(position, weight) in tied {
            *(if own.contains(position) { &mut below.0 } else { &mut below.1 }) += weight;
        }
        (split_bits(all, below), cells[tied[0].0])
    });
    cuts.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}
