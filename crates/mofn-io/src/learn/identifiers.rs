//! Columns that say who or which a row is. A rule on one would not hold for new rows.

use foldhash::HashMap;
use mofn_core::{Column, Domain};

use crate::block::{Declared, Field};
use crate::cell::number;
use crate::gather::Labels;

/// Below this many rows or values, chance alone could make a column look like an identifier.
pub(super) const ENOUGH: usize = 20;
/// The share of a text column's cells that must be distinct for it to identify under any name.
pub(super) const DISTINCT: f64 = 0.9;
/// A value with more rows than this, on average, is a category with a rate of its own.
const FEW_ROWS: usize = 30;
/// The words that make a name an identifier's, at its start or its end.
const MARKS: &[&str] = &["id", "uuid", "guid", "mrn", "ssn", "identifier"];
/// Whole names for what a person is called, or is reached by.
const PERSONAL: &[&str] = &[
    "name",
    "fullname",
    "firstname",
    "lastname",
    "surname",
    "email",
    "emailaddress",
    "address",
    "phone",
];
/// What identifiers identify. Joined to `id`, these are told from `acid`, `paid` and `humid`.
const ENTITIES: &[&str] = &[
    "account",
    "case",
    "client",
    "cust",
    "customer",
    "device",
    "employee",
    "encounter",
    "household",
    "member",
    "order",
    "participant",
    "pat",
    "patient",
    "person",
    "pt",
    "record",
    "respondent",
    "session",
    "student",
    "subj",
    "subject",
    "usubj",
    "user",
];
/// What may follow an entity in a name.
const ENDINGS: &[&str] = &["", "id", "no", "nr", "nbr", "num", "number", "code", "key", "name"];
/// Last words that identify unless the cells are small numbers: `visit_no` counts a patient's visits.
const NUMBERINGS: &[&str] = &["key", "no", "nr", "nbr", "num", "number"];
/// First or last words of measurements that a table may have one row for, in order.
const AXES: &[&str] = &["age", "year"];
/// Last words that identify where every cell differs.
const WEAK_MARKS: &[&str] = &["key", "no", "nr"];
/// Whole names of that kind. `index` and `number` end the names of measurements too.
const WEAK_NAMES: &[&str] = &["index", "idx", "row", "number", "rownumber", "rownames", "unnamed0"];

/// The words of a name, in lower case: `PatientID` and `patient_id` have the same two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(if letter.is_alphanumeric() { letter } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn has_at_an_end(name: &str, marks: &[&str]) -> bool {
    let words = words(name);
    [words.first(), words.last()].into_iter().flatten().any(|word| marks.contains(&word.as_str()))
}

/// Whether a name is like `nhs_number` or `Hospital No.`.
pub(super) fn is_numbered(name: &str) -> bool {
    words(name).last().is_some_and(|last| NUMBERINGS.contains(&last.as_str()))
}

/// Whether a name is like `id`, `customer_id`, `PassengerId`, `caseid`, `subject`, `email` or `MRN`.
pub(super) fn is_named(name: &str) -> bool {
    let joined = words(name).concat();
    has_at_an_end(name, MARKS)
        || PERSONAL.contains(&joined.as_str())
        || ENTITIES.iter().filter_map(|e| joined.strip_prefix(e)).any(|end| ENDINGS.contains(&end))
}

/// Whether a name is like `index`, `Row No.`, `#` or `Unnamed: 0`.
fn is_weakly_named(name: &str) -> bool {
    let words = words(name);
    words.last().is_none_or(|last| WEAK_MARKS.contains(&last.as_str()))
        || WEAK_NAMES.contains(&words.concat().as_str())
        || name.starts_with("__index_level_")
}

/// Whether there are many values, with few rows for each.
fn are_thin(values: usize, rows: usize) -> bool {
    values >= ENOUGH && rows <= values * values.max(FEW_ROWS)
}

/// Whether the `labels` of so many `rows` of a column called `name` say whose each row is.
fn are_owners(name: &str, labels: &[String], rows: usize) -> bool {
    let numbers = || labels.iter().map(|label| number::read(label)?.first);
    let shape = |label: &String| label.replace(|c: char| c.is_ascii_digit(), "0");
    let alike = || labels.iter().all(|label| shape(label) == shape(&labels[0]));
    let long = || shape(&labels[0]).ends_with("0000") && alike();
    // Under any name: addresses such as `a@b.org`, and serial numbers such as `P3578`.
    let telling = || {
        labels.iter().all(|label| label.split_once('@').is_some_and(|(_, host)| host.contains('.')))
            || (labels[0].starts_with(char::is_alphabetic) && long())
    };
    are_thin(labels.len(), rows)
        && (is_named(name)
            || (is_numbered(name) && (2 * numbers().flatten().count() < labels.len() || long()))
            || (rows <= FEW_ROWS * labels.len() && telling()))
        && (numbers().any(|n| n.is_none()) || numbers().flatten().all(|n| n.fract() == 0.0))
}

/// Whether a column identifies its rows. It `leads` if it stands first, and is `alone` if it is
/// the only input.
pub(super) fn identifies(
    field: &Field,
    (domain, column): (&Domain, &Column),
    leads: bool,
    alone: bool,
) -> bool {
    let (rows, named) = (column.len(), is_named(&field.name));
    let hinted = named || (field.unnamed && leads) || is_weakly_named(&field.name);
    let filled = || column.iter().filter(|cell| !cell.is_nan());
    match domain {
        Domain::Nominal(labels) => {
            let is_text = matches!(field.declared, Declared::Text | Declared::Strings);
            let distinct = labels.len() as f64 >= DISTINCT * rows as f64 && rows >= ENOUGH;
            (is_text && (distinct || (hinted && labels.len() == rows)))
                || are_owners(&field.name, labels, filled().count())
        }
        Domain::Numeric => {
            let steps = || column.iter().zip(column.iter().skip(1));
            let runs = || steps().all(|(a, b)| a < b) || steps().all(|(a, b)| a > b);
            let counted =
                rows >= ENOUGH && !alone && (leads || runs()) && !has_at_an_end(&field.name, AXES);
            let numbered = named || is_numbered(&field.name);
            if !(hinted || counted || numbered) || filled().any(|cell| cell.fract() != 0.0) {
                return false;
            }
            let mut values: Vec<f64> = filled().collect();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            // Measurements this close together would have a repeat 99 times in 100.
            let dense = || 10.0 * (values[rows - 1] - values[0]) <= (rows as f64).powi(2);
            let consecutive = || values[rows - 1] - values[0] < rows as f64;
            let labels = || Vec::from_iter(values.iter().map(f64::to_string));
            let serial = || counted && (consecutive() || (dense() && runs()));
            (values.len() == rows && (hinted || serial()))
                || (numbered && are_owners(&field.name, &labels(), filled().count()))
        }
        _ => false,
    }
}

/// Whether a column called `name` is an identifier, some of whose values have several rows.
pub(super) fn links_rows(name: &str, Labels { labels, column, .. }: &Labels) -> bool {
    let rows = column.iter().filter(|cell| !cell.is_nan()).count();
    labels.len() < rows && are_owners(name, labels, rows)
}

/// Each row's group, numbered in the order of the labels; `None` where the cell is missing.
pub(super) fn numbered(labels: &[String], column: &Column) -> Vec<Option<u32>> {
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_unstable_by_key(|&place| &labels[place]);
    let mut numbers = vec![0; labels.len()];
    (0..).zip(order).for_each(|(number, place)| numbers[place] = number);
    column.iter().map(|cell| (!cell.is_nan()).then(|| numbers[cell as usize])).collect()
}

/// Groups in which rows that share a value of an identifier are together, and the identifiers that
/// were honoured. The finest goes first; another is passed over if it would leave too few groups.
pub(super) fn groups(mut identifiers: Vec<(&str, Labels)>) -> Option<(Vec<u32>, Vec<&str>)> {
    identifiers.sort_by_key(|(_, cells)| std::cmp::Reverse(cells.labels.len()));
    let ((name, finest), others) = identifiers.split_first()?;
    let (rows, mut spare) = (finest.column.len(), finest.labels.len() as u32..);
    let own = numbered(&finest.labels, &finest.column).into_iter();
    let mut groups: Vec<u32> = own.filter_map(|group| group.or_else(|| spare.next())).collect();
    let mut names = vec![*name];
    for (name, cells) in others {
        let mut parents: Vec<u32> = (0..spare.start).collect();
        let mut seen = HashMap::default();
        for (&group, cell) in groups.iter().zip(cells.column.iter()).filter(|(_, c)| !c.is_nan()) {
            let first = *seen.entry(cell as usize).or_insert(group);
            let (a, b) = (root(&mut parents, first), root(&mut parents, group));
            parents[a.max(b) as usize] = a.min(b);
        }
        let joined: Vec<u32> = groups.iter().map(|&group| root(&mut parents, group)).collect();
        let mut sizes = vec![0; parents.len()];
        joined.iter().for_each(|&group| sizes[group as usize] += 1);
        // No group may be larger than one of ten folds.
        if sizes.iter().all(|&size| 10 * size <= rows) {
            groups = joined;
            names.push(name);
        }
    }
    Some((groups, names))
}

fn root(parents: &mut [u32], mut group: u32) -> u32 {
    while parents[group as usize] != group {
        parents[group as usize] = parents[parents[group as usize] as usize];
        group = parents[group as usize];
    }
    group
}
