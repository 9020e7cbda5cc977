//! Cuts a text of rules into words, quoted text and signs.

use winnow::combinator::{alt, delimited, eof, not, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_while};

use super::error::{Fault, Outcome};
use crate::Relation;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind<'t> {
    Word(&'t str),
    Quoted(String),
    Relation(Relation),
    /// One of `[ ] ( ) , & : .. ...`.
    Sign(&'t str),
    LineEnd,
    End,
}

#[derive(Debug)]
pub(super) struct Token<'t> {
    pub(super) kind: Kind<'t>,
    /// The byte at which it starts.
    pub(super) at: usize,
}

type Parsed<T> = Result<T, EmptyError>;

/// Each opening quote with its closing one. Word processors turn straight quotes into curly ones.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// The tokens of `text`, of which the last is [`Kind::End`].
pub(super) fn tokens(text: &str) -> Outcome<Vec<Token<'_>>> {
    let (mut rest, mut tokens) = (text, Vec::new());
    loop {
        _ = blank(&mut rest);
        let at = text.len() - rest.len();
        let kind = token(&mut rest).map_err(|_| Fault::new(at, problem(&text[at..])))?;
        let last = kind == Kind::End;
        tokens.push(Token { kind, at });
        if last {
            return Ok(tokens);
        }
    }
}

fn problem(rest: &str) -> String {
    let first = rest.chars().next().unwrap_or_default();
    if QUOTES.iter().any(|&(open, _)| open == first) {
        r#"this quote is not closed on its line, or holds an escape other than \" \\ \n \t \u{..}"#
            .to_owned()
    } else {
        format!("{first:?} has no meaning here; put a name or label that holds it in double quotes")
    }
}

/// Spaces and a comment.
fn blank(input: &mut &str) -> Parsed<()> {
    let space = |c: char| (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{feff}';
    (take_while(0.., space), opt(('#', take_till(0.., ['\n', '\r'])))).void().parse_next(input)
}

fn token<'t>(input: &mut &'t str) -> Parsed<Kind<'t>> {
    alt((
        eof.value(Kind::End),
        one_of(['\n', '\r']).value(Kind::LineEnd),
        relation.map(Kind::Relation),
        alt(("&&", "∧")).value(Kind::Sign("&")),
        alt(("...", "..", one_of(['[', ']', '(', ')', ',', '&', ':']).take())).map(Kind::Sign),
        quoted.map(Kind::Quoted),
        word.map(Kind::Word),
    ))
    .parse_next(input)
}

fn relation(input: &mut &str) -> Parsed<Relation> {
    alt((
        alt(("!=", "<>", "≠")).value(Relation::NotEqual),
        alt(("<=", "≤")).value(Relation::AtMost),
        alt((">=", "≥")).value(Relation::AtLeast),
        alt(("==", "=")).value(Relation::Equal),
        "<".value(Relation::Less),
        ">".value(Relation::Greater),
    ))
    .parse_next(input)
}

fn quoted(input: &mut &str) -> Parsed<String> {
    let closing = |c| QUOTES.iter().find(|&&(open, _)| open == c).map(|&(_, close)| close);
    let close = any.verify_map(closing).parse_next(input)?;
    let code = delimited("u{", take_while(1..=6, |c: char| c.is_ascii_hexdigit()), '}')
        .verify_map(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
    let escape = alt((one_of([close, '\\']), 'n'.value('\n'), 't'.value('\t'), code));
    let character = alt((preceded('\\', escape), none_of([close, '\\', '\n', '\r'])));
    terminated(repeat(0.., character), close).parse_next(input)
}

fn word<'t>(input: &mut &'t str) -> Parsed<&'t str> {
    let digit = |c: char| c.is_ascii_digit();
    let plain =
        |c: char| !(c.is_whitespace() || c.is_control() || "[](){},;|&:=<>!\".≠≤≥∧".contains(c));
    // The colon of a time and the point of a decimal are inside a word.
    let part = alt((
        (one_of(digit), ':', winnow::combinator::peek(one_of(digit))).void(),
        terminated('.', not('.')).void(),
        one_of(plain).void(),
    ));
    let opens_quote = one_of(QUOTES.map(|(open, _)| open));
    preceded(not(opens_quote), repeat::<_, _, (), _, _>(1.., part).take()).parse_next(input)
}
