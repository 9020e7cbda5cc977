//! A finished model.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, UInt32Array};
use arrow_pyarrow::PyArrowType;
use mofn::{
    Decider, Drift, Evaluation, Explainer, Explanations, Invented, Reading, Table, Verdicts,
};
use mofn_export::{Dialect, Extras};
use mofn_io::{Labelled, ModelError, Rows};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::message::{Failure, refusal, respelled};
use crate::options::{Frame, Parameters};
use crate::validate::{Asked, Figures, figures};
use crate::work;

/// A result, with the notes on reading the frame.
pub type Noted<T> = PyResult<(T, Vec<String>)>;
type Batch = PyArrowType<RecordBatch>;

/// Rules that stand alone. Its classes are text, and its rules are known by their places.
#[pyclass(frozen, module = "mofn._native")]
pub struct Model(pub mofn::Model);

#[pymethods]
impl Model {
    #[new]
    fn from_json(json: &str) -> PyResult<Self> {
        mofn::Model::from_json(json).map(Self).map_err(|error| Failure::from(error).0)
    }

    /// Pickles it as the file that `save` writes, which later releases can open.
    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn from_rules(text: &str) -> PyResult<Self> {
        mofn::Model::from_rules(text).map(Self).map_err(|error| refusal("from_rules", error))
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        let name = path.display().to_string();
        mofn_io::read_model(&path).map(Self).map_err(|error| match &error {
            // Given the number, Python picks the subclass, such as FileNotFoundError.
            ModelError::Io(io) => {
                PyOSError::new_err((io.raw_os_error(), io.kind().to_string(), name))
            }
            _ => PyValueError::new_err(format!("cannot use {name} as a model: {error}")),
        })
    }

    /// What to save at `path`.
    fn file_text(&self, path: PathBuf) -> String {
        mofn_io::model_text(&self.0, &path)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn html(&self) -> String {
        mofn_export::fragment(&self.0)
    }

    /// What `mofn show --json` prints.
    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.summary()).map_err(|error| Failure::from(error).0)
    }

    fn sql(
        &self,
        dialect: &str,
        table: &str,
        probabilities: bool,
        explain: bool,
    ) -> PyResult<String> {
        let extras = Extras { probabilities, explain };
        let query = dialect
            .parse::<Dialect>()
            .and_then(|d| mofn_export::sql_with(&self.0, d, table, extras));
        query.map_err(|error| Failure::from(error).0)
    }

    #[getter]
    fn target(&self) -> &str {
        &self.0.target().name
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.target().classes.clone()
    }

    /// The names of the columns that it reads.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.schema().inputs().map(|input| input.name.clone()).collect()
    }

    /// Those of them whose labels are just false and true.
    #[getter]
    fn boolean_columns(&self) -> Vec<String> {
        let is_truth = |label: &String| label.to_ascii_lowercase().parse::<bool>().is_ok();
        let inputs = self.0.schema().inputs();
        let boolean = inputs.filter(|i| i.domain.labels().is_some_and(|l| l.iter().all(is_truth)));
        boolean.map(|input| input.name.clone()).collect()
    }

    /// The place among its classes of the one that `label` spells.
    fn class_of(&self, label: &str) -> Option<usize> {
        self.0.target().class(label.trim_matches(Reading::PADDING)).ok().map(|class| class.index())
    }

    /// Whether `label` stands for no class at all.
    fn is_missing(&self, label: &str) -> bool {
        let target = self.0.target();
        target
            .reading
            .missing_labels(&target.classes)
            .contains(&label.trim_matches(Reading::PADDING))
    }

    /// For each rule and then `otherwise`, its name and the place of its class.
    fn rules(&self) -> Vec<(String, usize)> {
        let rule = |place| (self.0.rule_name(place), self.0.class_at(place).index());
        (0..self.0.places()).map(rule).collect()
    }

    /// Whether it has the statistics that probabilities need.
    #[getter]
    fn is_counted(&self) -> bool {
        self.0.statistics().is_some()
    }

    /// The names of the scores that an explanation gives.
    fn score_names(&self) -> Vec<String> {
        self.0.explained_scores().into_iter().map(|(_, name)| name).collect()
    }

    fn invented_names(&self) -> Vec<String> {
        Invented::new(&self.0).names()
    }

    /// A column `place`, with the rule that decides each row.
    fn decide(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let (decider, mut places) = (Decider::new(&self.0), Vec::new());
        let work = |rows: &Table| Ok(((), decider.decide(rows)?));
        let notes = self.stream(py, frame, &parameters, work, |(), run| places.extend(run))?;
        Ok((batch([("place", Arc::new(UInt32Array::from(places)) as _)])?, notes))
    }

    /// The column `place`, and a column with the probability of each class.
    fn verdicts(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let (decider, mut places) = (Decider::new(&self.0), Vec::new());
        let mut columns = vec![Vec::new(); self.0.target().classes.len()];
        let work = |rows: &Table| {
            let verdicts = decider.verdicts(rows)?;
            let places = verdicts.iter().map(|verdict| verdict.place as u32).collect();
            Ok((verdicts, places))
        };
        let keep = |verdicts: Verdicts, run| {
            places.extend(run);
            for (class, column) in columns.iter_mut().enumerate() {
                column.extend(verdicts.iter().filter_map(|v| v.probabilities.get(class).copied()));
            }
        };
        let notes = self.stream(py, frame, &parameters, work, keep)?;
        let columns =
            columns.into_iter().map(|column| ("p", Arc::new(Float64Array::from(column)) as _));
        let places = ("place", Arc::new(UInt32Array::from(places)) as _);
        Ok((batch([places].into_iter().chain(columns))?, notes))
    }

    /// The columns `place` and `reason`, and one for each of the [`score_names`](Self::score_names).
    fn explain(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let explainer = Explainer::new(&self.0);
        let scores = Vec::from_iter(self.0.explained_scores().into_iter().map(|(id, _)| id));
        let (mut places, mut reasons, mut totals) =
            (Vec::new(), LargeStringBuilder::new(), Vec::new());
        let work = |rows: &Table| {
            let explained = explainer.explain(rows)?;
            let places = explained.places().to_vec();
            Ok(((explained, self.0.totals(&scores, rows)?), places))
        };
        let keep = |(explained, more): (Explanations, Vec<i32>), run| {
            places.extend(run);
            explained.texts().for_each(|text| reasons.append_value(text));
            totals.extend(more);
        };
        let notes = self.stream(py, frame, &parameters, work, keep)?;
        let total = |score| {
            let cells =
                totals.iter().skip(score).step_by(scores.len()).map(|&total| i64::from(total));
            ("score", Arc::new(Int64Array::from_iter_values(cells)) as _)
        };
        let own = [
            ("place", Arc::new(UInt32Array::from(places)) as _),
            ("reason", Arc::new(reasons.finish()) as _),
        ];
        Ok((batch(own.into_iter().chain((0..scores.len()).map(total)))?, notes))
    }

    /// A column `cell`, with the invented attributes of one row after another.
    fn invented(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let (invented, decider, mut cells) =
            (Invented::new(&self.0), Decider::new(&self.0), Vec::new());
        let work = |rows: &Table| Ok((invented.cells(rows)?, decider.decide(rows)?));
        let notes = self.stream(py, frame, &parameters, work, |run, _| cells.extend(run))?;
        Ok((batch([("cell", Arc::new(Float64Array::from(cells)) as _)])?, notes))
    }

    /// The HTML report, with its figures counted on `frame`.
    fn report(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<String> {
        let asked = Asked::new(&parameters)?;
        self.labelled(py, frame, &parameters, |read, _| {
            mofn_export::report_with(&self.0, &read.examples, asked.focus(read), None)
        })
    }

    /// What `mofn evaluate` prints, with `--json` and without.
    fn evaluate(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Figures> {
        let asked = Asked::new(&parameters)?;
        let (evaluation, notes) = self.labelled(py, frame, &parameters, |read, notes| {
            let evaluation = Evaluation::focused(&self.0, &read.examples, asked.focus(read))?;
            notes.extend(
                Drift::of_examples(&self.0, &read.examples, &evaluation.recounted)?.notes(&self.0),
            );
            Ok(evaluation)
        })?;
        Ok((figures(&evaluation)?, notes))
    }

    /// The share of the labelled rows of `frame` that it gets right.
    fn accuracy(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<f64> {
        self.labelled(py, frame, &parameters, |read, _| {
            Ok(Evaluation::new(&self.0, &read.examples)?.metrics.accuracy)
        })
    }

    /// The same rules, with their statistics counted on `frame`.
    fn recounted(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Self> {
        self.labelled(py, frame, &parameters, |read, _| {
            self.0.clone().recounted(&read.examples).map(Self)
        })
    }
}

impl Model {
    /// Applies `work`, which also gives the places that decide them, to each run of rows. It hands
    /// the results to `keep` in order, and gives the notes.
    fn stream<T: Send>(
        &self,
        py: Python<'_>,
        frame: Frame,
        parameters: &Parameters<'_>,
        work: impl Fn(&Table) -> Result<(T, Vec<u32>), mofn::Error> + Send + Sync,
        mut keep: impl FnMut(T, Vec<u32>) + Send,
    ) -> PyResult<Vec<String>> {
        let (input, mut drift) = (parameters.input(frame)?, Drift::default());
        let notes = work::run(py, parameters.threads()?, |observer| {
            let watched = |rows: &Rows<'_>| {
                let (done, places) = work(rows.table())?;
                Ok((Drift::new(&self.0, rows.table(), &places)?, done, places))
            };
            let finish = |(more, done, places)| {
                drift += more;
                Ok::<_, Failure>(observer.check().map(|()| keep(done, places))?)
            };
            input.open()?.stream(&self.0, &[], watched, finish)
        })?;
        Ok(notes.into_iter().chain(drift.notes(&self.0)).collect())
    }

    /// Applies `work` to the labelled rows of `frame`. It may add to the notes.
    fn labelled<T: Send>(
        &self,
        py: Python<'_>,
        frame: Frame,
        parameters: &Parameters<'_>,
        work: impl FnOnce(&Labelled, &mut Vec<String>) -> Result<T, mofn::Error> + Send,
    ) -> Noted<T> {
        let (input, columns) = (parameters.input(frame)?, parameters.columns()?);
        work::run(py, parameters.threads()?, |_| {
            let read = input.open()?.examples_for(&self.0, &columns)?;
            let mut notes = read.notes.iter().map(respelled).collect();
            Ok((work(&read, &mut notes)?, notes))
        })
    }
}

fn batch<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> PyResult<Batch> {
    RecordBatch::try_from_iter(columns).map(PyArrowType).map_err(|error| Failure::from(error).0)
}
