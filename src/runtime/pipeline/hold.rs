//! The last stage of a task whose connector has joins or processors: a record gets its time, and waits for the commit.

use hexline_api::{Packer, Record, Result, Value};
use smallvec::SmallVec;

use super::{Fate, Folding, Line, Passing};
use crate::join::{check_key, join_key};
use crate::plan::{Holding, Part, Side, Target, slot};
use crate::store::holding::{Rank, Role, Ticket, shelf};

#[derive(Clone, Copy)]
pub struct Holder<'p> {
    pub holding: &'p Holding,
    /// With the number of its join.
    pub side: Option<(usize, &'p Side)>,
}

impl Holder<'_> {
    /// A table's row is never late: it counts for the records that have yet to take their turn.
    pub fn judges_time(self) -> bool {
        self.holding.is_ordered && self.side.is_none_or(|(_, side)| side.is_stream)
    }
}

impl<'p> Line<'p> {
    #[inline(never)]
    pub(super) fn hold<'a>(
        &mut self,
        holder: Holder<'p>,
        passing: &mut Passing<'_, 'a>,
        folding: &mut Folding<'_>,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let time = self.time(passing);
        let uses = &self.reading.stages.filter_uses;
        let is_known = |part: &Part| *part == Part::Value || *part == Part::Time && time.is_ok();
        // A row that is followed has to be deleted once the filter no longer keeps it, and in an outer join a record
        // has to meet its matches, or they would count as unmatched.
        let must_join = holder.holding.follows_tables() || time.is_ok() && holder.holding.is_outer();
        let is_out = uses.iter().all(is_known) && !must_join && self.is_kept(passing) == Ok(false);
        let time = match time {
            Err(_) if is_out => return Ok(Fate::Filtered),
            time => time?,
        };
        let late_until = self.late_until(holder, folding);
        let fate = match time.div_euclid(1000) {
            _ if is_out => Fate::Filtered,
            millis if millis <= late_until => Fate::Late { time, closed_until: late_until },
            _ => self.admit(holder, time, false, passing, folding)?,
        };
        folding.stream_time = folding.stream_time.max(time.div_euclid(1000));
        Ok(fate)
    }

    /// A tombstone has no field to give its time, so it follows all that its partition has had.
    pub(super) fn hold_tombstone<'a>(
        &mut self,
        holder: Holder<'p>,
        passing: &mut Passing<'_, 'a>,
        folding: &mut Folding<'_>,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let own = passing.record.timestamp.filter(|_| self.reading.stages.time.field.is_none());
        let time =
            own.map_or(folding.stream_time.saturating_mul(1000).saturating_add(999), |it| it.saturating_mul(1000));
        let time = time.max(self.late_until(holder, folding).saturating_add(1).saturating_mul(1000));
        let fate = self.admit(holder, time, true, passing, folding)?;
        folding.stream_time = folding.stream_time.max(own.unwrap_or(i64::MIN));
        Ok(fate)
    }

    /// The last millisecond that is late.
    fn late_until(&self, holder: Holder<'_>, folding: &Folding<'_>) -> i64 {
        if !holder.judges_time() {
            return i64::MIN;
        }
        let grace = self.plan.timing.grace.filter(|_| !folding.is_backfill);
        let lead = holder.side.map_or(0, |(_, side)| side.lead / 1000);
        let by_partition = grace.map_or(i64::MIN, |grace| folding.stream_time.saturating_sub(grace + 1));
        by_partition.max(folding.closed_until.saturating_add(lead))
    }

    fn admit<'a>(
        &mut self,
        holder: Holder<'p>,
        time: i64,
        is_tombstone: bool,
        passing: &mut Passing<'_, 'a>,
        folding: &mut Folding<'_>,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let (role, record, lead) = match holder.side {
            Some((join, side)) => (Role::Side(join), self.side_record(join, side, is_tombstone, passing)?, side.lead),
            None if self.reading.stages.unnest.is_some() && !is_tombstone => (Role::Uncounted, passing.original(), 0),
            None => (Role::Own, passing.original(), 0),
        };
        let (mut rank, partition) = (Rank::default(), &passing.chunk.partition);
        if holder.holding.is_ordered {
            // A tombstone's time is known only to the millisecond, so among its key's rows the offset has to decide.
            let is_row = holder.side.is_some() || matches!(self.plan.target, Target::Table(_));
            let finer =
                if is_row && self.deletes() && passing.record.key.is_some() { time.rem_euclid(1000) } else { 0 };
            rank = Rank {
                time: time.saturating_sub(lead + finer),
                is_own: holder.side.is_none(),
                partition: partition.number,
                offset: record.offset,
                stream: passing.stream,
                serial: 0,
            };
        }
        if holder.judges_time() {
            folding.batch.open_until = folding.batch.open_until.min(rank.time.div_euclid(1000));
        }
        let ticket = Ticket { rank, role, time, stream_time: folding.stream_time, item: passing.item };
        folding.batch.held.push(ticket, passing.chunk, record);
        Ok(if role == Role::Own { Fate::Held } else { Fate::Processed })
    }

    /// See [`Role::Side`].
    fn side_record<'a>(
        &mut self,
        join: usize,
        side: &'p Side,
        is_tombstone: bool,
        passing: &Passing<'_, 'a>,
    ) -> Result<Record<'a>>
    where
        'p: 'a,
    {
        let (cx, arena) = (passing.context(), passing.arena);
        let mut record = Record { offset: passing.record.offset, ..Record::default() };
        if !(is_tombstone && side.on_needs_value) {
            let on: SmallVec<[Value; 4]> = Result::from_iter(side.on.iter().map(|expr| expr.eval(&cx)))?;
            record.key = join_key(shelf::rows(join), &on, arena)?;
        }
        if let Some(id) = passing.record.key.filter(|_| !side.is_stream) {
            check_key(id)?;
            record.value = Some(arena.alloc_slice_copy(&[&[shelf::ids(join)], id].concat()));
        }
        if !is_tombstone {
            let mut fields = Packer::new(arena);
            self.decoders.each_field(passing, &mut |name, value| fields.field(name, value))?;
            fields
                .field("_time", if self.reading.stages.time.exists { passing.slots[slot::TIME] } else { Value::Null });
            if let Some(key) = &side.key {
                fields.field("_key", key.eval(&cx)?);
            }
            record.row = fields.finish();
        }
        Ok(record)
    }
}
