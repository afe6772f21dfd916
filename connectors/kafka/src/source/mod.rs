//! `KafkaSource`: its keys, and what can be said of its topics without reading them.

mod position;
mod reader;
mod start;
mod subscription;
mod watch;

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use hexline_api::{Input, Key, Kind, Partition, Plugin, Position, Result, Settings, Source, Task};
use rdkafka::Offset;

use self::position::Bookmark;
use self::reader::Reader;
use self::start::{FROM_GROUP, Start};
use self::subscription::{Subscription, TOPICS, TOPICS_REGEX};
use crate::cluster::Cluster;
use crate::log::lock;
use crate::properties::{Properties, Reserved, Role};

pub const KAFKA_SOURCE: Plugin<dyn Input> = Plugin {
    name: "KafkaSource",
    help: "Reads the committed records of Kafka topics.",
    keys: &[TOPICS, TOPICS_REGEX, FROM_GROUP, CONSUMER.overrides],
    configure,
};

const OWN_GROUP: &str = "a connector's group is connect-<name>. To go on where another stopped, set offsets.from.group";
const OWN_OFFSETS: &str = "hexline stores offsets with the results";

pub const CONSUMER: Role = Role {
    overrides: Key::new(
        "consumer.override.",
        Kind::Prefix,
        "Properties of the consumer, by librdkafka's names or Java's, such as bootstrap.servers.",
    ),
    worker_prefix: "consumer.",
    defaults: &[
        ("isolation.level", "read_committed"),
        ("enable.auto.commit", "false"),
        ("enable.auto.offset.store", "false"),
        ("enable.partition.eof", "true"),
        // Anything else would skip expired records in silence.
        ("auto.offset.reset", "error"),
        ("partition.assignment.strategy", "cooperative-sticky"),
        ("session.timeout.ms", "10000"),
        // The group's leader learns of added partitions this way.
        ("topic.metadata.refresh.interval.ms", "3000"),
        ("metadata.max.age.ms", "900000"),
        // A task holds at most this queue and one more fetch, decompressed.
        ("queued.min.messages", "30000"),
        ("queued.max.messages.kbytes", "16384"),
        // The pause when that queue is full. It must end before the task has emptied the queue.
        ("fetch.queue.backoff.ms", "5"),
        ("fetch.error.backoff.ms", "100"),
    ],
    reserved: &[
        Reserved {
            name: "auto.offset.reset",
            harmless: &["earliest", "smallest", "beginning", "latest", "largest", "end", "error", "none"],
            reason: "hexline starts at a topic's first record or at its end, and stops rather than skip any. A filter can leave out old ones",
        },
        Reserved { name: "isolation.level", harmless: &["read_committed"], reason: "aborted records would be counted" },
        Reserved { name: "enable.auto.commit", harmless: &["false"], reason: OWN_OFFSETS },
        Reserved { name: "enable.auto.offset.store", harmless: &["false"], reason: OWN_OFFSETS },
        Reserved { name: "offset.store.method", harmless: &["broker"], reason: OWN_OFFSETS },
        Reserved {
            name: "enable.partition.eof",
            harmless: &["true"],
            reason: "hexline must see where a partition ends",
        },
        Reserved { name: "group.id", harmless: &[], reason: OWN_GROUP },
        Reserved { name: "group.instance.id", harmless: &[], reason: "a connector's tasks would fence each other" },
        Reserved { name: "group.protocol", harmless: &["classic"], reason: "hexline uses the classic protocol" },
        Reserved {
            name: "partition.assignment.strategy",
            harmless: &["cooperative-sticky", "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"],
            reason: "tasks hand over partitions by cooperative-sticky",
        },
    ],
};

fn configure(settings: &Settings<'_>) -> Option<Arc<dyn Input>> {
    let (subscription, properties) = (Subscription::read(settings), Properties::read(settings, &CONSUMER));
    Some(Arc::new(KafkaInput {
        subscription: subscription?,
        properties: properties?,
        start: Start::read(settings),
        onlooker: Mutex::default(),
    }))
}

struct KafkaInput {
    subscription: Subscription,
    properties: Properties,
    start: Start,
    onlooker: Mutex<Onlooker>,
}

/// The client that the lag is asked through. Each costs over half a megabyte, so a task's own serves while there is one.
#[derive(Default)]
struct Onlooker {
    borrowed: Weak<Cluster>,
    own: Option<Arc<Cluster>>,
}

impl Onlooker {
    fn cluster(&mut self, properties: &Properties) -> Option<Arc<Cluster>> {
        self.borrowed.upgrade().or_else(|| {
            self.own = self.own.take().or_else(|| Cluster::new(properties).ok().map(Arc::new));
            // Or its errors would pile up unread.
            while self.own.as_ref()?.consumer().poll(Duration::ZERO).is_some() {}
            self.own.clone()
        })
    }
}

impl Input for KafkaInput {
    fn open(&self, task: &Task) -> Result<Box<dyn Source>> {
        let reader = Reader::open(&self.subscription, &self.properties, task)?;
        *lock(&self.onlooker) = Onlooker { borrowed: Arc::downgrade(&reader.cluster), own: None };
        Ok(Box::new(reader))
    }

    fn place(&self, partition: &Partition, offset: i64) -> String {
        format!("{} offset {offset}", name(partition))
    }

    fn has_timestamps(&self) -> bool {
        true
    }

    fn max_tasks(&self) -> usize {
        usize::MAX
    }

    fn first_positions(&self, connector: &str, may_take_over: bool) -> Result<Option<Vec<(Partition, Position)>>> {
        self.start.positions(&self.subscription, &self.properties, connector, may_take_over)
    }

    fn extents(&self) -> Option<Vec<(Partition, Range<i64>)>> {
        let cluster = lock(&self.onlooker).cluster(&self.properties)?;
        let all = Vec::from_iter(subscription::partitions(&self.subscription.find(&cluster).ok()?));
        let (starts, ends) = (cluster.offsets(&all, Offset::Beginning).ok()?, cluster.offsets(&all, Offset::End).ok()?);
        Some(
            starts
                .into_iter()
                .zip(ends.into_values())
                .map(|((partition, start), end)| (partition, start..end))
                .collect(),
        )
    }

    fn position_at(&self, offset: i64) -> Option<Position> {
        Some(Bookmark { offset, ..Bookmark::default() }.to_position())
    }

    fn offset_at(&self, position: &Position) -> Option<i64> {
        Bookmark::parse(&Partition::default(), position).ok().map(|bookmark| bookmark.offset)
    }

    fn check_replay(&self, read: &[(Partition, Position)]) -> Result<()> {
        let cluster = Cluster::new(&self.properties)?;
        let topics = cluster.describe(read.iter().map(|(partition, _)| &*partition.stream))?;
        let exists = |it: &&Partition| topics.get(&it.stream).is_some_and(|topic| it.number < topic.partitions);
        let existing = || read.iter().map(|(partition, _)| partition).filter(exists);
        let (starts, ends) =
            (cluster.offsets(existing(), Offset::Beginning)?, cluster.offsets(existing(), Offset::End)?);
        let mut losses = Vec::new();
        for (partition, position) in read {
            let held = starts.get(partition).zip(ends.get(partition)).map(|(&start, &end)| start..end);
            let loss = Bookmark::parse(partition, position)?.loss(topics.get(&partition.stream), held);
            losses.extend(loss.map(|loss| (partition, loss)));
        }
        position::refuse_replay(&losses)
    }
}

fn group_of(connector: &str) -> String {
    format!("connect-{connector}")
}

fn name(partition: &Partition) -> String {
    format!("topic {} partition {}", partition.stream, partition.number)
}
