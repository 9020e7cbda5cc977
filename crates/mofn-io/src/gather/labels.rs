//! Turning gathered cells into categories.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use mofn_core::{Column, Matcher, Nearest, Reading};
use unicode_normalization::{UnicodeNormalization, is_nfd};

use super::ColumnBuilder;
use crate::Error;
use crate::error::list;

/// A column of categories.
#[derive(Debug)]
pub(crate) struct Labels {
    pub(crate) labels: Vec<String>,
    pub(crate) column: Column,
    pub(crate) reading: Reading,
    /// A spelling that only looks like the label that it was read as, and that label.
    pub(crate) lookalike: Option<[String; 2]>,
}

impl Labels {
    /// The most lenient reading that cannot merge two different categories among `texts`.
    pub(crate) fn reading(texts: &[impl AsRef<str>], any_case: bool) -> Reading {
        let mut reading = Reading::allowances(texts);
        let safe = || {
            let clashes = case_clashes(texts.iter().map(AsRef::as_ref));
            clashes.iter().all(|set| Reading::allowances(&set[..1]).any_case)
        };
        reading.any_case = any_case || (reading.any_case && safe());
        reading
    }
}

/// The form in which spellings that look alike are equal, as [`Reading`] has it. Accents that are
/// only partly composed stay as they are, since SQL could not list every such spelling.
fn key<'a>(reading: &Reading, text: &'a str) -> Cow<'a, str> {
    match (text.is_ascii(), reading.any_case || reading.whole_numbers) {
        (true, false) => text.into(),
        (true, true) => reading.key(text).into(),
        (false, _) => {
            let typed = Reading::typed(text);
            reading.key(&if is_nfd(&typed) { typed.nfc().collect() } else { typed }).into()
        }
    }
}

/// The key of a spelling with its accents apart from their letters.
fn decomposed(reading: &Reading, text: &str) -> String {
    reading.key(&Reading::forms(text).pop().unwrap_or_default())
}

/// The [`decomposed`] keys that several labels have, as `É` and `é` do where ASCII letters match in
/// any case. A model reads a cell with such a key only as a label spelt that very way.
fn doubtful(reading: &Reading, texts: &[&Cow<'_, str>]) -> HashSet<String> {
    let mut first = HashMap::default();
    let doubted = |text: &&Cow<'_, str>| {
        let (apart, key) = (decomposed(reading, text), key(reading, text));
        (*first.entry(apart.clone()).or_insert_with(|| key.to_string()) != key).then_some(apart)
    };
    texts.iter().filter(|text| reading.any_case && !text.is_ascii()).filter_map(doubted).collect()
}

/// The sets of `labels` that differ only in letter case, in order.
pub(crate) fn case_clashes<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<Vec<&'a str>> {
    let mut sets = HashMap::<String, Vec<&str>>::default();
    labels.for_each(|label| sets.entry(label.to_lowercase()).or_default().push(label));
    let mut clashes: Vec<Vec<&str>> = sets.into_values().filter(|set| set.len() > 1).collect();
    for set in &mut clashes {
        set.sort_unstable();
        set.dedup();
    }
    clashes.retain(|set| set.len() > 1);
    clashes.sort_unstable();
    clashes
}

impl ColumnBuilder {
    /// Each spelling's text, or `None` if it is missing in a column with the `known` labels.
    fn label_texts(&self, reading: &Reading, known: &[String]) -> Vec<Option<Cow<'_, str>>> {
        let mut missing = reading.missing_labels(known);
        missing.extend(self.absent.iter().map(String::as_str));
        self.texts().map(|text| Some(text).filter(|text| !missing.contains(&&**text))).collect()
    }

    /// The cells as the categories that they spell. Of several spellings of one, the commonest is
    /// its label. A file may have `declared` some labels.
    pub(crate) fn into_labels(self, declared: &[String], any_case: bool) -> Labels {
        let plain = Reading { missing: self.hints.missing.clone(), ..Reading::default() };
        let texts = self.label_texts(&plain, declared);
        let present: Vec<&Cow<'_, str>> = texts.iter().flatten().collect();
        let reading = Reading { missing: plain.missing, ..Labels::reading(&present, any_case) };

        let doubtful = doubtful(&reading, &present);
        let (mut places, mut spellings) = (HashMap::default(), Vec::<Vec<usize>>::new());
        let mut values = vec![f64::NAN; texts.len()];
        for (code, text) in
            texts.iter().enumerate().filter_map(|(code, text)| Some((code, text.as_ref()?)))
        {
            let doubtful = !doubtful.is_empty() && doubtful.contains(&decomposed(&reading, text));
            let key = if doubtful { reading.key(text).into() } else { key(&reading, text) };
            let place = *places.entry(key).or_insert(spellings.len());
            spellings.resize_with(places.len(), Vec::new);
            spellings[place].push(code);
            values[code] = place as f64;
        }
        let counts =
            if spellings.iter().any(|codes| codes.len() > 1) { self.counts() } else { Vec::new() };
        let commonest = |codes: &Vec<usize>| {
            let mut rows = HashMap::<&str, usize>::default();
            for &code in codes {
                *rows.entry(texts[code].as_deref().unwrap_or_default()).or_default() +=
                    counts.get(code).unwrap_or(&0);
            }
            let best = rows.into_iter().min_by_key(|&(text, rows)| (Reverse(rows), text));
            best.map(|(text, _)| text.to_owned()).unwrap_or_default()
        };
        let labels: Vec<String> = spellings.iter().map(commonest).collect();
        let merged = spellings.iter().zip(&labels).filter(|(codes, _)| codes.len() > 1);
        let pairs = merged.flat_map(|(codes, label)| {
            codes
                .iter()
                .flat_map(|&code| &texts[code])
                .map(move |text| [text.as_ref(), label.as_str()])
        });
        let lookalike = pairs
            .filter(|[text, label]| reading.key(text) != reading.key(label))
            .min()
            .map(|pair| pair.map(str::to_owned));
        drop(places);
        Labels { labels, column: Column::coded(self.codes, values), reading, lookalike }
    }
}

/// The labels of a model's attribute or of a scale, ready to be looked up.
#[derive(Debug)]
pub(crate) struct Known {
    labels: Vec<String>,
    reading: Reading,
    matcher: Matcher,
    ordered: bool,
}

impl Known {
    pub(crate) fn new(labels: &[String], reading: &Reading, ordered: bool) -> Self {
        let matcher = Matcher::new(labels, reading);
        Self { labels: labels.to_vec(), reading: reading.clone(), matcher, ordered }
    }

    /// Reads `column`, and gives the labels that are new too, each with its number of rows.
    ///
    /// An ordered scale keeps all of its labels and admits no others. Otherwise the labels are just
    /// those that occur.
    pub(crate) fn read(
        &self,
        column: ColumnBuilder,
    ) -> Result<(Labels, Vec<(String, usize)>), Error> {
        let mut reading = self.reading.clone();
        reading.missing.extend_from_slice(&column.hints.missing);
        let texts = column.label_texts(&reading, &self.labels);
        let mut labels = if self.ordered { self.labels.clone() } else { Vec::new() };
        let (mut places, mut new) = (HashMap::default(), Vec::new());
        let mut values = vec![f64::NAN; texts.len()];
        for (code, text) in
            texts.iter().enumerate().filter_map(|(code, text)| Some((code, text.as_ref()?)))
        {
            let known = self.matcher.place(text);
            values[code] = match known {
                Some(place) if self.ordered => place,
                None if self.ordered => {
                    let nearest = Nearest::among(text, self.labels.iter().map(String::as_str));
                    return Err(column.error(
                        code,
                        format!("is not on the scale {}{nearest}", list(&self.labels)),
                    ));
                }
                _ => *places.entry(known.ok_or_else(|| reading.key(text))).or_insert_with(|| {
                    new.extend(known.is_none().then_some(labels.len()));
                    labels.push(
                        known.map_or_else(|| text.to_string(), |place| self.labels[place].clone()),
                    );
                    labels.len() - 1
                }),
            } as f64;
        }
        drop(places);
        let column = Column::coded(column.codes, values);
        let counts = if new.is_empty() { Vec::new() } else { column.label_counts(labels.len()) };
        let new = new.into_iter().map(|place| (labels[place].clone(), counts[place])).collect();
        Ok((Labels { labels, column, reading: self.reading.clone(), lookalike: None }, new))
    }
}
