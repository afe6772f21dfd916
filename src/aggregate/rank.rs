//! One order over values of every type, and the states that need nothing else: `min`, `max` and `top_k`.

use std::cmp::Ordering;

use hexline_api::{Result, Row, Value, Values};

use super::state::{check_bytes, heap_of};
use crate::expr::compare;
use crate::scalar::number::to_number;

pub(super) const MAX_TOP_K: usize = 10_000;

/// Which end of an order an aggregate wants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Least,
    Greatest,
}

impl End {
    /// Turns an ordering so that `Greater` means nearer to this end.
    #[inline]
    pub fn orient(self, ordering: Ordering) -> Ordering {
        if self == End::Least { ordering.reverse() } else { ordering }
    }
}

/// Values of unlike types rank by type, so that a mixed field gives one result in any order of arrival.
#[inline]
pub(super) fn rank(a: Value<'_>, b: Value<'_>) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(&b),
        (Value::Text(a), Value::Text(b) | Value::Untyped(b)) | (Value::Untyped(a), Value::Text(b)) => a.cmp(b),
        _ => {
            let (a, b) = (typed(a), typed(b));
            family(a).cmp(&family(b)).then_with(|| compare(a, b))
        }
    }
}

/// [`rank`], with a fixed choice between equal values that are written differently, such as 1 and 1.0.
#[inline]
pub(super) fn strict_rank(a: Value<'_>, b: Value<'_>) -> Ordering {
    rank(a, b).then_with(|| spelling(a, b))
}

pub(super) fn spelling(a: Value<'_>, b: Value<'_>) -> Ordering {
    match (a, b) {
        // `==` takes -0 for 0.
        (Value::Float(a), Value::Float(b)) => b.total_cmp(&a),
        _ if a == b => Ordering::Equal,
        _ => Row::from_iter([a]).cmp(&Row::from_iter([b])),
    }
}

fn typed(value: Value<'_>) -> Value<'_> {
    let Value::Untyped(text) = value else { return value };
    number_in(text).unwrap_or(Value::Text(text))
}

/// The finite number that untyped text spells: "Nan" and "Infinity" may be names.
pub(super) fn number_in(text: &str) -> Option<Value<'_>> {
    // Asked first because `to_number` allocates its error.
    fast_float2::parse(text.trim_ascii()).ok().filter(|number: &f64| number.is_finite())?;
    to_number(Value::Untyped(text)).ok()
}

fn family(value: Value<'_>) -> u8 {
    match value {
        Value::Bool(_) => 0,
        Value::Int(_) | Value::Float(_) | Value::Decimal(_) => 1,
        Value::Interval(_) => 2,
        Value::Date(_) | Value::Timestamp(_) => 3,
        Value::Text(_) => 4,
        Value::Bytes(_) => 5,
        Value::List(_) => 6,
        Value::Null => 8,
        _ => 7,
    }
}

/// The least or the greatest value so far. Only one that has bytes of its own is on the heap.
#[derive(Clone, Debug)]
pub(super) enum Extreme {
    Inline(Value<'static>),
    Packed(Box<Row>),
}

impl Extreme {
    pub const EMPTY: Self = Self::Inline(Value::Null);

    #[inline]
    pub fn get(&self) -> Value<'_> {
        match self {
            Self::Inline(value) => *value,
            Self::Packed(row) => row.values().get(0),
        }
    }

    #[inline]
    pub fn offer(&mut self, value: Value<'_>, end: End) {
        let held = self.get();
        if !value.is_null() && (held.is_null() || end.orient(strict_rank(value, held)).is_gt()) {
            self.set(value);
        }
    }

    fn set(&mut self, value: Value<'_>) {
        *self = match (value, &mut *self) {
            (Value::Bool(flag), _) => Self::Inline(Value::Bool(flag)),
            (Value::Int(number), _) => Self::Inline(Value::Int(number)),
            (Value::Float(number), _) => Self::Inline(Value::Float(number)),
            (Value::Timestamp(micros), _) => Self::Inline(Value::Timestamp(micros)),
            (Value::Date(days), _) => Self::Inline(Value::Date(days)),
            (Value::Interval(micros), _) => Self::Inline(Value::Interval(micros)),
            (_, Self::Inline(_)) => Self::Packed(Box::new(Row::from_iter([value]))),
            (_, Self::Packed(row)) => {
                row.clear();
                return row.push(value);
            }
        };
    }

    pub fn heap_size(&self) -> usize {
        match self {
            Self::Inline(_) => 0,
            Self::Packed(row) => size_of::<Row>() + heap_of(row),
        }
    }
}

/// The greatest values so far, greatest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Top {
    rows: Vec<Row>,
    bytes: usize,
}

impl Top {
    pub fn offer(&mut self, value: Value<'_>, k: usize, is_distinct: bool) -> Result<()> {
        let held = |row: &Row| strict_rank(row.values().get(0), value);
        if self.rows.get(k - 1).is_some_and(|least| held(least).is_ge()) {
            return Ok(());
        }
        let place = self.rows.partition_point(|row| held(row).is_ge());
        let repeats = |index: usize| {
            is_distinct && self.rows.get(index).is_some_and(|row| rank(row.values().get(0), value).is_eq())
        };
        if place > 0 && repeats(place - 1) {
            return Ok(());
        }
        if repeats(place) {
            self.bytes -= self.rows.remove(place).as_bytes().len();
        } else if self.rows.len() == k {
            self.bytes -= self.rows.remove(k - 1).as_bytes().len();
        }
        let row = Row::from_iter([value]);
        self.bytes += row.as_bytes().len();
        self.rows.insert(place, row);
        check_bytes(self.bytes)
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        self.rows.iter().map(|row| row.values().get(0))
    }

    pub fn heap_size(&self) -> usize {
        self.rows.capacity() * size_of::<Row>() + self.bytes
    }

    pub fn restore(saved: &mut Values<'_>, k: usize) -> Option<Self> {
        let bytes = saved.as_bytes().len();
        let rows: Vec<_> = saved.map(|value| Row::from_iter([value])).collect();
        (rows.len() <= k).then_some(Self { rows, bytes })
    }
}
