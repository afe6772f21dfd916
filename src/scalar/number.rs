//! Reading values as numbers, and exact decimals.

use std::fmt::{self, Write};

use hexline_api::{Arena, Error, Result, Value};
use rust_decimal::{Decimal, RoundingStrategy};
use smallvec::SmallVec;

use super::message::{excerpt, unreadable};

/// The digits that a [`Decimal`] can always hold.
pub const MAX_DIGITS: u32 = 28;

/// `Int`, `Float`, `Decimal` or `Null`. Text is read; blank text is NULL, as an empty cell is.
#[inline]
pub fn to_number(value: Value<'_>) -> Result<Value<'_>> {
    match value {
        Value::Null | Value::Int(_) | Value::Float(_) | Value::Decimal(_) => Ok(value),
        Value::Text(text) | Value::Untyped(text) | Value::Json(text) => match read_number(text) {
            Some(number) => Ok(number),
            None if text.trim_ascii().is_empty() => Ok(Value::Null),
            None => Err(unreadable(value, "a number")),
        },
        _ => Err(unreadable(value, "a number")),
    }
}

/// [`to_number`], as the nearest double.
#[inline]
pub fn to_f64(value: Value<'_>) -> Result<Option<f64>> {
    match value {
        Value::Float(number) => Ok(Some(number)),
        Value::Int(number) => Ok(Some(number as f64)),
        Value::Null => Ok(None),
        _ => read_f64(value),
    }
}

fn read_f64(value: Value<'_>) -> Result<Option<f64>> {
    match value {
        Value::Text(text) | Value::Untyped(text) | Value::Decimal(text) | Value::Json(text) => {
            match text.trim_ascii() {
                "" => Ok(None),
                text => read_float(text).map(Some).ok_or_else(|| unreadable(value, "a number")),
            }
        }
        _ => Err(unreadable(value, "a number")),
    }
}

/// Gives untyped text a type: a number if that loses nothing of how it was written, such as a leading zero.
pub fn settle(value: Value<'_>) -> Value<'_> {
    let Value::Untyped(text) = value else { return value };
    let number = read_number(text).filter(|number| match number {
        Value::Float(float) => float.is_finite(),
        other => matches!(other, Value::Int(_)),
    });
    number.filter(|number| Scratch::of(number).as_str() == text).unwrap_or(Value::Text(text))
}

pub fn is_number(value: Value<'_>) -> bool {
    matches!(value, Value::Int(_) | Value::Float(_) | Value::Decimal(_))
}

pub fn read_number(text: &str) -> Option<Value<'_>> {
    let text = text.trim_ascii();
    if let Ok(number) = text.parse() {
        return Some(Value::Int(number));
    }
    // Long identifiers would collide as doubles.
    let digits = text.strip_prefix('-').unwrap_or(text);
    if digits.len() > 18 && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Value::Decimal(text));
    }
    read_float(text).map(Value::Float)
}

fn read_float(text: &str) -> Option<f64> {
    let has_overflowed = |number: f64| number.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    fast_float2::parse(text).ok().filter(|number| !has_overflowed(*number))
}

/// The exact form of a value that is not NULL.
pub fn to_decimal(value: Value<'_>) -> Result<Decimal> {
    let read = |text: &str| {
        let decimal = if text.contains(['e', 'E']) { Decimal::from_scientific(text) } else { text.parse() };
        decimal.map_err(|_| too_many_digits(excerpt(value)))
    };
    match value {
        Value::Int(number) => Ok(number.into()),
        Value::Decimal(digits) => read(digits),
        // PostgreSQL keeps the 15 digits that a double is sure of, so 0.1 + 0.2 becomes 0.3.
        Value::Float(number) if number.is_finite() => {
            let rounded = read_float(Scratch::of(format_args!("{number:.14e}")).as_str()).unwrap_or(number);
            read(Scratch::of(rounded).as_str())
        }
        Value::Text(text) | Value::Untyped(text) | Value::Json(text)
            if read_float(text.trim_ascii()).is_some_and(f64::is_finite) =>
        {
            read(text.trim_ascii())
        }
        _ => Err(unreadable(value, "a finite number")),
    }
}

#[cold]
pub fn too_many_digits(what: impl fmt::Display) -> Error {
    Error::record(format!("{what} does not fit the {MAX_DIGITS} digits of numeric. Use double precision."))
}

pub fn decimal_value(mut number: Decimal, arena: &Arena) -> Value<'_> {
    if number.is_zero() {
        number.set_sign_positive(true);
    }
    Value::Decimal(print(number, arena))
}

/// The number with exactly `scale` digits after the point. A negative scale rounds to tens, hundreds and so on.
pub fn rescale(number: Decimal, scale: i64, strategy: RoundingStrategy) -> Result<Decimal> {
    let places = u32::try_from(scale.unsigned_abs()).ok().filter(|places| *places <= MAX_DIGITS);
    let rescaled = places.and_then(|places| {
        if scale < 0 {
            let unit = Decimal::from_i128_with_scale(10_i128.pow(places), 0);
            return (number / unit).round_dp_with_strategy(0, strategy).checked_mul(unit);
        }
        let mut rounded = number.round_dp_with_strategy(places, strategy);
        rounded.rescale(places);
        (rounded.scale() == places).then_some(rounded)
    });
    rescaled.ok_or_else(|| too_many_digits(format_args!("{number} with {scale} places")))
}

pub fn print(item: impl fmt::Display, arena: &Arena) -> &str {
    bumpalo::format!(in arena, "{}", item).into_bump_str()
}

/// Short text that stays off the heap.
pub struct Scratch(SmallVec<[u8; 64]>);

impl Scratch {
    pub fn of(item: impl fmt::Display) -> Self {
        let mut scratch = Scratch(SmallVec::new());
        write!(scratch, "{item}").expect("writing to memory cannot fail");
        scratch
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("only whole strings were written")
    }
}

impl Write for Scratch {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}
