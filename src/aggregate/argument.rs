//! An aggregate's argument: turns a record's value into what a state takes, or says why the record is bad.

use hexline_api::{Arena, Error, Result, Type, Value};
use jiff::tz::TimeZone;

use super::rank::number_in;
use super::sum::Exact;
use crate::convert::check_storable;
use crate::expr::{Context, Expr, cast};
use crate::scalar::message::excerpt;
use crate::scalar::number::print;
use crate::scalar::number::{settle, to_f64, to_number};
use crate::spatial::{Crs, Shape, WGS84, ewkb};

/// Longer runs of digits are identifiers, and too long for arithmetic on decimals.
const MAX_DECIMAL_LENGTH: usize = 28;

/// What a function does with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Only whether it is NULL matters.
    Presence,
    /// Only whether it equals another matters.
    Identity,
    /// A number, kept exact, or an interval.
    Addend,
    /// A number, as a double.
    Measure,
    Flag,
    Text,
    /// It may become the result.
    Kept,
    /// It is compared, and never becomes the result.
    SortKey,
    /// It is compared, and may become the result.
    Ranked,
    /// It goes in an array.
    Element,
    /// It is compared, and may go in an array.
    RankedElement,
    /// A geometry that has to be brought into EPSG:4326.
    Place,
}

pub(super) struct Argument {
    expr: Expr,
    role: Role,
    is_interval: bool,
    zone: TimeZone,
}

impl Argument {
    pub fn new(expr: Expr, role: Role, zone: &TimeZone) -> Result<Self> {
        use Type::*;
        let kind = expr.kind();
        let needed = match (role, &kind) {
            // Text and JSON may hold a number or a boolean: each record decides.
            (Role::Addend | Role::Measure, None | Some(Int | Float | Decimal | Text | Json))
            | (Role::Addend, Some(Interval))
            | (Role::Flag, None | Some(Bool | Text | Json)) => None,
            (Role::Addend | Role::Measure, _) => Some("a number"),
            (Role::Flag, _) => Some("a condition"),
            (Role::SortKey | Role::Ranked | Role::RankedElement, Some(Json | Geometry)) => Some("a type with an order"),
            _ => None,
        };
        match (needed, &kind) {
            (Some(needed), Some(kind)) => Err(mismatch(&expr, kind, needed)),
            _ => Ok(Self { expr, role, is_interval: kind == Some(Interval), zone: zone.clone() }),
        }
    }

    /// A plugin's argument.
    pub fn of_type(expr: Expr, kind: &Type, zone: &TimeZone) -> Result<Self> {
        match kind {
            Type::Geometry if expr.shape().is_none() => Self::new(expr, Role::Place, zone),
            _ => Self::new(expr.convert(kind)?, Role::Kept, zone),
        }
    }

    /// The type of what [`evaluate`](Self::evaluate) gives, where the config settles it.
    pub fn kind(&self) -> Option<Type> {
        match (self.role, self.expr.kind()) {
            (Role::Flag, _) => Some(Type::Bool),
            (Role::Element, Some(Type::List(_))) => Some(Type::Json),
            (_, kind) => kind,
        }
    }

    pub fn shape(&self) -> Option<&'static str> {
        self.expr.shape()
    }

    #[inline]
    pub fn evaluate<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        match self.expr.eval(cx)? {
            Value::Null => Ok(Value::Null),
            value => self.prepare(value, cx.arena).map_err(Error::record),
        }
    }

    #[inline]
    fn prepare<'a>(&self, value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>> {
        match (self.role, value) {
            (Role::Presence, _) | (Role::Addend, Value::Int(_) | Value::Float(_)) | (Role::Flag, Value::Bool(_)) => {
                Ok(value)
            }
            (Role::Addend, Value::Interval(micros)) if self.is_interval => Ok(Value::Int(micros)),
            (Role::Addend, _) => addend(value),
            (Role::Measure, _) => Ok(to_f64(value)?.map_or(Value::Null, Value::Float)),
            (Role::Flag, _) => cast(value, &Type::Bool, &self.zone, arena),
            (Role::Identity, _) => Ok(lossless(value)),
            (Role::Text, _) => storable(cast(value, &Type::Text, &self.zone, arena)?),
            // PostgreSQL has no arrays of arrays that differ in length.
            (Role::Element, Value::List(_) | Value::Struct(_)) => {
                storable(value).map(|nested| Value::Json(print(nested.json(), arena)))
            }
            (Role::Kept | Role::Element, _) => storable(lossless(value)),
            (Role::RankedElement, Value::List(_)) => Err(Error::record("an array cannot go in an array")),
            (Role::Place, _) => Shape::read(value)?.map_or(Ok(Value::Null), |shape| {
                Ok(Value::Geometry(ewkb(&shape.in_degrees(&Crs::default())?, WGS84, arena)))
            }),
            (Role::SortKey, _) => ranked(value),
            (Role::Ranked | Role::RankedElement, _) => ranked(value).and_then(storable),
        }
    }
}

/// Checks a `FILTER` or a `having`.
pub(super) fn require_condition(expr: &Expr) -> Result<()> {
    match expr.kind() {
        None | Some(Type::Bool) => Ok(()),
        Some(kind) => Err(mismatch(expr, &kind, "a condition")),
    }
}

fn mismatch(expr: &Expr, kind: &Type, needed: &str) -> Error {
    Error::config(format_args!("{} is of type {kind}, where {needed} is needed", expr.text()))
}

fn addend(value: Value<'_>) -> Result<Value<'_>> {
    match to_number(value)? {
        Value::Decimal(digits) if Exact::parse(digits).is_none() => Err(Error::record(format_args!(
            "{} has more than the 38 digits of an exact sum. Cast it to double precision",
            excerpt(value)
        ))),
        number => Ok(number),
    }
}

fn ranked(value: Value<'_>) -> Result<Value<'_>> {
    match value {
        Value::Json(_) | Value::Struct(_) | Value::Geometry(_) => Err(Error::record(format_args!(
            "{} is neither more nor less than another value. Use a field inside it, or first or last",
            excerpt(value)
        ))),
        // "007" stays untyped: it ranks as a number, and keeps its zeros.
        Value::Untyped(text) if !is_padded(text) => Ok(number_in(text).unwrap_or(value)),
        _ => Ok(value),
    }
}

/// Gives untyped text a type that keeps its spelling. "37.70" is a decimal, or it would make its column text.
fn lossless(value: Value<'_>) -> Value<'_> {
    let settled = settle(value);
    let (Value::Untyped(text), Value::Text(_)) = (value, settled) else { return settled };
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_decimal = unsigned.len() <= MAX_DECIMAL_LENGTH && unsigned.splitn(2, '.').all(is_digits);
    if is_decimal && !is_padded(unsigned) { Value::Decimal(text) } else { settled }
}

fn is_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// Refuses now what PostgreSQL would refuse once no single record could be blamed.
fn storable(value: Value<'_>) -> Result<Value<'_>> {
    check_storable(value).map(|()| value)
}
