//! A connector's life: its threads start, run until something gives, and after an outage start again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use hexline_api::{Error, ErrorKind, Result};

use super::feed::Feed;
use super::pacer::Pacer;
use super::release::Releaser;
use super::signal::Backoff;
use super::status::Waiter;
use super::{Host, Signal, Status, relay, task};
use crate::plan::Plan;
use crate::store::{Ending, Progress, Refusal, Start, Store};

/// A run that has never got going gives up after this long, since an address is then likely wrong.
const PATIENCE_AT_START: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    ToTheEnd { closes_windows: bool },
}

pub struct Connector {
    pub host: Arc<Host>,
    pub plan: Arc<Plan>,
    pub store: Store,
    pub mode: Mode,
    pub status: Arc<Status>,
    pub signal: Arc<Signal>,
}

impl Mode {
    pub fn stops_at_end(self) -> bool {
        self != Mode::Live
    }
}

impl Connector {
    /// Outside any worker. Also tells how many records had been read before, if the connector got as far as starting.
    pub fn run_alone(&self, start: Start) -> (Option<i64>, Result<()>) {
        let Connector { host, store, plan, .. } = self;
        let mut read_before = None;
        let outcome = self.run(|| {
            host.runtime.block_on(async {
                if read_before.is_some() {
                    let taken_over =
                        || Error::fatal(format!("another process has changed, reset or deleted {:?}.", plan.name));
                    return store.epoch_of(plan).await?.ok_or_else(taken_over).map(Some);
                }
                let epoch = store.adopt(plan, start).await?;
                read_before = store.progress(&plan.name).await?.map(|progress| progress.counters.read);
                Ok(Some(epoch))
            })
        });
        (read_before, outcome)
    }

    /// Blocks until the input ends, the signal stops it or it fails. Before each start `adopt` gives
    /// the epoch, or `None` if this config is no longer the connector's.
    pub fn run(&self, mut adopt: impl FnMut() -> Result<Option<i64>>) -> Result<()> {
        let _span = tracing::info_span!("connector", connector = self.plan.name).entered();
        let (began, mut backoff) = (Instant::now(), Backoff::new());
        loop {
            let outcome = adopt().map_err(Refusal::Failed).and_then(|epoch| match epoch {
                Some(epoch) => catch_panic(|| Ok(self.run_threads(epoch)))?,
                None => Ok(()),
            });
            match outcome {
                Ok(()) => return Ok(()),
                Err(Refusal::Failed(error)) if error.kind() != ErrorKind::Outage => return Err(error),
                Err(Refusal::Failed(error)) => {
                    if self.mode.stops_at_end() && !self.status.has_committed() && began.elapsed() > PATIENCE_AT_START {
                        return Err(error);
                    }
                    self.status.set_waiting(Waiter::Connector, Some(error.to_string()));
                }
                Err(Refusal::Superseded | Refusal::Stale) => {}
            }
            backoff.sleep(&self.signal);
            if self.signal.is_stopped() {
                return Ok(());
            }
        }
    }

    fn run_threads(&self, epoch: i64) -> Result<(), Refusal> {
        super::regions::load(&self.host, &self.plan)?;
        super::questions::install(&self.host, &self.plan)?;
        let progress = self.progress()?;
        self.plan.timeline().inspect(|timeline| timeline.begin_at(progress.began));
        self.status.set_progress(progress);
        let _trimmer = super::trim::Trimmer::start(self);
        let releaser = Releaser::new(&self.host, &self.plan, self.is_backfill(), Some(0))?;
        let feeds: Vec<Feed> =
            (0..self.plan.tasks + self.plan.sides().count()).map(|_| Feed::new(&self.plan)).collect();
        let (relay_signal, relay_failure) = (Signal::default(), OnceLock::new());
        thread::scope(|scope| {
            let _dismissal = Dismissal { feeds: &feeds, relay: &relay_signal };
            for (index, feed) in feeds.iter().enumerate() {
                spawn(scope, format!("task-{index}"), move || task::run(self, feed, index))?;
            }
            if let Some(output) = self.plan.output() {
                spawn(scope, "relay".into(), || {
                    if let Err(error) = catch_panic(|| relay::run(self, output, epoch, &relay_signal)) {
                        relay_failure.get_or_init(|| error);
                        self.signal.wake();
                    }
                })?;
            }
            Pacer::new(self, epoch, &feeds, &relay_signal, releaser).run(|| relay_failure.get().cloned())
        })?;
        Ok(relay_failure.into_inner().map_or(Ok(()), Err)?)
    }

    pub(super) fn progress(&self) -> Result<Progress> {
        let progress = self.host.runtime.block_on(self.store.progress(&self.plan.name))?;
        progress.ok_or_else(|| Error::outage("the connector's row in hexline.progress is gone."))
    }

    pub(super) fn is_backfill(&self) -> bool {
        self.mode.stops_at_end() && self.plan.input.is_backfill()
    }

    /// What the end of the input means.
    pub(super) fn ending(&self) -> Ending {
        // With no grace only the end of a backfill can make a window final.
        let has_no_other_end = self.plan.aggregation().is_some_and(|it| it.emits_final && it.windowing.grace.is_none());
        match self.mode {
            Mode::ToTheEnd { closes_windows } if closes_windows || has_no_other_end => Ending::ReachedAndClosing,
            _ => Ending::Reached,
        }
    }
}

/// Lets the other threads go however the committer ends, a panic included.
struct Dismissal<'a> {
    feeds: &'a [Feed],
    relay: &'a Signal,
}

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.feeds.iter().for_each(|feed| feed.answer(|state| state.is_closed = true));
        self.relay.stop();
    }
}

fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, name: String, work: impl FnOnce() + Send + 'scope) -> Result<()> {
    let span = tracing::Span::current();
    let spawned = thread::Builder::new().name(name).spawn_scoped(scope, move || span.in_scope(work));
    spawned.map(drop).map_err(|error| Error::outage(format!("no thread could be started: {error}")))
}

/// One connector's bug must not take the others down.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::fatal("hexline met a bug of its own; the log has the details. Nothing is lost."))
    })
}
