//! The representation space: the examples projected onto the current attributes, laid out for
//! counting.

use std::borrow::Borrow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::bins::NARROW;
use crate::dimension::Dimension;
use crate::layout::Layout;
use crate::matrix::Matrix;
use crate::menu::Menu;
use crate::weights::Levels;
use crate::{Budgets, Prior, Tuning, layout};
use mofn_core::kernel::count_both;
use mofn_core::{
    AttributeId, Bits, ClassId, Column, Definition, Error, Examples, Rule, RuleList, Schema, Target,
};

/// Examples under a set of attributes, some of them constructed. Cloning shares the cells.
///
/// A space has its own order of rows, in which duplicates may be merged: the rows of its [`Bits`]
/// are *positions*, and mean nothing to a [`Table`](mofn_core::Table) or to another space's sample.
/// Weigh a set with [`weight`](Self::weight); do not count it.
#[derive(Clone, Debug)]
pub struct Space {
    pub(crate) schema: Schema,
    pub(crate) target: Arc<Target>,
    /// The columns, with their special codes missing; and as they were written.
    pub(crate) inputs: Arc<[Column]>,
    pub(crate) written: Arc<[Column]>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) classes: Arc<[Bits]>,
    /// The weight of each class.
    pub(crate) totals: Vec<f64>,
    /// What a whole row of each class weighs.
    pub(crate) factors: Vec<f64>,
    pub(crate) tuning: Arc<Tuning>,
    /// The bits that each input costs to name, beyond an even choice.
    pub(crate) surcharges: Arc<[f64]>,
    pub(crate) dimensions: Vec<Arc<OnceLock<Dimension>>>,
    /// The cells of each constructed number that is not of two columns, once they have been needed.
    pub(crate) kept_cells: Vec<Arc<OnceLock<Vec<f64>>>>,
    pub(crate) active: Vec<bool>,
    /// The name asked for with each constructed attribute, before any number was added.
    pub(crate) proposed_names: Vec<Arc<str>>,
    pub(crate) menu: OnceLock<Arc<Menu>>,
    pub(crate) matrix: OnceLock<Option<Arc<Matrix>>>,
}

impl Space {
    /// The most bins that a scan sees of a numeric attribute.
    pub const BINS: usize = NARROW;
    /// The most labels that a learned selector lists. No one reads more, and they single out rows.
    pub const MOST_LISTED: usize = 25;

    /// The original space of `examples`.
    pub fn new(examples: &Examples) -> Result<Self, Error> {
        Self::seeded(examples, 0, &Tuning::default())
    }

    /// The original space of `examples`, in which `seed` decides the order of the positions, and so
    /// every sample and every choice of a first example.
    pub fn seeded(examples: &Examples, seed: u64, tuning: &Tuning) -> Result<Self, Error> {
        let mut schema = Schema::default();
        for attribute in examples.table().attributes() {
            schema.add_input(attribute.clone())?;
        }
        let blank = Self {
            target: Arc::new(examples.target().clone()),
            inputs: examples
                .table()
                .iter()
                .map(|(a, column)| a.knowledge.measured(column))
                .collect(),
            written: examples.table().iter().map(|(_, column)| column.clone()).collect(),
            layout: Arc::default(),
            classes: Arc::default(),
            totals: Vec::new(),
            factors: vec![1.0; examples.target().classes.len()],
            tuning: Arc::new(tuning.clone()),
            surcharges: Arc::default(),
            dimensions: schema.ids().map(|_| Arc::default()).collect(),
            kept_cells: Vec::new(),
            active: vec![true; schema.len()],
            proposed_names: Vec::new(),
            menu: OnceLock::new(),
            matrix: OnceLock::new(),
            schema,
        };
        let levels = Levels::of(examples);
        let layout = Layout::new(examples, &levels, seed);
        let mut space = blank.laid_out(layout).with_class_weights(&levels.ceilings);
        space.project();
        (space.surcharges, space.menu) = (space.surcharges(), OnceLock::new());
        Ok(space)
    }

    pub(crate) fn laid_out(mut self, layout: Layout) -> Self {
        let mut classes = vec![vec![0; layout.all.words().len()]; self.target.classes.len()];
        for stratum in &layout.strata {
            let words = stratum.words.clone();
            classes[stratum.class.index()][words.clone()]
                .copy_from_slice(&layout.all.words()[words]);
        }
        self.classes = classes.into_iter().map(Bits::from_words).collect();
        self.layout = Arc::new(layout);
        self.totals = self.class_weights(self.all());
        self
    }

    /// The space with each class's weight multiplied by its factor.
    ///
    /// Weighting a rare class up adds no evidence about it, so the total becomes the effective
    /// sample size: the number of unweighted examples that would estimate a rate as precisely.
    pub fn with_class_weights(&self, factors: &[f64]) -> Self {
        if factors.iter().all(|&factor| factor == 1.0) {
            return self.clone();
        }
        let factors = factors.iter().chain(std::iter::repeat(&1.0));
        let mut factors: Vec<f64> = self.factors.iter().zip(factors).map(|(a, b)| a * b).collect();
        let rows = self.evidence(self.all());
        let sum = |power| rows.iter().zip(&factors).map(|(n, f)| n * f.powi(power)).sum::<f64>();
        let scale = sum(1) / sum(2);
        factors.iter_mut().for_each(|factor| *factor *= scale);
        let mut layout = Layout::clone(&self.layout);
        for stratum in &mut layout.strata {
            stratum.weight *= factors[stratum.class.index()] / self.factors[stratum.class.index()];
        }
        Self { factors, ..self.clone() }.laid_out(layout)
    }

    /// The constants that say which descriptions are preferred.
    pub fn prior(&self) -> &Prior {
        &self.tuning.prior
    }

    /// The constants that bound a search.
    pub fn budgets(&self) -> &Budgets {
        &self.tuning.budgets
    }

    /// The constants of the search for scores.
    pub fn scoring(&self) -> &crate::Scoring {
        &self.tuning.scoring
    }

    /// Every attribute that it has had, in use or retired.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What is to be predicted.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The attributes that new rules may use.
    pub fn attributes(&self) -> impl Iterator<Item = AttributeId> + Clone + '_ {
        self.schema.ids().filter(|&id| self.is_active(id))
    }

    /// Whether new rules may use an attribute.
    pub fn is_active(&self, id: AttributeId) -> bool {
        self.active.get(id.index()) == Some(&true)
    }

    /// Adds a constructed attribute. A number is added to `name` if it is taken. A definition that
    /// the space already has is not added again, but comes out of retirement.
    pub fn construct(
        &mut self,
        name: &str,
        mut definition: Definition,
    ) -> Result<AttributeId, Error> {
        if let Definition::Derived(derived) = &mut definition {
            derived.cover(&self.schema);
        }
        let known =
            self.schema.definitions().find(|(_, known)| **known == definition).map(|(id, _)| id);
        let id = match known {
            Some(id) => id,
            None => {
                let taken =
                    |name: &str| self.schema.find(name).is_some() || name == self.target.name;
                let id = self.schema.define(&free_name(name, taken), definition)?;
                self.proposed_names.push(name.into());
                self.dimensions.push(Arc::default());
                self.kept_cells.push(Arc::default());
                self.active.push(false);
                id
            }
        };
        self.set_active(id, true);
        Ok(id)
    }

    /// Retires an attribute, or brings it back. Definitions may still rest on a retired one.
    pub fn set_active(&mut self, id: AttributeId, active: bool) {
        if let Some(state) = self.active.get_mut(id.index()).filter(|state| **state != active) {
            *state = active;
            (self.menu, self.matrix) = Default::default();
        }
    }

    /// Projects the examples onto every active attribute now, in parallel, and not on first use.
    pub fn project(&self) {
        let unknown = |id: &AttributeId| self.dimensions[id.index()].get().is_none();
        let ids: Vec<AttributeId> = self.attributes().filter(unknown).collect();
        ids.par_iter().for_each(|&id| _ = self.dimension(id));
    }

    /// Every position.
    pub fn all(&self) -> &Bits {
        &self.layout.all
    }

    /// No position.
    pub fn none(&self) -> Bits {
        Bits::empty(self.layout.rows.len())
    }

    /// The positions of one class.
    pub fn class_rows(&self, class: ClassId) -> &Bits {
        &self.classes[class.index()]
    }

    /// The weight of all the examples: the amount of evidence.
    pub fn total(&self) -> f64 {
        self.totals.iter().sum()
    }

    /// The weight of each class.
    pub fn class_totals(&self) -> &[f64] {
        &self.totals
    }

    /// The weight of a set.
    pub fn weight(&self, rows: &Bits) -> f64 {
        self.weight_of_both(rows, rows)
    }

    /// The weight of the positions that are in both sets.
    pub fn weight_of_both(&self, a: &Bits, b: &Bits) -> f64 {
        let alike = self.layout.strata.chunk_by(|a, b| a.weight == b.weight);
        let weigh = |strata: &[layout::Stratum]| {
            let words = strata[0].words.start..strata[strata.len() - 1].words.end;
            strata[0].weight * count_both(a.words_in(words.clone()), b.words_in(words)) as f64
        };
        alike.map(weigh).sum()
    }

    /// The weight of one position. All the positions in a word have the same.
    pub fn weight_at(&self, position: usize) -> f64 {
        let strata = &self.layout.strata;
        strata
            .get(strata.partition_point(|stratum| stratum.words.end <= position / 64))
            .map_or(0.0, |s| s.weight)
    }

    /// The weight of a set in each class.
    pub fn class_weights(&self, rows: &Bits) -> Vec<f64> {
        let mut weights = vec![0.0; self.classes.len()];
        for stratum in &self.layout.strata {
            weights[stratum.class.index()] +=
                stratum.weight * rows.count_in(stratum.words.clone()) as f64;
        }
        weights
    }

    /// The weight of a set in each class, without class weights: no row counts for more than one.
    pub fn evidence(&self, rows: &Bits) -> Vec<f64> {
        self.class_weights(rows).iter().zip(&self.factors).map(|(w, factor)| w / factor).collect()
    }

    /// How many observations a set stands for, whatever their relative and class weights.
    pub fn observations(&self, rows: &Bits) -> f64 {
        self.layout.strata.iter().map(|s| s.copies * rows.count_in(s.words.clone()) as f64).sum()
    }

    /// Each position of a set, with its weight.
    pub fn weighted<'a>(&'a self, rows: &'a Bits) -> impl Iterator<Item = (usize, f64)> + 'a {
        let strata = self.layout.strata.iter();
        strata.flat_map(|s| rows.iter_in(s.words.clone()).map(|position| (position, s.weight)))
    }

    /// The heaviest class of a set; `tie` where no class is heavier than that.
    pub fn majority(&self, rows: &Bits, tie: ClassId) -> ClassId {
        let weights = self.class_weights(rows);
        self.target
            .ids()
            .fold(tie, |best, c| if weights[c.index()] > weights[best.index()] { c } else { best })
    }

    /// The t-weight of each rule: the examples of its class that it matches.
    pub fn t_weights(&self, rules: &[Rule]) -> Vec<f64> {
        let matched = rules.iter().zip(self.matched(rules));
        matched
            .map(|(rule, rows)| self.weight_of_both(&rows, self.class_rows(rule.class)))
            .collect()
    }

    /// The positions that each rule matches, whatever the others say.
    pub fn matched<'a>(&'a self, rules: &'a [Rule]) -> impl Iterator<Item = Bits> + 'a {
        /// The rules whose sets are held at once.
        const AT_ONCE: usize = 32;
        /// The words of sets that are worth handing to another thread.
        const WORTH_SHARING: usize = 512;
        let least = WORTH_SHARING.div_ceil(self.all().words().len());
        rules.chunks(AT_ONCE).flat_map(move |rules| {
            let rules = rules.par_iter().with_min_len(least);
            rules.map(|rule| self.rows_of_all(&rule.selectors)).collect::<Vec<_>>()
        })
    }

    /// The positions that each rule decides, and then those left to `otherwise`.
    pub fn decided(&self, list: &RuleList) -> Vec<Bits> {
        self.each_decided(list).collect()
    }

    fn each_decided<'a>(&'a self, list: &'a RuleList) -> impl Iterator<Item = Bits> + 'a {
        let mut open = self.all().clone();
        self.matched(&list.rules).chain([open.clone()]).map(move |matched| {
            let rows = matched & &open;
            open -= &rows;
            rows
        })
    }

    /// The positions that a description gets wrong.
    pub fn wrong(&self, list: &RuleList) -> Bits {
        self.wrong_among(list, self.each_decided(list))
    }

    /// As [`wrong`](Self::wrong), given what [`decided`](Self::decided) gave for `list`.
    pub fn wrong_among(
        &self,
        list: &RuleList,
        decided: impl IntoIterator<Item: Borrow<Bits>>,
    ) -> Bits {
        decided.into_iter().enumerate().fold(self.none(), |wrong, (place, rows)| {
            wrong | &(rows.borrow() - self.class_rows(list.class_at(place)))
        })
    }

    pub(crate) fn menu(&self) -> &Menu {
        self.menu.get_or_init(|| Arc::new(Menu::new(self)))
    }

    pub(crate) fn matrix(&self) -> Option<&Matrix> {
        self.matrix.get_or_init(|| Matrix::new(self, &self.menu().entries).map(Arc::new)).as_deref()
    }
}

/// `name`, with a number added if it is taken.
pub(crate) fn free_name(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}
