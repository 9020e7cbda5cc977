//! The roundest threshold in a gap between two values.

use mofn_core::Bound;

/// The lower end of a range that takes in `above` and leaves out `below`, written as briefly as
/// can be. Among equally brief ones it is nearest the middle. Where the gap is open on one side,
/// it is the cut just over `fallback`.
pub(crate) fn roundest(below: f64, above: f64, fallback: f64, dates: bool) -> Bound {
    if !(below.is_finite() && above.is_finite()) {
        return Bound::exclusive(if below.is_finite() { below } else { fallback });
    }
    let middle = below / 2.0 + above / 2.0;
    let fits = |value: &f64| (below..=above).contains(value);
    let found = if dates {
        // The start of a day, an hour, a minute or a second.
        [86_400.0, 3_600.0, 60.0, 1.0]
            .into_iter()
            .map(|unit| (middle / unit).round() * unit)
            .find(fits)
    } else {
        // Rounding through text gives the very number that the same digits give when read back.
        let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
        [0.0].into_iter().chain(rounded).find(fits)
    };
    match found {
        // Where either end would do, `> 4` and `<= 4` are used throughout, and not `>= 5` here and there.
        Some(value)
            if value == above && !dates && below.to_string().len() <= above.to_string().len() =>
        {
            Bound::exclusive(below)
        }
        Some(value) if value == above => Bound::inclusive(value + 0.0),
        found => Bound::exclusive(found.unwrap_or(below) + 0.0),
    }
}
