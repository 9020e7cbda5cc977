//! Choosing features by adding, dropping and exchanging them, under a quadratic.

use crate::math::Matrix;
use crate::pool::Solution;
use crate::quadratic::Quadratic;

/// What it takes to have a feature in a score.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// The nats that it must gain.
    pub price: f64,
    /// Its conditions.
    pub size: usize,
    /// 1 or -1 if its coefficient must have that sign, and otherwise 0.
    pub sign: f64,
}

/// A choice among the features of a quadratic. The first, the constant, is always chosen.
#[derive(Clone)]
pub(crate) struct Selection<'a> {
    table: Matrix,
    costs: &'a [Cost],
    /// For each feature, those that must go if it comes in.
    crossed: &'a [Vec<usize>],
    /// The most conditions.
    room: usize,
}

/// A gain too small to be told from the error of the quadratic.
const NEGLIGIBLE: f64 = 0.05;

impl<'a> Selection<'a> {
    /// The first `count` features.
    pub fn new(
        quadratic: &Quadratic,
        count: usize,
        costs: &'a [Cost],
        crossed: &'a [Vec<usize>],
        room: usize,
    ) -> Self {
        Self { table: quadratic.swept(count), costs, crossed, room }
    }

    fn has(&self, j: usize) -> bool {
        self.table[(j, j)] < 0.0
    }

    fn members(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.costs.len()).filter(|&j| self.has(j))
    }

    pub fn without(&self, j: usize) -> Self {
        let mut rest = self.clone();
        rest.table.sweep(j);
        rest
    }

    pub fn coefficient(&self, j: usize) -> f64 {
        self.table[(j, self.costs.len())]
    }

    pub fn solution(&self) -> Solution {
        let chosen: Vec<usize> = self.members().collect();
        let inverse = Matrix::from_fn(chosen.len(), |i, j| -self.table[(chosen[i], chosen[j])]);
        let coefficients = chosen.iter().map(|&j| self.coefficient(j)).collect();
        Solution { chosen, coefficients, inverse }
    }

    fn size(&self) -> usize {
        self.members().map(|j| self.costs[j].size).sum()
    }

    /// The log likelihood less the prices.
    fn worth(&self) -> f64 {
        let last = self.costs.len();
        -self.table[(last, last)] / 2.0 - self.members().map(|j| self.costs[j].price).sum::<f64>()
    }

    /// What a feature is worth beyond its price, given its entries of the table. One whose
    /// coefficient has the wrong sign is worth nothing at any price.
    fn surplus_given(&self, j: usize, linear: f64, pivot: f64) -> f64 {
        let Cost { price, sign, .. } = self.costs[j];
        if linear * sign < 0.0 { f64::MIN } else { linear * linear / (2.0 * pivot.abs()) - price }
    }

    /// What adding a feature would gain, or dropping it would lose.
    pub fn surplus(&self, j: usize) -> f64 {
        self.surplus_given(j, self.coefficient(j), self.table[(j, j)])
    }

    /// Its surplus for each of its conditions.
    pub fn rate(&self, j: usize) -> f64 {
        self.surplus(j) / self.costs[j].size.max(1) as f64
    }

    /// The chosen feature, other than `kept`, that is worth the least for its size.
    fn weakest(&self, kept: usize) -> Option<usize> {
        let others = self.members().skip(1).filter(|&j| j != kept);
        others.min_by(|&a, &b| self.rate(a).total_cmp(&self.rate(b)))
    }

    /// Drops features other than `kept` until the rest fit and, if `freely`, until they all pay.
    pub fn prune(&mut self, kept: usize, freely: bool) {
        while let Some(j) = self.weakest(kept) {
            let least = if freely { 0.0 } else { f64::MIN / 1e9 };
            if self.surplus(j) >= least && self.size() <= self.room {
                break;
            }
            self.table.sweep(j);
        }
    }

    /// The chosen features that cross a `new` one.
    fn displaced(&self, new: usize) -> impl Iterator<Item = usize> {
        self.crossed[new].iter().copied().filter(|&j| self.has(j))
    }

    /// About what adding a feature gains, with the best one to drop in exchange, if any.
    fn promise(&self, new: usize, chosen: &[usize], size: usize) -> f64 {
        let (pivot, fits) = (self.table[(new, new)], size + self.costs[new].size <= self.room);
        let coefficient = self.coefficient(new) / pivot;
        let saving = |&j: &usize| {
            let shared = self.table[(new, j)];
            let linear = self.coefficient(j) - shared * coefficient;
            let surplus =
                self.surplus_given(j, linear, self.table[(j, j)] - shared * shared / pivot);
            // A feature whose sign would turn is dropped too, but that saves only its price.
            -surplus.max(-self.costs[j].price)
        };
        if let Some(forced) = self.displaced(new).map(|j| saving(&j)).reduce(|a, b| a + b) {
            return self.surplus(new) + forced;
        }
        let alone = if fits { 0.0 } else { f64::MIN };
        self.surplus(new) + chosen[1..].iter().map(saving).fold(alone, f64::max)
    }

    /// Adds one feature other than `barred`, and drops any that then do not pay or fit, if that
    /// gains anything.
    fn step(&mut self, barred: usize) -> bool {
        /// How many of the most promising features are tried.
        const TRIED: usize = 3;
        let (chosen, size): (Vec<usize>, _) = (self.members().collect(), self.size());
        let others = (1..self.costs.len()).filter(|&j| !self.has(j) && j != barred);
        let mut promises: Vec<(f64, usize)> =
            others.map(|j| (self.promise(j, &chosen, size), j)).collect();
        promises.retain(|&(promise, _)| promise > NEGLIGIBLE);
        // Where room is short, a feature must pay for each condition that it takes.
        let short = self.room < size.saturating_mul(4).saturating_add(16);
        let rate = |&(promise, j): &(f64, usize)| {
            promise / if short { self.costs[j].size.max(1) as f64 } else { 1.0 }
        };
        promises.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
        promises.iter().take(TRIED).any(|&(_, j)| {
            let mut trial = self.clone();
            self.displaced(j).chain([j]).for_each(|changed| trial.table.sweep(changed));
            trial.prune(j, true);
            trial.prune(0, true);
            self.adopt(trial)
        })
    }

    fn adopt(&mut self, trial: Self) -> bool {
        let better = trial.worth() > self.worth() + NEGLIGIBLE;
        if better {
            *self = trial;
        }
        better
    }

    /// Makes at most `moves` additions or exchanges.
    pub fn improve(&mut self, moves: usize) {
        if (0..moves).all(|_| self.step(0)) || self.room > self.size() + 2 {
            return;
        }
        // One feature may be worth less than the two or three that would fit in its room.
        for j in 1..self.costs.len() {
            if self.has(j) && self.costs[j].size > 1 {
                let mut trial = self.without(j);
                trial.prune(0, true);
                (0..=self.costs[j].size).all(|_| trial.step(j));
                self.adopt(trial);
            }
        }
    }
}
