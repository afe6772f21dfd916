//! Measurements of hexline alone: its footprint at rest, how soon an event shows in SQL, its tiles and its refusals.

mod footprint;
mod latency;
mod limits;
mod tiles;

use anyhow::{Error, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::results::Results;
use crate::services::Services;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Probe {
    /// Start to ready, and RSS with no connector
    Start,
    /// RSS with 100 idle connectors
    Idle,
    /// Produce to visible in SQL, at 10 events a second
    Trickle,
    /// The same at 50,000 events a second
    Flood,
    /// A vector tile of one window, from a table of a million rows
    Tiles,
    /// The time and memory that input past each limit costs
    Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    ReadyMs,
    IdleRssMb,
    IdleConnectorsRssMb,
    TrickleP99Ms,
    FloodP99Ms,
    TileP95Ms,
    RefusalMs,
    RefusalRssMb,
}

/// Gives the probes' failures.
pub fn run(services: &Services, options: &Options, results: &mut Results) -> Result<Vec<Error>> {
    let mut failures = Vec::new();
    for &probe in options.probes() {
        match measure(services, probe, options) {
            Ok(figures) => {
                eprintln!("{figures:.1?}");
                figures.into_iter().try_for_each(|(figure, value)| results.set(figure, value))?;
            }
            Err(error) => failures.push(error.context(format!("the probe {probe:?} FAILED"))),
        }
    }
    Ok(failures)
}

fn measure(services: &Services, probe: Probe, options: &Options) -> Result<Vec<(Figure, f64)>> {
    // A shorter run keeps the rates and lasts less long.
    let p99_ms = |rate: u32, seconds: f64| {
        let events = f64::from(rate) * seconds * options.scale().sqrt().min(1.0);
        latency::p99_ms(services, rate, events.ceil() as u64)
    };
    Ok(match probe {
        Probe::Start => footprint::start(services, options.runs())?,
        Probe::Idle => vec![(Figure::IdleConnectorsRssMb, footprint::idle_connectors_rss_mb(services)?)],
        Probe::Trickle => vec![(Figure::TrickleP99Ms, p99_ms(10, 20.0)?)],
        Probe::Flood => vec![(Figure::FloodP99Ms, p99_ms(50_000, 10.0)?)],
        Probe::Tiles => vec![(Figure::TileP95Ms, tiles::p95_ms(services, options.scale())?)],
        Probe::Limits => limits::refusals(services, options.scale())?,
    })
}
