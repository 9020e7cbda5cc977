//! Making a finished description read well. Every example is decided as before.

mod counts;
mod lists;
mod narrow;

use std::cmp::Reverse;

use mofn_aq::Limits;
use mofn_core::{Error, RuleList, Selector};
use mofn_space::Space;

use self::counts::{as_bound, as_logic, as_parity, counts, drop_idle_items, turn};
use self::lists::{split_alternatives, turn_list, turn_only_rule};
use self::narrow::narrow;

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
    for (id, items) in counts(space, list) {
        as_bound(space, list, id, &items)?;
    }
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
        narrow(space, list);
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

/// Whether no selector lists too many labels. Two that are merged may.
fn is_short(space: &Space, selectors: &[Selector]) -> bool {
    selectors.iter().all(|selector| space.selector_bits(selector).is_finite())
}

fn negated(space: &Space, items: &[Selector]) -> Option<Vec<Selector>> {
    let negated = |item: &Selector| item.negated().filter(|item| space.schema().permits(item));
    items.iter().map(|item| Some(space.plainest(negated(item)?))).collect()
}

/// 1 for a label that says that something is present, -1 for absent, and otherwise 0.
pub(crate) fn presence(label: &str) -> i32 {
    const PRESENT: [&str; 8] = ["1", "yes", "y", "true", "t", "present", "positive", "pos"];
    const ABSENT: [&str; 9] = ["0", "no", "n", "false", "f", "absent", "negative", "neg", "none"];
    let among = |words: &[&str]| words.iter().any(|word| label.eq_ignore_ascii_case(word));
    i32::from(among(&PRESENT)) - i32::from(among(&ABSENT))
}
