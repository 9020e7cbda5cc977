//! From options and examples to a model.

use std::sync::Arc;

use mofn_core::{Error, Examples, Model, Observer};
use mofn_operators::Operator;
use mofn_space::Tuning;

use crate::goal::Goal;
use crate::job::{Job, Outcome};
use crate::knowledge::{cost, required};
use crate::method::{self, Method, Start};
use crate::options::class_named;
use crate::{Driver, Note, OptionError, Options, Revision, Trace, knowledge, structure};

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
        Ok(Self::unchecked(options, tuning))
    }

    fn unchecked(options: Options, tuning: Tuning) -> Self {
        let method = method::of(&options);
        let driver = method.driver(&options, &tuning.budgets);
        Self { options, tuning, method, driver, own_operators: Vec::new() }
    }

    /// A learner with the same operators of one's own, and other options. Changes made through
    /// [`driver_mut`](Self::driver_mut) do not carry over.
    pub fn with_options(&self, options: Options) -> Result<Self, OptionError> {
        options.check()?;
        Ok(self.under(options))
    }

    fn under(&self, options: Options) -> Self {
        let learner = Self::unchecked(options, self.tuning.clone());
        self.own_operators.iter().cloned().fold(learner, Self::with_operator)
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

    /// Its search, operators and judge, to change. These decide how rules are learned, so the model
    /// is then rules unless the options ask for a scorecard or a checklist.
    pub fn driver_mut(&mut self) -> &mut Driver {
        let scorecard = self.options.scorecard.or(Some(false));
        self.method = method::of(&Options { scorecard, ..self.options.clone() });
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
        let learn = |left_out: &[String]| self.learn_within_limit(examples, left_out, observer);
        cost::thrifty(examples, self.options.from.as_ref(), &self.tuning.scoring, learn)
    }

    /// Required columns are added after the search, which may have to leave them room.
    fn learn_within_limit(
        &self,
        examples: &Examples,
        left_out: &[String],
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let mut learned = self.learn_without(examples, left_out, observer)?;
        let required = required::names(learned.model.schema()).count();
        let Some(most) = self.options.max_conditions.filter(|_| required > 0) else {
            return Ok(learned);
        };
        let mut room = most;
        while let excess @ 1.. = learned.model.conditions().saturating_sub(most) {
            if room == 0 {
                let names = Vec::from_iter(required::names(learned.model.schema())).join(", ");
                let problem = format!("it leaves no room for the required columns: {names}");
                return Err(OptionError::new("max_conditions", problem).into());
            }
            room = room.saturating_sub(excess);
            let tighter = Options { max_conditions: Some(room), ..self.options.clone() };
            learned = self.under(tighter).learn_without(examples, left_out, observer)?;
        }
        Ok(learned)
    }

    fn learn_without(
        &self,
        examples: &Examples,
        left_out: &[String],
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let mut start = self.method.start(examples, self.options.seed, &self.tuning)?;
        knowledge::check(&start, &self.options)?;
        for name in left_out {
            let id = start.space.schema().find(name);
            id.into_iter().for_each(|id| start.space.set_active(id, false));
        }
        let learn = |start: &Start| self.learn_from(examples, start, observer);
        structure::learn(start, examples, &self.options, observer, learn)
    }

    fn learn_from(
        &self,
        examples: &Examples,
        start: &Start,
        observer: &dyn Observer,
    ) -> Result<Learned, LearnError> {
        let (space, goal) = (&start.space, Goal::new(&self.options, &start.space)?);
        let positive = self.options.positive.as_ref();
        let positive = positive.map(|label| class_named(space, "positive", label)).transpose()?;
        let directed = knowledge::directed_class(start).filter(|_| positive.is_none());
        let Outcome { model, trace, mut notes } = self.method.learn(Job {
            method: &*self.method,
            driver: &self.driver,
            examples,
            start,
            goal: &goal,
            positive: positive.or(directed),
            limits: self.options.limits(),
            observer,
        })?;
        let model = model.with_unused(space.schema().inputs());
        // An operator or a search of one's own may know nothing of declarations.
        model.check_constraints()?;
        notes.extend(directed.map(|class| Note::DirectedAt(space.target().label(class).into())));
        notes.extend(Note::about(&model, &self.options, &goal));
        for note in &notes {
            if let (Note::AlwaysPredicted(class), Some(limits)) =
                (note, self.options.limits_in_words())
            {
                let problem = format!(
                    "with {limits}, it can be met only by predicting {class:?} for every row"
                );
                return Err(OptionError::new("min_recall", problem).into());
            }
        }
        let given = self.options.from.clone().map(|given| given.recounted(examples)).transpose()?;
        let revision =
            given.map(|given| Revision::between(&given, &model, examples)).transpose()?;
        Ok(Learned { model, trace, revision, notes })
    }
}
