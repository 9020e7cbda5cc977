//! What the search comes to: items with points, the way round that a person would write them.

use std::cmp::{Ordering, Reverse};

use mofn_core::{ClassId, Item, Term};

use crate::feature::Shape;
use crate::overlap::{apart, changes};
use crate::search::Search;

/// One score for two classes, or a score for each of more.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Card {
    /// The scores. Their items speak of the attributes of the space that was searched.
    pub scores: Vec<ClassScore>,
    /// The log odds that a point is worth.
    pub unit: f64,
    /// The log loss on the examples that were searched, in nats.
    pub loss: f64,
    /// The conditions in the items, and in the definitions that they use.
    pub conditions: usize,
    /// Whether some count in the space says more than the points can, as a parity would.
    pub overlooks_a_count: bool,
}

/// The score that speaks for one class.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassScore {
    /// The class.
    pub class: ClassId,
    /// The items.
    pub items: Vec<Item>,
    /// The log odds of a row that has no points.
    pub start: f64,
}

impl Card {
    pub(crate) fn of(search: &Search<'_>) -> Self {
        let draft = &search.draft;
        // Someone's own points stay on their scale.
        let revising = search.whole.is_some_and(|whole| !whole.given.is_empty());
        let shared = draft.points.iter().flatten().fold(0, |a, &b| common_divisor(a, b.abs()));
        let divisor = if revising || draft.classes.len() > 1 { 1 } else { shared.max(1) };
        let unit = draft.unit * f64::from(divisor);
        let of_class = |place: usize| {
            let (mut items, base) = search.written(place, divisor);
            let given = search.given_items(place);
            if draft.classes.len() == 1 {
                items.extend(given.iter().filter(|item| item.term.is_start()).cloned());
            }
            let start =
                draft.scores[place].coefficients[0] + search.shift(place) + unit * f64::from(base);
            ClassScore { class: draft.classes[place], items: search.in_order(&items, given), start }
        };
        Self {
            scores: (0..draft.classes.len()).map(of_class).collect(),
            unit,
            loss: draft.loss,
            conditions: search.size(),
            overlooks_a_count: false,
        }
    }
}

impl Search<'_> {
    /// The items of the score at `place`, with their points divided by `divisor`, and the points that
    /// every row has besides.
    fn written(&self, place: usize, divisor: i32) -> (Vec<Item>, i32) {
        let (features, points) = (&self.draft.scores[place].features, &self.draft.points[place]);
        let item = |j: usize| {
            let fixed = self.given(place, &features[j].shape).is_some_and(|given| given.fixed);
            Some(Item { points: points[j] / divisor, term: features[j].shape.term()?, fixed })
        };
        let column = |&j: &usize| features[j].shape.sole_attribute();
        let (mut items, mut base, mut places) = (Vec::new(), 0, Vec::from_iter(1..features.len()));
        places.sort_by_key(column);
        for alike in places.chunk_by(|a, b| column(a) == column(b)) {
            let own: Vec<Item> = alike.iter().copied().filter_map(item).collect();
            let shared = column(&alike[0]).filter(|_| own.len() > 1 && !self.plain);
            if let Some((own, points)) = shared.and_then(|id| apart(self.view, id, &own)) {
                items.extend(own);
                base += points;
                continue;
            }
            for (j, item) in alike.iter().filter_map(|&j| Some((j, item(j)?))) {
                let is_open = item.points < 0 && self.given(place, &features[j].shape).is_none();
                let opposite = is_open.then(|| self.turned(place, j)).flatten();
                base += opposite.as_ref().map_or(0, |_| item.points);
                let turned = opposite.map(|only| Item::new(-item.points, Term::All(vec![only])));
                items.push(turned.unwrap_or(item));
            }
        }
        (items, base)
    }

    /// The weightiest columns come first, each with its items from low values to high, and then the
    /// conjunctions. Those that were `given` stay in their order.
    fn in_order(&self, items: &[Item], given: &[Item]) -> Vec<Item> {
        let schema = self.view.rows.space.schema();
        let key = |item: &Item| {
            let ids = item.term.attributes();
            let own = given.iter().position(|given| given.term == item.term);
            let alike = given.iter().position(|given| given.term.attributes() == ids);
            let weight = |item: &Item| item.points.abs() * item.term.most() as i32;
            let column =
                items.iter().filter(|other| other.term.attributes() == ids).map(weight).max();
            let is_ordered = matches!(ids[..], [id] if schema.domain(id).is_ordered());
            let from = changes(&Shape::from(&item.term)).next().filter(|_| is_ordered);
            let from = from.map_or(f64::INFINITY, |stretch| stretch.0);
            (
                own.or(alike).unwrap_or(given.len()),
                ids.len() > 1,
                Reverse(column),
                ids,
                from,
                -item.points,
            )
        };
        let mut keyed: Vec<_> = items.iter().map(|item| (key(item), item.clone())).collect();
        keyed.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        keyed.into_iter().map(|(_, item)| item).collect()
    }
}

fn common_divisor(a: i32, b: i32) -> i32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
