//! A columnar table.

use std::collections::HashMap;

use crate::{Attribute, Codes, Column, Domain, Error, limits};

/// Named, typed columns of equal length. Cloning shares the cells.
#[derive(Clone, Debug, Default)]
pub struct Table {
    attributes: Vec<Attribute>,
    columns: Vec<Column>,
    places: HashMap<String, usize>,
    rows: Option<usize>,
}

impl Table {
    /// A table of `rows` rows and no columns yet, which a model of just `otherwise` can decide.
    pub fn with_rows(rows: usize) -> Self {
        Self { rows: Some(rows), ..Self::default() }
    }

    /// Adds a column.
    pub fn push(&mut self, attribute: Attribute, column: Column) -> Result<(), Error> {
        attribute.check()?;
        Error::check_limit("rows", column.len(), limits::ROWS)?;
        let name = &attribute.name;
        if self.places.contains_key(name) {
            return Err(Error::DuplicateName(name.clone()));
        }
        if let Some(rows) = self.rows.filter(|&rows| rows != column.len()) {
            return Err(Error::column(name, format!("has {} rows, not {rows}", column.len())));
        }
        if let Some(size) = attribute.domain.size() {
            let fits = |v: &f64| v.is_nan() || (v.fract() == 0.0 && (0.0..size as f64).contains(v));
            if !column.values().iter().all(fits) {
                return Err(Error::column(name, "holds a value outside its domain"));
            }
        }
        self.rows = Some(column.len());
        self.places.insert(name.clone(), self.columns.len());
        self.attributes.push(attribute);
        self.columns.push(column);
        Ok(())
    }

    /// The table with a numeric column added. NaN is missing.
    pub fn with_numeric(
        mut self,
        name: &str,
        cells: impl IntoIterator<Item = f64>,
    ) -> Result<Self, Error> {
        self.push(Attribute::numeric(name), Column::plain(cells.into_iter().collect()))?;
        Ok(self)
    }

    /// The table with a nominal column added. An empty label is missing.
    pub fn with_nominal(
        mut self,
        name: &str,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, Error> {
        let (mut labels, mut places, mut codes) = (Vec::new(), HashMap::new(), Codes::default());
        for cell in cells {
            let cell = cell.as_ref();
            // Code 0 is kept for missing cells.
            if !cell.is_empty() && !places.contains_key(cell) {
                labels.push(cell.to_owned());
                places.insert(cell.to_owned(), labels.len() as u32);
            }
            codes.push(places.get(cell).copied().unwrap_or(0));
        }
        let values = [f64::NAN].into_iter().chain((0..labels.len()).map(|index| index as f64));
        let column = Column::coded(codes, values);
        self.push(Attribute::new(name, Domain::Nominal(labels)), column)?;
        Ok(self)
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.rows.unwrap_or(0)
    }

    /// The attribute of each column.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// Each column with its attribute.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Attribute, &Column)> {
        self.attributes.iter().zip(&self.columns)
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Result<(&Attribute, &Column), Error> {
        let place = self.place(name)?;
        Ok((&self.attributes[place], &self.columns[place]))
    }

    /// Takes the column called `name` out of the table.
    pub fn remove(&mut self, name: &str) -> Result<(Attribute, Column), Error> {
        let place = self.place(name)?;
        self.places.remove(name);
        self.places.values_mut().filter(|p| **p > place).for_each(|p| *p -= 1);
        Ok((self.attributes.remove(place), self.columns.remove(place)))
    }

    pub(crate) fn attribute_mut(&mut self, name: &str) -> Result<&mut Attribute, Error> {
        self.place(name).map(|place| &mut self.attributes[place])
    }

    fn place(&self, name: &str) -> Result<usize, Error> {
        let names = self.attributes.iter().map(|attribute| attribute.name.as_str());
        self.places.get(name).copied().ok_or_else(|| Error::no_such_column(name, names))
    }

    pub(crate) fn gather(&self, rows: &[u32]) -> Self {
        let columns = self.columns.iter().map(|column| column.gather(rows)).collect();
        Self { columns, rows: Some(rows.len()), ..self.clone() }
    }

    /// Sorts each nominal column's labels and drops the unused, so that they depend on neither the
    /// order of the rows nor the format that they came from.
    pub(crate) fn sort_labels(&mut self) {
        for (attribute, column) in self.attributes.iter_mut().zip(&mut self.columns) {
            if let Domain::Nominal(labels) = &mut attribute.domain {
                sort_labels(labels, column);
            }
        }
    }
}

/// Sorts `labels` (numbers first, by value), drops those that no cell holds, and renumbers `column`.
pub(crate) fn sort_labels(labels: &mut Vec<String>, column: &mut Column) {
    let counts = column.label_counts(labels.len());
    let number = |label: &str| label.parse().ok().filter(|n: &f64| n.is_finite());
    let mut used: Vec<(f64, String, usize)> = (labels.drain(..).enumerate())
        .filter(|(old, _)| counts[*old] > 0)
        .map(|(old, label)| (number(&label).unwrap_or(f64::INFINITY), label, old))
        .collect();
    used.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    let mut renumbered = vec![f64::NAN; counts.len()];
    for (new, (_, label, old)) in used.into_iter().enumerate() {
        renumbered[old] = new as f64;
        labels.push(label);
    }
    *column = column.map(|old| renumbered[old as usize]);
}
