//! Text that must reach no log and no reply.

use std::fmt;

/// What is shown in the place of a secret.
pub const MASK: &str = "********";

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text itself, for the system that it is meant for.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Hides the password in `user:password@host` and in `password=…`. In a malformed URL it hides too
/// much rather than too little.
#[doc(hidden)]
pub fn mask_url(url: &str) -> String {
    const PARAMETER: &str = "password";
    let mut masked = String::new();
    let mut rest = url;
    while let Some(found) = rest.to_ascii_lowercase().find(PARAMETER) {
        let (before, after) = rest.split_at(found + PARAMETER.len());
        masked.push_str(before);
        rest = after;
        if let Some(value) = after.trim_start().strip_prefix('=') {
            masked.push('=');
            masked.push_str(MASK);
            let end = if url.contains("://") { value.find('&') } else { None };
            rest = end.map_or("", |end| &value[end..]);
        }
    }
    masked.push_str(rest);

    let authority = masked.find("://").map_or(0, |scheme| scheme + 3);
    if let Some(at) = masked.rfind('@')
        && let Some(colon) = masked.get(authority..at).and_then(|user| user.find(':'))
    {
        masked.replace_range(authority + colon + 1..at, MASK);
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_prints_as_stars() {
        let secret = Secret::new("hunter2");
        assert_eq!(format!("{secret} {secret:?}"), "******** ********");
    }

    #[test]
    fn a_url_loses_its_password_and_nothing_else() {
        for (url, masked) in [
            ("postgres://app:p@ss/w:rd@db:5432/gis", "postgres://app:********@db:5432/gis"),
            (
                "jdbc:postgresql://db:1/gis?Password=a@b&user=app",
                "jdbc:postgresql://db:1/gis?Password=********&user=app",
            ),
            ("host=db password = 'a &b'", "host=db password=********"),
            ("postgres://app@db:5432/gis", "postgres://app@db:5432/gis"),
        ] {
            assert_eq!(mask_url(url), masked);
        }
    }
}
