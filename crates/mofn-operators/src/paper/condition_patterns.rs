//! Condition-patterns: conjunctions that several rules share.

use mofn_core::{Definition, Selector};

use super::DEFAULT_SIGNIFICANCE;
use crate::{Hypothesis, Operator, Proposal};

/// Names each conjunction that enough rules share for the name to save conditions.
#[derive(Clone, Copy, Debug)]
pub struct ConditionPatterns {
    /// The share of the covered examples that the rules with the conjunction must account for.
    pub significance: f64,
}

impl Default for ConditionPatterns {
    fn default() -> Self {
        Self { significance: DEFAULT_SIGNIFICANCE }
    }
}

/// The most conjunctions proposed in one round.
const MOST_PATTERNS: usize = 4;
/// The rules whose pairs give the candidates. A pattern that matters shows among the heaviest.
const SOURCES: usize = 40;

impl Operator for ConditionPatterns {
    fn name(&self) -> &str {
        "condition-patterns"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let rules = hypothesis.heaviest_rules().into_iter();
        let mut rules: Vec<(Vec<Selector>, f64)> =
            rules.map(|(rule, share)| (rule.selectors.clone(), share)).collect();
        let mut proposal = hypothesis.proposal();
        for _ in 0..MOST_PATTERNS {
            let sources = &rules[..rules.len().min(SOURCES)];
            let pairs = sources
                .iter()
                .enumerate()
                .flat_map(|(i, a)| sources[..i].iter().map(move |b| (&a.0, &b.0)));
            let shared =
                pairs.map(|(a, b)| a.iter().filter(|s| b.contains(s)).cloned().collect::<Vec<_>>());
            let weighed = shared.filter(|pattern| pattern.len() > 1).map(|pattern| {
                let users = rules.iter().filter(|(rule, _)| includes(rule, &pattern));
                let saved =
                    (users.clone().count() * (pattern.len() - 1)).saturating_sub(pattern.len());
                (saved, users.map(|(_, share)| share).sum::<f64>(), pattern)
            });
            let worthy =
                weighed.filter(|(saved, support, _)| *saved > 0 && *support >= self.significance);
            let Some((_, support, pattern)) =
                worthy.min_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)))
            else {
                break;
            };
            for (rule, _) in rules.iter_mut().filter(|(rule, _)| includes(rule, &pattern)) {
                rule.retain(|selector| !pattern.contains(selector));
            }
            proposal.note(
                format!("shared {}", hypothesis.space.schema().conditions_text(&pattern)),
                support,
            );
            proposal.add("condition", Definition::All(pattern));
        }
        proposal
    }
}

/// Whether a rule has every selector of `pattern`.
pub(crate) fn includes(rule: &[Selector], pattern: &[Selector]) -> bool {
    pattern.iter().all(|selector| rule.contains(selector))
}
