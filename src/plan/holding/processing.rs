//! The `dedupe.*` and `processor.*` keys.

use std::sync::Arc;
use std::time::Duration;

use hexline_api::processor::AnyProcessor;
use hexline_api::{Key, Kind, Result, Settings, Type};

use crate::expr::{Expr, Syntax};
use crate::plan::aggregation::check_names;
use crate::plan::plugins::configure;
use crate::plan::stages::{forbid, region_source, require};
use crate::plan::{Declared, Fields, Plugins, RegionSource, Stages, keys};
use crate::process::{Dedupe, Geofence};
use crate::spatial::SharedFeatures;

pub const GEOFENCE: &str = "geofence";

pub struct Processing {
    pub name: String,
    pub processor: Arc<dyn AnyProcessor>,
    pub key: Vec<Expr>,
    pub reads: Vec<Expr>,
    /// Of its outputs, with the key's first. With none it passes records on.
    pub columns: Option<Vec<(String, Option<Type>)>>,
    pub is_dedupe: bool,
    pub fences: Option<FeaturesToRead>,
}

/// Shapes that the connector has to read before its first record.
pub struct FeaturesToRead {
    /// The config key that names them.
    pub key: String,
    pub source: RegionSource,
    pub id: Option<String>,
    pub refresh: Duration,
    pub shared: SharedFeatures,
}

pub(super) struct Chosen {
    name: &'static str,
    pub processor: Arc<dyn AnyProcessor>,
    fences: Option<FeaturesToRead>,
}

pub(super) fn choose(settings: &Settings, plugins: &Plugins, declared: &mut Declared) -> Option<Chosen> {
    if !settings.is_set(&keys::PROCESSOR) {
        forbid(settings, &[keys::PROCESSOR_KEY], "there is no processor");
        return None;
    }
    require(settings, &[keys::PROCESSOR_KEY], "a processor");
    let own = settings.under("processor.");
    let names = plugins.processors.iter().map(|plugin| plugin.name).chain([GEOFENCE]);
    let Some(at) = settings.parse(&keys::PROCESSOR, |name| Plugins::find(names, name)) else {
        declared.add(&own, &[Key::new("", Kind::Prefix, "")]);
        return None;
    };
    if let Some(plugin) = plugins.processors.get(at) {
        own.declare(plugin.keys);
        return Some(Chosen { name: plugin.name, processor: configure(plugin, &own, declared)?, fences: None });
    }
    declared.add(&own, &[keys::FEATURES, keys::GEOFENCE].concat());
    let dwell = own.duration(&keys::DWELL).map(|dwell| dwell.as_micros() as i64);
    let fences = FeaturesToRead::plan(&own, own.text(&keys::FENCE_ID))?;
    let processor = Arc::new(Geofence { fences: fences.shared.clone(), dwell });
    Some(Chosen { name: GEOFENCE, processor, fences: Some(fences) })
}

impl Processing {
    pub(super) fn plan(settings: &Settings, chosen: Chosen, fields: &mut Fields, stages: &Stages) -> Option<Self> {
        let Chosen { name, processor, fences } = chosen;
        let read = |(key, text): (Key, String)| {
            let compiled = Syntax::parse(&text).and_then(|syntax| syntax.compile(fields, &stages.zone));
            compiled.map_err(|error| settings.under("processor.").fault(&key, error)).ok()
        };
        let reads = Vec::from_iter(processor.reads().into_iter().map(read));
        let (names, key): (Vec<_>, Vec<_>) = key_of(settings, &keys::PROCESSOR_KEY, fields, stages)?;
        let columns = processor.columns().map(|own| {
            let columns = Vec::from_iter(names.into_iter().zip(key.iter().map(Expr::kind)).chain(own));
            check_names(settings, &keys::PROCESSOR_KEY, &columns, 0);
            columns
        });
        let reads = Option::from_iter(reads)?;
        Some(Self { name: name.to_owned(), processor, key, reads, columns, is_dedupe: false, fences })
    }

    pub(super) fn dedupe(settings: &Settings, fields: &mut Fields, stages: &Stages) -> Option<Self> {
        if !settings.is_set(&keys::DEDUPE_BY) {
            forbid(settings, &[keys::DEDUPE_WITHIN], "there is no dedupe.by");
        }
        let within = settings.duration(&keys::DEDUPE_WITHIN).map(|within| within.as_micros() as i64);
        Some(Self {
            name: "dedupe".to_owned(),
            processor: Arc::new(Dedupe { within }),
            key: key_of(settings, &keys::DEDUPE_BY, fields, stages)?.1,
            reads: Vec::new(),
            columns: None,
            is_dedupe: true,
            fences: None,
        })
    }
}

fn key_of(settings: &Settings, key: &Key, fields: &mut Fields, stages: &Stages) -> Option<(Vec<String>, Vec<Expr>)> {
    settings.parse(key, |text| {
        let items = Syntax::parse_list(text)?.into_iter();
        Result::from_iter(items.map(|item| Ok((item.name, item.syntax.compile(fields, &stages.zone)?))))
    })
}

impl FeaturesToRead {
    pub(super) fn plan(own: &Settings, id: Option<&str>) -> Option<Self> {
        let (source, refresh) = (own.parse(&keys::FEATURE_SOURCE, region_source), own.duration(&keys::FEATURE_REFRESH));
        Some(Self {
            key: own.name(&keys::FEATURE_SOURCE),
            source: source?,
            id: id.map(String::from),
            refresh: refresh?,
            shared: SharedFeatures::default(),
        })
    }
}
