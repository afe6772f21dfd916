//! JSON's grammar: walks a text once, checks all of it, and builds nothing.
//!
//! The steps are forced inline so that each loop over an object or array keeps its place in registers.

use std::fmt;

use hexline_api::{Error, Result};

use super::stops::Stops;
use super::token::Span;
use crate::scalar::digits::after_digits;

/// Nesting this deep is refused, as by serde_json. It also bounds the recursion.
const DEPTH_LIMIT: u32 = 128;

pub type Scan<T = ()> = Result<T, Flaw>;

/// What is wrong at the place where the scanner stopped.
#[derive(Clone, Copy)]
pub enum Flaw {
    NoValue,
    NoKey,
    NoColon,
    OpenObject,
    OpenArray,
    NoDigit,
    LeadingZero,
    Control,
    Escape,
    TooDeep,
    Trailing,
}

pub struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: u32,
    stops: Stops,
    last_escape: usize,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), at: 0, depth: 0, stops: Stops::default(), last_escape: 0 }
    }

    /// Checks that `text` is one value, which `read` has to pass over.
    #[inline(always)]
    pub fn document<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Scan<T>) -> Result<T> {
        Self::within(text, 0, |scanner| {
            let result = read(scanner)?;
            scanner.peek();
            if scanner.at < text.len() { Err(Flaw::Trailing) } else { Ok(result) }
        })
    }

    /// Reads the value at `start`, whatever follows it.
    #[inline(always)]
    pub fn within<T>(text: &'a str, start: usize, read: impl FnOnce(&mut Self) -> Scan<T>) -> Result<T> {
        let mut scanner = Self { at: start, ..Self::new(text) };
        read(&mut scanner).map_err(|flaw| flaw.explain(text, scanner.at))
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Moves forward over text that the caller has checked.
    #[inline(always)]
    pub fn jump(&mut self, position: usize, depth: u32) {
        (self.at, self.depth) = (position, depth);
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        let byte = self.byte();
        if byte > b' ' {
            return byte;
        }
        self.at = after_space(self.bytes, self.at);
        self.byte()
    }

    /// The place of what `read` passes over.
    #[inline(always)]
    pub fn span(&mut self, read: impl FnOnce(&mut Self) -> Scan) -> Scan<Span> {
        self.peek();
        let start = self.at;
        read(self)?;
        Ok(Span { start, end: self.at, has_escapes: self.last_escape > start })
    }

    /// Passes over any value.
    #[inline(always)]
    pub fn skip(&mut self) -> Scan {
        // Tests of ranges, because a `match` becomes a jump table, which measures much slower.
        let byte = self.peek();
        if byte == b'"' {
            self.at += 1;
            self.rest_of_string()
        } else if byte <= b'9' {
            self.number()
        } else if byte | 0x20 != b'{' {
            self.word()
        } else if byte == b'{' {
            self.skip_object()
        } else {
            self.skip_array()
        }
    }

    /// Passes over the object that `peek` has shown. `member` gets each key, and has to pass over its value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, Span) -> Scan) -> Scan {
        self.enter()?;
        if !self.take(b'}') {
            loop {
                self.expect(b'"', Flaw::NoKey)?;
                let start = self.at - 1;
                self.rest_of_string()?;
                let key = Span { start, end: self.at, has_escapes: self.last_escape > start };
                self.expect(b':', Flaw::NoColon)?;
                member(self, key)?;
                if !self.take(b',') {
                    break self.expect(b'}', Flaw::OpenObject)?;
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Passes over the array that `peek` has shown. `item` gets each index, and has to pass over its value.
    #[inline(always)]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self, usize) -> Scan) -> Scan {
        self.enter()?;
        if !self.take(b']') {
            for index in 0.. {
                item(self, index)?;
                if !self.take(b',') {
                    break;
                }
            }
            self.expect(b']', Flaw::OpenArray)?;
        }
        self.depth -= 1;
        Ok(())
    }

    #[inline(never)]
    fn skip_object(&mut self) -> Scan {
        self.object(
            #[inline(always)]
            |scanner, _| scanner.skip(),
        )
    }

    #[inline(never)]
    fn skip_array(&mut self) -> Scan {
        self.array(
            #[inline(always)]
            |scanner, _| scanner.skip(),
        )
    }

    #[inline(always)]
    fn enter(&mut self) -> Scan {
        self.depth += 1;
        if self.depth == DEPTH_LIMIT {
            return Err(Flaw::TooDeep);
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn rest_of_string(&mut self) -> Scan {
        loop {
            self.at = self.stops.next(self.bytes, self.at);
            if self.byte() == b'"' {
                self.at += 1;
                return Ok(());
            }
            self.last_escape = self.at;
            self.at += escape_length(&self.bytes[self.at..])?;
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Scan {
        let (start, first) = (self.at, self.byte());
        // The search for the end starts after the first byte, whichever it is, so it does not wait for that byte.
        let end = after_digits(self.bytes, self.bytes.len().min(start + 1));
        if !matches!(first, b'1'..=b'9') {
            match self.bytes[start..end] {
                [b'0', _, ..] | [b'-', b'0', _, ..] => return Err(Flaw::LeadingZero),
                [b'0'] | [b'-', _, ..] => {}
                _ => return Err(Flaw::NoValue),
            }
        }
        self.at = end;
        if self.byte() == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Scan {
        let start = self.at;
        self.at = after_digits(self.bytes, start);
        if self.at > start { Ok(()) } else { Err(Flaw::NoDigit) }
    }

    #[inline(always)]
    fn word(&mut self) -> Scan {
        let rest = &self.bytes[self.at..];
        if rest.starts_with(b"false") {
            self.at += 5;
        } else if rest.starts_with(b"null") || rest.starts_with(b"true") {
            self.at += 4;
        } else {
            return Err(Flaw::NoValue);
        }
        Ok(())
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8, otherwise: Flaw) -> Scan {
        if self.take(byte) { Ok(()) } else { Err(otherwise) }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        if self.byte() != byte && self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        if self.at < self.bytes.len() { self.bytes[self.at] } else { 0 }
    }
}

#[cold]
#[inline(always)]
fn after_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
        at += 1;
    }
    at
}

#[inline(always)]
fn escape_length(rest: &[u8]) -> Scan<usize> {
    const SHORT_ESCAPES: [bool; 256] = byte_set(b"\"\\/bfnrt");
    const HEX_DIGITS: [bool; 256] = byte_set(b"0123456789abcdefABCDEF");
    match *rest {
        [b'\\', letter, ..] if SHORT_ESCAPES[usize::from(letter)] => Ok(2),
        [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|&digit| HEX_DIGITS[usize::from(digit)]) => Ok(6),
        [b'\\', ..] => Err(Flaw::Escape),
        _ => Err(Flaw::Control),
    }
}

const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [member, rest @ ..] = members {
        set[*member as usize] = true;
        members = rest;
    }
    set
}

impl Flaw {
    #[cold]
    fn explain(self, text: &str, at: usize) -> Error {
        let found: String = text.get(at..).unwrap_or_default().chars().take(16).collect();
        if found.is_empty() {
            Error::record(format_args!("invalid JSON: it ends too soon, after {at} bytes."))
        } else {
            Error::record(format_args!("invalid JSON at byte {}, near {found:?}: {self}.", at + 1))
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Flaw::NoValue => "expected a value",
            Flaw::NoKey => "expected a key in double quotes",
            Flaw::NoColon => "expected a colon after the key",
            Flaw::OpenObject => "expected a comma or }",
            Flaw::OpenArray => "expected a comma or ]",
            Flaw::NoDigit => "expected a digit",
            Flaw::LeadingZero => "a number cannot have a leading zero",
            Flaw::Control => "a control character in a string must be escaped",
            Flaw::Escape => "JSON has no such escape",
            Flaw::TooDeep => return write!(f, "it is nested {DEPTH_LIMIT} levels deep"),
            Flaw::Trailing => "there is more after the end of the value",
        })
    }
}
