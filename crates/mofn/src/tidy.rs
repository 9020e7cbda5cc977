//! Making a finished description read well. Every example is decided as before.

use std::cmp::Reverse;

use mofn_aq::Limits;
use mofn_core::{
    AttributeId, Bits, ClassId, Definition, Domain, Error, Rule, RuleList, Selector, Test,
};
use mofn_space::Space;

/// The share of the rows below which one of two classes is plainly the rarer.
const RARE: f64 = 0.45;

/// Turns each count the natural way round, writes one that only says "all of" or "any of" as that,
/// and puts rules and selectors in order.
///
/// Where there are `limits` on rules, rules are not split or moved. Where there is a `concept`, the
/// rules stay for that class.
pub(crate) fn tidy(
    space: &mut Space,
    list: &mut RuleList,
    limits: Limits,
    concept: bool,
) -> Result<(), Error> {
    drop_idle_items(space, list)?;
    for (id, items) in counts(space, list) {
        as_logic(space, list, id, &items)?;
    }
    if limits.min_rows == 0.0 && limits.rules.is_none() {
        split_alternatives(space, list);
    }
    if limits.min_rows == 0.0 && !concept {
        if limits.rules.is_none() {
            turn_list(space, list);
        }
        turn_only_rule(space, list);
    }
    for (id, items) in counts(space, list) {
        if !as_parity(space, list, id, &items)? {
            turn(space, list, id, &items)?;
        }
    }
    if limits.min_rows == 0.0 {
        // Turning the count may have made "at least" of the other class the better reading.
        if !concept {
            turn_only_rule(space, list);
        }
        for same_class in list.rules.chunk_by_mut(|a, b| a.class == b.class) {
            // Weights are not negative, so their bits order as they do.
            same_class.sort_by_cached_key(|rule| {
                Reverse(space.t_weights(std::slice::from_ref(rule))[0].to_bits())
            });
        }
    }
    list.rules
        .iter_mut()
        .for_each(|rule| rule.selectors.sort_by_key(|selector| selector.attribute));
    Ok(())
}

/// Each count that the rules use, with its items.
fn counts(space: &Space, list: &RuleList) -> Vec<(AttributeId, Vec<Selector>)> {
    let mut counts: Vec<(AttributeId, _)> = Vec::new();
    for id in list.selectors().map(|selector| selector.attribute) {
        if let Some(Definition::Count(items)) = space.schema().definition(id)
            && counts.iter().all(|known| known.0 != id)
        {
            counts.push((id, items.clone()));
        }
    }
    counts
}

/// Takes out of each count the items that never tip it, such as one that repeats a condition of the rule.
fn drop_idle_items(space: &mut Space, list: &mut RuleList) -> Result<(), Error> {
    'again: loop {
        for (id, mut items) in counts(space, list).into_iter().filter(|count| count.1.len() > 2) {
            let [one_less, one_more] = [-1.0, 1.0].map(|step| tipped(space, list, id, step));
            // An item may be taken as always failing, or as always holding.
            let idle = items.iter().enumerate().find_map(|(place, item)| {
                let holds = space.rows(item);
                let never = [(&one_less & &holds).is_empty(), (&one_more - &holds).is_empty()];
                Some((place, never.iter().position(|&never| never)? as u32))
            });
            if let Some((place, held)) = idle {
                items.remove(place);
                recount(space, list, id, items, |value| value + held)?;
                continue 'again;
            }
        }
        return Ok(());
    }
}

/// The examples on which some rule would match otherwise, if `count` were greater by `step`.
fn tipped(space: &Space, list: &RuleList, count: AttributeId, step: f64) -> Bits {
    let (domain, mut tipped) = (space.schema().domain(count), space.none());
    for rule in &list.rules {
        for (place, selector) in
            rule.selectors.iter().enumerate().filter(|s| s.1.attribute == count)
        {
            let differs = |&value: &u32| {
                selector.admits(value.into()) != selector.admits(f64::from(value) + step)
            };
            let values = (0..domain.size().unwrap_or(0) as u32).filter(differs).collect();
            let mut selectors = rule.selectors.clone();
            selectors[place] = Selector::new(count, Test::In(values));
            tipped |= &space.rows_of_all(&selectors);
        }
    }
    tipped
}

/// Writes the rules for the other of two classes, if that takes fewer conditions, or as many and
/// people are likelier to ask about that class.
fn turn_list(space: &Space, list: &mut RuleList) {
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
/// rules of one selector each. So "no if at most 1, and `a` or `b` fails" becomes "yes if at least 2;
/// yes if `a` and `b`".
fn turned_list(space: &Space, list: &RuleList) -> Option<RuleList> {
    let (class, otherwise) = (list.otherwise, list.rules.first()?.class);
    if space.target().classes.len() != 2 || list.rules.iter().any(|rule| rule.class == class) {
        return None;
    }
    let failing = |selector: &Selector| match space.schema().definition(selector.attribute) {
        Some(Definition::Any(items)) if !selector.admits(0.0) => negated(space, items),
        _ => negated(space, std::slice::from_ref(selector)),
    };
    let failing: Vec<_> = list.selectors().map(failing).collect::<Option<_>>()?;
    let rule = |selectors| Rule::new(space.merged(selectors), class);
    let rules: Vec<Rule> = match &list.rules[..] {
        [_] if !failing.is_empty() => failing.into_iter().map(rule).collect(),
        rules if rules.iter().all(|rule| rule.selectors.len() == 1) => vec![rule(failing.concat())],
        _ => return None,
    };
    rules
        .iter()
        .all(|rule| is_short(space, &rule.selectors))
        .then_some(RuleList { rules, otherwise })
}

/// Whether no selector lists too many labels. Two that are merged may.
fn is_short(space: &Space, selectors: &[Selector]) -> bool {
    selectors.iter().all(|selector| space.selector_bits(selector).is_finite())
}

fn is_rare(space: &Space, class: ClassId) -> bool {
    space.observations(space.class_rows(class)) < RARE * space.observations(space.all())
}

/// Of "no if at most 2" and "yes if at least 3", which are one rule of two classes, takes the one for
/// the class that people ask about: one with a name like "yes", or else the rarer.
fn turn_only_rule(space: &Space, list: &mut RuleList) {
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
fn split_alternatives(space: &Space, list: &mut RuleList) {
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

/// Turns each item of a count that is only asked whether it is even. Each turn swaps even and odd.
fn as_parity(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: &[Selector],
) -> Result<bool, Error> {
    let alternates = |s: &Selector| {
        (0..items.len()).all(|value| s.admits(value as f64) != s.admits(value as f64 + 1.0))
    };
    let (Some(turned), true) =
        (negated(space, items), list.selectors().filter(|s| s.attribute == count).all(alternates))
    else {
        return Ok(false);
    };
    let easier = items.iter().zip(turned).map(|(item, turned)| {
        if ease(space, &turned) > ease(space, item) { turned } else { item.clone() }
    });
    let easier: Vec<Selector> = easier.collect();
    let turns = easier.iter().zip(items).filter(|(new, old)| new != old).count() as u32;
    recount(space, list, count, easier, |value| (value + turns) % 2)?;
    Ok(true)
}

/// Puts a count of `items` in place of `count`. `old` gives, for a new value, an old one that the
/// rules treat alike.
fn recount(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: Vec<Selector>,
    old: impl Fn(u32) -> u32,
) -> Result<(), Error> {
    let (top, name) = (items.len() as u32, space.proposed_name(count).to_owned());
    let id = space.construct(&name, Definition::Count(items))?;
    for selector in list.selectors_mut().filter(|selector| selector.attribute == count) {
        let values = (0..=top).filter(|&value| selector.admits(old(value).into()));
        *selector = Selector::of_values(id, space.schema().domain(id), values.collect(), false);
    }
    Ok(())
}

fn negated(space: &Space, items: &[Selector]) -> Option<Vec<Selector>> {
    let negated = |item: &Selector| item.negated().filter(|item| space.schema().permits(item));
    items.iter().map(|item| Some(space.plainest(negated(item)?))).collect()
}

/// Rewrites a count whose every use only asks whether all of its items hold, or any.
fn as_logic(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: &[Selector],
) -> Result<(), Error> {
    let top = items.len();
    let uses: Vec<Selector> = list.selectors().filter(|s| s.attribute == count).cloned().collect();
    // Items may exclude one another, and what a rule says of a value that no example has is chance.
    let occurs = |&value: &usize| !space.rows(&Selector::equals(count, value as u32)).is_empty();
    let values: Vec<usize> = (0..=top).filter(occurs).collect();
    let sets_apart = |odd: usize| {
        let apart = |s: &Selector| {
            let alike = |value: usize| s.admits(value as f64) == s.admits(odd as f64);
            values.iter().all(|&value| alike(value) == (value == odd))
        };
        values.contains(&odd) && uses.iter().all(apart)
    };
    // The one value that stands apart means that all of `conjunction` holds.
    let (odd, conjunction, disjunction) = if sets_apart(top) {
        (top, Some(items.to_vec()), negated(space, items))
    } else if sets_apart(0) {
        (0, negated(space, items), Some(items.to_vec()))
    } else {
        return Ok(());
    };
    let wants_all = uses[0].admits(odd as f64);
    if let ([only], Some(conjunction), true) = (&uses[..], &conjunction, wants_all)
        && let Some(rule) = list.rules.iter_mut().find(|rule| rule.selectors.contains(only))
    {
        let others = rule.selectors.iter().filter(|selector| *selector != only);
        let merged = space.merged(others.chain(conjunction).cloned());
        if is_short(space, &merged) {
            rule.selectors = merged;
            return Ok(());
        }
    }
    let (id, all) = match (conjunction, disjunction) {
        (Some(conjunction), disjunction) if wants_all || disjunction.is_none() => {
            (space.construct("all_of", Definition::All(conjunction))?, true)
        }
        (_, Some(disjunction)) => (space.construct("any_of", Definition::Any(disjunction))?, false),
        _ => return Ok(()),
    };
    for selector in list.selectors_mut().filter(|selector| selector.attribute == count) {
        *selector = Selector::equals(id, u32::from(selector.admits(odd as f64) == all));
    }
    Ok(())
}

/// Counts the items that fail in place of those that hold, if that reads better.
fn turn(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: &[Selector],
) -> Result<(), Error> {
    let Some(turned) = negated(space, items) else { return Ok(()) };
    let top = items.len() as f64;
    // Other things being equal, "at least" reads better than "at most".
    let uses = list.selectors().filter(|selector| selector.attribute == count);
    let rising =
        uses.map(|s| i32::from(s.admits(top)) - i32::from(s.admits(0.0))).sum::<i32>().signum();
    let ease = |items: &[Selector]| items.iter().map(|item| ease(space, item)).sum::<i32>();
    if ease(&turned) - rising > ease(items) + rising {
        recount(space, list, count, turned, |value| items.len() as u32 - value)?;
    }
    Ok(())
}

/// How easily a selector reads as an item of a checklist: something present, not something absent.
fn ease(space: &Space, item: &Selector) -> i32 {
    if let Some(Definition::Selector(inner)) = space.schema().definition(item.attribute) {
        return ease(space, inner) * if item.admits(1.0) { 1 } else { -1 };
    }
    let labels = space.schema().domain(item.attribute).labels().unwrap_or_default();
    let test = match &item.test {
        Test::In(values) if labels.len() == 2 && values.len() == 1 => {
            2 * presence(&labels[values[0] as usize])
        }
        Test::In(_) | Test::Compare(mofn_core::Relation::Equal, _) => 2,
        Test::NotIn(_) | Test::Compare(mofn_core::Relation::NotEqual, _) => -2,
        Test::Range { lower, .. } => {
            if lower.is_some() {
                1
            } else {
                -1
            }
        }
        Test::Compare(..) => 0,
    };
    test - 3 * i32::from(item.missing)
}

/// 1 for a label that says that something is present, -1 for absent, and otherwise 0.
pub(crate) fn presence(label: &str) -> i32 {
    const PRESENT: [&str; 8] = ["1", "yes", "y", "true", "t", "present", "positive", "pos"];
    const ABSENT: [&str; 9] = ["0", "no", "n", "false", "f", "absent", "negative", "neg", "none"];
    let among = |words: &[&str]| words.iter().any(|word| label.eq_ignore_ascii_case(word));
    i32::from(among(&PRESENT)) - i32::from(among(&ABSENT))
}
