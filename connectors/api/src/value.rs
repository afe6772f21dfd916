//! A field's value, and its type.

use std::fmt;
use std::io::Write;

use crate::Values;

#[doc(hidden)]
pub const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Holds what a value cannot borrow from its chunk, such as unescaped text. Emptied for each chunk.
pub type Arena = bumpalo::Bump;

/// A value that borrows from its chunk or from an [`Arena`]. A [`Row`](crate::Row) is the owned form.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// An exact number in plain digits, such as `-12.50`.
    Decimal(&'a str),
    Text(&'a str),
    /// Text from a format that has no types. It is a number wherever it meets one.
    Untyped(&'a str),
    Bytes(&'a [u8]),
    /// Microseconds since 1970, in UTC.
    Timestamp(i64),
    /// Days since 1970.
    Date(i32),
    /// Microseconds.
    Interval(i64),
    /// Valid JSON text.
    Json(&'a str),
    /// EWKB.
    Geometry(&'a [u8]),
    List(Values<'a>),
    /// Names (as `Text`) and their values, in turn.
    Struct(Values<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    Bool,
    Int,
    Float,
    Decimal,
    Text,
    Bytes,
    Timestamp,
    Date,
    Interval,
    Json,
    Geometry,
    List(Box<Type>),
}

impl Value<'_> {
    /// The double that prints as this float does, so that 1.1 does not become 1.100000023841858.
    pub fn from_f32(number: f32) -> Self {
        let mut digits = [0; 32];
        let mut rest = &mut digits[..];
        let _ = write!(rest, "{number:e}");
        let unused = rest.len();
        let shortest = str::from_utf8(&digits[..digits.len() - unused]).ok().and_then(|text| text.parse().ok());
        Value::Float(shortest.unwrap_or(number.into()))
    }

    pub fn is_null(self) -> bool {
        matches!(self, Value::Null)
    }

    /// `None` where the value does not tell: NULL, or a list of nothing but NULL.
    pub fn type_of(self) -> Option<Type> {
        Some(match self {
            Value::Null => return None,
            Value::Bool(_) => Type::Bool,
            Value::Int(_) => Type::Int,
            Value::Float(_) => Type::Float,
            Value::Decimal(_) => Type::Decimal,
            Value::Text(_) | Value::Untyped(_) => Type::Text,
            Value::Bytes(_) => Type::Bytes,
            Value::Timestamp(_) => Type::Timestamp,
            Value::Date(_) => Type::Date,
            Value::Interval(_) => Type::Interval,
            Value::Json(_) | Value::Struct(_) => Type::Json,
            Value::Geometry(_) => Type::Geometry,
            Value::List(items) => Type::List(Box::new(items.filter_map(Value::type_of).reduce(Type::widest)?)),
        })
    }
}

impl Type {
    /// The narrowest type that holds values of both.
    pub fn widest(self, other: Type) -> Type {
        use Type::*;
        match (self, other) {
            (a, b) if a == b => a,
            (Int, Float) | (Float, Int) => Float,
            (Int | Float, Decimal) | (Decimal, Int | Float) => Decimal,
            (Date, Timestamp) | (Timestamp, Date) => Timestamp,
            (List(a), List(b)) => List(Box::new(a.widest(*b))),
            _ => Text,
        }
    }
}

/// The type's name in SQL.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Bool => "boolean",
            Type::Int => "bigint",
            Type::Float => "double precision",
            Type::Decimal => "numeric",
            Type::Text => "text",
            Type::Bytes => "bytea",
            Type::Timestamp => "timestamptz",
            Type::Date => "date",
            Type::Interval => "interval",
            Type::Json => "jsonb",
            Type::Geometry => "geometry",
            Type::List(item) => return write!(f, "{item}[]"),
        })
    }
}
