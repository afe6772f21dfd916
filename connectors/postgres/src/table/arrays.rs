//! Rows as statement parameters: one binary array for each column, zipped together again by `unnest`.

use std::collections::BTreeMap;
use std::error::Error as StdError;

use bytes::BytesMut;
use futures_util::future::try_join3;
use hexline_api::{Result, Row};
use tokio_postgres::types::{IsNull, ToSql, Type as SqlType, to_sql_checked};

use super::catalog::StoredColumn;
use super::wire::Wire;
use crate::Transaction;
use crate::transaction::Reply;

const MAX_PIECE_ROWS: usize = 20_000;
const MAX_PIECE_BYTES: usize = 4 << 20;

/// The condition that a row of `target` is the one that `found` points to, in a partitioned table too.
pub(super) const SAME_ADDRESS: &str = "target.ctid = found.ctid AND target.tableoid = found.tableoid";

/// A column, and where in a row its value is.
pub(super) type Source<'a> = (usize, &'a StoredColumn);

/// Some columns of some rows, ready to send.
pub(super) struct Arrays {
    arrays: Vec<Array>,
    /// A subquery named `given`, with a column `c<position>` of the stored type for each source.
    pub relation: String,
}

#[derive(Debug)]
struct Array {
    wire: Wire,
    length: i32,
    items: Vec<u8>,
}

impl Arrays {
    pub(super) fn new(sources: &[Source<'_>], rows: &[&Row]) -> Result<Self> {
        let mut sources = sources.to_vec();
        sources.sort_by_key(|(position, _)| *position);
        sources.dedup_by_key(|(position, _)| *position);
        let length = i32::try_from(rows.len()).expect("a piece has few rows");
        let empty = |wire| Array { wire, length, items: Vec::new() };
        let mut arrays: Vec<_> = sources.iter().map(|(_, column)| empty(column.wire.unwrap_or(Wire::Text))).collect();

        for (done, row) in rows.iter().enumerate() {
            let (mut values, mut next) = (row.values(), 0);
            for (&(position, column), array) in sources.iter().zip(&mut arrays) {
                let value = values.nth(position - next).unwrap_or_default();
                next = position + 1;
                if !array.wire.put(column, value, &mut array.items)? {
                    // The whole column goes as text, for PostgreSQL to accept or refuse.
                    *array = empty(Wire::Text);
                    for row in &rows[..=done] {
                        Wire::Text.put(column, row.values().get(position), &mut array.items)?;
                    }
                }
            }
        }

        // `(SELECT $n)` hides the array from the planner, which then plans for one row as it does for many.
        let (unnested, cast): (Vec<_>, Vec<_>) = (sources.iter().zip(1..))
            .map(|((position, column), n)| {
                (format!("unnest((SELECT ${n})) AS c{position}"), format!("c{position}::{}", cast_to(column)))
            })
            .unzip();
        let relation = format!("(SELECT {} FROM (SELECT {}) sent) given", cast.join(", "), unnested.join(", "));
        Ok(Self { arrays, relation })
    }

    pub(super) fn params(&self) -> Vec<(&(dyn ToSql + Sync), SqlType)> {
        self.arrays.iter().map(|array| (array as &(dyn ToSql + Sync), array.wire.sql_types().1)).collect()
    }
}

impl ToSql for Array {
    fn to_sql(&self, _: &SqlType, out: &mut BytesMut) -> Result<IsNull, Box<dyn StdError + Sync + Send>> {
        let (dimensions, may_have_nulls, lower_bound) = (1, 1, 1);
        let item_type = self.wire.sql_types().0.oid().cast_signed();
        for word in [dimensions, may_have_nulls, item_type, self.length, lower_bound] {
            out.extend_from_slice(&word.to_be_bytes());
        }
        out.extend_from_slice(&self.items);
        Ok(IsNull::No)
    }

    fn accepts(_: &SqlType) -> bool {
        true
    }

    to_sql_checked!();
}

/// Text that is cast straight to `timestamp` loses its offset, so it goes by way of the session's UTC.
fn cast_to(column: &StoredColumn) -> &str {
    match column.bare_type.as_str() {
        "timestamp without time zone" => "timestamptz::timestamp",
        "timestamp without time zone[]" => "timestamptz[]::timestamp[]",
        other => other,
    }
}

/// Cuts rows into runs of bounded size, one for each statement.
pub(super) fn pieces<'a>(mut rows: &'a [&'a Row]) -> Vec<&'a [&'a Row]> {
    let mut pieces = Vec::new();
    while !rows.is_empty() {
        let mut bytes = 0;
        let has_room = |row: &&&Row| {
            let before = bytes;
            bytes += row.as_bytes().len();
            before < MAX_PIECE_BYTES
        };
        let (piece, rest) = rows.split_at(rows.iter().take(MAX_PIECE_ROWS).take_while(has_room).count());
        pieces.push(piece);
        rows = rest;
    }
    pieces
}

/// Groups rows by which of the positions hold NULL. An index serves `=` and `IS NULL` but not
/// `IS NOT DISTINCT FROM`, so each group needs a statement of its own.
pub(super) fn by_nulls<'a>(positions: &[usize], rows: &'a [Row]) -> BTreeMap<Vec<usize>, Vec<&'a Row>> {
    let mut groups = BTreeMap::<Vec<usize>, Vec<&Row>>::new();
    let mut without_nulls = Vec::new();
    for row in rows {
        let nulls: Vec<_> = positions.iter().copied().filter(|&at| row.values().get(at).is_null()).collect();
        if nulls.is_empty() { without_nulls.push(row) } else { groups.entry(nulls).or_default().push(row) }
    }
    groups.insert(Vec::new(), without_nulls);
    groups
}

/// The condition that a row of `stored` has the values of a row of `given`.
pub(super) fn matching(sources: &[Source<'_>], nulls: &[usize]) -> String {
    let condition = |(position, column): &Source<'_>| match nulls.contains(position) {
        true => format!("stored.{} IS NULL", column.quoted),
        false => format!("stored.{} = given.c{position}", column.quoted),
    };
    if sources.is_empty() { "true".to_owned() } else { sources.iter().map(condition).collect::<Vec<_>>().join(" AND ") }
}

/// Runs an unprepared statement with only index lookups left to the planner. A table that grows from nothing in
/// seconds always has stale statistics, by which a scan for each batch looks cheap, as does sorting all of a group's
/// rows to find its last.
pub(super) async fn by_index<T>(tx: &Transaction, statement: impl Future<Output = Reply<T>>) -> Result<T> {
    const FORBID: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; \
        SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_material = off; \
        SET LOCAL enable_sort = off";
    const ALLOW: &str = "SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL enable_bitmapscan TO DEFAULT; \
        SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL enable_mergejoin TO DEFAULT; \
        SET LOCAL enable_material TO DEFAULT; SET LOCAL enable_sort TO DEFAULT";
    // Each is sent when first polled, so the three make one round trip, with nothing between them.
    let allow = async {
        match tx.client().batch_execute(ALLOW).await {
            // Then the statement has failed, and its error is the one to report.
            Err(error) if error.as_db_error().is_some() => Ok(()),
            other => other,
        }
    };
    Ok(tx.run(try_join3(tx.client().batch_execute(FORBID), statement, allow)).await?.1)
}
