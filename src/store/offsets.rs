//! Positions that come from outside: from another reader at the first start, or from the user.

use std::sync::Arc;

use hexline_api::{Error, Partition, Position, Result};
use hexline_postgres::Transaction;

use super::{Progress, Start, Store};
use crate::plan::Plan;

impl Store {
    /// Moves these partitions, to their start where there is no position. Tasks that still run can no longer commit.
    pub async fn alter_positions(&self, plan: &Plan, positions: &[(Partition, Option<Position>)]) -> Result<()> {
        self.adopt(plan, Start::Later).await?;
        let tx = self.begin().await?;
        let mut progress = super::adopt::lock(&tx, plan).await?;
        if plan.has_state() && progress.has_processed() {
            positions.iter().try_for_each(|(at, to)| check_forward(plan, progress.position(at), to.as_ref()))?;
        }
        progress.has_start = true;
        place(&tx, plan, &mut progress, positions.to_vec()).await?;
        super::adopt::revoke(&tx, &plan.name).await?;
        tx.commit().await
    }

    /// The streams that the connector has moved in since they were last forgotten.
    pub async fn active_streams(&self, connector: &str) -> Result<Vec<String>> {
        const SQL: &str = "SELECT DISTINCT topic FROM hexline.positions \
            WHERE connector = $1 AND is_active AND position IS NOT NULL ORDER BY topic";
        let tx = self.begin().await?;
        let streams = tx.query(SQL, &[&connector]).await?.iter().map(|row| row.get(0)).collect();
        tx.commit().await.map(|()| streams)
    }

    pub async fn forget_active_streams(&self, connector: &str) -> Result<()> {
        let tx = self.begin().await?;
        Progress::lock(&tx, connector).await?;
        tx.execute("UPDATE hexline.positions SET is_active = false WHERE connector = $1", &[&connector]).await?;
        tx.commit().await
    }
}

/// Asks the input where a connector begins that has never read.
pub async fn find_start(tx: &Transaction, plan: &Plan, progress: &mut Progress) -> Result<()> {
    let (input, name, is_plain) = (Arc::clone(&plan.input), plan.name.clone(), !plan.has_state());
    let found = tokio::task::spawn_blocking(move || input.first_positions(&name, is_plain));
    let Some(positions) = found.await.map_err(Error::fatal)?? else { return Ok(()) };
    progress.has_start = true;
    place(tx, plan, progress, positions.into_iter().map(|(at, position)| (at, Some(position))).collect()).await
}

pub async fn place(
    tx: &Transaction,
    plan: &Plan,
    progress: &mut Progress,
    positions: Vec<(Partition, Option<Position>)>,
) -> Result<()> {
    for (partition, position) in &positions {
        progress.marks.entry(partition.clone()).or_default().position.clone_from(position);
    }
    progress.write(tx, &plan.name, &Vec::from_iter(positions.iter().map(|(partition, _)| partition))).await
}

fn check_forward(plan: &Plan, from: Option<&Position>, to: Option<&Position>) -> Result<()> {
    let offset = |position: Option<&Position>| plan.input.offset_at(position?);
    if from.is_none() || offset(from).zip(offset(to)).is_some_and(|(from, to)| from <= to) {
        return Ok(());
    }
    Err(Error::config(
        "An aggregate's offsets can only move forward, or records would be counted twice. To start over, \
         DELETE /connectors/{name}/offsets.",
    ))
}
