//! How time and memory grow with rows and columns, on tables generated here.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use fastrand::Rng;
use wait4::Wait4;

use crate::shell::Mofn;

/// Each time is the least of this many runs.
const RUNS: usize = 3;
/// The share of training rows that get the wrong class.
const NOISE: f64 = 0.05;
const MB: f64 = 1e6;

pub fn run() -> Result<()> {
    let (mofn, folder) = (Mofn::build(true)?, tempfile::tempdir()?);
    let model = folder.path().join("model.json");
    println!(
        "A condition and at least 3 of 5, with {}% noise; the least of {RUNS} runs.\n",
        NOISE * 100.0
    );
    println!(
        "     rows  columns   CSV MB  seconds  growth  peak MB  peak/CSV  conditions  on clean rows"
    );
    let mut largest = None;
    for shapes in [[(20_000, 200), (20_000, 2_000)], [(200_000, 30), (2_000_000, 30)]] {
        let mut first = None;
        for (rows, columns) in shapes {
            let table = planted(folder.path(), rows, columns, NOISE)?;
            let size = table.metadata()?.len() as f64;
            let (seconds, peak) = measure(|| mofn.command("learn", &[&table, &"-o", &model]))?;
            let growth = seconds / *first.get_or_insert(seconds);
            let conditions =
                &crate::shell::json(mofn.command("show", &[&model]).arg("--json"))?["conditions"];
            let accuracy =
                100.0 * mofn.accuracy(&model, &planted(folder.path(), 5_000, columns, 0.0)?)?;
            print!(
                "{rows:9}  {columns:7}  {:7.0}  {seconds:7.2}  {growth:6.1}  {:7.0}",
                size / MB,
                peak / MB
            );
            println!("  {:8.2}  {:>10}  {accuracy:12.2}%", peak / size, conditions.to_string());
            largest = Some(table);
        }
    }

    let Some(table) = largest else { return Ok(()) };
    let parse = (0..RUNS)
        .map(|_| parse(&table))
        .try_fold(f64::INFINITY, |least, s| s.map(|s| least.min(s)))?;
    println!("\nOn the last table, the csv crate parses in {parse:.2} s.");
    for options in [&[][..], &["--explain"]] {
        let (seconds, peak) = measure(|| {
            let mut predict = mofn.command("predict", &[&model, &table]);
            predict.args(options);
            predict
        })?;
        let (options, ratio) = (options.concat(), seconds / parse);
        println!(
            "mofn predict {options:9}  {seconds:.2} s, {ratio:.2} times that, in {:.0} MB",
            peak / MB
        );
    }
    Ok(())
}

/// Writes a table whose columns take turns at five types, and whose class is "`x7` is yes,
/// and at least 3 of 5". That takes 7 conditions to write.
fn planted(folder: &Path, rows: usize, columns: usize, noise: f64) -> Result<PathBuf> {
    let path = folder.join(format!("{rows}x{columns}.csv"));
    let (mut out, mut rng) = (BufWriter::new(File::create(&path)?), Rng::with_seed(rows as u64));
    (0..columns).try_for_each(|column| write!(out, "x{column},"))?;
    writeln!(out, "class")?;
    for _ in 0..rows {
        let (mut count, mut condition) = (0, false);
        for column in 0..columns {
            let draw = rng.f64();
            match column % 5 {
                0 => write!(out, "{:.2},", 20.0 + 80.0 * draw),
                1 => write!(out, "{},", (draw * 100.0) as u32),
                2 => write!(out, "{},", if draw < 0.5 { "no" } else { "yes" }),
                3 => write!(
                    out,
                    "{},",
                    ["red", "green", "blue", "grey", "pink"][(draw * 5.0) as usize]
                ),
                _ => write!(out, "{draw:.6},"),
            }?;
            count += usize::from(
                [0.437, 0.55, 0.5, 0.6, 0.3817].get(column).is_some_and(|&cut| draw >= cut),
            );
            condition |= column == 7 && draw >= 0.5;
        }
        writeln!(
            out,
            "{}",
            if (condition && count >= 3) != (rng.f64() < noise) { "yes" } else { "no" }
        )?;
    }
    out.flush()?;
    Ok(path)
}

/// The least seconds, and the most bytes of memory, over a few runs of a command.
fn measure(command: impl Fn() -> Command) -> Result<(f64, f64)> {
    let (mut seconds, mut peak) = (f64::INFINITY, 0);
    for _ in 0..RUNS {
        let (mut command, start) = (command(), Instant::now());
        let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
        ensure!(used.status.success(), "{command:?} failed");
        (seconds, peak) =
            (seconds.min(start.elapsed().as_secs_f64()), peak.max(used.rusage.maxrss));
    }
    Ok((seconds, peak as f64))
}

/// The seconds that the `csv` crate takes just to split a file into cells.
fn parse(table: &Path) -> Result<f64> {
    let (start, mut record) = (Instant::now(), csv::ByteRecord::new());
    let mut reader = csv::Reader::from_path(table)?;
    while reader.read_byte_record(&mut record)? {}
    Ok(start.elapsed().as_secs_f64())
}
