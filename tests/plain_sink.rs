//! `PostgresSink` where it does not aggregate: a row for each record.

use hexline_synthetic::Record;
use serde_json::{Value, json};

use crate::harness::{Site, Topic, with};

/// A topic of one partition. An empty value stands for a tombstone.
fn topic_of(messages: &[(&str, &str)]) -> Topic {
    let topic = Topic::new(1);
    send(&topic, messages);
    topic
}

fn send(topic: &Topic, messages: &[(&str, &str)]) {
    topic.send(messages.iter().map(|(key, value)| Record {
        key: Some(key.as_bytes()),
        value: (!value.is_empty()).then_some(value.as_bytes()),
        ..Record::default()
    }));
}

fn upserts(site: &Site, topic: &Topic, more: Value) -> Value {
    let keys = json!({"topics": topic.name, "insert.mode": "upsert", "pk.mode": "record_key", "pk.fields": "id"});
    with(&site.config(keys), more)
}

fn columns(site: &Site) -> Vec<String> {
    site.sql(
        "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute
         WHERE attrelid = 'results'::regclass AND attnum > 0 ORDER BY attnum",
    )
}

#[test]
fn each_record_is_inserted_with_all_its_fields_and_a_tombstone_is_skipped() {
    let first = r#"{"n": 1, "Full Name": "a'b", "ok": true, "in": {"x": 1}}"#;
    let (site, topic) = (Site::new(), topic_of(&[("k", first), ("k", ""), ("k", r#"{"late": 0.5, "n": 1}"#)]));
    assert_eq!(site.run(&site.config(json!({"topics": topic.name})), &[]).counters(), [2, 0, 1, 0, 0]);
    assert_eq!(columns(&site), ["n bigint", "Full Name text", "ok boolean", "in jsonb", "late double precision"]);
    assert_eq!(site.sql("TABLE results ORDER BY ok"), [r#"1|a'b|t|{"x": 1}|NULL"#, "1|NULL|NULL|NULL|0.5"]);
}

#[test]
fn select_chooses_the_columns_and_a_star_adds_the_rest() {
    let topic = topic_of(&[("k", r#"{"a": 1, "b": {"c": "x"}}"#)]);
    for (select, row) in [
        ("b.c, a * 2 AS twice, _key AS key", r#"{"c":"x","twice":2,"key":"k"}"#),
        ("a + 1 AS a, *", r#"{"a":2,"b":{"c": "x"}}"#),
    ] {
        let site = Site::new();
        site.run(&site.config(json!({"topics": topic.name, "select": select})), &[]).counters();
        assert_eq!(site.sql("SELECT to_json(results) FROM results"), [row]);
    }
}

#[test]
fn a_location_gives_an_indexed_point_and_a_grid_its_cell() {
    let site = Site::new();
    let keys = json!({"location.lon": "x", "location.lat": "y", "grid.type": "hexbin", "grid.radius": 1});
    let config = site.file_config(&site.write("in.csv", "id,x,y\n1,3.5,3.1\n2,,\n"), keys);
    assert_eq!(site.run(&config, &[]).counters(), [1, 0, 1, 0, 0]);
    // Rows are 1.5 apart, and columns 1.732.
    assert_eq!(site.sql("SELECT id, cell, ST_AsEWKT(geom) FROM results"), ["1|2,2|SRID=4326;POINT(3.5 3.1)"]);
    assert_eq!(site.sql("SELECT count(*) FROM pg_indexes WHERE tablename = 'results' AND indexdef ~ 'gist'"), ["1"]);
}

#[test]
fn each_pk_mode_makes_its_primary_key() {
    let topic = topic_of(&[(r#"{"a": 1, "b": 2}"#, r#"{"v": 7}"#), (r#"{"a": 1, "b": 3}"#, r#"{"v": 7}"#)]);
    for (mode, fields, key, rows) in [
        ("kafka", "", "__connect_topic, __connect_partition, __connect_offset", &["topic|0|0|7", "topic|0|1|7"][..]),
        ("record_key", "a,b", "a, b", &["1|2|7", "1|3|7"]),
        ("record_key", "a", "a", &["1|7"]),
        ("record_value", "v", "v", &["7"]),
    ] {
        let site = Site::new();
        let keys = json!({"key.converter": "JsonConverter", "pk.mode": mode, "pk.fields": fields});
        assert_eq!(site.run(&upserts(&site, &topic, keys), &[]).counters(), [2, 0, 0, 0, 0]);
        let found = site.sql(&format!("TABLE results ORDER BY {key}"));
        assert_eq!(Vec::from_iter(found.iter().map(|row| row.replace(&topic.name, "topic"))), rows);
        assert_eq!(
            site.sql(
                "SELECT pg_get_constraintdef(oid) FROM pg_constraint
                 WHERE conrelid = 'results'::regclass AND contype <> 'n'"
            ),
            [format!("PRIMARY KEY ({key})")]
        );
    }
}

#[test]
fn a_batch_has_the_effect_of_its_values_and_tombstones_in_order() {
    let [a, b, c] = [r#"{"v": "a"}"#, r#"{"v": "b"}"#, r#"{"v": "c"}"#];
    let messages = [("1", a), ("1", b), ("1", c), ("2", a), ("2", ""), ("2", b), ("3", a), ("3", ""), ("4", "")];
    let (site, topic) = (Site::new(), topic_of(&messages));
    let config = upserts(&site, &topic, json!({"delete.enabled": true}));
    assert_eq!(site.run(&config, &[]).counters(), [9, 0, 0, 0, 0]);
    assert_eq!(site.sql("TABLE results ORDER BY id"), ["1|c", "2|b"]);

    send(&topic, &[("1", ""), ("2", r#"{"w": 1}"#)]);
    site.run(&config, &[]).counters();
    assert_eq!(site.sql("TABLE results"), ["2|NULL|1"]);
}

#[test]
fn update_changes_only_the_rows_that_exist() {
    let (site, topic) =
        (Site::new(), topic_of(&[("1", r#"{"v": "a"}"#), ("1", r#"{"v": "b"}"#), ("3", r#"{"v": "c"}"#)]));
    site.sql(
        "CREATE TABLE results (id int PRIMARY KEY, v text, note text); INSERT INTO results VALUES (1, '', 'mine')",
    );
    site.run(&upserts(&site, &topic, json!({"insert.mode": "update"})), &[]).counters();
    assert_eq!(site.sql("TABLE results"), ["1|b|mine"]);
}

#[test]
fn inserting_a_key_again_is_a_bad_record() {
    let (site, topic) =
        (Site::new(), topic_of(&[("1", r#"{"v": "a"}"#), ("1", r#"{"v": "b"}"#), ("2", r#"{"v": "c"}"#)]));
    let config = upserts(&site, &topic, json!({"insert.mode": "insert", "errors.tolerance": "all"}));
    assert_eq!(site.run(&config, &[]).counters(), [2, 0, 0, 0, 1]);
    assert_eq!(site.sql("TABLE results ORDER BY id"), ["1|a", "2|c"]);
}

#[test]
fn with_every_column_in_the_key_repeats_change_nothing() {
    let (site, row) = (Site::new(), ("k", r#"{"a": 1, "b": "x"}"#));
    let topic = topic_of(&[row, row]);
    let config = upserts(&site, &topic, json!({"pk.mode": "record_value", "pk.fields": "a,b"}));
    site.run(&config, &[]).counters();
    let version = site.sql("SELECT xmin FROM results");
    send(&topic, &[row]);
    assert_eq!(site.run(&config, &[]).counters(), [3, 0, 0, 0, 0]);
    assert_eq!(site.sql("SELECT xmin, * FROM results"), [format!("{}|1|x", version[0])]);
}

#[test]
fn a_users_table_keeps_its_types_defaults_and_rows() {
    let record =
        r#"{"SeenAt": "2024-03-01T10:00:00+01:00", "price": 1.5, "tag": "00000000-0000-0000-0000-00000000000a"}"#;
    let (site, topic) = (Site::new(), topic_of(&[("k", record)]));
    site.sql(
        "CREATE TABLE results (id serial, SeenAt timestamptz, price numeric(6, 2), tag uuid, origin text DEFAULT 'kafka');
         INSERT INTO results (origin) VALUES ('mine')",
    );
    let before = columns(&site);
    let config = site.config(json!({"topics": topic.name, "auto.create": false, "auto.evolve": false}));
    site.run(&config, &[]).assert_fails(2, &["has rows", "auto.offset.reset=earliest"]);
    let config = with(&config, json!({"consumer.override.auto.offset.reset": "earliest"}));
    site.run(&config, &[]).counters();
    assert_eq!(
        site.sql("SET TimeZone = 'UTC'; TABLE results ORDER BY id"),
        ["1|NULL|NULL|NULL|mine", "2|2024-03-01 09:00:00+00|1.50|00000000-0000-0000-0000-00000000000a|kafka"]
    );

    send(&topic, &[("k", r#"{"extra": 1}"#)]);
    site.run(&config, &[]).assert_fails(2, &["ADD COLUMN \"extra\""]);
    assert_eq!(columns(&site), before);
}

#[test]
fn a_time_with_an_offset_is_in_utc_in_a_column_with_no_zone() {
    let record = r#"{"at": "2024-03-01T10:00:00+02:00", "times": ["2024-03-01T10:00:00-01:00", "2024-03-01 10:00"]}"#;
    let (site, topic) = (Site::new(), topic_of(&[("k", record)]));
    site.sql("CREATE TABLE results (at timestamp, times timestamp[])");
    site.run(&site.config(json!({"topics": topic.name})), &[]).counters();
    assert_eq!(site.sql("TABLE results"), [r#"2024-03-01 08:00:00|{"2024-03-01 11:00:00","2024-03-01 10:00:00"}"#]);
}

#[test]
fn a_date_that_the_server_would_read_in_its_own_order_is_bad() {
    let dates = ["2024-02-01", "1 Feb 2024", "01/02/2024", "1.2.24 10:00"].map(|it| json!({"day": it}));
    let (site, topic) = (Site::new(), Topic::new(1));
    topic.send_to(0, dates);
    site.sql("CREATE TABLE results (day date)");
    let config = site.config(json!({"topics": topic.name, "errors.tolerance": "all"}));
    assert_eq!(site.run(&config, &[]).counters(), [2, 0, 0, 0, 2]);
    assert_eq!(site.sql("TABLE results"), ["2024-02-01"; 2]);
    assert_eq!(site.sql("SELECT count(*) FROM hexline.dead_letters WHERE reason ~ 'day or the month first'"), ["2"]);
}

#[test]
fn a_json_array_fills_a_users_array_column() {
    let record = r#"{"n": [1, null, 0.12345678901234567890123], "grid": [[1, 2], [3, 4]], "none": [ ],
        "words": ["a\"[b]\\", "NULL", null, "", "\u00e9\n{,}"], "docs": [{"a": ["}"]}, "x", 1]}"#;
    let (site, topic) = (Site::new(), topic_of(&[("k", record), ("k", r#"{"grid": ["x"]}"#)]));
    site.sql("CREATE TABLE results (n numeric[], grid int[], \"none\" bool[], words text[], docs jsonb[])");
    let config = site.config(json!({"topics": topic.name, "errors.tolerance": "all"}));
    assert_eq!(site.run(&config, &[]).counters(), [1, 0, 0, 0, 1]);
    assert_eq!(site.sql(&format!("SELECT to_jsonb(results) = '{record}' FROM results")), ["t"]);
}

#[test]
fn names_of_70_bytes_are_refused_and_never_cut_short() {
    let (site, [one, two]) = (Site::new(), ["1", "2"].map(|end| "n".repeat(69) + end));
    let path = site.write("in.jsonl", format!("{}\n{}\n", json!({&one: 1, &two: 2}), json!({"short": 3})));
    for keys in [json!({"table.name.format": one}), json!({"select": format!("1 AS {one}, 2 AS {two}")})] {
        site.run(&site.file_config(&path, keys), &[]).assert_fails(2, &["63"]);
    }
    assert_eq!(site.run(&site.file_config(&path, json!({"errors.tolerance": "all"})), &[]).counters(), [1, 0, 0, 0, 1]);
    assert_eq!(columns(&site), ["short bigint"]);
    assert_eq!(site.sql("SELECT reason ~ '63.*select' FROM hexline.dead_letters"), ["t"]);
}

const STRICT_TABLE: &str = "CREATE TABLE results (id text PRIMARY KEY, note text, doc jsonb, label text,
    level smallint CONSTRAINT one_byte CHECK (level < 256)); CREATE INDEX by_name ON results (label)";

/// Records that `STRICT_TABLE` cannot take, each with the field at fault.
fn refused_records() -> [(&'static str, Value); 6] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |length| String::from_iter((0..length).map(|_| random.alphanumeric()));
    [
        ("note", json!({"id": "x", "note": "a\0b"})),
        ("doc", json!({"id": "x", "doc": {"a": "a\0b"}})),
        ("level", json!({"id": "x", "level": 300})),
        ("id", json!({"id": noise(4000)})),
        ("id", json!({"id": noise(20_000)})),
        ("label", json!({"id": "x", "label": noise(4000)})),
    ]
}

#[test]
fn a_refused_record_alone_is_bad_with_its_field_named() {
    let (topic, mut expected) = (Topic::new(2), Vec::new());
    for partition in 0..2 {
        let mut records = Vec::from_iter((0..300).map(|n| json!({"id": format!("{partition}-{n}"), "level": 1})));
        for (offset, (field, mut record)) in [0, 1, 40, 41, 170, 305].into_iter().zip(refused_records()) {
            record["id"] = format!("{}{partition}{offset}", record["id"].as_str().unwrap()).into();
            records.insert(offset, record);
            expected.push(format!("{partition}|{offset}|{field}"));
        }
        topic.send_to(partition, records);
    }
    for tasks in [1, 2] {
        let site = Site::new();
        site.sql(STRICT_TABLE);
        let keys = json!({"pk.mode": "record_value", "errors.tolerance": "all", "tasks.max": tasks});
        assert_eq!(site.run(&upserts(&site, &topic, keys), &[]).counters(), [600, 0, 0, 0, 12]);
        assert_eq!(site.sql("SELECT count(*), sum(level) FROM results"), ["600|600"]);
        let letters = r#"SELECT partition, "offset", coalesce(substring(reason, '(?:field|column) "(\w+)":'), reason)
                         FROM hexline.dead_letters ORDER BY 1, 2"#;
        assert_eq!(site.sql(letters), expected);
    }
}

#[test]
fn without_tolerance_a_refused_record_stops_the_task_with_all_before_it_written() {
    let site = Site::new();
    site.sql(STRICT_TABLE);
    for (case, (field, record)) in refused_records().into_iter().enumerate() {
        site.sql("TRUNCATE results");
        let mut lines = Vec::from_iter((0..9).map(|n| format!("{}\n", json!({"id": n.to_string()}))));
        lines.insert(5, format!("{record}\n"));
        let keys =
            json!({"name": case.to_string(), "insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "id"});
        let outcome = site.run(&site.file_config(&site.write("in.jsonl", lines.concat()), keys), &[]);
        outcome.assert_fails(1, &["line 6", &format!("{field:?}:"), "errors.tolerance=all"]);
        assert_eq!(site.sql("SELECT string_agg(id, '' ORDER BY id) FROM results"), ["01234"]);
    }
}

#[test]
fn with_two_tasks_and_no_tolerance_the_refused_record_is_the_one_named() {
    let (site, topic) = (Site::new(), Topic::new(2));
    site.sql(STRICT_TABLE);
    for partition in 0..2 {
        let level = |n| if (partition, n) == (1, 77) { 300 } else { partition };
        topic.send_to(partition, (0..200).map(|n| json!({"id": format!("{partition}-{n}"), "level": level(n)})));
    }
    let config = upserts(&site, &topic, json!({"pk.mode": "record_value", "tasks.max": 2}));
    site.run(&config, &[]).assert_fails(1, &["partition 1", "offset 77", "\"level\""]);
    assert_eq!(site.sql("SELECT count(*) FROM results WHERE level = 1"), ["77"]);
    assert_eq!(site.run(&with(&config, json!({"errors.tolerance": "all"})), &[]).counters(), [399, 0, 0, 0, 1]);
}

#[test]
fn a_good_value_stays_when_the_next_one_for_its_key_is_refused() {
    let (site, topic) = (Site::new(), topic_of(&[("1", r#"{"level": 7}"#), ("1", r#"{"level": 300}"#)]));
    site.sql(STRICT_TABLE);
    assert_eq!(site.run(&upserts(&site, &topic, json!({"errors.tolerance": "all"})), &[]).counters(), [1, 0, 0, 0, 1]);
    assert_eq!(site.sql("SELECT id, level FROM results"), ["1|7"]);
    assert_eq!(site.sql("SELECT convert_from(value, 'utf8') FROM hexline.dead_letters"), [r#"{"level": 300}"#]);
}

#[test]
fn a_column_widens_so_that_nothing_is_rounded() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let numbers = ["1", "1099511627776", "1.5", "9007199254740993"];
    for (number, kind) in numbers.into_iter().zip(["bigint", "bigint", "double precision", "numeric"]) {
        topic.send_to(0, [format!(r#"{{"n": {number}}}"#)]);
        site.run(&site.config(json!({"topics": topic.name})), &[]).counters();
        assert_eq!(columns(&site), [format!("n {kind}")]);
    }
    let in_one_batch = Site::new();
    in_one_batch.run(&in_one_batch.config(json!({"topics": topic.name})), &[]).counters();
    for site in [site, in_one_batch] {
        assert_eq!(site.sql("TABLE results ORDER BY n"), ["1", "1.5", "1099511627776", "9007199254740993"]);
    }
}

#[test]
fn avro_bytes_read_as_json_are_recognised() {
    let (site, topic) = (Site::new(), topic_of(&[("k", "\0\0\0\0\x07\x06abc")]));
    site.run(&site.config(json!({"topics": topic.name})), &[]).assert_fails(1, &["offset 0", "Avro", "schema id 7"]);
}
