//! Weka's attribute-relation file format, dense and sparse.

mod pattern;
mod tokens;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use mofn_core::Nearest;

use super::{CHUNK_BYTES, Chunk, Text, last_line_end, lines};
use crate::block::{Block, Declared, Grid, Opened, Part, Reader};
use crate::cell::{Scale, date};
use crate::error::{counted, quote};
use crate::{Error, Place, header, limits};
use pattern::Pattern;
use tokens::{Token, Tokens};

/// About the most cells in a part. A few bytes of sparse rows can stand for many.
const PART_CELLS: usize = 1 << 20;

/// Whether `text` starts with an ARFF declaration, after any comments.
pub(super) fn is_arff(text: &[u8]) -> bool {
    let mut lines =
        text.split(|&byte| byte == b'\n' || byte == b'\r').map(<[u8]>::trim_ascii_start);
    let Some(first) = lines.find(|line| !line.is_empty() && line[0] != b'%') else { return false };
    let word = first.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    word.eq_ignore_ascii_case(b"@relation") || word.eq_ignore_ascii_case(b"@attribute")
}

/// The words of a line of a chunk that has been checked as UTF-8.
fn tokens(line: &[u8]) -> Tokens<'_> {
    Tokens(str::from_utf8(line).unwrap_or_default())
}

enum Kind {
    Numeric,
    /// With its first value, once that is known.
    String(String),
    Nominal(Vec<String>, HashSet<String>),
    Date(Pattern),
}

struct Attribute {
    name: String,
    kind: Kind,
}

pub(super) fn open(mut text: Text) -> Result<Opened, Error> {
    let mut attributes = Vec::new();
    loop {
        let length = text.whole(CHUNK_BYTES, last_line_end)?;
        if length == 0 {
            return Err(Error::malformed("the ARFF header has no @data line"));
        }
        let is_data = |line: &[u8]| matches!(tokens(line).next(), Ok(Some(Token::Word(w))) if w.eq_ignore_ascii_case("@data"));
        let (mut used, mut found) = (0, false);
        for line in lines(&text.buffer[..length]) {
            used += line.len();
            found = is_data(line);
            if found {
                break;
            }
        }
        let chunk = text.take(used);
        chunk.as_str()?;
        for (number, line) in (chunk.line..).zip(lines(&chunk.bytes)) {
            attributes
                .extend(declaration(tokens(line)).map_err(|error| error.at(Place::Line(number)))?);
            Error::check_limit("the number of columns", attributes.len(), limits::COLUMNS)?;
        }
        if found {
            break;
        }
    }
    if attributes.is_empty() {
        return Err(Error::malformed("the ARFF header declares no attribute"));
    }
    let mut fields = header::fields(attributes.iter().map(|attribute| attribute.name.clone()))?;
    for (field, attribute) in fields.iter_mut().zip(&attributes) {
        field.declared = match &attribute.kind {
            Kind::Numeric => Declared::On(Scale::Number),
            Kind::Date(_) => Declared::On(Scale::Date),
            Kind::String(_) => Declared::Strings,
            Kind::Nominal(labels, _) => Declared::Nominal(labels.clone()),
        };
    }
    find_first_strings(&mut attributes, &mut text)?;
    Ok(Opened::new(
        fields,
        Arff { text, attributes: attributes.into(), pending: Vec::new(), expanded: 0 },
    ))
}

/// Looks ahead for each string attribute's first value, which Weka numbers 0.
fn find_first_strings(attributes: &mut [Attribute], text: &mut Text) -> Result<(), Error> {
    let mut unknown: Vec<usize> = (0..attributes.len())
        .filter(|&place| matches!(attributes[place].kind, Kind::String(_)))
        .collect();
    let length = text.whole(CHUNK_BYTES, last_line_end)?;
    for line in lines(&text.buffer[..length]).take(PART_CELLS.div_ceil(attributes.len())) {
        if unknown.is_empty() {
            break;
        }
        let mut cells = Vec::new();
        // A fault is reported when the line is read for its cells.
        _ = instance(attributes, tokens(line), Place::Line(0), &mut cells);
        let first = |&place: &usize| {
            cells.get(place).filter(|cell| !cell.is_empty()).map(|cell| (place, cell.to_string()))
        };
        for (place, first) in unknown.iter().filter_map(first).collect::<Vec<_>>() {
            attributes[place].kind = Kind::String(first);
        }
        unknown.retain(|&place| attributes[place].zero().is_empty());
    }
    Ok(())
}

/// The attribute that a line of the header declares, if any.
fn declaration(mut tokens: Tokens<'_>) -> Result<Option<Attribute>, Error> {
    let Some(keyword) = tokens.next()? else { return Ok(None) };
    match keyword.text().unwrap_or_default().to_ascii_lowercase().as_str() {
        "@relation" | "@data" => return Ok(None),
        "@attribute" => {}
        other => {
            return Err(Error::malformed(format!(
                "expected @attribute or @data, and found {}",
                quote(other)
            )));
        }
    }
    let name = tokens.text("the attribute's name")?.into_owned();
    let kind = kind(tokens).map_err(|error| error.in_column(&name))?;
    Ok(Some(Attribute { name, kind }))
}

/// An attribute's type. What may follow it, a range or a weight, says nothing about its cells.
fn kind(mut tokens: Tokens<'_>) -> Result<Kind, Error> {
    let word = match tokens.next()? {
        Some(Token::Open) => return labels(tokens),
        token => token.and_then(Token::text).unwrap_or_default(),
    };
    match word.to_ascii_lowercase().as_str() {
        "numeric" | "real" | "integer" => Ok(Kind::Numeric),
        "string" => Ok(Kind::String(String::new())),
        "date" => {
            Pattern::new(&tokens.next()?.and_then(Token::text).unwrap_or(pattern::ISO.into()))
                .map(Kind::Date)
        }
        "relational" => Err(Error::malformed(
            "it is a relational attribute, whose cells are tables, and mofn reads only flat tables",
        )),
        _ => Err(Error::malformed(format!(
            "{} is not an ARFF type: numeric, string, date or {{labels}}",
            quote(&word)
        ))),
    }
}

fn labels(mut tokens: Tokens<'_>) -> Result<Kind, Error> {
    let (mut labels, mut set) = (Vec::new(), HashSet::default());
    loop {
        let label = match tokens.next()? {
            Some(Token::Close) => return Ok(Kind::Nominal(labels, set)),
            token => token
                .and_then(Token::text)
                .ok_or_else(|| Error::malformed("its list of labels has no closing }"))?,
        };
        if !set.insert(label.to_string()) {
            return Err(Error::malformed(format!("it declares the label {} twice", quote(&label))));
        }
        labels.push(label.into_owned());
    }
}

impl Attribute {
    /// The text of a value, with a date in ISO 8601 and a missing value blank.
    fn cell<'a>(&self, token: Token<'a>, place: Place) -> Result<Cow<'a, str>, Error> {
        if token == Token::Word("?") {
            return Ok("".into());
        }
        let text = token.text().unwrap_or_default();
        let problem = match &self.kind {
            Kind::Nominal(labels, set) if !set.contains(text.as_ref()) => {
                format!(
                    "is not a declared label{}",
                    Nearest::among(&text, labels.iter().map(String::as_str))
                )
            }
            Kind::Numeric if fast_float2::parse::<f64, _>(text.as_bytes()).is_err() => {
                "is not a number".to_owned()
            }
            Kind::Date(pattern) => match pattern.read(&text) {
                Some(seconds) => return Ok(date::write(seconds).into()),
                None => format!("does not fit the date pattern {}", quote(&pattern.text)),
            },
            _ => return Ok(text),
        };
        Err(Error::cell(place, &text, problem).in_column(&self.name))
    }

    /// The value that a sparse row leaves out: zero, which stands for the first label or string.
    fn zero(&self) -> &str {
        match &self.kind {
            Kind::Numeric => "0",
            Kind::Date(_) => "1970-01-01",
            Kind::Nominal(labels, _) => labels.first().map_or("", String::as_str),
            Kind::String(first) => first,
        }
    }
}

struct Arff {
    text: Text,
    attributes: Arc<[Attribute]>,
    /// Chunks that have been cut and not yet handed over, last first.
    pending: Vec<Chunk>,
    /// How many cells the sparse rows so far stand for.
    expanded: usize,
}

impl Reader for Arff {
    fn prepare(&mut self, _: &[usize], _: bool) {}

    fn notes(&self) -> Vec<String> {
        self.text.bytes.notes()
    }

    fn next(&mut self) -> Result<Option<Part>, Error> {
        if self.pending.is_empty() {
            let width = self.attributes.len();
            // Reading well ahead in a wide file finds too large an expansion before any is made.
            let length = self.text.whole(super::chunk_bytes(width), last_line_end)?;
            let Chunk { bytes, line } = self.text.take(length);
            let lines: Vec<&[u8]> = lines(&bytes).collect();
            self.expanded += width
                * lines.iter().filter(|line| line.trim_ascii_start().starts_with(b"{")).count();
            Error::check_limit(
                "the number of cells that its sparse rows stand for",
                self.expanded,
                limits::EXPANDED_CELLS,
            )?;
            let rows = PART_CELLS.div_ceil(width);
            let cut = |(index, lines): (usize, &[&[u8]])| Chunk {
                bytes: lines.concat(),
                line: line + index * rows,
            };
            self.pending = lines.chunks(rows).enumerate().map(cut).rev().collect();
        }
        let attributes = self.attributes.clone();
        Ok(self.pending.pop().map(|chunk| -> Part {
            Box::new(move || Ok(Box::new(grid(&attributes, &chunk)?) as Box<dyn Block>))
        }))
    }
}

fn grid(attributes: &[Attribute], chunk: &Chunk) -> Result<Grid, Error> {
    chunk.as_str()?;
    let (mut grid, mut cells) = (Grid { width: attributes.len(), ..Grid::default() }, Vec::new());
    for (number, line) in (chunk.line..).zip(lines(&chunk.bytes)) {
        let place = Place::Line(number);
        if let Some(weight) = instance(attributes, tokens(line), place, &mut cells)
            .map_err(|error| error.at(place))?
        {
            grid.push_row(place, cells.iter().map(|cell| cell.as_bytes()))?;
            grid.weights.push(weight);
        }
    }
    Ok(grid)
}

/// Reads a line into `cells`, and gives its weight; `None` if it holds no instance.
fn instance<'a>(
    attributes: &'a [Attribute],
    mut tokens: Tokens<'a>,
    place: Place,
    cells: &mut Vec<Cow<'a, str>>,
) -> Result<Option<f64>, Error> {
    cells.clear();
    let Some(first) = tokens.next()? else { return Ok(None) };
    let width = attributes.len();
    let mut next = Some(first);
    if next == Some(Token::Open) {
        while let Some(index) =
            tokens.next()?.ok_or_else(|| Error::malformed("a sparse row has no closing }"))?.text()
        {
            let fits = |index: &usize| (cells.len()..width).contains(index);
            let index = index.parse().ok().filter(fits).ok_or_else(|| {
                Error::malformed(format!(
                    "{} is out of place: a sparse row's indices must rise, from 0 to {}",
                    quote(&index),
                    width - 1
                ))
            })?;
            cells.extend(
                attributes[cells.len()..index].iter().map(|attribute| attribute.zero().into()),
            );
            let value = tokens.next()?.filter(|token| !matches!(token, Token::Open | Token::Close));
            cells.push(attributes[index].cell(
                value.ok_or_else(|| Error::malformed(format!("index {index} has no value")))?,
                place,
            )?);
        }
        cells.extend(attributes[cells.len()..].iter().map(|attribute| attribute.zero().into()));
        next = tokens.next()?;
    }
    let mut extra = 0;
    while let Some(token) = next.take_if(|token| matches!(token, Token::Word(_) | Token::Quoted(_)))
    {
        match attributes.get(cells.len()) {
            Some(attribute) => cells.push(attribute.cell(token, place)?),
            None => extra += 1,
        }
        next = tokens.next()?;
    }
    if cells.len() + extra != width {
        let (values, width) = (counted(cells.len() + extra, "value"), counted(width, "attribute"));
        return Err(Error::malformed(format!(
            "this row has {values}, but the header declares {width}"
        )));
    }
    if next.is_none() {
        return Ok(Some(1.0));
    }
    let weight = tokens
        .text("the weight after {")?
        .parse()
        .ok()
        .filter(|weight| (0.0..f64::INFINITY).contains(weight));
    let closed = next == Some(Token::Open)
        && tokens.next()? == Some(Token::Close)
        && tokens.next()?.is_none();
    weight.filter(|_| closed).map(Some).ok_or_else(|| {
        Error::malformed("a row may end only with a weight of 0 or more, as in {2.5}")
    })
}
