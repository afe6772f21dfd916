//! A join that asks PostgreSQL or an HTTP server for each step's new keys, and remembers the answers for a while.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use hexline_api::{Arena, Error, ErrorKind, Result, Row, Value};
use hexline_http::HttpLookup;
use hexline_postgres::source::TableLookup;
use hexline_postgres::{DatabaseUrl, Transaction};

use super::step::{Pairing, with_keys};
use crate::convert::items;
use crate::join::key_parts;
use crate::plan::{Holding, Join, Joined, Lookup};
use crate::runtime::pipeline::{Cohort, Moving};

/// Past it the answers are forgotten.
const CACHE_BYTES: usize = 32 << 20;
/// The server ends a transaction that is idle for 30 s.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Each match has names and values, in turn. An error is that of the records with this key.
type Answer = Result<Vec<Row>>;

pub struct Lookups {
    /// By the number of their join.
    servers: HashMap<usize, (Server, Duration)>,
    answers: HashMap<Vec<u8>, (Instant, Answer)>,
    bytes: usize,
}

enum Server {
    Postgres(TableLookup),
    Http(Arc<HttpLookup>),
}

impl Lookups {
    pub fn new(own_database: &DatabaseUrl, holding: &Holding) -> Result<Self> {
        let mut servers = HashMap::default();
        for (number, join) in holding.joins.iter().enumerate() {
            let Joined::Lookup { lookup, ttl } = &join.with else { continue };
            let server = match lookup {
                Lookup::Http(http) => Server::Http(Arc::clone(http)),
                Lookup::Postgres { url, table, columns } => {
                    Server::Postgres(TableLookup::new(url.as_ref().unwrap_or(own_database), table, columns)?)
                }
            };
            servers.insert(number, (server, *ttl));
        }
        Ok(Self { servers, answers: HashMap::default(), bytes: 0 })
    }

    /// With a rate limit, a step has no more keys than can be asked in a moment.
    pub fn step_records(&self) -> Option<usize> {
        let rate = |(server, _): &(Server, _)| if let Server::Http(http) = server { Some(http.rate()) } else { None };
        self.servers.values().filter_map(rate).min().map(|rate| rate.clamp(4, 256))
    }

    pub async fn join<'p: 'a, 'a>(
        &mut self,
        tx: Option<&Transaction>,
        (number, join): (usize, &'p Join),
        cohort: &mut Cohort<'p, 'a>,
        moving: Vec<Moving<'a>>,
        pairing: &mut Pairing<'p, 'a>,
    ) -> Result<()> {
        let (records, arena) = (with_keys((number, join), cohort, moving)?, cohort.arena());
        self.ask(tx, number, records.iter().filter_map(|it| it.1)).await?;
        for (record, key) in records {
            let answer = key.map_or(Ok(&[][..]), |key| self.answers[key].1.as_deref().map_err(Error::clone));
            if let Some(matches) =
                cohort.or_bad(record.at, answer.map_err(|error| error.at(format_args!("join {}", join.name))))?
            {
                pairing.pair(record, matches.iter().map(|fields| fields.values().copy_to(arena)))?;
            }
        }
        Ok(())
    }

    /// Afterwards there is an answer for each key.
    async fn ask<'k>(
        &mut self,
        tx: Option<&Transaction>,
        join: usize,
        keys: impl Iterator<Item = &'k [u8]>,
    ) -> Result<()> {
        if self.bytes > CACHE_BYTES {
            (self.answers, self.bytes) = (HashMap::default(), 0);
        }
        let ((server, ttl), now) = (&self.servers[&join], Instant::now());
        let mut keys = Vec::from_iter(keys.filter(|key| self.answers.get(*key).is_none_or(|it| now - it.0 >= *ttl)));
        keys.sort_unstable();
        keys.dedup();
        if keys.is_empty() {
            return Ok(());
        }
        let answers = tokio::select! {
            answers = server.ask(keys.iter().map(|key| key_parts(key)).collect()) => answers?,
            failure = keep_alive(tx) => return failure,
        };
        // What did come is kept through an outage, so that a retry asks only for the rest.
        let mut outcome = Ok(());
        for (key, answer) in keys.into_iter().zip(answers) {
            match answer {
                Err(error) if error.kind() != ErrorKind::Record => outcome = outcome.and(Err(error)),
                answer => {
                    let rows = answer.iter().flatten().map(|row| size_of::<Row>() + 2 * row.as_bytes().len());
                    self.bytes += key.len() + 2 * size_of::<(Vec<u8>, Instant, Answer)>() + rows.sum::<usize>();
                    self.answers.insert(key.to_vec(), (now, answer));
                }
            }
        }
        outcome
    }
}

impl Server {
    async fn ask(&self, keys: Vec<Vec<String>>) -> Result<Vec<Answer>> {
        match self {
            Self::Postgres(table) => table.ask(&keys).await,
            Self::Http(http) => {
                let http = Arc::clone(http);
                let replies = tokio::task::spawn_blocking(move || http.ask(&keys)).await.map_err(Error::fatal)?;
                Ok(replies.into_iter().map(|reply| reply?.map_or(Ok(Vec::new()), |json| objects(&json))).collect())
            }
        }
    }
}

/// An object is one match, and an array one for each of its objects.
fn objects(json: &str) -> Answer {
    let (json, arena) = (json.trim_start_matches('\u{feff}').trim(), Arena::new());
    let array = if json.starts_with('[') { json.to_owned() } else { format!("[{json}]") };
    let object = |item| match item {
        Value::Struct(fields) => Ok(fields.to_row()),
        other => Err(Error::record(format!(
            "the server answered {}, which is no JSON object.",
            crate::scalar::message::excerpt(other)
        ))),
    };
    let items = items(Value::Json(&array), &arena).map_err(|error| error.at("the server's answer"))?;
    items.filter(|item| !item.is_null()).map(object).collect()
}

/// Ends only with an error.
async fn keep_alive(tx: Option<&Transaction>) -> Result<()> {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        if let Some(tx) = tx {
            tx.batch("SELECT").await?;
        }
    }
}
