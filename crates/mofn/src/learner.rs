//! From options and examples to a model.

use std::sync::Arc;

use mofn_aq::Problem;
use mofn_core::{ClassId, Error, Examples, Model, Observer};
use mofn_operators::Operator;
use mofn_space::Tuning;

use crate::method::{self, Method, Start};
use crate::options::class_named;
use crate::{Driver, Note, OptionError, Options, Revision, Round, Trace, recall, structure};

/// Checked options, ready to learn from any examples.
pub struct Learner {
    options: Options,
    tuning: Tuning,
    method: Box<dyn Method>,
    driver: Driver,
    /// The operators that it was given besides the stock ones.
    own_operators: Vec<Arc<dyn Operator>>,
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
        Self::tuned(options, Tuning::default())
    }

    /// As [`new`](Self::new), with other constants than the usual ones.
    pub fn tuned(options: Options, tuning: Tuning) -> Result<Self, OptionError> {
        options.check()?;
        let method = method::of(&options);
        let driver = method.driver(&options, &tuning.budgets);
        Ok(Self { options, tuning, method, driver, own_operators: Vec::new() })
    }

    /// A learner with the same operators of one's own, and other options. Changes made through
    /// [`driver_mut`](Self::driver_mut) do not carry over.
    pub fn with_options(&self, options: Options) -> Result<Self, OptionError> {
        let learner = Self::tuned(options, self.tuning.clone())?;
        Ok(self.own_operators.iter().cloned().fold(learner, Self::with_operator))
    }

    /// The learner with one more operator, which runs before the stock ones.
    pub fn with_operator(mut self, operator: impl Operator + 'static) -> Self {
        let operator = Arc::new(operator);
        self.own_operators.push(operator.clone());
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
        let start = self.method.start(examples, self.options.seed, &self.tuning)?;
        let learn = |start: &Start| self.learn_from(examples, start, observer);
        structure::learn(start, &self.options, observer, learn)
    }

    fn learn_from(
        &self,
        examples: &Examples,
        start: &Start,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let space = &start.space;
        let weights = self.options.class_weights(space)?;
        let positive = self.options.positive.as_ref();
        let positive = positive.map(|label| class_named(space, "positive", label)).transpose()?;
        let Some((label, least)) = &self.options.min_recall else {
            return self.learn_weighted(examples, start, positive, weights, observer);
        };
        let class = class_named(space, "min_recall", label)?;
        let own = space.weight(space.class_rows(class));
        if own == 0.0 {
            // A fold may lack the class, and then there is nothing to find.
            return self.learn_weighted(examples, start, positive, weights, observer);
        }
        let positive = positive.or((start.given.is_none() && weights.len() == 2).then_some(class));
        let met = recall::meeting(
            class,
            *least,
            (space.total() - own) / own / weights[class.index()],
            |factor| {
                let mut weights = weights.clone();
                weights[class.index()] *= factor;
                self.learn_weighted(examples, start, positive, weights, observer)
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
        start: &Start,
        positive: Option<ClassId>,
        weights: Vec<f64>,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let (space, cost) = (&start.space.with_class_weights(&weights), &*start.cost);
        let problem = Problem { space, cost, concept: positive.or(start.concept), observer };
        let (mut description, trace) =
            self.driver.run(&*self.method, problem, start.given.as_ref())?;
        self.method.finish(&mut description, problem.concept)?;
        if let Some(option) = self.options.limits().broken_by(&description.space, &description.list)
        {
            return Err(OptionError::new(option, "the fixed rules alone break it").into());
        }
        let model =
            description.space.model(&description.list, cost)?.with_class_weights(weights)?;
        let model = model
            .with_rounds(trace.rounds.iter().map(Round::summary).collect())
            .recounted(examples)?;
        let given = self.options.from.clone().map(|given| given.recounted(examples)).transpose()?;
        let revision =
            given.map(|given| Revision::between(&given, &model, examples)).transpose()?;
        Ok(Learned { notes: Note::about(&model, &self.options), model, trace, revision })
    }
}
