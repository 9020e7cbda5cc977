//! Why each row got its class.

use crate::bits::ones;
use crate::{AttributeId, Block, Decider, Definition, Error, Evaluator, Model, Selector, Table};

/// Says for each row which rule decided it and, for a count, which items held.
///
/// A row that a rule decides is told that rule's conditions and the counts that they rest on. A row
/// that falls to `otherwise` is told the counts of every rule, since it fell short of them all.
///
/// ```
/// use mofn_core::{Explainer, Model, Table};
///
/// let model = Model::from_rules(
///     "risk = high if [signs >= 2]
///      otherwise low
///      signs = how many of these hold: [age > 60] [bmi >= 30] [pulse > 100]
///      risk: target
///      age, bmi, pulse: numeric",
/// )?;
/// let table = Table::default()
///     .with_numeric("age", [71.0, 40.0])?
///     .with_numeric("bmi", [24.0, 22.0])?
///     .with_numeric("pulse", [110.0, 70.0])?;
/// let explained = Explainer::new(&model).explain(&table)?;
/// assert_eq!(explained.text(0), "[signs >= 2]; signs is 2 of 3: age > 60, pulse > 100");
/// assert_eq!(explained.text(1), "no rule matches; signs is 0 of 3");
/// assert_eq!(model.rule_name(explained.places()[1] as usize), "otherwise");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Explainer<'m> {
    model: &'m Model,
    decider: Decider<'m>,
    /// For each rule and then `otherwise`: its opening words, and its places in `counts`.
    rules: Vec<(String, Vec<usize>)>,
    counts: Vec<Count<'m>>,
}

#[derive(Debug)]
struct Count<'m> {
    attribute: AttributeId,
    selectors: &'m [Selector],
    /// `; signs is 2 of 3`, for each value.
    openings: Vec<String>,
    items: Vec<String>,
}

/// The deciding rule of each row of a table, and the reason in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanations {
    places: Vec<u32>,
    text: String,
    ends: Vec<usize>,
}

impl<'m> Explainer<'m> {
    /// Prepares the words for `model`, once for any number of tables.
    pub fn new(model: &'m Model) -> Self {
        let schema = model.schema();
        let count = |(attribute, definition): (AttributeId, &'m Definition)| {
            let Definition::Count(selectors) = definition else { return None };
            let (name, size) = (schema.name_text(attribute), selectors.len());
            let openings = (0..=size).map(|held| format!("; {name} is {held} of {size}")).collect();
            let mut items: Vec<String> = Vec::new();
            for selector in selectors {
                let text = schema.selector_text(selector);
                // Brackets stay only where they keep an item's commas apart from the list's.
                let bare = if text.contains(',') { &text } else { &text[1..text.len() - 1] };
                items.push(bare.to_owned());
            }
            Some(Count { attribute, selectors, openings, items })
        };
        let counts: Vec<Count<'m>> = schema.definitions().filter_map(count).collect();
        let used = |roots: &mut dyn Iterator<Item = &Selector>| {
            let needed = schema.needed(roots.flat_map(Selector::attributes));
            (0..counts.len()).filter(|&place| needed[counts[place].attribute.index()]).collect()
        };
        let rules = (model.rules().iter())
            .map(|rule| (schema.conditions_text(&rule.selectors), used(&mut rule.selectors.iter())))
            .chain([("no rule matches".to_owned(), used(&mut model.list().selectors()))])
            .collect();
        Self { model, decider: Decider::new(model), rules, counts }
    }

    /// Decides and explains each row of `table`.
    pub fn explain(&self, table: &Table) -> Result<Explanations, Error> {
        let blocks = Evaluator::new(self.model.schema(), table)?.map_blocks(|b| self.of_block(b));
        let mut all = Explanations::default();
        all.text.reserve(blocks.iter().map(|block| block.text.len()).sum());
        for Explanations { places, text, ends } in blocks {
            all.places.extend(places);
            all.ends.extend(ends.iter().map(|end| all.text.len() + end));
            all.text += &text;
        }
        Ok(all)
    }

    fn of_block(&self, block: &Block<'_>) -> Explanations {
        let places = self.decider.of_block(block);
        let (mut text, mut ends) = (String::new(), Vec::with_capacity(places.len()));
        // For each count, 64 of its items to a word, those that hold in each of 64 rows.
        let mut held: Vec<Vec<[u64; 64]>> =
            self.counts.iter().map(|count| vec![[0; 64]; count.items.len().div_ceil(64)]).collect();
        for (word, places) in places.chunks(64).enumerate() {
            for (count, held) in self.counts.iter().zip(&mut held) {
                held.fill([0; 64]);
                for (item, selector) in count.selectors.chunks(1).enumerate() {
                    let rows = block.matches(selector, word, u64::MAX);
                    ones(rows).for_each(|row| held[item / 64][row] |= 1 << (item % 64));
                }
            }
            for (row, &place) in places.iter().enumerate() {
                let (opening, counts) = &self.rules[place as usize];
                text += opening;
                for &place in counts {
                    let count = &self.counts[place];
                    text += &count.openings[block.cells(count.attribute)[64 * word + row] as usize];
                    let mut separator = ": ";
                    for (items, rows) in count.items.chunks(64).zip(&held[place]) {
                        for item in ones(rows[row]) {
                            text += std::mem::replace(&mut separator, ", ");
                            text += &items[item];
                        }
                    }
                }
                ends.push(text.len());
            }
        }
        Explanations { places, text, ends }
    }
}

impl Explanations {
    /// For each row, the place of the rule that decides it, as [`Model::decide`] gives it.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The reason for `row`, which must be one of the table's.
    pub fn text(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// The reason for each row.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.text(row))
    }
}
