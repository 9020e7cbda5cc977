//! The one evaluator: what selectors, definitions and rules mean on a table.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::bits::ones;
use crate::{
    Attribute, AttributeId, Bits, Column, Decider, Definition, Domain, Error, Rule, Schema,
    Selector, Table, Test,
};

/// Rows evaluated together: few enough that their cells stay in cache.
const BLOCK_ROWS: usize = 1024;

/// A schema bound to a table: columns matched by name, and labels by text.
#[derive(Debug)]
pub struct Evaluator<'a> {
    schema: &'a Schema,
    rows: usize,
    /// Input columns, numbered as the schema's labels are. An unseen label is negative.
    columns: Vec<Option<Column>>,
    /// Numbers for labels that are equal across attributes exactly where the text is.
    texts: Vec<Texts>,
}

#[derive(Debug, Default)]
struct Texts {
    seen: Vec<f64>,
    unseen: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    /// Finds each input of `schema` in `table`.
    pub fn new(schema: &'a Schema, table: &Table) -> Result<Self, Error> {
        let mut numbers = HashMap::<String, f64>::new();
        let (mut columns, mut texts) = (Vec::new(), Vec::new());
        for id in schema.ids() {
            let attribute = schema.attribute(id);
            let (column, unseen) = match schema.definition(id) {
                Some(_) => (None, Vec::new()),
                None => bind(attribute, table).map(|(column, unseen)| (Some(column), unseen))?,
            };
            let mut number = |label: &str| {
                let next = numbers.len() as f64;
                *numbers.entry(attribute.reading.key(label)).or_insert(next)
            };
            let labels = attribute.domain.labels().unwrap_or_default();
            let seen = labels.iter().map(|label| number(label)).collect();
            texts.push(Texts { seen, unseen: unseen.into_iter().map(number).collect() });
            columns.push(column);
        }
        Ok(Self { schema, rows: table.rows(), columns, texts })
    }

    /// Applies `work` to each run of rows, in parallel, and gives the results in row order.
    pub fn map_blocks<T: Send>(&self, work: impl Fn(&Block<'_>) -> T + Sync) -> Vec<T> {
        let new = || Block { evaluator: self, start: 0, rows: 0, cells: Vec::new() };
        let blocks = (0..self.rows.div_ceil(BLOCK_ROWS)).into_par_iter().with_min_len(4);
        let each = |block: &mut Block<'_>, index: usize| {
            block.load(index * BLOCK_ROWS);
            work(block)
        };
        blocks.map_init(new, each).collect()
    }

    /// For each row, the place of the first rule that matches it; `rules.len()` where none does.
    pub fn decide(&self, rules: &[Rule]) -> Vec<u32> {
        Decider::over(self.schema, rules).of_blocks(self)
    }

    /// The rows that satisfy all of `selectors`.
    pub fn rows(&self, selectors: &[Selector]) -> Bits {
        let words = |block: &Block<'_>| -> Vec<u64> {
            (0..block.words()).map(|word| block.matches(selectors, word, u64::MAX)).collect()
        };
        Bits::from_words(self.map_blocks(words).concat())
    }

    /// An attribute's cells. A label that the schema lacks is a negative number.
    pub fn column(&self, id: AttributeId) -> Column {
        let computed = || Column::plain(self.map_blocks(|block| block.cells(id).to_vec()).concat());
        self.columns[id.index()].clone().unwrap_or_else(computed)
    }
}

/// The table's column for `attribute`, and its labels that the attribute lacks.
fn bind<'t>(attribute: &Attribute, table: &'t Table) -> Result<(Column, Vec<&'t str>), Error> {
    let (found, column) = table.column(&attribute.name)?;
    match (attribute.domain.labels(), found.domain.labels()) {
        (Some(known), Some(given)) if known == given => Ok((column.clone(), Vec::new())),
        (Some(known), Some(given)) => {
            let key = |label: &String| attribute.reading.key(label);
            let places: HashMap<String, usize> = known.iter().map(key).zip(0..).collect();
            let mut unseen = Vec::new();
            let mut cell = |label: &'t String| match places.get(&key(label)) {
                Some(&place) => place as f64,
                None => {
                    unseen.push(label.as_str());
                    -(unseen.len() as f64)
                }
            };
            let cells: Vec<f64> = given.iter().map(&mut cell).collect();
            Ok((column.map(|label| cells[label as usize]), unseen))
        }
        _ if attribute.domain == found.domain => Ok((column.clone(), Vec::new())),
        _ => Err(found.mismatch(attribute)),
    }
}

/// A run of rows with every attribute computed. Sets of its rows come 64 to a word.
#[derive(Debug)]
pub struct Block<'a> {
    evaluator: &'a Evaluator<'a>,
    start: usize,
    rows: usize,
    cells: Vec<Vec<[f64; 64]>>,
}

impl Block<'_> {
    /// The table's rows that it holds.
    pub fn rows(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.rows
    }

    /// How many words its rows fill.
    pub fn words(&self) -> usize {
        self.rows.div_ceil(64)
    }

    /// An attribute's cells.
    pub fn cells(&self, id: AttributeId) -> &[f64] {
        &self.cells[id.index()].as_flattened()[..self.rows]
    }

    /// Which of the rows `among`, in one word, satisfy all of `selectors`.
    pub fn matches(&self, selectors: &[Selector], word: usize, among: u64) -> u64 {
        let present = u64::MAX >> (64 - (self.rows - 64 * word).min(64));
        matches(self, selectors, word, among & present)
    }

    fn load(&mut self, start: usize) {
        let Evaluator { schema, rows, columns, .. } = self.evaluator;
        (self.start, self.rows) = (start, BLOCK_ROWS.min(rows - start));
        self.cells.resize(schema.len(), Vec::new());
        for id in schema.ids() {
            let mut cells = std::mem::take(&mut self.cells[id.index()]);
            cells.resize(self.words(), [0.0; 64]);
            if let Some(column) = &columns[id.index()] {
                column.read(start, &mut cells.as_flattened_mut()[..self.rows]);
            } else if let Some(definition) = schema.definition(id) {
                cells
                    .iter_mut()
                    .enumerate()
                    .for_each(|(word, out)| compute(self, definition, word, out));
            }
            self.cells[id.index()] = cells;
        }
    }

    /// The rows of one word on which `selector` holds.
    #[inline(always)]
    fn holds(&self, selector: &Selector, word: usize) -> u64 {
        let cells = &self.cells[selector.attribute.index()][word];
        let domain = self.evaluator.schema.domain(selector.attribute);
        let mut missing = if selector.missing { mask(|i| cells[i].is_nan()) } else { 0 };
        let listed = |values: &[u32]| match values.len() {
            0..=8 => {
                values.iter().fold(0, |rows, &value| rows | mask(|i| cells[i] == f64::from(value)))
            }
            _ => mask(|i| cells[i] >= 0.0 && values.binary_search(&(cells[i] as u32)).is_ok()),
        };
        // A label that training never saw has no place in an order.
        let floor = if matches!(domain, Domain::Ordinal(_)) { 0.0 } else { f64::NEG_INFINITY };
        let holds = match &selector.test {
            Test::In(values) => listed(values),
            Test::NotIn(values) => !listed(values) & mask(|i| !cells[i].is_nan()),
            Test::Range { .. } => {
                let (least, greatest) = selector.test.span();
                let least = least.max(floor);
                mask(|i| (cells[i] >= least) & (cells[i] <= greatest))
            }
            Test::Compare(relation, other) => {
                let others = &self.cells[other.index()][word];
                let absent = mask(|i| cells[i].is_nan() | others[i].is_nan());
                missing = if selector.missing { absent } else { 0 };
                let by_text =
                    matches!(relation, crate::Relation::Equal | crate::Relation::NotEqual);
                !absent
                    & if by_text && domain.labels().is_some() {
                        let text =
                            |id: AttributeId, cell| self.evaluator.texts[id.index()].number(cell);
                        mask(|i| {
                            relation
                                .holds(text(selector.attribute, cells[i]), text(*other, others[i]))
                        })
                    } else {
                        mask(|i| {
                            relation.holds(cells[i], others[i]) & (cells[i].min(others[i]) >= floor)
                        })
                    }
            }
        };
        holds | missing
    }
}

impl Texts {
    fn number(&self, cell: f64) -> f64 {
        let (texts, place) =
            if cell < 0.0 { (&self.unseen, -cell - 1.0) } else { (&self.seen, cell) };
        texts.get(place as usize).copied().unwrap_or(f64::NAN)
    }
}

#[inline(always)]
pub(crate) fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    let mut word = 0;
    for i in 0..64 {
        word |= u64::from(holds(i)) << i;
    }
    word
}

vectorised! {
    fn matches(block: &Block, selectors: &[Selector], word: usize, mut rows: u64) -> u64 {
        for selector in selectors {
            if rows == 0 {
                break;
            }
            rows &= block.holds(selector, word);
        }
        rows
    }
}

vectorised! {
    fn compute(block: &Block, definition: &Definition, word: usize, out: &mut [f64; 64]) {
        let holds = |selector| matches(block, std::slice::from_ref(selector), word, u64::MAX);
        out.fill(0.0);
        let mut add = |rows: u64| {
            for (i, cell) in out.iter_mut().enumerate() {
                *cell += if rows >> i & 1 == 1 { 1.0 } else { 0.0 };
            }
        };
        match definition {
            Definition::Selector(selector) => add(holds(selector)),
            Definition::All(items) => add(matches(block, items, word, u64::MAX)),
            Definition::Any(items) => add(items.iter().fold(0, |rows, item| rows | holds(item))),
            Definition::Count(items) => items.iter().for_each(|item| add(holds(item))),
            Definition::Arithmetic(left, operation, right) => {
                let (left, right) = (&block.cells[left.index()][word], &block.cells[right.index()][word]);
                *out = std::array::from_fn(|i| operation.apply(left[i], right[i]));
            }
            Definition::Mapping(cases) => {
                out.fill(f64::NAN);
                for (label, case) in cases.iter().enumerate().rev() {
                    ones(holds(&case.selector)).for_each(|row| out[row] = label as f64);
                }
            }
        }
    }
}
