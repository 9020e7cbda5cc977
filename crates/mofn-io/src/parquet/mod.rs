//! Parquet files, of which only the wanted columns are decoded.

pub(crate) mod folder;

use std::io;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{ConvertedType, Encoding, LogicalType, Type};
use parquet::file::reader::ChunkReader;

use crate::Error;
use crate::arrow::{self, Batches, PART_ROWS, unreadable};
use crate::block::{Field, Opened, Part, Reader};
use crate::compression::check_expansion;
use crate::error::guarded;

/// The most cells in a batch, which bounds the memory of a wide table.
const BATCH_CELLS: usize = 1 << 20;
/// The writers that store an ordered dictionary in its order. Others store it as the rows come.
const ORDERLY_WRITERS: [&str; 2] = ["parquet-cpp", "Polars"];

/// Opens the file that `handle` gives access to.
pub(crate) fn open<R: ChunkReader + 'static>(
    handle: impl Fn() -> io::Result<R> + Send + 'static,
) -> Result<Opened, Error> {
    let file = Stored::new(handle)?;
    let fields = file.fields()?;
    Ok(projected(fields, move |wanted| Ok(Batches::new(file.batches(&wanted)?, wanted))))
}

/// A file whose footer has been read.
struct Stored<H> {
    handle: H,
    metadata: ArrowReaderMetadata,
}

impl<R: ChunkReader + 'static, H: Fn() -> io::Result<R>> Stored<H> {
    fn new(handle: H) -> Result<Self, Error> {
        let broken = |error| Error::malformed(format!("this is not a whole Parquet file: {error}"));
        let mut metadata =
            ArrowReaderMetadata::load(&handle()?, Default::default()).map_err(broken)?;
        let footer = metadata.metadata().clone();
        let rows = usize::try_from(footer.file_metadata().num_rows()).unwrap_or(0);
        mofn_core::Error::check_limit("rows", rows, mofn_core::limits::ROWS)?;
        let sizes = footer.row_groups().iter().map(|group| group.total_byte_size() as u64);
        check_expansion(handle()?.len(), sizes.fold(0, u64::saturating_add))?;

        let schema = faithful_schema(&metadata);
        if schema != **metadata.schema() {
            let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
            metadata = ArrowReaderMetadata::try_new(footer, options).map_err(broken)?;
        }
        Ok(Self { handle, metadata })
    }

    fn fields(&self) -> Result<Vec<Field>, Error> {
        arrow::fields(self.metadata.schema(), |place| self.ordered_dictionary(place))
    }

    /// The start of a column, if the file holds the order of its dictionary. One of text then comes
    /// back as it was stored, as long as a batch stays in one row group.
    fn ordered_dictionary(&self, place: usize) -> Option<ArrayRef> {
        let (footer, leaves) = (self.metadata.metadata(), self.metadata.parquet_schema());
        let DataType::Dictionary(_, values) = self.metadata.schema().field(place).data_type()
        else {
            return None;
        };
        let writer = footer.file_metadata().created_by()?;
        let leaf = (0..leaves.num_columns()).find(|&l| leaves.get_column_root_idx(l) == place)?;
        let mut encodings = footer.row_groups().first()?.column(leaf).encodings();
        let held = values.is_string()
            && ORDERLY_WRITERS.iter().any(|orderly| writer.starts_with(orderly))
            && encodings
                .any(|e| matches!(e, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY));
        let first = held.then(|| self.builder(&[place]))?.ok()?.with_row_groups(vec![0]);
        Some(first.build().ok()?.next()?.ok()?.column(0).clone())
    }

    fn builder(&self, wanted: &[usize]) -> Result<ParquetRecordBatchReaderBuilder<R>, Error> {
        let only = ProjectionMask::roots(self.metadata.parquet_schema(), wanted.iter().copied());
        let (file, metadata) = ((self.handle)()?, self.metadata.clone());
        Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata).with_projection(only))
    }

    fn batches(
        &self,
        wanted: &[usize],
    ) -> Result<impl Iterator<Item = Result<RecordBatch, Error>> + Send + use<R, H>, Error> {
        let rows = (BATCH_CELLS / wanted.len().max(1)).clamp(64, PART_ROWS);
        let batches = self.builder(wanted)?.with_batch_size(rows).build().map_err(unreadable)?;
        Ok(batches.map(|batch| batch.map_err(unreadable)))
    }
}

/// The file's columns, in types that keep their values. By default the decoder gives an enum as
/// bytes, and a Spark timestamp in nanoseconds, which wrap outside the years 1677 to 2262.
fn faithful_schema(metadata: &ArrowReaderMetadata) -> Schema {
    let (schema, stored) = (metadata.schema(), metadata.parquet_schema().root_schema());
    let fields = schema.fields().iter().zip(stored.get_fields()).map(|(field, stored)| {
        let about = stored.get_basic_info();
        let is_enum = about.converted_type() == ConvertedType::ENUM
            || about.logical_type_ref() == Some(&LogicalType::Enum);
        let data_type = match field.data_type() {
            DataType::Binary if is_enum => DataType::Utf8,
            DataType::Timestamp(TimeUnit::Nanosecond, zone)
                if stored.is_primitive() && stored.get_physical_type() == Type::INT96 =>
            {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            other => other.clone(),
        };
        field.as_ref().clone().with_data_type(data_type)
    });
    Schema::new_with_metadata(fields.collect::<Vec<_>>(), schema.metadata().clone())
}

/// A table whose batches `start` gives, once it is known which columns are wanted.
fn projected(
    fields: Vec<Field>,
    start: impl Fn(Vec<usize>) -> Result<Batches, Error> + Send + 'static,
) -> Opened {
    Opened::new(fields, Projected { start, wanted: Vec::new(), batches: None })
}

struct Projected<F> {
    start: F,
    wanted: Vec<usize>,
    batches: Option<Batches>,
}

impl<F: Fn(Vec<usize>) -> Result<Batches, Error> + Send> Reader for Projected<F> {
    fn prepare(&mut self, wanted: &[usize], _: bool) {
        self.wanted = wanted.to_vec();
        self.wanted.sort_unstable();
        self.wanted.dedup();
    }

    fn next(&mut self) -> Result<Option<Part>, Error> {
        match &mut self.batches {
            Some(batches) => batches.next(),
            None => {
                let batches = guarded(|| (self.start)(std::mem::take(&mut self.wanted)))?;
                self.batches.insert(batches).next()
            }
        }
    }
}
