//! The `mofn` commands in the docs run, and print what the docs show.

use std::fs;
use std::path::Path;

use crate::harness::{Sandbox, fixture};

/// Whether `shown` is all of `printed`, where a line `...` stands for any lines.
fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        Some((&"...", rest)) => (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..])),
        Some((line, rest)) => printed.first() == Some(line) && shows(rest, &printed[1..]),
        None => printed.is_empty(),
    }
}

/// Runs a page's blocks in order. A block headed `rules NAME` is saved under that name.
fn run_page(page: &Path) -> usize {
    let (sandbox, mut commands) = (Sandbox::new(), 0);
    fs::create_dir(sandbox.path("fixtures")).unwrap();
    for file in fs::read_dir(fixture("")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), sandbox.path("fixtures").join(file.file_name())).unwrap();
    }
    let mut run = |line: &str| {
        let run = sandbox.run(line.split(" #").next().unwrap());
        assert_eq!(run.code, Some(0), "{}: mofn {line}: {}", page.display(), run.stderr);
        commands += 1;
        run.stderr + &run.stdout
    };
    let text = fs::read_to_string(page).unwrap();
    for (heading, body) in
        text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if let Some(name) = heading.strip_prefix("rules ") {
            sandbox.write(name, body);
        } else if heading == "sh" {
            body.lines()
                .filter_map(|line| line.strip_prefix("mofn "))
                .for_each(|line| _ = run(line));
        } else if heading == "console" {
            let lines: Vec<&str> = body.lines().collect();
            let printed = run(lines[0].strip_prefix("$ mofn ").unwrap());
            assert!(
                shows(&lines[1..], &printed.lines().collect::<Vec<_>>()),
                "{}: {} prints:\n{printed}",
                page.display(),
                lines[0]
            );
        }
    }
    commands
}

#[test]
fn every_command_in_the_docs_runs_as_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([root.join("README.md")]);
    assert!(pages.map(|page| run_page(&page)).sum::<usize>() >= 25);
}
