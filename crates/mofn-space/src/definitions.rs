//! What the use of constructed attributes adds to a description.

use std::sync::OnceLock;

use mofn_core::AttributeId;
use smallvec::SmallVec;

use crate::{Cost, Space};

/// The cost of each definition of a space, worked out when it is first needed.
pub struct DefinitionCosts<'a> {
    space: &'a Space,
    cost: &'a dyn Cost,
    known: Vec<OnceLock<DefinitionCost>>,
}

/// What one definition costs, without those that it rests on.
#[derive(Debug)]
pub struct DefinitionCost {
    /// Its bits.
    pub bits: f64,
    /// Its conditions.
    pub size: usize,
    /// The constructed attributes that it looks at.
    pub parts: Vec<AttributeId>,
}

impl<'a> DefinitionCosts<'a> {
    /// The costs of the definitions of `space`.
    pub fn new(space: &'a Space, cost: &'a dyn Cost) -> Self {
        let constructed = space.schema().len() - space.inputs.len();
        Self { space, cost, known: (0..constructed).map(|_| OnceLock::new()).collect() }
    }

    /// The cost of an attribute's own definition; `None` for an input.
    #[inline]
    pub fn own(&self, id: AttributeId) -> Option<&DefinitionCost> {
        let known = &self.known[id.index().checked_sub(self.space.inputs.len())?];
        let schema = self.space.schema();
        let definition = schema.definition(id)?;
        Some(known.get_or_init(|| {
            let mut parts = definition.attributes();
            parts.retain(|&part| schema.definition(part).is_some());
            let bits = self.cost.definition_bits(self.space, definition);
            DefinitionCost { bits, size: schema.definition_size(definition), parts }
        }))
    }

    /// The bits and the conditions of the definitions that `used` rest on, each counted once,
    /// without those that are `paid` for.
    #[inline]
    pub fn added(
        &self,
        used: impl IntoIterator<Item = AttributeId>,
        paid: impl Fn(AttributeId) -> bool,
    ) -> (f64, usize) {
        let mut unpaid = SmallVec::<_, 8>::new();
        let meet = |unpaid: &mut SmallVec<(AttributeId, _), 8>, id| {
            if !paid(id) && unpaid.iter().all(|known| known.0 != id) {
                unpaid.extend(self.own(id).map(|own| (id, own)));
            }
        };
        used.into_iter().for_each(|id| meet(&mut unpaid, id));
        let (mut bits, mut size, mut next) = (0.0, 0, 0);
        while let Some(&(_, own)) = unpaid.get(next) {
            (bits, size, next) = (bits + own.bits, size + own.size, next + 1);
            own.parts.iter().for_each(|&part| meet(&mut unpaid, part));
        }
        (bits, size)
    }
}
