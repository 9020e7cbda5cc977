//! Reads a database's columns as labels.

use std::collections::HashSet;

use mofn_core::{Attribute, Reading};

use super::Dialect;
use super::steps::{Steps, Value};

/// The words by which a table spells false, and true.
const TRUTHS: [[&str; 6]; 2] =
    [["false", "f", "no", "n", "off", "0"], ["true", "t", "yes", "y", "on", "1"]];
/// Whole numbers from here on may share a double, so they are matched by their text alone.
const EXACT: f64 = (1u64 << 53) as f64;

/// A column as the keys of its labels, which is NULL where it is missing.
///
/// `used` are the labels that the model tells apart from the rest.
pub(super) fn label(
    steps: &mut Steps,
    dialect: Dialect,
    attribute: &Attribute,
    used: &[&str],
) -> Value {
    let (name, column) = (&attribute.name, &dialect.column(&attribute.name));
    let (reading, labels) = (&attribute.reading, attribute.domain.labels().unwrap_or_default());
    let text = dialect.as_text(column);

    // An engine that guessed the column's type has lost how its labels were spelt: `Yes` has
    // become `true`, and `007` has become `7.0`.
    let numbers = numbers(dialect, column, used).map(|case| (dialect.holds_numbers(column), case));
    let (holds_truths, spelt) = dialect.holds_truths(column);
    let truths = truths(dialect, labels, spelt)
        .map(|cases| (holds_truths, format!("CASE {text}{cases} ELSE {text} END")));
    let typed: String = (numbers.into_iter().chain(truths))
        .map(|(test, label)| format!("\n        WHEN {test}\n        THEN {label}"))
        .collect();
    let text =
        if typed.is_empty() { text } else { format!("CASE{typed}\n        ELSE {text} END") };

    let text = steps.bind(&format!("{name} text"), 0, &dialect.trimmed(&text));

    let cased = if reading.any_case { dialect.folded(&text.sql) } else { text.sql.clone() };
    let missing = dialect.list(&reading.missing_labels(labels));
    let present = format!("CASE WHEN {} NOT IN {missing} THEN {cased} END", text.sql);
    let alike = Lookalikes::new(attribute, used);
    let key = if reading.whole_numbers || !alike.is_empty() {
        let label = steps.bind(&format!("{name} cell"), text.ready, &present);
        steps.bind(name, label.ready, &respelt(dialect, &label.sql, reading, &alike))
    } else {
        steps.bind(name, text.ready, &present)
    };
    if !attribute.domain.is_ordered() || labels.is_empty() {
        return key;
    }
    let scale = dialect.list(&Vec::from_iter(labels.iter().map(|label| reading.key(label))));
    let refusal = dialect.refusal(name, "on its scale", &key.sql, dialect.text_type());
    let checked = format!("CASE WHEN {0} NOT IN {scale} THEN {refusal} ELSE {0} END", key.sql);
    steps.bind(&format!("{name} grade"), key.ready, &checked)
}

/// The cells that only look like a label or say the same, and are read as it all the same.
struct Lookalikes {
    /// The characters to replace before a cell is looked up.
    typography: Vec<(char, char)>,
    /// What a cell may then be, and the key that it stands for.
    cases: Vec<[String; 2]>,
}

impl Lookalikes {
    /// Those of the `used` labels. Labels that look like one another have none.
    fn new(attribute: &Attribute, used: &[&str]) -> Self {
        let reading = &attribute.reading;
        let (labels, matcher) =
            (attribute.domain.labels().unwrap_or_default(), attribute.matcher());
        let (used, mut cases) = (HashSet::<&str>::from_iter(used.iter().copied()), Vec::new());
        for (place, form) in
            matcher.forms().into_iter().filter(|form| used.contains(&*labels[form.0]))
        {
            let key = reading.key(&labels[place]);
            if form != key || Reading::TYPOGRAPHY.iter().any(|&(_, plain)| form.contains(plain)) {
                cases.extend(reading.spellings(form).into_iter().map(|form| [form, key.clone()]));
            }
        }
        let occurs =
            |&(_, plain): &(char, char)| cases.iter().any(|[form, _]| form.contains(plain));
        Self { typography: Reading::TYPOGRAPHY.into_iter().filter(occurs).collect(), cases }
    }

    fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }
}

/// `label` as its key: spelt as the label that it looks like, and a whole number without `.0`.
fn respelt(dialect: Dialect, label: &str, reading: &Reading, alike: &Lookalikes) -> String {
    let rest = if reading.whole_numbers {
        format!(
            "CASE WHEN {label} LIKE '%.0' THEN substr({label}, 1, length({label}) - 2) ELSE {label} END"
        )
    } else {
        label.to_owned()
    };
    if alike.is_empty() {
        return rest;
    }
    let typed = alike.typography.iter().fold(label.to_owned(), |text, &(fancy, plain)| {
        let [fancy, plain] = [fancy, plain].map(|c| dialect.string(&c.to_string()));
        format!("replace({text}, {fancy}, {plain})")
    });
    let case = |[form, key]: &[String; 2]| {
        format!("\n        WHEN {} THEN {}", dialect.string(form), dialect.string(key))
    };
    format!(
        "CASE {typed}{}\n        ELSE {rest} END",
        String::from_iter(alike.cases.iter().map(case))
    )
}

/// The label for a column that holds numbers; `None` if no label spells one.
fn numbers(dialect: Dialect, column: &str, labels: &[&str]) -> Option<String> {
    let (mut seen, mut cases) = (HashSet::new(), String::new());
    for label in labels {
        let Some(number) = label.parse().ok().filter(|n: &f64| n.abs() < EXACT) else { continue };
        // Every engine spells a small whole number in the usual way.
        let usual = number.abs() < 1e6 && (number as i32).to_string() == *label;
        if seen.insert((number + 0.0).to_bits()) && !usual {
            cases += &format!(" WHEN {} THEN {}", dialect.number(number), dialect.string(label));
        }
    }
    if dialect != Dialect::Sqlite {
        cases += &format!(" WHEN {} THEN NULL", dialect.as_double("'NaN'"));
    }
    let (number, text) = (dialect.as_double(&dialect.as_text(column)), dialect.number_text(column));
    let label =
        if cases.is_empty() { text } else { format!("CASE {number}{cases} ELSE {text} END") };
    (!seen.is_empty()).then_some(label)
}

/// The cases that turn the text of truth values back into labels, where that changes any.
fn truths(dialect: Dialect, labels: &[String], spelt: [&str; 2]) -> Option<String> {
    let case = |(words, spelt): (&[&str; 6], &str)| {
        let means = |label: &&String| words.iter().any(|word| label.eq_ignore_ascii_case(word));
        let label = labels.iter().find(means).filter(|_| !labels.iter().any(|l| l == spelt))?;
        Some(format!(" WHEN '{spelt}' THEN {}", dialect.string(label)))
    };
    let cases: String = TRUTHS.iter().zip(spelt).filter_map(case).collect();
    (!cases.is_empty()).then_some(cases)
}
