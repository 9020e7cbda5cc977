//! The versioned JSON file of a model.
//!
//! The types here are the format. They refer to attributes and labels by name, and are apart from
//! the model's own types so that those can change while saved files still open.

mod layout;
mod read;
mod write;

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RoundSummary;
use crate::{Reading, Target};

const FORMAT: &str = "mofn-model";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u64,
    target: Target,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class_weights: Option<Vec<f64>>,
    attributes: Vec<Entry>,
    rules: Vec<Rule>,
    otherwise: Rule,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rounds: Vec<RoundSummary>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Type {
    Numeric,
    Date,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    is: Option<Expression>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    levels: Option<Vec<Record>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expression {
    Selector(Box<Selector>),
    All(Vec<Selector>),
    Any(Vec<Selector>),
    Count(Vec<Selector>),
    Sum(String, String),
    Difference(String, String),
    Product(String, String),
    Ratio(String, String),
    Cases(Vec<Case>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    label: String,
    r#if: Selector,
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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    class: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    r#if: Vec<Selector>,
    #[serde(default, skip_serializing_if = "Not::not")]
    fixed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Counts {
    rows: f64,
    classes: BTreeMap<String, f64>,
    t: f64,
    u: f64,
}

/// Classes with no rows are left out, which keeps a model of many classes small.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    rows: f64,
    classes: BTreeMap<String, f64>,
}
