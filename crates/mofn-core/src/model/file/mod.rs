//! The versioned JSON file of a model.
//!
//! The types here are the format. They refer to attributes and labels by name, and are apart from
//! the model's own types so that those can change while saved files still open.

mod expression;
mod layout;
mod read;
mod write;

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::expression::{Expression, Item};
use super::{RoundSummary, Usual};
use crate::{Knowledge, Reading, Target};

const FORMAT: &str = "mofn-model";
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u64,
    target: Target,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class_weights: Option<Vec<f64>>,
    attributes: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unused: Vec<Entry>,
    rules: Vec<Rule>,
    otherwise: Rule,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    class_scores: Vec<ClassScore>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rounds: Vec<RoundSummary>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    usual: Vec<Usual>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Type {
    Numeric,
    Date,
    Time,
    Nominal,
    Ordinal,
}

/// An input, which has a `type`, or a constructed attribute, which `is` an expression.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    r#type: Option<Type>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Reading::is_plain")]
    reading: Reading,
    #[serde(default, skip_serializing_if = "Knowledge::is_empty")]
    knowledge: Knowledge,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    is: Option<Expression>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    levels: Option<Vec<Counts>>,
}

/// One test: a list of values, one or two ends of a range, or a comparison. A value is a label
/// where the attribute has labels, and otherwise a number.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Selector {
    attribute: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    r#in: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    not_in: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    above: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at_least: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    below: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at_most: Option<Value>,
    /// A sign such as `<=`, and the other attribute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    compare: Option<(String, String)>,
    #[serde(default, skip_serializing_if = "Not::not")]
    or_missing: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    /// Only an `otherwise` that goes by `class_scores` has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    r#if: Vec<Selector>,
    #[serde(default, skip_serializing_if = "Not::not")]
    fixed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    odds: Option<Odds>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ClassScore {
    class: String,
    score: Vec<Item>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
}

/// The rows of a rule, with `t` and `u`, or those at one `value` of a score. Classes with no rows are
/// left out, which keeps a model of many classes small.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Counts {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value: Option<i32>,
    rows: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    effective_rows: Option<f64>,
    classes: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    t: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    u: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Odds {
    start: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grades: Vec<Grade>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Grade {
    class: String,
    /// Without one, it is the score of that class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    attribute: Option<String>,
    log_odds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at_least: Option<i32>,
}
