//! How a model's rules do on labelled rows.

use crate::bits::ones;
use crate::{AttributeId, Block, ClassId, Decider, Domain, Error, Evaluator, Examples, Model};

/// Some rows, by class.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// How many rows, each counted as often as its frequency says.
    pub rows: f64,
    /// The weight of the rows of each class, with relative weights but without class weights.
    pub classes: Vec<f64>,
}

impl Record {
    /// The share of the weight that belongs to `class`; `None` where there are no rows.
    pub fn share(&self, class: ClassId) -> Option<f64> {
        let total: f64 = self.classes.iter().sum();
        self.classes.get(class.index()).filter(|_| total > 0.0).map(|weight| weight / total)
    }
}

/// How one rule did.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRecord {
    /// The rows that it decides: those that it matches and no earlier rule does.
    pub decided: Record,
    /// Its t-weight: the rows of its class that it matches. For `otherwise`, that it decides.
    pub total: f64,
    /// Its u-weight: those of them that no other rule for that class matches.
    pub unique: f64,
}

/// The classes seen at each value of a counting attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct CountRecord {
    /// The counting attribute.
    pub attribute: AttributeId,
    /// The rows at each value, from 0 up.
    pub levels: Vec<Record>,
}

/// A model's record on some labelled rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    /// One record for each rule, then one for `otherwise`. Their rows add up to the table.
    pub rules: Vec<RuleRecord>,
    /// One record for each counting attribute, in the order of the schema.
    pub counts: Vec<CountRecord>,
}

/// What one block of rows adds to the statistics.
struct Findings {
    places: Vec<u32>,
    /// The t- and u-weight of each rule.
    weights: Vec<(f64, f64)>,
    levels: Vec<Vec<u32>>,
}

impl Statistics {
    /// The statistics of no rows.
    fn blank(model: &Model) -> Self {
        let record = Record { rows: 0.0, classes: vec![0.0; model.target().classes.len()] };
        let count = |attribute| match model.schema().domain(attribute) {
            Domain::Count(items) => {
                Some(CountRecord { attribute, levels: vec![record.clone(); *items as usize + 1] })
            }
            _ => None,
        };
        let counts = model.schema().ids().filter_map(count).collect();
        let rule = RuleRecord { decided: record, total: 0.0, unique: 0.0 };
        Self { rules: vec![rule; model.rules().len() + 1], counts }
    }

    pub(super) fn count(model: &Model, examples: &Examples) -> Result<Self, Error> {
        let labels = examples.target().classes.iter();
        let classes: Vec<ClassId> =
            labels.map(|l| model.target().class(l)).collect::<Result<_, _>>()?;
        let class = |row: usize| classes[examples.class(row).index()].index();
        let mut statistics = Self::blank(model);
        let counts: Vec<AttributeId> =
            statistics.counts.iter().map(|count| count.attribute).collect();
        let decider = Decider::new(model);
        let findings =
            Evaluator::new(model.schema(), examples.table())?.map_blocks(|block| Findings {
                places: decider.of_block(block),
                weights: t_and_u(model, block, class, |row| examples.frequency(row)),
                levels: counts
                    .iter()
                    .map(|&id| block.cells(id).iter().map(|&v| v as u32).collect())
                    .collect(),
            });

        let mut start = 0;
        for Findings { places, weights, levels } in findings {
            let add = |record: &mut Record, offset: usize| {
                record.rows += examples.frequency(start + offset);
                record.classes[class(start + offset)] += examples.weight(start + offset);
            };
            for (offset, &place) in places.iter().enumerate() {
                add(&mut statistics.rules[place as usize].decided, offset);
            }
            for (count, levels) in statistics.counts.iter_mut().zip(levels) {
                (0..)
                    .zip(levels)
                    .for_each(|(offset, level)| add(&mut count.levels[level as usize], offset));
            }
            for (rule, (total, unique)) in statistics.rules.iter_mut().zip(weights) {
                rule.total += total;
                rule.unique += unique;
            }
            start += places.len();
        }
        // Sums of fractional weights depend on row order in their last digits, so those are dropped.
        let weights = statistics.records_mut().flat_map(|record| &mut record.classes);
        weights.filter(|w| w.fract() != 0.0).for_each(|w| *w = f64::from(*w as f32));
        Ok(statistics)
    }

    fn records_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        let levels = self.counts.iter_mut().flat_map(|count| &mut count.levels);
        self.rules.iter_mut().map(|rule| &mut rule.decided).chain(levels)
    }

    /// Checks that statistics from a file have the shape of `model`, and hold counts.
    pub(super) fn check(&self, model: &Model) -> Result<(), Error> {
        let count = |number: &f64| (0.0..1e100).contains(number);
        let sound = |record: &Record| {
            record.classes.len() == model.target().classes.len()
                && record.classes.iter().chain([&record.rows]).all(count)
        };
        let schema = model.schema();
        let counts = schema.ids().filter(|&id| matches!(schema.domain(id), Domain::Count(_)));
        let fits = self.rules.len() == model.rules().len() + 1
            && self.rules.iter().all(|r| sound(&r.decided) && count(&r.total) && count(&r.unique))
            && (counts.map(|id| (id, schema.domain(id).size())))
                .eq(self.counts.iter().map(|count| (count.attribute, Some(count.levels.len()))))
            && self.counts.iter().flat_map(|count| &count.levels).all(sound);
        if fits { Ok(()) } else { Err(Error::invalid("statistics", "they do not fit the rules")) }
    }
}

/// The t- and u-weight that one block gives each rule, and then `otherwise`.
fn t_and_u(
    model: &Model,
    block: &Block<'_>,
    class: impl Fn(usize) -> usize,
    frequency: impl Fn(usize) -> f64,
) -> Vec<(f64, f64)> {
    let rules = model.rules();
    let mut weights = vec![(0.0, 0.0); rules.len() + 1];
    let mut of_class = vec![0u64; model.target().classes.len()];
    let mut matched = vec![0; rules.len() + 1];
    for word in 0..block.words() {
        let start = block.rows().start + 64 * word;
        of_class.fill(0);
        (start..block.rows().end.min(start + 64))
            .for_each(|row| of_class[class(row)] |= 1 << (row - start));
        let (mut once, mut twice) = (0, 0);
        let mut open = of_class[model.list().otherwise.index()];
        for (rule, matched) in rules.iter().zip(&mut matched) {
            let own = of_class[rule.class.index()];
            let rows = block.matches(&rule.selectors, word, own | open);
            open &= !rows;
            *matched = rows & own;
            twice |= once & *matched;
            once |= *matched;
        }
        matched[rules.len()] = open;
        let sum = |rows: u64| ones(rows).map(|bit| frequency(start + bit)).sum::<f64>();
        for (weights, &rows) in weights.iter_mut().zip(&matched).filter(|(_, rows)| **rows != 0) {
            *weights = (weights.0 + sum(rows), weights.1 + sum(rows & !twice));
        }
    }
    weights
}
