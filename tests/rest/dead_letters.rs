//! Dead letters are listed, retried once each, and trimmed.

use hexline_synthetic::Record;
use serde_json::{Value, json};

use super::{ask, assert_refused, put};
use crate::harness::{Site, Topic, Worker, wait_until, with};

const COUNTERS: &str = "SELECT read, processed, late, bad FROM hexline.counters";

fn tolerant(site: &Site, topic: &Topic, more: Value) -> Value {
    with(&site.config(json!({"topics": topic.name, "errors.tolerance": "all"})), more)
}

fn list(worker: &Worker, site: &Site, query: &str) -> (u16, Value) {
    ask(worker, "GET", &format!("/connectors/{}/dead-letters?{query}", site.name))
}

fn retry(worker: &Worker, site: &Site) -> (u16, Value) {
    ask(worker, "POST", &format!("/connectors/{}/dead-letters/retry", site.name))
}

/// Each in a commit of its own, or only a key's last value would reach the table.
fn send_in_turn(worker: &Worker, site: &Site, topic: &Topic, records: &[(i64, i64)]) {
    for ((k, n), count) in records.iter().zip(1..) {
        topic.send_to(0, [json!({"k": k, "n": n})]);
        worker.wait_until_read(&site.name, count);
    }
}

fn offsets(page: &Value) -> Value {
    page["dead_letters"].as_array().unwrap().iter().map(|letter| letter["offset"].clone()).collect()
}

#[test]
fn letters_come_in_pages_with_their_cause_and_bytes() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let values: [&[u8]; 4] = [b"{broken", br#"{"t": 1700000100}"#, br#"{"t": 1700000000}"#, b"\xff\x00"];
    topic.send(values.map(|value| Record { key: Some(b"k"), value: Some(value), ..Record::default() }));
    let worker = site.serve();
    let job = json!({"time.field": "t", "window.type": "tumbling", "window.size": "1s", "window.grace": "0s"});
    worker.create(&tolerant(&site, &topic, job));
    worker.wait_until_read(&site.name, 4);

    let first = list(&worker, &site, "limit=2").1;
    let last = list(&worker, &site, &format!("limit=1&after={}", first["next"])).1;
    assert_eq!([offsets(&first), offsets(&last), last["next"].clone()], [json!([0, 2]), json!([3]), Value::Null]);
    let letter = &first["dead_letters"][0];
    let fields = ["kind", "topic", "partition", "key", "value", "value_base64"].map(|field| &letter[field]);
    assert_eq!(json!(fields), json!(["bad", topic.name, 0, "k", "{broken", null]));
    assert!(letter["reason"].as_str().unwrap().contains("JSON"), "{letter}");
    let gap = format!("created_at - '{}'", letter["created_at"].as_str().unwrap());
    assert_eq!(
        site.sql(&format!("SELECT {gap} BETWEEN '0' AND '1ms' FROM hexline.dead_letters WHERE \"offset\" = 0")),
        ["t"]
    );
    assert_eq!(last["dead_letters"][0]["value_base64"], "/wA=");

    assert_eq!(offsets(&list(&worker, &site, "kind=late").1), json!([2]));
    assert_eq!(offsets(&list(&worker, &site, "order=newest").1), json!([3, 2, 0]));
    assert_refused(list(&worker, &site, "limit=1001"), 400, &["limit", "1000"]);
    assert_refused(ask(&worker, "GET", "/connectors/none/dead-letters"), 404, &[]);
}

#[test]
fn after_a_fix_racing_retries_write_each_letter_once_and_the_rest_stay() {
    let (site, topic) = (Site::new(), Topic::new(1));
    site.sql("CREATE TABLE results (n bigint CONSTRAINT small CHECK (n < 3) CONSTRAINT lucky CHECK (n <> 7))");
    topic.send_to(0, (0..10).map(|n| json!({"n": n}).to_string()).chain(["{broken".into()]));
    let worker = site.serve();
    worker.create(&tolerant(&site, &topic, json!({})));
    worker.wait_until_read(&site.name, 11);
    assert_eq!(site.sql(COUNTERS), ["11|3|0|8"]);

    site.sql("ALTER TABLE results DROP CONSTRAINT small");
    // Each retry has read its letters before any of them can commit.
    site.sql("BEGIN; SELECT FROM hexline.progress FOR UPDATE");
    let path = format!("/connectors/{}/dead-letters/retry", site.name);
    std::thread::scope(|scope| {
        let calls = [(); 2].map(|()| scope.spawn(|| ask(&worker, "POST", &path).0));
        let waiting = "SELECT pg_stat_clear_snapshot(); SELECT count(*) >= 2 FROM pg_stat_activity \
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        wait_until("both wait", || site.sql(waiting)[1] == "t" || calls.iter().any(|call| call.is_finished()));
        site.sql("COMMIT");
        calls.map(|call| call.join().unwrap()).iter().for_each(|code| assert!([200, 503].contains(code), "{code}"));
    });
    assert_eq!(retry(&worker, &site).0, 200);

    assert_eq!(site.sql("SELECT string_agg(n::text, '' ORDER BY n) FROM results"), ["012345689"]);
    assert_eq!(site.sql(COUNTERS), ["11|9|0|2"]);
    assert_eq!(offsets(&list(&worker, &site, "").1), json!([7, 10]));
}

#[test]
fn a_retried_record_joins_its_open_window_and_is_late_for_a_closed_one() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let now = jiff::Timestamp::now().as_second();
    let hours = |hours: i64| json!({"t": now + 3600 * hours});
    topic.send_to(0, [hours(5), hours(30), hours(0)]);
    let worker = site.serve();
    let job = json!({"time.field": "t", "window.type": "tumbling", "window.size": "1s", "window.grace": "0s"});
    let config = tolerant(&site, &topic, job);
    worker.create(&config);
    worker.wait_until_read(&site.name, 3);
    assert_eq!(put(&worker, &with(&config, json!({"time.max.ahead": "2d"}))).0, 200);
    topic.send_to(0, [hours(30)]);
    worker.wait_until_read(&site.name, 4);

    let counters = retry(&worker, &site).1["counters"].take();
    assert_eq!(json!([counters["read"], counters["processed"], counters["late"]]), json!([2, 1, 1]));
    topic.send_to(0, [hours(30)]);
    worker.wait_until_read(&site.name, 5);
    assert_eq!(site.sql("SELECT count FROM results ORDER BY window_start"), ["1", "3"]);
    assert_eq!(site.sql(COUNTERS), ["5|4|1|0"]);
    assert_eq!(site.sql("SELECT kind, \"offset\" FROM hexline.dead_letters"), ["late|0"]);
}

#[test]
fn a_retry_replaces_an_older_value_of_its_key_and_never_a_newer_one() {
    let (site, topic) = (Site::new(), Topic::new(1));
    site.sql("CREATE TABLE results (k bigint PRIMARY KEY, n bigint CONSTRAINT small CHECK (n < 3))");
    let worker = site.serve();
    let upsert = json!({"insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "k"});
    worker.create(&tolerant(&site, &topic, upsert));
    send_in_turn(&worker, &site, &topic, &[(1, 9), (1, 2), (2, 1), (2, 9), (3, 8), (3, 9), (4, 1), (4, 9), (5, 9)]);
    site.sql("ALTER TABLE results DROP CONSTRAINT small");
    // As after a restore into another server, where nothing tells which is newer.
    site.sql("UPDATE hexline.dead_letters SET server_id = 1 WHERE \"offset\" >= 7");

    assert_eq!(retry(&worker, &site).0, 200);
    assert_eq!(site.sql("SELECT k, n FROM results ORDER BY k"), ["1|2", "2|9", "3|9", "4|1", "5|9"]);
    assert_eq!(site.sql(COUNTERS), ["9|6|0|3"]);
    let left = list(&worker, &site, "").1;
    assert_eq!(offsets(&left), json!([0, 4, 7]));
    assert!(left["dead_letters"][0]["reason"].as_str().unwrap().contains("may be newer"), "{left}");
}

#[test]
fn of_two_letters_with_one_key_on_two_pages_the_newer_wins() {
    let (site, topic) = (Site::new(), Topic::new(1));
    site.sql("CREATE TABLE results (k bigint PRIMARY KEY, n bigint CONSTRAINT small CHECK (n < 3))");
    let worker = site.serve();
    worker.create(&tolerant(
        &site,
        &topic,
        json!({"insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "k"}),
    ));
    send_in_turn(&worker, &site, &topic, &[(1, 8), (1, 9)]);
    site.sql("ALTER TABLE results DROP CONSTRAINT small");

    let path = format!("/connectors/{}/dead-letters/retry?limit=1", site.name);
    let next = ask(&worker, "POST", &path).1["next"].take();
    assert_eq!(ask(&worker, "POST", &format!("{path}&after={next}")).1["counters"]["bad"], 1);
    assert_eq!(site.sql("SELECT n FROM results"), ["9"]);
}

#[test]
fn a_retry_brings_no_deleted_row_back_nor_guesses_at_a_typed_row() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let worker = site.serve();
    let deleting = json!({"insert.mode": "upsert", "pk.mode": "record_key", "pk.fields": "k", "delete.enabled": true});
    worker.create(&tolerant(&site, &topic, deleting));
    assert_refused(retry(&worker, &site), 400, &["newer value", "PATCH"]);

    let job = json!({"name": "csv", "table.name.format": "csv", "location.lon": "x", "location.lat": "y", "errors.tolerance": "all"});
    worker.create(&site.file_config(&site.write("a.csv", "x,y\n1,2\n1,200\n"), job));
    worker.wait_until_read("csv", 2);
    let reply = ask(&worker, "POST", "/connectors/csv/dead-letters/retry").1;
    assert_eq!(json!([reply["counters"]["read"], reply["not_retryable"]]), json!([0, 1]));
}

#[test]
fn letters_past_their_age_or_number_are_deleted_and_stay_counted() {
    let (site, topic) = (Site::new(), Topic::new(1));
    topic.send_to(0, ["{broken"; 5]);
    let (worker, config) = (site.serve(), tolerant(&site, &topic, json!({})));
    worker.create(&config);
    worker.wait_until_read(&site.name, 5);
    site.sql("UPDATE hexline.dead_letters SET created_at = now() - interval '25 hours' WHERE \"offset\" = 3");
    put(&worker, &with(&config, json!({"errors.retention": "1d", "errors.retention.records": 3})));
    wait_until("two are left", || offsets(&list(&worker, &site, "").1) == json!([2, 4]));
    assert_eq!(site.sql(COUNTERS), ["5|0|0|5"]);
}
