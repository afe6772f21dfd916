//! Decides when to commit, and what the tasks do after each outcome.

use std::ops::Range;
use std::time::{Duration, Instant};

use hexline_api::{Error, ErrorKind, Partition};

use super::feed::{Feed, FeedState, Handover};
use super::release::Releaser;
use super::status::Waiter;
use super::{Connector, Signal, loosen, now};
use crate::plan::Plan;
use crate::store::{Commit, Committer, Ending, Progress, Refusal};

/// Where windows close, idle partitions are looked at this often.
const TICK: Duration = Duration::from_millis(500);
const FIRST_RECORDS_WAIT: Duration = Duration::from_secs(15);
/// From this many records a second on, commits are a whole `commit.interval` apart.
const LOAD_RATE: f64 = 1000.0;
/// While catching up, the spacing doubles up to this many intervals.
const LONGEST_STRETCH: u32 = 10;
/// A commit that takes batch after batch holds the connector's lock, for which a change of config waits 5 s.
const LONGEST_GATHERING: Duration = Duration::from_millis(2500);

pub struct Pacer<'a> {
    connector: &'a Connector,
    /// The plan's own tasks, and then one for each side of a join.
    feeds: &'a [Feed],
    relay: &'a Signal,
    committer: Committer<'a, Releaser<'a>>,
    /// The connector's own input waits until the tables that it is joined with have been read.
    awaits_tables: bool,
    is_releasing: bool,
    began: Instant,
    last_commit: Instant,
    /// Records a second, over about the last second.
    rate: f64,
    stretch: u32,
    has_backlog: bool,
    /// Feeds are committed one at a time while a refused record is being sought.
    turn: usize,
}

/// The feeds at a glance.
#[derive(Default)]
struct Survey {
    has_news: bool,
    is_behind: bool,
    is_urgent: bool,
    is_seeking: bool,
    ended: usize,
    partitions: Vec<Partition>,
}

impl<'a> Pacer<'a> {
    pub fn new(
        connector: &'a Connector,
        epoch: i64,
        feeds: &'a [Feed],
        relay: &'a Signal,
        releaser: Option<Releaser<'a>>,
    ) -> Self {
        let committer = Committer::new(&connector.store, &connector.plan, epoch, connector.is_backfill(), releaser);
        Self {
            connector,
            feeds,
            relay,
            committer,
            awaits_tables: connector.plan.sides().any(|(_, side)| !side.is_stream),
            is_releasing: false,
            began: Instant::now(),
            last_commit: Instant::now(),
            rate: 0.0,
            stretch: 1,
            has_backlog: false,
            turn: 0,
        }
    }

    /// Commits until the input ends or the connector is stopped. `failure` tells of the relay's.
    pub fn run(&mut self, failure: impl Fn() -> Option<Error>) -> Result<(), Refusal> {
        loop {
            failure().map_or(Ok(()), Err)?;
            let is_stopping = self.connector.signal.is_stopped();
            let survey = self.survey();
            if is_stopping && !survey.has_news {
                return Ok(());
            }
            match self.due(&survey) {
                Some(due) if is_stopping || due <= Instant::now() => {
                    if self.commit(&survey)? || is_stopping {
                        return Ok(());
                    }
                }
                due => self.connector.signal.wait_until(due.unwrap_or_else(|| Instant::now() + 10 * TICK)),
            }
        }
    }

    fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        let (own, mut is_discovered) = (self.connector.plan.tasks, Vec::new());
        for (index, state) in self.feeds.iter().map(Feed::lock).enumerate() {
            survey.partitions.extend(state.discovered.iter().cloned());
            is_discovered.push(!state.discovered.is_empty() || state.has_ended);
            if index < own && self.awaits_tables {
                continue;
            }
            survey.has_news |= state.has_news();
            survey.is_behind |= state.is_behind || state.is_blocked;
            survey.is_urgent |=
                state.is_blocked || state.halt.is_some() || state.has_ended && self.awaits_tables && state.has_news();
            survey.is_seeking |= state.limit.is_some();
            survey.ended += usize::from(state.has_ended);
        }
        // Time cannot be judged by some of the inputs alone.
        if !is_discovered[..own].contains(&true) || is_discovered[own..].contains(&false) {
            survey.partitions.clear();
        }
        survey.partitions.sort_unstable();
        survey.partitions.dedup();
        survey
    }

    fn due(&self, survey: &Survey) -> Option<Instant> {
        let interval = self.connector.plan.commit_interval;
        let spacing = if survey.is_urgent || survey.ended == self.feeds.len() || self.has_backlog {
            Duration::ZERO
        } else if survey.has_news && survey.is_behind {
            interval * self.stretch
        } else if survey.has_news {
            interval.mul_f64((self.rate / LOAD_RATE).min(1.0))
        } else {
            (self.connector.plan.closing().is_some() || self.connector.plan.holding.is_some()).then_some(TICK)?
        };
        Some(self.last_commit + spacing)
    }

    /// Tells whether all is done.
    fn commit(&mut self, survey: &Survey) -> Result<bool, Refusal> {
        let _step = self.connector.status.step("a commit to the database");
        let (connector, all, chosen) = (self.connector, self.feeds, self.choose(survey));
        let (plan, feeds) = (&*connector.plan, &all[chosen.clone()]);
        let take = || Vec::from_iter(chosen.clone().map(|index| take(plan, all, index)));
        let handovers = take();
        let has_ended = feeds.len() == self.feeds.len() && handovers.iter().all(|handover| handover.has_ended);
        let halt = handovers.iter().find_map(|handover| handover.halt.clone());
        let batches: Vec<_> = handovers.into_iter().map(|handover| handover.batch).collect();
        if let Some(error) = halt.clone().filter(|_| batches.iter().any(|batch| batch.is_spoilt)) {
            return Err(error.into());
        }
        let counts: Vec<_> = batches.iter().map(|batch| batch.records() as usize).collect();
        let mut moved: Vec<Vec<_>> =
            batches.iter().map(|batch| batch.advances.iter().map(|it| it.partition.clone()).collect()).collect();
        let last_record = batches.iter().find_map(|batch| batch.last_record.clone());
        self.note_pace(counts.iter().sum(), survey.is_behind);

        let ending = if has_ended { self.connector.ending() } else { Ending::NotYet };
        let deadline = Instant::now() + (plan.commit_interval * 4 * self.stretch).min(LONGEST_GATHERING);
        let mut more = || {
            let batches = if awaits_full_batch(connector, feeds, deadline) { take() } else { Vec::new() };
            for (handover, moved) in batches.iter().zip(&mut moved) {
                let advanced = handover.batch.advances.iter().map(|it| it.partition.clone());
                moved.extend(Vec::from_iter(advanced.filter(|it| !moved.contains(it))));
            }
            batches.into_iter().map(|handover| handover.batch).collect()
        };
        let commit = Commit { batches, more: &mut more, partitions: &survey.partitions, ending, now: now() / 1000 };
        match connector.host.runtime.block_on(self.committer.commit(commit)) {
            Ok(committed) => {
                for (feed, moved) in feeds.iter().zip(&moved) {
                    feed.answer(|state| {
                        state.confirm(plan, &committed.progress, moved);
                        state.limit = state.limit.and_then(loosen);
                    });
                }
                self.relay.wake();
                (self.has_backlog, self.is_releasing) = (committed.has_backlog, committed.is_releasing);
                self.awaits_tables = self.awaits_tables && !self.has_read_tables(&committed.progress);
                self.connector.status.set_progress(committed.progress);
                halt.map_or(Ok(()), Err)?;
                self.connector.status.set_closure(committed.closure);
                // A tick that comes before the first records has not tried the lookup that was down.
                let is_mere_tick = plan.holding.is_some() && !feeds.is_empty() && moved.iter().all(Vec::is_empty);
                if !is_mere_tick || self.began.elapsed() > FIRST_RECORDS_WAIT {
                    self.connector.status.set_waiting(Waiter::Connector, None);
                }
                Ok(has_ended && !self.has_backlog)
            }
            Err(Refusal::Stale) => {
                tracing::debug!("a batch was overtaken; going back to what is stored");
                feeds.iter().for_each(|feed| feed.answer(|state| state.rewind()));
                Ok(false)
            }
            Err(Refusal::Failed(error)) if error.kind() == ErrorKind::Record && plan.holding.is_none() => {
                replay_in_halves(feeds, &counts, last_record, error)?;
                Ok(false)
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// The feeds to take from.
    fn choose(&mut self, survey: &Survey) -> Range<usize> {
        let count = self.feeds.len();
        let mut turns = (1..=count).map(|step| (self.turn + step) % count).filter(|_| survey.is_seeking);
        match turns.find(|&turn| self.feeds[turn].lock().batch.counters.read > 0) {
            Some(turn) => {
                self.turn = turn;
                turn..turn + 1
            }
            None if self.is_releasing => 0..0,
            None if self.awaits_tables => self.connector.plan.tasks..count,
            None => 0..count,
        }
    }

    fn has_read_tables(&self, progress: &Progress) -> bool {
        let Connector { plan, mode, .. } = self.connector;
        plan.sides().zip(&self.feeds[plan.tasks..]).filter(|((_, side), _)| !side.is_stream).all(|(_, feed)| {
            let state = feed.lock();
            let is_read = if mode.stops_at_end() {
                state.has_ended && !state.has_news()
            } else {
                // What is stored may be from before a restart. With no partition for this long, another worker reads them.
                let is_assigned = !state.cursors.is_empty() || self.began.elapsed() > FIRST_RECORDS_WAIT;
                is_assigned && progress.has_all_caught_up(&state.discovered)
            };
            is_read && state.has_caught_up()
        })
    }

    fn note_pace(&mut self, records: usize, is_behind: bool) {
        self.rate = self.rate * (-self.last_commit.elapsed().as_secs_f64()).exp() + records as f64;
        self.stretch = if is_behind { (2 * self.stretch).min(LONGEST_STRETCH) } else { 1 };
        self.last_commit = Instant::now();
    }
}

/// A table is idle as soon as it has been read to its end.
fn take(plan: &Plan, feeds: &[Feed], index: usize) -> Handover {
    let side = plan.side_of_task(index);
    let idle = if side.is_some_and(|(_, side)| !side.is_stream) { Duration::ZERO } else { plan.timing.idle };
    feeds[index].answer(|state| state.take(plan.has_closure().then_some(idle)))
}

/// False once the backlog is over, the deadline has passed, or anything else needs the commit to end.
fn awaits_full_batch(connector: &Connector, feeds: &[Feed], deadline: Instant) -> bool {
    loop {
        let any = |holds: fn(&FeedState) -> bool| feeds.iter().any(|feed| holds(&feed.lock()));
        let must_end = connector.signal.is_stopped() || any(|state| state.halt.is_some());
        if must_end || Instant::now() >= deadline || !any(|state| state.is_behind || state.is_blocked) {
            return false;
        }
        if any(|state| state.is_blocked) {
            return true;
        }
        connector.signal.wait_until(deadline);
    }
}

/// The database refused a value. Once its record stands alone, the replay treats that one as bad.
fn replay_in_halves(
    feeds: &[Feed],
    counts: &[usize],
    last_record: Option<(Partition, i64)>,
    error: Error,
) -> Result<(), Error> {
    let culprit = match counts.iter().sum() {
        0 => return Err(Error::fatal(error)),
        1 => last_record,
        _ => None,
    };
    for (feed, &count) in feeds.iter().zip(counts) {
        feed.answer(|state| {
            state.rewind();
            state.limit = (count > 0).then(|| (count / 2).max(1)).or(state.limit);
            match culprit.clone().filter(|_| count == 1) {
                // Even its dead letter is refused.
                Some(culprit) if state.refused.as_ref().is_some_and(|it| it.0 == culprit) => {
                    return Err(Error::fatal(&error));
                }
                Some(culprit) => state.refused = Some((culprit, error.clone())),
                None => {}
            }
            Ok(())
        })?;
    }
    Ok(())
}
