//! Attributes, their domains, and the target.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Error, Knowledge, Matcher, Nearest, Reading};

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The identifier of the one at `index`.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place, counted from 0.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

identifier! {
    /// An attribute's place in a [`Schema`](crate::Schema).
    AttributeId
}
identifier! {
    /// A class's place among the labels of a [`Target`].
    ClassId
}

/// The values that an attribute takes. Every cell is held as an `f64`, and NaN is missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Labels with no order. A cell is a label's index.
    Nominal(Vec<String>),
    /// Labels from lowest to highest. A cell is a label's index.
    Ordinal(Vec<String>),
    /// Finite numbers.
    Numeric,
    /// Dates and times, with no time zone. A cell is the seconds since 1970-01-01 00:00.
    Date,
    /// Times of day. A cell is the seconds since midnight.
    Time,
    /// The whole numbers from 0 to this one: the domain of a counting attribute.
    Count(u32),
}

impl Domain {
    /// The domain of an attribute that holds or does not: `false` is 0 and `true` is 1.
    pub fn logical() -> Self {
        Self::Nominal(vec!["false".to_owned(), "true".to_owned()])
    }

    /// The labels of a nominal or ordinal domain.
    pub fn labels(&self) -> Option<&[String]> {
        match self {
            Self::Nominal(labels) | Self::Ordinal(labels) => Some(labels),
            _ => None,
        }
    }

    /// How many values a discrete domain has; `None` for numbers and dates.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Count(items) => Some(*items as usize + 1),
            _ => self.labels().map(<[String]>::len),
        }
    }

    /// Whether ranges make sense on it.
    pub fn is_ordered(&self) -> bool {
        !matches!(self, Self::Nominal(_))
    }

    /// Whether arithmetic makes sense on it.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Numeric | Self::Count(_))
    }

    /// Whether its cells are dates or times of day, in seconds.
    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Time)
    }

    /// The word for this kind of domain.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Nominal(_) => "nominal",
            Self::Ordinal(_) => "ordinal",
            Self::Numeric => "numeric",
            Self::Date => "date",
            Self::Time => "time",
            Self::Count(_) => "count",
        }
    }
}

/// A named dimension of the representation space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The column's name, or the name given to a constructed attribute.
    pub name: String,
    /// Its values.
    pub domain: Domain,
    /// How its cells are read from text.
    pub reading: Reading,
    /// What its user has declared about it.
    pub knowledge: Knowledge,
}

impl Attribute {
    /// An attribute whose cells are read in the plain way.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self {
            name: name.into(),
            domain,
            reading: Reading::default(),
            knowledge: Knowledge::default(),
        }
    }

    /// A numeric attribute.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self::new(name, Domain::Numeric)
    }

    /// A nominal attribute with these labels.
    pub fn nominal(name: impl Into<String>, labels: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(name, Domain::Nominal(labels.into_iter().map(Into::into).collect()))
    }

    /// The place of the label that `label` spells.
    pub fn place_of(&self, label: &str) -> Option<usize> {
        place_of(label, self.domain.labels()?, &self.reading)
    }

    /// Its labels, ready to be looked up many times.
    pub fn matcher(&self) -> Matcher {
        Matcher::new(self.domain.labels().unwrap_or_default(), &self.reading)
    }

    /// Lists those of `labels` that none of its own is a spelling of, if it is nominal.
    pub(crate) fn add_labels(&mut self, labels: &[String]) {
        let matcher = self.matcher();
        let Domain::Nominal(own) = &mut self.domain else { return };
        // A word that is read as missing must not become a label.
        let missing = self.reading.missing_labels(own);
        let mut keys: HashSet<String> = missing.iter().map(|word| self.reading.key(word)).collect();
        let is_new = |label: &&String| {
            matcher.place(label).is_none() && keys.insert(self.reading.key(label))
        };
        own.extend(labels.iter().filter(is_new).cloned());
    }

    /// The error for a column of this attribute where a model needs one like `needed`.
    pub(crate) fn mismatch(&self, needed: &Self) -> Error {
        let (found, needed) = (self.domain.kind(), needed.domain.kind());
        let otherwise = if found == needed { "with other labels" } else { "" };
        Error::column(
            &self.name,
            format!("is {found}, but the model reads it as {needed} {otherwise}").trim_end(),
        )
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_knowledge()?;
        if self.reading.structure.as_ref().is_some_and(|structure| !structure.suits(&self.domain)) {
            return Err(Error::column(&self.name, "has a structure that does not suit its type"));
        }
        check_distinct(&self.name, self.domain.labels().unwrap_or_default(), &self.reading)
    }
}

/// The column to predict, and its classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The column's name.
    pub name: String,
    /// The label of each class.
    pub classes: Vec<String>,
    /// How its cells are read from text.
    #[serde(default, skip_serializing_if = "Reading::is_plain")]
    pub reading: Reading,
}

impl Target {
    /// A target whose cells are read in the plain way.
    pub fn new(name: impl Into<String>, classes: impl IntoIterator<Item: Into<String>>) -> Self {
        let classes = classes.into_iter().map(Into::into).collect();
        Self { name: name.into(), classes, reading: Reading::default() }
    }

    /// Every class, in the order of the labels.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ClassId> + Clone + use<> {
        (0..self.classes.len()).map(ClassId::new)
    }

    /// A class's label; empty for a class of another target.
    pub fn label(&self, class: ClassId) -> &str {
        self.classes.get(class.index()).map_or("", String::as_str)
    }

    /// The class that `label` spells.
    pub fn class(&self, label: &str) -> Result<ClassId, Error> {
        let found = place_of(label, &self.classes, &self.reading);
        found.map(ClassId::new).ok_or_else(|| Error::NoSuchClass {
            name: label.to_owned(),
            nearest: Nearest::among(label, self.classes.iter().map(String::as_str)),
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_limit("classes", self.classes.len(), crate::limits::CLASSES)?;
        check_distinct(&self.name, &self.classes, &self.reading)
    }
}

fn place_of(label: &str, labels: &[String], reading: &Reading) -> Option<usize> {
    let same = labels.iter().position(|known| known == label);
    same.or_else(|| Matcher::new(labels, reading).place(label))
}

fn check_distinct(name: &str, labels: &[String], reading: &Reading) -> Result<(), Error> {
    let mut seen = HashSet::with_capacity(labels.len());
    match labels.iter().find(|label| !seen.insert(reading.key(label))) {
        Some(label) => Err(Error::column(name, format!("lists the label {label:?} twice"))),
        None => Ok(()),
    }
}
