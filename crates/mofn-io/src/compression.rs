//! Compressed files.

use std::io::{self, Read};

use crate::block::Bytes;
use crate::limits;

/// Counts the bytes that pass through it.
struct Counted<R> {
    bytes: R,
    count: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&read| self.count += read as u64)
    }
}

/// Decompresses gzip, within the limit on growth.
pub(crate) struct Gunzip(Counted<flate2::read::MultiGzDecoder<Counted<Bytes>>>);

impl Gunzip {
    pub(crate) fn new(bytes: Bytes) -> Self {
        Self(Counted {
            bytes: flate2::read::MultiGzDecoder::new(Counted { bytes, count: 0 }),
            count: 0,
        })
    }
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_expansion(self.0.bytes.get_ref().count, self.0.count)?;
        let broken = |error: io::Error| {
            io::Error::new(error.kind(), format!("the gzip data is broken: {error}"))
        };
        self.0.read(buffer).map_err(broken)
    }
}

/// Refuses compressed data that grows far more than any table does.
pub(crate) fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > limits::FREE_EXPANSION.max(packed.saturating_mul(limits::EXPANSION)) {
        let times = limits::EXPANSION;
        return Err(io::Error::other(format!(
            "it expands to over {times} times its size, which is past the limit"
        )));
    }
    Ok(())
}
