//! One test's database and folder, and `hexline run` against them.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use postgres::{Client, NoTls, SimpleQueryMessage};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{service, with};

pub struct Site {
    /// Unique, so it serves as the connector's name, which names a Kafka group.
    pub name: String,
    pub url: String,
    client: RefCell<Client>,
    folder: TempDir,
    is_on_shared_server: bool,
}

/// What a finished command left.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    pub fn new() -> Self {
        let (name, server) = (format!("test_{:x}", fastrand::u64(..)), service("HEXLINE_DATABASE_URL"));
        connect(&server).batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
        let url = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
        Self { client: connect(&url).into(), name, url, folder: TempDir::new().unwrap(), is_on_shared_server: true }
    }

    /// On a server of the test's own.
    pub fn at(url: &str) -> Self {
        let (name, folder) = (format!("test_{:x}", fastrand::u64(..)), TempDir::new().unwrap());
        Self { client: connect(url).into(), name, url: url.to_owned(), folder, is_on_shared_server: false }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn append(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::File::options().append(true).open(self.path(name)).unwrap().write_all(contents.as_ref()).unwrap();
    }

    /// A `PostgresSink` of this site's name that writes the table `results`, with `more` keys.
    pub fn config(&self, more: Value) -> Value {
        with(&json!({"name": self.name, "connector.class": "PostgresSink", "table.name.format": "results"}), more)
    }

    pub fn file_config(&self, path: &Path, more: Value) -> Value {
        with(&self.config(json!({"source.class": "FileSource", "source.path": path})), more)
    }

    /// The binary, set to this site's database and the broker.
    pub fn hexline(&self) -> Command {
        let mut command = Command::new(super::binary());
        command.env("HEXLINE_DATABASE_URL", &self.url).current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    /// `hexline run --json`, not yet started.
    pub fn run_command(&self, config: &Value) -> Command {
        let mut command = self.hexline();
        command.args(["run", "--json"]).arg(self.write(&format!("{:x}.json", fastrand::u64(..)), config.to_string()));
        command
    }

    pub fn run(&self, config: &Value, flags: &[&str]) -> Outcome {
        self.run_command(config).args(flags).output().unwrap().into()
    }

    /// Each row as its columns' text with `|` between them. Any number of statements may be given.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> Vec<String> {
        self.try_sql(sql).unwrap_or_else(|error| panic!("{sql}\n{error:?}"))
    }

    pub fn try_sql(&self, sql: &str) -> Result<Vec<String>, postgres::Error> {
        if self.client.borrow_mut().batch_execute("").is_err() {
            self.client.replace(try_connect(&self.url)?);
        }
        let messages = self.client.borrow_mut().simple_query(sql)?;
        let rows =
            messages.iter().filter_map(|it| if let SimpleQueryMessage::Row(row) = it { Some(row) } else { None });
        Ok(rows.map(|row| Vec::from_iter((0..row.len()).map(|at| row.get(at).unwrap_or("NULL"))).join("|")).collect())
    }

    /// Runs a `COPY … FROM STDIN`.
    #[track_caller]
    pub fn copy(&self, sql: &str, data: &[u8]) {
        let mut client = self.client.borrow_mut();
        let mut writer = client.copy_in(sql).unwrap();
        writer.write_all(data).unwrap();
        writer.finish().unwrap();
    }

    /// Up to ten rows that only one of the two queries gives. It is an error for `expected` to give none at all.
    #[track_caller]
    pub fn differences(&self, actual: &str, expected: &str) -> Vec<String> {
        self.sql(&format!(
            "WITH actual AS ({actual}), expected AS ({expected})
             SELECT 'nothing is expected', NULL WHERE NOT EXISTS (TABLE expected)
             UNION ALL (SELECT 'extra', row::text FROM (TABLE actual EXCEPT ALL TABLE expected) row LIMIT 5)
             UNION ALL (SELECT 'missing', row::text FROM (TABLE expected EXCEPT ALL TABLE actual) row LIMIT 5)"
        ))
    }

    #[track_caller]
    pub fn assert_same(&self, actual: &str, expected: &str) {
        assert_eq!(self.differences(actual, expected), [""; 0]);
    }

    /// How many records this site's connector has committed; 0 while that cannot be told.
    pub fn read(&self) -> i64 {
        let rows = self.try_sql(&format!("SELECT read FROM hexline.counters WHERE connector = '{}'", self.name));
        rows.ok().and_then(|rows| rows.first()?.parse().ok()).unwrap_or(0)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if self.is_on_shared_server {
            let drop = format!("DROP DATABASE {} WITH (FORCE)", self.name);
            let _ =
                Client::connect(&service("HEXLINE_DATABASE_URL"), NoTls).map(|mut server| server.batch_execute(&drop));
        }
    }
}

impl Outcome {
    /// Expects success, and gives `[processed, filtered, skipped, late, bad]` once they add up to `read`.
    #[track_caller]
    pub fn counters(&self) -> [i64; 5] {
        assert_eq!(self.code, Some(0), "{self:#?}");
        let counters: Value = serde_json::from_str(&self.stdout).unwrap();
        let parts = ["processed", "filtered", "skipped", "late", "bad"].map(|name| counters[name].as_i64().unwrap());
        assert_eq!(counters["read"], parts.iter().sum::<i64>());
        parts
    }

    /// Expects this exit status, and a message with each of the words.
    #[track_caller]
    pub fn assert_fails(&self, code: i32, words: &[&str]) {
        assert_eq!(self.code, Some(code), "{self:#?}");
        words.iter().for_each(|word| assert!(self.stderr.contains(word), "no {word:?} in {self:#?}"));
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

fn connect(url: &str) -> Client {
    try_connect(url).unwrap()
}

/// For a role named hexline, the default path would put a test's own tables in schema `hexline`.
fn try_connect(url: &str) -> Result<Client, postgres::Error> {
    url.parse::<postgres::Config>()?.options("-c search_path=public").connect(NoTls)
}
