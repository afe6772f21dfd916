//! The work that no record brings about: timers, rows that expire, and records whose table has changed.

use hexline_api::processor::Timer;
use hexline_api::{Arena, Result};

use super::keyed_join::{Rows, follower};
use super::process::Process;
use super::step::Run;
use crate::plan::Joined;
use crate::runtime::now;
use crate::store::holding::{Tally, shelf};
use crate::store::{Batch, Refusal};

impl<W: AsyncFnMut(Batch) -> Result<(), Refusal>> Run<'_, '_, W> {
    pub async fn replay_followers(&mut self, tally: &mut Tally) -> Result<(), Refusal> {
        let changed = Vec::from_iter(std::mem::take(&mut self.releaser.pending.made.changed));
        let mut cursor = Default::default();
        while !changed.is_empty() {
            let kept = self.shelves.tagged(self.tx, &changed, &mut cursor).await?;
            let step = Vec::from_iter(Result::<Vec<_>>::from_iter(kept.iter().map(follower))?.into_iter().flatten());
            if step.is_empty() {
                break;
            }
            self.step(&step, tally).await?;
        }
        Ok(())
    }

    /// Every record up to `until` has had its turn.
    pub async fn fire_timers(&mut self, until: i64, is_closing: bool, tally: &mut Tally) -> Result<(), Refusal> {
        let holding = self.releaser.holding;
        let (now, end) = (now(), if is_closing { i64::MAX } else { until });
        for (number, join) in holding.joins.iter().enumerate().filter(|it| matches!(it.1.with, Joined::Stream { .. })) {
            let mut cursor = (i64::MIN, Vec::new());
            while let keys @ [_, ..] =
                &self.shelves.due(self.tx, (shelf::rows(number), Timer::Event, end), &mut cursor).await?[..]
            {
                let arena = Arena::new();
                let mut rows = Rows::new(join, self.shelves, &mut self.releaser.pending.made, &arena);
                keys.iter().try_for_each(|key| rows.until(key, end).map(drop))?;
                rows.save();
                self.pass_made(tally).await?;
            }
        }

        // A clock timer's outputs come just after the last record, or at the present if there has been none.
        let present = if until == i64::MIN { now } else { until + 1 };
        let rounds = [(Timer::Event, until), (Timer::Clock, now), (Timer::Event, i64::MAX)];
        for processing in holding.processors.iter().filter(|_| holding.is_ordered) {
            for (timer, due) in rounds.into_iter().take(if is_closing && !processing.is_dedupe { 3 } else { 2 }) {
                let mut cursor = (i64::MIN, Vec::new());
                loop {
                    let mut process = Process {
                        processing,
                        tx: self.tx,
                        shelves: self.shelves,
                        made: &mut self.releaser.pending.made,
                        tally,
                    };
                    let keys = process.shelves.due(self.tx, (process.shelf(), timer, due), &mut cursor).await?;
                    if keys.is_empty() {
                        break;
                    }
                    process.visit(&keys, now, |keyed| match (timer, due) {
                        (Timer::Clock, _) => keyed.tick(present),
                        (Timer::Event, i64::MAX) => keyed.close(),
                        (Timer::Event, _) => keyed.advance(due),
                    })?;
                    self.pass_made(tally).await?;
                }
            }
        }
        Ok(())
    }
}
