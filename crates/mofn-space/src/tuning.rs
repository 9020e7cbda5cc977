//! The learner's tuned constants. `cargo xtask ablate` measures what each is worth.

/// One constant, to be set to other values to see what it is worth.
#[derive(Clone, Copy, Debug)]
pub struct Knob {
    /// Its part and its field, as in `prior.missing`.
    pub name: &'static str,
    /// The other values that are worth trying.
    pub others: &'static [f64],
    /// Sets it.
    pub set: fn(&mut Tuning, f64),
}

/// Declares a struct of constants, and a [`Knob`] for each. A line reads `name: type = value;` or,
/// with other values to try, `name: type = value, or OTHER | OTHER;`.
macro_rules! constants {
    ($(#[$doc:meta])* $name:ident in $part:ident {
        $($(#[$about:meta])* $field:ident: $type:ty = $value:literal $(, or $($other:literal)|+)?;)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$about])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $value,)* }
            }
        }

        impl $name {
            pub(crate) const KNOBS: &[Knob] = &[$(Knob {
                name: concat!(stringify!($part), ".", stringify!($field)),
                others: &[$($($other as f64),+)?],
                set: |tuning, value| tuning.$part.$field = value as $type,
            },)*];
        }
    };
}

mod scoring;

pub use scoring::Scoring;

/// Every tuned constant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuning {
    /// Which descriptions are preferred.
    pub prior: Prior,
    /// How hard they are searched for.
    pub budgets: Budgets,
    /// The same two things for scorecards.
    pub scoring: Scoring,
}

impl Tuning {
    /// The other values worth trying, for every constant.
    pub fn knobs() -> impl Iterator<Item = Knob> {
        Prior::KNOBS.iter().chain(Budgets::KNOBS).chain(Scoring::KNOBS).copied()
    }
}

constants! {
    /// The constants that say which descriptions are preferred.
    Prior in prior {
        /// The bits that `or missing` adds to a selector. Missing cells are few, so which side suits
        /// them is mostly chance, and the words make a rule harder to read.
        missing: f64 = 4.0, or 0.0;
    }
}

constants! {
    /// The constants that bound the search. They count work and not seconds, so that every machine
    /// learns the same model.
    Budgets in budgets {
        /// The most rounds of construction.
        rounds: usize = 4, or 1 | 8;
    }
}
