//! Things about a model that its user should hear.

use mofn_core::Model;
use mofn_core::language::label_text;

use crate::Options;

/// Something that a user should hear about a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The model never predicts these classes, and nothing was done to favour them.
    NeverPredicted(Vec<String>),
    /// The only way found to meet the least recall was to give every row this class.
    AlwaysPredicted(String),
}

impl Note {
    pub(crate) fn about(model: &Model, options: &Options) -> Vec<Self> {
        let target = model.target();
        if let Some((class, _)) = &options.min_recall {
            let always = model.rules().is_empty() && target.classes.len() > 1;
            let own = target.class(class).is_ok_and(|class| class == model.list().otherwise);
            return Vec::from_iter((always && own).then(|| Self::AlwaysPredicted(class.clone())));
        }
        let predicted =
            |class| (0..=model.rules().len()).any(|place| model.list().class_at(place) == class);
        let never: Vec<String> =
            target.ids().filter(|&c| !predicted(c)).map(|c| target.label(c).to_owned()).collect();
        Vec::from_iter(
            (!never.is_empty() && options.class_weight.is_none())
                .then_some(Self::NeverPredicted(never)),
        )
    }

    /// The note in words. `option` spells a field of [`Options`] and a value as the user would.
    pub fn text(&self, option: impl Fn(&str, &str) -> String) -> String {
        const NAMED: usize = 5;
        match self {
            Self::NeverPredicted(classes) => {
                let mut names: Vec<String> = classes
                    .iter()
                    .take(NAMED)
                    .map(|class| label_text(class).into_owned())
                    .collect();
                names.extend(
                    (classes.len() > NAMED).then(|| format!("{} more", classes.len() - NAMED)),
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
        }
    }
}
