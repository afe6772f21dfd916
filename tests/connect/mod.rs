//! hexline in the place of Kafka Connect: beside the real one, and under its tools and configs.

mod api;
mod cut_over;
mod debezium;
mod peer;
mod security;
mod tables;
mod worker;

use std::process::Command;

use hexline_synthetic::Record;
use serde_json::{Value, json};

use crate::harness::{Site, Topic, with};

const DEBEZIUM: &str = "io.debezium.connector.jdbc.JdbcSinkConnector";
const JSON: &str = "org.apache.kafka.connect.json.JsonConverter";

impl Site {
    /// A config of Debezium's sink that writes to this site's database.
    fn debezium(&self, topics: &str, more: Value) -> Value {
        let (login, place) = self.url.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')).unwrap();
        let (user, password) = login.split_once(':').unwrap();
        let config = json!({
            "name": self.name, "connector.class": DEBEZIUM, "topics": topics,
            "connection.url": format!("jdbc:postgresql://{place}?currentSchema=public"),
            "connection.username": user, "connection.password": password, "connection.pool.min_size": "1",
            "key.converter": JSON, "value.converter": JSON, "schema.evolution": "basic",
        });
        with(&config, more)
    }

    /// Each column of the users' tables, with its type, rule and default, and then each key.
    fn definitions(&self) -> Vec<String> {
        self.sql(
            "SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid)
             FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
             LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
             WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> 'spatial_ref_sys'
             ORDER BY relname, attnum;
             SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
             WHERE connamespace = 'public'::regnamespace AND contype <> 'n' AND conname !~ '^spatial_ref_sys'
             ORDER BY 1",
        )
    }
}

/// An optional field of Connect's JSON schema.
fn field(name: &str, kind: &str, more: Value) -> Value {
    with(&json!({"field": name, "type": kind, "optional": true}), more)
}

/// A struct in Connect's JSON envelope.
fn envelope(fields: &[(Value, Value)]) -> Value {
    let payload: Value =
        fields.iter().map(|(field, value)| (field["field"].as_str().unwrap(), value.clone())).collect();
    json!({"schema": {"type": "struct", "fields": Vec::from_iter(fields.iter().map(|it| &it.0))}, "payload": payload})
}

fn id(number: i64) -> Value {
    envelope(&[(field("id", "int32", json!({"optional": false})), json!(number))])
}

/// A null value is a tombstone.
fn send(topic: &Topic, messages: &[(Value, Value)]) {
    let texts = Vec::from_iter(messages.iter().map(|(key, value)| (key.to_string(), value.to_string())));
    topic.send(texts.iter().map(|(key, value)| Record {
        key: Some(key.as_bytes()),
        value: (value != "null").then_some(value.as_bytes()),
        ..Record::default()
    }));
}

/// What one of the project's scripts prints for one of its folders.
fn script(name: &str, folder: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let output = Command::new(format!("{root}/scripts/{name}")).arg(format!("{root}/{folder}")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
