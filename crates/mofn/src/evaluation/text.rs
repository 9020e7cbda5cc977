//! Metrics as tables of text.

use std::fmt;

use mofn_core::language::{Align, counted, label_text, rows_text, table_text};

use super::{Evaluation, Metrics};

/// The most classes whose confusion matrix fits a terminal. Beyond it, the worst cells are listed.
const MATRIX_CLASSES: usize = 12;
/// How many cells of a larger matrix are listed.
const LISTED_MISTAKES: usize = 10;

/// A share to a tenth of a percent, which is `100.0%` only when that is exact.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share })
}

fn or_dash(figure: Option<f64>, text: impl Fn(f64) -> String) -> String {
    figure.map_or("-".to_owned(), text)
}

pub(crate) fn label(class: &str) -> String {
    label_text(class).into_owned()
}

fn auc(auc: Option<f64>) -> String {
    or_dash(auc, |auc| format!("{auc:.3}"))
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

    /// The name, value and remark of each overall figure. `label` spells a class.
    pub fn headlines(&self, label: impl Fn(&str) -> String) -> Vec<[String; 3]> {
        let line = |name: &str, value, remark| [name.to_owned(), value, remark];
        let always = format!("always predicting {}", label(&self.majority));
        vec![
            line("accuracy", percent(self.accuracy), format!("on {}", counted(self.rows, "row"))),
            line("baseline", percent(self.baseline), always),
            line("balanced accuracy", percent(self.balanced_accuracy), String::new()),
            line("AUC", auc(self.auc), String::new()),
        ]
    }

    /// A header, and then the `label` of each class with its rows, precision, recall and AUC.
    pub fn class_table(&self, label: impl Fn(&str) -> String) -> Vec<[String; 5]> {
        let rows = self.classes.iter().map(|class| {
            let (precision, recall) =
                (or_dash(class.precision, percent), or_dash(class.recall, percent));
            [label(&class.class), rows_text(class.rows), precision, recall, auc(class.auc)]
        });
        [["class", "rows", "precision", "recall", "AUC"].map(String::from)]
            .into_iter()
            .chain(rows)
            .collect()
    }

    fn confusion_text(&self) -> String {
        if self.classes.len() > MATRIX_CLASSES {
            let worst = self.mistakes().into_iter().take(LISTED_MISTAKES);
            let mut rows =
                vec![["commonest mistakes: actual", "predicted", "rows"].map(String::from)];
            rows.extend(worst.map(|(actual, predicted, rows)| {
                [label(actual), label(predicted), rows_text(rows)]
            }));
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

    /// `headlines`, the table of classes and the confusion matrix.
    pub(crate) fn text(&self, headlines: &[[String; 3]]) -> String {
        let headlines = table_text(headlines, &[Align::Left, Align::Right, Align::Left]);
        let classes = table_text(&self.class_table(label), &[Align::Left, Align::Right]);
        format!("{headlines}\n{classes}\n{}", self.confusion_text())
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["rule", "class", "rows", "record", "if"].map(String::from)];
        rows.extend(self.rules.iter().map(|rule| {
            let (class, rows) = (label(&rule.class), or_dash(rule.rows, rows_text));
            let record = rule.precision_text().unwrap_or("-".to_owned());
            [rule.rule.clone(), class, rows, record, rule.conditions.clone()]
        }));
        let rules = table_text(&rows, &[Align::Left, Align::Left, Align::Right, Align::Left]);
        write!(f, "{}\n{rules}", self.metrics.text(&self.metrics.headlines(label)))
    }
}
