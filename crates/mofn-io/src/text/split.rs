//! Finding the cells of CSV text, without copying them.
//!
//! `simd-csv` and `csv-core` would make a whole `predict` over a quarter slower.
//!
//! A quote opens a cell only at its start, after any spaces. Anywhere else it is a character.

use wide::u8x16;

use crate::{Error, Place};

/// Whether the quote at `at` opens a cell or, as the second of a pair, reopens one.
#[inline]
fn opens(text: &[u8], at: usize, delimiter: u8, last_close: Option<usize>) -> bool {
    let before = text[..at].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
    before.is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r')
        || last_close.is_some_and(|close| close + 1 == at)
}

/// Where the last whole record of `text` ends.
pub(super) fn last_record_end(text: &[u8], delimiter: u8) -> Option<usize> {
    let (mut open, mut last_close, mut quoted) = (None, None, Vec::new());
    for at in memchr::memchr_iter(b'"', text) {
        match open.take() {
            Some(start) => {
                last_close = Some(at);
                quoted.push(start..at);
            }
            None => open = opens(text, at, delimiter, last_close).then_some(at),
        }
    }
    let mut end = open.unwrap_or(text.len());
    for span in quoted.into_iter().rev() {
        if let Some(length) = super::last_line_end(&text[span.end..end]) {
            return Some(span.end + length);
        }
        end = span.start;
    }
    super::last_line_end(&text[..end])
}

/// For 64 bytes, a bit for each delimiter, and a bit for each quote or part of a line end.
#[inline(always)]
fn marks(bytes: &[u8; 64], delimiter: u8) -> (u64, u64) {
    let (mut delimiters, mut others) = (0, 0);
    for (index, &lane) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let is = |byte: u8| u8x16::from(lane).simd_eq(u8x16::splat(byte));
        delimiters |= u64::from(is(delimiter).to_bitmask()) << (16 * index);
        others |= u64::from((is(b'\n') | is(b'\r') | is(b'"')).to_bitmask()) << (16 * index);
    }
    (delimiters, others)
}

/// Splits `text`, which starts on `line` and stops after a line end.
///
/// Each record adds to `starts` where each of its cells starts, and then where one more would.
/// `record` then gets `starts`, the index of its first entry, and its line. It may change those
/// entries, and says whether to go on. The result is how many bytes were used.
#[inline(always)]
pub(super) fn split(
    text: &[u8],
    delimiter: u8,
    mut line: usize,
    starts: &mut Vec<u32>,
    mut record: impl FnMut(&mut Vec<u32>, usize, usize) -> Result<bool, Error>,
) -> Result<usize, Error> {
    let (mut first, mut record_line) = (starts.len(), line);
    let (mut quoted, mut last_close) = (false, None);
    starts.push(0);
    let (whole, rest) = text.as_chunks::<64>();
    let mut padded = [0; 64];
    padded[..rest.len()].copy_from_slice(rest);
    for (index, bytes) in whole.iter().chain([&padded]).enumerate() {
        let base = 64 * index;
        let (mut delimiters, mut others) = marks(bytes, delimiter);
        loop {
            // The delimiters before the next other mark need no second look.
            let mut run = delimiters & others.wrapping_sub(1) & !others;
            delimiters ^= run;
            if !quoted {
                starts.extend((0..run.count_ones()).map(|_| {
                    let start = base as u32 + run.trailing_zeros() + 1;
                    run &= run.wrapping_sub(1);
                    start
                }));
            }
            if others == 0 {
                break;
            }
            let at = base + others.trailing_zeros() as usize;
            others &= others - 1;
            match text[at] {
                b'"' if quoted => (quoted, last_close) = (false, Some(at)),
                b'"' => quoted = opens(text, at, delimiter, last_close),
                b'\r' if text.get(at + 1) == Some(&b'\n') => {}
                _ if quoted => line += 1,
                end => {
                    let pair = end == b'\n' && at > 0 && text[at - 1] == b'\r';
                    starts.push((at + 1 - usize::from(pair)) as u32);
                    if !record(starts, first, record_line)? {
                        return Ok(at + 1);
                    }
                    line += 1;
                    (first, record_line) = (starts.len(), line);
                    starts.push(at as u32 + 1);
                }
            }
        }
    }
    starts.truncate(first);
    if quoted {
        return Err(Error::malformed("a quote opens a cell, and none closes it")
            .at(Place::Line(record_line)));
    }
    Ok(text.len())
}
