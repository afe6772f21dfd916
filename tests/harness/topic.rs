//! A topic of one test's own.

use std::time::Duration;

use hexline_synthetic::{Compression, Producer, Record, create_topic};
use rdkafka::admin::{AdminClient, AdminOptions, ResourceSpecifier};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::error::RDKafkaErrorCode::{AllBrokersDown, BrokerTransportFailure};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use super::{PATIENCE, brokers};

pub struct Topic {
    pub name: String,
}

impl Topic {
    /// Only a name, for a topic that hexline is to create.
    pub fn unmade() -> Self {
        Self { name: format!("test-{:x}", fastrand::u64(..)) }
    }

    pub fn new(partitions: i32) -> Self {
        let topic = Self::unmade();
        topic.make(partitions);
        topic
    }

    pub fn make(&self, partitions: i32) {
        create_topic(&brokers(), &self.name, partitions).unwrap();
    }

    pub fn producer(&self) -> Producer {
        Producer::connect(&brokers(), &self.name, Compression::Lz4).unwrap()
    }

    pub fn send<'a>(&self, records: impl IntoIterator<Item = Record<'a>>) {
        let producer = self.producer();
        records.into_iter().for_each(|record| producer.send(record).unwrap());
        producer.flush().unwrap();
    }

    /// Sends values with no key to one partition.
    pub fn send_to(&self, partition: i32, values: impl IntoIterator<Item = impl ToString>) {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        self.send(values.iter().map(|it| Record {
            value: Some(it.as_bytes()),
            partition: Some(partition),
            ..Record::default()
        }));
    }

    pub fn send_with_header(&self, key: &str, value: &str, (name, text): (&str, &str)) {
        use rdkafka::message::{Header, OwnedHeaders};
        use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
        let producer: BaseProducer = ClientConfig::new().set("bootstrap.servers", brokers()).create().unwrap();
        let headers = OwnedHeaders::new().insert(Header { key: name, value: Some(text) });
        producer.send(BaseRecord::to(&self.name).key(key).payload(value).headers(headers)).unwrap();
        producer.flush(PATIENCE).unwrap();
    }

    /// One of the topic's settings on the broker.
    pub fn setting(&self, name: &str) -> String {
        let (admin, topic) = (admin(), [ResourceSpecifier::Topic(&self.name)]);
        let found = block_on(admin.describe_configs(&topic, &AdminOptions::new())).unwrap().remove(0).unwrap();
        found.get(name).unwrap().value.clone().unwrap()
    }

    /// Removes what comes before the offset, as retention does.
    pub fn delete_records(&self, partition: i32, before: i64) {
        let mut offsets = TopicPartitionList::new();
        offsets.add_partition_offset(&self.name, partition, Offset::Offset(before)).unwrap();
        let deleted = block_on(admin().delete_records(&offsets, &AdminOptions::new())).unwrap();
        deleted.elements()[0].error().unwrap();
    }

    /// Each key and value that a `read_committed` reader sees now, in each partition's order.
    pub fn messages(&self) -> Vec<(Vec<u8>, Option<Vec<u8>>)> {
        let settings = [("group.id", "tests"), ("isolation.level", "read_committed"), ("enable.partition.eof", "true")];
        let mut config: ClientConfig =
            settings.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        config.set("bootstrap.servers", brokers()).set("enable.auto.commit", "false").set("fetch.wait.max.ms", "20");
        let consumer: BaseConsumer = config.create().unwrap();
        let mut partitions = TopicPartitionList::new();
        for partition in consumer.fetch_metadata(Some(&self.name), PATIENCE).unwrap().topics()[0].partitions() {
            partitions.add_partition_offset(&self.name, partition.id(), Offset::Beginning).unwrap();
        }
        consumer.assign(&partitions).unwrap();

        let (mut messages, mut ended) = (Vec::new(), std::collections::BTreeSet::new());
        while ended.len() < partitions.count() {
            match consumer.poll(Duration::from_secs(60)).expect("the broker is silent") {
                Ok(it) => messages.push((it.key().unwrap_or_default().to_vec(), it.payload().map(Vec::from))),
                Err(KafkaError::PartitionEOF(partition)) => drop(ended.insert(partition)),
                // The client connects again by itself.
                Err(KafkaError::MessageConsumption(BrokerTransportFailure | AllBrokersDown)) => {}
                Err(error) => panic!("{error}"),
            }
        }
        messages
    }
}

fn admin() -> AdminClient<DefaultClientContext> {
    ClientConfig::new().set("bootstrap.servers", brokers()).create().unwrap()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}
