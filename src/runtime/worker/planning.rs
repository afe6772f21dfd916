//! What a worker adds to a stored config before it is planned: its own converters, and what providers give.
//! Nothing that is beyond the worker's reach is planned.

use hexline_api::{Config, Fault};
use xxhash_rust::xxh3::xxh3_64;

use super::Worker;
use crate::plan::{Plan, keys};

impl Worker {
    pub fn plan(&self, stored: &Config) -> Result<Plan, Vec<Fault>> {
        let resolved = self.providers.resolve(stored)?;
        self.reach.check(&resolved.config).map_err(|faults| resolved.mask(faults))?;
        let config = self.with_converters(resolved.config.clone());
        let mut plan = self.host.planner.plan(&config, true).map_err(|faults| resolved.mask(faults))?;
        if resolved.has_references() {
            // Workers whose passwords differ still run the same connector.
            let same = serde_json::json!([Vec::from_iter(stored.iter()), plan.definition.values]);
            plan.config_hash = xxh3_64(same.to_string().as_bytes()).cast_signed();
        }
        Ok(plan)
    }

    /// The config as it may be shown.
    pub fn mask(&self, config: &Config) -> Config {
        self.host.planner.plugins.mask(config)
    }

    /// As in Connect, the worker's converters say what is in Kafka, unless the connector names its own.
    fn with_converters(&self, mut config: Config) -> Config {
        let planner = &self.host.planner;
        let Ok(class) = planner.plugins.class(config.get(keys::CLASS.name).unwrap_or_default().trim()) else {
            return config;
        };
        let reads_kafka = class.is_sink && config.get(keys::SOURCE_CLASS.name).is_none();
        for converter in [keys::KEY_CONVERTER.name, keys::VALUE_CONVERTER.name] {
            let is_for_output = class.keys.iter().any(|key| key.name == converter && key.stands_for.is_some());
            if (reads_kafka || is_for_output) && config.get(converter).is_none() {
                let url = format!("{converter}.schema.registry.url");
                let is_elsewhere =
                    config.get(&url).zip(planner.worker.get(&url)).is_some_and(|(own, workers)| own != workers);
                // The worker's login is for the worker's registry.
                let is_lent = |key: &str| !(is_elsewhere && key.contains(".auth."));
                let inherited = planner.worker.iter().filter(|(key, _)| key.starts_with(converter) && is_lent(key));
                config = inherited.chain(config.iter()).collect();
            }
        }
        config
    }
}
