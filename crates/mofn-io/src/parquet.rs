//! Parquet files, of which only the wanted columns are decoded.

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;

use crate::Error;
use crate::arrow::{self, Batches, PART_ROWS, unreadable};
use crate::block::{Opened, Part, Reader};
use crate::compression::check_expansion;
use crate::error::guarded;

/// The most cells in a batch, which bounds the memory of a wide table.
const BATCH_CELLS: usize = 1 << 20;
/// The writers that store an ordered dictionary in its order. Others store it as the rows come.
const ORDERLY_WRITERS: [&str; 2] = ["parquet-cpp", "Polars"];

/// Opens the file that `handle` gives access to.
pub(crate) fn open<R: ChunkReader + 'static>(
    handle: impl Fn() -> std::io::Result<R> + Send + 'static,
) -> Result<Opened, Error> {
    let broken = |error| Error::malformed(format!("this is not a whole Parquet file: {error}"));
    let metadata = ArrowReaderMetadata::load(&handle()?, Default::default()).map_err(broken)?;
    let about = metadata.metadata().file_metadata();
    mofn_core::Error::check_limit(
        "rows",
        usize::try_from(about.num_rows()).unwrap_or(0),
        mofn_core::limits::ROWS,
    )?;
    let sizes = metadata.metadata().row_groups().iter().map(|group| group.total_byte_size() as u64);
    check_expansion(handle()?.len(), sizes.fold(0, u64::saturating_add))?;

    let orderly = about
        .created_by()
        .is_some_and(|by| ORDERLY_WRITERS.iter().any(|writer| by.starts_with(writer)));
    // A dictionary of text comes back as it was stored, as long as a batch stays in one row group.
    let sample = |place: usize| -> Option<ArrayRef> {
        let DataType::Dictionary(_, values) = metadata.schema().field(place).data_type() else {
            return None;
        };
        (orderly && values.is_string() && about.num_rows() > 0).then_some(())?;
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(handle().ok()?, metadata.clone());
        let only = ProjectionMask::roots(builder.parquet_schema(), [place]);
        let mut batches = builder.with_projection(only).with_row_groups(vec![0]).build().ok()?;
        Some(batches.next()?.ok()?.column(0).clone())
    };
    let fields = arrow::fields(metadata.schema(), sample)?;
    let start = move |wanted: Vec<usize>| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(handle()?, metadata.clone());
        let only = ProjectionMask::roots(builder.parquet_schema(), wanted.iter().copied());
        let rows = (BATCH_CELLS / wanted.len().max(1)).clamp(64, PART_ROWS);
        Ok(Batches::new(
            builder.with_projection(only).with_batch_size(rows).build().map_err(unreadable)?,
            wanted,
        ))
    };
    Ok(Opened::new(fields, Parquet { start, wanted: Vec::new(), batches: None }))
}

struct Parquet<F> {
    start: F,
    wanted: Vec<usize>,
    batches: Option<Batches>,
}

impl<F: Fn(Vec<usize>) -> Result<Batches, Error> + Send> Reader for Parquet<F> {
    fn prepare(&mut self, wanted: &[usize], _: bool) {
        self.wanted = wanted.to_vec();
        self.wanted.sort_unstable();
        self.wanted.dedup();
    }

    fn next(&mut self) -> Result<Option<Part>, Error> {
        guarded(|| match &mut self.batches {
            Some(batches) => batches.next(),
            None => self.batches.insert((self.start)(std::mem::take(&mut self.wanted))?).next(),
        })
    }
}
