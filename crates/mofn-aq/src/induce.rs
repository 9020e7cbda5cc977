//! From the cover of one class to the description of all.

use mofn_core::{Bits, ClassId, Error, Examples, Model, Observer, Rule, RuleList};
use mofn_space::{Sides, Space};
use rayon::prelude::*;

use crate::{RuleSearch, cover};

/// Learns a model in the original space of `examples`.
pub fn learn(search: &dyn RuleSearch, examples: &Examples) -> Result<Model, Error> {
    let space = Space::new(examples)?;
    space.model(&induce(search, &space, None, &())?)?.recounted(examples)
}

/// Learns an ordered list of rules.
///
/// Classes are covered rarest first, each against those after it, and the last is `otherwise`. Of
/// two classes, both are tried as the concept and the commoner is kept if it is clearly shorter to describe. A `concept`
/// comes first whatever its weight.
pub fn induce(
    search: &dyn RuleSearch,
    space: &Space,
    concept: Option<ClassId>,
    observer: &dyn Observer,
) -> Result<RuleList, Error> {
    space.project();
    if let Some(thinned) = search.relearns().then(|| space.thinned(FIRST_ROWS)).flatten() {
        return search.revise(
            space,
            induce(search, &thinned, concept, observer)?,
            concept,
            observer,
        );
    }
    let heeded = search.heeded(space);
    let weights = space.class_weights(&heeded);
    let mut order: Vec<ClassId> =
        space.target().ids().filter(|c| weights[c.index()] > 0.0).collect();
    // Of two equal classes, the later label is more often the concept: yes, true, 1.
    order.sort_by(|a, b| weights[a.index()].total_cmp(&weights[b.index()]).then(b.cmp(a)));
    order.sort_by_key(|&class| Some(class) != concept);

    let covered = |order: &[ClassId]| in_order(search, space, &heeded, order, observer);
    let revised = |list: RuleList| search.revise(space, list, concept, observer);
    let (&[rare, common], None) = (&order[..], concept) else { return revised(covered(&order)?) };
    let shorter = |usual: RuleList, turned: RuleList| {
        if space.length(&turned).bits() < space.length(&usual).bits() * (1.0 - CLEARLY) {
            turned
        } else {
            usual
        }
    };
    let (usual, turned) = rayon::join(|| covered(&order), || covered(&[common, rare]));
    let (usual, turned) = (usual?, turned?);
    if usual.selectors().count().min(turned.selectors().count()) > LONG {
        return revised(shorter(usual, turned));
    }
    let (usual, turned) = rayon::join(|| revised(usual), || revised(turned));
    Ok(shorter(usual?, turned?))
}

/// The share of the bits that rules for the commoner class must save. People ask about the rarer.
const CLEARLY: f64 = 0.005;
/// A table of over twice this many rows is covered on this many, and its rules revised on all.
const FIRST_ROWS: usize = 1 << 17;
/// Of two covers with more selectors than this, only the shorter is revised. Long lists end up
/// much alike either way.
const LONG: usize = 12;

fn in_order(
    search: &dyn RuleSearch,
    space: &Space,
    heeded: &Bits,
    order: &[ClassId],
    observer: &dyn Observer,
) -> Result<RuleList, Error> {
    let otherwise = order.last().copied().unwrap_or(ClassId::new(0));
    let covers = (0..order.len().saturating_sub(1)).into_par_iter().with_max_len(1).map(|place| {
        let later =
            order[place + 1..].iter().fold(space.none(), |rows, &c| rows | space.class_rows(c));
        let sides = Sides { positive: space.class_rows(order[place]).clone(), negative: later };
        cover(search, space, order[place], &sides.within(heeded), observer)
    });
    let covers: Vec<_> = covers.collect();
    Ok(RuleList { rules: covers.into_iter().collect::<Result<Vec<_>, _>>()?.concat(), otherwise })
}

/// The rules of one class, which hold whatever the other classes' rules say.
#[derive(Clone, Debug)]
pub struct Cover {
    /// The class.
    pub class: ClassId,
    /// Its rules, in the order found.
    pub rules: Vec<WeightedRule>,
}

/// A rule with Michalski's weights.
#[derive(Clone, Debug)]
pub struct WeightedRule {
    /// The rule.
    pub rule: Rule,
    /// Its t-weight: the positives that it covers.
    pub total: f64,
    /// Its u-weight: those that no other rule of the cover does.
    pub unique: f64,
}

/// Gives each class its own cover, against all the other classes, as AQ15 does.
pub fn class_covers(
    search: &dyn RuleSearch,
    space: &Space,
    observer: &dyn Observer,
) -> Result<Vec<Cover>, Error> {
    let heeded = search.heeded(space);
    let of_class = |class| {
        let positive = space.class_rows(class) & &heeded;
        let sides = Sides { negative: &heeded - &positive, positive };
        let rules = cover(search, space, class, &sides, observer)?;
        let covered: Vec<Bits> =
            rules.iter().map(|r| space.rows_of_all(&r.selectors) & &sides.positive).collect();
        let (mut once, mut twice) = (space.none(), space.none());
        for rows in &covered {
            twice |= &(&once & rows);
            once |= rows;
        }
        let weigh = |(rule, rows): (Rule, Bits)| WeightedRule {
            rule,
            total: space.weight(&rows),
            unique: space.weight(&(rows - &twice)),
        };
        Ok(Cover { class, rules: rules.into_iter().zip(covered).map(weigh).collect() })
    };
    space.target().ids().map(of_class).collect()
}
