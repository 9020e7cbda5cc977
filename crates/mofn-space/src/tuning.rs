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
        /// The weight of the bits that pick a threshold, which may also move off its bin's edge.
        threshold: f64 = 1.2, or 1.0;
        /// What each further value adds to a list on an ordered attribute, where gaps are seldom real.
        gap: f64 = 2.0, or 0.0;
        /// The bits that a comparison or arithmetic must save beyond naming its attributes, since each is
        /// the pick of many pairs.
        pairing: f64 = 4.0, or 0.0;
        /// The share of what is left to tell that a sum or a comparison of unlike scales must tell.
        /// Otherwise chance gives such things as "babies equals the price".
        unlike: f64 = 0.25, or 0.0;
        /// The share of the prior on attributes that follows what each tells about the class on its own.
        /// The rest is even, so that one that matters only together with others costs 5 bits more at most.
        relevance_share: f64 = 0.9, or 0.0;
        /// The weight of the bits that this prior adds or saves. Above 1, it keeps weak columns out of rules.
        relevance: f64 = 1.5, or 1.0;
        /// The bits that end a rule and name its class, or that name an arithmetic operation.
        punctuation: f64 = 2.0, or 0.0;
        /// The share of the bits for the order of a rule's selectors that is refunded. A full refund makes
        /// long rules so cheap that they pick out noise.
        order: f64 = 0.5, or 0.0;
        /// The weight of the bits for a count, whose items overfit less than a rule's selectors do because
        /// each has only a vote. Below about a half, counts of noise get in.
        count: f64 = 0.7, or 1.0;
        /// The bits that say whether another item of a count follows. They keep counts a little shorter.
        item: f64 = 0.5, or 0.0;
        /// The bits for the class rate at each value of a count, which a climb fits as it goes.
        level: f64 = 2.0, or 0.0;
        /// The most items on one attribute. Several thresholds act as a weight; more would be a rule's job.
        alike_items: usize = 3, or 1 | 99;
        /// How steeply the price of an error rises as errors get fewer, on a small table. The plain code
        /// drops rules that hold up there.
        stretch_small: f64 = 2.1, or 1.45;
        /// The same on a large table, where the small one's would make lists a third longer for little.
        stretch_large: f64 = 1.45, or 2.1;
        /// The most that one error costs: about what the shortest rule does, so that no rule is for one row.
        dearest_error: f64 = 14.0, or 100.0;
        /// The bits for errors beyond which each counts for less, in inverse proportion. A rule must then
        /// mend a share of the errors, about 1 in 2,000, and not only a number of them. That keeps the rules
        /// of a huge table few, and the time to find them in proportion to its size.
        saturation: f64 = 65_536.0, or 1e15;
        /// The price of an error while covering. Early rules look poor beside the errors that later ones
        /// will mend, and the small rules at the end are better found by revision.
        covering_error: f64 = 3.0, or 2.0;
        /// The bits that rules for the commoner class must save. People ask about the rarer.
        commoner: f64 = 4.0, or 0.0;
        /// How many times its own bits a rule must tell about the class to be plainly no accident.
        signal: f64 = 1.2, or 0.0;
        /// The share of a selector's bits that growth holds against its information gain. It settles near
        /// ties in favour of plain selectors.
        toll: f32 = 0.3, or 0.0;
        /// The imagined examples of the m-estimate. So many favour general rules, which revision can narrow.
        m_estimate: f64 = 50.0, or 2.0;
        /// Their share of the positives, if that is more. It keeps the cover of a large table short and quick.
        m_share: f64 = 0.03, or 0.0;
        /// The share of the bits gained that counts in the last placing of a threshold. Well under 1, it
        /// lets a threshold give up an error or two for the middle of the region where the classes meet.
        trust: f64 = 0.4, or 1.0;
        /// The probability of the interval within which a threshold is rounded. A narrower one gives
        /// odder numbers and longer lists, and no more accuracy.
        likely: f64 = 0.8, or 0.1 | 0.6;
    }
}

constants! {
    /// The constants that bound the search. They count work and not seconds, so that every machine
    /// learns the same model.
    Budgets in budgets {
        /// The most rounds of construction. Few tables gain from more than two.
        rounds: usize = 4, or 1;
        /// The bits that a round must save for there to be another: about what a count costs.
        round_bits: f64 = 80.0, or 0.0;
        /// The share of the bits that it must save besides. After less, the next saves next to nothing.
        round_share: f64 = 0.02, or 0.0;
        /// The share by which an operator's suggestion may be longer than the rules, and still be revised.
        /// Its thresholds are rough, so it may yet win.
        suggestion: f64 = 0.05, or 0.0;
        /// About the most positions of one set that a scan counts. A larger set is sampled, which gives each
        /// share to within a third of a percent; whoever scans then checks the choice on every position.
        scan_rows: usize = 32_768;
        /// A table of over twice this many rows is covered on this many, and its rules revised on all.
        cover_rows: usize = 131_072;
        /// The most passes over a list. Further ones fit the training rows better, and new rows no better.
        passes: usize = 2, or 1;
        /// The most rules that may share an attribute for it to be worth trying to do without it.
        sharing_rules: usize = 6, or 0;
        /// The bits by which a freshly grown rule may fall short, and still be worth climbing from.
        near_miss: f64 = 10.0, or 0.0;
        /// How many attributes each of two scans puts on the shortlist for changing a rule.
        rule_shortlist: usize = 10, or 9999;
        /// How many attributes a growing rule keeps in view, on a table of over four times as many.
        focus: usize = 64;
        /// How many of the most used selectors each split the examples into two contexts. Without those,
        /// the lists of large tables are a fifth longer.
        gates: usize = 2, or 0;
        /// The most classes, and pairs of classes, that get a context, since each takes a search.
        classes: usize = 32;
        /// The positions of each side that a search for counts looks at. The rules then confirm on all.
        count_rows: usize = 1536;
        /// The most attributes that it looks at, so that its memory does not grow with a very wide table.
        count_attributes: usize = 256;
        /// How many of those most of its steps look at. The best next item is nearly always among them.
        count_shortlist: usize = 8, or 9998;
        /// How many items in a row may fail to pay. An item can be worth little until its partner comes.
        failed_items: usize = 2, or 1;
        /// The bits that a context must have to tell for a second start to end anywhere but where the first does.
        second_start: f64 = 500.0, or 1e15;
        /// The most conditions and rules that are taken out of one count. People seldom write more.
        guards: usize = 4, or 0;
        /// The share of the rarer side that the rules must still get wrong for parity to be looked for.
        parity_errors: f64 = 0.2, or 0.0;
        /// The most attributes that are paired in one context, since pairs grow with their square.
        paired: usize = 64;
        /// The bits that a part of the examples must have to tell, for pairs to be searched in it too.
        /// Rules seldom use what is found there, but a scorecard does.
        paired_part: f64 = 600.0, or 1e15;
        /// The positions of each side on which pairs are screened: enough to rank them.
        pair_rows: usize = 512;
    }
}
