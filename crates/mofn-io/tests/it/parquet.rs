//! What Parquet files hold that a plain Arrow batch does not.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_schema::{Field, Schema};
use mofn_io::{Columns, Format, Source};
use parquet::arrow::ArrowWriter;
use parquet::data_type::{ByteArrayType, Int96, Int96Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::{kept, open, outcome, read};

/// A file as pyarrow writes it for pandas, whose index is `region`.
fn file(columns: Vec<(&str, ArrayRef)>, dictionaries: bool) -> Vec<u8> {
    let field = |(name, array): &(&str, ArrayRef)| {
        Field::new(*name, array.data_type().clone(), true).with_dict_is_ordered(true)
    };
    let about =
        HashMap::from([("pandas".to_owned(), r#"{"index_columns": ["region"]}"#.to_owned())]);
    let schema =
        Arc::new(Schema::new_with_metadata(Vec::from_iter(columns.iter().map(field)), about));
    let options = WriterProperties::builder()
        .set_created_by("parquet-cpp-arrow".to_owned())
        .set_dictionary_enabled(dictionaries);
    let mut writer =
        ArrowWriter::try_new(Vec::new(), schema.clone(), Some(options.build())).unwrap();
    let arrays = columns.into_iter().map(|(_, array)| array).collect();
    writer.write(&RecordBatch::try_new(schema, arrays).unwrap()).unwrap();
    writer.into_inner().unwrap()
}

fn words(words: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(words.to_vec()))
}

#[test]
fn an_index_is_no_target_and_an_order_is_not_made_up() {
    let sizes = Arc::new(DictionaryArray::<Int8Type>::from_iter(["top", "low"]));
    let columns =
        vec![("size", sizes as _), ("y", words(&["a", "b"])), ("region", words(&["N", "S"]))];
    assert_eq!(
        outcome(read(file(columns, false))),
        "size nominal: top|low\nregion nominal: N|S\ny target: a|b"
    );
}

#[test]
fn kept_cells_are_exact() {
    let ids = Decimal128Array::from(vec![12_345_678_901_234_567]).with_precision_and_scale(38, 0);
    let uuids = FixedSizeBinaryArray::try_from_iter([[0xab; 16]].into_iter());
    let moments = TimestampNanosecondArray::from(vec![1_706_713_445_000_000_001]);
    let columns: Vec<(_, ArrayRef)> = vec![
        ("id", Arc::new(ids.unwrap())),
        ("uuid", Arc::new(uuids.unwrap())),
        ("at", Arc::new(moments.with_timezone("Europe/Oslo"))),
    ];
    assert_eq!(
        kept(open(file(columns, true)).unwrap()),
        [[
            "12345678901234567",
            "abababab-abab-abab-abab-abababababab",
            "2024-01-31 15:04:05.000000001"
        ]]
    );
}

#[test]
fn enums_are_text_and_spark_dates_do_not_wrap() {
    let schema = "message m { required int96 until; required binary plan (ENUM); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let days = [5_373_484, 2_440_588].map(|julian| Int96::from(vec![0, 0, julian]));
    column.typed::<Int96Type>().write_batch(&days, None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column
        .typed::<ByteArrayType>()
        .write_batch(&["FREE".into(), "PAID".into()], None, None)
        .unwrap();
    column.close().unwrap();
    group.close().unwrap();
    assert_eq!(
        outcome(read(writer.into_inner().unwrap())),
        "until date: 9999-12-31|1970-01-01\nplan target: FREE|PAID"
    );
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: Vec<u8>| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    let part = |x: &str, y: &str| file(vec![("x", words(&[x])), ("y", words(&[y]))], true);
    write("_SUCCESS", Vec::new());
    write("city=Bonn/part-10.parquet", part("2", "b"));
    write("city=Bonn/part-9.parquet", part("1", "a"));
    write(
        "city=New%20York/part-0.parquet",
        file(vec![("y", words(&["a"])), ("x", words(&["3"]))], true),
    );
    let read = || {
        let source = Source::open(folder.path(), &Format::default());
        outcome(source.and_then(|source| source.examples(&Columns::default())))
    };
    assert_eq!(read(), "x numeric: 1|2|3\ncity nominal: Bonn|Bonn|New York\ny target: a|b|a");
    write("city=Paris/odd.parquet", file(vec![("z", words(&["1"]))], true));
    assert!(read().contains("\"odd.parquet\": its columns or their types differ"), "{}", read());
}
