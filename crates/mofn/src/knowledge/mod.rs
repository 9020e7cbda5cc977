//! The learner's part in honouring declarations. The space has the rest, and bars from every search
//! the selectors that go against a direction, a list of cuts or a ban on tests for missing values.

pub(crate) mod cost;
pub(crate) mod required;

use mofn_core::language::number_text;
use mofn_core::{Attribute, ClassId, Definition, Error, Selector, Test};
use mofn_space::Space;

use crate::method::Start;
use crate::tidy::presence;
use crate::{LearnError, OptionError, Options};

/// Refuses the options, the target or the given rules, if they go against a declaration.
pub(crate) fn check(start: &Start, options: &Options) -> Result<(), LearnError> {
    let (schema, target) = (start.space.schema(), start.space.target());
    let given = options.from.as_ref();
    for column @ Attribute { name, knowledge, .. } in schema.inputs() {
        let refuse = |option, problem: &str| {
            let words = knowledge.words(&column.domain).join(", ");
            let problem = format!("{problem}, and column {name:?} is declared `{words}`");
            Err(OptionError::new(option, problem).into())
        };
        let is_directed = knowledge.direction.is_some();
        let binds = knowledge.required || knowledge.no_missing_tests || !knowledge.cuts.is_empty();
        if options.exact && (is_directed || binds) {
            return refuse("exact", "it must be free to cover every row");
        }
        if knowledge.required && options.max_rules == Some(0) {
            return refuse("max_rules", "it allows no rule");
        }
        let Some(direction) = knowledge.direction else { continue };
        if target.classes.len() > 2 {
            let (word, classes) = (direction.word(), target.classes.len());
            let problem =
                format!("is {word}, which needs two classes, but {:?} has {classes}", target.name);
            return Err(Error::Column { name: name.clone(), problem }.into());
        }
        if given.is_some_and(|given| {
            !given.class_scores().is_empty()
                || (start.concept.is_none() && !given.rules().is_empty())
        }) {
            return refuse("from", "its rules or scores are for more than one class");
        }
    }
    if let Some(given) = given.filter(|_| schema.is_constrained()) {
        given.clone().declared_as(schema)?.check_constraints()?;
    }
    Ok(())
}

/// The class whose risk the directions speak of, if there are any and nothing else has named it: one
/// with a name such as `yes`, or else the rarer.
pub(crate) fn directed_class(start: &Start) -> Option<ClassId> {
    let (space, target) = (&start.space, start.space.target());
    let appeal = |&class: &ClassId| {
        (presence(target.label(class)), -space.observations(space.class_rows(class)))
    };
    let classes = target.ids().filter(|_| space.schema().is_directed() && start.concept.is_none());
    classes.reduce(|best, class| if appeal(&class) >= appeal(&best) { class } else { best })
}

/// Adds an attribute for each special code of the columns in use, so that it can be tested by itself.
pub(crate) fn offer_codes(space: &mut Space) -> Result<(), Error> {
    for id in Vec::from_iter(space.attributes()) {
        let Attribute { name, knowledge, .. } = space.schema().attribute(id).clone();
        for code in knowledge.codes {
            let selector = Selector::new(id, Test::between(code, code));
            let name = format!("{name}_is_{}", number_text(code));
            space.construct(&name, Definition::Selector(selector))?;
        }
    }
    Ok(())
}
