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
    assert_eq!(
        notes[0].to_string(),
        "read the sheet \"Customers\"; --sheet chooses another: \"Sample\""
    );
}

#[cfg(feature = "compression")]
#[test]
fn compressed_files_read_as_csv_does() {
    ["zst", "bz2", "xz"].iter().for_each(|end| assert_same_as_csv(&format!("customers.csv.{end}")));
    assert!(read("BZh9,y\n1,a\n2,b\n").is_ok());
}

#[cfg(feature = "parquet")]
#[test]
fn an_arrow_file_or_stream_reads_as_csv_does() {
    assert_same_as_csv("customers.arrow");
    // A file is a stream between two marks.
    let stream = read(&data("customers.arrow")[8..]).unwrap();
    assert_eq!(cells(&stream.examples), cells(&read(data("customers.csv")).unwrap().examples));
}

#[cfg(feature = "excel")]
#[test]
fn merged_cells_share_a_value_and_stored_numbers_are_not_read_again() {
    let model =
        mofn_core::Model::from_rules("y = a if [x > 5]\notherwise b\ny: target\nx: numeric");
    for name in ["merged.xlsx", "merged.ods"] {
        assert_eq!(
            cells(&read(data(name)).unwrap().examples),
            "region nominal: N|N|S|S\nshop numeric: 1|2|3|4\nx numeric: 1.025|1.5|1.125|2\ny target: a|b|a|b"
        );
        let read = crate::open(data(name)).unwrap().table_for(model.as_ref().unwrap()).unwrap();
        assert_eq!(crate::table(&read.table), "x numeric: 1.025|1.5|1.125|2\n");
    }
}

#[test]
fn json_lines_may_leave_keys_out() {
    let text = r#"{"x": 1.025, "y": "a"}

        {"x": "1,5", "late": true, "city": "K\u00f6ln", "tags": [1], "y": "b"}
        {"y": null, "x": 7}
        {"x": -2e1, "late": false, "city": null, "y": "a"}"#;
    assert_eq!(
        crate::outcome(read(text)),
        "x numeric: 1.025|1.5|-20\nlate nominal: _|true|false\ncity nominal: _|Köln|_\ny target: a|b|a\n\
         note: left out as lists, records or bytes: \"tags\""
    );
    assert_eq!(
        crate::outcome(read("{\"x\": 1, \"y\": 2}\n{\"x\": \n")),
        "error: t, line 2: this line is not one whole JSON object"
    );
}

#[cfg(feature = "excel")]
#[test]
fn a_zip_archive_is_named() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("t.csv", zip::write::SimpleFileOptions::default()).unwrap();
    let error = read(archive.finish().unwrap().into_inner()).unwrap_err().to_string();
    assert!(error.contains("a zip archive; unpack it"), "{error}");
}
