//! Finding a model's columns in a table, and reading them as its types.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use mofn_core::{Attribute, Codes, Column, Domain, Model, Table, Test};

use crate::block::Block;
use crate::cell::{self, Convention, Meaning, Scale, Value, date};
use crate::error::{counted, list, quote};
use crate::gather::{ColumnBuilder, Evidence, Expect, Hints, Known, Labels, Style};
use crate::parallel::{Blocks, earliest};
use crate::percent::Percents;
use crate::{Error, Fault, Source};

/// How many of the first rows may show that a file spells its values the other way.
const PROVING_ROWS: usize = 1000;
/// With at most this many spellings in those rows, looking a cell up is quicker than reading it.
const FEW_SPELLINGS: usize = 64;
/// A model with a threshold from this year on means its two-digit years to reach that far.
const FAR_FUTURE: i32 = 2040;
/// How many new labels a note shows for a column.
const SHOWN_LABELS: usize = 3;

/// How each of a model's inputs is read from a source.
pub(crate) struct Plan<'a> {
    inputs: Vec<Input<'a>>,
    /// Inputs that no rule needs, which the table need not have.
    idle: Vec<&'a Attribute>,
    /// How many columns the source has.
    width: usize,
}

struct Input<'a> {
    attribute: &'a Attribute,
    column: usize,
    /// Whether the model lists its labels, so that another is worth a note.
    listed: bool,
    /// Whether its dates must have no zone, since the model takes their parts.
    local: bool,
    /// Whether a rule depends on it.
    needed: bool,
    /// The greatest of the model's thresholds on it: for a number, whatever its sign.
    threshold: f64,
    /// Whether the first rows have few distinct numbers or dates.
    repeats: bool,
    hints: Hints,
    cells: Cells,
}

enum Cells {
    Labels(Box<Known>),
    Values(Scale, Style),
}

impl<'a> Plan<'a> {
    pub(crate) fn new(source: &Source, model: &'a Model) -> Result<Self, Error> {
        let schema = model.schema();
        let needed = model.needed();
        let mut plan = Self { inputs: Vec::new(), idle: Vec::new(), width: source.names().len() };
        let thresholds = thresholds(model);
        // A new code is no news where only its prefix is looked at.
        let tested: HashSet<_> = model.selectors().flat_map(|s| s.attributes()).collect();
        for id in schema.ids().filter(|&id| schema.definition(id).is_none()) {
            let attribute @ Attribute { name, domain, reading, .. } = schema.attribute(id);
            let column = match source.find(name) {
                Err(_) if !needed[id.index()] => {
                    plan.idle.push(attribute);
                    continue;
                }
                found => found?,
            };
            // A column that is another attribute's by its exact name cannot stand in for this one.
            if source.opened.fields[column].name != *name
                && schema.find(&source.opened.fields[column].name).is_some()
            {
                return Err(mofn_core::Error::no_such_column(name, source.names()).into());
            }
            let mut hints = Hints::new(&source.format, source.opened.delimiter);
            hints.missing.extend_from_slice(&reading.missing);
            let scale = Scale::ALL
                .into_iter()
                .find(|scale| scale.domain() == *domain)
                .unwrap_or(Scale::Number);
            let own = Style::of(scale, reading);
            let given = hints.ways[scale as usize].map(|way| Style { way, sure: true, ..own });
            let cells = match domain.labels() {
                Some(labels) => {
                    Cells::Labels(Known::new(labels, reading, domain.is_ordered()).into())
                }
                None => Cells::Values(scale, given.unwrap_or(own)),
            };
            plan.inputs.push(Input {
                attribute,
                column,
                listed: model.lists_labels(name) && tested.contains(&id),
                local: schema.needs_local_time(id),
                needed: needed[id.index()],
                threshold: thresholds[id.index()],
                repeats: false,
                hints,
                cells,
            });
        }
        Ok(plan)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().map(|input| input.column)
    }

    /// Adopts the way of spelling that the `first` rows prove, such as a decimal comma in a file
    /// from another country. Where they prove nothing, the model's own way stands.
    pub(crate) fn settle(&mut self, first: &Blocks) -> Result<(), Error> {
        let Some(block) = first.blocks.first().map(Box::as_ref) else { return Ok(()) };
        let (mut file, mut columns) = ([Evidence::default(); 3], Vec::new());
        for Input { attribute, column, cells, hints, repeats, threshold, .. } in &mut self.inputs {
            let Cells::Values(scale, style) = cells else { continue };
            let (mut own, mut percents) = (Evidence::default(), Percents::default());
            let mut spellings = HashSet::new();
            let percent = attribute.reading.percent;
            for (row, text, value) in sample(block, *column, *scale, percent) {
                if block.is_text(row, *column) {
                    own.add_value(value);
                }
                let number = value.read(style.way).or(value.first).or(value.second);
                percents.add(block.place(row), &text, number.unwrap_or(0.0));
                if spellings.len() <= FEW_SPELLINGS {
                    spellings.insert(text);
                }
            }
            *repeats = (1..=FEW_SPELLINGS).contains(&spellings.len())
                && (0..block.rows().min(PROVING_ROWS)).all(|row| block.is_text(row, *column));
            if *scale == Scale::Number {
                percents.check(percent, *threshold).map_err(|e| e.in_column(&attribute.name))?;
            } else if own.years_are_torn() && date::year(*threshold) < FAR_FUTURE {
                style.first_year = style.first_year.or(own.first_year());
            }
            file[*scale as usize]
                .add(own.most().filter(|_| hints.one_style || *scale == Scale::Date));
            if hints.ways[*scale as usize].is_none() {
                columns.push((*scale, style, own, &*hints));
            }
        }
        // The columns that no rule uses are looked at only if a doubt remains.
        let has_points = LazyCell::new(|| {
            let values = (0..self.width).flat_map(|at| sample(block, at, Scale::Number, false));
            let mut all = Evidence::default();
            values.for_each(|(.., value)| all.add_value(value));
            all.only() == Some(Convention::First)
        });
        for (scale, style, own, hints) in columns {
            // Other columns may settle a doubt, but do not overrule what the model knows of this one.
            let others =
                file[scale as usize].only().filter(|_| scale == Scale::Number || !style.sure);
            match own.most().or(others) {
                Some(way) => (style.way, style.sure) = (way, true),
                None => {
                    let doubt =
                        scale == Scale::Number && own.may_group_with_points(hints.semicolons);
                    style.wary = doubt && !(hints.one_style && *has_points);
                }
            }
        }
        Ok(())
    }

    /// Takes a `word`, such as that of a row of totals, for a missing number or date from now on.
    pub(crate) fn overlook(&mut self, word: &str) {
        let valued =
            self.inputs.iter_mut().filter(|input| matches!(input.cells, Cells::Values(..)));
        valued.for_each(|input| input.hints.missing.push(word.to_owned()));
    }

    /// An empty builder for each of [`columns`](Self::columns).
    pub(crate) fn builders(&self) -> Vec<ColumnBuilder> {
        self.inputs.iter().map(|input| input.builder(false)).collect()
    }

    /// As [`builders`](Self::builders), for one block. So few rows can keep their spellings,
    /// however many there turn out to be.
    pub(crate) fn block_builders(&self) -> Vec<ColumnBuilder> {
        self.inputs.iter().map(|input| input.builder(input.repeats)).collect()
    }

    /// The table of the `rows` rows in `cells`, or the fault that comes first in them.
    pub(crate) fn table(
        &self,
        cells: Vec<ColumnBuilder>,
        rows: usize,
        unseen: &mut Unseen,
    ) -> Result<Table, Error> {
        let (mut table, mut faults) = (Table::with_rows(rows), Vec::new());
        for (input, cells) in self.inputs.iter().zip(cells) {
            match input.read(cells, unseen) {
                Ok((attribute, column)) => {
                    if input.needed && rows > 0 {
                        let filled = column.iter().any(|cell| !cell.is_nan());
                        *unseen.filled.entry(attribute.name.clone()).or_default() |= filled;
                    }
                    table.push(attribute, column)?;
                }
                Err(error) => faults.push(error.in_column(&input.attribute.name)),
            }
        }
        for &attribute in &self.idle {
            table.push(attribute.clone(), Column::coded(Codes::U8(vec![0; rows]), [f64::NAN]))?;
        }
        earliest(faults).map(|()| table)
    }
}

/// The first cells of a column that are on `scale`: those in text, and if `all`, the stored too.
fn sample(
    block: &dyn Block,
    column: usize,
    scale: Scale,
    all: bool,
) -> impl Iterator<Item = (usize, Cow<'_, str>, Value)> {
    let rows =
        (0..block.rows().min(PROVING_ROWS)).filter(move |&r| all || block.is_text(r, column));
    rows.filter_map(move |row| {
        let text = block.text(row, column);
        match Meaning::of(cell::trim(&text), &[]) {
            Meaning::On(found, value) if found == scale => Some((row, text, value)),
            _ => None,
        }
    })
}

/// For each attribute, the greatest of the model's thresholds on it, or 0.
fn thresholds(model: &Model) -> Vec<f64> {
    let schema = model.schema();
    let mut greatest = vec![0.0f64; schema.ids().count()];
    for selector in model.selectors() {
        let Test::Range { lower, upper } = &selector.test else { continue };
        let is_number = schema.attribute(selector.attribute).domain.is_number();
        let greatest = &mut greatest[selector.attribute.index()];
        for bound in [lower, upper].into_iter().flatten() {
            *greatest = greatest.max(if is_number { bound.value.abs() } else { bound.value });
        }
    }
    greatest
}

impl Input<'_> {
    fn builder(&self, by_spelling: bool) -> ColumnBuilder {
        let expect = match self.cells {
            Cells::Labels(_) => Expect::Labels,
            Cells::Values(..) if by_spelling => Expect::FewValues,
            Cells::Values(scale, style) => Expect::Styled(scale, style),
        };
        ColumnBuilder::new(expect, self.hints.clone())
    }

    fn read(
        &self,
        cells: ColumnBuilder,
        unseen: &mut Unseen,
    ) -> Result<(Attribute, Column), Error> {
        match &self.cells {
            &Cells::Values(scale, style) => {
                let profile = cells.profile();
                if self.local && profile.zones.differ_from_utc() {
                    let problem = "its times have a zone, but the model takes parts such as the hour from times with none; \
                                   remove the zones, or declare the model's zone in its rules, as in `date, utc+09:00`";
                    return Err(Fault::Cell(problem.into()).into());
                }
                Ok((self.attribute.clone(), cells.into_values(&profile, scale, style)?.0))
            }
            Cells::Labels(known) => {
                let (Labels { labels, column, reading, .. }, new) = known.read(cells)?;
                let name = self.attribute.name.clone();
                if self.listed {
                    new.into_iter().for_each(|(label, rows)| unseen.add(&name, [label], rows));
                }
                let domain = if self.attribute.domain.is_ordered() {
                    Domain::Ordinal(labels)
                } else {
                    Domain::Nominal(labels)
                };
                Ok((Attribute { reading, ..Attribute::new(name, domain) }, column))
            }
        }
    }
}

/// What in a table the model was not made for.
#[derive(Default)]
pub(crate) struct Unseen {
    /// For each column, how many cells hold a category that is new, and the first few.
    labels: BTreeMap<String, (usize, BTreeSet<String>)>,
    /// For each column that a rule depends on, whether any cell has a value.
    filled: BTreeMap<String, bool>,
}

impl Unseen {
    fn add(&mut self, column: &str, labels: impl IntoIterator<Item = String>, cells: usize) {
        let (count, shown) = self.labels.entry(column.to_owned()).or_default();
        *count += cells;
        shown.extend(labels);
        while shown.len() > SHOWN_LABELS {
            shown.pop_last();
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.labels.into_iter().for_each(|(name, (cells, labels))| self.add(&name, labels, cells));
        other
            .filled
            .into_iter()
            .for_each(|(name, any)| *self.filled.entry(name).or_default() |= any);
    }

    pub(crate) fn notes(self) -> impl Iterator<Item = String> {
        let empty = self.filled.into_iter().filter(|(_, any)| !any).map(|(column, _)| {
            format!("column {} has no value in any row, though the model uses it", quote(&column))
        });
        empty.chain(self.labels.into_iter().map(|(column, (cells, labels))| {
            let (column, cells, labels) =
                (quote(&column), counted(cells, "cell"), list(&Vec::from_iter(labels)));
            format!(
                "column {column} has {cells} with a category not seen in training, such as {labels}"
            )
        }))
    }
}
