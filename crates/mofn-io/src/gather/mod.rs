//! Collecting a column's cells as they stream past, in little memory.
//!
//! Cells are coded by their spelling, so that types are worked out on the distinct spellings alone.
//! A column with very many numbers or dates is [`Parsed`] as it comes, and keeps values instead.

mod evidence;
mod labels;
mod numbers;
mod profile;
mod spellings;
#[cfg(feature = "arrow")]
mod typed;
mod values;
mod zones;

use mofn_core::Codes;

pub(crate) use evidence::Evidence;
pub(crate) use labels::{Known, Labels, case_clashes};
pub(crate) use profile::Profile;
pub(crate) use values::Style;
pub(crate) use zones::Zones;

use crate::block::{Block, Cell};
use crate::cell::number::{self, Plain};
use crate::cell::{self, Convention, Meaning, Scale};
use crate::{Error, Place, limits};
use numbers::Numbers;
use spellings::Spellings;

/// A column with this many distinct numbers or dates is never guessed to be nominal, so its
/// spellings can be forgotten. Beyond it, parsing a cell is also quicker than looking it up.
const MANY_VALUES: usize = 1024;
/// In a very wide table, a column of nothing but numbers is parsed from this many. A spelling takes
/// twenty times the memory of a number, and such a table may be too short ever to have more.
const MANY_VALUES_IF_WIDE: usize = 64;
/// With this many distinct words among many numbers, a column holds codes and not measurements.
const MANY_WORDS: usize = 256;

/// What is known of a column before its cells are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Expect {
    Anything,
    Labels,
    On(Scale),
    /// The values of a model's attribute, in a known style.
    Styled(Scale, Style),
    /// The values of a model's attribute, kept by spelling so that each is read only once.
    FewValues,
}

/// What is known of a whole file's spellings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    /// The way that the caller gave, for each scale.
    pub(crate) ways: [Option<Convention>; 3],
    /// Whether `1.234` can be taken for a decimal before the other columns have been seen.
    pub(crate) trusts_points: bool,
    /// Whether semicolons part the cells, as they do where a comma is the decimal mark.
    pub(crate) semicolons: bool,
    /// Whether one column's decimal mark says anything of another's. Typed cells have no style.
    pub(crate) one_style: bool,
    pub(crate) missing: Vec<String>,
    /// Whether the table has so many columns that their spellings must be forgotten early.
    pub(crate) wide: bool,
}

/// The values of a column. Only cells that cannot be read yet keep their spellings.
#[derive(Debug)]
struct Parsed {
    scale: Scale,
    /// `None` while only cells that read alike both ways are taken.
    style: Option<Style>,
    numbers: Numbers,
    /// The row and code of each cell that was not taken.
    others: Vec<(u32, u32)>,
    /// Whether a number had its thousands grouped, a percent sign, or a leading zero.
    grouped: bool,
    percent: bool,
    padded: bool,
    /// The one currency of the numbers that were taken.
    currency: Option<char>,
    /// The zones of the dates that were taken, which all have one or all have none.
    zones: Option<Zones>,
}

/// One column's cells so far.
#[derive(Debug)]
pub(crate) struct ColumnBuilder {
    expect: Expect,
    hints: Hints,
    spellings: Spellings,
    /// A code for each row, until cells are parsed as they come.
    codes: Codes,
    parsed: Option<Parsed>,
    /// Whether it turned out to hold too many different texts, and was given up.
    abandoned: bool,
    /// The number of spellings at which to look at them again.
    review_at: usize,
    /// Labels that are missing in this file, though no model is to remember them.
    absent: Vec<String>,
}

impl ColumnBuilder {
    pub(crate) fn new(expect: Expect, hints: Hints) -> Self {
        let parsed = match expect {
            Expect::Styled(scale, style) => {
                Some(Parsed::new(scale, Some(style), Numbers::Float(Vec::new())))
            }
            _ => None,
        };
        let review_at = match expect {
            Expect::Anything | Expect::On(_) if hints.wide => MANY_VALUES_IF_WIDE,
            Expect::Anything | Expect::On(_) => MANY_VALUES,
            _ => usize::MAX,
        };
        let (spellings, codes, absent) = Default::default();
        Self { expect, hints, spellings, codes, parsed, abandoned: false, review_at, absent }
    }

    /// Adds cells of text, which `block` can place.
    #[inline(always)]
    pub(crate) fn add_text<'a>(
        &mut self,
        cells: impl ExactSizeIterator<Item = Cell<'a>>,
        quoted: bool,
        block: &dyn Block,
    ) -> Result<(), Error> {
        self.spellings.quoted = quoted;
        if let Some(parsed) = &mut self.parsed {
            parsed.numbers.reserve(cells.len());
        }
        let mut cells = cells.enumerate();
        while !self.abandoned {
            // Each loop runs until a cell that has no code, so that the usual cell costs little.
            let spellings = &self.spellings;
            let new = match (&mut self.parsed, &mut self.codes) {
                (Some(parsed), _) => parsed.take_all(&mut cells, spellings, &self.hints),
                (None, Codes::U8(codes)) => {
                    code_all(&mut cells, spellings, codes, |code| code as u8)
                }
                (None, Codes::U16(codes)) => {
                    code_all(&mut cells, spellings, codes, |code| code as u16)
                }
                (None, Codes::U32(codes)) => code_all(&mut cells, spellings, codes, |code| code),
            };
            let Some((row, cell)) = new else { break };
            self.add_new(cell, block.place(row))?;
        }
        Ok(())
    }

    fn add_new(&mut self, cell: Cell<'_>, place: Place) -> Result<(), Error> {
        Error::check_limit("the length of a cell in bytes", cell.len, limits::CELL_BYTES)
            .map_err(|e| e.at(place))?;
        let code = self.spellings.add(cell, place);
        match &mut self.parsed {
            Some(parsed) => parsed.put_off(code),
            None => self.codes.push(code),
        }
        if self.spellings.len() >= self.review_at {
            self.review();
            self.review_at = (self.spellings.len() * 5 / 4).max(MANY_VALUES);
        }
        Ok(())
    }

    /// Gives up a column of identifiers or free text, and starts to parse one of many values.
    fn review(&mut self) {
        // Most columns of text can be passed over without reading every spelling.
        let digits = (0..self.spellings.len())
            .filter(|&code| self.spellings.raw(code).iter().any(u8::is_ascii_digit));
        let early = self.spellings.len() < MANY_VALUES;
        if !early && self.spellings.len() <= limits::CATEGORIES && digits.count() < MANY_VALUES {
            return;
        }
        let profile = self.profile();
        if self.expect == Expect::Anything && profile.is_unusable() {
            *self = Self { abandoned: true, ..Self::new(Expect::Labels, Hints::default()) };
            return;
        }
        let plain = |scale| scale == Scale::Number && profile.words() == 0 && !profile.padded;
        let ready = |&scale: &Scale| if early { plain(scale) } else { profile.has_many_values() };
        let Some(scale) = profile.scale().filter(ready) else { return };
        let evidence = profile.evidence(scale);
        let trusted = (self.hints.trusts_points || self.spellings.len() > limits::CATEGORIES)
            && !evidence.may_group_with_points(false);
        let point = (scale == Scale::Number && trusted && evidence.has_points())
            .then_some(Convention::First);
        let style = self.hints.ways[scale as usize].or(evidence.only()).or(point).map(Style::sure);
        match &mut self.parsed {
            Some(parsed) => parsed.style = parsed.style.or(style),
            None => self.start_parsing(Parsed::new(scale, style, Numbers::compact()), &profile),
        }
    }

    fn start_parsing(&mut self, mut parsed: Parsed, profile: &Profile) {
        let quoted = self.spellings.quoted;
        let (old, codes) = (std::mem::take(&mut self.spellings), std::mem::take(&mut self.codes));
        self.spellings.quoted = quoted;
        let mut fate = |code| {
            let value = parsed.value(&old.text(code), profile.meanings[code]);
            value.ok_or_else(|| self.spellings.add(Cell::new(old.raw(code)), old.place(code)))
        };
        let fates: Vec<Result<f64, u32>> = (0..old.len()).map(&mut fate).collect();
        for row in 0..codes.len() {
            match fates[codes.get(row)] {
                Ok(value) => parsed.numbers.push(value),
                Err(code) => parsed.put_off(code),
            }
        }
        self.parsed = Some(parsed);
    }

    /// What its spellings mean.
    pub(crate) fn profile(&self) -> Profile {
        Profile::new(self)
    }

    /// The text of a spelling.
    pub(crate) fn text(&self, code: usize) -> std::borrow::Cow<'_, str> {
        self.spellings.text(code)
    }

    /// The text of every spelling.
    pub(crate) fn texts(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        (0..self.spellings.len()).map(|code| self.text(code))
    }

    /// Makes the labels `words` missing.
    pub(crate) fn treat_as_missing(&mut self, words: Vec<String>) {
        self.absent = words;
    }

    /// Where a spelling was first seen.
    pub(crate) fn place(&self, code: usize) -> Place {
        self.spellings.place(code)
    }

    /// The error for the first cell with a spelling.
    pub(crate) fn error(&self, code: usize, problem: impl Into<mofn_core::Message>) -> Error {
        Error::cell(self.place(code), &self.text(code), problem)
    }

    /// How many rows have each spelling. Cells that were parsed as they came do not count.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.spellings.len()];
        (0..self.codes.len()).for_each(|row| counts[self.codes.get(row)] += 1);
        self.parsed
            .iter()
            .flat_map(|parsed| &parsed.others)
            .for_each(|&(_, code)| counts[code as usize] += 1);
        counts
    }
}

#[inline(always)]
fn code_all<'a, T>(
    cells: &mut impl Iterator<Item = (usize, Cell<'a>)>,
    spellings: &Spellings,
    codes: &mut Vec<T>,
    narrow: impl Fn(u32) -> T,
) -> Option<(usize, Cell<'a>)> {
    // As a local, the vector's length can stay in a register.
    let mut local = std::mem::take(codes);
    let new = cells
        .find(|&(_, cell)| spellings.find(cell).map(|code| local.push(narrow(code))).is_none());
    *codes = local;
    new
}

impl Parsed {
    fn new(scale: Scale, style: Option<Style>, numbers: Numbers) -> Self {
        Self {
            scale,
            style,
            numbers,
            others: Vec::new(),
            grouped: false,
            percent: false,
            padded: false,
            currency: None,
            zones: None,
        }
    }

    /// Takes cells up to the first that it can neither read nor find a code for.
    #[inline(always)]
    fn take_all<'a>(
        &mut self,
        cells: &mut impl Iterator<Item = (usize, Cell<'a>)>,
        spellings: &Spellings,
        hints: &Hints,
    ) -> Option<(usize, Cell<'a>)> {
        // 0xff is in no UTF-8 text, so it admits whole numbers only.
        let mark = self
            .style
            .filter(|style| !style.wary)
            .map_or(0xff, |style| if style.way == Convention::First { b'.' } else { b',' });
        cells.find(|&(_, cell)| {
            let bytes = match cell.bytes() {
                [b'"', inner @ .., b'"'] if spellings.quoted => inner,
                [b' ', rest @ ..] => rest,
                bytes => bytes,
            };
            match Plain::read(bytes, mark).filter(|_| self.scale == Scale::Number) {
                Some(plain) => {
                    self.padded |= number::is_padded(bytes);
                    self.numbers.push_plain(plain);
                    false
                }
                None if bytes.is_empty() => {
                    self.numbers.push(f64::NAN);
                    false
                }
                None => !self.take_unusual(cell, bytes, mark, spellings, hints),
            }
        })
    }

    fn take_unusual(
        &mut self,
        cell: Cell<'_>,
        bytes: &[u8],
        mark: u8,
        spellings: &Spellings,
        hints: &Hints,
    ) -> bool {
        let long = || (mark == b'.').then(|| fast_float2::parse(bytes).ok())?;
        let number = (self.scale == Scale::Number).then(|| cell::stored(bytes).or_else(long));
        let value = number.flatten().filter(|number: &f64| number.is_finite()).or_else(|| {
            let text = cell::clean(cell.bytes(), spellings.quoted);
            self.value(&text, Meaning::of(&text, &hints.missing))
        });
        match value {
            Some(value) => self.numbers.push(value),
            None => return spellings.find(cell).map(|code| self.put_off(code)).is_some(),
        }
        true
    }

    /// The value of a cell, if it can be told by now.
    fn value(&mut self, text: &str, meaning: Meaning) -> Option<f64> {
        let value = match meaning {
            Meaning::Missing => return Some(f64::NAN),
            // The century of a short year depends on the whole column.
            Meaning::On(scale, value) if scale == self.scale && !value.short_year => value,
            _ => return None,
        };
        let (currency, zone) = (number::currency(text), Zones::of(value.zone));
        self.currency = self.currency.or(currency);
        let zones = self.zones.get_or_insert(zone);
        if zones.are_given() != zone.are_given()
            || currency.is_some_and(|c| self.currency != Some(c))
        {
            return None;
        }
        *zones = zones.and(zone);
        self.padded |= number::is_padded(text.as_bytes());
        self.percent |= text.contains('%');
        let Some(style) = self.style else {
            return value.first.filter(|_| value.first == value.second);
        };
        self.grouped |= value.first != value.second && style.way.groups(text);
        style.read(self.scale, value)
    }

    fn put_off(&mut self, code: u32) {
        self.others.push((self.numbers.len() as u32, code));
        self.numbers.push(f64::NAN);
    }
}
