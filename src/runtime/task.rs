//! One task: it polls its source and folds each chunk into its feed.

mod ahead;
mod folder;
mod turn;

use std::collections::BTreeSet;
use std::mem::take;
use std::time::Duration;

use hexline_api::{Chunk, Event, Partition, Result, Source};

use self::folder::Folder;
use self::turn::Turn;
use super::feed::{Cursor, Feed};
use super::pipeline::Pipeline;
use super::status::Waiter;
use super::{Connector, connector};

const POLL_WAIT: Duration = Duration::from_millis(100);

struct Task<'a> {
    connector: &'a Connector,
    feed: &'a Feed,
    index: usize,
    source: Box<dyn Source>,
    folder: Folder<'a>,
    /// Whether a backlog is read on one thread and folded on another.
    reads_ahead: bool,
    assigned: BTreeSet<Partition>,
}

/// Runs until the feed is closed.
pub fn run(connector: &Connector, feed: &Feed, index: usize) {
    let mut turn = Turn::new(connector, index < connector.plan.tasks);
    loop {
        let read = connector::catch_panic(|| {
            if turn.wait(feed)? { Task::open(connector, feed, index)?.read(&mut turn) } else { Ok(()) }
        });
        let Err(error) = read else { break };
        // The committer stops the connector, unless it finds that the records before this were not ours to commit.
        let mut state = feed.lock();
        state.halt = state.is_current().then_some(error);
        connector.signal.wake();
        feed.wait_while(&mut state, |_| true);
        if state.is_closed {
            break;
        }
    }
    connector.status.set_waiting(Waiter::Task(index), None);
}

impl<'a> Task<'a> {
    fn open(connector: &'a Connector, feed: &'a Feed, index: usize) -> Result<Self> {
        let plan = &*connector.plan;
        let side = plan.side_of_task(index);
        let pipeline = Pipeline::new(plan, side).of_task(Some(index));
        let (input, mut task) = pipeline.source();
        (task.worker, task.stops_at_end) = (connector.host.id.clone(), connector.mode.stops_at_end());
        if side.is_none() {
            (task.index, task.count) = (index, plan.tasks);
        }
        let source = input.open(&task)?;
        let (folder, reads_ahead) =
            (Folder { connector, feed, pipeline, short_chunks: 0 }, input.max_tasks() == 1 && side.is_none());
        Ok(Self { connector, feed, index, source, folder, reads_ahead, assigned: BTreeSet::new() })
    }

    fn read(&mut self, turn: &mut Turn<'_>) -> Result<()> {
        let mut chunk = Chunk::default();
        while self.follow_orders()? {
            turn.keep()?;
            chunk.clear();
            let mut event = self.source.poll(&mut chunk, POLL_WAIT)?;
            if self.reads_ahead && event == Event::Records && chunk.is_full() {
                event = self.read_ahead(&mut chunk, turn)?;
            }
            let reason = if let Event::Waiting(reason) = &event { Some(reason.clone()) } else { None };
            self.connector.status.set_waiting(Waiter::Task(self.index), reason);
            match event {
                Event::Records => self.folder.fold(&chunk, |records| self.source.position_after(records))?,
                Event::Discovered(partitions) => self.feed.lock().discovered = partitions,
                Event::Assigned(partitions) => {
                    self.assigned.extend(partitions.iter().cloned());
                    self.seek(&partitions)?;
                }
                Event::Revoked(partitions) => self.give_up(&partitions),
                Event::CaughtUp(partitions) => self.rest(&partitions),
                Event::End => self.end(),
                _ => self.rest(&[]),
            }
        }
        Ok(())
    }

    /// Returns false when it is time to stop.
    fn follow_orders(&mut self) -> Result<bool> {
        let mut state = self.feed.lock();
        let (committed, must_rewind, is_closed) =
            (take(&mut state.committed), take(&mut state.must_rewind), state.is_closed);
        drop(state);
        if !committed.is_empty() {
            self.source.committed(&committed);
        }
        if must_rewind && !is_closed {
            self.seek(&Vec::from_iter(self.assigned.iter().cloned()))?;
        }
        Ok(!is_closed)
    }

    /// Goes to what is stored.
    fn seek(&mut self, partitions: &[Partition]) -> Result<()> {
        if partitions.is_empty() {
            return Ok(());
        }
        let progress = self.connector.progress()?;
        let positions: Vec<_> = partitions.iter().map(|it| (it.clone(), progress.position(it).cloned())).collect();
        self.source.seek(&positions)?;
        let mut state = self.feed.lock();
        if state.is_current() {
            state.closed_until = state.closed_until.max(Some(progress.late_until(&self.connector.plan)));
            state.cursors.extend(partitions.iter().map(|it| (it.clone(), Cursor::stored(it, &progress))));
        }
        Ok(())
    }

    fn rest(&self, caught_up: &[Partition]) {
        let mut state = self.feed.lock();
        for partition in caught_up {
            state.cursors.entry(partition.clone()).and_modify(Cursor::note_caught_up);
        }
        state.is_behind = false;
        if state.has_news() {
            self.connector.signal.wake();
        }
    }

    /// Lets what was read be committed first, so that the next owner need not read it again.
    fn give_up(&mut self, partitions: &[Partition]) {
        let mut state = self.feed.lock();
        self.folder.wait_for_committer(&mut state, |state| state.has_news() || state.is_in_flight);
        state.cursors.retain(|partition, _| !partitions.contains(partition));
        self.assigned.retain(|partition| !partitions.contains(partition));
    }

    fn end(&self) {
        let mut state = self.feed.lock();
        state.cursors.values_mut().for_each(Cursor::note_caught_up);
        (state.has_ended, state.is_behind) = (state.is_current(), false);
        self.connector.signal.wake();
        self.feed.wait_while(&mut state, |_| true);
    }
}
