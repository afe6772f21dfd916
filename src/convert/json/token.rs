//! Turns JSON text that the scanner has checked into values.

use hexline_api::{Arena, Error, Result, Value};
use memchr::memchr;

use crate::scalar::digits::{after_digits, last_digits};

/// The place of a key or a value in its text, quotes included. The default stands for an absent one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub has_escapes: bool,
}

impl Span {
    #[inline]
    pub fn is_absent(self) -> bool {
        self.end == 0
    }

    pub fn starts_at(self, start: usize) -> bool {
        self.start == start && !self.is_absent()
    }

    #[inline]
    pub fn raw(self, text: &str) -> &str {
        &text[self.start..self.end]
    }

    #[inline]
    pub fn value<'a>(self, text: &'a str, arena: &'a Arena) -> Result<Value<'a>> {
        let mut value = Value::Null;
        self.store(text, arena, &mut value).map(|()| value)
    }

    /// Writes the value in place: moving one that was just made stalls the processor for longer than making it.
    #[inline(always)]
    pub fn store<'a>(self, text: &'a str, arena: &'a Arena, slot: &mut Value<'a>) -> Result<()> {
        match text.as_bytes()[self.start..self.end].first() {
            Some(b'"') => *slot = Value::Text(self.string(text, arena)?),
            Some(..=b'9') if store_short_number(text.as_bytes(), self, slot).is_some() => {}
            Some(..=b'9') => *slot = any_number(self.raw(text))?,
            None | Some(b'n') => *slot = Value::Null,
            Some(&first) if first.is_ascii_lowercase() => *slot = Value::Bool(first == b't'),
            Some(_) => *slot = Value::Json(self.raw(text)),
        }
        Ok(())
    }

    /// What the string at this place says.
    #[inline(always)]
    pub fn string<'a>(self, text: &'a str, arena: &'a Arena) -> Result<&'a str> {
        let inside = &text[self.start + 1..self.end - 1];
        if self.has_escapes { unescape(inside.as_bytes(), arena) } else { Ok(inside) }
    }
}

/// Reads the short numbers that most data has. It looks at the text before them, to take eight bytes at a time.
#[inline(always)]
fn store_short_number(text: &[u8], Span { start, end, .. }: Span, slot: &mut Value<'_>) -> Option<()> {
    const POWERS_OF_TEN: [i64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let digits = |from: usize, to: usize| last_digits(*text[..to].last_chunk()?, to - from);
    let is_negative = text[start] == b'-';
    let (first, sign) = (start + usize::from(is_negative), 1 - 2 * i64::from(is_negative));
    let point = after_digits(text, first);
    if point == end {
        let whole = match end - first {
            ..=8 => digits(first, end)?,
            _ => digits(first, end - 8)? * POWERS_OF_TEN[8] + digits(end - 8, end)?,
        };
        *slot = Value::Int(sign * whole);
    } else if text[point] == b'.' && point - first < 8 {
        let (whole, fraction) = (digits(first, point)?, digits(point + 1, end)?);
        let unit = POWERS_OF_TEN[end - point - 1];
        // With at most 15 digits both sides are exact, so the division is the only rounding.
        *slot = Value::Float(((whole * unit + fraction) as f64 / unit as f64).copysign(sign as f64));
    } else {
        return None;
    }
    Some(())
}

fn any_number(digits: &str) -> Result<Value<'_>> {
    if digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
        return Ok(digits.parse().map_or(Value::Decimal(digits), Value::Int));
    }
    match fast_float2::parse(digits) {
        Ok(number) if f64::is_finite(number) => Ok(Value::Float(number)),
        _ => Err(Error::record(format_args!("the number {digits:.40} is out of range for double precision."))),
    }
}

fn unescape<'a>(mut rest: &[u8], arena: &'a Arena) -> Result<&'a str> {
    // No escape is shorter than the character that it stands for.
    let out = arena.alloc_slice_copy(rest);
    let mut length = 0;
    loop {
        let (plain, escape) = rest.split_at(memchr(b'\\', rest).unwrap_or(rest.len()));
        out[length..][..plain.len()].copy_from_slice(plain);
        length += plain.len();
        if escape.is_empty() {
            return simdutf8::basic::from_utf8(&out[..length]).map_err(Error::record);
        }
        let (character, escape_length) = read_escape(escape)?;
        length += character.encode_utf8(&mut out[length..]).len();
        rest = &escape[escape_length..];
    }
}

/// The character that the escape at the start of `json` stands for, and the escape's length.
pub fn read_escape(json: &[u8]) -> Result<(char, usize)> {
    let character = match json.get(1) {
        Some(b'b') => '\x08',
        Some(b'f') => '\x0c',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
        _ => return read_utf16(json),
    };
    Ok((character, 2))
}

fn read_utf16(json: &[u8]) -> Result<(char, usize)> {
    let unit = |escape: &[u8; 6]| {
        let mut hex = escape.strip_prefix(b"\\u")?.iter();
        hex.try_fold(0, |unit: u16, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    match char::decode_utf16(json.as_chunks().0.iter().map_while(unit)).next() {
        Some(Ok(character)) => Ok((character, 6 * character.len_utf16())),
        _ => Err(Error::record(format_args!(
            "the escape {} is half of a surrogate pair: the text was probably cut inside a character.",
            String::from_utf8_lossy(&json[..json.len().min(6)])
        ))),
    }
}
