//! Derived attributes: parts of dates, the time between two, groups of labels and items of sets.

use mofn_core::{
    Attribute, AttributeId, DatePart, Derived, Domain, Level, Reading, Schema, Structure, TimeUnit,
};

use super::Dialect::{self, DuckDb, Postgres, Spark, Sqlite};

/// The expression for `derived`, given that for each column's `value`.
pub(super) fn expression<'a>(
    dialect: Dialect,
    derived: &Derived,
    schema: &Schema,
    value: impl Fn(AttributeId) -> &'a str,
) -> String {
    match *derived {
        Derived::Part(part, of) => {
            let (cell, domain) = (value(of), part.domain());
            let place = match part {
                _ if *schema.domain(of) == Domain::Time => {
                    // SQLite's cast rounds down, and it may lack `floor`.
                    let floor = if dialect == Sqlite { "" } else { "floor" };
                    format!("CAST({floor}({cell} / 3600) AS INTEGER)")
                }
                DatePart::Time => return time_of_day(dialect, cell),
                DatePart::Hour => field(dialect, "HOUR", cell),
                DatePart::Weekday => match dialect {
                    DuckDb | Postgres => format!("{} - 1", field(dialect, "ISODOW", cell)),
                    Sqlite => format!("(CAST(strftime('%w', {cell}) AS INTEGER) + 6) % 7"),
                    Spark => format!("weekday({cell})"),
                },
                DatePart::Day => format!("{} - 1", field(dialect, "DAY", cell)),
                DatePart::Month => format!("{} - 1", field(dialect, "MONTH", cell)),
            };
            let labels = domain.labels().unwrap_or_default().iter().enumerate();
            let cases = labels.map(|(place, label)| format!(" WHEN {place} THEN '{label}'"));
            format!("CASE {place}{} END", String::from_iter(cases))
        }
        Derived::Elapsed(unit, from, to) => elapsed(dialect, unit, value(from), value(to)),
        Derived::Group(level, of, ref groups) => {
            group(dialect, level, schema.attribute(of), value(of), groups)
        }
        Derived::Has(of, ref item) => {
            let column = schema.attribute(of);
            let (mark, item) =
                (column.separator().unwrap_or_default(), Derived::plain(column, item));
            let text = bare(dialect, column, value(of), &[mark, &item, " "]);
            let [before, after, fenced, mark] = [
                format!("{mark} "),
                format!(" {mark}"),
                format!("{mark}{item}{mark}"),
                mark.into(),
            ]
            .map(|text| dialect.string(&text));
            let find = if matches!(dialect, DuckDb | Postgres) { "strpos" } else { "instr" };
            let tight = format!("replace(replace({text}, {before}, {mark}), {after}, {mark})");
            let quoted = Structure::QUOTED_COMMAS.iter().filter(|_| column.holds_lists());
            let items = quoted.fold(format!("{mark} || {tight} || {mark}"), |text, quoted| {
                format!("replace({text}, {}, {mark})", dialect.string(quoted))
            });
            format!("CASE WHEN {find}({items}, {fenced}) > 0 THEN 'true' ELSE 'false' END")
        }
        Derived::Size(of) => {
            let column = schema.attribute(of);
            let mark = column.separator().unwrap_or_default();
            let (text, length) = (bare(dialect, column, value(of), &[mark]), mark.chars().count());
            let marks =
                format!("length({text}) - length(replace({text}, {}, ''))", dialect.string(mark));
            dialect.as_double(&format!(
                "CASE WHEN {text} <> '' THEN ({marks}) / {length} + 1 ELSE 0 END"
            ))
        }
    }
}

/// A `label` of a `column` of sets, [`typed`], and without the brackets of a list.
fn bare(dialect: Dialect, column: &Attribute, label: &str, sought: &[&str]) -> String {
    if !column.holds_lists() {
        return typed(dialect, label, sought);
    }
    let sought = [sought, &Structure::QUOTED_COMMAS, &[Structure::BRACKETS]].concat();
    dialect.stripped(&typed(dialect, label, &sought), Structure::BRACKETS)
}

/// `label` with plain characters in place of the typography that could stand for one in `sought`.
fn typed(dialect: Dialect, label: &str, sought: &[&str]) -> String {
    let matters = |&(_, plain): &(char, char)| sought.iter().any(|text| text.contains(plain));
    Reading::TYPOGRAPHY.into_iter().filter(matters).fold(
        label.to_owned(),
        |text, (fancy, plain)| {
            let [fancy, plain] = [fancy, plain].map(|c| dialect.string(&c.to_string()));
            format!("replace({text}, {fancy}, {plain})")
        },
    )
}

/// The group of a `label` of `column`, spelt as it is among the known `groups`.
fn group(
    dialect: Dialect,
    level: Level,
    column: &Attribute,
    label: &str,
    groups: &[String],
) -> String {
    let own = groups.iter().map(|group| (Derived::plain(column, group), group.as_str()));
    let mut cases = level.members(column);
    cases.extend(own);
    let text = typed(dialect, label, &Vec::from_iter(cases.iter().map(|(text, _)| text.as_str())));
    let text = match level {
        Level::Prefix(length) => format!("substr({text}, 1, {length})"),
        Level::Depth(_) => text,
    };
    let case = |(text, group): &(String, &str)| {
        format!("\n      WHEN {} THEN {}", dialect.string(text), dialect.string(group))
    };
    match String::from_iter(cases.iter().filter(|(text, group)| text != group).map(case)) {
        none if none.is_empty() => text,
        cases => format!("CASE {text}{cases}\n      ELSE {text} END"),
    }
}

/// A whole-number field of a date, by its standard name.
fn field(dialect: Dialect, name: &str, date: &str) -> String {
    // SQLite's dates are all like `2024-01-31 15:04:05.000` by now.
    let (start, length) = match name {
        _ if dialect != Sqlite => return format!("CAST(EXTRACT({name} FROM {date}) AS INTEGER)"),
        "YEAR" => (1, 4),
        "MONTH" => (6, 2),
        "DAY" => (9, 2),
        "HOUR" => (12, 2),
        _ => (15, 2),
    };
    format!("CAST(substr({date}, {start}, {length}) AS INTEGER)")
}

/// The seconds since midnight.
fn time_of_day(dialect: Dialect, date: &str) -> String {
    let seconds = dialect.as_double(&match dialect {
        Sqlite => format!("substr({date}, 18)"),
        DuckDb => format!("EXTRACT(MICROSECONDS FROM {date}) / 1e6"),
        Postgres | Spark => format!("EXTRACT(SECOND FROM {date})"),
    });
    let [hour, minute] = ["HOUR", "MINUTE"].map(|name| field(dialect, name, date));
    format!("3600 * {hour} + 60 * {minute} + {seconds}")
}

/// As [`TimeUnit::between`].
fn elapsed(dialect: Dialect, unit: TimeUnit, from: &str, to: &str) -> String {
    let Some(seconds) = unit.seconds() else {
        let [from, to] = [from, to].map(|date| {
            let [year, month, day] = ["YEAR", "MONTH", "DAY"].map(|f| field(dialect, f, date));
            format!("(372 * {year} + 31 * {month} + {day})")
        });
        let days = if unit == TimeUnit::Years { 372 } else { 31 };
        return format!("{} / {days}", dialect.as_double(&format!("{to} - {from}")));
    };
    let milliseconds = match dialect {
        DuckDb => format!("(epoch_us({to}) - epoch_us({from})) / 1e3"),
        Postgres => format!("EXTRACT(EPOCH FROM {to} - {from}) * 1000"),
        Sqlite => format!("(julianday({to}) - julianday({from})) * 86400000"),
        // Without a zone, no day gains or loses an hour.
        Spark => format!(
            "timestampdiff(MICROSECOND, CAST({from} AS TIMESTAMP_NTZ), CAST({to} AS TIMESTAMP_NTZ)) / 1e3"
        ),
    };
    format!("{} / {}", dialect.as_double(&format!("round({milliseconds})")), seconds * 1e3)
}
