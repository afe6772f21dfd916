//! `hexline demo`: synthetic lightning on the map, with no Kafka and nothing left behind.

mod storms;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use hexline_api::{Error, Result};
use hexline_postgres::PrivateServer;
use jiff::{SignedDuration, Timestamp};

use super::serve::Serve;
use super::{Options, map_url, print};
use crate::plan::config_from_bytes;
use crate::runtime::Worker;

const CONFIG: &str = include_str!("../../../examples/lightning.json");
const NAME: &str = "synthetic-lightning";
/// There are windows to play from the start.
const HISTORY: SignedDuration = SignedDuration::from_mins(12);
const LONGEST_PUSH: SignedDuration = SignedDuration::from_mins(1);
const PUSH_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Demo {
    /// The address of the web page and the REST API [default: 127.0.0.1:8083]
    #[arg(long, env = "HEXLINE_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
}

impl Demo {
    pub(super) async fn run(self, options: &mut Options) -> Result<()> {
        let database = Scratch::start(options.state_dir()?.join("demo"))?;
        options.database_url = Some(database.url.clone());
        let connectors = vec![(PathBuf::from(NAME), config_from_bytes(CONFIG.as_bytes())?)];
        let show = async |worker: &Worker, address: &str| {
            let mut pushed_until = Timestamp::now() - HISTORY;
            push_until_now(worker, &mut pushed_until).await?;
            print(format_args!(
                "Synthetic lightning is being counted in hexagons. Ctrl-C stops it, and deletes its data.\n  \
                 The table: psql '{}' -c 'TABLE lightning LIMIT 5'\n  The map:   {}&window=latest",
                database.url,
                map_url(address, NAME)
            ))?;
            loop {
                tokio::time::sleep(PUSH_INTERVAL).await;
                push_until_now(worker, &mut pushed_until).await?;
            }
        };
        Serve::at(self.listen).host(options, Default::default(), connectors, show).await
    }
}

/// Waits while the connector is paused, and then catches up.
async fn push_until_now(worker: &Worker, pushed_until: &mut Timestamp) -> Result<()> {
    let now = Timestamp::now();
    *pushed_until = (now - HISTORY).max(*pushed_until);
    while *pushed_until < now {
        let inbox = worker.inbox(NAME).transpose()?;
        let until = now.min(*pushed_until + LONGEST_PUSH);
        match inbox.filter(|inbox| inbox.is_open()) {
            Some(inbox) if inbox.offer(storms::strikes(*pushed_until, until).as_bytes())?.is_committed().await => {
                *pushed_until = until
            }
            _ => tokio::time::sleep(PUSH_INTERVAL).await,
        }
    }
    Ok(())
}

/// A private PostgreSQL apart from the user's own. Dropping it stops the server and deletes its data.
struct Scratch {
    folder: PathBuf,
    url: String,
    _lock: File,
}

impl Scratch {
    fn start(folder: PathBuf) -> Result<Self> {
        let failed =
            |error| Error::fatal(format!("{}: {error}. Choose another folder with --state-dir.", folder.display()));
        let is_left_over = folder.join("postgres").exists();
        let url = PrivateServer::start(&folder)?.url();
        let lock = File::create(folder.join("demo.lock")).map_err(failed)?;
        if lock.try_lock().is_err() {
            return Err(Error::config(
                "another demo is running. Stop it, or give this one its own --state-dir and --listen.",
            ));
        }
        if is_left_over {
            clear(&folder)?;
            PrivateServer::start(&folder)?;
        }
        Ok(Self { url, folder, _lock: lock })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        clear(&self.folder).unwrap_or_else(|error| eprintln!("warning: {error}"));
    }
}

fn clear(folder: &Path) -> Result<()> {
    PrivateServer::stop(folder)?;
    let data = folder.join("postgres");
    let removed = if data.exists() { fs::remove_dir_all(&data) } else { Ok(()) };
    removed.map_err(|error| Error::fatal(format!("{} cannot be removed: {error}", data.display())))
}
