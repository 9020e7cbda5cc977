//! Choosing whole-number points for features, under a quadratic.

use crate::math::{Matrix, inner};
use crate::pool::{Pool, Solution};
use crate::stepwise::Cost;

/// The points that a feature may have, and what they cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub cost: Cost,
    pub least: i32,
    pub greatest: i32,
    /// The points that cost nothing. Any others cost the price.
    pub free: i32,
}

impl Allowance {
    /// Up to `most` points, of any sign that `cost` allows.
    pub fn up_to(most: i32, cost: Cost) -> Self {
        let least = if cost.sign > 0.0 { 0 } else { -most };
        Self { cost, least, greatest: if cost.sign < 0.0 { 0 } else { most }, free: 0 }
    }

    fn price(&self, points: i32) -> f64 {
        if points == self.free { 0.0 } else { self.cost.price }
    }

    fn size(&self, points: i32) -> isize {
        if points == 0 { 0 } else { self.cost.size as isize }
    }
}

/// Points for the features of a quadratic. The first feature, the constant, is free and has none.
pub(crate) struct Points<'a> {
    pool: &'a Pool<'a>,
    /// The quadratic with the constant swept in.
    centred: Matrix,
    allowances: Vec<Allowance>,
    points: Vec<i32>,
    /// The log odds of a point, if that is settled.
    unit: Option<f64>,
    /// The most conditions.
    room: usize,
}

/// What some points come to.
#[derive(Clone, Copy)]
struct Standing {
    /// The slope and the curvature along them.
    linear: f64,
    curvature: f64,
    price: f64,
    size: isize,
}

impl<'a> Points<'a> {
    pub fn new(
        pool: &'a Pool<'a>,
        allowances: Vec<Allowance>,
        mut points: Vec<i32>,
        unit: Option<f64>,
        room: usize,
    ) -> Self {
        points.resize(allowances.len(), 0);
        Self { centred: pool.quadratic.swept(1), pool, allowances, points, unit, room }
    }

    /// The points, and the centred curvature times them.
    fn pull(&self) -> (Vec<f64>, Vec<f64>) {
        let points: Vec<f64> = self.points.iter().map(|&points| points.into()).collect();
        let pull = self.centred.times(&points);
        (points, pull)
    }

    fn standing(&self) -> (Standing, Vec<f64>) {
        let (points, pull) = self.pull();
        let held = || self.allowances.iter().zip(&self.points);
        let standing = Standing {
            linear: pull[points.len()],
            curvature: inner(&points, &pull),
            price: held().map(|(allowance, &points)| allowance.price(points)).sum(),
            size: held().map(|(allowance, &points)| allowance.size(points)).sum(),
        };
        (standing, pull)
    }

    fn unit_for(&self, standing: Standing) -> f64 {
        self.unit.unwrap_or((standing.linear / (standing.curvature + 1e-9)).max(0.0))
    }

    /// The log likelihood less the prices. Any excess of conditions outweighs both.
    fn worth(&self, standing: Standing) -> (isize, f64) {
        let unit = self.unit_for(standing);
        let gain = unit * (standing.linear - unit * standing.curvature / 2.0);
        (
            (self.room.min(isize::MAX as usize) as isize - standing.size).min(0),
            gain - standing.price,
        )
    }

    /// `standing` once feature `j`, on which the points have `pull`, has `new` points.
    fn after(&self, standing: Standing, j: usize, new: i32, pull: f64) -> Standing {
        let (old, allowance) = (self.points[j], &self.allowances[j]);
        let change = f64::from(new - old);
        Standing {
            linear: standing.linear + change * self.centred[(j, self.points.len())],
            curvature: standing.curvature + change * (2.0 * pull + change * self.centred[(j, j)]),
            price: standing.price + allowance.price(new) - allowance.price(old),
            size: standing.size + allowance.size(new) - allowance.size(old),
        }
    }

    /// Changes the points of one feature, or exchanges two, `moves` times at most or
    /// until they fit in the room.
    pub fn climb(&mut self, moves: usize) {
        for made in 0.. {
            let (standing, pull) = self.standing();
            if made >= moves && self.worth(standing).0 == 0 {
                break;
            }
            let mut changes = Vec::new();
            for (j, (allowance, &old)) in
                self.allowances.iter().zip(&self.points).enumerate().skip(1)
            {
                let mut others = vec![old - 1, old + 1, 0, allowance.free];
                others.retain(|new| {
                    *new != old && (allowance.least..=allowance.greatest).contains(new)
                });
                others.sort_unstable();
                others.dedup();
                changes.extend(others.into_iter().map(|new| (j, new)));
            }
            let (excess, worth) = self.worth(standing);
            let mut best = ((excess, worth + 0.05), None);
            for &(j, new) in &changes {
                let first = self.after(standing, j, new, pull[j]);
                let mut offer = |standing: Standing, second: Option<(usize, i32)>| {
                    if self.worth(standing) > best.0 {
                        best = (self.worth(standing), Some(((j, new), second)));
                    }
                };
                offer(first, None);
                let change = f64::from(new - self.points[j]);
                for &(k, other) in changes.iter().filter(|&&(k, _)| k > j) {
                    let pull = pull[k] + change * self.centred[(j, k)];
                    offer(self.after(first, k, other, pull), Some((k, other)));
                }
            }
            let Some((first, second)) = best.1 else { break };
            [first].into_iter().chain(second).for_each(|(j, new)| self.points[j] = new);
        }
    }

    pub fn price(&self) -> f64 {
        self.standing().0.price
    }

    /// The points of the constant, which are none, and of the features that have any.
    pub fn held(&self) -> Vec<i32> {
        [0].into_iter().chain(self.points.iter().copied().filter(|&points| points != 0)).collect()
    }

    /// The features that have points. Only the constant and the unit may still move.
    pub fn solution(&self) -> Solution {
        let (standing, pull) = self.standing();
        let chosen: Vec<usize> =
            (0..self.points.len()).filter(|&j| j == 0 || self.points[j] != 0).collect();
        let mut direction: Vec<f64> = self.held().into_iter().map(f64::from).collect();
        direction[0] = -pull[0];
        let unit = self.unit_for(standing);
        let mut coefficients: Vec<f64> = direction.iter().map(|points| points * unit).collect();
        coefficients[0] += self.centred[(0, self.points.len())];
        let constant = 1.0 / self.pool.quadratic.curvature[(0, 0)];
        let mut inverse =
            Matrix::from_fn(chosen.len(), |i, j| if i + j == 0 { constant } else { 0.0 });
        if self.unit.is_none() && chosen.len() > 1 {
            inverse.add_outer(1.0 / (standing.curvature + 1e-9), &direction, &direction);
        }
        Solution { chosen, coefficients, inverse }
    }
}
