//! `mofn predict`.

use insta::assert_snapshot;

use crate::harness::Sandbox;

const RULES: &str = "risk = high if [age > 40] & [signs >= 2]
otherwise low
signs = how many of these hold: [colour = red] [colour != blue] [smoker = yes]
risk: target
age: numeric
colour: nominal (blue, green, red)
smoker: nominal (no, yes), any-case";

const ROWS: &str = "id,age,colour,smoker,risk\n007,41,red,no,high\n8,40,red,yes,low\n9,70,blue,yes,low\n10,70,green,YES,high\n";
const PREDICTIONS: &str = "prediction\nhigh\nlow\nlow\nhigh\n";

/// A folder with the model `m.rules` and the table `d.csv`.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.rules", RULES).write("d.csv", ROWS);
    sandbox
}

fn predict(rows: &str) -> crate::harness::Run {
    sandbox().pipe(&["predict", "m.rules", "-"], rows.as_bytes())
}

#[test]
fn columns_are_matched_by_name_and_only_the_needed_ones_must_be_there() {
    assert_eq!(predict(ROWS).ok(), PREDICTIONS);
    assert_eq!(
        predict("smoker,colour,age\nno,red,41\nyes,red,40\nyes,blue,70\nyes,green,70\n").ok(),
        PREDICTIONS
    );
    let run = predict("age,color,smoker\n41,red,no\n");
    assert_eq!(run.stdout, "");
    assert_eq!(
        run.fails(1),
        "error: standard input: there is no column \"colour\"; did you mean \"color\"?\n"
    );
}

#[test]
fn a_new_category_differs_from_every_known_one_and_is_counted() {
    let run = predict("age,colour,smoker\n50,pink,yes\n50,pink,no\n50,,yes\n");
    assert_eq!(
        run.stderr,
        "note: column \"colour\" has 2 cells with a category not seen in training, such as \"pink\"\n\
         note: missing cells could change the decision in 1 row; an explanation says which\n"
    );
    assert_eq!(run.ok(), "prediction\nhigh\nlow\nlow\n");
}

#[test]
fn every_record_gets_a_row_even_a_blank_one() {
    let run = predict("colour,age,smoker\nred,41,no\n,,\n\nred,41,no\nTotal,82,\n");
    assert_snapshot!(run.stderr);
    assert_eq!(run.ok(), "prediction\nhigh\nlow\nhigh\nlow\n");
    assert_eq!(predict("colour,age,smoker\n").ok(), "prediction\n");
}

#[test]
fn probabilities_reasons_and_kept_columns() {
    let sandbox = sandbox();
    assert!(sandbox.run("predict m.rules d.csv --probabilities").fails(1).contains("mofn recount"));
    sandbox.run("recount m.rules d.csv -o m.json").ok();
    assert_eq!(
        sandbox
            .run("predict m.json d.csv --keep ID,risk --probabilities --explain -o out.csv")
            .ok(),
        ""
    );
    assert_snapshot!(sandbox.read("out.csv"));
    assert!(
        sandbox.run("predict m.json d.csv --keep idd").fails(2).contains("did you mean \"id\"?")
    );
}

#[test]
fn a_formula_stays_text_and_a_plain_label_is_unchanged() {
    let plain = [
        "+",
        "-",
        "--",
        "+/-",
        "-ve",
        ">50K",
        "<=50K",
        "-1.5e-3",
        "+44 20 7946",
        "-5%",
        "=",
        "it's",
        "a=b",
    ];
    let formulas = ["=1+1", "@SUM(A1)", "+1+1", "-A1", "-2+3+cmd|' /C calc'!A0", " =1"];
    let rows: String = plain.iter().chain(&formulas).map(|cell| format!("{cell},1\n")).collect();
    let sandbox = Sandbox::new();
    sandbox
        .write("m.rules", "otherwise \"=A1\"\ny: target")
        .write("d.csv", format!("=k,x\n{rows}\"a\"\"b;=1\",1\n"));
    let cells = plain.map(String::from).into_iter().chain(formulas.map(|cell| format!("'{cell}")));
    let expected: String = cells.map(|cell| format!("{cell},'=A1\n")).collect();
    assert_eq!(
        sandbox.run("predict m.rules d.csv --keep =k").ok(),
        format!("'=k,prediction\n{expected}\"a\"\"b;=1\",'=A1\n")
    );
}

#[test]
fn a_long_file_keeps_its_order_on_any_number_of_threads() {
    let ids = 0..60_000;
    let rows: String = ids.clone().map(|id| format!("{id},{},red,no\n", id % 80)).collect();
    let expected: String =
        ids.map(|id| format!("{id},{}\n", if id % 80 > 40 { "high" } else { "low" })).collect();
    let sandbox = sandbox();
    sandbox.write("d.csv", format!("id,age,colour,smoker\n{rows}"));
    for threads in [1, 3] {
        let found =
            sandbox.run(&format!("predict m.rules d.csv --keep id --threads {threads}")).ok();
        assert!(found == format!("id,prediction\n{expected}"));
    }
}

#[test]
fn a_model_reads_its_training_rows_as_it_learned_them_however_accents_are_stored() {
    let sandbox = Sandbox::new();
    let spellings = ["Café", "Cafe\u{301}", "CAFÉ", "CAFE\u{301}"];
    for chosen in 1..16 {
        let used = (0..4).filter(|place| chosen >> place & 1 == 1);
        let rows = String::from_iter(used.map(|place| format!("{},c{place}\n", spellings[place])));
        sandbox.write("t.csv", format!("drink,y\n{}", (rows + "tea,none\n").repeat(40)));
        let json =
            |line| serde_json::from_str::<serde_json::Value>(&sandbox.run(line).ok()).unwrap();
        let learned = json("learn t.csv --any-case drink -o m.json --json");
        let evaluated = json("evaluate m.json t.csv --json");
        assert_eq!(evaluated["accuracy"], learned["training_accuracy"], "{chosen:04b}");
    }
}
