//! Weka's format.

use insta::assert_snapshot;

use crate::{outcome, outcomes, read};

const HEADER: &str = "% About it\n@RELATION 'a b'\n\n@attribute 'the x' REAL % a comment\n@attribute c{007, 'it\\'s', \"?\"}\n@Attribute y {no,yes}\n@data\n";

#[test]
fn dense_and_sparse_rows() {
    let rows = "1.5, 007, yes\n% none\n?\t'it\\'s'\tno % why\n{}\n{0 -2, 1 '?'}\r\n{1 ?, 2 yes}";
    assert_eq!(
        outcome(read(format!("{HEADER}{rows}"))),
        "the x numeric: 1.5|_|0|-2|0\nc nominal: 007|it's|007|?|_\ny target: yes|no|no|no|yes"
    );
}

#[test]
fn an_omitted_string_is_the_first_one() {
    let file = "@relation r\n@attribute s string\n@attribute y {a}\n@data\n?,a\n007,a\n{0 7}\n{}\n";
    assert_eq!(outcome(read(file)), "s nominal: _|007|7|007\ny target: a|a|a|a");
}

#[test]
fn whole_weights_are_frequencies_and_others_are_relative() {
    let whole =
        read(format!("{HEADER}1,007,yes,{{3}}\n{{0 2}}, {{0}}\n3,007,no\n")).unwrap().examples;
    assert_eq!((whole.len(), whole.frequency(0), whole.total()), (2, 3.0, 4.0));
    let relative = read(format!("{HEADER}1,007,yes\n3,007,no {{0.25}}\n")).unwrap().examples;
    assert_eq!((relative.weight(0), relative.weight(1)), (1.6, 0.4));
}

#[test]
fn dates_follow_their_patterns() {
    for (pattern, text, expected) in [
        ("", "2001-04-03T12:12:12", "2001-04-03 12:12:12"),
        ("yyyy", "1817", "1817-01-01"),
        ("yyyyMMddHHmm", "200104031212", "2001-04-03 12:12:00"),
        ("'MM/dd/yy h:mm a'", "'4/3/01 12:05 AM'", "2001-04-03 00:05:00"),
        ("'EEE, d MMM yyyy HH:mm Z'", "'Tue, 3 Apr 2001 12:00 +0430'", "2001-04-03 07:30:00"),
    ] {
        let file = format!(
            "@relation r\n@attribute d date {pattern}\n@attribute y {{a}}\n@data\n{text},a\n?,a\n"
        );
        assert_eq!(outcome(read(file)), format!("d date: {expected}|_\ny target: a|a"));
    }
}

#[test]
fn a_malformed_file_is_refused_with_the_cause() {
    let rows = |rows: &str| format!("{HEADER}{rows}\n");
    let wide: String = (0..50_000).map(|n| format!("@attribute x{n} real\n")).collect();
    assert_snapshot!(outcomes([
        ("relational", HEADER.replace("REAL", "relational")),
        ("an unknown type", HEADER.replace("REAL", "text")),
        ("a label twice", HEADER.replace("no,", "yes,")),
        ("an open list", HEADER.replace("yes}", "yes")),
        ("no data line", HEADER.replace("@data", "")),
        ("no rows", rows("")),
        ("an undeclared label", rows("1,007,yse")),
        ("a word for a number", rows("one,007,no")),
        ("too few values", rows("1,007,no\n1,007")),
        ("too many values", rows("1,007,no,no")),
        ("an open quote", rows("1,'it,no")),
        ("indices out of order", rows("{1 007, 0 1}")),
        ("an index too large", rows("{3 1}")),
        ("a negative weight", rows("1,007,no,{-1}")),
        ("a wrong date", HEADER.replace("REAL", "date yyyy-MM") + "2001-13,007,no\n"),
        ("a vast expansion", format!("@relation r\n{wide}@data\n{}", "{}\n".repeat(20_000))),
    ]));
}
