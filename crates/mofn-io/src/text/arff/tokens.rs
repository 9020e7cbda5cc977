//! The words of one line of ARFF.

use std::borrow::Cow;

use crate::Error;

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Open,
    Close,
    Word(&'a str),
    Quoted(Cow<'a, str>),
}

impl<'a> Token<'a> {
    /// The text of a name or a value.
    pub(super) fn text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Word(word) => Some(word.into()),
            Self::Quoted(text) => Some(text),
            Self::Open | Self::Close => None,
        }
    }
}

/// What is left of a line. As in Weka, commas and white space both separate, and `%` ends it.
pub(super) struct Tokens<'a>(pub(super) &'a str);

fn separates(byte: u8) -> bool {
    byte <= b' ' || byte == b','
}

impl<'a> Tokens<'a> {
    pub(super) fn next(&mut self) -> Result<Option<Token<'a>>, Error> {
        let start = self.0.bytes().position(|byte| !separates(byte)).unwrap_or(self.0.len());
        let rest = &self.0[start..];
        let (token, length) = match rest.as_bytes().first() {
            None | Some(b'%') => return Ok(None),
            Some(b'{') => (Token::Open, 1),
            Some(b'}') => (Token::Close, 1),
            Some(&quote @ (b'"' | b'\'')) => {
                let (text, length) = quoted(&rest[1..], quote as char)?;
                (Token::Quoted(text), length + 2)
            }
            Some(_) => {
                let ends = |byte| separates(byte) || matches!(byte, b'{' | b'}' | b'%');
                let length = rest.bytes().position(ends).unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            }
        };
        self.0 = &rest[length..];
        Ok(Some(token))
    }

    /// The next token, which must be a name or a value: `what` is expected.
    pub(super) fn text(&mut self, what: &str) -> Result<Cow<'a, str>, Error> {
        self.next()?
            .and_then(Token::text)
            .ok_or_else(|| Error::malformed(format!("{what} is missing")))
    }
}

/// The text up to the closing `quote`, with its escapes undone, and the length that it had.
fn quoted(rest: &str, quote: char) -> Result<(Cow<'_, str>, usize), Error> {
    if let Some(end) = rest.find([quote, '\\']).filter(|&end| rest[end..].starts_with(quote)) {
        return Ok((rest[..end].into(), end));
    }
    let (mut text, mut chars) = (String::new(), rest.char_indices().peekable());
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return Ok((text.into(), at));
        }
        text.push(match if c == '\\' { chars.next().map(|(_, escaped)| escaped) } else { None } {
            None => c,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(first @ '0'..='7') => {
                let more =
                    std::iter::from_fn(|| chars.next_if(|(_, c)| c.is_digit(8)).map(|(_, c)| c));
                let digits = [first].into_iter().chain(more.take(if first < '4' { 2 } else { 1 }));
                char::from(digits.fold(0, |code, digit| code * 8 + (digit as u8 - b'0')))
            }
            Some(other) => other,
        });
    }
    Err(Error::malformed("a quote opens a value, and none closes it on the line"))
}
