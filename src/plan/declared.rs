//! What follows from the declarations of a config's keys: which are unknown, and which define its results.

use std::collections::{BTreeMap, BTreeSet};

use hexline_api::{Config, Fault, Key, Kind, Settings};

use super::keys;
use super::plugins::short_class_name;
use crate::expr::Syntax;
use crate::spatial::parse_radius;
use crate::window::Length;

/// An unknown key that begins so is an error, since going on without it would give other results than were asked for.
const STRICT_PREFIXES: &[&str] = &[
    "commit.",
    "dedupe.",
    "field.",
    "fields.",
    "grid.",
    "group.",
    "joins",
    "location.",
    "offsets.",
    "on.",
    "output.",
    "pk.",
    "predicates",
    "primary.key.",
    "processor",
    "source.",
    "time.",
    "timeline.",
    "transforms",
    "window.",
];

/// How the keys begin that tune Connect or a JDBC sink, and that hexline has no need of.
const NEEDLESS: &[&str] = &[
    "batch.size",
    "config.action.reload",
    "connection.attempts",
    "connection.backoff.ms",
    "connection.pool.",
    "connection.restart.on.errors",
    "dialect.",
    "flush.",
    "hibernate.",
    "max.retries",
    "retry.backoff.ms",
    "table.types",
    "tasks.max.enforce",
    "use.reduction.buffer",
];

/// The keys of the pipeline and of the plugins that a config names, under their full names.
#[derive(Default)]
pub struct Declared {
    keys: BTreeMap<String, Key>,
    /// A plugin was not found, so its keys cannot be told from mistakes.
    is_partial: bool,
}

/// The part of a config that decides what its results mean.
#[derive(Default)]
pub struct Definition {
    keys: BTreeMap<String, Key>,
    /// As the user wrote them. This is what is stored, so that a later release can compare in its own way.
    pub values: BTreeMap<String, String>,
}

impl Declared {
    pub fn add(&mut self, settings: &Settings, keys: &[Key]) {
        self.keys.extend(keys.iter().map(|key| (settings.name(key), settings.declaration(key))));
    }

    pub fn give_up(&mut self) {
        self.is_partial = true;
    }

    /// The unknown keys that are errors, and warnings for the others.
    pub fn check_unknown(&self, config: &Config) -> (Vec<Fault>, Vec<String>) {
        let (mut faults, mut warnings) = (Vec::new(), Vec::new());
        for (name, _) in config.iter().filter(|(name, value)| !value.trim().is_empty() && !self.knows(name)) {
            let lower = name.to_lowercase();
            if NEEDLESS.iter().any(|start| name.starts_with(start)) || name.ends_with(".plugin.version") {
                warnings.push(format!("{name}: this key has no effect in hexline."));
                continue;
            }
            let message = format!("this connector has no such key.{}", self.hint(&lower, config));
            // A known key in other letter case is surely meant to have an effect.
            let is_strict = self.knows(&lower) || STRICT_PREFIXES.iter().any(|prefix| lower.starts_with(prefix));
            if is_strict && !(self.is_partial && (name.starts_with("source.") || name.starts_with("output."))) {
                faults.push(Fault { key: name.to_owned(), message });
            } else {
                warnings.push(format!("{name}: {message}"));
            }
        }
        (faults, warnings)
    }

    pub fn definition(mut self, config: &Config) -> Definition {
        self.keys.retain(|_, key| key.is_defining);
        let values = self.keys.keys().filter_map(|name| Some((name.clone(), config.get(name)?.to_owned()))).collect();
        Definition { keys: self.keys, values }
    }

    fn hint(&self, name: &str, config: &Config) -> String {
        if name == "source.path" && config.get(keys::SOURCE_CLASS.name).is_none() && !self.knows("path") {
            return " To read a file, set source.class=FileSource.".to_owned();
        }
        let likeness = |known: &String| strsim::normalized_damerau_levenshtein(known, name);
        let nearest = self.keys.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        nearest
            .filter(|known| likeness(known) > 0.4)
            .map(|known| format!(" The nearest is {known}."))
            .unwrap_or_default()
    }

    fn knows(&self, name: &str) -> bool {
        self.keys
            .iter()
            .any(|(known, key)| if key.kind == Kind::Prefix { name.starts_with(known) } else { name == known })
    }
}

impl Definition {
    /// The keys whose meaning differs from `stored`. Spacing, letter case and `60m` for `1h` are no difference.
    pub fn differences(&self, stored: &BTreeMap<String, String>) -> Vec<String> {
        let names: BTreeSet<_> = self.values.keys().chain(stored.keys()).collect();
        let differs = |name: &&String| {
            let key = self.keys.get(*name);
            key.is_none_or(|key| meaning(key, self.values.get(*name)) != meaning(key, stored.get(*name)))
        };
        names.into_iter().filter(differs).cloned().collect()
    }
}

fn meaning(key: &Key, value: Option<&String>) -> Option<String> {
    let text = value.map(|text| text.trim()).filter(|text| !text.is_empty()).or(key.default)?;
    let canonical = match key.kind {
        Kind::Bool | Kind::Choice(_) => Some(text.to_lowercase()),
        Kind::Duration => text.parse::<Length>().ok().map(|length| format!("{length:?}")),
        Kind::Names => Some(format!("{:?}", text.split(',').map(str::trim).collect::<BTreeSet<_>>())),
        Kind::Expression => Syntax::parse(text).ok().map(|syntax| syntax.to_string()),
        Kind::SelectList => Syntax::parse_list(text)
            .ok()
            .map(|items| items.iter().map(|item| format!("{} AS {:?},", item.syntax, item.name)).collect()),
        _ if [keys::GRID_RADIUS.name, "grid.size"].contains(&key.name) => {
            parse_radius(text).ok().map(|degrees| degrees.to_string())
        }
        _ if key.name.ends_with(".converter") || key.name.ends_with(".class") => {
            Some(short_class_name(text).to_lowercase())
        }
        _ => None,
    };
    Some(canonical.unwrap_or_else(|| text.to_owned()))
}
