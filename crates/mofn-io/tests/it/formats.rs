//! One table, as other programs save it. `tests/data/make.py` wrote the files.

use crate::{cells, data, read};

fn assert_same_as_csv(name: &str) {
    let (csv, other) = (read(data("customers.csv")).unwrap(), read(data(name)).unwrap());
    assert_eq!(
        csv.summary,
        "read 80 rows and 6 columns (2 numeric, 1 date, 3 nominal); the target \"churn\" has 2 classes"
    );
    assert_eq!(cells(&other.examples), cells(&csv.examples));
    assert_eq!(other.examples.table().attributes(), csv.examples.table().attributes());
    assert_eq!(other.examples.target(), csv.examples.target());
}

#[test]
fn arff_reads_as_csv_does() {
    assert_same_as_csv("customers.arff");
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_reads_as_csv_does() {
    assert_same_as_csv("customers.parquet");
}

#[cfg(feature = "parquet")]
#[test]
fn an_ordered_category_in_parquet_is_ordinal() {
    for name in ["ordered-pandas.parquet", "ordered-polars.parquet"] {
        let examples = read(data(name)).unwrap().examples;
        let scale = mofn_core::Domain::Ordinal(crate::names(&["low", "mid", "high"]));
        assert_eq!(examples.table().column("level").unwrap().0.domain, scale, "{name}");
        assert_eq!(
            cells(&examples).replace("ordinal", "nominal"),
            cells(&read(data("customers.csv")).unwrap().examples)
        );
    }
}

#[cfg(feature = "excel")]
#[test]
fn workbooks_read_as_csv_does() {
    assert_same_as_csv("customers.xlsx");
    assert_same_as_csv("customers.ods");
}

#[cfg(feature = "excel")]
#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    let open = |sheet: &str| {
        let format = mofn_io::Format { sheet: Some(sheet.to_owned()), ..Default::default() };
        crate::open_as(data("customers.xlsx"), &format)
            .map(|source| source.names().len())
            .map_err(|e| e.to_string())
    };
    assert_eq!([open("sample"), open("2"), open("1")], [Ok(2), Ok(2), Ok(8)]);
    assert!(open("Sampel").unwrap_err().ends_with("did you mean \"Sample\"?"));
    let notes = read(data("customers.xlsx")).unwrap().notes;
    assert_eq!(notes[0], "read the sheet \"Customers\"; --sheet chooses another: \"Sample\"");
}
