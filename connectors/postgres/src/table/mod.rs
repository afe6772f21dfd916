//! A table that is read and written a set of rows at a time, within a transaction that it is given.

mod arrays;
mod catalog;
mod copy;
mod define;
mod fit;
mod read;
mod wire;
mod write;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::future::try_join;
use hexline_api::{Error, Result, Type};

pub(crate) use self::catalog::Index;
use self::catalog::{Origin, Rule, StoredColumn};
pub use self::read::Span;
pub(crate) use self::read::bytes;
pub(crate) use self::wire::{push_decoded, read_as};
use self::write::Backoff;
use crate::{TableName, Transaction};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// `None` leaves the type to the first value that is not NULL.
    pub kind: Option<Type>,
    /// Such as `Point` or `Polygon`: the column is `geometry(shape, 4326)`, with a GiST index.
    pub shape: Option<&'static str>,
    /// This and the rest matter only when the column is made. The type is SQL, and more exact than `kind`.
    pub sql_type: Option<String>,
    pub default: Option<String>,
    /// A column that is added to a table with no default for its rows takes NULL all the same.
    pub is_required: bool,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: impl Into<Option<Type>>) -> Self {
        Self { name: name.into(), kind: kind.into(), ..Self::default() }
    }
}

/// What a table must have. Columns are known by their positions in `columns`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub columns: Vec<Column>,
    pub key: Vec<usize>,
    /// NULL is a value like any other in the key, which is then `UNIQUE NULLS NOT DISTINCT` and not primary.
    pub null_keys: bool,
    pub indexes: Vec<Vec<usize>>,
    pub fillfactor: Option<u8>,
    pub may_create: bool,
    /// Whether columns, key and indexes may be added to a table that exists, and its columns widened.
    pub may_evolve: bool,
    /// Leaves the GiST indexes to [`Table::add_deferred_indexes`].
    pub defers_spatial_indexes: bool,
}

/// A row holds one value for each column of the layout, in order; a short row ends in NULLs.
///
/// After a transaction that was not committed, open the table again: its columns may have gone back to what they
/// were. A table whose columns are no longer what they were when opened refuses to be used, with an `Outage`.
#[derive(Debug)]
pub struct Table {
    name: TableName,
    layout: Layout,
    oid: u32,
    was_created: bool,
    /// COPY needs a real table, without row security.
    takes_copy: bool,
    /// One for each column of the layout.
    columns: Vec<StoredColumn>,
    rules: Vec<Rule>,
    /// The last transaction in which `columns` was found to be true.
    verified_in: AtomicU64,
    copy_backoff: Backoff,
}

impl Table {
    pub fn name(&self) -> &TableName {
        &self.name
    }

    pub fn was_created(&self) -> bool {
        self.was_created
    }

    /// The type in which the column is read. `None` until a value has settled it.
    pub fn kind(&self, column: usize) -> Option<&Type> {
        self.columns.get(column).filter(|column| column.origin != Origin::Unsettled).map(|column| &column.kind)
    }

    /// Keeps others from changing the columns until the transaction ends, and makes sure that nobody has: binary
    /// values carry no type, so a stale picture of the table would be misread in silence.
    async fn verify(&self, tx: &Transaction) -> Result<()> {
        const TYPES: &str = "SELECT attname::text, atttypid FROM pg_attribute WHERE attrelid = to_regclass($1)";
        if self.verified_in.load(Relaxed) == tx.serial() {
            return Ok(());
        }
        let name = self.name.to_string();
        let lock = format!("LOCK TABLE {name} IN ROW EXCLUSIVE MODE");
        let locked_then_read = async {
            let types = tx.prepare(TYPES).await?;
            try_join(tx.client().batch_execute(&lock), tx.client().query(&types, &[&name])).await
        };
        let ((), found) = tx.run(locked_then_read).await.map_err(|error| self.place(error))?;
        let is_there = |column: &StoredColumn| {
            found.iter().any(|row| row.get::<_, u32>(1) == column.type_oid && row.get::<_, &str>(0) == column.name)
        };
        if let Some(changed) = self.columns.iter().find(|column| !is_there(column)) {
            return Err(self.place(Error::outage(format_args!("column {} has just been changed", changed.quoted))));
        }
        self.verified_in.store(tx.serial(), Relaxed);
        Ok(())
    }

    fn place(&self, error: Error) -> Error {
        error.at(format_args!("table {}", self.name))
    }

    fn every_column(&self) -> Vec<usize> {
        (0..self.columns.len()).collect()
    }

    /// The quoted names, separated by commas.
    fn names(&self, columns: &[usize]) -> String {
        list(columns, |column| self.columns[column].quoted.clone())
    }
}

fn list(columns: &[usize], item: impl Fn(usize) -> String) -> String {
    columns.iter().map(|&column| item(column)).collect::<Vec<_>>().join(", ")
}
