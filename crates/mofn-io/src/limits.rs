//! Limits on input, far above real use. [`mofn_core::limits`] has those on classes and rows.

/// The most columns in a table.
pub const COLUMNS: usize = 100_000;
/// The most bytes in a cell of text that is read as a value.
pub const CELL_BYTES: usize = 1 << 20;
/// The most bytes in one record of a text file.
pub const RECORD_BYTES: usize = 1 << 25;
/// The most categories in a column, unless it is named as nominal. One with more is left out.
pub const CATEGORIES: usize = 65_000;
/// The most cells that a sparse ARFF file or an Excel sheet may expand to.
pub const EXPANDED_CELLS: usize = 500_000_000;
/// The most cells that the merged regions of a sheet may cover.
pub const MERGED_CELLS: usize = 20_000_000;
/// The most that compressed data may grow, as a multiple of its size, once past
/// [`FREE_EXPANSION`]. Tables shrink by 3 to 100 times; only one byte repeated gets near 1,000.
pub const EXPANSION: u64 = 500;
/// The size, in bytes, to which any compressed data may grow.
pub const FREE_EXPANSION: u64 = 1 << 26;
