//! Exported SQL decides every row as the evaluator does.

use std::assert_matches;

use fastrand::Rng;
use insta::assert_snapshot;
use mofn_core::language::date_text;
use mofn_core::{
    Attribute, Column, DateOrder, Decider, Domain, Examples, Model, Reading, Table, Verdict,
    Weights,
};
use mofn_export::{Dialect, Extras, Roles, SqlError, counts_sql, read_counts, sql, sql_with};

use crate::engines;
use crate::generate::{self, pick};

/// Text written as bytes, so that the test's tables owe nothing to the quoting under test.
fn text(dialect: Dialect, text: &str) -> String {
    let hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
    match dialect {
        Dialect::DuckDb => format!("decode(unhex('{hex}'))"),
        Dialect::Postgres => format!("convert_from(decode('{hex}', 'hex'), 'UTF8')"),
        Dialect::Sqlite => format!("CAST(X'{hex}' AS TEXT)"),
        Dialect::Spark => format!("CAST(X'{hex}' AS STRING)"),
    }
}

/// A number or a date as a file might spell it.
fn written(rng: &mut Rng, input: &Attribute, cell: f64) -> String {
    if input.domain == Domain::Date {
        let (hours, zone) =
            pick(rng, &[(0, ""), (0, "Z"), (0, "+00"), (2, "+0200"), (-5, "-05:00")]);
        let local = date_text(cell + 3600.0 * f64::from(hours)).unwrap();
        let (year, month, day, time) = (&local[..4], &local[5..7], &local[8..10], &local[10..]);
        let time = if time.is_empty() && !zone.is_empty() { " 00:00" } else { time };
        return match input.reading.date_order {
            Some(DateOrder::DayFirst) => format!("{day}/{month}/{year}{time}{zone}"),
            Some(DateOrder::MonthFirst) => format!("{month}/{day}/{year}{time}{zone}"),
            None => {
                format!("{year}-{month}-{day}{}{zone}", time.replace(' ', pick(rng, &["T", " "])))
            }
        };
    }
    match cell {
        f64::MAX => pick(rng, &["inf", "Infinity", "+INF"]).to_owned(),
        f64::MIN => "-inf".to_owned(),
        _ => format!(" {cell}\t"),
    }
}

/// A generated table with infinities, with some columns that 32 bits can hold, and with no label
/// that is off its scale, which `predict` would refuse.
fn table(rng: &mut Rng, model: &Model, rows: usize) -> Table {
    let mut table = Table::with_rows(rows);
    let generated = generate::table(rng, model, rows);
    for (input, (found, column)) in model.schema().inputs().zip(generated.iter()) {
        let style = rng.usize(..3);
        let change = |cell: f64| match (&input.domain, found.domain.labels()) {
            (Domain::Numeric, _) if style == 0 && cell == 3.0 => f64::INFINITY,
            (Domain::Numeric, _) if style == 0 && cell < 0.0 => f64::NEG_INFINITY,
            (Domain::Numeric, _) if style == 1 => (cell as f32).to_string().parse().unwrap(),
            (Domain::Ordinal(scale), Some(all)) if !scale.contains(&all[cell as usize]) => f64::NAN,
            _ => cell,
        };
        let cells = column.iter().map(|cell| if cell.is_nan() { cell } else { change(cell) });
        table.push(found.clone(), Column::plain(cells.collect())).unwrap();
    }
    table
}

/// A type that a database might give a column, and its cells in some of their spellings.
fn stored(
    rng: &mut Rng,
    dialect: Dialect,
    input: &Attribute,
    table: &Table,
) -> (String, Vec<String>) {
    let (found, column): (_, &Column) = table.column(&input.name).unwrap();
    let (sqlite, reading) = (dialect == Dialect::Sqlite, &input.reading);
    let labels = found.domain.labels().unwrap_or_default();
    let all = |words: &[&str]| labels.iter().all(|label| words.contains(&label.as_str()));
    let whole =
        column.iter().all(|cell| cell.is_nan() || (cell.fract() == 0.0 && cell.abs() < 2.1e9));
    let short = |cell: f64| cell.is_nan() || format!("{:e}", cell as f32) == format!("{cell:e}");
    let is_scale = input.domain.labels().is_none();
    let kind = match &input.domain {
        _ if is_scale && rng.usize(..3) == 0 => "TEXT",
        Domain::Numeric if whole => "INTEGER",
        Domain::Numeric if column.iter().all(short) => "FLOAT4",
        Domain::Numeric => "DOUBLE",
        Domain::Date => "TIMESTAMP",
        _ if all(&["No", "Yes", "false", "true"]) && rng.bool() => "BOOLEAN",
        _ if all(&["0", "1", "7", "9", "12"]) => {
            pick(rng, &["INTEGER", "DOUBLE", "DECIMAL(5, 2)", "TEXT"])
        }
        _ => "TEXT",
    };
    let name = match (dialect, kind) {
        (Dialect::Postgres, "DOUBLE") => "FLOAT8",
        (Dialect::Spark, "TEXT") => "STRING",
        (Dialect::Spark, "FLOAT4") => "FLOAT",
        _ => kind,
    };
    let cell = |cell: f64| {
        let label = labels.get(cell as usize);
        let literal = match (kind, cell.is_nan()) {
            (_, true) if rng.bool() => "NULL".to_owned(),
            ("TEXT", true) if is_scale => {
                text(dialect, &pick(rng, Reading::NO_VALUE).to_uppercase())
            }
            ("TEXT", _) if is_scale => text(dialect, &written(rng, input, cell)),
            ("TEXT", true) => {
                let words = reading.missing_labels(input.domain.labels().unwrap());
                text(dialect, &format!(" {}", pick(rng, &words)))
            }
            (_, true) if sqlite => "''".to_owned(),
            ("DOUBLE" | "FLOAT4", true) => "'NaN'".to_owned(),
            (_, true) => "NULL".to_owned(),
            ("TIMESTAMP", _) => format!("'{}'", date_text(cell).unwrap()),
            ("BOOLEAN", _) => ["Yes", "true"].contains(&label.unwrap().as_str()).to_string(),
            ("TEXT", _) => {
                let label = pick(rng, &reading.spellings(label.unwrap()));
                let label = label.replace('é', pick(rng, &["é", "e\u{301}"]));
                let label =
                    if reading.any_case && rng.bool() { label.to_uppercase() } else { label };
                text(
                    dialect,
                    &format!("{}{label}{}", pick(rng, &["", " "]), pick(rng, &["", "\t\u{a0}"])),
                )
            }
            _ if cell.abs() == f64::MAX => {
                let sign = if cell < 0.0 { "-" } else { "" };
                if sqlite { format!("{sign}9e999") } else { format!("'{sign}Infinity'") }
            }
            _ => label.cloned().unwrap_or(format!("{cell:e}")),
        };
        if sqlite { literal } else { format!("CAST({literal} AS {name})") }
    };
    (name.to_owned(), column.iter().map(cell).collect())
}

/// Statements that make the table `name`, with an `id`, a `truth` and a weight `w` beside the inputs.
fn create(
    rng: &mut Rng,
    dialect: Dialect,
    name: &str,
    model: &Model,
    examples: &Examples,
) -> String {
    let table = examples.table();
    let own = |id| {
        let truth = text(dialect, examples.target().label(examples.class(id)));
        format!("{id}, {truth}, {}", examples.frequency(id))
    };
    let mut rows: Vec<String> = (0..examples.len()).map(own).collect();
    let columns = [("id", "INTEGER"), ("truth", "TEXT"), ("w", "INTEGER")];
    let mut columns = Vec::from(columns.map(|(name, kind)| (name, kind.to_owned())));
    for input in model.schema().inputs() {
        let (kind, cells) = stored(rng, dialect, input, table);
        columns.push((&input.name, kind));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| *row += &format!(", {cell}"));
    }
    let rows = format!("VALUES ({})", rows.join("), ("));
    if dialect == Dialect::Spark {
        let names: Vec<_> =
            columns.iter().map(|(n, _)| format!("`{}`", n.replace('`', "``"))).collect();
        // The query under test must stand substitution, but these names must not undergo it.
        let set = |on| format!("SET spark.sql.variable.substitute = {on};\n");
        let view =
            format!("CACHE TABLE {name} SELECT * FROM {rows} AS given({});\n", names.join(", "));
        return set(false) + &view + &set(true);
    }
    let declared =
        columns.iter().map(|(name, kind)| format!("\"{}\" {kind}", name.replace('"', "\"\"")));
    let declared = declared.collect::<Vec<_>>().join(", ");
    format!("CREATE TABLE {name} ({declared});\nINSERT INTO {name} {rows};\n")
}

/// A generated model, counted on a generated table.
fn case(rng: &mut Rng) -> (Model, Examples) {
    const ROWS: usize = 60;
    let model = generate::model(rng);
    let (table, target) = (table(rng, &model, ROWS), model.target());
    let table = table.with_nominal(&target.name, (0..ROWS).map(|_| pick(rng, &target.classes)));
    let frequency = Some((0..ROWS).map(|_| f64::from(rng.u8(1..4))).collect());
    let weights = Weights { frequency, relative: None };
    let examples = Examples::weighted(table.unwrap(), &target.name, weights).unwrap();
    (model.recounted(&examples).unwrap(), examples)
}

/// An expression for the place of the text in `column` among `labels`.
fn numbered(dialect: Dialect, column: &str, labels: &[String]) -> String {
    let case =
        |(number, label): (usize, &String)| format!(" WHEN {} THEN {number}", text(dialect, label));
    format!("CASE {column}{} END", String::from_iter(labels.iter().enumerate().map(case)))
}

fn quoted(dialect: Dialect, name: &str) -> String {
    match dialect {
        Dialect::Spark => {
            format!("IDENTIFIER({})", text(dialect, &format!("`{}`", name.replace('`', "``"))))
        }
        _ => format!("\"{}\"", name.replace('"', "\"\"")),
    }
}

/// A query for each row's class as a number and, with `extras`, its rule, probabilities and scores;
/// and what the crate makes them.
fn verdicts(
    dialect: Dialect,
    name: &str,
    model: &Model,
    table: &Table,
    extras: bool,
) -> (String, Vec<Vec<f64>>) {
    let classes = &model.target().classes;
    let (scores, names): (Vec<_>, Vec<_>) = model.deciding_scores().into_iter().unzip();
    let mut columns = vec![numbered(dialect, "prediction", classes)];
    if extras {
        let rules = Vec::from_iter((0..=model.rules().len()).map(|place| model.rule_name(place)));
        columns.push(numbered(dialect, "rule", &rules));
        let names = classes.iter().map(|class| format!("p({class})")).chain(names);
        columns.extend(names.map(|name| quoted(dialect, &name)));
    }
    let totals = model.totals(&scores, table).unwrap();
    let expected = |(row, verdict): (usize, &Verdict)| {
        let mut cells =
            vec![verdict.class.index() as f64, verdict.place.min(model.rules().len()) as f64];
        cells.extend(&verdict.probabilities);
        cells.extend(
            totals[row * scores.len()..][..scores.len()].iter().map(|&total| f64::from(total)),
        );
        cells[..columns.len()].to_vec()
    };
    let expected =
        Decider::new(model).verdicts(table).unwrap().iter().enumerate().map(expected).collect();
    let query =
        sql_with(model, dialect, name, Extras { probabilities: extras, explain: extras }).unwrap();
    (
        format!("SELECT '{name}', {} FROM ({query}) AS q ORDER BY id;\n", columns.join(", ")),
        expected,
    )
}

/// The result of the counting query, whose cells are numbers but for the first two.
fn counted(model: &Model, rows: &[Vec<&str>]) -> Model {
    let scores = (1..=model.scores().len()).map(|number| format!("score_{number}"));
    let cells = |column: usize| rows.iter().map(move |row| row[column]);
    let classes = cells(2).map(|class| &model.target().classes[class.parse::<usize>().unwrap()]);
    let mut table = (Table::default().with_nominal("model", cells(0)))
        .and_then(|table| table.with_nominal("matched", cells(1))?.with_nominal("class", classes))
        .unwrap();
    for (column, name) in (3..)
        .zip(["place", "rows", "weight", "squares"].map(String::from).into_iter().chain(scores))
    {
        table = table.with_numeric(&name, cells(column).map(|cell| cell.parse().unwrap())).unwrap();
    }
    read_counts(model, &Examples::new(table, "class").unwrap()).unwrap().1
}

/// Generated models on generated tables: missing cells, unseen labels and awkward names. A third of
/// them give their probabilities and scores too, and a third are counted by the engine.
fn agrees_on_generated_tables(dialect: Dialect, seeds: u64) {
    let (mut script, mut cases) = (String::new(), Vec::new());
    for seed in 0..seeds {
        let (rng, name) = (&mut Rng::with_seed(seed), format!("t{seed}"));
        let (model, examples) = case(rng);
        script += &create(rng, dialect, &name, &model, &examples);
        let (query, expected) = verdicts(dialect, &name, &model, examples.table(), seed % 3 == 1);
        script += &query;
        if seed % 3 == 2 {
            let roles = Roles { target: Some("truth"), weight: None, frequency: Some("w") };
            let counts = counts_sql(&model, dialect, &name, roles).unwrap();
            let class = numbered(dialect, "class", &model.target().classes);
            let scores =
                String::from_iter((1..=model.scores().len()).map(|n| format!(", score_{n}")));
            script += &format!(
                "SELECT 'c{seed}', model, matched, {class}, place, q.rows, weight, squares{scores} FROM ({counts}) AS q;\n"
            );
        }
        cases.push((model, query, expected));
    }
    let printed = engines::run(dialect, &script);
    let result = |name: String| {
        let lines = printed.lines().filter_map(|line| line.strip_prefix(&name)?.strip_prefix('|'));
        Vec::from_iter(lines.map(|line| Vec::from_iter(line.split('|'))))
    };
    for (seed, (model, query, expected)) in cases.into_iter().enumerate() {
        let rows = result(format!("t{seed}"));
        assert_eq!(rows.len(), expected.len());
        for (row, expected) in rows.iter().zip(expected) {
            let close = |(cell, wanted): (&&str, &f64)| {
                cell.parse().is_ok_and(|n: f64| (n - wanted).abs() < 1e-12)
            };
            let agrees = row.len() == expected.len() && row.iter().zip(&expected).all(close);
            assert!(agrees, "seed {seed}: {row:?} for {expected:?}\n{model}\n{query}");
        }
        if seed % 3 == 2 {
            assert_eq!(counted(&model, &result(format!("c{seed}"))), model, "seed {seed}");
        }
    }
}

/// The result has the table's columns and the prediction, and none of the steps' values.
fn adds_one_column(dialect: Dialect) {
    let ratio = "y = big if [r > 0.5] & [code = 007]\notherwise small\nr = a / b\ny: target\na, b: numeric\ncode: nominal";
    let query = |text| sql(&Model::from_rules(text).unwrap(), dialect, "Odd t").unwrap();
    let (ratio, empty) = (query(ratio), query("otherwise \"it's\"\ny: target"));
    let table = match dialect {
        Dialect::Spark => "TEMPORARY VIEW `Odd t`",
        _ => "TABLE \"Odd t\"",
    };
    let script =
        format!("CREATE {table} AS SELECT 2 AS a, 3 AS b, 7 AS code;\n{ratio};\n{empty};\n");
    let rows = match dialect {
        Dialect::Sqlite => "big|2|3|7\nit's|2|3|7\n",
        _ => "2|3|7|big\n2|3|7|it's\n",
    };
    assert_eq!(engines::run(dialect, &script), rows);
}

/// The predictions of `y = hi if [CONDITION]` on a table that `setup` makes, or the engine's error.
fn decide(dialect: Dialect, setup: &str, condition: &str, kind: &str) -> Result<String, String> {
    let rules = format!("y = hi if [{condition}]\notherwise lo\ny: target\nx: {kind}");
    let query = sql(&Model::from_rules(&rules).unwrap(), dialect, "t").unwrap();
    engines::attempt(dialect, &format!("{setup};\nSELECT prediction FROM ({query}) AS q;\n"))
}

fn view(dialect: Dialect, columns: &str) -> String {
    let kind = if dialect == Dialect::Spark { "TEMPORARY VIEW" } else { "TABLE" };
    format!("CREATE {kind} t AS SELECT {columns}")
}

/// Text that an engine would have to guess at stops the query, which names the cell.
fn never_guesses(dialect: Dialect) {
    for (cell, condition, kind) in [
        ("1,200", "x > 5", "numeric"),
        ("1.200", "x > 5", "numeric, decimal-comma, thousands"),
        ("01/02/24", "x > 2024-01-15", "date, day-first"),
        ("1_000", "x > 5", "numeric"),
        ("0x10", "x > 5", "numeric"),
        ("2024-02-31", "x > 2024-01-15", "date"),
        ("2024-02-01 24:00", "x > 2024-01-15", "date"),
        ("2024-01-31 23:00+09:00", "hour of x = 22..3", "date"),
        ("25:00", "x > 04:00", "time"),
        ("huge", "x > low", "ordinal (low < high)"),
    ] {
        let error = decide(dialect, &view(dialect, &format!("'{cell}' AS x")), condition, kind);
        assert!(error.as_ref().is_err_and(|error| error.contains(cell)), "{cell}: {error:?}");
    }
}

fn reads_as_predict_does(dialect: Dialect) {
    let hi = Ok("hi\n".to_owned());
    let words = Vec::from_iter((0..40).map(|word| format!("gone{word}"))).join(", ");
    let blind = match dialect {
        Dialect::Postgres => {
            "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE t (x TEXT COLLATE nocase); INSERT INTO t VALUES ('AA')".to_owned()
        }
        Dialect::Spark => view(dialect, "'AA' COLLATE UTF8_LCASE AS x"),
        _ => "CREATE TABLE t (x TEXT COLLATE NOCASE); INSERT INTO t VALUES ('AA')".to_owned(),
    };
    for (setup, condition, kind) in [
        (blind, "x != Aa", "nominal (AA, Aa)"),
        (view(dialect, "'5,5' AS x"), "x > 5.2", "numeric, decimal-comma"),
        (view(dialect, "'4.1%' AS x"), "0.04 < x <= 0.041", "numeric, percent"),
        (view(dialect, "'2024-01-31 23:00+01' AS x"), "hour of x = 17", "date, utc-05:00"),
        (view(dialect, "'2024-01-31T14:00Z' AS x"), "hour of x = 23", "date, utc+09:00"),
        (view(dialect, "'2024-01-31 14:00' AS x"), "hour of x = 14", "date, utc+09:00"),
        (view(dialect, "'2024-01-31 14:00+00:00' AS x"), "hour of x = 14", "date"),
        (view(dialect, "true AS x"), "x > 0.5", "numeric"),
        (view(dialect, "'gone7' AS x"), "x = missing", &format!("nominal, missing ({words})")),
    ] {
        assert_eq!(decide(dialect, &setup, condition, kind), hi, "{setup}");
    }
    let scored = view(dialect, "9 AS x, 'stale' AS prediction");
    let found = decide(dialect, &scored, "x > 5", "numeric");
    match dialect {
        Dialect::DuckDb | Dialect::Sqlite => assert_eq!(found, hi),
        _ => assert!(found.unwrap_err().to_lowercase().contains("ambiguous")),
    }
}

fn check(dialect: Dialect, seeds: u64) {
    adds_one_column(dialect);
    never_guesses(dialect);
    reads_as_predict_does(dialect);
    agrees_on_generated_tables(dialect, seeds);
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_decides_alike() {
    check(Dialect::Sqlite, 400);
}

#[test]
#[ignore = "needs duckdb"]
fn duckdb_decides_alike() {
    check(Dialect::DuckDb, 200);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_decides_alike() {
    check(Dialect::Postgres, 300);
}

#[test]
#[cfg(feature = "spark-test")]
fn spark_decides_alike() {
    check(Dialect::Spark, 100);
}

#[test]
fn queries_read_well() {
    let model = Model::from_rules(
        r#"risk = "it's \\ high" if [signs >= 2] & [seen < 2024-03-01 or missing]
        otherwise low
        signs = how many of these hold: [age > 40.5] [smoker = Yes] [activity <= low]
        risk: target
        age: numeric
        seen: date
        smoker: nominal (No, Yes), any-case
        activity: ordinal (none < low < high)"#,
    );
    let query = |dialect| sql(model.as_ref().unwrap(), dialect, "clinic.patients").unwrap();
    assert_snapshot!(
        Dialect::ALL.map(|dialect| format!("-- {dialect}\n{}", query(dialect))).join("\n")
    );
}

#[test]
fn what_sql_cannot_say_is_refused() {
    let model =
        Model::from_rules("y = p if [a > A]\notherwise q\ny: target\na, A: numeric").unwrap();
    assert_matches!(sql(&model, Dialect::Sqlite, "t"), Err(SqlError::Clash(..)));
    assert!(sql(&model, Dialect::Postgres, "t").is_ok());
    assert_matches!(sql(&model, Dialect::Postgres, "a..b"), Err(SqlError::Table(_)));
    let nul = Model::from_rules("otherwise \"a\\u{0}\"\ny: target").unwrap();
    assert_matches!(sql(&nul, Dialect::DuckDb, "t"), Err(SqlError::Nul));
}
