//! `KafkaSink`: its keys, and the topics that it writes.

mod writer;

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hexline_api::{Error, Key, Kind, Output, Plugin, Result, Settings, Sink, check_topic_name};
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::error::RDKafkaErrorCode;

use self::writer::Writer;
use crate::cluster::{Cluster, RETRY_PAUSE};
use crate::properties::{Properties, Reserved, Role};

pub const KAFKA_SINK: Plugin<dyn Output> = Plugin {
    name: "KafkaSink",
    help: "Writes results to a Kafka topic, exactly once for a reader of committed records.",
    keys: &[TOPIC, PREFIX, PARTITIONS, REPLICATION_FACTOR, PRODUCER.overrides],
    configure,
};

const TOPIC: Key =
    Key::new("topic", Kind::Text, "The topic to write, unless a transform routes a record to another.").defining();
const PREFIX: Key = Key::new(
    "topic.prefix",
    Kind::Text,
    "With no `topic`, a record goes to the topic that is named by this and its own table, file or topic.",
)
.defining();
const PARTITIONS: Key = Key::new(
    "topic.creation.default.partitions",
    Kind::Int { min: -1, max: 100_000 },
    "The partitions of the topic, if it has to be created; -1 for the broker's default.",
)
.default("-1");
const REPLICATION_FACTOR: Key = Key::new(
    "topic.creation.default.replication.factor",
    Kind::Int { min: -1, max: i16::MAX as i64 },
    "The replicas of the topic, if it has to be created; -1 for the broker's default.",
)
.default("-1");

/// The checkpoint is an offset, so it needs a topic. This one, which stays empty, serves sinks with none of their own.
const CHECKPOINT_TOPIC: &str = "hexline-checkpoints";

const TRANSACTIONS: &str = "hexline writes in transactions, under the id hexline-<name>";

const PRODUCER: Role = Role {
    overrides: Key::new(
        "producer.override.",
        Kind::Prefix,
        "Properties of librdkafka's producer, such as bootstrap.servers.",
    ),
    worker_prefix: "producer.",
    defaults: &[
        ("partitioner", "murmur2_random"),
        ("compression.type", "lz4"),
        ("queue.buffering.max.kbytes", "32768"),
        ("delivery.report.only.error", "true"),
        // The coordinator turns a transaction away while it finishes the one before, which is brief.
        ("retry.backoff.ms", "10"),
    ],
    reserved: &[
        Reserved { name: "transactional.id", harmless: &[], reason: TRANSACTIONS },
        Reserved { name: "enable.idempotence", harmless: &["true"], reason: TRANSACTIONS },
        Reserved { name: "acks", harmless: &["all", "-1"], reason: TRANSACTIONS },
        Reserved {
            name: "partitioner",
            harmless: &["murmur2_random"],
            reason: "a key must stay in the partition that Java gives it",
        },
        Reserved {
            name: "isolation.level",
            harmless: &["read_committed"],
            reason: "the checkpoint is read as committed",
        },
    ],
};

/// The longest wait for any one step. The first transaction on a cluster has to create Kafka's own topics.
const TIMEOUT: Duration = Duration::from_secs(30);

fn configure(settings: &Settings<'_>) -> Option<Arc<dyn Output>> {
    let count = |key: &Key| {
        let count = settings.int(key)?;
        if count == 0 {
            settings.fault(key, "0 is too few. Give 1 or more, or -1 for the broker's default.");
        }
        i32::try_from(count).ok().filter(|&count| count != 0)
    };
    let topic = match (settings.is_set(&TOPIC), settings.is_set(&PREFIX)) {
        (true, _) => settings.parse(&TOPIC, check_topic_name),
        (false, true) => settings.parse(&PREFIX, check_topic_name).map(|_| CHECKPOINT_TOPIC),
        (false, false) => {
            settings.fault(&TOPIC, format_args!("this key is required. {}", TOPIC.help));
            None
        }
    };
    let (partitions, replicas) = (count(&PARTITIONS), count(&REPLICATION_FACTOR));
    let properties = Properties::read(settings, &PRODUCER)?;
    Some(Arc::new(KafkaOutput { topic: topic?.into(), partitions: partitions?, replicas: replicas?, properties }))
}

#[derive(Clone)]
struct KafkaOutput {
    topic: String,
    partitions: i32,
    replicas: i32,
    properties: Properties,
}

impl Output for KafkaOutput {
    fn open(&self, connector: &str, keyed: bool) -> Result<Box<dyn Sink>> {
        let id = format!("hexline-{connector}");
        let cluster = Cluster::new(&self.properties.clone().with("group.id", &id).with("enable.auto.commit", false))?;
        self.ensure_topic(&cluster, &self.topic, keyed)?;
        Ok(Box::new(Writer::open(cluster, self.clone(), id)?))
    }
}

impl KafkaOutput {
    fn ensure_topic(&self, cluster: &Cluster, name: &str, keyed: bool) -> Result<()> {
        let exists = || cluster.describe([name]).map(|found| !found.is_empty());
        if exists()? {
            return Ok(());
        }
        self.create_topic(name, keyed)?;
        let began = Instant::now();
        while !exists()? {
            if began.elapsed() > TIMEOUT {
                return Err(Error::outage(format!("topic {name} was created, but has not appeared.")));
            }
            thread::sleep(RETRY_PAUSE);
        }
        Ok(())
    }

    fn create_topic(&self, name: &str, keyed: bool) -> Result<()> {
        use RDKafkaErrorCode::*;
        let admin: AdminClient<_> = self.properties.create(|log| log)?;
        let topic = NewTopic::new(name, self.partitions, TopicReplication::Fixed(self.replicas));
        let topic = if keyed { topic.set("cleanup.policy", "compact") } else { topic };
        let options = AdminOptions::new().request_timeout(Some(TIMEOUT));
        let code = match pollster::block_on(admin.create_topics([&topic], &options)) {
            Ok(outcomes) => outcomes.into_iter().find_map(|outcome| outcome.err()).map_or(NoError, |(_, code)| code),
            Err(error) => error.rdkafka_error_code().unwrap_or(Unknown),
        };
        let failure = format!("cannot create topic {name}: {code}.");
        Err(match code {
            NoError | TopicAlreadyExists => return Ok(()),
            TopicAuthorizationFailed | ClusterAuthorizationFailed => {
                Error::fatal(format!("{failure} Create it yourself, or grant this user Create on it."))
            }
            InvalidPartitions | InvalidReplicationFactor | InvalidTopic | PolicyViolation => Error::config(format!(
                "{failure} Create it yourself, or fit {} and {} to the cluster.",
                PARTITIONS.name, REPLICATION_FACTOR.name
            )),
            _ => Error::outage(failure),
        })
    }
}
