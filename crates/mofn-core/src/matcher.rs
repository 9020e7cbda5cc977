//! The one rule for which label a cell spells.

use std::collections::HashMap;

use smallvec::SmallVec;

use crate::Reading;

/// For false and then true: how programs write it, and the other labels that say the same.
const TRUTHS: [([&str; 3], [&str; 2]); 2] =
    [(["false", "False", "FALSE"], ["0", "no"]), (["true", "True", "TRUE"], ["1", "yes"])];

/// Some labels, ready to be looked up. [`Reading`] has the steps.
///
/// ```
/// use mofn_core::{Matcher, Reading};
///
/// let labels = ["0".to_owned(), "1".to_owned()];
/// let matcher = Matcher::new(&labels, &Reading::allowances(&labels));
/// assert_eq!(["1.0", "False", "2"].map(|cell| matcher.place(cell)), [Some(1), Some(0), None]);
/// ```
#[derive(Clone, Debug)]
pub struct Matcher {
    reading: Reading,
    keys: Vec<String>,
    /// The labels that a cell may stand for, by its key once typed. There is nearly always one.
    claims: HashMap<String, SmallVec<usize, 1>>,
}

impl Matcher {
    /// Prepares `labels`, which are read so.
    pub fn new(labels: &[String], reading: &Reading) -> Self {
        let keys: Vec<String> = labels.iter().map(|label| reading.key(label)).collect();
        let claimed = |forms: &dyn Fn(&str) -> Vec<String>| {
            let mut claims = HashMap::<_, SmallVec<_, _>>::new();
            for (place, label) in labels.iter().enumerate() {
                for form in forms(label) {
                    let places = claims.entry(reading.key(&form)).or_default();
                    places.extend((places.last() != Some(&place)).then_some(place));
                }
            }
            claims
        };
        let mut claims = claimed(&Reading::forms);
        for (synonym, places) in claimed(&synonyms) {
            claims.entry(synonym).or_insert(places);
        }
        Self { reading: reading.clone(), keys, claims }
    }

    /// The place of the label that a trimmed cell spells.
    pub fn place(&self, text: &str) -> Option<usize> {
        let key = self.reading.key(text);
        let typed = (!text.is_ascii()).then(|| self.reading.key(&Reading::typed(text)));
        match self.claims.get(typed.as_ref().unwrap_or(&key))?[..] {
            [place] => Some(place),
            // Labels that look alike match only themselves.
            ref places => places.iter().copied().find(|&place| self.keys[place] == key),
        }
    }

    /// Every key that a cell has, once typed, if it can stand for just one label, with the place of that
    /// label. Any other cell matches only the label with its very key. They are in the labels' order.
    pub fn forms(&self) -> Vec<(usize, &str)> {
        let single = self.claims.iter().filter(|(_, places)| places.len() == 1);
        let mut forms: Vec<_> = single.map(|(form, places)| (places[0], form.as_str())).collect();
        forms.sort_unstable();
        forms
    }
}

/// How else a label is written if it says true or false. `1` is no word for yes: it may be any code.
fn synonyms(label: &str) -> Vec<String> {
    let label = label.strip_suffix(".0").unwrap_or(label);
    let mut found = Vec::new();
    for (words, others) in TRUTHS {
        if label.eq_ignore_ascii_case(words[0]) {
            found.extend(words.into_iter().chain(others).map(str::to_owned));
            found.push(format!("{}.0", others[0]));
        } else if others.iter().any(|other| label.eq_ignore_ascii_case(other)) {
            found.extend(words.map(str::to_owned));
        }
    }
    found
}
