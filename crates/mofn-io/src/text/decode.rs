//! From bytes to UTF-8.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::block::Bytes;
use crate::error::quote;

/// How much text the detector sees, starting where ASCII ends.
const SAMPLE_BYTES: u64 = 1 << 16;

/// Passes ASCII through, and decodes from the first other byte on, however late that comes.
pub(super) struct Decoded {
    bytes: Bytes,
    chosen: bool,
    /// The encoding that was taken for text that is not Unicode.
    guess: Option<&'static Encoding>,
}

impl Decoded {
    /// Decodes `bytes` from the encoding called `name`, or else from the one that they seem to have.
    pub(super) fn new(bytes: Bytes, name: Option<&str>) -> Result<Self, Error> {
        let Some(name) = name else { return Ok(Self { bytes, chosen: false, guess: None }) };
        let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::options(format!(
                "--encoding: {} is not known; names are like utf-8, utf-16, windows-1250 and shift_jis",
                quote(name)
            ))
        })?;
        let bytes = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Self { bytes: Box::new(bytes), chosen: true, guess: None })
    }

    pub(super) fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.guess.map(|encoding| {
            format!(
                "the file is not Unicode, and was read as {}; if letters look wrong, pass --encoding",
                encoding.name()
            )
        }))
    }

    /// Chooses the encoding of `sample` and of what follows it.
    fn choose(&mut self, mut sample: Vec<u8>) -> io::Result<()> {
        let last = (self.bytes.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)? as u64)
            < SAMPLE_BYTES;
        let (encoding, mark) =
            Encoding::for_bom(&sample).unwrap_or_else(|| (detect(&sample, last), 0));
        self.guess = Some(encoding).filter(|&encoding| mark == 0 && encoding != UTF_8);
        sample.drain(..mark);
        let rest =
            Cursor::new(sample).chain(std::mem::replace(&mut self.bytes, Box::new(io::empty())));
        self.bytes = if encoding == UTF_8 {
            Box::new(rest)
        } else {
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(rest))
        };
        self.chosen = true;
        Ok(())
    }
}

fn detect(sample: &[u8], last: bool) -> &'static Encoding {
    // The detector also prefers UTF-8 whenever it fits, but takes a thousand times as long to say so.
    if str::from_utf8(sample).err().is_none_or(|error| error.error_len().is_none() && !last) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, last);
    // A few letters cannot tell the Latin encodings apart, and Western is much the commonest.
    detector.guess(Some(b"uk"), Utf8Detection::Allow)
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        if self.chosen || buffer[..read].is_ascii() {
            return Ok(read);
        }
        self.choose(buffer[..read].to_vec())?;
        self.bytes.read(buffer)
    }
}
