//! Which class is looked for, where nobody has said.

use mofn_core::{ClassId, Target};

use crate::tidy::presence;

/// A class is rare below this share of the rows, and accuracy then says little.
pub(crate) const RARE: f64 = 1.0 / 3.0;

/// Of some classes, each with the weight of its rows: one that is rare, or else the one that a model
/// has as its `own`, or one with a name such as `yes`, or the rarest.
pub(crate) fn sought(
    target: &Target,
    classes: impl Iterator<Item = (ClassId, f64)>,
    own: Option<ClassId>,
) -> ClassId {
    let classes = Vec::from_iter(classes);
    let total: f64 = classes.iter().map(|class| class.1).sum();
    let rank = |&(class, weight): &(ClassId, f64)| {
        (weight / total < RARE, Some(class) == own, presence(target.label(class)), -weight)
    };
    let best = classes.into_iter().reduce(|a, b| if rank(&b) >= rank(&a) { b } else { a });
    best.map_or(ClassId::new(0), |best| best.0)
}
