//! A transaction that owns its connection, and whose statements can be pipelined.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use deadpool_postgres::{Client, ClientWrapper};
use hexline_api::{Error, Result};
use tokio::sync::RwLock;
use tokio::time::timeout;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Row, Statement};

use crate::error::classify;
use crate::{DatabaseUrl, own_schema};

const MAX_CACHED_STATEMENTS: usize = 256;
/// How long BEGIN and ROLLBACK may take before the connection is given up.
const REPLY_TIMEOUT: Duration = Duration::from_secs(15);

type Params<'a> = [&'a (dyn ToSql + Sync)];
pub(crate) type Reply<T> = std::result::Result<T, tokio_postgres::Error>;

/// Rolled back when dropped. Calls that are awaited together are pipelined, in no promised order.
///
/// In the SQL that it is given, an unquoted `hexline.` stands for [`Self::own_schema`].
pub struct Transaction {
    connection: Connection,
    url: Arc<DatabaseUrl>,
    serial: u64,
    /// Shared by statements in flight. A savepoint holds it alone, so that it undoes nothing of theirs.
    gate: RwLock<()>,
    /// What aborted the transaction, to be reported in place of "current transaction is aborted".
    failure: Mutex<Option<Error>>,
    met_a_lock: AtomicBool,
    met_a_standby: AtomicBool,
}

/// A connection that may be inside a transaction. Unless released, it is closed rather than used again.
struct Connection(Option<Client>);

impl Transaction {
    pub(crate) async fn begin(client: Client, sql: &str, url: Arc<DatabaseUrl>) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let connection = Connection(Some(client));
        timeout(REPLY_TIMEOUT, connection.client().batch_execute(sql))
            .await
            .map_err(|_| Error::outage("the server does not answer"))?
            .map_err(|error| classify(&error))?;
        if url.is_pooled() {
            connection.client().statement_cache.clear();
        }
        Ok(Self {
            connection,
            url,
            serial: SERIAL.fetch_add(1, Relaxed),
            gate: RwLock::new(()),
            failure: Mutex::new(None),
            met_a_lock: AtomicBool::new(false),
            met_a_standby: AtomicBool::new(false),
        })
    }

    pub async fn query(&self, sql: &str, params: &Params<'_>) -> Result<Vec<Row>> {
        self.run(async { self.client().query(&self.prepare(sql).await?, params).await }).await
    }

    pub async fn query_opt(&self, sql: &str, params: &Params<'_>) -> Result<Option<Row>> {
        self.run(async { self.client().query_opt(&self.prepare(sql).await?, params).await }).await
    }

    pub async fn query_one(&self, sql: &str, params: &Params<'_>) -> Result<Row> {
        self.run(async { self.client().query_one(&self.prepare(sql).await?, params).await }).await
    }

    /// Returns the number of rows that the statement touched.
    pub async fn execute(&self, sql: &str, params: &Params<'_>) -> Result<u64> {
        self.run(async { self.client().execute(&self.prepare(sql).await?, params).await }).await
    }

    /// Runs statements that are separated by semicolons and take no parameters.
    pub async fn batch(&self, sql: &str) -> Result<()> {
        self.run(self.client().batch_execute(&own_schema::apply(self.own_schema(), sql))).await
    }

    /// Whoever changes hexline's own schema queues here first, as workers that start together do.
    pub async fn lock_own_schema(&self) -> Result<()> {
        const KEY: i64 = i64::from_be_bytes(*b"\0hexline");
        self.execute("SELECT pg_advisory_xact_lock($1)", &[&KEY]).await.map(drop)
    }

    /// After an `Outage` the transaction may or may not have been committed.
    pub async fn commit(mut self) -> Result<()> {
        // COMMIT alone would roll an aborted transaction back and report success.
        self.batch("SELECT; COMMIT").await?;
        self.connection.release();
        Ok(())
    }

    /// The schema of hexline's own tables.
    pub fn own_schema(&self) -> &str {
        self.url.own_schema()
    }

    /// Tells this transaction from every other of the process. Never 0.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// For requests that go through [`Self::run`] or [`Self::attempt`].
    pub(crate) fn client(&self) -> &ClientWrapper {
        self.connection.client()
    }

    pub(crate) async fn prepare(&self, sql: &str) -> Reply<Statement> {
        let client = self.client();
        if client.statement_cache.size() >= MAX_CACHED_STATEMENTS {
            client.statement_cache.clear();
        }
        client.prepare_cached(&own_schema::apply(self.own_schema(), sql)).await
    }

    pub(crate) async fn run<T>(&self, request: impl Future<Output = Reply<T>>) -> Result<T> {
        let in_flight = self.gate.read().await;
        let error = match request.await {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        if error.code() != Some(&SqlState::IN_FAILED_SQL_TRANSACTION) {
            return Err(self.remember(&error));
        }
        // The statement that is to blame may not have read its reply yet.
        drop(in_flight);
        drop(self.gate.write().await);
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Err(failure.unwrap_or_else(|| classify(&error)))
    }

    /// Runs the request under a savepoint. If it fails with `tolerated`, it is undone and gives `None`.
    pub(crate) async fn attempt<T>(
        &self,
        tolerated: &SqlState,
        request: impl Future<Output = Reply<T>>,
    ) -> Result<Option<T>> {
        let alone = self.gate.write().await;
        let client = self.client();
        let outcome = async {
            client.batch_execute("SAVEPOINT attempt").await?;
            match request.await {
                Ok(reply) => client.batch_execute("RELEASE attempt").await.map(|()| Some(reply)),
                Err(error) if error.code() == Some(tolerated) => {
                    client.batch_execute("ROLLBACK TO attempt; RELEASE attempt").await.map(|()| None)
                }
                Err(error) => Err(error),
            }
        }
        .await;
        let _in_flight = alone.downgrade();
        outcome.map_err(|error| self.remember(&error))
    }

    fn remember(&self, error: &tokio_postgres::Error) -> Error {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        match error.code() {
            Some(&SqlState::LOCK_NOT_AVAILABLE) => self.met_a_lock.store(true, Relaxed),
            Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => self.met_a_standby.store(true, Relaxed),
            Some(&SqlState::FEATURE_NOT_SUPPORTED) => self.client().statement_cache.clear(),
            Some(&SqlState::IN_FAILED_SQL_TRANSACTION) => return failure.clone().unwrap_or_else(|| classify(error)),
            _ => {}
        }
        failure.insert(classify(error)).clone()
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        let mut connection = Connection(self.connection.0.take());
        let (Some(_), Ok(runtime)) = (&connection.0, tokio::runtime::Handle::try_current()) else { return };
        if *self.met_a_standby.get_mut() {
            // After a failover, only a new connection finds the new primary.
            return;
        }
        let sql = match self.met_a_lock.get_mut() {
            true => concat!("ROLLBACK;\n", include_str!("sql/end_frozen_sessions.sql")),
            false => "ROLLBACK",
        };
        runtime.spawn(async move {
            if let Ok(Ok(())) = timeout(REPLY_TIMEOUT, connection.client().batch_execute(sql)).await {
                connection.release();
            }
        });
    }
}

impl Connection {
    fn client(&self) -> &ClientWrapper {
        self.0.as_ref().expect("a connection is released only when its transaction has ended")
    }

    fn release(&mut self) {
        self.0 = None;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        drop(self.0.take().map(Client::take));
    }
}
