//! Values in PostgreSQL's binary format, which is the same in an array and in COPY.

use std::io::{self, Write};

use hexline_api::{Error, MICROS_PER_DAY, Result, Row, Type, Value};
use serde::de::IgnoredAny;
use tokio_postgres::types::Type as SqlType;

use super::catalog::{Origin, StoredColumn};

/// Up to here, every integer is exact in a `double precision`.
pub(super) const MAX_EXACT_INTEGER: u64 = 1 << 53;
/// PostgreSQL counts time from 2000.
const EPOCH_DAYS: i32 = 10_957;
const EPOCH_MICROS: i64 = EPOCH_DAYS as i64 * MICROS_PER_DAY;
const NULL_LENGTH: i32 = -1;
const JSONB_VERSION: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wire {
    Bool,
    Int2,
    Int4,
    Int8,
    Float8,
    Text,
    Bytes,
    Timestamp,
    Date,
    Interval,
    Jsonb,
}

impl Wire {
    /// The type of an item, and of an array of them.
    pub(super) fn sql_types(self) -> (SqlType, SqlType) {
        match self {
            Wire::Bool => (SqlType::BOOL, SqlType::BOOL_ARRAY),
            Wire::Int2 => (SqlType::INT2, SqlType::INT2_ARRAY),
            Wire::Int4 => (SqlType::INT4, SqlType::INT4_ARRAY),
            Wire::Int8 => (SqlType::INT8, SqlType::INT8_ARRAY),
            Wire::Float8 => (SqlType::FLOAT8, SqlType::FLOAT8_ARRAY),
            Wire::Text => (SqlType::TEXT, SqlType::TEXT_ARRAY),
            Wire::Bytes => (SqlType::BYTEA, SqlType::BYTEA_ARRAY),
            Wire::Timestamp => (SqlType::TIMESTAMPTZ, SqlType::TIMESTAMPTZ_ARRAY),
            Wire::Date => (SqlType::DATE, SqlType::DATE_ARRAY),
            Wire::Interval => (SqlType::INTERVAL, SqlType::INTERVAL_ARRAY),
            Wire::Jsonb => (SqlType::JSONB, SqlType::JSONB_ARRAY),
        }
    }

    /// Appends the value's length and bytes. Returns false, having appended nothing, if the value has no exact form
    /// of this type; every value has one as `Text`.
    #[inline]
    pub(super) fn put(self, column: &StoredColumn, value: Value<'_>, out: &mut Vec<u8>) -> Result<bool> {
        let written = match (self, value) {
            (_, Value::Null) => {
                out.extend_from_slice(&NULL_LENGTH.to_be_bytes());
                Some(())
            }
            (Wire::Text | Wire::Jsonb, _) => return self.put_text(column, value, out).map(|()| true),
            (Wire::Bool, Value::Bool(flag)) => put_bytes(&[flag.into()], out),
            (Wire::Int2, _) => integer(value).and_then(|n| put_bytes(&i16::try_from(n).ok()?.to_be_bytes(), out)),
            (Wire::Int4, _) => integer(value).and_then(|n| put_bytes(&i32::try_from(n).ok()?.to_be_bytes(), out)),
            (Wire::Int8, _) => integer(value).and_then(|n| put_bytes(&n.to_be_bytes(), out)),
            (Wire::Float8, Value::Float(number)) => put_bytes(&number.to_be_bytes(), out),
            (Wire::Float8, Value::Int(number)) if number.unsigned_abs() <= MAX_EXACT_INTEGER => {
                put_bytes(&(number as f64).to_be_bytes(), out)
            }
            (Wire::Bytes, Value::Bytes(bytes) | Value::Geometry(bytes)) => put_bytes(bytes, out),
            (Wire::Timestamp, Value::Timestamp(micros)) => put_bytes(&from_2000(micros).to_be_bytes(), out),
            (Wire::Timestamp, Value::Date(days)) => i64::from(days)
                .checked_mul(MICROS_PER_DAY)
                .and_then(|micros| put_bytes(&from_2000(micros).to_be_bytes(), out)),
            (Wire::Date, Value::Date(infinite @ (i32::MIN | i32::MAX))) => put_bytes(&infinite.to_be_bytes(), out),
            (Wire::Date, Value::Date(days)) => {
                days.checked_sub(EPOCH_DAYS).and_then(|days| put_bytes(&days.to_be_bytes(), out))
            }
            // Microseconds, then no days and no months.
            (Wire::Interval, Value::Interval(micros)) => put_bytes(&(i128::from(micros) << 64).to_be_bytes(), out),
            _ => None,
        };
        Ok(written.is_some())
    }

    fn put_text(self, column: &StoredColumn, value: Value<'_>, out: &mut Vec<u8>) -> Result<()> {
        let refused = |cause: &str| Error::record(format_args!("column {}: {cause}", column.quoted));
        let head = out.len();
        out.extend_from_slice(&[0; 4]);
        if self == Wire::Jsonb {
            out.push(JSONB_VERSION);
        }
        match (&column.kind, value) {
            // In a column that was declared as JSON, text is taken to be JSON already.
            (Type::Json, Value::Text(_) | Value::Untyped(_)) if column.origin == Origin::Inferred => {
                write!(out, "{}", value.json())
            }
            (Type::Date | Type::Timestamp, Value::Text(text) | Value::Untyped(text)) if has_year_last(text) => {
                return Err(refused(
                    "a date such as 03/04/2024 can have the day or the month first. \
                     Give its pattern to the transform TimestampConverter",
                ));
            }
            (Type::List(item), Value::Json(json)) if json.starts_with('[') => put_json_array(json, item, out),
            (_, Value::Text(text) | Value::Untyped(text) | Value::Json(text)) => out.write_all(text.as_bytes()),
            (Type::Json, _) => write!(out, "{}", value.json()),
            (Type::Int, _) => write!(out, "{}", integer(value).map_or(value, Value::Int)),
            _ => write!(out, "{value}"),
        }
        .map_err(|_| refused("the value cannot be written as text"))?;

        let (length, text) = out[head..].split_at_mut(4);
        if text.contains(&0) {
            return Err(refused("PostgreSQL cannot store the NUL character (\\u0000) in text"));
        }
        length.copy_from_slice(&i32::try_from(text.len()).map_err(|_| refused("the value is too long"))?.to_be_bytes());
        Ok(())
    }
}

/// PostgreSQL would read such a date in the order that the server happens to be set to.
fn has_year_last(text: &str) -> bool {
    let is_short = |part: &&str| matches!(part.len(), 1 | 2) && part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start().split(['/', '.', '-', ' ']).take(2).filter(is_short).count() == 2
}

/// Spells a JSON array as PostgreSQL's. Numbers, booleans and `null` are the same in both, and so keep every digit.
fn put_json_array(mut json: &str, item: &Type, out: &mut Vec<u8>) -> io::Result<()> {
    while let Some(at) = json.find(['"', '{']) {
        put_with_braces(&json[..at], out);
        let mut values = serde_json::Deserializer::from_str(&json[at..]).into_iter::<IgnoredAny>();
        values.next().transpose()?;
        let (raw, rest) = json[at..].split_at(values.byte_offset());
        let is_text = raw.starts_with('"') && *item != Type::Json;
        let text: String = if is_text { serde_json::from_str(raw)? } else { raw.to_owned() };
        write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))?;
        json = rest;
    }
    put_with_braces(json, out);
    Ok(())
}

fn put_with_braces(json: &str, out: &mut Vec<u8>) {
    out.extend(json.bytes().map(|byte| match byte {
        b'[' => b'{',
        b']' => b'}',
        other => other,
    }));
}

#[inline]
fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    out.extend_from_slice(&i32::try_from(bytes.len()).ok()?.to_be_bytes());
    out.extend_from_slice(bytes);
    Some(())
}

/// The value as an integer, if it is one.
#[inline]
pub(super) fn integer(value: Value<'_>) -> Option<i64> {
    match value {
        Value::Int(number) => Some(number),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
        _ => None,
    }
}

/// The ends of the range stand for infinity on both sides.
fn from_2000(micros: i64) -> i64 {
    if micros == i64::MAX { micros } else { micros.saturating_sub(EPOCH_MICROS) }
}

fn from_1970(micros: i64) -> i64 {
    if micros == i64::MIN { micros } else { micros.saturating_add(EPOCH_MICROS) }
}

/// A time to compare with: one before PostgreSQL's range, which starts in 4714 BC, is minus infinity.
pub(super) fn bound(micros: i64) -> i64 {
    const EARLIEST: i64 = -210_866_803_200_000_000;
    if micros < EARLIEST { i64::MIN } else { micros }
}

/// The type to cast a column to, so that [`push_decoded`] can read it.
pub(crate) fn read_as(kind: &Type) -> String {
    match kind {
        Type::Decimal | Type::Json => "text".to_owned(),
        Type::Geometry => "bytea".to_owned(),
        Type::List(item) => read_as(item) + "[]",
        other => other.to_string(),
    }
}

/// `None` if the bytes are not of that type, or are an array of several dimensions.
pub(crate) fn push_decoded(kind: &Type, bytes: Option<&[u8]>, row: &mut Row) -> Option<()> {
    let Some(bytes) = bytes else {
        row.push(Value::Null);
        return Some(());
    };
    let items;
    row.push(match kind {
        Type::Bool => Value::Bool(bytes != [0]),
        Type::Int => Value::Int(i64::from_be_bytes(bytes.try_into().ok()?)),
        Type::Float => Value::Float(f64::from_be_bytes(bytes.try_into().ok()?)),
        Type::Decimal => Value::Decimal(str::from_utf8(bytes).ok()?),
        Type::Text => Value::Text(str::from_utf8(bytes).ok()?),
        Type::Json => Value::Json(str::from_utf8(bytes).ok()?),
        Type::Bytes => Value::Bytes(bytes),
        Type::Geometry => Value::Geometry(bytes),
        Type::Timestamp => Value::Timestamp(from_1970(i64::from_be_bytes(bytes.try_into().ok()?))),
        Type::Date => Value::Date(match i32::from_be_bytes(bytes.try_into().ok()?) {
            i32::MIN => i32::MIN,
            days => days.saturating_add(EPOCH_DAYS),
        }),
        Type::Interval => {
            let (micros, mut rest) = bytes.split_first_chunk()?;
            let days = i64::from(take_i32(&mut rest)?) + 30 * i64::from(take_i32(&mut rest)?);
            Value::Interval(days.checked_mul(MICROS_PER_DAY)?.checked_add(i64::from_be_bytes(*micros))?)
        }
        Type::List(item) => {
            items = decode_array(item, bytes)?;
            Value::List(items.values())
        }
        _ => return None,
    });
    Some(())
}

fn decode_array(item: &Type, mut bytes: &[u8]) -> Option<Row> {
    let mut items = Row::new();
    match take_i32(&mut bytes)? {
        0 => return Some(items),
        // Then come the flags, the items' type, the length and the lower bound.
        1 => bytes = bytes.get(16..)?,
        _ => return None,
    }
    while !bytes.is_empty() {
        let value = match usize::try_from(take_i32(&mut bytes)?) {
            Ok(length) => Some(bytes.split_off(..length)?),
            Err(_) => None,
        };
        push_decoded(item, value, &mut items)?;
    }
    Some(items)
}

fn take_i32(bytes: &mut &[u8]) -> Option<i32> {
    Some(i32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?))
}
