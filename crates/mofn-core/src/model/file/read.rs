//! From a file to a model, which is checked as one built in code is.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{ClassScore, Counts, Entry, FORMAT, File, Rule, Selector, Type, VERSION};
use crate::model::calibration::{self, Sample};
use crate::{
    Attribute, AttributeId, Bound, ClassId, CountRecord, Domain, Error, Grade, Model, Nearest,
    Odds, Record, Relation, RuleList, RuleRecord, Schema, Statistics, Test,
};

const RELATIONS: [Relation; 6] = [
    Relation::Equal,
    Relation::NotEqual,
    Relation::Less,
    Relation::AtMost,
    Relation::Greater,
    Relation::AtLeast,
];

/// What every version of the file has.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

fn parse(text: &str) -> Result<File, String> {
    let text = text.trim_start_matches('\u{feff}');
    let broken = |error: serde_json::Error| {
        format!(
            "the model file is {}: {error}",
            if error.is_eof() { "cut short" } else { "broken" }
        )
    };
    let Header { format, version } = serde_json::from_str(text).map_err(broken)?;
    if format.as_deref() != Some(FORMAT) {
        return Err(format!("this is not a mofn model, which has \"format\": {FORMAT:?}"));
    }
    match version {
        Some(found) if !(1..=VERSION).contains(&found) => {
            let advice = if found > VERSION { "; it needs a newer mofn" } else { "" };
            Err(format!(
                "the model has format version {found}, and this mofn reads versions 1 to {VERSION}{advice}"
            ))
        }
        _ => serde_json::from_str(text).map_err(broken),
    }
}

impl Model {
    /// Opens and checks the text of a JSON model file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let mut file = parse(text).map_err(Error::ModelFile)?;
        file.target.check()?;
        let mut loader = Loader { classes: places(&file.target.classes), ..Loader::default() };
        let mut counts = Vec::new();
        for entry in std::mem::take(&mut file.attributes) {
            counts.extend(loader.add(entry)?);
        }
        let mut unused = Loader::default();
        std::mem::take(&mut file.unused)
            .into_iter()
            .try_for_each(|entry| unused.add(entry).map(drop))?;
        let mut model =
            loader.model(&file)?.with_rounds(file.rounds).with_unused(unused.schema.inputs());
        model.usual = file.usual;
        if let Some(weights) = file.class_weights {
            model = model.with_class_weights(weights)?;
        }

        let rules = || file.rules.iter().chain([&file.otherwise]);
        let counted = rules().map(|r| &r.counts).chain(file.class_scores.iter().map(|s| &s.counts));
        let records: Result<Vec<_>, _> = counted.flatten().map(|c| loader.rule_record(c)).collect();
        let records = records.map_err(|problem| Error::invalid("statistics", problem))?;
        if records.is_empty() && counts.is_empty() {
            return Ok(model);
        }
        let statistics = Statistics { rules: records, counts };
        statistics.check(&model)?;
        let odds = rules().flat_map(|rule| &rule.odds).map(|odds| loader.odds(odds, &model));
        let odds: Result<Vec<_>, _> = odds.collect();
        model.odds = match odds.map_err(|problem| Error::invalid("odds", problem))? {
            odds if odds.len() == rules().count() => odds,
            // Version 1 has none.
            odds if odds.is_empty() => calibration::odds(&model, &statistics, Sample::each(&model)),
            _ => return Err(Error::invalid("odds", "either every rule has them, or none has")),
        };
        model.odds.iter().try_for_each(|odds| odds.check(&model))?;
        model.statistics = Some(statistics);
        Ok(model)
    }
}

type Places = HashMap<String, usize>;

fn places(labels: &[String]) -> Places {
    labels.iter().cloned().zip(0..).collect()
}

/// Looks up names. Its errors say what is wrong, and its caller says where.
#[derive(Default)]
pub(super) struct Loader {
    schema: Schema,
    /// For each attribute, the place of each of its labels.
    labels: Vec<Places>,
    classes: Places,
}

impl Loader {
    /// Adds an attribute, and gives its counts if it has any.
    fn add(&mut self, entry: Entry) -> Result<Option<CountRecord>, Error> {
        let Entry { name, r#type, labels, reading, knowledge, is, levels } = entry;
        let invalid = |problem: String| Error::invalid(format!("attribute {name:?}"), problem);
        let input = |domain| Attribute { name: name.clone(), domain, reading, knowledge };
        let attribute = match (r#type, is) {
            (Some(Type::Nominal), None) => self.schema.add_input(input(Domain::Nominal(labels))),
            (Some(Type::Ordinal), None) => self.schema.add_input(input(Domain::Ordinal(labels))),
            _ if !labels.is_empty() => {
                Err(invalid("only a nominal or ordinal input has labels".to_owned()))
            }
            (Some(Type::Numeric), None) => self.schema.add_input(input(Domain::Numeric)),
            (Some(Type::Date), None) => self.schema.add_input(input(Domain::Date)),
            (Some(Type::Time), None) => self.schema.add_input(input(Domain::Time)),
            (None, Some(is)) => self.schema.define(&name, self.definition(&is).map_err(invalid)?),
            _ => Err(invalid("it needs either \"type\" or \"is\"".to_owned())),
        }?;
        self.labels.push(places(self.schema.domain(attribute).labels().unwrap_or_default()));
        let Some(levels) = levels else { return Ok(None) };
        // Version 1 gives a count's levels in order, without their values.
        let level = |(place, level): (i32, &Counts)| {
            Ok((level.value.unwrap_or(place), self.record(level)?))
        };
        let levels = (0..).zip(&levels).map(level);
        Ok(Some(CountRecord {
            attribute,
            levels: levels.collect::<Result<_, _>>().map_err(invalid)?,
        }))
    }

    pub(super) fn attribute(&self, name: &str) -> Result<AttributeId, String> {
        self.schema.find(name).ok_or_else(|| {
            let names = self.schema.ids().map(|id| self.schema.attribute(id).name.as_str());
            format!("there is no attribute {name:?} above it{}", Nearest::among(name, names))
        })
    }

    fn class(&self, label: &str) -> Result<ClassId, String> {
        self.classes
            .get(label)
            .map(|&place| ClassId::new(place))
            .ok_or_else(|| format!("{label:?} is not one of the target's classes"))
    }

    pub(super) fn value(&self, id: AttributeId, value: &Value) -> Result<f64, String> {
        let Attribute { name, domain, .. } = self.schema.attribute(id);
        let (found, what) = match domain.labels() {
            Some(_) => (
                value
                    .as_str()
                    .and_then(|label| self.labels[id.index()].get(label))
                    .map(|&place| place as f64),
                "a label",
            ),
            None => (value.as_f64(), "a numeric value"),
        };
        found.ok_or_else(|| format!("{value} is not {what} of {name:?}"))
    }

    pub(super) fn selector(&self, saved: &Selector) -> Result<crate::Selector, String> {
        let attribute = self.attribute(&saved.attribute)?;
        let wrong = |problem: &str| format!("a selector on {:?} {problem}", saved.attribute);
        let listed = |values: &[Value]| {
            let index = |value| match self.value(attribute, value)? {
                index if f64::from(index as u32) == index => Ok(index as u32),
                _ => Err(wrong("lists a value outside its domain")),
            };
            let mut indices = values.iter().map(index).collect::<Result<Vec<u32>, String>>()?;
            indices.sort_unstable();
            Ok::<_, String>(indices)
        };
        let end =
            |exclusive: &Option<Value>, inclusive: &Option<Value>| match (exclusive, inclusive) {
                (None, None) => Ok(None),
                (Some(value), None) => self.value(attribute, value).map(Bound::exclusive).map(Some),
                (None, Some(value)) => self.value(attribute, value).map(Bound::inclusive).map(Some),
                (Some(_), Some(_)) => Err(wrong("has two ends on one side")),
            };
        let (lower, upper) =
            (end(&saved.above, &saved.at_least)?, end(&saved.below, &saved.at_most)?);
        let test = match (&saved.r#in, &saved.not_in, lower.or(upper), &saved.compare) {
            (Some(values), None, None, None) => Test::In(listed(values)?),
            (None, Some(values), None, None) => Test::NotIn(listed(values)?),
            (None, None, Some(_), None) => Test::Range { lower, upper },
            (None, None, None, Some((sign, other))) => {
                let relation = RELATIONS.into_iter().find(|relation| relation.symbol() == sign);
                Test::Compare(
                    relation.ok_or_else(|| wrong("compares with an unknown sign"))?,
                    self.attribute(other)?,
                )
            }
            _ => return Err(wrong("needs exactly one test: in, not_in, a range or compare")),
        };
        Ok(crate::Selector { attribute, test, missing: saved.or_missing })
    }

    pub(super) fn selectors(&self, saved: &[Selector]) -> Result<Vec<crate::Selector>, String> {
        saved.iter().map(|selector| self.selector(selector)).collect()
    }

    fn rule(&self, saved: &Rule) -> Result<crate::Rule, String> {
        let class = self.class(saved.class.as_deref().ok_or("it needs a class")?)?;
        Ok(crate::Rule { selectors: self.selectors(&saved.r#if)?, class, fixed: saved.fixed })
    }

    /// The model without its statistics.
    fn model(&self, file: &File) -> Result<Model, Error> {
        let rule = |(number, rule)| {
            self.rule(rule).map_err(|problem| Error::invalid(format!("rule {number}"), problem))
        };
        let rules = (1..).zip(&file.rules).map(rule).collect::<Result<_, _>>()?;
        let otherwise = match (&file.otherwise.class, file.class_scores.first()) {
            _ if !file.otherwise.r#if.is_empty() => Err("it can have no conditions".to_owned()),
            (Some(class), None) | (None, Some(ClassScore { class, .. })) => self.class(class),
            _ => Err("it needs either a class, or `class_scores` beside it".to_owned()),
        };
        let otherwise = otherwise.map_err(|problem| Error::invalid("otherwise", problem))?;
        let list = RuleList { rules, otherwise };
        let model = Model::new(self.schema.clone(), file.target.clone(), list)?;
        let score = |saved: &ClassScore| Ok((self.class(&saved.class)?, self.items(&saved.score)?));
        let scores: Result<Vec<_>, String> = file.class_scores.iter().map(score).collect();
        match scores.map_err(|problem| Error::invalid("class_scores", problem))? {
            scores if scores.is_empty() => Ok(model),
            scores => model.with_class_scores(scores),
        }
    }

    fn rule_record(&self, counts: &Counts) -> Result<RuleRecord, String> {
        let (total, unique) = counts.t.zip(counts.u).ok_or("a rule's counts need `t` and `u`")?;
        Ok(RuleRecord { decided: self.record(counts)?, total, unique })
    }

    fn record(&self, counts: &Counts) -> Result<Record, String> {
        let mut classes = vec![0.0; self.classes.len()];
        for (label, &weight) in &counts.classes {
            classes[self.class(label)?.index()] = weight;
        }
        let effective = counts.effective_rows.unwrap_or(counts.rows);
        Ok(Record { rows: counts.rows, effective, classes })
    }

    fn odds(&self, saved: &super::Odds, model: &Model) -> Result<Odds, String> {
        let grade = |saved: &super::Grade| {
            let class = self.class(&saved.class)?;
            let own = || model.class_scores().iter().find(|score| score.0 == class);
            let attribute = match &saved.attribute {
                Some(name) => self.attribute(name)?,
                None => own().ok_or("a grade needs an attribute")?.1,
            };
            Ok(Grade { attribute, class, log_odds: saved.log_odds, at_least: saved.at_least })
        };
        let grades = saved.grades.iter().map(grade).collect::<Result<_, String>>()?;
        Ok(Odds { start: saved.start.clone(), grades })
    }
}
