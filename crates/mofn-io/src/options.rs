//! What a caller may say about a table. The names are those of the command line's options.

use mofn_core::{Attribute, DateOrder, Declarations};

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How a file is laid out and spelled. What is left unset is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// The first row is data, and the columns are called `c1`, `c2` and so on.
    pub no_header: bool,
    /// The ASCII character between the cells of a text file.
    pub delimiter: Option<char>,
    /// The encoding of a text file, by a name that browsers know, such as `windows-1250`.
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or by its number from 1.
    pub sheet: Option<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// How `01/02/2024` is read.
    pub dates: Option<DateOrder>,
    /// Words that mean a missing value in any column, beyond the usual ones.
    pub missing: Vec<String>,
}

/// The role and type of columns. What is left unset is worked out from the cells.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The column to predict; by default the last that has no other role.
    pub target: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns of categories.
    pub nominal: Vec<String>,
    /// Columns of numbers.
    pub numeric: Vec<String>,
    /// Columns of ordered categories, each with its labels from lowest to highest.
    pub ordinal: Vec<(String, Vec<String>)>,
    /// Columns of categories in which letter case does not matter.
    pub any_case: Vec<String>,
    /// The types of some columns, and what is known of them.
    pub knowledge: Declarations,
    /// Further declarations, of columns that the table need not have.
    pub optional: Vec<Attribute>,
    /// The risk of the positive class never falls as one of these columns rises.
    pub increasing: Vec<String>,
    /// It never rises as one of these does.
    pub decreasing: Vec<String>,
    /// The column of relative weights.
    pub weight: Option<String>,
    /// The column that says how many times each row was observed.
    pub frequency: Option<String>,
    /// The column that says which rows belong together. It is not learned from.
    pub group: Option<String>,
    /// Whether, with no [`group`](Self::group), rows that share an identifier belong together.
    pub group_by_identifiers: bool,
    /// The column that says when each row happened. It is not learned from.
    pub time: Option<String>,
    /// A column for each of whose values figures are wanted. It keeps any role that it has.
    pub by: Option<String>,
}
