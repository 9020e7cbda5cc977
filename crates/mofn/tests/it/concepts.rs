//! Tables drawn from known concepts, and ways to learn from them.

use fastrand::Rng;
use mofn::{Examples, Learner, Model, Options, Table};

/// Rows of cells, each with its class.
#[derive(Clone)]
pub struct Rows {
    pub cells: Vec<Vec<f64>>,
    pub classes: Vec<String>,
    pub numeric: bool,
}

/// How cells are drawn.
#[derive(Clone, Copy)]
pub enum Draw {
    /// Nominal, with this many values.
    Labels(u32),
    /// Whole numbers from 1 to 100.
    Numbers,
}

pub const BITS: Draw = Draw::Labels(2);

pub fn yes(holds: bool) -> &'static str {
    if holds { "yes" } else { "no" }
}

pub fn sum(cells: &[f64]) -> u32 {
    cells.iter().sum::<f64>() as u32
}

impl Rows {
    pub fn of(
        cells: Vec<Vec<f64>>,
        numeric: bool,
        concept: impl Fn(&[f64]) -> &'static str,
    ) -> Self {
        Self { classes: cells.iter().map(|row| concept(row).to_owned()).collect(), cells, numeric }
    }

    /// Every combination of attributes with these numbers of values.
    pub fn truth_table(sizes: &[u32], concept: impl Fn(&[f64]) -> &'static str) -> Self {
        let row = |mut index: u32| {
            sizes.iter().map(|size| (f64::from(index % size), index /= size).0).collect()
        };
        Self::of((0..sizes.iter().product()).map(row).collect(), false, concept)
    }

    pub fn drawn(
        seed: u64,
        rows: usize,
        columns: usize,
        draw: Draw,
        concept: impl Fn(&[f64]) -> &'static str,
    ) -> Self {
        let mut rng = Rng::with_seed(seed);
        let values = if let Draw::Labels(size) = draw { 0..size } else { 1..101 };
        let cells =
            (0..rows).map(|_| (0..columns).map(|_| f64::from(rng.u32(values.clone()))).collect());
        Self::of(cells.collect(), matches!(draw, Draw::Numbers), concept)
    }

    /// Gives this share of the rows another class.
    pub fn with_noise(mut self, share: f64) -> Self {
        let (mut rng, mut labels) = (Rng::with_seed(99), self.classes.clone());
        labels.sort();
        labels.dedup();
        for class in &mut self.classes {
            if rng.f64() < share {
                let others: Vec<_> = labels.iter().filter(|label| *label != class).collect();
                *class = others[rng.usize(..others.len())].clone();
            }
        }
        self
    }

    /// Columns `x1`, `x2` and so on, and `class`.
    pub fn table(&self) -> Table {
        let mut table = Table::default();
        for column in 0..self.cells[0].len() {
            let (name, cells) =
                (format!("x{}", column + 1), self.cells.iter().map(|row| row[column]));
            let label = |cell: f64| if cell.is_nan() { String::new() } else { cell.to_string() };
            table = if self.numeric {
                table.with_numeric(&name, cells)
            } else {
                table.with_nominal(&name, cells.map(label))
            }
            .unwrap();
        }
        table.with_nominal("class", &self.classes).unwrap()
    }

    pub fn examples(&self) -> Examples {
        Examples::new(self.table(), "class").unwrap()
    }

    pub fn learn(&self, options: Options) -> Model {
        learn(&self.examples(), options)
    }

    pub fn accuracy(&self, model: &Model) -> f64 {
        accuracy(model, &self.examples())
    }
}

pub fn learn(examples: &Examples, options: Options) -> Model {
    Learner::new(options).unwrap().learn(examples).unwrap().model
}

pub fn accuracy(model: &Model, examples: &Examples) -> f64 {
    model.clone().recounted(examples).unwrap().summary().accuracy.unwrap()
}

/// The rules and definitions alone.
pub fn text(model: &Model) -> String {
    model.schema().rules_text(model.target(), model.list()).replace("\n  [", " [")
}

/// The cells of a fixture, which has no quotes, with the header first.
pub fn fixture(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!(
        "{}/../../fixtures/{name}.csv",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    text.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

/// Examples from cells with a header. A column of numbers is numeric.
pub fn examples_of(cells: &[Vec<String>], target: &str) -> Examples {
    let mut table = Table::default();
    for (place, name) in cells[0].iter().enumerate() {
        let column = cells[1..].iter().map(|row| &row[place]);
        let numbers: Option<Vec<f64>> = column
            .clone()
            .map(|c| if c.is_empty() { Some(f64::NAN) } else { c.parse().ok() })
            .collect();
        table = match numbers {
            Some(numbers) => table.with_numeric(name, numbers),
            None => table.with_nominal(name, column),
        }
        .unwrap();
    }
    Examples::new(table, target).unwrap()
}
