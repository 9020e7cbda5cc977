//! The options that say which table to read and how.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use mofn_core::{DateOrder, Model};
use mofn_io::{Columns, Decimal, Format, Labelled, Source};

use crate::{output, progress};

#[derive(Clone, Copy, ValueEnum)]
enum DecimalArg {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum DatesArg {
    DayFirst,
    MonthFirst,
}

/// A table, and how its file is laid out.
#[derive(clap::Args)]
pub struct DataArgs {
    /// The table: CSV, TSV, JSON Lines, ARFF, Parquet, Arrow or Excel, perhaps compressed; - is standard input
    #[arg(value_name = "DATA")]
    pub path: PathBuf,
    /// The first row is data; the columns are called c1, c2 and so on
    #[arg(long, help_heading = "File")]
    no_header: bool,
    /// The sheet of a workbook, by name or number [default: the first that holds a table]
    #[arg(long, value_name = "NAME", help_heading = "File")]
    sheet: Option<String>,
    /// The character between cells, or "tab" [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "File")]
    delimiter: Option<char>,
    /// The encoding of a text file, such as windows-1250 or shift_jis [default: detected]
    #[arg(long, value_name = "NAME", help_heading = "File")]
    encoding: Option<String>,
    /// The decimal mark, where the numbers leave it in doubt
    #[arg(long, value_name = "MARK", help_heading = "File")]
    decimal: Option<DecimalArg>,
    /// How to read 01/02/2024, where the dates leave it in doubt
    #[arg(long, value_name = "ORDER", help_heading = "File")]
    dates: Option<DatesArg>,
    /// Further words that mean a missing value
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "File"
    )]
    missing: Vec<String>,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    if matches!(text, "tab" | "\\t") {
        Ok('\t')
    } else {
        text.parse().map_err(|_| "give one character, or \"tab\"")
    }
}

impl DataArgs {
    /// Opens the table.
    pub fn open(&self) -> Result<Source> {
        self.open_at(&self.path)
    }

    /// Opens another table that is laid out in the same way.
    pub fn open_at(&self, path: &std::path::Path) -> Result<Source> {
        let format = Format {
            no_header: self.no_header,
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            decimal: self.decimal.map(|mark| match mark {
                DecimalArg::Point => Decimal::Point,
                DecimalArg::Comma => Decimal::Comma,
            }),
            dates: self.dates.map(|order| match order {
                DatesArg::DayFirst => DateOrder::DayFirst,
                DatesArg::MonthFirst => DateOrder::MonthFirst,
            }),
            missing: self.missing.clone(),
        };
        Ok(progress::shown("reading", |_| Source::open(path, &format))?)
    }
}

/// A table with a class for each row: what `evaluate`, `recount` and `report` read.
#[derive(clap::Args)]
pub struct LabelledArgs {
    #[command(flatten)]
    pub data: DataArgs,
    /// The column of classes [default: a model's own target, or else the last column]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// A column that says how much each row matters beside the others
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    weight: Option<String>,
    /// A column that says how many times each row was observed
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    frequency: Option<String>,
}

impl LabelledArgs {
    fn columns(&self) -> Columns {
        let (target, weight, frequency) =
            (self.target.clone(), self.weight.clone(), self.frequency.clone());
        Columns { target, weight, frequency, ..Columns::default() }
    }

    /// Reads the rows as the types of `model`, with any column to divide them `by` and any that is
    /// their `group`, and says what was read.
    pub fn read_for(
        &self,
        model: &Model,
        by: Option<&str>,
        group: Option<&str>,
    ) -> Result<Labelled> {
        let source = self.data.open()?;
        let [by, group] = [by, group].map(|name| name.map(str::to_owned));
        let columns = Columns { by, group, ..self.columns() };
        Ok(told(progress::shown("reading", |_| source.examples_for(model, &columns))?))
    }
}

/// A table to learn from: what `learn` and `crossval` read.
#[derive(clap::Args)]
pub struct TrainingArgs {
    #[command(flatten)]
    pub labelled: LabelledArgs,
    /// The column that says when each row happened; no rule cuts it, and crossval tests on later rows
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    time: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns of categories, whatever they look like
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    nominal: Vec<String>,
    /// Columns of numbers, whatever they look like
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    numeric: Vec<String>,
    /// A column of ordered categories, from lowest to highest; may be repeated
    #[arg(long, value_name = "COL=low,mid,high", value_parser = ordinal, help_heading = "Columns")]
    ordinal: Vec<(String, Vec<String>)>,
    /// Columns of categories in which letter case does not matter
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    any_case: Vec<String>,
    /// Declarations of columns, as in a file of rules: `age: numeric, increasing, cuts (40, 65)`
    #[arg(long, value_name = "FILE", help_heading = "What you know")]
    knowledge: Option<PathBuf>,
    /// The risk of the positive class never falls as one of these columns rises
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "What you know")]
    increasing: Vec<String>,
    /// The risk of the positive class never rises as one of these columns rises
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "What you know")]
    decreasing: Vec<String>,
}

fn ordinal(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, labels) = text.split_once('=').ok_or("write it as COL=low,mid,high")?;
    Ok((name.to_owned(), labels.split(',').map(str::to_owned).collect()))
}

impl TrainingArgs {
    /// The files that it reads, which no output may overwrite.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        [&*self.labelled.data.path].into_iter().chain(self.knowledge.as_deref())
    }

    /// The columns' roles and types, to which a command may add before [`read_as`](Self::read_as).
    pub fn columns(&self) -> Result<Columns> {
        let read = |path: &PathBuf| {
            mofn_io::read_declarations(path)
                .with_context(|| format!("cannot use {} as knowledge", path.display()))
        };
        Ok(Columns {
            knowledge: self.knowledge.as_ref().map(read).transpose()?.unwrap_or_default(),
            increasing: self.increasing.clone(),
            decreasing: self.decreasing.clone(),
            time: self.time.clone(),
            ignore: self.ignore.clone(),
            nominal: self.nominal.clone(),
            numeric: self.numeric.clone(),
            ordinal: self.ordinal.clone(),
            any_case: self.any_case.clone(),
            ..self.labelled.columns()
        })
    }

    /// Reads the rows, works out the types that `columns` leave open, and says what was read.
    pub fn read_as(&self, columns: &Columns) -> Result<Labelled> {
        let source = self.labelled.data.open()?;
        Ok(told(progress::shown("reading", |_| source.examples(columns))?))
    }
}

fn told(read: Labelled) -> Labelled {
    output::tell(&read.summary);
    output::notes(&read.notes);
    read
}
