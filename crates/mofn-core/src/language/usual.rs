//! How labels are matched where a declaration does not say.

use std::collections::HashSet;

use crate::Reading;

/// The word that turns the usual allowances off.
pub(super) const EXACT: &str = "exact";
/// Words whose letter case never tells two categories apart.
const CASELESS: [&str; 8] =
    ["yes", "no", "true", "false", "male", "female", "positive", "negative"];

impl Reading {
    /// This reading with the allowances that people expect for `labels`: `YES` is `yes`, and `1.0`
    /// is `1`. None is made that would merge two of the labels.
    pub fn usual_for(&self, labels: &[String]) -> Self {
        let caseless =
            |label: &String| CASELESS.iter().any(|word| word.eq_ignore_ascii_case(label));
        let whole = |label: &String| {
            let digits = label.strip_prefix('-').unwrap_or(label);
            let digits = digits.strip_suffix(".0").unwrap_or(digits);
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        let usual = Self {
            any_case: labels.iter().any(caseless),
            whole_numbers: !labels.is_empty() && labels.iter().all(whole),
            ..self.clone()
        };
        let keys: HashSet<String> = labels.iter().map(|label| usual.key(label)).collect();
        if keys.len() == labels.len() { usual } else { self.clone() }
    }

    pub(super) fn matches_exactly(&self) -> bool {
        !self.any_case && !self.whole_numbers
    }

    /// The words that declare this reading of `labels`, of which all or none are `listed`.
    pub(super) fn declared_words(&self, labels: &[String], listed: bool) -> Vec<&'static str> {
        let exact = Self { any_case: false, whole_numbers: false, ..self.clone() };
        let implied = if listed {
            exact.usual_for(labels) == *self
        } else {
            // Which labels the rules will mention is open, so none may bring an allowance.
            *self == exact && labels.chunks(1).all(|label| exact.usual_for(label) == exact)
        };
        match (implied, self.matches_exactly()) {
            (true, _) => exact.words().collect(),
            (false, true) => self.words().chain([EXACT]).collect(),
            (false, false) => self.words().collect(),
        }
    }
}
