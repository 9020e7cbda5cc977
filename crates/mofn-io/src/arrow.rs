//! Arrow record batches. Numbers and dates cross as they are, and are never spelled out.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float16Type, Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, downcast_dictionary_array};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Schema, TimeUnit};

use crate::block::{Block, Cell, Declared, Field, Opened, Part, Reader};
use crate::cell::{self, Scale};
use crate::error::guarded;
use crate::gather::{ColumnBuilder, Zones};
use crate::{Error, Place, header};

/// The most rows in a part, so that one large batch is shared among threads.
pub(crate) const PART_ROWS: usize = 1 << 14;

/// Opens batches that are already decoded, or that their reader decodes.
pub(crate) fn open(mut batches: impl RecordBatchReader + Send + 'static) -> Result<Opened, Error> {
    let first = batches.next().transpose().map_err(unreadable)?;
    let fields = fields(&batches.schema(), |place| Some(first.as_ref()?.column(place).clone()))?;
    let columns = (0..fields.len()).collect();
    let batches = first.map(Ok).into_iter().chain(batches.map(|batch| batch.map_err(unreadable)));
    Ok(Opened::new(fields, Batches::new(batches, columns)))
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
    // pandas saves its index as the last columns, which must not pass for the target.
    let pandas = schema.metadata().get("pandas").and_then(|json| serde_json::from_str(json).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let index = pandas["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
    for (place, (field, given)) in fields.iter_mut().zip(schema.fields()).enumerate() {
        field.unnamed |= field.name.starts_with("__index_level_")
            || index.iter().any(|name| name == given.name());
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
        FixedSizeBinary(16) => Declared::Strings,
        Boolean => Declared::Nominal(Vec::new()),
        Dictionary(_, values) if declared(values) != Declared::Other => {
            Declared::Nominal(Vec::new())
        }
        Date32 | Date64 | Timestamp(..) => Declared::On(Scale::Date),
        Time32(_) | Time64(_) => Declared::On(Scale::Time),
        Duration(_) => Declared::On(Scale::Number),
        number if number.is_numeric() => Declared::On(Scale::Number),
        _ => Declared::Other,
    }
}

fn zones(data_type: &DataType) -> Zones {
    match data_type {
        DataType::Timestamp(_, Some(zone)) => Zones::named(zone),
        DataType::Dictionary(_, values) => zones(values),
        _ => Zones::default(),
    }
}

/// Batches, cut into parts.
pub(crate) struct Batches {
    batches: Box<dyn Iterator<Item = Result<RecordBatch, Error>> + Send>,
    /// The places in the table of the batches' columns, in rising order.
    columns: std::sync::Arc<[usize]>,
    rest: Option<RecordBatch>,
    rows: usize,
}

impl Batches {
    pub(crate) fn new(
        batches: impl Iterator<Item = Result<RecordBatch, Error>> + Send + 'static,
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
            guarded(|| self.rest.take().map(Ok).or_else(|| filled.next()).transpose())?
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

/// The values of an array of numbers or dates, with NaN for null. Times are in seconds.
fn values(array: &dyn Array) -> Result<Vec<f64>, ArrowError> {
    use DataType::*;
    let floats = |array: &dyn Array| {
        Ok(cast(array, &Float64)?.as_primitive::<Float64Type>().values().to_vec())
    };
    // Seconds and their fraction apart, since nanoseconds since 1970 are too many for an `f64`.
    let seconds = |per: i64| {
        let second = |&t: &i64| t.div_euclid(per) as f64 + t.rem_euclid(per) as f64 / per as f64;
        Ok(cast(array, &Int64)?.as_primitive::<Int64Type>().values().iter().map(second).collect())
    };
    let values: Result<Vec<f64>, ArrowError> = match *array.data_type() {
        Date32 => values(&cast(array, &Date64)?),
        Date64 => seconds(1000),
        Timestamp(unit, _) | Duration(unit) | Time32(unit) | Time64(unit) => seconds(match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        }),
        // A direct cast rounds so many digits twice, and may miss the number that their text gives.
        Decimal64(16.., _) | Decimal128(16.., _) | Decimal256(..) => floats(&cast(array, &Utf8)?),
        // A narrow float is the shortest decimal that it stands for, as in its text: 0.3 is 0.3.
        Float32 => {
            let mut digits = zmij::Buffer::new();
            let widened = |&narrow: &f32| match f64::from(narrow) {
                whole if f32::from(narrow as i16) == narrow => whole,
                wide => fast_float2::parse(digits.format(narrow)).unwrap_or(wide),
            };
            Ok(array.as_primitive::<Float32Type>().values().iter().map(widened).collect())
        }
        Float16 => {
            type Half = <Float16Type as ArrowPrimitiveType>::Native;
            let widened = |&narrow: &Half| {
                let wide = narrow.to_f64();
                let mut rounded = (0..5).filter_map(|n| format!("{wide:.n$e}").parse().ok());
                let is_whole = wide.fract() == 0.0;
                rounded.find(|&near| !is_whole && Half::from_f64(near) == narrow).unwrap_or(wide)
            };
            Ok(array.as_primitive::<Float16Type>().values().iter().map(widened).collect())
        }
        Dictionary(_, ref inner) => values(&cast(array, inner)?),
        _ => floats(array),
    };
    let mut values = values?;
    for (value, valid) in values.iter_mut().zip(array.nulls().into_iter().flatten()) {
        *value = if valid { *value } else { f64::NAN };
    }
    Ok(values)
}

/// A cell as a CSV file would have it, with every digit.
fn text(array: &dyn Array, row: usize) -> Cow<'_, str> {
    const MOMENTS: FormatOptions = FormatOptions::new()
        .with_timestamp_format(Some("%F %T%.f"))
        .with_datetime_format(Some("%F %T%.f"));
    let written = |array: &dyn Array, row: usize, idle: &str| {
        let text =
            ArrayFormatter::try_new(array, &MOMENTS).ok()?.value(row).try_to_string().ok()?;
        Some(text.strip_suffix(idle).map(str::to_owned).unwrap_or(text))
    };
    let text = match array.data_type() {
        _ if array.is_null(row) => None,
        DataType::Utf8 => return array.as_string::<i32>().value(row).into(),
        DataType::LargeUtf8 => return array.as_string::<i64>().value(row).into(),
        DataType::Utf8View => return array.as_string_view().value(row).into(),
        DataType::Dictionary(..) => downcast_dictionary_array!(
            array => return array.key(row).map_or("".into(), |key| text(array.values(), key)),
            _ => None
        ),
        // Without its zone, a timestamp is written in UTC.
        &DataType::Timestamp(unit, Some(_)) => {
            let plain = cast(&array.slice(row, 1), &DataType::Timestamp(unit, None));
            plain.ok().map(|plain| text(&plain, 0).into_owned())
        }
        DataType::Timestamp(..) | DataType::Date64 => written(array, row, " 00:00:00"),
        // Sixteen bytes are nearly always a UUID, and lose nothing by being written as one.
        DataType::FixedSizeBinary(16) => written(array, row, "").map(|mut hex| {
            [20, 16, 12, 8].into_iter().for_each(|at| hex.insert(at, '-'));
            hex
        }),
        DataType::Duration(_) => values(&array.slice(row, 1)).ok().map(|only| only[0].to_string()),
        float if float.is_floating() => written(array, row, ".0")
            .filter(|text| text != "NaN")
            .map(|text| if text == "-0" { "0".to_owned() } else { text }),
        _ => written(array, row, ""),
    };
    text.unwrap_or_default().into()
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
        other if other.is_floating() || other.primitive_width().is_some_and(|bytes| bytes <= 4) => {
            values(array).ok()?.into_iter().map(f64::to_bits).collect()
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

    fn is_text(&self, _: usize, column: usize) -> bool {
        declared(self.array(column).data_type()) == Declared::Text
    }

    fn gather(&self, column: usize, into: &mut ColumnBuilder) -> Result<(), Error> {
        let array = self.array(column);
        // A dictionary of numbers holds categories, unless numbers are what is wanted.
        let kind = match array.data_type() {
            DataType::Dictionary(_, values) if !into.takes_keys() => declared(values),
            DataType::Time32(_) | DataType::Time64(_) if into.takes(Scale::Number) => {
                Declared::On(Scale::Number)
            }
            other => declared(other),
        };
        let mut strings = |cells: &mut dyn ExactSizeIterator<Item = Option<&str>>| {
            into.add_text(
                cells.map(|cell| Cell::new(cell.unwrap_or_default().as_bytes())),
                false,
                self,
            )
        };
        match (array.data_type(), kind) {
            (DataType::Utf8, _) => strings(&mut array.as_string::<i32>().iter()),
            (DataType::LargeUtf8, _) => strings(&mut array.as_string::<i64>().iter()),
            (DataType::Utf8View, _) => strings(&mut array.as_string_view().iter()),
            (other, Declared::Other) => {
                Err(Error::malformed(format!("its type, {other}, cannot be read as a cell")))
            }
            (_, Declared::On(scale)) if into.takes(scale) => {
                into.add_values(
                    scale,
                    &values(array).map_err(unreadable)?,
                    zones(array.data_type()),
                );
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
