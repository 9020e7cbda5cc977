//! How labels are matched where a declaration does not say.

use std::collections::HashSet;

use crate::Reading;

/// The word that turns the usual allowances off.
pub(super) const EXACT: &str = "exact";
/// Words whose letter case never tells two categories apart. Single letters may be alleles.
const CASELESS: [&str; 8] =
    ["yes", "no", "true", "false", "male", "female", "positive", "negative"];

impl Reading {
    /// The allowances that people expect for `labels`: `YES` is `yes`, and `1.0` is `1`.
    pub fn allowances(labels: &[impl AsRef<str>]) -> Self {
        let labels = || labels.iter().map(AsRef::as_ref);
        let caseless = |label: &str| CASELESS.iter().any(|word| word.eq_ignore_ascii_case(label));
        let digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let number =
            |label: &str| label.strip_prefix('-').unwrap_or(label).splitn(2, '.').all(digits);
        Self {
            any_case: labels().any(caseless),
            whole_numbers: labels().next().is_some() && labels().all(number),
            ..Self::default()
        }
    }

    /// This reading with the [`allowances`](Self::allowances) for `labels`, unless those would
    /// merge two of them.
    pub fn usual_for(&self, labels: &[String]) -> Self {
        let Self { any_case, whole_numbers, .. } = Self::allowances(labels);
        let usual = Self { any_case, whole_numbers, ..self.clone() };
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
