//! `show`, `recount`, `evaluate`, `crossval`, `export` and `report`.

use insta::assert_snapshot;
use mofn_export::Dialect;
use serde_json::Value;

use crate::engines;
use crate::harness::{Sandbox, fixture};

const GUIDELINE: &str = "\
# Three signs of five.
diagnosis = sick if [signs >= 3]
otherwise well
signs = how many of these hold:
  [chest_pain = asymptomatic] [vessels > 0] [thallium != normal]
  [exercise_angina = yes] [st_depression > 0.8]
diagnosis: target
vessels, st_depression: numeric
chest_pain, thallium, exercise_angina: nominal
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("heart.csv", std::fs::read(fixture("heart.csv")).unwrap());
    sandbox.write("mine.rules", GUIDELINE);
    sandbox
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn written_rules_get_probabilities_by_a_recount() {
    let sandbox = sandbox();
    let refusal = sandbox.run("predict mine.rules heart.csv --probabilities").fails(1);
    assert!(refusal.contains("mofn recount"), "{refusal}");
    let printed = sandbox.run("recount mine.rules heart.csv -o model.json").ok();
    assert_eq!(sandbox.run("show model.json").ok(), printed);
    sandbox.run("predict model.json heart.csv --probabilities").ok();
    assert_snapshot!(printed + "\n" + &sandbox.run("evaluate model.json heart.csv").ok());
}

#[test]
fn json_gives_the_same_figures() {
    let sandbox = sandbox();
    sandbox.run("recount mine.rules heart.csv -o model.json").ok();
    let shown = json(&sandbox.run("show model.json --json").ok());
    let evaluated = json(&sandbox.run("evaluate mine.rules heart.csv --json").ok());
    assert_eq!(
        (&shown["accuracy"], &shown["rules"]),
        (&evaluated["accuracy"], &evaluated["rules"])
    );
    assert_eq!((shown["rows"].as_f64(), shown["conditions"].as_u64()), (Some(303.0), Some(6)));
    assert_eq!(shown["definitions"][0]["levels"].as_array().unwrap().len(), 6);
}

#[test]
fn a_recount_remarks_on_rules_that_do_not_hold_up() {
    let sandbox = sandbox();
    let rules = "diagnosis = well if [vessels > 1]\ndiagnosis = sick if [vessels > 2]\notherwise";
    sandbox.write(
        "odd.rules",
        GUIDELINE.replace("otherwise", rules).replace("signs >= 3", "signs = 5"),
    );
    let notes = sandbox.run("recount odd.rules heart.csv").stderr;
    assert!(notes.contains("the rows of rule 2 are more probably \"sick\""), "{notes}");
    assert!(notes.contains("rule 3 decides none of these rows"), "{notes}");
}

#[test]
fn rules_open_as_editors_and_shells_save_them() {
    let sandbox = sandbox();
    let windows = format!("\u{feff}{}", GUIDELINE.replace('\n', "\r\n"));
    sandbox.write("notepad.txt", &windows);
    sandbox.write(
        "shell.rules",
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let shown = sandbox.run("show mine.rules").ok();
    assert_eq!(sandbox.run("show notepad.txt").ok(), shown);
    assert_eq!(sandbox.run("show shell.rules").ok(), shown);
    assert_eq!(sandbox.pipe(&["show", "-"], shown.as_bytes()).ok(), shown);
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox();
    sandbox.write("slip.rules", GUIDELINE.replace("[vessels", "[vesels"));
    sandbox.write("column.rules", GUIDELINE.replace("vessels", "vesels"));
    let runs = [
        ("show slip.rules", 1),
        ("evaluate column.rules heart.csv", 1),
        ("evaluate heart.csv mine.rules", 1),
        ("recount mine.rules heart.csv -o mine.rules", 2),
        ("export mine.rules --to sql --table a..b", 2),
        ("crossval heart.csv --folds 1", 2),
        ("crossval heart.csv --group sex --folds 3", 2),
        ("crossval heart.csv --exact --sizes", 2),
    ];
    let told = |(line, code)| {
        let said = sandbox.run(line).fails(code);
        format!("$ mofn {line}\n{}", &said[said.find("error:").unwrap()..])
    };
    assert_snapshot!(runs.map(told).concat());
}

#[test]
fn crossval_beats_the_baseline_and_follows_its_seed() {
    let sandbox = sandbox();
    let run = |more: &str| sandbox.run(&format!("crossval heart.csv --folds 4 {more}")).ok();
    let found = json(&run("--json --threads 1"));
    assert!(found["accuracy"].as_f64() > Some(0.7) && found["baseline"].as_f64() < Some(0.55));
    assert_eq!(json(&run("--json --threads 3")), found);
    assert_ne!(json(&run("--json --seed 1")), found);
    assert_eq!(json(&run("--json --sizes"))["accuracy"], found["accuracy"]);
    assert!(run("--group age").contains("on 303 held-out rows"));
    assert_eq!(json(&run("--group age --json"))["folds"], 4);
}

#[test]
fn a_report_is_written() {
    let sandbox = sandbox();
    assert_eq!(sandbox.run("report mine.rules heart.csv -o page.html").ok(), "");
    assert!(sandbox.read("page.html").contains("total ≥ 3"));
}

/// Statements that load a fixture as a user would, with each column typed as its cells suggest.
fn load(csv: &str) -> String {
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let numeric = |column: usize| {
        rows[1..].iter().all(|r| r[column].is_empty() || r[column].parse::<f64>().is_ok())
    };
    let declare =
        |(column, name)| format!("\"{name}\" {}", if numeric(column) { "FLOAT8" } else { "TEXT" });
    let columns: Vec<_> = rows[0].iter().enumerate().map(declare).collect();
    let values = |(id, row): (usize, &Vec<&str>)| {
        format!("({id}, '{}')", row.join("', '")).replace("''", "NULL")
    };
    let values: Vec<_> = rows[1..].iter().enumerate().map(values).collect();
    format!(
        "DROP TABLE IF EXISTS data; CREATE TABLE data (id INTEGER, {});\nINSERT INTO data VALUES {};\n",
        columns.join(", "),
        values.join(", ")
    )
}

/// On each fixture, the saved model, its text read back and its SQL in `dialects` predict alike.
fn forms_agree(dialects: &[Dialect]) {
    let sandbox = Sandbox::new();
    let (mut scripts, mut expected) = (vec![String::new(); dialects.len()], String::new());
    for (training, test, options) in [
        ("heart", "heart", "--seed=0"),
        ("monk-1-train", "monk-1-test", "--seed=0"),
        ("monk-2-train", "monk-2-test", "--exact"),
        ("monk-3-train", "monk-3-test", "--exact"),
    ] {
        let [training, test] = [training, test].map(|name| fixture(&format!("{name}.csv")));
        sandbox.run_args(&["learn", &training, options, "-o", "model.json"]).ok();
        sandbox.write("model.rules", sandbox.run("show model.json").ok());
        let predicted = sandbox.run_args(&["predict", "model.json", &test]).ok();
        assert_eq!(sandbox.run_args(&["predict", "model.rules", &test]).ok(), predicted);
        expected += predicted.strip_prefix("prediction\n").unwrap();
        for (dialect, script) in dialects.iter().zip(&mut scripts) {
            let query =
                sandbox.run(&format!("export model.json --to sql --dialect {dialect}")).ok();
            *script += &load(&std::fs::read_to_string(&test).unwrap());
            *script += &format!("SELECT prediction FROM ({query}) AS scored ORDER BY id;\n");
        }
    }
    for (&dialect, script) in dialects.iter().zip(scripts) {
        assert_eq!(engines::run(dialect, &script), expected, "{dialect}");
    }
}

#[test]
fn printed_rules_predict_as_the_saved_model_does() {
    forms_agree(&[]);
}

#[test]
#[ignore = "needs sqlite3, duckdb and PostgreSQL"]
fn exported_sql_predicts_as_the_saved_model_does() {
    forms_agree(&[Dialect::Sqlite, Dialect::DuckDb, Dialect::Postgres]);
}

#[test]
fn unlisted_labels_are_not_called_new_but_a_mistyped_one_is_named() {
    let sandbox = Sandbox::new();
    let rules = |label: &str, list: &str| {
        format!("ill = y if [weak = {label}]\notherwise n\nill: target\nweak: nominal {list}\n")
    };
    sandbox.write("t.csv", "weak,ill\nYes,y\nNo,n\nYes,y\nNo,n\n");
    sandbox.write("open.rules", rules("Yes", ""));
    sandbox.write("shown.rules", sandbox.run("show open.rules").ok());
    for line in ["predict open.rules", "predict shown.rules", "recount open.rules"] {
        let notes = sandbox.run(&format!("{line} t.csv")).fails(0);
        assert!(!notes.contains("note:"), "{line}: {notes}");
    }
    sandbox.write("listed.rules", rules("Yes", "(Yes, Maybe)"));
    assert!(sandbox.run("predict listed.rules t.csv").fails(0).contains("not seen in training"));
    sandbox.write("typo.rules", rules("Yse", ""));
    let notes = sandbox.run("recount typo.rules t.csv").fails(0);
    assert!(notes.contains(r#"name "Yse", which no row has in column "weak""#), "{notes}");
}

#[test]
#[ignore = "needs sqlite3, duckdb and PostgreSQL"]
fn sql_reads_labels_that_look_alike_as_predict_does() {
    let labels =
        ["St. John's", "a\u{2013}b", "Zoé é", "x-y"].map(|l| format!("\"{l}\"")).join(", ");
    let rules = format!(
        "c = y if [town = {labels}]\notherwise n\nc: target\ntown: nominal ({labels}, \"x\u{2014}y\")"
    );
    let same = [
        "St. John's",
        "St.\u{a0}John\u{2019}s",
        "a-b",
        "a\u{2014}b",
        "Zoe\u{301}\u{202f}e\u{301}",
        "x-y",
    ];
    let other = ["St. Johns", "Zoé e\u{301}", "x\u{2014}y", "x\u{2013}y"];
    sql_agrees_with_predict(&rules, &same, &other);

    let rules =
        "c = y if [town = \"Café\", \"ÅS\"]\notherwise n\nc: target\ntown: nominal, any-case";
    let same = ["cAFé", "CAFE\u{301}", "Ås", "A\u{30a}s", "a\u{30a}s"];
    sql_agrees_with_predict(rules, &same, &["CAFÉ", "cafe", "ås"]);
}

/// Both give `y` to the towns in `same`, and `n` to the others.
fn sql_agrees_with_predict(rules: &str, same: &[&str], other: &[&str]) {
    let (sandbox, towns) = (Sandbox::new(), [same, other].concat());
    sandbox.write("m.rules", rules).write("t.csv", format!("town\n{}\n", towns.join("\n")));
    let expected = "y\n".repeat(same.len()) + &"n\n".repeat(other.len());
    assert_eq!(sandbox.run("predict m.rules t.csv").ok(), format!("prediction\n{expected}"));
    let row = |(id, town): (usize, &&str)| format!("({id}, '{}')", town.replace('\'', "''"));
    let rows = Vec::from_iter(towns.iter().enumerate().map(row)).join(", ");
    for dialect in [Dialect::Sqlite, Dialect::DuckDb, Dialect::Postgres] {
        let query =
            sandbox.run(&format!("export m.rules --to sql --dialect {dialect} --table t")).ok();
        let script = format!(
            "CREATE TABLE t (id INTEGER, town TEXT);\nINSERT INTO t VALUES {rows};\nSELECT prediction FROM ({query}) AS scored ORDER BY id;\n"
        );
        assert_eq!(engines::run(dialect, &script), expected, "{dialect}");
    }
}
