//! The versioned JSON file of a model.

use serde::{Deserialize, Serialize};

use super::{Model, RoundSummary, Statistics};
use crate::{Attribute, ClassId, Definition, Error, Rule, RuleList, Schema, Target};

const FORMAT: &str = "mofn-model";
const VERSION: u64 = 1;

/// What every version of the file has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u64,
    target: Target,
    attributes: Vec<Entry>,
    rules: Vec<Rule>,
    otherwise: ClassId,
    class_weights: Option<Vec<f64>>,
    statistics: Option<Statistics>,
    rounds: Vec<RoundSummary>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Entry {
    Input(Attribute),
    Constructed { name: String, definition: Definition },
}

impl Model {
    /// The model as the text of its JSON file.
    pub fn to_json(&self) -> String {
        let entry = |id| match self.schema.definition(id).cloned() {
            Some(definition) => {
                Entry::Constructed { name: self.schema.attribute(id).name.clone(), definition }
            }
            None => Entry::Input(self.schema.attribute(id).clone()),
        };
        let file = File {
            format: FORMAT.to_owned(),
            version: VERSION,
            target: self.target.clone(),
            attributes: self.schema.ids().map(entry).collect(),
            rules: self.list.rules.clone(),
            otherwise: self.list.otherwise,
            class_weights: self.class_weights.clone(),
            statistics: self.statistics.clone(),
            rounds: self.rounds.clone(),
        };
        serde_json::to_string_pretty(&file).expect("a model has only text keys") + "\n"
    }

    /// Opens and checks the text of a JSON model file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let broken = |error| Error::ModelFile(format!("not a sound mofn model: {error}"));
        let Header { format, version } = serde_json::from_str(text).map_err(broken)?;
        if format != FORMAT {
            return Err(Error::ModelFile(format!("not a mofn model: its format is {format:?}")));
        }
        if version != VERSION {
            return Err(Error::ModelFile(format!(
                "the model has format version {version}, and this mofn reads version {VERSION}"
            )));
        }
        let file: File = serde_json::from_str(text).map_err(broken)?;
        let mut schema = Schema::default();
        for entry in file.attributes {
            match entry {
                Entry::Input(attribute) => schema.add_input(attribute)?,
                Entry::Constructed { name, definition } => schema.define(&name, definition)?,
            };
        }
        let list = RuleList { rules: file.rules, otherwise: file.otherwise };
        let mut model = Self::new(schema, file.target, list)?.with_rounds(file.rounds);
        if let Some(weights) = file.class_weights {
            model = model.with_class_weights(weights)?;
        }
        if let Some(statistics) = &file.statistics {
            statistics.check(&model)?;
        }
        model.statistics = file.statistics;
        Ok(model)
    }
}
