//! The last stage of a connector that aggregates: a record joins its group in its open windows.

use hexline_api::{Error, Result, Row, Value};

use super::{Fate, Folding, Passing};
use crate::aggregate::Order;
use crate::convert::check_storable;
use crate::expr::Context;
use crate::plan::{Aggregation, Timeline, TimelineOutput};
use crate::scalar::number::settle;
use crate::spatial::Cell;
use crate::store::results::timeline::Event;
use crate::window::{Admission, Step};

/// PostgreSQL indexes up to 2,704 bytes, of which the window and the cell take some.
const LONGEST_GROUP: usize = 2600;

pub struct Grouper<'p> {
    aggregation: &'p Aggregation,
    admission: Admission,
    group: Row,
}

impl<'p> Grouper<'p> {
    pub fn new(aggregation: &'p Aggregation) -> Self {
        Self { aggregation, admission: Admission::new(aggregation.windowing.windows.clone()), group: Row::new() }
    }

    /// Computes the group and the aggregates' arguments, which is all that can blame the record.
    #[inline]
    pub fn evaluate<'a>(&mut self, passing: &mut Passing<'_, 'a>) -> Result<()>
    where
        'p: 'a,
    {
        let Aggregation { aggregates, groups, .. } = self.aggregation;
        let cx = Context { slots: passing.slots, arena: passing.arena, now: passing.now };
        self.group.clear();
        for group in groups {
            let value = settle(group.eval(&cx)?);
            check_storable(value).map_err(|error| error.at(format_args!("field {}", group.text())))?;
            match value {
                Value::Json(text) => self.group.push(Value::Text(text)),
                Value::List(_) | Value::Struct(_) => self.group.push(Value::Text(&value.to_string())),
                _ => self.group.push(value),
            }
            if self.group.as_bytes().len() > LONGEST_GROUP {
                return Err(Error::record(format!(
                    "field {}: a group's values take at most {LONGEST_GROUP} bytes. Group by a part of it, with left().",
                    group.text()
                )));
            }
        }
        aggregates.arguments(&cx, passing.arguments)
    }

    #[inline]
    pub fn fold<'a>(
        &mut self,
        passing: &mut Passing<'_, 'a>,
        time: i64,
        cell: Cell,
        folding: &mut Folding<'_>,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let Aggregation { windowing, aggregates, .. } = self.aggregation;
        if let Some(timeline) = &self.aggregation.timeline
            && let Some(fate) = self.add_event(timeline, passing, time, cell, folding)?
        {
            return Ok(fate);
        }
        self.evaluate(passing)?;

        let mut closed_until = folding.closed_until;
        if !folding.is_backfill {
            closed_until = closed_until.max(windowing.closed_until(folding.stream_time));
        }
        let Some((slice, open_until)) = self.admission.admit(time.div_euclid(1000), closed_until) else {
            return Ok(Fate::Late { time, closed_until });
        };
        let batch = &mut *folding.batch;
        batch.open_until = batch.open_until.min(open_until);
        let order = passing.order(time);
        let folded =
            batch.delta.fold(&windowing.windows, aggregates, (slice, cell, &self.group), passing.arguments, order);
        // Some of the record's aggregates may have been updated, so the batch must not be committed.
        folded.inspect_err(|_| batch.is_spoilt = true).map(|()| Fate::Processed)
    }

    /// `None` where the timeline is a running total, and takes the record.
    #[inline]
    fn add_event<'a>(
        &mut self,
        timeline: &'p Timeline,
        passing: &mut Passing<'_, 'a>,
        time: i64,
        cell: Cell,
        folding: &mut Folding<'_>,
    ) -> Result<Option<Fate>>
    where
        'p: 'a,
    {
        if !timeline.takes(time) || !timeline.keeps_steps() {
            return Ok((!timeline.takes(time)).then_some(Fate::Filtered));
        }
        self.evaluate(passing)?;
        let (cx, order, aggregates) = (passing.context(), passing.order(time), &self.aggregation.aggregates);
        let resets = timeline.reset_when.as_ref().map_or(Ok(false), |condition| condition.is_true(&cx))?;
        let mut fields = Row::new();
        for (_, field) in &timeline.fields {
            let value = settle(field.eval(&cx)?);
            check_storable(value).map_err(|error| error.at(format_args!("field {}", field.text())))?;
            fields.push(value);
        }
        let mut own: Box<[_]> = aggregates.fresh().collect();
        aggregates.update(&mut own, passing.arguments, order)?;
        let (order, item) = match timeline.output {
            TimelineOutput::Discrete => (order, passing.item as u32 & (u32::MAX >> 1)),
            _ => (Order { time, ..Order::default() }, 0),
        };
        let step = Step { order, item, resets, fields, own, total: Box::default(), number: 0 };
        folding.batch.add_event(Event { group: self.group.clone(), cell, step });
        Ok(Some(Fate::Processed))
    }
}

impl Passing<'_, '_> {
    #[inline]
    fn order(&self, time: i64) -> Order {
        Order { time, partition: self.chunk.partition.number, offset: self.record.offset, stream: self.stream }
    }
}
