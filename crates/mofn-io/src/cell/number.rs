//! Numbers as people write them.

use super::Value;

/// From here on an `f64` cannot hold every whole number.
pub(crate) const EXACT: f64 = (1u64 << 53) as f64;
/// The most digits in a [`Plain`] number: few enough to stay below [`EXACT`].
const PLAIN_DIGITS: usize = 15;
/// The powers of ten by which a [`Plain`] number is divided, each of them exact.
pub(crate) const POWERS: [f64; PLAIN_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// What may stand between groups of digits, whatever the decimal mark.
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];
const FULL_WIDTH: std::ops::RangeInclusive<char> = '\u{ff01}'..='\u{ff5e}';
const MINUS: [char; 2] = ['-', '\u{2212}'];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// A number written with nothing but a minus sign, a few digits and a decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plain {
    /// The digits, as a whole number.
    pub(crate) units: i64,
    /// How many of them follow the mark.
    pub(crate) places: usize,
}

impl Plain {
    #[inline(always)]
    pub(crate) fn read(bytes: &[u8], mark: u8) -> Option<Self> {
        let negative = *bytes.first()? == b'-';
        let bytes = &bytes[usize::from(negative)..];
        if bytes.len() > PLAIN_DIGITS {
            return None;
        }
        let (mut units, mut mark_at) = (0, None);
        for (at, &byte) in bytes.iter().enumerate() {
            if byte.is_ascii_digit() {
                units = units * 10 + i64::from(byte - b'0');
            } else if byte != mark || mark_at.replace(at).is_some() {
                return None;
            }
        }
        let places = mark_at.map_or(0, |at| bytes.len() - at - 1);
        let has_digits = bytes.len() > usize::from(mark_at.is_some());
        has_digits.then_some(Self { units: if negative { -units } else { units }, places })
    }

    /// The nearest `f64`: both operands are exact, so the division rounds only once.
    #[inline(always)]
    pub(crate) fn value(self) -> f64 {
        self.units as f64 / POWERS[self.places]
    }
}

/// A table holds only finite numbers, so an infinite one becomes the greatest or the least.
#[inline(always)]
pub(crate) fn finite(number: f64) -> f64 {
    number.clamp(f64::MIN, f64::MAX)
}

/// Reads trimmed `text` with a decimal point and with a decimal comma.
pub(crate) fn read(text: &str) -> Option<Value> {
    if let Some(plain) = Plain::read(text.as_bytes(), b'.') {
        if !text.contains('.') {
            return Some(Value::either_way(plain.value()));
        } else if plain.places != 3 {
            return Value::new(Some(plain.value()), None);
        }
    }
    // Full-width digits and signs are the ASCII ones, moved up by a constant.
    if text.starts_with(|c| FULL_WIDTH.contains(&c)) {
        let narrow = |c: char| {
            if FULL_WIDTH.contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
        };
        return read(&text.chars().map(narrow).collect::<String>());
    }
    let (negative, rest) = sign(text);
    if rest.eq_ignore_ascii_case("inf") || rest.eq_ignore_ascii_case("infinity") {
        return Some(Value::either_way(if negative { f64::MIN } else { f64::MAX }));
    }
    let (negative, rest) = match rest.strip_prefix(CURRENCIES).map(super::trim) {
        // A spreadsheet's accounting format writes nought as `$ -`.
        Some("") if text.ends_with('-') => return Some(Value::either_way(0.0)),
        Some(rest) if !negative => sign(rest),
        Some(rest) => (true, rest),
        None => (negative, rest),
    };
    if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',') {
        return None;
    }
    let percent = rest.ends_with('%');
    let rest = rest.strip_suffix('%').or(rest.strip_suffix(CURRENCIES)).map_or(rest, super::trim);
    let way = |mark, group| {
        let mut digits = ungrouped(rest, mark, group)?;
        // Moving the point keeps 4.1% equal to 0.041, which a division would not.
        digits.push_str(if percent { "e-2" } else { "" });
        let number = finite(fast_float2::parse(digits).ok()?);
        Some(if negative { -number } else { number })
    };
    Value::new(way('.', ','), way(',', '.'))
}

/// Whether a number is negative, as in `-121`, `(121)` and `121-`, and the rest of it.
fn sign(text: &str) -> (bool, &str) {
    let accounting = text.strip_circumfix('(', ')');
    let signed = text.strip_prefix(MINUS).or(accounting.map(super::trim));
    match signed.or(text.strip_suffix(MINUS)) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// `text` with a decimal point and no groups, if its groups are as long as they should be.
fn ungrouped(text: &str, mark: char, group: char) -> Option<String> {
    let separates = |c: char| c == group || GROUP_SPACES.contains(&c);
    let end = text.find(|c: char| !c.is_ascii_digit() && !separates(c)).unwrap_or(text.len());
    let (whole, rest) = text.split_at(end);
    if let Some(separator) = whole.chars().find(|&c| separates(c)) {
        let (first, others) = whole.split_once(separator)?;
        let of =
            |size: usize| move |g: &str| g.len() == size && g.bytes().all(|b| b.is_ascii_digit());
        // In India the groups above the last have two digits: 12,34,567.
        let indian = separator == ',' && first.len() < 3 && {
            let mut groups = others.rsplit(separator);
            groups.next().is_some_and(of(3)) && groups.all(of(2))
        };
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !leads || !(indian || others.split(separator).all(of(3))) {
            return None;
        }
    }
    let mut digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    match rest.strip_prefix(mark) {
        Some(fraction) => digits.extend([".", fraction]),
        None if rest.starts_with(['e', 'E']) || rest.is_empty() => digits.push_str(rest),
        None => return None,
    }
    Some(digits)
}

/// The number that `true` or `false` stands for.
pub(crate) fn of_boolean(text: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|n| n as f64)
}

/// The sign of a number's currency.
pub(crate) fn currency(text: &str) -> Option<char> {
    text.chars().find(|c| CURRENCIES.contains(c))
}

/// Whether a number is written with a leading zero, as codes are.
pub(crate) fn is_padded(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

/// The unit after a number, as in `12 kg`.
pub(crate) fn unit(text: &str) -> Option<&str> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic() || c == '°')?);
    read(super::trim(number)).map(|_| unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_both_ways() {
        for (text, first, second) in [
            ("00202", Some(202.0), Some(202.0)),
            ("-.5", Some(-0.5), None),
            ("0.125", Some(0.125), None),
            ("1.234", Some(1.234), Some(1234.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("12,5", None, Some(12.5)),
            ("1,234.5", Some(1234.5), None),
            ("1.234.567", None, Some(1_234_567.0)),
            ("12,34,567", Some(1_234_567.0), None),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1'234.5", Some(1234.5), None),
            ("+1,5E3", None, Some(1500.0)),
            ("\u{2212}3", Some(-3.0), Some(-3.0)),
            ("-$1,200.50", Some(-1200.5), None),
            ("($12.50)", Some(-12.5), None),
            ("(121)", Some(-121.0), Some(-121.0)),
            ("108.12-", Some(-108.12), None),
            ("$ -", Some(0.0), Some(0.0)),
            ("3,5 €", None, Some(3.5)),
            ("4.1%", Some(0.041), None),
            ("１２．５", Some(12.5), None),
            ("-Inf", Some(f64::MIN), Some(f64::MIN)),
        ] {
            assert_eq!(read(text), Value::new(first, second), "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in [
            "", "-", ".", ",", "12-14", "1,2,3", "1 2", "1.2.3", "5more", "nan", "1e", "(-1)",
            "-1-",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn a_number_agrees_with_the_standard_library(text in "-?[0-9]{1,12}(\\.[0-9]{0,12})?(e-?[0-9]{1,2})?") {
            assert_eq!(read(&text).and_then(|value| value.first), text.parse().ok());
        }
    }
}
