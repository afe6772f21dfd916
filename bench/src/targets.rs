//! The figures that hexline must reach, and those that it aims for.

use crate::alone::Figure;
use crate::contenders::Contender::{Connect, Consumer, Copy, Flink, Hexline, Postgis, Streams};
use crate::results::Results;
use crate::workload::Workload::{A, B, C, Csv, D, E, F, H3, Join, Projected, Regions, State, Tenth, Timeline};

/// The default of `cache.max.bytes`.
const CACHE_LIMIT_MB: f64 = 134.0;

pub struct Target {
    pub name: String,
    pub unit: &'static str,
    /// None if it was not measured.
    pub value: Option<f64>,
    pub must: Bound,
    pub aim: Option<Bound>,
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Bound {
    pub fn holds_for(self, value: f64) -> bool {
        match self {
            Self::AtLeast(least) => value >= least,
            Self::AtMost(most) => value <= most,
        }
    }
}

pub fn of(results: &Results) -> Vec<Target> {
    let times = |workload, other: Option<f64>| Some(results.rate(workload, Hexline)? / other?);
    let against = |workload, other| times(workload, results.rate(workload, other));
    let percent_of = |workload, other| against(workload, other).map(|share| share * 100.0);
    let seconds = |workload| results.median(workload, Hexline, |run| run.cost.seconds);
    let rss = |workload| results.median(workload, Hexline, |run| run.cost.peak_rss_mb);
    let longer = |large, small| Some(seconds(large)? / seconds(small)?);
    let more_rss = |large, small| Some(rss(large)? - rss(small)?);
    let alone = |figure| results.alone.get(&figure).copied();

    let mut targets = vec![
        at_least("A, against Streams + Connect", "×", against(A, Streams), 10.0, 20.0),
        at_least("A, against Flink", "×", against(A, Flink), 3.0, 5.0),
        at_least("A, against the bare consumer", "%", percent_of(A, Consumer), 50.0, 70.0),
    ];
    targets.extend([B, C, D, E].map(|workload| {
        let value = times(workload, results.faster_peer_rate(workload));
        at_least(&format!("{workload}, against the faster peer"), "×", value, 2.0, 5.0)
    }));
    targets.extend([
        at_least("F, against Connect", "×", against(F, Connect), 3.0, 5.0),
        at_least("F, against COPY", "%", percent_of(F, Copy), 40.0, 70.0),
        at_most("peak RSS on A", " MB", rss(A), 150.0),
        at_most("RSS, idle", " MB", alone(Figure::IdleRssMb), 30.0),
        at_most("RSS, 100 idle connectors", " MB", alone(Figure::IdleConnectorsRssMb), 300.0),
        at_most("p99 to visible, 10 events/s", " ms", alone(Figure::TrickleP99Ms), 20.0),
        at_most("p99 to visible, 50,000 events/s", " ms", alone(Figure::FloodP99Ms), 150.0),
        at_most("p95 of a tile, a million rows", " ms", alone(Figure::TileP95Ms), 100.0),
        at_most("input past a limit: slowest refusal", " ms", alone(Figure::RefusalMs), 1000.0),
        at_most("input past a limit: peak RSS", " MB", alone(Figure::RefusalRssMb), 512.0),
        Target { aim: Some(Bound::AtMost(200.0)), ..at_most("start to ready", " ms", alone(Figure::ReadyMs), 1000.0) },
        at_most("ten times the events (A, A/10): time", "×", longer(A, Tenth), 12.0),
        at_most("ten times the events: more RSS", " MB", more_rss(A, Tenth), CACHE_LIMIT_MB),
        at_most("ten times the keys (C, A): time", "×", longer(C, A), 12.0),
        at_most("ten times the keys: more RSS", " MB", more_rss(C, A), CACHE_LIMIT_MB),
        at_least("CSV, against PostGIS", "×", against(Csv, Postgis), 5.0, None),
        at_least("Join, against Streams + Connect", "×", against(Join, Streams), 2.0, None),
        at_least("Timeline, against Streams + Connect", "×", against(Timeline, Streams), 2.0, None),
        at_most("state ten times the cache: peak RSS", " MB", rss(State), 150.0),
    ]);
    targets.extend([H3, Projected, Regions].map(|workload| {
        let share = times(workload, results.rate(A, Hexline)).map(|share| share * 100.0);
        at_least(&format!("{workload}, against A"), "%", share, 33.3, None)
    }));
    targets
}

fn at_least(name: &str, unit: &'static str, value: Option<f64>, must: f64, aim: impl Into<Option<f64>>) -> Target {
    Target { name: name.to_owned(), unit, value, must: Bound::AtLeast(must), aim: aim.into().map(Bound::AtLeast) }
}

fn at_most(name: &str, unit: &'static str, value: Option<f64>, must: f64) -> Target {
    Target { name: name.to_owned(), unit, value, must: Bound::AtMost(must), aim: None }
}
