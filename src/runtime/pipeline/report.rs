//! Tells of a bad record beyond `hexline.dead_letters`: in the log, and in the dead-letter topic.

use hexline_api::{Error, Input, Record, Row, Value};

use super::Passing;
use super::decode::Culprit;
use crate::plan::Plan;
use crate::store::Batch;

const LONGEST_LOGGED: usize = 1000;

#[cold]
pub fn report(
    (plan, input): (&Plan, &dyn Input),
    passing: &Passing<'_, '_>,
    culprit: Option<Culprit<'_>>,
    error: &Error,
    batch: &mut Batch,
) {
    let (partition, record, errors) =
        (&passing.chunk.partition, plan.errors.redaction.record(&passing.record), &plan.errors);
    if errors.logs {
        let place = input.place(partition, record.offset);
        let [key, value] =
            [record.key, record.value].map(|bytes| bytes.map(String::from_utf8_lossy).unwrap_or_default());
        if errors.logs_messages {
            tracing::error!(
                "{place}: {error} Key: {:.LONGEST_LOGGED$} Value: {:.LONGEST_LOGGED$}",
                format!("{key:?}"),
                format!("{value:?}")
            );
        } else {
            tracing::error!("{place}: {error}");
        }
    }
    let Some(queue) = &errors.queue else { return };
    let mut headers = record.headers.to_row();
    if queue.has_context {
        let (stage, class) = match culprit {
            Some(Culprit::Key) => ("KEY_CONVERTER", &*errors.key_converter),
            Some(Culprit::Value) => ("VALUE_CONVERTER", &*errors.value_converter),
            Some(Culprit::Transform { class }) => ("TRANSFORMATION", class),
            None => ("TASK_PUT", &*errors.connector_class),
        };
        let (exception, message) = ("org.apache.kafka.connect.errors.DataException", error.to_string());
        for (name, text) in [
            ("topic", &*partition.stream),
            ("partition", &partition.number.to_string()),
            ("offset", &record.offset.to_string()),
            ("connector.name", &plan.name),
            ("task.id", &passing.task.unwrap_or_default().to_string()),
            ("stage", stage),
            ("class.name", class),
            ("exception.class.name", exception),
            ("exception.message", &message),
            ("exception.stacktrace", &format!("{exception}: {message}")),
        ] {
            headers
                .append(Row::from_iter([Value::Text(&format!("__connect.errors.{name}")), Value::Text(text)]).values());
        }
    }
    // A table's relay has no other topic than this one.
    let topic = Some(&*queue.topic).filter(|_| queue.output.is_none());
    batch.messages.push_to(topic, Record { headers: headers.values(), ..record });
}
