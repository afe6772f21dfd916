use hexline_api::{Config, Fault, MASK};
use serde_json::{Value, json};

use super::{Plan, Planner, Plugins, config_from_bytes, config_from_json};

fn config(document: Value) -> Config {
    config_from_json(&document).unwrap()
}

/// A sink of the topic `t`, with `more` keys. A null takes a key away.
fn plan(more: Value) -> Result<Plan, Vec<Fault>> {
    let mut document = json!({"name": "n", "connector.class": "PostgresSink", "topics": "t"});
    document.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let worker = config(json!({"bootstrap.servers": "broker:9092"}));
    Planner { plugins: Plugins::default(), worker }.plan(&config(document), true)
}

fn faults(more: Value) -> Vec<Fault> {
    plan(more).err().unwrap_or_default()
}

fn keys_of(faults: Vec<Fault>) -> Vec<String> {
    let mut keys = Vec::from_iter(faults.into_iter().map(|fault| fault.key));
    keys.sort();
    keys
}

#[test]
fn every_fault_is_found_at_once() {
    let faults = faults(json!({
        "connector.class": "Nope", "tasks.max": 0, "filter": "a >", "time.zone": "Mars/Olympus",
        "window.type": "tumbling", "window.size": "soon", "aggregates": "sum(", "errors.tolerance": "some",
    }));
    let expected =
        ["aggregates", "connector.class", "errors.tolerance", "filter", "tasks.max", "time.zone", "window.size"];
    assert_eq!(keys_of(faults), expected);
}

#[test]
fn a_fault_names_its_key_and_its_cause() {
    for (more, key, words) in [
        (json!({"connector.class": null}), "connector.class", "FileSource: "),
        (json!({"value.converter": "Avro"}), "value.converter", "JsonConverter"),
        (json!({"name": "a\nb"}), "name", "URL"),
        (json!({"location.lon": "x"}), "location.lat", "a location needs"),
        (json!({"grid.type": "hexbin", "grid.radius": 500}), "grid.radius", "metres"),
        (json!({"grid.type": "hexbin", "grid.radius": "1/0"}), "grid.radius", "not a number of degrees"),
        (json!({"filter": "_cell = '1,1'"}), "filter", "needs a grid"),
        (json!({"filter": "count(*) > 1"}), "filter", "aggregates"),
        (json!({"group.by": "a", "select": "a"}), "select", "Remove"),
        (json!({"group.by": "a", "aggregates": "sum(b) AS a"}), "aggregates", "two columns are named"),
        (json!({"group.by": "a", "emit": "final"}), "emit", "never final"),
        (json!({"window.type": "tumbling", "window.size": "1h", "emit": "final"}), "window.grace", "live source"),
        (json!({"topics": null, "source.path": "a.csv"}), "source.path", "source.class=FileSource"),
        (json!({"window.sise": "1h"}), "window.sise", "The nearest is window.size"),
        (json!({"Window.Size": "1h"}), "Window.Size", "The nearest is window.size"),
        (json!({"Filter": "a > 1"}), "Filter", "The nearest is filter"),
    ] {
        let faults = faults(more);
        assert!(faults.iter().any(|it| it.key == key && it.message.contains(words)), "{key}, {words}: {faults:#?}");
    }
}

#[test]
fn a_dead_letter_topic_that_could_never_be_written_is_refused() {
    let key = "errors.deadletterqueue.topic.name";
    for sink in [
        json!({"connector.class": "FileSink", "path": "a.csv", key: "bad"}),
        json!({"connector.class": "KafkaSink", "topic": "out", key: "a b"}),
    ] {
        assert_eq!(keys_of(faults(sink)), [key]);
    }
}

#[test]
fn other_unknown_keys_are_warnings() {
    let plan = plan(json!({"task.max": 2, "zzz": 1, "$schema": "PostgresSink.schema.json"})).unwrap();
    let expected =
        ["task.max: this connector has no such key. The nearest is tasks.max.", "zzz: this connector has no such key."];
    assert_eq!(plan.warnings, expected);
}

#[test]
fn a_class_may_have_a_package_and_any_letter_case() {
    let more = json!({
        "connector.class": "com.example.postgressinkConnector",
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    });
    assert_eq!(faults(more), []);
}

#[test]
fn definitions_differ_by_meaning_and_not_by_spelling() {
    let stored = json!({"topics": "a,b", "table.name.format": "t", "window.type": "tumbling", "window.size": "1h", "filter": "x>1"});
    let differences = |more: Value| {
        let mut changed = stored.clone();
        changed.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        plan(changed).unwrap().definition.differences(&plan(stored.clone()).unwrap().definition.values)
    };
    let respelled = json!({
        "topics": "b, a", "window.type": "TUMBLING", "window.size": "60m", "filter": " x > 1 ",
        "aggregates": "COUNT(*) as count", "tasks.max": 4, "errors.tolerance": "all",
    });
    assert_eq!(differences(respelled), [""; 0]);
    assert_eq!(
        differences(json!({"window.size": "2h", "filter": null, "group.by": "y"})),
        ["filter", "group.by", "window.size"]
    );
}

#[test]
fn a_mask_hides_every_secret_and_nothing_else() {
    let secrets = config(json!({
        "connection.url": "jdbc:postgresql://db/gis?user=app&password=hunter2",
        "Connection.URL": "host=db password=hunter2",
        "conection.Password": "hunter2",
        "database": "postgres://app:hunter2@db/gis",
        "consumer.override.sasl.jaas.config": "Login required password=\"hunter2\";",
        "consumer.override.sasl.oauthbearer.config": "key=hunter2",
        "consumer.override.sasl.oauthbearer.assertion.private.key.passphrase": "hunter2",
        "producer.override.ssl.key.pem": "hunter2",
        "source.s3.access.key.id": "hunter2",
    }));
    for (key, value) in Plugins::default().mask(&secrets).iter() {
        assert!(value.contains(MASK) && !value.contains("hunter2"), "{key}={value}");
    }
    let plain = config(json!({"connection.url": "postgres://app@db:5432/gis", "filter": "password = 'x'"}));
    assert_eq!(Plugins::default().mask(&plain), plain);
}

#[test]
fn a_mask_stands_for_its_secret_only_at_the_same_address() {
    let stored = config(json!({"connection.url": "postgres://app@db/gis", "connection.password": "hunter2"}));
    assert_eq!(Plugins::default().unmask(&Plugins::default().mask(&stored), Some(&stored)).unwrap(), stored);
    assert_eq!(
        keys_of(Plugins::default().unmask(&Plugins::default().mask(&stored), None).unwrap_err()),
        ["connection.password"]
    );
    for address in [
        "connection.url",
        "consumer.override.bootstrap.servers",
        "consumer.override.metadata.broker.list",
        "consumer.override.sasl.oauthbearer.token.endpoint.url",
    ] {
        let mut moved = Plugins::default().mask(&stored);
        moved.set(address, "elsewhere");
        assert_eq!(
            keys_of(Plugins::default().unmask(&moved, Some(&stored)).unwrap_err()),
            ["connection.password"],
            "{address}"
        );
    }
}

#[test]
fn json_values_become_the_text_that_was_meant() {
    let read = config(json!({"config": {"name": " n ", "a": 4.0, "b": 0.25, "c": true, " d ": 7, "e": null}}));
    assert_eq!(Vec::from_iter(read.iter()), [("a", "4"), ("b", "0.25"), ("c", "true"), ("d", "7"), ("name", "n")]);
}

#[test]
fn a_document_that_is_no_config_is_refused_with_the_cause() {
    for (text, words) in [
        ("// mine\n{\n\"name\": \"n\"\n}", "no comments"),
        (r#"{"name": "n",}"#, "line 1 column 14"),
        ("[]", "JSON object"),
        (r#"{"topics": ["a"], "pk.fields": ["b"]}"#, "topics, pk.fields: a value is a string"),
        (r#"{"name": "n", "filter": "a", "config": {}}"#, "filter: a connector's keys go inside"),
        (r#"{"name": "n", "config": {"name": "m"}}"#, "Make them the same"),
    ] {
        let error = config_from_bytes(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
}
