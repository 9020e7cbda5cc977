//! The rules and definitions: the part of the report that a notebook shows too.

use askama::Template;
use mofn_core::language::{
    DefinitionSummary, LevelSummary, RuleSummary, counted, percent_text, rows_text,
};
use mofn_core::{Model, Selector};

use super::card::{Card, Points, condition, has_steps};

/// How many classes of a chart get a colour each; the style sheet has as many. The rest are grey.
const COLOURS: usize = 6;

#[derive(Template)]
#[template(path = "rules.html")]
pub(super) struct Rules {
    card: Option<Card>,
    /// Empty if the card or the table of points says it all.
    rules: Vec<Rule>,
    points: Option<Points>,
    definitions: Vec<Definition>,
    counted: bool,
}

struct Rule {
    name: String,
    class: String,
    conditions: Vec<String>,
    record: String,
    /// The rows that it decides rightly and wrongly, as percentages of the most that any rule decides.
    bar: [f64; 2],
}

struct Definition {
    name: String,
    lead: String,
    items: Vec<String>,
    is_count: bool,
    /// What the rules ask of it, each with the rules that do.
    uses: Vec<(String, String)>,
    /// The classes in its chart, in the order of their colours.
    legend: Vec<String>,
    levels: Vec<Level>,
}

struct Level {
    scores: String,
    rows: String,
    parts: Vec<Part>,
}

struct Part {
    colour: usize,
    class: String,
    width: f64,
    text: String,
}

/// A selector with the signs of print, and without its brackets, for which a page has better means.
pub(super) fn bare(selector: &str) -> String {
    let inner = selector.strip_circumfix('[', ']');
    let inner = inner.filter(|inner| !inner.contains("] & ["));
    let (mut text, mut quoted, mut escaped) = (String::new(), false, false);
    for c in inner.unwrap_or(selector).chars() {
        let signs = [('!', '≠'), ('<', '≤'), ('>', '≥')];
        match signs.iter().find(|(first, _)| c == '=' && !quoted && text.ends_with(*first)) {
            Some(&(_, sign)) => text.replace_range(text.len() - 1.., sign.encode_utf8(&mut [0; 4])),
            None => text.push(c),
        }
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    text
}

impl Rules {
    /// A card has the risks that `own` predicts. The rules have their records in `model`, which is the
    /// same one, counted on the rows that the page is about.
    pub(super) fn new(own: &Model, model: &Model) -> Self {
        let summary = model.summary();
        let (card, points) = (Card::new(own, &own.summary()), Points::new(model, &summary));
        let listed =
            if card.is_some() { 0 } else { model.rules().len() + usize::from(points.is_none()) };
        let is_other =
            |d: &&DefinitionSummary| card.as_ref().is_none_or(|card| card.score != d.name);
        let most = summary.rules.iter().filter_map(|rule| rule.rows).fold(1.0, f64::max);
        let text = |selector: &Selector| condition(model.schema(), selector);
        let rule = |(place, rule): (usize, &RuleSummary)| {
            let selectors = model.rules().get(place).into_iter().flat_map(|rule| &rule.selectors);
            let (rows, right) = (rule.rows.unwrap_or(0.0), rule.precision.unwrap_or(0.0));
            let record = [counted(rows, "row")].into_iter().chain(rule.precision_text());
            Rule {
                name: rule.rule.clone(),
                class: rule.class.clone(),
                conditions: selectors.map(text).collect(),
                record: record.collect::<Vec<_>>().join(", "),
                bar: [right, 1.0 - right].map(|share| 100.0 * share * rows / most),
            }
        };
        Self {
            rules: summary.rules.iter().take(listed).enumerate().map(rule).collect(),
            definitions: summary
                .definitions
                .iter()
                .filter(is_other)
                .map(|d| Definition::new(model, d))
                .collect(),
            counted: summary.rows.is_some(),
            card,
            points,
        }
    }

    /// Whether it lists any rule, and is not just a card or a table of points.
    pub(super) fn has_list(&self) -> bool {
        !self.rules.is_empty()
    }

    /// What to call the model.
    pub(super) fn kind(&self) -> &'static str {
        match &self.card {
            Some(card) if card.is_checklist => "Checklist",
            _ if self.rules.is_empty() => "Scorecard",
            _ => "Rules",
        }
    }
}

impl Definition {
    fn new(model: &Model, summary: &DefinitionSummary) -> Self {
        let id = model.schema().find(&summary.name);
        let (mut uses, mut asked_for) = (Vec::<(String, String)>::new(), Vec::new());
        for (number, rule) in (1..).zip(model.rules()) {
            for selector in rule.selectors.iter().filter(|selector| Some(selector.attribute) == id)
            {
                let text = bare(&model.schema().selector_text(selector));
                match uses.iter_mut().find(|(asked, _)| *asked == text) {
                    Some((_, rules)) => {
                        *rules = format!("{}, {number}", rules.replace("rule ", "rules "))
                    }
                    None => uses.push((text, format!("rule {number}"))),
                }
                asked_for.push(rule.class.index());
            }
        }

        // Colours go to the classes that the count is there to find, and then to the commonest.
        let classes = &model.target().classes;
        let rows = |class: usize| {
            let of_level = |level: &LevelSummary| Some(level.rows * level.rates.get(class)?.share);
            summary.levels.iter().filter_map(of_level).sum::<f64>()
        };
        let mut order: Vec<usize> = (0..classes.len()).filter(|&class| rows(class) > 0.0).collect();
        order.sort_by_cached_key(|class| (!asked_for.contains(class), -(rows(*class) as i64)));
        let coloured =
            if order.len() <= COLOURS { order.len() } else { asked_for_count(&order, &asked_for) };
        let (named, rest) = order.split_at(coloured);
        let level = |level: &LevelSummary| {
            let share = |&class: &usize| level.rates.get(class).map_or(0.0, |rate| rate.share);
            let named =
                named.iter().enumerate().map(|(colour, c)| (colour, &*classes[*c], share(c)));
            let shares = named.chain([(COLOURS, "other classes", rest.iter().map(share).sum())]);
            let part = |(colour, class, share): (usize, &str, f64)| Part {
                colour,
                class: class.to_owned(),
                width: 100.0 * share,
                text: percent_text(share),
            };
            let parts = shares.filter(|&(.., share)| share > 0.0).map(part).collect();
            Level { scores: bare(&level.scores), rows: rows_text(level.rows), parts }
        };
        Self {
            name: summary.name.clone(),
            lead: bare(&summary.lead),
            items: summary.items.iter().map(|item| bare(item)).collect(),
            is_count: summary.kind == "count",
            uses,
            legend: named.iter().map(|&class| classes[class].clone()).collect(),
            levels: summary.levels.iter().map(level).collect(),
        }
    }

    fn has_other_classes(&self) -> bool {
        self.levels.iter().flat_map(|level| &level.parts).any(|part| part.colour == COLOURS)
    }
}

/// How many of the first classes in `order` get a colour when not all can: those asked for, if any.
fn asked_for_count(order: &[usize], asked_for: &[usize]) -> usize {
    match order.iter().take(COLOURS).filter(|class| asked_for.contains(class)).count() {
        0 => COLOURS,
        count => count,
    }
}
