//! Running connectors. Each has a thread that commits, a thread for each task, and perhaps a relay.

mod connector;
mod feed;
mod host;
mod hosted;
mod pacer;
mod pipeline;
pub mod preview;
mod questions;
mod regions;
mod relay;
mod release;
mod retry;
mod signal;
mod status;
mod task;
mod topology;
mod trim;
mod worker;

pub use connector::{Connector, Mode};
pub use host::Host;
pub use signal::Signal;
pub use status::{Moment, Report, Status};
pub use topology::Topology;
pub use worker::{Overview, Put, Rejection, Worker};

pub use crate::catalog::TargetState;
pub use crate::catalog::roster::Condition;
pub use crate::store::{Counters, KeptLetter, LetterQuery, Start};

/// After a commit that went through: the next limit on its records, which was set to find one that is refused.
fn loosen(limit: usize) -> Option<usize> {
    Some(limit + limit / 2 + 1).filter(|limit| *limit < 1 << 16)
}

/// Microseconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}
