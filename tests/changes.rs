//! Changing, rebuilding, resetting and deleting a connector.

use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Outcome, Site, Topic, Worker, wait_until, with};

/// A whole hour, in seconds.
const BASE: i64 = 1_699_999_200;
const TOTAL: &str = "SELECT sum(count) FROM results";
const TABLES: &str = "SELECT tablename FROM pg_tables WHERE tablename LIKE 'results%' ORDER BY 1";

/// Event `n` comes `n` seconds after the base, on one of two partitions. Only event 500 has a `v` that is no number.
fn send(topic: &Topic, events: Range<i64>) {
    for partition in 0..2 {
        let event = |n| json!({"t": BASE + n, "k": n % 7, "v": if n == 500 { json!("x") } else { json!(1) }});
        topic.send_to(partition, events.clone().filter(|n| n % 2 == i64::from(partition)).map(event));
    }
}

/// Hourly counts by `k`, over a topic that has this many events.
fn hourly(events: i64) -> (Site, Topic, Value) {
    let (site, topic) = (Site::new(), Topic::new(2));
    send(&topic, 0..events);
    let config = site.config(
        json!({"topics": topic.name, "time.field": "t", "window.type": "tumbling", "window.size": "1h", "group.by": "k"}),
    );
    (site, topic, config)
}

fn rebuilt(config: &Value, size: &str) -> Value {
    with(config, json!({"window.size": size, "on.change": "rebuild"}))
}

/// A rebuild that stops at event 500.
fn stumbling(config: &Value) -> Value {
    with(&rebuilt(config, "1m"), json!({"aggregates": "count(*) AS count, sum(v::int) AS total"}))
}

#[track_caller]
fn assert_counts(site: &Site, table: &str, events: i64, seconds: i64) {
    site.assert_same(
        &format!("SELECT extract(epoch FROM window_start)::bigint - {BASE}, k, count FROM {table}"),
        &format!("SELECT n - n % {seconds}, n % 7, count(*) FROM generate_series(0, {events} - 1) n GROUP BY 1, 2"),
    );
}

#[track_caller]
fn call(worker: &Worker, site: &Site, method: &str, path: &str, body: &Value, expected: u16) -> String {
    let (status, reply) = worker.call(method, &format!("/connectors/{}{path}", site.name), body);
    assert_eq!(status, expected, "{reply}");
    reply["message"].as_str().unwrap_or_default().to_owned()
}

fn wait_for_failure(worker: &Worker, site: &Site) -> String {
    worker.wait_for(&site.name, "the task fails", |status| status["tasks"][0]["state"] == "FAILED").to_string()
}

fn wait_until_rebuilt(worker: &Worker, site: &Site) {
    worker.wait_for(&site.name, "the rebuild ends", |status| status["rebuilding"].is_null());
}

/// A role that may only log in. Roles belong to the server, so it has to be dropped by itself.
struct Role<'a>(&'a Site);

impl<'a> Role<'a> {
    fn named_after(site: &'a Site) -> Self {
        site.sql(&format!("CREATE ROLE {0} LOGIN PASSWORD '{0}'", site.name));
        Self(site)
    }
}

impl Drop for Role<'_> {
    fn drop(&mut self) {
        let _ = self.0.try_sql(&format!("DROP OWNED BY {0} CASCADE; DROP ROLE {0}", self.0.name));
    }
}

#[test]
fn a_changed_definition_is_refused_by_key_and_another_spelling_is_not() {
    let (site, topic, config) = hourly(100);
    let place = json!({"location.lon": "k", "location.lat": "k + 1", "grid.type": "hexbin", "grid.radius": "1/4"});
    let config = with(&config, place);
    site.run(&config, &[]).counters();
    site.run(&with(&config, json!({"window.size": "2h", "grid.radius": "1/5", "filter": "k > 0"})), &[])
        .assert_fails(2, &["differs in: filter, grid.radius, window.size.", "on.change=rebuild"]);

    send(&topic, 100..200);
    let respelt = json!({
        "window.size": "60m", "window.type": "Tumbling", "group.by": " k AS k", "aggregates": "COUNT( * ) as count",
        "location.lat": "k+1", "grid.radius": 0.25, "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "table.name.format": "public.results", "tasks.max": 2, "errors.tolerance": "all"});
    assert_eq!(site.run(&with(&config, respelt), &[]).counters(), [200, 0, 0, 0, 0]);
    assert_counts(&site, "results", 200, 3600);
}

#[test]
fn one_put_rebuilds_the_table_under_a_reader_and_its_view_grant_and_index_follow() {
    const EVENTS: i64 = 30_000;
    let (site, topic, config) = hourly(EVENTS);
    let (_role, worker) = (Role::named_after(&site), site.serve());
    worker.create(&config);
    worker.wait_until_read(&site.name, EVENTS);
    site.sql(&format!(
        "CREATE VIEW dashboard AS TABLE results; CREATE INDEX mine ON results (k); \
         GRANT SELECT ON results, dashboard TO {}",
        site.name
    ));
    let refusal = call(&worker, &site, "PUT", "/config", &with(&config, json!({"window.size": "1m"})), 400);
    assert!(refusal.contains("differs in: window.size."), "{refusal}");

    let (has_read, url, role) = (AtomicBool::new(false), &site.url, &site.name);
    let seen = std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let (reader, mut seen) = (Site::at(url), BTreeSet::new());
            reader.sql(&format!("SET ROLE {role}"));
            wait_until("the reader sees the new table", || {
                for table in ["results", "dashboard"].repeat(5) {
                    seen.extend(reader.sql(&format!("SELECT max(window_end - window_start), sum(count) FROM {table}")));
                }
                has_read.store(true, Relaxed);
                seen.len() > 1
            });
            seen
        });
        wait_until("the reader reads", || has_read.load(Relaxed));
        call(&worker, &site, "PUT", "/config", &rebuilt(&config, "1m"), 200);
        reader.join().unwrap()
    });
    assert_eq!(Vec::from_iter(seen), ["00:01:00|30000", "01:00:00|30000"]);

    send(&topic, EVENTS..EVENTS + 100);
    worker.wait_until_read(&site.name, EVENTS + 100);
    assert_counts(&site, "dashboard", EVENTS + 100, 60);
    assert_counts(&site, "results_old1", EVENTS, 3600);
    assert_eq!(site.sql("SELECT tablename FROM pg_indexes WHERE indexname = 'mine'"), ["results"]);
}

#[test]
fn crashes_and_kills_during_a_rebuild_lose_and_repeat_nothing() {
    let (site, topic, config) = hourly(20_000);
    site.run(&config, &[]).counters();
    site.run(&stumbling(&config), &[]).assert_fails(1, &["offset 250"]);

    let config = with(&stumbling(&config), json!({"errors.tolerance": "all", "commit.interval": "1ms"}));
    for step in ["commit::written", "commit::recorded"] {
        let run = site.run_command(&config).env("FAILPOINTS", format!("{step}=return(crash)")).output();
        let outcome = Outcome::from(run.unwrap());
        assert!(outcome.code.is_none() && outcome.stderr.contains(step), "{outcome:#?}");
        assert_counts(&site, "results", 20_000, 3600);
    }
    assert_eq!(site.run(&config, &[]).counters(), [19_999, 0, 0, 0, 1]);
    assert_eq!(site.sql("SELECT sum(count), sum(total) FROM results"), ["19999|19999"]);

    send(&topic, 20_000..40_000);
    let (config, mut moments) = (with(&config, json!({"aggregates": null})), fastrand::Rng::with_seed(7));
    for _ in 0..4 {
        let before = site.read();
        let mut run = site.run_command(&config).stdout(Stdio::null()).spawn().unwrap();
        wait_until("the run commits", || ![0, before].contains(&site.read()) || run.try_wait().unwrap().is_some());
        std::thread::sleep(Duration::from_millis(moments.u64(0..20)));
        run.kill().unwrap();
        run.wait().unwrap();
        assert!(["19999", "40000"].contains(&site.sql(TOTAL)[0].as_str()));
    }
    assert_eq!(site.run(&config, &[]).counters(), [40_000, 0, 0, 0, 0]);
    assert_counts(&site, "results", 40_000, 60);
    assert_eq!(site.sql(TABLES), ["results", "results_old1", "results_old2"]);
}

/// Readers keep the old table whole, and the next run finishes the rebuild.
fn crash_a_rebuild_at(step: &str) {
    let (site, _topic, config) = hourly(1000);
    site.run(&config, &[]).counters();
    let config = rebuilt(&config, "1m");
    let run = site.run_command(&config).env("FAILPOINTS", format!("{step}=return(crash)")).output();
    let outcome = Outcome::from(run.unwrap());
    assert!(outcome.code.is_none() && outcome.stderr.contains(step), "{outcome:#?}");
    assert_counts(&site, "results", 1000, 3600);

    assert_eq!(site.run(&config, &[]).counters(), [1000, 0, 0, 0, 0]);
    assert_counts(&site, "results", 1000, 60);
    assert_counts(&site, "results_old1", 1000, 3600);
    assert_eq!(site.sql(TABLES), ["results", "results_old1"]);
}

#[test]
fn a_rebuild_survives_a_crash_once_the_offsets_are_cleared() {
    crash_a_rebuild_at("rebuild::cleared");
}

#[test]
fn a_rebuild_survives_a_crash_once_its_table_is_made() {
    crash_a_rebuild_at("rebuild::begun");
}

#[test]
fn a_rebuild_survives_a_crash_once_it_has_caught_up() {
    crash_a_rebuild_at("rebuild::caught_up");
}

#[test]
fn a_rebuild_survives_a_crash_once_the_tables_are_swapped() {
    crash_a_rebuild_at("rebuild::swapped");
}

#[test]
fn a_second_change_in_mid_rebuild_drops_the_half_filled_table() {
    let (site, _topic, config) = hourly(1000);
    site.run(&config, &[]).counters();
    site.run(&stumbling(&config), &[]).assert_fails(1, &["offset 250"]);
    assert_eq!(site.sql("SELECT sum(count) >= 250 FROM results_rebuild1"), ["t"]);
    assert_counts(&site, "results", 1000, 3600);

    assert_eq!(site.run(&rebuilt(&config, "5m"), &[]).counters(), [1000, 0, 0, 0, 0]);
    assert_counts(&site, "results", 1000, 300);
    assert_counts(&site, "results_old1", 1000, 3600);
    assert_eq!(site.sql(TABLES), ["results", "results_old1"]);
}

#[test]
fn a_rebuild_ends_though_the_old_table_was_dropped_meanwhile() {
    let (site, _topic, config) = hourly(100);
    site.run(&config, &[]).counters();
    let config = rebuilt(&config, "1m");
    site.run_command(&config).env("FAILPOINTS", "rebuild::swapped=return(crash)").output().unwrap();
    site.sql("DROP TABLE results");
    site.run(&config, &[]).counters();
    assert_counts(&site, "results", 100, 60);
}

#[test]
fn a_reset_counts_nothing_twice() {
    let (site, topic, config) = hourly(1000);
    for keys in [
        json!({}),
        json!({"name": "having", "table.name.format": "with_having", "having": "count > 0"}),
        json!({"name": "plain", "table.name.format": "plain", "select": "1 AS count",
               "window.type": null, "window.size": null, "group.by": null}),
    ] {
        let config = with(&config, keys);
        for flags in [&[][..], &["--reset"]] {
            assert_eq!(site.run(&config, flags).counters(), [1000, 0, 0, 0, 0]);
            assert_eq!(site.sql(&TOTAL.replace("results", config["table.name.format"].as_str().unwrap())), ["1000"]);
        }
    }

    let worker = site.serve();
    worker.create(&config);
    assert!(call(&worker, &site, "DELETE", "/offsets", &Value::Null, 400).contains("STOPPED"));
    call(&worker, &site, "PUT", "/stop", &Value::Null, 204);
    call(&worker, &site, "DELETE", "/offsets", &Value::Null, 200);
    assert_eq!((site.read(), site.sql(TOTAL)), (0, vec!["NULL".to_owned()]));
    send(&topic, 1000..1100);
    call(&worker, &site, "PUT", "/resume", &Value::Null, 202);
    worker.wait_until_read(&site.name, 1100);
    assert_counts(&site, "results", 1100, 3600);
}

#[test]
fn starting_over_is_refused_when_counted_input_is_gone_unless_forced_which_keeps_the_old_rows() {
    let (site, topic, config) = hourly(1000);
    site.run(&config, &[]).counters();
    topic.delete_records(0, 100);
    site.run(&config, &["--reset"]).assert_fails(2, &["100", "--force"]);
    site.run(&rebuilt(&config, "1m"), &[]).assert_fails(2, &["100", "on.change.force=true"]);
    assert_counts(&site, "results", 1000, 3600);

    assert_eq!(site.run(&config, &["--reset", "--force"]).counters(), [900, 0, 0, 0, 0]);
    topic.delete_records(0, 200);
    let forced = with(&rebuilt(&config, "1m"), json!({"on.change.force": true}));
    assert_eq!(site.run(&forced, &[]).counters(), [800, 0, 0, 0, 0]);
    topic.delete_records(0, 300);
    assert_eq!(site.run(&forced, &["--reset"]).counters(), [700, 0, 0, 0, 0]);
    let totals = ["results_old1", "results_old2", "results_old3", "results"].map(|it| TOTAL.replace("results", it));
    assert_eq!(site.sql(&totals.join(";")), ["1000", "900", "800", "700"]);
}

#[test]
fn an_aggregates_table_belongs_to_one_connector_until_it_is_dropped() {
    let (site, topic, config) = hourly(100);
    site.run(&config, &[]).counters();
    let rival = with(&config, json!({"name": "rival", "table.name.format": "public.results"}));
    for other in [&rival, &site.config(json!({"name": "plain", "topics": topic.name}))] {
        site.run(other, &["--reset"]).assert_fails(2, &["belongs to the connector", &site.name]);
    }
    assert_counts(&site, "results", 100, 3600);

    site.sql("DROP TABLE results");
    site.run(&rival, &[]).counters();
    site.run(&config, &[]).assert_fails(2, &["belongs to the connector \"rival\""]);
    assert_counts(&site, "results", 100, 3600);
}

#[test]
fn rows_that_the_connector_did_not_write_are_never_removed() {
    let (site, topic, config) = hourly(10);
    site.sql("CREATE TABLE results (k bigint); INSERT INTO results VALUES (-1)");
    site.run(&config, &[]).assert_fails(2, &["rows that this connector did not write"]);

    let plain =
        site.config(json!({"topics": topic.name, "select": "k", "consumer.override.auto.offset.reset": "earliest"}));
    site.run(&with(&plain, json!({"filter": "k < 0"})), &[]).counters();
    site.run(&config, &[]).assert_fails(2, &["rows that this connector did not write"]);
    site.run(&plain, &[]).counters();
    site.run(&with(&plain, json!({"select": "k, t", "on.change": "rebuild"})), &[]).assert_fails(2, &["another table"]);
    site.run(&plain, &["--reset"]).counters();
    assert_eq!(site.sql("SELECT min(k), count(*) FROM results"), ["-1|21"]);
}

#[test]
fn a_plain_sink_goes_on_under_a_new_definition_unless_it_is_to_rebuild() {
    let (site, topic, _) = hourly(10);
    let config = |keys| with(&site.config(json!({"topics": topic.name})), keys);
    site.run(&config(json!({"select": "k"})), &[]).counters();
    send(&topic, 10..14);
    site.run(&config(json!({"select": "k, v"})), &[]).counters();
    assert_eq!(site.sql("SELECT count(*), count(v) FROM results"), ["14|4"]);

    site.run(&config(json!({"select": "k, v, t", "on.change": "rebuild"})), &[]).counters();
    assert_eq!(site.sql("SELECT count(*), count(v) FROM results"), ["14|14"]);
}

#[test]
fn turning_a_plain_sink_into_a_total_is_a_change_of_definition() {
    let (site, topic, _) = hourly(10);
    let config = site.config(json!({"topics": topic.name}));
    site.run(&config, &[]).counters();
    site.run(&with(&config, json!({"aggregates": "count(*) AS count"})), &[]).assert_fails(2, &["in: aggregates."]);
}

#[test]
fn a_deleted_connector_made_again_goes_on_from_its_table_and_offsets() {
    let (site, topic, config) = hourly(100);
    let worker = site.serve();
    worker.create(&config);
    worker.wait_until_read(&site.name, 100);
    call(&worker, &site, "DELETE", "", &Value::Null, 204);
    send(&topic, 100..200);
    // Only stored offsets can now give the right counts.
    topic.delete_records(0, 50);
    assert_counts(&site, "results", 100, 3600);

    call(&worker, &site, "PUT", "/config", &with(&config, json!({"window.size": "1m"})), 400);
    worker.create(&config);
    worker.wait_until_read(&site.name, 200);
    assert_counts(&site, "results", 200, 3600);
}

#[test]
fn a_dropped_or_emptied_table_stops_the_task_and_a_reset_goes_on() {
    let (site, topic, config) = hourly(3600);
    let worker = site.serve();
    worker.create(&config);
    worker.wait_until_read(&site.name, 3600);
    // The new events begin a window, so no row that is missing gets updated.
    for (hours, damage, word) in [(1, "DROP TABLE results", "was dropped"), (2, "DELETE FROM results", "was emptied")] {
        site.sql(damage);
        send(&topic, hours * 3600..(hours + 1) * 3600);
        let failure = wait_for_failure(&worker, &site);
        assert!(failure.contains(word) && failure.contains("/offsets"), "{failure}");

        call(&worker, &site, "PUT", "/stop", &Value::Null, 204);
        call(&worker, &site, "DELETE", "/offsets", &Value::Null, 200);
        call(&worker, &site, "PUT", "/resume", &Value::Null, 202);
        worker.wait_until_read(&site.name, (hours + 1) * 3600);
        wait_until_rebuilt(&worker, &site);
        assert_counts(&site, "results", (hours + 1) * 3600, 3600);
    }
}

#[test]
fn a_config_fixed_after_nothing_was_processed_starts_over() {
    let (site, topic, config) = hourly(1000);
    let wrong = json!({"time.field": "when_seen", "group.by": "kind", "errors.tolerance": "all"});
    site.run(&with(&config, wrong), &[]).assert_fails(1, &["no record could be used"]);
    // It fills the table itself from the first commit on: there is nothing that a rebuild would spare its readers.
    site.run(&with(&stumbling(&config), json!({"on.change": null})), &[]).assert_fails(1, &["offset 250"]);
    assert_eq!(site.sql("SELECT sum(count) >= 250, count(DISTINCT k) FROM results"), ["t|7"]);
    assert_eq!(site.sql(TABLES), ["results"]);
    assert_eq!(site.sql("SELECT count(*) FROM hexline.dead_letters"), ["0"]);

    let plain = site.config(json!({
        "name": "plain", "topics": topic.name, "table.name.format": "latest", "errors.tolerance": "all",
        "insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "kind"}));
    site.run(&plain, &[]).assert_fails(1, &["no record could be used"]);
    assert_eq!(site.run(&with(&plain, json!({"pk.fields": "k"})), &[]).counters(), [1000, 0, 0, 0, 0]);
    assert_eq!(site.sql("SELECT count(*) FROM latest"), ["7"]);
}

#[test]
fn a_role_that_may_not_create_the_schema_or_postgis_is_given_the_sql() {
    let site = Site::new();
    let (_role, name) = (Role::named_after(&site), &site.name);
    let url = format!("postgres://{name}:{name}@{}", site.url.rsplit_once('@').unwrap().1);
    let keys = json!({"connection.url": url, "location.lon": "x", "location.lat": "y"});
    let config = site.file_config(&site.write("in.csv", "x,y\n1,2\n"), keys);
    site.sql(&format!("GRANT CREATE ON SCHEMA public TO {name}"));

    for sql in [format!("CREATE SCHEMA hexline AUTHORIZATION {name};"), "CREATE EXTENSION postgis;".to_owned()] {
        site.run(&config, &[]).assert_fails(2, &[&sql]);
        site.sql(&sql);
    }
    assert_eq!(site.run(&config, &[]).counters(), [1, 0, 0, 0, 0]);
}
