//! Labelled rows, grouped by all that a model makes of them.

use rayon::prelude::*;

use crate::bits::ones;
use crate::recent::{Recent, hash};
use crate::{Block, ClassId, Counter, Decider, Error, Evaluator, Examples, Group, Model, Sums};

/// The numbers of a key that come before the values of the scores: part, place and class.
const HEAD: usize = 3;

/// All that counting or evaluating a model needs of a table, whether it came from the rows
/// themselves or from a database that grouped them.
#[derive(Clone, Debug)]
pub struct Counts {
    /// The length of a key.
    width: usize,
    keys: Vec<i32>,
    sums: Vec<Sums>,
    /// The t- and u-weight of each rule.
    matches: Vec<(f64, f64)>,
}

impl Counts {
    /// No rows yet.
    pub fn new(model: &Model) -> Self {
        let (width, matches) = (HEAD + model.scores().len(), vec![(0.0, 0.0); model.rules().len()]);
        Self { width, keys: Vec::new(), sums: Vec::new(), matches }
    }

    /// Groups `examples`, whose every class `model` has. Rows in different `part`s are kept apart.
    pub fn of(
        model: &Model,
        examples: &Examples,
        part: impl Fn(usize) -> u32 + Sync,
    ) -> Result<Self, Error> {
        let labels = examples.target().classes.iter();
        let classes: Vec<_> = labels.map(|l| model.target().class(l)).collect::<Result<_, _>>()?;
        let class = |row: usize| classes[examples.class(row).index()];
        let (decider, scores, mut all) = (Decider::new(model), model.scores(), Self::new(model));
        let width = all.width;
        let blocks = Evaluator::new(model.schema(), examples.table())?.map_blocks(|block| {
            let matches = t_and_u(model, block, class, |row| examples.frequency(row));
            let mut counts = Self { width, keys: Vec::new(), sums: Vec::new(), matches };
            let (values, mut key) = (block.whole_cells(&scores), vec![0; width]);
            let mut recent = Recent::for_rows(block.rows().len());
            for (offset, (row, place)) in block.rows().zip(decider.of_block(block)).enumerate() {
                key[..HEAD].copy_from_slice(
                    &[part(row), place, class(row).index() as u32].map(|n| n as i32),
                );
                key[HEAD..].copy_from_slice(&values[offset * scores.len()..][..scores.len()]);
                let (rows, weight) = (examples.frequency(row), examples.weight(row));
                let squares = weight * examples.relative_weight(row);
                counts.join(&mut recent, &key, Sums { rows, weight, squares });
            }
            counts
        });
        let mut recent = Recent::for_rows(examples.len());
        for Self { keys, sums, matches, .. } in blocks {
            keys.chunks(width).zip(sums).for_each(|(key, sums)| all.join(&mut recent, key, sums));
            (all.matches.iter_mut().zip(matches))
                .for_each(|(sum, (t, u))| *sum = (sum.0 + t, sum.1 + u));
        }
        Ok(all.merged())
    }

    /// Adds a `group`, whose rows match these `rules` for their own class and no others.
    pub fn add(&mut self, group: &Group<'_>, rules: &[usize]) -> Result<(), Error> {
        let &Group { place, values, class, rows, weight, squares } = group;
        if HEAD + values.len() != self.width || rules.iter().any(|&rule| rule >= self.matches.len())
        {
            return Err(Error::invalid("the counts", "they do not fit the model"));
        }
        let head = [0, place, class.index()].map(|n| n.try_into().unwrap_or(i32::MAX));
        self.push(&[&head, values].concat(), Sums { rows, weight, squares });
        for &rule in rules {
            self.matches[rule].0 += rows;
            self.matches[rule].1 += if rules.len() == 1 { rows } else { 0.0 };
        }
        Ok(())
    }

    /// The same rows with each group listed once, in an order that does not depend on theirs.
    pub fn merged(self) -> Self {
        // Hashes sort many times faster than keys, which then only part the rare collisions.
        let mut order = Vec::from_iter(self.keys.chunks(self.width).map(hash).zip(0usize..));
        order.par_sort_unstable();
        let mut merged =
            Self { keys: Vec::new(), sums: Vec::new(), matches: self.matches.clone(), ..self };
        for hashed in order.chunk_by_mut(|a, b| a.0 == b.0) {
            if hashed.iter().any(|other| self.key(other.1) != self.key(hashed[0].1)) {
                hashed.sort_by_key(|&(_, group)| self.key(group));
            }
            for alike in hashed.chunk_by(|a, b| self.key(a.1) == self.key(b.1)) {
                merged.push(self.key(alike[0].1), alike.iter().map(|one| self.sums[one.1]).sum());
            }
        }
        merged
    }

    /// Each group, with its part.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (u32, Group<'_>)> {
        self.keys.chunks(self.width).zip(&self.sums).map(
            |(key, &Sums { rows, weight, squares })| {
                let (place, class) = (key[1] as usize, ClassId::new(key[2] as usize));
                (key[0] as u32, Group { place, values: &key[HEAD..], class, rows, weight, squares })
            },
        )
    }

    /// `model`, for which these were made, with their statistics and probabilities.
    pub fn recount(&self, model: &Model) -> Result<Model, Error> {
        let mut counter = Counter::new(model);
        self.groups().try_for_each(|(_, group)| counter.add(&group))?;
        (0..).zip(&self.matches).for_each(|(place, &(t, u))| counter.add_matches(place, t, u));
        Ok(counter.finish())
    }

    fn key(&self, group: usize) -> &[i32] {
        &self.keys[group * self.width..][..self.width]
    }

    /// Adds some rows to the `recent` group with their key, or else as a new group.
    fn join(&mut self, recent: &mut Recent, key: &[i32], sums: Sums) {
        let group = recent.group(hash(key), self.sums.len(), |group| self.key(group) == key);
        match self.sums.get_mut(group) {
            Some(known) => *known += sums,
            None => self.push(key, sums),
        }
    }

    fn push(&mut self, key: &[i32], sums: Sums) {
        self.keys.extend(key);
        self.sums.push(sums);
    }
}

/// The t- and u-weight that one block gives each rule.
fn t_and_u(
    model: &Model,
    block: &Block<'_>,
    class: impl Fn(usize) -> ClassId,
    frequency: impl Fn(usize) -> f64,
) -> Vec<(f64, f64)> {
    let rules = model.rules();
    let mut weights = vec![(0.0, 0.0); rules.len()];
    let mut of_class = vec![0u64; model.target().classes.len()];
    let mut matched = vec![0; rules.len()];
    for word in 0..block.words() {
        let start = block.rows().start + 64 * word;
        of_class.fill(0);
        (start..block.rows().end.min(start + 64))
            .for_each(|row| of_class[class(row).index()] |= 1 << (row - start));
        let (mut once, mut twice) = (0, 0);
        for (rule, matched) in rules.iter().zip(&mut matched) {
            *matched = block.matches(&rule.selectors, word, of_class[rule.class.index()]);
            twice |= once & *matched;
            once |= *matched;
        }
        let sum = |rows: u64| ones(rows).map(|bit| frequency(start + bit)).sum::<f64>();
        for (weights, &rows) in weights.iter_mut().zip(&matched).filter(|(_, rows)| **rows != 0) {
            *weights = (weights.0 + sum(rows), weights.1 + sum(rows & !twice));
        }
    }
    weights
}
