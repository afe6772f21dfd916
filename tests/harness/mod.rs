//! The set-up that all the tests share. Each test has a [`Site`]: a database, a folder and names of its own.

mod private_database;
mod raw_data;
#[path = "../../connectors/kafka/tests/broker/relay.rs"]
mod relay;
pub mod server;
mod site;
mod topic;
mod worker;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use private_database::PrivateDatabase;
pub use relay::Relay;
pub use site::{Outcome, Site};
pub use topic::Topic;
pub use worker::Worker;

/// Far above what any wait takes. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// `config` with the keys of `more` added. A null takes a key away.
pub fn with(config: &Value, more: Value) -> Value {
    let mut config = config.as_object().unwrap().clone();
    config.extend(more.as_object().unwrap().clone());
    config.retain(|_, value| !value.is_null());
    config.into()
}

/// A file of real public data, or `None` after saying that the test is skipped.
pub fn public_data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("HEXLINE_TEST_DATA");
    if folder.is_none() {
        // Straight to the stream, since the test runner hides what `eprintln!` says.
        let note = format!("skipped: a test on {name} needs HEXLINE_TEST_DATA\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    Some(PathBuf::from(folder?).join(name))
}

thread_local! {
    /// Set by a test that has started a cluster of its own for its topics.
    pub static OWN_BROKERS: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub fn brokers() -> String {
    OWN_BROKERS.get().map_or_else(|| service("HEXLINE_KAFKA"), String::from)
}

/// The long runs name a release build in `HEXLINE_BINARY`.
fn binary() -> PathBuf {
    std::env::var_os("HEXLINE_BINARY").map_or(env!("CARGO_BIN_EXE_hexline").into(), PathBuf::from)
}

/// The client that belongs to the tests' server.
pub fn psql() -> PathBuf {
    let found = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres-bindir")).output();
    PathBuf::from(Outcome::from(found.unwrap()).stdout.trim()).join("psql")
}

fn service(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set. Use `make test`, or `scripts/services up`."))
}
