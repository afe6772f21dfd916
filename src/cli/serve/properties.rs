//! A worker's `.properties` file, as Kafka Connect has it.

use std::path::Path;

use hexline_api::{Config, Result};

use super::listener::LISTENERS;
use crate::catalog::PROVIDERS;
use crate::cli::files;
use crate::plan::keys;

/// How the keys begin that a worker reads.
const READ: &[&str] = &[
    "bootstrap.servers",
    "security.protocol",
    "sasl.",
    "ssl.",
    "consumer.",
    "producer.",
    "connector.client.config.override.",
    "key.converter",
    "value.converter",
    "singer.",
    "reach.",
    "rest.hosts",
    "rest.user.",
    LISTENERS,
    PROVIDERS,
];

/// And those for Connect's own cluster, topics and jars, of which hexline has none.
const NEEDLESS: &[&str] = &[
    "admin.",
    "config.storage.",
    "group.id",
    "internal.",
    "offset.flush.",
    "offset.storage.",
    "plugin.",
    "rest.advertised.",
    "status.storage.",
];

/// A connector's file that lacks its class is not taken for the worker's, and so gets its faults told.
pub fn is_workers(config: &Config) -> bool {
    let names_connector = [keys::CLASS.name, keys::NAME.name, "topics"].iter().any(|key| config.get(key).is_some());
    !names_connector && (config.iter().any(|(key, _)| is_read(key)) || config.iter().next().is_none())
}

/// Adds what a worker reads of the file, and warns of the rest.
pub fn add(worker: &mut Config, file: &Config, path: &Path) -> Result<()> {
    let unread = file.iter().map(|(key, _)| key).filter(|key| !is_read(key) && !begins_with(key, NEEDLESS));
    let unread = Vec::from_iter(unread).join(", ");
    if !unread.is_empty() {
        tracing::warn!("{}: a worker reads only the keys in docs/connect.md, so not: {unread}", path.display());
    }
    let file: Config = file.iter().filter(|(key, _)| is_read(key)).collect();
    files::resolve(&file, path)?.iter().for_each(|(key, value)| worker.set(key, value));
    Ok(())
}

fn is_read(key: &str) -> bool {
    begins_with(key, READ) && !begins_with(key, &["consumer.override.", "producer.override."])
}

fn begins_with(key: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| key.starts_with(start))
}
