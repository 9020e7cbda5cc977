//! Keeping windows of the calendar out of a model.
//!
//! A rule for 8 to 13 February 2013 may fit the training rows, but no new row will fall there. One
//! cut is allowed, since a date of birth needs it.

use mofn_core::{AttributeId, Definition, Domain, Error, Model, Selector, Structure, Test};
use mofn_space::{Space, split_bits};

/// The share of the information in the target that a cut on the time of an event must account for.
/// New rows all fall on one side of it, so a faint one only crowds out what would still hold.
pub(crate) const DOUBT: f64 = 0.05;
/// Dates that span fewer seconds than this, five years, are those of events and not of births.
const BRIEF: f64 = 5.0 * 365.25 * 86_400.0;

/// The distinct cuts that `model` makes in a column of dates, each as the last moment before it.
fn cuts(model: &Model, column: &str) -> Vec<f64> {
    let schema = model.schema();
    let Some(id) = schema.find(column) else { return Vec::new() };
    let spans = model.selectors().filter(|s| s.attribute == id).map(|s| s.test.span());
    let ends = spans.flat_map(|(least, most)| [least.next_down(), most]);
    let mut cuts: Vec<f64> = ends.filter(|end| end.is_finite()).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// The columns of dates that learning may cut, other than those with cuts that are declared or that
/// `given` rules make.
pub(crate) fn dates(space: &Space, given: Option<&Model>) -> Vec<AttributeId> {
    let is_free = |&id: &AttributeId| {
        let attribute = space.schema().attribute(id);
        attribute.domain == Domain::Date
            && attribute.knowledge.cuts.is_empty()
            && given.is_none_or(|given| cuts(given, &attribute.name).is_empty())
    };
    space.attributes().filter(is_free).collect()
}

/// Retires those of `dates` that give the order of the events.
pub(crate) fn retire_timelines(space: &mut Space, dates: &[AttributeId]) {
    for &id in dates {
        if space.schema().attribute(id).reading.structure == Some(Structure::Timeline) {
            space.set_active(id, false);
        }
    }
}

/// If `model` cuts one of `dates` twice, leaves each of them only its most telling cut, and says so.
pub(crate) fn close(
    space: &mut Space,
    dates: &[AttributeId],
    model: &Model,
) -> Result<bool, Error> {
    let names = dates.iter().map(|&id| space.schema().attribute(id).name.clone());
    let found: Vec<_> = names.map(|name| (cuts(model, &name), name)).collect();
    if found.iter().all(|(cuts, _)| cuts.len() < 2) {
        return Ok(false);
    }
    for (&id, (cuts, name)) in dates.iter().zip(found) {
        let told = |selector: Selector| {
            let (inside, all) = (space.class_weights(&space.rows(&selector)), space.class_totals());
            let (weight, total) = (inside.iter().sum::<f64>(), space.total());
            let each = inside.iter().zip(all);
            let bits = each.map(|(&p, &all)| split_bits((all, total - all), (p, weight - p)));
            (bits.sum::<f64>(), selector)
        };
        let after = cuts.into_iter().map(|cut| told(Selector::new(id, Test::above(cut))));
        let best = after.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, selector)| selector);
        let absent = Selector { attribute: id, test: Test::In(Vec::new()), missing: true };
        for selector in best.into_iter().chain(space.has_missing(id).then_some(absent)) {
            space.construct(&format!("period of {name}"), Definition::Selector(selector))?;
        }
        space.set_active(id, false);
    }
    Ok(true)
}

/// Whether a column of dates is probably the time of an event, and the model may do without it.
pub(crate) fn is_event(space: &Space, id: AttributeId) -> bool {
    let ends = space.cuts(id).first().zip(space.cuts(id).last());
    ends.is_some_and(|(first, last)| last - first < BRIEF)
        && !space.schema().attribute(id).knowledge.required
}

/// The first of `dates` that `model` cuts.
pub(crate) fn cut_date(space: &Space, dates: &[AttributeId], model: &Model) -> Option<String> {
    let mut names = dates.iter().map(|&id| &space.schema().attribute(id).name);
    names.find(|name| !cuts(model, name).is_empty()).cloned()
}
