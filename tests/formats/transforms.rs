//! Each chain in `chains.json` on each record, in hexline and in Apache Kafka's and Debezium's own classes.
//!
//! One connector has all the chains, each behind a predicate on a header. A chain that `needs` a schema is not tried
//! on plain JSON, and one that needs events gets Debezium's.

use std::process::Command;

use serde_json::{Map, Value, json};

use super::kafka::Letter;
use super::{ask, prepare};
use crate::harness::{Site, Topic, with};

const KAFKA: &str = "org.apache.kafka.connect.transforms";

struct Trial {
    has_schemas: bool,
    input: Topic,
    output: Topic,
    chains: Vec<Vec<Value>>,
    letters: Vec<Letter>,
}

#[test]
fn each_transform_gives_what_kafkas_own_gives() {
    let trials = [true, false].map(Trial::new);
    let questions: Value = trials.iter().map(Trial::question).collect();
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-cp", &prepare("java-classpath", "oracle"), "hexline.formats.Oracle"]);
    let answers = ask(&mut java, &Site::new(), &questions);

    let mut differences = Vec::new();
    for (trial, answers) in trials.iter().zip(answers.as_array().unwrap()) {
        let (answers, results) = (answers.as_array().unwrap(), trial.run());
        assert_eq!(answers.len(), results.len());
        assert!(answers.iter().filter(|answer| answer.is_object()).count() > answers.len() * 2 / 3);
        for ((letter, answer), result) in trial.letters.iter().zip(answers).zip(results) {
            let chain = &trial.chains[letter.headers[0].0[1..].parse::<usize>().unwrap()];
            let place = format!("{} on record {}", json!(chain), letter.header("record"));
            compare(
                &comparable(answer, trial.has_schemas),
                &comparable(&result, trial.has_schemas),
                &place,
                &mut differences,
            );
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_config_with_faults_in_its_transforms_has_them_all_named() {
    let site = Site::new();
    let config = site.config(json!({
        "topics": "any", "transforms": "a,b,c,d,e",
        "transforms.a.type": "com.example.Missing", "transforms.a.field": "x",
        "transforms.b.type": "Cast$Value", "transforms.b.spec": "id:integer", "transforms.b.predicate": "p",
        "transforms.c.type": "RegexRouter", "transforms.c.regex": "(.*)", "transforms.c.replacement": "$2",
        "transforms.d.type": "TimestampRouter", "transforms.d.timestamp.format": "yyyy-MM-ddTHH",
        "transforms.e.type": "Flatten$Value", "transforms.e.delimeter": "_",
    }));
    site.run(&config, &[]).assert_fails(
        2,
        &[
            "transforms.a.type: \"com.example.Missing\" is not installed. These are: Cast$Key,",
            "transforms.b.spec: \"integer\" is not a type",
            "transforms.b.predicate: \"p\" is not listed",
            "transforms.c.replacement: $2 names no group",
            "transforms.d.timestamp.format: T is not one of the pattern letters",
            "The nearest is transforms.e.delimiter",
        ],
    );
}

#[test]
fn transforms_come_before_the_stages_also_on_a_csv_file() {
    let site = Site::new();
    let file = site.write(
        "sales.csv",
        "Sold,Zip,Amount\n31.12.2024,03074,2\n31.12.2024,03074,3\n30.02.2025,1,1\n1.1.2025,1,300\n",
    );
    let config = site.file_config(
        &file,
        json!({
            "transforms": "rename,date,cast", "errors.tolerance": "all",
            "transforms.rename.type": "ReplaceField$Value", "transforms.rename.renames": "Sold:day,Amount:n",
            "transforms.date.type": "TimestampConverter$Value", "transforms.date.field": "day",
            "transforms.date.target.type": "Date", "transforms.date.format": "dd.MM.yyyy",
            "transforms.cast.type": "Cast$Value", "transforms.cast.spec": "n:int8",
            "group.by": "day, zip", "aggregates": "sum(n) AS n",
        }),
    );
    assert_eq!(site.run(&config, &[]).counters(), [2, 0, 0, 0, 2]);
    assert_eq!(site.sql("SELECT *, pg_typeof(day) FROM results"), ["2024-12-31|03074|5|date"]);
    assert_eq!(
        site.sql("SELECT reason FROM hexline.dead_letters ORDER BY id"),
        [
            "transform date: field \"day\": \"30.02.2025\" is not a time of the format dd.MM.yyyy.",
            "transform cast: field \"n\": 300 does not fit int8.",
        ]
    );
}

#[test]
fn a_sources_transforms_see_and_change_the_topic_that_it_writes() {
    let (site, routed) = (Site::new(), Topic::unmade());
    let config = json!({
        "name": site.name, "connector.class": "FileSource", "path": site.write("in.jsonl", "{\"n\":1}\n"),
        "topic": format!("{}.raw", routed.name), "transforms": "route",
        "transforms.route.type": "RegexRouter", "transforms.route.regex": "(.*)\\.raw", "transforms.route.replacement": "$1",
    });
    let misrouted = with(&config, json!({"transforms.route.replacement": "no topic"}));
    site.run(&misrouted, &[]).assert_fails(1, &["line 1", "its route: \"no topic\" cannot name a topic"]);
    assert_eq!(site.run(&config, &[]).counters(), [1, 0, 0, 0, 0]);
    assert_eq!(routed.letters()[0].value.as_deref(), Some(r#"{"n":1}"#));
}

impl Trial {
    fn new(has_schemas: bool) -> Self {
        let mut chains: Vec<Vec<Value>> = serde_json::from_str(include_str!("chains.json")).unwrap();
        chains.retain(|chain| has_schemas || chain[0]["needs"].is_null());
        let wrap =
            |schema: &Value, payload| if has_schemas { json!({"schema": schema, "payload": payload}) } else { payload };
        let key_schema = structure("shop.Key", json!({"id": {"type": "int32"}}));
        let mut letters = Vec::new();
        for (at, chain) in chains.iter().enumerate() {
            let (schema, values) = if chain[0]["needs"] == "events" { events() } else { orders() };
            for (number, value) in values.into_iter().enumerate() {
                let header = |name: &str, value: &str| (name.to_owned(), Some(value.to_owned()));
                letters.push(Letter {
                    key: Some(wrap(&key_schema, json!({"id": 1500 + number})).to_string()),
                    value: (!value.is_null()).then(|| wrap(&schema, value).to_string()),
                    timestamp: 1_700_000_000_123,
                    headers: vec![
                        header(&format!("c{at}"), "x"),
                        header("offset", &letters.len().to_string()),
                        header("record", &format!("{number} with schemas {has_schemas}")),
                        header("trace", "first"),
                    ],
                });
            }
        }
        Self { has_schemas, input: Topic::new(1), output: Topic::new(1), chains, letters }
    }

    fn config(&self) -> Value {
        let (mut config, mut aliases) = (Map::new(), [Vec::new(), Vec::new()]);
        let mut add = |is_predicate: bool, alias: String, keys: Value| {
            for (key, value) in keys.as_object().unwrap().iter().filter(|(key, _)| *key != "needs") {
                let value = match (key.as_str(), value.as_str().unwrap()) {
                    ("type", class @ "ExtractNewRecordState") => format!("io.debezium.transforms.{class}"),
                    ("type", class) => format!("{KAFKA}.{class}"),
                    (_, value) => value.to_owned(),
                };
                config.insert(
                    format!("{}.{alias}.{key}", if is_predicate { "predicates" } else { "transforms" }),
                    value.into(),
                );
            }
            aliases[usize::from(is_predicate)].push(alias);
        };
        for (at, chain) in self.chains.iter().enumerate() {
            add(true, format!("c{at}"), json!({"type": "predicates.HasHeaderKey", "name": format!("c{at}")}));
            for (step, keys) in chain.iter().enumerate() {
                add(false, format!("c{at}s{step}"), with(keys, json!({"predicate": format!("c{at}")})));
            }
        }
        add(true, "empty".into(), json!({"type": "predicates.RecordIsTombstone"}));
        add(true, "home".into(), json!({"type": "predicates.TopicNameMatches", "pattern": "test-[0-9a-f]+"}));
        for (predicate, negate) in [("empty", "false"), ("home", "true")] {
            let mark = json!({"type": "InsertHeader", "header": predicate, "value.literal": negate});
            add(false, predicate.into(), with(&mark, json!({"predicate": predicate, "negate": negate})));
        }
        add(false, "out".into(), json!({"type": "RegexRouter", "regex": ".+", "replacement": self.output.name}));
        config.insert("transforms".into(), aliases[0].join(",").into());
        config.insert("predicates".into(), aliases[1].join(",").into());
        for side in ["key", "value", "output.key", "output.value"] {
            config.insert(format!("{side}.converter"), "org.apache.kafka.connect.json.JsonConverter".into());
            config.insert(format!("{side}.converter.schemas.enable"), self.has_schemas.into());
            config.insert(format!("{side}.converter.replace.null.with.default"), false.into());
        }
        config.into()
    }

    fn question(&self) -> Value {
        let records = self.letters.iter().enumerate().map(|(offset, letter)| {
            let mut record = json!(letter);
            record["offset"] = offset.into();
            record
        });
        json!({"config": self.config(), "topic": self.input.name, "records": records.collect::<Value>()})
    }

    /// In the oracle's words.
    fn run(&self) -> Vec<Value> {
        let site = Site::new();
        self.input.send_letters(&self.letters);
        let ends = json!({"name": site.name, "connector.class": "KafkaSink", "topics": self.input.name,
            "topic": Topic::unmade().name, "errors.tolerance": "all"});
        site.run(&with(&self.config(), ends), &[]).counters();
        let mut results = vec![json!("dropped"); self.letters.len()];
        for offset in site.sql("SELECT \"offset\" FROM hexline.dead_letters") {
            results[offset.parse::<usize>().unwrap()] = "bad".into();
        }
        for letter in self.output.letters() {
            results[letter.header("offset").parse::<usize>().unwrap()] = json!(letter);
        }
        results
    }
}

/// With its key and value parsed. A NULL is a tombstone in hexline, whatever its schema.
fn comparable(result: &Value, has_schemas: bool) -> Value {
    let Ok(letter) = serde_json::from_value::<Letter>(result.clone()) else { return result.clone() };
    let [key, value] = [letter.key, letter.value].map(|text| {
        let json: Value = text.map(|text| serde_json::from_str(&text).unwrap()).unwrap_or_default();
        if has_schemas && json["payload"].is_null() { Value::Null } else { json }
    });
    json!({"key": key, "value": value, "timestamp": letter.timestamp, "headers": letter.headers})
}

fn compare(expected: &Value, actual: &Value, place: &str, differences: &mut Vec<String>) {
    match (expected, actual) {
        (Value::Object(ours), Value::Object(theirs))
            if ours.len() == theirs.len() && ours.keys().all(|it| theirs.contains_key(it)) =>
        {
            // Where Connect writes no schema, hexline infers one.
            for (name, expected) in ours.iter().filter(|(name, value)| *name != "schema" || !value.is_null()) {
                compare(expected, &theirs[name], &format!("{place} {name}"), differences);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).for_each(|(expected, actual)| compare(expected, actual, place, differences));
        }
        _ if expected == actual || (expected.is_f64() && expected.as_f64() == actual.as_f64()) => {}
        _ => differences.push(format!(
            "{place}: Connect has {:.150}, hexline {:.150}",
            expected.to_string(),
            actual.to_string()
        )),
    }
}

pub fn structure(name: &str, fields: Value) -> Value {
    let fields = fields.as_object().unwrap().iter().map(|(name, schema)| with(schema, json!({"field": name})));
    json!({"type": "struct", "name": name, "fields": fields.collect::<Value>()})
}

pub fn optional(schema: Value) -> Value {
    with(&schema, json!({"optional": true}))
}

/// Synthetic.
fn orders() -> (Value, Vec<Value>) {
    let logical = |kind, name| json!({"type": kind, "name": format!("org.apache.kafka.connect.data.{name}"), "version": 1, "optional": true});
    let geo = structure("shop.Geo", json!({"lat": {"type": "double"}}));
    let schema = structure(
        "shop.Order",
        json!({
            "id": {"type": "int32"}, "name": {"type": "string", "optional": true, "doc": "Who."}, "ratio": {"type": "float"},
            "big": {"type": "double"}, "code": {"type": "string"}, "flag": {"type": "boolean"},
            "level": {"type": "int16", "optional": true, "default": 4}, "raw": {"type": "bytes", "optional": true},
            "at": logical("int64", "Timestamp"), "day": logical("int32", "Date"), "clock": logical("int32", "Time"),
            "price": with(&logical("bytes", "Decimal"), json!({"parameters": {"scale": "2"}})),
            "micros": {"type": "int64", "name": "io.debezium.time.MicroTimestamp"}, "when": {"type": "string"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "place": optional(structure("shop.Place", json!({"city": {"type": "string"}, "geo": geo}))),
        }),
    );
    let values = vec![
        json!({"id": 7, "name": "03 Mar 2024 12:05 AM -0130", "ratio": 1.1, "big": 1e21, "code": "12", "flag": true, "level": 2,
            "raw": "AP8=", "at": 1_735_473_600_007_i64, "day": 19_000, "clock": 3_661_001, "price": "+x4=",
            "micros": 1_700_000_000_123_456_i64, "when": "2024-02-29T23:30:00.250+05:30", "tags": ["a", "é"],
            "place": {"city": "Oslo", "geo": {"lat": 59.9}}}),
        json!({"id": 0, "name": null, "ratio": -2.5, "big": 0.0001, "code": "-3", "flag": false, "level": null, "raw": null,
            "at": 1_609_459_200_000_i64, "day": null, "clock": null, "price": null, "micros": -1_500_500,
            "when": "1969-12-31T23:59:59.999Z", "tags": [], "place": null}),
        Value::Null,
    ];
    (with(&schema, json!({"version": 3})), values)
}

/// Synthetic: an insert, an update, a delete, its tombstone and a truncate.
pub fn events() -> (Value, Vec<Value>) {
    let row = optional(structure(
        "db.shop.towns.Value",
        json!({
            "id": {"type": "int32"}, "city": {"type": "string", "optional": true},
            "rank": {"type": "int32", "optional": true, "default": 1},
        }),
    ));
    let schema = structure(
        "db.shop.towns.Envelope",
        json!({
            "before": row, "after": row, "op": {"type": "string"}, "ts_ms": {"type": "int64", "optional": true},
            "source": structure("io.debezium.connector.postgresql.Source", json!({"table": {"type": "string"}, "ts_ms": {"type": "int64"}})),
            "transaction": optional(structure("event.block", json!({"id": {"type": "string"}}))),
        }),
    );
    let event = |op, before: &Value, after: &Value, transaction: Value| json!({"before": before, "after": after, "op": op, "ts_ms": 2, "source": {"table": "towns", "ts_ms": 1}, "transaction": transaction});
    let (old, new, none) =
        (json!({"id": 1, "city": null, "rank": null}), json!({"id": 1, "city": "Bergen", "rank": 5}), Value::Null);
    let values = vec![
        event("c", &none, &old, Value::Null),
        event("u", &old, &new, json!({"id": "t1"})),
        event("d", &new, &none, Value::Null),
        Value::Null,
        event("t", &none, &none, Value::Null),
    ];
    (schema, values)
}
