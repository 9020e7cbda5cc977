//! From counts to probabilities. Neither class weights nor a card's cut have a part in them.

use std::collections::HashMap;

use super::regression::{Observation, Regression, Ridge};
use super::statistics::Sums;
use crate::recent::hash;
use crate::{AttributeId, ClassId, Grade, Model, Odds, Record, Selector, Statistics, Test};

/// The imagined rows that draw a rule's rates toward those of all the rows that reach it. The rule
/// was chosen for doing well on its own rows, so their rates flatter it.
const PRIOR_ROWS: f64 = 3.0;
/// What each item of a score adds to its chi-squared by luck: 1 for its points, and about as much
/// again for having been chosen on the same rows. The slope is shrunk by that share.
const FLATTERY: f64 = 2.0;
/// The prior on a jump in a card's curve. It only keeps the jump of an exact concept finite.
const JUMP: Ridge = Ridge { weight: 3.0, tightness: 0.02 };
/// The most combinations of values and class that are kept for a rule. Its few slopes need no more.
const COMBINATIONS: usize = 20_000;

/// Grades that are fitted as one: each has the log odds here times one number, which is 0 or more.
#[derive(Clone, Debug)]
struct Slope {
    grades: Vec<Grade>,
    ridge: Ridge,
}

/// A model that is one rule, with one cut on a count or a score, for one of two classes. A score with
/// points may have a second rule, which breaks the tie just short of the cut.
#[derive(Clone, Copy, Debug)]
pub struct Card<'m> {
    /// The rule's one selector.
    pub cut: &'m Selector,
    /// The rule's class.
    pub class: ClassId,
    /// Whether the rule takes the high scores.
    pub rising: bool,
    /// Whether its items have points, and are not just counted.
    pub has_points: bool,
    /// The second rule: a looser cut on the same score, and the one condition that goes with it.
    pub tie: Option<[&'m Selector; 2]>,
}

impl Model {
    /// Its cut, if it is a scorecard or a checklist.
    pub fn card(&self) -> Option<Card<'_>> {
        let ([rule, rest @ ..], [_, _], []) =
            (self.rules(), &self.target.classes[..], self.class_scores())
        else {
            return None;
        };
        let [cut] = &rule.selectors[..] else { return None };
        let (rising, has_points) =
            (self.rises(cut)?, self.schema.domain(cut.attribute).size().is_none());
        let tie = match rest {
            [] => None,
            [second] if has_points && rising && second.class == rule.class => {
                let [looser, condition] = &second.selectors[..] else { return None };
                let is_next = looser.attribute == cut.attribute
                    && self.rises(looser)?
                    && looser.test.span().0.ceil() + 1.0 == cut.test.span().0.ceil();
                Some(
                    (is_next && !self.schema.is_score(condition.attribute))
                        .then_some([looser, condition])?,
                )
            }
            _ => return None,
        };
        Some(Card { cut, class: rule.class, rising, has_points, tie })
    }

    /// Whether a selector on a count or a score takes its high values, or its low ones. One that
    /// takes an interval or a parity does neither.
    fn rises(&self, selector: &Selector) -> Option<bool> {
        let (least, most) = self.schema.definition(selector.attribute)?.span()?;
        let ends = [least, most].map(|end| selector.admits(end.into()));
        match &selector.test {
            Test::Range { lower, upper } if lower.is_none() || upper.is_none() => {
                Some(lower.is_some())
            }
            Test::Range { .. } => (ends[0] != ends[1]).then_some(ends[1]),
            Test::In(_) | Test::NotIn(_) => {
                let admits = |value: i32| selector.admits(value.into());
                let changes = (least..most).filter(|&value| admits(value) != admits(value + 1));
                (changes.count() == 1).then_some(ends[1])
            }
            Test::Compare(..) => None,
        }
    }

    /// The class whose risk must go one way with some column, if there is one.
    fn directed(&self) -> Option<ClassId> {
        let class = self.rules().first().filter(|_| self.schema.is_directed())?.class;
        self.rules().iter().all(|rule| rule.class == class).then_some(class)
    }

    /// The slope of `scores`, each of which speaks for its class, or against it if not `rising`.
    fn slope(&self, scores: &[(ClassId, AttributeId)], rising: bool) -> Slope {
        let log_odds = if rising { 1.0 } else { -1.0 };
        let grade = |&(class, attribute)| Grade { attribute, class, log_odds, at_least: None };
        let items = scores.iter().filter_map(|&(_, id)| self.schema.definition(id)?.items());
        let squares = items.flatten().filter(|item| !item.term.is_start()).map(|item| {
            // Rows spread along a staircase, so it parts them less than its height does.
            f64::from(item.points).powi(2) * f64::from(item.term.most())
        });
        let squares: Vec<f64> = squares.collect();
        // The items' log odds have a variance of about 1/2 each, unless they show a greater one.
        let weight = FLATTERY * squares.len() as f64 + 1.0;
        let tightness = squares.iter().sum::<f64>().max(1.0) * 2.0 / weight;
        Slope { grades: scores.iter().map(grade).collect(), ridge: Ridge { weight, tightness } }
    }

    /// What grades the rows of the rule at `place`: its own counts, or for `otherwise` those of every
    /// rule and the scores of the classes.
    fn slopes(&self, place: usize) -> Vec<Slope> {
        let rules = self.rules().get(place..=place).unwrap_or(self.rules());
        let mut found = indexmap::IndexSet::new();
        for rule in rules {
            let uses = |s: &Selector| Some(((rule.class, s.attribute), self.rises(s)?));
            found.extend(rule.selectors.iter().filter_map(uses));
        }
        let of_classes = (place == self.rules().len() && !self.class_scores().is_empty())
            .then(|| self.slope(self.class_scores(), true));
        let of_rules = found.into_iter().map(|(score, rising)| self.slope(&[score], rising));
        of_rules.chain(of_classes).collect()
    }
}

/// The rows of one rule, by class and by the values that grade them.
#[derive(Debug, Default)]
pub(super) struct Sample {
    slopes: Vec<Slope>,
    /// For each grade of the slopes, the place of its attribute among [`Model::scores`].
    scores: Vec<usize>,
    /// The key is the value for each grade, and then the class.
    sums: HashMap<Vec<i32>, Sums>,
    /// How often the combinations have been halved, by a hash that no order of the rows changes.
    halvings: u32,
    key: Vec<i32>,
}

impl Sample {
    /// An empty sample for each rule, and one for `otherwise`.
    pub(super) fn each(model: &Model) -> Vec<Self> {
        let (scores, is_flat) =
            (model.scores(), model.card().is_some() || model.directed().is_some());
        let sample = |place| {
            let slopes = if is_flat { Vec::new() } else { model.slopes(place) };
            let grades = slopes.iter().flat_map(|slope| &slope.grades);
            let scores = grades.map(|g| scores.partition_point(|&id| id < g.attribute)).collect();
            Self { slopes, scores, ..Self::default() }
        };
        (0..=model.rules().len()).map(sample).collect()
    }

    pub(super) fn add(&mut self, values: &[i32], class: ClassId, sums: Sums) {
        if self.slopes.is_empty() {
            return;
        }
        self.key.clear();
        self.key.extend(self.scores.iter().map(|&score| values[score]));
        self.key.push(class.index() as i32);
        if !Self::keeps(&self.key, self.halvings) {
            return;
        }
        match self.sums.get_mut(&self.key) {
            Some(found) => *found += sums,
            None => _ = self.sums.insert(self.key.clone(), sums),
        }
        while self.sums.len() > COMBINATIONS {
            self.halvings += 1;
            self.sums.retain(|key, _| Self::keeps(key, self.halvings));
        }
    }

    /// The class has no say in this, so the rates at each combination of values stay as they are.
    fn keeps(key: &[i32], halvings: u32) -> bool {
        halvings == 0 || hash(&key[..key.len() - 1]).leading_zeros() >= halvings
    }

    /// Its rows, weighted so that they add up to their effective number.
    fn observations(self) -> Vec<Observation> {
        let mut sums: Vec<_> = self.sums.into_iter().map(|(k, s)| (k, s.settled())).collect();
        sums.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut all = Sums::default();
        sums.iter().for_each(|&(_, sums)| all += sums);
        let observation = |(mut key, sums): (Vec<i32>, Sums)| Observation {
            class: key.pop().unwrap_or(0) as usize,
            features: key.into_iter().map(f64::from).collect(),
            weight: sums.weight * all.effective() / all.weight,
        };
        sums.into_iter().map(observation).collect()
    }
}

/// The odds of each rule and then of `otherwise`. A rule with an empty sample is not graded.
pub(super) fn odds(model: &Model, statistics: &Statistics, samples: Vec<Sample>) -> Vec<Odds> {
    if let Some(card) = model.card() {
        return vec![card_odds(model, card, statistics); model.places()];
    }
    let (of_rules, rest) = statistics.rules.split_at(model.rules().len());
    let classes = model.target.classes.len();
    let otherwise = Record::sum(classes, rest.iter().map(|place| &place.decided));
    let records = of_rules.iter().map(|rule| &rule.decided).chain([&otherwise]);
    let mut reaching = Record::sum(classes, []);
    let mut odds = Vec::new();
    for (record, sample) in Vec::from_iter(records.zip(samples)).into_iter().rev() {
        reaching = Record::sum(classes, [&reaching, record]);
        // The rows of `otherwise` are those that all the rules left, so all rows are its parent.
        let parent = match odds.is_empty() {
            true => Record::sum(classes, statistics.rules.iter().map(|place| &place.decided)),
            false => reaching.clone(),
        };
        let prior = imagined(record, &parent);
        let slopes = sample.slopes.clone();
        odds.push(fit(record, &prior, &slopes, sample.observations()).0);
    }
    odds.reverse();
    if let Some(class) = model.directed() {
        let rows = of_rules.iter().map(|rule| &rule.decided).chain([&otherwise]);
        pool(&mut odds, class, rows.map(|record| record.effective + PRIOR_ROWS));
    }
    odds
}

/// The imagined rows of each class for a rule. They take at most half of the lead of its commonest
/// class, so that this stays the likeliest.
fn imagined(record: &Record, parent: &Record) -> Vec<f64> {
    let classes: Vec<(f64, f64)> = record.evidence().zip(smoothed(parent)).collect();
    let top = classes.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let rivals = classes.iter().filter(|class| class.0 < top.0 && class.1 > top.1);
    let rows =
        rivals.map(|class| (top.0 - class.0) / (class.1 - top.1) / 2.0).fold(PRIOR_ROWS, f64::min);
    classes.iter().map(|class| rows * class.1).collect()
}

/// Pools neighbouring rules until the risk of `class` never rises down the list. More risk in a column
/// can only bring a row under an earlier rule, so its probability then cannot fall.
fn pool(odds: &mut [Odds], class: ClassId, rows: impl Iterator<Item = f64>) {
    // For each pool, its first rule and the rows of each class.
    let mut pools: Vec<(usize, Vec<f64>)> = Vec::new();
    let risk = |rows: &[f64]| rows[class.index()] / rows.iter().sum::<f64>();
    for (mut first, (odds, rows)) in odds.iter().zip(rows).enumerate() {
        let mut classes: Vec<f64> = odds.probabilities(|_| 0.0).iter().map(|p| p * rows).collect();
        while let Some(earlier) = pools.pop_if(|earlier| risk(&earlier.1) < risk(&classes)) {
            first = earlier.0;
            classes.iter_mut().zip(earlier.1).for_each(|(sum, rows)| *sum += rows);
        }
        pools.push((first, classes));
    }
    let mut end = odds.len();
    for (first, classes) in pools.into_iter().rev() {
        let start = classes.into_iter().map(f64::ln).collect();
        odds[first..std::mem::replace(&mut end, first)]
            .fill(rounded(Odds { start, grades: Vec::new() }));
    }
}

/// The share of each class, with one imagined row spread evenly to keep them off 0.
pub(super) fn smoothed(record: &Record) -> impl Iterator<Item = f64> {
    let even = 1.0 / record.classes.len() as f64;
    record.evidence().map(move |rows| (rows + even) / (record.effective + 1.0))
}

/// One logistic curve of the score. It has a jump where the rows leave no doubt of one, as those of a
/// crisp "M of N" concept do.
fn card_odds(model: &Model, card: Card<'_>, statistics: &Statistics) -> Odds {
    let (attribute, class) = (card.cut.attribute, card.class);
    let levels: Vec<_> = statistics.levels(attribute).collect();
    let all = Record::sum(2, levels.iter().map(|level| level.1));
    let scale = all.effective / all.classes.iter().sum::<f64>();
    let prior: Vec<f64> = smoothed(&all).collect();
    let curve = |slopes: &[Slope]| {
        let mut observations = Vec::new();
        for &(value, record) in &levels {
            for (class, &weight) in record.classes.iter().enumerate().filter(|(_, w)| **w > 0.0) {
                let features = vec![f64::from(value); slopes.len()];
                observations.push(Observation { features, class, weight: weight * scale });
            }
        }
        fit(&all, &prior, slopes, observations)
    };
    let line = model.slope(&[(class, attribute)], card.rising);
    let (smooth, loss) = curve(std::slice::from_ref(&line));
    let Some(at_least) = sharpest(&levels, &all) else { return smooth };
    let jump = Grade { at_least: Some(at_least), ..line.grades[0] };
    let flattery = line.ridge.weight;
    let (jumping, less) = curve(&[line, Slope { grades: vec![jump], ridge: JUMP }]);
    // The nats that it takes to say where the jump is and how high, and that the items may owe to luck.
    let price = (levels.len() as f64).ln() + all.effective.ln_1p() / 2.0 + flattery;
    if less + price < loss { jumping } else { smooth }
}

/// The value that best parts the two classes into the rows below it and the rest.
fn sharpest(levels: &[(i32, &Record)], all: &Record) -> Option<i32> {
    let part =
        |rows: f64, other: f64| if rows > 0.0 { -rows * (other / rows).ln_1p() } else { 0.0 };
    let likelihood = |a: f64, b: f64| part(a, b.max(0.0)) + part(b, a.max(0.0));
    let (mut a, mut b) = (0.0, 0.0);
    let splits = levels.windows(2).map(|pair| {
        (a, b) = (a + pair[0].1.classes[0], b + pair[0].1.classes[1]);
        (likelihood(a, b) + likelihood(all.classes[0] - a, all.classes[1] - b), pair[1].0)
    });
    splits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value)| value)
}

/// The odds for the rows of `record`, and their loss. `prior` has the imagined rows of each class, and
/// an observation has a value for each grade of the `slopes`.
fn fit(
    record: &Record,
    prior: &[f64],
    slopes: &[Slope],
    mut observations: Vec<Observation>,
) -> (Odds, f64) {
    let rows: Vec<f64> = record.evidence().zip(prior).map(|(rows, prior)| rows + prior).collect();
    let mut odds = Odds { start: rows.iter().map(|rows| rows.ln()).collect(), grades: Vec::new() };
    if observations.is_empty() {
        return (rounded(odds), 0.0);
    }
    // The classes that have no grade keep their proportions, so they are fitted as one.
    let grades = || (0..).zip(slopes).flat_map(|(n, s)| s.grades.iter().map(move |g| (g, n)));
    let mut graded = vec![None; rows.len()];
    grades().for_each(|(grade, _)| graded[grade.class.index()] = Some(grade.class));
    let mut groups = indexmap::IndexSet::new();
    let group: Vec<usize> = graded.into_iter().map(|class| groups.insert_full(class).0).collect();

    let total: f64 = observations.iter().map(|rows| rows.weight).sum();
    let mut means = vec![0.0; grades().count()];
    for rows in &mut observations {
        rows.class = group[rows.class];
        for ((x, mean), (grade, _)) in rows.features.iter_mut().zip(&mut means).zip(grades()) {
            *x = grade.log_odds * grade.times(*x);
            *mean += *x * rows.weight / total;
        }
    }
    for rows in &mut observations {
        rows.features.iter_mut().zip(&means).for_each(|(x, mean)| *x -= mean);
    }
    let (mut group_rows, mut imagined) = (vec![0.0; groups.len()], vec![0.0; groups.len()]);
    for (class, &group) in group.iter().enumerate() {
        group_rows[group] += rows[class];
        imagined[group] += prior[class];
    }
    let average = |(class, weight)| Observation { features: vec![0.0; means.len()], class, weight };
    observations.extend(imagined.into_iter().enumerate().map(average));
    let regression = Regression {
        classes: groups.len(),
        features: grades().map(|(grade, slope)| (group[grade.class.index()], slope)).collect(),
        ridges: slopes.iter().map(|slope| slope.ridge).collect(),
        observations,
    };
    let fit = regression.fit();
    for (start, &group) in odds.start.iter_mut().zip(&group) {
        *start += fit.intercepts[group] - group_rows[group].ln();
    }
    for ((grade, slope), mean) in grades().zip(means) {
        odds.start[grade.class.index()] -= fit.slopes[slope] * mean;
        odds.grades.push(Grade { log_odds: grade.log_odds * fit.slopes[slope], ..*grade });
    }
    (rounded(odds), fit.loss)
}

/// Odds in few digits, so that the last bits of a logarithm never show in a saved model.
fn rounded(mut odds: Odds) -> Odds {
    let most = odds.start.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    odds.start.iter_mut().for_each(|start| *start = ((*start - most) * 1e4).round() / 1e4 + 0.0);
    odds.grades.retain(|grade| grade.log_odds.abs() > 1e-9);
    for grade in &mut odds.grades {
        grade.log_odds = format!("{:.5e}", grade.log_odds).parse().unwrap_or(grade.log_odds);
    }
    odds
}
