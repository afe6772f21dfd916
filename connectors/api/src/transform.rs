//! Changes to one record at a time, between the converter and the pipeline's stages.

use crate::{Arena, Data, Result, Value};

/// A record that the converters have read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Message<'a> {
    /// Changing it routes the record to another table or topic.
    pub topic: &'a str,
    pub partition: i32,
    pub offset: i64,
    /// Milliseconds since 1970.
    pub timestamp: Option<i64>,
    pub key: Data<'a>,
    /// NULL in a tombstone.
    pub value: Data<'a>,
    pub headers: Vec<(&'a str, Value<'a>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    Keep,
    /// The record counts as filtered.
    Drop,
}

/// The checked config of one entry of `transforms`. A record may be seen again after a crash, and must then give the
/// same result.
///
/// ```
/// use std::sync::Arc;
/// use hexline_api::{Arena, Key, Kind, Message, Plugin, Result, Transform, Value, Verdict};
///
/// const FIELD: Key = Key::new("field", Kind::Text, "The field to write in capitals.").required().defining();
///
/// pub const SHOUT: Plugin<dyn Transform> = Plugin {
///     name: "Shout",
///     help: "Writes a field in capitals.",
///     keys: &[FIELD],
///     configure: |settings| Some(Arc::new(Shout(settings.text(&FIELD)?.to_owned()))),
/// };
///
/// struct Shout(String);
///
/// impl Transform for Shout {
///     fn apply<'a>(&'a self, message: &mut Message<'a>, arena: &'a Arena) -> Result<Verdict> {
///         let mut fields = message.value.fields(arena)?;
///         if let Some((_, field)) = fields.iter_mut().find(|(name, _)| *name == self.0)
///             && let Value::Text(text) = field.value
///         {
///             field.value = Value::Text(arena.alloc_str(&text.to_uppercase()));
///             message.value.set_fields(&fields, arena);
///         }
///         Ok(Verdict::Keep)
///     }
/// }
/// ```
pub trait Transform: Send + Sync {
    fn apply<'a>(&'a self, message: &mut Message<'a>, arena: &'a Arena) -> Result<Verdict>;
}

/// The checked config of one entry of `predicates`, which decides whether a transform applies.
pub trait Predicate: Send + Sync {
    fn holds(&self, message: &Message<'_>) -> bool;
}
