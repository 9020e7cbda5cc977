//! How often a planted concept comes back as it was written.

use anyhow::Result;
use fastrand::Rng;
use mofn::Options;

use crate::Setting;
use crate::concepts::{Concept, FORMS};

const ROWS: [usize; 3] = [3_000, 10_000, 50_000];
const NOISE: f64 = 0.05;
/// A concept has come back if the model is no longer, and is right on this share of clean rows.
const RIGHT: f64 = 0.99;

/// Learns `each` concepts of each form with default options, and prints those that the usual
/// constants miss. Then prints how many come back under each setting.
pub fn run(each: usize, settings: &[Setting]) -> Result<()> {
    let settings: Vec<_> = [None].into_iter().chain(settings.iter().map(Some)).collect();
    let mut recovered = vec![[0; FORMS.len()]; settings.len()];
    for seed in 0..each * FORMS.len() {
        let (mut rng, form) = (Rng::with_seed(seed as u64), seed % FORMS.len());
        let concept = Concept::random(&mut rng, FORMS[form]);
        let training = concept.examples(&mut rng, ROWS[seed / FORMS.len() % ROWS.len()], NOISE)?;
        let clean = concept.examples(&mut rng, 4_000, 0.0)?;
        for (&setting, recovered) in settings.iter().zip(&mut recovered) {
            let model = Setting::learner(setting, &Options::default())?.learn(&training)?.model;
            let right = model.clone().recounted(&clean)?.summary().accuracy.unwrap_or(0.0);
            if right >= RIGHT && model.conditions() <= concept.size() {
                recovered[form] += 1;
            } else if setting.is_none() {
                let rules = model.schema().rules_text(model.target(), model.list());
                println!(
                    "Missed on {} rows ({:.1}% right): {concept}",
                    training.len(),
                    100.0 * right
                );
                println!("{}", rules.replace("\n  [", " ["));
            }
        }
    }
    println!("Of {each} concepts of each form ({}):", FORMS.map(|form| form.text).join("; "));
    for (setting, recovered) in settings.iter().zip(recovered) {
        let share = 100.0 * recovered.iter().sum::<usize>() as f64 / (each * FORMS.len()) as f64;
        println!("{recovered:3?}  {share:5.1}%  {}", setting.map_or("as usual", |s| &s.text));
    }
    Ok(())
}
