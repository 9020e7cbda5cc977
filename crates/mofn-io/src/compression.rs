//! Compressed files.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::block::Bytes;
use crate::limits;

/// Turns compressed bytes into plain ones.
type Decoder = fn(Bytes) -> io::Result<Bytes>;

/// The name and the decoder of the compression whose files have this `start`.
pub(crate) fn detect(start: &[u8]) -> Option<(&'static str, Decoder)> {
    Some(match start {
        [0x1f, 0x8b, ..] => ("gzip", |b| Ok(Box::new(flate2::read::MultiGzDecoder::new(b)))),
        // The second is a frame of metadata, with which pzstd starts.
        #[cfg(feature = "compression")]
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", |b| Ok(Box::new(zstd::Decoder::new(b)?)))
        }
        #[cfg(feature = "compression")]
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => {
            ("bzip2", |b| Ok(Box::new(bzip2::read::MultiBzDecoder::new(b))))
        }
        #[cfg(feature = "compression")]
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => ("xz", |b| {
            // The strongest preset needs 65 MiB.
            const MEMORY_KIB: u32 = 1 << 20;
            let bytes = io::BufReader::new(b);
            Ok(Box::new(lzma_rust2::XzReader::new_mem_limit(bytes, true, MEMORY_KIB)))
        }),
        _ => return None,
    })
}

/// Decompresses `bytes`, within the limit on growth.
pub(crate) fn decompress(bytes: Bytes, name: &'static str, decoder: Decoder) -> io::Result<Bytes> {
    let packed = Arc::new(AtomicU64::new(0));
    let bytes = decoder(Box::new(Counted { bytes, count: packed.clone() }))?;
    Ok(Box::new(Decompressed { name, bytes, packed, unpacked: 0 }))
}

/// Counts the bytes that pass through it.
struct Counted {
    bytes: Bytes,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&read| _ = self.count.fetch_add(read as u64, Relaxed))
    }
}

struct Decompressed {
    name: &'static str,
    bytes: Bytes,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_expansion(self.packed.load(Relaxed), self.unpacked)?;
        let broken = |error: io::Error| {
            io::Error::new(error.kind(), format!("the {} data is broken: {error}", self.name))
        };
        self.bytes.read(buffer).map_err(broken).inspect(|&read| self.unpacked += read as u64)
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
