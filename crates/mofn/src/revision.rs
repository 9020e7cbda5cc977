//! What revising an expert's rules changed.

use std::fmt;

use mofn_core::language::{label_text, percent_text};
use mofn_core::{Error, Examples, Item, Model, Rule, Schema, Selector, Term, Test};
use serde::Serialize;

use crate::Evaluation;
use crate::guideline::sought_class;

/// How a revised model differs from the one that it started from, and what that gained.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Revision {
    /// Each change, in words.
    pub changes: Vec<String>,
    /// The share of the training rows that the given rules get right.
    pub accuracy_before: f64,
    /// The share that the revised rules get right.
    pub accuracy_after: f64,
    /// The AUC on those rows, before and after.
    pub auc: Option<[f64; 2]>,
    /// With two classes, the one that the given rules look for.
    pub class: Option<String>,
    /// The share of the rows of that class that are found, before and after.
    pub sensitivity: Option<[f64; 2]>,
    /// The share of the other rows that are left alone, before and after.
    pub specificity: Option<[f64; 2]>,
}

impl Revision {
    /// Compares two models that have been counted on `examples`.
    pub(crate) fn between(
        given: &Model,
        revised: &Model,
        examples: &Examples,
    ) -> Result<Self, Error> {
        let before = Evaluation::new(given, examples)?.metrics;
        let after = Evaluation::new(revised, examples)?.metrics;
        let recall = |class: usize| {
            let label = given.target().classes.get(class)?;
            let of = |model: &Model, metrics: &crate::Metrics| {
                metrics.classes.get(model.target().class(label).ok()?.index())?.recall
            };
            Some([of(given, &before)?, of(revised, &after)?])
        };
        let class = sought_class(given);
        Ok(Self {
            changes: changes(given, revised),
            accuracy_before: before.accuracy,
            accuracy_after: after.accuracy,
            auc: before.auc.zip(after.auc).map(Into::into),
            class: class.map(|class| given.target().label(class).to_owned()),
            sensitivity: class.and_then(|class| recall(class.index())),
            specificity: class.and_then(|class| recall(1 - class.index())),
        })
    }
}

/// Each change, in words.
pub(crate) fn changes(given: &Model, revised: &Model) -> Vec<String> {
    [score_changes(given, revised), rule_changes(given, revised)].concat()
}

/// The changes to the items of each count or score that both models have.
fn score_changes(given: &Model, revised: &Model) -> Vec<String> {
    let (old, new, mut changes) = (given.schema(), revised.schema(), Vec::new());
    for (id, definition) in new.definitions() {
        let Some(earlier) = old.find(&new.attribute(id).name).and_then(|id| old.definition(id))
        else {
            continue;
        };
        let Some((before, after)) = earlier.items().zip(definition.items()) else { continue };
        let with_points = earlier.kind() != "count" || definition.kind() != "count";
        let texts = |schema: &Schema, items: &[Item]| -> Vec<Text> {
            items.iter().map(|item| Text::of_item(schema, item, with_points)).collect()
        };
        let edits = edits(&texts(old, &before), &texts(new, &after));
        changes.extend(edits.into_iter().map(|edit| format!("{}: {edit}", new.name_text(id))));
    }
    changes
}

fn rule_changes(given: &Model, revised: &Model) -> Vec<String> {
    let mut changes = Vec::new();
    let described = |model: &Model, rule: &Rule| {
        (
            label_text(model.target().label(rule.class)).into_owned(),
            texts(model.schema(), &rule.selectors),
        )
    };
    let mut unmatched: Vec<_> =
        (1..).zip(given.rules()).map(|(number, rule)| (number, described(given, rule))).collect();
    let mut rules: Vec<_> =
        revised.rules().iter().map(|rule| (None, described(revised, rule))).collect();
    // Unchanged rules are paired off first, so that a new one is not taken for an edit of them.
    for exact in [true, false] {
        for (source, (class, selectors)) in rules.iter_mut().filter(|rule| rule.0.is_none()) {
            let shared = |earlier: &[Text]| {
                earlier
                    .iter()
                    .filter(|e| selectors.iter().any(|s| s.attribute == e.attribute))
                    .count()
            };
            let alike = unmatched.iter().enumerate().filter(|(_, (_, (c, earlier)))| {
                c == class
                    && if exact {
                        earlier == selectors
                    } else {
                        2 * shared(earlier) >= earlier.len()
                    }
            });
            if let Some((place, _)) =
                alike.min_by_key(|(_, (_, (_, earlier)))| std::cmp::Reverse(shared(earlier)))
            {
                let (number, (_, earlier)) = unmatched.remove(place);
                changes.extend(
                    edits(&earlier, selectors)
                        .into_iter()
                        .map(|edit| format!("rule {number}: {edit}")),
                );
                *source = Some(number);
            }
        }
    }
    let whole = |(class, selectors): &(String, Vec<Text>)| {
        format!(
            "{class} if {}",
            selectors.iter().map(|s| s.text.as_str()).collect::<Vec<_>>().join(" & ")
        )
    };
    changes.extend(
        unmatched.iter().map(|(number, rule)| format!("dropped rule {number}: {}", whole(rule))),
    );
    changes.extend(
        rules
            .iter()
            .filter(|rule| rule.0.is_none())
            .map(|rule| format!("added a rule: {}", whole(&rule.1))),
    );
    if !rules.iter().filter_map(|rule| rule.0).is_sorted() {
        changes.push("changed the order of the rules".to_owned());
    }
    let [before, after] =
        [given, revised].map(|model| label_text(model.target().label(model.list().otherwise)));
    if before != after {
        changes.push(format!("otherwise: changed {before} to {after}"));
    }
    changes
}

/// A selector or an item in words, which compare across models.
#[derive(Clone)]
struct Text {
    attribute: String,
    text: String,
    /// The text with its labels sorted, since two models may list them in different orders.
    key: String,
    /// What it speaks for.
    leaning: Option<(Leaning, bool)>,
}

/// The values that a selector takes. With `false` beside it, they are spoken against.
#[derive(Clone, PartialEq)]
enum Leaning {
    High,
    Labels(Vec<String>),
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Text {
    fn of(schema: &Schema, selector: &Selector) -> Self {
        let (id, text) = (selector.attribute, schema.selector_text(selector));
        let (attribute, mut key) = (schema.name_text(id), text.clone());
        let leaning = match &selector.test {
            Test::In(values) | Test::NotIn(values) => {
                let mut labels =
                    Vec::from_iter(values.iter().map(|&v| schema.value_text(id, v.into())));
                labels.sort_unstable();
                let listed = matches!(selector.test, Test::In(_));
                key = format!("{:?}", (&attribute, listed, &labels, selector.missing));
                Some((Leaning::Labels(labels), listed))
            }
            Test::Range { lower, upper } if lower.is_none() || upper.is_none() => {
                Some((Leaning::High, lower.is_some()))
            }
            _ => None,
        };
        Self { attribute, text, key, leaning }
    }

    fn of_item(schema: &Schema, item: &Item, with_points: bool) -> Self {
        let parts = item.term.conjunctions().into_iter().flatten();
        let parts: Vec<Self> = parts.map(|selector| Self::of(schema, &selector)).collect();
        let is_single = parts.len() == 1 || matches!(item.term, Term::Steps(_));
        let first = parts.first();
        let leaning = first.filter(|_| is_single).and_then(|part| part.leaning.clone());
        Self {
            attribute: first.map(|part| part.attribute.clone()).unwrap_or_default(),
            text: if with_points { schema.item_text(item) } else { schema.term_text(&item.term) },
            key: format!(
                "{} {:?}",
                item.points,
                Vec::from_iter(parts.iter().map(|part| &part.key))
            ),
            leaning: leaning.map(|(values, speaks_for)| (values, speaks_for == (item.points >= 0))),
        }
    }

    /// Whether `other`, on the same attribute, speaks for the opposite values.
    fn opposes(&self, other: &Self) -> bool {
        match (&self.leaning, &other.leaning) {
            (Some((ours, a)), Some((theirs, b))) if ours == theirs => a != b,
            (Some((Leaning::Labels(ours), a)), Some((Leaning::Labels(theirs), b))) => {
                a == b && ours.iter().all(|label| !theirs.contains(label))
            }
            _ => false,
        }
    }
}

fn texts(schema: &Schema, selectors: &[Selector]) -> Vec<Text> {
    selectors.iter().map(|selector| Text::of(schema, selector)).collect()
}

fn edits(before: &[Text], after: &[Text]) -> Vec<String> {
    let mut added: Vec<&Text> = after.iter().filter(|new| !before.contains(new)).collect();
    let mut edits = Vec::new();
    for old in before.iter().filter(|old| !after.contains(old)) {
        let alike = (0..added.len()).filter(|&place| added[place].attribute == old.attribute);
        edits.push(
            match alike.min_by_key(|&place| old.opposes(added[place])).map(|p| added.remove(p)) {
                Some(new) if old.opposes(new) => {
                    format!("turned {} round, to {}", old.text, new.text)
                }
                Some(new) => format!("changed {} to {}", old.text, new.text),
                None => format!("dropped {}", old.text),
            },
        );
    }
    edits.extend(added.into_iter().map(|new| format!("added {}", new.text)));
    edits
}

/// Comment lines, so that it can follow the rules in a file.
impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.accuracy_before, self.accuracy_after].map(percent_text);
        let [auc, sensitivity, specificity] = [self.auc, self.sensitivity, self.specificity];
        let class = self.class.as_deref().map(label_text).unwrap_or_default();
        let figures = [
            ("AUC".to_owned(), auc.map(|auc| auc.map(|auc| format!("{auc:.3}")))),
            (format!("sensitivity for {class}"), sensitivity.map(|both| both.map(percent_text))),
            ("specificity".to_owned(), specificity.map(|both| both.map(percent_text))),
        ];
        let figure = |(name, both): (String, Option<[String; 2]>)| match both? {
            [_, after] if self.changes.is_empty() => Some(format!("{name} {after}")),
            [before, after] => Some(format!("{name} from {before} to {after}")),
        };
        let figures: Vec<_> = figures.into_iter().filter_map(figure).collect();
        if self.changes.is_empty() {
            writeln!(f, "# No change pays: the given rules stand, {before} right on these rows.")?;
        } else {
            writeln!(
                f,
                "# Changes to the given rules, which take them from {before} to {after} right on these rows:"
            )?;
        }
        self.changes.iter().try_for_each(|change| writeln!(f, "#   {change}"))?;
        if figures.is_empty() {
            Ok(())
        } else {
            writeln!(f, "# On these rows: {}.", figures.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_told_by_meaning() {
        let model = |rule: &str, items: &str| {
            let columns = "y: target\na, b, d: numeric\nc: nominal";
            Model::from_rules(&format!(
                "y = p if {rule}\notherwise q\ns = points: {items}\n{columns}"
            ))
            .unwrap()
        };
        let given = model("[30 < a <= 40] & [c = x, y] & [s >= 2]", "+1 [b > 1], +2 [d > 5]");
        let revised = model("[30 <= a < 40] & [s >= 2] & [c = y, x]", "+3 [d > 5], -1 [b > 2]");
        assert_eq!(
            rule_changes(&given, &revised),
            ["rule 1: changed [30 < a <= 40] to [30 <= a < 40]"]
        );
        assert_eq!(
            score_changes(&given, &revised),
            ["s: turned +1 [b > 1] round, to -1 [b > 2]", "s: changed +2 [d > 5] to +3 [d > 5]"]
        );
    }
}
