//! Attributes that look inside the values of columns, such as the hour of a date.
//!
//! Each is named by a phrase that says what it is, so a rule can use one without defining it.

mod elapsed;
mod hierarchy;
mod part;
mod set;

use std::collections::HashMap;

pub use elapsed::TimeUnit;
pub use hierarchy::Level;
pub use part::DatePart;

use super::Source;
use crate::{Attribute, AttributeId, Domain, Reading, Schema, Structure};

/// A function of the values of one or two columns.
#[derive(Clone, Debug, PartialEq)]
pub enum Derived {
    /// `hour of paid`: a part of a date or of a time of day.
    Part(DatePart, AttributeId),
    /// `days from ordered to paid`: the time from one date to another.
    Elapsed(TimeUnit, AttributeId, AttributeId),
    /// `first 3 characters of icd`, `group of city`: the group of a label at a level of its
    /// hierarchy. Its own labels are the groups that are known; any other is unseen.
    Group(Level, AttributeId, Vec<String>),
    /// `tags has a`: whether a set has an item. A missing cell is the empty set.
    Has(AttributeId, String),
    /// `items in tags`: how many items a set has.
    Size(AttributeId),
}

/// Finds a column by its name.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<(AttributeId, &'a Attribute)>;

impl Derived {
    /// The columns that it looks at.
    pub fn attributes(&self) -> Vec<AttributeId> {
        match *self {
            Self::Part(_, of) | Self::Group(_, of, _) | Self::Has(of, _) | Self::Size(of) => {
                vec![of]
            }
            Self::Elapsed(_, from, to) => vec![from, to],
        }
    }

    pub(super) fn attributes_mut(&mut self) -> Vec<&mut AttributeId> {
        match self {
            Self::Part(_, of) | Self::Group(_, of, _) | Self::Has(of, _) | Self::Size(of) => {
                vec![of]
            }
            Self::Elapsed(_, from, to) => vec![from, to],
        }
    }

    /// The phrase that names it.
    pub fn name(&self, schema: &Schema) -> String {
        self.phrase(&|id| &schema.attribute(id).name)
    }

    pub(crate) fn phrase<'a>(&self, name: &dyn Fn(AttributeId) -> &'a str) -> String {
        match *self {
            Self::Part(part, of) => format!("{} of {}", part.word(), name(of)),
            Self::Elapsed(unit, from, to) => {
                format!("{} from {} to {}", unit.word(), name(from), name(to))
            }
            Self::Group(level, of, _) => format!("{} of {}", level.words(), name(of)),
            Self::Has(of, ref item) => format!("{} has {item}", name(of)),
            Self::Size(of) => format!("items in {}", name(of)),
        }
    }

    /// What a `phrase` names, if it is one on columns that `find` knows.
    pub(crate) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Self> {
        let parsers = [part::parse, elapsed::parse, hierarchy::parse, set::parse];
        let parse = |phrase| parsers.iter().find_map(|parse| parse(phrase, find));
        parse(phrase).or_else(|| parse(phrase.strip_prefix("the ")?))
    }

    /// Whether `text` has the form of such a phrase, whatever its columns.
    pub(crate) fn resembles(text: &str) -> bool {
        [" of ", " from ", " between ", " has ", " in "].iter().any(|word| text.contains(word))
    }

    /// The attribute that it defines under `name`.
    pub(crate) fn attribute(&self, name: &str) -> Attribute {
        let domain = match self {
            Self::Part(part, _) => part.domain(),
            Self::Elapsed(..) | Self::Size(_) => Domain::Numeric,
            Self::Group(.., groups) => Domain::Nominal(groups.clone()),
            Self::Has(..) => Domain::logical(),
        };
        let structure = matches!(domain, Domain::Ordinal(_)).then_some(Structure::Cycle);
        Attribute {
            reading: Reading { structure, ..Reading::default() },
            ..Attribute::new(name, domain)
        }
    }

    /// Says what is wrong with it, if it does not fit `schema`.
    pub(super) fn check(&self, schema: &Schema) -> Result<(), String> {
        for id in self.attributes() {
            let domain = schema.known_domain(id)?;
            let (fits, needed) = match self {
                Self::Part(part, _) => (part.is_in(domain), "dates"),
                Self::Elapsed(..) => (*domain == Domain::Date, "dates"),
                Self::Group(level, ..) => {
                    (level.is_in(schema.attribute(id)), "labels with that level")
                }
                Self::Has(..) | Self::Size(_) => {
                    (schema.attribute(id).separator().is_some(), "sets")
                }
            };
            if !fits || schema.definition(id).is_some() {
                return Err(format!("{:?} is not a column of {needed}", schema.attribute(id).name));
            }
        }
        Ok(())
    }

    pub(super) fn evaluate(&self, source: &impl Source, out: &mut [f64]) {
        match *self {
            Self::Part(part, of) => {
                out.iter_mut().zip(&*source.cells(of)).for_each(|(out, &at)| *out = part.of(at));
            }
            Self::Elapsed(unit, from, to) => {
                let (from, to) = (source.cells(from), source.cells(to));
                for (out, (&from, &to)) in out.iter_mut().zip(from.iter().zip(&*to)) {
                    *out = unit.between(from, to);
                }
            }
            Self::Group(level, of, ref groups) => {
                let column = source.schema().attribute(of);
                let places: HashMap<_, _> =
                    groups.iter().map(|g| plain(column, g)).zip(0..).collect();
                let grouping = level.grouping(column);
                by_label(source, of, f64::NAN, out, |label| {
                    places.get(&plain(column, &grouping(label))).map_or(-1.0, |&p: &u32| p.into())
                });
            }
            Self::Has(of, ref item) => {
                let column = source.schema().attribute(of);
                by_label(source, of, 0.0, out, |label| set::has(column, label, item).into());
            }
            Self::Size(of) => {
                let column = source.schema().attribute(of);
                by_label(source, of, 0.0, out, |label| set::size(column, label) as f64);
            }
        }
    }

    /// The form in which the groups and the items of `column` are compared: with plain typography,
    /// and in lower case if its letter case does not matter.
    pub fn plain(column: &Attribute, text: &str) -> String {
        plain(column, text)
    }

    /// Adds the groups that its column has in `schema`, if it is a group. Known ones keep their places.
    pub fn cover(&mut self, schema: &Schema) {
        if let Self::Group(level, of, groups) = self
            && of.index() < schema.len()
        {
            *groups = level.groups(schema.attribute(*of), groups);
        }
    }
}

fn plain(column: &Attribute, text: &str) -> String {
    let mut text = if text.is_ascii() { text.to_owned() } else { Reading::typed(text) };
    if column.reading.any_case {
        text.make_ascii_lowercase();
    }
    text
}

/// Writes the `value` of each row's label, which is worked out once for each label.
fn by_label(
    source: &impl Source,
    of: AttributeId,
    missing: f64,
    out: &mut [f64],
    value: impl Fn(&str) -> f64,
) {
    let mut known = HashMap::<u64, f64>::new();
    for (out, &cell) in out.iter_mut().zip(&*source.cells(of)) {
        let first = || source.label(of, cell).map_or(missing, &value);
        *out = *known.entry(cell.to_bits()).or_insert_with(first);
    }
}

/// Each way to cut `text` in two at `joint`, since a column's name may hold that too.
fn halves<'a>(text: &'a str, joint: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    /// No name holds it so often, and each try reads the whole text.
    const MOST: usize = 16;
    text.match_indices(joint)
        .take(MOST)
        .map(move |(at, _)| (&text[..at], &text[at + joint.len()..]))
}

impl Schema {
    /// Whether the hour or another part of a column is taken, though it has no declared zone.
    pub fn needs_local_time(&self, id: AttributeId) -> bool {
        let mut derived = self.definitions().filter_map(|(_, definition)| definition.derived());
        let Attribute { domain, reading, .. } = self.attribute(id);
        (*domain == Domain::Date && reading.utc_offset.is_none())
            && derived.any(|derived| matches!(derived, Derived::Part(_, of) if *of == id))
    }

    /// What an attribute is, if it is derived and goes by the phrase that says so. It then needs no
    /// line of its own.
    pub fn inline(&self, id: AttributeId) -> Option<&Derived> {
        let derived = self.definition(id)?.derived()?;
        (derived.name(self) == self.attribute(id).name).then_some(derived)
    }
}
