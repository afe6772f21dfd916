//! Writes rows of one shape to their table. Only the last for each key is written.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use hexline_api::{Arena, Error, Result, Row};
use hexline_postgres::{Column, Layout, Table, TableName, Transaction};

use super::{Rows, Run, Shape, Write};
use crate::plan::{TableTarget, WriteMode};
use crate::store::stored_key::stored_key;

pub struct ShapeWriter<'a> {
    pub shape: Arc<Shape>,
    /// The fields whose columns follow the shape's.
    pub found: Vec<String>,
    mode: Option<WriteMode>,
    target: &'a TableTarget,
    table: Table,
}

impl<'a> ShapeWriter<'a> {
    pub async fn open(
        tx: &Transaction,
        name: &TableName,
        shape: &Arc<Shape>,
        found: Vec<String>,
        mode: Option<WriteMode>,
        target: &'a TableTarget,
    ) -> Result<Self> {
        let layout = Layout {
            columns: [shape.columns.clone(), untyped(&found, target)].concat(),
            key: shape.key.clone(),
            may_create: target.may_create,
            may_evolve: target.may_evolve,
            ..Layout::default()
        };
        Ok(Self { table: Table::open(tx, name, layout).await?, shape: Arc::clone(shape), found, mode, target })
    }

    /// Tells whether a column's type was changed. Retried records replace no row of the transaction `retried_since` or later.
    pub async fn write(&mut self, tx: &Transaction, runs: Vec<Run>, retried_since: Option<i64>) -> Result<bool> {
        let (mut rows, mut deletes) = (Vec::new(), Vec::new());
        for Run { found, writes, .. } in runs {
            let order = self.make_room(tx, &found).await?;
            for Write { row, is_delete } in writes {
                rows.push(match &order {
                    Some(order) => order.iter().map(|&at| row.values().get(at)).collect(),
                    None => row,
                });
                deletes.push(is_delete);
            }
        }
        let is_changed = self.table.fit(tx, 0, &rows).await?;

        let (deleted, written) = self.last_values(rows, &deletes)?;
        if let (Some(since), Some(WriteMode::Upsert | WriteMode::Update)) = (retried_since, self.mode)
            && self.table.has_written_since(tx, &written, since).await?
        {
            return Err(Error::record(
                "the row of its key has been written since, and may be newer. If this value should stand, send it again.",
            ));
        }
        self.table.delete(tx, &deleted).await?;
        match self.mode {
            Some(WriteMode::Upsert) => self.table.upsert(tx, &written).await?,
            Some(WriteMode::Update) => {
                let width = self.shape.columns.len() + self.found.len();
                let values: Vec<_> = (0..width).filter(|column| !self.shape.key.contains(column)).collect();
                self.table.update(tx, &values, &written).await?;
            }
            _ => self.table.insert(tx, &written).await?,
        }
        Ok(is_changed)
    }

    /// Adds the columns that are new. Gives, for each column of the table, its place in the batch's
    /// rows, unless the two orders agree.
    async fn make_room(&mut self, tx: &Transaction, found: &[String]) -> Result<Option<Vec<usize>>> {
        let new: Vec<_> = found.iter().filter(|name| !self.found.contains(name)).cloned().collect();
        if let Some(last) = new.last() {
            if self.found.len() + new.len() > Rows::MOST_COLUMNS {
                return Err(Rows::too_many_columns(last));
            }
            self.table.add_columns(tx, untyped(&new, self.target)).await?;
            self.found.extend(new);
        }
        let named = self.shape.columns.len();
        let place = |name| named + found.iter().position(|it| it == name).unwrap_or(found.len());
        Ok((!self.found.starts_with(found)).then(|| (0..named).chain(self.found.iter().map(place)).collect()))
    }

    /// The rows to delete, and those to write afterwards, with the same effect as all of them in order.
    fn last_values(&self, rows: Vec<Row>, deletes: &[bool]) -> Result<(Vec<Row>, Vec<Row>)> {
        let only_inserts = self.mode == Some(WriteMode::Insert);
        if only_inserts && !deletes.contains(&true) {
            return Ok((Vec::new(), rows));
        }
        let arena = Arena::new();
        let mut is_deleted_later = HashMap::with_capacity(rows.len());
        let (mut deleted, mut written) = (Vec::new(), Vec::with_capacity(rows.len()));
        for (row, &is_delete) in rows.into_iter().zip(deletes).rev() {
            let parts = self.shape.key.iter().map(|&column| (column, row.values().get(column)));
            let key = stored_key(&self.table, parts, &arena)?;
            let mut is_last = false;
            let is_deleted = is_deleted_later.entry(key).or_insert_with(|| {
                is_last = true;
                false
            });
            if is_delete && !*is_deleted {
                *is_deleted = true;
                deleted.push(row);
            } else if !*is_deleted && (is_last || only_inserts) {
                written.push(row);
            }
        }
        written.reverse();
        Ok((deleted, written))
    }
}

fn untyped(fields: &[String], target: &TableTarget) -> Vec<Column> {
    fields.iter().map(|field| Column::new(target.spell(field), None)).collect()
}
