//! Smaller spaces, to search in.

use std::sync::{Arc, OnceLock};

use crate::dimension::Dimension;
use crate::layout::Layout;
use crate::{Sides, Space};
use mofn_core::{AttributeId, Bits, ClassId, Target};

impl Space {
    /// A small two-class space with the same attributes: at most `most` positions of each side, the
    /// negatives as class 0 and the positives as class 1.
    pub fn sample(&self, sides: &Sides, most: usize) -> Self {
        self.two_sided(&self.sampled(sides, most))
    }

    /// The positions that [`sample`](Self::sample) takes.
    pub fn sampled(&self, sides: &Sides, most: usize) -> Sides {
        let part = |side: &Bits| self.first_part(side, most as f64 / side.count().max(1) as f64);
        Sides { positive: part(&sides.positive), negative: part(&sides.negative) }
    }

    /// As [`sample`](Self::sample), but with the sides in their true proportions.
    pub fn fair_sample(&self, sides: &Sides, most: usize) -> Self {
        let (positives, negatives) = (sides.positive.count().max(1), sides.negative.count().max(1));
        // A rare side is not thinned to nothing, even if the other must then be larger.
        let rate = (most as f64 / positives.max(negatives) as f64)
            .max((most / 16) as f64 / positives.min(negatives) as f64);
        let [positive, negative] =
            [&sides.positive, &sides.negative].map(|side| self.first_part(side, rate));
        self.two_sided(&Sides { positive, negative })
    }

    /// The space with about `most` of its positions, if it has more than twice as many.
    pub fn thinned(&self, most: usize) -> Option<Self> {
        let rate = most as f64 / self.all().count() as f64;
        (rate < 0.5).then(|| {
            let taken = self.first_part(self.all(), rate);
            self.gathered(self.classes.iter().map(|class| class & &taken), self.target.clone())
        })
    }

    /// The space with about `most` of its positions at most. The large classes are thinned to one
    /// size, and the others are kept whole.
    pub fn stratified(&self, most: usize) -> Self {
        let mut sizes: Vec<usize> = self.classes.iter().map(Bits::count).collect();
        sizes.sort_unstable();
        let mut room = most;
        for (place, &size) in sizes.iter().enumerate() {
            let each = room / (sizes.len() - place);
            if size > each {
                let part =
                    |class: &Bits| self.first_part(class, each as f64 / class.count() as f64);
                return self.gathered(self.classes.iter().map(part), self.target.clone());
            }
            room -= size;
        }
        self.clone()
    }

    /// A fair share of a set: the first part of it in each stratum.
    fn first_part(&self, set: &Bits, rate: f64) -> Bits {
        if rate >= 1.0 {
            return set.clone();
        }
        let mut part = self.none();
        for stratum in &self.layout.strata {
            let size = (rate * set.count_in(stratum.words.clone()) as f64).ceil() as usize;
            set.iter_in(stratum.words.clone()).take(size).for_each(|p| part.insert(p));
        }
        part
    }

    fn two_sided(&self, sides: &Sides) -> Self {
        let target = Arc::new(Target::new(&self.target.name, ["negative", "positive"]));
        let space = self.gathered([sides.negative.clone(), sides.positive.clone()], target);
        Self { factors: vec![1.0; 2], ..space }
    }

    /// A space whose classes are some sets.
    fn gathered(&self, classes: impl IntoIterator<Item = Bits>, target: Arc<Target>) -> Self {
        let (mut layout, mut positions) = (Layout::default(), Vec::new());
        let mut strata: Vec<_> = self.layout.strata.iter().collect();
        strata.sort_by(|a, b| a.weight.total_cmp(&b.weight).then(a.copies.total_cmp(&b.copies)));
        for (class, set) in classes.into_iter().enumerate() {
            for alike in strata.chunk_by(|a, b| (a.weight, a.copies) == (b.weight, b.copies)) {
                let start = positions.len();
                for stratum in alike {
                    set.iter_in(stratum.words.clone()).for_each(|p| positions.push(p as u32));
                }
                let rows: Vec<u32> =
                    positions[start..].iter().map(|&p| self.layout.rows[p as usize]).collect();
                if !rows.is_empty() {
                    layout.push(ClassId::new(class), alike[0].weight, alike[0].copies, &rows);
                    positions.resize(layout.rows.len(), 0);
                }
            }
        }
        let layout = layout.finished();
        let gathered = |id: AttributeId| match self.is_active(id).then(|| self.dimension(id)) {
            Some(whole) => {
                let codes = whole.codes.gather(&positions);
                Dimension::new(whole.bins.clone(), whole.has_missing, codes).into()
            }
            None => OnceLock::new(),
        };
        let dimensions = self.schema.ids().map(gathered).map(Arc::new).collect();
        let kept_cells = self.kept_cells.iter().map(|_| Arc::default()).collect();
        Self { target, dimensions, kept_cells, matrix: OnceLock::new(), ..self.clone() }
            .laid_out(layout)
    }
}
