//! The plain sink: a row for each record, in runs that share a table and its columns.

mod writer;

use std::mem::take;
use std::sync::Arc;

use hexline_api::{Error, Result, Row};
use hexline_postgres::{Column, TableName, Transaction};

use super::progress::FoundColumns;
use super::rebuild::has_rows;
use super::{Batch, Progress, rebuild};
use crate::plan::{Dialect, Projection, TableTarget, WriteMode};
use writer::ShapeWriter;

/// The one that was used longest ago is closed, and opened again when it is needed.
const MOST_OPEN_SHAPES: usize = 256;
const MOST_REMEMBERED_TABLES: usize = 1000;

/// Order holds within each table.
#[derive(Default)]
pub struct Rows {
    runs: Vec<Run>,
    /// The run that rows are pushed to.
    current: usize,
    bytes: usize,
}

/// A write sets these columns, and leaves the table's others as they are.
#[derive(PartialEq, Eq)]
pub struct Shape {
    pub table: TableName,
    pub columns: Vec<Column>,
    pub key: Vec<usize>,
    /// No schema lists the records' fields, so more columns are found as they come.
    pub is_open: bool,
}

/// Each row has the shape's columns and then the `found` ones.
pub struct Run {
    shape: Arc<Shape>,
    pub found: Vec<String>,
    writes: Vec<Write>,
}

struct Write {
    row: Row,
    is_delete: bool,
}

pub struct RowWriter<'a> {
    projection: &'a Projection,
    target: &'a TableTarget,
    /// During a rebuild, the table that is written in the place of the target's.
    stand_in: Option<TableName>,
    /// The table may already hold the very records that are about to be read.
    may_double_rows: bool,
    open: Vec<ShapeWriter<'a>>,
}

impl Shape {
    /// The columns that the config names.
    pub fn named(table: TableName, projection: &Projection, target: &TableTarget) -> Self {
        let columns = projection.columns.iter().zip(&projection.values).map(|((name, kind), value)| Column {
            shape: value.shape(),
            sql_type: (name == "__connect_partition" && target.dialect != Dialect::Own).then(|| "integer".into()),
            ..Column::new(target.spell(name), kind.clone())
        });
        Self { table, columns: columns.collect(), key: projection.key.clone(), is_open: projection.takes_all_fields }
    }
}

impl Rows {
    /// PostgreSQL allows 1,600, dropped ones included.
    pub const MOST_COLUMNS: usize = 1000;

    /// Makes it the run that rows are pushed to.
    #[inline]
    pub fn run_of(&mut self, shape: &Arc<Shape>) -> &mut Run {
        if !self.runs.get(self.current).is_some_and(|run| Arc::ptr_eq(&run.shape, shape)) {
            self.current = last_alike(self.runs.iter().map(|run| &run.shape), shape).unwrap_or_else(|| {
                self.bytes += size_of::<Run>() + shape.columns.len() * size_of::<Column>();
                self.runs.push(Run { shape: Arc::clone(shape), found: Vec::new(), writes: Vec::new() });
                self.runs.len() - 1
            });
            self.runs[self.current].shape = Arc::clone(shape);
        }
        &mut self.runs[self.current]
    }

    pub fn push(&mut self, row: Row, is_delete: bool) {
        self.bytes += size_of::<Write>() + row.as_bytes().len();
        self.runs[self.current].writes.push(Write { row, is_delete });
    }

    /// The names of the columns, and the rows that are to be written, for a person to look at.
    pub fn shown(&self, projection: &Projection) -> (Vec<String>, Vec<Row>) {
        let mut names = Vec::from_iter(projection.columns.iter().map(|column| column.0.clone()));
        let mut rows = Vec::new();
        for run in &self.runs {
            let own = Vec::from_iter(run.shape.columns.iter().map(|column| &column.name).chain(&run.found));
            names.extend(Vec::from_iter(own.iter().filter(|name| !names.contains(name)).map(|&name| name.clone())));
            let order =
                Vec::from_iter(names.iter().map(|name| own.iter().position(|it| *it == name).unwrap_or(own.len())));
            let written = run.writes.iter().filter(|write| !write.is_delete);
            rows.extend(written.map(|write| Row::from_iter(order.iter().map(|&at| write.row.values().get(at)))));
        }
        (names, rows)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn too_many_columns(name: &str) -> Error {
        let most = Self::MOST_COLUMNS;
        Error::record(format!(
            "the field {name:?} would make more than {most} columns. Choose the columns with select."
        ))
    }
}

impl<'a> RowWriter<'a> {
    pub async fn open(
        tx: &Transaction,
        projection: &'a Projection,
        target: &'a TableTarget,
        progress: &Progress,
    ) -> Result<Self> {
        let stand_in = progress.is_rebuilding.then(|| rebuild::table_being_written(&target.name, progress));
        let may_double_rows = !progress.has_start && projection.mode == Some(WriteMode::Insert);
        let mut writer = Self { projection, target, stand_in, may_double_rows, open: Vec::new() };
        if target.routes.is_none() {
            let shape = Arc::new(Shape::named(target.name.clone(), projection, target));
            let first = writer.open_shape(tx, &shape, &[], &progress.found_columns).await?;
            writer.open.push(first);
        }
        Ok(writer)
    }

    pub async fn write(&mut self, tx: &Transaction, batches: &mut [Batch], found: &mut FoundColumns) -> Result<()> {
        let retried_since = batches.iter().flat_map(|batch| &batch.retried).map(|it| it.not_before).min();
        let mut groups: Vec<Vec<Run>> = Vec::new();
        for run in batches.iter_mut().flat_map(|batch| take(&mut batch.rows).runs).filter(|it| !it.writes.is_empty()) {
            match last_alike(groups.iter().map(|group| &group[0].shape), &run.shape) {
                Some(group) => groups[group].push(run),
                None => groups.push(vec![run]),
            }
        }
        for runs in groups {
            self.write_runs(tx, runs, retried_since, found).await?;
        }
        Ok(())
    }

    async fn write_runs(
        &mut self,
        tx: &Transaction,
        runs: Vec<Run>,
        retried_since: Option<i64>,
        found: &mut FoundColumns,
    ) -> Result<()> {
        let shape = Arc::clone(&runs[0].shape);
        let only_deletes = || runs.iter().flat_map(|run| &run.writes).all(|write| write.is_delete);
        let mut writer = match self.open.iter().position(|writer| writer.shape == shape) {
            Some(at) => self.open.remove(at),
            // A delete knows too little of a table to make it.
            None if self.target.routes.is_some() && only_deletes() && shape.table.oid(tx).await?.is_none() => {
                return Ok(());
            }
            None => self.open_shape(tx, &shape, &runs[0].found, found).await?,
        };
        let name = shape.table.to_string();
        if !found.contains_key(&name) {
            self.check_claim(tx, &shape.table).await?;
            if found.len() >= MOST_REMEMBERED_TABLES {
                found.pop_first();
            }
        }
        if writer.write(tx, runs, retried_since).await? {
            self.open.retain(|other| other.shape.table != shape.table);
        }
        let remembered = found.entry(name).or_default();
        if shape.is_open {
            remembered.clone_from(&writer.found);
        }
        if self.open.len() >= MOST_OPEN_SHAPES {
            self.open.remove(0);
        }
        self.open.push(writer);
        Ok(())
    }

    async fn open_shape(
        &self,
        tx: &Transaction,
        shape: &Arc<Shape>,
        coming: &[String],
        earlier: &FoundColumns,
    ) -> Result<ShapeWriter<'a>> {
        // Columns found earlier stay in every write, so that a record without one sets it to NULL.
        let earlier = earlier.get(&shape.table.to_string()).filter(|_| shape.is_open).map_or(&[][..], Vec::as_slice);
        let is_free = |name: &&String| shape.columns.iter().all(|column| column.name != self.target.spell(name));
        let found = earlier.iter().filter(is_free).chain(coming.iter().filter(|name| !earlier.contains(name)));
        let table = self.stand_in.as_ref().unwrap_or(&shape.table);
        ShapeWriter::open(tx, table, shape, found.cloned().collect(), self.projection.mode, self.target).await
    }

    /// Before the connector's first write to a table.
    async fn check_claim(&self, tx: &Transaction, table: &TableName) -> Result<()> {
        if self.stand_in.is_some() {
            return Ok(());
        }
        if let Some(owner) = tx.query_opt(include_str!("sql/find_aggregator.sql"), &[&table.oid(tx).await?]).await? {
            let owner: &str = owner.get(0);
            return Err(Error::config(format!("the table {table} belongs to the connector {owner:?}. Name another.")));
        }
        if self.may_double_rows && has_rows(tx, table).await? {
            return Err(Error::config(format!(
                "the table {table} has rows, and there are no offsets to go on from, so records might be inserted \
                 twice. Name the group that wrote them with offsets.from.group, or say where to begin: \
                 consumer.override.auto.offset.reset=earliest or latest."
            )));
        }
        Ok(())
    }
}

/// The place of the last shape for the same table, if it is this one.
fn last_alike<'s>(
    shapes: impl DoubleEndedIterator<Item = &'s Arc<Shape>> + ExactSizeIterator,
    shape: &Arc<Shape>,
) -> Option<usize> {
    shapes.enumerate().rfind(|(_, it)| it.table == shape.table).filter(|(_, it)| *it == shape).map(|(at, _)| at)
}
