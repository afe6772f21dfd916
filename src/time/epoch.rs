//! Times written as a number: a count since 1970, or a date with its separators left out.

use std::fmt;
use std::ops::RangeInclusive;

use hexline_api::Value;
use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use super::{Cause, OUT_OF_RANGE, Written};
use crate::scalar::digits::last_digits;

const BILLION: u32 = 1_000_000_000;

/// The years in which digits such as 20240304 are taken for a date.
const COMPACT_YEARS: RangeInclusive<i64> = 1900..=2099;

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Millis,
    Micros,
    Nanos,
}

/// `whole + billionths / 10⁹`, which is exact where a float is not.
#[derive(Clone, Copy)]
pub struct Number {
    whole: i128,
    billionths: u32,
    /// No program pads a count since 1970, so `04032024103000` is something else.
    has_leading_zero: bool,
}

/// A number of 13 digits, which nearly every stream's times are and no other spelling is.
#[inline(always)]
pub fn recent_millis(value: Value<'_>) -> Option<i64> {
    let number = match value {
        Value::Int(number) => number,
        Value::Text(text) | Value::Untyped(text) => {
            let [a, b, c, d, e, last @ ..] = <[u8; 13]>::try_from(text.as_bytes()).ok()?;
            last_digits([0, 0, 0, a, b, c, d, e], 5)? * 100_000_000 + last_digits(last, 8)?
        }
        _ => return None,
    };
    (1_000_000_000_000..10_000_000_000_000).contains(&number).then_some(number)
}

impl From<i64> for Number {
    #[inline]
    fn from(whole: i64) -> Self {
        Self { whole: whole.into(), billionths: 0, has_leading_zero: false }
    }
}

impl Number {
    pub fn from_float(number: f64) -> Option<Self> {
        // At 1.7e9 a float is good to a quarter of a millionth, so finer digits are noise.
        let millionths = ((number - number.floor()) * 1e6).round() as u32;
        let whole = (number.floor() as i128).saturating_add((millionths / 1_000_000).into());
        number.is_finite().then_some(Self { whole, billionths: millionths % 1_000_000 * 1000, has_leading_zero: false })
    }

    pub fn to_f64(self) -> f64 {
        self.whole as f64 + f64::from(self.billionths) / f64::from(BILLION)
    }

    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        // Up to 18 digits always fit, and are nearly all that comes.
        if let [b'1'..=b'9', ..] = text.as_bytes()
            && text.len() <= 18
            && let Some(whole) = super::iso::digits(text.as_bytes())
        {
            return Some(whole.into());
        }
        Self::parse_decimal(text)
    }

    fn parse_decimal(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let (billionths, rest) = super::iso::billionths(fraction.as_bytes());
        let (Ok(count), []) = (whole.parse::<i128>(), rest) else {
            return Self::from_float(text.parse().ok()?);
        };
        let (count, billionths) = match billionths.cast_unsigned() {
            billionths @ 1.. if whole.starts_with('-') => (count.checked_sub(1)?, BILLION - billionths),
            billionths => (count, billionths),
        };
        Some(Self { whole: count, billionths, has_leading_zero: whole.starts_with('0') })
    }

    #[inline]
    pub fn in_unit(self, unit: Unit) -> Result<Written<'static>, Cause> {
        let scaled = |micros: i64| {
            let whole = i64::try_from(self.whole).ok()?.checked_mul(micros)?;
            whole.checked_add(i64::from(self.billionths) * micros / i64::from(BILLION))
        };
        let micros = match unit {
            Unit::Seconds => scaled(1_000_000),
            Unit::Millis => scaled(1000),
            Unit::Micros => scaled(1),
            Unit::Nanos => self.whole.div_euclid(1000).try_into().ok(),
        };
        micros.map(Written::Instant).ok_or(OUT_OF_RANGE)
    }

    /// Each unit takes three lengths of number, which cover the years 1973 to 5138.
    #[inline]
    pub fn by_size(self) -> Result<Written<'static>, Cause> {
        let length = if self.has_leading_zero { 0 } else { self.whole.checked_ilog10().map_or(0, |log| log + 1) };
        if matches!(length, 8 | 10 | 12 | 14 | 17)
            && let Some(date) = self.as_compact_date(length)
        {
            return date;
        }
        match length {
            9..=11 => self.in_unit(Unit::Seconds),
            12..=14 => self.in_unit(Unit::Millis),
            15..=17 => self.in_unit(Unit::Micros),
            18..=20 => self.in_unit(Unit::Nanos),
            5 => Err("may be a spreadsheet's count of days. If so, set time.format to spreadsheet; \
                      if it counts from 1970, to epoch_s or epoch_ms."
                .into()),
            _ => Err("is no count since 1970 that falls in the years 1973 to 5138. \
                      Set time.format to epoch_s, epoch_ms, epoch_us, epoch_ns or a pattern such as %d%m%Y."
                .into()),
        }
    }

    /// With 8 digits there is no rival, and with 14 or 17 the rival is some five centuries away.
    /// With 10 or 12 it falls in the 2030s or in 1976, which real data reaches too.
    fn as_compact_date(self, length: u32) -> Option<Result<Written<'static>, Cause>> {
        let digits = self.whole as i64 * 10_i64.pow(17 - length);
        let part = |from: u32, to: u32| digits / 10_i64.pow(17 - to) % 10_i64.pow(to - from);
        if !COMPACT_YEARS.contains(&part(0, 4)) {
            let has_year_third = length >= 14 && COMPACT_YEARS.contains(&part(4, 8)) && part(0, 2) <= 31;
            return has_year_third.then(|| Err("looks like a date. Set time.format, as in %d%m%Y%H%M%S.".into()));
        }
        let [month, day, hour, minute, second] = [4, 6, 8, 10, 12].map(|from| part(from, from + 2) as i8);
        let nanos = if length == 17 { part(14, 17) as i32 * 1_000_000 } else { self.billionths.cast_signed() };
        let clock = DateTime::new(part(0, 4) as i16, month, day, hour, minute, second, nanos).ok();
        let either = |count: &str, pattern: &str| {
            Err(format!("could be a date or a count since 1970. Set time.format to {pattern} or {count}.").into())
        };
        match (length, clock.filter(|_| length == 14 || self.billionths == 0)) {
            (10, Some(_)) => Some(either("epoch_s", "%Y%m%d%H")),
            (12, Some(_)) => Some(either("epoch_ms", "%Y%m%d%H%M")),
            (10 | 12, None) => None,
            (_, Some(clock)) => Some(Ok(Written::Local(clock))),
            (_, None) => Some(Err("looks like a date, but is not on the calendar. Check time.format.".into())),
        }
    }
}

/// Spreadsheets keep milliseconds, and save too few digits for more. Before March 1900 they disagree.
pub fn spreadsheet_day(days: f64) -> Result<Written<'static>, Cause> {
    if !(61.0..2_958_466.0).contains(&days) {
        return Err("is no spreadsheet's count of days from March 1900 to the year 9999. Check time.format.".into());
    }
    let elapsed = SignedDuration::from_millis((days * 86_400_000.0).round() as i64);
    civil::datetime(1899, 12, 30, 0, 0, 0, 0).checked_add(elapsed).map(Written::Local).map_err(|_| OUT_OF_RANGE)
}

/// Plain digits, with zeros in front up to the width asked for.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:01$}", self.whole, f.width().unwrap_or(0))?;
        if self.billionths == 0 { Ok(()) } else { write!(f, ".{:09}", self.billionths) }
    }
}
