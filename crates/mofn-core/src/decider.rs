//! Finding the first rule that matches each row.

use std::collections::HashMap;
use std::mem::discriminant;

use rayon::prelude::*;

use crate::bits::ones;
use crate::evaluator::Words;
use crate::recent::{Recent, hash};
use crate::simd::with_vectors;
use crate::{
    AttributeId, Block, ClassId, Error, Evaluator, Model, Rule, Schema, Selector, Table, Test,
};

/// [`Model::decide`], prepared once for many tables.
///
/// Rules repeat one another's selectors, so each distinct one is tested once for a block of rows.
///
/// ```
/// use mofn_core::{Decider, Model, Table};
///
/// let model = Model::from_rules(
///     "risk = high if [age > 60] & [bmi > 30]
///      risk = medium if [age > 60]
///      otherwise low
///      risk: target
///      age, bmi: numeric",
/// )?;
/// let table = Table::default()
///     .with_numeric("age", [71.0, 65.0, 40.0])?
///     .with_numeric("bmi", [33.0, 22.0, 35.0])?;
/// assert_eq!(Decider::new(&model).decide(&table)?, [0, 1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Decider<'m> {
    schema: &'m Schema,
    model: Option<&'m Model>,
    /// Each distinct selector, with its number.
    distinct: Vec<(usize, &'m Selector)>,
    /// For each rule, the numbers of its selectors.
    rules: Vec<Vec<usize>>,
}

impl<'m> Decider<'m> {
    /// Prepares `model`, once for any number of tables.
    pub fn new(model: &'m Model) -> Self {
        Self { model: Some(model), ..Self::over(model.schema(), model.rules()) }
    }

    pub(crate) fn over(schema: &'m Schema, rules: &'m [Rule]) -> Self {
        let (mut distinct, mut places) = (Vec::new(), HashMap::new());
        let mut place = |selector: &'m Selector| {
            let Selector { attribute, test, missing } = selector;
            let (values, compared) = match test {
                Test::In(values) | Test::NotIn(values) => (&values[..], None),
                Test::Range { .. } => (&[][..], None),
                Test::Compare(relation, other) => (&[][..], Some((discriminant(relation), other))),
            };
            let span = <[f64; 2]>::from(test.span()).map(f64::to_bits);
            let key = (attribute, missing, discriminant(test), values, span, compared);
            *places.entry(key).or_insert_with(|| {
                distinct.push(selector);
                distinct.len() - 1
            })
        };
        let rules = rules.iter().map(|rule| rule.selectors.iter().map(&mut place).collect());
        let rules = rules.collect();
        // An attribute's cells stay in the cache while its selectors are tested.
        let mut distinct: Vec<_> = distinct.into_iter().enumerate().collect();
        distinct.sort_by_key(|(_, selector)| selector.attribute);
        Self { schema, model: None, rules, distinct }
    }

    /// For each row, which of the model's [places](Model::places) decides it.
    pub fn decide(&self, table: &Table) -> Result<Vec<u32>, Error> {
        Ok(self.of_blocks(&Evaluator::new(self.schema, table)?))
    }

    /// The class of each row, and the probability of every class.
    pub fn verdicts(&self, table: &Table) -> Result<Verdicts, Error> {
        let Some(model) = self.model else { return Ok(Verdicts::default()) };
        let grades = |place| model.odds(place).map_or(&[][..], |odds| &odds.grades);
        let mut scores =
            Vec::from_iter((0..=self.rules.len()).flat_map(grades).map(|g| g.attribute));
        scores.sort_unstable();
        scores.dedup();
        let column = |id: AttributeId| scores.partition_point(|&score| score < id);
        let blocks = Evaluator::new(self.schema, table)?
            .map_blocks(|block| (self.of_block(block), block.whole_cells(&scores)));

        // Rows share a verdict if they share their place, and the values that grade it.
        let (mut firsts, mut of_rows) =
            (Vec::<(usize, &[i32])>::new(), Vec::with_capacity(table.rows()));
        let (mut plain, mut recent) = (vec![None; model.places()], Recent::for_rows(table.rows()));
        for (places, values) in &blocks {
            for (row, &place) in places.iter().enumerate() {
                let own = (place as usize, &values[row * scores.len()..][..scores.len()]);
                let verdict = if grades(own.0).is_empty() {
                    *plain[own.0].get_or_insert(firsts.len())
                } else {
                    let hash = hash(own.1) ^ hash(&[place as i32]);
                    recent.group(hash, firsts.len(), |first| firsts[first] == own)
                };
                if verdict == firsts.len() {
                    firsts.push(own);
                }
                of_rows.push(verdict as u32);
            }
        }
        let verdict = |(place, values): (usize, &[i32])| Verdict {
            place,
            class: model.class_at(place),
            probabilities: (model.odds(place))
                .map_or_else(Vec::new, |odds| odds.probabilities(|id| values[column(id)].into())),
        };
        let distinct = firsts.into_par_iter().with_min_len(1024).map(verdict).collect();
        Ok(Verdicts { distinct, of_rows })
    }

    pub(crate) fn of_blocks(&self, evaluator: &Evaluator<'_>) -> Vec<u32> {
        evaluator.map_blocks(|block| self.of_block(block)).concat()
    }

    pub(crate) fn of_block(&self, block: &Block<'_>) -> Vec<u32> {
        let mut held = vec![Words::default(); self.distinct.len()];
        self.distinct.iter().for_each(|&(number, selector)| held[number] = block.holding(selector));
        let mut open = Words::default();
        (0..block.words()).for_each(|word| open[word] = block.matches(&[], word, u64::MAX));
        let mut places = vec![self.rules.len() as u32; block.rows().len()];
        let scores = self.model.map_or(&[][..], Model::class_scores);
        let mut highest = vec![f64::NEG_INFINITY; if scores.is_empty() { 0 } else { places.len() }];
        with_vectors(
            #[inline(always)]
            || {
                for (place, &(_, score)) in (self.rules.len() as u32..).zip(scores) {
                    let rows = places.iter_mut().zip(&mut highest).zip(block.cells(score));
                    for ((winner, highest), &points) in rows {
                        *winner = if points > *highest { place } else { *winner };
                        *highest = if points > *highest { points } else { *highest };
                    }
                }
                for (place, selectors) in (0..).zip(&self.rules) {
                    let mut decided = open;
                    for &selector in selectors {
                        decided.iter_mut().zip(&held[selector]).for_each(|(a, b)| *a &= b);
                    }
                    let mut filled = 0;
                    for (word, (open, rows)) in open.iter_mut().zip(decided).enumerate() {
                        *open &= !rows;
                        filled |= u64::from(rows != 0) << word;
                    }
                    for word in ones(filled) {
                        ones(decided[word]).for_each(|row| places[64 * word + row] = place);
                    }
                }
            },
        );
        places
    }
}

/// What a model says of a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// Which of the model's [places](Model::places) decides it.
    pub place: usize,
    /// The class that is predicted. A cut or class weights can make it another than the likeliest.
    pub class: ClassId,
    /// The probability of each class; empty if the model has no statistics.
    pub probabilities: Vec<f64>,
}

/// What a model says of each row of a table. Rows that it cannot tell apart mostly share a verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdicts {
    /// The verdicts that some row has.
    pub distinct: Vec<Verdict>,
    /// For each row, where its verdict is in `distinct`.
    pub of_rows: Vec<u32>,
}

impl Verdicts {
    /// The verdict on each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Verdict> {
        self.of_rows.iter().map(|&verdict| &self.distinct[verdict as usize])
    }
}
