//! Finding a model's columns in a table, and reading them as its types.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mofn_core::{Attribute, Codes, Column, Domain, Model, Table};

use crate::cell::{self, Meaning, Scale};
use crate::error::{counted, list, quote};
use crate::gather::{Expect, Gatherer, Hints, Known, Labels, Proofs, Style};
use crate::waves::{Wave, earliest};
use crate::{Error, Source};

/// How many of the first rows may show that a file spells its values the other way.
const PROVING_ROWS: usize = 1000;
/// With at most this many spellings in those rows, looking a cell up is quicker than reading it.
const FEW_SPELLINGS: usize = 64;
/// How many new labels a note shows for a column.
const SHOWN_LABELS: usize = 3;

/// How each of a model's inputs is read from a source.
pub(crate) struct Plan<'a> {
    inputs: Vec<Input<'a>>,
    /// Inputs that no rule needs, which the table need not have.
    idle: Vec<&'a Attribute>,
}

struct Input<'a> {
    attribute: &'a Attribute,
    column: usize,
    /// Whether the model lists its labels, so that another is worth a note.
    listed: bool,
    /// Whether the first rows have few distinct numbers or dates.
    repeats: bool,
    hints: Hints,
    cells: Cells,
}

enum Cells {
    Labels(Known),
    Values(Scale, Style),
}

impl<'a> Plan<'a> {
    pub(crate) fn new(source: &Source, model: &'a Model) -> Result<Self, Error> {
        let schema = model.schema();
        let needed = schema.needed_by(model.list());
        let mut plan = Self { inputs: Vec::new(), idle: Vec::new() };
        for id in schema.ids().filter(|&id| schema.definition(id).is_none()) {
            let attribute @ Attribute { name, domain, reading } = schema.attribute(id);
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
            let scale = if *domain == Domain::Date { Scale::Date } else { Scale::Number };
            let given = hints.ways[scale as usize].map(|way| Style { way, sure: true });
            let cells = match domain.labels() {
                Some(labels) => Cells::Labels(Known::new(labels, reading, domain.is_ordered())),
                None => Cells::Values(scale, given.unwrap_or(Style::of(scale, reading))),
            };
            plan.inputs.push(Input {
                attribute,
                column,
                listed: model.lists_labels(name),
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
    pub(crate) fn settle(&mut self, first: &Wave) {
        let Some(block) = first.blocks.first() else { return };
        let (mut file, mut columns) = ([Proofs::default(); 2], Vec::new());
        for Input { column, cells, hints, repeats, .. } in &mut self.inputs {
            let Cells::Values(scale, style) = cells else { continue };
            if !block.is_text(*column) {
                continue;
            }
            let mut own = Proofs::default();
            let mut spellings = HashSet::new();
            for row in 0..block.rows().min(PROVING_ROWS) {
                let text = block.text(row, *column);
                match Meaning::of(cell::trim(&text), &[]) {
                    Meaning::On(found, value) if found == *scale => own.add(value.proves()),
                    _ => {}
                }
                if spellings.len() <= FEW_SPELLINGS {
                    spellings.insert(text);
                }
            }
            *repeats = spellings.len() <= FEW_SPELLINGS;
            file[*scale as usize]
                .add(own.most().filter(|_| hints.one_style || *scale == Scale::Date));
            columns.extend(hints.ways[*scale as usize].is_none().then_some((*scale, style, own)));
        }
        for (scale, style, own) in columns {
            // Other columns may settle a doubt, but do not overrule what the model knows of this one.
            let others =
                file[scale as usize].only().filter(|_| scale == Scale::Number || !style.sure);
            *style = own.most().or(others).map_or(*style, |way| Style { way, sure: true });
        }
    }

    /// An empty gatherer for each of [`columns`](Self::columns).
    pub(crate) fn gatherers(&self) -> Vec<Gatherer> {
        self.inputs.iter().map(|input| input.gatherer(false)).collect()
    }

    /// As [`gatherers`](Self::gatherers), for one block. So few rows can keep their spellings,
    /// however many there turn out to be.
    pub(crate) fn block_gatherers(&self) -> Vec<Gatherer> {
        self.inputs.iter().map(|input| input.gatherer(input.repeats)).collect()
    }

    /// The table of the `rows` rows in `cells`, or the fault that comes first in them.
    pub(crate) fn table(
        &self,
        cells: Vec<Gatherer>,
        rows: usize,
        unseen: &mut Unseen,
    ) -> Result<Table, Error> {
        let (mut table, mut faults) = (Table::with_rows(rows), Vec::new());
        for (input, cells) in self.inputs.iter().zip(cells) {
            match input.read(cells, unseen) {
                Ok((attribute, column)) => table.push(attribute, column)?,
                Err(error) => faults.push(error.in_column(&input.attribute.name)),
            }
        }
        for &attribute in &self.idle {
            table.push(attribute.clone(), Column::coded(Codes::U8(vec![0; rows]), [f64::NAN]))?;
        }
        earliest(faults).map(|()| table)
    }
}

impl Input<'_> {
    fn gatherer(&self, by_spelling: bool) -> Gatherer {
        let expect = match self.cells {
            Cells::Labels(_) => Expect::Labels,
            Cells::Values(..) if by_spelling => Expect::FewValues,
            Cells::Values(scale, style) => Expect::Styled(scale, style),
        };
        Gatherer::new(expect, self.hints.clone())
    }

    fn read(&self, cells: Gatherer, unseen: &mut Unseen) -> Result<(Attribute, Column), Error> {
        match &self.cells {
            &Cells::Values(scale, style) => {
                let census = cells.census();
                Ok((self.attribute.clone(), cells.into_values(&census, scale, style)?.0))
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
                Ok((Attribute { name, domain, reading }, column))
            }
        }
    }
}

/// For each column, how many cells hold a category that the model has not seen, and the first few.
#[derive(Default)]
pub(crate) struct Unseen(BTreeMap<String, (usize, BTreeSet<String>)>);

impl Unseen {
    fn add(&mut self, column: &str, labels: impl IntoIterator<Item = String>, cells: usize) {
        let (count, shown) = self.0.entry(column.to_owned()).or_default();
        *count += cells;
        shown.extend(labels);
        while shown.len() > SHOWN_LABELS {
            shown.pop_last();
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(column, (cells, labels))| self.add(&column, labels, cells));
    }

    pub(crate) fn notes(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(column, (cells, labels))| {
            let (column, cells, labels) =
                (quote(&column), counted(cells, "cell"), list(&Vec::from_iter(labels)));
            format!(
                "column {column} has {cells} with a category not seen in training, such as {labels}"
            )
        })
    }
}
