//! What an item must gain to earn its place.

use std::f64::consts::LN_2;

use mofn_core::{AttributeId, Schema, Selector, Steps, Test, Trend};
use mofn_space::{Scoring, Space, log2_choose};

use crate::column::{self, Column, Scale};
use crate::feature::{Ramp, Shape};
use crate::logistic::Score;
use crate::overlap::cross;
use crate::search::Search;
use crate::stepwise::Cost;

/// More than any item can gain.
const FORBIDDEN: f64 = 1e9;

/// The prices, in nats, at one stage of the search.
#[derive(Clone)]
pub(crate) struct Prices<'a> {
    pub scoring: &'a Scoring,
    pub schema: &'a Schema,
    columns: &'a [Column],
    /// For naming an attribute of middling relevance.
    naming: f64,
    /// The weight of what the prior on attributes adds to that.
    pub relevance: f64,
    /// The weight of the nats that pick a threshold.
    threshold: f64,
    /// For each two items on the same column.
    crowding: f64,
    /// For each condition.
    condition: f64,
    /// For the steps of a staircase, while a ramp could stand in its place.
    stepped: f64,
    /// For reading a staircase in place of a threshold.
    staircase: f64,
    /// For each `&`, beyond the price of the selector that follows it: a conjunction is the pick of many,
    /// and one more thing to read.
    pub joining: f64,
    /// The precision of the prior on a coefficient.
    pub ridge: f64,
    /// The log odds of a point, if points are whole.
    pub unit: Option<f32>,
    /// Whether attributes are on offer that join several columns.
    pub joined: bool,
    /// Whether ramps are.
    pub ramps: bool,
    /// For each attribute, whether the model already has its definition.
    defined: Vec<bool>,
}

impl<'a> Prices<'a> {
    /// The prices for the class at `place`. No definition is paid for yet.
    pub fn new(search: &Search<'a>, place: usize) -> Self {
        let (view, draft) = (search.view, &search.draft);
        let (scoring, schema) = (view.scoring(), view.rows.space.schema());
        // The more of the attributes have proved useful, the likelier the next one is to be.
        let mut used: Vec<_> = draft.shapes().flat_map(|(_, shape)| shape.attributes()).collect();
        used.sort_unstable();
        used.dedup();
        let per_class = draft.shapes().count() as f64 / draft.scores.len() as f64;
        let useful = (used.len() as f64).min(per_class).max(2.0);
        let columns = view.columns.len().max(2) as f64;
        let own = view.rows.totals[draft.classes[place].index()];
        let is_single = f64::from(draft.classes.len() == 1);
        let small =
            1.0 - (1.0 - is_single) * scoring.small_class / (own + scoring.small_class) / 2.0;
        // Likewise for conjunctions.
        let joined = draft.shapes().filter(|(_, shape)| shape.selectors().len() > 1).count();
        let joined = 1.0 + joined as f64 / draft.scores.len() as f64;
        // A limit that binds has settled how much there is to read.
        let (reading, luck) = if search.fills_room { (0.0, scoring.filling) } else { (1.0, 1.0) };
        let to_read = reading * draft.reading_price(view);
        Self {
            scoring,
            schema,
            columns: &view.columns,
            threshold: luck * scoring.threshold,
            // Several thresholds on a column are the only weights that plain items have.
            crowding: f64::from(!search.plain) * is_single * scoring.crowding,
            naming: luck * small * scoring.naming * (columns / useful).max(1.0).ln(),
            condition: to_read + search.surcharge,
            staircase: reading * scoring.staircase,
            joining: (columns / joined.sqrt()).max(2.0).ln() + to_read,
            stepped: if draft.unit > 0.0 { 0.0 } else { scoring.stepped },
            relevance: luck * scoring.relevance,
            ridge: draft.ridge,
            unit: search.whole.map(|_| draft.unit as f32).filter(|&unit| unit > 0.0),
            ramps: !search.plain,
            joined: search.joined,
            defined: vec![false; schema.len()],
        }
    }

    /// For a plain condition.
    pub fn usual(&self) -> f64 {
        self.naming + self.condition
    }

    fn mention(&self, column: &Column) -> f64 {
        (self.naming + self.relevance * column.irrelevance).max(0.0) + self.condition
    }

    pub fn threshold(&self, column: &Column) -> f64 {
        self.mention(column) + self.threshold * column.log_cuts
    }

    pub fn labels(&self, column: &Column, listed: usize) -> f64 {
        let listed = listed.min(column.present.saturating_sub(listed));
        let choices = log2_choose(column.present, listed) - f64::from(2 * listed == column.present);
        self.mention(column) + choices.max(0.0) * LN_2
    }

    pub fn ramp(&self, column: &Column, ramp: &Ramp) -> f64 {
        let inner = |end: f64| {
            column.typical.first().is_some_and(|&first| end > first)
                && column.typical.last().is_some_and(|&last| end < last)
        };
        let bends = f64::from(inner(ramp.from)) + f64::from(inner(ramp.to));
        self.mention(column) + self.condition + self.scoring.bend * bends + self.staircase
    }

    fn selector(&self, selector: &Selector) -> f64 {
        let missing = if selector.missing { self.scoring.missing } else { 0.0 };
        let size = self.schema.selector_size(selector) as f64;
        let Some(column) = column::find(self.columns, selector.attribute) else {
            return size * self.usual();
        };
        missing
            + match (&selector.test, &column.scale) {
                (Test::In(values) | Test::NotIn(values), Scale::Labels(_)) => {
                    self.labels(column, values.len())
                }
                (Test::In(values) | Test::NotIn(values), _) if values.is_empty() => {
                    self.labels(column, 0)
                }
                (Test::Compare(..), _) => self.mention(column) + self.naming,
                _ => size * self.threshold(column),
            }
    }

    /// What the definitions cost that `shape` would bring into the model.
    pub fn definitions(&self, shape: &Shape) -> Cost {
        self.definitions_of(shape.attributes())
    }

    /// What the definitions cost that some attributes would bring into the model.
    pub fn definitions_of(&self, attributes: impl IntoIterator<Item = AttributeId>) -> Cost {
        let wanted =
            |id: &AttributeId| self.schema.definition(*id).is_some() && !self.defined[id.index()];
        let (mut cost, mut new) =
            (Cost::default(), attributes.into_iter().filter(wanted).peekable());
        if new.peek().is_some() {
            let needed = self.schema.needed(new);
            for (_, definition) in
                self.schema.definitions().filter(|&(id, _)| needed[id.index()] && wanted(&id))
            {
                // A comparison adds no condition, but it too is the pick of many.
                let size = self.schema.definition_size(definition);
                let picks = size.max(definition.attributes().len().saturating_sub(1));
                cost.price += picks as f64 * self.scoring.defined + size as f64 * self.condition;
                cost.size += size;
                if !self.joined && definition.derived().is_none() && picks > 0 {
                    cost.price = FORBIDDEN;
                }
            }
        }
        cost
    }

    /// What a shape costs, without the definitions that it uses.
    pub fn of(&self, shape: &Shape) -> Cost {
        let graded = |ramp: Ramp| {
            let column = column::find(self.columns, ramp.attribute);
            (column.map_or(0.0, |column| self.ramp(column, &ramp)), 2)
        };
        let (price, size) = match shape {
            Shape::All(selectors) => {
                let own: f64 = selectors.iter().map(|selector| self.selector(selector)).sum();
                let size = selectors.iter().map(|s| self.schema.selector_size(s)).sum();
                (own + selectors.len().saturating_sub(1) as f64 * self.joining, size)
            }
            Shape::Ramp(ramp) => graded(*ramp),
            Shape::Steps(Steps { attribute, from, .. }) => {
                let (price, size) = graded(Ramp { attribute: *attribute, from: *from, to: *from });
                (price + self.stepped, size)
            }
        };
        match self.sign(shape) {
            Some(sign) => Cost { price, size, sign },
            None => Cost { price: FORBIDDEN, size, sign: 0.0 },
        }
    }

    /// The sign that the declarations demand of a shape's points, or 0 for either. `None` if no
    /// learned item may have that shape.
    pub fn sign(&self, shape: &Shape) -> Option<f64> {
        let schema = self.schema;
        let is_long = |selector: &Selector| match &selector.test {
            Test::In(values) | Test::NotIn(values) => values.len() > Space::MOST_LISTED,
            _ => false,
        };
        if shape.selectors().iter().any(|s| is_long(s) || !schema.permits(s)) {
            return None;
        }
        let along =
            |id, rising| if rising { schema.trend(id) } else { schema.trend(id).reversed() };
        let trend = match shape {
            _ if !schema.is_constrained() => Trend::Flat,
            Shape::All(all) => {
                all.iter().map(|s| schema.trend_of(s)).fold(Trend::Flat, Trend::plus)
            }
            Shape::Ramp(ramp) => along(ramp.attribute, ramp.to > ramp.from),
            Shape::Steps(steps) => along(steps.attribute, steps.rising),
        };
        // "-1 for every year below 60" is a double negative.
        let is_falling = matches!(shape, Shape::Ramp(ramp) if ramp.to < ramp.from);
        match trend {
            Trend::Flat => Some(f64::from(is_falling)),
            Trend::Rising => Some(1.0),
            Trend::Falling if !is_falling => Some(-1.0),
            Trend::Falling | Trend::Mixed => None,
        }
    }

    /// What a shape costs, with the definitions that it would bring in.
    pub fn in_full(&self, shape: &Shape) -> Cost {
        let (own, definitions) = (self.of(shape), self.definitions(shape));
        Cost { price: own.price + definitions.price, size: own.size + definitions.size, ..own }
    }

    /// What an item costs for sharing its column with some `others` of its score.
    pub fn crowding<'s>(&self, shape: &Shape, others: impl Iterator<Item = &'s Shape>) -> f64 {
        let Some(id) = shape.sole_attribute().filter(|&id| self.schema.domain(id).is_ordered())
        else {
            return 0.0;
        };
        self.crowding * others.filter(|other| other.sole_attribute() == Some(id)).count() as f64
    }

    /// Whether two items cross, and so may not be in one score. Plain items may, since they have no
    /// other way to give a value more weight.
    pub fn keeps_apart(&self, a: &Shape, b: &Shape) -> bool {
        let shared = a.sole_attribute().filter(|&id| self.ramps && b.sole_attribute() == Some(id));
        shared.and_then(|id| column::find(self.columns, id)).is_some_and(|on| cross(on, a, b))
    }

    /// What some shapes cost together, apart from crowding.
    pub fn of_all<'s>(&self, shapes: impl Iterator<Item = &'s Shape>) -> Cost {
        let (mut prices, mut sum) = (self.clone(), Cost::default());
        for shape in shapes {
            let cost = prices.in_full(shape);
            (sum.price, sum.size) = (sum.price + cost.price, sum.size + cost.size);
            prices.define(shape);
        }
        sum
    }

    /// What the items of one score cost together.
    pub fn of_score(&self, score: &Score) -> Cost {
        let shapes = || score.features.iter().map(|feature| &feature.shape);
        let crowding =
            shapes().enumerate().map(|(j, shape)| self.crowding(shape, shapes().take(j)));
        let cost = self.of_all(shapes());
        Cost { price: cost.price + crowding.sum::<f64>(), ..cost }
    }

    /// Notes that the model has the definitions that `shape` uses.
    pub fn define(&mut self, shape: &Shape) {
        if shape.attributes().any(|id| self.schema.definition(id).is_some()) {
            let needed = self.schema.needed(shape.attributes());
            self.defined.iter_mut().zip(needed).for_each(|(defined, needed)| *defined |= needed);
        }
    }
}
