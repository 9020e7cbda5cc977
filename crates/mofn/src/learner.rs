//! From options and examples to a model.

use mofn_aq::{Growth, Limits, Star};
use mofn_core::{Error, Examples, Model, Observer, Space, tune};
use mofn_operators::{
    Arithmetic, ClassPatterns, Comparisons, ConditionPatterns, Counts, DEFAULT_SIGNIFICANCE,
    Operator, RulePatterns, Unused, ValuePatterns,
};

use crate::tidy::tidy;
use crate::{
    ClassWeights, Driver, FewestBits, FewestConditions, OptionError, Options, Round, Stock, Trace,
};

/// Checked options, ready to learn from any examples.
pub struct Learner {
    options: Options,
    driver: Driver,
}

/// A model, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The model.
    pub model: Model,
    /// Each round of learning.
    pub trace: Trace,
}

/// Why there is no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// An option does not fit these examples, or cannot be met on them.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// The examples or an operator's proposal are at fault, or learning was cancelled.
    #[error(transparent)]
    Data(#[from] Error),
}

impl Learner {
    /// Checks the options. One that the chosen method cannot honour is refused.
    pub fn new(options: Options) -> Result<Self, OptionError> {
        options.check()?;
        let operators = options.stock().into_iter().map(|stock| operator(stock, &options));
        let driver = if options.exact {
            let usual = Star::default();
            let star = Star {
                maxstar: options.maxstar.unwrap_or(usual.maxstar),
                lef: options.lef.clone().unwrap_or(usual.lef),
                trim: options.trim.unwrap_or(usual.trim),
                truncate: options.truncate.map_or(usual.truncate, |rows| rows as f64),
            };
            let stages = operators.map(|operator| vec![operator]).collect();
            Driver {
                search: Box::new(star),
                stages,
                judge: Box::new(FewestConditions),
                max_rounds: 12,
                max_conditions: None,
            }
        } else {
            let min_rows = options.min_rows.unwrap_or(0) as f64;
            let limits =
                Limits { rules: options.max_rules, conditions: options.max_conditions, min_rows };
            let stages = vec![operators.collect()];
            Driver {
                search: Box::new(Growth { limits }),
                stages,
                judge: Box::new(FewestBits),
                max_rounds: tune("ROUNDS", 4.0) as usize,
                max_conditions: limits.conditions,
            }
        };
        Ok(Self { options, driver })
    }

    /// The learner with one more operator, which runs before the stock ones.
    pub fn with_operator(mut self, operator: impl Operator + 'static) -> Self {
        match self.driver.stages.first_mut() {
            Some(stage) => stage.insert(0, Box::new(operator)),
            None => self.driver.stages.push(vec![Box::new(operator)]),
        }
        self
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Its search, operators and judge, to change.
    pub fn driver_mut(&mut self) -> &mut Driver {
        &mut self.driver
    }

    /// Learns a model.
    pub fn learn(&self, examples: &Examples) -> Result<Learned, LearnError> {
        self.learn_observed(examples, &())
    }

    /// Learns a model, telling `observer` of its progress.
    pub fn learn_observed(
        &self,
        examples: &Examples,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        // On one of the pool's threads, sharing out small jobs costs next to nothing.
        let span = tracing::Span::current();
        rayon::scope(|_| span.in_scope(|| self.learn_in_pool(examples, observer)))
    }

    fn learn_in_pool(
        &self,
        examples: &Examples,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let space = Space::seeded(examples, self.options.seed)?;
        let class = |option, label: &str| {
            space.target().class(label).map_err(|error| OptionError::new(option, error.to_string()))
        };
        let concept =
            self.options.positive.as_deref().map(|label| class("positive", label)).transpose()?;
        let mut weights = vec![1.0; space.target().classes.len()];
        match &self.options.class_weight {
            Some(ClassWeights::Balanced) => {
                weights = space
                    .class_weights(space.all())
                    .iter()
                    .map(|w| space.total() / (weights.len() as f64 * w))
                    .collect();
            }
            Some(ClassWeights::Given(given)) => {
                for (label, weight) in given {
                    weights[class("class_weight", label)?.index()] = *weight;
                }
            }
            None => {}
        }
        let (mut description, trace) =
            self.driver.run(space.with_class_weights(&weights), concept, observer)?;
        tidy(&mut description.space, &mut description.list, concept.is_none())?;
        let model = description.space.model(&description.list)?.with_class_weights(weights)?;
        let model = model
            .with_rounds(trace.rounds.iter().map(Round::summary).collect())
            .recounted(examples)?;
        Ok(Learned { model, trace })
    }
}

fn operator(stock: Stock, options: &Options) -> Box<dyn Operator> {
    let significance = options.significance.unwrap_or(DEFAULT_SIGNIFICANCE);
    match stock {
        Stock::Unused => Box::new(Unused),
        Stock::ValuePatterns => Box::new(ValuePatterns { significance }),
        Stock::ClassPatterns => Box::new(ClassPatterns {
            significance,
            evidence: options.symmetries.unwrap_or_default(),
        }),
        Stock::ConditionPatterns => Box::new(ConditionPatterns { significance }),
        Stock::RulePatterns => Box::new(RulePatterns { significance }),
        Stock::Arithmetic => Box::new(Arithmetic),
        Stock::Comparisons => Box::new(Comparisons),
        Stock::Counts => Box::new(Counts),
    }
}
