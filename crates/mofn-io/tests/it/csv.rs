//! Text files as people save them.

use std::assert_matches;
use std::io::Write;

use insta::assert_snapshot;
use mofn_io::{Columns, Format, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{cells, kept, open, open_as, outcome, outcomes, read};

const CLEAN: &str = "city,price,paid,class\nKöln,1234.5,yes,a\nSão Paulo,0.25,no,b\nKöln,,yes,a\n";

#[test]
fn every_way_of_saving_a_table_reads_alike() {
    let semicolons = CLEAN.replace(',', ";");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replacen('\n', "\r\n", 2),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " ,\u{a0}"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace("a\n", "a,\n"),
        CLEAN.replace("b\n", "b\n\n  \n,,,\n"),
        format!("\"{}", CLEAN.replace(',', "\", \"").replace('\n', "\"\n\""))
            .trim_end_matches('"')
            .to_owned(),
        CLEAN.replace(",,yes", ",N/A,yes").replace("1234.5", "\"1,234.5\""),
        format!("Prices of 2024\n\n{CLEAN}"),
        format!("Prices, by city;;;\n;;;\n{semicolons}"),
        format!("Exported by,Ann\nDate,2024-01-31\n\n{CLEAN}"),
        format!("sep=;\n{semicolons}"),
        format!("{CLEAN}Total,1234.75,,\n"),
        semicolons.replace('.', ","),
        semicolons.replace("1234.5", "1.234,5").replace("0.25", "0,25"),
        semicolons.replace("1234.5", "1 234,5 €").replace("0.25", "0,25 €"),
        semicolons,
    ];
    let encoded = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
        gzip.finish().unwrap(),
    ];
    let expected = cells(&read(CLEAN).unwrap().examples);
    assert_eq!(
        expected,
        "city nominal: Köln|São Paulo|Köln\nprice numeric: 1234.5|0.25|_\npaid nominal: yes|no|yes\nclass target: a|b|a"
    );
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let found = read(&bytes)
            .map(|read| cells(&read.examples))
            .unwrap_or_else(|error| error.to_string());
        assert_eq!(found, expected, "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn an_encoding_is_found_however_late_it_shows() {
    let text = format!("x,y\n{}déjà vu à Besançon,b\n", "plain,a\n".repeat(100_000));
    let read = read(encoding_rs::WINDOWS_1252.encode(&text).0).unwrap();
    assert_eq!(
        read.examples.table().attributes()[0].domain.labels().unwrap(),
        ["déjà vu à Besançon", "plain"]
    );
}

#[test]
fn headers_are_found_or_faulted() {
    assert_snapshot!(outcomes([
        ("a frame's index", ",x,y\n0,5,a\n1,3,b\n2,5,a\n"),
        ("groups above the names", "Body,,,\nheight,weight,age,y\n1,2,3,a\n4,5,6,b\n"),
        ("most names blank", "x,,,y\n1,2,3,a\n4,5,6,b\n"),
        ("no header", "5.1,3.5,a\n4.9,3.0,b\n4.7,3.2,c\n"),
        ("no header, and a repeat", "1,1,a\n2,3,b\n"),
        ("a name twice", "x,y,x\n1,2,3\n"),
        ("a name short", "x,y\n1,2,a\n1,3,b\n"),
    ]));
    let source =
        open_as("1,1,a\n2,3,b\n", &Format { no_header: true, ..Format::default() }).unwrap();
    assert_eq!(
        outcome(source.examples(&Columns::default())),
        "c1 numeric: 1|2\nc2 numeric: 1|3\nc3 target: a|b"
    );
}

#[test]
fn what_is_no_table_is_refused_with_its_place() {
    let long = format!("x,y\n1,a\n{},b\n", "z".repeat(limits::CELL_BYTES + 1));
    let wide = "x,"
        .repeat(limits::COLUMNS + 1)
        .split(',')
        .enumerate()
        .map(|(n, _)| format!("x{n},"))
        .collect::<String>();
    let mixed = [format!("x,y\né,a\n{}", "e,b\n".repeat(100_000)).as_bytes(), b"\xe9,a\n"].concat();
    assert_snapshot!(outcomes([
        ("empty", &b""[..]),
        ("blank", b" \n\n,,\n"),
        ("a header alone", b"x,y\n"),
        ("a short row", b"x,z,y\n1,\"two\nlines\",a\n3,b\n"),
        ("a long row", b"x,y\r\n1,a\r\n1,5,b\r\n"),
        ("an open quote", b"x,y\n1,a\n\"2,b\n3,c\n"),
        ("no labels", b"x,y\n1,\n2,?\n"),
        ("prose", b"Dear all\nthe table is attached\n"),
        ("JSON", b"[{\"x\": 1, \"y\": \"a\"}]"),
        ("an SQL dump", b"-- dump\nCREATE TABLE t (x, y);\nINSERT INTO t VALUES (1, 2);\n"),
        ("an image", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"),
        ("broken gzip", b"\x1f\x8b\x08\0\0\0\0\0\0\x03abc"),
        ("two encodings", &mixed),
        ("a long cell", long.as_bytes()),
        ("too many columns", wide.as_bytes()),
    ]));
}

#[test]
fn an_endless_record_is_refused() {
    use std::io::Read;
    let endless = b"x,y\n1,a\n\"".chain(std::io::repeat(b'z'));
    let source = mofn_io::Source::from_reader("t", endless, &Format::default());
    let error = source.and_then(|source| source.examples(&Columns::default())).unwrap_err();
    assert_matches!(error.fault(), mofn_io::Fault::Limit { .. });
    assert_eq!(error.place(), Some(mofn_io::Place::Line(3)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The larger files span several chunks, so that records and quotes straddle their ends.
    #[test]
    fn whatever_the_csv_crate_writes_is_read_back(
        rows in prop::collection::vec(prop::collection::vec("[a1 ,;\"\r\né]{0,12}", 3), 1..40),
        copies in prop::sample::select(&[1, 1, 1, 1500][..]),
        end in prop::sample::select(&[::csv::Terminator::CRLF, ::csv::Terminator::Any(b'\n')][..]),
    ) {
        let rows: Vec<Vec<String>> = rows.iter().cycle().take(rows.len() * copies).cloned().collect();
        let mut writer = ::csv::WriterBuilder::new().terminator(end).from_writer(b"a,b,c\n".to_vec());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let format = Format { delimiter: Some(','), ..Format::default() };
        prop_assert!(kept(open_as(writer.into_inner().unwrap(), &format).unwrap()) == rows);
    }
}

#[test]
fn a_quote_inside_a_cell_is_a_character() {
    assert_eq!(
        kept(open("size,y\n5\" nail,a\n6\",b\n").unwrap()),
        [["5\" nail", "a"], ["6\"", "b"]]
    );
}

#[test]
fn text_that_is_not_unicode_is_read_with_a_note_or_as_told() {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
    let file = |cell: &str| format!("x,y\n{cell},a\nOslo,b\n");
    let western = ["£19", "Liège", "Ærø", "São João", "Größe", "€5 – ½", "Å", "25°C", "µg"];
    let others = [(WINDOWS_1251, "Нижний Новгород и Москва"), (SHIFT_JIS, "東京のおすすめのお店")];
    for (encoding, cell) in western.map(|cell| (WINDOWS_1252, cell)).into_iter().chain(others) {
        let found = outcome(read(encoding.encode(&file(cell)).0));
        let note = format!("read as {}; if letters look wrong, pass --encoding", encoding.name());
        assert!(found.contains(cell) && found.contains(&note), "{cell}: {found}");
    }
    let told = |name: &str, bytes: &[u8]| {
        let format = Format { encoding: Some(name.to_owned()), ..Format::default() };
        outcome(open_as(bytes, &format).and_then(|source| source.examples(&Columns::default())))
    };
    let (text, clean) = (file("Łódź"), "x nominal: Łódź|Oslo\ny target: a|b");
    assert_eq!(told("cp1250", &WINDOWS_1250.encode(&text).0), clean);
    assert_eq!(
        told("utf-16", &Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))),
        clean
    );
    assert_eq!(told("utf-8", format!("\u{feff}{text}").as_bytes()), clean);
    assert!(told("klingon", b"").contains("--encoding: \"klingon\" is not known"));
}
