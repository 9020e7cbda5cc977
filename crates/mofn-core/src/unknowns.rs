//! What missing cells leave open.

use std::collections::BTreeMap;

use crate::bits::ones;
use crate::evaluator::Words;
use crate::{
    AttributeId, Bits, Block, Decider, Definition, Derived, Error, Evaluator, Model, Schema,
    Selector, Table, Test,
};

/// Finds the rows whose class could be another if their missing cells were known.
///
/// A selector on a missing cell is unknown, unless it says what a missing cell does, as
/// `[age > 40 or missing]` and `[age != missing]` do. Unknown selectors are mostly taken to be
/// independent of one another, so a row is sooner named than passed over.
///
/// ```
/// use mofn_core::{Model, Table, Unknowns};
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
///     .with_numeric("pulse", [f64::NAN, f64::NAN])?;
/// assert_eq!(Vec::from_iter(Unknowns::new(&model).could_change(&table)?.iter()), [0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Unknowns<'m> {
    model: &'m Model,
    decider: Decider<'m>,
    /// For each attribute, its parts if it is a count or a score.
    parts: Vec<Option<Vec<Part>>>,
}

/// Conjunctions of a score that are known or unknown together.
#[derive(Debug)]
struct Part {
    addends: Vec<(i32, Vec<Selector>)>,
    /// The least and the most that they add where they are unknown.
    span: (i32, i32),
}

/// The rows on which something holds for sure, and those on which it may, which include them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Truth {
    sure: Words,
    possible: Words,
}

impl Truth {
    const ALWAYS: Self = Self { sure: [u64::MAX; _], possible: [u64::MAX; _] };

    pub(crate) fn unknown(&self) -> Words {
        joined(self.possible, self.sure, |a, b| a & !b)
    }

    fn join(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        Self {
            sure: joined(self.sure, other.sure, join),
            possible: joined(self.possible, other.possible, join),
        }
    }
}

fn joined(a: Words, b: Words, join: impl Fn(u64, u64) -> u64) -> Words {
    std::array::from_fn(|word| join(a[word], b[word]))
}

pub(crate) fn has(rows: &Words, row: usize) -> bool {
    rows[row / 64] >> (row % 64) & 1 == 1
}

/// What is open in one block of rows.
pub(crate) struct Doubts<'b> {
    schema: &'b Schema,
    block: &'b Block<'b>,
    /// For each attribute, the rows in which its value may not be the one computed.
    open: Vec<Words>,
    /// For each count, score, or attribute that is true or false, its least and most in each open row.
    spans: Vec<Vec<(i32, i32)>>,
}

impl<'m> Unknowns<'m> {
    /// Prepares `model`, once for any number of tables.
    pub fn new(model: &'m Model) -> Self {
        let schema = model.schema();
        let parts = schema.ids().map(|id| Some(parts(schema, schema.definition(id)?.addends()?)));
        Self { model, decider: Decider::new(model), parts: parts.collect() }
    }

    /// The rows of `table` whose class could be another.
    pub fn could_change(&self, table: &Table) -> Result<Bits, Error> {
        let words = Evaluator::new(self.model.schema(), table)?.map_blocks(|block| {
            let mut rows = vec![0; block.words()];
            if let Some(doubts) = self.doubts(block) {
                for (row, rival) in
                    self.rivals(&doubts, &self.decider.of_block(block)).iter().enumerate()
                {
                    rows[row / 64] |= u64::from(rival.is_some()) << (row % 64);
                }
            }
            rows
        });
        Ok(Bits::from_words(words.concat()))
    }

    pub(crate) fn decider(&self) -> &Decider<'m> {
        &self.decider
    }

    /// What is open in `block`; `None` if it has no missing cell.
    pub(crate) fn doubts<'b>(&'b self, block: &'b Block<'b>) -> Option<Doubts<'b>> {
        let schema = self.model.schema();
        let missing = |id| match schema.definition(id) {
            None => {
                block.holding(&Selector { attribute: id, test: Test::In(vec![]), missing: true })
            }
            Some(_) => Words::default(),
        };
        let open: Vec<Words> = schema.ids().map(missing).collect();
        open.as_flattened().iter().any(|&rows| rows != 0).then_some(())?;
        let mut doubts = Doubts { schema, block, open, spans: vec![Vec::new(); schema.len()] };
        // A missing set is an empty one, so nothing about it is unknown.
        let is_of_set =
            |d: &Definition| matches!(d.derived(), Some(Derived::Has(..) | Derived::Size(_)));
        for (id, definition) in schema.definitions().filter(|(_, d)| !is_of_set(d)) {
            let parts = definition.attributes().into_iter().map(|part| doubts.open[part.index()]);
            let open = parts.fold(Words::default(), |a, b| joined(a, b, |a, b| a | b));
            doubts.open[id.index()] = open;
            if open != Words::default() {
                doubts.spans[id.index()] = self.spans(&doubts, id, definition);
            }
        }
        Some(doubts)
    }

    fn spans(
        &self,
        doubts: &Doubts<'_>,
        id: AttributeId,
        definition: &Definition,
    ) -> Vec<(i32, i32)> {
        let mut spans = vec![(0, 0); doubts.block.rows().len()];
        let mut add = |among: Words, (least, most): (i32, i32)| {
            for row in rows(joined(among, doubts.open[id.index()], |a, b| a & b), spans.len()) {
                spans[row] = (spans[row].0 + least, spans[row].1 + most);
            }
        };
        let truth = match (definition, &self.parts[id.index()]) {
            (_, Some(parts)) => {
                for Part { addends, span } in parts {
                    let mut unknown = Words::default();
                    for (points, selectors) in addends {
                        let truth = doubts.all(selectors);
                        add(truth.sure, (*points, *points));
                        unknown = truth.unknown();
                    }
                    add(unknown, *span);
                }
                return spans;
            }
            (Definition::Selector(selector), _) => doubts.truth(selector),
            (Definition::All(items), _) => doubts.all(items),
            (Definition::Any(items), _) => (items.iter().map(|item| doubts.truth(item)))
                .fold(Truth::default(), |any, item| any.join(item, |a, b| a | b)),
            _ => return Vec::new(),
        };
        add(truth.sure, (1, 1));
        add(truth.unknown(), (0, 1));
        spans
    }

    /// For each row, the first place of another class than its own that could decide it.
    pub(crate) fn rivals(&self, doubts: &Doubts<'_>, places: &[u32]) -> Vec<Option<usize>> {
        let (model, mut rivals) = (self.model, vec![None; places.len()]);
        let mut offer = |row: usize, place: usize| {
            if model.class_at(place) != model.class_at(places[row] as usize) {
                rivals[row].get_or_insert(place);
            }
        };
        let mut reaching =
            doubts.open.iter().fold(Words::default(), |a, &b| joined(a, b, |a, b| a | b));
        for (place, rule) in model.rules().iter().enumerate() {
            let truth = doubts.all(&rule.selectors);
            rows(joined(reaching, truth.possible, |a, b| a & b), places.len())
                .for_each(|row| offer(row, place));
            reaching = joined(reaching, truth.sure, |a, b| a & !b);
        }
        let (first, scores) = (model.rules().len(), model.class_scores());
        for row in rows(reaching, places.len()) {
            // With the places reversed, the earlier class is the greater on a tie.
            let spans = (0..).zip(scores).map(|(n, &(_, score))| (doubts.span(score, row), -n));
            match spans.clone().map(|((least, _), n)| (least, n)).max() {
                Some(best) => (spans.filter(|&((_, most), n)| (most, n) >= best))
                    .for_each(|(_, n): (_, isize)| offer(row, first + n.unsigned_abs())),
                None => offer(row, first),
            }
        }
        rivals
    }
}

/// The rows of a set that are below `end`.
fn rows(words: Words, end: usize) -> impl Iterator<Item = usize> {
    let rows = (0..).zip(words).flat_map(|(word, rows)| ones(rows).map(move |bit| 64 * word + bit));
    rows.take_while(move |&row| row < end)
}

/// Whether a selector says what a missing cell does, or asks for a special code.
fn is_settled(schema: &Schema, selector: &Selector) -> bool {
    selector.names_missing() || schema.code_in(selector).is_some()
}

/// The parts of a score. Selectors on one input make one, since no value of it may satisfy them all.
fn parts(schema: &Schema, addends: Vec<(i32, Vec<Selector>)>) -> Vec<Part> {
    let (mut parts, mut on_inputs) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (points, selectors) in addends {
        match &selectors[..] {
            [only @ Selector { attribute, test, .. }]
                if schema.definition(*attribute).is_none()
                    && !matches!(test, Test::Compare(..))
                    && !is_settled(schema, only) =>
            {
                on_inputs.entry(*attribute).or_default().push((points, selectors));
            }
            _ => parts.push(Part {
                addends: vec![(points, selectors)],
                span: (points.min(0), points.max(0)),
            }),
        }
    }
    for (id, addends) in on_inputs {
        let items: Vec<_> = addends.iter().map(|(points, only)| (*points, &only[0])).collect();
        // Where the cell is missing they add 0, and the class that comes of that is one outcome.
        let span =
            schema.totals(id, &items).into_iter().fold((0, 0), |(a, b), n| (n.min(a), n.max(b)));
        parts.push(Part { addends, span });
    }
    parts
}

impl Doubts<'_> {
    pub(crate) fn all(&self, selectors: &[Selector]) -> Truth {
        let each = selectors.iter().map(|selector| self.truth(selector));
        each.fold(Truth::ALWAYS, |all, one| all.join(one, |a, b| a & b))
    }

    pub(crate) fn truth(&self, selector: &Selector) -> Truth {
        let holds = self.block.holding(selector);
        let open = selector.attributes().map(|id| self.open[id.index()]);
        let open = open.fold(Words::default(), |a, b| joined(a, b, |a, b| a | b));
        let spans = &self.spans[selector.attribute.index()];
        let bounded = !spans.is_empty() && !matches!(selector.test, Test::Compare(..));
        let mut truth = Truth { sure: holds, possible: holds };
        for row in rows(open, self.block.rows().len()) {
            let (sure, possible) = match &selector.test {
                _ if !bounded && is_settled(self.schema, selector) => break,
                _ if !bounded => (false, true),
                range @ Test::Range { .. } => {
                    let (from, to) = (range.span().0.ceil(), range.span().1.floor());
                    let (least, most) = (f64::from(spans[row].0), f64::from(spans[row].1));
                    (from <= least && most <= to, from.max(least) <= to.min(most))
                }
                test => {
                    let mut each = (spans[row].0..=spans[row].1).map(|v| test.admits(v.into()));
                    (each.clone().all(|holds| holds), each.any(|holds| holds))
                }
            };
            truth.sure[row / 64] &= !(u64::from(!sure) << (row % 64));
            truth.possible[row / 64] |= u64::from(possible) << (row % 64);
        }
        truth
    }

    /// The least and the most that a count or a score could be in `row`.
    fn span(&self, score: AttributeId, row: usize) -> (i32, i32) {
        let value = self.block.cells(score)[row] as i32;
        let open =
            self.spans[score.index()].get(row).filter(|_| has(&self.open[score.index()], row));
        open.copied().unwrap_or((value, value))
    }
}
