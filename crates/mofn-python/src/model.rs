//! A finished model.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, UInt32Array};
use arrow_pyarrow::PyArrowType;
use mofn::{Decider, Evaluation, Examples, Explainer, Invented, Reading, Table};
use mofn_export::Dialect;
use mofn_io::ModelError;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::message::{Failure, refusal, respelled};
use crate::options::{Frame, Parameters};
use crate::work;

/// A result, with the notes on reading the frame.
type Noted<T> = PyResult<(T, Vec<String>)>;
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

    fn sql(&self, dialect: &str, table: &str) -> PyResult<String> {
        let query = dialect.parse::<Dialect>().and_then(|d| mofn_export::sql(&self.0, d, table));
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

    /// For each rule and then `otherwise`, the probability of each class; `None` without counts.
    fn probabilities(&self) -> Option<Vec<Vec<f64>>> {
        self.0.probabilities()
    }

    fn invented_names(&self) -> Vec<String> {
        Invented::new(&self.0).names()
    }

    /// A column `place`, with the rule that decides each row.
    fn decide(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let (decider, mut places) = (Decider::new(&self.0), Vec::new());
        let notes = self.stream(
            py,
            frame,
            &parameters,
            |rows| decider.decide(rows),
            |run| places.extend(run),
        )?;
        Ok((batch([("place", Arc::new(UInt32Array::from(places)))])?, notes))
    }

    /// The columns `place` and `reason`.
    fn explain(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let explainer = Explainer::new(&self.0);
        let (mut places, mut reasons) = (Vec::new(), LargeStringBuilder::new());
        let notes = self.stream(
            py,
            frame,
            &parameters,
            |rows| explainer.explain(rows),
            |run| {
                places.extend_from_slice(run.places());
                run.texts().for_each(|text| reasons.append_value(text));
            },
        )?;
        let places = Arc::new(UInt32Array::from(places));
        Ok((batch([("place", places), ("reason", Arc::new(reasons.finish()))])?, notes))
    }

    /// A column `cell`, with the invented attributes of one row after another.
    fn invented(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Batch> {
        let (invented, mut cells) = (Invented::new(&self.0), Vec::new());
        let notes = self.stream(
            py,
            frame,
            &parameters,
            |rows| invented.cells(rows),
            |run| cells.extend(run),
        )?;
        Ok((batch([("cell", Arc::new(Float64Array::from(cells)))])?, notes))
    }

    /// The HTML report, with its figures counted on `frame`.
    fn report(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<String> {
        self.labelled(py, frame, &parameters, |examples| mofn_export::report(&self.0, examples))
    }

    /// The share of the labelled rows of `frame` that it gets right.
    fn accuracy(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<f64> {
        self.labelled(py, frame, &parameters, |rows| {
            Ok(Evaluation::new(&self.0, rows)?.metrics.accuracy)
        })
    }

    /// The same rules, with their statistics counted on `frame`.
    fn recounted(&self, py: Python<'_>, frame: Frame, parameters: Parameters<'_>) -> Noted<Self> {
        self.labelled(py, frame, &parameters, |rows| self.0.clone().recounted(rows).map(Self))
    }
}

impl Model {
    /// Applies `work` to each run of rows, hands the results to `keep` in order, and gives the notes.
    fn stream<T: Send>(
        &self,
        py: Python<'_>,
        frame: Frame,
        parameters: &Parameters<'_>,
        work: impl Fn(&Table) -> Result<T, mofn::Error> + Send + Sync,
        mut keep: impl FnMut(T) + Send,
    ) -> PyResult<Vec<String>> {
        let input = parameters.input(frame)?;
        let notes = work::run(py, parameters.threads()?, |observer| {
            let finish = |run| Ok::<_, Failure>(observer.check().map(|()| keep(run))?);
            input.open()?.stream(&self.0, &[], |rows| Ok(work(rows.table())?), finish)
        })?;
        Ok(notes.iter().map(|note| respelled(note)).collect())
    }

    /// Applies `work` to the labelled rows of `frame`.
    fn labelled<T: Send>(
        &self,
        py: Python<'_>,
        frame: Frame,
        parameters: &Parameters<'_>,
        work: impl FnOnce(&Examples) -> Result<T, mofn::Error> + Send,
    ) -> Noted<T> {
        let (input, columns) = (parameters.input(frame)?, parameters.columns()?);
        work::run(py, parameters.threads()?, |_| {
            let read = input.open()?.examples_for(&self.0, &columns)?;
            Ok((work(&read.examples)?, read.notes.iter().map(|note| respelled(note)).collect()))
        })
    }
}

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> PyResult<Batch> {
    RecordBatch::try_from_iter(columns).map(PyArrowType).map_err(|error| Failure::from(error).0)
}
