//! Learning a model that is one checklist.

use mofn_aq::Limits;
use mofn_core::{ClassId, Definition, Observer, Rule, RuleList, Selector, Test};
use mofn_operators::Checklist;
use mofn_space::Space;

use crate::{Change, Description, LearnError, OptionError, Round, Start, StopReason, Trace};

/// The best checklist in `space`, or just `otherwise` where none beats that. `plain` is the same
/// space without class weights, and says which class is the rarer.
pub(crate) fn learn(
    plain: &Space,
    mut space: Space,
    start: Start<'_>,
    limits: Limits,
    observer: &dyn Observer,
) -> Result<(Description, Trace), LearnError> {
    let classes = space.target().classes.len();
    if classes > 2 {
        let problem = format!("it needs two classes, and {:?} has {classes}", space.target().name);
        return Err(OptionError::new("checklist", problem).into());
    }
    if limits.min_rows >= space.observations(space.all()) {
        return Err(OptionError::new(
            "min_rows",
            "a checklist cannot take in that many rows and leave any out",
        )
        .into());
    }
    let other = |class: ClassId| ClassId::new(classes - 1 - class.index());
    let class = match start {
        Start::Concept(class) => class,
        _ => other(plain.majority(plain.all(), ClassId::new(0))),
    };
    let most_items = limits.conditions.map(|most| most.saturating_sub(1));
    let found = (classes == 2)
        .then(|| Checklist::search(&space, class, most_items, limits.min_rows, observer));
    observer.check()?;

    let mut list =
        RuleList { rules: Vec::new(), otherwise: space.majority(space.all(), other(class)) };
    let mut rounds =
        vec![Round::new(&Description::new(space.clone(), list.clone()), Vec::new(), true)];
    if let Some(Checklist { items, at_least, .. }) = found.flatten() {
        let count = space.construct("checklist", Definition::Count(items))?;
        let rule = Rule::new(vec![Selector::new(count, Test::at_least(at_least as f64))], class);
        list = RuleList { rules: vec![rule], otherwise: other(class) };
        let change = Change {
            operator: "checklist".to_owned(),
            patterns: Vec::new(),
            added: vec![count],
            retired: Vec::new(),
        };
        rounds.push(Round::new(&Description::new(space.clone(), list.clone()), vec![change], true));
    }
    let stop = if list.rules.is_empty() { StopReason::NoGain } else { StopReason::Simple };
    let trace = Trace { best: rounds.len() - 1, rounds, stop, target: space.target().clone() };
    Ok((Description::new(space, list), trace))
}
