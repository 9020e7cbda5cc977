//! The text of selectors and definitions.

use super::literal::{self, COLUMN, MISSING, number_text};
use crate::{AttributeId, Bound, Domain, Relation, Schema, Selector, Test};

impl Schema {
    /// An attribute's name as the rule language writes it, in quotes if it needs them.
    pub fn name_text(&self, id: AttributeId) -> String {
        literal::name(&self.attribute(id).name).into_owned()
    }

    /// A selector in the rule language, such as `[age > 40]`.
    pub fn selector_text(&self, selector: &Selector) -> String {
        let id = selector.attribute;
        let name = self.name_text(id);
        let list = |values: &[u32]| {
            let texts: Vec<_> = values.iter().map(|&v| self.value_text(id, v.into())).collect();
            texts.join(", ")
        };
        let test = match &selector.test {
            _ if let Some(text) = self.cyclic_text(selector) => text,
            _ if let Some(text) = self.item_of_set_text(selector) => text,
            _ if let Some(text) = self.overnight_text(selector) => return text,
            Test::In(values) if values.is_empty() && selector.missing => {
                return format!("[{name} = {MISSING}]");
            }
            Test::In(values)
                if values == &[1]
                    && !selector.missing
                    && self.definition(id).is_some()
                    && *self.domain(id) == Domain::logical() =>
            {
                name
            }
            Test::In(values) if values.is_empty() => format!("{name} = ()"),
            Test::NotIn(values) if values.is_empty() => format!("{name} != {MISSING}"),
            Test::In(values) => format!("{name} = {}", list(values)),
            Test::NotIn(values) => format!("{name} != {}", list(values)),
            Test::Range { lower, upper } => match self.attribute(id).knowledge.short_unit() {
                Some(unit) if self.code_in(selector).is_none() => {
                    format!("{} {unit}", self.range_text(id, *lower, *upper))
                }
                _ => self.range_text(id, *lower, *upper),
            },
            Test::Compare(relation, other) => {
                format!("{name} {} {}", relation.symbol(), self.other_text(id, *other))
            }
        };
        match (selector.missing, &selector.test) {
            (false, _) => format!("[{test}]"),
            // `!= x or missing` would read as "neither x nor missing".
            (true, Test::NotIn(_) | Test::Compare(Relation::NotEqual, _)) => {
                format!("[{test} or is {MISSING}]")
            }
            (true, _) => format!("[{test} or {MISSING}]"),
        }
    }

    /// The conditions of a rule, such as `[age > 40] & [smoker = yes]`.
    pub fn conditions_text(&self, selectors: &[Selector]) -> String {
        let texts: Vec<_> = selectors.iter().map(|s| self.selector_text(s)).collect();
        texts.join(" & ")
    }

    fn range_text(&self, id: AttributeId, lower: Option<Bound>, upper: Option<Bound>) -> String {
        let name = self.name_text(id);
        let value = |bound: Bound| self.value_text(id, bound.value);
        let or_equal = |bound: Bound| if bound.inclusive { "=" } else { "" };
        let size = self.domain(id).size();
        // Values of a discrete domain are listed; ends between or beyond them cannot be.
        let listable = |end: Bound| {
            let fits = |size| end.value.fract() == 0.0 && (0.0..size as f64).contains(&end.value);
            end.inclusive && size.is_none_or(fits)
        };
        match (lower, upper) {
            (Some(a), Some(b)) if a == b && listable(a) => format!("{name} = {}", value(a)),
            (Some(a), Some(b))
                if size.is_some()
                    && listable(a)
                    && listable(b)
                    && a.value < b.value
                    && !value(a).ends_with('.')
                    && !value(b).starts_with('.') =>
            {
                format!("{name} = {}..{}", value(a), value(b))
            }
            (Some(a), Some(b)) => {
                format!("{} <{} {name} <{} {}", value(a), or_equal(a), or_equal(b), value(b))
            }
            (Some(a), None) => format!("{name} >{} {}", or_equal(a), value(a)),
            (None, Some(b)) => format!("{name} <{} {}", or_equal(b), value(b)),
            (None, None) => format!("{name} != {MISSING}"),
        }
    }

    /// A cell of an attribute as the rule language writes it: a label, a number or a date.
    pub fn value_text(&self, id: AttributeId, cell: f64) -> String {
        let domain = self.domain(id);
        match domain.labels().and_then(|labels| labels.get(cell as usize)) {
            Some(label) if self.find(label).is_some() => literal::quoted(label),
            Some(label) => literal::label_text(label).into_owned(),
            None if *domain == Domain::Date => literal::date(cell),
            None if *domain == Domain::Time => literal::time(cell),
            None => number_text(cell),
        }
    }

    /// The right side of a comparison, marked where it could be taken for a value of the left.
    fn other_text(&self, id: AttributeId, other: AttributeId) -> String {
        let (attribute, name) = (self.attribute(id), &self.attribute(other).name);
        let text = self.name_text(other);
        let like_a_value = match attribute.domain.labels() {
            Some(labels) => {
                let key = attribute.reading.key(name);
                text != *name || labels.iter().any(|label| attribute.reading.key(label) == key)
            }
            None => literal::parse_number(name)
                .or(literal::parse_date(name))
                .or(literal::parse_time(name))
                .is_some(),
        };
        if like_a_value { format!("{COLUMN} {text}") } else { text }
    }
}
