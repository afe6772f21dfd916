//! A decoded record's way to the last stage: time, location, filter and grid.

mod place;

use hexline_api::{Error, Result, Value};

use self::place::Place;
use super::hold::Holder;
use super::{Fate, Folding, Last, Line, Passing};
use crate::plan::{Part, Plan, Reading, slot};
use crate::spatial::Share;
use crate::window::Windowing;

/// What one task keeps for these stages.
pub struct Staging {
    needs_time: bool,
    /// Whether a time must leave room for windows, and how many microseconds it may be in the future.
    is_windowed: bool,
    max_ahead: Option<i64>,
    needs_geom: bool,
    needs_cell: bool,
    cell_name: String,
    /// The cells of a record that has several.
    shares: Vec<Share>,
}

impl Staging {
    pub fn new(plan: &Plan, Reading { stages, fields, .. }: Reading<'_>, holder: Option<Holder<'_>>) -> Self {
        let is_own = holder.is_none_or(|holder| holder.side.is_none());
        let windows = plan.aggregation().filter(|it| is_own && (it.windowing.is_windowed() || it.timeline.is_some()));
        let is_ordered = holder.is_some_and(Holder::judges_time);
        let closes =
            windows.is_some_and(|it| it.windowing.grace.is_some()) || is_ordered && plan.timing.grace.is_some();
        let is_timed = holder.and_then(|holder| holder.side).is_some_and(|(_, side)| side.is_timed);
        Self {
            needs_time: windows.is_some()
                || is_ordered
                || is_timed
                || stages.time.field.is_some()
                || fields.uses(Part::Time),
            is_windowed: windows.is_some() || is_ordered,
            max_ahead: closes.then_some(plan.timing.max_ahead * 1000),
            needs_geom: fields.uses(Part::Geom),
            needs_cell: fields.uses(Part::Cell),
            cell_name: String::new(),
            shares: Vec::new(),
        }
    }
}

impl<'p> Line<'p> {
    #[inline]
    pub(super) fn pass_stages<'a>(&mut self, passing: &mut Passing<'_, 'a>, folding: &mut Folding<'_>) -> Result<Fate>
    where
        'p: 'a,
    {
        if let Last::Hold(holder) = self.last {
            return self.hold(holder, passing, folding);
        }
        let stages = self.reading.stages;
        let placed = self.time(passing).and_then(|time| Ok((time, self.locate(passing)?)));
        let (time, place) = match placed {
            Ok(placed) => placed,
            // A filter is how users keep out the records that they know to be unusable.
            Err(_)
                if stages.filter_uses.iter().all(|part| *part == Part::Value) && self.is_kept(passing) == Ok(false) =>
            {
                return Ok(Fate::Filtered);
            }
            Err(error) => return Err(error),
        };
        let fate = match place {
            Place::None => Fate::Skipped,
            Place::Cells => self.fold_cells(passing, time, folding)?,
            Place::Cell(_) if !self.is_kept(passing)? => Fate::Filtered,
            Place::Cell(cell) => match &mut self.last {
                Last::Group(grouper) => grouper.fold(passing, time, cell, folding)?,
                Last::Project(projector) => projector.write(passing, &mut self.decoders, folding.batch)?,
                Last::Hold(_) => Fate::Skipped,
            },
        };
        folding.stream_time = folding.stream_time.max(time.div_euclid(1000));
        Ok(fate)
    }

    /// Sets `_geom` and `_cell` for the joins and processors that may read them. False if the record has no location.
    pub(super) fn place_early<'a>(&mut self, passing: &mut Passing<'_, 'a>) -> Result<bool>
    where
        'p: 'a,
    {
        // What is placed only later would be skipped only then, when a processor has seen it.
        let has_processors = self.plan.holding.as_ref().is_some_and(|holding| !holding.processors.is_empty());
        let is_needed = self.staging.needs_geom || self.staging.needs_cell || has_processors;
        Ok(!is_needed || !matches!(self.locate(passing)?, Place::None))
    }

    /// Microseconds.
    #[inline]
    pub(super) fn time<'a>(&self, passing: &mut Passing<'_, 'a>) -> Result<i64>
    where
        'p: 'a,
    {
        if let Some(settled) = passing.time {
            return Ok(settled);
        }
        let stage = &self.reading.stages.time;
        let time = match (&stage.field, passing.record.timestamp) {
            (Some(field), _) => {
                let read = stage.reader.read(field.eval(&passing.context())?, passing.chunk.date_order);
                read.map_err(|error| error.at(format_args!("field {}", field.text())))?
            }
            (None, Some(millis)) => millis.saturating_mul(1000),
            (None, None) if self.staging.needs_time => {
                return Err(Error::record("the message has no timestamp. Set time.field."));
            }
            (None, None) => 0,
        };
        if self.staging.is_windowed {
            let when = Value::Timestamp(time);
            if self.staging.max_ahead.is_some_and(|most| time > passing.now + most) {
                let fix = "Correct the sender's clock, or raise time.max.ahead.";
                return Err(Error::record(format!(
                    "the time {when} is in the future, and would close every window. {fix}"
                )));
            }
            if time > Windowing::LATEST_TIME * 1000 {
                return Err(Error::record(format!("the time {when} is too far in the future for a window.")));
            }
            if time < Windowing::EARLIEST_TIME * 1000 {
                return Err(Error::record("the time is before the year 1. Correct the sender, or set time.field."));
            }
        }
        passing.slots[slot::TIME] = Value::Timestamp(time);
        Ok(time)
    }

    #[inline]
    pub(super) fn is_kept<'a>(&self, passing: &Passing<'_, 'a>) -> Result<bool>
    where
        'p: 'a,
    {
        self.reading.stages.filter.as_ref().map_or(Ok(true), |filter| filter.is_true(&passing.context()))
    }
}
