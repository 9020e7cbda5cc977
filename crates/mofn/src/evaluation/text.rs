//! Metrics as tables of text, for a terminal or a page.

use std::fmt;

use mofn_core::language::{Align, counted, label_text, rows_text, table_text};

use super::{Evaluation, Interval, Metrics};
use crate::sought::RARE;

/// The most classes whose confusion matrix fits a terminal. Beyond it, the worst cells are listed.
const MATRIX_CLASSES: usize = 12;
/// How many cells of a larger matrix are listed.
const LISTED_MISTAKES: usize = 10;

/// A header, and then the rows of a table.
type Cells = Vec<Vec<String>>;

/// A share to a tenth of a percent, which is `0.0%` or `100.0%` only when that is exact.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * if share < 1.0 { share.min(0.999) } else { share } {
        small if small > 0.0 && small < 0.001 => "<0.001%".to_owned(),
        small if small > 0.0 && small < 0.095 => {
            format!("{small:.*}%", if small < 0.01 { 3 } else { 2 })
        }
        usual => format!("{usual:.1}%"),
    }
}

/// A risk, with a second digit under 1%, where the lines of a rare class lie close together.
fn risk_text(risk: f64) -> String {
    if (0.001..0.01).contains(&risk) { format!("{:.2}%", 100.0 * risk) } else { percent(risk) }
}

pub(crate) fn or_dash(figure: Option<f64>, text: impl Fn(f64) -> String) -> String {
    figure.map_or("-".to_owned(), text)
}

pub(crate) fn label(class: &str) -> String {
    label_text(class).into_owned()
}

pub(crate) fn three(figure: f64) -> String {
    format!("{figure:.3}")
}

fn two(figure: f64) -> String {
    // A figure that rounds to zero has no sign.
    format!("{:.2}", (figure * 100.0).round() / 100.0 + 0.0)
}

fn span(interval: Option<Interval>, text: fn(f64) -> String) -> String {
    interval.map_or_else(String::new, |[low, high]| {
        format!("({}-{})", text(low).trim_end_matches('%'), text(high))
    })
}

/// A figure with its interval, if it has one.
fn ranged(figure: Option<f64>, interval: Option<Interval>, text: fn(f64) -> String) -> String {
    format!("{} {}", or_dash(figure, text), span(interval, text)).trim_end().to_owned()
}

fn headed(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Cells {
    [header.iter().map(|&name| name.to_owned()).collect()].into_iter().chain(rows).collect()
}

impl Metrics {
    /// The cells of the confusion matrix that are mistakes, heaviest first: the actual class, the
    /// predicted one and the rows.
    pub fn mistakes(&self) -> Vec<(&str, &str, f64)> {
        let mut mistakes = Vec::new();
        for (actual, row) in self.classes.iter().zip(&self.confusion) {
            let cells = self.classes.iter().zip(row);
            let wrong =
                cells.filter(|(predicted, rows)| **rows > 0.0 && predicted.class != actual.class);
            mistakes
                .extend(wrong.map(|(predicted, &rows)| (&*actual.class, &*predicted.class, rows)));
        }
        mistakes.sort_by(|a, b| b.2.total_cmp(&a.2));
        mistakes
    }

    /// The share of the rows that are of the positive class.
    pub fn prevalence(&self) -> Option<f64> {
        let own = self.classes.iter().find(|class| Some(&class.class) == self.positive.as_ref())?;
        Some(own.rows / self.classes.iter().map(|class| class.rows).sum::<f64>())
    }

    /// Whether one of two classes is so rare that finding it matters more than accuracy does.
    pub fn has_rare_class(&self) -> bool {
        self.positive.is_some() && 1.0 - self.baseline < RARE
    }

    /// The name, value, interval and remark of each overall figure, with what matters most first.
    /// `label` spells a class.
    pub fn headlines(&self, label: impl Fn(&str) -> String) -> Vec<[String; 4]> {
        let line = |name: &str, figure, interval, text: fn(f64) -> String, remark: &str| {
            [name.to_owned(), or_dash(figure, text), span(interval, text), remark.to_owned()]
        };
        let always = format!("always predicting {}", label(&self.majority));
        let accuracy = vec![
            line("accuracy", Some(self.accuracy), self.accuracy_interval, percent, ""),
            line("baseline", Some(self.baseline), None, percent, &always),
            line("balanced accuracy", Some(self.balanced_accuracy), None, percent, ""),
        ];
        let mut finding = vec![line("AUC", self.auc, self.auc_interval, three, "")];
        if let (Some(class), Some(d)) = (&self.positive, &self.detection) {
            let (class, rate) = (label(class), or_dash(self.prevalence(), percent));
            finding.extend([
                line(
                    "sensitivity",
                    d.sensitivity,
                    d.sensitivity_interval,
                    percent,
                    &format!("of {class} is flagged"),
                ),
                line(
                    "flagged",
                    Some(d.flagged),
                    None,
                    percent,
                    &format!("of all rows; {rate} are {class}"),
                ),
                line(
                    "specificity",
                    d.specificity,
                    d.specificity_interval,
                    percent,
                    "of the rest is not flagged",
                ),
                line("PPV", d.ppv, d.ppv_interval, percent, &format!("of the flagged are {class}")),
                line("NPV", d.npv, d.npv_interval, percent, "of the unflagged are not"),
            ]);
        }
        let blind = format!("{} from the classes' shares alone", three(self.baseline_log_loss));
        let calibration = self.calibration.as_ref();
        let mut risks = vec![
            line(
                "average precision",
                self.average_precision,
                None,
                three,
                "the area under the precision-recall curve",
            ),
            line("log loss", self.log_loss, None, three, &blind),
            line("Brier score", self.brier, None, three, ""),
            line(
                "calibration slope",
                calibration.and_then(|c| c.slope),
                None,
                two,
                "1 at best; below 1, risks are too extreme",
            ),
            line(
                "calibration intercept",
                calibration.and_then(|c| c.intercept),
                None,
                two,
                "0 at best; below 0, risks are too high",
            ),
        ];
        risks.retain(|line| line[1] != "-");
        let mut lines = if self.has_rare_class() {
            [finding, risks, accuracy]
        } else {
            [accuracy, finding, risks]
        }
        .concat();
        lines[0][3] = format!("on {}", self.sample("row"));
        lines
    }

    /// How many rows there are, each called a `noun`, and how many they are worth if that is fewer.
    pub(crate) fn sample(&self, noun: &str) -> String {
        let (rows, effective) = (counted(self.rows, noun), self.effective_rows.round());
        if effective < self.rows {
            format!("{rows}, worth {} as evidence", rows_text(effective))
        } else {
            rows
        }
    }

    /// The `label` of each class with its rows, precision, recall and AUC, under a header.
    pub fn class_table(&self, label: impl Fn(&str) -> String) -> Cells {
        // With two classes the headlines have the intervals.
        let shown = |interval: Option<Interval>| interval.filter(|_| self.positive.is_none());
        let rows = self.classes.iter().map(|class| {
            vec![
                label(&class.class),
                rows_text(class.rows),
                ranged(class.precision, shown(class.precision_interval), percent),
                ranged(class.recall, shown(class.recall_interval), percent),
                ranged(class.auc, shown(class.auc_interval), three),
            ]
        });
        headed(&["class", "rows", "precision", "recall", "AUC"], rows)
    }

    /// How each cut would do, under a header.
    pub fn cut_table(&self) -> Cells {
        let rows = self.cuts.iter().map(|cut| {
            let d = &cut.detection;
            let place = match (&cut.score, cut.risk) {
                (Some(score), _) => format!("score {score}"),
                (None, risk) => format!("risk >= {}", or_dash(risk, risk_text)),
            };
            let shares = [Some(d.flagged), d.sensitivity, d.specificity, d.ppv, d.npv];
            let mut cells = vec![place];
            cells.extend(shares.map(|share| or_dash(share, percent)));
            cells.extend([d.lr_positive, d.lr_negative].map(|ratio| or_dash(ratio, two)));
            cells.push(if cut.chosen { "<- this model" } else { "" }.to_owned());
            cells
        });
        let header =
            ["cut", "flagged", "sensitivity", "specificity", "PPV", "NPV", "LR+", "LR-", ""];
        headed(&header, rows)
    }

    /// Predicted against observed rates, under a header.
    pub fn calibration_table(&self) -> Cells {
        let rows = self.calibration.iter().flat_map(|calibration| &calibration.table).map(|bin| {
            let interval = span(Some(bin.observed_interval), percent);
            vec![risk_text(bin.predicted), rows_text(bin.rows), percent(bin.observed), interval]
        });
        match self.positive {
            Some(_) => headed(&["predicted risk", "rows", "observed", ""], rows),
            None => headed(&["confidence", "rows", "right", ""], rows),
        }
    }

    /// The main figures for each part of the table, under a header. `label` spells a value.
    pub fn part_table(&self, label: impl Fn(&str) -> String) -> Cells {
        let rows = self.by.iter().map(|part| {
            let m = &part.metrics;
            let mut cells = vec![label(&part.value), rows_text(m.rows)];
            cells.extend(match &m.detection {
                Some(d) => vec![
                    or_dash(m.prevalence(), percent),
                    ranged(m.auc, m.auc_interval, three),
                    ranged(d.sensitivity, d.sensitivity_interval, percent),
                    or_dash(d.specificity, percent),
                    percent(d.flagged),
                    or_dash(d.ppv, percent),
                    or_dash(m.calibration.as_ref().and_then(|c| c.intercept), two),
                ],
                None => vec![
                    ranged(Some(m.accuracy), m.accuracy_interval, percent),
                    percent(m.balanced_accuracy),
                    or_dash(m.auc, three),
                    or_dash(m.log_loss, three),
                ],
            });
            cells
        });
        let figures: &[&str] = match self.positive {
            Some(_) => {
                &["rate", "AUC", "sensitivity", "specificity", "flagged", "PPV", "intercept"]
            }
            None => &["accuracy", "balanced", "AUC", "log loss"],
        };
        headed(&[&["by", "rows"], figures].concat(), rows)
    }

    fn contribution_table(&self) -> Cells {
        let rows = (self.contributions.iter()).map(|part| {
            vec![label(&part.column), percent(part.share), format!("{:+.4}", part.log_loss)]
        });
        headed(&["column", "contribution", "log loss if shuffled"], rows)
    }

    fn confusion_text(&self) -> String {
        if self.classes.len() > MATRIX_CLASSES {
            let worst = self.mistakes().into_iter().take(LISTED_MISTAKES);
            let rows = worst.map(|(actual, predicted, rows)| {
                vec![label(actual), label(predicted), rows_text(rows)]
            });
            let rows = headed(&["commonest mistakes: actual", "predicted", "rows"], rows);
            return table_text(&rows, &[Align::Left, Align::Left, Align::Right]);
        }
        let labels = || self.classes.iter().map(|class| label(&class.class));
        let mut rows =
            vec![["actual \\ predicted".to_owned()].into_iter().chain(labels()).collect()];
        rows.extend(labels().zip(&self.confusion).map(|(actual, row)| {
            [actual].into_iter().chain(row.iter().map(|&rows| rows_text(rows))).collect::<Vec<_>>()
        }));
        table_text(&rows, &[Align::Left, Align::Right])
    }

    /// `headlines`, and then each table that has rows.
    pub(crate) fn text(&self, headlines: &[[String; 4]]) -> String {
        let figures =
            |rows: Cells| (rows.len() > 1).then(|| table_text(&rows, &[Align::Left, Align::Right]));
        let parts = [
            Some(table_text(headlines, &[Align::Left, Align::Right, Align::Left])),
            figures(self.part_table(label)),
            figures(self.class_table(label)),
            Some(self.confusion_text()),
            figures(self.cut_table()),
            figures(self.calibration_table()),
            figures(self.contribution_table()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("\n")
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rules.iter().map(|rule| {
            let (class, rows) = (label(&rule.class), or_dash(rule.rows, rows_text));
            let record = rule.precision_text().unwrap_or("-".to_owned());
            vec![rule.rule.clone(), class, rows, record, rule.conditions.clone()]
        });
        let rows = headed(&["rule", "class", "rows", "record", "if"], rows);
        let rules = table_text(&rows, &[Align::Left, Align::Left, Align::Right, Align::Left]);
        write!(f, "{}\n{rules}", self.metrics.text(&self.metrics.headlines(label)))
    }
}
