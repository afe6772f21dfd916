//! Topics of a test's own, and a stand-in for the runtime that drives a source.

use std::collections::{BTreeMap, BTreeSet};
use std::net::TcpListener;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};
use std::{env, process, thread};

use hexline_api::{Chunk, Config, Error, Event, Input, Partition, Plugin, Position, Result, Settings, Source, Task};
use hexline_kafka::KAFKA_SOURCE;
use hexline_synthetic::{Compression, Producer, Record, create_topic};
use pollster::block_on;
use rdkafka::admin::{AdminClient, AdminOptions, NewPartitions};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer as _};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};

pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn brokers() -> String {
    env::var("HEXLINE_KAFKA").expect("HEXLINE_KAFKA must name a broker: run `eval \"$(scripts/services up)\"`")
}

pub fn client() -> ClientConfig {
    ClientConfig::from_iter([("bootstrap.servers".into(), brokers())])
}

pub fn admin() -> AdminClient<DefaultClientContext> {
    client().create().unwrap()
}

pub fn closed_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

pub fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    format!("kafka-test-{now}-{}-{:03}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "the condition never held");
        thread::sleep(Duration::from_millis(20));
    }
}

pub fn configure<T: ?Sized>(plugin: &Plugin<T>, config: &[(&str, &str)]) -> Arc<T> {
    let (config, worker) = (Config::from_iter(config.to_vec()), Config::from_iter([("bootstrap.servers", brokers())]));
    let settings = Settings::new(&config, &worker);
    (plugin.configure)(&settings).unwrap_or_else(|| panic!("{:?}", settings.faults()))
}

pub fn numbers(range: Range<i64>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}

/// Deleted when dropped.
pub struct Topic(pub String);

impl Topic {
    pub fn new(partitions: i32) -> Self {
        Self(unique_name()).create(partitions)
    }

    pub fn create(self, partitions: i32) -> Self {
        create_topic(&brokers(), &self.0, partitions).unwrap();
        self
    }

    pub fn recreate(self) -> Self {
        let name = self.0.clone();
        drop(self);
        eventually(|| Producer::connect(&brokers(), &name, Compression::None).is_err());
        Self(name).create(1)
    }

    pub fn grow(&self, partitions: usize) {
        let outcome =
            block_on(admin().create_partitions([&NewPartitions::new(&self.0, partitions)], &AdminOptions::new()));
        outcome.unwrap().remove(0).unwrap();
    }

    pub fn partition(&self, number: i32) -> Partition {
        Partition { stream: self.0.as_str().into(), number }
    }

    pub fn input(&self) -> Arc<dyn Input> {
        configure(&KAFKA_SOURCE, &[("topics", &self.0)])
    }

    pub fn produce(&self, partition: i32, values: Range<i64>) {
        self.produce_with(Compression::None, partition, values);
    }

    pub fn produce_with(&self, compression: Compression, partition: i32, values: Range<i64>) {
        let producer = Producer::connect(&brokers(), &self.0, compression).unwrap();
        for value in numbers(values) {
            producer
                .send(Record { value: Some(value.as_bytes()), partition: Some(partition), ..Record::default() })
                .unwrap();
        }
        producer.flush().unwrap();
    }

    /// Writes to partition 0, and returns once the transaction's marker is there too.
    pub fn transact(&self, values: Range<i64>, commits: bool) {
        let end = self.end() + (values.end - values.start) + 1;
        let producer: BaseProducer = client().set("transactional.id", &self.0).create().unwrap();
        producer.init_transactions(PATIENCE).unwrap();
        producer.begin_transaction().unwrap();
        for value in numbers(values) {
            producer.send(BaseRecord::<(), _>::to(&self.0).partition(0).payload(&value)).unwrap();
        }
        producer.flush(PATIENCE).unwrap();
        if commits { producer.commit_transaction(PATIENCE) } else { producer.abort_transaction(PATIENCE) }.unwrap();
        eventually(|| self.end() == end);
    }

    pub fn expire_before(&self, offset: i64) {
        let mut list = TopicPartitionList::new();
        list.add_partition_offset(&self.0, 0, Offset::Offset(offset)).unwrap();
        block_on(admin().delete_records(&list, &AdminOptions::new())).unwrap().elements()[0].error().unwrap();
    }

    /// What a lag tool sees of partition 0.
    pub fn group_offset(&self, connector: &str) -> Offset {
        let consumer: BaseConsumer = client().set("group.id", format!("connect-{connector}")).create().unwrap();
        let mut list = TopicPartitionList::new();
        list.add_partition(&self.0, 0);
        consumer.committed_offsets(list, PATIENCE).unwrap().elements()[0].offset()
    }

    fn end(&self) -> i64 {
        client().create::<BaseConsumer>().unwrap().fetch_watermarks(&self.0, 0, PATIENCE).unwrap().1
    }
}

impl Drop for Topic {
    fn drop(&mut self) {
        let _ = block_on(admin().delete_topics(&[&self.0], &AdminOptions::new()));
    }
}

pub fn live(connector: &str) -> Task {
    let mut task = Task::default();
    (task.connector, task.count) = (connector.into(), 1);
    task
}

pub fn to_end(connector: &str) -> Task {
    let mut task = live(connector);
    task.stops_at_end = true;
    task
}

/// Answers `Assigned` from `positions`, and keeps what comes.
pub struct Run {
    pub source: Box<dyn Source>,
    pub chunk: Chunk,
    pub positions: BTreeMap<Partition, Position>,
    pub discovered: Vec<Partition>,
    pub assigned: BTreeSet<Partition>,
    pub values: Vec<String>,
}

impl Run {
    pub fn new(input: &Arc<dyn Input>, task: &Task) -> Self {
        Self {
            source: input.open(task).unwrap(),
            chunk: Chunk::default(),
            positions: BTreeMap::new(),
            discovered: Vec::new(),
            assigned: BTreeSet::new(),
            values: Vec::new(),
        }
    }

    pub fn resuming(self, positions: &BTreeMap<Partition, Position>) -> Self {
        Self { positions: positions.clone(), ..self }
    }

    pub fn step(&mut self) -> Result<Event> {
        self.chunk.clear();
        let event = self.source.poll(&mut self.chunk, Duration::from_millis(20))?;
        match &event {
            Event::Discovered(all) => self.discovered.clone_from(all),
            Event::Assigned(new) => {
                assert!(new.iter().all(|it| self.discovered.contains(it) && self.assigned.insert(it.clone())));
                let stored: Vec<_> = new.iter().map(|it| (it.clone(), self.positions.get(it).cloned())).collect();
                self.source.seek(&stored)?;
            }
            Event::Revoked(old) => assert!(old.iter().all(|it| self.assigned.remove(it))),
            Event::Records => {
                assert!(self.assigned.contains(&self.chunk.partition));
                let values = self.chunk.records().filter_map(|record| record.value);
                self.values.extend(values.map(|value| String::from_utf8_lossy(value).into_owned()));
                self.positions.insert(self.chunk.partition.clone(), self.source.position_after(self.chunk.len()));
            }
            _ => {}
        }
        Ok(event)
    }

    pub fn until(&mut self, is_done: impl Fn(&Self, &Event) -> bool) -> &mut Self {
        self.try_until(is_done).unwrap();
        self
    }

    pub fn finish(&mut self) -> &mut Self {
        self.until(|_, event| *event == Event::End)
    }

    pub fn catch_up(&mut self) -> &mut Self {
        self.until(|run, event| matches!(event, Event::CaughtUp(all) if all.len() == run.assigned.len()))
    }

    pub fn receive(&mut self, count: usize) -> &mut Self {
        self.until(|run, _| run.values.len() >= count)
    }

    pub fn failure(&mut self) -> Error {
        self.try_until(|_, event| *event == Event::End).expect_err("the source reached its end")
    }

    pub fn sorted_values(&self) -> Vec<String> {
        let mut values = self.values.clone();
        values.sort_by_key(|value| value.parse::<i64>().unwrap());
        values
    }

    pub fn stored(&self) -> Vec<(Partition, Position)> {
        self.positions.clone().into_iter().collect()
    }

    fn try_until(&mut self, is_done: impl Fn(&Self, &Event) -> bool) -> Result<()> {
        let began = Instant::now();
        loop {
            let event = self.step()?;
            if is_done(self, &event) {
                return Ok(());
            }
            assert!(began.elapsed() < PATIENCE, "still {event:?}, after {} records", self.values.len());
        }
    }
}
