//! The covering loop.

use mofn_core::{Bits, ClassId, Error, Observer, Progress, Rule, RuleList, Selector};
use mofn_space::{Sides, Space};

/// A search for the next rule of a cover.
pub trait RuleSearch: Send + Sync {
    /// A rule for some of the task's uncovered positives, if there is one.
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error>;

    /// Whether [`revise`](Self::revise) is thorough enough to make good rules that were learned on
    /// fewer examples, or with fewer attributes.
    fn relearns(&self) -> bool {
        false
    }

    /// The examples that it learns from.
    fn heeded(&self, space: &Space) -> Bits {
        space.all().clone()
    }

    /// Improves a whole list, each rule in the light of the others. With two classes, any new rule
    /// is for the `concept`, if there is one.
    fn revise(
        &self,
        space: &Space,
        list: RuleList,
        concept: Option<ClassId>,
        observer: &dyn Observer,
    ) -> Result<RuleList, Error>;
}

/// Where the covering of one class stands.
#[derive(Clone)]
#[non_exhaustive]
pub struct Task<'a> {
    /// The examples and their attributes.
    pub space: &'a Space,
    /// The class being covered.
    pub class: ClassId,
    /// All its positives, and the negatives.
    pub sides: &'a Sides,
    /// The positives and negatives that no rule of the cover has yet.
    pub uncovered: Sides,
    /// How many rules have been found.
    pub rules: usize,
    /// The work that they took, in the search's own units.
    pub work: u64,
    /// Can cancel a long search.
    pub observer: &'a dyn Observer,
}

/// A rule that a search has found.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its selectors.
    pub selectors: Vec<Selector>,
    /// Whether it is worth having.
    pub pays: bool,
    /// The work that it took.
    pub work: u64,
}

/// How many rules in a row may fail to pay before covering gives up on the rest of the positives.
const PATIENCE: usize = 3;

/// Finds rules for `class`, one by one, until they cover the positives of `sides` or stop paying.
pub fn cover(
    search: &(impl RuleSearch + ?Sized),
    space: &Space,
    class: ClassId,
    sides: &Sides,
    observer: &dyn Observer,
) -> Result<Vec<Rule>, Error> {
    let mut task =
        Task { space, class, sides, uncovered: sides.clone(), rules: 0, work: 0, observer };
    let (mut rules, mut failures) = (Vec::new(), 0);
    while !task.uncovered.positive.is_empty() && failures < PATIENCE {
        observer.check()?;
        let Some(found) = search.find(&task)? else { break };
        let rows = space.rows_of_all(&found.selectors);
        if found.selectors.is_empty() || !rows.intersects(&task.uncovered.positive) {
            break;
        }
        task.uncovered.positive -= &rows;
        task.work += found.work;
        failures = if found.pays { 0 } else { failures + 1 };
        if found.pays {
            task.uncovered.negative -= &rows;
            task.rules += 1;
            rules.push(Rule::new(found.selectors, class));
            observer.progress(Progress::Rule);
        }
    }
    Ok(rules)
}
