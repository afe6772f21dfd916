//! Config providers: `${env:NAME}`, `${file:/path:key}` and `${directory:/path:file}` stand for text on the worker.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hexline_api::{Config, Error, Fault, MASK, Result};
use regex::{Captures, Regex};

use super::reach::{is_under, roots_in};
use crate::plan::config_from_bytes;

pub const PROVIDERS: &str = "config.providers";
const LARGEST_FILE: u64 = 1 << 20;
const USUAL_NAMES: [&str; 3] = ["env", "file", "directory"];

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([\w.-]+):(?:([^}]*?):)?([^}]*)\}").expect("a valid pattern"));

#[derive(Default)]
pub struct Providers(BTreeMap<String, Provider>);

/// Each with its limit, if it has one.
enum Provider {
    Env(Option<Regex>),
    File(Option<Vec<PathBuf>>),
    Directory(Option<Vec<PathBuf>>),
}

/// A config with its references replaced.
pub struct Resolved {
    pub config: Config,
    /// Each key that had references, with what they stood for.
    provided: Vec<(String, String)>,
}

impl Providers {
    /// For files on the command line, whose author can read all this anyway.
    pub fn unlimited() -> Self {
        let providers = [Provider::Env(None), Provider::File(None), Provider::Directory(None)];
        Self(USUAL_NAMES.map(String::from).into_iter().zip(providers).collect())
    }

    /// The same names, and the usual ones, with no limits.
    pub fn or_unlimited(self) -> Self {
        let lifted = self.0.into_iter().map(|(name, provider)| match provider {
            Provider::Env(_) => (name, Provider::Env(None)),
            Provider::File(_) => (name, Provider::File(None)),
            Provider::Directory(_) => (name, Provider::Directory(None)),
        });
        Self(Self::unlimited().0.into_iter().chain(lifted).collect())
    }

    /// Those that a worker's config names, with Kafka's own keys.
    pub fn of_worker(worker: &Config) -> Result<Self> {
        let names = worker.get(PROVIDERS).unwrap_or_default().split(',').map(str::trim).filter(|it| !it.is_empty());
        let provider = |name: &str| Provider::read(worker, name).map_err(|it| it.at(format!("{PROVIDERS}.{name}")));
        names.map(|name| Ok((name.to_owned(), provider(name)?))).collect::<Result<_>>().map(Self)
    }

    pub fn names_without_limit(&self) -> impl Iterator<Item = &str> {
        use Provider::*;
        self.0.iter().filter(|it| matches!(it.1, Env(None) | File(None) | Directory(None))).map(|it| it.0.as_str())
    }

    pub fn resolve(&self, config: &Config) -> Result<Resolved, Vec<Fault>> {
        let (mut resolved, mut faults) = (Resolved { config: config.clone(), provided: Vec::new() }, Vec::new());
        let is_http_source = config.get("connector.class").is_some_and(|it| it.to_lowercase().contains("httpsource"));
        for (key, value) in config.iter().filter(|(_, value)| value.contains("${")) {
            let replaced = REFERENCE.replace_all(value, |reference: &Captures| {
                match self.look_up(reference) {
                    Ok(Some(text)) => {
                        resolved.provided.push((key.to_owned(), text.clone()));
                        return text;
                    }
                    Ok(None) => {}
                    Err(error) => faults.push(Fault { key: key.into(), message: error.at(&reference[0]).to_string() }),
                }
                reference[0].to_owned()
            });
            let is_feed = key.ends_with("source.http.url") || key == "http.url" && is_http_source;
            let query = replaced.split_once('?').filter(|_| is_feed).map(|(_, query)| query);
            if query.is_some_and(|query| !value.ends_with(query)) {
                let message =
                    "a URL's query is stored with the offsets, so a provider cannot give it. Use http.param.<name>.";
                faults.push(Fault { key: key.into(), message: message.into() });
            }
            resolved.config.set(key, replaced);
        }
        if faults.is_empty() { Ok(resolved) } else { Err(faults) }
    }

    /// `None` for text that only looks like a reference.
    fn look_up(&self, reference: &Captures) -> Result<Option<String>> {
        let (name, path, key) = (&reference[1], reference.get(2).map_or("", |it| it.as_str()), &reference[3]);
        match self.0.get(name) {
            Some(provider) => provider.get(Path::new(path), key).map(Some),
            None if USUAL_NAMES.contains(&name) => Err(Error::config(format!(
                "this worker has no such provider. Set {PROVIDERS}={name} in its .properties file."
            ))),
            None => Ok(None),
        }
    }
}

impl Provider {
    fn read(worker: &Config, name: &str) -> Result<Self> {
        let setting = |key: &str| worker.get(&format!("{PROVIDERS}.{name}.{key}")).map(str::trim);
        let paths = || setting("param.allowed.paths").map(roots_in);
        let whole = |pattern| Regex::new(&format!("^(?:{pattern})$")).map_err(Error::config);
        match setting("class").and_then(|class| class.rsplit('.').next()).unwrap_or(name) {
            "EnvVarConfigProvider" | "env" => setting("param.allowlist.pattern").map(whole).transpose().map(Self::Env),
            "FileConfigProvider" | "file" => Ok(Self::File(paths())),
            "DirectoryConfigProvider" | "directory" => Ok(Self::Directory(paths())),
            _ => {
                Err(Error::config("its class is EnvVarConfigProvider, FileConfigProvider or DirectoryConfigProvider."))
            }
        }
    }

    fn get(&self, path: &Path, key: &str) -> Result<String> {
        match self {
            Self::Env(Some(allowed)) if !allowed.is_match(key) => {
                Err(Error::config("the worker's param.allowlist.pattern does not allow this variable."))
            }
            Self::Env(_) => std::env::var(key).map_err(|_| Error::config("this variable is not set.")),
            Self::File(allowed) => {
                let entries = config_from_bytes(&read(path, allowed.as_deref())?).ok();
                let text = entries.as_ref().and_then(|entries| entries.get(key));
                text.map(String::from).ok_or_else(|| Error::config("that is no .properties file with this key."))
            }
            Self::Directory(_) if key.contains('/') => Err(Error::config("the key is a file's name, with no /.")),
            Self::Directory(allowed) => {
                let text = String::from_utf8(read(&path.join(key), allowed.as_deref())?);
                // An editor, or `echo`, ends the file with a line break that is no part of the secret.
                text.map(|it| it.trim_end_matches(['\r', '\n']).into()).map_err(|_| Error::config("it is not UTF-8."))
            }
        }
    }
}

/// Links and `..` are followed before the limit is checked. Outside it, a missing file is not told from another.
fn read(path: &Path, allowed: Option<&[PathBuf]>) -> Result<Vec<u8>> {
    if allowed.is_some_and(|roots| !is_under(path, roots)) {
        return Err(Error::config("the worker's param.allowed.paths does not allow this path."));
    }
    let unreadable = |error| Error::config(format!("the file cannot be read: {error}."));
    let real = path.canonicalize().map_err(unreadable)?;
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever.
    if real.is_file() {
        File::open(&real).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    }
    if !real.is_file() || bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::config("this is not a plain file of at most 1 MB."));
    }
    Ok(bytes)
}

impl Resolved {
    /// A fault may quote its value.
    pub fn mask(&self, mut faults: Vec<Fault>) -> Vec<Fault> {
        for Fault { key, message } in &mut faults {
            if self.provided.iter().any(|(provided, _)| provided == key) {
                *message = format!("what its provider gave ({MASK}) is not a value that this key takes.");
            }
        }
        faults
    }

    pub fn has_references(&self) -> bool {
        !self.provided.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_may_give_any_part_of_a_feeds_url_but_its_query() {
        let resolve = |url| Providers::unlimited().resolve(&Config::from_iter([("source.http.url", url)])).map(drop);
        assert!(resolve("https://feed/${env:PATH}?page=1").is_ok());
        assert!(resolve("https://feed/?key=${env:PATH}").unwrap_err()[0].message.contains("http.param."));
    }
}
