//! Working out the type of one column.

use foldhash::HashSet;
use mofn_core::{Attribute, Column, Domain, Reading};

use super::roles::{Given, Role, Wish};
use crate::block::{Declared, Field};
use crate::cell::{Meaning, Scale, Way, number};
use crate::error::{list, quote};
use crate::gather::{Census, Expect, Gatherer, Hints, Known, Labels, Proofs, Style, case_clashes};
use crate::{Error, Fault};

/// Up to this many distinct values may be the levels of a scale, or codes, among other categories.
const FEW_VALUES: usize = 32;
/// With fewer distinct values than this, one word among them is as likely a category as a slip.
const SEVERAL_VALUES: usize = 6;
/// Words are strays only where there are this many times as many distinct values.
const VALUES_PER_STRAY: usize = 2;
/// Below this many rows, it takes a telling name to make an identifier of distinct cells.
const ROWS_TO_JUDGE: usize = 20;
/// The share of a text column's cells that must be distinct for it to be an identifier.
const IDENTIFYING: f64 = 0.9;
/// A target of numbers with more classes than this may be a measurement.
const MANY_CLASSES: usize = 20;
/// It is one, if its numbers are not whole or its classes have fewer rows than this on average.
const ROWS_PER_CLASS: usize = 5;
/// The last words of the names that identifiers have.
const IDENTIFIER_ENDS: &[&str] = &["id", "uuid", "key", "no", "nr"];
/// Their whole names. `index` and `number` end the names of measurements too.
const IDENTIFIER_NAMES: &[&str] =
    &["index", "idx", "row", "number", "rownumber", "rownames", "unnamed: 0", "__index_level_0__"];

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unused {
    Empty,
    Constant,
    Identifier,
    RowNumber,
    /// Its type is a list or the like.
    Nested,
}

/// What became of a column.
pub(super) enum Outcome {
    Kept(Attribute, Column),
    LeftOut(Unused),
}

/// What the whole table says about any one column.
pub(super) struct Context<'a> {
    pub(super) hints: &'a Hints,
    /// The ways that its columns prove, for numbers and for dates.
    pub(super) proofs: [Proofs; 2],
    pub(super) rows: usize,
    pub(super) inputs: usize,
    /// Whether a row may stand for many.
    pub(super) aggregated: bool,
}

/// One column on its way to a type.
pub(super) struct Inference<'a> {
    pub(super) field: &'a Field,
    pub(super) wish: &'a Wish,
    /// Whether it stands first, ahead of other inputs, where row numbers do.
    pub(super) leads: bool,
    pub(super) context: &'a Context<'a>,
    pub(super) notes: Vec<String>,
}

/// What to expect of a column before reading it.
pub(super) fn expect(field: &Field, wish: &Wish) -> Expect {
    match (wish.role, &wish.given, &field.declared) {
        (Role::Target | Role::Group, ..) | (_, Some(Given::Nominal | Given::Ordinal(_)), _) => {
            Expect::Labels
        }
        (Role::Weight | Role::Frequency, ..) | (_, Some(Given::Numeric), _) => {
            Expect::On(Scale::Number)
        }
        (_, _, Declared::On(scale)) => Expect::On(*scale),
        (_, _, Declared::Text) if !wish.any_case => Expect::Anything,
        _ => Expect::Labels,
    }
}

impl Inference<'_> {
    /// Types the column.
    pub(super) fn run(&mut self, cells: Gatherer, census: &Census) -> Result<Outcome, Error> {
        let scale = match expect(self.field, self.wish) {
            Expect::On(scale) => Some(scale),
            Expect::Anything if census.is_unusable() => {
                return Ok(Outcome::LeftOut(Unused::Identifier));
            }
            Expect::Anything => self.guess(&cells, census)?,
            _ => None,
        };
        let (domain, column, reading) = match scale {
            Some(scale) => self.values(cells, census, scale)?,
            None => self.labels(cells)?,
        };
        let attribute = Attribute { name: self.field.name.clone(), domain, reading };
        let judged = self.wish.role == Role::Input && self.wish.given.is_none();
        Ok(match self.unused(&attribute.domain, &column).filter(|_| judged) {
            Some(reason) => {
                self.notes.clear();
                Outcome::LeftOut(reason)
            }
            None => Outcome::Kept(attribute, column),
        })
    }

    fn note(&mut self, note: String) {
        self.notes.push(format!("column {} {note}", quote(&self.field.name)));
    }

    /// The scale of a column of text; `None` if it holds categories.
    fn guess(&mut self, cells: &Gatherer, census: &Census) -> Result<Option<Scale>, Error> {
        let (values, words) = (census.values(), census.words());
        let Some(scale) = census.scale().filter(|_| values >= VALUES_PER_STRAY * words) else {
            return self.check_units(cells, census).map(|()| None);
        };
        let Some(stray) = census.strays(scale).next() else {
            return Ok(Some(scale).filter(|_| !self.is_coded(cells, census, scale)));
        };
        let kind = if scale == Scale::Number { "number" } else { "date" };
        let lone = words == 1 && cells.counts()[stray] == 1;
        if values > FEW_VALUES || (lone && values >= SEVERAL_VALUES) {
            let fix =
                "correct it, name it in --missing, or pass the column to --nominal or --ignore";
            return Err(
                cells.error(stray, format!("is not a {kind}, as most of the column is; {fix}"))
            );
        }
        let (text, place) = (quote(&cells.text(stray)), cells.place(stray));
        self.note(format!("is read as categories, since {text} on {place} is not a {kind}"));
        Ok(None)
    }

    /// Whether numbers are categories after all: `007` beside `7`, or a few beside `none`.
    fn is_coded(&mut self, cells: &Gatherer, census: &Census, scale: Scale) -> bool {
        // Where `none` is one level of a few, calling it missing would lose it. `None` is Python's null.
        if census.values() < SEVERAL_VALUES
            && (0..census.meanings.len()).any(|code| cells.text(code) == "none")
        {
            return true;
        }
        if scale != Scale::Number || !census.padded {
            return false;
        }
        let spelled: HashSet<_> = census.on(scale).map(|(code, _)| cells.text(code)).collect();
        let twin = |text: &&std::borrow::Cow<'_, str>| {
            number::is_padded(text.as_bytes()) && spelled.contains(text.trim_start_matches('0'))
        };
        match spelled.iter().filter(twin).min().filter(|_| !census.has_many_values()) {
            Some(text) => {
                let (text, twin) = (quote(text), quote(text.trim_start_matches('0')));
                self.note(format!("is read as codes, since it has both {text} and {twin}; --numeric makes them one number"));
                true
            }
            None => {
                self.note("has leading zeros and is read as numbers; if they are codes, pass it to --nominal".to_owned());
                false
            }
        }
    }

    /// Refuses measurements such as `12 kg`, which would pass for many categories.
    fn check_units(&mut self, cells: &Gatherer, census: &Census) -> Result<(), Error> {
        let mut words =
            (0..census.meanings.len()).filter(|&code| census.meanings[code] == Meaning::Word);
        let Some((first, text)) = words.next().map(|code| (code, cells.text(code))) else {
            return Ok(());
        };
        let Some(unit) = number::unit(&text) else { return Ok(()) };
        if census.words() < SEVERAL_VALUES
            || !words.all(|code| number::unit(&cells.text(code)) == Some(unit))
        {
            return Ok(());
        }
        if census.words() > FEW_VALUES / 2 {
            let fix = "remove the units, or pass the column to --nominal or --ignore";
            return Err(cells.error(
                first,
                format!("is a number with a unit, as is the rest of the column; {fix}"),
            ));
        }
        self.note(format!(
            "is read as categories, since its numbers have the unit {}",
            quote(unit)
        ));
        Ok(())
    }

    fn values(
        &mut self,
        cells: Gatherer,
        census: &Census,
        scale: Scale,
    ) -> Result<(Domain, Column, Reading), Error> {
        let Context { hints, proofs, .. } = self.context;
        let others =
            proofs[scale as usize].only().filter(|_| hints.one_style || scale == Scale::Date);
        let known = hints.ways[scale as usize].or(census.proofs(scale).most()).or(others);
        // Those who write decimal commas do not put commas between cells too.
        let commas = scale == Scale::Number && hints.trusts_points;
        let style = Style { way: known.unwrap_or(Way::First), sure: known.is_some() || commas };
        if known.is_none()
            && commas
            && let Some((code, _)) =
                census.on(scale).find(|&(code, _)| cells.text(code).contains(','))
        {
            let text = quote(&cells.text(code));
            self.note(format!(
                "has {text}, read as thousands; if that is a fraction, pass --decimal comma"
            ));
        }
        let (column, reading) = cells.into_values(census, scale, style)?;
        Ok((if scale == Scale::Number { Domain::Numeric } else { Domain::Date }, column, reading))
    }

    fn labels(&mut self, cells: Gatherer) -> Result<(Domain, Column, Reading), Error> {
        let declared = match (&self.wish.given, &self.field.declared) {
            (Some(Given::Ordinal(scale)), _) | (None, Declared::Ordinal(scale)) => {
                let reading = Reading {
                    missing: self.context.hints.missing.clone(),
                    ..Labels::reading(scale, self.wish.any_case)
                };
                let (Labels { labels, column, reading, .. }, _) =
                    Known::new(scale, &reading, true).read(cells)?;
                return Ok((Domain::Ordinal(labels), column, reading));
            }
            (_, Declared::Nominal(labels)) => &labels[..],
            _ => &[],
        };
        let Labels { labels, column, reading, lookalike } =
            cells.into_labels(declared, self.wish.any_case);
        if let Some([text, label]) = lookalike {
            let (text, label) = (quote(&text), quote(&label));
            self.note(format!("reads {text} as {label}, which looks the same"));
        }
        if self.wish.role == Role::Target {
            self.check_classes(&labels)?;
        }
        if let Some(clash) = case_clashes(labels.iter().map(String::as_str))
            .first()
            .filter(|_| self.wish.role != Role::Group)
        {
            self.note(format!(
                "keeps {} apart; if letter case does not matter, pass it to --any-case",
                list(clash)
            ));
        }
        Ok((Domain::Nominal(labels), column, reading))
    }

    /// Refuses a target that is a measurement, unless it is said to be nominal.
    fn check_classes(&self, labels: &[String]) -> Result<(), Error> {
        let said = self.wish.given.is_some() || matches!(self.field.declared, Declared::Nominal(_));
        if said || labels.len() <= MANY_CLASSES {
            return Ok(());
        }
        let numbers: Vec<f64> = labels
            .iter()
            .filter_map(|l| number::read(l).and_then(|v| v.first.or(v.second)))
            .collect();
        let thin = !self.context.aggregated && self.context.rows < ROWS_PER_CLASS * labels.len();
        let measured = thin
            || numbers.len() > mofn_core::limits::CLASSES
            || numbers.iter().any(|n| n.fract() != 0.0);
        if numbers.len() > MANY_CLASSES && measured {
            return Err(Fault::Cell(format!(
                "the target has {} different numbers, but mofn is a classifier: it predicts classes, not \
                 quantities. Group the numbers into bands, choose another --target, or pass it to --nominal",
                numbers.len()
            ))
            .into());
        }
        Ok(())
    }

    fn unused(&self, domain: &Domain, column: &Column) -> Option<Unused> {
        let rows = self.context.rows;
        let first = column.get(0);
        if column.iter().all(|cell| cell.to_bits() == first.to_bits()) {
            return Some(if first.is_nan() { Unused::Empty } else { Unused::Constant });
        }
        let named = (self.field.unnamed && self.leads) || is_identifier_name(&self.field.name);
        // A table of counts by one column has a row for each of its values.
        let tabulated = self.context.aggregated && self.context.inputs == 1;
        let judged = !tabulated && rows >= ROWS_TO_JUDGE;
        match domain {
            Domain::Nominal(labels)
                if matches!(self.field.declared, Declared::Text | Declared::Strings) =>
            {
                let distinct = labels.len() as f64 >= IDENTIFYING * rows as f64;
                (distinct && (judged || (named && labels.len() == rows)))
                    .then_some(Unused::Identifier)
            }
            Domain::Numeric if named || (judged && self.leads) => {
                let mut numbers = Vec::new();
                let whole = column
                    .iter()
                    .all(|cell| (cell.fract() == 0.0).then(|| numbers.push(cell as i64)).is_some());
                numbers.sort_unstable();
                let counts = matches!(numbers[..], [least @ (0 | 1), .., most] if (most - least) as usize + 1 == rows);
                (whole && (named || counts) && numbers.is_sorted_by(|a, b| a < b))
                    .then_some(Unused::RowNumber)
            }
            _ => None,
        }
    }
}

/// Whether a name is like `id`, `customer_id`, `PassengerId`, `Row No.` or `Unnamed: 0`.
fn is_identifier_name(name: &str) -> bool {
    let last =
        name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or("id");
    IDENTIFIER_ENDS.iter().any(|word| word.eq_ignore_ascii_case(last))
        || IDENTIFIER_NAMES.iter().any(|word| word.eq_ignore_ascii_case(name))
        || ["Id", "ID"]
            .iter()
            .any(|end| last.strip_suffix(end).is_some_and(|s| s.ends_with(char::is_lowercase)))
}
