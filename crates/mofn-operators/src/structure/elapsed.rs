//! The time between two dates.

use mofn_core::{AttributeId, Derived, Domain, Part, Unit};
use mofn_space::{Sides, Space, fast_entropy_bits};

use super::{Candidate, Trial, columns, offer};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes the time from one date to another, in the unit that suits its best threshold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Elapsed;

/// The most dates that are paired, since pairs grow with their square.
const MOST_DATES: usize = 16;
/// Each unit, and the days in two of it. A threshold below that reads better in the next.
const UNITS: [(Unit, f64); 4] = [
    (Unit::Years, 730.0),
    (Unit::Days, 2.0),
    (Unit::Hours, 2.0 / 24.0),
    (Unit::Minutes, 2.0 / 1440.0),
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
        if dates.len() > MOST_DATES {
            let class = super::classes(space)[0];
            let savings = space.savings(&Sides::of_class(space, class, space.all()));
            dates.sort_by(|a, b| savings[b.index()].total_cmp(&savings[a.index()]));
            dates.truncate(MOST_DATES);
        }
        // The earlier date goes first, so that most times are positive.
        dates.sort_by_cached_key(|&id| mean(space, id) as i64);
        let later = |place: usize| dates[place + 1..].iter().map(move |&to| (place, to));
        let pairs = (0..dates.len()).flat_map(later);
        let days = pairs.map(|(from, to)| Derived::Elapsed(Unit::Days, dates[from], to));
        let trial = Trial::new(space, days.collect());
        for candidate in trial.worthy.iter().take(dates.len()) {
            let Derived::Elapsed(_, from, to) = candidate.derived else { continue };
            let days = threshold(&trial.space, candidate).abs();
            let whole_days = [from, to].iter().all(|&id| has_no_times(space, id));
            let unit = match UNITS.into_iter().find(|&(_, least)| days >= least) {
                Some((Unit::Years, _)) => Unit::Years,
                _ if whole_days || days == 0.0 => Unit::Days,
                found => found.map_or(Unit::Seconds, |(unit, _)| unit),
            };
            offer(&mut proposal, space, Derived::Elapsed(unit, from, to));
        }
        proposal
    }
}

fn present(space: &Space, id: AttributeId) -> impl Iterator<Item = f64> {
    space.all().iter().map(move |position| space.cell(id, position)).filter(|cell| !cell.is_nan())
}

fn mean(space: &Space, id: AttributeId) -> f64 {
    let (sum, count) = present(space, id).fold((0.0, 0.0), |(sum, n), cell| (sum + cell, n + 1.0));
    sum / count
}

fn has_no_times(space: &Space, id: AttributeId) -> bool {
    present(space, id).all(|cell| Part::Time.of(cell) == 0.0)
}

/// The cut of a candidate that tells most, or 0 if that is whether it is missing.
fn threshold(space: &Space, candidate: &Candidate) -> f64 {
    let sides = Sides::of_class(space, candidate.class, space.all());
    let scan = space.scan_among(&[candidate.id], &[sides]);
    let (all_p, all_n) = scan.totals(0);
    let scores = scan.scores(move |p, n, bits| {
        -fast_entropy_bits(p, n) - fast_entropy_bits(all_p - p, all_n - n) - bits
    });
    let ends = scan.best(&scores, |_| 0.0).map(|choice| choice.selector.test.span());
    let end = ends
        .and_then(|(least, most)| [least.next_down(), most].into_iter().find(|e| e.is_finite()));
    end.unwrap_or(0.0)
}
