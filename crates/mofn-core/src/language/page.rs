//! The layout of a whole model.

use std::fmt::{self, Write};

use super::card::write_bands;
use super::literal::{self, counted, label_text, number_text, percent_text, rows_text};
use super::points::MOST_POINTS;
use super::{Align, DefinitionSummary, LevelSummary, RuleSummary, Summary, structure, table_text};
use crate::{Attribute, Domain, Model, Reading, Record, RuleList, Schema, Target};

/// Where long rules and lists are wrapped.
const WIDTH: usize = 100;
/// The widest rule that leaves room for its statistics beside it.
const BESIDE: usize = 60;
/// The longest heading of a rule that the others are padded to line up with.
const ALIGNED_HEAD: usize = 40;
/// The most labels that a nominal column lists. Rules decide alike without the list, so a longer
/// one is left out.
const LISTED_LABELS: usize = 50;
/// The most classes that get a column each in a count's table, or a mention in one of its rows.
const TABLED_CLASSES: usize = 4;

impl Schema {
    /// Rules and the definitions that they need, with no statistics or declarations.
    pub fn rules_text(&self, target: &Target, list: &RuleList) -> String {
        let mut text = self.rule_texts(target, list).join("\n") + "\n";
        let needed = self.needed_by(list);
        for (id, definition) in
            self.definitions().filter(|&(id, _)| needed[id.index()] && !self.is_implied(id))
        {
            let (lead, items) = self.definition_parts(definition);
            text += &format!("\n{}", definition_lines(&self.attribute(id).name, &lead, &items));
        }
        text
    }

    /// Each rule, wrapped, and then `otherwise`.
    fn rule_texts(&self, target: &Target, list: &RuleList) -> Vec<String> {
        let class = |class| label_text(target.label(class));
        let head = |class| format!("{} = {class}", literal::name(&target.name));
        let heads: Vec<String> = list.rules.iter().map(|rule| head(class(rule.class))).collect();
        let pad = heads.iter().map(|h| width(h)).filter(|&w| w <= ALIGNED_HEAD).max().unwrap_or(0);
        let rules = list.rules.iter().zip(heads).map(|(rule, head)| {
            let selectors = rule.selectors.iter().enumerate().map(|(place, selector)| {
                format!("{}{}", if place == 0 { "" } else { "& " }, self.selector_text(selector))
            });
            let pieces = selectors.chain(rule.fixed.then(|| "(fixed)".to_owned()));
            wrapped(format!("{head:pad$}  if "), pieces, pad + 3)
        });
        rules.chain([format!("otherwise {}", class(list.otherwise))]).collect()
    }
}

/// The text that `mofn show` prints, which [`Model::from_rules`] reads back.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.summary();
        let mut rules = self.schema().rule_texts(self.target(), self.list());
        rules.truncate(self.rules().len() + usize::from(summary.points.is_none()));
        let widest = rules.iter().map(|rule| width(rule)).max().unwrap_or(0);
        for (text, rule) in rules.iter().zip(&summary.rules) {
            match record(rule) {
                None => writeln!(f, "{text}")?,
                Some(record) if widest <= BESIDE => writeln!(f, "{text:widest$}  # {record}")?,
                Some(record) => writeln!(f, "{text}\n    # {record}")?,
            }
        }
        if let Some(points) = &summary.points {
            write!(f, "otherwise {MOST_POINTS}:\n{}", points.text())?;
            write_winners(f, &summary.rules[self.rules().len()..])?;
        }
        let card = self.card().map(|card| &self.schema().attribute(card.cut.attribute).name);
        let mut after_one_line = false;
        for definition in &summary.definitions {
            let DefinitionSummary { name, lead, items, .. } = definition;
            let gap = if after_one_line && items.is_empty() { "" } else { "\n" };
            after_one_line = items.is_empty();
            write!(f, "{gap}{}", definition_lines(name, lead, items))?;
            let heading = if definition.kind == "count" { "hold" } else { "score" };
            if card == Some(name) && !summary.risks.is_empty() {
                write_bands(f, heading, &summary.risks)?;
            } else {
                write_levels(f, heading, definition, &summary.classes)?;
            }
        }
        writeln!(f)?;
        write_legend(f, self, &summary)?;
        writeln!(f)?;
        write_declarations(f, self, &summary)
    }
}

pub(super) fn width(text: &str) -> usize {
    text.chars().count()
}

/// `start` and then `pieces` with spaces between, going on to indented lines where they overflow.
pub(super) fn wrapped(
    start: String,
    pieces: impl Iterator<Item = String>,
    indent: usize,
) -> String {
    let (mut column, mut text) = (width(&start), start);
    for (place, piece) in pieces.enumerate() {
        if place > 0 && column + 1 + width(&piece) > WIDTH {
            _ = write!(text, "\n{:indent$}", "");
            column = indent;
        } else if place > 0 {
            text.push(' ');
            column += 1;
        }
        column += width(&piece);
        text += &piece;
    }
    text
}

/// `items` with `separator` after each but the last, which has `end`.
pub(super) fn separated(
    items: Vec<String>,
    separator: &str,
    end: &str,
) -> impl Iterator<Item = String> {
    let last = items.len().saturating_sub(1);
    items
        .into_iter()
        .enumerate()
        .map(move |(i, item)| item + if i < last { separator } else { end })
}

fn definition_lines(name: &str, lead: &str, items: &[String]) -> String {
    let items: String = items.iter().map(|item| format!("  {item}\n")).collect();
    format!("{} = {lead}\n{items}", literal::name(name))
}

fn record(rule: &RuleSummary) -> Option<String> {
    let mut text = counted(rule.rows?, "row");
    if let Some(precision) = rule.precision_text() {
        text += &format!(", {precision}");
    }
    if rule.conditions.is_empty() {
        return Some(text);
    }
    let (t, u) = (rule.t_weight?, rule.u_weight?);
    Some(format!("{}: {text}, t={t} u={u}", rule.rule))
}

impl RuleSummary {
    /// Its precision in words, such as `96% right (94-98%)`.
    pub fn precision_text(&self) -> Option<String> {
        let (low, high) = (percent_text(self.precision_low?), percent_text(self.precision_high?));
        let low = low.trim_end_matches('%');
        Some(format!("{} right ({low}-{high})", percent_text(self.precision?)))
    }
}

/// How often each class with a score wins, and is right.
fn write_winners(out: &mut impl Write, places: &[RuleSummary]) -> fmt::Result {
    let row = |place: &RuleSummary| {
        let (class, right) = (label_text(&place.class).into(), place.precision_text());
        Some([class, counted(place.rows?, "row"), right.unwrap_or_default()])
    };
    let rows: Vec<_> = places.iter().filter_map(row).collect();
    let table = table_text(&rows, &[Align::Left, Align::Right, Align::Left]);
    table.lines().try_for_each(|line| writeln!(out, "  #  {line}"))
}

/// A count's table, from its value to the rates of the classes.
fn write_levels(
    out: &mut impl Write,
    heading: &str,
    count: &DefinitionSummary,
    classes: &[String],
) -> fmt::Result {
    if count.levels.is_empty() {
        return Ok(());
    }
    let tabled = classes.len() <= TABLED_CLASSES;
    let row = |level: &LevelSummary| {
        let mut cells = vec![level.scores.clone(), rows_text(level.rows)];
        if tabled {
            cells.extend(level.rates.iter().map(|rate| percent_text(rate.share)));
        } else {
            let commonest = level.commonest().into_iter().take(TABLED_CLASSES);
            let rates =
                commonest.map(|r| format!("{} {}", percent_text(r.share), label_text(&r.class)));
            cells.push(rates.collect::<Vec<_>>().join(", "));
        }
        cells
    };
    let mut header = vec![heading.to_owned(), "rows".to_owned()];
    header.extend(classes.iter().filter(|_| tabled).map(|class| label_text(class).into_owned()));
    header.extend((!tabled).then(|| "commonest classes".to_owned()));
    let rows: Vec<_> = [header].into_iter().chain(count.levels.iter().map(row)).collect();
    let sides = [Align::Right, Align::Right, if tabled { Align::Right } else { Align::Left }];
    table_text(&rows, &sides).lines().try_for_each(|line| writeln!(out, "  #  {line}"))
}

fn write_legend(out: &mut impl Write, model: &Model, summary: &Summary) -> fmt::Result {
    let rules = model.rules().len();
    if rules == 0 && summary.points.is_some() {
        let size = counted(summary.conditions as f64, "condition");
        write!(out, "# The most points win, and the earlier class on a tie. {size}")?;
    } else if rules == 0 {
        write!(out, "# There are no rules, so every row gets the same class")?;
    } else {
        let size = (counted(rules as f64, "rule"), counted(summary.conditions as f64, "condition"));
        write!(out, "# The first rule that matches decides. {}, {}", size.0, size.1)?;
    }
    let (Some(rows), Some(accuracy)) = (summary.rows, summary.accuracy) else {
        return writeln!(out, ".");
    };
    let rows = counted(rows, "row");
    match rare_finds(model).map(|shares| shares.map(percent_text)) {
        Some([flagged, found]) => {
            let class = label_text(&summary.rules[0].class);
            writeln!(out, ".\n# It flags {flagged} of {rows}, and finds {found} of {class}.")?;
        }
        None => writeln!(out, "; {} right on {rows}.", percent_text(accuracy))?,
    }
    if rules > 0 {
        writeln!(
            out,
            "# Ranges are 95% intervals. t = rows of its class that a rule matches; u = that it alone matches."
        )?;
    }
    if !summary.risks.is_empty() {
        let class = label_text(&summary.rules[0].class);
        writeln!(
            out,
            "# Risk is the probability of {class}. Sensitivity and specificity are for a cut at that line."
        )?;
    }
    Ok(())
}

/// The share of the rows that a card flags, and of its class that it finds, if that class is so rare
/// that accuracy says little.
fn rare_finds(model: &Model) -> Option<[f64; 2]> {
    let (class, places) = (model.card()?.class.index(), &model.statistics()?.rules);
    let [flagged, all] = [&places[..model.rules().len()], places]
        .map(|places| Record::sum(2, places.iter().map(|place| &place.decided)));
    let is_rare = all.classes[class] > 0.0 && 3.0 * all.classes[class] < all.weight();
    is_rare.then(|| [flagged.weight() / all.weight(), flagged.classes[class] / all.classes[class]])
}

fn write_declarations(out: &mut impl Write, model: &Model, summary: &Summary) -> fmt::Result {
    let Target { name, classes, reading } = model.target();
    let name = literal::name(name);
    let labels = |labels: &[String]| labels.iter().map(|l| label_text(l).into()).collect();
    let listing = |start: String, items: Vec<String>, separator: &str| {
        wrapped(start + " (", separated(items, separator, ")"), 4)
    };
    let listed = listing(format!("{name}: target"), labels(classes), ",");
    writeln!(out, "{listed}{}", reading_text(reading, classes, true))?;
    if let Some(weights) = model.class_weights() {
        let weight = |(c, w): (&String, &f64)| format!("{} = {}", label_text(c), number_text(*w));
        let weights = classes.iter().zip(weights).map(weight).collect();
        writeln!(out, "{}", listing(format!("{name}: weights"), weights, ","))?;
    }

    // Columns of one type share a line.
    let mut groups = indexmap::IndexMap::<String, Vec<String>>::new();
    let schema = model.schema();
    let used = summary.columns.iter().filter_map(|column| schema.find(&column.name));
    for attribute in used.map(|id| schema.attribute(id)).chain(model.unused()) {
        let Attribute { name, domain, reading, knowledge } = attribute;
        let all = domain.labels().unwrap_or_default();
        let listed =
            model.lists_labels(name) && all.len() <= LISTED_LABELS && reading.structure.is_none();
        let kind = domain.kind().to_owned();
        let declared = match domain {
            _ if let Some((kind, items)) = structure::declared(attribute) => {
                if items.is_empty() {
                    kind.to_owned()
                } else {
                    listing(kind.to_owned(), items, ",")
                }
            }
            Domain::Nominal(all) if listed && !all.is_empty() => listing(kind, labels(all), ","),
            // Whether `?` is a label decides whether it is read as missing.
            Domain::Nominal(all) if all.iter().any(|label| label == "?") => kind + " (?, ...)",
            Domain::Ordinal(all) if all.is_empty() => kind + " ()",
            Domain::Ordinal(all) => listing(kind, labels(all), " <"),
            _ => kind,
        };
        let reading = reading_text(reading, all, domain.is_ordered() || listed);
        let known: String =
            knowledge.words(domain).iter().map(|words| format!(", {words}")).collect();
        groups.entry(declared + &known + &reading).or_default().push(literal::name(name).into());
    }
    for (declared, names) in groups {
        let end = format!(": {declared}");
        writeln!(out, "{}", wrapped(String::new(), separated(names, ",", &end), 4))?;
    }
    Ok(())
}

fn reading_text(reading: &Reading, labels: &[String], listed: bool) -> String {
    let missing: Vec<_> = reading.missing.iter().map(|word| label_text(word)).collect();
    let missing = (!missing.is_empty()).then(|| format!(", missing ({})", missing.join(", ")));
    reading
        .declared_words(labels, listed)
        .into_iter()
        .map(|word| format!(", {word}"))
        .chain(reading.first_year.map(|year| format!(", years-from-{year}")))
        .chain(reading.zone_word().map(|word| format!(", {word}")))
        .chain(missing)
        .collect()
}
