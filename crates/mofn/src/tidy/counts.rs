//! Writing each count in its plainest way.

use mofn_core::{AttributeId, Bits, Definition, Error, RuleList, Selector, Test};
use mofn_space::Space;

use super::{is_short, negated, presence};

/// Each count that the rules use, with its items.
pub(super) fn counts(space: &Space, list: &RuleList) -> Vec<(AttributeId, Vec<Selector>)> {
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
pub(super) fn drop_idle_items(space: &mut Space, list: &mut RuleList) -> Result<(), Error> {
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

/// Writes "exactly 2" or "other than 1" more plainly, where the examples cannot tell the difference:
/// as a bound on the count, as a bound once each item is turned to its rarer side, or as a conjunction.
/// Items that exclude one another leave most values of a count unseen, and give rise to such rules.
pub(super) fn as_bound(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: &[Selector],
) -> Result<(), Error> {
    let top = items.len() as u32;
    let turns =
        |s: &Selector| (0..top).filter(|&v| s.admits(v.into()) != s.admits((v + 1).into())).count();
    let uses = list.selectors().filter(|selector| selector.attribute == count);
    if uses.clone().all(|selector| turns(selector) < 2) {
        return Ok(());
    }
    let is_shared = uses.count() > 1;
    let sides = |item: &Selector| {
        let opposite = negated(space, std::slice::from_ref(item)).into_iter().flatten();
        Vec::from_iter([item.clone()].into_iter().chain(opposite))
    };
    let sides: Vec<Vec<Selector>> = items.iter().map(sides).collect();
    let rarer =
        sides.iter().filter_map(|both| both.iter().min_by_key(|side| space.rows(side).count()));
    let rarer = Definition::Count(rarer.cloned().collect());
    let name = space.proposed_name(count).to_owned();
    let turned = space.construct(&name, rarer)?;

    let bounds = |id: AttributeId| {
        let values =
            (1..=top).flat_map(|least| [Vec::from_iter(least..=top), Vec::from_iter(0..least)]);
        let domain = space.schema().domain(id);
        Vec::from_iter(values.map(|values| vec![Selector::of_values(id, domain, values, false)]))
    };
    let shared_sides = |rows: &Bits| {
        let held = sides.iter().flatten().filter(|side| (rows - &space.rows(side)).is_empty());
        Vec::from_iter((!is_shared).then(|| held.cloned().collect()))
    };
    let better = restated(space, list, count, shared_sides)
        .or_else(|| restated(space, list, count, |_| bounds(count)))
        .or_else(|| restated(space, list, count, |_| bounds(turned)));
    better.into_iter().for_each(|better| *list = better);
    Ok(())
}

/// `list` with each test of `count` replaced by one of the `choices` for the examples that its rule
/// matches, if every rule can so match just those.
fn restated(
    space: &Space,
    list: &RuleList,
    count: AttributeId,
    choices: impl Fn(&Bits) -> Vec<Vec<Selector>>,
) -> Option<RuleList> {
    let mut list = list.clone();
    for rule in
        list.rules.iter_mut().filter(|rule| rule.selectors.iter().any(|s| s.attribute == count))
    {
        let rows = space.rows_of_all(&rule.selectors);
        let others = rule.selectors.iter().filter(|selector| selector.attribute != count);
        let mut forms =
            choices(&rows).into_iter().map(|new| space.merged(others.clone().cloned().chain(new)));
        rule.selectors =
            forms.find(|form| space.rows_of_all(form) == rows && is_short(space, form))?;
    }
    Some(list)
}

/// Turns each item of a count that is only asked whether it is even. Each turn swaps even and odd.
pub(super) fn as_parity(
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

/// Rewrites a count whose every use only asks whether all of its items hold, or any.
pub(super) fn as_logic(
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
pub(super) fn turn(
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
