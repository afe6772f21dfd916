//! A connector's dead letters, as users read and retry them.

use std::sync::Arc;

use hexline_api::{Config, Error};

use super::{Rejection, Worker};
use crate::plan::keys;
use crate::runtime::retry::{self, Outcome};
use crate::store::{LetterPage, LetterQuery};

impl Worker {
    pub async fn dead_letters(&self, name: &str, query: &LetterQuery<'_>) -> Result<LetterPage, Rejection> {
        let plan = self.plan(&self.entry(name).await?.config).map_err(Rejection::Invalid)?;
        Ok(self.host.store_of(&plan)?.dead_letters(name, query).await?)
    }

    /// Retries one page of the bad ones, and tells where the next begins.
    pub async fn retry(&self, name: &str, after: Option<i64>, limit: i64) -> Result<(Outcome, Option<i64>), Rejection> {
        let config = self.entry(name).await?.config;
        let running = self.plan(&config).map_err(Rejection::Invalid)?;
        // A record that is still bad stays where it is, and nobody is told of it a second time.
        let quiet = config.iter().filter(|(key, _)| ![keys::QUEUE_TOPIC.name, keys::LOG.name].contains(key));
        let quiet = Config::from_iter(quiet.chain([(keys::TOLERANCE.name, "all")]));
        let plan = self.plan(&quiet).map_err(Rejection::Invalid)?;
        retry::check_exact(&plan)?;

        let store = self.host.store_of(&plan)?;
        let epoch = store.epoch_of(&running).await?;
        let epoch = epoch.ok_or_else(|| Error::config("The connector has not started with this config. Resume it."))?;
        // A letter that is written makes its row newer than all other letters of its key, so the newest must go first.
        let query = LetterQuery { after, kind: Some("bad"), limit, is_newest_first: true };
        let (LetterPage { mut letters, next }, host) =
            (store.dead_letters(name, &query).await?, Arc::clone(&self.host));
        letters.reverse();
        let outcome = tokio::task::spawn_blocking(move || retry::run(&host, &plan, epoch, letters)).await;
        Ok((outcome.map_err(Error::fatal)??, next))
    }
}
