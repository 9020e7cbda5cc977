//! Progress and cancellation.

use crate::Error;

/// How far learning has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A round of construction begins. Round 0 learns in the original space.
    Round(usize),
    /// Covering has found one more rule in this round.
    Rule,
}

/// Hears of progress, from any thread, and can cancel. `()` is the observer that does neither.
pub trait Observer: Sync {
    /// Learning has taken a step.
    fn progress(&self, _step: Progress) {}

    /// Whether learning should stop. It is asked many times a second.
    fn cancelled(&self) -> bool {
        false
    }

    /// [`Error::Cancelled`], if learning should stop.
    fn check(&self) -> Result<(), Error> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Observer for () {}
