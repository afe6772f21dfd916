//! A rebuild fills a table of its own, which takes the real one's place once it has caught up.

use hexline_api::{Partition, Result};
use hexline_postgres::{TableName, Transaction, replace_table};

use super::{Progress, failpoint};
use crate::plan::{Plan, Target};

pub fn table_being_written(table: &TableName, progress: &Progress) -> TableName {
    if progress.is_rebuilding { table.with_suffix(&format!("_rebuild{}", progress.id)) } else { table.clone() }
}

/// Tells whether the tables were swapped.
pub async fn finish_if_caught_up(
    tx: &Transaction,
    plan: &Plan,
    progress: &mut Progress,
    partitions: &[Partition],
) -> Result<bool> {
    let Target::Table(target) = &plan.target else { return Ok(false) };
    if !progress.is_rebuilding || !progress.has_all_caught_up(partitions) {
        return Ok(false);
    }
    failpoint("rebuild::caught_up")?;
    swap(tx, &target.name, progress).await?;
    failpoint("rebuild::swapped")?;
    Ok(true)
}

/// Gives the table being written the name of `table`, which is kept under another if it has rows.
pub async fn swap(tx: &Transaction, table: &TableName, progress: &mut Progress) -> Result<()> {
    let mut number = progress.generation;
    let old = loop {
        let name = table.with_suffix(&format!("_old{number}"));
        if name.oid(tx).await?.is_none() {
            break name;
        }
        number += 1;
    };
    replace_table(tx, table, &table_being_written(table, progress), &old).await?;
    if old.oid(tx).await?.is_some() && has_rows(tx, &old).await? {
        tracing::info!("{table} is rebuilt; the old rows are kept in {old}");
    } else {
        old.drop_table(tx).await?;
    }
    progress.is_rebuilding = false;
    Ok(())
}

pub async fn has_rows(tx: &Transaction, table: &TableName) -> Result<bool> {
    Ok(tx.query_opt(&format!("SELECT FROM {table} LIMIT 1"), &[]).await?.is_some())
}
