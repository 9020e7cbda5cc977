//! Finding the first rule that matches each row.

use std::collections::HashMap;
use std::mem::discriminant;

use crate::bits::ones;
use crate::evaluator::Words;
use crate::simd::with_vectors;
use crate::{Block, Error, Evaluator, Model, Rule, Schema, Selector, Table, Test};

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
    /// Each distinct selector, with its number.
    distinct: Vec<(usize, &'m Selector)>,
    /// For each rule, the numbers of its selectors.
    rules: Vec<Vec<usize>>,
}

impl<'m> Decider<'m> {
    /// Prepares `model`, once for any number of tables.
    pub fn new(model: &'m Model) -> Self {
        Self::over(model.schema(), model.rules())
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
        Self { schema, rules, distinct }
    }

    /// For each row, the place of the rule that decides it. `otherwise` comes after the last rule.
    pub fn decide(&self, table: &Table) -> Result<Vec<u32>, Error> {
        Ok(self.of_blocks(&Evaluator::new(self.schema, table)?))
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
        with_vectors(
            #[inline(always)]
            || {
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
