//! The log, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::Level;
use tracing_subscriber::prelude::*;

use crate::log_levels;

pub fn start(level: Level, is_json: bool) {
    let logs = tracing_subscriber::fmt().with_max_level(Level::TRACE).with_target(false).with_writer(stderr);
    if is_json {
        logs.json().flatten_event(true).with_span_list(false).finish().with(log_levels::filter(level)).init();
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    } else {
        logs.with_ansi(stderr().is_terminal()).finish().with(log_levels::filter(level)).init();
    }
}
