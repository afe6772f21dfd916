//! Which topics a connector reads.

use std::collections::BTreeSet;

use hexline_api::{Error, Key, Kind, Partition, Result, Settings, check_topic_name};
use regex::Regex;

use crate::cluster::{Cluster, Topics};

pub const TOPICS: Key = Key::new("topics", Kind::Names, "The topics to read.").defining();
pub const TOPICS_REGEX: Key =
    Key::new("topics.regex", Kind::Text, "Reads every topic whose whole name matches, in the place of `topics`.")
        .defining();

#[derive(Clone)]
pub enum Subscription {
    Names(BTreeSet<String>),
    Pattern { written: String, whole: Regex },
}

impl Subscription {
    pub fn read(settings: &Settings<'_>) -> Option<Self> {
        let names = settings.names(&TOPICS);
        let regex = settings.name(&TOPICS_REGEX);
        match (names.is_empty(), settings.is_set(&TOPICS_REGEX)) {
            (true, true) => return settings.parse(&TOPICS_REGEX, Self::pattern),
            (true, false) => settings.fault(&TOPICS, format_args!("name the topics to read, or set {regex}.")),
            (false, true) => settings.fault(&TOPICS, format_args!("{regex} is set too. Keep one of the two.")),
            (false, false) => {
                let faults: Vec<_> = names.iter().filter_map(|name| check_topic_name(name).err()).collect();
                faults.iter().for_each(|fault| settings.fault(&TOPICS, fault));
                return faults.is_empty().then(|| Self::Names(names.into_iter().map(String::from).collect()));
            }
        }
        None
    }

    fn pattern(written: &str) -> Result<Self> {
        // Alone first, since the brackets put round it could mend one such as `a)|(b`.
        let whole = Regex::new(written).and_then(|_| Regex::new(&format!("^(?:{written})$"))).map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            Error::config(format!("{written:?} is not a regular expression that hexline reads: {cause}."))
        })?;
        Ok(Self::Pattern { written: written.into(), whole })
    }

    /// The topics as they are now.
    pub fn find(&self, cluster: &Cluster) -> Result<Topics> {
        match self {
            Self::Names(names) => cluster.describe(names.iter().map(String::as_str)),
            Self::Pattern { whole, .. } => {
                let names = cluster.topic_names()?;
                let mut topics =
                    cluster.describe(names.iter().map(String::as_str).filter(|name| whole.is_match(name)))?;
                topics.retain(|_, topic| !topic.is_internal);
                Ok(topics)
            }
        }
    }

    /// Fails if a topic that should have been found was not.
    pub fn check(&self, found: &Topics) -> Result<()> {
        let lack = match self {
            Self::Names(names) => names
                .iter()
                .find(|name| !found.contains_key(name.as_str()))
                .map(|name| format!("topic {name} does not exist. Create it, or correct `topics`.")),
            Self::Pattern { written, .. } => found
                .is_empty()
                .then(|| format!("no topic's whole name matches {written:?}. Create one, or correct `topics.regex`.")),
        };
        lack.map_or(Ok(()), |lack| Err(Error::config(lack)))
    }
}

pub fn partitions(topics: &Topics) -> impl Iterator<Item = Partition> {
    topics
        .iter()
        .flat_map(|(name, topic)| (0..topic.partitions).map(|number| Partition { stream: name.clone(), number }))
}

#[cfg(test)]
mod tests {
    use hexline_api::Config;

    use super::*;

    #[test]
    fn topics_must_be_named_in_exactly_one_valid_way() {
        for (config, cause) in [
            (&[("topics", " , ")][..], "name the topics"),
            (&[("topics", "a"), ("topics.regex", "a")], "one of the two"),
            (&[("topics", "a,b c")], "\"b c\" cannot name a topic"),
            (&[("topics.regex", "a)|(b")], "unopened group"),
        ] {
            let (config, worker) = (Config::from_iter(config.to_vec()), Config::default());
            let settings = Settings::new(&config, &worker);
            assert!(Subscription::read(&settings).is_none());
            assert!(settings.faults()[0].message.contains(cause), "{:?}", settings.faults());
        }
    }
}
