//! The search for scorecards and checklists.
//!
//! A score is a sum of items with whole-number points, and is judged by the likelihood of the
//! classes under a logistic model of it. [`ScoreSearch`] finds one in a [`Space`]:
//!
//! ```
//! use mofn_core::{ClassId, Examples, Table};
//! use mofn_score::ScoreSearch;
//! use mofn_space::Space;
//!
//! let flag = |bit: u32| (0..400).map(move |row: u32| if row >> bit & 1 == 1 { "yes" } else { "no" });
//! let fate = (0..400).map(|row: u32| if (row & 7).count_ones() >= 2 { "sick" } else { "well" });
//! let table = Table::default()
//!     .with_nominal("cough", flag(0))?
//!     .with_nominal("fever", flag(1))?
//!     .with_nominal("rash", flag(2))?
//!     .with_nominal("blond", flag(3))?
//!     .with_nominal("fate", fate)?;
//! let space = Space::new(&Examples::new(table, "fate")?)?;
//!
//! let card = ScoreSearch::new(&space, ClassId::new(0)).checklist()?;
//! assert_eq!(card.scores[0].items.len(), 3);
//! # Ok::<(), mofn_core::Error>(())
//! ```

mod candidates;
mod card;
mod chance;
mod column;
mod draft;
mod feature;
mod histogram;
mod logistic;
mod math;
mod overlap;
mod overlooked;
mod pool;
mod price;
mod quadratic;
mod room;
mod rounding;
mod rows;
mod search;
mod split;
mod staircase;
mod stepwise;
mod turning;
mod view;
mod whole;

use mofn_core::{ClassId, Error, Observer, Rule, RuleList, Selector};
use mofn_space::Space;

pub use self::card::{Card, ClassScore};
use self::draft::Draft;
pub use self::rows::entropy;
use self::search::{Search, Whole};
use self::view::View;

/// A search among the active attributes of a space. Class weights in the space count as the true
/// proportions of the classes, and move only where each score starts.
pub struct ScoreSearch<'a> {
    view: View,
    positive: ClassId,
    /// Rules whose conjunctions may become items.
    pub offered: &'a [Rule],
    /// The most conditions in the items and in the definitions that they use.
    pub max_conditions: Option<usize>,
    /// Whether that limit is also the size that is wanted, so that an item need not pay for being read.
    pub fills_room: bool,
    /// Can cancel the search.
    pub observer: &'a dyn Observer,
}

impl<'a> ScoreSearch<'a> {
    /// Lays the examples out. With two classes there is one score, which speaks for `positive`.
    pub fn new(space: &Space, positive: ClassId) -> Self {
        let view = View::new(space);
        Self {
            view,
            positive,
            offered: &[],
            max_conditions: None,
            fills_room: false,
            observer: &(),
        }
    }

    /// How many scores a card has: one for two classes, and otherwise one for each.
    pub fn scores(&self) -> usize {
        Some(self.view.rows.totals.iter().filter(|&&own| own > 0.0).count())
            .filter(|&n| n > 2)
            .unwrap_or(1)
    }

    fn search(&self, whole: Option<Whole<'a>>) -> Search<'_> {
        Search {
            view: &self.view,
            offered: self.offered,
            observer: self.observer,
            draft: Draft::blank(&self.view, self.positive),
            plain: whole.is_some(),
            whole,
            joined: true,
            room: self.max_conditions.unwrap_or(usize::MAX),
            fills_room: self.fills_room && self.max_conditions.is_some(),
            surcharge: 0.0,
        }
    }

    /// The best scorecard.
    pub fn scorecard(&self) -> Result<Card, Error> {
        let mut search = self.search(None);
        search.run()?;
        search.set_ramps_apart()?;
        search.find_staircases()?;
        search.place_thresholds()?;
        let overlooks_a_count = search.overlooks_a_count();
        search.round()?;
        Ok(Card { overlooks_a_count, ..Card::of(&search) })
    }

    /// The best score whose items are single selectors of one point each.
    pub fn checklist(&self) -> Result<Card, Error> {
        // One strong item would set a point's worth too high for any other, so points start free.
        let mut search = Search { plain: true, ..self.search(None) };
        search.run()?;
        search.level();
        search.run()?;
        search.place_thresholds()?;
        Ok(Card::of(&search))
    }

    /// Someone's scores with the edits that pay. No item changes its sign, and no new one pulls
    /// against a given one. A checklist stays a checklist.
    ///
    /// With many classes, `unit` is the log odds of a point, and every class has a given score.
    pub fn revised(&self, given: &'a [ClassScore], unit: f64) -> Result<Card, Error> {
        let items = given.iter().flat_map(|score| &score.items).filter(|i| !i.term.is_start());
        let most = items.map(|item| item.points.abs()).max().unwrap_or(1);
        let mut search = self.search(Some(Whole { most, given }));
        search.start_from(given, unit)?;
        search.run()?;
        search.place_thresholds()?;
        Ok(Card::of(&search))
    }

    /// The log loss of some rules, to compare with a [`Card`]'s.
    pub fn loss_of(&self, list: &RuleList) -> f64 {
        let rows = &self.view.rows;
        rows.space.decided(list).iter().map(|set| entropy(&rows.class_weights(set))).sum()
    }

    /// The least log loss that the values of any one count in the space leave.
    pub fn loss_of_best_count(&self) -> f64 {
        let (rows, schema) = (&self.view.rows, self.view.rows.space.schema());
        let of_count = |id| {
            let values = 0..schema.domain(id).size().filter(|_| schema.is_score(id))? as u32;
            let sets = values.map(|value| rows.space.rows(&Selector::equals(id, value)));
            Some(sets.map(|set| entropy(&rows.class_weights(&set))).sum())
        };
        rows.space.attributes().filter_map(of_count).fold(f64::INFINITY, f64::min)
    }

    /// Whether the columns tell anything about the classes that chance would not.
    pub fn beats_chance(&self) -> bool {
        self.has_more_than(&RuleList { rules: Vec::new(), otherwise: self.positive })
    }

    /// Whether the columns tell more about the classes than chance would, beyond what `list` tells.
    pub fn has_more_than(&self, list: &RuleList) -> bool {
        chance::is_beaten(&self.search(None), list)
    }
}
