//! One revision of a catalog entry, running on a thread of this worker.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use hexline_api::{Error, Fault, Result};

use super::{Connector, Host, Mode, Signal, Status};
use crate::catalog::{self, Entry, TargetState};
use crate::plan::Plan;
use crate::store::{Start, Store};

/// Dropping it stops the connector.
pub struct Hosted {
    pub entry: Entry,
    /// `None` if this worker finds fault with the config, as one that lacks a plugin would.
    pub plan: Option<Arc<Plan>>,
    pub status: Arc<Status>,
    signal: Arc<Signal>,
    thread: Option<JoinHandle<()>>,
}

impl Hosted {
    /// It begins once the `previous` revision has committed and ended.
    pub fn start(
        host: &Arc<Host>,
        catalog: &Store,
        plan: Result<Plan, Vec<Fault>>,
        entry: Entry,
        previous: Option<Hosted>,
    ) -> Self {
        let previous = previous.and_then(|mut previous| previous.stop());
        let mut hosted = Self { entry, plan: None, status: Arc::default(), signal: Arc::default(), thread: previous };
        if let Err(error) = hosted.spawn(host, catalog.clone(), plan) {
            hosted.status.fail(error.to_string());
        }
        hosted
    }

    /// Whether it is not meant to run, and the revision before it still does.
    pub fn is_ending(&self) -> bool {
        self.entry.state != TargetState::Running && self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Gives the thread to wait for.
    pub fn stop(&mut self) -> Option<JoinHandle<()>> {
        self.signal.stop();
        self.thread.take()
    }

    fn spawn(&mut self, host: &Arc<Host>, catalog: Store, plan: Result<Plan, Vec<Fault>>) -> Result<()> {
        let plan =
            plan.map_err(|faults| Error::config(Vec::from_iter(faults.iter().map(ToString::to_string)).join("\n")))?;
        let plan = Arc::clone(self.plan.insert(Arc::new(plan)));
        if self.entry.state != TargetState::Running {
            return Ok(());
        }
        let connector = Connector {
            store: host.store_of(&plan)?,
            host: Arc::clone(host),
            plan,
            mode: Mode::Live,
            status: Arc::clone(&self.status),
            signal: Arc::clone(&self.signal),
        };
        let (previous, revision) = (self.thread.take(), self.entry.revision);
        let thread = thread::Builder::new().name("committer".into()).spawn(move || {
            drop(previous.map(JoinHandle::join));
            let adopt = || connector.host.runtime.block_on(adopt_if_current(&connector, &catalog, revision));
            if let Err(error) = connector.run(adopt) {
                tracing::error!("{} has failed: {error}", connector.plan.name);
                connector.status.fail(error.to_string());
            }
        });
        self.thread = Some(thread.map_err(|error| Error::outage(format!("no thread could be started: {error}")))?);
        Ok(())
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.signal.stop();
    }
}

/// Under the catalog's lock, so that a worker that is behind cannot bring an old config back.
async fn adopt_if_current(connector: &Connector, catalog: &Store, revision: i64) -> Result<Option<i64>> {
    let is_current = |entry: Option<Entry>| entry.is_some_and(|entry| entry.revision == revision);
    // Nearly always the config is adopted already. That needs no lock, and so no second connection.
    if let Some(epoch) = connector.store.epoch_of(&connector.plan).await? {
        return Ok(Some(epoch));
    }
    let tx = catalog.begin().await?;
    let epoch = match is_current(catalog::lock(&tx, &connector.plan.name).await?) {
        true => Some(connector.store.adopt(&connector.plan, Start::WhereItStopped).await?),
        false => None,
    };
    tx.commit().await.map(|()| epoch)
}
