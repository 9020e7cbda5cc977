//! Derived attributes: parts of dates, and the time between two.

use mofn_core::{AttributeId, Derived, Domain, Part, Schema, Unit};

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
                Part::Time => return time_of_day(dialect, cell),
                Part::Hour => field(dialect, "HOUR", cell),
                Part::Weekday => match dialect {
                    DuckDb | Postgres => format!("{} - 1", field(dialect, "ISODOW", cell)),
                    Sqlite => format!("(CAST(strftime('%w', {cell}) AS INTEGER) + 6) % 7"),
                    Spark => format!("weekday({cell})"),
                },
                Part::Day => format!("{} - 1", field(dialect, "DAY", cell)),
                Part::Month => format!("{} - 1", field(dialect, "MONTH", cell)),
            };
            let labels = domain.labels().unwrap_or_default().iter().enumerate();
            let cases = labels.map(|(place, label)| format!(" WHEN {place} THEN '{label}'"));
            format!("CASE {place}{} END", String::from_iter(cases))
        }
        Derived::Elapsed(unit, from, to) => elapsed(dialect, unit, value(from), value(to)),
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

/// As [`Unit::between`].
fn elapsed(dialect: Dialect, unit: Unit, from: &str, to: &str) -> String {
    let Some(seconds) = unit.seconds() else {
        let [from, to] = [from, to].map(|date| {
            let [year, month, day] = ["YEAR", "MONTH", "DAY"].map(|f| field(dialect, f, date));
            format!("(372 * {year} + 31 * {month} + {day})")
        });
        let days = if unit == Unit::Years { 372 } else { 31 };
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
