//! Noticing that a column of text holds sets, or codes that share their prefixes.

use foldhash::HashSet;
use mofn_core::Structure;

/// What may stand between the items of a set.
const SEPARATORS: [char; 3] = ['|', ';', ','];
/// Fewer labels than this are as well taken whole. Three items make seven.
const FEWEST_SETS: usize = 7;
/// The longest code. Hashes and tokens are longer.
const CODE_LENGTH: usize = 10;
/// The fewest codes that share their first two characters, on average, where that means something.
const CODES_PER_PREFIX: usize = 10;

/// The structure of `labels` if they are sets: mixes of a few items, in differing numbers.
pub(super) fn of_sets(labels: &[String]) -> Option<Structure> {
    let bracketed = labels.iter().filter(|l| l.starts_with(['[', '{']) && l.ends_with([']', '}']));
    let lists = 2 * bracketed.count() > labels.len();
    let idle = |c: char| {
        c.is_whitespace() || (lists && (Structure::BRACKETS.contains(c) || "'\"".contains(c)))
    };
    let parts_sets = |&separator: &char| {
        let several = labels.iter().filter(|label| label.contains(separator)).count();
        let sizes = || labels.iter().map(|label| label.split(separator).count());
        let items = || {
            labels
                .iter()
                .flat_map(|label| label.split(separator))
                .map(|item| item.trim_matches(idle))
        };
        // `Paris, TX` and `Smith, John` always have two parts.
        2 * several >= labels.len()
            && (separator != ',' || sizes().min() < sizes().max())
            && 2 * items().collect::<HashSet<_>>().len() <= labels.len()
    };
    let separator = SEPARATORS.into_iter().filter(|_| labels.len() >= FEWEST_SETS).find(parts_sets);
    separator.map(
        |mark| if lists && mark == ',' { Structure::List } else { Structure::Set(mark.into()) },
    )
}

/// The structure of `labels` that nearly all differ, if they are like postcodes, and not like
/// serial numbers or random tokens.
pub(super) fn of_distinct_codes(labels: &[String]) -> Option<Structure> {
    let prefixes = |length: usize| {
        labels.iter().filter_map(|label| label.get(..length)).collect::<HashSet<_>>().len()
    };
    (Structure::are_codes(labels)
        && labels.iter().all(|label| label.len() <= CODE_LENGTH)
        && prefixes(1) > 2
        && CODES_PER_PREFIX * prefixes(2) <= labels.len())
    .then_some(Structure::Prefixes)
}
