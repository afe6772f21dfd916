//! What happens to each record: decode, transforms, time, location, filter, grid, and then a window or a row.
//!
//! Everything that can blame a record comes before anything is changed, so a bad one leaves no trace.

mod cohort;
mod decode;
mod group;
mod hold;
mod project;
mod report;
mod send;
mod stages;
mod unnest;

use std::ops::Range;

use hexline_api::{Arena, Chunk, Error, ErrorKind, Input, Record, Result, Task, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::now;
use crate::convert::Selector;
use crate::expr::Context;
use crate::plan::{Plan, Reading, Side, Work, slot};
use crate::store::{Batch, DeadLetter};
pub use cohort::{Cohort, Moving, Stop};
use decode::{Decoded, Decoders, Whole};
use group::Grouper;
use hold::Holder;
use project::Projector;
use stages::Staging;

pub struct Pipeline<'p> {
    arena: Arena,
    line: Line<'p>,
}

/// What a chunk is folded into, and judged by.
pub struct Folding<'f> {
    pub batch: &'f mut Batch,
    /// The offset of a record that the database has refused.
    pub refused: Option<(i64, &'f Error)>,
    /// The partition's own, in milliseconds.
    pub stream_time: i64,
    pub closed_until: i64,
    pub is_backfill: bool,
}

struct Line<'p> {
    plan: &'p Plan,
    reading: Reading<'p>,
    task: Option<usize>,
    decoders: Decoders<'p>,
    /// One for each named part.
    selectors: Vec<Selector>,
    last: Last<'p>,
    staging: Staging,
    /// Until a record is processed, the fields of the others are noted to explain an empty result.
    has_processed: bool,
}

enum Last<'p> {
    Group(Grouper<'p>),
    Project(Projector<'p>),
    Hold(Holder<'p>),
}

/// A record on its way, with the chunk that it belongs to.
struct Passing<'s, 'a> {
    chunk: &'a Chunk,
    /// A hash of the chunk's topic, which orders the records of two topics that tie in all else.
    stream: u32,
    record: Record<'a>,
    /// Its place in the chunk, and which item of `unnest` it stands for.
    index: usize,
    item: usize,
    /// Where it has been settled earlier.
    time: Option<i64>,
    whole: Whole<'a>,
    named: &'s mut [Value<'a>],
    task: Option<usize>,
    slots: &'s mut [Value<'a>],
    arguments: &'s mut [Value<'a>],
    arena: &'a Arena,
    now: i64,
}

enum Fate {
    Processed,
    /// It is counted when its turn has come.
    Held,
    Filtered,
    Skipped,
    Late {
        time: i64,
        closed_until: i64,
    },
}

impl<'p> Pipeline<'p> {
    /// For a task that reads the connector's own input, or the `side` of a join.
    pub fn new(plan: &'p Plan, side: Option<(usize, &'p Side)>) -> Self {
        let mut pipeline = Self::after_holding(plan, side.map_or(plan.reading(), |(_, side)| side.reading()));
        if let Some(holding) = &plan.holding {
            pipeline.line.last = Last::Hold(Holder { holding, side });
            pipeline.line.staging = Staging::new(plan, pipeline.line.reading, Some(Holder { holding, side }));
        }
        pipeline
    }

    /// One that ends in the connector's windows or rows.
    pub fn after_holding(plan: &'p Plan, reading: Reading<'p>) -> Self {
        let last = match &plan.work {
            Work::Aggregate(aggregation) => Last::Group(Grouper::new(aggregation)),
            Work::Project(projection) => Last::Project(Projector::new(projection, plan)),
        };
        let line = Line {
            plan,
            reading,
            task: None,
            decoders: Decoders::new(reading, &plan.target),
            selectors: reading.fields.named.iter().map(|part| Selector::new(&part.paths)).collect(),
            last,
            staging: Staging::new(plan, reading, None),
            has_processed: false,
        };
        Self { arena: Arena::new(), line }
    }

    /// A pipeline that belongs to no task only rehearses, and registers no schema.
    pub fn of_task(mut self, index: Option<usize>) -> Self {
        self.line.task = index;
        self
    }

    /// The input, and what its reader has to hand over.
    pub fn source(&self) -> (&'p dyn Input, Task) {
        let Line { plan, reading, last, .. } = &self.line;
        let takes_all_fields = !reading.transforms.is_empty()
            || matches!(last, Last::Hold(Holder { side: Some(_), .. }))
            || matches!(&plan.work, Work::Project(row) if row.takes_all_fields && std::ptr::eq(reading.fields, &plan.fields));
        let mut task = Task::default();
        (task.connector, task.count) = (plan.name.clone(), 1);
        task.fields = reading.fields.names().filter(|_| !takes_all_fields);
        task.wants_headers = !reading.fields.headers.is_empty();
        (reading.input, task)
    }

    /// Returns the index after the last record that was dealt with, and why it is short of the range's end.
    pub fn fold(&mut self, chunk: &Chunk, range: Range<usize>, folding: &mut Folding<'_>) -> (usize, Result<()>) {
        self.arena.reset();
        let (arena, line) = (&self.arena, &mut self.line);
        if let Err(error) = line.decoders.prepare(chunk) {
            return (range.start, Err(error.at(&chunk.partition.stream)));
        }
        let mut passing = Passing::new(line, chunk, arena);

        let mut outcome = (range.end, Ok(()));
        for index in range.clone() {
            (passing.record, passing.index) = (chunk.record(index), index);
            passing.whole.value = None;
            let fate = line.pass(&mut passing, folding);
            if let Err(error) = line.account(fate, &passing, folding.batch) {
                outcome = (index, Err(error));
                break;
            }
        }
        if outcome.0 > range.start {
            folding.batch.counters.read += (outcome.0 - range.start) as i64;
            folding.batch.last_record = Some((chunk.partition.clone(), chunk.record(outcome.0 - 1).offset));
        }
        outcome
    }
}

impl<'p> Line<'p> {
    #[inline]
    fn pass<'a>(&mut self, passing: &mut Passing<'_, 'a>, folding: &mut Folding<'_>) -> Result<Fate>
    where
        'p: 'a,
    {
        let record = passing.record;
        if let Some(fault) = record.fault {
            return Err(Error::record(fault));
        }
        if let Some((_, error)) = folding.refused.filter(|(offset, _)| *offset == record.offset) {
            return Err(error.clone());
        }
        match record.value {
            Some([]) => return Ok(Fate::Skipped),
            None if !self.deletes() && self.reading.transforms.is_empty() => return Ok(Fate::Skipped),
            _ => {}
        }
        match self.decoders.decode(passing)? {
            Decoded::Value if self.reading.stages.unnest.is_some() => self.pass_items(passing, folding),
            Decoded::Value => self.pass_stages(passing, folding),
            Decoded::Tombstone => self.pass_tombstone(passing, folding),
            Decoded::Dropped => Ok(Fate::Filtered),
        }
    }

    fn deletes(&self) -> bool {
        match self.last {
            Last::Hold(Holder { side: Some((_, side)), .. }) => !side.is_stream,
            _ => matches!(&self.plan.work, Work::Project(projection) if projection.deletes),
        }
    }

    #[cold]
    fn pass_tombstone<'a>(&mut self, passing: &mut Passing<'_, 'a>, folding: &mut Folding<'_>) -> Result<Fate>
    where
        'p: 'a,
    {
        if !self.deletes() {
            return Ok(Fate::Skipped);
        }
        // A filter that reads the value cannot speak for the row that is being deleted.
        if self.reading.stages.filter_uses.is_empty() && !self.is_kept(passing)? {
            return Ok(Fate::Filtered);
        }
        match &mut self.last {
            Last::Project(projector) => projector.delete(passing, &mut self.decoders, folding.batch),
            &mut Last::Hold(holder) => self.hold_tombstone(holder, passing, folding),
            Last::Group(_) => Ok(Fate::Skipped),
        }
    }

    /// Counts the record, or gives the error that stops the task.
    #[inline]
    fn account(&mut self, fate: Result<Fate>, passing: &Passing<'_, '_>, batch: &mut Batch) -> Result<()> {
        let (partition, redaction) = (&passing.chunk.partition, self.plan.errors.redaction);
        let record = || redaction.record(&passing.record);
        match fate.map_err(|error| redaction.error(error)) {
            Ok(Fate::Processed) => {
                batch.counters.processed += 1;
                self.has_processed = true;
            }
            Ok(Fate::Held) => {
                // The chunk's records are all added to it afterwards.
                batch.counters.read -= 1;
                self.has_processed = true;
            }
            Ok(Fate::Filtered) => batch.counters.filtered += 1,
            Ok(Fate::Skipped) => batch.counters.skipped += 1,
            Ok(Fate::Late { time, closed_until }) => {
                let [time, closed] = [time, closed_until.saturating_mul(1000)].map(Value::Timestamp);
                let reason = match self.last {
                    Last::Hold(_) => format!("its time is {time}, and the records up to {closed} had had their turn."),
                    _ => format!("its time is {time}, and the windows that end by {closed} had closed."),
                };
                batch.add_dead_letter(DeadLetter::late(partition, &record(), &reason));
                batch.counters.late += 1;
            }
            Err(error) if error.kind() == ErrorKind::Record && self.plan.keeps_bad_records => {
                batch.add_dead_letter(DeadLetter::bad(partition, &record(), &error.to_string()));
                report::report((self.plan, self.reading.input), passing, self.decoders.failed.take(), &error, batch);
                batch.counters.bad += 1;
            }
            Err(error) => return Err(self.stop_at(error, passing)),
        }
        if !self.has_processed && batch.fields_seen.is_none() {
            batch.fields_seen = self.decoders.field_names(passing);
        }
        Ok(())
    }

    #[cold]
    fn stop_at(&mut self, error: Error, passing: &Passing<'_, '_>) -> Error {
        let error = error.at(self.reading.input.place(&passing.chunk.partition, passing.record.offset));
        if error.kind() != ErrorKind::Record {
            return error;
        }
        let fields = self.decoders.field_names(passing).filter(|_| !self.has_processed);
        let fields = fields.map(|names| format!("\nIts fields are: {}.", names.join(", "))).unwrap_or_default();
        Error::record(format!("{error}{fields}\nWith errors.tolerance=all, such records go to hexline.dead_letters."))
    }
}

impl<'a> Passing<'a, 'a> {
    fn new(line: &Line<'_>, chunk: &'a Chunk, arena: &'a Arena) -> Self {
        let nulls = |count| arena.alloc_slice_fill_copy(count, Value::Null);
        let mut passing = Self {
            chunk,
            stream: stream_of(chunk),
            record: Record::default(),
            index: 0,
            item: 0,
            time: None,
            whole: Whole::default(),
            named: nulls(line.selectors.len()),
            task: line.task,
            slots: nulls(line.reading.fields.slot_count()),
            arguments: nulls(line.plan.aggregation().map_or(0, |it| it.aggregates.argument_count())),
            arena,
            now: now(),
        };
        passing.enter(chunk, Record::default());
        passing
    }
}

impl<'a> Passing<'_, 'a> {
    #[inline]
    fn enter(&mut self, chunk: &'a Chunk, record: Record<'a>) {
        if !std::ptr::eq(self.chunk, chunk) {
            self.stream = stream_of(chunk);
        }
        (self.chunk, self.record, self.whole) = (chunk, record, Whole::default());
        self.slots[slot::TOPIC] = Value::Text(&chunk.partition.stream);
        self.slots[slot::PARTITION] = Value::Int(chunk.partition.number.into());
    }

    /// As it was before the transforms.
    fn original(&self) -> Record<'a> {
        self.chunk.record(self.index)
    }

    #[inline]
    fn context(&self) -> Context<'_, 'a> {
        Context { slots: self.slots, arena: self.arena, now: self.now }
    }
}

fn stream_of(chunk: &Chunk) -> u32 {
    xxh3_64(chunk.partition.stream.as_bytes()) as u32
}
