//! What the cells of a column show about the way that they are spelled.

use crate::cell::{Convention, Value, date};

/// This many numbers like `17.005` beside whole ones, and no other decimals, are no accident.
const MANY_POINTS: usize = 6;
/// The fewest unused years that show where a range of two-digit years starts.
const YEARS_UNUSED: i32 = 10;
/// Two-digit years whose middle would be later than this belong to the century before.
const LATEST_MIDDLE: i32 = 2040;
/// Dates that run from this century to beyond this year are as likely births in the last one.
const NEAR_FUTURE: i32 = 2035;

/// Counts of the cells, or of the columns, that say something.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    /// Those that can be read only the first way, and only the second.
    ways: [usize; 2],
    /// Numbers like `17.005`, and whole numbers that are too small to have thousands.
    points: usize,
    pub(super) small: usize,
    /// A bit for each two-digit year.
    years: u128,
}

impl Evidence {
    pub(crate) fn add(&mut self, way: Option<Convention>) {
        way.into_iter().for_each(|way| self.ways[way as usize] += 1);
    }

    pub(crate) fn add_value(&mut self, value: Value) {
        self.add(value.proves());
        let (first, second) = (value.first.map(f64::abs), value.second.map(f64::abs));
        self.points += usize::from(value.is_ambiguous() && first < second);
        self.small += usize::from(first == second && first.is_some_and(|n| 0.0 < n && n < 1e3));
        if let Some(seconds) = value.first.or(value.second).filter(|_| value.short_year) {
            self.years |= 1 << date::year(seconds).rem_euclid(100);
        }
    }

    /// Overrules what single cells prove.
    pub(super) fn settle(&mut self, way: Convention) {
        self.ways = [0; 2];
        self.add(Some(way));
    }

    /// The way that is proved, if the other is not.
    pub(crate) fn only(self) -> Option<Convention> {
        self.most().filter(|_| self.ways.contains(&0))
    }

    /// The way that more cells prove.
    pub(crate) fn most(self) -> Option<Convention> {
        let [first, second] = self.ways;
        (first + second > 0).then_some(if first >= second {
            Convention::First
        } else {
            Convention::Second
        })
    }

    /// Whether a number such as `1.234` is among the cells.
    pub(super) fn has_points(self) -> bool {
        self.points > 0
    }

    /// Whether those points may well group thousands: the file has `semicolons`, as where a comma
    /// is the decimal mark, or the numbers are like `956` and `17.005`.
    pub(crate) fn may_group_with_points(self, semicolons: bool) -> bool {
        self.most().is_none()
            && ((semicolons && self.has_points()) || (self.small > 0 && self.points >= MANY_POINTS))
    }

    /// The first and last of the two-digit years as one unbroken range, and how many are unused.
    pub(crate) fn year_range(self) -> Option<(i32, i32, i32)> {
        let used = |year: i32| self.years >> (year % 100) & 1 == 1;
        let unused_before =
            |year: i32| (1..100).take_while(|back| !used(year + 100 - back)).count();
        let usual = i32::from(date::FIRST_YEAR);
        // The range starts after the longest gap, and one in the near future counts twice.
        let gap = |&year: &i32| {
            let unused = unused_before(year);
            let spans_future =
                (1..=unused as i32).contains(&(year - LATEST_MIDDLE).rem_euclid(100));
            unused << u8::from(spans_future)
        };
        let first = (usual..usual + 100).filter(|&year| used(year)).rev().max_by_key(gap)?;
        let unused = unused_before(first) as i32;
        let last = first + 99 - unused;
        let back = if (first + last) / 2 > LATEST_MIDDLE { 100 } else { 0 };
        Some((first - back, last - back, unused))
    }

    /// Whether two-digit years leave no gap that would show their centuries, or suit two centuries.
    pub(crate) fn years_are_in_doubt(self) -> bool {
        self.year_range().is_some_and(|(first, last, unused)| {
            unused < YEARS_UNUSED || (first >= 2000 && last > NEAR_FUTURE)
        })
    }

    /// Whether two-digit years run on from 68 to 69, where the usual reading would tear them apart.
    pub(crate) fn years_are_torn(self) -> bool {
        let turn = i32::from(date::FIRST_YEAR);
        self.year_range().is_some_and(|(first, last, _)| first < turn && turn <= last)
    }

    /// The first of a hundred years that hold the two-digit ones, if the usual hundred do not.
    pub(crate) fn first_year(self) -> Option<u16> {
        let (first, last, unused) = self.year_range()?;
        let usual = i32::from(date::FIRST_YEAR);
        // Most of the room is left for the years to come.
        (first < usual || last >= usual + 100).then_some((first - unused / 4) as u16)
    }
}
