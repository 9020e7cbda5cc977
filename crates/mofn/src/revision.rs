//! What revising an expert's rules changed.

use std::fmt;

use mofn_core::language::{label_text, percent_text};
use mofn_core::{Definition, Model, Rule, Schema, Selector};
use serde::Serialize;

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
}

impl Revision {
    /// Compares two models that have been counted on the same rows.
    pub(crate) fn between(given: &Model, revised: &Model) -> Self {
        let mut changes = Vec::new();
        let (old, new) = (given.schema(), revised.schema());
        for (id, definition) in new.definitions() {
            let earlier = old.find(&new.attribute(id).name).and_then(|id| old.definition(id));
            if let (Some(Definition::Count(before)), Definition::Count(after)) =
                (earlier, definition)
            {
                let edits = edits(&texts(old, before), &texts(new, after));
                changes
                    .extend(edits.into_iter().map(|edit| format!("{}: {edit}", new.name_text(id))));
            }
        }

        let described = |model: &Model, rule: &Rule| {
            (
                label_text(model.target().label(rule.class)).into_owned(),
                texts(model.schema(), &rule.selectors),
            )
        };
        let mut unmatched: Vec<_> = (1..)
            .zip(given.rules())
            .map(|(number, rule)| (number, described(given, rule)))
            .collect();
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
            unmatched
                .iter()
                .map(|(number, rule)| format!("dropped rule {number}: {}", whole(rule))),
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
        let [accuracy_before, accuracy_after] =
            [given, revised].map(|model| model.summary().accuracy.unwrap_or(0.0));
        Self { changes, accuracy_before, accuracy_after }
    }
}

/// A selector as it is printed, which compares across models.
#[derive(Clone)]
struct Text {
    attribute: String,
    text: String,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        // Two models may list the same labels in different orders.
        let words = |text: &Self| {
            let mut words: Vec<String> =
                text.text.split([' ', ',', ']']).map(str::to_owned).collect();
            words.sort_unstable();
            words
        };
        words(self) == words(other)
    }
}

fn texts(schema: &Schema, selectors: &[Selector]) -> Vec<Text> {
    selectors
        .iter()
        .map(|s| Text { attribute: schema.name_text(s.attribute), text: schema.selector_text(s) })
        .collect()
}

fn edits(before: &[Text], after: &[Text]) -> Vec<String> {
    let mut added: Vec<&Text> = after.iter().filter(|new| !before.contains(new)).collect();
    let mut edits = Vec::new();
    for old in before.iter().filter(|old| !after.contains(old)) {
        edits.push(match added.iter().position(|new| new.attribute == old.attribute) {
            Some(place) => format!("changed {} to {}", old.text, added.remove(place).text),
            None => format!("dropped {}", old.text),
        });
    }
    edits.extend(added.into_iter().map(|new| format!("added {}", new.text)));
    edits
}

/// Comment lines, so that it can follow the rules in a file.
impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.accuracy_before, self.accuracy_after].map(percent_text);
        if self.changes.is_empty() {
            return writeln!(
                f,
                "# No change pays: the given rules stand, {before} right on these rows."
            );
        }
        writeln!(
            f,
            "# Changes to the given rules, which take them from {before} to {after} right on these rows:"
        )?;
        self.changes.iter().try_for_each(|change| writeln!(f, "#   {change}"))
    }
}
