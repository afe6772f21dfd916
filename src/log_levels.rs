//! The log's levels, which can change while the process runs. A logger is a Rust module, with dots.

use std::collections::BTreeMap;

use parking_lot::RwLock;
use tracing::level_filters::LevelFilter;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::{FilterFn, filter_fn};

const ROOT: &str = "root";
pub const MOST_LOGGERS: usize = 1000;
/// These log the values of statements and the bytes of requests, secrets among them.
const LIBRARIES_THAT_TELL_ALL: &[&str] = &["tokio_postgres", "hyper", "ureq"];

static LOGGERS: RwLock<BTreeMap<String, Logger>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Logger {
    pub level: LevelFilter,
    /// Milliseconds since 1970.
    pub last_modified: Option<i64>,
}

/// The layer that decides what is logged, at first by `level` alone.
pub fn filter(level: Level) -> FilterFn<impl Fn(&Metadata<'_>) -> bool> {
    // The pool warns of each connection that an outage cuts; hexline reports the outage once.
    let levels = [(ROOT, level), ("deadpool", Level::ERROR)];
    *LOGGERS.write() = levels.map(|(name, it)| (name.into(), Logger { level: it.into(), last_modified: None })).into();
    filter_fn(|event| {
        let tells_all = LIBRARIES_THAT_TELL_ALL.iter().any(|library| event.target().starts_with(library));
        let level = effective(&LOGGERS.read(), &event.target().replace("::", ".")).level;
        *event.level() <= if tells_all { level.min(LevelFilter::INFO) } else { level }
    })
}

pub fn all() -> BTreeMap<String, Logger> {
    LOGGERS.read().clone()
}

/// One that has been set, or any of hexline's own.
pub fn find(name: &str) -> Option<Logger> {
    let loggers = LOGGERS.read();
    (loggers.contains_key(name) || name.starts_with("hexline")).then(|| effective(&loggers, name))
}

/// Sets the logger and those below it, and gives their names. `None` if there would be too many.
pub fn set(name: &str, level: LevelFilter) -> Option<Vec<String>> {
    let logger = Logger { level, last_modified: Some(jiff::Timestamp::now().as_millisecond()) };
    let mut loggers = LOGGERS.write();
    if loggers.len() >= MOST_LOGGERS && !loggers.contains_key(name) {
        return None;
    }
    loggers.insert(name.to_owned(), logger);
    let mut changed = Vec::new();
    for (known, old) in loggers.iter_mut().filter(|(known, _)| name == ROOT || is_within(known, name)) {
        *old = logger;
        changed.push(known.clone());
    }
    drop(loggers);
    // Each place that logs remembers whether it is wanted.
    tracing::callsite::rebuild_interest_cache();
    Some(changed)
}

fn effective(loggers: &BTreeMap<String, Logger>, name: &str) -> Logger {
    let nearest = loggers.iter().rev().find(|(known, _)| is_within(name, known)).map(|(_, logger)| logger);
    *nearest.or(loggers.get(ROOT)).unwrap_or(&Logger { level: LevelFilter::INFO, last_modified: None })
}

fn is_within(name: &str, parent: &str) -> bool {
    name.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
