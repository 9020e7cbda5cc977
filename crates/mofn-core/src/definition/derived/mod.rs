//! Attributes that look inside the values of columns, such as the hour of a date.
//!
//! Each is named by a phrase that says what it is, so a rule can use one without defining it.

mod elapsed;
mod part;

pub use elapsed::Unit;
pub use part::Part;

use super::Source;
use crate::{Attribute, AttributeId, Domain, Reading, Schema, Structure};

/// A function of the values of one or two columns.
#[derive(Clone, Debug, PartialEq)]
pub enum Derived {
    /// `hour of paid`: a part of a date or of a time of day.
    Part(Part, AttributeId),
    /// `days from ordered to paid`: the time from one date to another.
    Elapsed(Unit, AttributeId, AttributeId),
}

/// Finds a column by its name.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<(AttributeId, &'a Attribute)>;

impl Derived {
    /// The columns that it looks at.
    pub fn attributes(&self) -> Vec<AttributeId> {
        self.clone().attributes_mut().into_iter().map(|id| *id).collect()
    }

    pub(super) fn attributes_mut(&mut self) -> Vec<&mut AttributeId> {
        match self {
            Self::Part(_, of) => vec![of],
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
        }
    }

    /// What a `phrase` names, if it is one on columns that `find` knows.
    pub(crate) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Self> {
        let phrase = phrase.strip_prefix("the ").unwrap_or(phrase);
        part::parse(phrase, find).or_else(|| elapsed::parse(phrase, find))
    }

    /// Whether `text` has the form of such a phrase, whatever its columns.
    pub(crate) fn resembles(text: &str) -> bool {
        [" of ", " from ", " between "].iter().any(|word| text.contains(word))
    }

    /// The attribute that it defines under `name`.
    pub(crate) fn attribute(&self, name: &str) -> Attribute {
        let domain = match self {
            Self::Part(part, _) => part.domain(),
            Self::Elapsed(..) => Domain::Numeric,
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
        }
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
    /// What an attribute is, if it is derived and goes by the phrase that says so. It then needs no
    /// line of its own.
    pub fn inline(&self, id: AttributeId) -> Option<&Derived> {
        let derived = self.definition(id)?.derived()?;
        (derived.name(self) == self.attribute(id).name).then_some(derived)
    }
}
