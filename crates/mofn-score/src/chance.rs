//! Whether a table tells anything that some rules do not: a permutation test.

use mofn_core::{ClassId, RuleList};
use rayon::prelude::*;

use crate::column::Column;
use crate::histogram::Sums;
use crate::search::Search;
use crate::split::best_item;

/// How often the residuals are shuffled, at the most and on the widest tables.
const SHUFFLES: (usize, usize) = (199, 39);
/// The most columns for which they are shuffled the most.
const WIDE: usize = 1000;
/// For each this many rows, one shuffle fewer may do as well as the true order, from 3 down to none.
/// Chance then passes on 1 small table in 50, and on fewer than 1 in 200 of the long ones.
const ROWS: usize = 700;
/// What one item gains beyond its price when there is no need to shuffle.
const CERTAIN: f32 = 12.0;
/// The nats against an attribute mattering, beyond the price of its item.
const DOUBT: f64 = 2.0;
/// The most classes that are tested: the commonest.
const MOST_CLASSES: usize = 8;

/// Whether the best items on all the columns, taken together, explain more of the residuals of
/// `list` than they do when those are shuffled. Many faint signals can so pass where none would alone.
pub(crate) fn is_beaten(search: &Search<'_>, list: &RuleList) -> bool {
    let (view, mut prices) = (search.view, search.prices(0));
    // The prior on attributes has seen the true classes, and would favour them over shuffled ones.
    prices.relevance = 0.0;
    let (rows, classes) = (&view.rows, search.draft.classes.iter().rev().take(MOST_CLASSES));
    let decided = rows.space.decided(list);
    let mut positions: Vec<u32> =
        decided.iter().flat_map(|set| set.iter().map(|p| p as u32)).collect();
    let of_class = |class: &ClassId| {
        let mut slopes: Vec<Sums> = Vec::with_capacity(positions.len());
        for set in &decided {
            let weights = rows.class_weights(set);
            let rate = (weights[class.index()] / weights.iter().sum::<f64>()) as f32;
            slopes.extend(set.iter().map(|position| {
                let (word, weight) = (position / 64, rows.weight[position]);
                let residual = f32::from(rows.class[word] == *class) - rate;
                // The curvature is half expected and half observed, so a few heavy rows prove nothing.
                let observed = (weight * residual).powi(2) / rows.copies[word];
                [weight * residual, (weight * rate * (1.0 - rate) + observed) / 2.0]
            }));
        }
        slopes
    };
    let slopes: Vec<Vec<Sums>> = classes.map(of_class).collect();
    let worths = |positions: &[u32]| {
        let mut worths = Vec::new();
        for slopes in &slopes {
            let examples: Vec<_> = positions.iter().copied().zip(slopes.iter().copied()).collect();
            let histograms = view.blocks.histograms(&examples);
            let worth = |column: &Column| {
                let (worth, _) =
                    best_item(column, histograms.of(&column.bins), &[], &prices, -5.0)?;
                // An invented attribute was picked for the true classes, so it pays twice over.
                let definition =
                    prices.schema.definition(column.id).filter(|d| d.derived().is_none());
                let picked = definition.map_or(0.0, |_| prices.definitions_of([column.id]).price);
                Some(worth - 2.0 * picked as f32)
            };
            worths.par_extend(view.columns.par_iter().with_min_len(256).filter_map(worth));
        }
        worths
    };
    // This is the log of a Bayes factor, where each attribute may matter or not.
    let evidence =
        |worths: &[f32]| worths.iter().map(|&w| (f64::from(w) - DOUBT).exp().ln_1p()).sum::<f64>();
    let found = worths(&positions);
    if found.iter().any(|&worth| worth > CERTAIN) {
        return true;
    }
    let (found, mut random) = (evidence(&found), fastrand::Rng::with_seed(0));
    let shuffles = (SHUFFLES.0 * WIDE / view.columns.len().max(WIDE)).max(SHUFFLES.1);
    let allowed = 3usize.saturating_sub(positions.len() / ROWS) * shuffles / SHUFFLES.0;
    // As in the Bayesian information criterion, a long table would show a real signal more clearly.
    if positions.len() >= 3 * ROWS && found < (positions.len() as f64).ln() / 2.0 {
        return false;
    }
    let shuffled = (0..shuffles).map(|_| {
        random.shuffle(&mut positions);
        if search.observer.cancelled() { f64::MAX } else { evidence(&worths(&positions)) }
    });
    shuffled.filter(|&evidence| evidence >= found).nth(allowed).is_none()
}
