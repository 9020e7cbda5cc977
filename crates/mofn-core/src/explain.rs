//! Why each row got its class.

use std::fmt::Write;

use crate::evaluator::Words;
use crate::language::{START, label_text, rows_text};
use crate::unknowns::{Doubts, has};
use crate::{
    AttributeId, Block, Definition, Error, Evaluator, Item, Model, Schema, Selector, Table, Term,
    Test, Unknowns,
};

/// The most labels of a selector that are spelt out. Of a longer list, a row is told only its own.
const LISTED_LABELS: usize = 5;

/// Says for each row which rule decided it and, for a count or a score, which items held.
///
/// A row that a rule decides is told that rule's conditions and the counts that they rest on. A row
/// that falls to `otherwise` is told the counts of every rule, since it fell short of them all. Items
/// on missing cells are named as [unknown](Unknowns).
///
/// ```
/// use mofn_core::{Explainer, Model, Table};
///
/// let model = Model::from_rules(
///     "risk = high if [signs >= 2]
///      otherwise low
///      signs = how many of these hold: [age > 60] [bmi >= 30] [pulse > 100]
///      risk: target
///      age, bmi, pulse: numeric",
/// )?;
/// let table = Table::default()
///     .with_numeric("age", [71.0, 40.0])?
///     .with_numeric("bmi", [24.0, 22.0])?
///     .with_numeric("pulse", [110.0, 70.0])?;
/// let explained = Explainer::new(&model).explain(&table)?;
/// assert_eq!(explained.text(0), "[signs >= 2]; signs is 2 of 3: age > 60, pulse > 100");
/// assert_eq!(explained.text(1), "no rule matches; signs is 0 of 3");
/// assert_eq!(model.rule_name(explained.places()[1] as usize), "otherwise");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Explainer<'m> {
    model: &'m Model,
    unknowns: Unknowns<'m>,
    /// For each place: its conditions, and where the scores that they rest on are in `scores`.
    places: Vec<(Conjunction, Vec<usize>)>,
    scores: Vec<Score>,
}

/// A count or a score.
#[derive(Debug)]
struct Score {
    attribute: AttributeId,
    name: String,
    /// What follows its value: for a count, ` of 3`.
    out_of: String,
    /// Each item, with a level for each of its steps or else just one.
    items: Vec<Vec<Level>>,
}

#[derive(Debug)]
struct Level {
    /// `+2 for `, but nothing in a count.
    lead: String,
    conjunction: Conjunction,
}

/// Selectors with their words.
#[derive(Debug)]
struct Conjunction {
    selectors: Vec<Selector>,
    phrases: Vec<Phrase>,
}

#[derive(Debug)]
enum Phrase {
    Text(String),
    /// The words before and after the row's own label, for a selector with too many to list.
    Label(AttributeId, String, String),
}

/// The deciding rule of each row of a table, and the reason in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanations {
    places: Vec<u32>,
    text: String,
    ends: Vec<usize>,
}

impl<'m> Explainer<'m> {
    /// Prepares the words for `model`, once for any number of tables.
    pub fn new(model: &'m Model) -> Self {
        let schema = model.schema();
        let scores: Vec<_> =
            schema.definitions().filter_map(|(id, d)| Score::new(schema, id, d)).collect();
        let used = |roots: &mut dyn Iterator<Item = AttributeId>| {
            let needed = schema.needed(roots);
            (0..scores.len()).filter(|&place| needed[scores[place].attribute.index()]).collect()
        };
        let place = |place: usize| match model.rules().get(place) {
            Some(rule) => {
                let used = used(&mut rule.selectors.iter().flat_map(Selector::attributes));
                (Conjunction::new(schema, rule.selectors.clone(), true), used)
            }
            None => {
                let own =
                    model.class_scores().get(place - model.rules().len()).map(|score| score.1);
                let used =
                    used(&mut model.list().selectors().flat_map(Selector::attributes).chain(own));
                (Conjunction::new(schema, Vec::new(), true), used)
            }
        };
        let places = (0..model.places()).map(place).collect();
        Self { model, unknowns: Unknowns::new(model), places, scores }
    }

    /// Decides and explains each row of `table`.
    pub fn explain(&self, table: &Table) -> Result<Explanations, Error> {
        let blocks = Evaluator::new(self.model.schema(), table)?.map_blocks(|b| self.of_block(b));
        let mut all = Explanations::default();
        all.text.reserve(blocks.iter().map(|block| block.text.len()).sum());
        for Explanations { places, text, ends } in blocks {
            all.places.extend(places);
            all.ends.extend(ends.iter().map(|end| all.text.len() + end));
            all.text += &text;
        }
        Ok(all)
    }

    fn of_block(&self, block: &Block<'_>) -> Explanations {
        let places = self.unknowns.decider().of_block(block);
        let held = self.of_levels(|selectors| {
            let each = selectors.iter().map(|selector| block.holding(selector));
            each.fold([u64::MAX; _], |a: Words, b| std::array::from_fn(|word| a[word] & b[word]))
        });
        let doubts = self.unknowns.doubts(block).map(|doubts| {
            let unknown = self.of_levels(|selectors| doubts.all(selectors).unknown());
            (self.unknowns.rivals(&doubts, &places), unknown, doubts)
        });
        let (mut text, mut ends) = (String::new(), Vec::with_capacity(places.len()));
        let mut of_rules = std::collections::HashMap::new();
        for (row, &place) in places.iter().enumerate() {
            let (conditions, scores) = &self.places[place as usize];
            let start = text.len();
            conditions.write(&mut text, block, row);
            if conditions.selectors.is_empty() {
                self.write_otherwise(&mut text, block, row, place as usize);
            }
            for &score in scores {
                text += if text.len() > start { "; " } else { "" };
                self.scores[score].write(&mut text, block, row, &held[score]);
            }
            if let Some((rivals, unknown, doubts)) = &doubts {
                let rival = rivals[row].map(|place| {
                    let each = || self.unknown_conditions(place, doubts);
                    (place, &**of_rules.entry(place).or_insert_with(each))
                });
                self.write_unknown(&mut text, block, row, scores, unknown, rival);
            }
            ends.push(text.len());
        }
        Explanations { places, text, ends }
    }

    /// Some rows for each level of each item of each score.
    fn of_levels(&self, rows: impl Fn(&[Selector]) -> Words) -> Vec<Vec<Words>> {
        let levels = |score: &Score| {
            score.items.iter().flatten().map(|level| rows(&level.conjunction.selectors)).collect()
        };
        self.scores.iter().map(levels).collect()
    }

    fn write_otherwise(&self, text: &mut String, block: &Block<'_>, row: usize, place: usize) {
        let (model, class) = (self.model, self.model.class_at(place));
        let others = model.class_scores().iter().filter(|score| score.0 != class);
        let others = others.map(|&(class, score)| (class, block.cells(score)[row] as i32));
        let Some((next, points)) = others.min_by_key(|&(_, points)| -points) else {
            return text.push_str("no rule matches");
        };
        let [class, next] = [class, next].map(|class| label_text(model.target().label(class)));
        let rules = if model.rules().is_empty() { "" } else { "no rule matches; " };
        _ = write!(text, "{rules}{class} has the most points, and {next} is next with {points}");
    }

    /// Each condition of the rule at `place` that is not on a score, and where it is unknown.
    fn unknown_conditions(&self, place: usize, doubts: &Doubts<'_>) -> Vec<(Conjunction, Words)> {
        let schema = self.model.schema();
        let plain = self.places[place].0.selectors.iter().filter(|s| !schema.is_score(s.attribute));
        let one = |s: &Selector| {
            (Conjunction::new(schema, vec![s.clone()], false), doubts.truth(s).unknown())
        };
        plain.map(one).collect()
    }

    /// Names the unknown items of `scores`, and what the `rival` place waits for.
    fn write_unknown(
        &self,
        text: &mut String,
        block: &Block<'_>,
        row: usize,
        scores: &[usize],
        unknown: &[Vec<Words>],
        rival: Option<(usize, &[(Conjunction, Words)])>,
    ) {
        let mut named = indexmap::IndexSet::new();
        let mut name = |conjunction: &Conjunction| {
            let mut words = String::new();
            conjunction.write(&mut words, block, row);
            named.insert(words);
        };
        let of_rival = rival.map_or(&[][..], |(place, _)| &self.places[place].1);
        for &score in scores.iter().chain(of_rival.iter().filter(|score| !scores.contains(score))) {
            let open = self.scores[score].levels(&unknown[score], row, false);
            open.for_each(|level| name(&level.conjunction));
        }
        let conditions = rival.into_iter().flat_map(|(_, conditions)| conditions);
        conditions.filter(|(_, rows)| has(rows, row)).for_each(|(condition, _)| name(condition));
        if !named.is_empty() {
            _ = write!(text, "; unknown: {}", Vec::from_iter(named).join(", "));
        }
        if rival.is_some() {
            text.push_str("; the missing values could change the decision");
        }
    }
}

impl Score {
    fn new(schema: &Schema, attribute: AttributeId, definition: &Definition) -> Option<Self> {
        let (items, counted) = (definition.items()?, matches!(definition, Definition::Count(_)));
        let levels = |Item { points, term, .. }: &Item| {
            let level = |(times, selectors)| Level {
                lead: match term {
                    _ if counted => String::new(),
                    Term::All(none) if none.is_empty() => format!("{points:+} {START}"),
                    _ => format!("{:+} for ", points * times),
                },
                conjunction: Conjunction::new(schema, selectors, false),
            };
            (1..).zip(term.conjunctions()).map(level).collect()
        };
        Some(Self {
            attribute,
            name: schema.name_text(attribute),
            out_of: if counted { format!(" of {}", items.len()) } else { String::new() },
            items: items.iter().map(levels).collect(),
        })
    }

    /// Of each item, the `highest` or else the lowest level that has `row` among its `rows`.
    fn levels<'a>(
        &'a self,
        mut rows: &'a [Words],
        row: usize,
        highest: bool,
    ) -> impl Iterator<Item = &'a Level> {
        self.items.iter().filter_map(move |levels| {
            let mut found =
                levels.iter().zip(rows.split_off(..levels.len())?).filter(|l| has(l.1, row));
            Some(if highest { found.next_back() } else { found.next() }?.0)
        })
    }

    fn write(&self, text: &mut String, block: &Block<'_>, row: usize, held: &[Words]) {
        let value = block.cells(self.attribute)[row] as i32;
        _ = write!(text, "{} is {value}{}", self.name, self.out_of);
        let mut separator = ": ";
        for level in self.levels(held, row, true) {
            text.push_str(std::mem::replace(&mut separator, ", "));
            text.push_str(&level.lead);
            level.conjunction.write(text, block, row);
        }
    }
}

impl Conjunction {
    /// Without `brackets`, they stay only where they keep a selector's commas apart from a list's.
    fn new(schema: &Schema, selectors: Vec<Selector>, brackets: bool) -> Self {
        let phrase = |selector: &Selector| match &selector.test {
            Test::In(labels) | Test::NotIn(labels)
                if labels.len() > LISTED_LABELS
                    && schema
                        .definition(selector.attribute)
                        .is_none_or(|d| !d.is_score() && d.derived().is_none()) =>
            {
                let among = if matches!(selector.test, Test::In(_)) { "one" } else { "none" };
                let after = format!(" ({among} of {} labels)]", rows_text(labels.len() as f64));
                let before = format!("[{} = ", schema.name_text(selector.attribute));
                Phrase::Label(selector.attribute, before, after)
            }
            _ => match schema.selector_text(selector) {
                text if brackets || text.contains(',') => Phrase::Text(text),
                text => Phrase::Text(text[1..text.len() - 1].to_owned()),
            },
        };
        Self { phrases: selectors.iter().map(phrase).collect(), selectors }
    }

    fn write(&self, text: &mut String, block: &Block<'_>, row: usize) {
        for (place, phrase) in self.phrases.iter().enumerate() {
            text.push_str(if place > 0 { " & " } else { "" });
            match phrase {
                Phrase::Text(words) => text.push_str(words),
                Phrase::Label(id, before, after) => match block.label(*id, block.cells(*id)[row]) {
                    Some(label) => text.extend([before, &*label_text(label), after]),
                    None => text.extend([before, "missing]"]),
                },
            }
        }
    }
}

impl Explanations {
    /// For each row, the place of the rule that decides it, as [`Model::decide`] gives it.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The reason for `row`, which must be one of the table's.
    pub fn text(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// The reason for each row.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.text(row))
    }
}
