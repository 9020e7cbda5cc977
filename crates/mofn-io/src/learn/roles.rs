//! What each column is for, from the caller's options.

use std::collections::HashSet;

use mofn_core::{Attribute, Direction, Hint, Message};

use super::knowledge;
use crate::cell::trim;
use crate::error::{hinted, quote};
use crate::{Columns, Error, Source};

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Target,
    Weight,
    Frequency,
    Group,
    Time,
    Ignored,
}

/// The type that the caller gave a column.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Given {
    Nominal,
    Numeric,
    Date,
    Time,
    Ordinal(Vec<String>),
}

/// What the caller said of one column.
#[derive(Clone, Debug)]
pub(super) struct ColumnOptions {
    pub(super) role: Role,
    pub(super) given: Option<Given>,
    pub(super) any_case: bool,
    /// Its declarations, from a file of knowledge and from rules to be revised.
    pub(super) declared: Vec<Attribute>,
    pub(super) direction: Option<Direction>,
}

/// The options for each column of `source`. Exactly one is the target.
pub(super) fn chosen(source: &Source, columns: &Columns) -> Result<Vec<ColumnOptions>, Error> {
    let fields = &source.opened.fields;
    let mut chosen = vec![
        ColumnOptions {
            role: Role::Input,
            given: None,
            any_case: false,
            declared: Vec::new(),
            direction: None
        };
        fields.len()
    ];
    let clash = |place: usize, a, b| {
        let named = format!("column {} is named by both ", quote(&fields[place].name));
        Error::options(Message::from(named) + Hint::new(a) + " and " + Hint::new(b))
    };

    let declared = columns.knowledge.target.as_ref().map(|target| &target.name);
    if let Some((named, declared)) = columns.target.as_ref().zip(declared)
        && source.find(named).ok() != source.find(declared).ok()
    {
        let [named, declared] = [named, declared].map(|name| quote(name));
        return Err(Error::options(format!(
            "the target is {named}, but {declared} is declared to be"
        )));
    }
    let target = columns.target.as_ref().or(declared).cloned();

    let mut claimed_by = vec![""; fields.len()];
    for (option, role, names) in [
        ("target", Role::Target, target.as_slice()),
        ("weight", Role::Weight, columns.weight.as_slice()),
        ("frequency", Role::Frequency, columns.frequency.as_slice()),
        ("group", Role::Group, columns.group.as_slice()),
        ("time", Role::Time, columns.time.as_slice()),
        ("ignore", Role::Ignored, &columns.ignore),
    ] {
        for place in source.find_all(option, names)? {
            match chosen[place].role {
                Role::Input => (chosen[place].role, claimed_by[place]) = (role, option),
                Role::Weight | Role::Frequency | Role::Group | Role::Time | Role::Ignored
                    if role == Role::Ignored => {}
                _ => return Err(clash(place, claimed_by[place], option)),
            }
        }
    }
    if target.is_none() {
        let free = |&place: &usize| chosen[place].role == Role::Input && !fields[place].unnamed;
        let last = (0..fields.len())
            .rfind(free)
            .ok_or_else(|| Error::options("no column is left to be the target"))?;
        chosen[last].role = Role::Target;
    }

    let scales = columns.ordinal.iter().map(|(name, labels)| {
        let labels = labels.iter().map(|label| trim(label).to_owned()).collect();
        ("ordinal", Given::Ordinal(labels), std::slice::from_ref(name))
    });
    for (name, labels) in &columns.ordinal {
        let distinct: HashSet<&str> =
            labels.iter().map(|label| trim(label)).filter(|label| !label.is_empty()).collect();
        if distinct.len() < labels.len() {
            return Err(Error::options(
                hinted("{ordinal}: the scale of ") + quote(name) + " has a blank or repeated label",
            ));
        }
    }
    let types = [
        ("nominal", Given::Nominal, &columns.nominal[..]),
        ("numeric", Given::Numeric, &columns.numeric),
    ];
    let mut typed = vec![""; fields.len()];
    for (option, given, names) in types.into_iter().chain(scales) {
        for place in source.find_all(option, names)? {
            if chosen[place].given.replace(given.clone()).is_some_and(|earlier| earlier != given) {
                return Err(clash(place, typed[place], option));
            }
            let problem = match chosen[place].role {
                Role::Target if given == Given::Numeric => {
                    "is the target, whose values are classes"
                }
                Role::Weight | Role::Frequency if given != Given::Numeric => "holds weights",
                _ => "",
            };
            if !problem.is_empty() {
                let name = quote(&fields[place].name);
                return Err(Error::options(
                    Message::from(format!("column {name} {problem}, so it cannot be "))
                        + Hint::new(option),
                ));
            }
            typed[place] = option;
        }
    }
    source
        .find_all("any-case", &columns.any_case)?
        .into_iter()
        .for_each(|place| chosen[place].any_case = true);
    knowledge::add(source, columns, &mut chosen)?;
    Ok(chosen)
}
