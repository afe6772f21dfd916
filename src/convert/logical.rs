//! Gives each logical type its meaning, once the transforms have seen it as Connect stores it.

use bumpalo::format;
use hexline_api::{Arena, Error, Form, Logical, MICROS_PER_DAY, Packer, Result, Schema, Value, Values};
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use super::json::decode_base64;

/// A time of day becomes text, such as `12:34:56.789`. Nanoseconds are cut to PostgreSQL's microseconds.
pub fn interpret<'a>(value: Value<'a>, schema: &Schema, arena: &'a Arena) -> Result<Value<'a>> {
    match (value, schema.logical()) {
        (Value::Null, _) => Ok(value),
        (_, Some(logical)) => meaning(value, logical, schema.unit(), arena).ok_or_else(|| {
            let name = schema.name().unwrap_or_default();
            Error::record(format_args!("{:.60} is not a valid {name}.", value.json().to_string()))
        }),
        (Value::Struct(parts), None) if has_logical_parts(schema) => {
            let mut packer = Packer::new(arena);
            each_part(parts, Some(schema), arena, &mut |name, value| packer.field(name, value))?;
            Ok(Value::Struct(packer.finish()))
        }
        (Value::List(items), None) if has_logical_parts(schema) => {
            let mut packer = Packer::new(arena);
            for item in items {
                packer.push(match (&schema.form, item) {
                    (Form::Array(schema), _) => interpret(item, schema, arena)?,
                    (Form::Map(keys, values), Value::List(pair)) => {
                        let mut both = Packer::new(arena);
                        both.push(interpret(pair.get(0), keys, arena)?);
                        both.push(interpret(pair.get(1), values, arena)?);
                        Value::List(both.finish())
                    }
                    _ => item,
                });
            }
            Ok(Value::List(packer.finish()))
        }
        _ => Ok(value),
    }
}

/// Visits each field of a struct, interpreted.
pub fn each_part<'a>(
    parts: Values<'a>,
    schema: Option<&Schema>,
    arena: &'a Arena,
    visit: &mut dyn FnMut(&'a str, Value<'a>),
) -> Result<()> {
    for (at, (name, value)) in parts.pairs().enumerate() {
        let field = schema.and_then(|schema| schema.fields().get(at).map(|it| &it.1).or_else(|| schema.field(name)));
        let value = field.map_or(Ok(value), |field| interpret(value, field, arena));
        visit(name, value.map_err(|error| error.at(format_args!("field {name:?}")))?);
    }
    Ok(())
}

/// Debezium's geometry, `{"wkb": "<base64>", "srid": 4326}`, is known by its shape where there is no schema.
#[inline]
pub fn recognise_geometry<'a>(value: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let found = match value {
        Value::Struct(parts) => schemaless_geometry(parts, arena),
        Value::Json(text) if text.get(1..).is_some_and(may_be_geometry) => {
            match serde_json::from_str(text).map(|json| Value::from_json(&json, arena)) {
                Ok(Value::Struct(parts)) => schemaless_geometry(parts, arena),
                _ => None,
            }
        }
        _ => None,
    };
    found.unwrap_or(value)
}

fn may_be_geometry(members: &str) -> bool {
    ["\"wkb\"", "\"srid\"", "\"x\""].iter().any(|key| members.trim_start().starts_with(key))
        && members.contains("\"wkb\"")
}

fn schemaless_geometry<'a>(parts: Values<'a>, arena: &'a Arena) -> Option<Value<'a>> {
    parts.pairs().all(|(name, _)| ["wkb", "srid", "x", "y"].contains(&name)).then(|| geometry(parts, arena))?
}

fn has_logical_parts(schema: &Schema) -> bool {
    let is_logical = |schema: &Schema| schema.logical().is_some() || has_logical_parts(schema);
    match &schema.form {
        Form::Array(items) => is_logical(items),
        Form::Map(keys, values) => is_logical(keys) || is_logical(values),
        _ => schema.fields().iter().any(|(_, field)| is_logical(field)),
    }
}

fn meaning<'a>(value: Value<'a>, logical: Logical, unit: i64, arena: &'a Arena) -> Option<Value<'a>> {
    let micros = |count: i64| if unit < 1000 { Some(count.div_euclid(1000)) } else { count.checked_mul(unit / 1000) };
    Some(match (logical, value) {
        (Logical::Decimal, Value::Struct(parts)) => match (part(parts, "value"), part(parts, "scale")) {
            (Value::Bytes(bytes), Value::Int(scale)) => {
                Value::from_unscaled(bytes, scale.try_into().ok()?, arena).ok()?
            }
            _ => return None,
        },
        (Logical::Date, Value::Int(days)) => Value::Date(days.try_into().ok()?),
        (Logical::Date, Value::Text(text)) => {
            let date: Date = text.trim_end_matches('Z').parse().ok()?;
            Value::Date(date.since(Date::constant(1970, 1, 1)).ok()?.get_days())
        }
        (Logical::Time, Value::Int(count)) => time_of_day(micros(count)?, arena)?,
        (Logical::Time, Value::Interval(micros)) => time_of_day(micros, arena)?,
        (Logical::Time, Value::Text(text)) => Value::Text(text.trim_end_matches('Z')),
        (Logical::Timestamp, Value::Int(count)) => Value::Timestamp(infinity(count).or_else(|| micros(count))?),
        (Logical::Timestamp | Logical::ZonedTimestamp, Value::Text(text)) => Value::Timestamp(instant(text)?),
        (Logical::Interval, Value::Int(count)) => Value::Interval(micros(count)?),
        (Logical::Interval, Value::Float(count)) => Value::Interval(micros(count as i64)?),
        // Months have no length in microseconds, and PostgreSQL reads ISO 8601 itself.
        (Logical::Interval, Value::Text(text)) => text.parse::<Span>().map_or(value, |span| {
            let exact = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours());
            exact.ok().and_then(|it| it.as_micros().try_into().ok()).map_or(value, Value::Interval)
        }),
        (Logical::Json, Value::Text(text)) => {
            serde_json::from_str::<serde::de::IgnoredAny>(text).ok().map(|_| Value::Json(text.trim()))?
        }
        (Logical::Geometry, Value::Struct(parts)) => geometry(parts, arena)?,
        _ => value,
    })
}

fn part<'a>(parts: Values<'a>, name: &str) -> Value<'a> {
    parts.pairs().find(|pair| pair.0 == name).map_or(Value::Null, |pair| pair.1)
}

/// Debezium passes on the numbers by which PostgreSQL's JDBC driver stands for the two infinities.
fn infinity(count: i64) -> Option<i64> {
    match count {
        9_223_372_036_825_200_000 => Some(i64::MAX),
        -9_223_372_036_832_400_000 => Some(i64::MIN),
        _ => None,
    }
}

fn instant(text: &str) -> Option<i64> {
    match text {
        "infinity" => Some(i64::MAX),
        "-infinity" => Some(i64::MIN),
        _ => {
            let local = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
            let nanos = text.parse::<Timestamp>().ok().or_else(local)?.as_nanosecond();
            nanos.div_euclid(1000).try_into().ok()
        }
    }
}

fn time_of_day(micros: i64, arena: &Arena) -> Option<Value<'_>> {
    let text = || Value::Text(format!(in arena, "{}", Value::Interval(micros)).into_bump_str());
    (0..=MICROS_PER_DAY).contains(&micros).then(text)
}

/// EWKB: the WKB with the SRID after its type.
fn geometry<'a>(parts: Values<'a>, arena: &'a Arena) -> Option<Value<'a>> {
    const HAS_SRID: u32 = 0x2000_0000;
    let wkb = match part(parts, "wkb") {
        Value::Bytes(wkb) => wkb,
        Value::Text(base64) => decode_base64(base64, arena)?,
        _ => return None,
    };
    let (&order @ (0 | 1), rest) = wkb.split_first()? else { return None };
    let (kind, body) = rest.split_first_chunk()?;
    let in_order = |word: u32| if order == 0 { word } else { word.swap_bytes() };
    let kind = in_order(u32::from_be_bytes(*kind));
    let srid = match part(parts, "srid") {
        Value::Int(srid) if kind & HAS_SRID == 0 => u32::try_from(srid).ok()?,
        Value::Int(_) | Value::Null => return Some(Value::Geometry(wkb)),
        _ => return None,
    };
    let mut ewkb = bumpalo::vec![in arena; order];
    ewkb.extend_from_slices_copy(&[&in_order(kind | HAS_SRID).to_be_bytes(), &in_order(srid).to_be_bytes(), body]);
    Some(Value::Geometry(ewkb.into_bump_slice()))
}
