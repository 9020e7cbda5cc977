//! What a query says of each row: its class, and perhaps its probabilities, rule and scores.

use mofn_core::{ClassId, Model, Odds};

use super::query::Query;
use super::steps::{Output, Value};
use super::{Dialect, Extras, SqlError};

/// The lowest power that is taken. PostgreSQL stops where an exponential underflows.
const LEAST_POWER: i32 = -700;

/// The columns that a query adds, named as `predict` names them.
pub(super) fn outputs(
    query: &mut Query<'_>,
    model: &Model,
    extras: Extras,
) -> Result<Vec<Output>, SqlError> {
    let dialect = query.dialect;
    let class = |place| dialect.string(model.target().label(model.class_at(place)));
    if extras == Extras::default() {
        return Ok(vec![(decision(query, model, class)?, "prediction".to_owned())]);
    }
    let place = place(query, model)?;
    let mut outputs = vec![(by_place(&place, model.places(), class), "prediction".to_owned())];
    if extras.probabilities {
        let names = model.target().classes.iter().map(|class| format!("p({class})"));
        outputs.extend(probabilities(query, model, &place)?.into_iter().zip(names));
    }
    if extras.explain {
        let name = |place| dialect.string(&model.rule_name(place));
        outputs.push((by_place(&place, model.rules().len() + 1, name), "rule".to_owned()));
        let scores = model.deciding_scores().into_iter();
        outputs.extend(scores.map(|(id, name)| (query.value(id).to_owned(), name)));
    }
    Ok(outputs)
}

/// Which of the model's places decides the row.
pub(super) fn place(query: &mut Query<'_>, model: &Model) -> Result<Value, SqlError> {
    let place = decision(query, model, |place| place.to_string())?;
    Ok(query.steps.append("place", &place))
}

/// The `value` of the place that decides the row.
fn decision(
    query: &mut Query<'_>,
    model: &Model,
    value: impl Fn(usize) -> String,
) -> Result<String, SqlError> {
    let mut cases = String::new();
    for (place, rule) in model.rules().iter().enumerate() {
        let test = query.joined(&rule.selectors, " AND ")?;
        cases += &format!("    WHEN {test} THEN {} -- rule {}\n", value(place), place + 1);
    }
    let scores =
        Vec::from_iter(model.class_scores().iter().map(|&(_, id)| query.value(id).to_owned()));
    if let [rivals @ .., _, _] = &scores[..] {
        let highest = query.steps.append("highest", &query.dialect.greatest(&scores));
        for (place, score) in (model.rules().len()..).zip(&scores[..=rivals.len()]) {
            cases += &format!("    WHEN {score} = {} THEN {}\n", highest.sql, value(place));
        }
    }
    let last = value(model.places() - 1);
    Ok(if cases.is_empty() { last } else { format!("CASE\n{cases}    ELSE {last}\n  END") })
}

/// The `value` of `place`, where the last of so many `places` stands for any later one too.
fn by_place(place: &Value, places: usize, value: impl Fn(usize) -> String) -> String {
    let case = |number| format!(" WHEN {number} THEN {}", value(number));
    match String::from_iter((0..places - 1).map(case)) {
        cases if cases.is_empty() => value(0),
        cases => format!("CASE {}{cases} ELSE {} END", place.sql, value(places - 1)),
    }
}

/// The probability of each class. See [`Odds`].
fn probabilities(
    query: &mut Query<'_>,
    model: &Model,
    place: &Value,
) -> Result<Vec<String>, SqlError> {
    let odds: Option<Vec<&Odds>> =
        (0..=model.rules().len()).map(|place| model.odds(place)).collect();
    let (odds, dialect) = (odds.ok_or(SqlError::Uncounted)?, query.dialect);
    let of_class = |value: &dyn Fn(&Odds, ClassId) -> String| {
        let each =
            |class| dialect.as_double(&by_place(place, odds.len(), |p| value(odds[p], class)));
        Vec::from_iter(model.target().ids().map(each))
    };
    if odds.iter().all(|odds| odds.grades.is_empty()) {
        return Ok(of_class(&|odds, class| {
            dialect.number(odds.probabilities(|_| 0.0)[class.index()])
        }));
    }
    let logs = of_class(&|odds, class| {
        let mut sum = dialect.number(odds.start[class.index()]);
        for grade in odds.grades.iter().filter(|grade| grade.class == class) {
            let (value, log_odds) = (query.value(grade.attribute), dialect.number(grade.log_odds));
            sum += &match grade.at_least {
                Some(least) => {
                    format!(" + CASE WHEN {value} >= {least} THEN {log_odds} ELSE 0 END")
                }
                None => format!(" + {log_odds} * {value}"),
            };
        }
        sum
    });
    Ok(softmax(query, dialect, &logs))
}

fn softmax(query: &mut Query<'_>, dialect: Dialect, logs: &[String]) -> Vec<String> {
    let steps = &mut query.steps;
    let logs = steps.append_all("log weight", logs);
    let most = steps.append("most", &dialect.greatest(&logs)).sql;
    let power = |log| dialect.greatest(&[format!("{log} - {most}"), LEAST_POWER.to_string()]);
    let weights = Vec::from_iter(logs.iter().map(|log| format!("exp({})", power(log))));
    let weights = steps.append_all("weight", &weights);
    let total = steps.append("total", &weights.join(" + ")).sql;
    weights.iter().map(|weight| format!("{weight} / {total}")).collect()
}
