//! Connect's `errors.*`: who else is told of a bad record.

use std::sync::Arc;

use hexline_api::{Config, Key, Kind, Output, Plugin, Settings, check_topic_name};

use super::redaction::Redaction;
use super::{Declared, Fields, keys};

const TOPICS: Key = Key::new("topics", Kind::Names, "");
const TOPICS_REGEX: Key = Key::new("topics.regex", Kind::Text, "");

pub struct Errors {
    pub logs: bool,
    pub logs_messages: bool,
    pub redaction: Redaction,
    pub queue: Option<Queue>,
    pub retention: std::time::Duration,
    pub most_kept: i64,
    /// The names that the config gives them, for a dead letter's headers.
    pub connector_class: String,
    pub key_converter: String,
    pub value_converter: String,
}

/// The dead-letter topic.
pub struct Queue {
    pub topic: String,
    pub has_context: bool,
    /// With none, it is written by the connector's own sink.
    pub output: Option<Arc<dyn Output>>,
}

impl Errors {
    /// `kafka` is the sink for a connector that writes no messages of its own.
    pub(super) fn plan(
        settings: &Settings,
        kafka: Option<&Plugin<dyn Output>>,
        fields: &mut Fields,
        declared: &mut Declared,
    ) -> Self {
        for key in [keys::RETRY_TIMEOUT, keys::RETRY_DELAY] {
            settings.int(&key);
        }
        let (has_context, replicas) = (settings.flag(&keys::QUEUE_CONTEXT), settings.int(&keys::QUEUE_REPLICAS));
        let queue = settings.text(&keys::QUEUE_TOPIC).map(|topic| {
            let pattern = settings.text(&TOPICS_REGEX).and_then(|it| regex::Regex::new(&format!("^(?:{it})$")).ok());
            if settings.names(&TOPICS).contains(&topic) || pattern.is_some_and(|pattern| pattern.is_match(topic)) {
                settings
                    .fault(&keys::QUEUE_TOPIC, "the connector would read its own dead letters. Name another topic.");
            }
            // For a table, the queue's own sink checks it.
            if kafka.is_none() {
                settings.parse(&keys::QUEUE_TOPIC, check_topic_name);
            }
            fields.read_headers();
            let output = kafka.and_then(|kafka| own_output(settings, kafka, topic, replicas?, declared));
            Queue { topic: topic.to_owned(), has_context, output }
        });
        let name =
            |key| if settings.is_set(key) { settings.text(key) } else { key.default }.unwrap_or_default().to_owned();
        Self {
            logs: settings.flag(&keys::LOG),
            logs_messages: settings.flag(&keys::LOG_MESSAGES),
            redaction: Redaction::plan(settings),
            queue,
            retention: settings.duration(&keys::KEPT_FOR).unwrap_or_default(),
            most_kept: settings.int(&keys::MOST_KEPT).unwrap_or_default(),
            connector_class: name(&keys::CLASS),
            key_converter: name(&keys::KEY_CONVERTER),
            value_converter: name(&keys::VALUE_CONVERTER),
        }
    }
}

fn own_output(
    settings: &Settings,
    kafka: &Plugin<dyn Output>,
    topic: &str,
    replicas: i64,
    declared: &mut Declared,
) -> Option<Arc<dyn Output>> {
    const OVERRIDES: Key = Key::new("producer.override.", Kind::Prefix, "");
    declared.add(settings, &[OVERRIDES]);
    let overrides = settings.prefixed(&OVERRIDES);
    let mut config: Config =
        overrides.iter().map(|(name, value)| (format!("{}{name}", OVERRIDES.name), value)).collect();
    config.set("topic", topic);
    config.set("topic.creation.default.partitions", "1");
    config.set("topic.creation.default.replication.factor", replicas.to_string());
    let own = Settings::new(&config, settings.worker());
    let output = (kafka.configure)(&own);
    for fault in own.faults() {
        match fault.key.as_str() {
            "topic" => settings.fault(&keys::QUEUE_TOPIC, fault.message),
            name if name.ends_with("replication.factor") => settings.fault(&keys::QUEUE_REPLICAS, fault.message),
            _ => settings.fault(&keys::QUEUE_TOPIC, fault),
        }
    }
    output
}
