//! Which conditions the models of different folds share.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mofn_core::{AttributeId, Definition, Model, Relation, Schema, Selector, Test};
use serde::Serialize;

/// A condition that the models of some folds share, whether in a rule or as an item of a count.
///
/// One fold may describe a class and the next its complement, so a condition and its opposite count
/// as one, whatever each does with missing cells.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recurrence {
    /// Its commonest wording. A threshold that moves is given as its span: `[age > 54 to 57]`.
    pub condition: String,
    /// How many folds' models have it.
    pub folds: usize,
}

/// How a condition divides the rows, in terms that mean the same in every fold.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Division {
    /// At some threshold of this column or formula.
    Threshold(String),
    /// Into these labels of a column, and the others.
    Labels(String, Vec<String>),
    /// By comparing two columns, for equality or for order.
    Comparison(BTreeSet<String>, bool),
}

/// One use of a condition.
struct Sighting {
    fold: usize,
    /// Its text up to the threshold or the closing bracket.
    wording: String,
    threshold: Option<(f64, String)>,
}

impl Recurrence {
    /// The conditions of `models`, the most recurrent first.
    pub(super) fn among<'m>(models: impl Iterator<Item = &'m Model>) -> Vec<Self> {
        let mut seen = BTreeMap::<Division, Vec<Sighting>>::new();
        for (fold, model) in models.enumerate() {
            let schema = model.schema();
            let items = schema.definitions().flat_map(|(_, definition)| definition.selectors());
            for selector in model.list().selectors().chain(items) {
                if let Some((division, sightings)) = sightings(schema, selector, fold) {
                    seen.entry(division).or_default().extend(sightings);
                }
            }
        }
        let mut all: Vec<Self> = seen.values().map(|sightings| Self::new(sightings)).collect();
        all.sort_by_key(|recurrence| Reverse(recurrence.folds));
        all
    }

    fn new(sightings: &[Sighting]) -> Self {
        let mut wordings = BTreeMap::<&str, usize>::new();
        sightings.iter().for_each(|seen| *wordings.entry(&seen.wording).or_default() += 1);
        let commonest = wordings.into_iter().min_by_key(|&(_, uses)| Reverse(uses));
        let mut thresholds: Vec<_> = sightings.iter().flat_map(|seen| &seen.threshold).collect();
        thresholds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let span = match thresholds[..] {
            [least, .., most] if least.0 < most.0 => format!(" {} to {}", least.1, most.1),
            [only, ..] => format!(" {}", only.1),
            [] => String::new(),
        };
        let folds: BTreeSet<usize> = sightings.iter().map(|seen| seen.fold).collect();
        Self {
            condition: format!("{}{span}]", commonest.unwrap_or_default().0),
            folds: folds.len(),
        }
    }
}

/// How `selector` divides the rows, and a sighting for it or for each end of its range.
fn sightings(
    schema: &Schema,
    selector: &Selector,
    fold: usize,
) -> Option<(Division, Vec<Sighting>)> {
    let (id, test) = (selector.attribute, &selector.test);
    let name = formula(schema, id)?;
    let (division, wording) = match (test, schema.domain(id).labels()) {
        (&Test::Range { lower, upper }, None) => {
            let ends = [(lower, '>'), (upper, '<')].into_iter().filter_map(|(end, sign)| {
                let end = end?;
                let wording = format!("[{name} {sign}{}", if end.inclusive { "=" } else { "" });
                Some(Sighting {
                    fold,
                    wording,
                    threshold: Some((end.value, schema.value_text(id, end.value))),
                })
            });
            return Some((Division::Threshold(name.clone()), ends.collect()));
        }
        (&Test::Compare(relation, other), _) => {
            let other = formula(schema, other)?;
            let wording = format!("[{name} {} {other}", relation.symbol());
            let equality = matches!(relation, Relation::Equal | Relation::NotEqual);
            (Division::Comparison([name, other].into(), equality), wording)
        }
        (_, labels) => {
            let labels = labels.unwrap_or_default().iter().enumerate();
            let sides = [true, false].map(|wanted| {
                let side = labels.clone().filter(|(code, _)| test.admits(*code as f64) == wanted);
                side.map(|(_, label)| label).collect::<Vec<_>>()
            });
            let smaller =
                sides.into_iter().min_by_key(|side| (side.len(), side.first().copied()))?;
            let missing = selector.missing && smaller.is_empty();
            let text = schema.selector_text(&Selector { missing, ..selector.clone() });
            let wording = text[..text.len() - 1].replacen(&schema.name_text(id), &name, 1);
            (Division::Labels(name, smaller.into_iter().cloned().collect()), wording)
        }
    };
    Some((division, vec![Sighting { fold, wording, threshold: None }]))
}

/// A column's name or an arithmetic formula. Other invented attributes have names that mean nothing
/// in another fold, so only their items are followed.
fn formula(schema: &Schema, id: AttributeId) -> Option<String> {
    match schema.definition(id) {
        None => Some(schema.name_text(id)),
        Some(&Definition::Arithmetic(left, operation, right)) => {
            let (left, right) = (formula(schema, left)?, formula(schema, right)?);
            Some(format!("({left} {} {right})", operation.symbol()))
        }
        Some(_) => None,
    }
}
