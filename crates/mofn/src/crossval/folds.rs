//! Deals rows into folds.

use mofn_core::{Attribute, Column, Domain, Error, Examples, Target, Weights};

use crate::OptionError;

/// The usual number of folds.
const FOLDS: usize = 10;
/// The most folds, each of which is a whole run of the learner.
const MOST_FOLDS: usize = 10_000;
/// About the most pieces that rows with frequencies are cut into. Up to this many observations,
/// each is dealt by itself, just as if the table listed them one by one.
const PIECES: usize = 1 << 20;

/// Examples divided into folds that each hold about the same share of every class.
#[derive(Clone, Debug)]
pub struct Folds<'e> {
    examples: &'e Examples,
    /// For each fold, the rows that it holds out, with how many of their observations.
    held: Vec<Vec<(usize, f64)>>,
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
        if !(2..=MOST_FOLDS).contains(&count) {
            return Err(OptionError::new("folds", format!("it must be from 2 to {MOST_FOLDS}")));
        }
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
        Ok(Self { examples, held })
    }

    /// How many folds there are.
    pub fn count(&self) -> usize {
        self.held.len()
    }

    pub(super) fn target(&self) -> &Target {
        self.examples.target()
    }

    /// The examples outside `fold`, to learn from, and those in it. `fold` is below [`count`](Self::count).
    ///
    /// Both keep every class, so that an option may name one that their rows lack.
    pub fn split(&self, fold: usize) -> Result<(Examples, Examples), Error> {
        let mut held = vec![0.0; self.examples.len()];
        self.held[fold].iter().for_each(|&(row, frequency)| held[row] += frequency);
        let rest = held.iter().enumerate().map(|(row, held)| self.examples.frequency(row) - held);
        let part = |frequencies| self.with_frequencies(frequencies)?.with_classes_of(self.target());
        Ok((part(rest.collect())?, part(held)?))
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
        table.push(Attribute { name, domain: Domain::Nominal(classes), reading }, column)?;
        let relative = Some(rows.map(|row| examples.relative_weight(row)).collect());
        Examples::weighted(
            table,
            &self.target().name,
            Weights { frequency: Some(frequencies), relative },
        )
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
