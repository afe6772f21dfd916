//! The pure part of joins: keys that two inputs agree on, and the other side's rows under one key.

mod key;
mod members;

pub use key::{check_key, join_key, key_bytes, key_parts};
pub use members::{Member, Members};
