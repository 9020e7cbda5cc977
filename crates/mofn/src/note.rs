//! Things about a model that its user should hear.

use mofn_core::language::{counted, label_text, percent_text};
use mofn_core::{ClassId, Examples, Model};
use mofn_space::Space;

use crate::evaluation::giveaway;
use crate::{Options, recall};

/// Something that a user should hear about a model, or about how it was measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// The model never predicts these rare classes, and nothing was done to favour them.
    NeverPredicted(Vec<String>),
    /// The only way found to meet the least recall was to give every row this class.
    AlwaysPredicted(String),
    /// This class was weighted up to reach this recall, which shifts the probabilities too.
    Weighted(String, f64),
    /// No class was chosen for a checklist, so it is for this one, the rarer.
    ChecklistFor(String),
    /// The exact method gets this many rows wrong, because identical rows outvote them.
    Outvoted(f64),
    /// This share of the rows repeat an earlier row, which may flatter a cross-validation.
    Repeats(f64),
    /// This column alone predicts almost perfectly, so it may give the answer away.
    GivesAway(String),
    /// The model cuts this column of dates, which is wrong if it is the time of the event.
    CutsDate(String),
}

/// A class is rare below this much of an even share of the rows.
const RARE: f64 = 0.8;
/// The share of repeated rows from which they are worth a word.
const MANY_REPEATS: f64 = 0.25;

impl Note {
    pub(crate) fn about(model: &Model, options: &Options) -> Vec<Self> {
        let (target, list) = (model.target(), model.list());
        let label = |class| target.label(class).to_owned();
        let records = model.statistics().map_or(&[][..], |statistics| &statistics.rules);
        let weight = |class: ClassId| {
            records.iter().map(|rule| rule.decided.classes[class.index()]).sum::<f64>()
        };
        let mut notes = Vec::new();

        if let Some(class) =
            options.min_recall.as_ref().and_then(|(class, _)| target.class(class).ok())
        {
            if list.rules.is_empty() && list.otherwise == class && target.classes.len() > 1 {
                notes.push(Self::AlwaysPredicted(label(class)));
            } else if model.class_weights().is_some() {
                notes.push(Self::Weighted(label(class), recall::record(model, class).0));
            }
            return notes;
        }
        let even = target.ids().map(weight).sum::<f64>() / target.classes.len() as f64;
        let predicted = |class| (0..model.places()).any(|place| model.class_at(place) == class);
        let neglected =
            target.ids().filter(|&c| !predicted(c) && weight(c) > 0.0 && weight(c) < RARE * even);
        let neglected: Vec<String> = neglected.map(label).collect();
        if !neglected.is_empty()
            && options.class_weight.is_none()
            && !options.exact
            && options.max_rules != Some(0)
        {
            notes.push(Self::NeverPredicted(neglected));
        }
        if options.checklist && options.positive.is_none() {
            notes.extend(list.rules.first().map(|rule| Self::ChecklistFor(label(rule.class))));
        }
        let errors = recall::record(model, list.otherwise).1;
        if options.exact && options.truncate.is_none() && errors > 0.0 {
            notes.push(Self::Outvoted(errors.ceil()));
        }
        notes
    }

    /// The note on a column that alone predicts the `examples` that `model` was learned from.
    pub(crate) fn giveaway(model: &Model, examples: &Examples) -> Option<Self> {
        giveaway::find(model, examples).map(|column| Self::GivesAway(column.to_owned()))
    }

    /// The note for cross-validating, without groups, a table in which many rows are repeated.
    pub fn repeats(examples: &Examples) -> Option<Self> {
        let space = Space::new(examples).ok()?;
        let share = 1.0 - space.distinct(&space.signatures()) as f64 / examples.total();
        (share >= MANY_REPEATS).then_some(Self::Repeats(share))
    }

    /// The note in words. `option` spells an option's name and a value as the user would.
    pub fn text(&self, option: impl Fn(&str, &str) -> String) -> String {
        const NAMED: usize = 5;
        match self {
            Self::NeverPredicted(classes) => {
                let mut names: Vec<_> =
                    classes.iter().take(NAMED).map(|class| label_text(class)).collect();
                names.extend(
                    (classes.len() > NAMED)
                        .then(|| format!("{} more", classes.len() - NAMED).into()),
                );
                let example = format!("{}=0.8", classes.first().map_or("", String::as_str));
                let (balanced, recall) =
                    (option("class_weight", "balanced"), option("min_recall", &example));
                format!(
                    "no rule predicts {}; if finding a rare class matters, try {balanced} or {recall}",
                    names.join(", ")
                )
            }
            Self::AlwaysPredicted(class) => {
                format!(
                    "no rule pays, so the recall is met by predicting {} for every row",
                    label_text(class)
                )
            }
            Self::Weighted(class, recall) => format!(
                "the rules find {} of {} on these rows; that class is weighted up, and so are its predicted probabilities",
                percent_text(*recall),
                label_text(class)
            ),
            Self::ChecklistFor(class) => {
                format!(
                    "the checklist is for {}, the rarer class; {} chooses",
                    label_text(class),
                    option("positive", "CLASS")
                )
            }
            Self::Outvoted(rows) => {
                format!(
                    "the rules get {} wrong, where other rows have the same cells and another class",
                    counted(*rows, "row")
                )
            }
            Self::GivesAway(column) => format!(
                "{column:?} alone predicts almost perfectly; if it is known only once the answer is, leave it out with {}",
                option("ignore", column)
            ),
            Self::CutsDate(column) => format!(
                "the model cuts the date {column:?}; if that is when each case happened, all new rows will fall on one side, so pass {}",
                option("time", column)
            ),
            Self::Repeats(share) => format!(
                "{} of the rows have the same cells as an earlier one; if they are copies of one case, these figures are too high, so remove them or use {}",
                percent_text(*share),
                option("group", "COL")
            ),
        }
    }
}
