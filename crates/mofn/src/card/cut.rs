//! Placing a card's cut. The card and its probabilities are the same wherever that is.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use mofn_core::{
    AttributeId, ClassId, Definition, Error, Evaluator, Item, Model, Record, Rule, RuleList,
    Schema, Selector, Term, Test,
};
use mofn_score::Card;
use mofn_space::Space;

use super::outlook::Outlook;
use super::tie::Broken;
use crate::goal::{Confusion, Demand, Measure};
use crate::job::Job;

/// Where the cut goes when nothing is demanded of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preference {
    /// Where the class becomes the likelier, under the class weights.
    Likelier,
    /// The same, but the card is no one else's. So a second rule may break the tie at one score and,
    /// unless a card was `insisted` on, a single item may stand as a rule.
    Learned { insisted: bool },
    /// At the greatest sensitivity plus specificity, unless there are class weights.
    Youden,
}

/// A card whose items speak of `schema`.
pub(super) struct Scores<'a> {
    pub schema: Schema,
    pub items: Vec<Vec<Item>>,
    /// The same card, as it was found in `space`.
    pub card: &'a Card,
    pub space: &'a Space,
    pub name: String,
    pub job: &'a Job<'a>,
    pub preference: Preference,
}

/// The rows at one margin of a class's score.
#[derive(Clone, Copy, Default)]
struct Level {
    own: f64,
    others: f64,
    /// The weight that their risks give to the class.
    fitted: f64,
    rows: f64,
}

/// Flagging the rows from one margin up.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub margin: i32,
    pub outlook: Outlook,
    /// How many rows that is.
    rows: f64,
    /// The mean risk of those at the margin itself.
    pub risk: f64,
}

impl Scores<'_> {
    pub fn placed(&self) -> Result<Model, Error> {
        if self.items.len() > 1 { self.highest_wins() } else { self.one_cut() }
    }

    fn counted(&self, model: Model) -> Result<Model, Error> {
        model.with_class_weights(self.job.goal.weights.clone())?.recounted(self.job.examples)
    }

    fn weight(&self, class: ClassId) -> f64 {
        self.job.goal.weights[class.index()]
    }

    fn one_cut(&self) -> Result<Model, Error> {
        let preference = self.preference;
        let (space, goal, score) = (&self.job.start.space, self.job.goal, &self.card.scores[0]);
        let (class, definition) = (score.class, Definition::score(self.items[0].clone()));
        let rest = space.all() - space.class_rows(class);
        let other = space.target().ids().find(|&other| other != class).unwrap_or(class);
        let otherwise = space.majority(&rest, other);
        let (least, most) = definition.span().unwrap_or_default();
        let mut schema = self.schema.clone();
        let id = (!self.items[0].is_empty())
            .then(|| schema.define(&self.name, definition))
            .transpose()?;
        let at_least = |cut: i32| id.map(|id| Selector::new(id, Test::at_least(cut.into())));
        let listed = |schema: &Schema, rules: Vec<Vec<Selector>>, otherwise| {
            let rules = rules.into_iter().map(|selectors| Rule::new(selectors, class)).collect();
            let list = RuleList { rules, otherwise };
            self.counted(Model::new(schema.clone(), space.target().clone(), list)?)
        };
        let model = |cut: i32| {
            let otherwise = if id.is_none() && cut <= 0 { class } else { otherwise };
            listed(&schema, at_least(cut).into_iter().map(|cut| vec![cut]).collect(), otherwise)
        };
        let first = |flags: &dyn Fn(f64) -> bool| {
            (least..=most).find(|&value| flags(value.into())).unwrap_or(most + 1)
        };

        // The search's own curve mostly gives the cut, which then needs counting only once.
        let against = self.weight(otherwise) / self.weight(class);
        let guess = first(&|value| score.start + self.card.unit * value > against.ln());
        let guessed = model(guess)?;
        let mut cut = guessed.odds(0).map_or(guess, |odds| {
            first(&|value| {
                let risks = odds.probabilities(|_| value);
                risks[class.index()] > against * risks[otherwise.index()]
            })
        });
        let youden = preference == Preference::Youden && goal.is_plain() && id.is_some();
        if youden || !goal.demands.is_empty() || self.job.limits.min_rows > 0.0 {
            let cuts = self.cuts(&guessed, class, id, &[])?;
            let informedness = |cut: &Cut| {
                let confusion = cut.outlook.counted;
                confusion.measure(Measure::Recall) + confusion.reversed().measure(Measure::Recall)
            };
            let best = cuts.iter().max_by(|a, b| informedness(a).total_cmp(&informedness(b)));
            let usual = best.filter(|_| youden).map_or(cut, |best| best.margin);
            let [nearest, safe] = self.meeting(&cuts, &goal.demands, usual);
            cut = nearest;
            if matches!(preference, Preference::Learned { .. }) {
                // A sign is weighed in the space, which samples long tables and rounds weights.
                for Broken { schema, rules } in self.tie_breaks(&guessed, &cuts, safe, usual)? {
                    let broken = listed(&schema, rules, otherwise)?;
                    if goal.is_met_by(&broken) {
                        return Ok(broken);
                    }
                }
            }
        }
        match self.sole_rule(cut).filter(|_| preference == Preference::Learned { insisted: false })
        {
            Some(selectors) => listed(&self.schema, vec![selectors], otherwise),
            None if cut == guess => Ok(guessed),
            None => model(cut),
        }
    }

    /// The conditions that say what `cut` does, if the score has just one plain item.
    fn sole_rule(&self, cut: i32) -> Option<Vec<Selector>> {
        let [Item { points, term: Term::All(selectors), .. }] = &self.items[0][..] else {
            return None;
        };
        match (&selectors[..], *points >= cut, 0 >= cut) {
            ([_, ..], true, false) => Some(selectors.clone()),
            ([only], false, true) => {
                only.negated().filter(|s| self.schema.allows(s)).map(|s| vec![s])
            }
            _ => None,
        }
    }

    fn highest_wins(&self) -> Result<Model, Error> {
        let (classes, unit) = (self.card.scores.iter().map(|score| score.class), self.card.unit);
        let classes: Vec<ClassId> = classes.collect();
        // Whole starting points, with ties going to the greater fraction, decide as any would.
        let model = |starts: &[f64]| {
            let mut order: Vec<usize> = (0..starts.len()).collect();
            order.sort_by(|&a, &b| starts[b].rem_euclid(1.0).total_cmp(&starts[a].rem_euclid(1.0)));
            let of_class = |&place: &usize| {
                let start = Item::new(starts[place].floor() as i32, Term::All(Vec::new()));
                (classes[place], [start].into_iter().chain(self.items[place].clone()).collect())
            };
            let list = RuleList { rules: Vec::new(), otherwise: classes[0] };
            let blank =
                Model::new(self.schema.clone(), self.job.start.space.target().clone(), list)?;
            self.counted(blank.with_class_scores(order.iter().map(of_class).collect())?)
        };
        let guess: Vec<f64> = self.card.scores.iter().map(|score| score.start / unit).collect();
        let guessed = model(&guess)?;
        let odds = guessed.odds(0).and_then(|odds| Some((odds, odds.grades.first()?.log_odds)));
        let Some((odds, unit)) = odds.filter(|(_, unit)| *unit > unit.min(self.card.unit) / 10.0)
        else {
            return Ok(guessed);
        };
        let start = |(class, guess): (&ClassId, &f64)| {
            guess.floor() + (odds.start[class.index()] + self.weight(*class).ln()) / unit
        };
        let mut starts: Vec<f64> = classes.iter().zip(&guess).map(start).collect();
        // The commonest class, which comes last, starts with nothing.
        let base = starts[starts.len() - 1] - 0.5;
        starts.iter_mut().for_each(|start| *start -= base);
        let mut placed = model(&starts)?;
        for (place, &class) in classes.iter().enumerate() {
            let own = self.job.goal.demands.iter().filter(|demand| demand.class == class);
            let own: Vec<Demand> = own.copied().collect();
            if !own.is_empty() {
                let scores = placed.class_scores();
                let score = scores.iter().find(|score| score.0 == class).map(|score| score.1);
                let cuts = self.cuts(&placed, class, score, scores)?;
                starts[place] -= f64::from(self.meeting(&cuts, &own, 0)[0]);
                placed = model(&starts)?;
            }
        }
        Ok(placed)
    }

    /// Each cut on the margin of `score` over its `rivals`, from the one that flags no row down to
    /// the one that flags all.
    fn cuts(
        &self,
        model: &Model,
        class: ClassId,
        score: Option<AttributeId>,
        rivals: &[(ClassId, AttributeId)],
    ) -> Result<Vec<Cut>, Error> {
        let examples = self.job.examples;
        let own = examples.target().class(model.target().label(class)).ok();
        let blocks = Evaluator::new(model.schema(), examples.table())?.map_blocks(|block| {
            let (mut levels, mut risks) = (BTreeMap::<i32, Level>::new(), Vec::new());
            for (offset, row) in block.rows().enumerate() {
                let value = |id: AttributeId| block.cells(id)[offset] as i32;
                // An earlier class wins a tie.
                let others = rivals.iter().filter(|rival| rival.0 != class);
                let bar = others.map(|&(_, id)| value(id) + i32::from(Some(id) < score)).max();
                let level = levels.entry(score.map_or(0, value) - bar.unwrap_or(0)).or_default();
                let side = if Some(examples.class(row)) == own {
                    &mut level.own
                } else {
                    &mut level.others
                };
                *side += examples.weight(row);
                level.rows += examples.frequency(row);
                if let Some(odds) = model.odds(0) {
                    odds.write_probabilities(|id| value(id).into(), &mut risks);
                    level.fitted += examples.weight(row) * risks[class.index()];
                }
            }
            levels
        });
        let mut levels = BTreeMap::<i32, Level>::new();
        let [mut counted, mut fitted] = [Confusion::default(); 2];
        for (margin, part) in blocks.into_iter().flatten() {
            let level = levels.entry(margin).or_default();
            *level = Level {
                own: level.own + part.own,
                others: level.others + part.others,
                fitted: level.fitted + part.fitted,
                rows: level.rows + part.rows,
            };
            counted.missed += part.own;
            counted.cleared += part.others;
            fitted.missed += part.fitted;
            fitted.cleared += part.own + part.others - part.fitted;
        }
        let places = model.statistics().into_iter().flat_map(|statistics| &statistics.rules);
        let worth = match self.preference {
            // Someone's own card was not chosen on these rows.
            Preference::Likelier => f64::INFINITY,
            _ => Record::sum(0, places.map(|place| &place.decided)).effective / examples.total(),
        };
        let margin = levels.last_key_value().map_or(0, |(&margin, _)| margin + 1);
        let outlook = Outlook { class, counted, fitted, worth };
        let mut cuts = vec![Cut { margin, outlook, rows: 0.0, risk: 0.0 }];
        for (margin, Level { own, others, fitted, rows }) in levels.into_iter().rev() {
            let (above, risk) =
                (cuts[cuts.len() - 1], fitted / (own + others).max(f64::MIN_POSITIVE));
            let outlook = above.outlook.flagging([own, others], risk);
            cuts.push(Cut { margin, outlook, rows: above.rows + rows, risk });
        }
        Ok(cuts)
    }

    /// Two cuts that meet `demands`, or come nearest: the one at which new rows are expected to be
    /// closest to them, and the first at which they are expected to meet them.
    ///
    /// A bound on precision or on the share flagged is used to the full; otherwise the cut is the
    /// nearest to `usual`, which makes the fewest errors.
    fn meeting(&self, cuts: &[Cut], demands: &[Demand], usual: i32) -> [i32; 2] {
        let bound = demands.iter().find(|demand| demand.measure != Measure::Recall);
        let least_rows = if self.items.len() == 1 { self.job.limits.min_rows } else { 0.0 };
        let rank = |&Cut { margin, outlook, rows, .. }: &Cut| {
            let unmet = demands.iter().filter(|demand| !outlook.meets(demand));
            let shortfall =
                unmet.map(|d| (outlook.seen(d).measure(d.measure) - d.share).abs().min(1.0));
            let distance =
                bound.map_or(f64::from((margin - usual).abs()), |d| -outlook.seen(d).flagged());
            (rows < least_rows, shortfall.sum::<f64>(), distance)
        };
        // The usual cut may lie between two margins that rows have, or above them all.
        let like_usual = cuts.iter().rfind(|cut| cut.margin >= usual).or(cuts.first());
        let usual = like_usual.map(|&cut| Cut { margin: usual, ..cut });
        let mut ranked = Vec::from_iter(usual.iter().chain(cuts));
        ranked.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
        let Some(&best) = ranked.first() else { return [0; 2] };

        // Doubt about new rows may move the cut, but never to flagging every row or none.
        let doubted = Vec::from_iter(demands.iter().filter(|demand| !best.outlook.keeps(demand)));
        let is_open = |cut: &&Cut| {
            let parts = 0.0 < cut.rows && cut.rows < cuts[cuts.len() - 1].rows;
            parts && cut.rows >= least_rows && demands.iter().all(|d| cut.outlook.meets(d))
        };
        let open = Vec::from_iter(ranked.into_iter().filter(is_open));
        let safe = open.iter().position(|cut| doubted.iter().all(|d| cut.outlook.keeps(d)));
        // Single precision hides what the order of the rows does to a sum of risks.
        let gap = |cut: &Cut| {
            doubted.iter().map(|d| (cut.outlook.expected(d) - d.share).abs()).sum::<f64>() as f32
        };
        let passed = open.iter().take(safe.map_or(open.len(), |safe| safe + 1));
        let nearest = passed.fold(best, |near, &cut| if gap(cut) < gap(near) { cut } else { near });
        let safe = safe.filter(|_| !doubted.is_empty()).map_or(nearest, |safe| open[safe]);
        [nearest.margin, safe.margin]
    }
}
