//! The constants of the search for scores.

use super::Knob;

constants! {
    /// The constants that say which scorecards are preferred, and how hard they are searched for.
    /// A price is the log likelihood, in nats, that something must gain.
    Scoring in scoring {
        /// The weight of the nats for naming a column, which are the log of the columns for each
        /// one in use. Below 1, since most columns of a real table matter a little.
        naming: f64 = 0.7, or 0.4 | 1.0;
        /// The weight of what the prior on attributes adds to that, or saves.
        relevance: f64 = 0.65, or 0.0;
        /// The weight of the nats that pick a threshold. Neighbouring ones are nearly the same choice.
        threshold: f64 = 0.55, or 0.0 | 1.0;
        /// The weight of those three in a card that is to fill a given size, where the limit and not the
        /// price keeps luck out.
        filling: f64 = 0.55, or 1.0;
        /// The examples of one class among many at which naming a column for it costs a quarter less. A
        /// class of a few examples could otherwise pay for no item.
        small_class: f64 = 6.0, or 0.0;
        /// The price of an item of a two-class card for each other that is on its column alone. Many make
        /// a jagged curve.
        crowding: f64 = 0.6, or 0.0;
        /// The price of `or missing`.
        missing: f64 = 2.0, or 0.0;
        /// The price of each end of a staircase that lies inside its column's range.
        bend: f64 = 0.4, or 0.0 | 1.5;
        /// The price of each condition of a definition that an item uses.
        defined: f64 = 5.0, or 2.0 | 10.0;
        /// The price, for each example, of making the card longer by a factor of `e`. It keeps the card
        /// of a large table readable.
        reading: f64 = 0.004, or 0.0 | 0.008;
        /// The log loss for each example below which the price falls in proportion. A rare outcome
        /// leaves little to explain.
        rare: f64 = 0.4, or 0.001;
        /// The price of reading a staircase in place of a threshold.
        staircase: f64 = 0.7, or 0.0 | 1.5;
        /// The price of keeping a staircase's own steps, where a straight line would do about as well.
        stepped: f64 = 4.0, or 1e9;
        /// The share of the log loss that it must save for an item to have more than 9 points.
        many_points: f64 = 0.005, or 1.0;
        /// The precision of the prior on an item's log odds, before the items themselves adjust it.
        ridge: f64 = 3.0, or 1.0;
        /// The least that they adjust it to.
        least_ridge: f64 = 0.1, or 0.5;
        /// The price, for each item of one score, of making the points finer by a factor of `e`.
        fineness: f64 = 0.4, or 0.1 | 1.0;
        /// What each condition of a card adds to its log loss, when it is compared with rules.
        card_condition: f64 = 1.6, or 0.8 | 3.0;
        /// The same for the rules, whose rates flatter them more since nothing shrinks them.
        rule_condition: f64 = 3.3, or 2.0 | 6.0;
        /// The errors that a condition must mend to be beyond doubt.
        sure_errors: f64 = 10.0, or 4.0 | 20.0;
        /// The share of the log loss below which rules leave too little for a card to be tried.
        negligible: f64 = 0.03, or 0.0;
        /// The share of the log loss below which rules say most of what there is to say.
        telling: f64 = 0.5, or 0.0 | 0.7;
        /// The precision from which rules for a rare class do, whatever loss they leave.
        precise: f64 = 0.88, or 1.0;
        /// The share of the log loss below which a card may stand for a crisp concept: about what a
        /// fifth of wrong labels would leave.
        crisp: f64 = 0.7, or 0.0 | 1.0;
        /// The most conditions with which it may, or three times as many if it leaves less than `telling`.
        crisp_size: usize = 48, or 9999;
        /// The share of the log loss that a pass over the classes must save for there to be another.
        progress: f64 = 0.002, or 0.0 | 0.006;
        /// The most selectors in an item.
        longest: usize = 4, or 1 | 2;
        /// The first passes, in which each item looks at one column. Effects that simply add up are
        /// then written so, and not as patches on a conjunction or a difference.
        additive_passes: usize = 2, or 0;
        /// The most passes over the classes after those.
        passes: usize = 24, or 4;
        /// The most new items of each kind that are weighed exactly in one pass.
        shortlist: usize = 10, or 4 | 20;
        /// The most examples that a card is fitted to. Its risks are counted on all of them.
        rows: usize = 65_536, or 16_384;
    }
}
