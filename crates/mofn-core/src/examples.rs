//! Labelled, weighted rows.

use crate::table::sort_labels;
use crate::{Attribute, ClassId, Column, Domain, Error, Knowledge, Model, Table, Target, limits};

/// What each row of a table counts for.
#[derive(Clone, Debug, Default)]
pub struct Weights {
    /// How many times each row was observed. It adds to the evidence.
    pub frequency: Option<Vec<f64>>,
    /// How much each row matters beside the others. Only the ratios count.
    pub relative: Option<Vec<f64>>,
}

/// A table whose every row has a class and a weight above zero.
#[derive(Clone, Debug)]
pub struct Examples {
    table: Table,
    target: Target,
    classes: Column,
    weights: Weights,
    sources: Option<Vec<u32>>,
}

impl Examples {
    /// Examples of equal weight, whose classes are in the nominal or ordinal column `target`.
    pub fn new(table: Table, target: &str) -> Result<Self, Error> {
        Self::weighted(table, target, Weights::default())
    }

    /// Weighted examples. Rows with no class, or with a weight or frequency of 0, are left out.
    pub fn weighted(mut table: Table, target: &str, weights: Weights) -> Result<Self, Error> {
        let (attribute, classes) = table.remove(target)?;
        let Some(labels) = attribute.domain.labels() else {
            return Err(Error::column(target, "is the target, so it must be nominal or ordinal"));
        };
        let whole = |f: f64| f.fract() == 0.0 && f <= limits::FREQUENCY;
        let rows = classes.len();
        check(&weights.frequency, rows, "frequency", "a whole number from 0 to 10^12", whole)?;
        check(&weights.relative, rows, "weight", "a number, 0 or more", f64::is_finite)?;

        let counts =
            |weights: &Option<Vec<f64>>, row: usize| weights.as_ref().is_none_or(|w| w[row] > 0.0);
        let kept = |&row: &usize| {
            !classes.get(row).is_nan()
                && counts(&weights.frequency, row)
                && counts(&weights.relative, row)
        };
        let kept: Option<Vec<usize>> =
            (!(0..rows).all(|row| kept(&row))).then(|| (0..rows).filter(kept).collect());
        let target =
            Target { name: attribute.name, classes: labels.to_vec(), reading: attribute.reading };
        let all = Self { table, target, classes, weights, sources: None };
        match kept {
            Some(kept) => all.subset(&kept),
            None => all.settled(),
        }
    }

    /// The examples at `rows`, as if the table had no others. Classes may be renumbered.
    pub fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        let rows: Vec<u32> = rows.iter().filter(|&&r| r < self.len()).map(|&r| r as u32).collect();
        let gather = |w: &Vec<f64>| rows.iter().map(|&row| w[row as usize]).collect();
        let subset = Self {
            table: self.table.gather(&rows),
            target: self.target.clone(),
            classes: self.classes.gather(&rows),
            weights: Weights {
                frequency: self.weights.frequency.as_ref().map(gather),
                relative: self.weights.relative.as_ref().map(gather),
            },
            sources: Some(rows.iter().map(|&row| self.source_row(row as usize) as u32).collect()),
        };
        subset.settled()
    }

    /// Puts labels and relative weights in a form that does not depend on row order or on scale.
    fn settled(mut self) -> Result<Self, Error> {
        if self.classes.is_empty() {
            return Err(Error::NoExamples);
        }
        self.table.sort_labels();
        sort_labels(&mut self.target.classes, &mut self.classes);
        self.target.check()?;
        if let Some(mut relative) = self.weights.relative.take() {
            // Single precision hides the rounding that a change of scale leaves behind.
            let most = relative.iter().copied().fold(0.0, f64::max);
            let scaled = |w: f64| f64::from(((w / most) as f32).max(f32::MIN_POSITIVE));
            relative.iter_mut().for_each(|w| *w = scaled(*w));
            let mut terms: Vec<f64> =
                relative.iter().enumerate().map(|(r, w)| w * self.frequency(r)).collect();
            terms.sort_unstable_by(f64::total_cmp);
            let scale = self.total() / terms.iter().sum::<f64>();
            if relative.iter().any(|&w| w != 1.0) {
                relative.iter_mut().for_each(|w| *w *= scale);
                self.weights.relative = Some(relative);
            }
        }
        Ok(self)
    }

    /// The examples with any label or class that only `model` has, so that its rules can be written
    /// over them. Each column of the model must be here, with the same type. They also take on what the
    /// model declares.
    pub fn with_labels_of(&self, model: &Model) -> Result<Self, Error> {
        let mut examples = self.clone();
        for needed in model.schema().inputs() {
            let found = examples.table.attribute_mut(&needed.name)?;
            match (&found.domain, &needed.domain) {
                (Domain::Nominal(_), Domain::Nominal(theirs)) => found.add_labels(theirs),
                (ours, theirs) if ours == theirs => {}
                _ => return Err(found.mismatch(needed)),
            }
        }
        for Attribute { name, knowledge, .. } in model.schema().inputs().chain(model.unused()) {
            if knowledge.required || examples.table.column(name).is_ok() {
                examples = examples.declared(name, knowledge)?;
            }
        }
        let absent =
            model.target().classes.iter().filter(|class| self.target.class(class).is_err());
        examples.target.classes.extend(absent.cloned());
        Ok(examples)
    }

    /// The examples with every class of `target`, in its order, even those that no row has. It must
    /// have all of their own.
    pub fn with_classes_of(mut self, target: &Target) -> Result<Self, Error> {
        let places = self.target.classes.iter().map(|label| Ok(target.class(label)?.index()));
        let places: Vec<usize> = places.collect::<Result<_, Error>>()?;
        self.classes = self.classes.map(|class| places[class as usize] as f64);
        self.target = target.clone();
        Ok(self)
    }

    /// The examples with `knowledge` added to what is known of a column.
    pub fn declared(mut self, column: &str, knowledge: &Knowledge) -> Result<Self, Error> {
        if self.table.column(column).is_err() && (knowledge.required || column == self.target.name)
        {
            let declared = knowledge.words(&Domain::Numeric).join(", ");
            let problem = format!("is declared `{declared}`, but is not among those to learn from");
            return Err(Error::column(column, problem));
        }
        self.table.attribute_mut(column)?.declare(knowledge)?;
        Ok(self)
    }

    /// The examples without a column.
    pub fn without(mut self, column: &str) -> Result<Self, Error> {
        self.table.remove(column).map(|_| self)
    }

    /// The columns other than the target.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The target, with the classes that occur.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// How many rows are held; never 0.
    #[expect(clippy::len_without_is_empty, reason = "examples are never empty")]
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// The amount of evidence: the sum of the frequencies, which is also the sum of the weights.
    pub fn total(&self) -> f64 {
        self.weights.frequency.as_ref().map_or(self.len() as f64, |f| f.iter().sum())
    }

    /// The class of `row`.
    #[inline]
    pub fn class(&self, row: usize) -> ClassId {
        ClassId::new(self.classes.get(row) as usize)
    }

    /// How many times `row` was observed.
    #[inline]
    pub fn frequency(&self, row: usize) -> f64 {
        self.weights.frequency.as_ref().map_or(1.0, |frequency| frequency[row])
    }

    /// The relative weight of `row`, scaled so that the mean over all observations is 1.
    #[inline]
    pub fn relative_weight(&self, row: usize) -> f64 {
        self.weights.relative.as_ref().map_or(1.0, |relative| relative[row])
    }

    /// The frequency of `row` times its relative weight.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.frequency(row) * self.relative_weight(row)
    }

    /// Where `row` stood in the table that the examples were first made from.
    pub fn source_row(&self, row: usize) -> usize {
        self.sources.as_ref().map_or(row, |sources| sources[row] as usize)
    }
}

fn check(
    values: &Option<Vec<f64>>,
    rows: usize,
    kind: &'static str,
    expected: &'static str,
    allowed: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    let Some(values) = values else { return Ok(()) };
    if values.len() != rows {
        return Err(Error::column(kind, format!("has {} rows, not {rows}", values.len())));
    }
    match values.iter().position(|&value| !(value >= 0.0 && allowed(value))) {
        Some(row) => Err(Error::Weight { row: row + 1, kind, value: values[row], expected }),
        None => Ok(()),
    }
}
