//! The kinds of window, when they close, and which of them still take a record.

use std::ops::Range;

use super::{Calendar, DAWN};

#[derive(Clone, Debug)]
pub enum Windows {
    /// One running total for each group.
    Whole,
    /// Tumbling or hopping.
    Fixed(Calendar),
    Sliding {
        size: i64,
    },
    Session {
        gap: i64,
    },
}

#[derive(Clone, Debug)]
pub struct Windowing {
    pub windows: Windows,
    /// With none, no record is late and no window closes.
    pub grace: Option<i64>,
    /// How long a closed window's row stays. With none, for ever.
    pub kept_after_closing: Option<i64>,
}

/// Where a record counts: the starts of its first and last open window where those are fixed, and
/// else its own time, twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slice {
    pub first: i64,
    pub last: i64,
}

impl Windowing {
    /// The last time that leaves room for a window's end before the year 10000.
    pub const LATEST_TIME: i64 = 240_000_000_000_000;
    /// The beginning of the year 1.
    pub const EARLIEST_TIME: i64 = -62_135_596_800_000;

    pub fn is_windowed(&self) -> bool {
        !matches!(self.windows, Windows::Whole)
    }

    /// The point of closure at a stream time: each window that ends at or before it is final.
    #[inline]
    pub fn closed_until(&self, stream_time: i64) -> i64 {
        let wait = match (self.grace, &self.windows) {
            (None, _) | (_, Windows::Whole) => return DAWN,
            (Some(grace), Windows::Fixed(_)) => grace,
            (Some(grace), Windows::Sliding { .. }) => grace + 1,
            (Some(grace), Windows::Session { gap }) => grace + gap + 1,
        };
        stream_time.saturating_sub(wait)
    }

    /// The last instant that no open sliding window holds, or begins just after.
    pub fn instants_spent_until(&self, closed_until: i64) -> i64 {
        if let Windows::Sliding { size } = self.windows { closed_until.saturating_sub(size + 1) } else { DAWN }
    }
}

/// Places records in windows. It remembers the last answer, which nearly always holds for the next record.
pub struct Admission {
    windows: Windows,
    /// The times for which the last window starts at `latest.start`.
    latest: Range<i64>,
    /// The times for which `first` is the first window to end after them. The range ends with that window.
    first_for: Range<i64>,
    first: i64,
}

impl Admission {
    pub fn new(windows: Windows) -> Self {
        Self { windows, latest: 0..0, first_for: 0..0, first: 0 }
    }

    /// `None` for a late record. Else its slice, and the point of closure from which that answer would be wrong.
    #[inline]
    pub fn admit(&mut self, time: i64, closed_until: i64) -> Option<(Slice, i64)> {
        let open_until = match &self.windows {
            Windows::Whole => return Some((Slice::default(), i64::MAX)),
            Windows::Sliding { .. } => time,
            Windows::Session { gap } => time - gap,
            Windows::Fixed(calendar) => {
                if !self.latest.contains(&time) {
                    let start = calendar.floor(time);
                    self.latest = start..calendar.next(start);
                }
                let open_after = time.max(closed_until);
                if !self.first_for.contains(&open_after) {
                    self.first = calendar.first_ending_after(open_after);
                    self.first_for = calendar.end(calendar.floor(self.first - 1))..calendar.end(self.first);
                }
                let slice = Slice { first: self.first.max(calendar.earliest_start(time)), last: self.latest.start };
                let open_until = if slice.first == self.first { self.first_for.end } else { calendar.end(slice.first) };
                return (slice.first <= slice.last).then_some((slice, open_until));
            }
        };
        (open_until > closed_until).then_some((Slice { first: time, last: time }, open_until))
    }
}
