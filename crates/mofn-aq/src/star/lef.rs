//! The lexicographic evaluation function.

use std::str::FromStr;

/// One thing that makes a rule better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// `new`: it covers more positives that no earlier rule does.
    NewPositives,
    /// `total`: it covers more positives.
    Positives,
    /// `selectors`: it has fewer selectors.
    Selectors,
    /// `negatives`: while its star is unfinished, it covers fewer negatives.
    Negatives,
}

/// A lexicographic evaluation function: criteria in order, each with a tolerance from 0 to 1.
///
/// A criterion passes on to the next the rules that are within its tolerance of the best, as a
/// share of the distance from the best to the worst. It is written as `new:0.1,selectors`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lef(pub Vec<(Criterion, f64)>);

impl Default for Lef {
    fn default() -> Self {
        Self(vec![(Criterion::NewPositives, 0.0), (Criterion::Selectors, 0.0)])
    }
}

impl Lef {
    /// The first of the best `candidates`, each of which has a merit under each criterion.
    pub(super) fn best<T>(
        &self,
        candidates: &[T],
        merit: impl Fn(&T, usize) -> f64,
    ) -> Option<usize> {
        let mut running: Vec<usize> = (0..candidates.len()).collect();
        for (criterion, &(_, tolerance)) in self.0.iter().enumerate() {
            let merits = running.iter().map(|&i| merit(&candidates[i], criterion));
            let (worst, best) =
                merits.fold((f64::MAX, f64::MIN), |(lo, hi), m| (lo.min(m), hi.max(m)));
            let pass = best - (tolerance * (best - worst)).max(0.0);
            running.retain(|&i| merit(&candidates[i], criterion) >= pass);
        }
        // Among rules that all the tolerances let through, the first criterion has the last word.
        let first = |i: &usize| if self.0.is_empty() { 0.0 } else { merit(&candidates[*i], 0) };
        running.into_iter().min_by(|a, b| first(b).total_cmp(&first(a)))
    }
}

impl FromStr for Lef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let criterion = |part: &str| {
            let (name, tolerance) = part.split_once(':').unwrap_or((part, "0"));
            let criterion = match name.trim() {
                "new" => Criterion::NewPositives,
                "total" => Criterion::Positives,
                "selectors" => Criterion::Selectors,
                "negatives" => Criterion::Negatives,
                name => {
                    return Err(format!(
                        "{name:?} is not one of new, total, selectors and negatives"
                    ));
                }
            };
            let share = tolerance.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share));
            Ok((criterion, share.ok_or(format!("the tolerance {tolerance:?} is not from 0 to 1"))?))
        };
        text.split(',').map(criterion).collect::<Result<_, _>>().map(Self)
    }
}
