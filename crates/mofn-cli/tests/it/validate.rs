//! Validating a model, on a table or on a database's counts, and watching it in use.

use insta::assert_snapshot;
use mofn_export::Dialect;
use serde_json::Value;

use crate::engines;
use crate::harness::Sandbox;

const CARD: &str = "\
died = yes if [score >= 5]
otherwise no
score = the points for these:
  +1 for every 10 of [age] above 40, up to +4
  +2 [smoker = yes]
died: target (no, yes)
age: numeric
smoker: nominal
";

/// The rows from `first` on of a table with a rare outcome, which its sites share.
fn patients(first: u64, rows: u64) -> String {
    let row = |row: u64| {
        let draw = |salt: u64| {
            (row ^ salt)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(21)
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                >> 40
        };
        let (age, smoker) = (30 + draw(1 << 20) % 60, draw(2 << 20) % 3 == 0);
        let log_odds = -6.0 + 0.05 * age as f64 + f64::from(smoker);
        let died = ((draw(3 << 20) % 1000) as f64) < 1000.0 / (1.0 + (-log_odds).exp());
        let [smoker, died] = [smoker, died].map(|holds| if holds { "yes" } else { "no" });
        format!(
            "{},{},{age},{smoker},{},{died}\n",
            2000 + row % 12,
            ["north", "south"][row as usize % 2],
            1 + row % 5
        )
    };
    format!("year,site,age,smoker,w,died\n{}", String::from_iter((first..first + rows).map(row)))
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", patients(0, 1500)).write("new.csv", patients(1500, 1500));
    sandbox.write("card.rules", CARD).run("recount card.rules old.csv -o card.json").ok();
    sandbox
}

fn json(sandbox: &Sandbox, line: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("{line} --json")).ok()).unwrap()
}

#[test]
fn a_rare_class_leads_with_how_it_is_found() {
    let run = sandbox().run("evaluate card.json new.csv --by site --contributions");
    assert!(!run.stderr.contains("note:"), "{}", run.stderr);
    assert_snapshot!(run.ok());
}

#[test]
fn a_written_card_is_ranked_by_its_score() {
    let sandbox = sandbox();
    let [written, counted] =
        ["rules", "json"].map(|end| json(&sandbox, &format!("evaluate card.{end} new.csv")));
    assert_eq!(
        (&written["auc_interval"], &written["log_loss"]),
        (&counted["auc_interval"], &Value::Null)
    );
    let turned = json(&sandbox, "evaluate card.json new.csv --positive no");
    assert_eq!(turned["specificity"], counted["sensitivity"]);
}

#[test]
fn crossval_in_time_holds_out_all_but_the_first_period() {
    let found = json(&sandbox(), "crossval old.csv --time year --folds 3 --by site --ignore w");
    assert_eq!((found["rows"].as_f64(), &found["in_time"]), (Some(1125.0), &Value::Bool(true)));
    assert_eq!(
        found["by"][0]["rows"].as_f64().unwrap() + found["by"][1]["rows"].as_f64().unwrap(),
        1125.0
    );
}

#[test]
fn a_report_says_which_rows_it_is_about() {
    let sandbox = sandbox();
    assert!(sandbox.run("report card.json old.csv").ok().contains("These are the training rows"));
    assert!(
        sandbox.run("report card.json new.csv").ok().contains("These are not the training rows")
    );
    sandbox.run("learn old.csv --class-weight balanced -o m.json").ok();
    let page =
        sandbox.run("report m.json old.csv --crossval --folds 3 --class-weight balanced").ok();
    assert!(page.contains("learned afresh in each of 3 folds"));
    assert!(
        sandbox.run("report card.json old.csv --crossval").fails(2).contains("gives another model")
    );
    assert!(
        sandbox.run("report m.json old.csv --checklist").fails(2).contains("only with --crossval")
    );
}

#[test]
fn predicting_gives_scores_and_notes_what_is_amiss() {
    let sandbox = sandbox();
    sandbox.write("few.csv", "age,smoker\n85,yes\n85,\n35,\n");
    let run = sandbox.run("predict card.json few.csv --probabilities --explain");
    assert_snapshot!(run.stdout + &run.stderr);
    sandbox.write("months.csv", format!("age,smoker\n{}", "600,no\n".repeat(50)));
    assert!(
        sandbox
            .run("predict card.json months.csv")
            .stderr
            .contains("\"age\" may have another unit")
    );
    assert_eq!(sandbox.run("predict card.json new.csv").stderr, "");
}

/// Runs `query` in DuckDB over the file `data`, and saves its result as `result`.
fn run_on_engine(sandbox: &Sandbox, data: &str, query: &str, result: &str) {
    let [data, result] = [data, result].map(|name| sandbox.path(name).display().to_string());
    let script = format!("CREATE VIEW data AS FROM '{data}';\nCOPY ({query}) TO '{result}';\n");
    engines::run(Dialect::DuckDb, &script);
}

#[test]
#[ignore = "needs duckdb"]
fn counts_give_exactly_what_the_table_does() {
    let sandbox = sandbox();
    let rules = "died = yes if [age > 80]\ndied = yes if [score >= 5] & [smoker = yes]";
    sandbox.write("list.rules", CARD.replace("died = yes if [score >= 5]", rules));
    sandbox.run("recount list.rules old.csv -o list.json").ok();
    sandbox.write("new.csv", patients(1500, 1500) + "2000,north,50,no,1,\n2000,north,50,no,1,NA\n");
    for (model, weights, file) in [("card", "", "c.csv"), ("list", "--frequency w", "c.parquet")] {
        let query = sandbox.run(&format!("export {model}.json --counts {weights}")).ok();
        run_on_engine(&sandbox, "new.csv", &query, file);
        for command in ["evaluate", "evaluate --json", "recount -o -"] {
            let whole = sandbox.run(&format!("{command} {model}.json new.csv {weights}")).ok();
            assert_eq!(sandbox.run(&format!("{command} --counts {file} {model}.json")).ok(), whole);
        }
    }
    assert!(sandbox.run("evaluate list.json --counts c.csv").fails(1).contains("another model"));
    assert!(
        sandbox.run("evaluate list.json --counts new.csv").fails(1).contains("export --counts")
    );
}

/// Runs the shell's commands under that heading of the manual, as they are written.
#[cfg(unix)]
#[test]
#[ignore = "needs duckdb"]
fn the_manuals_route_for_a_large_table_works() {
    let sandbox = Sandbox::new();
    let page = include_str!("../../../../docs/deployment.md");
    let section = page.split_once("## A table too large").unwrap().1;
    let script = section.split_once("```bash\n").unwrap().1.split_once("```").unwrap().0;
    let table = "CREATE TABLE payments AS SELECT hash(i, 3) % 1000 AS amount, hash(i, 1) % 4 = 0 AS abroad,
        CASE WHEN hash(i, 2) % 1000 < CASE WHEN amount > 900 AND abroad THEN 600 ELSE 2 END THEN 'yes' ELSE 'no' END AS fraud
        FROM range(150000) AS r(i);
        CREATE TABLE later AS FROM payments WHERE rowid >= 100000;
        DELETE FROM payments WHERE rowid >= 100000";
    let printed = sandbox.shell(&format!("duckdb shop.db \"{table}\"\n{script}"));
    assert!(printed.contains("AUC"), "{printed}");
    assert_eq!(json(&sandbox, "show model.json")["rows"], 100_000.0);
    let model = json(&sandbox, "evaluate model.json --counts later.csv");
    assert!(
        model["sensitivity"].as_f64() > Some(0.8) && model["flagged"].as_f64() < Some(0.04),
        "{model}"
    );
}

#[test]
fn copies_of_a_patient_are_no_more_evidence() {
    let (sandbox, once) = (sandbox(), patients(0, 500));
    let (header, rows) = once.split_once('\n').unwrap();
    let visits = rows.lines().zip(0..).map(|(row, id)| format!("p{id},{row}\n").repeat(3));
    sandbox.write("visits.csv", format!("patient_id,{header}\n{}", String::from_iter(visits)));
    for line in
        ["evaluate card.json visits.csv --group patient_id", "crossval visits.csv --folds 2"]
    {
        let found = json(&sandbox, line);
        assert_eq!(found["rows"], 1500.0);
        assert!((found["effective_rows"].as_f64().unwrap() - 500.0).abs() < 0.01, "{found}");
    }
}
