//! Rows that are not data, and data that looks like something else.

use crate::{cells, kept, open, outcome, read};

const HEADER: &str = "age,city,pay,y\n";

fn row(n: usize) -> String {
    let city = ["Oslo", "Bonn", "Rome"][n % 3];
    format!("{},{city},{}.5,{}\n", 20 + n * 7 % 11, n * n, ["a", "b"][n % 2])
}

fn rows() -> String {
    (0..30).map(row).collect()
}

#[test]
fn further_headers_footnotes_and_row_names_give_the_clean_table() {
    let (rows, named) = (rows(), String::from_iter((0..30).map(|n| format!("{n},{}", row(n)))));
    let clean = cells(&read(format!("{HEADER}{rows}")).unwrap().examples);
    for (text, note) in [
        (format!("{HEADER}years,name,USD,class\n{rows}"), "line 2, which is a second header"),
        (format!("{HEADER}(years),,%,\n{rows}"), "line 2, which is a second header"),
        (format!("{HEADER},,$,\n{rows}"), "line 2, which is a second header"),
        (format!("{HEADER}Age?,Town?,Pay?,Why?\nq1,q2,q3,q4\n{rows}"), "line 3, which is a second"),
        (
            format!("{HEADER}{rows}Total,,9,\n,,,\nSource: us,,,\n* so far,,,\n"),
            "footnote on line 35",
        ),
        (format!("{HEADER}{named}"), "row names"),
    ] {
        let read = read(&text).unwrap();
        assert_eq!(cells(&read.examples), clean, "{text}");
        assert!(
            read.notes.iter().any(|found| found.to_string().contains(note)),
            "{:?}",
            read.notes
        );
    }
}

#[test]
fn a_layout_that_cannot_be_mended_is_named() {
    let rows = rows();
    let remarked = |cell: &dyn Fn(usize) -> String| {
        let rows = (0..30).map(|n| format!("{},{}\n", row(n).trim_end(), cell(n)));
        format!("age,city,pay,y,remarks\n{}", String::from_iter(rows))
    };
    for (text, cause) in [
        (rows.clone(), "pass --no-header"),
        ("p,x,t\ne,x,f\np,b,t\n".to_owned(), "pass --no-header"),
        (format!("{HEADER}{rows}\nSource: us\n"), "if it is a footnote"),
        (format!("{HEADER}{rows}{HEADER}{rows}"), "line 32: this row repeats the header"),
        ("<table border=\"1\">\n<tr><td>1</td></tr>\n".to_owned(), "a web page"),
        (format!("r\x02{}", "\0".repeat(60)), "Stata"),
        (format!("{HEADER}old,Oslo,1,a\n{rows}"), "\"old\" is not a number"),
        (remarked(&|_| "checked".to_owned()), "with --target"),
        (remarked(&|_| String::new()), "with --target"),
        (remarked(&|n| format!("call {n}")), "with --target"),
    ] {
        let found = outcome(read(&text));
        assert!(found.starts_with("error") && found.contains(cause), "{found}");
    }
}

#[test]
fn names_that_are_numbers_are_still_a_header() {
    for header in ["0,1,2,3\n", "2019,city,2020,y\n"] {
        assert_eq!(read(format!("{header}{}", rows())).unwrap().examples.len(), 30);
    }
}

#[test]
fn stray_quotes_swallow_no_rows() {
    let with = |cells: [(usize, &str); 2]| {
        let row = |n| match cells.iter().find(|(at, _)| *at == n) {
            Some((_, cell)) => format!("30,{cell},1.5,a\n"),
            None => row(n),
        };
        outcome(read(HEADER.to_owned() + &String::from_iter((0..30).map(row))))
    };
    for cells in [
        [(3, "\""), (25, "\"")],
        [(3, "\""), (4, "\"")],
        [(3, "\"Oslo"), (6, "Bonn\"")],
        [(3, "\"Oslo"), (6, "\"Paris TX\"")],
    ] {
        assert!(with(cells).starts_with("error: t, line 5: a stray quote"), "{}", with(cells));
    }
    for cell in ["Dear all, hello\nand bye", "a,b\nc", "one\n\ntwo"] {
        let source = open(format!("text,y\nhi,a\n\"{cell}\",b\n")).unwrap();
        assert_eq!(kept(source), [["hi", "a"], [cell, "b"]]);
    }
}
