//! Finds what a reader of a connector's results needs.

use std::sync::Arc;

use hexline_api::Error;

use super::{Rejection, Worker};
use crate::plan::Plan;
use crate::store::Store;

impl Worker {
    pub async fn plan_and_store(&self, name: &str) -> Result<(Arc<Plan>, Store), Rejection> {
        let plan = self.of_hosted(name, |hosted| hosted.plan.clone()).await?;
        let plan =
            plan.ok_or_else(|| Error::config(format!("{name} has a faulty config. Its status gives the cause.")))?;
        let store = self.host.store_of(&plan)?;
        Ok((plan, store))
    }
}
