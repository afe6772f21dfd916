//! Each `.sql` file here is the dump of a database that some release left half way through its input, with every kind
//! of state. It never changes, and nor do the input and the jobs below: each later version has to go on from it.
//!
//! `HEXLINE_DUMP=tests/stored_state/<version>.sql` makes this test write a new one.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Outcome, Site, Topic, Worker, with};

const DUMPS: &[&str] = &[include_str!("0.1.0.sql")];
const EVENTS: i64 = 40;

/// Synthetic. Two vans drive east, and stop for a while at every tenth event. One event has no time.
fn write_input(site: &Site, count: i64) {
    let line = |n: i64| {
        let time = if n == 3 { "never".to_owned() } else { (1_700_000_000 + n * 60 + n / 10 * 1200).to_string() };
        format!("{time},v{},{},{},52\n", n % 2, n * 7 % 11, 4.0 + (n - n / 10 * 2) as f64 / 128.0)
    };
    site.write("events.csv", format!("time,van,v,lon,lat\n{}", String::from_iter((0..count).map(line))));
    let ring = [[4.05, 51.0], [4.2, 51.0], [4.2, 53.0], [4.05, 53.0], [4.05, 51.0]];
    let fence = json!({"id": "f", "geometry": {"type": "Polygon", "coordinates": [ring]}});
    site.write("fences.geojson", json!({"features": [fence]}).to_string());
}

fn jobs() -> Vec<Value> {
    let every_aggregate = "count(*) AS n, sum(v), avg(v), min(v), round(stddev(v)::numeric, 6) AS spread, first(v), lag(v), \
        max_by(van, v), count(DISTINCT v) AS kinds, array_agg(v), top_k(v, 2), approx_count_distinct(v), approx_percentile(v, 0.5)";
    let join = json!({
        "joins": "o", "joins.o.source.class": "FileSource", "joins.o.source.path": "events.csv", "joins.o.time.field": "time",
        "joins.o.on": "v = o.v", "window.grace": "5m", "select": "_time AS time, o._time AS other",
    });
    let by_van = json!({"location.lon": "lon", "location.lat": "lat", "processor.key": "van", "window.grace": "5m"});
    let grid = json!({"location.lon": "lon", "location.lat": "lat", "grid.type": "hexbin", "grid.radius": "1"});
    let jobs = [
        ("plain", json!({})),
        ("cells", with(&grid, json!({"window.type": "tumbling", "window.size": "1d", "aggregates": every_aggregate}))),
        ("sliding", json!({"window.type": "sliding", "window.size": "30m"})),
        ("sessions", json!({"window.type": "session", "window.gap": "15m", "window.grace": "5m", "emit": "final"})),
        ("history", json!({"window.type": "timeline", "timeline.output": "history", "group.by": "van"})),
        ("as_of", with(&join, json!({"joins.o.type": "table"}))),
        ("paired", with(&join, json!({"joins.o.type": "stream", "joins.o.before": "1h", "joins.o.mode": "outer"}))),
        ("once", json!({"dedupe.by": "v", "dedupe.within": "45m", "window.grace": "5m"})),
        (
            "fenced",
            with(
                &by_van,
                json!({"processor": "geofence", "processor.regions": "fences.geojson", "processor.dwell": "30m"}),
            ),
        ),
        ("trips", with(&by_van, json!({"processor": "trips", "processor.gap": "15m"}))),
        ("visits", with(&by_van, json!({"processor": "visits", "processor.dwell": "15m"}))),
        ("sent", json!({"connector.class": "FileSink", "path": "sent.jsonl", "table.name.format": null})),
    ];
    let job = |(name, keys)| {
        let shared = json!({
            "name": name, "connector.class": "PostgresSink", "table.name.format": name, "errors.tolerance": "all",
            "source.class": "FileSource", "source.path": "events.csv", "time.field": "time",
        });
        with(&shared, keys)
    };
    jobs.map(job).into()
}

/// Each job's counters and results, once all the input has been read.
fn finish(site: &Site) -> Vec<(Value, [i64; 5], Vec<String>)> {
    write_input(site, EVENTS);
    let outcome = |job: Value| {
        let counters = site.run(&job, &["--close-windows"]).counters();
        let rows = match job["table.name.format"].as_str() {
            Some(table) => site.sql(&format!("SELECT (to_jsonb(r) - '_state')::text FROM public.{table} r ORDER BY 1")),
            None => std::fs::read_to_string(site.path("sent.jsonl")).unwrap().lines().map(String::from).collect(),
        };
        assert!(!rows.is_empty(), "{job}");
        (job["name"].clone(), counters, rows)
    };
    jobs().into_iter().map(outcome).collect()
}

#[test]
fn what_each_release_stored_goes_on_to_the_results_of_a_fresh_run() {
    if let Some(path) = std::env::var_os("HEXLINE_DUMP") {
        return std::fs::write(path, dump_half_way()).unwrap();
    }
    let expected = finish(&Site::new());
    for dump in DUMPS {
        let site = Site::new();
        site.sql(&format!("{dump}; SET search_path = public"));
        assert_eq!(site.sql("SELECT count(*) FROM hexline.counters WHERE read BETWEEN 1 AND 50"), ["14"]);
        finish(&site).into_iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, *expected));

        let worker = site.serve();
        let offsets = call(&worker, "GET", "topic/offsets", Value::Null);
        assert_eq!(offsets["offsets"][0]["offset"], json!({"kafka_offset": 3}));
        assert_eq!(worker.status("pushed")["connector"]["state"], "PAUSED");
        call(&worker, "PUT", "pushed/resume", Value::Null);
        call(&worker, "POST", "pushed/records", json!({"v": 5}));
        assert_eq!(site.sql("SELECT total FROM pushed"), ["8"]);
    }
}

#[track_caller]
fn call(worker: &Worker, method: &str, route: &str, body: Value) -> Value {
    let (code, reply) = worker.call(method, &format!("/connectors/{route}"), &body);
    assert!(code < 300, "{reply}");
    reply
}

/// Leaves the catalog a stopped reader of a topic, and a paused connector for pushes.
fn register(site: &Site) {
    let (worker, topic) = (site.serve(), Topic::new(1));
    topic.send_to(0, [r#"{"v": 1}"#; 3]);
    for (name, input) in [("topic", json!({"topics": topic.name})), ("pushed", json!({"source.class": "HttpPush"}))] {
        let job = json!({"name": name, "table.name.format": name, "aggregates": "sum(v) AS total"});
        worker.create(&with(&site.config(job), input));
    }
    worker.wait_until_read("topic", 3);
    call(&worker, "PUT", "topic/stop", Value::Null);
    call(&worker, "POST", "pushed/records", json!({"v": 3}));
    call(&worker, "PUT", "pushed/pause", Value::Null);
    assert!(worker.terminate().success());
}

fn dump_half_way() -> String {
    let site = Site::new();
    register(&site);
    write_input(&site, EVENTS * 5 / 8);
    for job in jobs() {
        // The file's lines stay in the outbox.
        let failpoint = if job["name"] == "sent" { "commit::unconfirmed=return(crash)" } else { "" };
        site.run_command(&job).env("FAILPOINTS", failpoint).output().unwrap();
    }
    // The crash has left a lease, which would lapse by the clock.
    site.sql("DELETE FROM hexline.relays");
    let dump =
        Command::new("pg_dump").args(["--inserts", "--no-owner", "--no-privileges", &site.url]).output().unwrap();
    let dump = Outcome::from(dump);
    assert_eq!(dump.code, Some(0), "{dump:#?}");
    // Blank lines, comments and psql's own commands.
    let lines =
        dump.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\'));
    lines.map(|line| format!("{line}\n")).collect()
}
