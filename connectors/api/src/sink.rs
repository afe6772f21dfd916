//! Where results go when they leave the database.

use std::sync::Arc;

use crate::{Converter, Error, Record, Result};

/// The last commit of the outbox that a sink holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub sequence: i64,
    /// Random, so that a database restored from a backup cannot repeat it.
    pub token: i64,
}

/// A sink's checked config.
pub trait Output: Send + Sync {
    /// Starts the connector's one writer, and fences any older one. `keyed` says that a record
    /// replaces the earlier ones with its key.
    fn open(&self, connector: &str, keyed: bool) -> Result<Box<dyn Sink>>;

    /// For a sink that stores rows with their types. It takes the place of `output.value.converter`, and is given
    /// each record's fields as a table would get them. A record's timestamp is then its event time.
    fn row_converter(&self) -> Option<Arc<dyn Converter>> {
        None
    }
}

/// A writer. Calls block. After an error it is dropped, and after an outage opened anew.
pub trait Sink: Send {
    /// What the last commit stored, by this writer or an earlier one.
    fn checkpoint(&mut self) -> Result<Option<Checkpoint>>;

    /// Takes a record's key, value, headers and timestamp. No value means that the key is deleted.
    fn write(&mut self, record: Record<'_>) -> Result<()>;

    /// The same for another topic than the sink's own: one that a transform has chosen, or the dead-letter topic.
    #[doc(hidden)]
    fn write_to(&mut self, topic: &str, _record: Record<'_>) -> Result<()> {
        Err(Error::config(format!("this sink has no topics, so nothing can be routed to {topic:?}.")))
    }

    /// False for a sink that cannot store a checkpoint with its data, and so may be given records again. Each
    /// checkpoint then always comes after the very same records, so that their receiver can tell a repeat.
    fn is_atomic(&self) -> bool {
        true
    }

    /// True while the sink would like more records before it commits, as for larger files. It may be told to anyway.
    fn is_gathering(&self) -> bool {
        false
    }

    /// Makes all that was written, and the checkpoint, visible at once.
    fn commit(&mut self, checkpoint: Checkpoint) -> Result<()>;
}

/// Refuses a name that Kafka would.
#[doc(hidden)]
pub fn check_topic_name(name: &str) -> Result<&str> {
    let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if (1..250).contains(&name.len()) && name.bytes().all(is_legal) && !matches!(name, "." | "..") {
        return Ok(name);
    }
    Err(crate::Error::config(format!(
        "{name:?} cannot name a topic. Use 1 to 249 ASCII letters, digits, '.', '_' and '-'."
    )))
}
