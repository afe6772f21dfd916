//! Keys as bytes. They go by their text, so that the number 7 in one input meets the "7" of another.

use std::io::Write;

use bumpalo::collections::Vec as ArenaVec;
use hexline_api::{Arena, Error, Result, Value};

/// Two of them fit in an entry of a PostgreSQL index.
const LONGEST_KEY: usize = 1200;
const NULL: u16 = u16::MAX;

/// The shelf's number, and then each value's length and text. So no key begins with another of as many values.
pub fn key_bytes<'a>(shelf: u8, values: &[Value<'_>], arena: &'a Arena) -> Result<&'a [u8]> {
    let mut key = ArenaVec::with_capacity_in(32, arena);
    key.push(shelf);
    for &value in values {
        let start = key.len() + 2;
        key.extend_from_slice_copy(&NULL.to_be_bytes());
        let _ = match value {
            Value::Null => continue,
            Value::Text(text) | Value::Untyped(text) => key.write_all(text.as_bytes()),
            Value::Decimal(digits) if digits.contains('.') => {
                key.write_all(digits.trim_end_matches('0').trim_end_matches('.').as_bytes())
            }
            // Adding zero turns -0 into 0.
            Value::Float(number) => write!(key, "{}", Value::Float(number + 0.0)),
            other => write!(key, "{other}"),
        };
        check_key(&key)?;
        let length = (key.len() - start) as u16;
        key[start - 2..start].copy_from_slice(&length.to_be_bytes());
    }
    Ok(key.into_bump_slice())
}

/// As in SQL, a key with a NULL in it meets nothing.
pub fn join_key<'a>(shelf: u8, values: &[Value<'_>], arena: &'a Arena) -> Result<Option<&'a [u8]>> {
    (!values.iter().any(|value| value.is_null())).then(|| key_bytes(shelf, values, arena)).transpose()
}

/// The texts that [`key_bytes`] was made of. A NULL ends them.
pub fn key_parts(key: &[u8]) -> Vec<String> {
    let mut rest = &key[1..];
    let next = || {
        let (length, after) = rest.split_first_chunk()?;
        let text;
        (text, rest) = after.split_at_checked(u16::from_be_bytes(*length).into())?;
        Some(String::from_utf8_lossy(text).into_owned())
    };
    std::iter::from_fn(next).collect()
}

pub fn check_key(key: &[u8]) -> Result<()> {
    if key.len() > LONGEST_KEY {
        return Err(Error::record(format!(
            "a key takes at most {LONGEST_KEY} bytes. Use a part of it, as with left()."
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use hexline_api::Value::{Decimal, Float, Int, Null, Text, Untyped};

    use super::*;

    #[test]
    fn keys_are_equal_when_their_numbers_or_texts_are() {
        let arena = Arena::new();
        let key = |values: &[Value]| key_bytes(0, values, &arena).unwrap();
        for seven in [Text("7"), Untyped("7"), Float(7.0), Decimal("7.00")] {
            assert_eq!(key(&[seven]), key(&[Int(7)]));
        }
        assert_eq!(key(&[Float(-0.0)]), key(&[Int(0)]));
        assert_ne!(key(&[Untyped("07")]), key(&[Int(7)]));
        assert_ne!(key(&[Null]), key(&[Text("NULL")]));
        assert_ne!(key(&[Text("ab"), Text("c")]), key(&[Text("a"), Text("bc")]));
        assert_eq!(key_parts(key(&[Text(""), Int(-1)])), ["", "-1"]);
        assert!(key_bytes(0, &[Text(&"x".repeat(70_000))], &arena).is_err());
    }
}
