//! Between a message's bytes and values.

use std::fmt;

use crate::{Arena, Data, Result, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    /// From 0.
    Index(usize),
}

/// The way to a field, such as `geo.coordinates[0]`. The empty path is the whole value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

/// What a message's key or value is written for. A schema registry files its schemas by this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject<'a> {
    pub topic: &'a str,
    pub is_key: bool,
    /// The message is only to be shown, so nothing may be registered for it.
    pub is_rehearsal: bool,
}

/// A converter's checked config.
pub trait Converter: Send + Sync {
    /// One task's reader. The paths are those that [`Decoder::decode`] is to find.
    fn decoder(&self, paths: &[Path]) -> Box<dyn Decoder>;

    /// Appends the bytes for a value that is not NULL.
    fn encode(&self, data: &Data<'_>, subject: Subject<'_>, out: &mut Vec<u8>) -> Result<()>;
}

pub trait Decoder: Send {
    /// The whole of a message.
    fn read<'a>(&mut self, bytes: &'a [u8], arena: &'a Arena) -> Result<Data<'a>>;

    /// A shortcut for a format that can pass over what is not wanted. Sets one slot for each path, NULL where the
    /// message lacks it, and allocates only in the arena. Returns `false` if the message has to be read whole.
    fn decode<'a>(&mut self, _bytes: &'a [u8], _arena: &'a Arena, _slots: &mut [Value<'a>]) -> Result<bool> {
        Ok(false)
    }

    /// The same shortcut for each top-level field in order. Returns `false`, having visited none, if the message
    /// has to be read whole.
    fn each_field<'a>(
        &mut self,
        _bytes: &'a [u8],
        _arena: &'a Arena,
        _visit: &mut dyn FnMut(&'a str, Value<'a>),
    ) -> Result<bool> {
        Ok(false)
    }
}

/// Whether two names differ only in case or outer spaces. A name that matches no field exactly
/// matches the one field that is loosely equal to it.
pub fn loosely_equal(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Field(name) if depth == 0 => f.write_str(name),
            Step::Field(name) => write!(f, ".{name}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
