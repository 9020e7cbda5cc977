//! The covering loop.

use mofn_core::{Bits, ClassId, Error, Observer, Progress, Rule, RuleList, Selector};
use mofn_space::{Cost, Mdl, Sides, Space};

/// What a search is given.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The examples and their attributes.
    pub space: &'a Space,
    /// What a description costs.
    pub cost: &'a dyn Cost,
    /// The class that the first rules are for. Of two classes, every new rule is for it.
    pub concept: Option<ClassId>,
    /// Hears of each rule, and can cancel.
    pub observer: &'a dyn Observer,
}

impl<'a> Problem<'a> {
    /// Describing the examples of `space` from nothing, with rules for any class.
    pub fn new(space: &'a Space) -> Self {
        Self { space, cost: &Mdl, concept: None, observer: &() }
    }
}

/// A search for the next rule of a cover.
pub trait RuleSearch: Send + Sync {
    /// A rule for some of the task's uncovered positives, if there is one.
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error>;

    /// The examples that it learns from.
    fn heeded(&self, space: &Space) -> Bits {
        space.all().clone()
    }

    /// Improves a whole list, each rule in the light of the others. By default it stays as it is.
    fn revise(&self, _problem: Problem<'_>, list: RuleList) -> Result<RuleList, Error> {
        Ok(list)
    }

    /// Learns an ordered list of rules. By default, as [`induce`](crate::induce) does.
    fn induce(&self, problem: Problem<'_>) -> Result<RuleList, Error> {
        crate::induce(self, problem)
    }
}

/// Where the covering of one class stands.
#[derive(Clone)]
#[non_exhaustive]
pub struct Task<'a> {
    /// The examples, and what a description of them costs.
    pub problem: Problem<'a>,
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
}

/// A rule that a search has found.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its selectors.
    pub selectors: Vec<Selector>,
    /// Whether it is worth having. Covering ends at the first rule that is not.
    pub pays: bool,
    /// The work that it took.
    pub work: u64,
}

/// Finds rules for `class`, one by one, until they cover the positives of `sides` or stop paying.
pub fn cover(
    search: &(impl RuleSearch + ?Sized),
    problem: Problem<'_>,
    class: ClassId,
    sides: &Sides,
) -> Result<Vec<Rule>, Error> {
    let Problem { space, observer, .. } = problem;
    let mut task = Task { problem, class, sides, uncovered: sides.clone(), rules: 0, work: 0 };
    let mut rules = Vec::new();
    while !task.uncovered.positive.is_empty() {
        observer.check()?;
        let Some(found) = search.find(&task)?.filter(|found| found.pays) else { break };
        let rows = space.rows_of_all(&found.selectors);
        if found.selectors.is_empty() || !rows.intersects(&task.uncovered.positive) {
            break;
        }
        task.uncovered.positive -= &rows;
        task.work += found.work;
        task.uncovered.negative -= &rows;
        task.rules += 1;
        rules.push(Rule::new(found.selectors, class));
        observer.progress(Progress::Rule);
    }
    Ok(rules)
}
