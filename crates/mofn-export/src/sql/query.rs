//! A model's attributes and selectors as expressions.

use std::collections::{BTreeSet, HashMap};

use mofn_core::{
    AttributeId, Definition, Domain, Item, Model, Relation, Schema, Selector, Term, Test,
};

use super::steps::{Steps, Value};
use super::{Dialect, SqlError, cells, scales};

/// The most terms that are joined without brackets. Engines limit the depth of an expression.
const CHAIN: usize = 50;

/// `terms` with the operator `sign` between them.
pub(super) fn chain(terms: &[String], sign: &str) -> String {
    if terms.len() <= CHAIN {
        return terms.join(&format!("\n      {sign} "));
    }
    chain(&Vec::from_iter(terms.chunks(CHAIN).map(|part| format!("({})", chain(part, sign)))), sign)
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

pub(super) struct Query<'m> {
    schema: &'m Schema,
    pub(super) dialect: Dialect,
    /// For each attribute, the codes of the labels that the model tells apart from the rest.
    used: Vec<BTreeSet<u32>>,
    values: Vec<Value>,
    /// The inputs that have special codes, with those left in.
    coded: HashMap<AttributeId, Value>,
    pub(super) steps: Steps,
}

impl<'m> Query<'m> {
    /// Computes each attribute that `model` needs to decide, and these `others`.
    pub(super) fn new(
        model: &'m Model,
        dialect: Dialect,
        others: &[AttributeId],
    ) -> Result<Self, SqlError> {
        check_names(model, dialect)?;
        let schema = model.schema();
        let mut used = vec![BTreeSet::new(); schema.len()];
        let defining = schema.definitions().flat_map(|(_, definition)| definition.selectors());
        for selector in model.list().selectors().chain(defining) {
            for id in selector.attributes() {
                match &selector.test {
                    Test::In(codes) | Test::NotIn(codes) if !codes.is_empty() => {
                        used[id.index()].extend(codes);
                    }
                    _ => used[id.index()].extend(0..schema.domain(id).size().unwrap_or(0) as u32),
                }
            }
        }
        // A label that a cell may spell in another way must be recovered before it is looked into.
        for id in schema.definitions().filter_map(|(_, d)| d.derived()).flat_map(|d| d.attributes())
        {
            let labels = (0..).zip(schema.domain(id).labels().unwrap_or_default());
            let varies =
                labels.filter(|(_, label)| !label.is_ascii() || label.parse::<f64>().is_ok());
            used[id.index()].extend(varies.map(|(code, _)| code));
        }
        let values = vec![Value::default(); schema.len()];
        let mut query = Self {
            schema,
            dialect,
            used,
            values,
            coded: HashMap::new(),
            steps: Steps::new(dialect),
        };
        let (deciding, others) = (model.needed(), schema.needed(others.iter().copied()));
        for id in schema.ids().filter(|id| deciding[id.index()] || others[id.index()]) {
            query.add(id)?;
        }
        Ok(query)
    }

    pub(super) fn value(&self, id: AttributeId) -> &str {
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
            (None, Domain::Date) => {
                scales::date(&mut self.steps, dialect, attribute, self.schema.needs_local_time(id))
            }
            (None, Domain::Time) => scales::time(&mut self.steps, dialect, attribute),
            (None, _) => scales::number(&mut self.steps, dialect, attribute),
        };
        if let codes @ [_, ..] = &attribute.knowledge.codes[..] {
            let (Value { sql, ready }, name) = (&self.values[id.index()], &attribute.name);
            let codes = Vec::from_iter(codes.iter().map(|&code| dialect.number(code))).join(", ");
            let measured = format!("CASE WHEN {sql} NOT IN ({codes}) THEN {sql} END");
            let measured = self.steps.bind(&format!("{name} measured"), *ready, &measured);
            self.coded.insert(id, std::mem::replace(&mut self.values[id.index()], measured));
        }
        Ok(())
    }

    fn definition(&self, definition: &Definition) -> Result<String, SqlError> {
        let truth = |test: String| format!("CASE WHEN {test} THEN 'true' ELSE 'false' END");
        Ok(match definition {
            Definition::Selector(selector) => truth(self.condition(selector)?),
            Definition::All(items) => truth(self.joined(items, " AND ")?),
            Definition::Any(items) => truth(self.joined(items, " OR ")?),
            Definition::Count(_) | Definition::Score(_) => {
                let items = definition.items().unwrap_or_default();
                let terms: Vec<_> =
                    items.iter().map(|item| self.points(item)).collect::<Result<_, _>>()?;
                if terms.is_empty() { "0".to_owned() } else { chain(&terms, "+") }
            }
            Definition::Arithmetic(left, operation, right) => {
                let [left, right] = [left, right].map(|&id| match self.schema.is_score(id) {
                    true => self.dialect.as_double(self.value(id)),
                    false => self.value(id).to_owned(),
                });
                scales::arithmetic(self.dialect, &left, *operation, &right)
            }
            Definition::Derived(derived) => {
                super::derived::expression(self.dialect, derived, self.schema, |id| self.value(id))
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

    /// What one item adds to its score.
    fn points(&self, Item { points, term, .. }: &Item) -> Result<String, SqlError> {
        let cases = match term {
            Term::All(selectors) if selectors.is_empty() => return Ok(format!("({points})")),
            Term::All(selectors) => vec![self.joined(selectors, " AND ")?],
            Term::Steps(steps) => {
                steps.selectors().map(|step| self.condition(&step)).collect::<Result<_, _>>()?
            }
        };
        // The furthest step that is reached decides.
        let case = |(step, test): (usize, &String)| {
            format!(" WHEN {test} THEN {}", (step as i32 + 1) * points)
        };
        Ok(format!(
            "CASE{} ELSE 0 END",
            String::from_iter(cases.iter().enumerate().rev().map(case))
        ))
    }

    pub(super) fn joined(&self, selectors: &[Selector], word: &str) -> Result<String, SqlError> {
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
            Test::Range { .. } if let Some(code) = self.schema.code_in(selector) => {
                format!("{} = {}", self.coded[&id].sql, self.dialect.number(code))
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
