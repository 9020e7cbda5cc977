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
    /// A knob for every constant.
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
        /// The least that an item adds to a count.
        least_item: f64 = 1.0, or -99.0;
        /// Trial.
        full_items: usize = 2, or 0;
        /// The bits that start a count.
        count_start: f64 = 0.0, or 2.0;
        /// The weight of the bits that pick a threshold, which may also move off its bin's edge.
        threshold: f64 = 1.2, or 1.0;
        /// What the sign adds on a two-valued attribute, where it says little that the value does not.
        binary_sign: f64 = 0.7, or 1.0;
        /// What each further value adds to a list on an ordered attribute, where gaps are seldom real.
        gap: f64 = 2.0, or 0.0;
        /// What a comparison adds to naming its attributes, since each is the pick of many.
        comparison: f64 = 5.0, or 2.0;
        /// The share of the prior on attributes that follows what each tells about the class on its own.
        /// The rest is even, so that one that matters only together with others costs 5 bits more at most.
        relevance_share: f64 = 0.9, or 0.0;
        /// The weight of the bits that this prior adds or saves.
        relevance: f64 = 1.5, or 1.0;
        /// The bits that end a rule and name its class, or that name an arithmetic operation.
        punctuation: f64 = 2.0, or 0.0;
        /// The share of the bits for the order of a rule's selectors that is refunded. A full refund makes
        /// long rules so cheap that they pick out noise.
        order: f64 = 0.5, or 0.0;
        /// The weight of the bits for a count, whose items overfit less than a rule's selectors do because
        /// each has only a vote. Below about a half, counts of noise get in.
        count: f64 = 0.7, or 1.0;
        /// The bits that say whether another item follows.
        item: f64 = 0.5, or 0.0;
        /// Trial.
        stretch_small: f64 = 2.1, or 1.4;
        /// Trial.
        stretch_large: f64 = 1.4, or 2.1;
        /// Trial.
        flat_small: f64 = 0.3, or 0.0 | 1.0;
        /// Trial.
        flat_large: f64 = 1.0, or 0.0;
        /// The most that one error costs: about what the shortest rule does, so that no rule is for one row.
        dearest_error: f64 = 14.0, or 100.0;
        /// The bits for errors beyond which each counts for less, in inverse proportion. A rule must then
        /// mend a share of the errors, about 1 in 2,000, and not only a number of them. That keeps the rules
        /// of a huge table few, and the time to find them in proportion to its size.
        saturation: f64 = 65_536.0, or 1e15;
        /// The share of the bits that rules for the commoner class must save. People ask about the rarer.
        x_clearly: f64 = 0.0, or 0.0;
        /// Trial.
        commoner: f64 = 4.0, or 6.0;
        /// Trial.
        x_first_low: f64 = 2.0, or 3.0;
        /// Trial.
        x_first_high: f64 = 3.0, or 2.0;
        /// Trial.
        x_pays: f64 = 0.5, or 0.0;
        /// The share of an error's cost that counts in the last placing of thresholds. Well under 1, it
        /// lets a threshold give up an error or two for the middle of the region where the classes meet.
        x_last_trust: f64 = 0.4, or 0.5 | 1.0;
        /// How many times its own bits a rule must tell about the class to be plainly no accident.
        signal: f64 = 1.2, or 0.0;
        /// The share of a selector's bits that growth holds against its information gain. It settles near
        /// ties in favour of plain selectors.
        toll: f32 = 0.3, or 0.0;
        /// Trial.
        m_estimate: f64 = 50.0, or 2.0;
        /// Trial.
        x_m_share: f64 = 0.03, or 0.0;
        /// The bits for the class rate at each value of a count.
        level: f64 = 2.0, or 0.0;
        /// The most items on one attribute. Several thresholds act as a weight; more would be a rule's job.
        alike_items: usize = 3, or 1 | 99;
        /// The share of the bits gained that counts in placing a threshold. See `Space::placed`.
        trust: f64 = 0.5, or 0.4 | 1.0;
        /// The bits that a result must save beyond its cost, since it is the pick of so many.
        x_arith_margin: f64 = 4.0, or 0.0;
        /// Trial.
        likely: f64 = 0.8, or 0.1 | 0.5;
        /// Trial.
        unlike: f64 = 0.25, or 0.0;
        /// Trial.
        like_scale: f64 = 4.0;
        /// Trial.
        cancel: f64 = 0.1, or 0.0;
    }
}

constants! {
    /// The constants that bound the search. They count work and not seconds, so that every machine
    /// learns the same model.
    Budgets in budgets {
        /// The most rounds of construction.
        rounds: usize = 4, or 1;
        /// About the most positions of one set that a scan counts. A larger set is sampled, which gives each
        /// share to within a third of a percent; whoever scans then checks the choice on every position.
        scan_rows: usize = 32_768;
        /// How many rules in a row may fail to pay before covering gives up on the rest of the positives.
        failed_rules: usize = 3, or 1;
        /// Of two covers with more selectors than this, only the shorter is revised. Long lists end up
        /// much alike either way.
        revise_both: usize = 12, or 0;
        /// A table of over twice this many rows is covered on this many, and its rules revised on all.
        cover_rows: usize = 131_072;
        /// Trial.
        x_reinstate: usize = 1, or 0;
        /// The most passes over a list. Further ones fit the training rows better, and new rows no better.
        passes: usize = 2, or 1;
        /// The share of the description that a pass must save for there to be another.
        x_pass_progress: f64 = 0.002, or 0.0;
        /// The most rules that may share an attribute for it to be worth trying to do without it.
        x_most_users: usize = 6, or 0;
        /// The bits by which a freshly grown rule may fall short, and still be worth climbing from.
        near_miss: f64 = 10.0, or 0.0;
        /// Trial.
        x_merge: usize = 1, or 0;
        /// How many attributes each of two scans puts on the shortlist for changing a rule.
        rule_shortlist: usize = 10, or 9999;
        /// The most changes to one rule in one visit.
        x_steps: usize = 8, or 99;
        /// Trial.
        x_rescue: usize = 3, or 1 | 2 | 0;
        /// A rule longer than this cannot be read, and growth that gets there is chasing noise.
        x_longest: usize = 24, or 999;
        /// How many attributes a growing rule keeps in view, on a table of over four times as many.
        focus: usize = 64;
        /// How many of the most used selectors each split the examples into two contexts.
        gates: usize = 2, or 0 | 1;
        /// The most classes, and pairs of classes, that get a context.
        classes: usize = 32;
        /// Trial.
        x_kinds_off: usize = 0, or 1 | 2 | 4 | 8 | 16;
        /// The positions of each side that a search looks at. The rules then confirm on all of them.
        count_rows: usize = 1536;
        /// The bits that a context must have to tell for a second start to end anywhere but where the first does.
        x_second_start: f64 = 500.0, or 1e15;
        /// The most counts proposed from one context.
        x_kept: usize = 2, or 1;
        /// The share of the rarer side that the rules must still get wrong for parity to be looked for.
        parity_errors: f64 = 0.2, or 0.0;
        /// Trial.
        x_symmetry: usize = 2, or 0;
        /// How many items in a row may fail to pay. An item can be worth little until its partner comes.
        failed_items: usize = 2, or 1;
        /// The most times that every item is reconsidered.
        sweeps: usize = 3, or 1;
        /// The cost that one sweep must save for there to be another.
        x_worth_sweep: f64 = 0.5, or 0.001;
        /// Trial.
        counted: usize = 256;
        /// How many attributes most steps look at.
        count_shortlist: usize = 8, or 9999;
        /// Trial.
        x_logs: usize = 1;
        /// The most attributes that are paired in one context, since pairs grow with their square.
        paired: usize = 64;
        /// The positions of each side that a search looks at.
        pair_rows: usize = 512;
        /// The bits that a part of the examples must have to tell, for pairs to be searched in it too.
        x_large_part: f64 = 600.0, or 1e15;
        /// After the first round of construction, a description with more selectors than this is only
        /// revised. Learning it afresh takes as long again, and seldom does better.
        relearn: usize = 32, or 0;
        /// The share of the bits that a round must save. After less, the next saves next to nothing.
        round_share: f64 = 0.02, or 0.0;
        /// What each condition adds to that share, since a round takes as long as its rules are.
        x_per_condition: f64 = 0.00005, or 0.0;
        /// The bits that it must save besides, about what a count costs.
        round_bits: f64 = 80.0, or 0.0;
        /// Trial.
        guards: usize = 4, or 0;
        /// Trial.
        guard_length: usize = 3, or 2;
        /// Trial.
        x_pure: f64 = 0.0, or -1.0;
/// Trial.
 x_idle: usize = 1, or 0;
/// Trial.
        guard_slack: f64 = 1.0, or 0.0;
/// Trial.
x_afresh: usize = 1, or 0;
        /// Trial.
        near_miss_share: f64 = 0.05, or 0.0;
    }
}
