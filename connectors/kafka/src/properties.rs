//! librdkafka's properties: hexline's defaults, under the worker's, under the connector's overrides.

use std::collections::BTreeMap;

use hexline_api::{Config, Error, Key, Kind, Result, Secret, Settings};
use rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use rdkafka::error::KafkaError;
use rdkafka::types::RDKafkaConfRes;
use rdkafka::{ClientConfig, ClientContext};

use crate::java;
use crate::log::Log;

const BROKERS: &str = "bootstrap.servers";
const POLICY: &str = "connector.client.config.override.policy";

const DEFAULTS: &[(&str, &str)] = &[
    ("client.id", "hexline"),
    ("allow.auto.create.topics", "false"),
    ("enable.metrics.push", "false"),
    ("reconnect.backoff.max.ms", "1000"),
    ("socket.keepalive.enable", "true"),
];

/// librdkafka has two names for these, and whichever it is given last would win.
const ALIASES: &[(&str, &str)] = &[
    ("metadata.broker.list", BROKERS),
    ("auto.commit.enable", "enable.auto.commit"),
    ("compression.codec", "compression.type"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("fetch.message.max.bytes", "max.partition.fetch.bytes"),
    ("max.in.flight", "max.in.flight.requests.per.connection"),
    ("message.send.max.retries", "retries"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("request.required.acks", "acks"),
    ("sasl.mechanisms", "sasl.mechanism"),
];

/// Whoever may register a connector must not thereby run code on the worker.
const RUNS_CODE: &[&str] = &["plugin.library.paths", "sasl.kerberos.kinit.cmd", "ssl.engine.location", "ssl.providers"];

/// Whoever is logged in to learns these.
const LOGIN_SECRETS: [&str; 3] = ["sasl.password", "sasl.oauthbearer.client.secret", "sasl.oauthbearer.config"];
const TOKEN_ENDPOINT: &str = "sasl.oauthbearer.token.endpoint.url";

const SECRET_WORDS: &[&str] = &["password", "secret", "passphrase", "key.pem", "oauthbearer.config"];

/// What sets a consumer's properties apart from a producer's.
pub struct Role {
    /// The connector's prefix key.
    pub overrides: Key,
    pub worker_prefix: &'static str,
    pub defaults: &'static [(&'static str, &'static str)],
    pub reserved: &'static [Reserved],
}

/// A property that hexline decides.
pub struct Reserved {
    pub name: &'static str,
    /// Values that ask for what hexline does anyway.
    pub harmless: &'static [&'static str],
    pub reason: &'static str,
}

/// These may hold secrets, so there is no `Debug`.
#[derive(Clone)]
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    /// No fault repeats a value, since any of them could be a secret.
    pub fn read(settings: &Settings<'_>, role: &Role) -> Option<Self> {
        let defaults = DEFAULTS.iter().chain(role.defaults);
        let mut properties = Self(defaults.map(|&(name, value)| (name.into(), value.into())).collect());
        let mut is_sound = true;
        let mut fault = |name: &str, message: &str| {
            is_sound = false;
            let whole_key = settings.under(role.overrides.name).under(name);
            whole_key.fault(&Key::new("", Kind::Text, ""), message);
        };

        let worker = settings.worker();
        let shared = worker.iter().filter(|(key, _)| is_for_every_client(key)).map(|(key, value)| (key, key, value));
        let own = worker.iter().filter_map(|(key, value)| Some((key, key.strip_prefix(role.worker_prefix)?, value)));
        for (key, name, value) in shared.chain(own) {
            if let Err(cause) = properties.accept(role, name, value) {
                fault(name, &format!("the worker's config sets {key}, and {cause}"));
            }
        }
        let (workers, mut lent) = (properties.clone(), Vec::new());
        for name in LOGIN_SECRETS {
            lent.extend(properties.0.remove_entry(name));
        }
        for (name, value) in settings.prefixed(&role.overrides).iter() {
            if RUNS_CODE.contains(&name) {
                fault(name, "this property loads or runs code, so only the worker's config may set it.");
            } else if !may_override(worker, name) {
                fault(name, &format!("the worker's {POLICY} does not let a connector set this."));
            } else if let Err(cause) = properties.accept(role, name, value) {
                fault(name, &cause);
            }
        }
        if properties.logs_in_where(&workers) {
            properties = lent.into_iter().fold(properties, |all, (name, value)| all.with_default(&name, value));
        } else if properties.uses_sasl()
            && !lent.is_empty()
            && LOGIN_SECRETS.iter().all(|name| properties.get(name).is_none())
        {
            fault(
                BROKERS,
                "the worker's password is sent only where the worker's config says. Give the connector a login of \
                 its own, with sasl.jaas.config under the same prefix.",
            );
        }
        if properties.brokers().is_empty() {
            fault(
                BROKERS,
                "no Kafka broker is named. Start hexline with --kafka HOST:PORT, set HEXLINE_KAFKA, or set this key.",
            );
        }
        is_sound.then_some(properties)
    }

    pub fn brokers(&self) -> &str {
        self.get(BROKERS).unwrap_or_default()
    }

    /// A worker that names no brokers has its login for those that connectors name.
    fn logs_in_where(&self, worker: &Self) -> bool {
        let is_known = |broker: &str| worker.brokers().split(',').any(|known| known.trim() == broker.trim());
        (worker.brokers().is_empty() || self.brokers().split(',').all(is_known))
            && self.get(TOKEN_ENDPOINT) == worker.get(TOKEN_ENDPOINT)
    }

    fn uses_sasl(&self) -> bool {
        self.get("security.protocol").is_some_and(|protocol| protocol.to_ascii_lowercase().starts_with("sasl"))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.insert(name.into(), value.to_string());
        self
    }

    pub fn with_default(mut self, name: &str, value: impl ToString) -> Self {
        self.0.entry(name.into()).or_insert_with(|| value.to_string());
        self
    }

    /// Makes a client, which connects when it is first used.
    pub fn create<C: ClientContext, T: FromClientConfigAndContext<C>>(&self, context: fn(Log) -> C) -> Result<T> {
        let mut properties = self.0.clone();
        java::open_stores(&mut properties)?;
        let mut config: ClientConfig = properties.into_iter().collect();
        config.set_log_level(RDKafkaLogLevel::Debug);
        config.create_with_context(context(self.log())).map_err(|error| {
            let cause = match error {
                KafkaError::ClientConfig(_, _, name, _) => format!("{name} has a value that it cannot take"),
                other => self.log().mask(&other.to_string()),
            };
            Error::config(format!("librdkafka refuses the Kafka settings: {cause}."))
        })
    }

    fn log(&self) -> Log {
        let secrets = self.0.iter().filter(|(name, _)| SECRET_WORDS.iter().any(|word| name.contains(word)));
        Log::new(secrets.map(|(_, value)| Secret::new(value)).collect())
    }

    fn accept(&mut self, role: &Role, name: &str, value: &str) -> Result<(), String> {
        if value.trim().is_empty() {
            // Java's way to turn off the check of the broker's host name.
            if name == "ssl.endpoint.identification.algorithm" {
                self.0.insert(name.into(), "none".into());
            }
            return Ok(());
        }
        let value = if name.contains("password") { value } else { value.trim() };
        // librdkafka also takes a topic's properties with this prefix.
        let bare = usual_name(name.strip_prefix("topic.").unwrap_or(name));
        if let Some(reserved) = role.reserved.iter().find(|reserved| reserved.name == bare) {
            let is_harmless = reserved.harmless.iter().any(|harmless| harmless.eq_ignore_ascii_case(value));
            return if is_harmless {
                Ok(())
            } else {
                Err(format!("this cannot be changed: {}. Remove the key.", reserved.reason))
            };
        }
        match java::translate(name, value) {
            Some(translated) => translated?.iter().try_for_each(|(name, value)| self.insert(name, value)),
            None => self.insert(name, value),
        }
    }

    fn insert(&mut self, name: &str, value: &str) -> Result<(), String> {
        let checked =
            if java::is_store(name) { None } else { ClientConfig::new().set(name, value).create_native_config().err() };
        let cause = match checked {
            None => {
                self.0.insert(usual_name(name).into(), value.into());
                return Ok(());
            }
            Some(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN, ..)) => {
                "librdkafka has no such property. Its CONFIGURATION.md lists those that it has."
            }
            Some(_) => "librdkafka refuses this value. Its CONFIGURATION.md says what the property takes.",
        };
        Err(cause.into())
    }
}

/// A policy that hexline does not know allows nothing.
fn may_override(worker: &Config, name: &str) -> bool {
    let policy = worker.get(POLICY).unwrap_or("All").trim().rsplit('.').next().unwrap_or_default();
    let allowed = match policy.trim_end_matches("ConnectorClientConfigOverridePolicy") {
        "All" => return true,
        "Principal" => "sasl.jaas.config,sasl.mechanism,security.protocol",
        "Allowlist" => worker.get("connector.client.config.override.allowlist").unwrap_or_default(),
        _ => "",
    };
    allowed.split(',').any(|allowed| allowed.trim() == name)
}

fn is_for_every_client(key: &str) -> bool {
    key == BROKERS || key == "security.protocol" || key.starts_with("sasl.") || key.starts_with("ssl.")
}

fn usual_name(name: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, usual)| usual)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::CONSUMER;

    const WORKER: (&str, &str) = (BROKERS, "127.0.0.1:1");

    fn read(worker: &[(&str, &str)], connector: &[(&str, &str)]) -> Result<Properties, String> {
        let (worker, connector) = (Config::from_iter(worker.to_vec()), Config::from_iter(connector.to_vec()));
        let settings = Settings::new(&connector, &worker);
        Properties::read(&settings, &CONSUMER).ok_or_else(|| settings.faults()[0].to_string())
    }

    #[test]
    fn the_connector_overrides_the_worker_under_either_name_of_a_property() {
        let worker = [WORKER, ("sasl.username", "all"), ("consumer.sasl.username", "reader"), ("group.id", "workers")];
        let properties = read(&worker, &[("consumer.override.metadata.broker.list", "127.0.0.1:2")]).unwrap();
        assert_eq!(properties.brokers(), "127.0.0.1:2");
        assert_eq!(properties.get("sasl.username"), Some("reader"));
        assert_eq!(properties.get("group.id"), None);
    }

    #[test]
    fn the_workers_password_goes_only_to_the_workers_brokers() {
        let worker = [(BROKERS, "a:1, b:1"), ("security.protocol", "SASL_SSL"), ("sasl.password", "hunter2")];
        let password = |brokers, more: &[(&str, &str)]| {
            let connector = [&[("consumer.override.metadata.broker.list", brokers)], more].concat();
            read(&worker, &connector).map(|properties| properties.get("sasl.password").map(String::from))
        };
        assert_eq!(password("b:1", &[]), Ok(Some("hunter2".into())));
        assert!(password("a:1,c:1", &[]).unwrap_err().contains("a login of its own"));
        assert_eq!(password("c:1", &[("consumer.override.sasl.password", "own")]), Ok(Some("own".into())));
        assert_eq!(password("c:1", &[("consumer.override.security.protocol", "PLAINTEXT")]), Ok(None));
    }

    #[test]
    fn a_fault_names_its_key_and_cause_but_not_the_value() {
        for (name, value, cause) in [
            ("sasl.pasword", "hunter2", "no such property"),
            ("fetch.min.bytes", "hunter2", "refuses this value"),
            ("sasl.jaas.config", "hunter2", "PlainLoginModule"),
            ("group.id", "hunter2", "cannot be changed"),
            ("isolation.level", "read_uncommitted", "aborted"),
            ("auto.offset.reset", "by_duration:P1D", "first record"),
            ("topic.auto.offset.reset", "by_duration:P1D", "first record"),
            ("plugin.library.paths", "hunter2", "only the worker"),
        ] {
            let key = format!("consumer.override.{name}");
            let fault = read(&[WORKER], &[(&key, value)]).err().unwrap();
            assert!(
                fault.starts_with(&format!("{key}: ")) && fault.contains(cause) && !fault.contains(value),
                "{fault}"
            );
        }
    }

    #[test]
    fn the_workers_policy_limits_overrides() {
        let worker = [WORKER, (POLICY, "Principal")];
        assert!(read(&worker, &[("consumer.override.sasl.mechanism", "PLAIN")]).is_ok());
        assert!(
            read(&worker, &[("consumer.override.bootstrap.servers", "127.0.0.1:2")]).err().unwrap().contains(POLICY)
        );
    }

    #[test]
    fn asking_for_what_hexline_does_anyway_is_no_fault() {
        assert!(read(&[WORKER], &[("consumer.override.auto.offset.reset", "earliest")]).is_ok());
    }

    #[test]
    fn with_no_brokers_the_fault_says_how_to_name_them() {
        let fault = read(&[], &[]).err().unwrap();
        assert!(fault.contains("--kafka") && fault.contains("HEXLINE_KAFKA"), "{fault}");
    }

    #[test]
    fn a_password_is_masked_in_what_librdkafka_says() {
        let properties = read(&[WORKER, ("sasl.password", "hunter2")], &[]).unwrap();
        assert_eq!(properties.log().mask("tried hunter2"), "tried ********");
    }
}
