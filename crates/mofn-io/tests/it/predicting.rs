//! Reading a table as the types of a model.

use insta::assert_snapshot;
use mofn_core::Model;
use mofn_io::Columns;

use crate::{open, outcome, table};

fn model() -> Model {
    let rules = "y = 1 if [price > 2] & [zip = 7] & [paid = yes] & [size >= M] & [due > 2024-01-15]
        otherwise 0
        y: target, whole-numbers
        price: numeric
        zip: nominal (7, 007), whole-numbers
        paid: nominal (no, yes), any-case
        size: ordinal (S < M < L)
        due: date, day-first";
    Model::from_rules(rules).unwrap()
}

#[test]
fn cells_are_read_as_the_model_says() {
    let header = "price;zip;paid;size;due";
    let files = [
        (
            "other order, case and columns",
            "Due;extra;SIZE;paid;zip;price\n01/02/2024;?!;L;YES;7.0;3\n;;;;;\n".to_owned(),
        ),
        ("new categories", format!("{header}\n1;07;maybe;S;\n1;07;Maybe;S;\n1;007;no;S;\n")),
        (
            "a file that proves other styles",
            format!("{header}\n1,234;7;no;S;01/02/2024\n0,5;7;no;S;01/31/2024\n"),
        ),
        ("a comma in doubt", format!("{header}\n1,234;7;no;S;\n")),
        ("a word for a number", format!("{header}\n1;7;no;S;\n\nten;7;no;S;\n")),
        ("a number for a date", format!("{header}\n1;7;no;S;45322\n")),
        ("off the scale", format!("{header}\n1;7;no;XL;\nten;7;no;S;\n")),
        ("a misspelt column", "prize;zip;paid;size;due\n1;7;no;S;\n".to_owned()),
        ("a header alone", format!("{header}\n")),
    ];
    let show = |(name, text): &(&str, String)| match open(text).unwrap().table_for(&model()) {
        Ok(read) => format!(
            "# {name}\n{}{}\n",
            table(&read.table),
            read.notes.iter().map(|n| format!("note: {n}\n")).collect::<String>()
        ),
        Err(error) => format!("# {name}\nerror: {error}\n\n"),
    };
    assert_snapshot!(files.iter().map(show).collect::<String>());
}

#[test]
fn labelled_rows_keep_the_spelling_of_the_model() {
    let text =
        "y,id,price,zip,paid,size,due\n1.0,u,3,7,Yes,M,2024-02-01\n,v,1,7,no,S,\n2,w,1,7,no,S,\n";
    assert_eq!(
        outcome(open(text).unwrap().examples_for(&model(), &Columns::default())),
        "price numeric: 3|1\nzip nominal: 7|7\npaid nominal: yes|no\nsize ordinal: M|S\ndue date: 2024-02-01|_\ny target: 1|2"
    );
}

#[test]
fn a_delimiter_in_a_few_cells_of_one_column_is_text() {
    let model = Model::from_rules("y = a if [x = c]\notherwise b\ny: target\nx: nominal").unwrap();
    assert_eq!(
        table(&open("x\na;b\nc\nc\n").unwrap().table_for(&model).unwrap().table),
        "x nominal: a;b|c|c\n"
    );
}

#[test]
fn one_column_never_stands_for_two_that_differ_in_case() {
    let model =
        Model::from_rules("y = a if [x > 1] & [X > 1]\notherwise b\ny: target\nx, X: numeric")
            .unwrap();
    let error = open("X,z\n2,2\n").unwrap().table_for(&model).unwrap_err();
    assert!(error.to_string().contains("there is no column \"x\""), "{error}");
}

#[test]
fn in_a_file_of_one_column_an_empty_line_is_a_record() {
    let model = Model::from_rules("y = a if [x > 1]\notherwise b\ny: target\nx: numeric").unwrap();
    assert_eq!(
        table(&open("x\n2\n\n\"\"\n0\n").unwrap().table_for(&model).unwrap().table),
        "x numeric: 2|_|_|0\n"
    );
}

#[test]
fn a_stream_reads_values_as_the_whole_table_does_when_the_first_rows_repeat() {
    let spellings = ["3", " 2,5", "\"1.234,5\"", "", "N/A", "1e3", "12%", "-0,125", "007"];
    let row = |row: usize| match row {
        0..1500 => "0,5;7;no;S;31/01/2024\n".to_owned(),
        _ if row.is_multiple_of(2) => format!("{row},25;7;no;S;2024-02-0{}\n", 1 + row % 9),
        _ => format!("{};7;no;S;01/02/{}\n", spellings[row % spellings.len()], 1900 + row % 200),
    };
    let text = "price;zip;paid;size;due\n".to_owned() + &String::from_iter((0..30_000).map(row));
    let values = |table: &mofn_core::Table| {
        let [price, due] = ["price", "due"].map(|name| table.column(name).unwrap().1);
        Vec::from_iter(price.iter().zip(due.iter()).map(|(a, b)| (a.to_bits(), b.to_bits())))
    };
    let mut streamed = Vec::new();
    let work = |rows: &mofn_io::Rows<'_>| Ok::<_, mofn_io::Error>(values(rows.table()));
    let add = |rows| {
        streamed.extend(rows);
        Ok(())
    };
    open(&text).unwrap().stream(&model(), &[], work, add).unwrap();
    assert_eq!(streamed.len(), 30_000);
    assert!(streamed == values(&open(&text).unwrap().table_for(&model()).unwrap().table));
}

/// The cells and notes for a model with one `selector` on `x`, which is `declared` so.
fn read_for(selector: &str, declared: &str, text: &str) -> String {
    let rules = format!("y = a if [{selector}]\notherwise b\ny: target\nx: {declared}");
    match open(text).unwrap().table_for(&Model::from_rules(&rules).unwrap()) {
        Ok(read) => table(&read.table) + &read.notes.concat(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn percent_signs_must_suit_the_model() {
    let (signed, plain) = ("x\n0%\n13%\n56%\n", "x\n0\n13\n56\n");
    let fractions = "x numeric: 0|0.13|0.56\n";
    assert!(read_for("x > 30", "numeric", signed).contains("has a % sign"));
    assert!(read_for("x > 0.3", "numeric, percent", plain).contains("has no % sign"));
    assert_eq!(read_for("x > 0.3", "numeric", signed), fractions);
    assert_eq!(read_for("x > 1.5", "numeric, percent", signed), fractions);
    assert_eq!(read_for("x > 0.3", "numeric, percent", "x\n0\n0.13\n0.56\n"), fractions);
}

#[test]
fn a_column_is_read_in_the_light_of_the_model_and_the_file() {
    assert_eq!(read_for("x > 0", "numeric", "x\nTrue\nfalse\n"), "x numeric: 1|0\n");
    assert!(
        read_for("x > 0", "numeric", "x,z\n,1\nNA,2\n").contains("\"x\" has no value in any row")
    );
    assert!(read_for("x > 30", "numeric", "x;z\n17.005;1\n").contains("--decimal"));
    assert_eq!(read_for("x > 30", "numeric", "x;z\n17.005;1.5\n"), "x numeric: 17.005\n");
    let born = |declared, text| read_for("x > 1960-01-01", declared, text);
    assert_eq!(born("date, years-from-1930", "x\n6/16/49\n"), "x date: 1949-06-16\n");
    assert_eq!(born("date", "x\n6/16/60\n6/16/75\n"), "x date: 1960-06-16|1975-06-16\n");
}

#[test]
fn a_time_with_a_zone_is_moved_to_that_of_the_model() {
    let text = "x\n2024-01-31T23:00+09:00\n2024-01-31T12:00Z\n2024-01-31T12:00\n";
    let (hour, cut) = ("hour of x = 22..3", "x > 2024-01-01");
    let times = |a: u8, b: u8| {
        format!("x date: 2024-01-31 {a}:00:00|2024-01-31 {b}:00:00|2024-01-31 12:00:00\n")
    };
    assert_eq!(read_for(hour, "date, utc+09:00", text), times(23, 21));
    assert_eq!(read_for(hour, "date, utc", text), times(14, 12));
    assert_eq!(read_for(cut, "date", text), times(14, 12));
    assert!(read_for(hour, "date", text).contains("its times have a zone"));
}

#[test]
fn the_word_of_a_row_of_totals_is_no_bad_number() {
    let model = Model::from_rules("y = a if [x > 1]\notherwise b\ny: target\nx: numeric").unwrap();
    let work = |rows: &mofn_io::Rows<'_>| Ok::<_, mofn_io::Error>(table(rows.table()));
    let check = |cells: String| {
        assert_eq!(cells, "x numeric: 1|2|_\n");
        Ok(())
    };
    let notes = open("x,z\n1,5\n2,6\nTotal,11\n").unwrap().stream(&model, &[], work, check);
    assert!(notes.unwrap().concat().contains("line 4 looks like a row of totals"));
}
