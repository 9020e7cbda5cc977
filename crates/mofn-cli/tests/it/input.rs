//! From a user's file to predictions.

use crate::harness::Sandbox;

/// Learns from `rows` with `options`, and predicts the same rows.
fn round_trip(rows: &str, options: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", rows);
    sandbox.run(&format!("learn d.csv -o m.json {options}")).ok();
    sandbox.run("predict m.json d.csv").ok()
}

fn repeated(header: &str, rows: &str) -> String {
    format!("{header}\n{}", rows.repeat(20))
}

#[cfg(all(feature = "parquet", feature = "excel"))]
#[test]
fn the_same_table_in_any_format_gives_the_same_model_and_predictions() {
    let sandbox = Sandbox::new();
    let run = |extension: &str| {
        let path =
            format!("{}/../mofn-io/tests/data/customers.{extension}", env!("CARGO_MANIFEST_DIR"));
        let rules = sandbox.run_args(&["learn", &path, "-o", "m.json"]).ok();
        let piped = sandbox.pipe(
            &["predict", "m.json", "-", "--keep", "id,joined"],
            &std::fs::read(path).unwrap(),
        );
        (rules, sandbox.read("m.json"), piped.ok())
    };
    let csv = run("csv");
    assert!(csv.0.contains("joined > 2024-0"), "{}", csv.0);
    for extension in ["arff", "parquet", "xlsx", "ods"] {
        assert_eq!(run(extension), csv, "{extension}");
    }
}

#[test]
fn classes_come_back_as_they_were_given() {
    for [a, b] in [
        ["0", "2"],
        ["True", "False"],
        ["+", "-"],
        ["NA", "none"],
        ["1.0", "0.0"],
        ["\"a, b\"", ">50K"],
    ] {
        let rows = repeated("x,y", &format!("p,{a}\nq,{b}\n"));
        assert_eq!(round_trip(&rows, ""), repeated("prediction", &format!("{a}\n{b}\n")));
    }
}

#[test]
fn blanks_nan_and_booleans_are_learned_from() {
    for [a, b] in [["", "red"], ["NaN", "1.5"], ["TRUE", "false"]] {
        let rows = repeated("x,y", &format!("{a},one\n{b},two\n"));
        assert_eq!(round_trip(&rows, ""), repeated("prediction", "one\ntwo\n"));
    }
}

#[test]
fn one_class_or_no_usable_column_gives_otherwise() {
    assert_eq!(round_trip("x,y\n1,a\n2,a\n", ""), "prediction\na\na\n");
    assert_eq!(round_trip("x,y\n1,a\n1,b\n1,b\n", ""), "prediction\nb\nb\nb\n");
}

#[test]
fn awkward_names_and_values_survive_the_printed_rules() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d.csv", repeated("\"1st, \"\"a\"\" = [b] & c\",y", "\"x = 1, & [2]\",p\nit's,q\n"));
    sandbox.write(
        "m.rules",
        sandbox.run_args(&["learn", "d.csv", "--nominal", "1st, \"a\" = [b] & c"]).ok(),
    );
    assert_eq!(sandbox.run("predict m.rules d.csv").ok(), repeated("prediction", "p\nq\n"));
}

#[test]
fn a_model_learned_with_weights_predicts_without_them() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", "x,y,n,w\np,a,30,1\nq,b,20,2\nq,a,0,9\n").write("new.csv", "x\nq\np\n");
    sandbox.run("learn d.csv --frequency n --weight w -o m.json").ok();
    assert_eq!(sandbox.run("predict m.json new.csv").ok(), "prediction\nb\na\n");
}

#[test]
fn learn_says_what_it_read_and_exit_codes_tell_data_from_usage() {
    let sandbox = Sandbox::new();
    let rows: String =
        (1..=40).map(|id| format!("{id};{}\n", ["0,5;a", "1,5;b"][id % 2])).collect();
    sandbox.write("d.csv", format!("id;x;y\n{rows}41;2;\n"));
    assert_eq!(
        sandbox.run("learn d.csv").stderr,
        "read 40 rows and 1 column (1 numeric); the target \"y\" has 2 classes; skipped 1 row with no label\n\
         note: left out as identifiers or row numbers (--numeric keeps a column): \"id\"\n"
    );
    assert!(sandbox.run("learn d.csv --ignore idd").fails(2).contains("did you mean \"id\"?"));
    assert!(sandbox.run("learn absent.csv").fails(1).starts_with("error: absent.csv: "));
    assert!(sandbox.run("predict d.csv d.csv").fails(1).contains("d.csv"));
}

#[test]
fn cross_validation_keeps_a_patients_visits_together() {
    // The outcome is the patient's own, and so is the height, which would give it away.
    let visit = |row: usize| {
        let patient = row / 8;
        format!("P{patient},{},{}\n", 150 + patient, patient * patient * patient % 61 % 2)
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("d.csv", format!("patient_id,height,y\n{}", String::from_iter((0..480).map(visit))));
    let run = sandbox.run("crossval d.csv --json");
    assert!(run.stderr.contains("same \"patient_id\" stay in one fold"), "{}", run.stderr);
    assert_eq!(run.ok(), sandbox.run("crossval d.csv --json --group patient_id").ok());
}
