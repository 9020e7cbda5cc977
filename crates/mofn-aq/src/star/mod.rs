//! The classic AQ search: the star of a seed.

mod lef;
mod trim;

use mofn_core::{AttributeId, Bits, Domain, Error, RuleList, Selector, Test};
use mofn_space::Space;

pub use self::lef::{Criterion, Lef};
pub use self::trim::Trim;
use crate::{Found, Problem, RuleSearch, Task};

/// The classic AQ search. Unless it is truncated, its cover is complete and consistent.
///
/// Rows that agree on every attribute but differ in class all count as their heaviest class; a tie
/// goes to the class that is heavier in the whole table.
#[derive(Clone, Debug, PartialEq)]
pub struct Star {
    /// How many rules a star keeps after each extension; at least 1.
    pub maxstar: usize,
    /// Which rules it keeps, and which it ends with.
    pub lef: Lef,
    /// How the rule is then trimmed.
    pub trim: Trim,
    /// Rules whose t-weight is below this are dropped, and their positives left uncovered.
    pub truncate: f64,
}

impl Default for Star {
    fn default() -> Self {
        Self { maxstar: 10, lef: Lef::default(), trim: Trim::default(), truncate: 0.0 }
    }
}

/// The words that one cover may read, a few seconds' worth. A noisy table needs a rule for every
/// few rows, so its cover takes time that grows with the square of the rows, and no one can read it.
const WORK_BUDGET: u64 = 1 << 33;
/// What handling a rule or a selector costs beyond reading its words.
const OVERHEAD: usize = 512;

/// A rule of a star, with the positions that it covers.
#[derive(Clone)]
struct Complex {
    selectors: Vec<Selector>,
    rows: Bits,
}

/// A rule of a star, with one more selector or as it is, before its positions are worked out.
struct Offshoot<'a> {
    parent: &'a Complex,
    extension: Option<&'a (Selector, Bits)>,
    merits: Vec<f64>,
}

impl RuleSearch for Star {
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
        let space = task.problem.space;
        let Some(seed) = task.uncovered.positive.iter().next() else { return Ok(None) };
        let mut star = vec![Complex { selectors: Vec::new(), rows: space.all().clone() }];
        // The first rules cover the most, so a cover that is behind its budget will never catch up.
        let left = space.weight(&task.uncovered.positive) / space.weight(&task.sides.positive);
        let (mut work, allowance) = (0, (WORK_BUDGET as f64 * (1.0 - left).max(0.25)) as u64);
        let first_negative = |rule: &Complex| (&rule.rows & &task.sides.negative).iter().next();
        while let Some(negative) = star.iter().filter_map(first_negative).min() {
            task.problem.observer.check()?;
            let extensions =
                space.attributes().filter_map(|id| extend_against(space, id, seed, negative));
            let reach = star.iter().fold(space.none(), |rows, rule| rows | &rule.rows);
            let extensions: Vec<_> = extensions
                .map(|selector| {
                    let rows = space.rows_among(&selector, &reach);
                    (selector, rows)
                })
                .collect();
            let words = reach.words().len();
            work += (extensions.len() * ((star.len() + 8) * (words + OVERHEAD) + 4 * reach.count()))
                as u64;
            if task.work + work > allowance {
                let class = space.target().label(task.class).to_owned();
                return Err(Error::NoExactCover { class, rules: task.rules });
            }
            star = self.extended(task, &star, negative, &extensions);
        }
        let best = star.into_iter().next();
        Ok(best.map(|rule| Found {
            selectors: trim::shortened(
                space,
                seed,
                &task.uncovered.positive,
                self.trim.apply(space, task.sides, rule.selectors),
            ),
            pays: true,
            work,
        }))
    }

    fn heeded(&self, space: &Space) -> Bits {
        space.all() - &space.outvoted(&space.signatures())
    }

    /// Drops the light rules and, lightest first, those whose positives the others all cover. Then
    /// puts each class's heaviest rules first.
    fn revise(&self, problem: Problem<'_>, mut list: RuleList) -> Result<RuleList, Error> {
        let Problem { space, observer, .. } = problem;
        let heeded = self.heeded(space);
        let mut kept = Vec::new();
        for cover in list.rules.chunk_by(|a, b| a.class == b.class) {
            let positives = space.class_rows(cover[0].class) & &heeded;
            let covered =
                cover.iter().map(|rule| (rule, space.rows_of_all(&rule.selectors) & &positives));
            let mut cover: Vec<_> =
                covered.map(|(rule, rows)| (space.weight(&rows), rule, rows)).collect();
            cover.retain(|(weight, ..)| *weight >= self.truncate);
            cover.sort_by(|a, b| b.0.total_cmp(&a.0));
            for place in (0..cover.len()).rev() {
                observer.check()?;
                let others = cover.iter().enumerate().filter(|(other, _)| *other != place);
                if others
                    .fold(cover[place].2.clone(), |unique, (_, other)| unique - &other.2)
                    .is_empty()
                {
                    cover.remove(place);
                }
            }
            kept.extend(cover.into_iter().map(|(_, rule, _)| rule.clone()));
        }
        list.rules = kept;
        Ok(list)
    }
}

impl Star {
    /// The best rules, best first, that come of making `star` leave `negative` out.
    fn extended(
        &self,
        task: &Task<'_>,
        star: &[Complex],
        negative: usize,
        extensions: &[(Selector, Bits)],
    ) -> Vec<Complex> {
        let space = task.problem.space;
        let mut offshoots = Vec::new();
        for parent in star {
            let counted = |&(criterion, _): &(Criterion, f64)| match criterion {
                Criterion::NewPositives => Some((1.0, &parent.rows & &task.uncovered.positive)),
                Criterion::Positives => Some((1.0, &parent.rows & &task.sides.positive)),
                Criterion::Negatives => Some((-1.0, &parent.rows & &task.sides.negative)),
                Criterion::Selectors => None,
            };
            let counted: Vec<_> = self.lef.0.iter().map(counted).collect();
            let mut sprout = |extension: Option<_>| {
                let (new, rows): (bool, &Bits) = match extension {
                    Some(&(Selector { attribute, .. }, ref rows)) => {
                        (parent.selectors.iter().all(|old| old.attribute != attribute), rows)
                    }
                    None => (false, &parent.rows),
                };
                let merit = |counted: &Option<(f64, Bits)>| match counted {
                    Some((sign, counted)) => sign * space.weight_of_both(counted, rows),
                    None => -((parent.selectors.len() + usize::from(new)) as f64),
                };
                offshoots.push(Offshoot {
                    parent,
                    extension,
                    merits: counted.iter().map(merit).collect(),
                });
            };
            if parent.rows.contains(negative) {
                extensions.iter().for_each(|extension| sprout(Some(extension)));
            } else {
                sprout(None);
            }
        }

        let mut next: Vec<Complex> = Vec::new();
        while next.len() < self.maxstar.max(1) {
            let Some(best) = self.lef.best(&offshoots, |rule, criterion| rule.merits[criterion])
            else {
                break;
            };
            let Offshoot { parent, extension, .. } = offshoots.remove(best);
            let mut rule = parent.clone();
            if let Some((selector, rows)) = extension {
                space.conjoin(&mut rule.selectors, selector.clone());
                rule.rows &= rows;
            }
            if !next.iter().any(|kept| subsumes(space, kept, &rule)) {
                next.retain(|kept| !subsumes(space, &rule, kept));
                next.push(rule);
            }
        }
        next
    }
}

/// The most general selector on an attribute that takes in the seed and leaves out the negative.
fn extend_against(
    space: &Space,
    attribute: AttributeId,
    seed: usize,
    negative: usize,
) -> Option<Selector> {
    let (ours, theirs) = (space.cell(attribute, seed), space.cell(attribute, negative));
    let test = match space.schema().domain(attribute) {
        _ if ours.to_bits() == theirs.to_bits() => return None,
        _ if theirs.is_nan() => Test::NotIn(Vec::new()),
        // A count is taken as nominal, so that one selector can say "0, 2 or 4".
        Domain::Nominal(_) | Domain::Count(_) => Test::NotIn(vec![theirs as u32]),
        _ if ours.is_nan() => Test::In(Vec::new()),
        _ if ours > theirs => Test::above(theirs),
        _ => Test::below(theirs),
    };
    Some(space.plainest(Selector { attribute, test, missing: ours.is_nan() }))
}

/// Whether every conceivable row that satisfies `specific` satisfies `general`.
fn subsumes(space: &Space, general: &Complex, specific: &Complex) -> bool {
    general.selectors.iter().all(|wide| {
        let domain = space.schema().domain(wide.attribute);
        specific.selectors.iter().any(|narrow| narrow.and(wide, domain).as_ref() == Some(narrow))
    })
}
