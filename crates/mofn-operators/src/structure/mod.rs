//! Operators that look inside a column's values. They need no rules, and run before the first round.

mod calendar;
mod cycles;
mod elapsed;
mod hierarchies;
mod sets;

use mofn_core::{AttributeId, ClassId, Definition, Derived};
use mofn_space::{Scan, Sides, Space, fast_entropy_bits};

pub use self::calendar::DateParts;
pub use self::cycles::Cycles;
pub use self::elapsed::Elapsed;
pub use self::hierarchies::Hierarchies;
pub use self::sets::Sets;
use crate::Proposal;

/// The most classes that are each told apart from the rest.
const MOST_CLASSES: usize = 32;
/// About the most positions on which candidates are tried.
const TRIAL_ROWS: usize = 50_000;

/// The classes to tell from the rest: the rarer of two, and otherwise the heaviest.
fn classes(space: &Space) -> Vec<ClassId> {
    let (mut classes, totals) = (Vec::from_iter(space.target().ids()), space.class_totals());
    classes.sort_by(|a, b| totals[b.index()].total_cmp(&totals[a.index()]));
    classes.drain(..usize::from(classes.len() == 2));
    classes.truncate(MOST_CLASSES);
    classes
}

/// The columns in use that `suit`.
fn columns(space: &Space, suit: impl Fn(&mofn_core::Attribute) -> bool) -> Vec<AttributeId> {
    let schema = space.schema();
    let is_column = |&id: &AttributeId| schema.definition(id).is_none();
    space.attributes().filter(is_column).filter(|&id| suit(schema.attribute(id))).collect()
}

/// Proposes `derived` under the phrase that says what it is, unless given rules have that already.
fn offer(proposal: &mut Proposal, space: &Space, derived: Derived) {
    let name = derived.name(space.schema());
    if space.schema().find(&name).is_none() {
        proposal.add(name, Definition::Derived(derived));
    }
}

/// Some candidates, in a space where nothing else is in use.
struct Trial {
    space: Space,
    /// The candidates whose best selector saves more than it costs, the best first.
    worthy: Vec<Candidate>,
}

struct Candidate {
    derived: Derived,
    id: AttributeId,
    /// The class that it tells most about, and the bits that it saves there.
    class: ClassId,
    saved: f64,
}

impl Trial {
    fn new(whole: &Space, candidates: Vec<Derived>) -> Self {
        let mut space = whole.stratified(TRIAL_ROWS);
        whole.attributes().for_each(|id| space.set_active(id, false));
        let build = |derived: Derived| {
            let name = derived.name(whole.schema());
            Some((space.construct(&name, Definition::Derived(derived.clone())).ok()?, derived))
        };
        let built: Vec<_> = candidates.into_iter().filter_map(build).collect();
        space.project();
        let savings = |class| (class, space.savings(&Sides::of_class(&space, class, space.all())));
        let savings: Vec<_> = classes(whole).into_iter().map(savings).collect();
        let weighed = |(id, derived): (AttributeId, Derived)| {
            let each = savings.iter().map(|(class, saved)| (*class, saved[id.index()]));
            let (class, saved) = each.max_by(|a, b| a.1.total_cmp(&b.1))?;
            (saved > 0.0).then_some(Candidate { derived, id, class, saved })
        };
        let mut worthy: Vec<_> = built.into_iter().filter_map(weighed).collect();
        worthy.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        Self { space, worthy }
    }
}

/// The bits that each selector of a scan saves, less its own.
fn savings(scan: &Scan<'_>) -> [Vec<f32>; 2] {
    let (all_p, all_n) = scan.totals(0);
    let before = fast_entropy_bits(all_p, all_n);
    scan.scores(move |p, n, bits| {
        before - fast_entropy_bits(p, n) - fast_entropy_bits(all_p - p, all_n - n) - bits
    })
}
