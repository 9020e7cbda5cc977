//! Improving each class's score in turn, until no item pays.

use std::sync::Arc;

use mofn_core::{Error, Item, Observer, Rule, Selector};
use mofn_space::Scoring;

use crate::ClassScore;
use crate::candidates::{Scan, shortlist};
use crate::draft::Draft;
use crate::feature::{Feature, Shape};
use crate::logistic::{Fit, Score};
use crate::pool::{Pool, Solution};
use crate::price::Prices;
use crate::quadratic::WorkingSet;
use crate::view::View;
use crate::whole::{Allowance, Points};

pub(crate) struct Search<'a> {
    pub view: &'a View,
    pub offered: &'a [Rule],
    pub observer: &'a dyn Observer,
    pub draft: Draft,
    /// Whether every new item is a single selector.
    pub plain: bool,
    /// Whether an item may look at several columns.
    pub joined: bool,
    /// Without this, coefficients are free until they are rounded.
    pub whole: Option<Whole<'a>>,
    /// The most conditions, over all the classes.
    pub room: usize,
    /// Whether the scores are to use all the room that they can.
    pub fills_room: bool,
    /// What each condition costs beyond its price, to make room.
    pub surcharge: f64,
}

/// The terms of a search in which points are whole throughout.
#[derive(Clone, Copy)]
pub(crate) struct Whole<'a> {
    /// The most points that an item may have.
    pub most: i32,
    /// The scores that are being revised.
    pub given: &'a [ClassScore],
}

/// The nats that an edit of someone's score must gain: odds of 16 to 1 that its author was right.
const LOYALTY: f64 = 4.0 * std::f64::consts::LN_2;
/// Conjunctions are grown from a new item at once, and from any other in one of this many passes.
const ROTATION: usize = 5;

impl<'a> Search<'a> {
    /// The prices for the class at `place`.
    pub fn prices(&self, place: usize) -> Prices<'a> {
        let mut prices = Prices::new(self, place);
        let others = self.draft.shapes().filter(|(other, _)| *other != place);
        others.for_each(|(_, shape)| prices.define(shape));
        prices
    }

    /// The conditions of all the scores.
    pub fn size(&self) -> usize {
        Prices::new(self, 0).of_all(self.draft.shapes().map(|(_, shape)| shape)).size
    }

    /// What lies between the constant of the score at `place` and its true start.
    pub fn shift(&self, place: usize) -> f64 {
        self.view.rows.shift(self.draft.classes[place], self.draft.classes.len() == 1)
    }

    /// The items that were given for the class at `place`.
    pub fn given_items(&self, place: usize) -> &'a [Item] {
        let mut given = self.whole.iter().flat_map(|whole| whole.given);
        given.find(|score| score.class == self.draft.classes[place]).map_or(&[], |s| &s.items)
    }

    /// The given item that has this shape.
    pub fn given(&self, place: usize, shape: &Shape) -> Option<&'a Item> {
        self.given_items(place).iter().find(|item| shape.is(&item.term))
    }

    /// Takes someone's scores as they are, and fits only what is not written in them.
    pub fn start_from(&mut self, given: &[ClassScore], unit: f64) -> Result<(), Error> {
        self.draft.unit = if given.len() > 1 { unit } else { 0.0 };
        self.each_class(|search, place| {
            let (mut score, mut points) = (search.draft.scores[place].clone(), vec![0]);
            for item in search.given_items(place).iter().filter(|item| !item.term.is_start()) {
                score.features.push(search.view.feature(Shape::from(&item.term)));
                score.coefficients.push(search.draft.unit * f64::from(item.points));
                points.push(item.points);
            }
            let class = search.draft.classes[place];
            let start = given.iter().find(|score| score.class == class && given.len() > 1);
            score.coefficients[0] =
                start.map_or(score.coefficients[0], |given| given.start - search.shift(place));
            search.draft.replace(search.view, place, score);
            search.draft.points[place] = points;
        })
    }

    /// Gives every item of a single score one point, for or against.
    pub fn level(&mut self) {
        let signs = self.draft.scores[0].coefficients[1..].iter().map(|c| c.signum() as i32);
        self.draft.points[0] = [0].into_iter().chain(signs).collect();
        self.whole = Some(Whole { most: 1, given: &[] });
        self.visit(0, None);
    }

    /// Searches until the scores settle within the room.
    pub fn run(&mut self) -> Result<(), Error> {
        // Items that come in early would otherwise keep better ones out.
        let room = self.room;
        if self.whole.is_none() {
            self.room = room.saturating_mul(2).saturating_add(4);
        }
        let Scoring { additive_passes, passes, .. } = *self.view.scoring();
        if !self.plain {
            self.joined = false;
            self.settle(additive_passes)?;
            self.joined = true;
        }
        self.settle(passes)?;
        if self.size() + 1 >= room && self.whole.is_none() {
            self.shrink_to(room)?;
        }
        self.room = room;
        Ok(())
    }

    pub fn each_class(&mut self, mut act: impl FnMut(&mut Self, usize)) -> Result<(), Error> {
        (0..self.draft.scores.len()).try_for_each(|place| {
            act(self, place);
            self.observer.check()
        })
    }

    /// Passes over the classes until one gains next to nothing.
    pub fn settle(&mut self, passes: usize) -> Result<(), Error> {
        let mut explored: Vec<Vec<Arc<Feature>>> = vec![Vec::new(); self.draft.scores.len()];
        let mut idle = 0;
        for pass in 0..passes {
            let (mut gained, unit) = (0.0, self.draft.unit);
            self.each_class(|search, place| {
                let features = &search.draft.scores[place].features;
                let due = |&j: &usize| {
                    (j + pass) % ROTATION == 0
                        || !explored[place].iter().any(|old| Arc::ptr_eq(old, &features[j]))
                };
                let due: Vec<usize> = (1..features.len()).filter(due).collect();
                explored[place].clone_from(features);
                gained += search.visit(place, Some(&due));
            })?;
            self.draft.adapt_ridge(self.view.scoring());
            let steady = (self.draft.unit - unit).abs() <= 0.1 * unit;
            let is_idle = steady && gained < 0.5 + self.view.scoring().progress * self.draft.loss;
            idle = if is_idle { idle + 1 } else { 0 };
            // A pass grows conjunctions from only some items, so one long score gets further chances.
            let items = if let [score] = &self.draft.scores[..] { score.features.len() } else { 0 };
            if idle > (items / (4 * ROTATION)).min(2) {
                break;
            }
        }
        Ok(())
    }

    fn pool(
        &self,
        place: usize,
        prices: &Prices<'_>,
        candidates: impl FnOnce(&Fit, &WorkingSet) -> Vec<Shape>,
    ) -> Pool<'a> {
        let (problem, score) = (self.draft.problem(self.view, place), &self.draft.scores[place]);
        let pool = Pool::new(self.view, prices, problem, score.clone(), candidates);
        if self.whole.is_none() { pool.credited() } else { pool }
    }

    /// The pool of a class's own features.
    pub fn own_pool(&self, place: usize) -> Pool<'a> {
        self.pool(place, &self.prices(place), |_, _| Vec::new())
    }

    /// What might improve a class's score. Conjunctions are grown from the items at `due`.
    pub fn candidates(&self, place: usize, scan: &Scan<'_>, due: &[usize]) -> Vec<Shape> {
        let (most, space) = (self.view.scoring().shortlist, &self.view.rows.space);
        let joins = !self.plain && self.joined;
        let from_singles = || {
            let (singles, replacements) = scan.singles();
            let found = shortlist(singles, most);
            let seed: Option<&Selector> = found.iter().flat_map(Shape::selectors).next();
            let grown = scan.conjunctions(&[], seed.filter(|_| joins).cloned());
            (found, replacements, grown)
        };
        let from_items = || {
            let classes = &self.draft.classes;
            let offered =
                self.offered.iter().filter(|r| classes.len() == 1 || r.class == classes[place]);
            joins.then(|| (scan.promising(offered), scan.conjunctions(due, None)))
        };
        let ((mut found, replacements, mut grown), joined) =
            self.view.join(from_singles, from_items);
        if let Some((offered, more)) = joined {
            grown.extend(more);
            found.extend(shortlist(grown, most));
            found.extend(shortlist(offered, most));
        }
        found.extend(replacements);
        for shape in &mut found {
            if let Shape::All(selectors) = shape {
                selectors
                    .iter_mut()
                    .for_each(|selector| *selector = space.plainest(selector.clone()));
                selectors.sort_by_key(|selector| selector.attribute);
            }
        }
        found.extend(self.given_items(place).iter().map(|item| Shape::from(&item.term)));
        found
    }

    /// Refits a class's score and drops what does not pay. With `due`, it also looks for new items.
    /// Gives what it gained by changing items.
    pub fn visit(&mut self, place: usize, due: Option<&[usize]>) -> f64 {
        self.visit_with(place, |search, scan| {
            due.map(|due| search.candidates(place, scan, due)).unwrap_or_default()
        })
    }

    /// As [`visit`](Self::visit), with the new items that `candidates` gives.
    pub fn visit_with(
        &mut self,
        place: usize,
        candidates: impl FnOnce(&Self, &Scan<'_>) -> Vec<Shape>,
    ) -> f64 {
        let prices = self.prices(place);
        let pool = self.pool(place, &prices, |fit, working| {
            let mut prices = prices.clone();
            fit.score.features.iter().for_each(|feature| prices.define(&feature.shape));
            candidates(self, &Scan { view: self.view, prices: &prices, fit, working })
        });
        let cost = |score: &Score| prices.of_score(score);
        let others = self.size() - cost(&pool.fit.score).size;
        let room = self.room.saturating_sub(others);

        // The quadratic holds only near the fit, so the true loss has the last word.
        let trial = |(solution, points, price): Proposal| {
            let fit = match (self.whole, solution.chosen.iter().copied().eq(0..pool.own())) {
                (None, true) => pool.problem.improved(pool.fit.clone(), solution.inverse),
                (None, false) => pool.fitted_freely(solution),
                (Some(_), _) => pool.fitted(solution),
            };
            let cost = cost(&fit.score);
            (
                (cost.size.saturating_sub(room), fit.penalised + price.unwrap_or(cost.price)),
                fit,
                points,
            )
        };
        let key = |proposal: &Proposal| (proposal.0.chosen.clone(), proposal.1.clone());
        let first = self.propose(place, &pool, room, 0);
        let mut tried = vec![key(&first)];
        let mut trials = [2 + pool.own() / 2, 2, 1].into_iter().filter_map(|moves| {
            let proposal = self.propose(place, &pool, room, moves);
            let new = !tried.contains(&key(&proposal));
            tried.push(key(&proposal));
            new.then(|| trial(proposal))
        });
        let (boldest, standing) = self.view.join(|| trials.next(), || trial(first));
        let better = boldest.into_iter().chain(trials).find(|new| new.0 < standing.0);
        let gained = better.as_ref().map_or(0.0, |better| (standing.0.1 - better.0.1).abs());
        let (_, fit, points) = better.unwrap_or(standing);
        self.draft.adopt(place, pool.fit.loss, fit, points);
        gained
    }

    /// The best of a pool's features within `moves` changes of the fit.
    fn propose(&self, place: usize, pool: &Pool<'_>, room: usize, moves: usize) -> Proposal {
        let Some(whole) = self.whole else {
            let mut selection = pool.selection(room);
            selection.prune(0, moves > 1);
            selection.improve(moves);
            return (selection.solution(), Vec::new(), None);
        };
        let allowances = (0..pool.features.len()).map(|j| self.allowance(whole, place, pool, j));
        let start = self.draft.points[place].clone();
        let mut points =
            Points::new(pool, allowances.collect(), start, self.draft.shared_unit(), room);
        points.climb(moves);
        (points.solution(), points.held(), Some(points.price()))
    }

    /// The points that feature `j` of a pool may have.
    fn allowance(&self, whole: Whole<'_>, place: usize, pool: &Pool<'_>, j: usize) -> Allowance {
        let (shape, mut cost) = (&pool.features[j].shape, pool.costs[j]);
        if let Some(&Item { points, fixed, .. }) = self.given(place, shape).filter(|_| j > 0) {
            (cost.price, cost.sign) = (LOYALTY, points.signum().into());
            let open = Allowance { free: points, ..Allowance::up_to(whole.most, cost) };
            return if fixed {
                Allowance { least: points, greatest: points, ..open }
            } else {
                open
            };
        }
        // A checklist's item has no coefficient of its own to fit noise with.
        cost.price = if whole.given.is_empty() { cost.price / 2.0 } else { cost.price + LOYALTY };
        // An item on the same attribute as a given one must pull the same way, and leave a fixed one be.
        let mut allowance = Allowance::up_to(whole.most, cost);
        for (i, other) in pool.features.iter().enumerate().skip(1) {
            let shared = shape.attributes().any(|id| other.shape.attributes().any(|o| o == id));
            if let Some(given) = self.given(place, &other.shape).filter(|_| shared) {
                let along = pool.quadratic.covariance(i, j) * f64::from(given.points) > 0.0;
                allowance.least *= i32::from(!along && !given.fixed);
                allowance.greatest *= i32::from(along && !given.fixed);
            }
        }
        allowance
    }
}

/// A solution and, if points are whole, its points and their price.
type Proposal = (Solution, Vec<i32>, Option<f64>);
