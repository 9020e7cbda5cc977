//! The frame of a query: values computed in steps, each under a name, and the `SELECT` over them.

use std::collections::HashSet;

use super::Dialect;

/// The longest name of a computed value, safely under the 63 bytes that PostgreSQL keeps.
const ALIAS_LENGTH: usize = 40;

/// A computed value: how later steps refer to it, and the first step that may.
#[derive(Clone, Debug, Default)]
pub(super) struct Value {
    pub(super) sql: String,
    pub(super) ready: usize,
}

/// A column of the result: its expression, and its name.
pub(super) type Output = (String, String);

pub(super) struct Steps {
    dialect: Dialect,
    aliases: HashSet<String>,
    /// The expressions of each step, with their quoted names.
    steps: Vec<Vec<(String, String)>>,
}

impl Steps {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, aliases: HashSet::new(), steps: Vec::new() }
    }

    /// Computes `expression` in `step`, under a name like `name` that every engine accepts.
    pub(super) fn bind(&mut self, name: &str, step: usize, expression: &str) -> Value {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
        let mut alias: String = name.chars().take(ALIAS_LENGTH).map(plain).collect();
        while alias.is_empty() || !self.aliases.insert(alias.clone()) {
            alias += &format!("_{}", self.aliases.len());
        }
        // DuckDB's steps stand beside the table's own columns, so their names must differ.
        let mark = if self.dialect == Dialect::DuckDb { "mofn:" } else { "" };
        let (alias, number) = (self.dialect.identifier(&[&format!("{mark}{alias}")]), step + 1);
        let sql = match self.dialect {
            Dialect::DuckDb => alias.clone(),
            Dialect::Sqlite => format!("v.{alias}"),
            _ => format!("v{number}.{alias}"),
        };
        self.steps.resize(self.steps.len().max(number), Vec::new());
        self.steps[step].push((expression.to_owned(), alias));
        Value { sql, ready: number }
    }

    /// Computes `expression` in a new step, after all others.
    pub(super) fn append(&mut self, name: &str, expression: &str) -> Value {
        self.bind(name, self.steps.len(), expression)
    }

    /// The same for several `expressions`, and gives how to refer to each.
    pub(super) fn append_all(&mut self, name: &str, expressions: &[String]) -> Vec<String> {
        let step = self.steps.len();
        let bind = |(number, expression): (u32, &String)| {
            self.bind(&format!("{name} {number}"), step, expression).sql
        };
        (1..).zip(expressions).map(bind).collect()
    }

    /// A `SELECT` of `outputs` for each row of `table`, with the table's own columns if `whole`.
    ///
    /// Where a table has a column of an output's name, DuckDB and SQLite leave the name to whichever
    /// comes first in a subquery, and rename the other. The other engines refuse to choose.
    pub(super) fn select(&self, outputs: &[Output], table: &str, whole: bool) -> String {
        let names = Vec::from_iter(outputs.iter().map(|(_, name)| self.dialect.alias(name)));
        let named = |expressions: Vec<String>| {
            let items = expressions.iter().zip(&names).map(|(e, name)| format!("{e} AS {name}"));
            items.collect::<Vec<_>>().join(",\n  ")
        };
        let expressions = Vec::from_iter(outputs.iter().map(|(expression, _)| expression.clone()));
        let values = |step: &Vec<(String, String)>| {
            let items = step.iter().map(|(expression, alias)| format!("{expression} AS {alias}"));
            items.collect::<Vec<_>>().join(",\n    ")
        };
        let last = self.steps.len();
        let steps = (1..last + 1).zip(self.steps.iter().map(values));
        match self.dialect {
            // With no lateral joins, each step carries the earlier ones along. The `OFFSET` stops
            // SQLite from pasting a step's expressions into each of their uses.
            Dialect::Sqlite => {
                let step = |(number, values)| match number {
                    1 => format!("\n  WITH v1 AS (SELECT\n    {values}\n  )"),
                    _ => format!(
                        ", v{number} AS (SELECT *,\n    {values}\n  FROM v{} AS v LIMIT 1 OFFSET 0)",
                        number - 1
                    ),
                };
                let steps: String = steps.map(step).collect();
                let from = if last > 0 { format!(" FROM v{last} AS v") } else { String::new() };
                let subquery = |value: &str| format!("({steps}\n  SELECT {value}{from}\n)");
                let (columns, join) = match &expressions[..] {
                    [only] => (named(vec![subquery(only)]), String::new()),
                    // A subquery gives one value, so several travel as a JSON array.
                    _ => {
                        let array = format!("json_array({})", expressions.join(",\n  "));
                        let item = |place| format!("json_extract(o.value, '$[{place}]')");
                        let rows = subquery(&format!("json_array({array})"));
                        let join = format!(" CROSS JOIN json_each({rows}) AS o");
                        (named((0..outputs.len()).map(item).collect()), join)
                    }
                };
                let own = if whole { ", t.*" } else { "" };
                format!("SELECT * FROM (SELECT {columns}{own}\nFROM {table} AS t{join})\n")
            }
            // Before version 2, a lateral join shuffles the rows, so the steps are nested.
            Dialect::DuckDb => {
                let step = |(_, values)| format!("FROM (SELECT *,\n    {values}\n");
                let (steps, close) =
                    (String::from_iter(steps.rev().map(step)), ") AS t".repeat(last));
                let (columns, from) =
                    (named(expressions), format!("{steps}FROM {table} AS t{close}"));
                if !whole {
                    return format!("SELECT {columns}\n{from}\n");
                }
                let claims =
                    String::from_iter(names.iter().map(|name| format!("NULL AS {name}, ")));
                let hidden = names.iter().chain(self.steps.iter().flatten().map(|(_, name)| name));
                let hidden = Vec::from_iter(hidden.map(String::as_str)).join(", ");
                format!(
                    "SELECT * EXCLUDE ({hidden}),\n  {columns}\nFROM (SELECT {claims}*\n{from})\n"
                )
            }
            Dialect::Postgres | Dialect::Spark => {
                // `OFFSET 0` stops PostgreSQL from pasting a step's expressions into each of their uses.
                // Its planner takes explicit joins a few at a time. From 12 in a list on, it tries
                // random orders, and fails where only one will do.
                let (join, fence) = match self.dialect {
                    Dialect::Postgres => ("\n  CROSS JOIN", "OFFSET 0"),
                    _ => (",\n ", ""),
                };
                let step = |(number, values)| {
                    format!("{join} LATERAL (SELECT\n    {values}\n  {fence}) AS v{number}")
                };
                let (steps, columns) = (String::from_iter(steps.map(step)), named(expressions));
                let own = if whole { " t.*," } else { "" };
                format!("SELECT{own}\n  {columns}\nFROM {table} AS t{steps}\n")
            }
        }
    }
}
