//! The one evaluator: what selectors, definitions and rules mean on a table.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::simd::mask;
use crate::{
    Attribute, AttributeId, Bits, Column, Decider, Domain, Error, Relation, Rule, Schema, Selector,
    Source, Table, Test,
};

/// Rows evaluated together: few enough that their cells stay in cache.
const BLOCK_ROWS: usize = 1024;

/// A set of the rows of one block.
pub(crate) type Words = [u64; BLOCK_ROWS / 64];

/// A schema bound to a table: columns matched by name, and labels by text.
#[derive(Debug)]
pub struct Evaluator<'a> {
    schema: &'a Schema,
    rows: usize,
    /// Input columns, numbered as the schema's labels are. An unseen label is negative.
    columns: Vec<Option<Column>>,
    /// The inputs that have special codes, with those left in.
    coded: HashMap<AttributeId, Column>,
    /// Numbers for labels that are equal across attributes exactly where the text is.
    texts: Vec<Texts>,
}

#[derive(Debug, Default)]
struct Texts {
    seen: Vec<f64>,
    unseen: Vec<f64>,
    unseen_labels: Vec<String>,
}

impl<'a> Evaluator<'a> {
    /// Finds each input of `schema` in `table`.
    pub fn new(schema: &'a Schema, table: &Table) -> Result<Self, Error> {
        let mut numbers = HashMap::<String, f64>::new();
        let (mut columns, mut texts) = (Vec::new(), Vec::new());
        let mut coded = HashMap::new();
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
            let unseen_labels = unseen.iter().map(|&label| label.to_owned()).collect();
            let unseen = unseen.into_iter().map(number).collect();
            texts.push(Texts { seen, unseen, unseen_labels });
            columns.push(column.as_ref().map(|column| attribute.knowledge.measured(column)));
            coded.extend(column.filter(|_| !attribute.knowledge.codes.is_empty()).map(|c| (id, c)));
        }
        Ok(Self { schema, rows: table.rows(), columns, coded, texts })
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
        (Some(_), Some(given)) => {
            let (matcher, mut unseen) = (attribute.matcher(), Vec::new());
            let mut cell = |label: &'t String| match matcher.place(label) {
                Some(place) => place as f64,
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

    /// The cells of some attributes that hold whole numbers, row after row.
    pub(crate) fn whole_cells(&self, ids: &[AttributeId]) -> Vec<i32> {
        let mut cells = vec![0; ids.len() * self.rows];
        for (column, &id) in ids.iter().enumerate() {
            let rows = cells.chunks_mut(ids.len()).zip(self.cells(id));
            rows.for_each(|(row, &cell)| row[column] = cell as i32);
        }
        cells
    }

    /// The label that a cell of an attribute stands for, even if the schema lacks it.
    pub fn label(&self, id: AttributeId, cell: f64) -> Option<&str> {
        let Evaluator { schema, texts, .. } = self.evaluator;
        let label = match cell {
            0.0.. => schema.domain(id).labels()?.get(cell as usize),
            ..0.0 => texts[id.index()].unseen_labels.get((-cell - 1.0) as usize),
            _ => None,
        };
        label.map(String::as_str)
    }

    /// Which of the rows `among`, in one word, satisfy all of `selectors`.
    pub fn matches(&self, selectors: &[Selector], word: usize, among: u64) -> u64 {
        let present = u64::MAX >> (64 - (self.rows - 64 * word).min(64));
        matches(self, selectors, word, among & present)
    }

    /// The rows on which `selector` holds, and perhaps some past the last.
    pub(crate) fn holding(&self, selector: &Selector) -> Words {
        vectorised! {
            fn mark(block: &Block, selector: &Selector, out: &mut [u64]) {
                block.mark(selector, 0, out);
            }
        }
        let mut words = Words::default();
        mark(self, selector, &mut words[..self.words()]);
        words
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
                definition.evaluate(self, &mut cells.as_flattened_mut()[..self.rows]);
            }
            self.cells[id.index()] = cells;
        }
    }

    /// Writes the rows on which `selector` holds to `out`, for as many words from `first` on.
    #[inline(always)]
    fn mark(&self, selector: &Selector, first: usize, out: &mut [u64]) {
        let cells = &self.cells[selector.attribute.index()][first..];
        let domain = self.evaluator.schema.domain(selector.attribute);
        // A label that training never saw has no place in an order.
        let floor = if matches!(domain, Domain::Ordinal(_)) { 0.0 } else { f64::NEG_INFINITY };
        out.fill(0);
        match &selector.test {
            Test::In(values) | Test::NotIn(values) => {
                if values.len() > 8 {
                    add(out, cells, |c| c >= 0.0 && values.binary_search(&(c as u32)).is_ok());
                } else {
                    for &value in values {
                        add(out, cells, |cell| cell == f64::from(value));
                    }
                }
                if matches!(selector.test, Test::NotIn(_)) {
                    add(out, cells, f64::is_nan);
                    out.iter_mut().for_each(|word| *word = !*word);
                }
            }
            Test::Range { .. } if let Some(code) = self.evaluator.schema.code_in(selector) => {
                let (column, start) = (&self.evaluator.coded[&selector.attribute], 64 * first);
                for row in start..self.rows.min(start + 64 * out.len()) {
                    out[row / 64 - first] |=
                        u64::from(column.get(self.start + row) == code) << (row % 64);
                }
            }
            Test::Range { .. } => {
                let (least, greatest) = selector.test.span();
                match (least.max(floor), greatest) {
                    (least, f64::INFINITY) => add(out, cells, |cell| cell >= least),
                    (f64::NEG_INFINITY, _) => add(out, cells, |cell| cell <= greatest),
                    (least, _) => add(out, cells, |cell| (cell >= least) & (cell <= greatest)),
                }
            }
            &Test::Compare(relation, other) => {
                let by_text = domain.labels().is_some()
                    && matches!(relation, Relation::Equal | Relation::NotEqual);
                let [ours, theirs] =
                    [selector.attribute, other].map(|id| &self.evaluator.texts[id.index()]);
                for ((out, a), b) in
                    out.iter_mut().zip(cells).zip(&self.cells[other.index()][first..])
                {
                    let (mut holds, absent) = relation.holding(a, b);
                    if by_text {
                        holds = mask(|i| relation.holds(ours.number(a[i]), theirs.number(b[i])));
                    } else if floor == 0.0 {
                        holds &= mask(|i| (a[i] >= floor) & (b[i] >= floor));
                    }
                    *out = if selector.missing { holds | absent } else { holds & !absent };
                }
                return;
            }
        }
        if selector.missing {
            add(out, cells, f64::is_nan);
        }
    }
}

impl Source for Block<'_> {
    fn schema(&self) -> &Schema {
        self.evaluator.schema
    }

    fn label(&self, id: AttributeId, cell: f64) -> Option<&str> {
        self.label(id, cell)
    }

    fn cells(&self, id: AttributeId) -> Cow<'_, [f64]> {
        self.cells(id).into()
    }

    fn holding(&self, selector: &Selector) -> Bits {
        Bits::from_slice(&self.holding(selector))
    }
}

/// Adds to `rows` those whose cell passes.
#[inline(always)]
fn add(rows: &mut [u64], cells: &[[f64; 64]], passes: impl Fn(f64) -> bool) {
    for (word, cells) in rows.iter_mut().zip(cells) {
        *word |= mask(|i| passes(cells[i]));
    }
}

impl Texts {
    fn number(&self, cell: f64) -> f64 {
        let (texts, place) =
            if cell < 0.0 { (&self.unseen, -cell - 1.0) } else { (&self.seen, cell) };
        texts.get(place as usize).copied().unwrap_or(f64::NAN)
    }
}

vectorised! {
    fn matches(block: &Block, selectors: &[Selector], word: usize, mut rows: u64) -> u64 {
        for selector in selectors {
            if rows == 0 {
                break;
            }
            let mut holds = [0];
            block.mark(selector, word, &mut holds);
            rows &= holds[0];
        }
        rows
    }
}
