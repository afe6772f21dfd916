//! Held records go through the stages together, so that each stage can load what they all need at once.

use std::hint::black_box;

use hexline_api::{Arena, Data, Error, ErrorKind, Result, Value, Values};
use smallvec::SmallVec;

use super::decode::{Decoded, Whole};
use super::unnest::MOST_ITEMS;
use super::{Fate, Folding, Line, Passing, Pipeline};
use crate::expr::{Context, Expr};
use crate::plan::slot;
use crate::store::Batch;
use crate::store::holding::{Identity, Role, Waiting};

pub struct Cohort<'p, 'a> {
    pub step: &'a [Waiting],
    line: &'a mut Line<'p>,
    passing: Passing<'a, 'a>,
    /// One for each record of the step. A record is filtered unless more becomes of it.
    fates: Vec<Result<Fate>>,
    /// The record that was finished last, and how many of its matches came before.
    finished: Option<(usize, usize)>,
}

/// A record on its way. A join with several matches makes several of it.
#[derive(Clone)]
pub struct Moving<'a> {
    /// Its place in the step.
    pub at: usize,
    /// It passes every stage by, and deletes its row at the end.
    pub is_gone: bool,
    pub named: SmallVec<[Value<'a>; 2]>,
    is_tombstone: bool,
    whole: Whole<'a>,
    slots: &'a [Value<'a>],
}

/// The first bad record of a step, where bad ones are not tolerated.
pub struct Stop {
    pub at: usize,
    pub error: Error,
}

impl<'p> Pipeline<'p> {
    /// Decodes the step's records. The `refused` one is bad from the start.
    pub fn cohort<'a>(
        &'a mut self,
        step: &'a [Waiting],
        refused: Option<&(Identity, Error)>,
    ) -> Result<(Cohort<'p, 'a>, Vec<Moving<'a>>)>
    where
        'p: 'a,
    {
        self.arena.reset();
        // They have left the processor's cache while they waited, and in a short loop the misses overlap.
        black_box(step.iter().filter_map(|it| it.record().value).flat_map(|it| it.iter().step_by(64)).max());
        let passing = Passing::new(&self.line, &step[0].chunk, &self.arena);
        let fates = step.iter().map(|_| Ok(Fate::Filtered)).collect();
        let (mut cohort, mut moving) =
            (Cohort { step, line: &mut self.line, passing, fates, finished: None }, Vec::with_capacity(step.len()));
        for (at, waiting) in step.iter().enumerate().filter(|(_, it)| !matches!(it.ticket.role, Role::Side(_))) {
            let admitted = match refused {
                Some((culprit, error)) if *culprit == waiting.identity() => Err(error.clone()),
                _ => cohort.admit(at),
            };
            moving.extend(cohort.or_bad(at, admitted)?.flatten());
        }
        Ok((cohort, moving))
    }
}

impl<'p: 'a, 'a> Cohort<'p, 'a> {
    pub fn arena(&self) -> &'a Arena {
        self.passing.arena
    }

    pub fn now(&self) -> i64 {
        self.passing.now
    }

    /// The values of these expressions. They live as long as the cohort.
    pub fn values(
        &mut self,
        moving: &Moving<'a>,
        exprs: impl Iterator<Item = &'p Expr>,
    ) -> Result<SmallVec<[Value<'a>; 4]>> {
        self.restore(moving)?;
        let cx: Context<'_, 'a> = self.passing.context();
        exprs.map(|expr| expr.eval(&cx)).collect()
    }

    pub fn is_kept(&mut self, moving: &Moving<'a>) -> Result<bool> {
        if moving.is_gone || self.line.reading.stages.filter.is_none() {
            return Ok(true);
        }
        self.restore(moving)?;
        self.line.is_kept(&self.passing)
    }

    /// Gives `None` for an error that is the record's fault, and makes the record bad.
    pub fn or_bad<T>(&mut self, at: usize, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind() == ErrorKind::Record => {
                self.settle(at, Err(error));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// A processor has taken the record in.
    pub fn consume(&mut self, moving: &Moving<'a>) {
        self.settle(moving.at, Ok(if moving.is_gone { Fate::Skipped } else { Fate::Processed }));
    }

    /// The record's last stages: filter and grid, and then a window or a row.
    pub fn finish(&mut self, moving: &Moving<'a>, folding: &mut Folding<'_>) -> Result<()> {
        let fate = self.restore(moving).and_then(|()| self.fold(moving, folding));
        if let Some(fate) = self.or_bad(moving.at, fate)? {
            self.settle(moving.at, Ok(fate));
        }
        Ok(())
    }

    /// Counts each record, and keeps the bad and late ones.
    pub fn account(mut self, batch: &mut Batch) -> Result<(), Stop> {
        for (at, fate) in std::mem::take(&mut self.fates).into_iter().enumerate() {
            let (role, counters) = (self.step[at].ticket.role, batch.counters);
            if role == Role::Own || matches!(fate, Err(_) | Ok(Fate::Late { .. })) {
                self.enter(at);
                self.line.account(fate, &self.passing, batch).map_err(|error| Stop { at, error })?;
                batch.counters.read += 1;
            }
            if role != Role::Own {
                batch.counters = counters;
            }
        }
        Ok(())
    }

    fn fold(&mut self, moving: &Moving<'a>, folding: &mut Folding<'_>) -> Result<Fate> {
        let Self { line, passing, step, finished, .. } = self;
        // Each match is an event of its own to a discrete timeline.
        let earlier = finished.filter(|it| it.0 == moving.at).map_or(0, |it| it.1 + 1);
        *finished = Some((moving.at, earlier));
        passing.item += earlier * MOST_ITEMS;
        folding.stream_time = step[moving.at].ticket.stream_time;
        if moving.is_tombstone {
            return line.pass_tombstone(passing, folding);
        }
        let fate = if moving.is_gone { Fate::Filtered } else { line.pass_stages(passing, folding)? };
        if !matches!(fate, Fate::Processed) && line.plan.holding.as_ref().is_some_and(|it| it.follows_tables()) {
            line.pass_tombstone(passing, folding)?;
        }
        Ok(fate)
    }

    /// Of a record's several fates, the first fault counts, and else the best.
    fn settle(&mut self, at: usize, fate: Result<Fate>) {
        let known = &mut self.fates[at];
        match (&*known, &fate) {
            (Err(_), _) | (Ok(Fate::Processed | Fate::Late { .. }), Ok(_)) => {}
            _ => *known = fate,
        }
    }

    /// `None` for a record that has no location.
    fn admit(&mut self, at: usize) -> Result<Option<Moving<'a>>> {
        self.enter(at);
        let (ticket, Self { line, passing, .. }) = (self.step[at].ticket, &mut *self);
        passing.named.fill(Value::Null);
        let mut is_tombstone = false;
        if ticket.role == Role::Unmatched {
            line.reading.fields.own_slots().into_iter().for_each(|slots| passing.slots[slots].fill(Value::Null));
            passing.whole.value = Some(Data::schemaless(Value::Struct(Values::default())));
            passing.named.last_mut().into_iter().for_each(|row| *row = Value::Struct(passing.record.row));
        } else {
            line.decoders.prepare(passing.chunk)?;
            is_tombstone = !matches!(line.decoders.decode(passing)?, Decoded::Value);
            if line.reading.stages.unnest.is_some() && !is_tombstone {
                line.name_part(0, line.items(passing)?.get(ticket.item), passing)?;
            }
        }
        passing.slots[slot::TIME] = Value::Timestamp(ticket.time);
        let is_placed = is_tombstone || line.place_early(passing)?;

        let slots = line.reading.fields.own_slots();
        let mut kept =
            bumpalo::collections::Vec::with_capacity_in(slots.iter().map(|it| it.len()).sum(), passing.arena);
        slots.into_iter().for_each(|slots| kept.extend_from_slice_copy(&passing.slots[slots]));
        let (named, whole, slots) =
            (SmallVec::from_slice(passing.named), passing.whole.clone(), kept.into_bump_slice());
        let is_followed = line.plan.holding.as_ref().is_some_and(|holding| holding.follows_tables());
        if !is_placed {
            self.settle(at, Ok(Fate::Skipped));
        }
        let moving = Moving { at, is_gone: is_tombstone || !is_placed, named, is_tombstone, whole, slots };
        Ok(Some(moving).filter(|_| is_placed || is_followed))
    }

    fn enter(&mut self, at: usize) {
        let waiting = &self.step[at];
        self.passing.enter(&waiting.chunk, waiting.record());
        (self.passing.item, self.passing.time) = (waiting.ticket.item, Some(waiting.ticket.time));
    }

    fn restore(&mut self, moving: &Moving<'a>) -> Result<()> {
        self.enter(moving.at);
        self.passing.whole = moving.whole.clone();
        let mut kept = moving.slots;
        for slots in self.line.reading.fields.own_slots() {
            let these;
            (these, kept) = kept.split_at(slots.len());
            self.passing.slots[slots].copy_from_slice(these);
        }
        moving
            .named
            .iter()
            .enumerate()
            .try_for_each(|(part, &value)| self.line.name_part(part, value, &mut self.passing))
    }
}
