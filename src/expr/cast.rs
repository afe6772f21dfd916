//! Casts from one type to another.

use std::fmt;

use hexline_api::{Arena, Error, Result, Row, Type, Value};
use jiff::tz::TimeZone;
use rust_decimal::RoundingStrategy::MidpointAwayFromZero;
use serde::de::IgnoredAny;

use super::function::to_geometry;
use super::{calendar, interval};
use crate::scalar::message::{excerpt, out_of_range, unreadable};
use crate::scalar::number::{decimal_value, print, rescale, to_decimal, to_f64, to_number};

/// A type as a cast names it, which may be narrower than a [`Type`].
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Plain(Type),
    SmallInt,
    Integer,
    Numeric { precision: u32, scale: u32 },
    Varchar(usize),
}

impl Target {
    pub(super) fn kind(&self) -> Type {
        match self {
            Target::Plain(kind) => kind.clone(),
            Target::SmallInt | Target::Integer => Type::Int,
            Target::Numeric { .. } => Type::Decimal,
            Target::Varchar(_) => Type::Text,
        }
    }

    pub(super) fn apply<'a>(&self, value: Value<'a>, zone: &TimeZone, arena: &'a Arena) -> Result<Value<'a>> {
        let fitting = match self {
            _ if value.is_null() => Some(value),
            Target::Plain(kind) => return cast(value, kind, zone, arena),
            Target::SmallInt => i16::try_from(to_int(value)?).ok().map(|number| Value::Int(number.into())),
            Target::Integer => i32::try_from(to_int(value)?).ok().map(|number| Value::Int(number.into())),
            Target::Numeric { precision, scale } => {
                let number = rescale(to_decimal(value)?, (*scale).into(), MidpointAwayFromZero)?;
                let fits = number.mantissa().unsigned_abs().checked_ilog10().is_none_or(|digits| digits < *precision);
                fits.then(|| decimal_value(number, arena))
            }
            Target::Varchar(length) => Some(Value::Text(split_chars(to_text(value, zone, arena)?, *length).0)),
        };
        fitting.ok_or_else(|| out_of_range(excerpt(value), self))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Plain(kind) => kind.fmt(f),
            Target::SmallInt => f.write_str("smallint"),
            Target::Integer => f.write_str("integer"),
            Target::Numeric { precision, scale } => write!(f, "numeric({precision},{scale})"),
            Target::Varchar(length) => write!(f, "varchar({length})"),
        }
    }
}

/// What `value::to` gives in a session whose time zone is `zone`.
pub fn cast<'a>(value: Value<'a>, to: &Type, zone: &TimeZone, arena: &'a Arena) -> Result<Value<'a>> {
    use Value::*;
    Ok(match (to, value) {
        (_, Null)
        | (Type::Decimal, Decimal(_))
        | (Type::Bytes, Bytes(_))
        | (Type::Date, Date(_))
        | (Type::Interval, Interval(_))
        | (Type::Json, Json(_))
        | (Type::Geometry, Geometry(_)) => value,
        (Type::Bool, Int(number)) => Bool(number != 0),
        (Type::Bool, Float(number)) if number.fract() == 0.0 => Bool(number != 0.0),
        (Type::Bool, _) => to_bool(value)?.map_or(Null, Bool),
        (Type::Int, _) => Int(to_int(value)?),
        (Type::Float, _) => Float(to_f64(value)?.ok_or_else(|| unreadable(value, "a number"))?),
        (Type::Decimal, _) => decimal_value(to_decimal(value)?, arena),
        (Type::Text, _) => Text(to_text(value, zone, arena)?),
        (Type::Timestamp, _) => Timestamp(to_timestamp(value, zone)?),
        // The date as it is written, whatever offset follows it.
        (Type::Date, Text(text) | Untyped(text)) if has_iso_date(text) => {
            to_timestamp(value, zone)?;
            Date(calendar::day_of(to_timestamp(Text(&text[..10]), &TimeZone::UTC)?, &TimeZone::UTC)?)
        }
        (Type::Date, _) => Date(calendar::day_of(to_timestamp(value, zone)?, zone)?),
        (Type::Interval, Text(text) | Untyped(text)) => Interval(interval::parse(text)?),
        (Type::Geometry, _) => to_geometry(value, arena)?,
        (Type::Bytes, Geometry(ewkb)) => Bytes(ewkb),
        (Type::Bytes, Text(text) | Untyped(text)) => {
            Bytes(read_bytes(text, arena).ok_or_else(|| unreadable(value, "bytea, such as \\x00ff"))?)
        }
        (Type::Json, Text(text) | Untyped(text)) => {
            serde_json::from_str::<IgnoredAny>(text).map_err(|_| unreadable(value, "JSON"))?;
            Json(text.trim_ascii())
        }
        (Type::Json, _) => Json(print(value.json(), arena)),
        (Type::List(kind), List(items)) => {
            let row = items.map(|item| cast(item, kind, zone, arena)).collect::<Result<Row>>()?;
            List(row.values().copy_to(arena))
        }
        _ => return Err(unreadable(value, format_args!("of type {to}"))),
    })
}

/// A value as a condition. `None` is SQL's unknown.
#[inline]
pub(super) fn to_bool(value: Value<'_>) -> Result<Option<bool>> {
    let is_among = |text: &str, words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim_ascii()));
    Ok(Some(match value {
        Value::Bool(flag) => flag,
        Value::Null => return Ok(None),
        Value::Int(1) | Value::Float(1.0) => true,
        Value::Int(0) | Value::Float(0.0) => false,
        Value::Text(text) | Value::Untyped(text) if is_among(text, ["true", "t", "yes", "y", "on", "1"]) => true,
        Value::Text(text) | Value::Untyped(text) if is_among(text, ["false", "f", "no", "n", "off", "0"]) => false,
        _ => return Err(unreadable(value, "true or false")),
    }))
}

/// As in PostgreSQL, a double's half goes to the even number and a numeric's away from zero.
pub(super) fn to_int(value: Value<'_>) -> Result<i64> {
    if let Value::Bool(flag) = value {
        return Ok(flag.into());
    }
    let whole = match to_number(value)? {
        Value::Int(number) => Some(number),
        Value::Float(number) => interval::nearest(number),
        Value::Null => return Err(unreadable(value, "a number")),
        decimal => to_decimal(decimal)?.round_dp_with_strategy(0, MidpointAwayFromZero).try_into().ok(),
    };
    whole.ok_or_else(|| out_of_range(excerpt(value), Type::Int))
}

#[inline]
pub(super) fn to_text<'a>(value: Value<'a>, zone: &TimeZone, arena: &'a Arena) -> Result<&'a str> {
    match value {
        Value::Text(text) | Value::Untyped(text) | Value::Decimal(text) | Value::Json(text) => Ok(text),
        Value::Timestamp(micros) => calendar::to_text(micros, zone, arena),
        _ => Ok(print(value, arena)),
    }
}

pub(super) fn to_timestamp(value: Value<'_>, zone: &TimeZone) -> Result<i64> {
    match value {
        Value::Timestamp(micros) => Ok(micros),
        Value::Date(days) => calendar::start_of_day(days, zone),
        _ => calendar::read(value, zone).ok_or_else(|| {
            let fix = "Give it like 2024-03-31 14:30:00+02, or use to_timestamp(seconds)";
            Error::record(format!("{} is not a time with one clear meaning. {fix}.", excerpt(value)))
        }),
    }
}

/// The first `count` characters, and the rest.
pub(super) fn split_chars(text: &str, count: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
}

fn has_iso_date(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, b'0'..=b'9', b'T' | b' ', ..])
}

fn read_bytes<'a>(text: &'a str, arena: &'a Arena) -> Option<&'a [u8]> {
    let Some(hex) = text.strip_prefix("\\x") else {
        return (!text.contains('\\')).then_some(text.as_bytes());
    };
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let bytes = arena.alloc_slice_fill_copy(hex.len().div_ceil(2), 0);
    for (byte, pair) in bytes.iter_mut().zip(hex.as_bytes().chunks(2)) {
        *byte = (digit(pair.first()?)? * 16 + digit(pair.get(1)?)?) as u8;
    }
    Some(bytes)
}
