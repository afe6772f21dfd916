//! What the first records would become, with nothing written.

mod json;

use std::time::{Duration, Instant};

use hexline_api::{Arena, Chunk, Error, ErrorKind, Event, Input, Result, Row, Task, Value};
use hexline_postgres::TableName;

use super::pipeline::{Folding, Pipeline};
use super::release::Releaser;
use super::{Host, regions};
use crate::plan::{Aggregation, Plan, Target, Work};
use crate::store::holding::{OWN_TABLES, Release, Round, Tally};
use crate::store::results::row;
use crate::store::results::timeline::Errand;
use crate::store::{Batch, Counters, Refusal};
use crate::window::{Cache, DAWN, Ledger, Shelf};

const POLL_WAIT: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(15);
/// Of each side of a join.
const SIDE_RECORDS: usize = 100_000;

pub struct Preview {
    pub counters: Counters,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The place and cause of each bad record.
    pub faults: Vec<String>,
    pub fields_seen: Vec<String>,
}

/// Shows `visit` the input's first `records` records, as chunks and how many of each count.
pub fn sample(
    input: &dyn Input,
    mut task: Task,
    records: usize,
    mut visit: impl FnMut(&Chunk, usize) -> Result<()>,
) -> Result<()> {
    (task.count, task.stops_at_end, task.is_rehearsal) = (1, true, true);
    let mut source = input.open(&task)?;
    let (mut chunk, mut left, mut heard_at) = (Chunk::default(), records, Instant::now());
    while left > 0 {
        chunk.clear();
        match source.poll(&mut chunk, POLL_WAIT)? {
            Event::Records => {
                visit(&chunk, chunk.len().min(left))?;
                (left, heard_at) = (left.saturating_sub(chunk.len()), Instant::now());
            }
            Event::Assigned(partitions) => source.seek(&Vec::from_iter(partitions.into_iter().map(|it| (it, None))))?,
            Event::End => break,
            _ if heard_at.elapsed() < PATIENCE => {}
            Event::Waiting(reason) => return Err(Error::outage(reason)),
            _ => break,
        }
    }
    Ok(())
}

impl Preview {
    /// Blocks. No record is late in it, and no window is held back.
    pub fn of(host: &Host, mut plan: Plan, records: usize) -> Result<Self> {
        // The message that would stop a task names the place.
        plan.keeps_bad_records = false;
        regions::load(host, &plan)?;
        plan.timeline().inspect(|timeline| timeline.begin_at(super::now()));
        let mut faults = Vec::new();
        let mut batch = fold(Pipeline::new(&plan, None), records, &mut faults)?;
        if let Some(mut releaser) = Releaser::new(host, &plan, true, None)? {
            let mut arrivals = vec![std::mem::take(&mut batch.held)];
            for side in plan.sides() {
                arrivals.push(fold(Pipeline::new(&plan, Some(side)), SIDE_RECORDS, &mut faults)?.held);
            }
            let tables = OWN_TABLES.map(|name| TableName::new(None, name));
            let round = Round { arrivals, until: None, is_closing: true, closed_until: DAWN, tables };
            let mut write = async |mut results: Batch| {
                results.counters += batch.counters;
                results.fields_seen = results.fields_seen.or(batch.fields_seen.take());
                batch = results;
                Ok(())
            };
            let rehearsal = async {
                let mut tally = Tally::default();
                releaser.run(None, round, &mut tally, &mut write).await?;
                releaser.finish(None, &mut tally, &mut write).await
            };
            if let Err(Refusal::Failed(error)) = host.runtime.block_on(rehearsal) {
                return Err(error);
            }
        }

        let (columns, rows) = match (&plan.work, &plan.target) {
            (Work::Aggregate(aggregation), _) => results(aggregation, &mut batch)?,
            (Work::Project(projection), Target::Table(_)) => batch.rows.shown(projection),
            (Work::Project(_), Target::Messages(_)) => messages(&batch),
        };
        let mut counters = batch.counters;
        counters += Counters { read: faults.len() as i64, bad: faults.len() as i64, ..Counters::default() };
        Ok(Self { counters, columns, rows, faults, fields_seen: batch.fields_seen.unwrap_or_default() })
    }
}

/// Adds the place and cause of each bad record to `faults`.
fn fold(mut pipeline: Pipeline<'_>, records: usize, faults: &mut Vec<String>) -> Result<Batch> {
    let ((input, task), mut batch) = (pipeline.source(), Batch::default());
    sample(input, task, records, |chunk, end| {
        let mut next = 0;
        while next < end {
            let mut folding =
                Folding { batch: &mut batch, refused: None, stream_time: DAWN, closed_until: DAWN, is_backfill: true };
            next = match pipeline.fold(chunk, next..end, &mut folding) {
                (done, Ok(())) => done,
                (at, Err(error)) if error.kind() == ErrorKind::Record => {
                    faults.push(error.to_string().lines().next().unwrap_or_default().to_owned());
                    at + 1
                }
                (_, Err(error)) => return Err(error),
            };
        }
        Ok(())
    })?;
    Ok(batch)
}

/// The batch as it would be applied to an empty table.
fn results(aggregation: &Aggregation, batch: &mut Batch) -> Result<(Vec<String>, Vec<Row>)> {
    batch.delta.settle(&aggregation.windowing.windows, &aggregation.aggregates)?;
    let (mut pieces, mut rows, mut name, arena) = (Vec::new(), Vec::new(), String::new(), Arena::new());
    for (mut piece, cell) in batch.delta.pieces() {
        row::push_cell(aggregation, cell, &mut piece.group, &mut name);
        pieces.push(piece);
    }
    Ledger::sort(&mut pieces);
    let mut ledger = Ledger { windows: Cache::new(None), instants: Cache::new(None) };
    ledger.apply(&aggregation.windowing.windows, &aggregation.aggregates, &pieces, &mut |change| {
        if let (Shelf::Windows, Some(entry)) = (change.shelf, change.after) {
            rows.extend(row::whole(aggregation, change.group, entry, true, &arena)?);
        }
        Ok(())
    })?;
    drop(pieces);
    if let Some(timeline) = &aggregation.timeline {
        for errand in Errand::all(aggregation, std::slice::from_mut(batch))?.into_iter().rev() {
            rows.extend(errand.rehearse(aggregation, timeline)?);
        }
    }
    Ok((aggregation.columns.iter().map(|column| column.0.clone()).collect(), rows))
}

fn messages(batch: &Batch) -> (Vec<String>, Vec<Row>) {
    let shown = |part: Option<_>| {
        part.map_or(Value::Null, |bytes| str::from_utf8(bytes).map_or(Value::Bytes(bytes), Value::Text))
    };
    let rows = batch.messages.records().map(|(_, record)| Row::from_iter([record.key, record.value].map(shown)));
    (vec!["key".into(), "value".into()], rows.collect())
}
