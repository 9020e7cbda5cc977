//! Output files, pipes and signals.

use std::io::Write;

use crate::predict::sandbox;

fn many_rows() -> String {
    format!("age,colour,smoker\n{}", "41,red,no\n".repeat(300_000))
}

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let sandbox = sandbox();
    sandbox.write("d.csv", many_rows() + "old,red,no\n").write("out.csv", "precious");
    let error = sandbox.run("predict m.rules d.csv -o out.csv").fails(1);
    assert!(
        error.starts_with("error: d.csv, line 300002, column \"age\": \"old\" is not a number"),
        "{error}"
    );
    assert_eq!(sandbox.read("out.csv"), "precious");
    assert_eq!(sandbox.files(), ["d.csv", "m.rules", "out.csv"]);
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = sandbox();
    let before = sandbox.read("d.csv");
    std::fs::hard_link(sandbox.path("d.csv"), sandbox.path("link.csv")).unwrap();
    for line in [
        "predict m.rules d.csv -o ./d.csv",
        "predict m.rules d.csv -o m.rules",
        "learn d.csv -o link.csv",
    ] {
        assert!(sandbox.run(line).fails(2).contains("it is also an input"), "{line}");
    }
    let redirected = std::fs::File::open(sandbox.path("d.csv")).unwrap();
    let run = sandbox.command(&["learn", "-", "-o", "d.csv"]).stdin(redirected).output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert_eq!(sandbox.read("d.csv"), before);
    assert!(
        sandbox.run("learn d.csv -o nowhere/m.json").fails(2).contains("its folder does not exist")
    );
}

#[test]
fn a_file_has_the_format_that_its_name_says() {
    let sandbox = sandbox();
    for line in [
        "predict m.rules d.csv -o out.xlsx",
        "predict m.rules d.csv -o out.CSV.GZ",
        "learn d.csv -o model.pkl",
        "report m.rules d.csv -o page.pdf",
        "export m.rules -o query.json",
    ] {
        assert!(sandbox.run(line).fails(2).contains("this command writes ."), "{line}");
    }
    sandbox.run("predict m.rules d.csv --keep age -o out.tsv").ok();
    assert!(sandbox.read("out.tsv").starts_with("age\tprediction\n"));
    assert_eq!(sandbox.files(), ["d.csv", "m.rules", "out.tsv"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_the_shell_opened_is_added_to() {
    let sandbox = sandbox();
    let query = sandbox.run("export m.rules").ok();
    for script in [
        "echo a > log; mofn export m.rules -o /dev/stdout >> log; echo b >> log",
        "echo a > log; mofn export m.rules -o /dev/fd/3 3>> log; echo b >> log",
        "{ echo a; mofn export m.rules -o /dev/stdout; echo b; } > log",
    ] {
        sandbox.shell(script);
        assert_eq!(sandbox.read("log"), format!("a\n{query}b\n"), "{script}");
    }
}

#[cfg(unix)]
#[test]
fn a_hint_can_be_pasted() {
    let sandbox = sandbox();
    let row = |row| format!("{},{}\n", row % 7, if row % 20 == 0 { "Won't $pay" } else { "Paid" });
    sandbox.write("d.csv", format!("x,y\n{}", String::from_iter((0..280).map(row))));
    let notes = sandbox.run("learn d.csv").stderr;
    let hint = &notes[notes.find("--min-recall").expect(&notes)..];
    let hint = &hint[..hint.find("=0.8'").expect(hint) + 5];
    sandbox.shell(&format!("mofn learn d.csv {hint} --threads 100000"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = sandbox();
    sandbox.write("d.csv", many_rows());
    let mut child = sandbox.command(&["predict", "m.rules", "d.csv"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = sandbox();
    sandbox.write("private.csv", "");
    std::fs::set_permissions(sandbox.path("private.csv"), PermissionsExt::from_mode(0o600))
        .unwrap();
    symlink("private.csv", sandbox.path("link.csv")).unwrap();
    sandbox.run("predict m.rules d.csv -o link.csv").ok();
    assert!(sandbox.read("private.csv").starts_with("prediction\n"));
    assert_eq!(sandbox.path("private.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_run_leaves_no_file() {
    use std::process::{Command, Stdio};
    let sandbox = sandbox();
    // A test that runs in the background inherits ignored signals, which `env` puts back.
    let mut child = (Command::new("env").args(["--default-signal", env!("CARGO_BIN_EXE_mofn")]))
        .args(["predict", "m.rules", "-", "-o", "out.csv"])
        .current_dir(sandbox.path(""))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // This is more than the pipe holds, so once it is written the program is part of the way in.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(many_rows().as_bytes()).unwrap();
    assert_eq!(sandbox.files().len(), 3);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(sandbox.files(), ["d.csv", "m.rules"]);
}
