//! One step: up to a thousand records go through each join, the filter and the processors, and into a batch.

use hexline_api::{Error, Result, Value, Values};
use hexline_postgres::Transaction;

use super::process::Process;
use super::{Pending, Releaser, STEP_RECORDS, keyed_join};
use crate::join::join_key;
use crate::plan::{Holding, Join, JoinMode, Joined};
use crate::runtime::pipeline::{Cohort, Folding, Moving, Stop};
use crate::store::holding::{Role, Shelves, Tally, Waiting, shelf};
use crate::store::{Batch, Refusal};
use crate::window::DAWN;

/// Past it a step is tried again with fewer records.
const MOST_MOVING: usize = 256 * STEP_RECORDS;
const LEAST_BATCH_BYTES: usize = 1 << 20;

/// One commit's work.
pub struct Run<'r, 'p, W> {
    pub(super) releaser: &'r mut Releaser<'p>,
    pub(super) tx: Option<&'r Transaction>,
    pub(super) shelves: &'r mut Shelves,
    write: &'r mut W,
}

/// A record and its join key, which it lacks if a part is NULL.
type WithKey<'a> = (Moving<'a>, Option<&'a [u8]>);

/// The records that come out of a join.
pub struct Pairing<'p, 'a> {
    holding: &'p Holding,
    join: &'p Join,
    paired: Vec<Moving<'a>>,
    /// How many records found a match, and how many none.
    counts: [usize; 2],
}

impl<'r, 'p, W: AsyncFnMut(Batch) -> Result<(), Refusal>> Run<'r, 'p, W> {
    pub fn new(
        releaser: &'r mut Releaser<'p>,
        tx: Option<&'r Transaction>,
        shelves: &'r mut Shelves,
        write: &'r mut W,
    ) -> Self {
        Self { releaser, tx, shelves, write }
    }

    /// How many more records it may release.
    pub fn room(&self) -> usize {
        let search = &self.releaser.search;
        search.limit.map_or(usize::MAX, |limit| limit - search.released)
    }

    /// A step of records that have waited for their turn.
    pub async fn release(&mut self, step: &[Waiting], tally: &mut Tally) -> Result<(), Refusal> {
        let Releaser { holding, search, .. } = &mut *self.releaser;
        let before = search.released;
        let last = step.last().filter(|it| !matches!(it.ticket.role, Role::Side(_)) && holding.intake.is_none());
        (search.released, search.last) = (before + step.len(), last.map(Waiting::identity));
        tally.held_own -= step.iter().filter(|it| !matches!(it.ticket.role, Role::Side(_))).count() as i64;
        if let Err(Stop { at, error }) = self.pass(step, tally).await? {
            self.releaser.search.stopped_after = Some(before + at);
            return Err(error.into());
        }
        self.pass_made(tally).await
    }

    /// A step of any others.
    pub async fn step(&mut self, step: &[Waiting], tally: &mut Tally) -> Result<(), Refusal> {
        self.pass(step, tally).await?.map_err(|stop| Error::fatal(stop.error))?;
        self.pass_made(tally).await
    }

    /// Sends on what the stages have made, and keeps memory within its limits.
    pub async fn pass_made(&mut self, tally: &mut Tally) -> Result<(), Refusal> {
        for step in self.releaser.pending.made.take_unmatched().chunks(STEP_RECORDS) {
            self.pass(step, tally).await?.map_err(|stop| Error::fatal(stop.error))?;
        }
        for step in self.releaser.pending.made.take_outputs().chunks(STEP_RECORDS) {
            let Releaser { holding, is_backfill, outputs, pending, .. } = &mut *self.releaser;
            let mut folding = folding(holding, *is_backfill, &mut pending.batch, pending.closed_until);
            let (mut cohort, moving) = outputs.cohort(step, None)?;
            moving.iter().try_for_each(|moving| cohort.finish(moving, &mut folding))?;
            cohort.account(folding.batch).map_err(|stop| Error::fatal(stop.error))?;
        }
        let limit = self.releaser.plan.cache_bytes;
        self.shelves.shrink_to(self.tx, limit / 3).await?;
        if self.tx.is_some() && self.releaser.pending.batch.bytes() > (limit / 6).max(LEAST_BATCH_BYTES) {
            self.write().await?;
        }
        Ok(())
    }

    pub async fn write(&mut self) -> Result<(), Refusal> {
        (self.write)(std::mem::take(&mut self.releaser.pending.batch)).await
    }

    async fn pass(&mut self, step: &[Waiting], tally: &mut Tally) -> Result<Result<(), Stop>> {
        let Self { releaser, tx, shelves, .. } = self;
        let Releaser { holding, is_backfill, pipeline, lookups, search, pending, .. } = &mut **releaser;
        let Pending { batch, made, closed_until, .. } = pending;
        let mut folding = folding(holding, *is_backfill, batch, *closed_until);
        let (mut cohort, mut moving) = pipeline.cohort(step, search.refused.as_ref())?;

        let is_unmatched = step[0].ticket.role == Role::Unmatched;
        for (number, join) in holding.joins.iter().enumerate().filter(|_| !is_unmatched) {
            let mut pairing = Pairing { holding, join, paired: Vec::with_capacity(moving.len()), counts: [0; 2] };
            let joined = match &join.with {
                Joined::Lookup { .. } => lookups.join(*tx, (number, join), &mut cohort, moving, &mut pairing).await,
                Joined::Features { features, nearest_metres } => {
                    super::features::join(join, features, *nearest_metres, &mut cohort, moving, &mut pairing)
                }
                _ => keyed_join::join(*tx, shelves, made, (number, join), &mut cohort, moving, &mut pairing).await,
            };
            joined.map_err(|error| error.at(format_args!("join {}", join.name)))?;
            let (stage, [matched, unmatched]) = (format!("join {}", join.name), pairing.counts);
            let rows = step.iter().filter(|it| it.ticket.role == Role::Side(number)).count();
            let counts = [("matched", matched), ("unmatched", unmatched), ("read", rows)];
            counts
                .into_iter()
                .take(2 + usize::from(join.side().is_some()))
                .for_each(|it| tally.count(&stage, it.0, it.1));
            moving = pairing.paired;
        }
        if !holding.processors.is_empty() {
            let mut kept = Vec::with_capacity(moving.len());
            for record in moving {
                let verdict = cohort.is_kept(&record);
                kept.extend(cohort.or_bad(record.at, verdict)?.filter(|is_kept| *is_kept).map(|_| record));
            }
            moving = kept;
        }
        for processing in &holding.processors {
            moving = Process { processing, tx: *tx, shelves, made, tally }.records(&mut cohort, moving).await?;
        }
        moving.iter().try_for_each(|moving| cohort.finish(moving, &mut folding))?;
        if folding.batch.is_spoilt {
            return Err(Error::fatal("an aggregate's state has grown past its limit."));
        }
        Ok(cohort.account(folding.batch))
    }
}

fn folding<'f>(holding: &Holding, is_backfill: bool, batch: &'f mut Batch, closed_until: i64) -> Folding<'f> {
    // Records that come in order have been judged already.
    let is_backfill = is_backfill || holding.is_ordered;
    Folding { batch, refused: None, stream_time: DAWN, closed_until, is_backfill }
}

impl<'a> Pairing<'_, 'a> {
    /// Lets the record go on once with each match, or as the join's mode has it with none.
    pub fn pair(&mut self, mut record: Moving<'a>, matches: impl ExactSizeIterator<Item = Values<'a>>) -> Result<()> {
        if record.is_gone {
            self.paired.push(record);
            return Ok(());
        }
        self.counts[usize::from(matches.len() == 0)] += 1;
        if matches.len() == 0 {
            record.is_gone = self.join.mode == JoinMode::Inner;
            self.paired.extend(Some(record).filter(|record| !record.is_gone || self.holding.follows_tables()));
            return Ok(());
        }
        if self.paired.len() + matches.len() > MOST_MOVING {
            return Err(Error::record(format!("it would have more than {MOST_MOVING} matches. Join on more fields.")));
        }
        for fields in matches {
            record.named[self.join.part] = Value::Struct(fields);
            self.paired.push(record.clone());
        }
        Ok(())
    }
}

/// Bad records are left out.
pub fn with_keys<'p: 'a, 'a>(
    (number, join): (usize, &'p Join),
    cohort: &mut Cohort<'p, 'a>,
    moving: Vec<Moving<'a>>,
) -> Result<Vec<WithKey<'a>>> {
    let mut keyed = Vec::with_capacity(moving.len());
    for record in moving {
        let key = match record.is_gone {
            true => Ok(None),
            false => {
                cohort.values(&record, join.on.iter()).and_then(|on| join_key(shelf::rows(number), &on, cohort.arena()))
            }
        };
        keyed.extend(cohort.or_bad(record.at, key)?.map(|key| (record, key)));
    }
    Ok(keyed)
}
