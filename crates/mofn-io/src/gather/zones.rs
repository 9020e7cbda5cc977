//! The zones of a column's dates.

use mofn_core::Reading;

/// The least and the greatest of some offsets from UTC, in minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Zones(Option<(i16, i16)>);

impl Zones {
    pub(crate) fn of(offset: Option<i16>) -> Self {
        Self(offset.map(|offset| (offset, offset)))
    }

    /// Those of a stored timestamp's zone. One such as `Asia/Tokyo` may have any offset.
    #[cfg_attr(not(feature = "arrow"), expect(dead_code, reason = "only Arrow stores zones"))]
    pub(crate) fn named(name: &str) -> Self {
        let offset = Reading::offset(name.trim_start_matches("Etc/"));
        Self(Some(offset.map_or((i16::MIN, i16::MAX), |offset| (offset, offset))))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0.into_iter().chain(other.0).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
    }

    pub(crate) fn are_given(self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn differ_from_utc(self) -> bool {
        self.0.is_some_and(|range| range != (0, 0))
    }

    /// The offset to learn in: standard time if they are those of one place, and otherwise UTC.
    pub(crate) fn home(self) -> i16 {
        self.0.filter(|&(least, most)| most.abs_diff(least) <= 60).map_or(0, |(least, _)| least)
    }
}
