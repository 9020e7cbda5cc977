//! Groups of rows with what one model made of them, and the sums that pass over every group.

use std::collections::BTreeMap;

use mofn_core::Sums;

use super::ranking::Level;
use super::{log_loss, logistic, logit};

/// With many classes, calibration takes log odds to this grain, which is finer than any printed digit.
const GRAIN: f64 = 1.0 / 1024.0;

/// Some groups that one model decided.
pub(super) struct Batch {
    pub(super) model: usize,
    pub(super) groups: Vec<Outcome>,
    /// For each class, its probability in each group; empty if the model has none.
    pub(super) risks: Vec<Vec<f64>>,
}

/// Rows that have one class, and for which the same was predicted.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub(super) part: u32,
    pub(super) actual: u32,
    pub(super) predicted: u32,
    /// The score, if its model is a card.
    pub(super) score: i32,
    pub(super) sums: Sums,
}

/// The groups of each part of the table.
pub(super) fn by_part(batches: Vec<Batch>) -> BTreeMap<u32, Vec<Batch>> {
    let mut parts = BTreeMap::<u32, Vec<Batch>>::new();
    for Batch { model, groups, risks } in batches {
        for (place, group) in groups.into_iter().enumerate() {
            let part = parts.entry(group.part).or_default();
            let blank =
                || Batch { model, groups: Vec::new(), risks: vec![Vec::new(); risks.len()] };
            let mut own = part.pop_if(|last| last.model == model).unwrap_or_else(blank);
            own.groups.push(group);
            own.risks.iter_mut().zip(&risks).for_each(|(own, all)| own.push(all[place]));
            part.push(own);
        }
    }
    parts
}

/// For each actual class, the rows that are predicted as each of the `classes`.
pub(super) fn confusion(batches: &[Batch], classes: usize) -> Vec<Vec<Sums>> {
    let mut confusion = vec![vec![Sums::default(); classes]; classes];
    for group in batches.iter().flat_map(|batch| &batch.groups) {
        confusion[group.actual as usize][group.predicted as usize] += group.sums;
    }
    confusion
}

/// The sums of the log loss and of the squared errors, in batches that have probabilities.
pub(super) fn losses(batches: &[Batch]) -> [f64; 2] {
    let (mut logs, mut squares) = (Total::default(), Total::default());
    for Batch { groups, risks, .. } in batches {
        let mut errors = vec![0.0; groups.len()];
        let actual = Vec::from_iter(groups.iter().map(|group| group.actual));
        for (class, risks) in (0..).zip(risks) {
            for ((sum, risk), &actual) in errors.iter_mut().zip(risks).zip(&actual) {
                *sum += (risk - f64::from(class == actual)).powi(2);
            }
        }
        for (place, (group, error)) in groups.iter().zip(errors).enumerate() {
            squares.add(group.sums.weight, error);
            logs.add(group.sums.weight, log_loss(risks[group.actual as usize][place]));
        }
    }
    [logs, squares].map(|total| total.sum + total.error)
}

/// The groups by the probability of their predicted class, where a case is a right prediction.
pub(super) fn confidence(batches: &[Batch]) -> Vec<Level> {
    let most = (logit(1.0) / GRAIN).ceil();
    // A slot holds one more than the place of its level, and 0 for none.
    let (mut slots, mut levels) = (vec![0u32; 2 * most as usize + 1], Vec::new());
    for Batch { groups, risks, .. } in batches {
        let step = |(place, group): (usize, &Outcome)| {
            (logit(risks[group.predicted as usize][place]) / GRAIN + most + 0.5) as usize
        };
        for (step, group) in
            Vec::from_iter(groups.iter().enumerate().map(step)).into_iter().zip(groups)
        {
            if slots[step] == 0 {
                levels.push((step, [Sums::default(); 2]));
                slots[step] = levels.len() as u32;
            }
            levels[slots[step] as usize - 1].1[usize::from(group.actual != group.predicted)] +=
                group.sums;
        }
    }
    levels.sort_unstable_by_key(|level| level.0);
    let level = |(step, [right, others]): (usize, [Sums; 2])| {
        let risk = logistic((step as f64 - most) * GRAIN);
        Level { others, ..Level::new(Some(risk), None, true, right) }
    };
    levels.into_iter().rev().map(level).collect()
}

/// A sum of products in twice the usual precision, so that it comes out the same however the rows
/// are ordered and grouped.
#[derive(Default)]
struct Total {
    sum: f64,
    /// What rounding has dropped from it.
    error: f64,
}

impl Total {
    fn add(&mut self, weight: f64, value: f64) {
        let product = weight * value;
        let sum = self.sum + product;
        let taken = sum - self.sum;
        let dropped = if weight == 1.0 { 0.0 } else { weight.mul_add(value, -product) };
        self.error += (self.sum - (sum - taken)) + (product - taken) + dropped;
        self.sum = sum;
    }
}
