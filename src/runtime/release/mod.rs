//! Gives held records their turn, inside the commit: joins, filter, processors, and then the ordinary last stages.

mod features;
mod keyed_join;
mod lookup;
mod made;
mod process;
mod step;
mod timers;

use std::time::{Duration, Instant};

use hexline_api::{Error, Result};
use hexline_postgres::Transaction;

use self::features::FeatureReader;
use self::lookup::Lookups;
use self::made::Made;
use self::step::Run;
use super::pipeline::Pipeline;
use super::{Host, loosen};
use crate::plan::{Holding, Plan};
use crate::store::holding::{Buffer, Identity, Rank, Release, Role, Round, Shelves, Tally, Waiting};
use crate::store::results::refused_result;
use crate::store::{Batch, Refusal};

/// Few enough to stay in the processor's cache from one stage to the next.
const STEP_RECORDS: usize = 1024;
/// A commit stops releasing after this long, so that results show and the connector can be stopped.
const LONGEST_RUN: Duration = Duration::from_secs(1);

pub struct Releaser<'p> {
    plan: &'p Plan,
    holding: &'p Holding,
    is_backfill: bool,
    pipeline: Pipeline<'p>,
    /// For a processor's own outputs.
    outputs: Pipeline<'p>,
    lookups: Lookups,
    features: FeatureReader<'p>,
    stored: Option<(Buffer, Shelves)>,
    /// What the present commit has yet to write or to do.
    pending: Pending,
    search: Search,
}

#[derive(Default)]
struct Pending {
    batch: Batch,
    made: Made,
    closed_until: i64,
    /// Unless records remain whose turn has come: up to when timers are due, and whether the input is over.
    timers: Option<(i64, bool)>,
}

/// Closes in on a record that is at fault, over several commits.
#[derive(Default)]
struct Search {
    /// The most records that a commit releases.
    limit: Option<usize>,
    refused: Option<(Identity, Error)>,
    /// Of the last commit: how many it released, the last one if a replay can do without it, and how many came before
    /// one that stopped it.
    released: usize,
    last: Option<Identity>,
    stopped_after: Option<usize>,
}

impl Search {
    /// Forgets the last commit.
    fn go_on(&mut self, limit: Option<usize>) {
        *self = Self { limit, refused: self.refused.take(), ..Self::default() };
    }
}

impl<'p> Releaser<'p> {
    /// `None` for a connector with no joins or processors. One that belongs to no task only rehearses.
    pub fn new(host: &Host, plan: &'p Plan, is_backfill: bool, task: Option<usize>) -> Result<Option<Self>> {
        let Some(holding) = &plan.holding else { return Ok(None) };
        let mut features = FeatureReader::new(host.database_of(plan), holding)?;
        host.runtime.block_on(features.refresh())?;
        Ok(Some(Self {
            plan,
            holding,
            is_backfill,
            pipeline: Pipeline::after_holding(plan, plan.reading()).of_task(task),
            outputs: Pipeline::after_holding(plan, plan.output_reading()).of_task(task),
            lookups: Lookups::new(host.database_of(plan), holding)?,
            features,
            stored: None,
            pending: Pending::default(),
            search: Search::default(),
        }))
    }

    /// Numbers the arrivals. Gives the table rows that cannot wait, and the rest.
    fn sort_out(&self, round: &mut Round, tally: &mut Tally) -> (Vec<Waiting>, Vec<Waiting>) {
        let mut arrivals = Vec::with_capacity(round.arrivals.iter().map(|held| held.len()).sum());
        // The sides' batches are the last. They go first, so that a record meets the rows that came with it.
        for mut waiting in round.arrivals.drain(..).rev().flat_map(|held| held.into_waiting()) {
            tally.arrivals += 1;
            waiting.ticket.rank.serial = tally.arrivals;
            let side = if let Role::Side(join) = waiting.ticket.role { self.holding.joins[join].side() } else { None };
            tally.held_own += i64::from(side.is_none());
            tally.last_time =
                tally.last_time.max(Some(waiting.ticket.time).filter(|_| side.is_none_or(|it| it.is_stream)));
            arrivals.push(waiting);
        }
        let is_urgent = |waiting: &mut Waiting| match waiting.ticket.role {
            Role::Side(join) if self.holding.is_ordered => {
                let is_late = Some(waiting.ticket.rank.time.div_euclid(1000)) <= tally.sealed_until;
                is_late || self.holding.joins[join].side().is_some_and(|side| !side.is_timed)
            }
            _ => false,
        };
        (arrivals.extract_if(.., is_urgent).collect(), arrivals)
    }
}

impl Release for Releaser<'_> {
    async fn run(
        &mut self,
        tx: Option<&Transaction>,
        mut round: Round,
        tally: &mut Tally,
        write: &mut impl AsyncFnMut(Batch) -> Result<(), Refusal>,
    ) -> Result<bool, Refusal> {
        let (mut buffer, mut shelves) = match self.stored.take() {
            Some(stored) => stored,
            None => {
                let [waiting, keyed] = &round.tables;
                (Buffer::open(tx, waiting.clone(), tally).await?, Shelves::open(tx, keyed, tally.has_state).await?)
            }
        };
        let (urgent, fresh) = self.sort_out(&mut round, tally);
        tally.has_state |= self.holding.has_state() && tally.arrivals > 0;
        buffer.add(fresh, tally);
        let mut until = Rank::after(i64::MAX - 1);
        if self.holding.is_ordered {
            // Closing expires a stream's rows, so a record that could still have met one is late from then on.
            let last =
                tally.last_time.filter(|_| round.is_closing).map(|it| it.saturating_add(self.holding.longest_before()));
            tally.sealed_until = tally.sealed_until.max(round.until).max(last.map(|time| time.div_euclid(1000)));
            until =
                tally.sealed_until.map_or(Rank::LEAST, |it| Rank::after(it.saturating_mul(1000).saturating_add(999)));
        }
        if tally.held > 0 {
            self.features.refresh().await?;
        }

        let (began, step_records) = (Instant::now(), self.lookups.step_records().unwrap_or(STEP_RECORDS));
        self.pending.closed_until = round.closed_until;
        let mut run = Run::new(self, tx, &mut shelves, write);
        for step in urgent.chunks(STEP_RECORDS) {
            run.step(step, tally).await?;
        }
        let is_unfinished = loop {
            let room = run.room().min(step_records);
            if room == 0 || tx.is_some() && began.elapsed() > LONGEST_RUN {
                break tally.held > 0;
            }
            let step = buffer.next(tx, until, room, tally).await?;
            if step.is_empty() {
                break false;
            }
            run.release(&step, tally).await?;
        };
        self.pending.timers = (!is_unfinished).then_some((until.time, round.is_closing));
        if let Some(tx) = tx.filter(|_| buffer.fresh_bytes() > self.plan.cache_bytes / 4) {
            buffer.store(tx, tally).await?;
        }
        self.stored = Some((buffer, shelves));
        Ok(is_unfinished)
    }

    async fn finish(
        &mut self,
        tx: Option<&Transaction>,
        tally: &mut Tally,
        write: &mut impl AsyncFnMut(Batch) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let (Some((mut buffer, mut shelves)), timers) = (self.stored.take(), self.pending.timers) else {
            return Ok(());
        };
        let mut run = Run::new(self, tx, &mut shelves, write);
        run.replay_followers(tally).await?;
        if let Some((until, is_closing)) = timers {
            run.fire_timers(until, is_closing, tally).await?;
            tally.done_until = tally.sealed_until;
        }
        run.write().await?;

        if let Some(tx) = tx {
            shelves.flush(Some(tx)).await?;
            buffer.store(tx, tally).await?;
        }
        if tally.held_bytes > self.holding.most_bytes {
            return Err(Refusal::Failed(Error::fatal(format!(
                "more than buffer.max.bytes ({}) of records would wait for their turn. Raise it, shorten window.grace, \
                 or see in the status which partition holds time back.",
                self.holding.most_bytes
            ))));
        }
        self.search.go_on(self.search.limit.and_then(loosen));
        self.stored = Some((buffer, shelves));
        Ok(())
    }

    fn forget(&mut self) {
        (self.stored, self.pending) = (None, Pending::default());
        self.search.go_on(self.search.limit);
    }

    fn blame(&mut self, error: Error) -> Refusal {
        let Search { limit, refused, released, last, stopped_after } = &mut self.search;
        let is_new = |culprit: &Identity| refused.as_ref().is_none_or(|known| known.0 != *culprit);
        match (*stopped_after, *released, last.take().filter(is_new)) {
            (Some(0), ..) => return Refusal::Failed(Error::fatal(error)),
            (Some(before), ..) => *limit = Some(before),
            (None, 2.., _) => *limit = Some(*released / 2),
            (None, 1, Some(culprit)) => (*limit, *refused) = (Some(1), Some((culprit, error))),
            _ => return Refusal::Failed(refused_result(error)),
        }
        Refusal::Stale
    }
}
