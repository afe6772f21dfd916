//! What a connector is doing, in words for its user.

mod lag;
mod moment;
mod rate;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexline_api::Value;
use parking_lot::Mutex;
use serde::Serialize;

pub use self::moment::Moment;
use super::Condition;
use crate::plan::Plan;
use crate::store::{Closure, Counters, Progress};
use crate::window::DAWN;

/// A commit or a delivery that takes longer is shown as a wait.
const LONG_STEP: Duration = Duration::from_secs(15);
/// Longer than a dead worker's partitions take to move.
const STALL: Duration = Duration::from_secs(30);

/// Written by the connector's threads, and read by REST and the command line.
#[derive(Default)]
pub struct Status(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    failure: Option<String>,
    waits: BTreeMap<Waiter, String>,
    progress: Option<Progress>,
    closure: Option<Closure>,
    /// The steps under way, each with what it waits for and when it began.
    steps: BTreeMap<&'static str, Instant>,
    last_commit: Option<Moment>,
    lag: lag::Lag,
    rate: rate::Rate,
}

/// Dropping it says that the step has ended.
pub(super) struct Step<'a>(&'a Status, &'static str);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Waiter {
    Connector,
    Task(usize),
    Relay,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub counters: Counters,
    /// Records that wait for their turn at joins and processors. They are not among the counters yet.
    #[serde(skip_serializing_if = "is_zero")]
    pub held: i64,
    /// Of each join and processor.
    #[serde(skip)]
    pub stages: BTreeMap<String, BTreeMap<String, i64>>,
    pub warnings: Vec<String>,
    pub lag: Option<i64>,
    pub rate: f64,
    pub last_commit: Option<Moment>,
    pub stream_time: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub windows: Option<WindowsReport>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rebuilding: bool,
}

#[derive(Serialize)]
pub struct WindowsReport {
    closed_until: Option<String>,
    stream_time: Option<String>,
    held_by: Option<Holder>,
    pub reason: String,
}

#[derive(Serialize)]
struct Holder {
    topic: String,
    partition: i32,
}

impl Status {
    pub fn condition(&self) -> Condition {
        let seen = self.0.lock();
        match (&seen.failure, seen.waits.values().next()) {
            (Some(failure), _) => Condition::Failed(failure.clone()),
            (None, Some(wait)) => Condition::Waiting(wait.clone()),
            (None, None) => match seen.steps.iter().find(|(_, began)| began.elapsed() > LONG_STEP) {
                Some((what, _)) => Condition::Waiting(format!("{what} has not ended after {LONG_STEP:?}.")),
                None => Condition::Working,
            },
        }
    }

    pub(super) fn step(&self, what: &'static str) -> Step<'_> {
        self.0.lock().steps.insert(what, Instant::now());
        Step(self, what)
    }

    pub(super) fn read(&self) -> Option<i64> {
        self.0.lock().progress.as_ref().map(|progress| progress.counters.read)
    }

    /// Another worker may have seen a later commit than this one has.
    pub(super) fn sample_rate(&self, read_elsewhere: Option<i64>) {
        if let Some(read) = self.read().max(read_elsewhere) {
            self.0.lock().rate.sample(read, Instant::now());
        }
    }

    /// The answer is kept for the next report even if the caller stops waiting for it.
    pub(super) async fn ask_for_lag(self: &Arc<Self>, plan: &Plan) {
        if self.0.lock().lag.should_ask() {
            let (status, input) = (Arc::clone(self), Arc::clone(&plan.input));
            let ask = move || {
                let extents = input.extents();
                status.0.lock().lag.learn(extents, Instant::now());
            };
            let _ = tokio::task::spawn_blocking(ask).await;
        }
    }

    /// By the reports so far.
    pub(super) fn stall(&self, plan: &Plan) -> Option<String> {
        // While catching up, commits are up to ten intervals apart.
        let patience = STALL + 10 * plan.commit_interval;
        self.0.lock().lag.stalled(patience, Instant::now()).map(|it| {
            format!("{} partition {} has records, and none has been committed for {patience:?}.", it.stream, it.number)
        })
    }

    pub fn fail(&self, message: String) {
        self.0.lock().failure = Some(message);
    }

    /// Logs a reason once, when it is new.
    pub(super) fn set_waiting(&self, waiter: Waiter, reason: Option<String>) {
        let mut seen = self.0.lock();
        match reason {
            Some(reason) => {
                if !seen.waits.values().any(|known| *known == reason) {
                    tracing::warn!("waiting: {reason}");
                }
                seen.waits.insert(waiter, reason);
            }
            None if seen.waits.remove(&waiter).is_some() && seen.waits.is_empty() => tracing::info!("going on"),
            None => {}
        }
    }

    pub fn set_progress(&self, progress: Progress) {
        let mut seen = self.0.lock();
        // What a commit hands back has the time of the one before it.
        seen.last_commit = seen.last_commit.max(progress.committed_at.map(Moment::from));
        seen.progress = Some(progress);
    }

    pub(super) fn set_closure(&self, closure: Closure) {
        self.0.lock().closure = Some(closure);
    }

    pub(super) fn has_committed(&self) -> bool {
        self.0.lock().closure.is_some()
    }

    pub fn report(&self, plan: &Plan) -> Report {
        let own_warnings = plan.warnings.iter().cloned().chain(plan.input.warnings());
        let own_warnings =
            own_warnings.chain(plan.sides().flat_map(|(_, side)| side.reading().input.warnings())).collect();
        let seen = &mut *self.0.lock();
        let committed = |partition: &_| plan.input.offset_at(seen.progress.as_ref()?.position(partition)?);
        let (lag, rate) = (seen.lag.measure(committed, Instant::now()), seen.rate.per_second());
        let mut report =
            Report { warnings: own_warnings, lag, rate, last_commit: seen.last_commit, ..Report::default() };
        if let Some(progress) = &seen.progress {
            report.counters = progress.counters;
            report.stream_time =
                progress.marks.values().map(|mark| mark.stream_time).filter(|time| *time != DAWN).max().map(Moment);
            report.rebuilding = progress.is_rebuilding;
            report.warnings.extend(warnings(progress));
            report.held = progress.tally.held_own;
            report.stages.clone_from(&progress.tally.counters);
            report.windows =
                seen.closure.as_ref().filter(|_| plan.has_closure()).map(|closure| explain(closure, progress));
        }
        report
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        self.0.0.lock().steps.remove(self.1);
    }
}

fn is_zero(count: &i64) -> bool {
    *count == 0
}

fn warnings(progress: &Progress) -> Vec<String> {
    let Counters { read, processed, filtered, skipped, late, bad } = progress.counters;
    let mut warnings = Vec::new();
    if read > 0 && processed == 0 && progress.tally.held == 0 {
        let fields = progress.fields_seen.as_ref().map(|names| format!(" The fields seen were: {}.", names.join(", ")));
        warnings.push(format!(
            "none of the {read} records was processed: {filtered} filtered, {skipped} skipped as empty or without a \
             location, {late} late, {bad} bad.{}",
            fields.unwrap_or_default()
        ));
    }
    for (stage, counts) in &progress.tally.counters {
        if let (Some(0), Some(unmatched @ 1..)) = (counts.get("matched"), counts.get("unmatched")) {
            warnings.push(format!(
                "{stage} has found no match for any of {unmatched} records. Check its key on. If a table's rows are \
                 newer than the records, set its as.of=arrival."
            ));
        }
    }
    for (count, kind) in [(late, "late"), (bad, "bad")].into_iter().filter(|(count, _)| count * 100 > read) {
        let share = 100.0 * count as f64 / read as f64;
        warnings
            .push(format!("{share:.1}% of the records are {kind}. They are in hexline.dead_letters, with the reason."));
    }
    warnings
}

fn explain(closure: &Closure, progress: &Progress) -> WindowsReport {
    let show = |time: i64| {
        (time != DAWN).then(|| Value::Timestamp(time.saturating_mul(1000)).json().to_string().replace('"', ""))
    };
    let stream_time = show(closure.stream_time());
    let at = stream_time.as_deref().map_or("and it has had no record yet".to_owned(), |time| format!("at {time}"));
    let mut held_by = None;
    let reason = match closure {
        Closure::HeldBy { partition, .. } => {
            held_by = Some(Holder { topic: partition.stream.to_string(), partition: partition.number });
            format!(
                "{} partition {} holds time back, {at}. Time moves on with its next records, or once it has been \
                 quiet for window.idle.",
                partition.stream, partition.number
            )
        }
        Closure::AllIdle { .. } => format!(
            "the input is quiet, {at}, so the last windows stay open until a later record comes. \
             Set window.idle.advance=true to close them by the clock."
        ),
        Closure::FollowsClock { .. } => "the input is quiet, so time follows the clock.".to_owned(),
        Closure::Unstarted => "time stands still until the input has been found, or a backfill has ended.".to_owned(),
    };
    WindowsReport { closed_until: show(progress.closed_until), stream_time, held_by, reason }
}
