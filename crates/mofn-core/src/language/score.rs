//! The items of a score, as they are printed and read.

use super::error::{Fault, Outcome};
use super::literal::{number_text, parse_number};
use super::scope::Scope;
use super::syntax::{Condition, Cursor, Text};
use super::tokens::Kind;
use crate::{Domain, Item, Schema, Steps, Term, limits};

/// The words for the points that every row has.
pub(crate) const START: &str = "at the start";
/// The units of a staircase on dates, longest first, in seconds. A year is 365.25 days.
const DURATIONS: [(&str, f64); 6] = [
    ("year", 31_557_600.0),
    ("week", 604_800.0),
    ("day", 86_400.0),
    ("hour", 3_600.0),
    ("minute", 60.0),
    ("second", 1.0),
];

impl Schema {
    /// An item of a score, such as `+2 [sex = male]` or `+1 for every 5 of [age] above 45, up to +6`.
    pub fn item_text(&self, Item { points, term, fixed }: &Item) -> String {
        let term = match term {
            Term::Steps(steps) if *points != 0 => {
                let most = i64::from(*points) * i64::from(steps.steps);
                format!("for {}, up to {most:+}", self.steps_text(steps))
            }
            Term::Steps(_) => format!("for {}", self.term_text(term)),
            Term::All(_) => self.term_text(term),
        };
        format!("{points:+} {term}{}", if *fixed { " (fixed)" } else { "" })
    }

    /// What earns an item's points, such as `every 5 of [age] above 45, up to 6 times`.
    pub fn term_text(&self, term: &Term) -> String {
        match term {
            Term::All(selectors) if selectors.is_empty() => START.to_owned(),
            Term::All(selectors) => self.conditions_text(selectors),
            Term::Steps(steps) => {
                format!("{}, up to {} times", self.steps_text(steps), steps.steps)
            }
        }
    }

    fn steps_text(&self, &Steps { attribute, from, width, rising, .. }: &Steps) -> String {
        let units = |count: f64, unit: &str| match count {
            1.0 => unit.to_owned(),
            _ => format!("{} {unit}s", number_text(count)),
        };
        let (name, domain) = (self.name_text(attribute), self.domain(attribute));
        let unit = self.attribute(attribute).knowledge.short_unit();
        let number = number_text(width) + &unit.map_or(String::new(), |unit| format!(" {unit}"));
        let (width, sides) = match domain {
            Domain::Date | Domain::Time => {
                let whole = DURATIONS.into_iter().find(|(_, seconds)| width % seconds == 0.0);
                let (unit, seconds) = whole.unwrap_or(("second", 1.0));
                (units(width / seconds, unit), ["before", "after"])
            }
            _ if domain.labels().is_some() => (units(width, "step"), ["below", "above"]),
            _ if rising && from == 0.0 => {
                return format!("every {number} of [{name}]");
            }
            _ => (number, ["below", "above"]),
        };
        let (side, from) = (sides[usize::from(rising)], self.value_text(attribute, from));
        format!("every {width} of [{name}] {side} {from}")
    }
}

/// An item whose names are not yet looked up.
#[derive(Debug)]
pub(super) struct WrittenItem {
    pub(super) points: i32,
    pub(super) term: WrittenTerm,
    pub(super) fixed: bool,
}

#[derive(Debug)]
pub(super) enum WrittenTerm {
    All(Vec<Condition>),
    Steps(Box<WrittenSteps>),
}

#[derive(Debug)]
pub(super) struct WrittenSteps {
    width: f64,
    unit: Option<Text>,
    name: Text,
    from: Option<Text>,
    rising: bool,
    steps: u32,
}

/// A word as a number. A word processor may have put a dash or a true minus for its sign.
fn signed(word: &str) -> Option<f64> {
    parse_number(&word.replace(['\u{2212}', '\u{2013}'], "-"))
}

impl Cursor<'_> {
    pub(super) fn number(&mut self) -> Option<f64> {
        let Kind::Word(word) = self.kind() else { return None };
        signed(word).filter(|_| self.take_if(|_| true))
    }

    pub(super) fn points(&mut self) -> Outcome<i32> {
        let at = self.at();
        match self.number().ok_or_else(|| self.expected("points, such as `+2`"))? {
            points if points.fract() == 0.0 && points.abs() <= limits::POINTS as f64 => {
                Ok(points as i32)
            }
            points if points.fract() == 0.0 => {
                Err(Fault::new(at, format!("the limit is {} points", limits::POINTS)))
            }
            _ => Err(Fault::new(at, "points are whole numbers; multiply them all, and the cut")),
        }
    }

    /// The items of a score, over any number of lines.
    pub(super) fn items(&mut self) -> Outcome<Vec<WrittenItem>> {
        let words = |cursor: &mut Self| {
            _ = cursor.word("point") || cursor.word("points");
            _ = cursor.word("for") || cursor.word("if");
        };
        let mut items = Vec::new();
        loop {
            self.sign(",");
            let mut ahead = *self;
            ahead.skip_lines();
            let start = ahead;
            ahead.number();
            words(&mut ahead);
            if !ahead.at_term() {
                return Ok(items);
            }
            *self = start;
            let points = self.points()?;
            words(self);
            items.push(WrittenItem { points, term: self.term(Some(points))?, fixed: self.fixed() });
        }
    }

    /// Whether a term comes next.
    pub(super) fn at_term(mut self) -> bool {
        if self.word("every") {
            while self.take_if(|kind| matches!(kind, Kind::Word(_) | Kind::Quoted(_))) {}
        }
        self.kind() == &Kind::Sign("[") || self.words(START)
    }

    /// A term. Where it has one number of `points`, a staircase may give its top in points.
    pub(super) fn term(&mut self, points: Option<i32>) -> Outcome<WrittenTerm> {
        if self.words(START) {
            return Ok(WrittenTerm::All(Vec::new()));
        }
        if self.word("every") {
            return Ok(WrittenTerm::Steps(self.steps(points)?.into()));
        }
        let mut conditions = vec![self.condition()?];
        while self.attempt(|c| (c.sign("&") || c.word("and")) && c.at_condition()) {
            conditions.push(self.condition()?);
        }
        Ok(WrittenTerm::All(conditions))
    }

    fn steps(&mut self, points: Option<i32>) -> Outcome<WrittenSteps> {
        let width = self.number().unwrap_or(1.0);
        let unit = self.text_before("a unit", &["of"]).ok();
        if !(self.word("of") && self.sign("[")) {
            return Err(self.expected("a staircase such as `every 5 of [age] above 45, up to +6`"));
        }
        let name = self.text("a name")?;
        self.expect(&Kind::Sign("]"), "`]`")?;
        let falling = ["below", "under", "before"].iter().any(|word| self.word(word));
        let sided = falling || ["above", "over", "after"].iter().any(|word| self.word(word));
        let from = sided.then(|| self.text("the value that the steps start from")).transpose()?;
        if !(self.sign(",") && self.words("up to")) {
            return Err(self.expected("the top of the staircase, such as `, up to +6`"));
        }
        let (at, top) = (self.at(), self.points()?);
        let steps = match points {
            _ if self.word("times") || self.word("time") => Some(top),
            Some(points) if top.checked_rem(points) == Some(0) => Some(top / points),
            _ => None,
        };
        let problem = "the top is a whole number of steps, as in `+2 for every 5 of [age], up to +6` \
            or `up to 3 times`";
        let steps = steps.and_then(|n| n.try_into().ok()).ok_or_else(|| Fault::new(at, problem))?;
        Ok(WrittenSteps { width, unit, name, from, rising: !falling, steps })
    }
}

impl Scope {
    pub(super) fn item(&mut self, item: &WrittenItem) -> Outcome<Item> {
        Ok(Item { points: item.points, term: self.term(&item.term)?, fixed: item.fixed })
    }

    pub(super) fn term(&mut self, term: &WrittenTerm) -> Outcome<Term> {
        let written = match term {
            WrittenTerm::All(conditions) => return self.selectors(conditions).map(Term::All),
            WrittenTerm::Steps(written) => written,
        };
        let attribute = self.find(&written.name)?;
        let named = &mut self.entries[attribute.index()];
        let from = written.from.as_ref().map_or(Ok(0.0), |from| named.cell(from))?;
        let unit = written.unit.as_ref().map(|unit| unit.text.to_ascii_lowercase());
        let unit = unit.as_deref().map(|unit| unit.strip_suffix('s').unwrap_or(unit));
        let at = written.unit.as_ref().unwrap_or(&written.name);
        let scale = match (&named.attribute.domain, unit) {
            (Domain::Date | Domain::Time, _) => {
                let found = DURATIONS.into_iter().find(|&(name, _)| Some(name) == unit);
                let problem = "steps of a date read `every 30 days of [seen] after 2024-01-01`, \
                    in years, weeks, days, hours, minutes or seconds";
                found.filter(|_| written.from.is_some()).ok_or_else(|| at.fault(problem))?.1
            }
            (_, None | Some("step")) => 1.0,
            _ if named.attribute.knowledge.unit.as_ref() == Some(&at.text) => 1.0,
            _ => return Err(at.fault(format!("{:?} has no such unit", written.name.text))),
        };
        let WrittenSteps { width, steps, rising, .. } = **written;
        Ok(Term::Steps(Steps { attribute, from, width: width * scale, steps, rising }))
    }
}
