//! One task's reader: it turns what has been fetched, and what its watch has learnt, into events.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexline_api::{Chunk, Error, Event, Partition, Position, Record, Result, Row, Source, Task};
use rdkafka::Offset;
use rdkafka::error::RDKafkaErrorCode;

use super::name;
use super::position::{self, Bookmark};
use super::subscription::{Subscription, partitions};
use super::watch::Watch;
use crate::cluster::{Cluster, Offsets};
use crate::native::Fetcher;
use crate::properties::Properties;

/// An older answer about where partitions end confirms nothing.
const FRESH: Duration = Duration::from_millis(1500);
/// Records go first, but after this many chunks a quiet partition gets its `CaughtUp`.
const CHUNKS_BETWEEN_CONFIRMATIONS: u32 = 16;
const FETCH_BYTES: u64 = 2 << 20;

pub struct Reader {
    // Dropped first, so that its last commit is sent before the cluster's client closes.
    watch: Watch,
    pub(super) cluster: Arc<Cluster>,
    fetcher: Fetcher,
    /// With `stops_at_end`, where this task's partitions ended when it opened.
    stops: Option<Offsets>,
    discovered: Vec<Partition>,
    assigned: BTreeSet<Partition>,
    cursors: BTreeMap<Partition, Cursor>,
    /// Present when the config reads headers.
    headers: Option<Row>,
    last_chunk: Span,
    unconfirmed_chunks: u32,
    /// A cursor has moved since the watch was last asked for the ends.
    has_moved: bool,
}

/// A partition that has been placed.
struct Cursor {
    at: Bookmark,
    /// `i64::MAX` in a live task.
    stop: i64,
    placed: Instant,
    /// Placed at the partition's start, wherever that may be, and not moved since.
    is_at_start: bool,
}

/// Where a chunk began and ended, and its records' offsets.
#[derive(Default)]
struct Span {
    before: Bookmark,
    offsets: Vec<i64>,
    after: Bookmark,
}

impl Reader {
    pub fn open(subscription: &Subscription, properties: &Properties, task: &Task) -> Result<Self> {
        let cluster = Arc::new(Cluster::new(&member_properties(properties, task))?);
        let (mut share, mut stops) = (None, None);
        if task.stops_at_end {
            let topics = subscription.find(&cluster)?;
            subscription.check(&topics)?;
            let own: BTreeSet<_> = partitions(&topics).filter(|partition| is_share_of(task, partition)).collect();
            stops = Some(cluster.offsets(&own, Offset::End)?);
            share = Some((topics, own));
        }
        let fetcher = Fetcher::new(fetcher_properties(properties, task).create(|log| log)?);
        Ok(Self {
            watch: Watch::start(Arc::clone(&cluster), fetcher.inbox(), subscription.clone(), share)?,
            cluster,
            fetcher,
            stops,
            discovered: Vec::new(),
            assigned: BTreeSet::new(),
            cursors: BTreeMap::new(),
            headers: task.wants_headers.then(Row::new),
            last_chunk: Span::default(),
            unconfirmed_chunks: 0,
            has_moved: false,
        })
    }

    /// The next change to the topics, or to this task's share of them.
    fn news(&mut self) -> Result<Option<Event>> {
        let mut board = self.watch.board();
        if !board.has_news {
            return Ok(None);
        }
        if let Some(failure) = &board.failure {
            return Err(failure.clone());
        }
        for (partition, cursor) in &self.cursors {
            board.topics.get(&partition.stream).map_or(Ok(()), |topic| cursor.at.check_topic(partition, topic))?;
        }
        let revoked: Vec<_> = mem::take(&mut board.revoked).into_iter().filter(|it| self.assigned.remove(it)).collect();
        if !revoked.is_empty() {
            for partition in &revoked {
                self.fetcher.stop(partition);
                self.cursors.remove(partition);
            }
            return Ok(Some(Event::Revoked(revoked)));
        }
        let is_settled = self.stops.is_some() && !self.discovered.is_empty();
        if !is_settled && !partitions(&board.topics).eq(self.discovered.iter().cloned()) {
            self.discovered = partitions(&board.topics).collect();
            return Ok(Some(Event::Discovered(self.discovered.clone())));
        }
        board.has_news = false;
        let own = self.discovered.iter().filter(|partition| board.assigned.contains(partition));
        let assigned: Vec<_> = own.filter(|&partition| self.assigned.insert(partition.clone())).cloned().collect();
        Ok((!assigned.is_empty()).then_some(Event::Assigned(assigned)))
    }

    /// Takes what has been fetched of one partition, without waiting. Says whether its position moved.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<bool> {
        while let Some(message) = self.fetcher.peek() {
            let (origin, code) = (message.origin(), message.code());
            let fault = (!message.is_record() && code != RDKafkaErrorCode::PartitionEOF).then(|| message.reason());
            let partition = self.fetcher.partition(origin).cloned();
            match (partition, fault) {
                (Some(partition), None) if self.read_run(&partition, chunk) => return Ok(true),
                (Some(_), None) => {}
                (Some(partition), Some(reason)) => {
                    self.fetcher.advance();
                    self.recover(partition, code, &reason)?;
                }
                (None, _) => self.fetcher.advance(),
            }
        }
        Ok(false)
    }

    /// Moves messages into the chunk for as long as they are this partition's, and are not errors.
    fn read_run(&mut self, partition: &Partition, chunk: &mut Chunk) -> bool {
        let Some(cursor) = self.cursors.get_mut(partition) else {
            self.fetcher.stop(partition);
            return false;
        };
        let origin = self.fetcher.peek().map(|message| message.origin());
        let mut next = cursor.at.offset;
        let earlier = self.last_chunk.offsets.len();
        while !chunk.is_full()
            && next < cursor.stop
            && let Some(message) = self.fetcher.peek().filter(|message| Some(message.origin()) == origin)
        {
            let offset = message.offset();
            if message.is_record() && offset < cursor.stop {
                let headers = self.headers.as_mut().map(|row| message.headers(row)).unwrap_or_default();
                chunk.push(Record { headers, ..message.record() });
                self.last_chunk.offsets.push(offset);
                next = offset + 1;
            } else if message.is_record() || message.code() == RDKafkaErrorCode::PartitionEOF {
                // All before this offset was a gap: markers, aborted records, or compacted ones.
                next = next.max(offset.min(cursor.stop));
            } else {
                break;
            }
            self.fetcher.advance();
        }
        if next >= cursor.stop {
            self.fetcher.stop(partition);
        }
        if next == cursor.at.offset {
            return false;
        }
        chunk.partition.clone_from(partition);
        cursor.is_at_start = false;
        self.last_chunk.offsets.drain(..earlier);
        self.last_chunk.before = cursor.at.clone();
        cursor.at.offset = next;
        cursor.at.first = cursor.at.first.or(self.last_chunk.offsets.first().copied());
        self.last_chunk.after = cursor.at.clone();
        true
    }

    fn recover(&mut self, partition: Partition, code: RDKafkaErrorCode, reason: &str) -> Result<()> {
        use RDKafkaErrorCode::*;
        let place = name(&partition);
        match code {
            // librdkafka keeps trying, and the watch says if the topic is really gone.
            UnknownTopic | UnknownPartition | UnknownTopicOrPartition => Ok(()),
            AutoOffsetReset | OffsetOutOfRange | LogTruncation => {
                let cursor = self.cursors.get(&partition).filter(|cursor| !cursor.is_at_start);
                let position = cursor.map(|cursor| cursor.at.to_position());
                // Placing it again finds out what is gone.
                self.seek(&[(partition.clone(), position)])?;
                if reason.contains("truncation") { Err(position::stop(&partition, reason)) } else { Ok(()) }
            }
            TopicAuthorizationFailed => {
                Err(Error::fatal(format!("{place}: {reason}. Grant this user Read on the topic.")))
            }
            // librdkafka would go on after the batch that it cannot read.
            BadMessage | BadCompression | InvalidMessage | NotImplemented => {
                Err(Error::fatal(format!("{place}: a batch of records cannot be read: {reason}.")))
            }
            _ => Err(Error::outage(format!("{place}: {reason}."))),
        }
    }

    /// The partitions that stand at the end that the broker has just given.
    fn confirmation(&mut self) -> Option<Event> {
        self.unconfirmed_chunks = 0;
        let ends = self.watch.board().ends.take().filter(|ends| ends.asked.elapsed() < FRESH)?;
        let at_end = self.cursors.iter().filter(|(partition, cursor)| {
            cursor.placed <= ends.asked && ends.offsets.get(partition) == Some(&cursor.at.offset)
        });
        let at_end: Vec<_> = at_end.map(|(partition, _)| partition.clone()).collect();
        (!at_end.is_empty()).then_some(Event::CaughtUp(at_end))
    }

    fn has_ended(&self) -> bool {
        let is_done = |partition| self.cursors.get(partition).is_some_and(|cursor| cursor.at.offset >= cursor.stop);
        self.stops.as_ref().is_some_and(|stops| stops.keys().all(is_done))
    }

    /// Why nothing comes. Only a live task waits it out.
    fn silence(&self) -> Result<Event> {
        let board = self.watch.board();
        match (&board.trouble, &board.group_trouble) {
            (Some(trouble), _) if self.stops.is_some() => Err(trouble.clone()),
            (Some(trouble), _) => Ok(Event::Waiting(trouble.to_string())),
            (None, Some(trouble)) if self.stops.is_none() => Ok(Event::Waiting(trouble.clone())),
            (None, _) => Ok(Event::Quiet),
        }
    }
}

impl Source for Reader {
    fn poll(&mut self, chunk: &mut Chunk, wait: Duration) -> Result<Event> {
        let began = Instant::now();
        loop {
            if let Some(event) = self.news()? {
                return Ok(event);
            }
            if self.unconfirmed_chunks >= CHUNKS_BETWEEN_CONFIRMATIONS
                && let Some(event) = self.confirmation()
            {
                return Ok(event);
            }
            if self.fill(chunk)? {
                self.unconfirmed_chunks += 1;
                self.has_moved = true;
                return Ok(Event::Records);
            }
            // `fill` may have used up the watch's wake, so the board is read again before any wait.
            if let Some(event) = self.news()?.or_else(|| self.confirmation()) {
                return Ok(event);
            }
            if self.has_ended() {
                return Ok(Event::End);
            }
            self.watch.board().wants_ends |= mem::take(&mut self.has_moved);
            match wait.checked_sub(began.elapsed()) {
                Some(left) if !left.is_zero() => self.fetcher.wait(left),
                _ => return self.silence(),
            }
        }
    }

    fn position_after(&self, records: usize) -> Position {
        let Span { before, offsets, after } = &self.last_chunk;
        match records {
            all if all >= offsets.len() => after.to_position(),
            0 => before.to_position(),
            some => Bookmark { offset: offsets[some - 1] + 1, ..after.clone() }.to_position(),
        }
    }

    fn seek(&mut self, positions: &[(Partition, Option<Position>)]) -> Result<()> {
        let own: Vec<_> = positions.iter().filter(|(partition, _)| self.assigned.contains(partition)).collect();
        let topics = self.cluster.describe(own.iter().map(|(partition, _)| &*partition.stream))?;
        let mut bookmarks = BTreeMap::new();
        for (partition, position) in own {
            self.fetcher.stop(partition);
            self.cursors.remove(partition);
            let gone = || Error::outage(format!("topic {} has just been deleted.", partition.stream));
            let topic = topics.get(&partition.stream).ok_or_else(gone)?;
            let stored = position.as_ref().map(|position| Bookmark::parse(partition, position)).transpose()?;
            stored.iter().try_for_each(|stored| stored.check_topic(partition, topic))?;
            bookmarks.insert(partition, (stored, topic.id.clone()));
        }
        let starts = self.cluster.offsets(bookmarks.keys().copied(), Offset::Beginning)?;
        let ends = self.cluster.offsets(bookmarks.keys().copied(), Offset::End)?;
        for (partition, (stored, topic_id)) in bookmarks {
            let (start, is_at_start) = (starts[partition], stored.is_none());
            let at = Bookmark { topic_id, ..stored.unwrap_or(Bookmark { offset: start, ..Bookmark::default() }) };
            at.check_offset(partition, start..ends[partition].max(start))?;
            if !is_at_start {
                // A crash may have come between the last commit and the group's copy of it.
                self.watch.board().to_commit.insert(partition.clone(), at.offset);
            }
            let stop = self.stops.as_ref().map_or(i64::MAX, |stops| stops[partition]);
            if at.offset < stop {
                self.fetcher.start(partition, at.offset)?;
            }
            self.cursors.insert(partition.clone(), Cursor { at, stop, placed: Instant::now(), is_at_start });
        }
        self.has_moved = true;
        Ok(())
    }

    fn committed(&mut self, positions: &[(Partition, Position)]) {
        let offsets = positions.iter().filter_map(|(partition, position)| {
            Some((partition.clone(), Bookmark::parse(partition, position).ok()?.offset))
        });
        self.watch.board().to_commit.extend(offsets);
    }
}

/// Depends on no other topic, so that tasks agree even if one appears while they open.
fn is_share_of(task: &Task, partition: &Partition) -> bool {
    let turn: usize = partition.stream.bytes().map(usize::from).sum();
    (turn + partition.number.unsigned_abs() as usize) % task.count.max(1) == task.index
}

fn member_properties(properties: &Properties, task: &Task) -> Properties {
    let session: u64 = properties.get("session.timeout.ms").and_then(|millis| millis.parse().ok()).unwrap_or(u64::MAX);
    // A member learns of a rebalance by its heartbeat.
    let heartbeat = (session / 4).clamp(1, 1000);
    properties
        .clone()
        .with("group.id", super::group_of(&task.connector))
        .with_default("heartbeat.interval.ms", heartbeat)
}

fn fetcher_properties(properties: &Properties, task: &Task) -> Properties {
    // The broker answers at once when a record comes, so this costs records nothing. It is how long
    // a seek or a trailing gap can wait, against how often an idle task asks.
    let long_poll = if task.stops_at_end { 10 } else { 200 };
    // librdkafka wants a fetch to be no smaller than this.
    let largest_request = properties.get("message.max.bytes").and_then(|bytes| bytes.parse().ok()).unwrap_or(0);
    properties
        .clone()
        .with_default("fetch.wait.max.ms", long_poll)
        .with_default("fetch.max.bytes", FETCH_BYTES.max(largest_request))
}
