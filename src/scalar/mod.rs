//! Single values: reading them as numbers, and quoting them in messages.

pub mod digits;
pub mod message;
pub mod number;
