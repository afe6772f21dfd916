//! Where records come from.

mod polling;
mod round;
mod trail;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub use self::polling::Polling;
pub use self::round::Round;
use crate::{Chunk, Converter, Partition, Result};

/// How far a partition has been read. It is stored, so give it a `"version"`.
pub type Position = serde_json::Value;

/// A source's checked config.
pub trait Input: Any + Send + Sync {
    /// Starts one task's reader, on that task's own thread.
    fn open(&self, task: &Task) -> Result<Box<dyn Source>>;

    /// Names a record for a person: `trips.csv line 212`.
    fn place(&self, partition: &Partition, offset: i64) -> String;

    /// Whether each record carries a timestamp of its own.
    fn has_timestamps(&self) -> bool {
        false
    }

    /// Whether every record is a typed row, so that no converter has anything to read.
    fn has_only_rows(&self) -> bool {
        false
    }

    /// How its keys are read, where that is the source's own matter and not the user's.
    fn key_converter(&self) -> Option<Arc<dyn Converter>> {
        None
    }

    /// The most tasks that can share the work.
    fn max_tasks(&self) -> usize {
        1
    }

    /// Whether the workers let one of them read at a time. Otherwise each does, and the position fence alone keeps
    /// a record from being counted twice.
    fn has_one_reader(&self) -> bool {
        false
    }

    /// How much of a run to the end has been read, from 0 to 1, if the source can tell.
    fn share_read(&self) -> Option<f64> {
        None
    }

    /// Whether a run to the end is a backfill, in which time stands still and order is no matter.
    fn is_backfill(&self) -> bool {
        false
    }

    /// Fails if some of what was read up to these positions can no longer be read again.
    fn check_replay(&self, _read: &[(Partition, Position)]) -> Result<()> {
        Ok(())
    }

    /// What the user should see to, though the connector goes on. Its status shows them.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Where a connector that has never read begins; partitions left out begin at their start. `None` if nobody has
    /// said, and another reader may have been here before. With `may_take_over`, it goes on where that one stopped.
    #[doc(hidden)]
    fn first_positions(&self, _connector: &str, _may_take_over: bool) -> Result<Option<Vec<(Partition, Position)>>> {
        Ok(Some(Vec::new()))
    }

    /// Asks which offsets each partition holds now, in a source that has [`Self::offset_at`]. The lag follows from it.
    #[doc(hidden)]
    fn extents(&self) -> Option<Vec<(Partition, Range<i64>)>> {
        None
    }

    /// The position before the record at this offset, in a source whose positions are Kafka's offsets.
    #[doc(hidden)]
    fn position_at(&self, _offset: i64) -> Option<Position> {
        None
    }

    /// The reverse of [`Self::position_at`].
    #[doc(hidden)]
    fn offset_at(&self, _position: &Position) -> Option<i64> {
        None
    }
}

/// What a reader knows of the task that it serves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Task {
    pub connector: String,
    /// Tells this worker from the others, and stays the same when it is started again.
    pub worker: String,
    pub index: usize,
    pub count: usize,
    /// Read to the end that the input has now, then report [`Event::End`]. Such a task shares its
    /// input only with the other tasks of this process.
    pub stops_at_end: bool,
    /// The top-level fields that the config reads, to be matched with
    /// [`loosely_equal`](crate::loosely_equal); `None` for all. Other columns of a typed row may be NULL.
    pub fields: Option<Vec<String>>,
    /// Whether the config reads `_headers`.
    pub wants_headers: bool,
    /// The records are only to be shown. Nothing will be committed, and the input must be left as it is.
    pub is_rehearsal: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The chunk is filled. It may be empty, when only the position has moved.
    Records,
    /// Every partition of the input, whichever task reads it. Comes before the first `Assigned`,
    /// and again when the list changes.
    Discovered(Vec<Partition>),
    /// These are now this task's too. Each stays silent until [`Source::seek`] places it.
    Assigned(Vec<Partition>),
    Revoked(Vec<Partition>),
    /// The other side has just confirmed that all there is of these has been delivered. Comes when
    /// the end is reached, and again about once a second while that still holds.
    CaughtUp(Vec<Partition>),
    /// Nothing came in time.
    Quiet,
    /// Nothing can come for this reason, such as a missing topic, and the source keeps trying.
    /// Comes in the place of `Quiet` for as long as that holds.
    Waiting(String),
    /// With `stops_at_end`: everything has been delivered. A later `seek` starts delivery again.
    End,
}

/// One task's reader. Calls block. After an error it is dropped, and after an outage opened anew.
pub trait Source {
    /// Returns as soon as there is anything, and after about `wait` at the latest. The chunk comes cleared.
    fn poll(&mut self, chunk: &mut Chunk, wait: Duration) -> Result<Event>;

    /// The position after the first `records` records of the chunk last filled. For the whole
    /// chunk, that includes any gap known to follow it.
    fn position_after(&self, records: usize) -> Position;

    /// Places assigned partitions, at their start where there is no position. It may come at any
    /// time; nothing fetched before it is delivered afterwards.
    fn seek(&mut self, positions: &[(Partition, Option<Position>)]) -> Result<()>;

    /// These positions are safely stored.
    fn committed(&mut self, _positions: &[(Partition, Position)]) {}
}
