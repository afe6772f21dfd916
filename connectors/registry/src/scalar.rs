//! Between single values and the numbers that all three formats store them as.

use hexline_api::{Error, Form, Logical, MICROS_PER_DAY, Result, Schema, Value, Values};

pub fn from_integer<'a>(number: i64, schema: &Schema) -> Option<Value<'a>> {
    match schema.logical().and(schema.name()) {
        _ if !schema.form.holds(number) => None,
        Some(Schema::TIMESTAMP) => number.checked_mul(1000).map(Value::Timestamp),
        Some(Schema::TIME) => number.checked_mul(1000).map(Value::Interval),
        Some(Schema::DATE) => number.try_into().ok().map(Value::Date),
        _ => Some(Value::Int(number)),
    }
}

/// A time is cut to the schema's unit. A number is taken to be in that unit.
pub fn to_integer(value: Value<'_>, schema: &Schema) -> Option<i64> {
    let in_units = |micros: i64| (i128::from(micros) * 1000).div_euclid(schema.unit().into()).try_into().ok();
    let number = match (value, schema.logical()) {
        (Value::Timestamp(micros), Some(Logical::Timestamp)) => in_units(micros),
        (Value::Date(days), Some(Logical::Timestamp)) => in_units(i64::from(days).checked_mul(MICROS_PER_DAY)?),
        (Value::Interval(micros), Some(Logical::Time | Logical::Interval)) => in_units(micros),
        (Value::Date(days), Some(Logical::Date)) => Some(days.into()),
        _ => whole_number(value)?.try_into().ok(),
    };
    number.filter(|number| schema.form.holds(*number))
}

pub fn whole_number(value: Value<'_>) -> Option<i128> {
    match value {
        Value::Int(number) => Some(number.into()),
        Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
        Value::Decimal(digits) | Value::Untyped(digits) => digits.parse().ok(),
        _ => None,
    }
}

pub fn to_double(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        Value::Decimal(digits) | Value::Untyped(digits) => digits.parse().ok(),
        _ => None,
    }
}

pub fn to_float(value: Value<'_>) -> Option<f32> {
    to_double(value).filter(|wide| (*wide as f32).is_finite() == wide.is_finite()).map(|wide| wide as f32)
}

/// An integer schema as narrow as Confluent's property `connect.type` says.
pub fn integer_schema(connect_type: Option<&str>, form: Form) -> Schema {
    Schema::new(connect_type.and_then(Form::primitive).filter(|form| form.holds(0)).unwrap_or(form))
}

pub fn part<'a>(parts: Values<'a>, name: &str) -> Option<Value<'a>> {
    parts.pairs().find(|pair| pair.0 == name).map(|pair| pair.1)
}

/// Refuses a field with a value that would be lost.
pub fn check_known(parts: Values<'_>, is_known: impl Fn(&str) -> bool) -> Result<()> {
    match parts.pairs().find(|(name, value)| !is_empty(*value) && !is_known(name)) {
        Some((name, _)) => {
            Err(Error::record(format_args!("the schema has no field {name:?}. Add it there, or leave it out.")))
        }
        None => Ok(()),
    }
}

pub fn is_empty(value: Value<'_>) -> bool {
    value.is_null() || value == Value::List(Values::default())
}

/// Avro and Protobuf have the same rule.
pub fn check_name(name: &str) -> Result<&str> {
    let is_legal = |(at, c): (usize, char)| c == '_' || c.is_ascii_alphabetic() || (at > 0 && c.is_ascii_digit());
    if !name.is_empty() && name.chars().enumerate().all(is_legal) {
        return Ok(name);
    }
    Err(Error::record(format_args!("a field's name here has only letters, digits and _, unlike {name:?}. Rename it.")))
}

pub fn misfit(value: Value<'_>, kind: impl std::fmt::Display) -> Error {
    Error::record(format_args!("{:.60} does not fit the schema's type, {kind}.", value.json().to_string()))
}

pub fn in_field(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("field {name:?}"))
}

/// Zigzag, as Avro's numbers and the registry's message indexes are.
pub fn take_varint(bytes: &mut &[u8]) -> Result<i64> {
    let mut zigzag = 0_u64;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first().ok_or_else(ends_too_soon)?;
        zigzag |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed());
        }
    }
    Err(Error::record("a number has more than 10 bytes."))
}

pub fn put_varint(number: i64, out: &mut Vec<u8>) {
    let mut zigzag = ((number << 1) ^ (number >> 63)).cast_unsigned();
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

pub fn ends_too_soon() -> Error {
    Error::record("the message ends too soon.")
}
