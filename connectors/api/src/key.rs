//! The one declaration of a config key, from which validation, schemas and the reference follow.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Text,
    /// Never shown.
    Secret,
    /// Shown without its password.
    Url,
    Bool,
    Int {
        min: i64,
        max: i64,
    },
    Duration,
    /// Names with commas between them.
    Names,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    Expression,
    /// Expressions with commas between them, each with an optional `AS name`.
    SelectList,
    /// Stands for every key that begins with this name.
    Prefix,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub help: &'static str,
    pub default: Option<&'static str>,
    pub is_required: bool,
    #[doc(hidden)]
    pub is_defining: bool,
    /// The name of the key that this one is another spelling of.
    #[doc(hidden)]
    pub stands_for: Option<&'static str>,
}

impl Key {
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, help, default: None, is_required: false, is_defining: false, stands_for: None }
    }

    pub const fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// This key under the name that another product gives it. See [`Plugin`](crate::Plugin).
    pub const fn spelled(self, name: &'static str) -> Self {
        Self { name, stands_for: Some(self.name), ..self }
    }

    pub fn usual_name(&self) -> &'static str {
        self.stands_for.unwrap_or(self.name)
    }

    /// Marks a key that decides what an aggregate's rows mean, so that changing it needs a rebuild.
    pub const fn defining(self) -> Self {
        Self { is_defining: true, ..self }
    }
}
