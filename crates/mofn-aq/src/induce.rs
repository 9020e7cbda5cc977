//! From the cover of one class to the description of all.

use mofn_core::{Bits, ClassId, Error, Examples, Model, RuleList};
use mofn_space::{Mdl, Sides, Space};
use rayon::prelude::*;

use crate::{Problem, RuleSearch, cover};

/// Learns a model from the columns of `examples` as they are, with no constructed attributes.
pub fn learn(search: &dyn RuleSearch, examples: &Examples) -> Result<Model, Error> {
    let space = Space::new(examples)?;
    space.model(&search.induce(Problem::new(&space))?, &Mdl)?.recounted(examples)
}

/// Learns an ordered list of rules.
///
/// Classes are covered rarest first, each against those after it, and the last is `otherwise`. Of
/// two classes, both are tried as the concept, and the commoner is kept if it is clearly shorter to
/// describe. The problem's own concept comes first whatever its weight.
pub fn induce(
    search: &(impl RuleSearch + ?Sized),
    problem: Problem<'_>,
) -> Result<RuleList, Error> {
    let Problem { space, cost, concept, .. } = problem;
    space.project();
    let heeded = search.heeded(space);
    let weights = space.class_weights(&heeded);
    let mut order: Vec<ClassId> =
        space.target().ids().filter(|c| weights[c.index()] > 0.0).collect();
    // Of two equal classes, the later label is more often the concept: yes, true, 1.
    order.sort_by(|a, b| weights[a.index()].total_cmp(&weights[b.index()]).then(b.cmp(a)));
    order.sort_by_key(|&class| Some(class) != concept);

    let covered = |order: &[ClassId]| in_order(search, problem, &heeded, order);
    let revised = |list: RuleList| search.revise(problem, list);
    let (&[rare, common], None) = (&order[..], concept) else { return revised(covered(&order)?) };
    let (usual, turned) = rayon::join(|| covered(&order), || covered(&[common, rare]));
    let (usual, turned) = (usual?, turned?);
    let saved = cost.length(space, &usual).bits() - cost.length(space, &turned).bits();
    revised(if saved > space.prior().commoner { turned } else { usual })
}

fn in_order(
    search: &(impl RuleSearch + ?Sized),
    problem: Problem<'_>,
    heeded: &Bits,
    order: &[ClassId],
) -> Result<RuleList, Error> {
    let space = problem.space;
    let otherwise = order.last().copied().unwrap_or(ClassId::new(0));
    let covers = (0..order.len().saturating_sub(1)).into_par_iter().with_max_len(1).map(|place| {
        let later =
            order[place + 1..].iter().fold(space.none(), |rows, &c| rows | space.class_rows(c));
        let sides = Sides { positive: space.class_rows(order[place]).clone(), negative: later };
        cover(search, problem, order[place], &sides.within(heeded))
    });
    let covers: Vec<_> = covers.collect();
    Ok(RuleList { rules: covers.into_iter().collect::<Result<Vec<_>, _>>()?.concat(), otherwise })
}
