//! Sends bad records through the pipeline again. The commit that counts one also removes its letter.

use hexline_api::{Chunk, Error, ErrorKind, Result};
use serde::Serialize;

use super::pipeline::{Folding, Pipeline};
use super::release::Releaser;
use super::{Host, now, regions};
use crate::plan::{Plan, Target, Work};
use crate::store::{Batch, Commit, Committer, Counters, Ending, KeptLetter, Refusal, Retried, Store};
use crate::window::DAWN;

#[derive(Default, Serialize)]
pub struct Outcome {
    /// `read` counts the letters that were tried.
    pub counters: Counters,
    /// Letters whose bytes do not make the record: redacted ones, typed rows, and input that the source could not read.
    pub not_retryable: usize,
}

struct Retry<'a> {
    host: &'a Host,
    store: Store,
    plan: &'a Plan,
    committer: Committer<'a, Releaser<'a>>,
}

/// A record may come long after those behind it only where their order decides nothing.
pub fn check_exact(plan: &Plan) -> Result<()> {
    // A deleted row, or one in another system, leaves nothing to tell its age by.
    let keeps_rows = matches!((&plan.work, &plan.target), (Work::Project(row), Target::Table(_)) if !row.deletes);
    let cause = if plan.timeline().is_some() || plan.holding.is_some() {
        "this connector's results depend on the order of its records. To read the input again, stop the connector and \
         DELETE /connectors/{name}/offsets"
    } else if plan.aggregation().is_none() && !keeps_rows {
        "an old record could replace a newer value of its key. To write them in order, stop the connector and move \
         it back to the first letter's offset with PATCH /connectors/{name}/offsets"
    } else if !plan.fields.headers.is_empty() {
        "this connector reads headers, which a dead letter does not keep exactly. Produce the records again"
    } else {
        return Ok(());
    };
    Err(Error::config(format!("Dead letters cannot be retried here: {cause}.")))
}

/// Blocks. The plan must keep bad records, and `epoch` be the running connector's.
pub fn run(host: &Host, plan: &Plan, epoch: i64, letters: Vec<KeptLetter>) -> Result<Outcome> {
    regions::load(host, plan)?;
    let (letters, others): (Vec<_>, Vec<_>) = letters.into_iter().partition(|letter| letter.is_whole);
    let store = host.store_of(plan)?;
    // As in a backfill, time stands still: a retry closes no window.
    let mut retry =
        Retry { host, store: store.clone(), plan, committer: Committer::new(&store, plan, epoch, true, None) };
    let counters = if letters.is_empty() { Counters::default() } else { retry.commit(&letters, None)? };
    Ok(Outcome { counters, not_retryable: others.len() })
}

impl Retry<'_> {
    /// `refusal` is the database's, of these very letters when they are one.
    fn commit(&mut self, letters: &[KeptLetter], refusal: Option<&Error>) -> Result<Counters> {
        let mut batch = self.fold(letters, refusal)?;
        let counters = batch.counters;
        // They were counted when they were first read.
        batch.counters += Counters { read: -counters.read, bad: -counters.read, ..Counters::default() };
        let commit = Commit {
            batches: vec![batch],
            more: &mut Vec::new,
            partitions: &[],
            ending: Ending::NotYet,
            now: now() / 1000,
        };
        match self.host.runtime.block_on(self.committer.commit(commit)) {
            Ok(_) => Ok(counters),
            Err(Refusal::Failed(error)) if error.kind() != ErrorKind::Record || refusal.is_some() => Err(error),
            Err(Refusal::Failed(error)) if letters.len() == 1 => self.commit(letters, Some(&error)),
            Err(Refusal::Failed(_)) => {
                // As with pages, the newer go first.
                let (older, newer) = letters.split_at(letters.len() / 2);
                let mut counters = self.commit(newer, None)?;
                counters += self.commit(older, None)?;
                Ok(counters)
            }
            Err(Refusal::Stale | Refusal::Superseded) => Err(Error::outage(
                "Another retry, a closing window or a new config came first. Nothing is counted twice; call again.",
            )),
        }
    }

    fn fold(&self, letters: &[KeptLetter], refusal: Option<&Error>) -> Result<Batch> {
        let progress = self.host.runtime.block_on(self.store.progress(&self.plan.name))?;
        let progress = progress.ok_or_else(|| Error::outage("the connector's row in hexline.progress is gone."))?;
        let (mut pipeline, mut chunk) = (Pipeline::new(self.plan, None).of_task(Some(0)), Chunk::default());
        let mut batch = Batch::default();
        for letter in letters {
            chunk.clear();
            chunk.partition.clone_from(&letter.partition);
            chunk.push(letter.record());
            let mut folding = Folding {
                batch: &mut batch,
                refused: refusal.map(|error| (letter.offset, error)),
                stream_time: progress.marks.get(&letter.partition).map_or(DAWN, |mark| mark.stream_time),
                closed_until: progress.closed_until,
                is_backfill: false,
            };
            pipeline.fold(&chunk, 0..1, &mut folding).1?;
            batch.retried.push(Retried {
                id: letter.id,
                not_before: letter.not_before,
                again: batch.dead_letters.pop(),
            });
        }
        Ok(batch)
    }
}
