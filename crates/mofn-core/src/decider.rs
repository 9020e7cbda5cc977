//! Finding the first rule that matches each row.

use std::collections::HashMap;
use std::mem::discriminant;

use crate::bits::ones;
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
    distinct: Vec<&'m Selector>,
    /// For each rule, the places of its selectors in `distinct`.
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
        Self { schema, rules: rules.collect(), distinct }
    }

    /// For each row, the place of the rule that decides it. `otherwise` comes after the last rule.
    pub fn decide(&self, table: &Table) -> Result<Vec<u32>, Error> {
        Ok(self.of_blocks(&Evaluator::new(self.schema, table)?))
    }

    pub(crate) fn of_blocks(&self, evaluator: &Evaluator<'_>) -> Vec<u32> {
        evaluator.map_blocks(|block| self.of_block(block)).concat()
    }

    pub(crate) fn of_block(&self, block: &Block<'_>) -> Vec<u32> {
        let words = block.words();
        let mut held = Vec::with_capacity(words * self.distinct.len());
        for &selector in &self.distinct {
            let selector = std::slice::from_ref(selector);
            held.extend((0..words).map(|word| block.matches(selector, word, u64::MAX)));
        }
        let mut open: Vec<u64> = (0..words).map(|w| block.matches(&[], w, u64::MAX)).collect();
        let mut decided = open.clone();
        let mut places = vec![self.rules.len() as u32; block.rows().len()];
        for (place, selectors) in (0..).zip(&self.rules) {
            decided.copy_from_slice(&open);
            for &selector in selectors {
                decided.iter_mut().zip(&held[words * selector..]).for_each(|(a, b)| *a &= b);
            }
            for (word, &rows) in decided.iter().enumerate().filter(|(_, rows)| **rows != 0) {
                open[word] &= !rows;
                ones(rows).for_each(|row| places[64 * word + row] = place);
            }
        }
        places
    }
}
