//! The types of columns, and the options that set them.

use insta::assert_snapshot;
use mofn_core::DateOrder;
use mofn_io::{Columns, Decimal, Fault, Format};

use crate::{names, open, open_as, outcome, outcomes, read};

/// A file with semicolons whose column `x` has these cells.
fn column(cells: &str) -> String {
    let rows =
        cells.split('|').enumerate().map(|(row, cell)| format!("{cell};{}\n", ["a", "b"][row % 2]));
    format!("x;y\n{}", rows.collect::<String>())
}

fn counting(rows: usize, cell: impl Fn(usize) -> String) -> String {
    (1..=rows).map(cell).collect::<Vec<_>>().join("|")
}

fn typed(files: &[(&'static str, &str)]) -> String {
    let text = outcomes(files.iter().map(|&(name, cells)| (name, column(cells))));
    text.lines().filter(|line| !line.starts_with("y target")).collect::<Vec<_>>().join("\n")
}

#[test]
fn clean_up_destroys_nothing() {
    assert_snapshot!(typed(&[
        ("missing numbers", "1.5|NA|n/a|?||-|NaN|null|#DIV/0!|2"),
        ("words that are categories", "mild|none|NA|-|?|"),
        ("none among a few levels", "none|1|2|1"),
        ("yes and no", "Yes|yes|YES|no|No phone|yes"),
        ("genotypes", "AA|Aa|aa|AA"),
        ("accents", "Köln|Ko\u{308}ln|Köln|Bonn"),
        ("typography", "St. John's|St.\u{a0}John’s|St. John's|Bonn"),
        ("padded numbers", "00202|00043|00280"),
        ("padded codes", "007|7|07|12"),
        ("a stray point", "Oslo|Oslo.|Oslo|St. Paul"),
        ("ranges", "12-14|0-2|3-5|12-14"),
        ("long codes", "90071992547409931|90071992547409932|90071992547409931"),
        ("levels and a word", "2|3|4|5more|5more"),
        ("infinity", "1|inf|-Infinity"),
        ("one stray word", "1.5|2|3|4|about 5|6|7"),
        ("units", &counting(20, |n| format!("{n} kg"))),
        ("a few units", "1 kg|2 kg|3 kg|4 kg|5 kg|6 kg"),
    ]));
}

#[test]
fn a_spelling_with_two_meanings_is_settled_by_the_file_or_refused() {
    assert_snapshot!(typed(&[
        ("a decimal comma", "1,234|0,5"),
        ("thousands", "1,234|0.5"),
        ("thousands with points", "1.234|0,5"),
        ("a comma in doubt", "1,234|2,500"),
        ("both marks", "0.5|0.25|1,5"),
        ("day first", "01/02/2024|31/01/2024"),
        ("month first", "01/02/2024|1/31/2024 3:30 PM"),
        ("dates in doubt", "01/02/2024|03/04/2024"),
        ("dates of both orders", "31/01/2024|30/01/2024|01/31/2024"),
        ("dates of several spellings", "2024-01-31|1 Feb 2024|02.02.2024|NA"),
    ]));
    let other_column = outcome(read("x;z;y\n1,234;0,5;a\n2,500;1;b\n"));
    assert!(other_column.starts_with("x numeric: 1.234|2.5\n"), "{other_column}");
    let format = Format {
        decimal: Some(Decimal::Point),
        dates: Some(DateOrder::MonthFirst),
        ..Format::default()
    };
    let told = open_as("x;d;y\n1,234;01/02/2024;a\n2,500;03/04/2024;b\n", &format).unwrap();
    assert_eq!(
        outcome(told.examples(&Columns::default())),
        "x numeric: 1234|2500\nd date: 2024-01-02|2024-03-04\ny target: a|b"
    );
}

#[test]
fn identifiers_and_constants_are_left_out() {
    let row = |n: usize| {
        format!(
            "{n},{},name {n},{n}.5,{},same,,{},{}\n",
            n * 7,
            n * n,
            if n == 3 { "" } else { "set" },
            n % 2
        )
    };
    let read = read(format!(
        "n,user_id,name,ratio,area,c,e,flag,y\n{}",
        (1..=30).map(row).collect::<String>()
    ))
    .unwrap();
    let kept: Vec<&str> =
        read.examples.table().attributes().iter().map(|a| a.name.as_str()).collect();
    assert_eq!(kept, ["ratio", "area", "flag"]);
    assert_snapshot!(format!(
        "{}\n{}",
        read.summary,
        Vec::from_iter(read.notes.iter().map(ToString::to_string)).join("\n")
    ));
}

#[test]
fn options_end_all_guessing() {
    let columns = Columns {
        target: Some("Y".to_owned()),
        ignore: names(&["skip", " please"]),
        nominal: names(&["zip"]),
        numeric: names(&["id", "code"]),
        ordinal: vec![("size".to_owned(), names(&["S", "M", "L"]))],
        any_case: names(&["gene"]),
        ..Columns::default()
    };
    let text = "id,y,zip,code,size,gene,\"skip, please\"\n1,a,02134,007,L,Aa,x\n2,b,NA,7,unknown,AA,y\n3,b,2134,unknown,S,bb,z\n";
    let format = Format { missing: names(&["unknown"]), ..Format::default() };
    assert_eq!(
        outcome(open_as(text, &format).unwrap().examples(&columns)),
        "id numeric: 1|2|3\nzip nominal: 02134|NA|2134\ncode numeric: 7|7|_\nsize ordinal: L|_|S\ngene nominal: AA|AA|bb\ny target: a|b|b"
    );
}

#[test]
fn options_that_do_not_fit_are_named() {
    let one = |name: &str| Some(name.to_owned());
    let scale = |labels| vec![("size".to_owned(), names(labels))];
    let errors = [
        (Columns { target: one("clas"), ..Columns::default() }, true),
        (Columns { target: one("age"), ignore: names(&["age"]), ..Columns::default() }, true),
        (
            Columns { nominal: names(&["age"]), numeric: names(&["age"]), ..Columns::default() },
            true,
        ),
        (Columns { numeric: names(&["class"]), ..Columns::default() }, true),
        (Columns { ordinal: scale(&["small", "small"]), ..Columns::default() }, true),
        (Columns { numeric: names(&["size"]), ..Columns::default() }, false),
        (Columns { ordinal: scale(&["small", "larg"]), ..Columns::default() }, false),
        (Columns { frequency: one("age"), ..Columns::default() }, false),
    ];
    let error = |(columns, misuse): &(Columns, bool)| {
        let error = open("age,size,class\n3,small,a\n\n2.5,large,b\n")
            .unwrap()
            .examples(columns)
            .unwrap_err();
        assert_eq!(matches!(error.fault(), Fault::Options(_)), *misuse, "{error}");
        error.to_string()
    };
    assert_snapshot!(errors.iter().map(error).collect::<Vec<_>>().join("\n"));
}

#[test]
fn classes_come_back_as_they_were_given() {
    for classes in
        [["0", "2"], ["+", "-"], ["NA", "none"], ["False", "True"], ["007", "7"], ["1.0", "2.50"]]
    {
        let read = read(format!("x,y\n1,{}\n2,{}\n", classes[0], classes[1])).unwrap();
        assert_eq!(read.examples.target().classes, classes);
    }
}

#[test]
fn a_measurement_is_no_target_unless_it_is_said_to_be() {
    let text =
        format!("x,price\n{}", (0..60).map(|n| format!("{},{n}.5\n", n % 3)).collect::<String>());
    assert!(outcome(read(&text)).contains("mofn is a classifier"));
    let columns = Columns { nominal: names(&["price"]), ..Columns::default() };
    assert_eq!(
        open(&text).unwrap().examples(&columns).unwrap().examples.target().classes.len(),
        60
    );
    let many =
        format!("x,y\n{}", (0..1001).map(|n| format!("{},c{n}\n", n % 3)).collect::<String>());
    assert_eq!(
        outcome(read(many)),
        "error: t, column \"y\": there are 1001 classes, and the limit is 1000"
    );
}

#[test]
fn weights_and_groups_follow_their_rows() {
    let one = |name: &str| Some(name.to_owned());
    let columns =
        Columns { frequency: one("n"), weight: one("w"), group: one("g"), ..Columns::default() };
    let read = open("x,y,n,w,g\n1,a,2,10,q\n2,,,,q\n3,b,0,10,q\n4,b,1,40,p\n")
        .unwrap()
        .examples(&columns)
        .unwrap();
    assert_eq!(
        read.summary,
        "read 2 rows and 1 column (1 numeric); the target \"y\" has 2 classes; skipped 1 row with no label; skipped 1 row with a weight of 0"
    );
    assert_eq!(
        [0, 1].map(|row| (read.examples.frequency(row), read.examples.relative_weight(row))),
        [(2.0, 0.5), (1.0, 2.0)]
    );
    assert_eq!(read.groups.unwrap(), [1, 0]);
}

#[test]
fn frequencies_hide_no_identifier_but_one_column_may_be_tabulated() {
    let rows = (0..30).map(|row| format!("p{row}x,{},{},{}\n", row % 4, 1 + row % 3, row % 2));
    let text = format!("person,size,n,class\n{}", String::from_iter(rows));
    let inputs = |ignore: &[&str]| {
        let (frequency, ignore) = (Some("n".to_owned()), names(ignore));
        let read =
            open(&text).unwrap().examples(&Columns { frequency, ignore, ..Columns::default() });
        Vec::from_iter(read.unwrap().examples.table().attributes().iter().map(|a| a.name.clone()))
    };
    assert_eq!(inputs(&[]), ["size"]);
    assert_eq!(inputs(&["size"]), ["person"]);
}

#[test]
fn signs_points_and_short_years_are_read_as_the_column_means_them() {
    let years = |first: usize, last: usize| {
        Vec::from_iter((first..=last).step_by(8).map(|year| format!("6/16/{:02}", year % 100)))
            .join("|")
    };
    assert_snapshot!(typed(&[
        ("two currencies", "$14|0|¥56"),
        ("debits", "(121)|335|108.12-|(2,349)|$ -"),
        ("items of a list", "(1)|(2)|(1)"),
        ("points in doubt", "17.005|62.224"),
        ("percent signs on some", "13%|0|56"),
        ("births", &years(1940, 1999)),
        ("births before 1969", &years(1935, 1965)),
        ("births over the century's end", &years(1950, 2010)),
        ("due dates", &years(2018, 2034)),
        ("births of the old, or distant due dates", &years(1925, 1949)),
        ("a placeholder", "1/1/70|6/16/24|6/16/25"),
        ("a whole century", &years(1925, 2024)),
    ]));
    for rows in [10, 3000] {
        let file = |first: &str| {
            let rows = (0..rows).map(|n| format!("{}.{:03},{}\n", 1 + n / 7, n * 37 % 1000, n % 2));
            outcome(read(format!("x,y\n{first},0\n{}", String::from_iter(rows))))
        };
        assert!(file("956").contains("pass --decimal point or --decimal comma"));
        assert!(file("9.5").starts_with("x numeric: 9.5|1|1.037|"));
    }
}

#[test]
fn a_word_for_a_missing_value_is_no_class_unless_it_could_be_one() {
    let classes = |labels: &[&str], nominal: &[&str]| {
        let rows = labels.iter().enumerate().map(|(row, label)| format!("{row}.5,{label}\n"));
        let source = open(format!("x,y\n{}", String::from_iter(rows))).unwrap();
        let read =
            source.examples(&Columns { nominal: names(nominal), ..Columns::default() }).unwrap();
        (
            read.examples.target().classes.join(" "),
            read.notes.iter().any(|note| note.hints().any(|hint| hint.option == "missing")),
        )
    };
    for word in ["NA", "NULL", "#N/A", "\\N", "."] {
        assert_eq!(classes(&["0", "1", word], &[]), ("0 1".to_owned(), false));
        assert_eq!(classes(&["no", "yes", word], &[]), ("no yes".to_owned(), false));
    }
    assert_eq!(classes(&["EU", "US", "NA", "#N/A"], &[]), ("EU NA US".to_owned(), true));
    assert_eq!(classes(&["0", "1", "NA"], &["y"]), ("0 1 NA".to_owned(), false));
}

#[test]
fn an_infinite_weight_is_refused() {
    let columns = Columns { weight: Some("w".to_owned()), ..Columns::default() };
    assert_eq!(
        outcome(open("x,w,y\n1,1,a\n2,inf,b\n").unwrap().examples(&columns)),
        "error: t, line 3, column \"w\": the weight is infinite; it must be a number, 0 or more"
    );
}

#[test]
fn times_and_months_are_read_unless_their_like_shows_otherwise() {
    assert_snapshot!(
        typed(&[
            ("times", "15:04|3:04:05 PM|0:30|24:00|NA"),
            ("months", "2021-10|2021/11|12/2021|Jan 2022"),
            ("months in a spreadsheet", "Apr-22|Jan-23"),
            ("minutes and seconds", &counting(60, |n| format!("{}:{:02}", n / 2, n % 60))),
            ("seasons", &counting(12, |n| format!("20{n:02}-{:02}", n + 1))),
        ])
        .lines()
        .map(|line| format!("{line:.110}\n"))
        .collect::<String>()
    );
}

/// The first date of `x` as it is read under these `declarations`, and the notes.
fn first_date(cells: &str, declarations: &str) -> String {
    let knowledge = mofn_core::Declarations::from_text(declarations).unwrap();
    let columns = Columns { knowledge, ..Columns::default() };
    let found = outcome(open(column(cells)).unwrap().examples(&columns));
    let notes = found.lines().filter_map(|line| line.strip_prefix("note: column \"x\""));
    found[8..found.find('|').unwrap()].to_owned() + &String::from_iter(notes)
}

#[test]
fn a_declaration_settles_the_century() {
    assert_eq!(first_date("6/16/25|6/16/49", "x: date, years-from-1920"), "1925-06-16");
    assert_eq!(first_date("6/16/45|6/16/49", "x: date, years-from-2000"), "2045-06-16");
}

#[test]
fn times_with_zones_are_read_by_the_clock_of_their_place() {
    for rows in [3, 3000] {
        let first = |first: &str, zone: &str, declared: &str| {
            let rest =
                counting(rows, |n| format!("2024-07-01T10:{:02}:{:02}{zone}", n / 60, n % 60));
            first_date(&format!("2024-01-31T23:00{first}|{rest}"), declared)
        };
        let moved = |found: String, time: &str, zone: &str| {
            assert!(found.starts_with(time) && found.contains(&format!("to {zone};")), "{found}");
        };
        assert_eq!(first("+09:00", "+09:00", ""), "2024-01-31 23:00:00");
        assert_eq!(first("", "+09:00", ""), "2024-01-31 23:00:00");
        assert_eq!(first("+09:00", "", ""), "2024-01-31 23:00:00");
        assert_eq!(first("Z", "Z", "x: date, utc-03:30"), "2024-01-31 19:30:00");
        moved(first("-05:00", "-04:00", ""), "2024-01-31 23:00", "UTC-05:00");
        moved(first("+09:00", "-04:00", ""), "2024-01-31 14:00", "UTC");
    }
}

#[test]
fn a_second_currency_is_found_however_late_it_comes() {
    let found = outcome(read(column(&(counting(3000, |n| format!("${n}")) + "|7 €"))));
    assert!(found.contains("line 3002") && found.contains("other cells are in $"), "{found}");
}

#[test]
fn lists_in_brackets_have_bare_items() {
    for (open, quote, gap, close) in
        [("[", "'", ", ", "]"), ("[", "\"", ",", "]"), ("{", "", ",", "}")]
    {
        let list = |n: usize| {
            let held = (0..4).filter(|bit| n >> bit & 1 == 1);
            let items = Vec::from_iter(held.map(|bit| format!("{quote}t{bit}{quote}")));
            format!("{open}{}{close}", items.join(gap))
        };
        let read = read(column(&counting(32, list))).unwrap();
        let (attribute, _) = read.examples.table().column("x").unwrap();
        assert_eq!(attribute.items(&list(13)), ["t0", "t2", "t3"]);
    }
}
