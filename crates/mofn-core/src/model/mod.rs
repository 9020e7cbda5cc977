//! A finished model.

mod calibration;
mod class_scores;
mod counter;
mod counts;
mod file;
mod labels;
mod odds;
mod regression;
mod statistics;
mod totals;
mod usual;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use calibration::Card;
pub use counter::{Counter, Group};
pub use counts::Counts;
pub use odds::{Grade, Odds};
pub use statistics::{CountRecord, Record, RuleRecord, Statistics, Sums};
pub use usual::{Drift, Usual, UsualRange};

use crate::{
    Attribute, AttributeId, ClassId, Decider, Domain, Error, Examples, Rule, RuleList, Schema,
    Selector, Table, Target,
};

/// An ordered list of rules, with the definitions that it needs. It stands alone, and has been
/// checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    schema: Schema,
    target: Target,
    list: RuleList,
    class_scores: Vec<(ClassId, AttributeId)>,
    class_weights: Option<Vec<f64>>,
    statistics: Option<Statistics>,
    /// For each rule and then `otherwise`, if there are statistics.
    odds: Vec<Odds>,
    rounds: Vec<RoundSummary>,
    usual: Vec<Usual>,
    unused: Vec<Attribute>,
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
            class_scores: Vec::new(),
            class_weights: None,
            statistics: None,
            odds: Vec::new(),
            rounds: Vec::new(),
            usual: Vec::new(),
            unused: Vec::new(),
            unlisted: BTreeSet::new(),
        })
    }

    /// The model with a record of the class weights that it was learned under. They move no
    /// probability.
    pub fn with_class_weights(mut self, weights: Vec<f64>) -> Result<Self, Error> {
        let usable = weights.iter().all(|weight| (1e-100..1e100).contains(weight));
        if weights.len() != self.target.classes.len() || !usable {
            return Err(Error::invalid("class weights", "each class needs one, above 0"));
        }
        self.class_weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(self)
    }

    /// The model with a record of what is known of those `columns` that it does not use, so that it
    /// still holds when the model is revised.
    pub fn with_unused<'a>(mut self, columns: impl IntoIterator<Item = &'a Attribute>) -> Self {
        let is_unused =
            |c: &&Attribute| !c.knowledge.is_empty() && self.schema.find(&c.name).is_none();
        let bare = |column: &Attribute| match column.domain {
            Domain::Nominal(_) => {
                Attribute { domain: Domain::Nominal(Vec::new()), ..column.clone() }
            }
            _ => column.clone(),
        };
        self.unused = columns.into_iter().filter(is_unused).map(bare).collect();
        self
    }

    /// The model with what `schema` knows of its columns, whether it uses them or not. That may change
    /// what its selectors mean, so count it again.
    pub fn declared_as(mut self, schema: &Schema) -> Result<Self, Error> {
        self.schema = self.schema.with_inputs(|_, own| match schema.find(&own.name) {
            Some(id) => own.declare(&schema.attribute(id).knowledge),
            None => Ok(()),
        })?;
        Ok(self.with_unused(schema.inputs()))
    }

    /// The columns that it does not need, but of which something is known.
    pub fn unused(&self) -> &[Attribute] {
        &self.unused
    }

    /// The model with a record of the rounds that built it.
    pub fn with_rounds(mut self, rounds: Vec<RoundSummary>) -> Self {
        self.rounds = rounds;
        self
    }

    /// The model with its statistics and probabilities counted on `examples`. Classes that only they
    /// have are added. What its columns [usually](Self::usual) hold is noted only the first time.
    pub fn recounted(self, examples: &Examples) -> Result<Self, Error> {
        let mut model = self.with_classes(&examples.target().classes)?;
        let counts = Counts::of(&model, examples, |_| 0)?;
        if model.usual.is_empty() {
            model.usual = Usual::of(&model, examples)?;
        }
        counts.recount(&model)
    }

    /// The model with no statistics, and with those of `labels` that it lacks as further classes.
    pub fn with_classes(mut self, labels: &[String]) -> Result<Self, Error> {
        for label in labels {
            if self.target.class(label).is_err() {
                self.target.classes.push(label.clone());
                self.class_weights.iter_mut().for_each(|weights| weights.push(1.0));
            }
        }
        self.target.check()?;
        Ok(Self { statistics: None, odds: Vec::new(), ..self })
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

    /// What each of its columns held in the rows that it was first counted on.
    pub fn usual(&self) -> &[Usual] {
        &self.usual
    }

    /// How much a reader must take in. See [`Schema::conditions`].
    pub fn conditions(&self) -> usize {
        self.schema.size_of(&self.list, &self.needed())
    }

    /// For each attribute, whether deciding needs it.
    pub fn needed(&self) -> Vec<bool> {
        let of_rules = self.list.selectors().flat_map(Selector::attributes);
        self.schema.needed(of_rules.chain(self.class_scores.iter().map(|&(_, score)| score)))
    }

    /// Every selector of its rules and definitions, with one for each step of a staircase.
    pub fn selectors(&self) -> impl Iterator<Item = Selector> {
        let defining = self.schema.definitions().flat_map(|(_, definition)| definition.spelt_out());
        self.list.selectors().cloned().chain(defining)
    }

    /// The counts and scores, in the order of the schema.
    pub fn scores(&self) -> Vec<AttributeId> {
        self.schema.ids().filter(|&id| self.schema.is_score(id)).collect()
    }

    /// How many places can decide a row: each rule, and then `otherwise`, which has one for each of
    /// the [`class_scores`](Self::class_scores) if there are any.
    pub fn places(&self) -> usize {
        self.rules().len() + self.class_scores.len().max(1)
    }

    /// The class of the rows that are decided at `place`.
    pub fn class_at(&self, place: usize) -> ClassId {
        let scored = place.checked_sub(self.rules().len()).and_then(|n| self.class_scores.get(n));
        scored.map_or_else(|| self.list.class_at(place), |&(class, _)| class)
    }

    /// How probable each class is for the rows that are decided at `place`; `None` without statistics.
    pub fn odds(&self, place: usize) -> Option<&Odds> {
        self.odds.get(place.min(self.rules().len()))
    }

    /// For each row, which of its [`places`](Self::places) decides it.
    pub fn decide(&self, table: &Table) -> Result<Vec<u32>, Error> {
        Decider::new(self).decide(table)
    }

    /// The class of each row.
    pub fn predict(&self, table: &Table) -> Result<Vec<ClassId>, Error> {
        Ok(self.decide(table)?.into_iter().map(|place| self.class_at(place as usize)).collect())
    }
}
