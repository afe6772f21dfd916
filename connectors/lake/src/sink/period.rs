//! The folder that a row's time puts it in, named as Hive names partitions.

use hexline_api::{MICROS_PER_DAY, Value};
use jiff::Timestamp;

/// What Hive, Spark and DuckDB read as NULL.
const UNKNOWN: &str = "__HIVE_DEFAULT_PARTITION__";

/// The name and pattern of each level of folders. Readers make columns of them, so the names are unlike a field's.
#[derive(Clone, Copy)]
pub struct Period(&'static [(&'static str, &'static str)]);

impl Period {
    pub fn named(name: &str) -> Self {
        Self(match name {
            "hour" => &[("utc_date", "%F"), ("utc_hour", "%H")],
            "day" => &[("utc_date", "%F")],
            "month" => &[("utc_month", "%Y-%m")],
            _ => &[],
        })
    }

    /// It ends in a slash, unless it is the root.
    pub fn folder(self, micros: Option<i64>) -> String {
        let time = micros.and_then(|micros| Timestamp::from_microsecond(micros).ok());
        let level = |(name, pattern): &(&str, &str)| match time {
            Some(time) => format!("{name}={}/", time.strftime(*pattern)),
            None => format!("{name}={UNKNOWN}/"),
        };
        self.0.iter().map(level).collect()
    }
}

/// Microseconds, if the value is a time or a date.
pub fn instant(value: Value<'_>) -> Option<i64> {
    match value {
        Value::Timestamp(micros) => Some(micros),
        Value::Date(days) => Some(i64::from(days).saturating_mul(MICROS_PER_DAY)),
        _ => None,
    }
}
