//! A [`Source`] made from one blocking function, for a system that has to be asked again and again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::round::{News, Round};
use super::trail::{self, Trail};
use crate::{Chunk, Error, Event, Partition, Position, Result, Source, Task};

const PAGES_AHEAD: usize = 2;
const CAUGHT_UP_INTERVAL: Duration = Duration::from_secs(1);
/// How long the threads get to clean up. One that is stuck in a call ends when that returns.
const PARTING_WAIT: Duration = Duration::from_secs(1);

type Read = dyn Fn(&mut Round) -> Result<()> + Send + Sync;

/// Runs a [`Round`] for each stream, and another after each pause. It takes care of offsets, seeks and events.
pub struct Polling {
    read: Arc<Read>,
    pause: Duration,
    stops_at_end: bool,
    partitions: Vec<Partition>,
    /// One for each partition that has been placed.
    lanes: Vec<Lane>,
    /// Last first.
    announcements: Vec<Event>,
    news: Receiver<(u64, News)>,
    sender: SyncSender<(u64, News)>,
    threads_started: u64,
    last_delivered: usize,
    caught_up_at: Option<Instant>,
}

struct Lane {
    partition: Partition,
    trail: Trail,
    serial: u64,
    _wanted: Sender<()>,
    is_caught_up: bool,
    waiting: Option<String>,
}

impl Polling {
    pub fn new(
        task: &Task,
        streams: impl IntoIterator<Item = impl Into<Arc<str>>>,
        pause: Duration,
        read: impl Fn(&mut Round) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let partitions = Vec::from_iter(streams.into_iter().map(|it| Partition { stream: it.into(), number: 0 }));
        let (sender, news) = mpsc::sync_channel(PAGES_AHEAD);
        Self {
            read: Arc::new(read),
            pause,
            stops_at_end: task.stops_at_end,
            announcements: vec![Event::Assigned(partitions.clone()), Event::Discovered(partitions.clone())],
            partitions,
            lanes: Vec::new(),
            news,
            sender,
            threads_started: 0,
            last_delivered: 0,
            caught_up_at: None,
        }
    }

    fn start(&mut self, partition: &Partition, position: &Option<Position>) -> Result<Lane> {
        let (records, place) = position.as_ref().map(trail::split).transpose()?.unwrap_or_default();
        self.threads_started += 1;
        let (serial, (_wanted, wanted)) = (self.threads_started, mpsc::channel());
        let (stream, news) = (Arc::clone(&partition.stream), self.sender.clone());
        let mut round = Round { stream, stops_at_end: self.stops_at_end, records, place, serial, news, wanted };
        let (read, pause) = (Arc::clone(&self.read), self.pause);
        let spawned = thread::Builder::new().name("poller".into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| keep_reading(&*read, &mut round, pause)));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::fatal("the source met a bug; see the log."))) {
                let _ = round.tell(News::Failed(error));
            }
        });
        spawned.map_err(|error| Error::outage(format!("no thread could be started: {error}")))?;
        let (partition, trail) = (partition.clone(), Trail::new(position.clone()));
        Ok(Lane { partition, trail, serial, _wanted, is_caught_up: false, waiting: None })
    }

    /// What there is to report now, without waiting.
    fn step(&mut self, chunk: &mut Chunk) -> Option<Event> {
        if let Some(index) = self.lanes.iter_mut().position(|lane| lane.trail.deliver(chunk)) {
            chunk.partition = self.lanes[index].partition.clone();
            self.last_delivered = index;
            return Some(Event::Records);
        }
        let caught_up = Vec::from_iter(self.lanes.iter().filter(|it| it.is_caught_up).map(|it| it.partition.clone()));
        if self.stops_at_end && caught_up.len() == self.partitions.len() {
            return Some(Event::End);
        }
        if caught_up.is_empty() || self.caught_up_at.is_some_and(|time| time.elapsed() < CAUGHT_UP_INTERVAL) {
            return None;
        }
        self.caught_up_at = Some(Instant::now());
        Some(Event::CaughtUp(caught_up))
    }

    fn hear(&mut self, serial: u64, news: News) -> Result<()> {
        let Some(lane) = self.lanes.iter_mut().find(|lane| lane.serial == serial) else { return Ok(()) };
        (lane.is_caught_up, lane.waiting) = (false, None);
        match news {
            News::Page(page) => lane.trail.push(page),
            News::Waiting(reason) => lane.waiting = Some(reason),
            News::CaughtUp => (lane.is_caught_up, self.caught_up_at) = (true, None),
            News::Failed(error) => return Err(error),
        }
        Ok(())
    }
}

fn keep_reading(read: &Read, round: &mut Round, pause: Duration) -> Result<()> {
    loop {
        read(round)?;
        round.tell(News::CaughtUp)?;
        if round.stops_at_end {
            return Ok(());
        }
        round.sleep(pause)?;
    }
}

impl Source for Polling {
    fn poll(&mut self, chunk: &mut Chunk, wait: Duration) -> Result<Event> {
        let began = Instant::now();
        loop {
            if let Some(event) = self.announcements.pop().or_else(|| self.step(chunk)) {
                return Ok(event);
            }
            let Ok((serial, news)) = self.news.recv_timeout(wait.saturating_sub(began.elapsed())) else {
                return Ok(self
                    .lanes
                    .iter()
                    .find_map(|lane| lane.waiting.clone())
                    .map_or(Event::Quiet, Event::Waiting));
            };
            self.hear(serial, news)?;
        }
    }

    fn position_after(&self, records: usize) -> Position {
        self.lanes[self.last_delivered].trail.position_after(records)
    }

    fn seek(&mut self, positions: &[(Partition, Option<Position>)]) -> Result<()> {
        for (partition, position) in positions {
            if !self.lanes.iter_mut().any(|lane| lane.partition == *partition && lane.trail.seek(position)) {
                self.lanes.retain(|lane| lane.partition != *partition);
                let lane = self.start(partition, position)?;
                self.lanes.push(lane);
            }
        }
        Ok(())
    }

    fn committed(&mut self, positions: &[(Partition, Position)]) {
        for (partition, position) in positions {
            let lane = self.lanes.iter_mut().find(|lane| lane.partition == *partition);
            lane.into_iter().for_each(|lane| lane.trail.forget_before(position));
        }
    }
}

impl Drop for Polling {
    fn drop(&mut self) {
        self.lanes.clear();
        // The channel closes once the threads hold its only senders, and have all ended.
        self.sender = mpsc::sync_channel(0).0;
        while self.news.recv_timeout(PARTING_WAIT).is_ok() {}
    }
}
