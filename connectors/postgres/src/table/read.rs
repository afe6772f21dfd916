//! Reads rows by key and by time. Each comes back at full width, with NULL in the columns that were not asked for.

use std::error::Error as StdError;

use hexline_api::{Error, Result, Row, Type, Value};
use tokio_postgres::types::{FromSql, Type as SqlType};

use super::arrays::{Arrays, SAME_ADDRESS, by_index, by_nulls, matching, pieces};
use super::wire::{bound, push_decoded, read_as};
use super::{Table, list};
use crate::Transaction;

/// One group's rows between two times, in microseconds and both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The values of the columns that make a group.
    pub group: Row,
    pub from: i64,
    pub to: i64,
}

impl Table {
    pub async fn is_empty(&self, tx: &Transaction) -> Result<bool> {
        self.verify(tx).await?;
        let found = tx.query_opt(&format!("SELECT FROM {} LIMIT 1", self.name), &[]).await;
        Ok(found.map_err(|error| self.place(error))?.is_none())
    }

    /// The rows with the same keys as `keys`, in no order.
    pub async fn select(&self, tx: &Transaction, columns: &[usize], keys: &[Row]) -> Result<Vec<Row>> {
        self.select_where(tx, columns, keys, "true").await
    }

    /// Whether a row with one of these keys was written by that transaction or a later one. With 0, any row was.
    pub async fn has_written_since(&self, tx: &Transaction, keys: &[Row], transaction: i64) -> Result<bool> {
        let condition = format!("age(stored.xmin) <= age('{transaction}'::xid8::xid)");
        Ok(!self.select_where(tx, self.key()?, keys, &condition).await?.is_empty())
    }

    async fn select_where(
        &self,
        tx: &Transaction,
        columns: &[usize],
        keys: &[Row],
        condition: &str,
    ) -> Result<Vec<Row>> {
        self.explained(tx, keys, async {
            let key = self.key()?;
            let (sources, outputs) = (self.sources(key), self.outputs(columns));
            let mut found = Vec::new();
            for (nulls, keys) in &by_nulls(key, keys) {
                let (table, has_key) = (&self.name, matching(&sources, nulls));
                let lookup = format!("SELECT {outputs} FROM {table} stored WHERE {has_key} AND {condition} LIMIT 1");
                for piece in pieces(keys) {
                    found.extend(self.look_up(tx, columns, Arrays::new(&sources, piece)?, &lookup).await?);
                }
            }
            Ok(found)
        })
        .await
    }

    /// The rows whose `by` columns hold a span's group and whose `time` is in that span, in no order, and
    /// `with_previous` the group's last row before it. A row comes once for each span that finds it.
    pub async fn select_spans(
        &self,
        tx: &Transaction,
        columns: &[usize],
        by: &[usize],
        time: usize,
        spans: &[Span],
        with_previous: bool,
    ) -> Result<Vec<Row>> {
        let as_row = |span: &Span| {
            let mut row = Row::from_iter([span.from, span.to].map(|micros| Value::Timestamp(bound(micros))));
            row.append(span.group.values());
            row
        };
        let spans: Vec<Row> = spans.iter().map(as_row).collect();
        if spans.is_empty() {
            return Ok(spans);
        }
        self.verify(tx).await?;

        let group: Vec<_> = (2..).zip(by.iter().map(|&column| &self.columns[column])).collect();
        let positions: Vec<_> = group.iter().map(|(position, _)| *position).collect();
        let sources = [&[(0, &self.columns[time]), (1, &self.columns[time])], &group[..]].concat();
        let (outputs, at) = (self.outputs(columns), &self.columns[time].quoted);
        // IS NULL does not tell the planner that a column is constant, so the order names the whole index.
        let order = list(&[by, &[time]].concat(), |column| format!("stored.{} DESC", self.columns[column].quoted));
        let mut found = Vec::new();
        for (nulls, spans) in &by_nulls(&positions, &spans) {
            let of_group = format!("SELECT {outputs} FROM {} stored WHERE {}", self.name, matching(&group, nulls));
            let mut lookup =
                format!("({of_group} AND stored.{at} BETWEEN given.c0 AND given.c1 ORDER BY {order} OFFSET 0)");
            if with_previous {
                lookup += &format!(" UNION ALL ({of_group} AND stored.{at} < given.c0 ORDER BY {order} LIMIT 1)");
            }
            for piece in pieces(spans) {
                let rows = async { self.look_up(tx, columns, Arrays::new(&sources, piece)?, &lookup).await };
                found.extend(rows.await.map_err(|error| self.place(error))?);
            }
        }
        Ok(found)
    }

    /// The latest time in a column, in microseconds.
    pub async fn greatest(&self, tx: &Transaction, column: usize) -> Result<Option<i64>> {
        let sql = format!("SELECT max({})::timestamptz FROM {}", self.columns[column].quoted, self.name);
        let row = tx.run(tx.client().query_typed_one(&sql, &[])).await.map_err(|error| self.place(error))?;
        let mut decoded = Row::new();
        push_decoded(&Type::Timestamp, bytes(&row, 0), &mut decoded);
        Ok(if let Value::Timestamp(micros) = decoded.values().get(0) { Some(micros) } else { None })
    }

    /// Deletes and returns up to `limit` rows in which each of `times` is at most `until`, in order of the first
    /// of them, which must lead the key.
    pub async fn take_until(
        &self,
        tx: &Transaction,
        columns: &[usize],
        times: &[usize],
        until: i64,
        limit: usize,
    ) -> Result<Vec<Row>> {
        self.verify(tx).await?;
        let taken = async {
            let first = *times.first().ok_or_else(|| Error::fatal("no time column was named"))?;
            let until = Row::from_iter([Value::Timestamp(bound(until))]);
            let arrays = Arrays::new(&[(0, &self.columns[first])], &[&until])?;
            let is_due =
                |&column: &usize| format!("{} <= (SELECT c0 FROM {})", self.columns[column].quoted, arrays.relation);
            let due = times.iter().map(is_due).collect::<Vec<_>>().join(" AND ");
            let key = self.key()?;
            let order = self.names(if key[0] == first { key } else { &times[..1] });
            let (table, outputs, limit) = (&self.name, self.outputs(columns), i64::try_from(limit).unwrap_or(i64::MAX));
            let sql = format!(
                "WITH taken AS (DELETE FROM {table} target \
                     USING (SELECT tableoid, ctid FROM {table} WHERE {due} ORDER BY {order} LIMIT {limit}) found \
                     WHERE {SAME_ADDRESS} RETURNING target.*) \
                 SELECT {outputs} FROM taken stored ORDER BY {order}"
            );
            self.decode(columns, &by_index(tx, tx.client().query_typed(&sql, &arrays.params())).await?)
        };
        taken.await.map_err(|error| self.place(error))
    }

    /// Runs `lookup` for each of the given rows.
    async fn look_up(&self, tx: &Transaction, columns: &[usize], given: Arrays, lookup: &str) -> Result<Vec<Row>> {
        let sql = format!("SELECT found.* FROM {}, LATERAL ({lookup}) found", given.relation);
        self.decode(columns, &by_index(tx, tx.client().query_typed(&sql, &given.params())).await?)
    }

    /// The select list that [`Self::decode`] reads.
    fn outputs(&self, columns: &[usize]) -> String {
        list(columns, |position| {
            let column = &self.columns[position];
            // By way of text, 0.1 in a real stays 0.1.
            let via = if column.is_real() { "::text" } else { "" };
            format!("stored.{}{via}::{} AS \"#{position}\"", column.quoted, read_as(&column.kind))
        })
    }

    fn decode(&self, columns: &[usize], rows: &[tokio_postgres::Row]) -> Result<Vec<Row>> {
        let outputs: Vec<_> = (0..self.columns.len()).map(|column| columns.iter().position(|&c| c == column)).collect();
        let decode = |found| {
            let mut row = Row::new();
            for (column, output) in self.columns.iter().zip(&outputs) {
                push_decoded(&column.kind, output.and_then(|output| bytes(found, output)), &mut row).ok_or_else(
                    || {
                        Error::fatal(format_args!(
                            "column {} holds a value that is not a {}",
                            column.quoted, column.kind
                        ))
                    },
                )?;
            }
            Ok(row)
        };
        rows.iter().map(decode).collect()
    }
}

/// A value as the server sent it; `None` for NULL.
pub(crate) fn bytes(row: &tokio_postgres::Row, index: usize) -> Option<&[u8]> {
    struct Raw<'a>(&'a [u8]);

    impl<'a> FromSql<'a> for Raw<'a> {
        fn from_sql(_: &SqlType, raw: &'a [u8]) -> Result<Self, Box<dyn StdError + Sync + Send>> {
            Ok(Raw(raw))
        }

        fn accepts(_: &SqlType) -> bool {
            true
        }
    }

    row.get::<_, Option<Raw<'_>>>(index).map(|raw| raw.0)
}
