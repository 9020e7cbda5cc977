//! Taking a table's rows a few blocks at a time, on several threads.

use rayon::prelude::*;

use crate::block::{Block, Field, Part, Reader};
use crate::gather::ColumnBuilder;
use crate::{Error, Place};

/// Blocks that each thread gets between two waits for the others.
const BLOCKS_PER_THREAD: usize = 2;
/// Runs of columns for each thread: enough to even out columns that take longer.
const RUNS_PER_THREAD: usize = 4;

/// Blocks that follow one another.
pub(crate) struct Blocks {
    pub(crate) blocks: Vec<Box<dyn Block>>,
    /// Whether the table has more than one block, which makes other threads worth starting.
    pub(crate) large: bool,
    pub(crate) last: bool,
}

/// Gives `work` every block of `reader` in order, while the next are read.
pub(crate) fn for_blocks<E: From<Error> + Send>(
    reader: &mut dyn Reader,
    mut work: impl FnMut(Blocks) -> Result<(), E> + Send,
) -> Result<(), E> {
    // A fault in reading waits its turn, so that the first fault in the file is the one reported.
    let mut failed = false;
    let next = move || {
        let part = if failed { None } else { reader.next().transpose() }?;
        failed = part.is_err();
        Some(part.unwrap_or_else(|error| Box::new(|| Err(error))))
    };
    let mut parts = std::iter::from_fn(next).peekable();
    let Some(first) = parts.next() else { return Ok(()) };
    if parts.peek().is_none() {
        return work(Blocks { blocks: vec![first()?], large: false, last: true });
    }
    let size = BLOCKS_PER_THREAD * rayon::current_num_threads();
    let mut read = move |mut run: Vec<Part>| {
        run.extend(parts.by_ref().take(size - run.len()));
        (run, parts.peek().is_none())
    };
    // Staying on the pool's threads spares a hand-over for each run of blocks.
    rayon::scope(|_| {
        let mut next = read(vec![first]);
        while !next.0.is_empty() {
            let (parts, last) = next;
            let run = || -> Result<(), E> {
                let mut fault = None;
                let opened = each(parts, true, |part| part()).into_iter();
                let blocks = opened
                    .map_while(|block| block.map_err(|error| fault = Some(error)).ok())
                    .collect();
                work(Blocks { blocks, large: true, last })?;
                fault.map_or(Ok(()), |error| Err(error.into()))
            };
            let done;
            (done, next) = rayon::join(run, || read(Vec::new()));
            done?;
        }
        Ok(())
    })
}

/// Applies `work` to each item, on other threads only if the table is `large`.
pub(crate) fn each<T: Send, U: Send>(
    items: Vec<T>,
    large: bool,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if large {
        items.into_par_iter().with_max_len(1).map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

/// The one of `faults` that comes first in the file.
pub(crate) fn earliest(faults: impl IntoIterator<Item = Error>) -> Result<(), Error> {
    faults.into_iter().min_by_key(|error| error.place().map(Place::number)).map_or(Ok(()), Err)
}

/// Adds the `wanted` columns of `block` to their `cells`.
pub(crate) fn gather(
    block: &dyn Block,
    wanted: &[usize],
    cells: &mut [ColumnBuilder],
    fields: &[Field],
) -> Result<(), Error> {
    let fault = |(&place, cells): (&usize, _)| {
        Some(block.gather(place, cells).err()?.in_column(&fields[place].name))
    };
    earliest(wanted.iter().zip(cells).filter_map(fault))
}

impl Blocks {
    pub(crate) fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.rows()).sum()
    }

    /// Adds the `wanted` columns of every block to their `cells`.
    pub(crate) fn gather(
        &self,
        wanted: &[usize],
        cells: &mut [ColumnBuilder],
        fields: &[Field],
    ) -> Result<(), Error> {
        // Neighbouring columns share cache lines, so a thread takes a run of them through each block.
        let runs = if self.large { RUNS_PER_THREAD * rayon::current_num_threads() } else { 1 };
        let length = wanted.len().div_ceil(runs).max(1);
        let runs = wanted.chunks(length).zip(cells.chunks_mut(length)).collect();
        let run = |(wanted, cells): (&[usize], &mut [ColumnBuilder])| {
            self.blocks.iter().find_map(|block| gather(&**block, wanted, cells, fields).err())
        };
        earliest(each(runs, self.large, run).into_iter().flatten())
    }
}
