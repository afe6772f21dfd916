//! The plugin kit: what a source, a sink, a converter or a transform needs, and nothing of the runtime.
//!
//! What these pages do not show is for hexline itself, and may change in any release. Enums may gain
//! variants, but for the closed sets [`Form`], [`Step`], [`DateOrder`] and [`processor::Timer`].

mod aggregate;
mod chunk;
mod config;
mod converter;
mod data;
mod decimal;
mod duration;
mod error;
mod hosts;
mod infer;
mod key;
mod plugin;
pub mod processor;
mod row;
mod schema;
mod secret;
mod settings;
mod sink;
mod source;
mod text;
mod transform;
mod value;

pub use aggregate::{Aggregate, AggregatePlugin, AnyAggregate, Order};
pub use chunk::{Chunk, DateOrder, Partition, Record};
pub use config::Config;
pub use converter::{Converter, Decoder, Path, Step, Subject, loosely_equal};
pub use data::{Data, Field};
pub use duration::parse_duration;
pub use error::{Error, ErrorKind, Result};
pub use hosts::Hosts;
pub use key::{Key, Kind};
pub use plugin::Plugin;
pub use row::{Packer, Row, Values};
pub use schema::{Form, Logical, Schema};
pub use secret::{MASK, Secret, mask_url};
pub use settings::{Fault, Settings};
pub use sink::{Checkpoint, Output, Sink, check_topic_name};
pub use source::{Event, Input, Polling, Position, Round, Source, Task};
pub use transform::{Message, Predicate, Transform, Verdict};
pub use value::{Arena, MICROS_PER_DAY, Type, Value};
