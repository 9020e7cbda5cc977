//! Columns that say who or which a row is.

use mofn_io::{Columns, Labelled};

use crate::{names, open};

/// A column's name, and its cell in each row.
type Drawn<'a> = (&'a str, fn(usize) -> String);

/// Reads 240 rows with these columns, a measurement and a target.
fn read(columns: &[Drawn<'_>], options: Columns) -> Labelled {
    let mut text = String::from_iter(columns.iter().map(|(name, _)| format!("{name},")));
    text = format!("bp,{text}y\n");
    for row in 0..240 {
        let cells = String::from_iter(columns.iter().map(|(_, cell)| cell(row) + ","));
        text += &format!("{},{cells}{}\n", row % 7, row % 2);
    }
    open(text).unwrap().examples(&options).unwrap()
}

fn is_kept(name: &str, cell: fn(usize) -> String) -> bool {
    read(&[(name, cell)], Columns::default()).examples.table().column(name).is_ok()
}

#[test]
fn many_values_with_few_rows_identify_under_a_telling_name() {
    for name in ["patient_id", "PatientID", "caseid", "id_person", "Subject", "MRN", "Account No."]
    {
        assert!(!is_kept(name, |row| format!("P{}", row / 4)), "{name}");
        assert!(!is_kept(name, |row| (row * 37 % 60).to_string()), "{name}");
        assert!(is_kept(name, |row| (row % 6).to_string()), "{name}");
        assert!(is_kept(name, |row| format!("{}.5", row / 4)), "{name}");
    }
    for name in ["humid", "uric_acid", "paid", "patient_age", "NO", "orders"] {
        assert!(is_kept(name, |row| (row * 37 % 60).to_string()), "{name}");
    }
}

#[test]
fn distinct_numbers_that_run_with_the_rows_are_row_numbers() {
    assert!(!is_kept("n", |row| (1001 + row).to_string()));
    assert!(!is_kept("n", |row| (9000 - 3 * row - row % 2).to_string()));
    assert!(is_kept("sorted_income", |row| (20_000 + row * row).to_string()));
    assert!(is_kept("rank", |row| (row * 77 % 240).to_string()));
}

#[test]
fn a_time_is_set_aside_but_a_column_of_parts_stays() {
    let csv = "quarter,site,y\n2024Q1,10,a\n2023Q4,9,b\n2023Q1,9,\n,,a\n";
    let read = |time: &str, by: &str| {
        let columns =
            Columns { time: Some(time.into()), by: Some(by.into()), ..Columns::default() };
        crate::open(csv).unwrap().examples(&columns)
    };
    let found = read("quarter", "site").unwrap();
    assert_eq!(format!("{:?}", found.times.unwrap()), "[2.0, 1.0, NaN]");
    assert_eq!(found.parts, Some((names(&["9", "10", "(missing)"]), vec![1, 0, 2])));
    assert_eq!(crate::table(found.examples.table()), "site numeric: 10|9|_\n");
    assert!(read("y", "quarter").unwrap_err().to_string().contains("--time needs dates"));
}

#[test]
fn rows_that_share_an_identifier_form_a_group() {
    let groups = |columns: &[Drawn<'_>], ignore: &[&str]| {
        let options =
            Columns { group_by_identifiers: true, ignore: names(ignore), ..Columns::default() };
        let groups = read(columns, options).groups?;
        Some(Vec::from_iter(groups.chunk_by(|a, b| a == b).map(<[u32]>::len)))
    };
    let patient: (_, fn(usize) -> String) = ("patient_id", |row| format!("P{}", row / 4));
    assert_eq!(groups(&[patient], &[]), Some(vec![4; 60]));
    assert_eq!(groups(&[patient], &["patient_id"]), Some(vec![4; 60]));
    let household: (_, fn(usize) -> String) = ("household", |row| (row / 8).to_string());
    assert_eq!(groups(&[patient, household], &[]), Some(vec![8; 30]));
    // Doctors link every patient to every other, and cannot be honoured too.
    assert_eq!(
        groups(&[patient, ("doctor_id", |row| (row % 23).to_string())], &[]),
        Some(vec![4; 60])
    );
    assert_eq!(
        groups(&[("id", |row| row.to_string()), ("region_id", |row| (row % 6).to_string())], &[]),
        None
    );
}

#[test]
fn repeated_identifiers_are_known_by_their_names_or_their_cells() {
    let owners: [Drawn<'_>; 6] = [
        ("nhs_number", |row| (4_000_000_000 + row / 4 * 37 % 60 * 7919).to_string()),
        ("Hospital No.", |row| format!("{}-{}", ["A", "B", "C"][row / 4 % 3], row / 4)),
        ("name", |row| {
            format!("{} {}", ["Ann", "Bo", "Cy"][row / 4 % 3], "Lee".repeat(1 + row / 12))
        }),
        ("contact", |row| format!("user{}@example.org", row / 4)),
        ("Fall", |row| format!("F{}", 3000 + row / 4 * 7)),
        ("email", |row| format!("u{}", row / 4)),
    ];
    for owner in owners {
        let found = read(&[owner], Columns { group_by_identifiers: true, ..Columns::default() });
        assert!(found.examples.table().column(owner.0).is_err(), "{}", owner.0);
        let groups = found.groups.unwrap();
        assert!(groups.chunk_by(|a, b| a == b).all(|rows| rows.len() == 4), "{}", owner.0);
    }
    assert!(is_kept("visit_no", |row| (row % 24).to_string()));
    assert!(is_kept("reynolds_number", |row| (2000 + row * 77 % 240 * 900).to_string()));
    assert!(is_kept("drug_name", |row| format!("drug {}", row / 4)));
    assert!(is_kept("icd", |row| format!("I{}", 200 + row / 4)));
    assert!(is_kept("year", |row| (1780 + row).to_string()));
}
