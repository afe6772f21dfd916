//! A record becomes a message for a sink outside the database.

use hexline_api::{Data, Error, Record, Result, Value, check_topic_name};

use super::decode::Decoders;
use super::{Fate, Passing};
use crate::plan::{Destination, Fields, Messages, Projection, slot};
use crate::store::Batch;

/// What a message's value is made from.
pub enum Payload<'f, 'a> {
    /// A value with no fields, such as a line of text, is the one field `value`.
    Fields {
        fields: &'f [(&'a str, Value<'a>)],
        has_fields: bool,
    },
    Tombstone,
}

pub struct Sender<'p> {
    messages: &'p Messages,
    /// Whether the config leaves a record's value as it is.
    copies: bool,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl<'p> Sender<'p> {
    pub fn new(projection: &Projection, fields: &Fields, messages: &'p Messages) -> Self {
        let copies = projection.takes_all_fields
            && projection.columns.is_empty()
            && fields.named.is_empty()
            && !messages.value.is_shaped();
        Self { messages, copies, key: Vec::new(), value: Vec::new() }
    }

    pub fn send<'a>(
        &mut self,
        passing: &Passing<'_, 'a>,
        decoders: &mut Decoders<'_>,
        payload: Payload<'_, 'a>,
        batch: &mut Batch,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let (messages, whole) = (self.messages, &passing.whole);
        if matches!(payload, Payload::Tombstone) && messages.key_needs_value {
            return Ok(Fate::Skipped);
        }
        let topic = whole.topic.or_else(|| messages.topic_of(&passing.chunk.partition.stream, passing.arena));
        let topic = topic.filter(|_| messages.has_topics);
        let (cx, to) = (passing.context(), Destination { topic, is_rehearsal: passing.task.is_none() });
        let key = if messages.key.is_shaped() {
            messages.key.encode_for(to, &cx, [].into_iter(), &mut self.key)?
        } else if whole.key.is_some() || messages.converts_keys {
            messages.key.bytes(to, &decoders.stored_key(passing)?, &mut self.key)?
        } else {
            passing.record.key
        };
        let typed = whole.value.as_ref().filter(|data| self.copies && data.schema.is_some() && !messages.takes_rows);
        let value = match (payload, typed) {
            (Payload::Tombstone, _) if key.is_none() => return Ok(Fate::Skipped),
            (Payload::Tombstone, _) => None,
            (_, Some(data)) => messages.value.bytes(to, data, &mut self.value)?,
            (Payload::Fields { fields: &[(_, value)], has_fields: false }, _) if self.copies => {
                messages.value.bytes(to, &Data::schemaless(value), &mut self.value)?
            }
            (Payload::Fields { fields, .. }, _) => {
                messages.value.encode_for(to, &cx, fields.iter().copied(), &mut self.value)?
            }
        };
        if let Some(topic) = topic {
            // Later, in the outbox, such a name would hold up every message behind it.
            check_topic_name(topic).map_err(|error| Error::record(error).at("its route"))?;
        }
        let timestamp = match passing.slots[slot::TIME] {
            // A record with no time is at 0.
            Value::Timestamp(micros) if messages.takes_rows && micros != 0 => Some(micros.div_euclid(1000)),
            _ => passing.record.timestamp,
        };
        let headers = whole.headers.unwrap_or(passing.record.headers);
        batch.messages.push_to(topic, Record { key, value, timestamp, headers, ..Record::default() });
        Ok(Fate::Processed)
    }
}
