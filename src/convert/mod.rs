//! From a record's bytes or columns to the values that a config reads, and from values back to bytes.

mod columns;
mod json;
mod logical;
mod selector;
mod single;
mod storable;

use std::sync::Arc;

use hexline_api::{Converter, Plugin};

pub use columns::Columns;
pub use json::items;
pub use logical::{each_part, interpret, recognise_geometry};
pub use selector::Selector;
use single::Single;
pub use storable::check_storable;

pub const CONVERTERS: &[Plugin<dyn Converter>] = &[
    json::PLUGIN,
    Plugin {
        name: "StringConverter",
        help: "UTF-8 text. It is a number wherever it meets one.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::String)),
    },
    Plugin {
        name: "ByteArrayConverter",
        help: "The bytes as they are.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::ByteArray)),
    },
    Plugin {
        name: "ShortConverter",
        help: "A big-endian integer of 2 bytes.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::Short)),
    },
    Plugin {
        name: "IntegerConverter",
        help: "A big-endian integer of 4 bytes.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::Integer)),
    },
    Plugin {
        name: "LongConverter",
        help: "A big-endian integer of 8 bytes.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::Long)),
    },
    Plugin {
        name: "FloatConverter",
        help: "A big-endian IEEE 754 number of 4 bytes.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::Float)),
    },
    Plugin {
        name: "DoubleConverter",
        help: "A big-endian IEEE 754 number of 8 bytes.",
        keys: &[],
        configure: |_| Some(Arc::new(Single::Double)),
    },
];

/// Advice for unreadable bytes that begin as a schema registry's do: a zero byte and a 4-byte id.
fn registry_advice(bytes: &[u8]) -> Option<String> {
    let id = u32::from_be_bytes(*bytes.strip_prefix(&[0])?.first_chunk()?);
    let fitting = match bytes.get(5) {
        Some(b'{') if bytes.ends_with(b"}") => "JsonSchemaConverter",
        _ => "AvroConverter or ProtobufConverter",
    };
    Some(format!("The bytes look like a schema registry's (schema id {id}): use {fitting}, with schema.registry.url."))
}
