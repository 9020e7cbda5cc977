//! Deals rows into folds.

use std::collections::HashSet;

use mofn_core::{Attribute, Column, Domain, Error, Examples, Target, Weights};

use crate::OptionError;

/// The usual number of folds.
const FOLDS: usize = 10;
/// The most folds, each of which is a whole run of the learner.
const MOST_FOLDS: usize = 10_000;
/// About the most pieces that rows with frequencies are cut into. Up to this many observations,
/// each is dealt by itself, just as if the table listed them one by one.
const PIECES: usize = 1 << 20;

/// Examples divided into folds: at random, each with about the same share of every class, or by time.
#[derive(Clone, Debug)]
pub struct Folds<'e> {
    examples: &'e Examples,
    /// For each fold, the rows that it holds out, with how many of their observations.
    held: Vec<Vec<(usize, f64)>>,
    /// For folds in time, the only rows that each may learn from.
    earlier: Option<Vec<Vec<usize>>>,
    /// The group of each example, if they have any.
    pub(super) groups: Option<Vec<u32>>,
}

/// Some or all of the observations of one row, and the unit that they are dealt with.
struct Piece {
    unit: usize,
    row: usize,
    frequency: f64,
}

impl<'e> Folds<'e> {
    /// Deals `examples` into `count` folds: by default 10, or as many as there can be.
    ///
    /// `groups` has a number for each example; those with the same number stay in one fold.
    pub fn new(
        examples: &'e Examples,
        count: Option<usize>,
        groups: Option<&[u32]>,
        seed: u64,
    ) -> Result<Self, OptionError> {
        if groups.is_some_and(|groups| groups.len() != examples.len()) {
            return Err(OptionError::new("group", "each row needs one"));
        }
        let pieces = pieces(examples, groups);
        let mut units: Vec<&[Piece]> = pieces.chunk_by(|a, b| a.unit == b.unit).collect();
        let (most, what) = (units.len(), if groups.is_some() { "group" } else { "row" });
        let count = count.unwrap_or(FOLDS.min(most).max(2));
        check(count, 2)?;
        if count > most {
            let problem =
                format!("{count} folds need {count} {what}s or more, and the table has {most}");
            return Err(OptionError::new("folds", problem));
        }

        // The largest units go first, so that the small ones can even the folds out.
        let size = |unit: &[Piece]| unit.iter().map(|piece| piece.frequency).sum::<f64>();
        fastrand::Rng::with_seed(seed).shuffle(&mut units);
        units.sort_by_cached_key(|unit| std::cmp::Reverse(size(unit) as u64));
        let class = |piece: &Piece| examples.class(piece.row).index();
        let mut totals = vec![0.0; examples.target().classes.len()];
        pieces.iter().for_each(|piece| totals[class(piece)] += piece.frequency);
        let mut shares = vec![vec![0.0; totals.len()]; count];
        let (mut sizes, mut held) = (vec![0.0; count], vec![Vec::new(); count]);
        for unit in units {
            let share = |piece: &Piece| piece.frequency / totals[class(piece)];
            let crowding = |fold: usize| {
                let overlap = unit.iter().map(|piece| share(piece) * shares[fold][class(piece)]);
                (overlap.sum::<f64>(), sizes[fold], fold)
            };
            let least = (0..count).map(crowding).reduce(|a, b| if b < a { b } else { a });
            let fold = least.map_or(0, |(.., fold)| fold);
            for piece in unit {
                shares[fold][class(piece)] += share(piece);
                sizes[fold] += piece.frequency;
                held[fold].push((piece.row, piece.frequency));
            }
        }
        Ok(Self { examples, held, earlier: None, groups: groups.map(Vec::from) })
    }

    /// Cuts `examples` into periods by their `times`, each with about as many rows. Every period but
    /// the first is a fold, which learns from the earlier ones: by default 10, or as many as there can be.
    ///
    /// Rows with one time stay together, and a row whose time is NaN is not used. A fold does not
    /// learn from the `groups` that it holds out.
    pub fn in_time(
        examples: &'e Examples,
        count: Option<usize>,
        times: &[f64],
        groups: Option<&[u32]>,
    ) -> Result<Self, OptionError> {
        if times.len() != examples.len() || groups.is_some_and(|groups| groups.len() != times.len())
        {
            return Err(OptionError::new("time", "each row needs one"));
        }
        let mut order = Vec::from_iter((0..times.len()).filter(|&row| !times[row].is_nan()));
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let moments = Vec::from_iter(order.chunk_by(|&a, &b| times[a] == times[b]));
        let count = count.unwrap_or(FOLDS.min(moments.len().saturating_sub(1)).max(1));
        check(count, 1)?;
        if count >= moments.len() {
            let (needed, found) = (count + 1, moments.len());
            let problem =
                format!("it takes {needed} different times or more, and the table has {found}");
            return Err(OptionError::new("time", problem));
        }
        let size = |rows: &[usize]| rows.iter().map(|&row| examples.frequency(row)).sum::<f64>();
        let (mut left, mut moments, mut periods) = (size(&order), &moments[..], Vec::new());
        for later in (0..=count).rev() {
            // A period takes one moment, and more up to its share, but leaves one for each later period.
            let (share, mut taken, mut end) = (left / (later + 1) as f64, size(moments[0]), 1);
            while end + later < moments.len() && taken + size(moments[end]) / 2.0 <= share {
                (taken, end) = (taken + size(moments[end]), end + 1);
            }
            periods.push(moments[..end].concat());
            (left, moments) = (left - taken, &moments[end..]);
        }
        let earlier = |period: usize| {
            let held: HashSet<u32> =
                groups.iter().flat_map(|all| periods[period].iter().map(|&row| all[row])).collect();
            let rows = periods[..period].iter().flatten().copied();
            Vec::from_iter(rows.filter(|&row| groups.is_none_or(|all| !held.contains(&all[row]))))
        };
        let earlier = Vec::from_iter((1..=count).map(earlier));
        if earlier.iter().any(Vec::is_empty) {
            let problem = "in one fold, every earlier row is of a group that it holds out";
            return Err(OptionError::new("group", problem));
        }
        let whole =
            |rows: &Vec<usize>| rows.iter().map(|&row| (row, examples.frequency(row))).collect();
        Ok(Self {
            examples,
            held: periods[1..].iter().map(whole).collect(),
            earlier: Some(earlier),
            groups: groups.map(Vec::from),
        })
    }

    /// Whether each fold is later than the rows that it learns from.
    pub fn are_in_time(&self) -> bool {
        self.earlier.is_some()
    }

    pub(super) fn examples(&self) -> &Examples {
        self.examples
    }

    /// Where the examples that `fold` holds out stand among all.
    pub(super) fn rows(&self, fold: usize) -> Vec<usize> {
        let mut rows = Vec::from_iter(self.held[fold].iter().map(|&(row, _)| row));
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// How many folds there are.
    pub fn count(&self) -> usize {
        self.held.len()
    }

    pub(super) fn target(&self) -> &Target {
        self.examples.target()
    }

    /// The examples that `fold` learns from, and those in it. `fold` is below [`count`](Self::count).
    ///
    /// Both keep every class, so that an option may name one that their rows lack.
    pub fn split(&self, fold: usize) -> Result<(Examples, Examples), Error> {
        let held = self.held_frequencies(fold);
        let mut rest = vec![0.0; held.len()];
        let learn = |row: usize| rest[row] = self.examples.frequency(row) - held[row];
        match &self.earlier {
            Some(earlier) => earlier[fold].iter().copied().for_each(learn),
            None => (0..held.len()).for_each(learn),
        }
        Ok((self.part(rest)?, self.part(held)?))
    }

    /// The examples in `fold`.
    pub(super) fn held_out(&self, fold: usize) -> Result<Examples, Error> {
        self.part(self.held_frequencies(fold))
    }

    fn held_frequencies(&self, fold: usize) -> Vec<f64> {
        let mut held = vec![0.0; self.examples.len()];
        self.held[fold].iter().for_each(|&(row, frequency)| held[row] += frequency);
        held
    }

    fn part(&self, frequencies: Vec<f64>) -> Result<Examples, Error> {
        self.with_frequencies(frequencies)?.with_classes_of(self.target())
    }

    fn with_frequencies(&self, frequencies: Vec<f64>) -> Result<Examples, Error> {
        let (examples, rows) = (self.examples, 0..self.examples.len());
        let kept: Vec<usize> = rows.clone().filter(|&row| frequencies[row] > 0.0).collect();
        if kept.iter().all(|&row| frequencies[row] == examples.frequency(row)) {
            return examples.subset(&kept);
        }
        let (mut table, Target { name, classes, reading }) =
            (examples.table().clone(), self.target().clone());
        let column =
            Column::plain(rows.clone().map(|row| examples.class(row).index() as f64).collect());
        table.push(
            Attribute { reading, ..Attribute::new(name, Domain::Nominal(classes)) },
            column,
        )?;
        let relative = Some(rows.map(|row| examples.relative_weight(row)).collect());
        Examples::weighted(
            table,
            &self.target().name,
            Weights { frequency: Some(frequencies), relative },
        )
    }
}

fn check(count: usize, least: usize) -> Result<(), OptionError> {
    if (least..=MOST_FOLDS).contains(&count) {
        Ok(())
    } else {
        Err(OptionError::new("folds", format!("it must be from {least} to {MOST_FOLDS}")))
    }
}

/// The pieces of all rows, those of one unit together.
fn pieces(examples: &Examples, groups: Option<&[u32]>) -> Vec<Piece> {
    let fineness = (PIECES as f64 / examples.total()).min(1.0);
    let mut pieces = Vec::new();
    for row in 0..examples.len() {
        let all = examples.frequency(row);
        let parts = if groups.is_some() { 1 } else { (all * fineness).ceil() as u64 };
        for part in 0..parts {
            let unit = groups.map_or(pieces.len(), |groups| groups[row] as usize);
            pieces.push(Piece { unit, row, frequency: ((all as u64 + part) / parts) as f64 });
        }
    }
    pieces.sort_by_key(|piece| piece.unit);
    pieces
}
