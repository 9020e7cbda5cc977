//! Declarations, held against the other options and put on the examples.

use mofn_core::{Attribute, Direction, Domain, Examples, Hint, Knowledge, Message};

use super::roles::{ColumnOptions, Given, Role};
use crate::error::{hinted, list, quote};
use crate::gather::Hints;
use crate::{Columns, Decimal, Error, Format, Source};

/// Adds the declarations and directions of `columns` to the options for each column of `source`.
pub(super) fn add(
    source: &Source,
    columns: &Columns,
    chosen: &mut [ColumnOptions],
) -> Result<(), Error> {
    let present = columns.optional.iter().filter(|declared| source.find(&declared.name).is_ok());
    for declared in columns.knowledge.columns.iter().chain(present) {
        let found = source.find(&declared.name);
        let options = &mut chosen[found
            .map_err(|e| Error::options(format!("a declaration does not fit the table: {e}")))?];
        let given = Given::of(&declared.domain);
        let against = match (options.role, &options.given) {
            (Role::Target, _) => Some("it is the target".into()),
            (Role::Input, Some(other)) if *other != given => {
                Some(format!("it is also given as {other}").into())
            }
            _ => spelling_clash(declared, &source.format).map(hinted),
        };
        if let Some(against) = against {
            let declared = format!("column {} is declared {given}, but ", quote(&declared.name));
            return Err(Error::options(Message::from(declared) + against));
        }
        if options.role == Role::Input {
            options.given = Some(given);
            options.any_case |= declared.reading.any_case;
        }
        options.declared.push(declared.clone());
    }
    for (direction, names) in
        [(Direction::Increasing, &columns.increasing), (Direction::Decreasing, &columns.decreasing)]
    {
        for place in source.find_all(direction.word(), names)? {
            let options = &mut chosen[place];
            let against = match (options.role, options.direction.replace(direction)) {
                (Role::Input, Some(other)) if other != direction => {
                    hinted("also by ") + Hint::new(other.word())
                }
                (Role::Input, _) => continue,
                _ => "is not learned from".into(),
            };
            let named = format!("column {} is named by ", quote(&source.opened.fields[place].name));
            return Err(Error::options(
                Message::from(named) + Hint::new(direction.word()) + ", but " + against,
            ));
        }
    }
    Ok(())
}

fn spelling_clash(Attribute { reading, .. }: &Attribute, format: &Format) -> Option<&'static str> {
    if reading.decimal_comma && format.decimal == Some(Decimal::Point) {
        return Some("its decimal comma goes against {decimal point}");
    }
    let (declared, given) = reading.date_order.zip(format.dates)?;
    (declared != given).then_some("its order of day and month goes against {dates}")
}

impl Given {
    fn of(domain: &Domain) -> Self {
        match domain {
            Domain::Nominal(_) => Self::Nominal,
            Domain::Ordinal(labels) => Self::Ordinal(labels.clone()),
            Domain::Numeric | Domain::Count(_) => Self::Numeric,
            Domain::Date => Self::Date,
            Domain::Time => Self::Time,
        }
    }
}

impl std::fmt::Display for Given {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nominal => f.write_str("nominal"),
            Self::Numeric => f.write_str("numeric"),
            Self::Date => f.write_str("date"),
            Self::Time => f.write_str("time"),
            Self::Ordinal(labels) => write!(f, "ordinal ({})", labels.join(" < ")),
        }
    }
}

impl ColumnOptions {
    /// The `hints` of the whole table, with what is declared of this column's spellings.
    pub(super) fn hints(&self, hints: &Hints) -> Hints {
        let mut hints = hints.clone();
        for Attribute { reading, .. } in &self.declared {
            let decimal = reading.decimal_comma.then_some(Decimal::Comma);
            let own = Hints::new(
                &Format { decimal, dates: reading.date_order, ..Format::default() },
                None,
            );
            hints.ways = [0, 1, 2].map(|scale| own.ways[scale].or(hints.ways[scale]));
            let new = reading.missing.iter().filter(|word| !hints.missing.contains(word));
            hints.missing.extend(new.cloned().collect::<Vec<_>>());
        }
        hints
    }

    /// Gives an input the structure that is declared of it, which must fit its labels.
    pub(super) fn give_structure(&self, attribute: &mut Attribute) -> Result<(), Error> {
        let mut all = self.declared.iter().filter_map(|known| known.reading.structure.as_ref());
        let Some(structure) = all.next().filter(|_| self.role == Role::Input) else {
            return Ok(());
        };
        if all.any(|other| other != structure) {
            return Err(Error::options("it is declared twice, with different structures"));
        }
        attribute.reading.structure = Some(structure.clone());
        match &attribute.outside_tree()[..] {
            [] => Ok(()),
            outside => {
                Err(Error::options(format!("its declared hierarchy lacks {}", list(outside))))
            }
        }
    }

    /// `error`, with the declaration that made the cells wrong, if there is one.
    pub(super) fn blame(&self, error: Error) -> Error {
        match self.given.as_ref().filter(|_| !self.declared.is_empty()) {
            Some(given) => error.because(format!("the column is declared {given}")),
            None => error,
        }
    }

    /// `examples`, with what is known of this column, which is called `name`.
    pub(super) fn declare(&self, name: &str, mut examples: Examples) -> Result<Examples, Error> {
        let directed = Knowledge { direction: self.direction, ..Knowledge::default() };
        for known in self.declared.iter().map(|declared| &declared.knowledge).chain([&directed]) {
            if known.required || (!known.is_empty() && examples.table().column(name).is_ok()) {
                examples = examples.declared(name, known)?;
            }
        }
        Ok(examples)
    }
}
