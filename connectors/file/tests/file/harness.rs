//! A temporary file, and a source on it that is driven as a task would drive it.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexline_api::{Chunk, Config, DateOrder, Error, ErrorKind, Event, Partition, Position, Result, Settings};
use hexline_api::{Input, Source, Task};
use hexline_file::FILE_SOURCE;
use tempfile::TempDir;

pub struct Fixture {
    pub path: PathBuf,
    pub task: Task,
    config: Config,
    folder: TempDir,
}

pub struct Run {
    pub source: Box<dyn Source>,
    partitions: Vec<Partition>,
    /// What a task would have committed.
    pub stored: Stored,
}

pub type Stored = BTreeMap<Partition, Position>;

/// What came before the source had no more to give.
#[derive(Debug, Default)]
pub struct Delivery {
    pub columns: Vec<String>,
    pub date_order: Option<DateOrder>,
    pub files: Vec<String>,
    pub lines: Vec<i64>,
    /// A typed row as `[Int(1), Null]`, a line of JSON as it is, or `fault: …`.
    pub records: Vec<String>,
    pub bytes: Vec<Vec<u8>>,
    pub position: Option<Position>,
    pub last_event: Option<Event>,
}

pub fn file(content: impl AsRef<[u8]>) -> Fixture {
    let fixture = missing_file();
    fixture.write(content);
    fixture
}

pub fn missing_file() -> Fixture {
    let folder = TempDir::new().unwrap();
    let mut task = Task::default();
    task.stops_at_end = true;
    Fixture { path: folder.path().join("events.txt"), task, config: Config::default(), folder }
}

/// A source on `path`, in an empty folder.
pub fn at(path: &str) -> Fixture {
    let mut fixture = missing_file();
    fixture.path = fixture.beside(path);
    fixture
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Delivery>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} lacks {words:?}");
    error
}

impl Fixture {
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.config.set(format!("source.{key}"), value);
        self
    }

    pub fn needing(mut self, fields: &[&str]) -> Self {
        self.task.fields = Some(fields.iter().map(|&field| field.into()).collect());
        self
    }

    pub fn followed(mut self) -> Self {
        self.task.stops_at_end = false;
        self
    }

    pub fn write(&self, content: impl AsRef<[u8]>) {
        fs::write(&self.path, content).unwrap();
    }

    pub fn append(&self, content: impl AsRef<[u8]>) {
        OpenOptions::new().append(true).open(&self.path).unwrap().write_all(content.as_ref()).unwrap();
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.beside(name).parent().unwrap()).unwrap();
        fs::write(self.beside(name), content).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.beside(from), self.beside(to)).unwrap();
    }

    pub fn input(&self) -> Result<Arc<dyn Input>> {
        let (mut config, worker) = (self.config.clone(), Config::default());
        config.set("source.path", self.path.to_str().unwrap());
        let settings = Settings::new(&config, &worker).under("source.");
        let input = (FILE_SOURCE.configure)(&settings);
        settings.faults().first().map_or_else(|| Ok(input.unwrap()), |fault| Err(Error::config(fault)))
    }

    /// For any number of files. Each is placed when the source assigns it.
    pub fn start_from(&self, stored: &Stored) -> Result<Run> {
        Ok(Run { source: self.input()?.open(&self.task)?, partitions: Vec::new(), stored: stored.clone() })
    }

    /// For one file.
    pub fn start(&self, position: Option<Position>) -> Result<Run> {
        let mut run = self.start_from(&Stored::new())?;
        let mut poll = || run.source.poll(&mut Chunk::default(), Duration::ZERO);
        let Event::Discovered(partitions) = poll()? else { panic!("the files are not announced") };
        assert_eq!([poll()?, poll()?], [Event::Assigned(partitions.clone()), Event::Quiet]);
        run.partitions = partitions;
        run.seek(position)?;
        Ok(run)
    }

    pub fn resume(&self, position: Option<Position>) -> Result<Delivery> {
        self.start(position)?.drain()
    }

    pub fn read(&self) -> Delivery {
        self.resume(None).unwrap()
    }
}

impl Run {
    pub fn seek(&mut self, position: Option<Position>) -> Result<()> {
        self.source.seek(&[(self.partitions[0].clone(), position)])
    }

    /// The next records, which come once the source has listed its files again.
    pub fn next(&mut self) -> Delivery {
        let began = Instant::now();
        loop {
            let delivery = self.drain().unwrap();
            if !delivery.records.is_empty() {
                return delivery;
            }
            assert!(began.elapsed() < Duration::from_secs(60), "nothing came: {delivery:?}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn drain(&mut self) -> Result<Delivery> {
        let (mut delivery, mut chunk) = (Delivery::default(), Chunk::default());
        loop {
            chunk.clear();
            match self.source.poll(&mut chunk, Duration::ZERO)? {
                Event::Records => assert!(self.partitions.contains(&chunk.partition)),
                Event::Assigned(new) => {
                    self.source
                        .seek(&Vec::from_iter(new.iter().map(|it| (it.clone(), self.stored.get(it).cloned()))))?;
                    self.partitions.extend(new);
                    continue;
                }
                Event::Discovered(_) | Event::Revoked(_) => continue,
                event => return Ok(Delivery { last_event: Some(event), ..delivery }),
            }
            delivery.columns = chunk.columns.as_deref().unwrap_or_default().to_vec();
            delivery.date_order = chunk.date_order;
            delivery.position = Some(self.source.position_after(chunk.len()));
            self.stored.insert(chunk.partition.clone(), self.source.position_after(chunk.len()));
            for record in chunk.records() {
                delivery.files.push(chunk.partition.stream.to_string());
                delivery.lines.push(record.offset);
                delivery.bytes.push(record.value.unwrap().to_vec());
                delivery.records.push(match (record.fault, &chunk.columns) {
                    (Some(fault), _) => format!("fault: {fault}"),
                    (None, Some(_)) => format!("{:?}", record.row),
                    (None, None) => String::from_utf8_lossy(record.value.unwrap()).into(),
                });
            }
        }
    }
}

impl Delivery {
    /// The lines of the faults, each of which must have these words.
    #[track_caller]
    pub fn faults(&self, words: &str) -> Vec<i64> {
        let faults = self.lines.iter().zip(&self.records).filter(|(_, record)| record.starts_with("fault: "));
        faults.inspect(|(_, fault)| assert!(fault.contains(words), "{fault}")).map(|(&line, _)| line).collect()
    }
}
