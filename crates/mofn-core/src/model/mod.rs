//! A finished model.

mod file;
mod labels;
mod statistics;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use statistics::{CountRecord, Record, RuleRecord, Statistics};

use crate::{ClassId, Decider, Error, Examples, Rule, RuleList, Schema, Table, Target};

/// An ordered list of rules, with the definitions that it needs. It stands alone, and has been
/// checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    schema: Schema,
    target: Target,
    list: RuleList,
    class_weights: Option<Vec<f64>>,
    statistics: Option<Statistics>,
    rounds: Vec<RoundSummary>,
    /// The nominal columns that written rules declare without a full list of labels.
    pub(crate) unlisted: BTreeSet<String>,
}

/// What one round of construction came to, as a model remembers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoundSummary {
    /// How many rules the round's description has.
    pub rules: usize,
    /// How many conditions it has.
    pub conditions: usize,
    /// The weight of the training rows that it gets wrong.
    pub errors: f64,
    /// How many constructed attributes it uses.
    pub constructed: usize,
    /// Whether learning went on from it.
    pub kept: bool,
}

impl Model {
    /// Checks that the parts fit together. The model has no statistics until it is recounted.
    pub fn new(schema: Schema, target: Target, list: RuleList) -> Result<Self, Error> {
        target.check()?;
        if schema.find(&target.name).is_some() {
            return Err(Error::DuplicateName(target.name));
        }
        for place in 0..=list.rules.len() {
            let rule = list.rules.get(place);
            let name = || rule.map_or("otherwise".to_owned(), |_| format!("rule {}", place + 1));
            if list.class_at(place).index() >= target.classes.len() {
                return Err(Error::invalid(name(), "its class is not one of the target's"));
            }
            if rule.is_some_and(|rule| rule.selectors.is_empty()) {
                return Err(Error::invalid(name(), "it has no selectors"));
            }
            for selector in rule.iter().flat_map(|rule| &rule.selectors) {
                schema
                    .check_selector(selector)
                    .map_err(|problem| Error::invalid(name(), problem))?;
            }
        }
        Ok(Self {
            schema,
            target,
            list,
            class_weights: None,
            statistics: None,
            rounds: Vec::new(),
            unlisted: BTreeSet::new(),
        })
    }

    /// The model with a weight for each class, which its probabilities then take into account.
    pub fn with_class_weights(mut self, weights: Vec<f64>) -> Result<Self, Error> {
        let usable = weights.iter().all(|weight| (1e-100..1e100).contains(weight));
        if weights.len() != self.target.classes.len() || !usable {
            return Err(Error::invalid("class weights", "each class needs one, above 0"));
        }
        self.class_weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(self)
    }

    /// The model with a record of the rounds that built it.
    pub fn with_rounds(mut self, rounds: Vec<RoundSummary>) -> Self {
        self.rounds = rounds;
        self
    }

    /// The model with its statistics counted on `examples`. Classes that only they have are added.
    pub fn recounted(mut self, examples: &Examples) -> Result<Self, Error> {
        for label in &examples.target().classes {
            if self.target.class(label).is_err() {
                self.target.classes.push(label.clone());
                self.class_weights.iter_mut().for_each(|weights| weights.push(1.0));
            }
        }
        self.target.check()?;
        self.statistics = Some(Statistics::count(&self, examples)?);
        Ok(self)
    }

    /// Its attributes and their definitions.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What it predicts.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Its rules and `otherwise`.
    pub fn list(&self) -> &RuleList {
        &self.list
    }

    /// Its rules, in order.
    pub fn rules(&self) -> &[Rule] {
        &self.list.rules
    }

    /// The weight of each class, where they differ.
    pub fn class_weights(&self) -> Option<&[f64]> {
        self.class_weights.as_deref()
    }

    /// How its rules did on the rows that it was last counted on.
    pub fn statistics(&self) -> Option<&Statistics> {
        self.statistics.as_ref()
    }

    /// The rounds that built it, starting with the one in the original space.
    pub fn rounds(&self) -> &[RoundSummary] {
        &self.rounds
    }

    /// How much a reader must take in. See [`Schema::conditions`].
    pub fn conditions(&self) -> usize {
        self.schema.conditions(&self.list)
    }

    /// For each row, the place of the rule that decides it. `otherwise` comes after the last rule.
    pub fn decide(&self, table: &Table) -> Result<Vec<u32>, Error> {
        Decider::new(self).decide(table)
    }

    /// The class of each row.
    pub fn predict(&self, table: &Table) -> Result<Vec<ClassId>, Error> {
        Ok(self
            .decide(table)?
            .into_iter()
            .map(|place| self.list.class_at(place as usize))
            .collect())
    }

    /// For each rule and then `otherwise`, the probability of each class; `None` without statistics.
    ///
    /// These are the class shares of the rows that the rule decides, under the class weights. One
    /// imagined row keeps them off 0 and 1: it is spread evenly, but for a small lean to the rule's
    /// own class that settles ties.
    pub fn probabilities(&self) -> Option<Vec<Vec<f64>>> {
        const LEAN: f64 = 0.01;
        let statistics = self.statistics.as_ref()?;
        let weight =
            |class: usize| self.class_weights.as_ref().map_or(1.0, |weights| weights[class]);
        let even = (1.0 - LEAN) / self.target.classes.len() as f64;
        let of_rule = |(place, rule): (usize, &RuleRecord)| {
            let own = self.list.class_at(place).index();
            let prior = |class| if class == own { even + LEAN } else { even };
            let shares =
                rule.decided.classes.iter().enumerate().map(|(c, w)| w * weight(c) + prior(c));
            let total: f64 = shares.clone().sum();
            shares.map(|share| share / total).collect()
        };
        Some(statistics.rules.iter().enumerate().map(of_rule).collect())
    }
}
