//! Keeps a config's secrets out of replies, and puts them back in a config that was read so.

use hexline_api::{Config, Fault, Kind, MASK, mask_url};

use super::Plugins;

const SECRET_WORDS: &[&str] = &[
    "passw",
    "pasw",
    "pwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "jaas",
    "oauthbearer.config",
    "key.pem",
    "keystore.key",
    "user.info",
    "http.header.",
    "http.param.",
    "tap.config",
];

impl Plugins {
    /// The config as it may be shown. Besides the keys that are declared secret it goes by names and shapes, and so
    /// covers misspelt keys and those that are passed on to a client library.
    pub(crate) fn mask(&self, config: &Config) -> Config {
        let declared =
            Vec::from_iter(self.keys().filter(|key| key.kind == Kind::Secret).map(|key| key.name.to_lowercase()));
        let is_secret = |name: &str| {
            let is_named =
                |own: &String| name.strip_suffix(own).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'));
            SECRET_WORDS.iter().any(|word| name.contains(word)) || declared.iter().any(is_named)
        };
        let masked = |name: &str, value: &str| {
            let name = name.to_lowercase();
            if value.strip_prefix("${").and_then(|it| it.strip_suffix('}')).is_some_and(is_reference) {
                value.to_owned()
            } else if is_secret(&name) && !value.is_empty() {
                MASK.to_owned()
            } else if name.ends_with("url") || value.contains("://") {
                mask_url(value)
            } else {
                value.to_owned()
            }
        };
        config.iter().map(|(name, value)| (name, masked(name, value))).collect()
    }

    /// Puts the secrets back in a config that was read masked and edited, unless that would send them somewhere new.
    pub(crate) fn unmask(&self, config: &Config, stored: Option<&Config>) -> Result<Config, Vec<Fault>> {
        let shown = stored.map(|stored| self.mask(stored)).unwrap_or_default();
        let is_address = |name: &str| {
            [".url", ".endpoint", "bootstrap.servers", "broker.list", "tap"].iter().any(|end| name.ends_with(end))
        };
        let same_places =
            config.iter().chain(shown.iter()).all(|(name, _)| !is_address(name) || config.get(name) == shown.get(name));
        let (mut whole, mut faults) = (config.clone(), Vec::new());
        for (name, value) in config.iter().filter(|(_, value)| value.contains(MASK)) {
            match stored.and_then(|stored| stored.get(name)) {
                Some(secret) if same_places && shown.get(name) == Some(value) => whole.set(name, secret),
                _ if self.mask(&Config::from_iter([(name, value.replace(MASK, "x"))])).get(name) != Some(value) => {}
                _ => {
                    let message = "this is a mask, which stands for a stored secret only while the addresses stay the same. \
                               Give the secret itself.";
                    faults.push(Fault { key: name.to_owned(), message: message.into() });
                }
            }
        }
        if faults.is_empty() { Ok(whole) } else { Err(faults) }
    }
}

/// Whether what is between `${` and `}` names a config provider's secret, and so is none itself.
fn is_reference(text: &str) -> bool {
    text.contains(':') && !text.contains('}')
}
