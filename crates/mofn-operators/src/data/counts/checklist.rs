//! The best single "at least M of these N" list.

use mofn_core::{Bits, ClassId, Observer, Selector};
use mofn_space::{Mdl, Sides, Space, fast_entropy_bits, log2_choose};
use rayon::prelude::*;

use super::climb::{Aim, Climb, placed};
use super::levels::Count;
use super::{MOST_ITEMS, two_sides};

/// "At least `at_least` of `items`".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checklist {
    /// The items.
    pub items: Vec<Selector>,
    /// How many must hold.
    pub at_least: usize,
}

/// The share of the examples that a list may get wrong beyond the fewest that any list found does.
/// Within it, the best supported list is taken.
const SLACK: f64 = 0.009;
/// The bits to pick one list from as many as could all be tried. Among more, the very fewest errors
/// are mostly luck, and the slack widens to what luck could give.
const FEW_LISTS: f64 = 27.0;
/// The weight of the bits for a list of the items that tell most on their own. They were not fitted
/// to one another, so they owe little to luck.
const OBVIOUS: f64 = 0.3;
/// What an error costs while climbing to the fewest. Any cost well above the tie-breakers will do.
const PER_ERROR: f64 = 4.0;
/// The positions of each side that the search looks at.
const SAMPLE: usize = 8192;
/// The restarts times the splits that each weighs, so that only a table with few gets many.
const RESTART_BUDGET: usize = 4000;

impl Checklist {
    /// The checklist for `class` with at most `most_items` items that takes in at least `min_rows`
    /// observations, if one does better than always guessing the heavier side.
    ///
    /// With no bound, description length decides how many items there are.
    pub fn search(
        space: &Space,
        class: ClassId,
        most_items: Option<usize>,
        min_rows: f64,
        observer: &dyn Observer,
    ) -> Option<Self> {
        let sides = Sides::of_class(space, class, space.all());
        space.project();
        let sample = space.fair_sample(&sides, SAMPLE);
        // Class weights may make one side's errors tiny, and even one of those must outweigh an item.
        let each = |side: &Bits| space.weight(side) / space.observations(side);
        let per_error =
            PER_ERROR / each(&sides.positive).min(each(&sides.negative)).clamp(1e-6, 1.0);
        let supported = Aim { entropy: 1.0, per_error: 0.1, bits: 1.0 };
        let bound = most_items.map_or(MOST_ITEMS, |most| most.min(MOST_ITEMS));
        let first = Climb::new(&sample, &Mdl, supported, bound, observer).from(Vec::new()).items;
        let most_items = if most_items.is_some() { bound } else { first.len().max(1) };

        // From that list, and from lists that differ in a few items, climb to the fewest errors.
        let fewest = Climb::new(
            &sample,
            &Mdl,
            Aim { entropy: 0.02, per_error, bits: 0.01 },
            most_items,
            observer,
        );
        let mut found = vec![first.clone()];
        let mut best = fewest.from(first);
        let splits = sample.scan(&[two_sides(&sample)]).splits().max(1);
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..(RESTART_BUDGET / splits / 8).min(24) {
            let starts: Vec<Vec<Selector>> =
                (0..8).map(|_| shaken(&sample, &best.items, most_items, &mut random)).collect();
            let optima: Vec<_> = starts.into_par_iter().map(|start| fewest.from(start)).collect();
            best = optima.into_iter().fold(best, |best, optimum| {
                if optimum.saved > best.saved { optimum } else { best }
            });
        }
        // Its shorter forms may be as good.
        let shorter = (1..best.items.len()).map(|most| {
            Climb::new(&sample, &Mdl, Aim { entropy: 1.0, per_error, bits: 0.0 }, most, observer)
        });
        found.extend(shorter.map(|climb| climb.from(best.items.clone()).items));
        found.push(best.items);

        let measure = |items: Vec<Selector>, aim: Aim| {
            let (at_least, errors) =
                Count::of(space, &sides, items.clone()).best_cut(space, min_rows)?;
            Some((
                errors,
                Climb::new(&sample, &Mdl, aim, most_items, observer).cost_of(items.clone()),
                Self { items, at_least },
            ))
        };
        let fitted =
            found.into_iter().flat_map(|items| [placed(space, &Mdl, &sides, items.clone()), items]);
        let mut measured: Vec<_> = fitted.filter_map(|items| measure(items, supported)).collect();
        let telling = most_telling(&sample, most_items);
        let obvious = (1..=telling.len()).map(|size| {
            Count::of(&sample, &two_sides(&sample), telling[..size].to_vec()).selectors()
        });
        measured
            .extend(obvious.filter_map(|items| measure(items, Aim { bits: OBVIOUS, ..supported })));
        let guessing = space.weight(&sides.positive).min(space.weight(&sides.negative));
        let least = measured.iter().map(|list| list.0).fold(guessing, f64::min);
        let choices = log2_choose(2 * splits, most_items.min(splits));
        let luck = if choices > FEW_LISTS { (choices * least).sqrt() / 2.0 } else { 0.0 };
        // Where one side is light, a small share of all the examples could be most of what a list gains.
        let slack = luck.max(SLACK * space.total()).min((guessing - least) / 4.0);
        let near = measured.into_iter().filter(|list| list.0 <= least + slack && list.0 < guessing);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|list| list.2)
    }
}

/// The best sign of the class on each of the `most` attributes that tell most on their own.
fn most_telling(sample: &Space, most: usize) -> Vec<Selector> {
    let scan = sample.scan(&[two_sides(sample)]);
    let (all_p, all_n) = scan.totals(0);
    let scores = scan.scores(|p, n, bits| {
        let left = fast_entropy_bits(p, n) + fast_entropy_bits(all_p - p, all_n - n) + bits;
        if p * all_n > n * all_p {
            fast_entropy_bits(all_p, all_n) - left
        } else {
            f32::NEG_INFINITY
        }
    });
    let mut items: Vec<Selector> = Vec::new();
    while items.len() < most {
        let taken = |id| {
            if items.iter().any(|item| item.attribute == id) { f32::NEG_INFINITY } else { 0.0 }
        };
        let Some(choice) = scan.best(&scores, taken).filter(|choice| choice.score > 0.0) else {
            break;
        };
        items.push(choice.selector);
    }
    items
}

/// About half of `items`, and an item or two taken at random from a random example.
fn shaken(
    space: &Space,
    items: &[Selector],
    most: usize,
    random: &mut fastrand::Rng,
) -> Vec<Selector> {
    let mut items: Vec<Selector> = items.iter().filter(|_| random.bool()).cloned().collect();
    let (ids, positions): (Vec<_>, Vec<_>) =
        (space.attributes().collect(), space.all().iter().collect());
    for _ in 0..2 {
        let (Some(&id), Some(&position)) = (random.choice(&ids), random.choice(&positions)) else {
            break;
        };
        let cell = space.cell(id, position);
        let test = match space.schema().domain(id).is_ordered() {
            _ if cell.is_nan() => continue,
            true if random.bool() => mofn_core::Test::at_least(cell),
            true => mofn_core::Test::at_most(cell),
            false => mofn_core::Test::In(vec![cell as u32]),
        };
        let item = space.plainest(Selector::new(id, test));
        if items.iter().all(|known| known.attribute != id) && space.rows(&item) != *space.all() {
            items.insert(0, item);
        }
    }
    items.truncate(most);
    items
}
