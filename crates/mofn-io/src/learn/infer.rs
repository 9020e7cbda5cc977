//! Working out the type of one column.

use std::cell::LazyCell;

use foldhash::HashSet;
use mofn_core::{Attribute, Column, Domain, Message, Reading};

use super::identifiers::{identifies, is_named, is_numbered};
use super::roles::{ColumnOptions, Given, Role};
use super::structure;
use crate::Error;
use crate::block::{Declared, Field};
use crate::cell::{Convention, Meaning, Scale, number};
use crate::error::{hinted, list, quote};
use crate::gather::{
    ColumnBuilder, Evidence, Expect, Hints, Known, Labels, Profile, Style, Zones, case_clashes,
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
    /// Its cells are like `120/80`, and nearly all differ.
    Compound,
    /// Its type is a list or the like.
    Nested,
}

/// What became of a column.
pub(super) enum Outcome {
    Kept(Box<Attribute>, Column),
    LeftOut(Unused),
    /// Left out as an identifier, with its labels.
    Identifier(Labels),
}

/// What the whole table says about any one column.
pub(super) struct Context<'a> {
    pub(super) hints: &'a Hints,
    /// The ways that its columns prove, for each scale.
    pub(super) evidence: [Evidence; 3],
    /// The zones of all its dates, which are moved alike so that the time between them stays true.
    pub(super) zones: Zones,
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
            && !(unused.is_some() && is_numbered(&self.field.name))
        {
            // Sets and postcodes may all differ, and still have parts that rows share.
            let distinct = || structure::of_distinct_codes(labels).filter(|_| unused.is_some());
            attribute.reading.structure = structure::of_sets(labels).or_else(distinct);
        }
        Ok(match unused.filter(|_| attribute.reading.structure.is_none()) {
            Some(reason) => {
                self.notes.clear();
                match (reason, attribute) {
                    (
                        Unused::Identifier,
                        Attribute { domain: Domain::Nominal(labels), reading, .. },
                    ) => Outcome::Identifier(Labels { labels, column, reading, lookalike: None }),
                    _ => Outcome::LeftOut(reason),
                }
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
            return Ok((!self.is_coded(cells, profile, scale)).then_some(scale));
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
        let first_year = self.first_year(&cells, profile, own)?;
        let style =
            Style { way, sure, wary, first_year, utc_offset: self.utc_offset(profile.zones) };
        let (mut percents, mut currency) = (Percents::default(), profile.currency);
        for (code, value) in profile.on(scale).filter(|_| scale == Scale::Number) {
            let text = cells.text(code);
            percents.add(cells.place(code), &text, value.read(way).unwrap_or(0.0));
            if let Some(own) = number::currency(&text)
                && let Some(other) = currency.replace(own).filter(|&other| other != own)
            {
                let found = format!("is in {own}, but other cells are in {other}; ");
                let fix = hinted("convert them to one currency, or pass the column to {ignore}");
                return Err(cells.error(code, Message::from(found) + fix));
            }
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

    /// The earliest year that two digits stand for, as it is declared or as the column's `own` show.
    fn first_year(
        &mut self,
        cells: &ColumnBuilder,
        profile: &Profile,
        own: Evidence,
    ) -> Result<Option<u16>, Error> {
        let declared = self.options.declared.iter().find_map(|known| known.reading.first_year);
        let short = profile.on(Scale::Date).find(|(_, value)| value.short_year);
        let (None, Some((code, _)), Some((first, last, _))) = (declared, short, own.year_range())
        else {
            return Ok(declared);
        };
        if own.years_are_in_doubt() {
            let problem = "has a two-digit year, and the column could be read in either century; write four digits, \
                           or declare it in {knowledge} with its earliest year, as in `NAME: date, years-from-1920`";
            return Err(cells.error(code, hinted(problem)));
        }
        self.note(format!("has two-digit years, read as {first} to {last}"));
        Ok(own.first_year())
    }

    /// The offset to which dates with `zones` are moved, as it is declared or as the table shows.
    fn utc_offset(&mut self, zones: Zones) -> Option<i16> {
        let declared = self.options.declared.iter().find_map(|known| known.reading.utc_offset);
        let utc_offset = declared.or(zones.are_given().then(|| self.context.zones.home()));
        if declared.is_none() && zones != Zones::of(utc_offset) {
            let zone = Reading { utc_offset, ..Reading::default() }.zone_word().unwrap_or_default();
            let fix =
                hinted("; for another, declare it in {knowledge}, as in `NAME: date, utc+01:00`");
            let found =
                format!("has times with zones, which are all moved to {}", zone.to_uppercase());
            self.note(Message::from(found) + fix);
        }
        utc_offset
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
        let punctuated = labels.iter().filter_map(|l| Some((l, l.strip_suffix(['.', ',', ';'])?)));
        let all = LazyCell::new(|| HashSet::from_iter(labels.iter().map(String::as_str)));
        if let Some((stray, label)) = punctuated.filter(|(_, bare)| all.contains(bare)).min() {
            let both = list(&[label, stray]);
            self.note(format!("keeps {both} apart; if they are one label, correct the cells"));
        }
        drop(all);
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
        let is_compound = |label: &String| {
            label.split_once(['/', ':']).is_some_and(|(a, b)| a.len() <= 3 && b.len() <= 5)
                && !label.contains(char::is_alphabetic)
                && !is_named(&self.field.name)
        };
        let reason = match domain.labels() {
            Some(labels) if 2 * labels.iter().filter(|l| is_compound(l)).count() > labels.len() => {
                Unused::Compound
            }
            Some(_) => Unused::Identifier,
            None => Unused::RowNumber,
        };
        (!tabulated && identifies(self.field, (domain, column), self.leads, alone))
            .then_some(reason)
    }
}
