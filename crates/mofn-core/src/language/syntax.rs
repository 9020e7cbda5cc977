//! The grammar: from tokens to statements whose names are not yet looked up.

use super::definition::Body;
use super::error::{Fault, Outcome};
use super::knowledge::{self, Phrase};
use super::literal::{COLUMN, KEYWORDS, MISSING};
use super::points::{MOST_POINTS, WrittenPoints};
use super::tokens::{Kind, Token, tokens};
use super::usual::EXACT;
use crate::{Error, Nearest, Reading, Relation, Structure};

/// A name, label, number or date.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub(super) text: String,
    pub(super) quoted: bool,
    pub(super) at: usize,
}

impl Text {
    pub(super) fn is_missing(&self) -> bool {
        !self.quoted && self.text == MISSING
    }

    pub(super) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::new(self.at, problem)
    }
}

#[derive(Debug)]
pub(super) struct Condition {
    pub(super) name: Text,
    pub(super) ask: Ask,
    /// Whether it ends with `or missing`.
    pub(super) or_missing: bool,
}

#[derive(Debug)]
pub(super) enum Ask {
    /// `[name]`
    Holds,
    /// `[name = a, b..c]`, where a lone value may turn out to be an attribute.
    Values(Relation, Vec<(Text, Option<Text>)>),
    /// `[name = column other]`
    Column(Relation, Text),
    /// `[a < name <= b]`: the lower end and then the upper, each with whether it is included.
    Between([(Text, bool); 2]),
}

#[derive(Debug)]
pub(super) struct Declaration {
    pub(super) names: Vec<Text>,
    pub(super) kind: Text,
    pub(super) labels: Vec<Text>,
    /// Whether there may be labels beyond those listed.
    pub(super) open: bool,
    pub(super) reading: Reading,
    /// Whether it leaves unsaid how labels are matched.
    pub(super) usual: bool,
    pub(super) phrases: Vec<Phrase>,
}

#[derive(Debug)]
pub(super) struct Line {
    pub(super) class: Text,
    pub(super) conditions: Vec<Condition>,
    pub(super) fixed: bool,
}

/// The statements of a text, by kind.
#[derive(Debug, Default)]
pub(super) struct Statements {
    pub(super) rules: Vec<Line>,
    /// The class after `otherwise`, or the first in the table of points that stands for it.
    pub(super) otherwise: Option<Text>,
    pub(super) points: Option<WrittenPoints>,
    pub(super) definitions: Vec<(Text, Body)>,
    pub(super) declarations: Vec<Declaration>,
    pub(super) weights: Vec<(Text, Text)>,
    /// Each mention of the target, other than its declaration.
    pub(super) targets: Vec<Text>,
}

const EQUALS: Kind<'static> = Kind::Relation(Relation::Equal);
pub(super) const RULE: &str = "a rule reads `target = class if [a > 1] & [b = x]`";

/// The longest text. A model of a thousand rules takes under a hundredth of it.
const BYTES: usize = 1 << 25;

pub(super) fn statements(text: &str) -> Outcome<Statements> {
    Error::check_limit("bytes of rules", text.len(), BYTES).map_err(|e| Fault::new(0, e))?;
    let tokens = tokens(text)?;
    let (mut cursor, mut all) = (Cursor(&tokens), Statements::default());
    loop {
        cursor.skip_lines();
        if cursor.kind() == &Kind::End {
            return Ok(all);
        }
        cursor.statement(&mut all)?;
        if !matches!(cursor.kind(), Kind::LineEnd | Kind::End) {
            return Err(cursor.expected("the end of the line"));
        }
    }
}

/// The tokens still to read. The final [`Kind::End`] is never passed.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a [Token<'a>]);

impl<'a> Cursor<'a> {
    pub(super) fn kind(&self) -> &'a Kind<'a> {
        &self.0[0].kind
    }

    pub(super) fn at(&self) -> usize {
        self.0[0].at
    }

    pub(super) fn take_if(&mut self, wanted: impl Fn(&Kind<'_>) -> bool) -> bool {
        let taken = self.0.len() > 1 && wanted(self.kind());
        self.0 = &self.0[usize::from(taken)..];
        taken
    }

    fn take(&mut self, wanted: &Kind<'_>) -> bool {
        self.take_if(|kind| kind == wanted)
    }

    pub(super) fn sign(&mut self, sign: &str) -> bool {
        self.take(&Kind::Sign(sign))
    }

    pub(super) fn word(&mut self, word: &str) -> bool {
        self.take_if(|kind| matches!(kind, Kind::Word(found) if found.eq_ignore_ascii_case(word)))
    }

    /// Takes all the words of `phrase`, or none.
    pub(super) fn words(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        phrase.split(' ').all(|word| ahead.word(word)).then(|| *self = ahead).is_some()
    }

    /// `(fixed)`, with or without its brackets.
    pub(super) fn fixed(&mut self) -> bool {
        self.word("fixed")
            || self.attempt(|cursor| cursor.sign("(") && cursor.word("fixed") && cursor.sign(")"))
    }

    /// One word, or quoted text.
    pub(super) fn single_text(&mut self) -> Option<Text> {
        let &Kind::Word(word) = self.kind() else { return self.text("").ok() };
        let text = Text { text: word.to_owned(), quoted: false, at: self.at() };
        self.take_if(|_| true).then_some(text)
    }

    fn relation(&mut self) -> Option<Relation> {
        let &Kind::Relation(relation) = self.kind() else { return None };
        self.take_if(|_| true).then_some(relation)
    }

    pub(super) fn skip_lines(&mut self) {
        while self.take(&Kind::LineEnd) {}
    }

    /// Moves on if `read` succeeds, even on a later line.
    pub(super) fn attempt(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut ahead = *self;
        ahead.skip_lines();
        read(&mut ahead).then(|| *self = ahead).is_some()
    }

    pub(super) fn expected(&self, what: &str) -> Fault {
        let found = match self.kind() {
            Kind::Word(text) | Kind::Sign(text) => format!("`{text}`"),
            Kind::Quoted(text) => format!("{text:?}"),
            Kind::Relation(relation) => format!("`{}`", relation.symbol()),
            Kind::LineEnd | Kind::End => "the end of the line".to_owned(),
        };
        Fault::new(self.at(), format!("found {found}, but expected {what}"))
    }

    pub(super) fn expect(&mut self, kind: &Kind<'_>, what: &str) -> Outcome<()> {
        if self.take(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Quoted text, or bare words up to a keyword or one of `stops`.
    pub(super) fn text_before(&mut self, what: &str, stops: &[&str]) -> Outcome<Text> {
        let at = self.at();
        if let Kind::Quoted(text) = self.kind() {
            self.take_if(|_| true);
            return Ok(Text { text: text.clone(), quoted: true, at });
        }
        let mut words = Vec::new();
        while let &Kind::Word(word) = self.kind()
            && !KEYWORDS.iter().chain(stops).any(|stop| word.eq_ignore_ascii_case(stop))
        {
            words.push(word);
            self.take_if(|_| true);
        }
        if words.is_empty() {
            return Err(self.expected(&format!("{what} (in double quotes, if it holds signs)")));
        }
        Ok(Text { text: words.join(" "), quoted: false, at })
    }

    pub(super) fn text(&mut self, what: &str) -> Outcome<Text> {
        self.text_before(what, &[])
    }

    fn statement(&mut self, all: &mut Statements) -> Outcome<()> {
        let at = self.at();
        if self.word("otherwise") {
            self.sign(":");
            let mut ahead = *self;
            if let Ok(target) = ahead.text("")
                && ahead.take(&EQUALS)
            {
                all.targets.push(target);
                *self = ahead;
            }
            let class = if self.attempt(|cursor| cursor.words(MOST_POINTS) && cursor.sign(":")) {
                let table = all.points.insert(self.points_table()?);
                table.classes.first().unwrap_or(&table.rows[0].1[0].0).clone()
            } else {
                self.text("a class")?
            };
            let earlier = all.otherwise.replace(class);
            return earlier
                .map_or(Ok(()), |_| Err(Fault::new(at, "there is a second `otherwise`")));
        }
        if !matches!(self.kind(), Kind::Quoted(_) | Kind::Word(_)) || { *self }.word("if") {
            return Err(self.expected(&format!("a name; {RULE}")));
        }
        let name = self.text("a name")?;
        if !self.take(&EQUALS) {
            return self.declaration(name, all);
        }
        let (mut ahead, mut body) = (*self, *self);
        let class = ahead.text("a class");
        if !ahead.attempt(|cursor| cursor.word("if")) {
            if matches!(self.kind(), Kind::Relation(_)) {
                class?;
            }
            all.definitions.push((name, body.body()?));
            *self = body;
            return Ok(());
        }
        *self = ahead;
        if all.otherwise.is_some() {
            return Err(Fault::new(
                at,
                "this rule comes after `otherwise`, so no row can reach it",
            ));
        }
        let conditions = self.conditions(false)?;
        if { *self }.attempt(|cursor| cursor.word("or")) {
            self.skip_lines();
            return Err(Fault::new(self.at(), "a rule has no `or`; write a second rule instead"));
        }
        let fixed = self.fixed();
        all.targets.push(name);
        all.rules.push(Line { class: class?, conditions, fixed });
        Ok(())
    }

    /// One selector or more, over any number of lines. Those of a list may have commas between.
    pub(super) fn conditions(&mut self, list: bool) -> Outcome<Vec<Condition>> {
        self.skip_lines();
        let mut conditions = vec![self.condition()?];
        loop {
            let joined = self.attempt(|c| c.sign("&") || (list && c.sign(",")))
                || self.attempt(|c| c.word("and") && c.at_condition());
            if !self.attempt(Self::at_condition) && !joined {
                return Ok(conditions);
            }
            conditions.push(self.condition()?);
        }
    }

    pub(super) fn at_condition(&mut self) -> bool {
        self.skip_lines();
        self.kind() == &Kind::Sign("[")
    }

    pub(super) fn condition(&mut self) -> Outcome<Condition> {
        self.expect(&Kind::Sign("["), "a selector in brackets, such as `[age > 40]`")?;
        let mut name = self.text("a name")?;
        if self.sign("]") {
            return Ok(Condition { name, ask: Ask::Holds, or_missing: false });
        }
        let relation = self.relation().ok_or_else(|| self.expected("one of = != < <= > >="))?;
        let mut ahead = *self;
        let ask = if ahead.word(COLUMN)
            && let Ok(other) = ahead.text("a name")
        {
            *self = ahead;
            Ask::Column(relation, other)
        } else if self.sign("(") {
            self.expect(&Kind::Sign(")"), "`)`; values are listed without brackets")?;
            Ask::Values(relation, Vec::new())
        } else {
            let (first, at) = (self.text("a value")?, self.at());
            match self.relation() {
                Some(second) => {
                    let ends = [std::mem::replace(&mut name, first), self.text("a value")?];
                    let problem = "an interval reads `[30 < age <= 40]`";
                    between(ends, [relation, second]).ok_or_else(|| Fault::new(at, problem))?
                }
                None => Ask::Values(relation, self.values(first)?),
            }
        };
        let or_missing = self.or_missing();
        self.expect(&Kind::Sign("]"), "`]`")?;
        Ok(Condition { name, ask, or_missing })
    }

    /// `or missing` or `or is missing`, at the end of a selector.
    fn or_missing(&mut self) -> bool {
        self.attempt(|cursor| {
            let or = cursor.word("or");
            cursor.word("is");
            or && cursor.take(&Kind::Word(MISSING)) && cursor.kind() == &Kind::Sign("]")
        })
    }

    fn values(&mut self, mut value: Text) -> Outcome<Vec<(Text, Option<Text>)>> {
        let mut values = Vec::new();
        loop {
            let last = self.sign("..").then(|| self.text("the end of the range")).transpose()?;
            values.push((value, last));
            if { *self }.or_missing() || !(self.sign(",") || self.word("or")) {
                return Ok(values);
            }
            self.skip_lines();
            value = self.text("a value")?;
        }
    }

    fn declaration(&mut self, first: Text, all: &mut Statements) -> Outcome<()> {
        let mut names = vec![first];
        while self.sign(",") {
            self.skip_lines();
            names.push(self.text("a name")?);
        }
        self.expect(&Kind::Sign(":"), "`=` for a rule or definition, or `:` for a type")?;
        let mut kind = self.text("a type")?;
        kind.text.make_ascii_lowercase();
        if kind.text == "weights" {
            all.targets.append(&mut names);
            all.weights.extend(self.list(|cursor| {
                let class = cursor.text("a class")?;
                cursor.expect(&EQUALS, "`=`")?;
                Ok((class, cursor.text("a weight")?))
            })?);
            return Ok(());
        }
        let structure = self.structure(&mut kind)?;
        let leaf = |leaf: &str| Text { text: leaf.to_owned(), ..kind };
        let mut labels: Vec<_> = structure.iter().flat_map(Structure::leaves).map(leaf).collect();
        let mut open = labels.is_empty();
        if self.kind() == &Kind::Sign("(") {
            let item = |c: &mut Self| (!c.sign("...")).then(|| c.text("a label")).transpose();
            let items = self.list(item)?;
            open = items.iter().any(Option::is_none);
            labels = items.into_iter().flatten().collect();
        }
        let mut phrases = Vec::new();
        let (mut reading, usual) = self.reading(&mut phrases)?;
        reading.structure = structure;
        all.declarations.push(Declaration { names, kind, labels, open, reading, usual, phrases });
        Ok(())
    }

    /// A reading, and whether it is to be [usual](Reading::usual_for). What is known of the column may stand
    /// among its words, and goes to `phrases`.
    fn reading(&mut self, phrases: &mut Vec<Phrase>) -> Outcome<(Reading, bool)> {
        let (mut reading, mut exact) = (Reading::default(), false);
        while self.sign(",") {
            self.skip_lines();
            if let Some(phrase) = self.knowledge()? {
                phrases.push(phrase);
                continue;
            }
            let word = self.text("a word about the column")?;
            if word.is_missing() {
                reading.missing.extend(self.list(|cursor| Ok(cursor.text("a word")?.text))?);
            } else if word.text == EXACT {
                exact = true;
            } else if !reading.turn_on(&word.text) {
                let nearest =
                    Nearest::among(&word.text, Reading::WORDS.into_iter().chain(knowledge::WORDS));
                return Err(word.fault(format!(
                    "{:?} is nothing that can be said of a column{nearest}",
                    word.text
                )));
            }
        }
        let usual = !exact && reading.matches_exactly();
        Ok((reading, usual))
    }

    /// Items in round brackets, with `,` or `<` between them.
    pub(super) fn list<T>(&mut self, item: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        self.expect(&Kind::Sign("("), "`(`")?;
        let mut items = Vec::new();
        while !self.attempt(|cursor| cursor.sign(")")) {
            let between = |c: &mut Self| c.sign(",") || c.take(&Kind::Relation(Relation::Less));
            if !items.is_empty() && !self.attempt(between) {
                return Err(self.expected("`,` or `)`"));
            }
            self.skip_lines();
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// `a < name <= b` or `b >= name > a`; `None` if the relations do not point the same way.
fn between([left, right]: [Text; 2], relations: [Relation; 2]) -> Option<Ask> {
    use Relation::{AtLeast, AtMost, Greater, Less};
    let [first, second] = relations.map(|relation| matches!(relation, AtMost | AtLeast));
    match relations {
        [Less | AtMost, Less | AtMost] => Some(Ask::Between([(left, first), (right, second)])),
        [Greater | AtLeast, Greater | AtLeast] => {
            Some(Ask::Between([(right, second), (left, first)]))
        }
        _ => None,
    }
}
