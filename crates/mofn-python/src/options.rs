//! An estimator's parameters as the libraries' options, which is where they are checked.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_pyarrow::PyArrowType;
use mofn::{ClassWeights, DateOrder, Declarations, Options, Stock};
use mofn_io::{Columns, Decimal, Format, Source};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::message::refusal;
use crate::model::Model;

/// Anything that gives a stream of Arrow batches.
pub type Frame = PyArrowType<RecordBatchStreamReader>;

/// A dictionary from the names of options to plain values. One that is absent or `None` is unset.
#[derive(FromPyObject)]
pub struct Parameters<'py>(Bound<'py, PyDict>);

/// How a frame is to be read, in a form that can leave the GIL.
pub struct Input {
    frame: Frame,
    format: Format,
}

impl Input {
    pub fn open(self) -> Result<Source, mofn_io::Error> {
        Source::from_arrow("X", self.frame.0, &self.format)
    }
}

impl<'py> Parameters<'py> {
    pub fn method(&self) -> PyResult<Options> {
        let class_weight = match self.get("class_weight") {
            Ok(given) => given.map(ClassWeights::Given),
            Err(_) => self.parsed("class_weight")?,
        };
        let demand = |name| self.get(name).or_else(|_| self.read(name, Options::class_and_number));
        Ok(Options {
            exact: self.get("exact")?.unwrap_or_default(),
            operators: self.read("operators", Stock::list)?,
            scorecard: self.get("scorecard")?,
            checklist: self.get("checklist")?.unwrap_or_default(),
            from: self.get::<Py<Model>>("from_rules")?.map(|model| model.get().0.clone()),
            positive: self.get("positive")?,
            seed: self.get("seed")?.unwrap_or(Options::default().seed),
            max_rules: self.get("max_rules")?,
            max_conditions: self.get("max_conditions")?,
            min_rows: self.get("min_rows")?,
            class_weight,
            min_recall: demand("min_recall")?,
            min_precision: demand("min_precision")?,
            flag: demand("flag")?,
            maxstar: self.get("maxstar")?,
            lef: self.parsed("lef")?,
            trim: self.parsed("trim")?,
            truncate: self.get("truncate")?,
            significance: self.get("significance")?,
            symmetries: self.parsed("symmetries")?,
        })
    }

    pub fn columns(&self) -> PyResult<Columns> {
        Ok(Columns {
            target: self.get("target")?,
            ignore: self.get("ignore")?.unwrap_or_default(),
            nominal: self.get("nominal")?.unwrap_or_default(),
            numeric: self.get("numeric")?.unwrap_or_default(),
            ordinal: self.get("ordinal")?.unwrap_or_default(),
            any_case: self.get("any_case")?.unwrap_or_default(),
            knowledge: Declarations { target: None, ..self.declarations()? },
            increasing: self.get("increasing")?.unwrap_or_default(),
            decreasing: self.get("decreasing")?.unwrap_or_default(),
            weight: self.get("weight")?,
            frequency: self.get("frequency")?,
            group: self.get("group")?,
            time: self.get("time")?,
            by: self.get("by")?,
            ..Columns::default()
        })
    }

    fn declarations(&self) -> PyResult<Declarations> {
        if let Some(path) = self.get::<PathBuf>("knowledge_path")? {
            let unread = |error| refusal("knowledge", format_args!("{}: {error}", path.display()));
            return mofn_io::read_declarations(&path).map_err(unread);
        }
        Ok(self.read("knowledge", Declarations::from_text)?.unwrap_or_default())
    }

    pub fn input(&self, frame: Frame) -> PyResult<Input> {
        let marks = [("point", Decimal::Point), ("comma", Decimal::Comma)];
        let orders = [("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)];
        let format = Format {
            decimal: self.either("decimal", marks)?,
            dates: self.either("dates", orders)?,
            missing: self.get("missing")?.unwrap_or_default(),
            ..Format::default()
        };
        Ok(Input { frame, format })
    }

    pub fn threads(&self) -> PyResult<Option<usize>> {
        Ok(self.get("threads")?.map(NonZeroUsize::get))
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let py = self.0.py();
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value.extract().map(Some).map_err(Into::into).map_err(|error: PyErr| {
            if error.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(format!("{name}: {}", error.value(py)))
            } else if error.is_instance_of::<PyOverflowError>(py) {
                refusal(name, format_args!("{value} is out of range"))
            } else {
                refusal(name, error.value(py))
            }
        })
    }

    /// A parameter that is spelled as on the command line.
    fn read<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        let text = self.get::<String>(name)?;
        text.map(|text| read(&text).map_err(|problem| refusal(name, problem))).transpose()
    }

    fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> PyResult<Option<T>> {
        self.read(name, str::parse)
    }

    fn either<T: Copy>(&self, name: &str, choices: [(&str, T); 2]) -> PyResult<Option<T>> {
        self.read(name, |text| {
            let found = choices.iter().find(|(word, _)| *word == text).map(|&(_, value)| value);
            found.ok_or(format!("{text:?} is neither {} nor {}", choices[0].0, choices[1].0))
        })
    }
}
