//! What the search comes to: items with points, the way round that a person would write them.

use mofn_core::{ClassId, Item, Term};

use crate::feature::Shape;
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
            let (score, mut items) = (&draft.scores[place], Vec::new());
            let mut start = score.coefficients[0];
            for (j, (feature, points)) in
                score.features.iter().zip(&draft.points[place]).enumerate().skip(1)
            {
                let term = match &feature.shape {
                    Shape::All(selectors) => Term::All(selectors.clone()),
                    Shape::Steps(steps) => Term::Steps(*steps),
                    Shape::Ramp(_) => continue,
                };
                let (points, given) = (points / divisor, search.given(place, &feature.shape));
                match (points < 0 && given.is_none()).then(|| search.turned(place, j)).flatten() {
                    Some(opposite) => {
                        start += unit * f64::from(points);
                        items.push(Item::new(-points, Term::All(vec![opposite])));
                    }
                    None => {
                        items.push(Item { points, term, fixed: given.is_some_and(|g| g.fixed) })
                    }
                }
            }
            let given = search.given_items(place);
            if draft.classes.len() == 1 {
                items.extend(given.iter().filter(|item| item.term.is_start()).cloned());
            }
            // The weightiest come first, and someone's own stay in their order.
            items.sort_by_key(|item| {
                let own = given.iter().position(|given| given.term == item.term);
                let alike =
                    given.iter().position(|g| g.term.attributes() == item.term.attributes());
                let weight = item.points.abs() * item.term.most() as i32;
                (own.or(alike).unwrap_or(given.len()), -weight, item.term.attributes())
            });
            ClassScore { class: draft.classes[place], items, start }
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

fn common_divisor(a: i32, b: i32) -> i32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
