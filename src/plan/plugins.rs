//! The installed plugins, and how a config's class names find them.

use std::collections::HashSet;
use std::sync::Arc;

use hexline_api::processor::AnyProcessor;
use hexline_api::{
    AggregatePlugin, Converter, Error, Input, Key, Output, Plugin, Predicate, Result, Settings, Transform,
};

use super::stages::forbid;
use super::{Declared, Dialect, keys};

/// What a config can name. The default is all that comes with hexline.
#[derive(Clone)]
pub struct Plugins {
    /// The first of each is the other end of a connector that names only one.
    pub(crate) sources: Vec<Plugin<dyn Input>>,
    pub(crate) sinks: Vec<Plugin<dyn Output>>,
    pub(crate) converters: Vec<Plugin<dyn Converter>>,
    pub(crate) transforms: Vec<Plugin<dyn Transform>>,
    pub(crate) predicates: Vec<Plugin<dyn Predicate>>,
    pub(crate) aggregates: Vec<AggregatePlugin>,
    pub(crate) processors: Vec<Plugin<dyn AnyProcessor>>,
}

/// What `connector.class` can name.
pub struct Class {
    pub name: &'static str,
    pub help: &'static str,
    pub is_sink: bool,
    /// Its own keys and those of its default other end. Of the pipeline's, only those that it declares anew.
    pub keys: Vec<Key>,
}

pub(super) struct Ends {
    pub input: Option<Arc<dyn Input>>,
    pub writes_table: bool,
    pub writes_topics: bool,
    /// The sink, and the values of the keys that say where it writes.
    pub output: Option<(Arc<dyn Output>, String)>,
}

impl Plugins {
    pub(crate) fn classes(&self) -> Vec<Class> {
        let (from_kafka, to_kafka) = (self.sources[0].keys, self.sinks[0].keys);
        let class = |name, help, is_sink, keys: &[&[Key]]| Class { name, help, is_sink, keys: distinct(keys) };
        // The one sink that is no plugin, because it shares the store's transaction.
        let tables = Dialect::ALL.map(|it| class(it.class(), it.help(), true, &[it.keys(), keys::TABLE, from_kafka]));
        let sinks = self.sinks.iter().map(|it| class(it.name, it.help, true, &[it.keys, from_kafka, keys::MESSAGES]));
        let sources =
            self.sources[1..].iter().map(|it| class(it.name, it.help, false, &[it.keys, to_kafka, keys::MESSAGES]));
        tables.into_iter().chain(sinks).chain(sources).collect()
    }

    /// Those of every plugin, without the prefixes that a config gives them.
    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        fn of<T: ?Sized>(plugins: &[Plugin<T>]) -> impl Iterator<Item = &Key> {
            plugins.iter().flat_map(|plugin| plugin.keys)
        }
        let stages = of(&self.converters).chain(of(&self.transforms)).chain(of(&self.predicates));
        of(&self.sources).chain(of(&self.sinks)).chain(stages).chain(of(&self.processors))
    }

    pub(crate) fn class(&self, name: &str) -> Result<Class> {
        let mut classes = self.classes();
        let at = Self::find(classes.iter().map(|class| class.name), name)?;
        Ok(classes.swap_remove(at))
    }

    /// The place of a class name among others.
    pub(crate) fn find(installed: impl Iterator<Item = &'static str> + Clone, name: &str) -> Result<usize> {
        let short = short_class_name(name);
        let exact = installed.clone().position(|known| known == name);
        let loose = || installed.clone().position(|known| short_class_name(known).eq_ignore_ascii_case(short));
        exact.or_else(loose).ok_or_else(|| {
            Error::config(format!(
                "{name:?} is not installed. These are: {}.",
                installed.collect::<Vec<_>>().join(", ")
            ))
        })
    }

    pub(super) fn ends(&self, settings: &Settings, declared: &mut Declared) -> Ends {
        let dialect = Dialect::of(settings);
        let class = if settings.is_set(&keys::CLASS) {
            settings
                .parse(&keys::CLASS, |name| self.class(if dialect == Dialect::Own { name } else { dialect.class() }))
        } else {
            let choices: String = self.classes().iter().map(|it| format!("\n    {}: {}", it.name, it.help)).collect();
            settings.fault(&keys::CLASS, format_args!("this key is required. It is one of:{choices}"));
            None
        };
        let Some(class) = class else {
            declared.give_up();
            return Ends { input: None, writes_table: true, writes_topics: false, output: None };
        };

        settings.declare(&class.keys);
        let input = if let Some(source) = self.sources.iter().find(|source| source.name == class.name) {
            if settings.is_set(&keys::SOURCE_CLASS) {
                settings.fault(&keys::SOURCE_CLASS, "connector.class already names the source. Name a sink there.");
            }
            configure(source, settings, declared)
        } else {
            self.input(settings, declared)
        };

        let writes_table = class.name == dialect.class();
        declared.add(settings, dialect.keys());
        declared.add(settings, if writes_table { keys::TABLE } else { keys::MESSAGES });
        let sink = self.sinks.iter().find(|sink| sink.name == class.name).unwrap_or(&self.sinks[0]);
        let writes_topics = !writes_table && sink.name == self.sinks[0].name;
        let output = (!writes_table).then(|| {
            if !writes_topics {
                forbid(settings, &[keys::ROUTE], "only topics and tables can be routed to");
                forbid(
                    settings,
                    &[keys::QUEUE_TOPIC],
                    "only a connector that writes topics or tables has a dead-letter topic",
                );
            }
            let place = sink.keys.iter().filter(|key| key.is_defining);
            let place: Vec<_> = place.filter_map(|key| Some(format!("{} {}", key.name, settings.text(key)?))).collect();
            Some((
                configure(sink, settings, declared)?,
                if place.is_empty() { sink.name.to_owned() } else { place.join(", ") },
            ))
        });
        Ends { input, writes_table, writes_topics, output: output.flatten() }
    }

    /// Kafka, unless `source.class` names another.
    pub(super) fn input(&self, settings: &Settings, declared: &mut Declared) -> Option<Arc<dyn Input>> {
        match settings.is_set(&keys::SOURCE_CLASS) {
            true => named(&self.sources, settings, &keys::SOURCE_CLASS, "source.", declared),
            false => configure(&self.sources[0], settings, declared),
        }
    }

    /// For an input's keys and values.
    pub(super) fn converters(
        &self,
        settings: &Settings,
        input: Option<&dyn Input>,
        declared: &mut Declared,
    ) -> [Option<Arc<dyn Converter>>; 2] {
        let [key, value] =
            [keys::KEY_CONVERTER, keys::VALUE_CONVERTER].map(|key| self.converter(settings, &key, declared));
        if settings.is_set(&keys::VALUE_CONVERTER) && input.is_some_and(Input::has_only_rows) {
            let advice = "To say how they are written, set output.value.converter.";
            settings.fault(&keys::VALUE_CONVERTER, format_args!("this source gives rows with types. {advice}"));
        }
        [input.and_then(Input::key_converter).or(key), value]
    }

    pub(super) fn converter(
        &self,
        settings: &Settings,
        key: &Key,
        declared: &mut Declared,
    ) -> Option<Arc<dyn Converter>> {
        named(&self.converters, settings, key, &format!("{}.", settings.own_name(key)), declared)
    }
}

/// The plugin that `key` names, with its own keys under `prefix`.
fn named<T: ?Sized>(
    plugins: &[Plugin<T>],
    settings: &Settings,
    key: &Key,
    prefix: &str,
    declared: &mut Declared,
) -> Option<Arc<T>> {
    let Some(at) = settings.parse(key, |name| Plugins::find(plugins.iter().map(|plugin| plugin.name), name)) else {
        declared.give_up();
        return None;
    };
    let settings = settings.under(prefix);
    settings.declare(plugins[at].keys);
    configure(&plugins[at], &settings, declared)
}

pub(super) fn configure<T: ?Sized>(plugin: &Plugin<T>, settings: &Settings, declared: &mut Declared) -> Option<Arc<T>> {
    declared.add(settings, plugin.keys);
    (plugin.configure)(settings)
}

/// The first declaration of each key.
fn distinct(lists: &[&[Key]]) -> Vec<Key> {
    let mut seen = HashSet::new();
    lists.concat().into_iter().filter(|key| seen.insert(key.usual_name())).collect()
}

/// Without its Java package, and without the ending that Connect also lets people leave off.
pub(super) fn short_class_name(name: &str) -> &str {
    let name = name.rsplit('.').next().unwrap_or(name);
    name.strip_suffix("Connector").unwrap_or(name)
}

impl Class {
    /// The pipeline's keys too.
    pub fn all_keys(&self) -> Vec<Key> {
        let is_own = |key: &Key| self.keys.iter().any(|own| own.usual_name() == key.usual_name());
        keys::pipeline().into_iter().filter(|key| !is_own(key)).chain(self.keys.iter().copied()).collect()
    }

    /// Connect's word for it.
    pub fn kind(&self) -> &'static str {
        if self.is_sink { "sink" } else { "source" }
    }
}
