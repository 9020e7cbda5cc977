//! `mofn learn`, and the options that steer it.

use crate::harness::{Sandbox, fixture};

fn with_heart() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("heart.csv", std::fs::read(fixture("heart.csv")).unwrap());
    sandbox
}

#[test]
fn json_gives_the_size_and_limits_bound_it() {
    let printed = with_heart().run("learn heart.csv --json --max-conditions 3 --max-rules 1").ok();
    let object: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(object["rules"], 1);
    assert!((1..=3).contains(&object["conditions"].as_u64().unwrap()));
}

#[test]
fn the_thread_count_changes_no_byte_and_nothing_but_the_summary_goes_to_a_pipe() {
    let sandbox = with_heart();
    let [one, four] =
        [1, 4].map(|threads| sandbox.run(&format!("learn heart.csv -o - --threads {threads}")));
    assert_eq!(one.stderr.lines().count(), 1, "{}", one.stderr);
    assert_eq!(one.ok(), four.ok());
}

#[test]
fn a_refused_option_is_a_usage_error_under_its_flag() {
    let sandbox = with_heart();
    let lines = [
        "--exact --max-rules 2",
        "--maxstar 3",
        "--positive sik",
        "--min-recall sick=0.9 --max-rules 0",
        "--operators cuonts",
    ];
    let last_words = |options| {
        let told = sandbox.run(&format!("learn heart.csv {options}")).fails(2);
        told.lines().find(|line| line.starts_with("error")).unwrap().to_owned()
    };
    insta::assert_snapshot!(lines.map(last_words).join("\n"));
}

#[test]
fn a_rare_class_without_a_rule_gets_a_note() {
    let rows: String = (0..200)
        .map(|i| format!("{},{}\n", i % 10, if i == 77 { "odd" } else { "usual" }))
        .collect();
    let told = Sandbox::new().write("t.csv", format!("x,y\n{rows}")).run("learn t.csv").stderr;
    assert!(
        told.contains("no rule predicts odd") && told.contains("--class-weight balanced"),
        "{told}"
    );
}

#[test]
fn a_model_trained_with_weights_predicts_without_them() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t.csv", "colour,n,w,y\nred,40,1,a\nblue,40,2,b\nred,1,1,b\n")
        .write("new.csv", "colour\nred\nblue\n");
    sandbox.run("learn t.csv --frequency n --weight w -o m.json").ok();
    assert_eq!(sandbox.run("predict m.json new.csv").ok(), "prediction\na\nb\n");
}

#[test]
fn an_experts_file_sets_the_target_and_types_and_is_never_overwritten() {
    let sandbox = with_heart();
    let rules = "sex = male if [vessels = 1, 2, 3] (fixed)\notherwise male\nsex: target\nvessels: nominal\n";
    let printed = sandbox.write("e.rules", rules).run("learn heart.csv --from e.rules").ok();
    assert!(
        printed.contains("[vessels = 1, 2, 3] (fixed)") && printed.contains("vessels: nominal"),
        "{printed}"
    );
    assert!(
        sandbox.run("learn heart.csv --from e.rules -o e.rules").fails(2).contains("also an input")
    );

    let told = sandbox.run("learn heart.csv --from e.rules --ignore vessels").fails(2);
    assert!(told.contains(r#""vessels", which the rules to be revised need"#), "{told}");

    let told = sandbox
        .write("e.rules", rules.replace("vessels", "vesels"))
        .run("learn heart.csv --from e.rules")
        .stderr;
    assert!(told.contains(r#""vesels"; did you mean "vessels"?"#), "{told}");
}

#[test]
fn completions_know_the_options() {
    assert!(Sandbox::new().run("completions bash").ok().contains("--max-conditions"));
}

#[test]
fn the_help_goes_from_common_options_to_rare_ones() {
    let help = Sandbox::new().run("learn --help").ok();
    let options = [
        "--target",
        "--scorecard",
        "--min-recall",
        "--increasing",
        "--nominal",
        "--sheet",
        "--lef",
    ];
    assert!(options.map(|option| help.find(option).expect(option)).is_sorted(), "{help}");
}
