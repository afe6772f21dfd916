//! The files and hosts that a registered config may name. The worker sets both.
//!
//! This goes by the names of keys, so it covers a user's plugin whose keys are named in the usual way.

use std::path::{Component, Path, PathBuf};

use hexline_api::{Config, Error, Fault, Hosts, Result};
use hexline_postgres::DatabaseUrl;
use url::{Host, Url};

pub const PATHS: &str = "reach.paths";

pub struct Reach {
    roots: Option<Vec<PathBuf>>,
    hosts: Hosts,
}

#[derive(Debug, PartialEq)]
enum Place {
    File(String),
    Host(String),
}

impl Reach {
    pub fn of_worker(worker: &Config) -> Self {
        Self { roots: worker.get(PATHS).map(roots_in), hosts: Hosts::of_worker(worker) }
    }

    pub fn check(&self, config: &Config) -> Result<(), Vec<Fault>> {
        let fault = |(key, value): (&str, &str)| {
            let refusal = places(key, value.trim()).iter().try_for_each(|place| self.allow(place)).err()?;
            Some(Fault { key: key.to_owned(), message: refusal.to_string() })
        };
        let faults = Vec::from_iter(config.iter().filter(|(_, value)| !value.trim().is_empty()).filter_map(fault));
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn allow(&self, place: &Place) -> Result<()> {
        match (place, &self.roots) {
            (Place::Host(host), _) => {
                // As the system's resolver does, this reads a host of one number as an address.
                self.hosts.check(&Host::parse(host).map_or_else(|_| host.clone(), |it| it.to_string()), [])
            }
            (Place::File(path), Some(roots)) if !is_under(Path::new(path), roots) => {
                Err(Error::config(format!("the worker's {PATHS} does not allow this path.")))
            }
            (Place::File(_), _) => Ok(()),
        }
    }
}

pub(super) fn roots_in(list: &str) -> Vec<PathBuf> {
    list.split(',').map(str::trim).filter(|root| !root.is_empty()).map(PathBuf::from).collect()
}

/// Links and `..` are followed as far as the path exists. The rest must not be able to climb, as `*/..` and `.*` can.
pub(super) fn is_under(path: &Path, roots: &[PathBuf]) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(existing) = path.ancestors().find(|it| it.symlink_metadata().is_ok()) else { return false };
    let may_climb = |part: Component<'_>| {
        let name = part.as_os_str().to_string_lossy();
        name == ".." || name.starts_with('.') && name.contains(['*', '?', '['])
    };
    let is_in_a_root = |real: PathBuf| roots.iter().flat_map(|it| it.canonicalize()).any(|it| real.starts_with(it));
    !path.components().skip(existing.components().count()).any(may_climb)
        && existing.canonicalize().is_ok_and(is_in_a_root)
}

fn places(key: &str, value: &str) -> Vec<Place> {
    let is = |names: &[&str]| names.iter().any(|name| format!(".{key}").ends_with(&format!(".{name}")));
    let is_geojson = [".geojson", ".json"].iter().any(|end| value.to_lowercase().ends_with(end));
    if is(&["connection.url"]) {
        let Ok(url) = DatabaseUrl::parse(value, None, None) else { return Vec::new() };
        let hosts = url.hosts().map(|it| Place::Host(it.into()));
        hosts.chain(url.files().map(|it| Place::File(it.into()))).collect()
    } else if is(&["bootstrap.servers", "metadata.broker.list"]) {
        value.split([',', ' ']).filter(|it| !it.is_empty()).map(broker).collect()
    } else if is(&["url", "endpoint"]) {
        value.split(',').filter_map(|url| Some(Place::Host(Url::parse(url.trim()).ok()?.host_str()?.into()))).collect()
    } else if is(&["path", "file"]) && !is(&["records.path"]) && !value.starts_with("s3://")
        || is(&["scan.archive", "scan.errors", "keytab"])
        || is(&["location"]) && (key.contains("ssl.") || key.contains("https."))
        || is(&["tap.config", "tap.catalog"])
            && !value.starts_with('{')
            && !["none", "discover"].contains(&&*value.trim().to_lowercase())
        || is(&["regions"]) && (is_geojson || value.contains('/'))
    {
        vec![Place::File(value.into())]
    } else {
        Vec::new()
    }
}

/// Of `[PROTOCOL://]host[:port]`.
fn broker(address: &str) -> Place {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let has_port = |host: &&str| !host.contains(':') || host.ends_with(']');
    Place::Host(address.rsplit_once(':').map(|(host, _)| host).filter(has_port).unwrap_or(address).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_local_host_is_refused_under_each_key_and_spelling() {
        let reach = Reach::of_worker(&Config::default());
        for entry in [
            ("source.http.url", "http://169.254.0.7/a,b"),
            ("http.url", "http://0xa9fe0007/"),
            ("value.converter.schema.registry.url", "http://registry, https://u:p@[fe80::1]:8081"),
            ("connection.url", "jdbc:postgresql://db,169.254.0.7:5432/gis"),
            ("source.connection.url", "host=2851995655 user=app"),
            ("consumer.override.bootstrap.servers", "kafka:9092,SSL://[fe80::1]:9092"),
            ("producer.override.metadata.broker.list", "169.254.0.7"),
        ] {
            let faults = reach.check(&Config::from_iter([entry])).expect_err(entry.1);
            assert!(faults[0].key == entry.0 && faults[0].message.contains("link-local"), "{faults:?}");
        }
    }

    #[test]
    fn only_keys_that_name_a_file_are_taken_for_one() {
        for key in ["path", "source.file", "grid.regions", "tap.config", "consumer.override.ssl.ca.location"] {
            assert_eq!(places(key, "a/b"), [Place::File("a/b".into())], "{key}");
        }
        for (key, value) in
            [("source.records.path", "a"), ("grid.regions", "zones"), ("tap.config", "{}"), ("tap.catalog", "None")]
        {
            assert_eq!(places(key, value), [], "{key}");
        }
        assert!(places("connection.url", "postgres://db/gis?sslkey=/k").contains(&Place::File("/k".into())));
    }

    #[test]
    fn no_link_pattern_or_dots_lead_out_of_a_root() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("data");
        std::fs::create_dir(&root).unwrap();
        std::os::unix::fs::symlink(folder.path(), root.join("out")).unwrap();
        std::os::unix::fs::symlink(folder.path().join("unmade"), root.join("dangling")).unwrap();
        let is_allowed = |path: &str| is_under(&root.join(path), std::slice::from_ref(&root));
        for path in ["new.csv", "logs/*.csv", "../data/a", ".hidden"] {
            assert!(is_allowed(path), "{path}");
        }
        for path in ["../a", "../data2/a", "out/a", "dangling", "*/../../a", ".*/a", "unmade/../../a"] {
            assert!(!is_allowed(path), "{path}");
        }
    }
}
