//! What joins and processors keep in the store: the records that wait, and state by key.

mod buffer;
pub mod shelf;
mod shelves;
mod waiting;

use std::collections::BTreeMap;

use hexline_api::Error;
use hexline_postgres::{TableName, Transaction};
use serde::{Deserialize, Serialize};

pub use self::buffer::Buffer;
pub use self::shelves::{Kept, Shelves};
pub use self::waiting::{Held, Identity, Rank, Role, Ticket, Waiting};
use super::{Batch, Closure, Commit, Ending, Progress, Refusal};
use crate::plan::Plan;

/// The connector's own tables in schema `hexline`.
pub const OWN_TABLES: [&str; 2] = ["waiting", "keyed"];

/// How far the held records have come. It is part of the connector's row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Up to this millisecond, a record that comes now is late.
    pub sealed_until: Option<i64>,
    /// Up to this one, all records and timers have had their turn.
    pub done_until: Option<i64>,
    pub released: Option<Rank>,
    pub arrivals: i64,
    /// The latest time that a record has had, those of tables aside.
    pub last_time: Option<i64>,
    pub held: i64,
    /// Of those, the ones of the connector's own input.
    pub held_own: i64,
    pub held_bytes: i64,
    pub has_state: bool,
    /// By the name of each stage.
    pub counters: BTreeMap<String, BTreeMap<String, i64>>,
}

/// What the tasks have handed over at one time.
pub struct Round {
    pub arrivals: Vec<Held>,
    /// The last millisecond whose records have all come.
    pub until: Option<i64>,
    /// No more will come at all.
    pub is_closing: bool,
    /// Of the windows that follow.
    pub closed_until: i64,
    /// [`OWN_TABLES`], by their full names.
    pub tables: [TableName; 2],
}

/// Runs held records through the rest of the pipeline, inside the commit.
pub trait Release {
    /// Tells whether records remain whose turn has come. Results go to `write` once there are many. With no
    /// transaction it only rehearses.
    async fn run(
        &mut self,
        tx: Option<&Transaction>,
        round: Round,
        tally: &mut Tally,
        write: &mut impl AsyncFnMut(Batch) -> Result<(), Refusal>,
    ) -> Result<bool, Refusal>;

    /// After a commit's last round: fires the timers, writes the other results, and stores what it holds.
    async fn finish(
        &mut self,
        tx: Option<&Transaction>,
        tally: &mut Tally,
        write: &mut impl AsyncFnMut(Batch) -> Result<(), Refusal>,
    ) -> Result<(), Refusal>;

    /// Drops what it has cached of the store, and what it has not written yet.
    fn forget(&mut self);

    /// The last commit met a record's fault. The next one will come closer to that record, or this is final.
    fn blame(&mut self, error: Error) -> Refusal;
}

impl Round {
    /// Takes the records that the commit's batches hold.
    pub(super) fn of(plan: &Plan, commit: &mut Commit<'_>, closure: &Closure, progress: &Progress) -> Self {
        let (lead, grace) = (plan.sides().map(|(_, side)| side.lead / 1000).max().unwrap_or(0), plan.timing.grace);
        Self {
            arrivals: commit.batches.iter_mut().map(|batch| std::mem::take(&mut batch.held)).collect(),
            until: grace.and_then(|grace| closure.stream_time().checked_sub(lead + grace + 1)),
            is_closing: commit.ending == Ending::ReachedAndClosing
                || commit.ending == Ending::Reached && grace.is_none(),
            closed_until: progress.closed_until,
            tables: OWN_TABLES.map(|purpose| progress.own_table(purpose)),
        }
    }
}

impl Tally {
    pub fn count(&mut self, stage: &str, counter: &str, more: usize) {
        *self.counters.entry(stage.to_owned()).or_default().entry(counter.to_owned()).or_default() += more as i64;
    }

    /// Whether another definition could make nothing of what is stored.
    pub fn binds(&self) -> bool {
        self.has_state || self.held > 0
    }
}
