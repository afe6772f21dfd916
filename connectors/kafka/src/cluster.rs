//! A client that asks the cluster about topics and offsets, and can be a member of a group.
//!
//! It fetches nothing: a broker answers each connection in order, so questions would wait behind
//! every long poll.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use hexline_api::{Config, Error, Partition, Result, Settings};
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientContext, Offset, TopicPartitionList};

use crate::detached::Detached;
use crate::log::{Log, lock};
use crate::native::{self, Topic};
use crate::properties::Properties;
use crate::source::CONSUMER;

/// A cluster that is silent for this long counts as away.
const TIMEOUT: Duration = Duration::from_secs(4);
pub const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub type Topics = BTreeMap<Arc<str>, Topic>;
pub type Offsets = BTreeMap<Partition, i64>;

pub struct Cluster {
    client: Detached<Closing>,
    brokers: String,
}

/// What the group has decided about this member, or holds against it.
pub enum GroupEvent {
    Assigned(Vec<Partition>),
    Revoked(Vec<Partition>),
    Refused(RDKafkaErrorCode, String),
}

impl Cluster {
    pub fn new(properties: &Properties) -> Result<Self> {
        let client = properties.create(|log| Member { log, events: Mutex::default() })?;
        Ok(Self { client: Detached::new(Closing(client)), brokers: properties.brokers().into() })
    }

    pub fn consumer(&self) -> &BaseConsumer<Member> {
        &self.client.0
    }

    /// Answers the group for about `wait`.
    pub fn group_events(&self, wait: Duration) -> Vec<GroupEvent> {
        // Errors reach the context as well.
        let _ = self.consumer().poll(wait);
        mem::take(&mut lock(&self.consumer().context().events))
    }

    pub fn topic_names(&self) -> Result<Vec<String>> {
        let metadata = self.consumer().fetch_metadata(None, TIMEOUT).map_err(|error| self.outage(error))?;
        Ok(metadata.topics().iter().map(|topic| topic.name().to_owned()).collect())
    }

    /// Those of the topics that exist.
    pub fn describe<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Topics> {
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let mut topics = Topics::new();
        if names.is_empty() {
            return Ok(topics);
        }
        let described =
            native::describe(self.consumer().client(), &names, TIMEOUT).map_err(|code| self.outage(code))?;
        self.consumer().context().log.forget_error();
        for (name, outcome) in described {
            match outcome {
                Ok(topic) => drop(topics.insert(name.into(), topic)),
                Err(RDKafkaErrorCode::UnknownTopicOrPartition) => {}
                Err(RDKafkaErrorCode::TopicAuthorizationFailed) => {
                    return Err(Error::fatal(format!(
                        "Kafka does not let this user see topic {name}. Grant it Describe, and Read or Write, on the topic."
                    )));
                }
                Err(code) => return Err(Error::outage(format!("Kafka cannot describe topic {name}: {code}."))),
            }
        }
        Ok(topics)
    }

    /// The offset of each partition's first record, or of its end for a reader of committed records.
    pub fn offsets<'a>(&self, partitions: impl IntoIterator<Item = &'a Partition>, edge: Offset) -> Result<Offsets> {
        let partitions = BTreeSet::from_iter(partitions);
        let deadline = Instant::now() + TIMEOUT;
        let left = || deadline.saturating_duration_since(Instant::now());
        loop {
            match self.list_offsets(&partitions, edge, left()) {
                Ok(offsets) => return Ok(offsets),
                Err(error) if left() <= RETRY_PAUSE => return Err(self.outage(error)),
                Err(_) => thread::sleep(RETRY_PAUSE),
            }
            // A partition may be new, or have a new leader. A failure here shows in the next attempt.
            for topic in BTreeSet::from_iter(partitions.iter().map(|partition| &partition.stream)) {
                let _ = self.consumer().fetch_metadata(Some(topic), left());
            }
        }
    }

    fn list_offsets(&self, partitions: &BTreeSet<&Partition>, edge: Offset, timeout: Duration) -> KafkaResult<Offsets> {
        if partitions.is_empty() {
            return Ok(Offsets::new());
        }
        let mut question = TopicPartitionList::new();
        for partition in partitions {
            question.add_partition_offset(&partition.stream, partition.number, edge)?;
        }
        let answer = self.consumer().offsets_for_times(question, timeout)?;
        let offsets = partitions.iter().zip(answer.elements()).map(|(&partition, element)| match element.offset() {
            Offset::Offset(offset) => element.error().map(|()| (partition.clone(), offset)),
            _ => element.error().and(Err(KafkaError::OffsetFetch(RDKafkaErrorCode::LeaderNotAvailable))),
        });
        offsets.collect()
    }

    pub fn member_count(&self, group: &str) -> Result<usize> {
        match native::member_count(self.consumer().client(), group, TIMEOUT) {
            Err(RDKafkaErrorCode::GroupIdNotFound) => Ok(0),
            Err(RDKafkaErrorCode::GroupAuthorizationFailed) => Err(Error::fatal(format!(
                "Kafka does not let this user see group {group}. Grant it Read on the group."
            ))),
            count => count.map_err(|code| self.outage(code)),
        }
    }

    /// The offsets of this client's group whose metadata is wanted.
    pub fn committed(&self, partitions: &[Partition], is_wanted: impl Fn(&str) -> bool) -> Result<Offsets> {
        if partitions.is_empty() {
            return Ok(Offsets::new());
        }
        let mut question = TopicPartitionList::new();
        partitions.iter().for_each(|it| _ = question.add_partition(&it.stream, it.number));
        let answer = self.consumer().committed_offsets(question, TIMEOUT).map_err(|error| self.outage(error))?;
        let mut offsets = Offsets::new();
        for element in answer.elements() {
            element.error().map_err(|error| self.outage(error))?;
            if let (Offset::Offset(offset), true) = (element.offset(), is_wanted(element.metadata())) {
                offsets.insert(Partition { stream: element.topic().into(), number: element.partition() }, offset);
            }
        }
        Ok(offsets)
    }

    /// A request only times out. The cause, such as a refused connection or password, is in the log.
    pub fn outage(&self, error: impl fmt::Display) -> Error {
        while self.consumer().poll(Duration::from_millis(1)).is_some() {}
        let cause = self.consumer().context().log.last_error().unwrap_or_else(|| error.to_string());
        Error::outage(format!(
            "Kafka at {} does not answer: {cause}. Check that it runs, and the address and security settings.",
            self.brokers
        ))
    }
}

pub struct Member {
    log: Log,
    events: Mutex<Vec<GroupEvent>>,
}

impl ClientContext for Member {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.log.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::*;
        if let Some(
            code @ (GroupAuthorizationFailed
            | InvalidSessionTimeout
            | InconsistentGroupProtocol
            | InvalidGroupId
            | GroupMaxSizeReached
            | Fatal),
        ) = error.rdkafka_error_code()
        {
            lock(&self.events).push(GroupEvent::Refused(code, self.log.mask(reason)));
        }
        self.log.error(error, reason);
    }

    fn stats_raw(&self, _statistics: &[u8]) {}
}

impl ConsumerContext for Member {
    fn rebalance(&self, consumer: &BaseConsumer<Self>, change: RDKafkaRespErr, list: &mut TopicPartitionList) {
        let elements = list.elements();
        let partitions = elements.iter().map(|it| Partition { stream: it.topic().into(), number: it.partition() });
        // The group needs an answer to go on. An empty one keeps this client from fetching.
        let nothing = TopicPartitionList::new();
        let (event, answer) = if change == RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS {
            (GroupEvent::Assigned(partitions.collect()), consumer.incremental_assign(&nothing))
        } else {
            (GroupEvent::Revoked(partitions.collect()), consumer.incremental_unassign(&nothing))
        };
        let mut events = lock(&self.events);
        events.push(event);
        events.extend(answer.err().map(|error| GroupEvent::Refused(RDKafkaErrorCode::Fatal, error.to_string())));
    }
}

/// Leaves the group when dropped. `BaseConsumer` would too, but in steps of 100 ms.
struct Closing(BaseConsumer<Member>);

impl Drop for Closing {
    fn drop(&mut self) {
        if self.0.close_queue().is_ok() {
            while !self.0.closed() {
                let _ = self.0.poll(Duration::from_millis(2));
            }
        }
    }
}

/// The id of the cluster that a worker's config names, if that answers soon.
pub fn cluster_id(worker: &Config) -> Option<String> {
    let properties = Properties::read(&Settings::new(&Config::default(), worker), &CONSUMER)?;
    Cluster::new(&properties).ok()?.consumer().client().fetch_cluster_id(TIMEOUT / 2)
}
