//! What each of the learner's constants is worth, on real tables or on planted concepts.
//!
//! It is a package of its own so that the other tasks need not build the learner.

mod concepts;
mod recovery;
mod tables;

use std::path::Path;

use anyhow::{Context, Result};
use mofn::{Learner, Options, Tuning};

const USAGE: &str = "usage: cargo xtask ablate DIR [SETTING...]
       cargo xtask recover CONCEPTS [SETTING...]
A setting is NAME=VALUE[,NAME=VALUE...], as in prior.missing=0.";

/// Some constants changed from their usual values.
struct Setting {
    text: String,
    tuning: Tuning,
}

impl Setting {
    fn parse(text: String) -> Result<Self> {
        let mut tuning = Tuning::default();
        for part in text.split(',') {
            let (name, value) = part.split_once('=').context(USAGE)?;
            let knob = Tuning::knobs().find(|knob| knob.name == name);
            let knob = knob.with_context(|| format!("there is no constant {name:?}"))?;
            (knob.set)(&mut tuning, value.parse().context(USAGE)?);
        }
        Ok(Self { text, tuning })
    }

    /// Each constant at each of the other values that are worth trying.
    fn all() -> Result<Vec<Self>> {
        let others = |knob: mofn::Knob| {
            knob.others.iter().map(move |value| Self::parse(format!("{}={value}", knob.name)))
        };
        Tuning::knobs().flat_map(others).collect()
    }

    fn learner(setting: Option<&Self>, options: &Options) -> Result<Learner> {
        let tuning = setting.map(|setting| setting.tuning.clone()).unwrap_or_default();
        Ok(Learner::tuned(options.clone(), tuning)?)
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (task, subject) = arguments.next().zip(arguments.next()).context(USAGE)?;
    let settings = arguments.map(Setting::parse).collect::<Result<Vec<_>>>()?;
    match task.as_str() {
        "recover" => recovery::run(subject.parse().context(USAGE)?, &settings),
        _ if settings.is_empty() => tables::run(Path::new(&subject), &Setting::all()?),
        _ => tables::run(Path::new(&subject), &settings),
    }
}
