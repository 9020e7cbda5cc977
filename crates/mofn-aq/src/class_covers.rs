//! A cover for each class, as AQ15 gives.

use std::fmt;

use mofn_core::language::label_text;
use mofn_core::{ClassId, Error, Examples, Rule, RuleList};
use mofn_space::{Mdl, Sides, Space};

use crate::{Problem, RuleSearch};

/// The rules of one class, which hold whatever the other classes' rules say. It prints a rule to
/// a line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// The label of the class.
    pub class: String,
    /// Its rules.
    pub rules: Vec<WeightedRule>,
}

/// A rule with Michalski's weights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeightedRule {
    /// The rule. An attribute's identifier is the place of its column in the examples' table.
    pub rule: Rule,
    /// Its selectors, in the rule language.
    pub text: String,
    /// Its t-weight: the positives that it covers.
    pub total: f64,
    /// Its u-weight: those that no other rule of the cover does.
    pub unique: f64,
}

/// Gives each class its own cover, against all the other classes. The search's truncation or
/// limits apply to each cover.
pub fn class_covers(search: &dyn RuleSearch, examples: &Examples) -> Result<Vec<Cover>, Error> {
    let space = Space::new(examples)?;
    let heeded = search.heeded(&space);
    let of_class = |class| {
        let against_rest = space.sample(&Sides::of_class(&space, class, &heeded), usize::MAX);
        let concept = Some(ClassId::new(1));
        let mut rules = search.induce(Problem { concept, ..Problem::new(&against_rest) })?.rules;
        rules.retain(|rule| Some(rule.class) == concept);
        for rule in &mut rules {
            *rule = Rule::new(rule.selectors.iter().map(|s| space.natural(s)).collect(), class);
        }
        let list = RuleList { rules, otherwise: class };
        let model = space.model(&list, &Mdl)?.recounted(examples)?;
        let records = model.statistics().into_iter().flat_map(|statistics| &statistics.rules);
        let weighted = list.rules.into_iter().zip(records).map(|(rule, record)| WeightedRule {
            text: space.schema().conditions_text(&rule.selectors),
            total: record.total,
            unique: record.unique,
            rule,
        });
        Ok(Cover { class: space.target().label(class).to_owned(), rules: weighted.collect() })
    };
    space.target().ids().map(of_class).collect()
}

impl fmt::Display for Cover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rules.iter().try_for_each(|WeightedRule { text, total, unique, .. }| {
            writeln!(f, "{} <:: {text}  (t={total}, u={unique})", label_text(&self.class))
        })
    }
}
