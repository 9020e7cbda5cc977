//! The roundest threshold in a gap between two values.

use mofn_core::{Bound, DatePart};

const DAY: f64 = 86_400.0;

/// The gap between two values, with an end that stands for infinity brought within reach.
pub(crate) fn bounded(below: f64, above: f64) -> (f64, f64) {
    /// An infinite cell is held as the greatest number, and stays beyond this through arithmetic.
    const HUGE: f64 = 1e290;
    match (below < -HUGE, above > HUGE) {
        (false, true) if below < HUGE => (below, below + below.abs().max(1.0)),
        (true, false) if above > -HUGE => (above - above.abs().max(1.0), above),
        _ => (below, above),
    }
}

/// The lower end of a range that takes in `above` and leaves out `below`, at the roundest number
/// that will do. Among equally round ones it is nearest to `middle`.
///
/// It sits on one of the two values only if 32 bits hold that exactly. Otherwise the value would
/// change sides when it came from a column of single precision.
pub fn roundest(below: f64, above: f64, middle: f64, dates: bool) -> Bound {
    let within = |value: &f64| (below..=above).contains(value);
    let safe = |value: &f64| {
        let apart = |end: f64| {
            *value as f32 != end as f32 || (*value == end && f64::from(end as f32) == end)
        };
        apart(below) && apart(above)
    };
    let found = if dates {
        // The start of a month, a day, an hour, a minute or a second.
        let month = |at: f64| at - DatePart::Time.of(at) - DatePart::Day.of(at) * DAY;
        let nearest = |unit: f64| (middle / unit).round() * unit;
        let finer = [DAY, 3_600.0, 60.0, 1.0].map(nearest);
        [month(middle + 16.0 * DAY)].into_iter().chain(finer).find(within)
    } else if above - below == 1.0 && below.fract() == 0.0 && (0.0..10.0).contains(&below) {
        // Small counts read best if all are cut alike: `> 4`, and not `>= 5` here and there.
        Some(below)
    } else {
        let mut fitting = round_numbers(below, above, middle).filter(within).peekable();
        let first = fitting.peek().copied();
        fitting.find(safe).or(first)
    };
    match found {
        Some(value) if value == above => Bound::inclusive(value + 0.0),
        found => Bound::exclusive(found.unwrap_or(below) + 0.0),
    }
}

/// The multiples on either side of `middle` of ever finer steps: 100, 50, 10, 5 and so on.
fn round_numbers(below: f64, above: f64, middle: f64) -> impl Iterator<Item = f64> {
    let coarsest = below.abs().max(above.abs()).log10().floor().clamp(-330.0, 308.0) as i32;
    let steps = (coarsest - 17..=coarsest).rev().flat_map(|power| [(5.0, power), (1.0, power)]);
    let multiples = steps.flat_map(move |(step, power): (f64, i32)| {
        let unit = step * 10f64.powi(power);
        let (place, low) = (middle / unit, (middle / unit).floor());
        let nearest_first =
            if place - low <= 0.5 + 1e-9 { [low, low + 1.0] } else { [low + 1.0, low] };
        let near = move |times: &f64| (below / unit - 1e-3..=above / unit + 1e-3).contains(times);
        // Going through text gives the very number that the same digits give when read back.
        nearest_first
            .into_iter()
            .filter(near)
            .filter_map(move |times| format!("{}e{power}", times * step).parse().ok())
    });
    [0.0].into_iter().chain(multiples)
}
