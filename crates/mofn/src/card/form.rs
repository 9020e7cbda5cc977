//! Choosing between rules and a scorecard.

use std::fmt;

use mofn_core::{AttributeId, Bits, Definition, RuleList, Selector, Test};
use mofn_score::{Card, ScoreSearch};
use mofn_space::{Scoring, Space};

use crate::Description;

/// How a scorecard compared with the rules. Each has the bits for the classes under its
/// probabilities, plus some for each condition, and the one with fewer is the better.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The conditions of the scorecard.
    pub conditions: usize,
    /// Its bits.
    pub card_bits: f64,
    /// The bits of the rules.
    pub rule_bits: f64,
    /// Whether the scorecard became the model.
    pub chosen: bool,
}

impl Comparison {
    pub(crate) fn new(search: &ScoreSearch<'_>, card: &Card, rules: &Description) -> Self {
        let Scoring { card_condition, rule_condition, .. } = *rules.space.scoring();
        let (conditions, own) =
            (card.conditions + usize::from(card.scores.len() == 1), rules.length.conditions);
        let bits = |loss: f64, size: usize, each: f64| {
            (loss + size as f64 * each) * std::f64::consts::LOG2_E
        };
        let loss = search.loss_of(&rules.list);
        let card_bits = bits(card.loss, conditions, card_condition);
        let rule_bits = bits(loss, own, rule_condition);
        // Rules that owe nothing to luck give way only to a better fit, and if they are telling, only
        // to one that is as sure as they are.
        let more = conditions.saturating_sub(own) as f64;
        let needed = if is_telling(search, rules) { rule_condition * (1.0 + more) } else { 1.0 };
        // A card of one item is only a rule, and the rules have already weighed being shorter.
        let is_a_rule = matches!(&card.scores[..], [score] if score.items.len() == 1);
        let chosen = card.conditions > 0
            && (!is_a_rule || card.loss < loss)
            && card_bits < rule_bits
            && (own == 0 || loss - card.loss > needed || !is_sure(rules));
        Self { conditions, card_bits, rule_bits, chosen }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { conditions, card_bits, rule_bits, chosen } = self;
        write!(
            f,
            "By likelihood and size, those rules take {rule_bits:.0} bits, and a scorecard of {conditions} conditions {card_bits:.0}. The model is {}.",
            if *chosen { "the scorecard" } else { "the rules" }
        )
    }
}

/// The log loss of giving every example the same probabilities.
fn null_loss(search: &ScoreSearch<'_>, rules: &Description) -> f64 {
    search.loss_of(&RuleList { rules: Vec::new(), otherwise: rules.list.otherwise })
}

/// Whether the rules look like a concept under some noise: they leave little of the log loss or, since
/// noise in the common class hides that for a rare one, they are nearly always right.
fn is_telling(search: &ScoreSearch<'_>, rules: &Description) -> bool {
    let Description { space, list, .. } = rules;
    let Scoring { telling, precise, .. } = *space.scoring();
    let (decided, wrong) = (space.decided(list), space.wrong(list));
    let sum = |of: &dyn Fn(&Bits) -> f64| decided[..list.rules.len()].iter().map(of).sum::<f64>();
    let (taken, errors) =
        (sum(&|rows| space.weight(rows)), sum(&|rows| space.weight_of_both(rows, &wrong)));
    let is_rare = space.weight(space.class_rows(list.otherwise)) > space.total() / 2.0
        && list.rules.iter().all(|rule| rule.class != list.otherwise);
    search.loss_of(list) <= telling * null_loss(search, rules)
        || (is_rare && errors < (1.0 - precise) * taken)
}

/// Whether the rules leave nothing for a card to gain: next to no loss, or none but noise.
pub(crate) fn is_crisp(search: &ScoreSearch<'_>, rules: &Description) -> bool {
    let (loss, null) = (search.loss_of(&rules.list), null_loss(search, rules));
    let Scoring { rule_condition, negligible, .. } = *rules.space.scoring();
    let luck = rules.length.conditions as f64 * rule_condition;
    match is_telling(search, rules) {
        true => {
            loss + luck <= negligible * null
                || (is_sure(rules) && !search.has_more_than(&rules.list))
        }
        false => !search.beats_chance(),
    }
}

/// Whether a proposed count by itself leaves far less than the `first` rules do. The rules that it
/// will give may then be crisp, so a card can wait.
pub(crate) fn has_decisive_count(search: &ScoreSearch<'_>, first: &Description) -> bool {
    search.loss_of_best_count() < first.space.scoring().telling * search.loss_of(&first.list)
}

/// Whether rules with constructed attributes could yet beat a card that has beaten the `first` rules.
/// A short card that leaves little may be a blurred picture of a crisp concept.
pub(crate) fn may_be_overtaken(search: &ScoreSearch<'_>, card: &Card, first: &Description) -> bool {
    let Scoring { crisp, crisp_size, telling, .. } = *first.space.scoring();
    let left = card.loss / null_loss(search, first);
    let may_be_crisp =
        left <= crisp && card.conditions <= crisp_size * if left <= telling { 3 } else { 1 };
    may_be_crisp || card.overlooks_a_count
}

/// Whether nearly all of the conditions of some rules each mend several errors.
///
/// Rules that fit their rows by luck have many conditions that mend one or two, and the rules of a
/// crisp concept have few.
fn is_sure(Description { space, list, length }: &Description) -> bool {
    if length.conditions > space.scoring().crisp_size {
        return false;
    }
    let bar = length.errors + space.scoring().sure_errors;
    let is_as_good = |space: &Space, list: &RuleList| space.weight(&space.wrong(list)) < bar;
    let places = list.rules.iter().enumerate();
    let selectors = places.flat_map(|(r, rule)| (0..rule.selectors.len()).map(move |s| (r, s)));
    let idle_selectors = selectors.filter(|&(rule, selector)| {
        let (mut without_rule, mut without) = (list.clone(), list.clone());
        without_rule.rules.remove(rule);
        without.rules[rule].selectors.remove(selector);
        is_as_good(space, &without_rule) || is_as_good(space, &without)
    });
    let needed = space.schema().needed_by(list);
    let counts = space.schema().definitions().filter(|(id, _)| needed[id.index()]);
    let items = counts.flat_map(|(id, definition)| {
        let items = if let Definition::Count(items) = definition { &items[..] } else { &[] };
        (0..items.len()).map(move |item| (id, [&items[..item], &items[item + 1..]].concat()))
    });
    let idle_items = items.filter(|(id, rest)| {
        let mut space = space.clone();
        let shorter = space.construct("count", Definition::Count(rest.clone()));
        shorter.is_ok_and(|new| {
            [0, 1].iter().any(|&less| is_as_good(&space, &recut(list, *id, new, less)))
        })
    });
    let allowed = (length.conditions + 2) / 8;
    idle_selectors.map(drop).chain(idle_items.map(drop)).nth(allowed).is_none()
}

/// `list` with the count `new` in place of `old`, and `less` taken off each value that it tests for.
fn recut(list: &RuleList, old: AttributeId, new: AttributeId, less: u32) -> RuleList {
    let mut list = list.clone();
    for Selector { attribute, test, .. } in list.selectors_mut().filter(|s| s.attribute == old) {
        *attribute = new;
        match test {
            Test::Range { lower, upper } => {
                lower.iter_mut().chain(upper).for_each(|end| end.value -= f64::from(less));
            }
            Test::In(values) | Test::NotIn(values) => {
                *values = values.iter().filter_map(|value| value.checked_sub(less)).collect();
            }
            Test::Compare(..) => {}
        }
    }
    list
}
