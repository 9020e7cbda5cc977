//! What every method gets from dates, codes and sets, and what it may not do with dates.

use mofn_core::{AttributeId, ClassId, Error, Examples, Observer, RuleList};
use mofn_operators::Hypothesis;
use mofn_space::Space;

use crate::knowledge::cost::pays;
use crate::method::{self, Start};
use crate::{LearnError, Learned, Note, Options, knowledge, windows};

/// Calls `learn` on a space that has the derived attributes. If the model cuts a date twice, it is
/// called again on one that allows each date a single cut. If it then cuts the time of an event,
/// it is called once more, to see whether the model can do without.
pub(crate) fn learn(
    mut start: Start,
    examples: &Examples,
    options: &Options,
    observer: &dyn Observer,
    learn: impl Fn(&Start) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    derive(&mut start.space, options, observer)?;
    knowledge::offer_codes(&mut start.space)?;
    // Given rules keep their columns.
    let given = options.from.iter().flat_map(|model| model.selectors().map(move |s| (model, s)));
    for (model, selector) in given {
        let id = start.space.schema().find(&model.schema().attribute(selector.attribute).name);
        id.into_iter().for_each(|id| start.space.set_active(id, true));
    }
    let mut dates = windows::dates(&start.space, options.from.as_ref());
    windows::retire_timelines(&mut start.space, &dates);
    // An exact cover must be free to fit every row.
    dates.retain(|&id| start.space.is_active(id) && !options.exact);
    let cutting_once = |start: &mut Start, dates: &[AttributeId]| {
        let (mut learned, open) = (learn(start), start.space.clone());
        if let Ok(first) = &learned
            && windows::close(&mut start.space, dates, &first.model)?
        {
            learned = learn(start);
        }
        start.space = open;
        learned
    };
    let mut learned = cutting_once(&mut start, &dates)?;
    let (events, others): (Vec<_>, Vec<_>) =
        dates.iter().partition(|&&id| windows::is_event(&start.space, id));
    if windows::cut_date(&start.space, &events, &learned.model).is_some() {
        events.into_iter().for_each(|id| start.space.set_active(id, false));
        let (model, scoring) = (&learned.model, &start.space.scoring().clone());
        match cutting_once(&mut start, &others) {
            Ok(uncut) if !pays(model, &uncut.model, windows::DOUBT, examples, scoring)? => {
                learned = uncut;
            }
            Ok(_) | Err(LearnError::Option(_)) => {}
            Err(error) => return Err(error),
        }
    }
    learned
        .notes
        .extend(windows::cut_date(&start.space, &dates, &learned.model).map(Note::CutsDate));
    Ok(learned)
}

fn derive(space: &mut Space, options: &Options, observer: &dyn Observer) -> Result<(), Error> {
    let none = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };
    for operator in method::stock(options, true) {
        let proposal = operator.propose(&Hypothesis::new(space, &none));
        observer.check()?;
        for (name, definition) in proposal.additions() {
            space.construct(name, definition.clone())?;
        }
        proposal.retirements().iter().for_each(|&id| space.set_active(id, false));
    }
    Ok(())
}
