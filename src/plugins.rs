//! The plugins that come with hexline, and how a binary of the user's adds its own.

use hexline_api::processor::AnyProcessor;
use hexline_api::{Aggregate, AggregatePlugin, Converter, Input, Output, Plugin, Predicate, Transform};

use crate::plan::Plugins;
use crate::{aggregate, convert, process, transform};

const REGISTRY_CONVERTERS: &[Plugin<dyn Converter>] =
    &[hexline_registry::AVRO_CONVERTER, hexline_registry::PROTOBUF_CONVERTER, hexline_registry::JSON_SCHEMA_CONVERTER];

impl Default for Plugins {
    fn default() -> Self {
        Self {
            sources: vec![
                hexline_kafka::KAFKA_SOURCE,
                hexline_file::FILE_SOURCE,
                hexline_file::FILE_STREAM_SOURCE,
                hexline_postgres::source::POSTGRES_SOURCE,
                hexline_postgres::source::JDBC_SOURCE,
                hexline_postgres::source::TABLE_CHANGES,
                hexline_http::HTTP_SOURCE,
                hexline_http::HTTP_PUSH,
                hexline_singer::SINGER_SOURCE,
            ],
            sinks: vec![
                hexline_kafka::KAFKA_SINK,
                hexline_file::FILE_SINK,
                hexline_file::FILE_STREAM_SINK,
                hexline_http::HTTP_SINK,
                hexline_lake::LAKE_SINK,
            ],
            converters: [convert::CONVERTERS, REGISTRY_CONVERTERS].concat(),
            transforms: transform::TRANSFORMS.to_vec(),
            predicates: transform::PREDICATES.to_vec(),
            aggregates: aggregate::PLUGINS.to_vec(),
            processors: process::PROCESSORS.to_vec(),
        }
    }
}

/// Each method adds a plugin, in the place of any installed one of its kind and name.
impl Plugins {
    pub fn with_source(mut self, plugin: Plugin<dyn Input>) -> Self {
        install(&mut self.sources, plugin, |it| it.name);
        self
    }

    pub fn with_sink(mut self, plugin: Plugin<dyn Output>) -> Self {
        install(&mut self.sinks, plugin, |it| it.name);
        self
    }

    pub fn with_converter(mut self, plugin: Plugin<dyn Converter>) -> Self {
        install(&mut self.converters, plugin, |it| it.name);
        self
    }

    pub fn with_transform(mut self, plugin: Plugin<dyn Transform>) -> Self {
        install(&mut self.transforms, plugin, |it| it.name);
        self
    }

    pub fn with_predicate(mut self, plugin: Plugin<dyn Predicate>) -> Self {
        install(&mut self.predicates, plugin, |it| it.name);
        self
    }

    pub fn with_processor(mut self, plugin: Plugin<dyn AnyProcessor>) -> Self {
        install(&mut self.processors, plugin, |it| it.name);
        self
    }

    pub fn with_aggregate<A: Aggregate>(mut self) -> Self {
        install(&mut self.aggregates, AggregatePlugin::of::<A>(), |it| it.name);
        self
    }
}

fn install<T>(installed: &mut Vec<T>, plugin: T, name: fn(&T) -> &str) {
    match installed.iter().position(|known| name(known).eq_ignore_ascii_case(name(&plugin))) {
        Some(at) => installed[at] = plugin,
        None => installed.push(plugin),
    }
}

#[cfg(test)]
mod tests {
    use hexline_api::Config;

    use super::*;
    use crate::plan::Planner;

    #[test]
    fn a_config_can_name_a_sink_a_converter_and_a_predicate_once_they_are_added() {
        let config = Config::from_iter([
            ("name", "n"),
            ("connector.class", "OwnSink"),
            ("path", "out.jsonl"),
            ("source.class", "HttpPush"),
            ("value.converter", "OwnConverter"),
            ("predicates", "p"),
            ("predicates.p.type", "OwnPredicate"),
            ("predicates.p.name", "h"),
        ]);
        let faults =
            |plugins| Planner { plugins, worker: Config::default() }.plan(&config, true).err().unwrap_or_default();
        assert_eq!(faults(Plugins::default()).len(), 3);
        let own = Plugins::default()
            .with_sink(Plugin { name: "OwnSink", ..hexline_file::FILE_SINK })
            .with_converter(Plugin { name: "OwnConverter", ..convert::CONVERTERS[0] })
            .with_predicate(Plugin { name: "OwnPredicate", ..transform::PREDICATES[0] });
        assert_eq!(faults(own), []);
    }
}
