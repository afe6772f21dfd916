//! Typed reading of a config, which gathers every fault instead of stopping at the first.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use crate::{Config, Error, Key, Kind, Result, Secret, parse_duration};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub key: String,
    pub message: String,
}

/// Each getter applies the key's default, and gives `None` for a key that is unset or at fault.
#[derive(Clone)]
pub struct Settings<'a> {
    config: &'a Config,
    worker: &'a Config,
    prefix: String,
    faults: Rc<RefCell<Vec<Fault>>>,
    /// The keys of the plugins that the config names, each with its prefix.
    declarations: Rc<RefCell<Vec<(String, Key)>>>,
}

impl<'a> Settings<'a> {
    pub fn new(config: &'a Config, worker: &'a Config) -> Self {
        Self { config, worker, prefix: String::new(), faults: Rc::default(), declarations: Rc::default() }
    }

    /// The keys under a prefix such as `source.`. Their faults go to the same list.
    pub fn under(&self, prefix: &str) -> Self {
        Self { prefix: format!("{}{prefix}", self.prefix), ..self.clone() }
    }

    /// The worker's own config, such as `bootstrap.servers`.
    pub fn worker(&self) -> &'a Config {
        self.worker
    }

    /// From now on these outrank other declarations of the same keys.
    #[doc(hidden)]
    pub fn declare(&self, keys: &[Key]) {
        self.declarations.borrow_mut().extend(keys.iter().map(|key| (self.prefix.clone(), *key)));
    }

    /// The declaration that holds for this key.
    #[doc(hidden)]
    pub fn declaration(&self, key: &Key) -> Key {
        let declarations = self.declarations.borrow();
        let mut own = declarations.iter().filter(|(prefix, _)| *prefix == self.prefix).map(|(_, key)| *key);
        own.find(|it| it.usual_name() == key.usual_name()).unwrap_or(*key)
    }

    /// The key's name as the user writes it, for messages. The usual name serves beside another spelling.
    pub fn name(&self, key: &Key) -> String {
        let key = self.declaration(key);
        let is_free = |name: &&str| self.declarations.borrow().iter().all(|(_, other)| other.name != *name);
        let names = [key.name].into_iter().chain(key.stands_for.filter(is_free));
        let mut names = names.map(|name| format!("{}{name}", self.prefix));
        names.find(|name| self.config.get(name).is_some()).unwrap_or_else(|| format!("{}{}", self.prefix, key.name))
    }

    /// The same without the prefix of these settings.
    pub fn own_name(&self, key: &Key) -> String {
        self.name(key).split_off(self.prefix.len())
    }

    /// Whether the user gave the key a value. A blank one counts as none.
    pub fn is_set(&self, key: &Key) -> bool {
        self.given(key).is_some()
    }

    pub fn text(&self, key: &Key) -> Option<&'a str> {
        let key = &self.declaration(key);
        let text = self.given(key).map(str::trim).or(key.default);
        if text.is_none() && key.is_required {
            self.fault(key, format_args!("this key is required. {}", key.help));
        }
        text
    }

    pub fn secret(&self, key: &Key) -> Option<Secret> {
        self.given(key).or_else(|| self.text(key)).map(Secret::new)
    }

    pub fn parse<T>(&self, key: &Key, parse: impl FnOnce(&'a str) -> Result<T>) -> Option<T> {
        parse(self.text(key)?).map_err(|error| self.fault(key, error)).ok()
    }

    pub fn flag(&self, key: &Key) -> bool {
        self.one_of(key, &["true", "false"]) == Some("true")
    }

    /// The word as the key declares it.
    pub fn choice(&self, key: &Key) -> Option<&'static str> {
        self.one_of(key, if let Kind::Choice(words) = self.declaration(key).kind { words } else { &[] })
    }

    pub fn int(&self, key: &Key) -> Option<i64> {
        let (min, max) = if let Kind::Int { min, max } = key.kind { (min, max) } else { (i64::MIN, i64::MAX) };
        self.parse(key, |text| {
            let number = text.parse().ok().filter(|number| (min..=max).contains(number));
            number.ok_or_else(|| Error::config(format!("{text:?} is not a whole number from {min} to {max}.")))
        })
    }

    pub fn duration(&self, key: &Key) -> Option<Duration> {
        self.parse(key, parse_duration)
    }

    pub fn names(&self, key: &Key) -> Vec<&'a str> {
        self.text(key).unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }

    /// The entries under a [`Kind::Prefix`] key, with the prefix taken off.
    pub fn prefixed(&self, key: &Key) -> Config {
        let prefix = self.name(key);
        self.config.iter().filter_map(|(name, value)| Some((name.strip_prefix(&prefix)?, value))).collect()
    }

    pub fn fault(&self, key: &Key, message: impl fmt::Display) {
        let fault = Fault { key: self.name(key), message: message.to_string() };
        let mut faults = self.faults.borrow_mut();
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    pub fn faults(&self) -> Vec<Fault> {
        self.faults.borrow().clone()
    }

    fn given(&self, key: &Key) -> Option<&'a str> {
        self.config.get(&self.name(key)).filter(|text| !text.trim().is_empty())
    }

    fn one_of(&self, key: &Key, words: &'static [&'static str]) -> Option<&'static str> {
        self.parse(key, |text| {
            let word = words.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
            word.ok_or_else(|| Error::config(format!("{text:?} is not one of: {}.", words.join(", "))))
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.key, self.message)
    }
}
