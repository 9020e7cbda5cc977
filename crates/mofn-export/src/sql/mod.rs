//! A model as one `SELECT`.
//!
//! The query works in steps, so that each attribute is computed once and has a name: the first
//! reads the columns, and later ones define attributes over earlier ones. A condition on NULL is not
//! true, just as a selector does not hold on a missing cell, and no condition is ever negated.

mod cells;
mod dialect;
mod scales;
mod steps;

use std::collections::{BTreeSet, HashMap};

use mofn_core::{AttributeId, Definition, Domain, Model, Relation, Schema, Selector, Test};

pub use dialect::Dialect;
use steps::{Steps, Value};

/// The table that a query reads unless another is named.
pub const DEFAULT_TABLE: &str = "data";

/// Why a model cannot be written as SQL.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SqlError {
    /// The name is not that of a dialect.
    #[error("there is no dialect {0:?}; choose duckdb, postgres, sqlite or spark")]
    Dialect(String),
    /// The table's name, or a part of it, is empty.
    #[error("{0:?} is not the name of a table")]
    Table(String),
    /// A column's name is empty.
    #[error("a column has no name, which SQL needs")]
    Unnamed,
    /// A name or label holds the character U+0000.
    #[error("a name or label holds a NUL character, which SQL cannot")]
    Nul,
    /// Two columns have names that the engine takes for the same.
    #[error(
        "{2} ignores letter case in names, so it cannot tell the columns {0:?} and {1:?} apart"
    )]
    Clash(String, String, Dialect),
    /// A date, in seconds since 1970, is outside the years 0 to 9999.
    #[error("the date {0} seconds from 1970 is beyond SQL's calendar")]
    Date(f64),
}

/// A `SELECT` of the columns of `table` and a `prediction`, which decides each row as `model` does.
///
/// Dots in `table` divide a catalogue, a schema and a table; each part is quoted.
pub fn sql(model: &Model, dialect: Dialect, table: &str) -> Result<String, SqlError> {
    let parts: Vec<&str> = table.split('.').collect();
    if parts.contains(&"") {
        return Err(SqlError::Table(table.to_owned()));
    }
    check_names(model, dialect)?;
    let mut query = Query::new(model, dialect);
    let schema = model.schema();
    let needed = model.needed();
    for id in schema.ids().filter(|id| needed[id.index()]) {
        query.add(id)?;
    }

    let class = |class| dialect.string(model.target().label(class));
    let mut decision = class(model.class_at(model.places() - 1));
    if model.places() > 1 {
        let mut cases = String::new();
        for (number, rule) in (1..).zip(model.rules()) {
            let (test, class) = (query.joined(&rule.selectors, " AND ")?, class(rule.class));
            cases += &format!("    WHEN {test} THEN {class} -- rule {number}\n");
        }
        let mut scores = model.class_scores();
        while let [(winner, score), later @ ..] = scores
            && !later.is_empty()
        {
            let beats =
                |&(_, other): &_| format!("{} >= {}", query.value(*score), query.value(other));
            let test = later.iter().map(beats).collect::<Vec<_>>().join(" AND ");
            cases += &format!("    WHEN {test} THEN {}\n", class(*winner));
            scores = later;
        }
        decision = format!("CASE\n{cases}    ELSE {decision}\n  END");
    }
    let outputs = [(decision, "prediction".to_owned())];
    Ok(query.steps.select(&outputs, &dialect.identifier(&parts), true))
}

fn check_names(model: &Model, dialect: Dialect) -> Result<(), SqlError> {
    let schema = model.schema();
    let texts = schema.ids().map(|id| schema.attribute(id)).flat_map(|attribute| {
        let labels = attribute.domain.labels().unwrap_or_default();
        labels.iter().chain(&attribute.reading.missing).chain([&attribute.name])
    });
    if texts.chain(&model.target().classes).any(|text| text.contains('\0')) {
        return Err(SqlError::Nul);
    }
    let mut seen = HashMap::new();
    for name in schema.inputs().map(|input| &input.name) {
        match seen.insert(name.to_ascii_lowercase(), name) {
            _ if name.is_empty() => return Err(SqlError::Unnamed),
            Some(other) if dialect != Dialect::Postgres => {
                return Err(SqlError::Clash(other.clone(), name.clone(), dialect));
            }
            _ => {}
        }
    }
    Ok(())
}

struct Query<'m> {
    schema: &'m Schema,
    dialect: Dialect,
    /// For each attribute, the codes of the labels that the model tells apart from the rest.
    used: Vec<BTreeSet<u32>>,
    values: Vec<Value>,
    steps: Steps,
}

impl<'m> Query<'m> {
    fn new(model: &'m Model, dialect: Dialect) -> Self {
        let schema = model.schema();
        let mut used = vec![BTreeSet::new(); schema.len()];
        let defining = schema.definitions().flat_map(|(_, definition)| definition.selectors());
        let addends = schema.definitions().flat_map(|(_, definition)| definition.addends());
        let steps: Vec<_> = addends.flatten().flat_map(|(_, selectors)| selectors).collect();
        for selector in model.list().selectors().chain(defining).chain(&steps) {
            for id in selector.attributes() {
                match &selector.test {
                    Test::In(codes) | Test::NotIn(codes) if !codes.is_empty() => {
                        used[id.index()].extend(codes);
                    }
                    _ => used[id.index()].extend(0..schema.domain(id).size().unwrap_or(0) as u32),
                }
            }
        }
        let values = vec![Value::default(); schema.len()];
        Self { schema, dialect, used, values, steps: Steps::new(dialect) }
    }

    fn value(&self, id: AttributeId) -> &str {
        &self.values[id.index()].sql
    }

    fn add(&mut self, id: AttributeId) -> Result<(), SqlError> {
        let (dialect, attribute) = (self.dialect, self.schema.attribute(id));
        self.values[id.index()] = match (self.schema.definition(id), &attribute.domain) {
            (Some(definition), _) => {
                let ready =
                    definition.attributes().into_iter().map(|id| self.values[id.index()].ready);
                let (step, expression) = (ready.max().unwrap_or(0), self.definition(definition)?);
                self.steps.bind(&attribute.name, step, &expression)
            }
            (None, Domain::Nominal(labels) | Domain::Ordinal(labels)) => {
                let mut used = self.used[id.index()].clone();
                // Every label of a scale must be known, since any other is refused.
                used.extend((0..labels.len() as u32).filter(|_| attribute.domain.is_ordered()));
                let used = Vec::from_iter(used.iter().map(|&code| labels[code as usize].as_str()));
                cells::label(&mut self.steps, dialect, attribute, &used)
            }
            (None, Domain::Date) => scales::date(&mut self.steps, dialect, attribute),
            (None, _) => scales::number(&mut self.steps, dialect, attribute),
        };
        Ok(())
    }

    fn definition(&self, definition: &Definition) -> Result<String, SqlError> {
        let truth = |test: String| format!("CASE WHEN {test} THEN 'true' ELSE 'false' END");
        Ok(match definition {
            Definition::Selector(selector) => truth(self.condition(selector)?),
            Definition::All(items) => truth(self.joined(items, " AND ")?),
            Definition::Any(items) => truth(self.joined(items, " OR ")?),
            Definition::Count(_) | Definition::Score(_) => {
                let one = |(points, selectors): (i32, Vec<Selector>)| match &selectors[..] {
                    [] => Ok(points.to_string()),
                    all => Ok(format!(
                        "CASE WHEN {} THEN {points} ELSE 0 END",
                        self.joined(all, " AND ")?
                    )),
                };
                let addends = definition.addends().into_iter().flatten().map(one);
                let addends = addends.collect::<Result<Vec<_>, _>>()?;
                if addends.is_empty() { "0".to_owned() } else { addends.join("\n      + ") }
            }
            Definition::Arithmetic(left, operation, right) => {
                let [left, right] = [left, right].map(|&id| match self.schema.is_score(id) {
                    true => self.dialect.as_double(self.value(id)),
                    false => self.value(id).to_owned(),
                });
                scales::arithmetic(self.dialect, &left, *operation, &right)
            }
            Definition::Mapping(cases) => {
                let mut text = "CASE".to_owned();
                for case in cases {
                    let (test, label) = (self.condition(&case.selector)?, &case.label);
                    text += &format!(" WHEN {test} THEN {}", self.dialect.string(label));
                }
                text + " END"
            }
        })
    }

    fn joined(&self, selectors: &[Selector], word: &str) -> Result<String, SqlError> {
        let conditions = selectors.iter().map(|selector| self.condition(selector));
        Ok(conditions.collect::<Result<Vec<_>, _>>()?.join(word))
    }

    /// The literal for a value of a discrete attribute.
    fn literal(&self, id: AttributeId, code: u32) -> String {
        let attribute = self.schema.attribute(id);
        match attribute.domain.labels() {
            Some(labels) => self.dialect.string(&attribute.reading.key(&labels[code as usize])),
            None => code.to_string(),
        }
    }

    fn listed(&self, id: AttributeId, codes: &[u32], wanted: bool) -> String {
        let value = self.value(id);
        let literals: Vec<_> = codes.iter().map(|&code| self.literal(id, code)).collect();
        match (&literals[..], wanted) {
            ([], true) => "1 = 0".to_owned(),
            ([], false) => format!("{value} IS NOT NULL"),
            ([only], true) => format!("{value} = {only}"),
            ([only], false) => format!("{value} <> {only}"),
            (_, true) => format!("{value} IN ({})", literals.join(", ")),
            (_, false) => format!("{value} NOT IN ({})", literals.join(", ")),
        }
    }

    /// A value that sorts as the attribute does. An unseen label has no place in an order.
    fn rank(&self, id: AttributeId) -> String {
        let Some(labels) = self.schema.domain(id).labels() else {
            return self.value(id).to_owned();
        };
        let case = |code| format!(" WHEN {} THEN {code}", self.literal(id, code));
        let cases: String = (0..labels.len() as u32).map(case).collect();
        if cases.is_empty() {
            "NULL".to_owned()
        } else {
            format!("CASE {}{cases} END", self.value(id))
        }
    }

    /// A condition that is true exactly where `selector` holds. It binds at least as tightly as `AND`.
    fn condition(&self, selector: &Selector) -> Result<String, SqlError> {
        let id = selector.attribute;
        let (value, domain) = (self.value(id), self.schema.domain(id));
        let test = match &selector.test {
            Test::In(codes) if codes.is_empty() && selector.missing => {
                return Ok(format!("{value} IS NULL"));
            }
            Test::In(codes) => self.listed(id, codes, true),
            Test::NotIn(codes) => self.listed(id, codes, false),
            Test::Range { .. } if let Some(labels) = domain.labels() => {
                let codes = (0..labels.len() as u32).filter(|&c| selector.test.admits(c.into()));
                self.listed(id, &codes.collect::<Vec<_>>(), true)
            }
            Test::Range { lower, upper } => {
                let mut ends = Vec::new();
                for (end, sign) in [(lower, ">"), (upper, "<")] {
                    let Some(end) = *end else { continue };
                    let (literal, inclusive) = match domain {
                        Domain::Date => self.dialect.moment(end, sign == ">")?,
                        _ => (self.dialect.number(end.value), end.inclusive),
                    };
                    ends.push(format!(
                        "{value} {sign}{} {literal}",
                        if inclusive { "=" } else { "" }
                    ));
                }
                ends.join(" AND ")
            }
            Test::Compare(Relation::Equal, other) => format!("{value} = {}", self.value(*other)),
            Test::Compare(Relation::NotEqual, other) => {
                format!("{value} <> {}", self.value(*other))
            }
            Test::Compare(relation, other) => {
                format!("{} {} {}", self.rank(id), relation.symbol(), self.rank(*other))
            }
        };
        let absent = selector.attributes().map(|id| format!(" OR {} IS NULL", self.value(id)));
        Ok(if selector.missing { format!("({test}{})", absent.collect::<String>()) } else { test })
    }
}
