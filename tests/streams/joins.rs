//! Joins of two topics, against Kafka Streams and against SQL on the raw rows.

use std::fs::File;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{ORIGIN, job, run_through_kills, send};
use crate::harness::{Outcome, Site, Topic, wait_until, with};

const BEFORE: i64 = 5;
const AFTER: i64 = 3;
const KINDS: [(&str, &str); 7] = [
    ("event", "inner"),
    ("event", "left"),
    ("stream", "inner"),
    ("stream", "left"),
    ("stream", "outer"),
    ("always", "inner"),
    ("always", "left"),
];

struct Event {
    is_left: bool,
    time: i64,
    key: String,
    /// Its own number, and the key of the right. `None` is a tombstone.
    value: Option<(usize, String)>,
}

/// They are not co-partitioned.
struct Topics([Topic; 2]);

/// Each stream has keys and times of its own. They are in order of time, and the right goes first in a tie.
fn events(streams: i64, random: &mut Rng) -> Vec<Event> {
    let mut events = Vec::new();
    for stream in (0..streams).flat_map(|stream| [stream; 14]) {
        let (is_left, [own, other]) = (random.bool(), [(); 2].map(|()| format!("{stream}-{}", random.u8(..3))));
        let value = (random.u8(..6) > 0).then_some((events.len(), other));
        events.push(Event { is_left, time: stream * 100 + random.i64(..30).rem_euclid(30), key: own, value });
    }
    events.sort_by_key(|event| (event.time, event.is_left));
    events
}

impl Topics {
    fn new() -> Self {
        Self([Topic::new(3), Topic::new(2)])
    }

    fn send<'e>(&self, events: impl Iterator<Item = &'e Event> + Clone) {
        let value =
            |event: &Event| event.value.as_ref().map_or(Value::Null, |(id, other)| json!({"id": id, "other": other}));
        for (topic, is_left) in self.0.iter().zip([true, false]) {
            send(topic, events.clone().filter(|it| it.is_left == is_left).map(|it| (&it.key, value(it), it.time)));
        }
    }

    fn job(&self, site: &Site, (kind, mode): (&str, &str)) -> Value {
        let keys = match kind {
            "stream" => {
                json!({"joins.r.type": "stream", "joins.r.before": format!("{BEFORE}ms"), "joins.r.after": format!("{AFTER}ms"), "window.grace": "0s"})
            }
            "event" => json!({"joins.r.type": "table", "window.grace": "0s"}),
            _ => json!({
                "joins.r.type": "table", "joins.r.as.of": "always",
                "insert.mode": "upsert", "pk.mode": "record_key", "pk.fields": "key", "delete.enabled": true,
            }),
        };
        let shared = json!({
            "topics": self.0[0].name, "tasks.max": 2, "select": "id::bigint AS l, r.id::bigint AS r", "cache.max.bytes": 100_000,
            "joins": "r", "joins.r.topics": self.0[1].name, "joins.r.on": "other = r._key", "joins.r.mode": mode,
        });
        job(site, &format!("{kind}_{mode}"), with(&shared, keys))
    }
}

fn load(site: &Site, events: &[Event]) {
    site.sql("CREATE TABLE raw (n serial, is_left boolean, t bigint, key text, id bigint, other text); CREATE INDEX ON raw (key)");
    let line = |Event { is_left, time, key, value }: &Event| {
        format!(
            "{is_left},{time},{key},{}\n",
            value.as_ref().map_or(",".to_owned(), |(id, other)| format!("{id},{other}"))
        )
    };
    site.copy(
        "COPY raw (is_left, t, key, id, other) FROM STDIN (FORMAT csv)",
        String::from_iter(events.iter().map(line)).as_bytes(),
    );
    site.sql("ANALYZE raw");
}

#[track_caller]
fn assert_as_sql(site: &Site, (kind, mode): (&str, &str)) {
    let join = if mode == "outer" { "FULL" } else { mode };
    let live = |side: &str| format!("(SELECT * FROM raw WHERE {side} AND id IS NOT NULL)");
    let last = |side: &str| {
        format!(
            "(SELECT * FROM (SELECT DISTINCT ON (key) * FROM raw WHERE {side} ORDER BY key, n DESC) x WHERE id IS NOT NULL)"
        )
    };
    let from = match kind {
        "event" => format!(
            "{} l {join} JOIN LATERAL (SELECT id FROM raw WHERE NOT is_left AND key = l.other AND t <= l.t ORDER BY n DESC LIMIT 1) r ON r.id IS NOT NULL",
            live("is_left")
        ),
        "stream" => format!(
            "{} l {join} JOIN {} r ON r.key = l.other AND r.t BETWEEN l.t - {BEFORE} AND l.t + {AFTER}",
            live("is_left"),
            live("NOT is_left")
        ),
        _ => format!("{} l {join} JOIN {} r ON r.key = l.other", last("is_left"), last("NOT is_left")),
    };
    site.assert_same(&format!("SELECT l, r FROM {kind}_{mode}"), &format!("SELECT l.id, r.id FROM {from}"));
}

#[test]
fn five_hundred_streams_of_each_kind_give_the_rows_of_kafka_streams_and_of_sql() {
    let (site, topics, events) = (Site::new(), Topics::new(), events(500, &mut Rng::with_seed(1)));
    topics.send(events.iter());
    load(&site, &events);

    let line = |Event { is_left, time, key, value }: &Event| {
        let value = value.as_ref().map(|(id, other)| if *is_left { format!("{id}:{other}") } else { id.to_string() });
        format!("{},{},{key},{}\n", if *is_left { "left" } else { "right" }, ORIGIN + time, value.unwrap_or_default())
    };
    let mut oracle = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/streams-oracle"));
    oracle.args(["Joins", &BEFORE.to_string(), &AFTER.to_string()]);
    oracle.stdin(File::open(site.write("events.csv", String::from_iter(events.iter().map(line)))).unwrap());
    let answer = Outcome::from(oracle.output().unwrap());
    assert_eq!(answer.code, Some(0), "{}", answer.stderr);
    site.sql("CREATE TABLE streams (kind text, mode text, l bigint, r bigint)");
    site.copy("COPY streams FROM STDIN (FORMAT csv)", answer.stdout.as_bytes());

    for (kind, mode) in KINDS {
        let counters = site.run(&topics.job(&site, (kind, mode)), &["--close-windows"]).counters();
        assert_eq!((counters.iter().sum::<i64>(), &counters[3..]), (events.len() as i64, &[0, 0][..]));
        assert_as_sql(&site, (kind, mode));
        let expected = format!("SELECT l, r FROM streams WHERE (kind, mode) = ('{kind}', '{mode}')");
        site.assert_same(&format!("SELECT l, r FROM {kind}_{mode}"), &expected);
    }
}

#[test]
fn input_in_pieces_and_kills_change_no_join() {
    let random = &mut Rng::with_seed(2);
    let (site, topics, events) = (Site::new(), Topics::new(), events(100, random));
    let kinds = [("event", "left"), ("stream", "outer"), ("always", "inner")];
    load(&site, &events);
    // In the middle of a stream, but not of a millisecond.
    for (from, to) in [(0, 3015), (3015, 7010), (7010, i64::MAX)] {
        topics.send(events.iter().filter(|event| (from..to).contains(&event.time)));
        for kind in kinds {
            let flags: &[&str] = if to == i64::MAX { &["--close-windows"] } else { &[] };
            run_through_kills(&site, &topics.job(&site, kind), flags, random);
        }
    }
    kinds.into_iter().for_each(|kind| assert_as_sql(&site, kind));
}

#[test]
fn it_is_no_matter_which_topic_is_read_first() {
    let events = events(50, &mut Rng::with_seed(3));
    for is_left_first in [true, false] {
        let (site, topics, kinds) = (Site::new(), Topics::new(), [("stream", "outer"), ("always", "left")]);
        load(&site, &events);
        topics.send(events.iter().filter(|event| event.is_left == is_left_first));
        kinds.into_iter().for_each(|kind| _ = site.run(&topics.job(&site, kind), &[]).counters());
        topics.send(events.iter().filter(|event| event.is_left != is_left_first));
        for kind in kinds {
            site.run(&topics.job(&site, kind), &["--close-windows"]).counters();
            assert_as_sql(&site, kind);
        }
    }
}

#[test]
fn a_table_is_joined_by_any_field_and_its_rows_move_and_go() {
    let (site, orders, people) = (Site::new(), Topic::new(1), Topic::new(2));
    let person = |name: &str, city: Value, time| {
        (name.to_owned(), if city.is_null() { city } else { json!({"city": city}) }, time)
    };
    send(
        &people,
        [person("a", json!(1), 1), person("b", json!("1"), 2), person("a", json!(2), 20), person("b", Value::Null, 30)],
    );
    send(
        &orders,
        [(1, 0), (1, 10), (1, 25), (2, 26), (1, 40)].map(|(city, time)| ("", json!({"n": time, "city": city}), time)),
    );
    let keys = json!({
        "topics": orders.name, "window.grace": "1s", "select": "n, p._key AS person",
        "joins": "p", "joins.p.type": "table", "joins.p.topics": people.name, "joins.p.on": "p.city = city",
    });
    assert_eq!(site.run(&site.config(keys), &["--close-windows"]).counters(), [7, 2, 0, 0, 0]);
    assert_eq!(site.sql("SELECT n, person FROM results ORDER BY 1, 2"), ["10|a", "10|b", "25|b", "26|a"]);
}

#[test]
fn a_live_join_waits_for_its_table_but_not_for_a_quiet_one_and_closes_windows() {
    let (site, clicks, users) = (Site::new(), Topic::new(1), Topic::unmade());
    let click = |time| ("", json!({"user": 7}), time);
    send(&clicks, [click(100), click(1500)]);
    let worker = site.serve();
    worker.create(&site.config(json!({
        "topics": clicks.name, "window.grace": "100ms", "window.type": "tumbling", "window.size": "1s", "emit": "final",
        "joins": "u", "joins.u.type": "table", "joins.u.topics": users.name, "joins.u.on": "\"user\" = u._key", "group.by": "u.plan",
    })));
    worker.wait_for(&site.name, "the missing table is named", |it| {
        it["waiting"].as_str().is_some_and(|it| it.contains(&users.name))
    });
    worker.call("PUT", &format!("/connectors/{}/pause", site.name), &Value::Null);
    worker.wait_for(&site.name, "it is paused", |status| status["connector"]["state"] == "PAUSED");
    users.make(1);
    send(&users, [("7", json!({"plan": "free"}), 1), ("7", json!({"plan": "paid"}), 1200)]);
    worker.call("PUT", &format!("/connectors/{}/resume", site.name), &Value::Null);

    let rows = || site.sql("SELECT plan, count FROM results ORDER BY window_start, plan");
    wait_until("the first window closes", || rows() == ["free|1"]);
    send(&clicks, [click(1450), click(1000), click(2101)]);
    wait_until("the second window closes", || rows() == ["free|1", "paid|2"]);
    let status = worker.wait_until_read(&site.name, 6);
    assert_eq!([&status["counters"]["late"], &status["held"]], [1, 1]);

    let (code, topology) = worker.call("GET", &format!("/connectors/{}/topology", site.name), &Value::Null);
    let names =
        Vec::from_iter(topology["stages"].as_array().unwrap().iter().map(|stage| stage["name"].as_str().unwrap()));
    assert_eq!((code, names), (200, vec!["source", "converter", "time", "buffer", "join u", "window", "sink"]));
    assert_eq!(topology["stages"][4]["counters"], json!({"matched": 3, "read": 2, "unmatched": 0}));
    assert!(topology["mermaid"].as_str().unwrap().contains("s3 --> s4"));
}

#[test]
fn each_fault_of_a_join_names_its_key() {
    let site = Site::new();
    let base = site.config(json!({"topics": "a", "window.grace": "1s", "joins": "b", "joins.b.type": "table", "joins.b.topics": "b", "joins.b.on": "x = b.x"}));
    for (keys, words) in [
        (json!({"joins.b.on": "x > b.x"}), ["joins.b.on", "filter"]),
        (json!({"joins.b.on": null}), ["joins.b.on", "needs this key"]),
        (json!({"joins.b.mode": "outer"}), ["joins.b.mode", "stream"]),
        (json!({"joins.b.befor": "1s"}), ["joins.b.befor", "no such key"]),
        (json!({"joins.b.as.of": "always"}), ["joins.b.as.of", "delete.enabled"]),
        (json!({"window.grace": null}), ["window.grace", "0s"]),
        (json!({"time.field": "b.t"}), ["time.field", "_value.b"]),
        (json!({"joins": "b,b"}), ["joins", "twice"]),
    ] {
        site.run(&with(&base, keys), &[]).assert_fails(2, &words);
    }
}

/// Orders and receipts as files, with times in seconds.
fn file_join(site: &Site, table: &str, keys: Value) -> Value {
    let shared = json!({
        "source.class": "FileSource", "source.path": "orders.csv", "time.field": "t", "time.format": "epoch_s",
        "joins": "r", "joins.r.type": "stream", "joins.r.on": "k = r.k", "select": "total, r.paid",
        "joins.r.source.class": "FileSource", "joins.r.source.path": "receipts.csv",
        "joins.r.time.field": "t", "joins.r.time.format": "epoch_s",
    });
    job(site, table, with(&shared, keys))
}

#[test]
fn a_filter_comes_after_an_outer_join_and_each_match_is_an_event_of_a_timeline() {
    let site = Site::new();
    site.write("orders.csv", "t,k,total\n100,a,20\n");
    site.write("receipts.csv", "t,k,paid\n101,a,5\n102,a,15\n103,b,99\n");
    let unordered = json!({"joins.r.after": "9s", "joins.r.mode": "outer", "filter": "total IS NULL"});
    site.run(&file_join(&site, "unordered", unordered), &[]).counters();
    assert_eq!(site.sql("SELECT total, paid FROM unordered"), ["NULL|99"]);

    let ledger = json!({"joins.r.after": "9s", "window.type": "timeline", "timeline.output": "discrete"});
    site.run(&file_join(&site, "ledger", ledger), &[]).counters();
    assert_eq!(site.sql("SELECT paid, count FROM ledger ORDER BY event_number"), ["5|1", "15|2"]);
}

#[test]
fn closing_makes_late_what_could_have_matched_and_a_tables_future_closes_nothing() {
    let site = Site::new();
    site.write("orders.csv", "t,k,total\n100,a,1\n");
    site.write("receipts.csv", "t,k,paid\n99,a,5\n200,a,6\n9000,b,7\n");
    let jobs = [("as_of", json!({"joins.r.type": "table"})), ("paired", json!({"joins.r.before": "10s"}))];
    let run = || jobs.clone().map(|(table, keys)| site.run(&file_join(&site, table, keys), &[]).counters());
    run();
    site.append("orders.csv", "300,a,2\n9005,b,3\n");
    assert_eq!(run(), [[6, 0, 0, 0, 0], [4, 0, 0, 2, 0]]);
    assert_eq!(site.sql("SELECT total, paid FROM as_of ORDER BY 1"), ["1|5", "2|6", "3|7"]);
}

#[test]
fn a_row_that_follows_its_tombstone_at_the_same_time_stays() {
    let (site, clicks, users) = (Site::new(), Topic::new(1), Topic::new(1));
    send(&users, [json!({"t": ORIGIN, "n": 1}), Value::Null, json!({"t": ORIGIN, "n": 2})].map(|row| ("7", row, 0)));
    send(&clicks, [("7", json!({}), 5)]);
    let keys = json!({
        "topics": clicks.name, "window.grace": "0s", "select": "u.n",
        "joins": "u", "joins.u.type": "table", "joins.u.topics": users.name, "joins.u.on": "_key = u._key", "joins.u.time.field": "t",
    });
    site.run(&site.config(keys), &["--close-windows"]).counters();
    assert_eq!(site.sql("SELECT n FROM results"), ["2"]);
}

#[test]
fn what_is_wrong_on_a_joins_other_side_is_told_in_that_sides_terms() {
    let (site, clicks) = (Site::new(), Topic::new(1));
    std::fs::create_dir(site.path("users")).unwrap();
    site.write("users/a.csv", "t,k\n100,7\nsoon,8\n");
    site.write("users/b.csv", "%PDF-1.7\n");
    let worker = site.serve();
    worker.create(&site.config(json!({
        "topics": clicks.name, "window.grace": "0s", "select": "u.t", "errors.tolerance": "all", "errors.log.enable": true,
        "joins": "u", "joins.u.type": "table", "joins.u.on": "_key = u.k", "joins.u.time.field": "t",
        "joins.u.source.class": "FileSource", "joins.u.source.path": "users", "joins.u.source.scan.settle": "0s",
        "joins.u.source.scan.archive": "done", "joins.u.source.scan.errors": "bad",
    })));
    worker.wait_for(&site.name, "the file is set aside", |status| status["warnings"].to_string().contains("is a PDF"));
    assert!(worker.log().contains("a.csv line 3: "), "{}", worker.log());
}
