//! Record batches, as data frames give them.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_schema::{Field, Schema};
use insta::assert_snapshot;
use mofn_core::Model;
use mofn_io::{Columns, Format, Source};

use crate::{cells, names, outcome, read, table};

fn source(columns: Vec<(&str, ArrayRef)>) -> Source {
    let field = |(name, array): &(&str, ArrayRef)| {
        Field::new(*name, array.data_type().clone(), true).with_dict_is_ordered(*name == "ordered")
    };
    let schema = Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()));
    let batch =
        RecordBatch::try_new(schema.clone(), columns.into_iter().map(|(_, array)| array).collect());
    Source::from_arrow("frame", RecordBatchIterator::new([batch], schema), &Format::default())
        .unwrap()
}

fn every_type() -> Source {
    let levels = || {
        Arc::new(DictionaryArray::new(
            Int8Array::from(vec![Some(2), None, Some(0)]),
            Arc::new(StringArray::from(vec!["low", "mid", "high"])),
        ))
    };
    source(vec![
        ("float", Arc::new(Float64Array::from(vec![Some(0.1), Some(f64::NAN), None]))),
        ("single", Arc::new(Float32Array::from(vec![0.3, f32::NEG_INFINITY, 2.0]))),
        ("int", Arc::new(Int64Array::from(vec![Some(-1), None, Some(7)]))),
        ("code", Arc::new(Int64Array::from(vec![Some(-1), None, Some(i64::MAX)]))),
        (
            "money",
            Arc::new(
                Decimal128Array::from(vec![1999, 5, 5]).with_precision_and_scale(9, 2).unwrap(),
            ),
        ),
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None, Some(false)]))),
        ("day", Arc::new(Date32Array::from(vec![Some(19_753), None, Some(-1)]))),
        (
            "moment",
            Arc::new(
                TimestampNanosecondArray::from(vec![1_706_713_445_000_000_000, 0, 0])
                    .with_timezone("+01:00"),
            ),
        ),
        ("text", Arc::new(StringViewArray::from(vec![Some(" a "), None, Some("NA")]))),
        ("spelled", Arc::new(LargeStringArray::from(vec!["1.5", " ", "2"]))),
        ("ordered", levels()),
        ("category", levels()),
        ("nothing", Arc::new(NullArray::new(3))),
        (
            "list",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>([
                Some([Some(1)]),
                None,
                None,
            ])),
        ),
        ("y", Arc::new(Float64Array::from(vec![0.0, 2.0, 0.0]))),
    ])
}

#[test]
fn every_type_is_read() {
    assert_snapshot!(outcome(
        every_type().examples(&Columns { nominal: names(&["code"]), ..Columns::default() })
    ));
}

#[test]
fn only_the_columns_of_a_model_are_converted_and_as_its_types() {
    let model = |rule: &str, types: &str| {
        Model::from_rules(&format!("z = a if {rule}\notherwise b\nz: target\n{types}")).unwrap()
    };
    let read = every_type()
        .table_for(&model("[int = 7] & [spelled > 1]", "int: nominal (7, 8)\nspelled: numeric"))
        .unwrap();
    assert_eq!(table(&read.table), "int nominal: -1|_|7\nspelled numeric: 1.5|_|2\n");
    let error = every_type().table_for(&model("[day > 1]", "day: numeric")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("frame, row 1, column \"day\": \"2024-01-31\" is not a number"),
        "{error}"
    );
}

#[test]
fn a_table_left_with_no_columns_still_gives_examples() {
    let one = || Arc::new(Int64Array::from(vec![1])) as ArrayRef;
    let read = source(vec![("x0", one()), ("y", one())]).examples(&Columns::default()).unwrap();
    assert_eq!(cells(&read.examples), "y target: 1");
}

#[test]
fn a_large_batch_reads_as_its_csv_does() {
    let (mut rng, rows) = (fastrand::Rng::with_seed(3), 40_000);
    let floats: Vec<f64> = (0..rows).map(|_| rng.f64() - 0.5).collect();
    let cents: Vec<f64> = (0..rows).map(|_| f64::from(rng.i32(-900..9000)) / 100.0).collect();
    let classes: Vec<i32> = (0..rows).map(|_| rng.i32(0..3)).collect();
    let csv: String =
        (0..rows).map(|row| format!("{},{},{}\n", floats[row], cents[row], classes[row])).collect();
    let frame = source(vec![
        ("a", Arc::new(Float64Array::from(floats))),
        ("b", Arc::new(Float64Array::from(cents))),
        ("y", Arc::new(Int32Array::from(classes))),
    ]);
    assert!(outcome(frame.examples(&Columns::default())) == outcome(read(format!("a,b,y\n{csv}"))));
}
