//! Making a finished description read well. Every example is decided as before.

use mofn_core::{AttributeId, Definition, Domain, Error, RuleList, Selector, Space, Test};

/// Turns each count the natural way round, and writes one that only says "all of" or "any of" as
/// that. `free` is whether the rule of a one-rule, two-class list may change class.
pub(crate) fn tidy(space: &mut Space, list: &mut RuleList, free: bool) -> Result<(), Error> {
    let mut counts: Vec<AttributeId> = Vec::new();
    for id in list.selectors().map(|selector| selector.attribute) {
        if matches!(space.schema().definition(id), Some(Definition::Count(_)))
            && !counts.contains(&id)
        {
            counts.push(id);
        }
    }
    for id in counts {
        let Some(Definition::Count(items)) = space.schema().definition(id).cloned() else {
            continue;
        };
        if !as_logic(space, list, id, &items)? {
            turn(space, list, id, &items)?;
        }
    }
    if let ([rule], true) = (&mut list.rules[..], free && space.target().classes.len() == 2)
        && let [selector] = &mut rule.selectors[..]
        && matches!(space.schema().domain(selector.attribute), Domain::Count(_))
        && selector.admits(0.0)
        && matches!(selector.test, Test::Range { .. } | Test::NotIn(_))
        && let Some(negated) = selector.negated()
    {
        *selector = space.plainest(negated);
        std::mem::swap(&mut rule.class, &mut list.otherwise);
    }
    Ok(())
}

fn negated(space: &Space, items: &[Selector]) -> Option<Vec<Selector>> {
    items.iter().map(|item| Some(space.plainest(item.negated()?))).collect()
}

/// Rewrites a count whose every use only asks whether all of its items hold, or any.
fn as_logic(
    space: &mut Space,
    list: &mut RuleList,
    count: AttributeId,
    items: &[Selector],
) -> Result<bool, Error> {
    let top = items.len();
    let uses: Vec<Selector> = list.selectors().filter(|s| s.attribute == count).cloned().collect();
    let sets_apart = |odd: usize| {
        let apart = |s: &Selector| {
            (0..=top)
                .all(|value| (s.admits(value as f64) == s.admits(odd as f64)) == (value == odd))
        };
        uses.iter().all(apart)
    };
    // The one value that stands apart means that all of `conjunction` holds.
    let (odd, conjunction, disjunction) = if sets_apart(top) {
        (top, Some(items.to_vec()), negated(space, items))
    } else if sets_apart(0) {
        (0, negated(space, items), Some(items.to_vec()))
    } else {
        return Ok(false);
    };
    let wants_all = uses[0].admits(odd as f64);
    if let ([only], Some(conjunction), true) = (&uses[..], &conjunction, wants_all) {
        for rule in list.rules.iter_mut().filter(|rule| rule.selectors.contains(only)) {
            let others = rule.selectors.iter().filter(|selector| *selector != only);
            rule.selectors = space.merged(others.chain(conjunction).cloned());
        }
        return Ok(true);
    }
    let (id, all) = match (conjunction, disjunction) {
        (Some(conjunction), disjunction) if wants_all || disjunction.is_none() => {
            (space.construct("all_of", Definition::All(conjunction))?, true)
        }
        (_, Some(disjunction)) => (space.construct("any_of", Definition::Any(disjunction))?, false),
        _ => return Ok(false),
    };
    for selector in list.selectors_mut().filter(|selector| selector.attribute == count) {
        *selector = Selector::equals(id, u32::from(selector.admits(odd as f64) == all));
    }
    Ok(true)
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
        let id = space.construct("count", Definition::Count(turned))?;
        for selector in list.selectors_mut().filter(|selector| selector.attribute == count) {
            let values =
                (0..=items.len() as u32).filter(|&value| selector.admits(top - f64::from(value)));
            *selector = Selector::of_values(id, space.schema().domain(id), values.collect(), false);
        }
    }
    Ok(())
}

/// How easily a selector reads as an item of a checklist: something present, not something absent.
fn ease(space: &Space, item: &Selector) -> i32 {
    const PRESENT: [&str; 8] = ["1", "yes", "y", "true", "t", "present", "positive", "pos"];
    const ABSENT: [&str; 9] = ["0", "no", "n", "false", "f", "absent", "negative", "neg", "none"];
    if let Some(Definition::Selector(inner)) = space.schema().definition(item.attribute) {
        return ease(space, inner) * if item.admits(1.0) { 1 } else { -1 };
    }
    let labels = space.schema().domain(item.attribute).labels().unwrap_or_default();
    let among = |words: &[&str], value: u32| {
        words.iter().any(|word| labels[value as usize].eq_ignore_ascii_case(word))
    };
    let test = match &item.test {
        Test::In(values) if labels.len() == 2 && values.len() == 1 => {
            2 * (i32::from(among(&PRESENT, values[0])) - i32::from(among(&ABSENT, values[0])))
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
