//! Reading labelled rows.

mod identifiers;
mod infer;
mod knowledge;
mod roles;
mod rows;
mod sides;
mod structure;
mod summary;
mod target;

use mofn_core::{Attribute, Column, Domain, Examples, Message, Model, Structure, Table, Weights};

use crate::block::{Declared, Field, Opened};
use crate::cell::{Meaning, Scale};
use crate::error::{hinted, list};
use crate::gather::{ColumnBuilder, Evidence, Expect, Hints, Profile, Zones};
use crate::parallel::{each, for_blocks};
use crate::plan::{Plan, Unseen};
use crate::{Columns, Error, Source};
use infer::{Context, Inference, Outcome, Unused};
use roles::Role;
use rows::RowLog;

/// Labelled rows, and what there is to tell the user about reading them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The rows that have a class.
    pub examples: Examples,
    /// With [`Columns::group`] or [`Columns::group_by_identifiers`], a number for each example's group, which does not depend on row order.
    pub groups: Option<Vec<u32>>,
    /// With [`Columns::time`], a number for each example that rises with time; NaN if it has none.
    pub times: Option<Vec<f64>>,
    /// With [`Columns::by`], that column's values, and which of them each example has.
    pub parts: Option<(Vec<String>, Vec<u32>)>,
    /// What was read, in a line: the rows, the types of the columns and the target.
    pub summary: String,
    /// What was skipped, left out or decided on the user's behalf.
    pub notes: Vec<Message>,
}

impl Source {
    /// Reads the table for learning, and works out the type of each column.
    pub fn examples(self, columns: &Columns) -> Result<Labelled, Error> {
        let name = self.name.clone();
        self.labelled(columns, None).map_err(|error| error.in_file(&name))
    }

    /// Reads labelled rows as the types of `model`, to evaluate or recount it.
    ///
    /// The target is the model's unless `columns` names another. Of the rest of `columns`, only the
    /// weight, the frequency, the group and `by` apply.
    pub fn examples_for(self, model: &Model, columns: &Columns) -> Result<Labelled, Error> {
        let name = self.name.clone();
        let read = || {
            if columns.target.is_none() {
                self.find(&model.target().name)?;
            }
            let Columns { target, weight, frequency, group, by, .. } = columns.clone();
            let target = target.or_else(|| Some(model.target().name.clone()));
            self.labelled(
                &Columns { target, weight, frequency, group, by, ..Columns::default() },
                Some(model),
            )
        };
        read().map_err(|error| error.in_file(&name))
    }

    fn labelled(mut self, columns: &Columns, model: Option<&Model>) -> Result<Labelled, Error> {
        let chosen = roles::chosen(&self, columns)?;
        let by = self.find_all("by", columns.by.as_slice())?;
        /// The columns beyond which a table is very wide.
        const WIDE: usize = 1_000;
        let wide = self.opened.fields.len() > WIDE;
        let hints = Hints { wide, ..Hints::new(&self.format, self.opened.delimiter) };
        let mut plan = model.map(|model| Plan::new(&self, model)).transpose()?;
        let Opened { fields, reader, notes, delimiter, .. } = &mut self.opened;
        if fields.len() == 1 && delimiter.is_some() && model.is_none() {
            return Err(Error::malformed(
                "this is no table to learn from: it has one column; if it has more, pass --delimiter",
            ));
        }
        // A model's plan reads its inputs, after the columns that are typed here.
        let learns_from_time =
            columns.time.as_ref().is_some_and(|time| !columns.ignore.contains(time));
        let mut parts = Parts { learns_from_time, ..Parts::default() };
        let mut typed = Vec::new();
        for (place, (field, options)) in fields.iter().zip(&chosen).enumerate() {
            match options.role {
                Role::Ignored => {}
                Role::Input if model.is_some() => {}
                Role::Input if field.declared == Declared::Other => {
                    parts.left_out.push((Unused::Nested, field))
                }
                _ => typed.push(place),
            }
        }
        // Identifiers are gathered again as labels, however many and however long they are.
        let may_link = |&place: &usize| {
            let (field, options) = (&fields[place], &chosen[place]);
            (options.role == Role::Ignored
                || (options.role == Role::Input && options.given.is_none()))
                && field.declared != Declared::Other
                && (identifiers::is_named(&field.name) || identifiers::is_numbered(&field.name))
        };
        let linking = columns.group_by_identifiers && columns.group.is_none();
        let links: Vec<usize> = (0..fields.len()).filter(|_| linking).filter(may_link).collect();
        let inputs = plan.iter().flat_map(Plan::columns);
        let wanted: Vec<usize> =
            typed.iter().chain(&links).chain(&by).copied().chain(inputs).collect();
        reader.prepare(&wanted, false);

        let builder = |&place: &usize| {
            ColumnBuilder::new(
                infer::expect(&fields[place], &chosen[place]),
                chosen[place].hints(&hints),
            )
        };
        let labels =
            links.iter().chain(&by).map(|_| ColumnBuilder::new(Expect::Labels, hints.clone()));
        let mut cells: Vec<ColumnBuilder> = typed.iter().map(builder).chain(labels).collect();
        let mut log = RowLog::new(columns);
        for_blocks(&mut **reader, |mut run| {
            if let Some(plan) = plan.as_mut().filter(|_| cells.len() < wanted.len()) {
                plan.settle(&run)?;
                cells.extend(plan.builders());
            }
            log.add(&mut run)?;
            run.gather(&wanted, &mut cells, fields)
        })?;
        if log.rows == 0 {
            return Err(Error::malformed("there is a header, but no rows below it"));
        }
        rows::check_one_header(fields, &wanted, &cells)?;

        let read = notes.drain(..).chain(reader.notes()).chain(log.notes.drain(..).rev());
        parts.notes = read.map(Message::from).collect();
        if let Some(plan) = &plan {
            let mut unseen = Unseen::default();
            parts.table = plan.table(
                cells.split_off(typed.len() + links.len() + by.len()),
                log.rows,
                &mut unseen,
            )?;
            parts.notes.extend(unseen.notes().map(Message::from));
        }
        let by = by.first().and_then(|_| cells.pop()).map(|cells| cells.into_labels(&[], false));
        let links = links.iter().zip(cells.split_off(typed.len())).map(|(&place, mut cells)| {
            let words = cells.texts().filter(|text| Meaning::of(text, &[]) == Meaning::Missing);
            cells.treat_as_missing(words.map(Into::into).collect());
            (fields[place].name.as_str(), cells.into_labels(&[], false))
        });
        let mut links = Vec::from_iter(links);
        let profiles = each(cells.iter().collect(), log.large, ColumnBuilder::profile);
        let inputs = chosen.iter().filter(|options| options.role == Role::Input).count();
        let context = Context {
            hints: &hints,
            evidence: evidence(&profiles),
            zones: profiles.iter().fold(Zones::default(), |all, profile| all.and(profile.zones)),
            rows: log.rows,
            inputs,
            aggregated: columns.frequency.is_some() || log.has_own_weights(),
            target_is_named: columns.target.is_some() || columns.knowledge.target.is_some(),
        };
        let infer = |((&place, cells), profile): ((&usize, ColumnBuilder), Profile)| {
            let (field, options, leads) =
                (&fields[place], &chosen[place], place == 0 && inputs > 1);
            let mut inference =
                Inference { field, options, leads, context: &context, notes: Vec::new() };
            let outcome = match model.filter(|_| options.role == Role::Target) {
                Some(model) => target::classes_of(model, cells, &hints.missing),
                None => inference.run(cells, &profile).map_err(|error| options.blame(error)),
            };
            Ok::<_, Error>((outcome.map_err(|error| error.in_column(&field.name))?, inference))
        };
        for typed in each(typed.iter().zip(cells).zip(profiles).collect(), log.large, infer) {
            let (outcome, Inference { field, options, notes, .. }) = typed?;
            parts.column_notes.extend(notes);
            match outcome {
                Outcome::LeftOut(_) | Outcome::Identifier(_) if options.role == Role::Time => {
                    return Err(sides::unordered("other text").in_column(&field.name));
                }
                Outcome::LeftOut(reason) => parts.left_out.push((reason, field)),
                Outcome::Identifier(cells) => {
                    parts.left_out.push((Unused::Identifier, field));
                    if linking && links.iter().all(|link| link.0 != field.name) {
                        links.push((&field.name, cells));
                    }
                }
                Outcome::Kept(attribute, column) => parts.add(options.role, *attribute, column)?,
            }
        }
        links.retain(|(name, cells)| identifiers::links_rows(name, cells));
        if let Some((groups, names)) = identifiers::groups(links) {
            let names = list(&names);
            parts.groups = Some(groups);
            parts.column_notes.insert(
                0,
                Message::from("rows with the same ")
                    + names
                    + hinted(" stay in one fold; {group} chooses another column"),
            );
        }
        let mut read = parts.finish(&log, columns)?;
        for (field, options) in fields.iter().zip(&chosen) {
            read.examples = options.declare(&field.name, read.examples)?;
        }
        Ok(Labelled { parts: by.map(|by| sides::parts(&by, &read.examples)).transpose()?, ..read })
    }
}

/// Typed columns, on their way to being examples.
#[derive(Default)]
struct Parts<'a> {
    table: Table,
    target: String,
    weights: Weights,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    /// Whether the column of times is not also to be ignored.
    learns_from_time: bool,
    left_out: Vec<(Unused, &'a Field)>,
    /// Notes on the whole table, which come first.
    notes: Vec<Message>,
    column_notes: Vec<Message>,
}

impl Parts<'_> {
    fn add(&mut self, role: Role, mut attribute: Attribute, column: Column) -> Result<(), Error> {
        if role == Role::Target {
            self.target.clone_from(&attribute.name);
        }
        match role {
            Role::Weight => {
                // A column holds infinity as the greatest number, which is no weight.
                let weight = |cell: f64| if cell == f64::MAX { f64::INFINITY } else { cell };
                self.weights.relative = Some(column.iter().map(weight).collect());
            }
            Role::Frequency => self.weights.frequency = Some(column.iter().collect()),
            Role::Group => {
                // Rows with no group form the last.
                let labels = attribute.domain.labels().unwrap_or_default();
                let groups = identifiers::numbered(labels, &column).into_iter();
                self.groups = Some(groups.map(|g| g.unwrap_or(labels.len() as u32)).collect());
            }
            Role::Time => {
                self.times = Some(sides::times(&attribute, &column)?);
                // A date stays for the sake of its hour and its other parts.
                if attribute.domain == Domain::Date && self.learns_from_time {
                    attribute.reading.structure = Some(Structure::Timeline);
                    self.table.push(attribute, column)?;
                }
            }
            _ => self.table.push(attribute, column)?,
        }
        Ok(())
    }

    fn finish(self, log: &RowLog, columns: &Columns) -> Result<Labelled, Error> {
        let Self {
            table, target, weights, groups, times, left_out, mut notes, column_notes, ..
        } = self;
        let (_, classes) = table.column(&target)?;
        let unlabelled = classes.iter().filter(|class| class.is_nan()).count();
        let weights = log.weigh(weights, classes);
        let examples = Examples::weighted(table, &target, weights)
            .map_err(|error| log.locate(error, columns, &target))?;
        notes.extend(summary::left_out(&left_out).chain(column_notes));
        let groups = groups.map(|groups| {
            (0..examples.len()).map(|row| groups[examples.source_row(row)]).collect()
        });
        let times =
            times.map(|all| (0..examples.len()).map(|row| all[examples.source_row(row)]).collect());
        Ok(Labelled {
            summary: summary::line(&examples, log.rows, unlabelled),
            examples,
            groups,
            times,
            parts: None,
            notes,
        })
    }
}

/// The ways of spelling that the columns of values prove.
fn evidence(profiles: &[Profile]) -> [Evidence; 3] {
    Scale::ALL.map(|scale| {
        let mut evidence = Evidence::default();
        let pure = profiles
            .iter()
            .filter(|profile| profile.scale() == Some(scale) && profile.words() == 0);
        pure.for_each(|profile| evidence.add(profile.evidence(scale).most()));
        evidence
    })
}
