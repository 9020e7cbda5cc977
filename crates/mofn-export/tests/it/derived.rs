//! Derived attributes have the same values in SQL as in the evaluator.

use mofn_core::language::date_text;
use mofn_core::{Attribute, Column, Domain, Model, Table};
use mofn_export::{Dialect, sql};

use crate::engines;

const DAY: f64 = 86_400.0;

/// A model with a class for each of `selectors`, so that a wrong value shows as a wrong class.
fn model(selectors: &[String], declarations: &str) -> Model {
    let rules = selectors.iter().enumerate().map(|(n, s)| format!("y = c{n} if [{s}]\n"));
    let text = format!("{}otherwise none\ny: target\n{declarations}", String::from_iter(rules));
    Model::from_rules(&text).unwrap()
}

/// Checks `models` on `table`, whose `columns` have these names, types and literals in the engine.
fn assert_agree(
    dialect: Dialect,
    models: &[Model],
    table: &Table,
    columns: &[(&str, &str, Vec<String>)],
) {
    let cast = |kind: &str, literal: &str| match (dialect, kind) {
        (Dialect::Sqlite, _) => literal.to_owned(),
        (Dialect::Spark, "TEXT" | "TIME") => format!("CAST({literal} AS STRING)"),
        _ => format!("CAST({literal} AS {kind})"),
    };
    let row = |row: usize| {
        let cells = columns.iter().map(|(_, kind, cells)| cast(kind, &cells[row]));
        format!("({row}, {})", Vec::from_iter(cells).join(", "))
    };
    let rows = Vec::from_iter((0..table.rows()).map(row)).join(", ");
    let names = Vec::from_iter(columns.iter().map(|column| column.0)).join(", ");
    let mut script = format!(
        "CREATE TEMPORARY VIEW data AS WITH d (id, {names}) AS (VALUES {rows}) SELECT * FROM d;\n"
    );
    for model in models {
        let query = sql(model, dialect, "data").unwrap();
        script += &format!("SELECT prediction FROM ({query}) AS q ORDER BY id;\n");
    }
    let printed = engines::run(dialect, &script);
    let found = Vec::from_iter(printed.lines());
    assert_eq!(found.len(), models.len() * table.rows());
    for (model, found) in models.iter().zip(found.chunks(table.rows())) {
        let classes = model.predict(table).unwrap();
        let expected = Vec::from_iter(classes.iter().map(|&class| model.target().label(class)));
        assert!(expected.iter().any(|class| *class != expected[0]), "{model}");
        assert_eq!(found, expected, "{model}");
        let printed = Model::from_rules(&model.to_string()).unwrap();
        for again in [printed, Model::from_json(&model.to_json()).unwrap()] {
            assert_eq!(
                (again.to_string(), again.predict(table).unwrap()),
                (model.to_string(), classes.clone())
            );
        }
    }
}

fn dates_agree(dialect: Dialect) {
    // Each day around the ends of February and of the year, in 1900, 1969, 2000, 2023 and 2024.
    let around = [-25_509.0, -1.0, 11_016.0, 19_416.0, 19_722.0, 19_782.0];
    let days = around.iter().flat_map(|day| (-4..5).map(move |step| day + f64::from(step)));
    let times = [0.0, 1.0, 3_599.0, 14_400.0, 43_200.5, 79_200.0, 86_399.0];
    let mut seen = Vec::from_iter(days.zip(times.iter().cycle()).map(|(d, t)| d * DAY + t));
    seen.push(f64::NAN);
    let gaps = [0.0, 60.0, 3_600.0, DAY, 7.0 * DAY, 365.0 * DAY, 366.0 * DAY, -31.0 * DAY];
    let born = Vec::from_iter(seen.iter().zip(gaps.iter().cycle()).map(|(at, gap)| at - gap));
    let start = Vec::from_iter(seen.iter().map(|at| at.rem_euclid(DAY)));

    let literals = |cells: &[f64], from: usize| {
        let text = |at: f64| match date_text(at).unwrap() {
            day if day.len() == 10 && from > 0 => "00:00".to_owned(),
            text => text[from..].to_owned(),
        };
        let literal =
            |&at: &f64| if at.is_nan() { "NULL".into() } else { format!("'{}'", text(at)) };
        Vec::from_iter(cells.iter().map(literal))
    };
    let columns = [
        ("seen", "TIMESTAMP", literals(&seen, 0)),
        ("born", "TEXT", literals(&born, 0)),
        ("start", "TIME", literals(&start, 11)),
    ];
    let mut table = Table::default();
    for (name, domain, cells) in
        [("seen", Domain::Date, seen), ("born", Domain::Date, born), ("start", Domain::Time, start)]
    {
        table.push(Attribute::new(name, domain), Column::plain(cells)).unwrap();
    }

    let each = |name: &str, relations: &[&str], values: &str| {
        let tests = values.split(' ').flat_map(|v| relations.iter().map(move |r| (r, v)));
        let selectors = Vec::from_iter(tests.map(|(sign, value)| format!("{name} {sign} {value}")));
        model(&selectors, "seen, born: date\nstart: time")
    };
    let mut models = vec![
        each("hour of seen", &["="], "0 4 12 22..1"),
        each("hour of start", &["="], "0 4 12 22..1"),
        each("weekday of seen", &["="], "Mon Tue Wed Thu Fri Sat Sun"),
        each("day of seen", &["="], "1 2 27 28 29 30..3"),
        each("month of seen", &["="], "Feb Mar Dec Nov..Jan"),
        each("time of seen", &["<", "="], "00:00:01 04:00 12:00:00.5 23:59:59"),
        each("start", &["="], "22:00..00:00:01 12:00..04:00"),
        each("start", &["<", "="], "00:00:01 04:00 12:00:00.5 23:59:59"),
    ];
    for unit in ["seconds", "minutes", "hours", "days", "weeks", "months", "years"] {
        models.push(each(&format!("{unit} from born to seen"), &["<", "="], "-1 0 1 7 12 60 365"));
    }
    assert_agree(dialect, &models, &table, &columns);
}

fn labels_agree(dialect: Dialect) {
    let cells = [
        "I21.4",
        "I2",
        "i21",
        "I21\u{2013}x",
        "É1",
        "Oslo",
        "ROME",
        "north",
        "a|b",
        "b | A",
        "ab|b%",
        "a||c|",
        "x-y|b",
        "x\u{2013}y",
        "['a', 'x-y']",
        "[ \"b\",\"it's\" ]",
        "{b%,ab,c}",
        "[]",
        "?",
        "",
    ];
    let table =
        Table::default().with_nominal("x", cells.map(|cell| if cell == "?" { "" } else { cell }));
    let quote = if dialect == Dialect::Spark { "\\'" } else { "''" };
    let columns = [(
        "x",
        "TEXT",
        Vec::from_iter(cells.map(|cell| format!("'{}'", cell.replace('\'', quote)))),
    )];
    let tree = "hierarchy (north (coast (Oslo, Bergen), Umeå), south (Rome))";
    let mut models = Vec::new();
    for case in ["", ", any-case"] {
        for (declared, selectors) in [
            ("nominal", "first 4 characters of x = I21-;first 2 characters of x = I2, É1"),
            ("hierarchy by prefix", "first character of x != I, a;first character of x = missing"),
            (tree, "level 2 group of x = coast;group of x = south;group of x != north"),
            (tree, "x = north;x != south"),
            ("set (\"|\")", "x has a;x has x-y;x has b%;x lacks b"),
            ("set (\"|\")", "items in x = 0;items in x = 1;items in x > 2"),
            ("list", "x has x-y;x has it's;x has b%;x lacks b"),
            ("list", "items in x = 0;items in x = 2;items in x > 2"),
        ] {
            let selectors = Vec::from_iter(selectors.split(';').map(str::to_owned));
            let model = model(&selectors, &format!("x: {declared}{case}"));
            models.push(model);
        }
    }
    assert_agree(dialect, &models, &table.unwrap(), &columns);
}

fn agree(dialect: Dialect) {
    labels_agree(dialect);
    dates_agree(dialect);
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_derives_alike() {
    agree(Dialect::Sqlite);
}

#[test]
#[ignore = "needs duckdb"]
fn duckdb_derives_alike() {
    agree(Dialect::DuckDb);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_derives_alike() {
    agree(Dialect::Postgres);
}

#[test]
#[cfg(feature = "spark-test")]
fn spark_derives_alike() {
    agree(Dialect::Spark);
}
