//! Michalski's diagram: a cell for each combination of values, before and after construction.

use mofn::Metrics;
use mofn_core::language::number_text;
use mofn_core::{
    Attribute, AttributeId, Column, Domain, Error, Evaluator, Examples, Model, Selector, Table,
    Test,
};

use super::drawing::Drawing;

/// The most cells that can be taken in one by one.
const FEW_CELLS: usize = 64;
/// The most that can be taken in as a pattern, which takes a crisp concept.
const CELLS: usize = 500;
/// The share of the rows, outside the commonest class, that a crisp concept may get wrong.
const CRISP: f64 = 0.15;
/// The most values on one axis. A numeric column with no more is as good as discrete.
const VALUES: usize = 12;

/// The diagrams of one model. The concept is the class of its first rule.
pub(super) struct Diagram {
    pub(super) concept: String,
    pub(super) before: Drawing,
    pub(super) after: Option<Drawing>,
}

/// An attribute and the values along it.
pub(super) struct Axis {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
}

/// One combination of values.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// Whether the model predicts the concept here; `None` for a combination that cannot occur.
    pub(super) shaded: Option<bool>,
    pub(super) positive: f64,
    pub(super) negative: f64,
}

impl Diagram {
    /// `None` unless the columns that the model uses make a small discrete space, in which there is a
    /// pattern to see. `metrics` are those of the model on `examples`.
    pub(super) fn new(
        model: &Model,
        examples: &Examples,
        metrics: &Metrics,
    ) -> Result<Option<Self>, Error> {
        let Some(concept) = model.rules().first().map(|rule| rule.class) else { return Ok(None) };
        let label = model.target().label(concept);
        let Some(Space { axes, table, places }) = Space::new(model, examples.table())? else {
            return Ok(None);
        };
        let is_crisp = 1.0 - metrics.accuracy <= CRISP * (1.0 - metrics.baseline);
        if !is_crisp && (table.rows() > FEW_CELLS || model.card().is_some()) {
            return Ok(None);
        }
        let shaded = |&class| Cell { shaded: Some(class == concept), ..Cell::default() };
        let mut cells: Vec<Cell> = model.predict(&table)?.iter().map(shaded).collect();
        let is_concept = |label: &String| model.target().class(label).is_ok_and(|c| c == concept);
        let positive: Vec<bool> = examples.target().classes.iter().map(is_concept).collect();
        for (row, &place) in places.iter().enumerate() {
            let Cell { positive: plus, negative: minus, .. } = &mut cells[place];
            *(if positive[examples.class(row).index()] { plus } else { minus }) +=
                examples.frequency(row);
        }
        let after = constructed(model, &table, &cells)?;
        Ok(Some(Self { concept: label.to_owned(), before: Drawing::new(&axes, &cells), after }))
    }
}

/// Every combination of the values of a model's inputs, the last axis changing fastest.
struct Space {
    axes: Vec<Axis>,
    table: Table,
    /// The combination of each example.
    places: Vec<usize>,
}

impl Space {
    fn new(model: &Model, given: &Table) -> Result<Option<Self>, Error> {
        let (mut axes, mut columns) = (Vec::new(), Vec::new());
        let (mut places, mut size) = (vec![0; given.rows()], 1);
        let model = model.clone().with_labels_of(given)?;
        let (schema, evaluator) = (model.schema(), Evaluator::new(model.schema(), given)?);
        for id in schema.ids().filter(|&id| schema.definition(id).is_none()) {
            let attribute = schema.attribute(id).clone();
            // Special codes get cells of their own, since a rule may tell them apart.
            let column = match attribute.knowledge.codes[..] {
                [] => evaluator.column(id),
                _ => given.column(&attribute.name)?.1.clone(),
            };
            let declared = (0..attribute.domain.size().unwrap_or(0)).map(|value| value as f64);
            let Some(values) = distinct(declared.chain(column.iter())) else { return Ok(None) };
            size *= values.len();
            let off_scale = attribute.domain.size().is_some() && values[0] < 0.0;
            if size > CELLS || off_scale || attribute.domain.is_temporal() {
                return Ok(None);
            }
            extend(&mut places, &values, &column);
            axes.push(axis(&attribute, &values));
            columns.push((attribute, values));
        }
        let (mut table, mut stride) = (Table::with_rows(size), size);
        for (attribute, values) in columns {
            stride /= values.len();
            let cells = (0..size).map(|cell| values[cell / stride % values.len()]);
            table.push(attribute, Column::plain(cells.collect()))?;
        }
        Ok(Some(Self { axes, table, places }))
    }
}

/// The distinct `cells` in rising order, with a missing one last; `None` if they are too many.
fn distinct(cells: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut values: Vec<f64> = Vec::new();
    for cell in cells {
        if let Err(place) = values.binary_search_by(|value| value.total_cmp(&cell)) {
            values.insert(place, cell);
            (values.len() <= VALUES).then_some(())?;
        }
    }
    Some(values)
}

/// Moves each row's place on to a space with one more axis, which has these `values`.
fn extend(places: &mut [usize], values: &[f64], column: &Column) {
    for (place, cell) in places.iter_mut().zip(column.iter()) {
        *place = *place * values.len() + values.partition_point(|v| v.total_cmp(&cell).is_lt());
    }
}

fn axis(attribute: &Attribute, values: &[f64]) -> Axis {
    let label = |&value: &f64| match attribute.domain.labels() {
        _ if value.is_nan() => "missing".to_owned(),
        Some(labels) => labels[value as usize].clone(),
        None => number_text(value),
    };
    Axis { name: attribute.name.clone(), labels: values.iter().map(label).collect() }
}

/// The same `cells` along what the rules themselves test, if anything there was constructed.
fn constructed(model: &Model, table: &Table, cells: &[Cell]) -> Result<Option<Drawing>, Error> {
    let schema = model.schema();
    let mut tested: Vec<(AttributeId, Option<&Selector>)> = Vec::new();
    for selector in model.list().selectors() {
        let test =
            (selector.attribute, matches!(selector.test, Test::Compare(..)).then_some(selector));
        tested.extend((!tested.contains(&test)).then_some(test));
    }
    if tested
        .iter()
        .all(|&(id, comparison)| comparison.is_none() && schema.definition(id).is_none())
    {
        return Ok(None);
    }

    let evaluator = Evaluator::new(schema, table)?;
    let (mut axes, mut places, mut size) = (Vec::new(), vec![0; cells.len()], 1);
    for (id, comparison) in tested {
        let attribute = schema.attribute(id);
        let (attribute, column) = match (comparison, table.column(&attribute.name)) {
            (Some(comparison), _) => {
                let holds = evaluator.rows(std::slice::from_ref(comparison));
                let column = (0..cells.len()).map(|cell| f64::from(holds.contains(cell))).collect();
                (
                    Attribute::new(schema.selector_text(comparison), Domain::logical()),
                    Column::plain(column),
                )
            }
            (None, Ok((input, column))) => (input.clone(), column.clone()),
            (None, Err(_)) => (attribute.clone(), evaluator.column(id)),
        };
        let Some(values) = distinct(column.iter()).filter(|v| size * v.len() <= CELLS) else {
            return Ok(None);
        };
        size *= values.len();
        extend(&mut places, &values, &column);
        axes.push(axis(&attribute, &values));
    }
    let mut merged = vec![Cell::default(); size];
    for (cell, place) in cells.iter().zip(places) {
        let Cell { positive, negative, .. } = merged[place];
        merged[place] = Cell {
            positive: positive + cell.positive,
            negative: negative + cell.negative,
            ..*cell
        };
    }
    Ok(Some(Drawing::new(&axes, &merged)))
}
