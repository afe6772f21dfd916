//! A worker runs every connector in the catalog, and makes the changes that users ask for.

mod cluster;
mod dead_letters;
mod offsets;
mod overview;
mod planning;
mod reading;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexline_api::{Config, Error, ErrorKind, Fault, Result};
use hexline_http::HttpPush;
use hexline_postgres::Transaction;
use parking_lot::Mutex;

pub use self::overview::Overview;
use super::Host;
use super::hosted::Hosted;
use crate::catalog::{self, Entry, PROVIDERS, Providers, Reach, TargetState};
use crate::plan::{Plan, keys};
use crate::store::{Start, Store};

/// How soon a worker notices a change that another one took.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// A status must come even when the database does not answer.
const STATUS_WAIT: Duration = Duration::from_secs(1);
const HEALTH_WAIT: Duration = Duration::from_secs(10);
/// How long a request to stop waits for the last commit.
const STOP_WAIT: Duration = Duration::from_secs(15);

pub struct Worker {
    pub host: Arc<Host>,
    catalog: Store,
    providers: Providers,
    reach: Reach,
    heard: Mutex<Option<cluster::Heard>>,
    hosted: Mutex<BTreeMap<String, Hosted>>,
    /// Held from reading the catalog to acting on it, so that an old reading never undoes a new one.
    /// True once the worker is shutting down.
    following: tokio::sync::Mutex<bool>,
}

#[derive(Clone, Copy)]
pub enum Put {
    /// Refused if the name is taken.
    New(TargetState),
    /// A connector that exists keeps its state.
    NewOrChanged,
}

pub enum Rejection {
    Unknown(String),
    Exists(String),
    Invalid(Vec<Fault>),
    Failed(Error),
}

impl Worker {
    pub fn new(host: Host) -> Result<Self> {
        let providers = Providers::of_worker(&host.planner.worker)?;
        for name in providers.names_without_limit() {
            tracing::warn!(
                "whoever reaches the REST API can read all that the provider {name} can. Limit it under \
                 {PROVIDERS}.{name}.param, with allowlist.pattern or allowed.paths"
            );
        }
        // A pool of its own: a change holds one of these while it waits for a store's connection.
        Ok(Self {
            catalog: Store::new(&host.own_database)?,
            providers,
            reach: Reach::of_worker(&host.planner.worker),
            heard: Mutex::default(),
            host: Arc::new(host),
            hosted: Mutex::default(),
            following: Default::default(),
        })
    }

    /// Starts and stops connectors until they match the catalog.
    pub async fn follow_catalog(&self) -> Result<()> {
        let is_shut_down = self.following.lock().await;
        if *is_shut_down {
            return Ok(());
        }
        let tx = self.catalog.begin().await?;
        let entries = catalog::list(&tx).await?;
        tx.commit().await?;

        let mut hosted = self.hosted.lock();
        let mut before = std::mem::take(&mut *hosted);
        for entry in entries {
            let (name, old) = (entry.name.clone(), before.remove(&entry.name));
            hosted.insert(
                name,
                match old {
                    Some(old) if old.entry.revision == entry.revision => old,
                    old => Hosted::start(&self.host, &self.catalog, self.plan(&entry.config), entry, old),
                },
            );
        }
        Ok(())
    }

    /// Looks in the catalog for one that another worker may just have taken.
    async fn of_hosted<T>(&self, name: &str, read: impl FnOnce(&Hosted) -> T) -> Result<T, Rejection> {
        if !self.hosted.lock().contains_key(name) {
            self.refresh().await;
        }
        self.hosted.lock().get(name).map(read).ok_or_else(|| Rejection::Unknown(name.to_owned()))
    }

    /// Also keeps the other workers told of this one.
    pub async fn keep_following_catalog(&self) {
        tokio::join!(self.keep_reading_catalog(), self.keep_reporting());
    }

    async fn keep_reading_catalog(&self) {
        let mut was_reachable = true;
        loop {
            tokio::time::sleep(LOOK_INTERVAL).await;
            let outcome = self.follow_catalog().await;
            if let (Err(error), true) = (&outcome, was_reachable) {
                tracing::warn!("the catalog cannot be read: {error}");
            }
            was_reachable = outcome.is_ok();
        }
    }

    /// Lets each connector commit what it has.
    pub async fn shut_down(&self) {
        *self.following.lock().await = true;
        let threads: Vec<_> = self.hosted.lock().values_mut().filter_map(Hosted::stop).collect();
        let _ = tokio::task::spawn_blocking(|| threads.into_iter().for_each(|thread| drop(thread.join()))).await;
        self.leave().await;
    }

    /// Tells whether the connector is new.
    pub async fn put(&self, config: &Config, put: Put) -> Result<bool, Rejection> {
        let name = config.get(keys::NAME.name).unwrap_or_default();
        let tx = self.catalog.begin().await?;
        let old = catalog::lock(&tx, &name.replace('\0', "")).await?;
        let state = match (put, &old) {
            (Put::New(_), Some(_)) => return Err(Rejection::Exists(name.to_owned())),
            (Put::New(state), None) => state,
            (Put::NewOrChanged, old) => old.as_ref().map_or(TargetState::Running, |old| old.state),
        };
        self.replace(tx, name, old.as_ref(), config, state).await.map(|()| old.is_none())
    }

    /// `edit` sees the config masked, so that it cannot send a stored secret to a new address.
    pub async fn patch(&self, name: &str, edit: impl FnOnce(Config) -> Result<Config>) -> Result<(), Rejection> {
        let (tx, old) = self.lock(name).await?;
        self.replace(tx, name, Some(&old), &edit(self.mask(&old.config))?, old.state).await
    }

    async fn replace(
        &self,
        tx: Transaction,
        name: &str,
        old: Option<&Entry>,
        config: &Config,
        state: TargetState,
    ) -> Result<(), Rejection> {
        let config =
            self.host.planner.plugins.unmask(config, old.map(|old| &old.config)).map_err(Rejection::Invalid)?;
        let plan = self.plan(&config).map_err(Rejection::Invalid)?;
        plan.warnings.iter().for_each(|warning| tracing::warn!("{name}: {warning}"));
        despite_outage(self.host.store_of(&plan)?.adopt(&plan, Start::Later).await.map(drop))?;
        if let Some(old) = old.and_then(|old| self.plan_of(old))
            && self.host.database_of(&old) != self.host.database_of(&plan)
        {
            self.revoke(&old).await;
        }
        catalog::put(&tx, name, &config, state).await?;
        tx.commit().await?;
        Ok(self.follow_catalog().await?)
    }

    /// Keeps the connector's table and offsets.
    pub async fn delete(&self, name: &str) -> Result<(), Rejection> {
        let (tx, entry) = self.lock(name).await?;
        if let Some(plan) = self.plan_of(&entry) {
            self.revoke(&plan).await;
        }
        catalog::delete(&tx, name).await?;
        tx.commit().await?;
        Ok(self.follow_catalog().await?)
    }

    /// With no state, restarts the connector in the one that it has.
    pub async fn set_state(&self, name: &str, state: Option<TargetState>) -> Result<(), Rejection> {
        let (tx, entry) = self.lock(name).await?;
        if state != Some(entry.state) {
            catalog::put(&tx, name, &entry.config, state.unwrap_or(entry.state)).await?;
        }
        tx.commit().await?;
        self.follow_catalog().await?;
        let began = Instant::now();
        let is_ending = || self.hosted.lock().get(name).is_some_and(Hosted::is_ending);
        while state == Some(TargetState::Stopped) && is_ending() && began.elapsed() < STOP_WAIT {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    pub async fn names(&self) -> Vec<String> {
        self.refresh().await;
        self.hosted.lock().keys().cloned().collect()
    }

    /// `None` until the connector is planned here, and an error if its source is another.
    pub fn inbox(&self, name: &str) -> Option<Result<Arc<HttpPush>>> {
        let input: Arc<dyn Any + Send + Sync> = self.hosted.lock().get(name)?.plan.as_ref()?.input.clone();
        Some(input.downcast().map_err(|_| Error::config("takes no pushed records, since its source is not HttpPush.")))
    }

    pub async fn refresh(&self) {
        let _ = tokio::time::timeout(STATUS_WAIT, self.follow_catalog()).await;
    }

    pub async fn check_catalog(&self) -> Result<()> {
        let checked = tokio::time::timeout(HEALTH_WAIT, self.follow_catalog()).await;
        checked.unwrap_or_else(|_| Err(Error::outage("the database does not answer.")))
    }

    async fn entry(&self, name: &str) -> Result<Entry, Rejection> {
        self.follow_catalog().await?;
        self.hosted.lock().get(name).map(|it| it.entry.clone()).ok_or_else(|| Rejection::Unknown(name.to_owned()))
    }

    async fn lock(&self, name: &str) -> Result<(Transaction, Entry), Rejection> {
        let tx = self.catalog.begin().await?;
        let entry = if name.contains('\0') { None } else { catalog::lock(&tx, name).await? };
        Ok((tx, entry.ok_or_else(|| Rejection::Unknown(name.to_owned()))?))
    }

    fn plan_of(&self, entry: &Entry) -> Option<Plan> {
        self.plan(&entry.config).ok()
    }

    /// A connector whose database is gone for good must still be removable, so this never fails.
    async fn revoke(&self, plan: &Plan) {
        if let Err(error) = async { self.host.store_of(plan)?.revoke(&plan.name).await }.await {
            tracing::warn!("{} stops as each worker notices, since its database cannot be told: {error}", plan.name);
        }
    }
}

/// A sink's database that is away is no reason to refuse a config: its tasks adopt it when they can.
fn despite_outage(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::Outage { Ok(()) } else { Err(error) })
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
