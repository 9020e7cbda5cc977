//! What an operator can see of the examples.

use mofn_core::{AttributeId, Bits, ClassId, RuleList, Schema, Selector, Target};
use mofn_space::{Scan, Sides, Space};

/// The examples under the current attributes, to look at.
///
/// The members of a set are *positions*, which mean nothing to a table. One may stand for several
/// rows, so weigh a set with [`weight`](Self::weight), and do not count it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) whole: &'a Space,
}

impl<'a> View<'a> {
    /// Every attribute, in use or retired.
    pub fn schema(self) -> &'a Schema {
        self.whole.schema()
    }

    /// What is to be predicted.
    pub fn target(self) -> &'a Target {
        self.whole.target()
    }

    /// The attributes that rules may use now.
    pub fn attributes(self) -> impl Iterator<Item = AttributeId> + Clone + 'a {
        self.whole.attributes()
    }

    /// Every example.
    pub fn all(self) -> &'a Bits {
        self.whole.all()
    }

    /// The examples of one class.
    pub fn class_rows(self, class: ClassId) -> &'a Bits {
        self.whole.class_rows(class)
    }

    /// The examples on which a selector holds.
    pub fn rows(self, selector: &Selector) -> Bits {
        self.whole.rows(selector)
    }

    /// The examples that some rules get wrong.
    pub fn wrong(self, list: &RuleList) -> Bits {
        self.whole.wrong(list)
    }

    /// The weight of a set.
    pub fn weight(self, rows: &Bits) -> f64 {
        self.whole.weight(rows)
    }

    /// An attribute's cell at one position.
    pub fn cell(self, attribute: AttributeId, position: usize) -> f64 {
        self.whole.cell(attribute, position)
    }

    /// Weighs every selector against each of `groups`.
    pub fn scan(self, groups: &[Sides]) -> Scan<'a> {
        self.whole.scan(groups)
    }

    /// For each attribute, the bits that its best selector saves in telling `sides` apart.
    pub fn savings(self, sides: &Sides) -> Vec<f64> {
        self.whole.savings(sides)
    }
}
