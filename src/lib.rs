//! hexline: a connector host with a window aggregator inside. See `docs/architecture.md`.

mod aggregate;
mod catalog;
mod cli;
mod convert;
mod expr;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod join;
mod log_levels;
mod plan;
mod plugins;
mod process;
mod query;
mod rest;
mod runtime;
mod scalar;
mod spatial;
mod store;
mod time;
mod transform;
mod window;

pub use cli::main;
pub use hexline_api as api;
pub use plan::Plugins;
