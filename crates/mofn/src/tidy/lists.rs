//! Choosing the class that the rules speak for, and where one rule ends and the next begins.

use mofn_core::{ClassId, Definition, Domain, Rule, RuleList, Selector};
use mofn_space::Space;

use super::{is_short, negated, presence};

/// The share of the rows below which one of two classes is plainly the rarer.
const RARE: f64 = 0.45;

/// Writes the rules for the other of two classes, if that takes fewer conditions, or as many and
/// people are likelier to ask about that class.
pub(super) fn turn_list(space: &Space, list: &mut RuleList) {
    let Some(turned) = turned_list(space, list) else { return };
    let rank = |list: &RuleList| {
        let class = list.rules[0].class;
        let asked = presence(space.target().label(class)) > 0 || is_rare(space, class);
        (space.schema().conditions(list), !asked)
    };
    if rank(&turned) < rank(list) {
        *list = turned;
    }
}

/// The rules for the other of two classes, where De Morgan's laws give them: from one rule, or from
/// rules that each have one selector besides those that all share. So "no if at most 1, and `a` or `b`
/// fails" becomes "yes if at least 2; yes if `a` and `b`".
fn turned_list(space: &Space, list: &RuleList) -> Option<RuleList> {
    let (class, first) = (list.otherwise, list.rules.first()?);
    if space.target().classes.len() != 2 || list.rules.iter().any(|rule| rule.class == class) {
        return None;
    }
    let failing = |selector: &Selector| match space.schema().definition(selector.attribute) {
        Some(Definition::Any(items)) if !selector.admits(0.0) => negated(space, items),
        _ => negated(space, std::slice::from_ref(selector)),
    };
    let is_shared = |s: &&Selector| list.rules.iter().all(|rule| rule.selectors.contains(s));
    let mut rules: Vec<_> =
        first.selectors.iter().filter(is_shared).map(failing).collect::<Option<_>>()?;
    if list.rules.len() > 1 {
        if list.rules.iter().any(|rule| rule.selectors.len() != rules.len() + 1) {
            return None;
        }
        let own = list.selectors().filter(|selector| !is_shared(selector)).map(failing);
        rules.push(own.collect::<Option<Vec<_>>>()?.concat());
    }
    let rules: Vec<Rule> =
        rules.into_iter().map(|all| Rule::new(space.merged(all), class)).collect();
    let is_plain = !rules.is_empty() && rules.iter().all(|rule| is_short(space, &rule.selectors));
    is_plain.then_some(RuleList { rules, otherwise: first.class })
}

fn is_rare(space: &Space, class: ClassId) -> bool {
    space.observations(space.class_rows(class)) < RARE * space.observations(space.all())
}

/// Of "no if at most 2" and "yes if at least 3", which are one rule of two classes, takes the one for
/// the class that people ask about: one with a name like "yes", or else the rarer.
pub(super) fn turn_only_rule(space: &Space, list: &mut RuleList) {
    if let ([rule], [_, _]) = (&mut list.rules[..], &space.target().classes[..])
        && let [selector] = &mut rule.selectors[..]
        && let domain @ Domain::Count(_) = space.schema().domain(selector.attribute)
    {
        let others =
            (0..domain.size().unwrap_or(0) as u32).filter(|&value| !selector.admits(value.into()));
        let turned = Selector::of_values(selector.attribute, domain, others.collect(), false);
        let appeal = |class: ClassId, selector: &Selector| {
            let plain = selector.values(domain).windows(2).all(|pair| pair[0] + 1 == pair[1]);
            let rare = is_rare(space, class);
            (plain, presence(space.target().label(class)), rare, !selector.admits(0.0))
        };
        if appeal(list.otherwise, &turned) > appeal(rule.class, selector) {
            *selector = turned;
            std::mem::swap(&mut rule.class, &mut list.otherwise);
        }
    }
}

/// Writes a rule that is just "any of these" as a rule for each, if no other rule uses that list.
pub(super) fn split_alternatives(space: &Space, list: &mut RuleList) {
    let split = |rule: &Rule| match &rule.selectors[..] {
        [only]
            if !only.admits(0.0)
                && list.selectors().filter(|s| s.attribute == only.attribute).count() == 1 =>
        {
            let Definition::Any(items) = space.schema().definition(only.attribute)? else {
                return None;
            };
            Some(items.iter().map(|item| Rule::new(vec![item.clone()], rule.class)).collect())
        }
        _ => None,
    };
    list.rules = list
        .rules
        .iter()
        .flat_map(|rule| split(rule).unwrap_or_else(|| vec![rule.clone()]))
        .collect();
}

#[cfg(test)]
mod tests {
    use mofn_core::{Examples, Table, Test};

    use super::*;

    #[test]
    fn rules_that_share_a_selector_turn_into_fewer_conditions() {
        let cells = |step: u32| (0..1000).map(move |row| f64::from(row / step % 10));
        let mut table = Table::default().with_nominal("y", ["no", "yes"].repeat(500)).unwrap();
        for (name, step) in [("a", 1), ("b", 10), ("c", 100)] {
            table = table.with_numeric(name, cells(step)).unwrap();
        }
        let space = Space::new(&Examples::new(table, "y").unwrap()).unwrap();
        let [no, yes] = ["no", "yes"].map(|label| space.target().class(label).unwrap());
        let ids = Vec::from_iter(space.attributes());
        let [a, b, c] = [0, 1, 2].map(|at| Selector::new(ids[at], Test::above(4.0)));
        let rules = vec![Rule::new(vec![a, c.clone()], no), Rule::new(vec![b, c], no)];
        let given = RuleList { rules, otherwise: yes };

        let mut list = given.clone();
        turn_list(&space, &mut list);
        assert_eq!((space.schema().conditions(&list), list.otherwise), (3, no));
        assert_eq!(space.wrong(&list), space.wrong(&given));
    }
}
