//! Labelled rows, grouped by all that a model makes of them.

use rayon::prelude::*;

use crate::bits::ones;
use crate::recent::{Recent, SLOTS, hash};
use crate::{Block, ClassId, Counter, Decider, Error, Evaluator, Examples, Group, Model, Sums};

/// The numbers of a key that come before the values of the scores: part, place and class.
const HEAD: usize = 3;
/// How many groups from a database make a batch.
const BATCH: usize = 1024;

/// All that counting or evaluating a model needs of a table, whether it came from the rows
/// themselves or from a database that grouped them. A group may be listed in several parts.
#[derive(Clone, Debug)]
pub struct Counts {
    /// The length of a key.
    width: usize,
    batches: Vec<Batch>,
    /// The t- and u-weight of each rule.
    matches: Vec<(f64, f64)>,
}

/// Some groups, each with a key of one width.
#[derive(Clone, Debug, Default)]
struct Batch {
    keys: Vec<i32>,
    sums: Vec<Sums>,
}

impl Counts {
    /// No rows yet.
    pub fn new(model: &Model) -> Self {
        let (width, matches) = (HEAD + model.scores().len(), vec![(0.0, 0.0); model.rules().len()]);
        Self { width, batches: Vec::new(), matches }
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
            let mut batch = Batch::default();
            let (values, mut key) = (block.whole_cells(&scores), vec![0; width]);
            let mut recent = Recent::for_rows(block.rows().len());
            for (offset, (row, place)) in block.rows().zip(decider.of_block(block)).enumerate() {
                key[..HEAD].copy_from_slice(
                    &[part(row), place, class(row).index() as u32].map(|n| n as i32),
                );
                key[HEAD..].copy_from_slice(&values[offset * scores.len()..][..scores.len()]);
                let (rows, weight) = (examples.frequency(row), examples.weight(row));
                let squares = weight * examples.relative_weight(row);
                batch.join(&mut recent, &key, Sums { rows, weight, squares });
            }
            (batch, matches)
        });
        // Blocks are joined for as long as that halves their groups. With a score for each of many
        // classes it does not, and they are kept as they are.
        let (mut joined, mut seen) = (Batch::default(), 0);
        let mut recent = Recent::for_rows(examples.len());
        for (batch, matches) in blocks {
            if joined.sums.len() <= SLOTS + seen / 2 {
                seen += batch.sums.len();
                let groups = batch.keys.chunks(width).zip(batch.sums);
                groups.for_each(|(key, sums)| joined.join(&mut recent, key, sums));
            } else {
                all.batches.push(batch);
            }
            (all.matches.iter_mut().zip(matches))
                .for_each(|(sum, (t, u))| *sum = (sum.0 + t, sum.1 + u));
        }
        all.batches.push(joined);
        Ok(all)
    }

    /// Adds a `group`, whose rows match these `rules` for their own class and no others.
    pub fn add(&mut self, group: &Group<'_>, rules: &[usize]) -> Result<(), Error> {
        let &Group { place, values, class, rows, weight, squares } = group;
        if HEAD + values.len() != self.width || rules.iter().any(|&rule| rule >= self.matches.len())
        {
            return Err(Error::invalid("the counts", "they do not fit the model"));
        }
        let head = [0, place, class.index()].map(|n| n.try_into().unwrap_or(i32::MAX));
        let mut batch = self.batches.pop_if(|last| last.sums.len() < BATCH).unwrap_or_default();
        batch.push(&[&head, values].concat(), Sums { rows, weight, squares });
        self.batches.push(batch);
        for &rule in rules {
            self.matches[rule].0 += rows;
            self.matches[rule].1 += if rules.len() == 1 { rows } else { 0.0 };
        }
        Ok(())
    }

    /// Each group, with its part.
    pub fn groups(&self) -> impl Iterator<Item = (u32, Group<'_>)> {
        self.batches.iter().flat_map(|batch| batch.groups(self.width))
    }

    /// The same, in batches that do not depend on the number of threads.
    pub fn batches(
        &self,
    ) -> impl IndexedParallelIterator<Item = impl ExactSizeIterator<Item = (u32, Group<'_>)>> {
        self.batches.par_iter().map(|batch| batch.groups(self.width))
    }

    /// `model`, for which these were made, with their statistics and probabilities.
    pub fn recount(&self, model: &Model) -> Result<Model, Error> {
        let mut counter = Counter::new(model);
        self.groups().try_for_each(|(_, group)| counter.add(&group))?;
        (0..).zip(&self.matches).for_each(|(place, &(t, u))| counter.add_matches(place, t, u));
        Ok(counter.finish())
    }
}

impl Batch {
    fn groups(&self, width: usize) -> impl ExactSizeIterator<Item = (u32, Group<'_>)> {
        self.keys.chunks(width).zip(&self.sums).map(|(key, &Sums { rows, weight, squares })| {
            let (place, class) = (key[1] as usize, ClassId::new(key[2] as usize));
            (key[0] as u32, Group { place, values: &key[HEAD..], class, rows, weight, squares })
        })
    }

    /// Adds some rows to the `recent` group with their key, or else as a new group.
    fn join(&mut self, recent: &mut Recent, key: &[i32], sums: Sums) {
        let fits =
            |group: usize| self.keys[group * key.len()..].iter().zip(key).all(|(a, b)| a == b);
        let group = recent.group(hash(key), self.sums.len(), fits);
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
