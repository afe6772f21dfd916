//! An aggregate's share of a commit: load the rows that a batch touches, apply it, write what changed.

mod outlet;
pub mod row;
mod state;
mod tables;
pub mod timeline;

use hexline_api::{Arena, Error, Result, Row};
use hexline_postgres::{Table, Transaction};

use super::stored_key::stored_key;
use super::{Batch, Progress, Refusal, failpoint, results_lost};
use crate::plan::{Aggregation, Plan};
use crate::spatial::Grid;
use crate::window::{DAWN, Ledger, Piece, Shelf};
use tables::{Changes, Tables};

/// The connector's own tables in schema `hexline`.
pub const OWN_TABLES: [&str; 2] = ["windows", "instants"];

/// How many changed, closed or expired rows are handled at a time.
const STEP: usize = 5000;
/// Each row carries its cell's outline, so with detailed regions a step is shorter: 32 MiB of them.
const STEP_CORNERS: usize = 2 << 20;
const LEAST_STEP: usize = 32;

pub struct Results<'a> {
    aggregation: &'a Aggregation,
    ledger: Ledger,
    tables: Tables<'a>,
    /// Rows that end by then have been dealt with.
    closed_until: i64,
    expired_until: i64,
    step: usize,
    cache_bytes: usize,
}

impl<'a> Results<'a> {
    pub async fn open(
        tx: &Transaction,
        plan: &'a Plan,
        aggregation: &'a Aggregation,
        progress: &Progress,
    ) -> Result<Self> {
        let tables = Tables::open(tx, plan, aggregation, progress).await?;
        let ledger = tables.empty_ledger(tx).await?;
        let corners = aggregation.grid.as_ref().map_or(0, Grid::most_region_corners);
        let step = (STEP_CORNERS / corners.max(1)).clamp(LEAST_STEP, STEP);
        // The rest of the limit is for the batches, and for joins and processors.
        let cache_bytes = plan.cache_bytes / 3;
        Ok(Self { aggregation, ledger, tables, closed_until: DAWN, expired_until: DAWN, step, cache_bytes })
    }

    /// Fails if the user's table is the state, and someone has removed all its rows.
    pub async fn check_kept(&self, tx: &Transaction, progress: &Progress) -> Result<()> {
        let keeps_all = self.tables.outlet.is_none() && self.aggregation.windowing.kept_after_closing.is_none();
        if keeps_all && progress.counters.processed > 0 && self.tables.windows.table.is_empty(tx).await? {
            return Err(results_lost(self.tables.windows.table.name(), "emptied"));
        }
        Ok(())
    }

    pub async fn write(&mut self, tx: &Transaction, batches: &mut [Batch]) -> Result<(), Refusal> {
        let Aggregation { windowing, aggregates, .. } = self.aggregation;
        batches.iter_mut().try_for_each(|batch| batch.delta.settle(&windowing.windows, aggregates))?;
        let pieces = self.pieces(tx, batches).await?;
        let (mut rest, mut unwritten) = (&pieces[..], None);
        loop {
            let step;
            (step, rest) = Ledger::split_step(&windowing.windows, rest, self.step);
            self.load(tx, step, &mut unwritten).await?;
            // The server writes one step while the next is worked out.
            let applying = apply(&mut self.ledger, self.aggregation, self.cache_bytes, step, self.tables.no_changes());
            let (written, applied) = tokio::join!(biased; self.tables.write(tx, unwritten.as_ref()), applying);
            written?;
            unwritten = Some(applied?);
            if rest.is_empty() {
                return self.tables.write(tx, unwritten.as_ref()).await;
            }
        }
    }

    /// Builds the spatial index, which waits until the table has caught up: one pass over all the
    /// rows takes a fraction of what adding them one by one does.
    pub async fn complete(&mut self, tx: &Transaction) -> Result<()> {
        self.tables.windows.table.add_deferred_indexes(tx).await
    }

    /// Brings the stored rows that the pieces need into the ledger.
    async fn load(
        &mut self,
        tx: &Transaction,
        pieces: &[Piece<'_>],
        unwritten: &mut Option<Changes<'_>>,
    ) -> Result<(), Refusal> {
        let windows = &self.aggregation.windowing.windows;
        let [rows, instants] = [Shelf::Windows, Shelf::Instants].map(|it| self.ledger.needs(it, windows, pieces));
        if !rows.is_empty() || !instants.is_empty() {
            // The ledger may have forgotten a row that the last step changed.
            self.tables.write(tx, unwritten.take().as_ref()).await?;
        }
        self.ledger.windows.add_loaded(self.tables.windows.load(tx, rows).await?);
        if let Some(table) = &self.tables.instants {
            self.ledger.instants.add_loaded(table.load(tx, instants).await?);
        }
        Ok(failpoint("commit::loaded")?)
    }

    /// Sends on the windows that have become final, and drops the state that no record can reach any more.
    pub async fn close(&mut self, tx: &Transaction, until: i64) -> Result<()> {
        if until <= self.closed_until {
            return Ok(());
        }
        self.closed_until = until;
        let Aggregation { windowing, emits_final, .. } = self.aggregation;
        if let Some(instants) = &self.tables.instants {
            let spent = windowing.instants_spent_until(until);
            while take_until(tx, &instants.table, &[], spent, STEP).await?.len() == STEP {}
        }
        match &mut self.tables.outlet {
            Some(outlet) if *emits_final => loop {
                let closed = self.tables.windows.take_until(tx, until, self.step).await?;
                let mut changes = outlet.no_changes();
                closed.iter().try_for_each(|(group, entry)| changes.note(group, None, Some(entry), &Arena::new()))?;
                outlet.write(tx, &changes).await?;
                if closed.len() < self.step {
                    break;
                }
            },
            // With a retention they stay until then, to tell the sink which rows to remove.
            Some(_) if windowing.kept_after_closing.is_none() => {
                while take_until(tx, &self.tables.windows.table, &[], until, STEP).await?.len() == STEP {}
            }
            _ => {}
        }
        Ok(())
    }

    /// Deletes one step of the rows that are past their retention, and tells whether more remain.
    pub async fn expire(&mut self, tx: &Transaction, closed_until: i64) -> Result<bool> {
        let Aggregation { windowing, emits_final, .. } = self.aggregation;
        let until = windowing.kept_after_closing.map_or(DAWN, |kept| closed_until.saturating_sub(kept));
        if until <= self.expired_until {
            return Ok(false);
        }
        let count = match &mut self.tables.outlet {
            None => take_until(tx, &self.tables.windows.table, &[], until, self.step).await?.len(),
            Some(outlet) if *emits_final => match outlet.table() {
                Some(table) => take_until(tx, table, &[], until, self.step).await?.len(),
                None => 0,
            },
            Some(outlet) => {
                let expired = self.tables.windows.take_until(tx, until, self.step).await?;
                let mut changes = outlet.no_changes();
                expired.iter().try_for_each(|(group, entry)| changes.note(group, Some(entry), None, &Arena::new()))?;
                outlet.write(tx, &changes).await?;
                expired.len()
            }
        };
        if count < self.step {
            self.expired_until = until;
        }
        Ok(count == self.step)
    }

    /// The end of the last window that there is.
    pub async fn last_end(&self, tx: &Transaction) -> Result<i64> {
        if !self.aggregation.windowing.is_windowed() {
            return Ok(DAWN);
        }
        Ok(self.tables.windows.table.greatest(tx, 1).await?.map_or(DAWN, |micros| micros / 1000))
    }

    /// The batches' partial aggregates, in order, under keys that the table has been widened to hold.
    async fn pieces<'b>(&mut self, tx: &Transaction, batches: &'b [Batch]) -> Result<Vec<Piece<'b>>> {
        let (mut pieces, mut groups, mut name) = (Vec::new(), Vec::new(), String::new());
        for (mut piece, cell) in batches.iter().flat_map(|batch| batch.delta.pieces()) {
            row::push_cell(self.aggregation, cell, &mut piece.group, &mut name);
            groups.push(std::mem::take(&mut piece.group));
            pieces.push(piece);
        }

        let first = self.aggregation.group_columns().start;
        if let Some(instants) = &mut self.tables.instants {
            instants.table.fit(tx, first, &groups).await?;
        }
        if self.tables.windows.table.fit(tx, first, &groups).await? {
            // The cached keys are spelt the old way.
            self.ledger = self.tables.empty_ledger(tx).await?;
        }
        let arena = Arena::new();
        for (piece, group) in pieces.iter_mut().zip(groups) {
            piece.group = stored_key(&self.tables.windows.table, (first..).zip(group.values()), &arena)?;
        }
        Ledger::sort(&mut pieces);
        Ok(pieces)
    }
}

async fn apply<'a>(
    ledger: &mut Ledger,
    aggregation: &Aggregation,
    cache_bytes: usize,
    pieces: &[Piece<'_>],
    mut changes: Changes<'a>,
) -> Result<Changes<'a>> {
    let Aggregation { windowing, aggregates, .. } = aggregation;
    for group in pieces.chunk_by(|a, b| a.group == b.group) {
        ledger.apply(&windowing.windows, aggregates, group, &mut |change| changes.note(&change))?;
        // So that the write beside this can send its next statement.
        tokio::task::yield_now().await;
    }
    changes.sort();
    ledger.shrink_to(&windowing.windows, cache_bytes);
    Ok(changes)
}

/// A window that ends by `time` also starts by then, which lets the key's index find it.
async fn take_until(tx: &Transaction, table: &Table, columns: &[usize], time: i64, limit: usize) -> Result<Vec<Row>> {
    const BEFORE_YEAR_ONE: i64 = -70_000_000_000_000;
    table.take_until(tx, columns, &[0, 1], time.max(BEFORE_YEAR_ONE) * 1000, limit).await
}

pub fn refused_result(error: Error) -> Error {
    Error::fatal(format!("a result was refused, and no single record is the cause: {error}"))
}
