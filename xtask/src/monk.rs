//! The MONK's problems, as a guard against regressions.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::shell::{Mofn, json};

/// For each method and problem, the least accuracy in percent and the most conditions allowed.
/// MONK-3 has mislabelled rows, which the exact method must fit.
const BOUNDS: [(&str, [(f64, u64); 3]); 2] = [
    ("exact", [(100.0, 7), (100.0, 7), (85.0, 40)]),
    ("default", [(100.0, 3), (100.0, 7), (100.0, 4)]),
];

pub fn run() -> Result<()> {
    let (mofn, folder, mut regressions) = (Mofn::build(false)?, tempfile::tempdir()?, 0);
    let model = folder.path().join("model.json");
    println!("problem  method   accuracy  rules  conditions");
    for (method, bounds) in BOUNDS {
        for (problem, (least, most)) in (1..).zip(bounds) {
            let [train, test] = ["train", "test"]
                .map(|part| PathBuf::from(format!("fixtures/monk-{problem}-{part}.csv")));
            let mut learn = mofn.command("learn", &[&train, &"--json", &"-o", &model]);
            let learned = json(learn.args((method == "exact").then_some("--exact")))?;
            let [rules, conditions] =
                ["rules", "conditions"].map(|key| learned[key].as_u64().unwrap_or(u64::MAX));
            let accuracy = 100.0 * mofn.accuracy(&model, &test)?;
            let worse = accuracy < least || conditions > most;
            let verdict =
                if worse { format!("  worse than {least}% in {most}") } else { String::new() };
            println!(
                "MONK-{problem}   {method:7}  {accuracy:7.1}%  {rules:5}  {conditions:10}{verdict}"
            );
            regressions += usize::from(worse);
        }
    }
    ensure!(regressions == 0, "{regressions} results have regressed");
    Ok(())
}
