//! Reads a database's columns as numbers and dates.
//!
//! A table that was loaded from a file may hold them as text. The plain spellings are read as
//! `predict` reads them, and any other stops the query, since each engine would guess in its own way.

use mofn_core::{Attribute, DateOrder, Operation, Reading};

use super::Dialect::{self, DuckDb, Postgres, Sqlite};
use super::steps::{Steps, Value};

/// A date and perhaps a time, in the form that every engine reads alike.
const ISO_TIME: &str =
    "^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T]([01][0-9]|2[0-3]):[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?";
/// What may follow the time.
const ISO_ZONE: &str = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)";

/// A number in lower case. By themselves, engines would also take the likes of `1_000` and `0x10`.
const NUMBER: &str = "^[+-]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?|inf|infinity)$";

fn greatest() -> String {
    format!("{:e}", f64::MAX)
}

/// The trimmed text of a column that is not `typed`, and the case for its missing cells.
fn text(steps: &mut Steps, dialect: Dialect, input: &Attribute, typed: &str) -> (Value, String) {
    let text = dialect.trimmed(&dialect.as_text(&dialect.column(&input.name)));
    let name = format!("{} text", input.name);
    let text = steps.bind(&name, 0, &format!("CASE WHEN NOT ({typed}) THEN {text} END"));
    let mut missing =
        format!("coalesce(lower({}), '') IN {}", text.sql, dialect.list(Reading::NO_VALUE));
    if !input.reading.missing.is_empty() {
        missing += &format!(" OR {} IN {}", text.sql, dialect.list(&input.reading.missing));
    }
    (text, format!("\n      WHEN {missing} THEN NULL"))
}

/// A column as a double, so that integers neither truncate in a ratio nor overflow in a product.
/// A 32-bit float or a decimal goes through its text, so that 0.3 is the double 0.3.
pub(super) fn number(steps: &mut Steps, dialect: Dialect, input: &Attribute) -> Value {
    let column = dialect.column(&input.name);
    let typed = dialect.holds_doubles(&column);
    let (Value { sql: text, ready }, missing) = text(steps, dialect, input, &typed);
    // PostgreSQL checks even a cast that it never runs, and has none from a boolean or a date.
    let direct = if dialect == Postgres { dialect.as_text(&column) } else { column.clone() };
    let mut cases = format!("CASE WHEN {typed} THEN {}{missing}", dialect.as_double(&direct));
    cases +=
        &format!("\n      WHEN lower({text}) = 'true' THEN 1 WHEN lower({text}) = 'false' THEN 0");
    if dialect == Sqlite {
        cases += &format!(
            "\n      WHEN lower(ltrim({text}, '+-')) IN ('inf', 'infinity') THEN iif({text} LIKE '-%', -9e999, 9e999)"
        );
    }
    let expected = if input.reading.percent { "a percentage" } else { "a plain number" };
    let refusal = dialect.refusal(&input.name, expected, &text, "DOUBLE");
    let mut plain = text.clone();
    if input.reading.decimal_comma {
        let (numbers, number) = (dialect.holds_numbers(&column), dialect.as_double(&text));
        cases += &format!(
            "\n      WHEN {numbers} THEN {number}\n      WHEN {text} LIKE '%.%' THEN {refusal}"
        );
        plain = format!("replace({text}, ',', '.')");
    }
    if input.reading.percent {
        let numbers = dialect.holds_numbers(&column);
        cases += &format!(
            "\n      WHEN NOT ({numbers}) AND replace({text}, '%', '') = {text} THEN {refusal}"
        );
        plain = format!("replace({plain}, '%', 'e-2')");
    }
    let parsed = match dialect {
        Sqlite => {
            format!("iif(CAST({plain} AS NUMERIC) = {plain}, CAST({plain} AS REAL), {refusal})")
        }
        _ => format!(
            "CASE WHEN {} THEN {} ELSE {refusal} END",
            matches(dialect, &format!("lower({plain})"), NUMBER),
            dialect.as_double(&plain)
        ),
    };
    let name = format!("{} number", input.name);
    let Value { sql: number, ready } =
        steps.bind(&name, ready, &format!("{cases}\n      ELSE {parsed} END"));
    // As in a table, infinity is the greatest double. Most engines rank NaN above even that.
    let most = greatest();
    let finite = match (dialect, dialect.as_double("'inf'")) {
        (Sqlite, _) => format!("max(-{most}, min({most}, {number}))"),
        (_, infinity) => format!(
            "CASE WHEN {number} <= {infinity} THEN greatest(-{most}, least({most}, {number})) END"
        ),
    };
    steps.bind(&input.name, ready, &finite)
}

/// The result of `operation`, which is NULL after a division by zero or an overflow.
pub(super) fn arithmetic(dialect: Dialect, a: &str, operation: Operation, b: &str) -> String {
    let (sign, most) = (operation.symbol(), greatest());
    let result = match operation {
        Operation::Divide => format!("{a} / NULLIF({b}, 0)"),
        _ => format!("{a} {sign} {b}"),
    };
    // PostgreSQL stops at an overflow, so it must be foreseen.
    let fits = match (dialect, operation) {
        (Postgres, Operation::Multiply) => format!("abs({a}) <= {most} / greatest(abs({b}), 1)"),
        (Postgres, Operation::Divide) => format!("abs({a}) <= {most} * least(abs({b}), 1)"),
        (Postgres, _) => format!("abs({a} / 2 {sign} {b} / 2) <= {:e}", f64::MAX / 2.0),
        _ => format!("abs({result}) <= {most}"),
    };
    format!("CASE WHEN {fits} THEN {result} END")
}

/// A column as a time without a zone. One that has a zone is moved to the model's or, if the model
/// needs `local` times, is refused unless it is UTC.
pub(super) fn date(steps: &mut Steps, dialect: Dialect, input: &Attribute, local: bool) -> Value {
    let column = dialect.column(&input.name);
    let typed = dialect.holds_dates(&column);
    let (mut text, mut early) = text(steps, dialect, input, &typed);
    let month = format!("CASE WHEN {0} LIKE '____-__' THEN {0} || '-01' ELSE {0} END", text.sql);
    text = steps.bind(&format!("{} day", input.name), text.ready, &month);
    if let Some(order) = input.reading.date_order {
        let ((day, month), cell) =
            (if order == DateOrder::DayFirst { (1, 4) } else { (4, 1) }, &text.sql);
        let iso = format!(
            "CASE WHEN {cell} LIKE '__/__/____' OR {cell} LIKE '__/__/____ %' THEN substr({cell}, 7, 4) || '-' || substr({cell}, {month}, 2) || '-' || substr({cell}, {day}, 2) || substr({cell}, 11) ELSE {cell} END"
        );
        text = steps.bind(&format!("{} iso", input.name), text.ready, &iso);
    }
    let cell = &text.sql;
    let refusal = dialect.refusal(&input.name, "a date such as 2024-01-31", cell, "TIMESTAMP");
    if local {
        let time = format!("replace(replace(substr({cell}, 11), '0', ''), ':', '')");
        let refusal = dialect.refusal(&input.name, "a local time with no zone", cell, "TIMESTAMP");
        early += &format!("\n      WHEN {time} LIKE '%+_%' OR {time} LIKE '%-_%' THEN {refusal}");
    }
    let shift = input.reading.utc_offset.filter(|&minutes| minutes != 0);
    let read = if dialect == Sqlite {
        let shift = shift.map_or(String::new(), |minutes| {
            format!(", iif(substr({cell}, 11) GLOB '*[Z+-]*', {minutes}, 0) || ' minutes'")
        });
        // SQLite takes 31 February and 24:30, and carries them over.
        let unreal = format!(
            "date(substr({cell}, 1, 10), '+0 days') IS NOT substr({cell}, 1, 10) OR substr({cell}, 12, 2) = '24'"
        );
        let offset = |digits| format!("{cell} GLOB '*:*[+-]{}'", "[0-9]".repeat(digits));
        // SQLite knows an offset only as `+01:00`.
        let zoned = format!(
            "CASE WHEN {} THEN {cell} || ':00' WHEN {} THEN substr({cell}, 1, length({cell}) - 2) || ':' || substr({cell}, -2) ELSE {cell} END",
            offset(2),
            offset(4),
        );
        format!(
            "CASE{early}\n      WHEN {unreal} THEN {refusal}\n      ELSE coalesce(strftime('%Y-%m-%d %H:%M:%f', {zoned}{shift}), {refusal}) END"
        )
    } else {
        let matches = |pattern: String| matches(dialect, cell, &pattern);
        let (plain, zoned) =
            (matches(format!("{ISO_TIME})?$")), matches(format!("{ISO_TIME}{ISO_ZONE})$")));
        let utc = match dialect {
            DuckDb => format!("make_timestamp(epoch_us(CAST({cell} AS TIMESTAMPTZ)))"),
            Postgres => format!("CAST({cell} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'"),
            // Spark reads a zone only after seconds.
            _ => format!(
                "to_utc_timestamp(to_timestamp(if(substr({cell}, 17, 1) = ':', {cell}, substr({cell}, 1, 16) || ':00' || substr({cell}, 17))), current_timezone())"
            ),
        };
        let shift =
            shift.map_or(String::new(), |minutes| format!(" + INTERVAL '{minutes} minutes'"));
        let direct = if dialect == Postgres { dialect.as_text(&column) } else { column };
        format!(
            "CASE WHEN {typed} THEN CAST({direct} AS TIMESTAMP){early}\n      WHEN {plain} THEN CAST({cell} AS TIMESTAMP)\n      WHEN {zoned} THEN {utc}{shift}\n      ELSE {refusal} END"
        )
    };
    steps.bind(&input.name, text.ready, &read)
}

/// A column of times of day, as the seconds since midnight.
pub(super) fn time(steps: &mut Steps, dialect: Dialect, input: &Attribute) -> Value {
    let (text, missing) = text(steps, dialect, input, "1 = 0");
    let padded = format!("CASE WHEN {0} LIKE '_:%' THEN '0' || {0} ELSE {0} END", text.sql);
    let Value { sql: cell, ready } =
        steps.bind(&format!("{} clock", input.name), text.ready, &padded);
    let plain = match dialect {
        Sqlite => format!(
            "({cell} || ':00') GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]*' AND substr({cell}, 7) NOT GLOB '*[^0-9.]*'"
        ),
        _ => matches(dialect, &cell, "^[0-2][0-9]:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?$"),
    };
    let [hour, minute, second] =
        [format!("{cell}, 1, 2"), format!("{cell}, 4, 2"), format!("{cell}, 7")]
            .map(|part| dialect.as_double(&format!("'0' || substr({part})")));
    let refusal = dialect.refusal(&input.name, "a time such as 15:04", &cell, "DOUBLE");
    let read = format!(
        "CASE{missing}\n      WHEN {plain} AND ({cell} < '24' OR {cell} IN ('24:00', '24:00:00')) THEN CASE WHEN {hour} < 24 THEN 3600 * {hour} ELSE 0 END + 60 * {minute} + {second}\n      ELSE {refusal} END"
    );
    steps.bind(&input.name, ready, &read)
}

/// Whether `text` matches a regular expression, in a dialect that has them.
fn matches(dialect: Dialect, text: &str, pattern: &str) -> String {
    match (dialect, dialect.string(pattern)) {
        (DuckDb, pattern) => format!("regexp_matches({text}, {pattern})"),
        (Postgres, pattern) => format!("{text} ~ {pattern}"),
        (_, pattern) => format!("{text} RLIKE {pattern}"),
    }
}
