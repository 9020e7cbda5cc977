//! What one model, or the model of each fold, made of some rows, and the metrics of that.

use mofn_core::{AttributeId, ClassId, Counts, Error, Examples, Model, Sums, Target};
use rayon::prelude::*;

use super::batch::{self, Batch, Outcome};
use super::clusters::{Cell, Clusters};
use super::detection::share;
use super::ranking::{Bands, Level, Ranking, auc};
use super::{Calibration, ClassMetrics, Detection, Focus, Metrics, Part, Threshold};
use super::{log_loss, mean, ratio};
use crate::sought::sought;

/// Groups of rows, each with its class and with what was predicted for it.
pub(crate) struct Outcomes<'t> {
    target: &'t Target,
    batches: Vec<Batch>,
    clusters: Clusters,
    models: usize,
    /// For each model that has rules, the class of the first, and whether it is a scorecard's cut.
    concepts: Vec<(ClassId, bool)>,
    /// If the one model is a card: the class that high scores speak for.
    card: Option<usize>,
    /// Whether a card flags only some of the rows at one score, so that no cut is its own.
    has_tie: bool,
}

impl<'t> Outcomes<'t> {
    pub(crate) fn new(target: &'t Target) -> Self {
        let (batches, clusters, concepts) = Default::default();
        Self { target, batches, clusters, models: 0, concepts, card: None, has_tie: false }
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
        let columns = Vec::from_iter(model.schema().ids().map(column));
        let (number, size) = (self.models, model.odds(0).map_or(0, |_| self.target.classes.len()));
        self.batches.par_extend(counts.batches().map(|groups| {
            let (mut risks, mut given) = (vec![vec![0.0; groups.len()]; size], Vec::new());
            let groups = groups.enumerate().map(|(place, (part, group))| {
                let value = |id: AttributeId| group.values[columns[id.index()]];
                if let Some(odds) = model.odds(group.place) {
                    odds.write_probabilities(|id| value(id).into(), &mut given);
                    classes.iter().zip(&given).for_each(|(&class, &p)| risks[class][place] = p);
                }
                let (weight, squares) = (group.weight * scale, group.squares * scale * scale);
                Outcome {
                    part,
                    actual: classes[group.class.index()] as u32,
                    predicted: classes[model.class_at(group.place).index()] as u32,
                    score: card.map_or(0, |card| value(card.cut.attribute)),
                    sums: Sums { rows: group.rows, weight, squares },
                }
            });
            Batch { model: number, groups: groups.collect(), risks }
        }));
        let first = model.rules().first().map(|rule| ClassId::new(classes[rule.class.index()]));
        self.concepts.extend(first.map(|class| (class, card.is_some_and(|card| card.has_points))));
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

    /// The figures for all the rows, and for each part of them if `focus` asks.
    pub(crate) fn metrics(mut self, focus: Focus<'_>) -> Result<Metrics, Error> {
        let given = focus.positive.map(|label| self.target.class(label)).transpose()?;
        let classes = self.target.classes.len();
        let positive = (classes == 2).then(|| given.unwrap_or_else(|| self.sought()).index());
        let mut all = std::mem::take(&mut self.batches);
        let overall = self.clusters.design_effect(None, classes);
        discount(&mut all, overall);
        let mut metrics = self.metrics_of(&all, positive);
        if let Some((names, _)) = focus.by {
            for (part, mut own) in batch::by_part(all) {
                discount(&mut own, self.clusters.design_effect(Some(part), classes) / overall);
                let value = names[part as usize].clone();
                metrics.by.push(Part { value, metrics: self.metrics_of(&own, positive) });
            }
        }
        Ok(metrics)
    }

    /// Which of two classes is looked for. A scorecard has settled that, by tabling the risk of one.
    fn sought(&self) -> ClassId {
        let first = self.concepts.first().map(|concept| concept.0);
        let own = first.filter(|&class| self.concepts.iter().all(|other| other.0 == class));
        let rows = batch::confusion(&self.batches, 2).into_iter();
        let weights = rows.map(|row| row.into_iter().sum::<Sums>().weight);
        own.filter(|_| self.concepts.iter().any(|concept| concept.1))
            .unwrap_or_else(|| sought(self.target, self.target.ids().zip(weights), own))
    }

    /// The groups by their risk of one of two classes, or else by a card's score.
    fn levels(&self, batches: &[Batch], class: usize) -> Vec<Level> {
        let levels = batches.iter().flat_map(|Batch { groups, risks, .. }| {
            groups.iter().enumerate().map(move |(place, group)| {
                let risk = risks.get(class).map(|risks| risks[place]);
                let points = self.card.map(|high| (group.score, high == class));
                let level = Level::new(risk, points, group.actual as usize == class, group.sums);
                (risk.is_some() || points.is_some())
                    .then_some(Level { flagged: group.predicted as usize == class, ..level })
            })
        });
        levels.collect::<Option<_>>().map(Level::ranked).unwrap_or_default()
    }

    /// The groups ranked by what speaks for `class`: its probability, or else a card's score.
    fn ranking(&self, batches: &[Batch], class: usize, bands: &mut Bands) -> Option<Ranking> {
        let is_case = |group: &Outcome| group.actual as usize == class;
        if has_risks(batches) {
            let groups =
                batches.iter().flat_map(|batch| batch.risks[class].iter().zip(&batch.groups));
            return Some(bands.ranking(groups.map(|(&risk, g)| (risk, is_case(g), &g.sums))));
        }
        let high = self.card.filter(|_| self.target.classes.len() == 2)?;
        let sign = if high == class { 1.0 } else { -1.0 };
        let groups = batches.iter().flat_map(|batch| &batch.groups);
        Some(bands.ranking(groups.map(|g| (sign * f64::from(g.score), is_case(g), &g.sums))))
    }

    fn metrics_of(&self, batches: &[Batch], positive: Option<usize>) -> Metrics {
        let size = self.target.classes.len();
        let confusion = batch::confusion(batches, size);
        let others = |class: usize| (0..size).filter(move |&other| other != class);
        let found = |class: usize| confusion[class][class];
        let missed = |class| others(class).map(|other| confusion[class][other]).sum::<Sums>();
        let false_alarms = |class| others(class).map(|other| confusion[other][class]).sum::<Sums>();
        let of_class = |class: usize, bands: &mut Bands| {
            let (precision, precision_interval) = share(found(class), false_alarms(class));
            let (recall, recall_interval) = share(found(class), missed(class));
            let models = batches.chunk_by(|a, b| a.model == b.model);
            let rankings = Vec::from_iter(models.filter_map(|own| self.ranking(own, class, bands)));
            let pooled =
                (rankings.len() > 1).then(|| self.ranking(batches, class, bands)).flatten();
            let (auc, pooled) = (auc(&rankings), pooled.as_ref().or(rankings.first()));
            ClassMetrics {
                class: self.target.classes[class].clone(),
                rows: confusion[class].iter().map(|sums| sums.weight).sum(),
                precision,
                precision_interval,
                recall,
                recall_interval,
                auc: auc.map(|(auc, _)| auc),
                auc_interval: auc.map(|(_, interval)| interval),
                average_precision: pooled.and_then(Ranking::average_precision),
                roc: pooled.map(Ranking::roc).unwrap_or_default(),
            }
        };
        let levels = || match positive {
            Some(class) => self.levels(batches, class),
            None if has_risks(batches) => batch::confidence(batches),
            None => Vec::new(),
        };
        let of_classes = |classes: Vec<usize>| {
            let mut bands = Bands::new();
            classes.into_iter().map(move |class| of_class(class, &mut bands))
        };
        let turns =
            (0..size).into_par_iter().chunks(size.div_ceil(rayon::current_num_threads()).max(1));
        let (classes, (levels, losses)): (Vec<_>, _) = rayon::join(
            || turns.flat_map_iter(of_classes).collect(),
            || (levels(), has_risks(batches).then(|| batch::losses(batches))),
        );
        let [right, wrong]: [Sums; 2] = [(0..size).map(found).sum(), (0..size).map(missed).sum()];
        let (all, (accuracy, accuracy_interval)) = (right + wrong, share(right, wrong));
        let majority = classes.iter().min_by(|a, b| b.rows.total_cmp(&a.rows));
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
            log_loss: losses.and_then(|[logs, _]| ratio(logs, all.weight)),
            baseline_log_loss: shares.map(|share| share * log_loss(share)).sum::<f64>() + 0.0,
            brier: losses.and_then(|[_, squares]| {
                ratio(squares / if size == 2 { 2.0 } else { 1.0 }, all.weight)
            }),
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
}

fn has_risks(batches: &[Batch]) -> bool {
    batches.iter().all(|batch| !batch.risks.is_empty())
}

/// Makes `batches` this many times less evidence.
fn discount(batches: &mut [Batch], factor: f64) {
    if factor != 1.0 {
        let groups = batches.iter_mut().flat_map(|batch| &mut batch.groups);
        groups.for_each(|group| group.sums.squares *= factor);
    }
}
