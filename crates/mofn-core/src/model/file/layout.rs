//! JSON with one line for each attribute and each rule, so that it reads and diffs well.

use std::io::{Result, Write};

use serde_json::ser::{CompactFormatter, Formatter};

#[derive(Default)]
pub(super) struct Layout {
    depth: usize,
    /// Whether the last list to be opened at the top level has had an item.
    filled: bool,
}

impl Layout {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> Result<()> {
        self.depth += 1;
        self.filled &= self.depth > 2;
        out.write_all(bracket)
    }

    fn separate<W: Write + ?Sized>(
        out: &mut W,
        first: bool,
        new_line: Option<&[u8]>,
    ) -> Result<()> {
        out.write_all(if first { b"" } else { b"," })?;
        out.write_all(new_line.unwrap_or(if first { b"" } else { b" " }))
    }
}

impl Formatter for Layout {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        Self::separate(out, first, (self.depth == 1).then_some(b"\n  "))
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n}\n" } else { b"}" })
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.filled = true;
        Self::separate(out, first, (self.depth == 2).then_some(b"\n    "))
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 1 && self.filled { b"\n  ]" } else { b"]" })
    }

    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> Result<()> {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            CompactFormatter.write_i64(out, number as i64)
        } else {
            CompactFormatter.write_f64(out, number)
        }
    }
}
