//! `GET /metrics`: each connector's status, as Prometheus reads it.

use axum::http::header;
use axum::response::IntoResponse;
use hexline_api::Error;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::Shared;
use super::reply::Reply;
use crate::runtime::{Condition, Counters, Overview, Report, TargetState};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const STATES: [&str; 5] = ["running", "waiting", "failed", "paused", "stopped"];

type Reading = fn(&Report) -> Option<f64>;

#[rustfmt::skip]
const GAUGES: [(&str, &str, Reading); 3] = [
    ("hexline_lag_records", "Offsets between the last commit and the input's end", |it| Some(it.lag? as f64)),
    ("hexline_last_commit_timestamp_seconds", "When records were last committed", |it| Some(it.last_commit?.seconds())),
    ("hexline_stream_time_timestamp_seconds", "The greatest event time seen", |it| Some(it.stream_time?.seconds())),
];

#[derive(Debug)]
struct Snapshot {
    workers: usize,
    connectors: Vec<Sample>,
}

#[derive(Debug)]
struct Sample {
    name: String,
    state: &'static str,
    counters: Counters,
    gauges: [Option<f64>; GAUGES.len()],
}

pub async fn serve(worker: Shared) -> Reply<impl IntoResponse> {
    let connectors = worker.overviews(worker.names().await).await.iter().map(Sample::of).collect();
    let (mut registry, mut body) = (Registry::default(), String::new());
    registry.register_collector(Box::new(Snapshot { workers: worker.worker_ids().len(), connectors }));
    text::encode(&mut body, &registry).map_err(Error::fatal)?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], body))
}

impl Sample {
    fn of(overview: &Overview) -> Self {
        let state = match (overview.entry.state, overview.worst_condition()) {
            (_, Condition::Failed(_)) => "failed",
            (TargetState::Paused, _) => "paused",
            (TargetState::Stopped, _) => "stopped",
            (TargetState::Running, Condition::Waiting(_)) => "waiting",
            (TargetState::Running, Condition::Working) => "running",
        };
        let gauges = GAUGES.map(|(_, _, read)| read(&overview.report));
        Self { name: overview.entry.name.clone(), state, counters: overview.report.counters, gauges }
    }
}

impl Collector for Snapshot {
    fn encode(&self, mut out: DescriptorEncoder) -> std::fmt::Result {
        let workers = out.encode_descriptor("hexline_workers", "Workers that are alive", None, MetricType::Gauge)?;
        ConstGauge::new(self.workers as i64).encode(workers)?;

        let help = "1 for the state of the connector's worst task on any worker";
        let mut family = out.encode_descriptor("hexline_connector_state", help, None, MetricType::Gauge)?;
        for (sample, state) in self.connectors.iter().flat_map(|sample| STATES.map(|state| (sample, state))) {
            let labels = [("connector", &*sample.name), ("state", state)];
            ConstGauge::new(i64::from(state == sample.state)).encode(family.encode_family(&labels)?)?;
        }

        let help = "Records committed by all workers, by what became of them";
        let mut family = out.encode_descriptor("hexline_records", help, None, MetricType::Counter)?;
        for Sample { name, counters: Counters { processed, filtered, skipped, late, bad, .. }, .. } in &self.connectors
        {
            let fates =
                [("processed", processed), ("filtered", filtered), ("skipped", skipped), ("late", late), ("bad", bad)];
            for (fate, count) in fates {
                let labels = [("connector", name.as_str()), ("fate", fate)];
                ConstCounter::new(count.unsigned_abs()).encode(family.encode_family(&labels)?)?;
            }
        }

        for (index, (metric, help, _)) in GAUGES.iter().enumerate() {
            let mut family = out.encode_descriptor(metric, help, None, MetricType::Gauge)?;
            for (name, value) in self.connectors.iter().filter_map(|it| Some((&*it.name, it.gauges[index]?))) {
                ConstGauge::new(value).encode(family.encode_family(&[("connector", name)])?)?;
            }
        }
        Ok(())
    }
}
