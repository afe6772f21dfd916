//! What all the connectors of one process share.

use std::collections::HashMap;

use hexline_api::Result;
use hexline_postgres::DatabaseUrl;
use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::plan::{Plan, Planner, Target};
use crate::store::Store;

pub struct Host {
    /// Stays the same when the process is started again, so that it need not wait for its own leases.
    pub id: String,
    pub planner: Planner,
    pub runtime: Handle,
    pub(super) own_database: DatabaseUrl,
    stores: Mutex<HashMap<DatabaseUrl, Store>>,
}

impl Host {
    /// Each holds a pool. One that is forgotten lives on with the connectors that use it.
    const MOST_STORES: usize = 256;

    pub fn new(id: String, planner: Planner, own_database: DatabaseUrl) -> Self {
        Self { id, planner, runtime: Handle::current(), own_database, stores: Mutex::default() }
    }

    /// The store is in the sink's database when the sink is PostgreSQL, else in the worker's.
    pub fn database_of<'a>(&'a self, plan: &'a Plan) -> &'a DatabaseUrl {
        match &plan.target {
            Target::Table(table) => table.url.as_ref().unwrap_or(&self.own_database),
            Target::Messages(_) => &self.own_database,
        }
    }

    /// Blocks, for 2 s at most.
    pub fn kafka_cluster_id(&self) -> Option<String> {
        hexline_kafka::cluster_id(&self.planner.worker)
    }

    pub fn store_of(&self, plan: &Plan) -> Result<Store> {
        let url = self.database_of(plan);
        let mut stores = self.stores.lock();
        if let Some(store) = stores.get(url) {
            return Ok(store.clone());
        }
        if stores.len() >= Self::MOST_STORES {
            stores.retain(|known, _| *known == self.own_database);
        }
        let store = Store::new(url)?;
        stores.insert(url.clone(), store.clone());
        Ok(store)
    }
}
