//! The `Operator` trait, and what goes in and out of it.

use mofn_core::{AttributeId, Bits, Definition, Observer, Rule, RuleList};
use mofn_space::Space;

/// A way to change the representation space.
pub trait Operator: Send + Sync {
    /// What the trace calls it.
    fn name(&self) -> &str;

    /// Attributes to add and to retire. The driver relearns with them, and keeps what pays.
    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal;
}

/// The current rules, and the space that they were learned in with any additions made since.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Hypothesis<'a> {
    /// The examples and their attributes.
    pub space: &'a Space,
    /// The rules.
    pub list: &'a RuleList,
    /// The most conditions that the model may have.
    pub max_conditions: Option<usize>,
    /// A long search should end early once this is cancelled.
    pub observer: &'a dyn Observer,
}

/// The share of the covered examples that a pattern must account for, unless told otherwise. It is
/// low because patterns are also checked against the data.
pub const DEFAULT_SIGNIFICANCE: f64 = 0.02;

/// The most rules that are searched for patterns, since that takes each pair of them.
const MOST_RULES: usize = 200;

impl<'a> Hypothesis<'a> {
    /// A hypothesis with no limit and no observer.
    pub fn new(space: &'a Space, list: &'a RuleList) -> Self {
        Self { space, list, max_conditions: None, observer: &() }
    }

    /// An empty proposal, to fill.
    pub fn proposal(&self) -> Proposal {
        Proposal {
            first: self.space.schema().len(),
            additions: Vec::new(),
            retirements: Vec::new(),
            patterns: Vec::new(),
        }
    }

    /// The heaviest rules, heaviest first, each with its share of all the rules' t-weights.
    pub fn heaviest_rules(&self) -> Vec<(&'a Rule, f64)> {
        let space = self.space;
        let weigh = |(rule, rows): (&'a Rule, Bits)| {
            (rule, space.weight_of_both(&rows, space.class_rows(rule.class)))
        };
        let mut rules: Vec<_> =
            self.list.rules.iter().zip(space.matched(&self.list.rules)).map(weigh).collect();
        let total = rules.iter().map(|rule| rule.1).sum::<f64>().max(f64::MIN_POSITIVE);
        rules.sort_by(|a, b| b.1.total_cmp(&a.1));
        rules.into_iter().take(MOST_RULES).map(|(rule, weight)| (rule, weight / total)).collect()
    }
}

/// What an operator proposes.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    first: usize,
    additions: Vec<(String, Definition)>,
    retirements: Vec<AttributeId>,
    patterns: Vec<Pattern>,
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

    /// The patterns behind it.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }
}
