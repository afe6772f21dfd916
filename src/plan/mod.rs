//! A config becomes typed stages, or a list of all its faults. Nothing here does I/O.

mod aggregation;
mod declared;
mod document;
mod errors;
mod fields;
mod holding;
pub mod keys;
mod messages;
mod plugins;
mod projection;
mod redaction;
#[cfg(test)]
mod reference;
mod secrets;
mod stages;
mod table;
#[cfg(test)]
mod tests;
mod timeline;
mod timing;
mod transforms;
mod windowing;

use std::sync::Arc;
use std::time::Duration;

use hexline_api::{Config, Converter, Error, Fault, Input, Output, Settings};
use xxhash_rust::xxh3::xxh3_64;

pub use aggregation::Aggregation;
pub use declared::{Declared, Definition};
pub use document::{config_from_bytes, config_from_json, json_from_bytes, named};
pub use errors::Errors;
pub use fields::{Fields, Part, slot};
pub use holding::{AsOf, FeaturesToRead, Holding, Join, JoinMode, Joined, Lookup, Processing, Side};
pub use messages::{Destination, Messages};
pub use plugins::Plugins;
pub use projection::{FoundKey, Projection, WriteMode};
pub use stages::{Location, LocationSource, RegionSource, Stages};
pub use table::{Dialect, TableTarget};
pub use timeline::{Timeline, TimelineOutput};
pub use timing::Timing;
pub use transforms::Transforms;

pub struct Plan {
    pub name: String,
    /// Tells workers that run the same config from those that run another.
    pub config_hash: i64,
    pub definition: Definition,
    pub warnings: Vec<String>,
    pub input: Arc<dyn Input>,
    pub tasks: usize,
    pub key_converter: Arc<dyn Converter>,
    pub value_converter: Arc<dyn Converter>,
    pub transforms: Transforms,
    pub fields: Fields,
    pub stages: Stages,
    pub holding: Option<Holding>,
    pub timing: Timing,
    pub cache_bytes: usize,
    pub work: Work,
    pub target: Target,
    pub keeps_bad_records: bool,
    pub errors: Errors,
    pub commit_interval: Duration,
    pub may_rebuild: bool,
    pub may_lose_input: bool,
}

/// How one input's records are read and placed.
#[derive(Clone, Copy)]
pub struct Reading<'p> {
    pub input: &'p dyn Input,
    pub key_converter: &'p dyn Converter,
    pub value_converter: &'p dyn Converter,
    pub transforms: &'p Transforms,
    pub fields: &'p Fields,
    pub stages: &'p Stages,
}

pub enum Work {
    Aggregate(Box<Aggregation>),
    /// Each record is a row.
    Project(Box<Projection>),
}

pub enum Target {
    Table(Box<TableTarget>),
    Messages(Messages),
}

/// What a config is checked against.
pub struct Planner {
    pub plugins: Plugins,
    pub worker: Config,
}

impl Planner {
    /// `is_live` is false for a run that stops at the end of its input.
    pub fn plan(&self, config: &Config, is_live: bool) -> Result<Plan, Vec<Fault>> {
        let settings = Settings::new(config, &self.worker);
        let mut declared = Declared::default();
        let plan = self.build(config, &settings, &mut declared, is_live);
        let (unknown, warnings) = declared.check_unknown(config);
        let faults = [settings.faults(), unknown].concat();
        match plan {
            Some(plan) if faults.is_empty() => Ok(Plan { warnings, definition: declared.definition(config), ..plan }),
            _ => Err(faults),
        }
    }

    /// Goes on past each fault, so that all are found; `?` comes only at the end.
    fn build(&self, config: &Config, settings: &Settings, declared: &mut Declared, is_live: bool) -> Option<Plan> {
        declared.add(settings, &keys::pipeline());
        let name = settings.parse(&keys::NAME, check_name);
        let ends = self.plugins.ends(settings, declared);
        let input = ends.input.clone();
        let [key_converter, value_converter] = self.plugins.converters(settings, input.as_deref(), declared);

        let mut fields = Fields::default();
        let transforms = Transforms::plan(settings, &self.plugins, &mut fields, declared);
        let errors =
            Errors::plan(settings, self.plugins.sinks.first().filter(|_| ends.writes_table), &mut fields, declared);
        let mut stages = Stages::plan(settings, &mut fields, input.as_deref());
        let mut holding =
            Holding::plan(settings, &self.plugins, declared, input.as_deref(), (&mut fields, &mut stages));
        let timing = Timing::plan(settings);
        let is_backfill = !is_live && input.as_ref().is_none_or(|input| input.is_backfill());
        let work = if Aggregation::is_asked(settings) {
            let aggregation = Aggregation::plan(settings, &self.plugins.aggregates, &stages, &mut fields, is_backfill);
            aggregation.map(|aggregation| Work::Aggregate(Box::new(aggregation)))
        } else {
            Projection::plan(settings, &stages, &mut fields, ends.writes_table).map(|row| Work::Project(Box::new(row)))
        };
        let target = if ends.writes_table {
            TableTarget::plan(settings, name.unwrap_or("connector")).map(|table| Target::Table(Box::new(table)))
        } else {
            let converters = [keys::OUTPUT_KEY_CONVERTER, keys::OUTPUT_VALUE_CONVERTER]
                .map(|key| self.plugins.converter(settings, &key, declared));
            Messages::plan(settings, &stages, &mut fields, work.as_ref(), converters, &ends).map(Target::Messages)
        };
        if let Some(holding) = &mut holding {
            holding.read_keys(&fields);
            holding.check(settings, &timing, is_backfill, matches!(&work, Some(Work::Project(row)) if row.deletes));
        }
        let cache_bytes = settings.int(&keys::CACHE_BYTES);

        let tasks = settings.int(&keys::TASKS);
        let tolerance = settings.choice(&keys::TOLERANCE);
        let commit_interval = settings.duration(&keys::COMMIT_INTERVAL);
        let on_change = settings.choice(&keys::ON_CHANGE);
        let may_lose_input = settings.flag(&keys::FORCE);
        let entries: Vec<_> = config.iter().collect();
        Some(Plan {
            name: name?.to_owned(),
            config_hash: xxh3_64(serde_json::json!(entries).to_string().as_bytes()).cast_signed(),
            definition: Definition::default(),
            warnings: Vec::new(),
            tasks: (tasks? as usize).min(input.as_ref()?.max_tasks()),
            input: input?,
            key_converter: key_converter?,
            value_converter: value_converter?,
            transforms,
            fields,
            stages,
            holding,
            timing,
            cache_bytes: cache_bytes? as usize,
            work: work?,
            target: target?,
            keeps_bad_records: tolerance? == "all",
            errors,
            commit_interval: commit_interval?,
            may_rebuild: on_change? == "rebuild",
            may_lose_input,
        })
    }
}

impl Plan {
    /// Of the connector's own input.
    pub fn reading(&self) -> Reading<'_> {
        let intake = self.holding.as_ref().and_then(|holding| holding.intake.as_ref());
        let (fields, stages) = intake.map_or((&self.fields, &self.stages), |(fields, stages)| (fields, stages));
        Reading { transforms: &self.transforms, fields, stages, ..self.output_reading() }
    }

    /// Of a processor's outputs.
    pub fn output_reading(&self) -> Reading<'_> {
        Reading {
            input: &*self.input,
            key_converter: &*self.key_converter,
            value_converter: &*self.value_converter,
            transforms: Transforms::NONE,
            fields: &self.fields,
            stages: &self.stages,
        }
    }

    /// The joins that read an input of their own, each with its number.
    pub fn sides(&self) -> impl Iterator<Item = (usize, &Side)> {
        self.holding.iter().flat_map(Holding::sides)
    }

    /// The tasks after the plan's own read the sides of its joins.
    pub fn side_of_task(&self, index: usize) -> Option<(usize, &Side)> {
        self.sides().nth(index.checked_sub(self.tasks)?)
    }

    /// Whether it reads shapes or looks rows up beside its results.
    pub fn reads_tables(&self) -> bool {
        let features = self.holding.iter().flat_map(Holding::features).map(|features| &features.source);
        let mut joins = self.holding.iter().flat_map(|holding| &holding.joins);
        features.chain(self.stages.regions.iter().map(|it| &it.source)).any(|it| matches!(it, RegionSource::Table(_)))
            || joins.any(|join| matches!(join.with, Joined::Lookup { lookup: Lookup::Postgres { url: None, .. }, .. }))
    }

    /// Whether a record's effect depends on those before it.
    pub fn has_state(&self) -> bool {
        self.aggregation().is_some() || self.holding.as_ref().is_some_and(Holding::has_state)
    }

    /// Whether records wait for their turn in order of time.
    pub fn is_ordered(&self) -> bool {
        self.holding.as_ref().is_some_and(|holding| holding.is_ordered)
    }

    /// Whether stream time makes anything final.
    pub fn has_closure(&self) -> bool {
        self.closing().is_some() || self.is_ordered() && self.timing.grace.is_some()
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.aggregation()?.timeline.as_ref()
    }

    pub fn aggregation(&self) -> Option<&Aggregation> {
        match &self.work {
            Work::Aggregate(aggregation) => Some(aggregation),
            Work::Project(_) => None,
        }
    }

    /// Where the relay delivers the outbox, if anything goes through it.
    pub fn output(&self) -> Option<&dyn Output> {
        match &self.target {
            Target::Messages(messages) => Some(&*messages.output),
            Target::Table(_) => self.errors.queue.as_ref()?.output.as_deref(),
        }
    }

    /// The aggregation, if its windows ever close.
    pub fn closing(&self) -> Option<&Aggregation> {
        self.aggregation().filter(|aggregation| aggregation.windowing.grace.is_some())
    }
}

/// A name ends up in a URL's path and in Kafka's group and transaction ids.
fn check_name(name: &str) -> hexline_api::Result<&str> {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        Err(Error::config(format!("a name has at most {LONGEST} bytes.")))
    } else if name.contains(char::is_control) || [".", ".."].contains(&name) {
        Err(Error::config(format!("{name:?} could not be reached through a URL. Choose another name.")))
    } else {
        Ok(name)
    }
}
