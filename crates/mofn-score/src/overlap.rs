//! Several items on one column, which a reader should be able to take one at a time.
//!
//! The search never lets two of them cross. Those that lie one inside the other are then written
//! side by side, which gives every cell the same points and takes no more items.

use std::collections::BTreeMap;

use mofn_core::{AttributeId, Error, Item, Selector, Term, Test};
use mofn_space::Space;

use crate::column::{self, Column, Scale};
use crate::feature::{Ramp, Shape};
use crate::logistic::Score;
use crate::search::Search;
use crate::view::View;

/// Whether two items on `column` alone overlap so that it would take a third to set them apart.
pub(crate) fn cross(column: &Column, a: &Shape, b: &Shape) -> bool {
    if let Scale::Labels(_) = column.scale {
        let mut parts = [false; 4];
        for cell in (0..column.bins.len()).map(|bin| column.member(bin)) {
            parts[2 * a.at(cell) as usize + b.at(cell) as usize] = true;
        }
        return parts == [true; 4];
    }
    if let (Shape::Ramp(a), Shape::Ramp(b)) = (a, b)
        && remainder(*a, *b).or(remainder(*b, *a)).is_some()
    {
        return false;
    }
    changes(a).any(|(low, high)| changes(b).any(|(from, to)| low < to && from < high))
}

/// The stretches of an ordered column over which an item's points change. A threshold's has no width.
pub(crate) fn changes(shape: &Shape) -> impl Iterator<Item = (f64, f64)> {
    let between = |a: f64, b: f64| [Some((a.min(b), a.max(b))), None];
    let stretches = match shape {
        Shape::Ramp(ramp) => between(ramp.from, ramp.to),
        Shape::Steps(steps) => between(steps.from, steps.thresholds().last().unwrap_or(steps.from)),
        Shape::All(selectors) => {
            let ends = selectors.first().map_or([f64::NAN; 2], |only| only.test.span().into());
            ends.map(|end| end.is_finite().then_some((end, end)))
        }
    };
    stretches.into_iter().flatten()
}

/// The part of `long` that `short` leaves, if `short` lies within it and they share an end.
fn remainder(long: Ramp, short: Ramp) -> Option<Ramp> {
    let share = (short.to - short.from) / (long.to - long.from);
    match (long.from == short.from, long.to == short.to) {
        _ if long.attribute != short.attribute || share <= 0.0 || share >= 1.0 => None,
        (true, _) => Some(Ramp { from: short.to, ..long }),
        (_, true) => Some(Ramp { to: short.from, ..long }),
        _ => None,
    }
}

impl Search<'_> {
    /// Cuts each ramp short where another takes over, and gives that one its slope.
    pub fn set_ramps_apart(&mut self) -> Result<(), Error> {
        self.each_class(|search, place| {
            let (mut score, mut changed) = (search.draft.scores[place].clone(), false);
            while let Some((long, short, rest, share)) = nested_ramps(&score) {
                score.features[long] = search.view.feature(Shape::Ramp(rest));
                score.coefficients[short] += (1.0 - share) * score.coefficients[long];
                score.coefficients[long] *= share;
                changed = true;
            }
            if changed {
                search.draft.replace(search.view, place, score.merged());
            }
        })
    }
}

/// The places of a ramp and of one within it, with the rest of the first and its share of the rise.
fn nested_ramps(score: &Score) -> Option<(usize, usize, Ramp, f64)> {
    let ramps = score.features.iter().enumerate().filter_map(|(j, feature)| match feature.shape {
        Shape::Ramp(ramp) => Some((j, ramp)),
        _ => None,
    });
    ramps.clone().find_map(|(i, long)| {
        let (j, rest) = ramps.clone().find_map(|(j, short)| Some((j, remainder(long, short)?)))?;
        Some((i, j, rest, (rest.to - rest.from) / (long.to - long.from)))
    })
}

/// Items on one attribute, written so that no cell has two, and the points that every row then starts
/// with. `None` if that would take more conditions, or selectors that are not allowed.
pub(crate) fn apart(view: &View, id: AttributeId, items: &[Item]) -> Option<(Vec<Item>, i32)> {
    let (space, column) = (&view.rows.space, column::find(&view.columns, id)?);
    match (&column.scale, items) {
        (Scale::Labels(labels), _) => labels_apart(space, column, labels, items),
        (Scale::Cuts(_), [a, b]) if !column.has_missing() => interval(space, [a, b]),
        _ => None,
    }
}

/// Two thresholds as one interval, if the second takes back what the first gave.
fn interval(space: &Space, items: [&Item; 2]) -> Option<(Vec<Item>, i32)> {
    // Each as a lower bound: that bound, its points, and what every row gets for turning it.
    let rising = |item: &Item| {
        let Term::All(selectors) = &item.term else { return None };
        let only = selectors.first().filter(|only| matches!(only.test, Test::Range { .. }))?;
        match <[f64; 2]>::from(only.test.span()).map(f64::is_finite) {
            [true, false] => Some((only.clone(), item.points, 0)),
            [false, true] => Some((space.plainest(only.negated()?), -item.points, item.points)),
            _ => None,
        }
    };
    let mut both = [rising(items[0])?, rising(items[1])?];
    both.sort_by(|a, b| a.0.test.span().0.total_cmp(&b.0.test.span().0));
    let [(from, points, base), (beyond, taken, more)] = both;
    let within = space.merged([from, space.plainest(beyond.negated()?)]);
    let is_allowed = within.iter().all(|selector| space.schema().allows(selector));
    (points == -taken && is_allowed)
        .then(|| (vec![Item::new(points, Term::All(within))], base + more))
}

fn labels_apart(
    space: &Space,
    column: &Column,
    labels: &[u32],
    items: &[Item],
) -> Option<(Vec<Item>, i32)> {
    let points_at = |cell: f64| -> i32 {
        items.iter().map(|item| item.points * Shape::from(&item.term).at(cell) as i32).sum()
    };
    let cells = (0..column.bins.len()).map(|bin| column.member(bin));
    let mut groups = BTreeMap::<i32, Vec<f64>>::new();
    cells.for_each(|cell| groups.entry(points_at(cell)).or_default().push(cell));
    let selectors =
        groups.iter().map(|(&points, cells)| (points, group(space, column.id, labels, cells)));
    let selectors: Vec<(i32, Selector)> = selectors.collect();

    // One group goes unsaid. The others should list few labels, and add points sooner than take them away.
    let without = |&base: &i32| {
        let rest = selectors.iter().filter(|group| group.0 != base);
        let effort = |(points, selector): &(i32, Selector)| {
            let (Test::In(listed) | Test::NotIn(listed)) = &selector.test else { return None };
            let turns = [*points < base, selector.missing, matches!(selector.test, Test::NotIn(_))];
            (listed.len() <= Space::MOST_LISTED && space.schema().permits(selector))
                .then(|| listed.len() + 2 * turns.iter().filter(|&&turn| turn).count())
        };
        Some((rest.map(effort).sum::<Option<usize>>()?, base))
    };
    let (_, base) =
        groups.keys().filter_map(without).min().filter(|_| groups.len() <= items.len() + 1)?;
    let rest = selectors.into_iter().filter(|group| group.0 != base);
    Some((
        rest.map(|(points, only)| Item::new(points - base, Term::All(vec![only]))).collect(),
        base,
    ))
}

/// The selector for some of a column's `cells`, which are `named` labels, missing, or all other labels.
fn group(space: &Space, attribute: AttributeId, named: &[u32], cells: &[f64]) -> Selector {
    let has_others = cells.iter().any(|&cell| cell < 0.0);
    let listed = named.iter().copied().filter(|&label| cells.contains(&label.into()) != has_others);
    let mut listed: Vec<u32> = listed.collect();
    listed.sort_unstable();
    let test = if has_others { Test::NotIn(listed) } else { Test::In(listed) };
    space.plainest(Selector { attribute, test, missing: cells.iter().any(|cell| cell.is_nan()) })
}
