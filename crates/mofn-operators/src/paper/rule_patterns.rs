//! Rule-patterns: sets of rules that recur under different conditions.

use mofn_core::{Definition, Selector};

use super::DEFAULT_SIGNIFICANCE;
use super::condition_patterns::includes;
use crate::{Hypothesis, Operator, Proposal};

/// Names a set of rules that stands behind each of several selectors.
///
/// In `A & x`, `A & y`, `B & x`, `B & y` it finds "`x` or `y`", behind `A` and behind `B`.
#[derive(Clone, Copy, Debug)]
pub struct RulePatterns {
    /// The share of the covered examples that the rules in the pattern must account for.
    pub significance: f64,
}

impl Default for RulePatterns {
    fn default() -> Self {
        Self { significance: DEFAULT_SIGNIFICANCE }
    }
}

/// The most used selectors, which are tried in pairs as what the set stands behind.
const GATES: usize = 24;

/// What is left of some rules without one selector, each with the rule's share.
type Remainders = Vec<(Vec<Selector>, f64)>;

impl Operator for RulePatterns {
    fn name(&self) -> &str {
        "rule-patterns"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let rules = hypothesis.heaviest_rules();
        let behind = |gate: &Selector| -> Remainders {
            let users = rules
                .iter()
                .filter(|(rule, _)| rule.selectors.len() > 1 && rule.selectors.contains(gate));
            users
                .map(|(rule, share)| {
                    (rule.selectors.iter().filter(|s| *s != gate).cloned().collect(), *share)
                })
                .collect()
        };
        let gates = crate::operator::most_used(&rules);
        let sets: Vec<Remainders> = gates.iter().take(GATES).map(behind).collect();
        let pairs =
            sets.iter().enumerate().flat_map(|(i, a)| sets[..i].iter().map(move |b| in_both(a, b)));
        let support = |set: &Remainders| set.iter().map(|rule| rule.1).sum::<f64>();
        let size = |set: &Remainders| set.iter().map(|rule| rule.0.len()).sum::<usize>();
        let worthy = pairs.filter(|set| set.len() > 1 && support(set) >= self.significance);

        let mut proposal = hypothesis.proposal();
        if let Some(set) =
            worthy.min_by(|a, b| size(b).cmp(&size(a)).then(support(b).total_cmp(&support(a))))
        {
            let texts: Vec<String> =
                set.iter().map(|rule| hypothesis.space.schema().conditions_text(&rule.0)).collect();
            proposal.note(format!("recurring {}", texts.join(" or ")), support(&set));
            let alternative =
                |(rule, _): (Vec<Selector>, f64)| match <[Selector; 1]>::try_from(rule) {
                    Ok([selector]) => selector,
                    Err(rule) => {
                        Selector::equals(proposal.add("condition", Definition::All(rule)), 1)
                    }
                };
            let alternatives = set.into_iter().map(alternative).collect();
            proposal.add("either", Definition::Any(alternatives));
        }
        proposal
    }
}

/// The remainders that both have, less any selector that all of those share.
fn in_both(a: &Remainders, b: &Remainders) -> Remainders {
    let twin = |rule: &[Selector]| {
        b.iter().find(|other| other.0.len() == rule.len() && includes(&other.0, rule))
    };
    let mut both: Remainders =
        a.iter().filter_map(|(rule, share)| Some((rule.clone(), share + twin(rule)?.1))).collect();
    let first = both.first().map(|rule| rule.0.clone()).unwrap_or_default();
    let shared: Vec<Selector> =
        first.into_iter().filter(|s| both.iter().all(|rule| rule.0.contains(s))).collect();
    both.iter_mut().for_each(|rule| rule.0.retain(|selector| !shared.contains(selector)));
    both.retain(|rule| !rule.0.is_empty());
    both
}
