//! Trimming a star's best rule to the positives that it covers.

use std::str::FromStr;

use mofn_core::{Bits, Bound, Domain, Selector, Test};
use mofn_space::{Sides, Space};

/// How far a rule reaches beyond the positives that it covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trim {
    /// As far as the negatives allow.
    General,
    /// The fewest selectors, each narrowed to the values of the covered positives.
    #[default]
    Minimal,
    /// A selector on every attribute that the covered positives restrict.
    Specific,
}

impl FromStr for Trim {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "general" => Ok(Self::General),
            "minimal" => Ok(Self::Minimal),
            "specific" => Ok(Self::Specific),
            _ => Err(format!("{text:?} is not one of general, minimal and specific")),
        }
    }
}

impl Trim {
    /// Trims a rule that covers no negative. It still covers none, and no fewer positives.
    pub(super) fn apply(
        self,
        space: &Space,
        sides: &Sides,
        mut selectors: Vec<Selector>,
    ) -> Vec<Selector> {
        drop_needless(space, &sides.negative, &mut selectors);
        let covered = space.rows_of_all(&selectors) & &sides.positive;
        selectors.sort_by_key(|selector| selector.attribute);
        match self {
            Self::General => selectors,
            Self::Minimal => selectors.iter().map(|s| narrowed(space, s, &covered)).collect(),
            Self::Specific => {
                let spans = space.attributes().map(|id| space.span(id, &covered));
                spans.filter(|selector| space.rows(selector) != *space.all()).collect()
            }
        }
    }
}

/// Drops each selector, or end of an interval, that keeps no negative out.
fn drop_needless(space: &Space, negatives: &Bits, selectors: &mut Vec<Selector>) {
    let mut sides = space.one_sided(selectors);
    for place in (0..sides.len()).rev() {
        let side = sides.remove(place);
        if sides.is_empty() || space.rows_of_all(&sides).intersects(negatives) {
            sides.insert(place, side);
        }
    }
    *selectors = space.merged(sides);
}

/// The selector, narrowed to the values of `rows`. An open end of a range stays open.
fn narrowed(space: &Space, selector: &Selector, rows: &Bits) -> Selector {
    let domain = space.schema().domain(selector.attribute);
    let tight = space.span(selector.attribute, rows);
    if matches!(domain, Domain::Nominal(_)) || tight.test == Test::In(Vec::new()) {
        return tight;
    }
    let (wide, narrow) = (selector.values(domain), tight.values(domain));
    let test = match (domain, &selector.test) {
        (Domain::Numeric | Domain::Date | Domain::Time, Test::Range { lower, upper }) => {
            let (least, greatest) = tight.test.span();
            Test::Range {
                lower: lower.and(Some(Bound::inclusive(least))),
                upper: upper.and(Some(Bound::inclusive(greatest))),
            }
        }
        (Domain::Numeric | Domain::Date | Domain::Time, test) => test.clone(),
        _ => {
            // Keeps each run of adjacent values that the positives enter, up to them or to the
            // end of the domain.
            let top = domain.size().unwrap_or(0) as u32 - 1;
            let runs = wide.chunk_by(|a, b| a + 1 == *b).filter_map(|run| {
                let (first, last) = (run[0], run[run.len() - 1]);
                let mut entered =
                    run.iter().copied().filter(|value| narrow.binary_search(value).is_ok());
                let least = entered.next()?;
                let greatest = entered.next_back().unwrap_or(least);
                Some(if first == 0 { 0 } else { least }..=if last == top { top } else { greatest })
            });
            Test::In(runs.flatten().collect())
        }
    };
    space.plainest(Selector { test, ..tight })
}

/// The rule with each overlong list of labels cut to the seed's and those that most `positives`
/// have. The others are left to later rules.
pub(super) fn shortened(
    space: &Space,
    seed: usize,
    positives: &Bits,
    mut selectors: Vec<Selector>,
) -> Vec<Selector> {
    for place in 0..selectors.len() {
        if space.selector_bits(&selectors[place]).is_finite() {
            continue;
        }
        let id = selectors[place].attribute;
        let mut weights = vec![0.0; space.schema().domain(id).size().unwrap_or(0)];
        for (position, weight) in space.weighted(&(space.rows_of_all(&selectors) & positives)) {
            let label = space.cell(id, position);
            if !label.is_nan() {
                weights[label as usize] += if position == seed { f64::INFINITY } else { weight };
            }
        }
        let mut labels: Vec<u32> =
            (0..).zip(&weights).filter(|l| *l.1 > 0.0).map(|l| l.0).collect();
        labels.sort_by(|&a, &b| weights[b as usize].total_cmp(&weights[a as usize]));
        labels.truncate(Space::MOST_LISTED);
        labels.sort_unstable();
        selectors[place].test = Test::In(labels);
    }
    selectors
}
