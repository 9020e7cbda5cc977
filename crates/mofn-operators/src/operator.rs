//! The `Operator` trait, and what goes in and out of it.

use std::sync::Arc;

use mofn_core::{AttributeId, Definition, Observer, Rule, RuleList, Selector};
use mofn_space::{Cost, Mdl, Space};

use crate::View;

/// A way to change the representation space.
pub trait Operator: Send + Sync {
    /// What the trace calls it.
    fn name(&self) -> &str;

    /// Attributes to add and to retire. The driver relearns with them, and keeps what pays.
    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal;
}

impl<T: Operator + ?Sized> Operator for Arc<T> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        (**self).propose(hypothesis)
    }
}

/// The current rules, and the space that they were learned in with any additions made since.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Hypothesis<'a> {
    /// The examples and their attributes.
    pub space: View<'a>,
    /// The rules.
    pub list: &'a RuleList,
    /// The attributes that have been added since the rules were learned.
    pub untried: &'a [AttributeId],
    /// What a description costs.
    pub cost: &'a dyn Cost,
    /// The most conditions that the model may have.
    pub max_conditions: Option<usize>,
    /// A long search should end early once this is cancelled.
    pub observer: &'a dyn Observer,
}

/// The most rules that are searched for patterns, since that takes each pair of them.
const MOST_RULES: usize = 200;

impl<'a> Hypothesis<'a> {
    /// A hypothesis with no limit and no observer.
    pub fn new(space: &'a Space, list: &'a RuleList) -> Self {
        Self {
            space: View { whole: space },
            list,
            untried: &[],
            cost: &Mdl,
            max_conditions: None,
            observer: &(),
        }
    }

    /// An empty proposal, to fill.
    pub fn proposal(&self) -> Proposal {
        Proposal {
            first: self.space.schema().len(),
            additions: Vec::new(),
            retirements: Vec::new(),
            patterns: Vec::new(),
            suggestions: Vec::new(),
        }
    }

    /// The heaviest rules, heaviest first, each with its share of all the rules' t-weights.
    pub fn heaviest_rules(&self) -> Vec<(&'a Rule, f64)> {
        let rules = &self.list.rules;
        let mut rules: Vec<_> = rules.iter().zip(self.space.whole.t_weights(rules)).collect();
        let total = rules.iter().map(|rule| rule.1).sum::<f64>().max(f64::MIN_POSITIVE);
        rules.sort_by(|a, b| b.1.total_cmp(&a.1));
        rules.into_iter().take(MOST_RULES).map(|(rule, weight)| (rule, weight / total)).collect()
    }
}

/// The selectors of `rules`, by the total share of the rules that use each.
pub(crate) fn most_used(rules: &[(&Rule, f64)]) -> Vec<Selector> {
    let mut used: Vec<(&Selector, f64)> = Vec::new();
    for (selector, share) in
        rules.iter().flat_map(|(rule, share)| rule.selectors.iter().map(move |s| (s, share)))
    {
        match used.iter_mut().find(|known| known.0 == selector) {
            Some(known) => known.1 += share,
            None => used.push((selector, *share)),
        }
    }
    used.sort_by(|a, b| b.1.total_cmp(&a.1));
    used.into_iter().map(|(selector, _)| selector.clone()).collect()
}

/// What an operator proposes.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    first: usize,
    additions: Vec<(String, Definition)>,
    retirements: Vec<AttributeId>,
    patterns: Vec<Pattern>,
    suggestions: Vec<RuleList>,
}

/// Something that an operator saw, for the trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// What it is, in words.
    pub text: String,
    /// The share of the examples that it accounts for.
    pub support: f64,
}

impl Proposal {
    /// Proposes an attribute. Later definitions of this proposal may use the identifier.
    pub fn add(&mut self, name: impl Into<String>, definition: Definition) -> AttributeId {
        let known = self.additions.iter().position(|(_, known)| *known == definition);
        if known.is_none() {
            self.additions.push((name.into(), definition));
        }
        AttributeId::new(self.first + known.unwrap_or(self.additions.len() - 1))
    }

    /// Proposes that new rules do without an attribute.
    pub fn retire(&mut self, attribute: AttributeId) {
        self.retirements.push(attribute);
    }

    /// Suggests a whole list of rules, which may use the proposed attributes. If it is about as short
    /// as what the search finds by itself, it is revised and judged too.
    pub fn suggest(&mut self, list: RuleList) {
        self.suggestions.push(list);
    }

    /// Records a pattern.
    pub fn note(&mut self, text: impl Into<String>, support: f64) {
        self.patterns.push(Pattern { text: text.into(), support });
    }

    /// The name and definition of each new attribute.
    pub fn additions(&self) -> &[(String, Definition)] {
        &self.additions
    }

    /// The attributes to retire.
    pub fn retirements(&self) -> &[AttributeId] {
        &self.retirements
    }

    /// The suggested lists of rules.
    pub fn suggestions(&self) -> &[RuleList] {
        &self.suggestions
    }

    /// The patterns behind it.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }
}
