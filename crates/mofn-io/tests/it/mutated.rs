//! No bytes make a reader panic or hang.

use fastrand::Rng;
use mofn_core::Model;
use mofn_io::{Columns, Format};

use crate::{data, open_as};

const PIECES: &[&str] = &[
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "%",
    "?",
    " ",
    "-",
    ".",
    "/",
    ":",
    "0",
    "9999999999999999999",
    "1e999",
    "é",
    "\u{a0}",
    "\u{feff}",
    "\0",
    "@data\n",
    "@attribute z date ",
    "yyyy",
    "Total",
    "12:30 PM",
    "Jan",
    "$",
    "sep=;\n",
];

/// Reads `bytes` in every way, and says whether they were a table to learn from.
fn exercise(bytes: &[u8], rng: &mut Rng, model: &Model) -> bool {
    let format = Format {
        no_header: rng.u8(..8) == 0,
        delimiter: (rng.u8(..8) > 0).then_some(','),
        ..Format::default()
    };
    _ = open_as(bytes, &format).and_then(|source| source.table_for(model));
    _ = open_as(bytes, &format).and_then(|source| source.examples_for(model, &Columns::default()));
    open_as(bytes, &format).and_then(|source| source.examples(&Columns::default())).is_ok()
}

fn model() -> Model {
    let rules = "churn = yes if [income > 1] & [city = Bonn] & [joined > 2024-01-01]\notherwise no\nchurn: target\nincome: numeric\ncity: nominal\njoined: date";
    Model::from_rules(rules).unwrap()
}

fn mutate(name: &str, length: usize, cases: usize) {
    let (mut rng, model, mut read) = (Rng::with_seed(1), model(), 0);
    let mut sample = data(name);
    if length < sample.len() {
        sample.truncate(sample[..length].iter().rposition(|&byte| byte == b'\n').unwrap());
    }
    for _ in 0..cases {
        let mut bytes = sample.clone();
        for _ in 0..rng.usize(1..=3) {
            let at = rng.usize(..bytes.len());
            if length == usize::MAX || rng.u8(..8) == 0 {
                bytes[at] = rng.u8(..);
            } else {
                bytes.splice(
                    at..bytes.len().min(at + rng.usize(..4)),
                    rng.choice(PIECES).unwrap().bytes(),
                );
            }
        }
        read += usize::from(exercise(&bytes, &mut rng, &model));
    }
    assert!(0 < read && read < cases, "{read} of {cases} were read");
}

#[test]
fn mutated_csv() {
    mutate("customers.csv", 500, 1500);
}

#[test]
fn mutated_arff() {
    mutate("customers.arff", 600, 1500);
}

#[cfg(all(feature = "parquet", feature = "excel"))]
#[test]
fn damaged_parquet_and_workbooks() {
    mutate("customers.parquet", usize::MAX, 200);
    mutate("customers.arrow", usize::MAX, 200);
    mutate("customers.xlsx", usize::MAX, 40);
}

#[test]
fn arbitrary_bytes() {
    let (mut rng, model, mut read) = (Rng::with_seed(2), model(), 0);
    let starts: [&[u8]; 5] = [
        b"",
        b"income,city,joined,churn\n",
        b"a,y\n",
        b"@relation r\n@attribute y string\n@data\n",
        b"\xff\xfe",
    ];
    for case in 0..3000 {
        let mut bytes = starts[case % starts.len()].to_vec();
        for _ in 0..rng.usize(..16) {
            match rng.u8(..12) {
                0 => bytes.push(rng.u8(..)),
                _ => bytes.extend(rng.choice(PIECES).unwrap().bytes()),
            }
        }
        read += usize::from(exercise(&bytes, &mut rng, &model));
    }
    assert!(read > 0);
}
