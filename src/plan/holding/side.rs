//! The input of a join with a table or a stream.

use std::sync::Arc;
use std::time::Duration;

use hexline_api::{Chunk, Converter, Event, Input, Partition, Path, Position, Result, Settings, Source, Task};

use crate::expr::{Expr, Scope, Slot, Syntax};
use crate::plan::{Declared, Fields, Plugins, Reading, Stages, Transforms, keys};

pub struct Side {
    pub(super) input: Prefixed,
    pub(super) key_converter: Arc<dyn Converter>,
    pub(super) value_converter: Arc<dyn Converter>,
    pub(super) transforms: Transforms,
    pub(super) fields: Fields,
    pub(super) stages: Stages,
    /// Its side of `on`.
    pub on: Vec<Expr>,
    /// Then a tombstone cannot tell where its row was filed, and a row can move.
    pub on_needs_value: bool,
    /// Its own key, for `<name>._key`.
    pub key: Option<Expr>,
    /// Whether its records take their turn by time.
    pub is_timed: bool,
    pub is_stream: bool,
    /// They come this many microseconds early, so that a record also finds the matches that follow it.
    pub lead: i64,
}

/// The same topic may be on both sides, so a side's partitions are stored under names of their own.
pub(super) struct Prefixed {
    inner: Arc<dyn Input>,
    name: String,
    prefix: Arc<str>,
}

struct PrefixedSource {
    inner: Box<dyn Source>,
    prefix: Arc<str>,
}

/// `<name>.field` is the side's `field`.
struct Unnamed<'f>(&'f mut Fields);

impl Side {
    pub(super) fn plan(
        own: &Settings,
        name: &str,
        on: &[Syntax],
        plugins: &Plugins,
        declared: &mut Declared,
        main: &Stages,
    ) -> Option<Self> {
        declared.add(own, keys::JOINED_INPUT);
        let input = plugins.input(own, declared);
        let [key_converter, value_converter] = plugins.converters(own, input.as_deref(), declared);
        let mut fields = Fields::default();
        let transforms = Transforms::plan(own, plugins, &mut fields, declared);
        let stages = Stages::of_time(own, &mut fields, input.as_deref(), Some(&main.zone));
        let (on, uses) = fields.watching(|fields| {
            Result::<Vec<_>>::from_iter(on.iter().map(|it| it.compile(&mut Unnamed(fields), &stages.zone)))
        });
        Some(Self {
            on: on.map_err(|error| own.fault(&keys::JOIN_ON, error)).ok()?,
            input: Prefixed { inner: input?, name: name.to_owned(), prefix: format!("joins.{name}:").into() },
            key_converter: key_converter?,
            value_converter: value_converter?,
            transforms,
            fields,
            stages,
            on_needs_value: !uses.is_empty(),
            key: None,
            is_timed: false,
            is_stream: false,
            lead: 0,
        })
    }

    /// A key that nothing reads may be in any format, so it is decoded only on request.
    pub(super) fn read_key(&mut self) {
        self.key = Syntax::parse("_key").and_then(|key| key.compile(&mut self.fields, &self.stages.zone)).ok();
    }

    /// Whether it is of some join, of this config or an earlier one.
    pub fn is_any(partition: &Partition) -> bool {
        partition.stream.strip_prefix("joins.").is_some_and(|rest| rest.contains(':'))
    }

    pub fn owns(&self, partition: &Partition) -> bool {
        partition.stream.starts_with(&*self.input.prefix)
    }

    pub fn reading(&self) -> Reading<'_> {
        let Self { input, key_converter, value_converter, transforms, fields, stages, .. } = self;
        Reading {
            input,
            key_converter: &**key_converter,
            value_converter: &**value_converter,
            transforms,
            fields,
            stages,
        }
    }

    /// The source itself, and those of these positions that are its own.
    pub fn unprefixed(&self, read: &[(Partition, Position)]) -> (Arc<dyn Input>, Vec<(Partition, Position)>) {
        let own = read.iter().filter(|(partition, _)| self.owns(partition));
        (Arc::clone(&self.input.inner), own.map(|(at, it)| (without(&self.input.prefix, at), it.clone())).collect())
    }
}

impl Scope for Unnamed<'_> {
    fn field(&mut self, path: &Path) -> Result<Slot> {
        self.0.field(&Path(path.0[1..].to_vec()))
    }
}

impl Input for Prefixed {
    fn open(&self, task: &Task) -> Result<Box<dyn Source>> {
        let mut task = task.clone();
        task.connector += &format!("-join-{}", self.name);
        Ok(Box::new(PrefixedSource { inner: self.inner.open(&task)?, prefix: Arc::clone(&self.prefix) }))
    }

    fn place(&self, partition: &Partition, offset: i64) -> String {
        format!("join {}: {}", self.name, self.inner.place(&without(&self.prefix, partition), offset))
    }

    fn warnings(&self) -> Vec<String> {
        self.inner.warnings().iter().map(|warning| format!("join {}: {warning}", self.name)).collect()
    }
}

impl Source for PrefixedSource {
    fn poll(&mut self, chunk: &mut Chunk, wait: Duration) -> Result<Event> {
        let with = |at: &Partition| Partition { stream: format!("{}{}", self.prefix, at.stream).into(), ..*at };
        let all = |partitions: Vec<Partition>| partitions.iter().map(with).collect();
        chunk.partition = without(&self.prefix, &chunk.partition);
        let event = self.inner.poll(chunk, wait)?;
        chunk.partition = with(&chunk.partition);
        Ok(match event {
            Event::Discovered(partitions) => Event::Discovered(all(partitions)),
            Event::Assigned(partitions) => Event::Assigned(all(partitions)),
            Event::Revoked(partitions) => Event::Revoked(all(partitions)),
            Event::CaughtUp(partitions) => Event::CaughtUp(all(partitions)),
            other => other,
        })
    }

    fn position_after(&self, records: usize) -> Position {
        self.inner.position_after(records)
    }

    fn seek(&mut self, positions: &[(Partition, Option<Position>)]) -> Result<()> {
        self.inner.seek(&Vec::from_iter(positions.iter().map(|(at, it)| (without(&self.prefix, at), it.clone()))))
    }

    fn committed(&mut self, positions: &[(Partition, Position)]) {
        self.inner.committed(&Vec::from_iter(positions.iter().map(|(at, it)| (without(&self.prefix, at), it.clone()))));
    }
}

fn without(prefix: &str, partition: &Partition) -> Partition {
    Partition { stream: partition.stream.strip_prefix(prefix).unwrap_or(&partition.stream).into(), ..*partition }
}
