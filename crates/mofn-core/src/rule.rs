//! Rules, and ordered lists of them.

use crate::{ClassId, Selector};

/// A conjunction of selectors, and the class of the rows that satisfy it.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// What must all hold.
    pub selectors: Vec<Selector>,
    /// The class that it predicts.
    pub class: ClassId,
    /// Whether revising an expert's rules must leave this one as it is.
    pub fixed: bool,
}

impl Rule {
    /// A rule that may be revised.
    pub const fn new(selectors: Vec<Selector>, class: ClassId) -> Self {
        Self { selectors, class, fixed: false }
    }
}

/// Rules in order: the first that matches a row decides it.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleList {
    /// The rules, first to last.
    pub rules: Vec<Rule>,
    /// The class of a row that no rule matches.
    pub otherwise: ClassId,
}

impl RuleList {
    /// The class that the rule at `place` predicts. The place after the last rule is `otherwise`.
    pub fn class_at(&self, place: usize) -> ClassId {
        self.rules.get(place).map_or(self.otherwise, |rule| rule.class)
    }

    /// The selectors of all the rules.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> + Clone {
        self.rules.iter().flat_map(|rule| &rule.selectors)
    }

    /// The selectors of all the rules, to change.
    pub fn selectors_mut(&mut self) -> impl Iterator<Item = &mut Selector> {
        self.rules.iter_mut().flat_map(|rule| &mut rule.selectors)
    }
}
