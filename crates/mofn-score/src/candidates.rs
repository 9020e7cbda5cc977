//! A short list of items that might improve a score.

use mofn_core::{Bits, Rule, Selector};
use rayon::prelude::*;

use crate::column::{self, Column};
use crate::feature::Shape;
use crate::histogram::{Histograms, Sums, added};
use crate::logistic::Fit;
use crate::price::Prices;
use crate::quadratic::WorkingSet;
use crate::split::{Split, best_item};
use crate::view::View;

/// A look at the examples from one fit.
pub(crate) struct Scan<'a> {
    pub view: &'a View,
    pub prices: &'a Prices<'a>,
    pub fit: &'a Fit,
    pub working: &'a WorkingSet,
}

/// A shape, and roughly what it would gain beyond its price.
pub(crate) type Candidate = (f32, Shape);

/// The share of its price that a candidate may seem to fall short by, since the other items may
/// hide a part of its gain.
const SLACK: f64 = 0.3;

/// The `most` best.
pub(crate) fn shortlist(mut candidates: Vec<Candidate>, most: usize) -> Vec<Shape> {
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.into_iter().take(most).map(|(_, shape)| shape).collect()
}

/// The examples that a conjunction is grown among, and what it would stand in for.
#[derive(Clone)]
struct Context<'a> {
    selectors: Vec<Selector>,
    /// The positions and the coefficient of the item that it would replace.
    replaced: Option<(&'a Bits, f32)>,
    /// The worth that it must beat.
    bar: f32,
    /// Whether the selectors, or their negation, are an item already.
    beside: bool,
}

impl Scan<'_> {
    fn slopes(&self, position: usize) -> Sums {
        self.working.slopes[position]
    }

    /// The best new item on each attribute, and the best replacement for each item on only one.
    pub fn singles(&self) -> (Vec<Candidate>, Vec<Shape>) {
        let (score, prices) = (&self.fit.score, self.prices);
        let histograms =
            self.view.blocks.histograms(&self.working.among(&self.working.set, None).0);
        let least = -((if prices.unit.is_some() { 1.0 } else { SLACK }) * prices.usual()) as f32;
        let of_column = |column: &Column| {
            let sums = histograms.of(&column.bins);
            let own: Vec<(&Shape, f64)> = (score.features.iter().map(|feature| &feature.shape))
                .zip(score.coefficients.iter().copied())
                .filter(|(shape, _)| shape.sole_attribute() == Some(column.id))
                .collect();
            let beside = |left_out: usize| -> Vec<&Shape> {
                let kept = own.iter().enumerate().filter(|&(place, _)| place != left_out);
                kept.filter(|_| prices.unit.is_none()).map(|(_, item)| item.0).collect()
            };
            let definitions = self.definitions_price(column);
            let new = best_item(column, sums, &beside(usize::MAX), prices, least + definitions);
            let replacement = |(place, &(shape, coefficient)): (usize, &(&Shape, f64))| {
                let without = |(bin, &[g, h]): (usize, &Sums)| {
                    [g + h * coefficient as f32 * shape.at(column.member(bin)), h]
                };
                let sums: Vec<Sums> = sums.iter().enumerate().map(without).collect();
                best_item(column, &sums, &beside(place), prices, least).map(|(_, shape)| shape)
            };
            let replacements: Vec<_> = own.iter().enumerate().filter_map(replacement).collect();
            (new.map(|(worth, shape)| (worth - definitions, shape)), replacements)
        };
        let found: Vec<_> = self.view.columns.par_iter().with_min_len(64).map(of_column).collect();
        let (new, replacements): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        (new.into_iter().flatten().collect(), replacements.concat())
    }

    fn definitions_price(&self, column: &Column) -> f32 {
        self.prices.definitions_of([column.id]).price as f32
    }

    /// What a conjunction gains with its own coefficient and a new constant, given its sums and
    /// everyone's.
    fn gain(&self, [g, h]: Sums, all: Sums) -> f32 {
        let share = (h / all[1]).min(1.0);
        (g - share * all[0]).powi(2) / (2.0 * (h * (1.0 - share) + self.prices.ridge as f32))
    }

    /// The sums of a set.
    fn sums(&self, set: &Bits) -> Sums {
        added((set & &self.working.set).iter().map(|p| self.slopes(p)))
    }

    /// Those of some rules' conjunctions that look as if they would pay.
    pub fn promising<'r>(&self, rules: impl Iterator<Item = &'r Rule>) -> Vec<Candidate> {
        let all = self.working.total;
        let worth = |shape: Shape| {
            let sums = self.sums(&self.view.rows.space.rows_of_all(shape.selectors()));
            let price = self.prices.in_full(&shape).price;
            let worth = self.gain(sums, all) - ((1.0 - SLACK) * price) as f32;
            (worth > 0.0).then_some((worth, shape))
        };
        let is_open = |shape: &Shape| {
            shape.attributes().all(|id| column::find(&self.view.columns, id).is_some())
        };
        rules
            .map(|rule| Shape::All(rule.selectors.clone()))
            .filter(is_open)
            .filter_map(worth)
            .collect()
    }

    /// Conjunctions grown from the items at `places`, and from each side of a `seed`.
    pub fn conjunctions(&self, places: &[usize], seed: Option<Selector>) -> Vec<Candidate> {
        if self.prices.scoring.longest < 2 || (places.is_empty() && seed.is_none()) {
            return Vec::new();
        }
        let (score, all) = (&self.fit.score, self.working.total);
        let fresh = |selector: Selector, beside| Context {
            selectors: vec![selector],
            replaced: None,
            bar: 0.0,
            beside,
        };
        let sides = seed.iter().flat_map(|seed| seed.negated().into_iter().chain([seed.clone()]));
        let mut contexts: Vec<Context<'_>> = sides.map(|side| fresh(side, false)).collect();
        for &place in places {
            let (feature, coefficient) = (&score.features[place], score.coefficients[place] as f32);
            let Some(set) = feature.set() else { continue };
            let ([g, h], price) = (self.sums(set), self.prices.of(&feature.shape).price as f32);
            let bar =
                self.gain([g + coefficient * h, h], [all[0] + coefficient * h, all[1]]) - price;
            let selectors = self.view.rows.space.one_sided(feature.shape.selectors());
            let replaced = Some((set, coefficient));
            if let [only] = &selectors[..] {
                contexts.extend(only.negated().map(|negation| fresh(negation, true)));
            } else {
                contexts.extend((0..selectors.len()).map(|dropped| {
                    let mut selectors = selectors.clone();
                    selectors.remove(dropped);
                    Context { selectors, replaced, bar, beside: false }
                }));
            }
            contexts.push(Context { selectors, replaced, bar, beside: true });
        }
        let least = (1 << 14) / (self.working.positions.len() * self.view.columns.len() / 8 + 64);
        let grown = contexts.into_par_iter().with_min_len(least).map(|c| self.grow(c, all));
        grown.collect::<Vec<_>>().concat()
    }

    /// Adds selectors to a context for as long as each pays.
    fn grow(&self, mut context: Context<'_>, mut all: Sums) -> Vec<Candidate> {
        let (space, prices, mut found) = (&self.view.rows.space, self.prices, Vec::new());
        let mut set = self.working.set.clone();
        context.selectors.iter().for_each(|selector| set = space.rows_among(selector, &set));
        if let Some((replaced, coefficient)) = context.replaced {
            all[0] += coefficient * self.sums(replaced)[1];
        }
        let mut best: Option<Candidate> = None;
        for depth in context.selectors.len()..=prices.scoring.longest {
            let (examples, within) = self.working.among(&set, context.replaced);
            let shape = Shape::All(space.merged(context.selectors.iter().cloned()));
            let price = prices.of(&shape).price as f32;
            let worth = self.gain(within, all) - price;
            if !context.beside && worth - context.bar > best.as_ref().map_or(0.0, |best| best.0) {
                best = Some((worth - context.bar, shape));
            }
            // Only the examples that pull one way or the other can add to the gain.
            if depth == prices.scoring.longest || examples.len() < 4 {
                break;
            }
            let histograms = self.view.blocks.histograms(&examples);
            let price = price + prices.joining as f32;
            if std::mem::take(&mut context.beside) {
                let (gain, selector) =
                    self.best_split(&histograms, false, |s| self.gain(s, within));
                let sides =
                    selector.iter().flat_map(|s| s.negated().into_iter().chain([s.clone()]));
                for side in sides.filter(|_| gain > price * (1.0 - SLACK as f32)) {
                    let selectors = context.selectors.iter().cloned().chain([side]);
                    found.push((gain - price, Shape::All(space.merged(selectors))));
                }
            }
            let (gain, selector) = self.best_split(&histograms, true, |sums| self.gain(sums, all));
            let Some(selector) = selector.filter(|_| gain - price > worth) else { break };
            set = space.rows_among(&selector, &set);
            context.selectors.push(selector);
        }
        found.extend(best);
        found
    }

    /// The selector on any attribute with the greatest `gain` less its price.
    #[inline(always)]
    fn best_split(
        &self,
        histograms: &Histograms,
        sided: bool,
        gain: impl Fn(Sums) -> f32,
    ) -> (f32, Option<Selector>) {
        let mut best = (0.0, None);
        for column in &self.view.columns {
            let split =
                Split::best(column, histograms.of(&column.bins), self.prices, sided, &gain, |_| {
                    true
                });
            if split.worth > best.0 && split.worth - self.definitions_price(column) > best.0 {
                best = (split.worth - self.definitions_price(column), Some((column, split)));
            }
        }
        let spelt = |(column, split): (&Column, Split)| {
            self.view.rows.space.plainest(split.selector(column, histograms.of(&column.bins)))
        };
        (best.0, best.1.map(spelt))
    }
}
