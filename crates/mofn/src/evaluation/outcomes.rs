//! What one model, or the model of each fold, made of some rows, and the metrics of that.

use std::collections::BTreeMap;

use mofn_core::{Counts, Error, Examples, Model, Sums, Target};
use rayon::prelude::*;

use super::clusters::{Cell, Clusters};
use super::detection::share;
use super::ranking::{Level, Ranking, average_precision, roc};
use super::{Calibration, ClassMetrics, Detection, Focus, Metrics, Part, Threshold};
use super::{log_loss, logistic, logit, mean, ratio};

/// Two classes are about as common if the rarer has at least this share of the rows.
const EVEN: f64 = 0.4;
/// With many classes, calibration takes log odds to this grain, which is finer than any printed digit.
const GRAIN: f64 = 1.0 / 1024.0;

/// Groups of rows, each with its class and with what was predicted for it.
pub(crate) struct Outcomes<'t> {
    target: &'t Target,
    groups: Vec<Outcome>,
    /// The probability of each class, for one group after another; empty if the model has none.
    probabilities: Vec<f64>,
    clusters: Clusters,
    models: usize,
    /// The class of the first model's first rule.
    concept: Option<usize>,
    /// If the one model is a card: the class that high scores speak for.
    card: Option<usize>,
    /// Whether a card flags only some of the rows at one score, so that no cut is its own.
    has_tie: bool,
}

struct Outcome {
    model: usize,
    part: u32,
    actual: usize,
    predicted: usize,
    /// The score, if its model is a card.
    score: i32,
    sums: Sums,
}

impl<'t> Outcomes<'t> {
    pub(crate) fn new(target: &'t Target) -> Self {
        let (groups, probabilities, clusters) = Default::default();
        Self {
            target,
            groups,
            probabilities,
            clusters,
            models: 0,
            concept: None,
            card: None,
            has_tie: false,
        }
    }

    /// Adds the `counts` of `model`, with their weights times `scale`. Any class that they have and
    /// it lacks comes after its own, in the order of the target.
    pub(crate) fn add(&mut self, model: &Model, counts: &Counts, scale: f64) -> Result<(), Error> {
        let wider = model.clone().with_classes(&self.target.classes)?;
        let labels = wider.target().classes.iter();
        let classes = labels.map(|label| Ok(self.target.class(label)?.index()));
        let classes: Vec<usize> = classes.collect::<Result<_, Error>>()?;
        let (scores, card) = (model.scores(), model.card());
        let column = |id| scores.partition_point(|&score| score < id);
        for (part, group) in counts.groups() {
            let (weight, squares) = (group.weight * scale, group.squares * scale * scale);
            self.groups.push(Outcome {
                model: self.models,
                part,
                actual: classes[group.class.index()],
                predicted: classes[model.class_at(group.place).index()],
                score: card.map_or(0, |card| group.values[column(card.cut.attribute)]),
                sums: Sums { rows: group.rows, weight, squares },
            });
            let Some(odds) = model.odds(group.place) else { continue };
            let start = self.probabilities.len();
            self.probabilities.resize(start + self.target.classes.len(), 0.0);
            let given = odds.probabilities(|id| group.values[column(id)].into());
            (classes.iter().zip(given))
                .for_each(|(class, p)| self.probabilities[start + class] = p);
        }
        let first = model.rules().first().map(|rule| classes[rule.class.index()]);
        self.concept = self.concept.or(first);
        self.card = (card.filter(|_| self.models == 0))
            .map(|card| classes[card.class.index() ^ usize::from(!card.rising)]);
        self.has_tie = card.is_some_and(|card| card.tie.is_some());
        self.models += 1;
        Ok(())
    }

    /// Notes that `examples`, whose counts were added with this `scale`, come in groups. `place`
    /// gives a row's part and its group.
    pub(crate) fn cluster(
        &mut self,
        model: &Model,
        examples: &Examples,
        scale: f64,
        place: impl Fn(usize) -> (u32, u32),
    ) -> Result<(), Error> {
        let known = |target: &Target| -> Result<Vec<usize>, Error> {
            target.classes.iter().map(|label| Ok(self.target.class(label)?.index())).collect()
        };
        let (given, own) = (known(examples.target())?, known(model.target())?);
        for (row, predicted) in model.predict(examples.table())?.into_iter().enumerate() {
            let ((part, group), weight) = (place(row), examples.weight(row) * scale);
            let (actual, predicted) = (given[examples.class(row).index()], own[predicted.index()]);
            let (rows, squares) =
                (examples.frequency(row), weight * examples.relative_weight(row) * scale);
            self.clusters
                .add(Cell { part, group, actual, predicted }, Sums { rows, weight, squares });
        }
        Ok(())
    }

    /// Makes `groups` this many times less evidence.
    fn discount(&mut self, groups: &[usize], factor: f64) {
        groups.iter().for_each(|&group| self.groups[group].sums.squares *= factor);
    }

    /// The figures for all the rows, and for each part of them if `focus` asks.
    pub(crate) fn metrics(mut self, focus: Focus<'_>) -> Result<Metrics, Error> {
        let given = focus.positive.map(|label| self.target.class(label)).transpose()?;
        let positive = (self.target.classes.len() == 2)
            .then(|| given.map_or_else(|| self.sought(), |class| class.index()));
        let mut all = Vec::from_iter(0..self.groups.len());
        let classes = self.target.classes.len();
        let overall = self.clusters.design_effect(None, classes);
        self.discount(&all, overall);
        let mut metrics = self.metrics_of(&all, positive);
        if let Some((names, _)) = focus.by {
            all.sort_by_key(|&group| self.groups[group].part);
            let parts = all.chunk_by(|&a, &b| self.groups[a].part == self.groups[b].part);
            for groups in Vec::from_iter(parts) {
                let part = self.groups[groups[0]].part;
                self.discount(groups, self.clusters.design_effect(Some(part), classes) / overall);
                let value = names[part as usize].clone();
                metrics.by.push(Part { value, metrics: self.metrics_of(groups, positive) });
            }
        }
        Ok(metrics)
    }

    /// Which of two classes is looked for: the rarer or, where they are about even, the rules' own.
    fn sought(&self) -> usize {
        let mut weights = [0.0; 2];
        self.groups.iter().for_each(|group| weights[group.actual] += group.sums.weight);
        let rarer = usize::from(weights[1] <= weights[0]);
        let is_even = weights[rarer] >= EVEN * (weights[0] + weights[1]);
        self.card.or(self.concept).filter(|_| is_even && self.models == 1).unwrap_or(rarer)
    }

    fn probabilities(&self, group: usize) -> Option<&[f64]> {
        let classes = self.target.classes.len();
        self.probabilities.get(group * classes..(group + 1) * classes)
    }

    /// `groups` ranked by what speaks for `class`: its probability, or else a card's score.
    fn ranking(&self, groups: &[usize], class: usize) -> Option<Ranking> {
        let level = |&group: &usize| {
            let Outcome { model, actual, predicted, score, sums, .. } = self.groups[group];
            let risk = self.probabilities(group).map(|all| all[class]);
            let points = self.card.map(|high| (score, high == class));
            (risk.is_some() || points.is_some()).then(|| {
                let level = Level::new(risk, points, actual == class, sums);
                (model, Level { flagged: predicted == class, ..level })
            })
        };
        groups.iter().map(level).collect::<Option<_>>().map(Ranking::new)
    }

    /// A ranking with the same AUC, average precision and ROC curve, in which the rows that lie between
    /// two cases are one level. With many classes, whose rows seldom tie, that leaves far less to sort.
    fn coarse_ranking(&self, groups: &[usize], class: usize) -> Option<Ranking> {
        let risk = |group: usize| Some(self.probabilities(group)?[class]);
        let cases = groups.iter().filter(|&&group| self.groups[group].actual == class);
        let mut bounds: Vec<f64> = cases.map(|&group| risk(group)).collect::<Option<_>>()?;
        bounds.sort_unstable_by(f64::total_cmp);
        bounds.dedup();
        let (mut levels, mut slots) = (Vec::<(usize, Level)>::new(), vec![0; 2 * bounds.len() + 1]);
        for &group in groups {
            let (Outcome { model, actual, sums, .. }, risk) = (&self.groups[group], risk(group)?);
            let below = bounds.partition_point(|&bound| bound < risk);
            let slot = &mut slots[2 * below + usize::from(bounds.get(below) == Some(&risk))];
            let level = Level::new(Some(risk), None, *actual == class, *sums);
            // A slot holds one more than the place of its level, and 0 for none.
            match levels[..*slot].last_mut().filter(|known| known.0 == *model) {
                Some((_, known)) => known.join(&level),
                None => {
                    levels.push((*model, level));
                    *slot = levels.len();
                }
            }
        }
        Some(Ranking::new(levels))
    }

    fn metrics_of(&self, groups: &[usize], positive: Option<usize>) -> Metrics {
        let size = self.target.classes.len();
        let mut confusion = vec![vec![Sums::default(); size]; size];
        for &Outcome { actual, predicted, sums, .. } in groups.iter().map(|&g| &self.groups[g]) {
            confusion[actual][predicted] += sums;
        }
        let others = |class: usize| (0..size).filter(move |&other| other != class);
        let found = |class: usize| confusion[class][class];
        let missed = |class| others(class).map(|other| confusion[class][other]).sum::<Sums>();
        let false_alarms = |class| others(class).map(|other| confusion[other][class]).sum::<Sums>();
        let of_class = |(class, label): (usize, &String)| {
            let ranking = match positive {
                Some(_) => self.ranking(groups, class),
                None => self.coarse_ranking(groups, class),
            };
            let (precision, precision_interval) = share(found(class), false_alarms(class));
            let (recall, recall_interval) = share(found(class), missed(class));
            let auc = ranking.as_ref().and_then(Ranking::auc);
            let levels = ranking.map(Ranking::pooled).unwrap_or_default();
            ClassMetrics {
                class: label.clone(),
                rows: confusion[class].iter().map(|sums| sums.weight).sum(),
                precision,
                precision_interval,
                recall,
                recall_interval,
                auc: auc.map(|(auc, _)| auc),
                auc_interval: auc.map(|(_, interval)| interval),
                average_precision: average_precision(&levels),
                roc: roc(&levels),
            }
        };
        let classes: Vec<_> = self.target.classes.par_iter().enumerate().map(of_class).collect();
        let [right, wrong]: [Sums; 2] = [(0..size).map(found).sum(), (0..size).map(missed).sum()];
        let (all, (accuracy, accuracy_interval)) = (right + wrong, share(right, wrong));
        let majority = classes.iter().min_by(|a, b| b.rows.total_cmp(&a.rows));
        let mean_loss = |loss: &dyn Fn(&[f64], usize) -> f64| {
            let of_group = |&group: &usize| {
                let Outcome { actual, sums, .. } = self.groups[group];
                Some(sums.weight * loss(self.probabilities(group)?, actual))
            };
            ratio(groups.iter().map(of_group).sum::<Option<f64>>()?, all.weight)
        };
        let squares = |all: &[f64], actual| {
            let errors = all.iter().enumerate().map(|(c, p)| (p - f64::from(c == actual)).powi(2));
            errors.sum::<f64>() / if size == 2 { 2.0 } else { 1.0 }
        };
        let levels = match positive {
            Some(class) => self.ranking(groups, class).map(Ranking::pooled),
            None => self.confidence(groups),
        };
        let levels = levels.unwrap_or_default();
        let shares = classes.iter().map(|class| class.rows / all.weight);
        Metrics {
            rows: all.rows,
            effective_rows: all.effective(),
            accuracy: accuracy.unwrap_or(0.0),
            accuracy_interval,
            baseline: majority.map_or(0.0, |class| class.rows / all.weight),
            majority: majority.map(|class| class.class.clone()).unwrap_or_default(),
            balanced_accuracy: mean(classes.iter().filter_map(|class| class.recall)).unwrap_or(0.0),
            auc: match positive {
                Some(class) => classes[class].auc,
                None => mean(classes.iter().filter_map(|class| class.auc)),
            },
            auc_interval: positive.and_then(|class| classes[class].auc_interval),
            average_precision: match positive {
                Some(class) => classes[class].average_precision,
                None => mean(classes.iter().filter_map(|class| class.average_precision)),
            },
            log_loss: mean_loss(&|all, actual| log_loss(all[actual])),
            baseline_log_loss: shares.map(|share| share * log_loss(share)).sum::<f64>() + 0.0,
            brier: mean_loss(&squares),
            positive: positive.map(|class| self.target.classes[class].clone()),
            detection: positive.map(|class| {
                Detection::new([found(class), missed(class)], [missed(1 - class), found(1 - class)])
            }),
            cuts: positive.map_or_else(Vec::new, |_| {
                Threshold::among(&levels, self.models == 1 && !self.has_tie)
            }),
            calibration: Calibration::new(&levels),
            confusion: confusion.iter().map(|row| row.iter().map(|s| s.weight).collect()).collect(),
            classes,
            by: Vec::new(),
            contributions: Vec::new(),
            levels: if positive.is_some() { levels } else { Vec::new() },
        }
    }

    /// `groups` by the probability of their predicted class, where a case is a right prediction.
    fn confidence(&self, groups: &[usize]) -> Option<Vec<Level>> {
        let mut levels = BTreeMap::<i64, Level>::new();
        for &group in groups {
            let Outcome { actual, predicted, sums, .. } = self.groups[group];
            let steps = (logit(self.probabilities(group)?[predicted]) / GRAIN).round();
            let level = Level::new(Some(logistic(steps * GRAIN)), None, actual == predicted, sums);
            levels.entry(steps as i64).and_modify(|known| known.join(&level)).or_insert(level);
        }
        Some(levels.into_values().rev().collect())
    }
}
