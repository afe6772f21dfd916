//! Avro, Protobuf and JSON Schema, to and from Confluent's Python client.

use std::process::Command;
use std::sync::OnceLock;

use hexline_synthetic::Record;
use serde_json::{Value, json};

use super::registry_server::RegistryServer;
use super::{ask, prepare};
use crate::harness::{Site, Topic, with};

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/peer");
const AVRO_ROW: &str = "-7|Zoë|1.1|PAID|10000000000000000000000000000000000000000.25|-0.005|2024-02-29 12:00:00.123456+00|\
    1970-01-01 00:00:01.5+00|2024-02-29|01:02:03.004|\\x00ff|{a,\"b c\"}|{\"x\": 1}|{\"city\": \"Oslo\"}|5|{\"next\": {\"next\": null}}";
const PROTOBUF_COLUMNS: &str =
    "id, name, ratio, state, price, at, day, raw, tags, counts, place, word, serial, rank, extra, parent -> 'id'";
const PROTOBUF_ROW: &str = "-7|Zoë|1.1|PAID|-12.50|2024-02-29 12:00:00.123456+00|2024-02-29|\\x00ff|{a,\"b c\"}|{\"x\": 1}|\
    {\"city\": \"Oslo\"}|NULL|18446744073709551615|0|{\"k\": [1, null, \"v\"]}|1";

fn ask_peer(registry: &RegistryServer, request: Value) -> Value {
    let site = Site::new();
    let mut python = Command::new(format!("{}/python", prepare("python-env", "peer")));
    python.args(["-B", &format!("{PEER}/peer.py")]).current_dir(site.path(""));
    ask(&mut python, &site, &with(&request, json!({"url": registry.url, "user": RegistryServer::USER_INFO})))
}

/// A registry of the test's own with the peer's schemas, and the peer's messages in that format.
fn written_by_peer(format: &str) -> (RegistryServer, Vec<Vec<u8>>) {
    static WRITTEN: OnceLock<(Vec<Value>, Value)> = OnceLock::new();
    let (schemas, messages) = WRITTEN.get_or_init(|| {
        let registry = RegistryServer::start();
        let messages = ask_peer(&registry, json!({}));
        (registry.state.lock().schemas.clone(), messages)
    });
    let registry = RegistryServer::start();
    registry.state.lock().schemas.clone_from(schemas);
    let bytes =
        |hex: &str| (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    (registry, messages[format].as_array().unwrap().iter().map(|hex| bytes(hex.as_str().unwrap())).collect())
}

fn topic_of(messages: &[impl AsRef<[u8]>]) -> Topic {
    let topic = Topic::new(1);
    topic.send(messages.iter().map(|it| Record { value: Some(it.as_ref()), ..Record::default() }));
    topic
}

fn converter(key: &str, format: &str, registry: &RegistryServer) -> Value {
    json!({
        key: format!("io.confluent.connect.{}.{format}Converter", format.to_lowercase()),
        format!("{key}.schema.registry.url"): registry.url,
        format!("{key}.basic.auth.credentials.source"): "USER_INFO",
        format!("{key}.basic.auth.user.info"): RegistryServer::USER_INFO,
    })
}

fn reading(site: &Site, topic: &Topic, format: &str, registry: &RegistryServer) -> Value {
    site.sql("SET TimeZone = UTC");
    with(&site.config(json!({"topics": topic.name})), converter("value.converter", format, registry))
}

fn writing(site: &Site, lines: &[Value], topic: &Topic, more: Value) -> Value {
    let file = site.write("input.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    with(&json!({"name": site.name, "connector.class": "FileSource", "path": file, "topic": topic.name}), more)
}

fn hex_values(topic: &Topic) -> Value {
    let hex = |bytes: Vec<u8>| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    topic.messages().into_iter().map(|(_, value)| hex(value.unwrap())).collect()
}

#[test]
fn avro_arrives_with_its_types_and_a_new_version_adds_a_column() {
    let (site, (registry, messages)) = (Site::new(), written_by_peer("Avro"));
    let topic = topic_of(&messages[..2]);
    let config = reading(&site, &topic, "Avro", &registry);
    site.run(&config, &[]).counters();
    assert_eq!(site.sql("SELECT * FROM results WHERE id = -7"), [AVRO_ROW]);
    assert_eq!(
        site.sql("SELECT pg_typeof(price), pg_typeof(seen), pg_typeof(day), pg_typeof(tags), pg_typeof(either) FROM results LIMIT 1"),
        ["numeric|timestamp with time zone|date|text[]|jsonb"]
    );
    topic.send([Record { value: Some(&messages[2]), ..Record::default() }]);
    site.run(&config, &[]).counters();
    assert_eq!(
        site.sql("SELECT id, name, tags, place, either, added FROM results WHERE id > 0 ORDER BY id"),
        ["2|NULL|{}|NULL|\"five\"|NULL", "1099511627776|NULL|{}|NULL|\"five\"|new"]
    );
}

#[test]
fn protobuf_arrives_with_its_imports_and_well_known_types() {
    let (site, (registry, messages)) = (Site::new(), written_by_peer("Protobuf"));
    site.run(&reading(&site, &topic_of(&messages), "Protobuf", &registry), &[]).counters();
    assert_eq!(
        site.sql(&format!("SELECT {PROTOBUF_COLUMNS} FROM results ORDER BY id")),
        [PROTOBUF_ROW, "0|NULL|0|NEW|NULL|NULL|NULL|\\x|{}|{}|NULL|five|NULL|NULL|NULL|NULL"]
    );
}

#[test]
fn json_schema_gives_the_types_and_loses_no_member() {
    let (site, (registry, messages)) = (Site::new(), written_by_peer("JsonSchema"));
    site.run(&reading(&site, &topic_of(&messages), "JsonSchema", &registry), &[]).counters();
    assert_eq!(
        site.sql("SELECT * FROM results ORDER BY id"),
        ["-7|2|2024-02-29 12:00:00.123456+00|{a,\"b c\"}|5|NULL", "2|0.5|NULL|NULL|NULL|kept"]
    );
}

#[test]
fn a_schema_file_reads_messages_that_have_no_id() {
    for (format, file, header, columns, row) in
        [("Avro", "order.avsc", 5, "*", AVRO_ROW), ("Protobuf", "order.proto", 8, PROTOBUF_COLUMNS, PROTOBUF_ROW)]
    {
        let (site, (_, messages)) = (Site::new(), written_by_peer(format));
        let topic = topic_of(&[&messages[0][header..], &messages[0]]);
        let config = site.config(json!({"topics": topic.name, "value.converter": format!("{format}Converter"),
            "value.converter.schema.file": format!("{PEER}/{file}"), "value.converter.schema.message": "Order"}));
        site.run(&config, &[]).assert_fails(1, &["offset 1", "give schema.registry.url"]);
        assert_eq!(site.sql(&format!("SET TimeZone = UTC; SELECT {columns} FROM results")), [row]);
    }
}

#[test]
fn expressions_reach_into_avro_and_a_registry_that_is_away_makes_no_record_bad() {
    let (site, (registry, messages)) = (Site::new(), written_by_peer("Avro"));
    registry.state.lock().outages = 2;
    let topic = topic_of(&messages);
    let more = json!({"errors.tolerance": "all", "time.field": "at", "window.type": "tumbling", "window.size": "1d",
        "group.by": "place.city", "aggregates": "sum(tax) AS tax, max(tags[1]) AS tag, count(chain.next) AS links"});
    assert_eq!(site.run(&with(&reading(&site, &topic, "Avro", &registry), more), &[]).counters(), [3, 0, 0, 0, 0]);
    assert_eq!(
        site.sql("SELECT window_start::date, city, tax, tag, links FROM results ORDER BY city"),
        ["2024-02-29|Oslo|-0.005|b c|1", "2024-02-29|NULL|-0.010|NULL|2"]
    );
}

#[test]
fn the_wrong_converter_names_the_one_that_fits_and_damage_is_a_bad_record() {
    let (site, (registry, avro)) = (Site::new(), written_by_peer("Avro"));
    let (protobuf, unknown, long) =
        (written_by_peer("Protobuf").1.remove(0), b"\0\0\0\x01\0".to_vec(), [&avro[0][..], b"x"].concat());
    let nulls = registry.add("nulls", json!({"schema": r#"{"type": "array", "items": "null"}"#}));
    let endless = [&[0][..], &nulls.to_be_bytes(), &[0xfe; 8], &[1]].concat();
    let mut messages = vec![br#"{"id":1}"#.to_vec(), protobuf, unknown, long, endless];
    messages.extend((1..avro[0].len()).map(|length| avro[0][..length].to_vec()));
    let topic = topic_of(&messages);
    let config = reading(&site, &topic, "Avro", &registry);

    let refused = site.run(
        &with(&config, json!({"value.converter.basic.auth.user.info": "app:wrong-word", "errors.tolerance": "all"})),
        &[],
    );
    refused.assert_fails(2, &["401", "Check basic.auth.user.info"]);
    assert!(!refused.stderr.contains("wrong-word"));
    site.run(&with(&config, json!({"errors.tolerance": "all"})), &[]);
    let reasons = site.sql("SELECT reason FROM hexline.dead_letters ORDER BY \"offset\"");
    assert_eq!(reasons.len(), messages.len());
    let causes =
        ["use JsonConverter", "Use ProtobufConverter", "has no schema 256", "1 bytes are left over", "ends too soon"];
    reasons.iter().zip(causes).for_each(|(reason, cause)| assert!(reason.contains(cause), "{reason}"));

    let site = Site::new();
    site.run(&site.config(json!({"topics": topic_of(&avro).name})), &[]).assert_fails(1, &["use AvroConverter"]);
}

#[test]
fn confluents_client_reads_what_hexline_writes() {
    let (registry, from_peer) = written_by_peer("Avro");
    let lines = [
        json!({"id": 1, "note": null, "tags": ["a"], "place": {"lat": 1.5}}),
        json!({"id": 2, "note": "é", "tags": [], "place": {"lat": 2}}),
        json!({"id": 3}),
    ];
    let select = "id, note, tags, place, (id * 1.25)::numeric(9, 2) AS price, to_timestamp(id) AS at";
    let mut written = json!({});
    for format in ["Avro", "Protobuf", "JsonSchema"] {
        let (site, topic) = (Site::new(), Topic::new(1));
        let config = writing(&site, &lines, &topic, converter("output.value.converter", format, &registry));
        assert_eq!(site.run(&with(&config, json!({"select": select})), &[]).counters(), [3, 0, 0, 0, 0]);
        assert_eq!(registry.versions(&format!("{}-value", topic.name)), 2, "only the first note is a change");
        written[format] = hex_values(&topic);
        site.append("input.jsonl", "{\"id\": 4, \"tags\": []}\n");
        assert_eq!(site.run(&with(&config, json!({"select": select})), &[]).counters()[4], 0);
        assert_eq!(
            topic.messages()[3].1.as_ref().unwrap()[..5],
            topic.messages()[2].1.as_ref().unwrap()[..5],
            "a restart keeps the schema"
        );
    }
    let (site, input, copy) = (Site::new(), topic_of(&from_peer[..1]), Topic::new(1));
    let ends = json!({"name": site.name, "connector.class": "KafkaSink", "topics": input.name, "topic": copy.name});
    let config = with(
        &with(&ends, converter("value.converter", "Avro", &registry)),
        converter("output.value.converter", "Avro", &registry),
    );
    site.run(&config, &[]).counters();
    (written["Avro original"], written["Avro copy"]) = (hex_values(&input), hex_values(&copy));

    let read = ask_peer(&registry, json!({"read": written}));
    let second = |more| with(&json!({"id": 2, "note": "é", "tags": [], "place": {"lat": 2.0}}), more);
    assert_eq!(read["Avro"][1], second(json!({"price": "2.50", "at": "1970-01-01 00:00:02+00:00"})));
    assert_eq!(read["JsonSchema"][1], second(json!({"price": 2.5, "at": 2000, "place": {"lat": 2}})));
    let price = json!({"value": "APo=", "scale": 2});
    assert_eq!(
        read["Protobuf"][1],
        second(json!({"id": "2", "tags": null, "price": price, "at": "1970-01-01T00:00:02Z"}))
    );
    for format in ["Avro", "Protobuf", "JsonSchema"] {
        assert_eq!((&read[format][0]["tags"], &read[format][2]["place"]), (&json!(["a"]), &Value::Null));
    }
    // Unions and recursive types travel as JSON text.
    let as_text = json!({"either": "5", "chain": {"next": "{\"next\":null}"}});
    assert_eq!(read["Avro copy"][0], with(&read["Avro original"][0], as_text));
}

#[test]
fn a_given_schema_decides_the_bytes_and_refuses_what_it_has_no_place_for() {
    let (site, topic, registry) = (Site::new(), Topic::new(1), RegistryServer::start());
    let schema = json!({"type": "record", "name": "R", "fields": [
        {"name": "n", "type": "int"}, {"name": "unit", "type": {"type": "enum", "name": "U", "symbols": ["m", "s"]}, "default": "s"}]});
    registry.add(&format!("{}-value", topic.name), json!({"schema": schema.to_string()}));
    let lines =
        [json!({"unit": "m", "n": -2}), json!({"n": 64}), json!({"n": 1, "more": 1}), json!({"n": 3_000_000_000_i64})];
    let config = writing(&site, &lines, &topic, converter("output.value.converter", "Avro", &registry));
    let more = json!({"output.value.converter.use.latest.version": true, "errors.tolerance": "all"});
    assert_eq!(site.run(&with(&config, more), &[]).counters(), [2, 0, 0, 0, 2]);
    assert_eq!(hex_values(&topic), json!(["00000000010300", "0000000001800102"]));
    assert_eq!(
        site.sql("SELECT reason FROM hexline.dead_letters ORDER BY id"),
        [
            "the schema has no field \"more\". Add it there, or leave it out.",
            "field \"n\": 3000000000 does not fit the schema's type, int32.",
        ]
    );
}

#[test]
fn an_aggregates_results_come_back_through_avro_keys_and_values() {
    let (site, topic, registry) = (Site::new(), Topic::new(1), RegistryServer::start());
    let lines = [json!({"city": "Oslo", "n": 1}), json!({"city": "Oslo", "n": 2}), json!({"city": "Rome", "n": 5})];
    let both = |prefix: &str| {
        with(
            &converter(&format!("{prefix}key.converter"), "Avro", &registry),
            converter(&format!("{prefix}value.converter"), "Avro", &registry),
        )
    };
    let config = writing(&site, &lines, &topic, both("output."));
    let check = site.hexline().arg("check").arg(site.write("check.json", config.to_string())).output().unwrap();
    assert!(check.status.success() && registry.state.lock().schemas.is_empty(), "{check:?}");
    site.run(&with(&config, json!({"group.by": "city", "aggregates": "sum(n) AS n"})), &[]).counters();
    assert_eq!(registry.versions(&format!("{}-key", topic.name)), 1);

    let site = Site::new();
    let config = site
        .config(json!({"topics": topic.name, "insert.mode": "upsert", "pk.mode": "record_key", "pk.fields": "city"}));
    site.run(&with(&config, both("")), &[]).counters();
    assert_eq!(site.sql("SELECT city, n FROM results ORDER BY city"), ["Oslo|3", "Rome|5"]);
}

#[test]
fn an_incompatible_change_is_a_clear_error() {
    let registry = RegistryServer::start();
    registry.state.lock().is_frozen = true;
    for (second, code, words) in [
        (json!({"n": "one"}), 1, ["line 2: field \"n\"", "is string, and was int64"]),
        (json!({"n": 1, "more": 1}), 2, ["-value: the schema registry", "not compatible"]),
    ] {
        let (site, topic) = (Site::new(), Topic::new(1));
        let config =
            writing(&site, &[json!({"n": 1}), second], &topic, converter("output.value.converter", "Avro", &registry));
        site.run(&config, &[]).assert_fails(code, &words);
    }
}

#[test]
fn a_run_of_records_with_an_unknown_id_does_not_ask_for_each() {
    let (site, topic, registry) = (Site::new(), topic_of(&[[0, 0, 0, 0, 9, 2]; 500]), RegistryServer::start());
    let config = with(&reading(&site, &topic, "Avro", &registry), json!({"errors.tolerance": "all"}));
    site.run(&config, &[]);
    assert_eq!(site.sql("SELECT bad FROM hexline.counters"), ["500"]);
    assert!(registry.state.lock().requests < 100);
}

#[test]
fn the_workers_login_is_not_lent_to_another_registry() {
    let (own, messages) = written_by_peer("Avro");
    let (other, site, topic) = (written_by_peer("Avro").0, Site::new(), topic_of(&messages[..1]));
    let file = site.write("registry.json", converter("value.converter", "Avro", &own).to_string());
    let worker = site.serve_with(|command| _ = command.arg(file));
    let job = |name: &str, registry: &RegistryServer| {
        let name = format!("{}_{name}", site.name);
        let keys = json!({"name": name, "table.name.format": name, "topics": topic.name, "value.converter.schema.registry.url": registry.url});
        worker.create(&site.config(keys));
        name
    };
    worker.wait_until_read(&job("own", &own), 1);
    let status =
        worker.wait_for(&job("other", &other), "the login is refused", |it| it["tasks"][0]["state"] == "FAILED");
    assert!(status.to_string().contains("basic.auth.user.info"), "{status}");
}
