//! All that is known of one connector, on this worker and the others.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hexline_api::Error;
use tokio::time::timeout;

use super::{Rejection, STATUS_WAIT, Worker};
use crate::catalog::{Entry, TargetState};
use crate::runtime::{Condition, Report};

/// Half of a pool, so that commits keep the rest.
const ASKED_AT_ONCE: usize = 8;

pub struct Overview {
    pub entry: Entry,
    /// On each worker.
    pub tasks: usize,
    /// On this worker.
    pub condition: Condition,
    /// On each other worker that runs it, by id.
    pub elsewhere: Vec<(String, Condition)>,
    pub report: Report,
}

impl Overview {
    pub fn worst_condition(&self) -> &Condition {
        let all = || [&self.condition].into_iter().chain(self.elsewhere.iter().map(|(_, condition)| condition));
        let failure = all().find(|it| matches!(it, Condition::Failed(_)));
        failure.or_else(|| all().find(|it| matches!(it, Condition::Waiting(_)))).unwrap_or(&self.condition)
    }
}

impl Worker {
    /// What this worker last knew stands in for what a database that is away cannot tell.
    pub async fn overview(&self, name: &str) -> Result<Overview, Rejection> {
        let (entry, plan, status) =
            self.of_hosted(name, |it| (it.entry.clone(), it.plan.clone(), Arc::clone(&it.status))).await?;
        let elsewhere = self.accounts_of(&entry).into_iter().map(|(id, account)| (id, account.condition)).collect();
        let mut overview =
            Overview { entry, tasks: 0, condition: status.condition(), elsewhere, report: Report::default() };
        let Some(plan) = plan else { return Ok(overview) };

        let store = self.host.store_of(&plan)?;
        let (progress, _) = tokio::join!(
            timeout(STATUS_WAIT, store.progress(name)),
            timeout(STATUS_WAIT / 2, status.ask_for_lag(&plan))
        );
        let outage = match progress.unwrap_or_else(|_| Err(Error::outage("the database does not answer."))) {
            Ok(progress) => {
                progress.into_iter().for_each(|progress| status.set_progress(progress));
                None
            }
            Err(error) => Some(error.to_string()),
        };
        (overview.tasks, overview.report) = (plan.tasks, status.report(&plan));
        let is_running = overview.entry.state == TargetState::Running;
        let trouble = outage.or_else(|| status.stall(&plan).filter(|_| is_running));
        if let (Condition::Working, Some(trouble)) = (&overview.condition, trouble) {
            overview.condition = Condition::Waiting(trouble);
        }
        Ok(overview)
    }

    /// Leaves out those that have been deleted meanwhile.
    pub async fn overviews(&self, names: Vec<String>) -> Vec<Overview> {
        let each = stream::iter(names).map(|name| async move { self.overview(&name).await.ok() });
        each.buffered(ASKED_AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten().collect()
    }
}
