//! From options and examples to a model.

use mofn_aq::{Growth, Star};
use mofn_core::{Error, Examples, Model, Observer};
use mofn_operators::{
    Amendments, Arithmetic, ClassPatterns, Comparisons, ConditionPatterns, Counts,
    DEFAULT_SIGNIFICANCE, Operator, RulePatterns, Unused, ValuePatterns,
};
use mofn_space::Space;

use crate::options::class_named;
use crate::tidy::tidy;
use crate::{
    Driver, FewestBits, FewestConditions, Note, OptionError, Options, Revision, Round, Start,
    Stock, Trace, checklist, recall,
};

/// The most rounds of the exact method, whose rounds each use one operator, and of the default.
const MOST_ROUNDS: (usize, usize) = (12, 4);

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
    /// What changed, when it started from given rules.
    pub revision: Option<Revision>,
    /// What its user should hear about it.
    pub notes: Vec<Note>,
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
                max_rounds: MOST_ROUNDS.0,
                max_conditions: None,
            }
        } else {
            let limits = options.limits();
            let stages = vec![if options.from.is_some() {
                vec![Box::new(Amendments) as _]
            } else {
                operators.collect()
            }];
            Driver {
                search: Box::new(Growth { limits }),
                stages,
                judge: Box::new(FewestBits),
                max_rounds: MOST_ROUNDS.1,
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
        let mut learned =
            rayon::scope(|_| span.in_scope(|| self.learn_in_pool(examples, observer)))?;
        learned.notes.extend(Note::giveaway(&learned.model, examples));
        Ok(learned)
    }

    fn learn_in_pool(
        &self,
        examples: &Examples,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let (space, given) = match &self.options.from {
            Some(model) => Space::revising(examples, model, self.options.seed)
                .map(|(space, list)| (space, Some(list)))?,
            None => (Space::seeded(examples, self.options.seed)?, None),
        };
        let weights = self.options.class_weights(&space)?;
        let start = match (&given, &self.options.positive) {
            (Some(list), _) => Start::Given(list),
            (_, Some(label)) => Start::Concept(class_named(&space, "positive", label)?),
            _ => Start::Afresh,
        };
        let Some((label, least)) = &self.options.min_recall else {
            return self.learn_weighted(examples, &space, start, weights, observer);
        };
        let class = class_named(&space, "min_recall", label)?;
        let own = space.weight(space.class_rows(class));
        if own == 0.0 {
            // A fold may lack the class, and then there is nothing to find.
            return self.learn_weighted(examples, &space, start, weights, observer);
        }
        let start = if matches!(start, Start::Afresh) && weights.len() == 2 {
            Start::Concept(class)
        } else {
            start
        };
        let met = recall::meeting(
            class,
            *least,
            (space.total() - own) / own / weights[class.index()],
            |factor| {
                let mut weights = weights.clone();
                weights[class.index()] *= factor;
                self.learn_weighted(examples, &space, start, weights, observer)
            },
        )?;
        let trivial = |learned: &Learned| {
            learned.notes.iter().any(|note| matches!(note, Note::AlwaysPredicted(_)))
        };
        match (met, self.options.limits_in_words()) {
            (Some(learned), Some(limits)) if trivial(&learned) => {
                let problem = format!(
                    "with {limits}, it can be met only by predicting {label:?} for every row"
                );
                Err(OptionError::new("min_recall", problem).into())
            }
            (Some(learned), _) => Ok(learned),
            (None, _) => {
                Err(OptionError::new("min_recall", "it cannot be met while the fixed rules stand")
                    .into())
            }
        }
    }

    fn learn_weighted(
        &self,
        examples: &Examples,
        plain: &Space,
        start: Start<'_>,
        weights: Vec<f64>,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let space = plain.with_class_weights(&weights);
        let (description, trace) = match start {
            _ if self.options.checklist => {
                checklist::learn(plain, space, start, self.options.limits(), observer)?
            }
            Start::Given(list) => {
                // Given rules that break the limits must give way, whether or not that pays.
                let fitted = self.options.broken_limit(&space, list).map(|_| {
                    self.driver.search.revise(&space, list.clone(), start.concept(), observer)
                });
                let fitted = fitted.transpose()?;
                self.driver.run(space, Start::Given(fitted.as_ref().unwrap_or(list)), observer)?
            }
            _ => {
                let (mut description, trace) = self.driver.run(space, start, observer)?;
                let concept = start.concept().is_some();
                tidy(
                    &mut description.space,
                    &mut description.list,
                    self.options.limits(),
                    concept,
                )?;
                (description, trace)
            }
        };
        if let Some(option) = self.options.broken_limit(&description.space, &description.list) {
            return Err(OptionError::new(option, "the fixed rules alone break it").into());
        }
        let model = description.space.model(&description.list)?.with_class_weights(weights)?;
        let model = model
            .with_rounds(trace.rounds.iter().map(Round::summary).collect())
            .recounted(examples)?;
        let given = self.options.from.clone().map(|given| given.recounted(examples)).transpose()?;
        let revision = given.map(|given| Revision::between(&given, &model));
        Ok(Learned { notes: Note::about(&model, &self.options), model, trace, revision })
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
