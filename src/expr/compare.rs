//! The order of values, and SQL's comparisons.

use std::cmp::Ordering;

use hexline_api::{Arena, Error, MICROS_PER_DAY, Result, Type, Value};
use jiff::tz::TimeZone;

use super::cast::cast;
use crate::scalar::message::excerpt;
use crate::scalar::number::{Scratch, is_number, read_number, to_f64, to_number};

/// From here on, not every integer is a double.
const EXACT_INTEGERS: u64 = 1 << 53;

/// Orders any two values. Numbers are compared exactly, with NaN greatest; untyped text, and text that meets a
/// number, is a number if it reads as one. Values of unlike kinds go by kind, numbers before text.
///
/// The order is total, but for one mixture: numbers together with several `Text` values that read as numbers.
#[inline]
pub fn compare(a: Value<'_>, b: Value<'_>) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) | (Value::Timestamp(a), Value::Timestamp(b)) => a.cmp(&b),
        (Value::Float(a), Value::Float(b)) => compare_floats(a, b),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        _ => compare_mixed(a, b),
    }
}

fn compare_mixed(a: Value<'_>, b: Value<'_>) -> Ordering {
    use Value::*;
    fn read(value: Value<'_>, reads_text: bool) -> Value<'_> {
        match value {
            Untyped(text) => read_number(text).unwrap_or(Text(text)),
            Text(text) if reads_text => read_number(text).unwrap_or(value),
            _ => value,
        }
    }
    let (a, b) = (read(a, false), read(b, false));
    let start = |days: i32| i64::from(days).saturating_mul(MICROS_PER_DAY);
    match (read(a, is_number(b)), read(b, is_number(a))) {
        (a, b) if is_number(a) && is_number(b) => compare_numbers(a, b),
        (Bool(a), Bool(b)) => a.cmp(&b),
        (Text(a), Text(b)) | (Json(a), Json(b)) => a.cmp(b),
        (Bytes(a), Bytes(b)) | (Geometry(a), Geometry(b)) => a.cmp(b),
        (Interval(a), Interval(b)) => a.cmp(&b),
        (Date(a), Date(b)) => a.cmp(&b),
        (Date(a), Timestamp(b)) => start(a).cmp(&b),
        (Timestamp(a), Date(b)) => a.cmp(&start(b)),
        (List(a), List(b)) | (Struct(a), Struct(b)) => {
            let difference = a.zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne());
            difference.unwrap_or_else(|| a.count().cmp(&b.count()))
        }
        (a, b) => rank(a).cmp(&rank(b)),
    }
}

fn rank(value: Value<'_>) -> u8 {
    match value {
        Value::Bool(_) => 0,
        Value::Int(_) | Value::Float(_) | Value::Decimal(_) => 1,
        Value::Text(_) | Value::Untyped(_) => 2,
        Value::Timestamp(_) | Value::Date(_) => 3,
        Value::Interval(_) => 4,
        Value::Bytes(_) => 5,
        Value::Json(_) => 6,
        Value::Geometry(_) => 7,
        Value::List(_) => 8,
        Value::Struct(_) => 9,
        _ => u8::MAX,
    }
}

#[inline]
fn compare_floats(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// Rounding to a double keeps order, so digits are needed only where the doubles are equal.
fn compare_numbers(a: Value<'_>, b: Value<'_>) -> Ordering {
    let nearest = |number| match (to_f64(number), number) {
        (Ok(Some(float)), _) => float,
        (_, Value::Decimal(digits)) if digits.starts_with('-') => f64::MIN,
        _ => f64::MAX,
    };
    let is_double = |number| match number {
        Value::Int(whole) => whole.unsigned_abs() <= EXACT_INTEGERS,
        other => matches!(other, Value::Float(_)),
    };
    let digits = |number| match number {
        Value::Float(float) if float.abs() >= EXACT_INTEGERS as f64 => Scratch::of(format_args!("{float:.0}")),
        Value::Float(float) => Scratch::of(float),
        other => Scratch::of(other),
    };
    let (x, y) = (nearest(a), nearest(b));
    match compare_floats(x, y) {
        Ordering::Equal if x.is_finite() && !(is_double(a) && is_double(b)) => {
            let order = magnitude(digits(a).as_str()).cmp(&magnitude(digits(b).as_str()));
            if x.is_sign_negative() { order.reverse() } else { order }
        }
        order => order,
    }
}

/// A key that sorts plain digits by their size.
fn magnitude(digits: &str) -> (usize, &str, &str) {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let whole = whole.trim_start_matches(['-', '0']);
    (whole.len(), whole, fraction.trim_end_matches('0'))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Distinct,
    NotDistinct,
}

/// What becomes of two values that cannot be read as one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mismatch {
    /// The expression asks for a type, as `speed > 5` does, so the record is bad.
    Refuse,
    /// The expression asks for text, as `code = 'A12'` does.
    AsText,
    /// Both sides are fields: they are unequal, and have no order.
    Unequal,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub comparison: Comparison,
    pub mismatch: Mismatch,
}

impl Comparison {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NotEqual => "<>",
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Greater => ">",
            Comparison::AtLeast => ">=",
            Comparison::Distinct => "IS DISTINCT FROM",
            Comparison::NotDistinct => "IS NOT DISTINCT FROM",
        }
    }

    fn needs_order(self) -> bool {
        matches!(self, Comparison::Less | Comparison::AtMost | Comparison::Greater | Comparison::AtLeast)
    }

    #[inline]
    fn accepts(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal | Comparison::NotDistinct => order.is_eq(),
            Comparison::NotEqual | Comparison::Distinct => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}

impl Test {
    /// `None` is SQL's unknown.
    #[inline]
    pub(super) fn holds<'a>(
        self,
        a: Value<'a>,
        b: Value<'a>,
        zone: &TimeZone,
        arena: &'a Arena,
    ) -> Result<Option<bool>> {
        use Value::*;
        let order = match (a, b) {
            (Int(a), Int(b)) | (Timestamp(a), Timestamp(b)) => a.cmp(&b),
            (Float(a), Float(b)) => compare_floats(a, b),
            (Text(a), Text(b)) => a.cmp(b),
            (Int(_), Float(_)) | (Float(_), Int(_)) => compare_numbers(a, b),
            _ => match self.align(a, b, zone, arena)? {
                (a, b) if !a.is_null() && !b.is_null() => compare(a, b),
                (a, b) if matches!(self.comparison, Comparison::Distinct | Comparison::NotDistinct) => {
                    a.is_null().cmp(&b.is_null())
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(self.comparison.accepts(order)))
    }

    /// Reads the two values as one type.
    fn align<'a>(
        self,
        a: Value<'a>,
        b: Value<'a>,
        zone: &TimeZone,
        arena: &'a Arena,
    ) -> Result<(Value<'a>, Value<'a>)> {
        use Value::*;
        let both = |kind: Type| Ok((cast(a, &kind, zone, arena)?, cast(b, &kind, zone, arena)?));
        let aligned = match (a, b) {
            (Null, _) | (_, Null) => return Ok((a, b)),
            (Text(x) | Untyped(x), Text(y) | Untyped(y)) => {
                // Leading zeros mark a code, and `version = '1.10'` asks for just that text.
                let are_cells = matches!((a, b), (Untyped(_), Untyped(_))) && !is_padded(x) && !is_padded(y);
                let numbers = || read_number(x).zip(read_number(y));
                let numbers = (are_cells || self.comparison.needs_order()).then(numbers).flatten();
                return Ok(numbers.unwrap_or((Text(x), Text(y))));
            }
            (Timestamp(_), _) | (_, Timestamp(_)) => both(Type::Timestamp),
            (Date(_), _) | (_, Date(_)) => both(Type::Date),
            (Interval(_), _) | (_, Interval(_)) => both(Type::Interval),
            (Text(text) | Untyped(text), other) | (other, Text(text) | Untyped(text))
                if is_number(other) && self.forgives() && read_number(text).is_none() =>
            {
                return both(Type::Text);
            }
            _ if is_number(a) || is_number(b) => to_number(a).and_then(|a| Ok((a, to_number(b)?))),
            (Bool(_), _) | (_, Bool(_)) => both(Type::Bool),
            (Bytes(_), _) | (_, Bytes(_)) => both(Type::Bytes),
            _ if rank(a) == rank(b) => Ok((a, b)),
            _ => Err(Error::record(format!("{} and {} are of unlike types. Cast one.", excerpt(a), excerpt(b)))),
        };
        if aligned.is_err() && self.forgives() { both(Type::Text) } else { aligned }
    }

    fn forgives(self) -> bool {
        self.mismatch == Mismatch::AsText || (self.mismatch == Mismatch::Unequal && !self.comparison.needs_order())
    }
}

fn is_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}
