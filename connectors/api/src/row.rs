//! Values packed into bytes: the one owned form, used for keys, typed records and stored state.
//!
//! Each value is a tag and then either a little-endian number or a 4-byte length and that many bytes.
//! Databases hold these bytes, so a tag never changes its meaning.

use std::fmt;

use bumpalo::collections::Vec as ArenaVec;
use smallvec::SmallVec;

use crate::{Arena, Error, Result, Value};

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INT: u8 = 3;
const FLOAT: u8 = 4;
const DECIMAL: u8 = 5;
const TEXT: u8 = 6;
const UNTYPED: u8 = 7;
const BYTES: u8 = 8;
const TIMESTAMP: u8 = 9;
const DATE: u8 = 10;
const INTERVAL: u8 = 11;
const JSON: u8 = 12;
const GEOMETRY: u8 = 13;
const LIST: u8 = 14;
const STRUCT: u8 = 15;

const MAX_DEPTH: usize = 128;

/// A sequence of values. Short rows stay off the heap; rows are equal when their bytes are.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Row(SmallVec<[u8; 32]>);

/// A borrowed [`Row`], and an iterator over its values.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Values<'a>(pub(crate) &'a [u8]);

/// Builds the parts of a list or a struct in an arena.
pub struct Packer<'a>(ArenaVec<'a, u8>);

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self(SmallVec::with_capacity(bytes))
    }

    #[inline]
    pub fn push(&mut self, value: Value<'_>) {
        self.0.put_value(value);
    }

    /// Adds all of `values` without unpacking them.
    #[inline]
    pub fn append(&mut self, values: Values<'_>) {
        self.0.extend_from_slice(values.0);
    }

    /// Empties the row and keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn values(&self) -> Values<'_> {
        Values(&self.0)
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl<'a> Packer<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self(ArenaVec::new_in(arena))
    }

    #[inline]
    pub fn push(&mut self, value: Value<'_>) {
        self.0.put_value(value);
    }

    #[inline]
    pub fn field(&mut self, name: &str, value: Value<'_>) {
        self.0.put_bytes(TEXT, name.as_bytes());
        self.0.put_value(value);
    }

    pub fn finish(self) -> Values<'a> {
        Values(self.0.into_bump_slice())
    }
}

/// Where values are packed.
trait Buffer {
    fn put_byte(&mut self, byte: u8);

    fn put(&mut self, bytes: &[u8]);

    #[inline]
    fn put_value(&mut self, value: Value<'_>) {
        match value {
            Value::Null => self.put_byte(NULL),
            Value::Bool(flag) => self.put_byte(if flag { TRUE } else { FALSE }),
            Value::Int(number) => self.put_word(INT, number.to_le_bytes()),
            Value::Float(number) => self.put_word(FLOAT, number.to_le_bytes()),
            Value::Decimal(digits) => self.put_bytes(DECIMAL, digits.as_bytes()),
            Value::Text(text) => self.put_bytes(TEXT, text.as_bytes()),
            Value::Untyped(text) => self.put_bytes(UNTYPED, text.as_bytes()),
            Value::Bytes(bytes) => self.put_bytes(BYTES, bytes),
            Value::Timestamp(micros) => self.put_word(TIMESTAMP, micros.to_le_bytes()),
            Value::Date(days) => self.put_word(DATE, i64::from(days).to_le_bytes()),
            Value::Interval(micros) => self.put_word(INTERVAL, micros.to_le_bytes()),
            Value::Json(json) => self.put_bytes(JSON, json.as_bytes()),
            Value::Geometry(ewkb) => self.put_bytes(GEOMETRY, ewkb),
            Value::List(items) => self.put_bytes(LIST, items.0),
            Value::Struct(fields) => self.put_bytes(STRUCT, fields.0),
        }
    }

    #[inline]
    fn put_word(&mut self, tag: u8, word: [u8; 8]) {
        let mut packed = [tag; 9];
        packed[1..].copy_from_slice(&word);
        self.put(&packed);
    }

    #[inline]
    fn put_bytes(&mut self, tag: u8, bytes: &[u8]) {
        let length = u32::try_from(bytes.len()).expect("limits on records keep a value below 4 GiB");
        let mut head = [tag; 5];
        head[1..].copy_from_slice(&length.to_le_bytes());
        self.put(&head);
        self.put(bytes);
    }
}

impl Buffer for SmallVec<[u8; 32]> {
    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.push(byte);
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

impl Buffer for ArenaVec<'_, u8> {
    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.push(byte);
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice_copy(bytes);
    }
}

impl<'a> FromIterator<Value<'a>> for Row {
    fn from_iter<I: IntoIterator<Item = Value<'a>>>(values: I) -> Self {
        let mut row = Row::new();
        values.into_iter().for_each(|value| row.push(value));
        row
    }
}

impl<'a> Values<'a> {
    /// Opens bytes that came from [`Row::as_bytes`] by way of storage.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        if Values(bytes).is_whole(MAX_DEPTH) {
            Ok(Values(bytes))
        } else {
            Err(Error::fatal("stored values are damaged, or were written by a newer hexline"))
        }
    }

    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The value at `index`; NULL past the end.
    #[inline]
    pub fn get(mut self, index: usize) -> Value<'a> {
        self.nth(index).unwrap_or_default()
    }

    /// A struct's names and values.
    #[inline]
    pub fn pairs(mut self) -> impl Iterator<Item = (&'a str, Value<'a>)> + Clone {
        std::iter::from_fn(move || match self.next()? {
            Value::Text(name) => Some((name, self.next()?)),
            _ => None,
        })
    }

    #[inline]
    pub fn to_row(self) -> Row {
        Row(SmallVec::from_slice(self.0))
    }

    /// A copy that lives as long as the arena.
    pub fn copy_to(self, arena: &Arena) -> Values<'_> {
        Values(arena.alloc_slice_copy(self.0))
    }

    fn is_whole(mut self, depth: usize) -> bool {
        while !self.0.is_empty() {
            match self.next() {
                None => return false,
                Some(Value::List(inner) | Value::Struct(inner)) if depth == 0 || !inner.is_whole(depth - 1) => {
                    return false;
                }
                Some(_) => {}
            }
        }
        true
    }

    #[inline]
    fn word(&mut self) -> Option<i64> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(i64::from_le_bytes(*word))
    }

    #[inline]
    fn bytes(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        self.0 = rest;
        Some(bytes)
    }

    #[inline]
    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let (&tag, rest) = self.0.split_first()?;
        self.0 = rest;
        Some(match tag {
            NULL => Value::Null,
            FALSE => Value::Bool(false),
            TRUE => Value::Bool(true),
            INT => Value::Int(self.word()?),
            FLOAT => Value::Float(f64::from_bits(self.word()?.cast_unsigned())),
            DECIMAL => Value::Decimal(self.text()?),
            TEXT => Value::Text(self.text()?),
            UNTYPED => Value::Untyped(self.text()?),
            BYTES => Value::Bytes(self.bytes()?),
            TIMESTAMP => Value::Timestamp(self.word()?),
            DATE => Value::Date(self.word()?.try_into().ok()?),
            INTERVAL => Value::Interval(self.word()?),
            JSON => Value::Json(self.text()?),
            GEOMETRY => Value::Geometry(self.bytes()?),
            LIST => Value::List(Values(self.bytes()?)),
            STRUCT => Value::Struct(Values(self.bytes()?)),
            _ => return None,
        })
    }
}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_comes_back_from_stored_bytes() {
        let inner = Row::from_iter([Value::Text("k"), Value::Null]);
        let values = [
            Value::Null,
            Value::Bool(true),
            Value::Bool(false),
            Value::Int(i64::MIN),
            Value::Float(-1.5),
            Value::Decimal("-12.50"),
            Value::Text("é"),
            Value::Untyped("007"),
            Value::Bytes(&[0, 255]),
            Value::Timestamp(-1),
            Value::Date(-3),
            Value::Interval(9),
            Value::Json("{}"),
            Value::Geometry(&[1]),
            Value::List(inner.values()),
            Value::Struct(inner.values()),
        ];
        let row = Row::from_iter(values);
        assert_eq!(Values::from_bytes(row.as_bytes()).unwrap().collect::<Vec<_>>(), values);
    }

    #[test]
    fn the_stored_layout_is_fixed() {
        let row = Row::from_iter([Value::Int(258), Value::Text("a"), Value::Null]);
        assert_eq!(row.as_bytes(), [3, 2, 1, 0, 0, 0, 0, 0, 0, 6, 1, 0, 0, 0, b'a', 0]);
    }

    #[test]
    fn damaged_bytes_are_refused() {
        for bytes in [&[INT, 1][..], &[TEXT, 9, 0, 0, 0, b'a'], &[TEXT, 1, 0, 0, 0, 255], &[LIST, 1, 0, 0, 0, 99]] {
            assert!(Values::from_bytes(bytes).is_err(), "{bytes:?}");
        }
    }
}
