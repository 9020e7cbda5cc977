//! An attribute's bins, for a search that sums more than weights in them.

use mofn_core::{AttributeId, Codes};

use crate::bins::Bins;
use crate::{Space, Stratum};

/// How an attribute's cells fall into bins. Missing cells have the bin after the last.
#[derive(Clone, Copy, Debug)]
pub struct Binned<'a> {
    bins: &'a Bins,
    codes: &'a Codes,
}

impl Space {
    /// The bins of an attribute.
    pub fn binned(&self, id: AttributeId) -> Binned<'_> {
        let dimension = self.dimension(id);
        Binned { bins: &dimension.bins, codes: &dimension.codes }
    }

    /// The runs of positions that share a class and a weight, in order.
    pub fn strata(&self) -> impl Iterator<Item = &Stratum> {
        self.layout.strata.iter()
    }

    /// The positions of a stratum.
    pub fn positions(&self, stratum: &Stratum) -> impl Iterator<Item = usize> {
        self.all().iter_in(stratum.words.clone())
    }
}

impl<'a> Binned<'a> {
    /// How many bins hold cells that are present.
    pub fn present(self) -> usize {
        self.bins.len()
    }

    /// The bin at each position of the words that hold examples.
    pub fn codes(self) -> &'a Codes {
        self.codes
    }

    /// The greatest value in a bin of an ordered attribute, other than the last.
    pub fn top(self, bin: usize) -> f64 {
        if let Bins::Cuts(cuts) = self.bins { cuts[bin] } else { bin as f64 }
    }

    /// The label in a bin of a nominal attribute; `None` for the bin of rare labels.
    pub fn label(self, bin: usize) -> Option<u32> {
        Some(self.bins.member(bin)).filter(|&label| label >= 0.0).map(|label| label as u32)
    }
}
