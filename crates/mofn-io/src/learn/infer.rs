//! Working out the type of one column.

use foldhash::HashSet;
use mofn_core::{Attribute, Column, Domain, Message, Reading};

use super::identifiers::{identifies, is_named};
use super::roles::{ColumnOptions, Given, Role};
use super::structure;
use crate::Error;
use crate::block::{Declared, Field};
use crate::cell::{Convention, Meaning, Scale, number};
use crate::error::{hinted, list, quote};
use crate::gather::{
    ColumnBuilder, Evidence, Expect, Hints, Known, Labels, Profile, Style, case_clashes,
};
use crate::percent::Percents;

/// Up to this many distinct values may be the levels of a scale, or codes, among other categories.
const FEW_VALUES: usize = 32;
/// With fewer distinct values than this, one word among them is as likely a category as a slip.
const SEVERAL_VALUES: usize = 6;
/// Words are strays only where there are this many times as many distinct values.
const VALUES_PER_STRAY: usize = 2;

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
    Kept(Box<Attribute>, Column),
    LeftOut(Unused),
}

/// What the whole table says about any one column.
pub(super) struct Context<'a> {
    pub(super) hints: &'a Hints,
    /// The ways that its columns prove, for each scale.
    pub(super) evidence: [Evidence; 3],
    pub(super) rows: usize,
    pub(super) inputs: usize,
    /// Whether a row may stand for many.
    pub(super) aggregated: bool,
    /// Whether the caller chose the target.
    pub(super) target_is_named: bool,
}

/// One column on its way to a type.
pub(super) struct Inference<'a> {
    pub(super) field: &'a Field,
    pub(super) options: &'a ColumnOptions,
    /// Whether it stands first, ahead of other inputs, where row numbers do.
    pub(super) leads: bool,
    pub(super) context: &'a Context<'a>,
    pub(super) notes: Vec<Message>,
}

/// What to expect of a column before reading it.
pub(super) fn expect(field: &Field, options: &ColumnOptions) -> Expect {
    match (options.role, &options.given, &field.declared) {
        (Role::Target | Role::Group, ..) | (_, Some(Given::Nominal | Given::Ordinal(_)), _) => {
            Expect::Labels
        }
        (Role::Weight | Role::Frequency, ..) | (_, Some(Given::Numeric), _) => {
            Expect::On(Scale::Number)
        }
        (_, Some(Given::Date), _) => Expect::On(Scale::Date),
        (_, Some(Given::Time), _) => Expect::On(Scale::Time),
        (_, _, Declared::On(scale)) => Expect::On(*scale),
        (_, _, Declared::Text) if !options.any_case => Expect::Anything,
        _ => Expect::Labels,
    }
}

impl Inference<'_> {
    /// Types the column.
    pub(super) fn run(
        &mut self,
        cells: ColumnBuilder,
        profile: &Profile,
    ) -> Result<Outcome, Error> {
        let scale = match expect(self.field, self.options) {
            Expect::On(scale) => Some(scale),
            Expect::Anything if profile.is_unusable() => {
                return Ok(Outcome::LeftOut(Unused::Identifier));
            }
            Expect::Anything => self.guess(&cells, profile)?,
            _ => None,
        };
        let (domain, column, reading) = match scale {
            Some(scale) => self.values(cells, profile, scale)?,
            None => self.labels(cells)?,
        };
        let mut attribute = Attribute { reading, ..Attribute::new(&self.field.name, domain) };
        let judged = self.options.role == Role::Input && self.options.given.is_none();
        self.options.give_structure(&mut attribute)?;
        let unused = self.unused(&attribute.domain, &column).filter(|_| judged);
        if let Domain::Nominal(labels) = &attribute.domain
            && judged
            && !is_named(&self.field.name)
        {
            // Sets and postcodes may all differ, and still have parts that rows share.
            let distinct = || structure::of_distinct_codes(labels).filter(|_| unused.is_some());
            attribute.reading.structure = structure::of_sets(labels).or_else(distinct);
        }
        Ok(match unused.filter(|_| attribute.reading.structure.is_none()) {
            Some(reason) => {
                self.notes.clear();
                Outcome::LeftOut(reason)
            }
            None => Outcome::Kept(attribute.into(), column),
        })
    }

    pub(super) fn note(&mut self, note: impl Into<Message>) {
        self.notes.push(Message::from(format!("column {} ", quote(&self.field.name))) + note);
    }

    /// The scale of a column of text; `None` if it holds categories.
    fn guess(&mut self, cells: &ColumnBuilder, profile: &Profile) -> Result<Option<Scale>, Error> {
        let (values, words) = (profile.values(), profile.words());
        let Some(scale) = profile.scale().filter(|_| values >= VALUES_PER_STRAY * words) else {
            return self.check_units(cells, profile).map(|()| None);
        };
        let Some(stray) = profile.strays(scale).next() else {
            return Ok(Some(scale).filter(|_| !self.is_coded(cells, profile, scale)));
        };
        let kind = scale.noun();
        // A score of `45:30` or the season `2012-13` shows that its like are no times or months.
        let shape = |code| cells.text(code).replace(|c: char| c.is_ascii_digit(), "");
        let is_alike = |code| shape(code) == shape(stray);
        let other_kind = scale != Scale::Number
            && shape(stray).len() == 1
            && profile.on(scale).any(|(code, _)| is_alike(code));
        let lone = words == 1 && cells.counts()[stray] == 1;
        if !other_kind && (values > FEW_VALUES || (lone && values >= SEVERAL_VALUES)) {
            let fix = hinted(
                "correct it, name it in {missing}, or pass the column to {nominal} or {ignore}",
            );
            return Err(cells.error(
                stray,
                Message::from(format!("is not a {kind}, as most of the column is; ")) + fix,
            ));
        }
        let (text, place) = (quote(&cells.text(stray)), cells.place(stray));
        self.note(format!("is read as categories, since {text} on {place} is not a {kind}"));
        Ok(None)
    }

    /// Whether numbers are categories after all: `007` beside `7`, or a few beside `none`.
    fn is_coded(&mut self, cells: &ColumnBuilder, profile: &Profile, scale: Scale) -> bool {
        // Where `none` is one level of a few, calling it missing would lose it. `None` is Python's null.
        if profile.values() < SEVERAL_VALUES
            && (0..profile.meanings.len()).any(|code| cells.text(code) == "none")
        {
            return true;
        }
        // A few numbers that are all like `(1)` are the items of a list, and not debits.
        if profile.values() <= FEW_VALUES
            && profile.on(scale).all(|(code, value)| {
                cells.text(code).starts_with('(')
                    && value.first.is_some_and(|n| n >= -(FEW_VALUES as f64))
            })
        {
            return true;
        }
        if scale != Scale::Number || !profile.padded {
            return false;
        }
        let spelled: HashSet<_> = profile.on(scale).map(|(code, _)| cells.text(code)).collect();
        let twin = |text: &&std::borrow::Cow<'_, str>| {
            number::is_padded(text.as_bytes()) && spelled.contains(text.trim_start_matches('0'))
        };
        match spelled.iter().filter(twin).min().filter(|_| !profile.has_many_values()) {
            Some(text) => {
                let (text, twin) = (quote(text), quote(text.trim_start_matches('0')));
                let found = format!("is read as codes, since it has both {text} and {twin}");
                self.note(Message::from(found) + hinted("; {numeric} makes them one number"));
                true
            }
            None => {
                self.note(hinted("has leading zeros and is read as numbers; if they are codes, pass it to {nominal}"));
                false
            }
        }
    }

    /// Refuses measurements such as `12 kg`, which would pass for many categories.
    fn check_units(&mut self, cells: &ColumnBuilder, profile: &Profile) -> Result<(), Error> {
        let mut words =
            (0..profile.meanings.len()).filter(|&code| profile.meanings[code] == Meaning::Word);
        let Some((first, text)) = words.next().map(|code| (code, cells.text(code))) else {
            return Ok(());
        };
        let Some(unit) = number::unit(&text) else { return Ok(()) };
        if profile.words() < SEVERAL_VALUES
            || !words.all(|code| number::unit(&cells.text(code)) == Some(unit))
        {
            return Ok(());
        }
        if profile.words() > FEW_VALUES / 2 {
            let fix = hinted("remove the units, or pass the column to {nominal} or {ignore}");
            return Err(cells.error(
                first,
                Message::from("is a number with a unit, as is the rest of the column; ") + fix,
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
        cells: ColumnBuilder,
        profile: &Profile,
        scale: Scale,
    ) -> Result<(Domain, Column, Reading), Error> {
        let (hints, evidence) = (self.options.hints(self.context.hints), &self.context.evidence);
        let others =
            evidence[scale as usize].only().filter(|_| hints.one_style || scale == Scale::Date);
        let own = profile.evidence(scale);
        let known = hints.ways[scale as usize].or(own.most()).or(others);
        // Those who write decimal commas do not put commas between cells too.
        let commas = scale == Scale::Number && hints.trusts_points;
        let wary = known.is_none() && own.may_group_with_points(hints.semicolons);
        let (way, sure) =
            (known.unwrap_or(Convention::First), known.is_some() || (commas && !wary));
        let style = Style { way, sure, wary, first_year: own.first_year() };
        if let Some((code, _)) = profile.on(scale).find(|(_, value)| value.short_year) {
            if own.years_are_in_doubt() {
                let problem = "has a two-digit year, and the column's years fill a century, so it could be in either; write them with four digits";
                return Err(cells.error(code, problem));
            }
            if let Some(first) = style.first_year {
                self.note(format!("has two-digit years, read as {first} to {}", first + 99));
            }
        }
        let mut percents = Percents::default();
        for (code, value) in profile.on(scale).filter(|_| scale == Scale::Number) {
            percents.add(cells.place(code), &cells.text(code), value.read(way).unwrap_or(0.0));
        }
        percents.check_alike()?;
        if known.is_none()
            && commas
            && let Some((code, _)) =
                profile.on(scale).find(|&(code, _)| cells.text(code).contains(','))
        {
            let text = quote(&cells.text(code));
            self.note(
                Message::from("has ")
                    + text
                    + hinted(", read as thousands; if that is a fraction, pass {decimal comma}"),
            );
        }
        let (column, reading) = cells.into_values(profile, scale, style)?;
        Ok((scale.domain(), column, reading))
    }

    fn labels(&mut self, mut cells: ColumnBuilder) -> Result<(Domain, Column, Reading), Error> {
        let declared = match (&self.options.given, &self.field.declared) {
            (Some(Given::Ordinal(scale)), _) | (None, Declared::Ordinal(scale)) => {
                let reading = Reading {
                    missing: self.options.hints(self.context.hints).missing,
                    ..Labels::reading(scale, self.options.any_case)
                };
                let (Labels { labels, column, reading, .. }, _) =
                    Known::new(scale, &reading, true).read(cells)?;
                return Ok((Domain::Ordinal(labels), column, reading));
            }
            (_, Declared::Nominal(labels)) => &labels[..],
            _ => &[],
        };
        if self.options.role == Role::Target {
            self.find_unlabelled(&mut cells);
        }
        let Labels { labels, column, reading, lookalike } =
            cells.into_labels(declared, self.options.any_case);
        if let Some([text, label]) = lookalike {
            let (text, label) = (quote(&text), quote(&label));
            self.note(format!("reads {text} as {label}, which looks the same"));
        }
        if self.options.role == Role::Target {
            self.check_classes(&labels)?;
        }
        if let Some(clash) = case_clashes(labels.iter().map(String::as_str))
            .first()
            .filter(|_| self.options.role != Role::Group)
        {
            self.note(
                Message::from("keeps ")
                    + list(clash)
                    + hinted(" apart; if letter case does not matter, pass it to {any-case}"),
            );
        }
        Ok((Domain::Nominal(labels), column, reading))
    }

    fn unused(&self, domain: &Domain, column: &Column) -> Option<Unused> {
        let first = column.get(0);
        if column.iter().all(|cell| cell.to_bits() == first.to_bits()) {
            return Some(if first.is_nan() { Unused::Empty } else { Unused::Constant });
        }
        // A table of counts by one column has a row for each of its values.
        let alone = self.context.inputs == 1;
        let tabulated = self.context.aggregated && alone;
        let reason = if domain.labels().is_some() { Unused::Identifier } else { Unused::RowNumber };
        (!tabulated && identifies(self.field, (domain, column), self.leads, alone))
            .then_some(reason)
    }
}
