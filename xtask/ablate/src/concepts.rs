//! Random conditional M-of-N concepts, and tables that follow them.

use std::fmt;

use anyhow::Result;
use fastrand::Rng;
use mofn::{Examples, Table};

/// The columns take turns at being a measurement, a flag and a label.
const COLUMNS: usize = 24;
const LABELS: [&str; 4] = ["red", "green", "blue", "grey"];

/// Where a concept's count stands among its other conditions, `a`, `b` and `c`.
#[derive(Clone, Copy)]
pub struct Form {
    pub text: &'static str,
    conditions: usize,
    holds: fn([bool; 3], bool) -> bool,
}

pub const FORMS: [Form; 6] = [
    Form { text: "count", conditions: 0, holds: |_, count| count },
    Form { text: "a and count", conditions: 1, holds: |[a, ..], count| a && count },
    Form { text: "a and b and count", conditions: 2, holds: |[a, b, _], count| a && b && count },
    Form { text: "a or count", conditions: 1, holds: |[a, ..], count| a || count },
    Form { text: "a and b, or count", conditions: 2, holds: |[a, b, _], count| a && b || count },
    Form {
        text: "a and b, or c and count",
        conditions: 3,
        holds: |[a, b, c], count| a && b || c && count,
    },
];

/// A test of one column, whose cell is drawn from 0 to 999.
struct Item {
    column: usize,
    draws: std::ops::Range<u32>,
}

impl Item {
    fn random(rng: &mut Rng, column: usize) -> Self {
        let (cut, quarter) = (10 * rng.u32(30..=70), rng.u32(..4));
        let draws = match column % 3 {
            0 => [0..cut, cut..1000][rng.usize(..2)].clone(),
            1 => quarter / 2 * 500..quarter / 2 * 500 + 500,
            _ => quarter * 250..quarter * 250 + 250,
        };
        Self { column, draws }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { column, draws } = self;
        match (column % 3, draws.start) {
            (0, 0) => write!(f, "[x{column} < {}]", draws.end / 10),
            (0, start) => write!(f, "[x{column} >= {}]", start / 10),
            (1, start) => write!(f, "[x{column} = {}]", start / 500),
            (_, start) => write!(f, "[x{column} = {}]", LABELS[start as usize / 250]),
        }
    }
}

/// At least `least` of 4 to 7 items, in some form.
pub struct Concept {
    form: Form,
    /// The conditions, and then the items of the count.
    items: Vec<Item>,
    least: usize,
}

impl Concept {
    pub fn random(rng: &mut Rng, form: Form) -> Self {
        let (mut columns, counted) = (Vec::from_iter(0..COLUMNS), rng.usize(4..=7));
        rng.shuffle(&mut columns);
        columns.truncate(form.conditions + counted);
        let items = columns.into_iter().map(|column| Item::random(rng, column)).collect();
        Self { form, items, least: rng.usize(2..=counted.div_ceil(2)) }
    }

    /// The conditions that it takes to write.
    pub fn size(&self) -> usize {
        self.items.len() + 1
    }

    /// Random rows, of which the share `noise` have the wrong class.
    pub fn examples(&self, rng: &mut Rng, rows: usize, noise: f64) -> Result<Examples> {
        let draws = [(); COLUMNS].map(|()| Vec::from_iter((0..rows).map(|_| rng.u32(..1000))));
        let mut table = Table::default();
        for (column, draws) in draws.iter().enumerate() {
            let (name, draws) = (format!("x{column}"), draws.iter());
            table = match column % 3 {
                0 => table.with_numeric(&name, draws.map(|&draw| f64::from(draw) / 10.0)),
                1 => table.with_numeric(&name, draws.map(|&draw| f64::from(draw / 500))),
                _ => table.with_nominal(&name, draws.map(|&draw| LABELS[draw as usize / 250])),
            }?;
        }
        let class = |row: usize| {
            let holds = |item: &Item| item.draws.contains(&draws[item.column][row]);
            let count = self.items[self.form.conditions..].iter().filter(|i| holds(i)).count();
            let conditions = [0, 1, 2].map(|place| holds(&self.items[place]));
            let positive = (self.form.holds)(conditions, count >= self.least);
            if positive == (rng.f64() < noise) { "no" } else { "yes" }
        };
        let classes: Vec<&str> = (0..rows).map(class).collect();
        Ok(Examples::new(table.with_nominal("class", classes)?, "class")?)
    }
}

impl fmt::Display for Concept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (conditions, counted) = self.items.split_at(self.form.conditions);
        write!(f, "{}, where ", self.form.text)?;
        ('a'..).zip(conditions).try_for_each(|(name, item)| write!(f, "{name} is {item}, "))?;
        write!(f, "count is at least {} of", self.least)?;
        counted.iter().try_for_each(|item| write!(f, " {item}"))
    }
}
