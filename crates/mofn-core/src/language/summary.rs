//! What a model's printed text says, as data.

use serde::Serialize;

use super::card::Run;
use super::{Band, Cut, PointsTable};
use crate::{AttributeId, Definition, Model, Record, RuleRecord};

/// A model as a reader sees it: text and figures, with no identifiers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The column that it predicts.
    pub target: String,
    /// The labels of the classes.
    pub classes: Vec<String>,
    /// The weight of each class, where they differ.
    pub class_weights: Option<Vec<f64>>,
    /// Its size. See [`Model::conditions`].
    pub conditions: usize,
    /// How many rows it was counted on.
    pub rows: Option<f64>,
    /// The share of those rows that it gets right.
    pub accuracy: Option<f64>,
    /// Each rule, and then `otherwise`: once, or once for each class in `points`.
    pub rules: Vec<RuleSummary>,
    /// The constructed attributes that the rules need.
    pub definitions: Vec<DefinitionSummary>,
    /// The columns that the rules need.
    pub columns: Vec<ColumnSummary>,
    /// For a counted scorecard or checklist, how each cut does.
    pub cuts: Vec<Cut>,
    /// For such a card, its table from score to risk.
    pub risks: Vec<Band>,
    /// The table of points, if each class has a score.
    pub points: Option<PointsTable>,
}

/// One rule, or `otherwise`, as a flat row for a data frame. Figures are `None` without statistics.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleSummary {
    /// Its number from 1, or `otherwise`.
    pub rule: String,
    /// The class that it predicts.
    pub class: String,
    /// Its selectors joined by `&`; empty for `otherwise`.
    pub conditions: String,
    /// Whether revising must leave it as it is.
    pub fixed: bool,
    /// How many rows it decides.
    pub rows: Option<f64>,
    /// The share of those rows that belong to its class; `None` too where it decides none.
    pub precision: Option<f64>,
    /// The lower end of the precision's 95% interval.
    pub precision_low: Option<f64>,
    /// The upper end of the precision's 95% interval.
    pub precision_high: Option<f64>,
    /// The rows of its class that it matches.
    pub t_weight: Option<f64>,
    /// Those of them that no other rule for the class matches.
    pub u_weight: Option<f64>,
}

/// A constructed attribute, spelt out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DefinitionSummary {
    /// Its name.
    pub name: String,
    /// `count`, `score`, `all`, `any`, `selector`, `arithmetic` or `mapping`.
    pub kind: &'static str,
    /// The opening words of its definition, which are all of it where there are no items.
    pub lead: String,
    /// The selectors, items or cases that follow.
    pub items: Vec<String>,
    /// For a count or a score with statistics, the rows seen at its values, from the lowest up.
    pub levels: Vec<LevelSummary>,
}

/// The rows seen at one value of a count, or at neighbouring values of a score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelSummary {
    /// How many items hold, or the lowest of the scores.
    pub count: i32,
    /// The value or values as they print, such as `4`, `4..5` or `>=9`.
    pub scores: String,
    /// How many rows.
    pub rows: f64,
    /// The rate of each class among them; empty where there are no rows.
    pub rates: Vec<ClassShare>,
}

/// One class's share of some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassShare {
    /// The class's label.
    pub class: String,
    /// From 0 to 1.
    pub share: f64,
}

/// A column that a model needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// `numeric`, `nominal`, `ordinal` or `date`.
    pub kind: &'static str,
}

impl Model {
    /// What its printed text says, as data.
    pub fn summary(&self) -> Summary {
        let schema = self.schema();
        let needed = self.needed();
        let column = |id| {
            let attribute = schema.attribute(id);
            ColumnSummary { name: attribute.name.clone(), kind: attribute.domain.kind() }
        };
        let records = self.statistics().map(|s| s.rules.iter().map(|rule| &rule.decided));
        let accuracy = records.clone().and_then(|records| {
            let all: f64 = records.clone().flat_map(|record| &record.classes).sum();
            let own = |(place, r): (usize, &Record)| r.classes[self.class_at(place).index()];
            (all > 0.0).then(|| records.enumerate().map(own).sum::<f64>() / all)
        });
        Summary {
            target: self.target().name.clone(),
            classes: self.target().classes.clone(),
            class_weights: self.class_weights().map(<[f64]>::to_vec),
            conditions: self.conditions(),
            rows: records.map(|records| records.map(|record| record.rows).sum()),
            accuracy,
            cuts: self.cuts().unwrap_or_default(),
            risks: self.bands(),
            points: self.points_table(),
            rules: (0..self.places()).map(|place| self.rule_summary(place)).collect(),
            definitions: (schema.definitions().filter(|&(id, _)| {
                needed[id.index()] && !self.is_class_score(id) && !schema.is_implied(id)
            }))
            .map(|(id, definition)| self.definition_summary(id, definition))
            .collect(),
            columns: (schema.ids())
                .filter(|&id| needed[id.index()] && schema.definition(id).is_none())
                .map(column)
                .collect(),
        }
    }

    /// A remark on each rule that decides no row, or whose rows are mostly of another class, under
    /// the class weights. The cut of a card may well take in such rows.
    pub fn doubts(&self) -> Vec<String> {
        let records = self.statistics().map_or(&[][..], |statistics| &statistics.rules);
        let is_card = self.card().is_some();
        let doubt = |(place, record): (usize, &RuleRecord)| {
            let is_rule = place < self.rules().len();
            let name = format!("{}{}", if is_rule { "rule " } else { "" }, self.rule_name(place));
            let weight = |class: usize| {
                record.decided.classes[class] * self.class_weights().map_or(1.0, |w| w[class])
            };
            let classes = 0..record.decided.classes.len();
            let best = classes.max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
            if record.decided.rows == 0.0 {
                return is_rule.then(|| format!("{name} decides none of these rows"));
            }
            let outweighed = weight(best) > weight(self.class_at(place).index());
            (outweighed && !is_card && (is_rule || self.class_scores().is_empty())).then(|| {
                format!("the rows of {name} are more probably {:?}", self.target().classes[best])
            })
        };
        records.iter().enumerate().filter_map(doubt).collect()
    }

    /// What the rule at `place` is called: its number from 1, or `otherwise`.
    pub fn rule_name(&self, place: usize) -> String {
        self.rules().get(place).map_or("otherwise".to_owned(), |_| (place + 1).to_string())
    }

    fn rule_summary(&self, place: usize) -> RuleSummary {
        let (rule, class) = (self.rules().get(place), self.class_at(place));
        let record = self.statistics().map(|statistics| &statistics.rules[place]);
        let interval = record.and_then(|record| record.decided.interval(class));
        RuleSummary {
            rule: self.rule_name(place),
            class: self.target().label(class).to_owned(),
            conditions: self.schema().conditions_text(rule.map_or(&[], |rule| &rule.selectors)),
            fixed: rule.is_some_and(|rule| rule.fixed),
            rows: record.map(|record| record.decided.rows),
            precision: record.and_then(|record| record.decided.share(class)),
            precision_low: interval.map(|(low, _)| low),
            precision_high: interval.map(|(_, high)| high),
            t_weight: record.map(|record| record.total),
            u_weight: record.map(|record| record.unique),
        }
    }

    fn definition_summary(&self, id: AttributeId, definition: &Definition) -> DefinitionSummary {
        let (lead, items) = self.schema().definition_parts(definition);
        let level = |count: i32, scores: String, record: &Record| {
            let rate = |class| {
                let share = record.share(class)?;
                Some(ClassShare { class: self.target().label(class).to_owned(), share })
            };
            let rates = self.target().ids().map_while(rate).collect();
            LevelSummary { count, scores, rows: record.rows, rates }
        };
        let levels = if self.schema().domain(id).size().is_some() {
            let levels = self.statistics().into_iter().flat_map(|all| all.levels(id));
            levels.map(|(count, record)| level(count, count.to_string(), record)).collect()
        } else {
            let run = |Run { levels, text, record }| level(levels[0].0, text, &record);
            self.runs(id).into_iter().map(run).collect()
        };
        let name = self.schema().attribute(id).name.clone();
        DefinitionSummary { name, kind: definition.kind(), lead, items, levels }
    }
}

impl LevelSummary {
    /// The classes seen at this value, commonest first.
    pub fn commonest(&self) -> Vec<&ClassShare> {
        let mut seen: Vec<_> = self.rates.iter().filter(|rate| rate.share > 0.0).collect();
        seen.sort_by(|a, b| b.share.total_cmp(&a.share));
        seen
    }
}
