//! What [`Knowledge`](crate::Knowledge) of the columns allows in a model.

use std::collections::BTreeMap;

use crate::{
    Attribute, AttributeId, Definition, Derived, Direction, Error, Model, Operation, Relation,
    Schema, Selector, Test,
};

/// How something moves when any column with a direction moves toward more risk. What holds is higher
/// than what does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trend {
    /// It stays as it is.
    #[default]
    Flat,
    /// It never falls.
    Rising,
    /// It never rises.
    Falling,
    /// It may go either way.
    Mixed,
}

impl Trend {
    /// The trend of its negative.
    pub fn reversed(self) -> Self {
        match self {
            Self::Rising => Self::Falling,
            Self::Falling => Self::Rising,
            same => same,
        }
    }

    /// The trend of the sum of two things.
    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Flat, trend) | (trend, Self::Flat) => trend,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    /// The trend of a function of something with this trend, which goes so as that rises.
    fn through(self, function: Self) -> Self {
        match (self, function) {
            (Self::Flat, _) | (_, Self::Flat) => Self::Flat,
            (_, Self::Rising) => self,
            (_, Self::Falling) => self.reversed(),
            (_, Self::Mixed) => Self::Mixed,
        }
    }

    fn between(earlier: i32, later: i32) -> Self {
        [Self::Falling, Self::Flat, Self::Rising][(later.cmp(&earlier) as isize + 1) as usize]
    }
}

/// What an attribute has of the declarations on the columns that it rests on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Constraints {
    trend: Trend,
    unit: Option<String>,
    /// A column that must not be tested for a missing value, and without which this is missing too, or
    /// has fewer selectors that hold.
    untested: Option<AttributeId>,
    /// A column whose declaration the definition goes against.
    flouted: Option<AttributeId>,
}

impl Constraints {
    pub(crate) fn of_input(id: AttributeId, Attribute { knowledge, .. }: &Attribute) -> Self {
        let trend = match knowledge.direction {
            None => Trend::Flat,
            Some(Direction::Increasing) => Trend::Rising,
            Some(Direction::Decreasing) => Trend::Falling,
        };
        let untested = knowledge.no_missing_tests.then_some(id);
        Self { trend, unit: knowledge.unit.clone(), untested, flouted: None }
    }

    /// Whether its value rises with each of its selectors that holds.
    fn tallies(definition: &Definition) -> bool {
        use Definition::{All, Any, Count, Selector};
        matches!(definition, Selector(_) | All(_) | Any(_) | Count(_))
    }

    pub(crate) fn of_definition(schema: &Schema, definition: &Definition) -> Self {
        if !schema.is_constrained() {
            return Self::default();
        }
        let (parts, selectors) = (definition.attributes(), definition.spelt_out());
        let of = |id: AttributeId| schema.constraints(id);
        let trends = || selectors.iter().map(|selector| schema.trend_of(selector));
        let trend = match (definition, definition.addends()) {
            (_, Some(addends)) => schema.trend_of_sum(addends),
            (Definition::Selector(_) | Definition::All(_) | Definition::Any(_), _) => {
                trends().fold(Trend::Flat, Trend::plus)
            }
            (&Definition::Arithmetic(a, Operation::Add, b), _) => of(a).trend.plus(of(b).trend),
            (&Definition::Arithmetic(a, Operation::Subtract, b), _)
            | (&Definition::Derived(Derived::Elapsed(_, b, a)), _) => {
                of(a).trend.plus(of(b).trend.reversed())
            }
            _ => parts
                .iter()
                .fold(Trend::Flat, |all, &id| all.plus(of(id).trend))
                .through(Trend::Mixed),
        };
        if !selectors.is_empty() {
            let flouted = selectors.iter().find_map(|selector| schema.flouted_by(selector));
            let untested = parts.iter().find_map(|&id| of(id).untested);
            let untested = untested.filter(|_| Self::tallies(definition));
            return Self { trend, flouted, untested, unit: None };
        }
        let is_sum = matches!(
            definition,
            Definition::Arithmetic(_, Operation::Add | Operation::Subtract, _)
        );
        Self {
            trend,
            unit: parts.iter().find_map(|&id| of(id).unit.clone()).filter(|_| is_sum),
            untested: parts.iter().find_map(|&id| of(id).untested),
            flouted: parts.iter().find_map(|&id| schema.flouted_by_raw(id)),
        }
    }
}

impl Schema {
    /// Whether a learner may use `selector`, as far as cuts and tests for missing values go.
    pub fn permits(&self, selector: &Selector) -> bool {
        !self.is_constrained() || self.flouted_by(selector).is_none()
    }

    /// Whether a learner may use `selector` in a rule for the positive class, or as an item that
    /// speaks for that class.
    pub fn allows(&self, selector: &Selector) -> bool {
        !self.is_constrained()
            || (self.permits(selector)
                && matches!(self.trend_of(selector), Trend::Flat | Trend::Rising))
    }

    /// Whether a learner could use an attribute with this definition.
    pub fn allows_definition(&self, definition: &Definition) -> bool {
        definition.check(self).is_ok() && {
            let Constraints { trend, flouted, .. } = Constraints::of_definition(self, definition);
            flouted.is_none() && trend != Trend::Mixed
        }
    }

    /// Whether any of its inputs has a direction.
    pub fn is_directed(&self) -> bool {
        self.is_constrained() && self.inputs().any(|input| input.knowledge.direction.is_some())
    }

    /// How an attribute moves with the columns that have a direction.
    pub fn trend(&self, id: AttributeId) -> Trend {
        self.constraints(id).trend
    }

    /// How the truth of a selector moves with the columns that have a direction.
    pub fn trend_of(&self, selector: &Selector) -> Trend {
        let trend = self.trend(selector.attribute);
        let Test::Compare(relation, other) = selector.test else {
            return self.trend_of_values(selector.attribute, &[(1, selector)]);
        };
        trend.plus(self.trend(other).reversed()).through(match relation {
            Relation::Greater | Relation::AtLeast => Trend::Rising,
            Relation::Less | Relation::AtMost => Trend::Falling,
            Relation::Equal | Relation::NotEqual => Trend::Mixed,
        })
    }

    /// Selectors on one attribute are judged together, as bands of age are.
    fn trend_of_sum(&self, addends: Vec<(i32, Vec<Selector>)>) -> Trend {
        let (mut trend, mut single) = (Trend::Flat, BTreeMap::<_, Vec<_>>::new());
        for (points, selectors) in &addends {
            match &selectors[..] {
                [only] if !matches!(only.test, Test::Compare(..)) => {
                    single.entry(only.attribute).or_default().push((*points, only));
                }
                all => {
                    let holds = all.iter().map(|s| self.trend_of(s)).fold(Trend::Flat, Trend::plus);
                    trend = trend.plus(holds.through(Trend::between(0, *points)));
                }
            }
        }
        single
            .into_iter()
            .map(|(id, items)| self.trend_of_values(id, &items))
            .fold(trend, Trend::plus)
    }

    fn trend_of_values(&self, id: AttributeId, items: &[(i32, &Selector)]) -> Trend {
        if self.trend(id) == Trend::Flat {
            return Trend::Flat;
        }
        let totals = self.totals(id, items);
        let steps = totals.windows(2).map(|pair| Trend::between(pair[0], pair[1]));
        self.trend(id).through(steps.fold(Trend::Flat, Trend::plus))
    }

    /// The points that selectors on one attribute give to its values, from the lowest up. Values that
    /// they do not tell apart may be left out.
    pub(crate) fn totals(&self, id: AttributeId, items: &[(i32, &Selector)]) -> Vec<i32> {
        let attribute = self.attribute(id);
        let items = items.iter().filter(|item| attribute.knowledge.code_in(item.1).is_none());
        let values: Vec<f64> = match (attribute.truth_values(), attribute.domain.size()) {
            (Some(values), _)
                if attribute.knowledge.direction.is_some() || self.definition(id).is_some() =>
            {
                values.to_vec()
            }
            (_, Some(size)) => {
                let has_unseen = !attribute.domain.is_ordered();
                (0..size + usize::from(has_unseen)).map(|value| value as f64).collect()
            }
            _ => {
                let ends = items.clone().map(|item| item.1.test.span());
                let near = ends.flat_map(|(a, b)| [a.next_down(), a, b, b.next_up()]);
                let mut values: Vec<f64> = near.collect();
                values.sort_unstable_by(f64::total_cmp);
                values
            }
        };
        let total =
            |value| items.clone().filter(|item| item.1.admits(value)).map(|item| item.0).sum();
        values.into_iter().map(total).collect()
    }

    /// The column whose cuts, or whose ban on tests for missing values, `selector` goes against.
    fn flouted_by(&self, selector: &Selector) -> Option<AttributeId> {
        let (id, known) = (selector.attribute, &self.attribute(selector.attribute).knowledge);
        let is_code = known.code_in(selector).is_some();
        let untested = selector.attributes().find_map(|id| self.constraints(id).untested);
        // A space has the cut `>= 65` as `> 64.999...`.
        let is_cut = |end: f64| known.cuts.contains(&end) || known.cuts.contains(&end.next_up());
        // To ask that a selector fails is to accept a missing cell.
        let denies = || {
            let tally = self.definition(id).filter(|definition| Constraints::tallies(definition));
            let size = tally.and_then(|_| self.domain(id).size()).unwrap_or(0);
            !(0..size).map(|value| selector.admits(value as f64)).is_sorted()
        };
        untested.filter(|_| is_code || selector.names_missing() || denies()).or(
            match &selector.test {
                Test::Compare(..) => selector.attributes().find_map(|id| self.flouted_by_raw(id)),
                Test::Range { lower, upper } if !known.cuts.is_empty() && !is_code => {
                    (!lower.iter().chain(upper).all(|end| is_cut(end.value))).then_some(id)
                }
                _ => self.constraints(id).flouted,
            },
        )
    }

    /// As for a selector, for any other use of an attribute's value, which would get round its cuts.
    fn flouted_by_raw(&self, id: AttributeId) -> Option<AttributeId> {
        (!self.attribute(id).knowledge.cuts.is_empty())
            .then_some(id)
            .or(self.constraints(id).flouted)
    }

    /// Says why two numbers may not be added or compared, if their units differ.
    pub fn check_units(&self, a: AttributeId, b: AttributeId) -> Result<(), String> {
        match [a, b].map(|id| (&self.attribute(id).name, &self.constraints(id).unit)) {
            [(a, Some(ours)), (b, Some(theirs))] if ours != theirs => Err(format!(
                "{a:?} is in {ours} and {b:?} in {theirs}, so they cannot be added or compared"
            )),
            _ => Ok(()),
        }
    }
}

impl Model {
    /// Checks its rules against the cuts, the directions and the bans on tests for missing values.
    /// The positive class is that of the rules.
    pub fn check_constraints(&self) -> Result<(), Error> {
        let (schema, needed) = (self.schema(), self.needed());
        let against = |id: AttributeId, what: String| {
            let Attribute { name, domain, knowledge, .. } = schema.attribute(id);
            let declared = knowledge.words(domain).join(", ");
            Err(Error::column(name, format!("is declared `{declared}`, which {what} goes against")))
        };
        let is_directed = |id: &AttributeId| schema.attribute(*id).knowledge.direction.is_some();
        for selector in self.selectors() {
            if let Some(id) =
                schema.flouted_by(&selector).filter(|_| needed[selector.attribute.index()])
            {
                // The innermost selector is the one to name.
                let inner = self.selectors().filter(|s| schema.flouted_by(s) == Some(id));
                let inner = inner.min_by_key(|s| s.attribute).unwrap_or(selector);
                return against(id, schema.selector_text(&inner));
            }
        }
        let Some(directed) = schema.ids().filter(|id| needed[id.index()]).find(is_directed) else {
            return Ok(());
        };
        if !self.class_scores().is_empty() {
            return against(directed, "a score for each class".to_owned());
        }
        for (number, rule) in (1..).zip(self.rules()) {
            if rule.class != self.rules()[0].class {
                return against(directed, "a list with rules for more than one class".to_owned());
            }
            if let Some(selector) = rule.selectors.iter().find(|s| !schema.allows(s)) {
                // The column to name is one that the selector goes against by itself.
                let rests_on = schema.needed(selector.attributes());
                let ids = || schema.ids().filter(|id| rests_on[id.index()]).filter(is_directed);
                let culprit = ids().find(|&id| !schema.directed_only(id).allows(selector));
                let what = format!("{} in rule {number}", schema.selector_text(selector));
                return against(culprit.unwrap_or(directed), what);
            }
        }
        Ok(())
    }
}

impl Schema {
    /// The schema in which no other column than `only` has a direction.
    fn directed_only(&self, only: AttributeId) -> Self {
        let undirected = |id, attribute: &mut Attribute| {
            attribute.knowledge.direction = attribute.knowledge.direction.filter(|_| id == only);
            Ok(())
        };
        self.with_inputs(undirected).unwrap_or_else(|_| self.clone())
    }
}
