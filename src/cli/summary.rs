//! How a run is told: a bar while it lasts, and its counters afterwards.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use tokio::task::JoinHandle;

use crate::plan::{Plan, Target};
use crate::runtime::{Connector, Counters};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

/// Drawn on standard error, and only if that is a terminal. Dropping it clears it.
pub struct Bar {
    bar: ProgressBar,
    drawing: JoinHandle<()>,
}

impl Bar {
    pub fn start(connector: Arc<Connector>) -> Self {
        let style = |template| ProgressStyle::with_template(template).expect("the templates are valid");
        // Only some sources know how much there is.
        let bar = ProgressBar::new(STEPS).with_style(style("{spinner} {elapsed:>3}  {msg}"));
        let (drawn, mut full) = (bar.clone(), Some(style("{wide_bar} {percent:>3}%  {msg}, {eta} left")));
        let drawing = tokio::spawn(async move {
            while !drawn.is_hidden() {
                let Counters { read, bad, .. } = connector.status.report(&connector.plan).counters;
                let [read, bad] = [read, bad].map(|count| HumanCount(count.cast_unsigned()));
                drawn.set_message(if bad.0 > 0 { format!("{read} read, {bad} bad") } else { format!("{read} read") });
                if let Some(share) = connector.plan.input.share_read() {
                    full.take().into_iter().for_each(|style| drawn.set_style(style));
                    drawn.set_position((share * STEPS as f64) as u64);
                }
                drawn.tick();
                tokio::time::sleep(REDRAW_INTERVAL).await;
            }
        });
        Self { bar, drawing }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.drawing.abort();
        self.bar.finish_and_clear();
    }
}

pub fn counters(&Counters { read, processed, filtered, skipped, late, bad }: &Counters, read_before: i64) -> String {
    let new = if read_before > 0 { format!(" ({} new)", read - read_before) } else { String::new() };
    format!("{read} read{new}: {processed} processed, {filtered} filtered, {skipped} skipped, {late} late, {bad} bad")
}

pub fn target(plan: &Plan) -> String {
    match &plan.target {
        Target::Table(table) => format!("table {}", table.name),
        Target::Messages(messages) if messages.place.is_empty() => "standard output".into(),
        Target::Messages(messages) => messages.place.clone(),
    }
}
