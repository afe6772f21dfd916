//! The meeting place of one task and the committer: the task folds into it, and the committer takes from it.

use std::collections::BTreeMap;
use std::mem::take;
use std::time::{Duration, Instant};

use hexline_api::{Error, Partition, Position};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::plan::Plan;
use crate::store::{Advance, Batch, Progress};
use crate::window::DAWN;

pub struct Feed {
    state: Mutex<FeedState>,
    /// Tells the task that the committer has done something.
    answered: Condvar,
}

#[derive(Default)]
pub struct FeedState {
    pub batch: Batch,
    /// A task with this much uncommitted waits for the committer.
    batch_bytes: usize,
    pub cursors: BTreeMap<Partition, Cursor>,
    pub closed_until: Option<i64>,

    // From the task.
    pub discovered: Vec<Partition>,
    /// The source has a backlog.
    pub is_behind: bool,
    /// The task can do nothing until its batch is committed.
    pub is_blocked: bool,
    pub has_ended: bool,
    /// Stops the connector, once all before it is committed.
    pub halt: Option<Error>,

    // From the committer.
    pub is_in_flight: bool,
    pub committed: Vec<(Partition, Position)>,
    /// All that is not stored has been dropped: the task must seek before it folds again.
    pub must_rewind: bool,
    pub is_closed: bool,
    /// The most records in a batch, while the one that the database refuses is being sought.
    pub limit: Option<usize>,
    /// A record that has been found so, by partition and offset.
    pub refused: Option<((Partition, i64), Error)>,
}

/// Where the task stands in one partition.
pub struct Cursor {
    pub position: Option<Position>,
    pub stream_time: i64,
    /// The position after the last batch that was taken.
    taken: Option<Position>,
    quiet_since: Instant,
    /// When the source last confirmed that there is nothing more.
    confirmed_at: Option<Instant>,
    has_caught_up: bool,
    /// What the store was last told.
    told_idle: bool,
    told_caught_up: bool,
}

/// A batch, and how its task stood when it was taken.
pub struct Handover {
    pub batch: Batch,
    pub has_ended: bool,
    pub halt: Option<Error>,
}

impl Feed {
    pub fn new(plan: &Plan) -> Self {
        const LEAST: usize = 1 << 20;
        const PLAIN: usize = 8 << 20;
        // Two thirds of the limit: one batch being folded, one being committed, and as much again for the commit.
        let share = match (&plan.holding, plan.aggregation()) {
            (Some(_), _) => plan.cache_bytes / 16 / (plan.tasks + plan.sides().count()),
            (None, Some(_)) => plan.cache_bytes / 6 / plan.tasks,
            (None, None) => PLAIN,
        };
        let state = FeedState { batch_bytes: share.max(LEAST), ..FeedState::default() };
        Self { state: Mutex::new(state), answered: Condvar::new() }
    }

    pub fn lock(&self) -> MutexGuard<'_, FeedState> {
        self.state.lock()
    }

    /// The task waits while `is_waiting` holds. Returns false if it was told to rewind or to stop instead.
    pub fn wait_while(&self, state: &mut MutexGuard<'_, FeedState>, is_waiting: impl Fn(&FeedState) -> bool) -> bool {
        self.answered.wait_while(state, |state| state.is_current() && is_waiting(state));
        state.is_current()
    }

    /// The committer changes the state, and lets the task know.
    pub fn answer<T>(&self, change: impl FnOnce(&mut FeedState) -> T) -> T {
        let result = change(&mut self.lock());
        self.answered.notify_one();
        result
    }
}

impl FeedState {
    pub fn is_current(&self) -> bool {
        !self.must_rewind && !self.is_closed
    }

    pub fn has_news(&self) -> bool {
        self.batch.records() > 0 || self.cursors.values().any(Cursor::has_news)
    }

    /// Whether all that its partitions held when it started has been committed.
    pub fn has_caught_up(&self) -> bool {
        !self.is_in_flight && self.is_current() && self.cursors.values().all(|cursor| cursor.told_caught_up)
    }

    /// How many more records the batch takes.
    pub fn room(&self) -> usize {
        let room = self.limit.map_or(usize::MAX, |limit| limit.saturating_sub(self.batch.counters.read as usize));
        if self.batch.bytes() >= self.batch_bytes { 0 } else { room }
    }

    /// A partition counts as idle after `idle`, where windows close.
    pub fn take(&mut self, idle: Option<Duration>) -> Handover {
        if self.has_ended && idle == Some(Duration::ZERO) {
            // A reader that has ended confirms nothing any more.
            self.cursors.values_mut().for_each(Cursor::note_caught_up);
        }
        let mut batch = take(&mut self.batch);
        batch.advances =
            self.cursors.iter_mut().filter_map(|(partition, cursor)| cursor.take(partition, idle)).collect();
        (self.is_in_flight, self.is_blocked) = (true, false);
        Handover { batch, has_ended: self.has_ended, halt: self.halt.clone() }
    }

    pub fn confirm(&mut self, plan: &Plan, progress: &Progress, moved: &[Partition]) {
        self.is_in_flight = false;
        self.closed_until = Some(progress.late_until(plan));
        self.committed.retain(|(partition, _)| !moved.contains(partition));
        self.committed.extend(moved.iter().filter_map(|at| Some((at.clone(), progress.position(at)?.clone()))));
    }

    pub fn rewind(&mut self) {
        *self = Self {
            must_rewind: true,
            batch_bytes: self.batch_bytes,
            is_closed: self.is_closed,
            limit: self.limit,
            discovered: take(&mut self.discovered),
            refused: take(&mut self.refused),
            ..Self::default()
        };
    }
}

impl Cursor {
    /// A confirmation older than this may be from before an outage.
    const CONFIRMED_FOR: Duration = Duration::from_secs(3);

    pub fn stored(partition: &Partition, progress: &Progress) -> Self {
        let mark = progress.marks.get(partition);
        Self {
            position: progress.position(partition).cloned(),
            taken: progress.position(partition).cloned(),
            stream_time: mark.map_or(DAWN, |mark| mark.stream_time),
            quiet_since: Instant::now(),
            confirmed_at: None,
            has_caught_up: false,
            told_idle: mark.is_some_and(|mark| mark.is_idle),
            told_caught_up: false,
        }
    }

    pub fn note_records(&mut self) {
        (self.quiet_since, self.confirmed_at) = (Instant::now(), None);
    }

    pub fn note_caught_up(&mut self) {
        (self.has_caught_up, self.confirmed_at) = (true, Some(Instant::now()));
    }

    fn has_news(&self) -> bool {
        self.position != self.taken || self.has_caught_up != self.told_caught_up
    }

    fn take(&mut self, partition: &Partition, idle: Option<Duration>) -> Option<Advance> {
        let is_idle = idle.zip(self.confirmed_at).is_some_and(|(idle, confirmed_at)| {
            confirmed_at.elapsed() < Self::CONFIRMED_FOR && confirmed_at >= self.quiet_since + idle
        });
        if !self.has_news() && !is_idle && !self.told_idle {
            return None;
        }
        (self.told_idle, self.told_caught_up) = (is_idle, self.has_caught_up);
        Some(Advance {
            partition: partition.clone(),
            from: std::mem::replace(&mut self.taken, self.position.clone()),
            to: self.position.clone(),
            stream_time: self.stream_time,
            is_idle,
            has_caught_up: self.has_caught_up,
        })
    }
}
