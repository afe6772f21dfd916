//! How soon input past each limit is refused, and the memory that all of it costs.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Figure;
use crate::contenders::hexline::Worker;
use crate::rest::with;
use crate::services::Services;
use crate::wait;

const MEBIBYTE: usize = 1 << 20;

pub fn refusals(services: &Services, scale: f64) -> Result<Vec<(Figure, f64)>> {
    let database = services.new_database()?;
    let worker = Worker::start(services, &database)?;
    let mut times = Vec::new();
    worker.rest.create("inbox", &sink("inbox", json!({"source.class": "HttpPush"})))?;
    for (path, body, code) in requests() {
        let began = Instant::now();
        let answered = worker.rest.post(path, &body)?;
        times.push(began.elapsed());
        ensure!(answered == code, "{body:.80} got {answered}, not {code}");
    }

    let path = services.folder.join("past-a-limit.jsonl.gz");
    for (number, (piece, copies, keys, words)) in records(scale).into_iter().enumerate() {
        let plain = path.with_extension("");
        fs::write(&plain, piece)?;
        ensure!(Command::new("gzip").arg("--force").arg(plain).status()?.success(), "gzip failed");
        fs::write(&path, fs::read(&path)?.repeat(copies))?;

        let (name, began) = (format!("file_{number}"), Instant::now());
        worker
            .rest
            .create(&name, &sink(&name, with(json!({"source.class": "FileSource", "source.path": path}), keys)))?;
        let mut cause = None;
        wait::until("the record to be refused", Duration::from_millis(5), || {
            cause = worker.rest.running_tasks(&name).err().map(|error| error.to_string());
            Ok(cause.is_some())
        })?;
        times.push(began.elapsed());
        ensure!(cause.as_ref().is_some_and(|cause| cause.contains(words)), "no {words:?} in {cause:?}");
    }
    let slowest = times.into_iter().max().unwrap_or_default().as_secs_f64() * 1e3;
    Ok(vec![(Figure::RefusalMs, slowest), (Figure::RefusalRssMb, worker.process.pid().peak_rss_mb()?)])
}

fn sink(table: &str, more: Value) -> Value {
    with(json!({"connector.class": "PostgresSink", "table.name.format": table}), more)
}

/// Each with its path and the status that refuses it.
fn requests() -> Vec<(&'static str, String, u16)> {
    let create = |keys, code| {
        let config = sink("refused", with(json!({"source.class": "HttpPush"}), keys));
        ("/connectors", json!({"name": "refused", "config": config}).to_string(), code)
    };
    vec![
        create(json!({"filter": "x".repeat(MEBIBYTE)}), 413),
        create(json!({"filter": format!("{}true{}", "(".repeat(1500), ")".repeat(1500))}), 400),
        create(json!({"filter": format!("n > 1{}", "+1".repeat(30_000))}), 400),
        create(json!({"filter": format!("n = '{}'", "x".repeat(900_000))}), 400),
        create(json!({"window.type": "hopping", "window.size": "365d", "window.advance": "1ms"}), 400),
        ("/connectors/inbox/records", "1".repeat(16 * MEBIBYTE + 1), 413),
    ]
}

/// A file's text as a piece and its number of copies, the keys of its connector, and words of the refusal.
fn records(scale: f64) -> Vec<(String, usize, Value, &'static str)> {
    let line = |value: String| format!("{{\"n\":{value}}}\n");
    let wide = Value::from_iter((0..100_000).map(|column| (format!("c{column}"), column)));
    let nested = format!("\"{}POINT(0 0){}\"", "GEOMETRYCOLLECTION(".repeat(50_000), ")".repeat(50_000));
    let long = line(format!("\"{}\"", "x".repeat(MEBIBYTE)));
    vec![
        // One record that unpacks to a gigabyte, at full scale.
        (format!("{{\"n\":\"{}", "x".repeat(MEBIBYTE)), (1024.0 * scale).max(17.0) as usize, json!({}), "16 M"),
        (line("[".repeat(MEBIBYTE) + &"]".repeat(MEBIBYTE)), 1, json!({}), "nest"),
        (line(nested), 1, json!({"location.geometry": "n"}), "nest"),
        (long.clone(), 1, json!({"group.by": "n"}), "2600 bytes"),
        (long, 1, json!({"dedupe.by": "n"}), "1200 bytes"),
        (line(format!("[{}0]", "0,".repeat(MEBIBYTE))), 1, json!({"unnest": "n AS item"}), "items"),
        (format!("{wide}\n"), 1, json!({}), "1000 columns"),
    ]
}
