//! DISTINCT: when two values are the same, and the set of those seen.

use std::io::Write;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use hexline_api::{MICROS_PER_DAY, Result, Row, Value};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::rank::spelling;
use super::state::{check_bytes, check_count};

#[derive(Clone, Debug, Default)]
pub(super) struct Distinct {
    /// Each value with its hash.
    table: HashTable<(u64, Row)>,
    bytes: usize,
}

impl Distinct {
    pub fn insert(&mut self, value: Value<'_>) -> Result<()> {
        let (identity, hash) = (Identity::of(value), stable_hash(value));
        let is_same = |(held, row): &(u64, Row)| *held == hash && Identity::of(row.values().get(0)) == identity;
        match self.table.entry(hash, is_same, |(hash, _)| *hash) {
            Entry::Vacant(entry) => {
                let row = Row::from_iter([value]);
                self.bytes += row.as_bytes().len();
                entry.insert((hash, row));
            }
            // Whether 1 or 1.0 stays must not depend on which came first.
            Entry::Occupied(mut entry) if spelling(value, entry.get().1.values().get(0)).is_lt() => {
                let row = Row::from_iter([value]);
                self.bytes = self.bytes + row.as_bytes().len() - entry.get().1.as_bytes().len();
                entry.get_mut().1 = row;
            }
            Entry::Occupied(_) => return Ok(()),
        }
        check_count(self.table.len()).and_then(|()| check_bytes(self.bytes))
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// In no particular order.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        self.table.iter().map(|(_, row)| row.values().get(0))
    }

    pub fn heap_size(&self) -> usize {
        self.table.allocation_size() + self.bytes
    }

    /// Sorted, so that equal sets are stored as equal bytes.
    pub fn save(&self, out: &mut Row) {
        let mut entries: Vec<_> = self.table.iter().collect();
        entries.sort_unstable();
        entries.into_iter().for_each(|(_, row)| out.append(row.values()));
    }
}

/// Equal for values that are the same. Stored sketches hold these hashes, so they never change.
pub(super) fn stable_hash(value: Value<'_>) -> u64 {
    match Identity::of(value) {
        Identity::Word(seed, word) => xxh3_64_with_seed(&word.to_le_bytes(), seed),
        Identity::Bytes(seed, bytes) => xxh3_64_with_seed(bytes, seed),
    }
}

/// A value without its spelling. The first number stands for its type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Identity<'a> {
    Word(u64, i64),
    Bytes(u64, &'a [u8]),
}

impl<'a> Identity<'a> {
    fn of(value: Value<'a>) -> Self {
        match value {
            Value::Int(number) => Self::Word(1, number),
            Value::Float(number) => Self::float(number),
            Value::Decimal(digits) => Self::decimal(digits),
            Value::Text(text) | Value::Untyped(text) => Self::Bytes(4, text.as_bytes()),
            Value::Bool(flag) => Self::Word(5, flag.into()),
            Value::Timestamp(micros) => Self::Word(6, micros),
            Value::Date(days) => Self::Word(6, i64::from(days).saturating_mul(MICROS_PER_DAY)),
            Value::Interval(micros) => Self::Word(7, micros),
            Value::Bytes(bytes) => Self::Bytes(8, bytes),
            Value::Json(json) => Self::Bytes(9, json.as_bytes()),
            Value::Geometry(ewkb) => Self::Bytes(10, ewkb),
            Value::List(items) => Self::Bytes(11, items.as_bytes()),
            Value::Struct(fields) => Self::Bytes(12, fields.as_bytes()),
            _ => Self::Word(0, 0),
        }
    }

    fn float(number: f64) -> Self {
        let whole = number as i64;
        if whole as f64 == number && whole != i64::MAX {
            Self::Word(1, whole)
        } else {
            Self::Word(2, if number.is_nan() { -1 } else { number.to_bits().cast_signed() })
        }
    }

    /// A decimal is the same as the float that prints as it.
    fn decimal(digits: &'a str) -> Self {
        let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
        if let Ok(whole) = digits.parse() {
            return Self::Word(1, whole);
        }
        let mut printed = SmallVec::<[u8; 64]>::new();
        match digits.parse::<f64>() {
            Ok(float) if write!(printed, "{float}").is_ok() && *printed == *digits.as_bytes() => Self::float(float),
            _ => Self::Bytes(3, digits.as_bytes()),
        }
    }
}
