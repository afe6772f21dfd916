//! The system under test: its database, workers and connectors, the load, and the judge.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hexline_synthetic::Record;
use serde_json::{Value, json};

use super::brokers::Brokers;
use super::wire::Wire;
use crate::harness::{PrivateDatabase, Site, Topic, Worker, wait_until, with};

const TABLES: [&str; 3] = ["windowed", "sessions", "plain"];
const PARTITIONS: i32 = 6;

/// The fields are dropped in this order.
pub struct Rig {
    pub workers: Vec<Worker>,
    load: Load,
    pub site: Site,
    pub wire: Wire,
    pub database: PrivateDatabase,
    pub brokers: Brokers,
    input: Topic,
    /// The connector that writes it has the same name.
    pub output: Topic,
    failpoints: &'static str,
}

/// 200 events a second, one in 97 of them broken.
struct Load {
    sent: Arc<AtomicI64>,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Rig {
    pub fn start(brokers: Brokers, failpoints: &'static str) -> Self {
        let (database, input, output) = (PrivateDatabase::new(), Topic::new(PARTITIONS), Topic::unmade());
        let site = Site::at(&database.start());
        let (load, wire) = (Load::start(&input), Wire::to(&site.url));
        let mut rig = Self { workers: Vec::new(), load, site, wire, database, brokers, input, output, failpoints };
        rig.workers = Vec::from_iter((0..3).map(|_| rig.start_worker()));
        let grouped = json!({"time.field": "t", "group.by": "who", "aggregates": "count(*) AS count, sum(id) AS sum"});
        let jobs = [
            with(&grouped, json!({"window.type": "hopping", "window.size": "1m", "window.advance": "30s"})),
            with(&grouped, json!({"window.type": "session", "window.gap": "1s"})),
            json!({"select": "id, who"}),
        ];
        for (table, job) in TABLES.into_iter().zip(jobs) {
            rig.create(&rig.name_of(table), with(&job, json!({"table.name.format": table})));
        }
        rig.create_writer();
        rig.site.sql(concat!(include_str!("../full_disk.sql"), "DELETE FROM disk_is_full"));
        rig.wait_until_caught_up();
        rig
    }

    pub fn start_worker(&self) -> Worker {
        self.site.serve_with(|command| {
            command.env("HEXLINE_DATABASE_URL", &self.wire.url).env("HEXLINE_KAFKA", self.brokers.for_workers());
            command.env("FAILPOINTS", self.failpoints);
        })
    }

    pub fn name_of(&self, table: &str) -> String {
        format!("{}-{table}", self.site.name)
    }

    pub fn names(&self) -> Vec<String> {
        TABLES.iter().map(|table| self.name_of(table)).chain([self.output.name.clone()]).collect()
    }

    /// Repeats a call for as long as the answer is that the database is busy or away.
    pub fn call(&self, method: &str, path: &str, body: &Value) {
        wait_until(path, || {
            let (code, reply) = self.workers[0].call(method, path, body);
            assert!(code < 300 || code == 503 || (method, code) == ("DELETE", 404), "{reply}");
            code != 503
        });
    }

    pub fn replace_writer(&mut self) {
        self.call("DELETE", &format!("/connectors/{}", self.output.name), &Value::Null);
        self.output = Topic::unmade();
        self.create_writer();
    }

    fn create_writer(&self) {
        let topic = &self.output.name;
        self.create(topic, json!({"connector.class": "KafkaSink", "topic": topic, "table.name.format": null}));
    }

    fn create(&self, name: &str, job: Value) {
        let usual = self.site.config(json!({"name": name, "topics": self.input.name, "errors.tolerance": "all"}));
        self.call("PUT", &format!("/connectors/{name}/config"), &with(&usual, job));
    }

    /// With all that has been sent by now. No task may fail meanwhile.
    pub fn wait_until_caught_up(&self) {
        let sent = self.load.sent.load(SeqCst);
        for name in self.names() {
            self.workers[0].wait_for(&name, &format!("{name} has read {sent}"), |status| {
                assert!(!status.to_string().contains("FAILED"), "{status:#}");
                thread::sleep(Duration::from_millis(100));
                status["counters"]["read"].as_i64() >= Some(sent)
            });
        }
    }

    /// Ends the load, and tells how the results differ from what SQL makes of the input topic.
    pub fn judge(mut self) -> Vec<String> {
        self.brokers.wait_until_all_up();
        self.load.stop();
        self.wait_until_caught_up();
        let site = &self.site;
        wait_until("the outbox is delivered", || {
            let pending = "SELECT count(messages) FROM hexline.outbox WHERE connector";
            site.sql(&format!("{pending} = '{}'", self.output.name)) == ["0"]
        });
        self.workers.drain(..).for_each(|worker| assert!(worker.terminate().success()));
        for (table, topic) in [("sent", &self.input), ("written", &self.output)] {
            let lines = topic.messages().into_iter().flat_map(|(_, value)| value.unwrap().into_iter().chain([b'\n']));
            site.sql(&format!("CREATE TABLE {table} (value text)"));
            site.copy(&format!("COPY {table} FROM STDIN"), &Vec::from_iter(lines));
        }
        site.sql(include_str!("oracle.sql"));
        eprintln!("judging {} records", site.sql("SELECT count(*) FROM sent")[0]);

        let counters = format!(
            "SELECT connector, read, processed, bad, (SELECT count(*) FROM hexline.dead_letters letter \
             WHERE letter.connector = counters.connector) FROM hexline.counters WHERE connector IN ('{}')",
            self.names().join("', '")
        );
        let grouped = "SELECT window_start, window_end, who, count, sum FROM";
        [
            ("windowed", format!("{grouped} windowed"), "TABLE expected_windows"),
            ("sessions", format!("{grouped} sessions"), "TABLE expected_sessions"),
            ("plain", "SELECT id, who FROM plain".into(), "SELECT id, who FROM events"),
            ("topic", "SELECT (value::json ->> 'id')::bigint FROM written".into(), "SELECT id FROM events"),
            ("counters", counters, "SELECT name, expected_counters.* FROM hexline.connectors, expected_counters"),
        ]
        .into_iter()
        .flat_map(|(what, actual, expected)| {
            site.differences(&actual, expected).into_iter().map(move |it| format!("{what}: {it}"))
        })
        .collect()
    }
}

impl Load {
    fn start(topic: &Topic) -> Self {
        let mut load = Self { sent: Arc::default(), is_over: Arc::default(), thread: None };
        let (producer, sent, is_over) = (topic.producer(), Arc::clone(&load.sent), Arc::clone(&load.is_over));
        load.thread = Some(thread::spawn(move || {
            let mut random = fastrand::Rng::with_seed(0);
            while !is_over.load(SeqCst) {
                for id in (sent.load(SeqCst)..).take(20) {
                    let time = 1_700_000_000_000 + 50 * id + random.i64(0..5000);
                    let event = json!({"id": id, "who": random.u8(0..20), "t": time});
                    let value = if id % 97 == 0 { "{broken".to_owned() } else { event.to_string() };
                    let partition = Some(random.i32(0..PARTITIONS));
                    producer.send(Record { value: Some(value.as_bytes()), partition, ..Record::default() }).unwrap();
                }
                producer.flush().unwrap();
                sent.fetch_add(20, SeqCst);
                thread::sleep(Duration::from_millis(100));
            }
        }));
        load
    }

    fn stop(&mut self) {
        self.is_over.store(true, SeqCst);
        self.thread.take().into_iter().for_each(|thread| thread.join().unwrap());
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.is_over.store(true, SeqCst);
    }
}
