//! Arrow record batches. Numbers and dates cross as they are, and are never spelled out.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, downcast_dictionary_array};
use arrow_schema::{ArrowError, DataType, Schema, TimeUnit};

use crate::block::{Block, Cell, Declared, Field, Opened, Part, Reader};
use crate::cell::{self, Scale, date};
use crate::gather::Gatherer;
use crate::{Error, Place, header};

/// The most rows in a part, so that one large batch is shared among threads.
pub(crate) const PART_ROWS: usize = 1 << 14;

/// Opens batches that are already decoded, or that their reader decodes.
pub(crate) fn open(mut batches: impl RecordBatchReader + Send + 'static) -> Result<Opened, Error> {
    let first = batches.next().transpose().map_err(unreadable)?;
    let fields = fields(&batches.schema(), |place| Some(first.as_ref()?.column(place).clone()))?;
    let columns = (0..fields.len()).collect();
    Ok(Opened::new(fields, Batches::new(first.map(Ok).into_iter().chain(batches), columns)))
}

pub(crate) fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::malformed(format!("its data cannot be read: {error}"))
}

/// The columns of `schema`. `sample` gives an array of a column whose dictionary is in order.
pub(crate) fn fields(
    schema: &Schema,
    sample: impl Fn(usize) -> Option<ArrayRef>,
) -> Result<Vec<Field>, Error> {
    let mut fields = header::fields(schema.fields().iter().map(|field| field.name().clone()))?;
    for (place, (field, given)) in fields.iter_mut().zip(schema.fields()).enumerate() {
        // pandas saves its index as a last column, which must not pass for the target.
        field.unnamed |= field.name.starts_with("__index_level_");
        let scale = || {
            let sample = sample(place)?;
            let values = sample.as_any_dictionary_opt()?.values();
            let labels = (0..values.len()).map(|index| cell::trim(&text(values, index)).to_owned());
            Some(Declared::Ordinal(labels.filter(|label| !label.is_empty()).collect()))
        };
        let ordered = given.dict_is_ordered() == Some(true);
        field.declared =
            ordered.then(scale).flatten().unwrap_or_else(|| declared(given.data_type()));
    }
    Ok(fields)
}

fn declared(data_type: &DataType) -> Declared {
    use DataType::*;
    match data_type {
        Null | Utf8 | LargeUtf8 | Utf8View => Declared::Text,
        Boolean => Declared::Nominal(Vec::new()),
        Dictionary(_, values) if declared(values) != Declared::Other => {
            Declared::Nominal(Vec::new())
        }
        Date32 | Date64 | Timestamp(..) => Declared::On(Scale::Date),
        Decimal256(..) => Declared::Other,
        Duration(_) | Time32(_) | Time64(_) => Declared::On(Scale::Number),
        number if number.is_numeric() => Declared::On(Scale::Number),
        _ => Declared::Other,
    }
}

/// Batches, cut into parts.
pub(crate) struct Batches {
    batches: Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>,
    /// The places in the table of the batches' columns, in rising order.
    columns: std::sync::Arc<[usize]>,
    rest: Option<RecordBatch>,
    rows: usize,
}

impl Batches {
    pub(crate) fn new(
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
        columns: Vec<usize>,
    ) -> Self {
        Self { batches: Box::new(batches), columns: columns.into(), rest: None, rows: 0 }
    }
}

impl Reader for Batches {
    fn prepare(&mut self, _: &[usize], _: bool) {}

    fn next(&mut self) -> Result<Option<Part>, Error> {
        let mut filled =
            self.batches.by_ref().filter(|batch| !batch.as_ref().is_ok_and(|b| b.num_rows() == 0));
        let Some(mut batch) =
            self.rest.take().map(Ok).or_else(|| filled.next()).transpose().map_err(unreadable)?
        else {
            return Ok(None);
        };
        if batch.num_columns() != self.columns.len() {
            return Err(unreadable("a batch does not fit the schema"));
        }
        if batch.num_rows() > PART_ROWS {
            self.rest = Some(batch.slice(PART_ROWS, batch.num_rows() - PART_ROWS));
            batch = batch.slice(0, PART_ROWS);
        }
        let block = Batch { batch, columns: self.columns.clone(), above: self.rows };
        self.rows += block.rows();
        Ok(Some(Box::new(|| Ok(Box::new(block) as Box<dyn Block>))))
    }
}

struct Batch {
    batch: RecordBatch,
    columns: std::sync::Arc<[usize]>,
    /// How many rows come before it.
    above: usize,
}

impl Batch {
    fn array(&self, column: usize) -> &dyn Array {
        self.batch.column(self.columns.partition_point(|&place| place < column))
    }
}

/// Runs `$body` with `$values` as an array of numbers or dates, and with `$value` to turn one of
/// them into an `f64`. Times and durations are in seconds.
macro_rules! with_values {
    ($array:expr, |$values:ident, $value:ident| $body:expr, $otherwise:expr) => {{
        macro_rules! arm {
            ($type:ty, $convert:expr) => {{
                let ($values, $value) = ($array.as_primitive::<$type>(), $convert);
                $body
            }};
        }
        let over = |divisor: f64| move |count: i64| count as f64 / divisor;
        // Seconds and their fraction apart, since nanoseconds since 1970 are too many for an `f64`.
        let per = |second: i64| {
            move |t: i64| t.div_euclid(second) as f64 + t.rem_euclid(second) as f64 / second as f64
        };
        use {DataType::*, TimeUnit::*};
        match *$array.data_type() {
            Float64 => arm!(Float64Type, |v: f64| v),
            Float32 => arm!(Float32Type, |v: f32| f64::from(v)),
            Float16 => {
                arm!(Float16Type, |v: <Float16Type as ArrowPrimitiveType>::Native| v.to_f64())
            }
            Int8 => arm!(Int8Type, |v: i8| f64::from(v)),
            Int16 => arm!(Int16Type, |v: i16| f64::from(v)),
            Int32 => arm!(Int32Type, |v: i32| f64::from(v)),
            Int64 => arm!(Int64Type, |v: i64| v as f64),
            UInt8 => arm!(UInt8Type, |v: u8| f64::from(v)),
            UInt16 => arm!(UInt16Type, |v: u16| f64::from(v)),
            UInt32 => arm!(UInt32Type, |v: u32| f64::from(v)),
            UInt64 => arm!(UInt64Type, |v: u64| v as f64),
            Decimal32(_, places) => arm!(Decimal32Type, |v: i32| decimal(v.into(), places)),
            Decimal64(_, places) => arm!(Decimal64Type, |v: i64| decimal(v.into(), places)),
            Decimal128(_, places) => arm!(Decimal128Type, |v: i128| decimal(v, places)),
            Date32 => arm!(Date32Type, |days: i32| f64::from(days) * date::DAY),
            Date64 => arm!(Date64Type, per(1000)),
            Timestamp(Second, _) => arm!(TimestampSecondType, over(1.0)),
            Timestamp(Millisecond, _) => arm!(TimestampMillisecondType, per(1000)),
            Timestamp(Microsecond, _) => arm!(TimestampMicrosecondType, per(1_000_000)),
            Timestamp(Nanosecond, _) => arm!(TimestampNanosecondType, per(1_000_000_000)),
            Duration(Second) => arm!(DurationSecondType, over(1.0)),
            Duration(Millisecond) => arm!(DurationMillisecondType, over(1e3)),
            Duration(Microsecond) => arm!(DurationMicrosecondType, over(1e6)),
            Duration(Nanosecond) => arm!(DurationNanosecondType, over(1e9)),
            Time32(Second) => arm!(Time32SecondType, |v: i32| f64::from(v)),
            Time32(Millisecond) => arm!(Time32MillisecondType, |v: i32| f64::from(v) / 1e3),
            Time64(Microsecond) => arm!(Time64MicrosecondType, over(1e6)),
            Time64(Nanosecond) => arm!(Time64NanosecondType, over(1e9)),
            _ => $otherwise,
        }
    }};
}

/// The `f64` nearest to a decimal, as its text would give.
fn decimal(units: i128, places: i8) -> f64 {
    match cell::number::POWERS.get(places as usize) {
        Some(power) if units.unsigned_abs() < cell::number::EXACT as u128 => units as f64 / power,
        _ => format!("{units}e{}", -i16::from(places)).parse().unwrap_or(f64::NAN),
    }
}

/// The values of an array of numbers or dates, with NaN for null.
fn values(array: &dyn Array) -> Vec<f64> {
    let mut values: Vec<f64> = with_values!(
        array,
        |typed, value| typed.values().iter().map(|&v| value(v)).collect(),
        Vec::new()
    );
    for (value, valid) in values.iter_mut().zip(array.nulls().into_iter().flatten()) {
        *value = if valid { *value } else { f64::NAN };
    }
    values
}

/// A cell as a CSV file would have it.
fn text(array: &dyn Array, row: usize) -> Cow<'_, str> {
    match array.data_type() {
        _ if array.is_null(row) => "".into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row).into(),
        DataType::Utf8View => array.as_string_view().value(row).into(),
        DataType::Boolean => (if array.as_boolean().value(row) { "true" } else { "false" }).into(),
        // These have digits that an `f64` would lose, or would add.
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).to_string().into(),
        DataType::UInt64 => array.as_primitive::<UInt64Type>().value(row).to_string().into(),
        DataType::Float32 if !array.as_primitive::<Float32Type>().value(row).is_nan() => {
            array.as_primitive::<Float32Type>().value(row).to_string().into()
        }
        DataType::Dictionary(..) => downcast_dictionary_array!(
            array => array.key(row).map_or("".into(), |key| text(array.values(), key)),
            _ => "".into()
        ),
        data_type => match with_values!(array, |typed, value| value(typed.value(row)), f64::NAN) {
            value if value.is_nan() => "".into(),
            value if declared(data_type) == Declared::On(Scale::Date) => date::write(value).into(),
            value => (value + 0.0).to_string().into(),
        },
    }
}

/// For each cell a key that only cells of equal text share, where one can be had without the text.
fn keys(array: &dyn Array) -> Option<Vec<u64>> {
    let mut keys: Vec<u64> = match array.data_type() {
        DataType::Boolean => array.as_boolean().values().iter().map(u64::from).collect(),
        DataType::Int64 => {
            array.as_primitive::<Int64Type>().values().iter().map(|&v| v as u64 ^ 1 << 63).collect()
        }
        DataType::Dictionary(..) => downcast_dictionary_array!(
            array => array.keys_iter().map(|key| key.unwrap_or(0) as u64).collect(),
            _ => return None
        ),
        DataType::UInt64 | DataType::Decimal64(..) | DataType::Decimal128(..) => return None,
        other if matches!(declared(other), Declared::On(_)) => {
            values(array).into_iter().map(f64::to_bits).collect()
        }
        _ => return None,
    };
    for (key, valid) in keys.iter_mut().zip(array.nulls().into_iter().flatten()) {
        match (valid, *key) {
            (true, u64::MAX) => return None,
            (true, _) => {}
            (false, _) => *key = u64::MAX,
        }
    }
    Some(keys)
}

impl Block for Batch {
    fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    fn place(&self, row: usize) -> Place {
        Place::Row(self.above + row + 1)
    }

    fn is_text(&self, column: usize) -> bool {
        declared(self.array(column).data_type()) == Declared::Text
    }

    fn gather(&self, column: usize, into: &mut Gatherer) -> Result<(), Error> {
        let array = self.array(column);
        let mut strings = |cells: &mut dyn ExactSizeIterator<Item = Option<&str>>| {
            into.add_text(
                cells.map(|cell| Cell::new(cell.unwrap_or_default().as_bytes())),
                false,
                self,
            )
        };
        match (array.data_type(), declared(array.data_type())) {
            (DataType::Utf8, _) => strings(&mut array.as_string::<i32>().iter()),
            (DataType::LargeUtf8, _) => strings(&mut array.as_string::<i64>().iter()),
            (DataType::Utf8View, _) => strings(&mut array.as_string_view().iter()),
            (other, Declared::Other) => {
                Err(Error::malformed(format!("its type, {other}, cannot be read as a cell")))
            }
            (_, Declared::On(scale)) if into.takes(scale) => {
                into.add_values(scale, &values(array));
                Ok(())
            }
            _ => match into.takes_keys().then(|| keys(array)).flatten() {
                Some(keys) => into.add_keyed(&keys, column, self),
                None => {
                    let texts: Vec<_> = (0..array.len()).map(|row| text(array, row)).collect();
                    into.add_text(texts.iter().map(|text| Cell::new(text.as_bytes())), false, self)
                }
            },
        }
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        text(self.array(column), row)
    }
}
