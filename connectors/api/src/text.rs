//! A value as text, the way PostgreSQL writes it, and as JSON.

use std::fmt::{self, Display, Formatter, Write};

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::{MICROS_PER_DAY, Value, Values};

/// After 400 years the calendar repeats.
const MICROS_PER_CYCLE: i64 = 146_097 * MICROS_PER_DAY;

/// What `value::text` gives in a PostgreSQL session in UTC, so PostgreSQL reads it back too.
impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Value::Null => f.write_str("NULL"),
            Value::Bool(flag) => write!(f, "{flag}"),
            Value::Int(number) => write!(f, "{number}"),
            Value::Float(number) => write_float(number, f),
            Value::Decimal(text) | Value::Text(text) | Value::Untyped(text) | Value::Json(text) => f.write_str(text),
            Value::Bytes(bytes) => {
                f.write_str("\\x")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
            Value::Geometry(ewkb) => ewkb.iter().try_for_each(|byte| write!(f, "{byte:02X}")),
            Value::Timestamp(micros) => write_time(micros, "-%m-%d %H:%M:%S%.f+00", f),
            Value::Date(days) => write_time(i64::from(days).saturating_mul(MICROS_PER_DAY), "-%m-%d", f),
            Value::Interval(micros) => write_interval(micros, f),
            Value::List(items) => write_array(items, f),
            Value::Struct(_) => self.json().fmt(f),
        }
    }
}

impl<'a> Value<'a> {
    /// The value as JSON text. Times are ISO 8601, and what JSON has no type for is a string.
    pub fn json(self) -> impl Display + 'a {
        Json(self)
    }
}

struct Json<'a>(Value<'a>);

impl Display for Json<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Null => f.write_str("null"),
            Value::Float(number) if number.is_finite() => self.0.fmt(f),
            Value::Bool(_) | Value::Int(_) | Value::Decimal(_) | Value::Json(_) => self.0.fmt(f),
            Value::Timestamp(micros) => {
                f.write_char('"')?;
                write_time(micros, "-%m-%dT%H:%M:%S%.fZ", f)?;
                f.write_char('"')
            }
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.enumerate() {
                    write!(f, "{}{}", if index == 0 { "" } else { "," }, Json(item))?;
                }
                f.write_char(']')
            }
            Value::Struct(parts) => {
                f.write_char('{')?;
                for (index, part) in parts.enumerate() {
                    let separator = if index == 0 { "" } else { [",", ":"][index % 2] };
                    write!(f, "{separator}{}", Json(part))?;
                }
                f.write_char('}')
            }
            other => serde_json::Value::String(other.to_string()).fmt(f),
        }
    }
}

fn write_float(number: f64, f: &mut Formatter<'_>) -> fmt::Result {
    if number.is_infinite() {
        return f.write_str(if number > 0.0 { "Infinity" } else { "-Infinity" });
    }
    if number == 0.0 || number.is_nan() || (1e-4..1e15).contains(&number.abs()) {
        return write!(f, "{number}");
    }
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
    write!(f, "{digits}e{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?)
}

/// jiff's timestamps end just before 9999-12-31, which many tables use for "no end", so the year is counted apart.
fn write_time(micros: i64, after_year: &str, f: &mut Formatter<'_>) -> fmt::Result {
    if micros == i64::MAX || micros == i64::MIN {
        return f.write_str(if micros > 0 { "infinity" } else { "-infinity" });
    }
    let in_cycle = Timestamp::from_microsecond(micros.rem_euclid(MICROS_PER_CYCLE)).map_err(|_| fmt::Error)?;
    let time = Offset::UTC.to_datetime(in_cycle);
    let year = i64::from(time.year()) + 400 * micros.div_euclid(MICROS_PER_CYCLE);
    write!(f, "{year:04}{}", time.strftime(after_year))
}

fn write_interval(micros: i64, f: &mut Formatter<'_>) -> fmt::Result {
    let sign = if micros < 0 { "-" } else { "" };
    let (seconds, fraction) = (micros.unsigned_abs() / 1_000_000, micros.unsigned_abs() % 1_000_000);
    write!(f, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    if fraction == 0 { Ok(()) } else { f.write_str(format!(".{fraction:06}").trim_end_matches('0')) }
}

fn write_array(items: Values<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_char('{')?;
    for (index, item) in items.enumerate() {
        if index > 0 {
            f.write_char(',')?;
        }
        let text = item.to_string();
        let is_special = |c: char| c.is_ascii_whitespace() || c == '\x0b' || "{},\"\\".contains(c);
        let needs_quotes = text.is_empty() || text.eq_ignore_ascii_case("null") || text.contains(is_special);
        if needs_quotes && !item.is_null() {
            write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))?;
        } else {
            f.write_str(&text)?;
        }
    }
    f.write_char('}')
}

#[cfg(test)]
mod tests {
    use crate::{Row, Value};

    #[test]
    fn text_is_what_postgresql_writes() {
        let items = Row::from_iter([Value::Text("a b"), Value::Null, Value::Text("NULL"), Value::Text("q\"")]);
        for (value, text) in [
            (Value::Float(1e15), "1e+15"),
            (Value::Float(0.000015), "1.5e-05"),
            (Value::Float(2.0), "2"),
            (Value::Timestamp(1_700_000_000_500_000), "2023-11-14 22:13:20.5+00"),
            (Value::Date(-1), "1969-12-31"),
            (Value::Date(2_932_896), "9999-12-31"),
            (Value::Timestamp(253_402_300_800_000_000), "10000-01-01 00:00:00+00"),
            (Value::Date(i32::MIN), "-infinity"),
            (Value::Timestamp(i64::MAX), "infinity"),
            (Value::Interval(-3_661_250_000), "-01:01:01.25"),
            (Value::List(items.values()), r#"{"a b",NULL,"NULL","q\""}"#),
        ] {
            assert_eq!(value.to_string(), text);
        }
    }

    #[test]
    fn a_struct_is_a_json_object() {
        let fields = [Value::Text("a\""), Value::Timestamp(0), Value::Text("b"), Value::Float(f64::NAN)];
        let json = Value::Struct(Row::from_iter(fields).values()).json().to_string();
        assert_eq!(json, r#"{"a\"":"1970-01-01T00:00:00Z","b":"NaN"}"#);
    }
}
