//! The dead letters that are stored: reading them, settling those that were retried, and trimming them.

use std::time::{Duration, SystemTime};

use hexline_api::{Partition, Record, Result};
use hexline_postgres::Transaction;

use super::{DeadLetter, Refusal, Store};

/// A page ends with the letter that takes it past this.
const PAGE_BYTES: i64 = 8 << 20;
const TRIMMED_AT_ONCE: i64 = 10_000;

pub struct KeptLetter {
    pub id: i64,
    pub kind: String,
    pub reason: String,
    pub partition: Partition,
    pub offset: i64,
    timestamp: Option<i64>,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    /// Whether the key and value are all that the pipeline had of the record.
    pub is_whole: bool,
    pub created_at: SystemTime,
    /// No transaction with a lower number has written a record that came after this one.
    pub not_before: i64,
}

pub struct LetterQuery<'a> {
    /// The id that the page before ended with.
    pub after: Option<i64>,
    pub kind: Option<&'a str>,
    pub limit: i64,
    pub is_newest_first: bool,
}

pub struct LetterPage {
    pub letters: Vec<KeptLetter>,
    /// The `after` of the next page, if there is one.
    pub next: Option<i64>,
}

/// A bad letter that has been through the pipeline again.
pub struct Retried {
    pub id: i64,
    /// See [`KeptLetter::not_before`].
    pub not_before: i64,
    /// Set if it stays a dead letter.
    pub again: Option<DeadLetter>,
}

impl KeptLetter {
    pub fn record(&self) -> Record<'_> {
        let (key, value) = (self.key.as_deref(), self.value.as_deref());
        Record { offset: self.offset, timestamp: self.timestamp, key, value, ..Record::default() }
    }
}

impl Store {
    pub async fn dead_letters(&self, connector: &str, query: &LetterQuery<'_>) -> Result<LetterPage> {
        let (beyond, order, edge) = if query.is_newest_first { ("<", "DESC", i64::MAX) } else { (">", "ASC", 0) };
        let sql = format!(include_str!("sql/read_dead_letters.sql"), beyond = beyond, order = order);
        let tx = self.begin().await?;
        let rows =
            tx.query(&sql, &[&connector, &query.after.unwrap_or(edge), &query.kind, &query.limit, &PAGE_BYTES]).await?;
        tx.commit().await?;
        let letters = rows.iter().map(|row| KeptLetter {
            id: row.get("id"),
            kind: row.get("kind"),
            reason: row.get("reason"),
            partition: Partition { stream: row.get::<_, &str>("topic").into(), number: row.get("partition") },
            offset: row.get("offset"),
            timestamp: row.get("timestamp_ms"),
            key: row.get("key"),
            value: row.get("value"),
            is_whole: row.get("is_whole"),
            created_at: row.get("created_at"),
            not_before: row.get("not_before"),
        });
        let next = rows.last().filter(|row| row.get("has_next")).map(|row| row.get("id"));
        Ok(LetterPage { letters: letters.collect(), next })
    }

    /// Deletes the letters that are older than `age` or not among the `newest`, and tells how many.
    pub async fn trim_dead_letters(&self, connector: &str, age: Duration, newest: i64) -> Result<u64> {
        let (sql, mut total) = (include_str!("sql/trim_dead_letters.sql"), 0);
        loop {
            let tx = self.begin().await?;
            let deleted = tx.execute(sql, &[&connector, &age.as_secs_f64(), &newest, &TRIMMED_AT_ONCE]).await?;
            tx.commit().await?;
            total += deleted;
            if deleted < TRIMMED_AT_ONCE.unsigned_abs() {
                return Ok(total);
            }
        }
    }
}

/// This is a retry's fence: a letter that is no longer here as a bad one has been counted by someone else.
pub(super) async fn settle(tx: &Transaction, retried: &[Retried]) -> Result<(), Refusal> {
    if retried.is_empty() {
        return Ok(());
    }
    let ids = Vec::from_iter(retried.iter().map(|it| it.id));
    let kinds = Vec::from_iter(retried.iter().map(|it| it.again.as_ref().map(|letter| letter.kind)));
    let reasons = Vec::from_iter(retried.iter().map(|it| it.again.as_ref().map(|letter| &letter.reason)));
    let settled = tx.query_one(include_str!("sql/settle_dead_letters.sql"), &[&ids, &kinds, &reasons]).await?;
    if settled.get::<_, i64>(0) == ids.len() as i64 { Ok(()) } else { Err(Refusal::Stale) }
}
