//! Things about a model that its user should hear.

use mofn_core::language::{counted, label_text, percent_text};
use mofn_core::{Examples, Model, Record};
use mofn_space::Space;

use crate::Options;
use crate::evaluation::giveaway;
use crate::goal::{self, Confusion, Demand, Goal, Measure};

/// Something that a user should hear about a model, or about how it was measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// The model never predicts these rare classes, and nothing was done to favour them.
    NeverPredicted(Vec<String>),
    /// The only way found to meet the least recall was to give every row this class.
    AlwaysPredicted(String),
    /// No score of the card makes this class the likelier, so its cut flags no one.
    NeverLikelier(String),
    /// A demand was met: the model flags this share of the training rows as the class, and has this
    /// recall and precision on them.
    Met(String, [f64; 3]),
    /// A least precision was met on only this many rows, so on new ones it may be as low as this.
    FewFlagged(f64, f64),
    /// The card that was asked for is no better than chance could give.
    Chance,
    /// No class was chosen for a checklist, so it is for this one.
    ChecklistFor(String),
    /// The exact method gets this many rows wrong, because identical rows outvote them.
    Outvoted(f64),
    /// This share of the rows repeat an earlier row, which may flatter a cross-validation.
    Repeats(f64),
    /// This column alone predicts almost perfectly, so it may give the answer away.
    GivesAway(String),
    /// The model cuts this column of dates, which is wrong if it is the time of the event.
    CutsDate(String),
    /// No class was chosen for the directions, so they speak of the risk of this one.
    DirectedAt(String),
    /// The model would have used these columns, but for their cost.
    TooDear(Vec<String>),
}

/// A class is rare below this much of an even share of the rows.
const RARE: f64 = 0.8;
/// How far below a least precision its interval may reach before that is worth a word.
const LOOSE: f64 = 0.1;
/// The share of repeated rows from which they are worth a word.
const MANY_REPEATS: f64 = 0.25;

impl Note {
    pub(crate) fn about(model: &Model, options: &Options, goal: &Goal) -> Vec<Self> {
        let (target, list) = (model.target(), model.list());
        let label = |class| target.label(class).to_owned();
        let mut notes = Vec::new();

        if let Some(demand) = goal.demands.first() {
            let confusion = Confusion::of(model, demand.class);
            let measures = [Measure::Flagged, Measure::Recall, Measure::Precision];
            notes.push(match goal.met_by_flagging_all(model) {
                Some(recall) => Self::AlwaysPredicted(label(recall.class)),
                None => Self::Met(label(demand.class), measures.map(|m| confusion.measure(m))),
            });
            notes.extend(goal.demands.iter().find_map(|demand| Self::few_flagged(model, demand)));
            return notes;
        }
        let neglected = target.ids().filter(|&class| {
            let Confusion { found, missed, false_alarms, cleared } = Confusion::of(model, class);
            let even = (missed + cleared) / target.classes.len() as f64;
            found + false_alarms == 0.0 && missed > 0.0 && missed < RARE * even
        });
        let neglected: Vec<String> = neglected.map(label).collect();
        let unasked = !goal.has_weights() && !options.exact && options.max_rules != Some(0);
        match (&neglected[..], &list.rules[..]) {
            ([class], [rule]) if *class == label(rule.class) && !model.scores().is_empty() => {
                notes.push(Self::NeverLikelier(class.clone()));
            }
            ([_, ..], _) if unasked => notes.push(Self::NeverPredicted(neglected)),
            _ => {}
        }
        if options.checklist && options.positive.is_none() && !model.schema().is_directed() {
            notes.extend(list.rules.first().map(|rule| Self::ChecklistFor(label(rule.class))));
        }
        let errors = goal::errors(model);
        if options.exact && options.truncate.is_none() && errors > 0.0 {
            notes.push(Self::Outvoted(errors.ceil()));
        }
        notes
    }

    fn few_flagged(model: &Model, demand: &Demand) -> Option<Self> {
        let places = model.statistics()?.rules.iter().enumerate();
        let own = places.filter(|(place, _)| model.class_at(*place) == demand.class);
        let flagged = Record::sum(model.target().classes.len(), own.map(|(_, rule)| &rule.decided));
        let (low, _) = flagged.interval(demand.class)?;
        (demand.measure == Measure::Precision && low < demand.share - LOOSE)
            .then_some(Self::FewFlagged(flagged.rows, low))
    }

    /// The note on a column that alone predicts the `examples` that `model` was learned from.
    pub(crate) fn giveaway(model: &Model, examples: &Examples) -> Option<Self> {
        giveaway::find(model, examples).map(|column| Self::GivesAway(column.to_owned()))
    }

    /// The note for cross-validating, without groups, a table in which many rows are repeated.
    pub fn repeats(examples: &Examples) -> Option<Self> {
        let space = Space::new(examples).ok()?;
        let signatures = space.signatures();
        let share =
            |rows| 1.0 - space.distinct(&signatures, rows) as f64 / space.observations(rows);
        // Many healthy patients look alike without being copies. Copies show in the other classes too.
        let commonest = space.majority(space.all(), space.target().ids().next()?);
        let rest = space.all() - space.class_rows(commonest);
        let all = share(space.all());
        (all >= MANY_REPEATS && share(&rest) >= MANY_REPEATS).then_some(Self::Repeats(all))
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
                    "the recall can be met only by predicting {} for every row",
                    label_text(class)
                )
            }
            Self::NeverLikelier(class) => format!(
                "no score makes {} the likelier class, so the cut flags no one; to place it, use {}, {} or {}",
                label_text(class),
                option("min_recall", &format!("{class}=0.8")),
                option("flag", &format!("{class}=0.1")),
                option("class_weight", "balanced")
            ),
            Self::Met(class, [flagged, _, _]) if *flagged == 0.0 => {
                format!("the demand can be met only by flagging no row as {}", label_text(class))
            }
            Self::Met(class, shares) => {
                let [flagged, recall, precision] = shares.map(percent_text);
                let class = label_text(class);
                format!(
                    "{flagged} of these rows are flagged as {class}, with a recall of {recall} and a precision of {precision}; new rows will differ a little"
                )
            }
            Self::FewFlagged(rows, low) => format!(
                "that precision rests on only {}, so on new rows it may be as low as {}",
                counted(*rows, "row"),
                percent_text(*low)
            ),
            Self::Chance => {
                "chance alone could give a score this good, so expect it to fail on new rows"
                    .to_owned()
            }
            Self::ChecklistFor(class) => {
                format!(
                    "the checklist is for {}; {} chooses",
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
            Self::DirectedAt(class) => format!(
                "the directions are taken to be those of the risk of {}; {} chooses",
                label_text(class),
                option("positive", "CLASS")
            ),
            Self::TooDear(columns) => {
                let names = Vec::from_iter(columns.iter().map(|column| format!("{column:?}")));
                format!("left out as not worth the declared cost: {}", names.join(", "))
            }
            Self::Repeats(share) => format!(
                "{} of the rows have the same cells as an earlier one; if they are copies of one case, these figures are too high, so remove them or use {}",
                percent_text(*share),
                option("group", "COL")
            ),
        }
    }
}
