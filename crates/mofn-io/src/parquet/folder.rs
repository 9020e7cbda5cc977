//! A folder of Parquet files that are the parts of one table, as Spark, Dask and DuckDB write it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};

use super::{Stored, projected};
use crate::arrow::{Batches, unreadable};
use crate::block::{Field, Opened};
use crate::error::quote;
use crate::{Error, header};

/// The name of the folder for rows whose partition has no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// A file, and the columns that the folders above it stand for, as in `year=2024/`.
#[derive(Clone)]
struct Member {
    path: PathBuf,
    partitions: Vec<(String, String)>,
}

pub(crate) fn open(folder: &Path) -> Result<Opened, Error> {
    if folder.join("_delta_log").exists() {
        return Err(Error::malformed(
            "this is a Delta table, whose files may hold deleted rows; export it as plain Parquet",
        ));
    }
    let mut members = Vec::new();
    list(folder, &[], &mut members)?;
    let first = members.first().ok_or_else(|| Error::malformed("this folder has no files"))?;
    let (fields, _) = first.read(&[])?;
    let expected = Arc::new(fields.clone());
    Ok(projected(fields, move |wanted| {
        let (expected, columns) = (expected.clone(), wanted.clone());
        let batches = members.clone().into_iter().flat_map(move |member| {
            let rows = member.read_as(&expected, &columns);
            rows.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        });
        Ok(Batches::new(batches, wanted))
    }))
}

/// Adds the files under `folder` in order of name, but not the hidden ones such as `_SUCCESS`.
fn list(folder: &Path, above: &[(String, String)], all: &mut Vec<Member>) -> Result<(), Error> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>, Error>>()?;
    // Shorter names go first, so that part 10 follows part 9.
    paths.sort_by_cached_key(|path| (path.as_os_str().len(), path.clone()));
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
        match name.split_once('=').filter(|_| path.is_dir()) {
            Some((key, value)) => {
                let value = if value == NO_VALUE { "" } else { value };
                list(&path, &[above, &[(decoded(key), decoded(value))]].concat(), all)?;
            }
            None if name.starts_with(['_', '.']) => {}
            None => all.push(Member { path, partitions: above.to_vec() }),
        }
    }
    Ok(())
}

type Rows = Box<dyn Iterator<Item = Result<RecordBatch, Error>> + Send>;

impl Member {
    fn fault(&self, problem: impl std::fmt::Display) -> Error {
        let name = quote(&self.path.file_name().unwrap_or_default().to_string_lossy());
        Error::malformed(format!(
            "a folder is read as the Parquet parts of one table; {name}: {problem}"
        ))
    }

    /// Batches of the `wanted` columns among those `expected`, which it may hold in any order.
    fn read_as(&self, expected: &[Field], wanted: &[usize]) -> Result<Rows, Error> {
        let (own, _) = self.read(&[])?;
        let named: HashMap<&str, usize> = own.iter().map(|field| &*field.name).zip(0..).collect();
        let place = |field: &Field| {
            let alike =
                |&at: &usize| discriminant(&own[at].declared) == discriminant(&field.declared);
            named.get(&*field.name).copied().filter(alike)
        };
        let places: Option<Vec<usize>> = expected.iter().map(place).collect();
        let places = (places.filter(|places| places.len() == own.len()))
            .ok_or_else(|| self.fault("its columns or their types differ from the first file's"))?;
        let mut rising = Vec::from_iter(wanted.iter().map(|&at| places[at]));
        rising.sort_unstable();
        let order =
            Vec::from_iter(wanted.iter().map(|&at| rising.partition_point(|&p| p < places[at])));
        let (_, batches) = self.read(&rising)?;
        Ok(Box::new(batches.map(move |batch| batch?.project(&order).map_err(unreadable))))
    }

    /// Its columns, of which the partitions come last, and batches of those that are `wanted`.
    fn read(&self, wanted: &[usize]) -> Result<(Vec<Field>, Rows), Error> {
        let path = self.path.clone();
        let file = Stored::new(move || File::open(&path)).map_err(|error| self.fault(error))?;
        let mut fields = file.fields()?;
        let (stored, added) = wanted.split_at(wanted.partition_point(|&at| at < fields.len()));
        // Some writers store a partition's column in each file too.
        let is_new = |(key, _): &&(String, String)| fields.iter().all(|field| field.name != *key);
        let new: Vec<_> = self.partitions.iter().filter(is_new).cloned().collect();
        let value = |&at: &usize| Some(new.get(at - fields.len())?.1.clone());
        let values: Vec<String> = added.iter().filter_map(value).collect();
        let partitions = header::fields(new.into_iter().map(|(key, _)| key))?;
        fields.extend(partitions.into_iter().map(|field| Field { unnamed: true, ..field }));

        let widened = move |batch: Result<RecordBatch, Error>| match batch? {
            batch if values.is_empty() => Ok(batch),
            batch => {
                let constant = |value| StringArray::new_repeated(value, batch.num_rows());
                let added = values.iter().map(|value| Arc::new(constant(value)) as ArrayRef);
                let columns = batch.columns().iter().cloned().chain(added);
                RecordBatch::try_from_iter(columns.map(|array| ("", array))).map_err(unreadable)
            }
        };
        let stored: Vec<usize> = stored.to_vec();
        Ok((fields, Box::new(file.batches(&stored)?.map(widened))))
    }
}
