//! What the SQL engines spell differently.

use std::fmt;
use std::str::FromStr;

use mofn_core::language::{date_text, number_text};
use mofn_core::{Bound, Reading};

use super::SqlError;

/// An SQL engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// DuckDB.
    #[default]
    DuckDb,
    /// PostgreSQL.
    Postgres,
    /// SQLite.
    Sqlite,
    /// Spark SQL.
    Spark,
}

use Dialect::{DuckDb, Postgres, Spark, Sqlite};

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 4] = [DuckDb, Postgres, Sqlite, Spark];

    /// The name by which it is asked for.
    pub fn name(self) -> &'static str {
        match self {
            DuckDb => "duckdb",
            Postgres => "postgres",
            Sqlite => "sqlite",
            Spark => "spark",
        }
    }

    /// A name made of `parts`, such as a schema and its table.
    pub(super) fn identifier(self, parts: &[&str]) -> String {
        let quote = if self == Spark { "`" } else { "\"" };
        let quoted =
            |part: &&str| format!("{quote}{}{quote}", part.replace(quote, &quote.repeat(2)));
        let name = parts.iter().map(quoted).collect::<Vec<_>>().join(".");
        // Spark substitutes `${..}` before it parses, and only a string can escape that.
        if self == Spark && name.contains("${") {
            format!("IDENTIFIER({})", self.string(&name))
        } else {
            name
        }
    }

    /// The name of a column of the result, in quotes unless it is the plain `prediction`.
    pub(super) fn alias(self, name: &str) -> String {
        if name == "prediction" { name.to_owned() } else { self.identifier(&[name]) }
    }

    /// A column of the table `t`.
    pub(super) fn column(self, name: &str) -> String {
        if name.contains("${") {
            self.identifier(&["t", name])
        } else {
            format!("t.{}", self.identifier(&[name]))
        }
    }

    /// A string literal that is all on one line, with nothing invisible in it.
    pub(super) fn string(self, text: &str) -> String {
        let hidden = |c: char| c.is_control() || c == '\u{a0}';
        if matches!(self, DuckDb | Sqlite) && text.contains(hidden) {
            // These two have no escapes that every version knows.
            let call = if self == Sqlite { "char" } else { "chr" };
            let mut parts = Vec::new();
            for piece in text.split_inclusive(hidden) {
                let shown = piece.trim_end_matches(hidden);
                parts.extend((!shown.is_empty()).then(|| self.string(shown)));
                parts.extend(piece[shown.len()..].chars().map(|c| format!("{call}({})", c as u32)));
            }
            return format!("({})", parts.join(" || "));
        }
        let escape = |c: char| match (self, c) {
            (Spark, '\'' | '\\') | (Postgres, '\\') => format!("\\{c}"),
            (_, '\'') => "''".to_owned(),
            _ if hidden(c) || (self, c) == (Spark, '$') => format!("\\u{:04x}", c as u32),
            _ => c.to_string(),
        };
        let body: String = text.chars().map(escape).collect();
        // An escape string means the same whatever `standard_conforming_strings` is.
        let mark = if self == Postgres && body.contains('\\') { "E" } else { "" };
        format!("{mark}'{body}'")
    }

    /// String literals in brackets, for `IN`.
    pub(super) fn list(self, words: &[impl AsRef<str>]) -> String {
        let literals = Vec::from_iter(words.iter().map(|word| self.string(word.as_ref())));
        format!("({})", literals.join(", "))
    }

    /// An expression of the type `kind` that stops the query, because the text `cell` of `column` is
    /// not what was `expected`.
    pub(super) fn refusal(self, column: &str, expected: &str, cell: &str, kind: &str) -> String {
        let words = self.string(&format!("mofn: a cell of {column} is not {expected}: "));
        match self {
            DuckDb => format!("CAST(error({words} || {cell}) AS {kind})"),
            Spark => format!("CAST(raise_error({words} || {cell}) AS {kind})"),
            // These two have no function for it, but quote the text that a conversion fails on.
            Postgres => {
                let kind = if kind == "DOUBLE" { "FLOAT8" } else { kind };
                format!("CAST(CAST(CAST({words} || {cell} AS INTEGER) AS TEXT) AS {kind})")
            }
            Sqlite => format!("json_extract('0', {words} || {cell})"),
        }
    }

    /// A literal that is this very double. Without an exponent, two engines would make a decimal.
    pub(super) fn number(self, number: f64) -> String {
        let text = number_text(number);
        let small = number.fract() == 0.0 && number.abs() <= f64::from(i32::MAX);
        if small || text.contains('e') || self == Postgres || (self == Sqlite && text.contains('.'))
        {
            text
        } else {
            text + "e0"
        }
    }

    /// The end of a range of dates, moved inward to the engine's precision if it is finer.
    pub(super) fn moment(self, end: Bound, lower: bool) -> Result<(String, bool), SqlError> {
        let per_second = if self == Sqlite { 1e3 } else { 1e6 };
        let (whole, ticks) = (end.value.floor(), (end.value - end.value.floor()) * per_second);
        let exact = whole + ticks.round() / per_second == end.value;
        let ticks = match (exact, lower) {
            (true, _) => ticks.round(),
            (false, true) => ticks.ceil(),
            (false, false) => ticks.floor(),
        };
        let second =
            date_text(whole + (ticks / per_second).floor()).ok_or(SqlError::Date(end.value))?;
        let (day, time) = second.split_once(' ').unwrap_or((&second, "00:00:00"));
        let literal = match (self, ticks % per_second) {
            (Sqlite, ticks) => format!("'{day} {time}.{ticks:03}'"),
            (_, 0.0) => format!("TIMESTAMP '{day} {time}'"),
            (_, ticks) => format!("TIMESTAMP '{day} {time}.{ticks:06}'"),
        };
        Ok((literal, end.inclusive || !exact))
    }

    pub(super) fn as_double(self, value: &str) -> String {
        match self {
            DuckDb | Spark => format!("CAST({value} AS DOUBLE)"),
            Postgres => format!("CAST({value} AS FLOAT8)"),
            Sqlite => format!("CAST({value} AS REAL)"),
        }
    }

    /// The greatest of some `values`, none of which is NULL.
    pub(super) fn greatest(self, values: &[String]) -> String {
        match values {
            [only] => only.clone(),
            _ => format!(
                "{}({})",
                if self == Sqlite { "max" } else { "greatest" },
                values.join(", ")
            ),
        }
    }

    pub(super) fn text_type(self) -> &'static str {
        if self == Spark { "STRING" } else { "TEXT" }
    }

    pub(super) fn as_text(self, value: &str) -> String {
        format!("CAST({value} AS {})", self.text_type())
    }

    /// `text` without its padding, to be compared byte by byte whatever its column's collation.
    pub(super) fn trimmed(self, text: &str) -> String {
        let padding = self.string(&String::from_iter(Reading::PADDING));
        match self {
            DuckDb => format!("trim({text} COLLATE \"C\", {padding})"),
            Postgres => format!("btrim({text} COLLATE \"C\", {padding})"),
            // A function's result has no collation.
            Sqlite => format!("trim({text}, {padding})"),
            Spark => format!("btrim(CAST(CAST({text} AS BINARY) AS STRING), {padding})"),
        }
    }

    /// `text` without any of `characters` at its ends.
    pub(super) fn stripped(self, text: &str, characters: &str) -> String {
        let call = if matches!(self, DuckDb | Sqlite) { "trim" } else { "btrim" };
        format!("{call}({text}, {})", self.string(characters))
    }

    /// `text` with its ASCII letters, and no others, in lower case.
    pub(super) fn folded(self, text: &str) -> String {
        if self == Sqlite {
            return format!("lower({text})");
        }
        let (upper, lower): (String, String) = ('A'..='Z').zip('a'..='z').unzip();
        format!("translate({text}, '{upper}', '{lower}')")
    }

    /// The text of a column of numbers, in which a whole number has no decimal point.
    pub(super) fn number_text(self, column: &str) -> String {
        let (text, whole) = (self.as_text(column), format!("CAST({column} AS INTEGER)"));
        match self {
            Sqlite => self.as_text(&format!("iif({column} = {whole}, {whole}, {column})")),
            _ => format!("regexp_replace({text}, {}, '')", self.string("[.]0+$")),
        }
    }

    /// Whether a column holds numbers, rather than text that spells them.
    pub(super) fn holds_numbers(self, column: &str) -> String {
        match self {
            DuckDb => format!(
                "regexp_full_match(typeof({column}), '.*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*')"
            ),
            Postgres => format!(
                "pg_typeof({column}) IN ('int2'::regtype, 'int4', 'int8', 'float4', 'float8', 'numeric')"
            ),
            Sqlite => format!("typeof({column}) IN ('integer', 'real')"),
            Spark => format!("typeof({column}) RLIKE '^([a-z]*int|float|double|decimal.*)\\\\z'"),
        }
    }

    /// Whether a column holds whole numbers or doubles, which a cast does not misread.
    pub(super) fn holds_doubles(self, column: &str) -> String {
        match self {
            DuckDb => format!("typeof({column}) IN ('INTEGER', 'BIGINT', 'DOUBLE')"),
            Postgres => format!("pg_typeof({column}) IN ('int4'::regtype, 'int8', 'float8')"),
            Sqlite => self.holds_numbers(column),
            Spark => format!("typeof({column}) IN ('int', 'bigint', 'double')"),
        }
    }

    /// Whether a column holds dates or times that need no change of zone.
    pub(super) fn holds_dates(self, column: &str) -> String {
        match self {
            DuckDb => format!("typeof({column}) IN ('DATE', 'TIMESTAMP')"),
            Postgres => format!("pg_typeof({column}) IN ('date'::regtype, 'timestamp')"),
            Sqlite => "0".to_owned(),
            Spark => format!("typeof({column}) IN ('date', 'timestamp', 'timestamp_ntz')"),
        }
    }

    /// Whether a column holds truth values, and their text: false and then true.
    pub(super) fn holds_truths(self, column: &str) -> (String, [&'static str; 2]) {
        match self {
            DuckDb => (format!("typeof({column}) = 'BOOLEAN'"), ["false", "true"]),
            Postgres => (format!("pg_typeof({column}) = 'boolean'::regtype"), ["false", "true"]),
            Sqlite => (format!("typeof({column}) = 'integer'"), ["0", "1"]),
            Spark => (format!("typeof({column}) = 'boolean'"), ["false", "true"]),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = SqlError;

    fn from_str(name: &str) -> Result<Self, SqlError> {
        let wanted = name.to_ascii_lowercase().replace("postgresql", "postgres");
        let found = Self::ALL.into_iter().find(|dialect| dialect.name() == wanted);
        found.ok_or_else(|| SqlError::Dialect(name.to_owned()))
    }
}
