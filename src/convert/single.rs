//! The converters whose message is one value with no fields: text, bytes, and Kafka's big-endian numbers.

use std::io::Write;
use std::sync::Arc;

use hexline_api::{Arena, Converter, Data, Decoder, Error, Form, Path, Result, Schema, Subject, Value};

use super::{interpret, registry_advice};

#[derive(Clone, Copy, Debug)]
pub enum Single {
    String,
    ByteArray,
    Short,
    Integer,
    Long,
    Float,
    Double,
}

struct SingleDecoder {
    format: Single,
    schema: Arc<Schema>,
    /// For each slot, whether its path is the empty one.
    is_whole: Vec<bool>,
}

impl Converter for Single {
    fn decoder(&self, paths: &[Path]) -> Box<dyn Decoder> {
        let form = match self {
            Single::String => Form::String,
            Single::ByteArray => Form::Bytes,
            Single::Short => Form::Int16,
            Single::Integer => Form::Int32,
            Single::Long => Form::Int64,
            Single::Float => Form::Float32,
            Single::Double => Form::Float64,
        };
        let is_whole = paths.iter().map(|path| path.0.is_empty()).collect();
        Box::new(SingleDecoder { format: *self, schema: Schema::new(form).optional().into(), is_whole })
    }

    fn encode(&self, data: &Data<'_>, _: Subject<'_>, out: &mut Vec<u8>) -> Result<()> {
        let arena = Arena::new();
        let value = data.schema.as_ref().map_or(Ok(data.value), |schema| interpret(data.value, schema, &arena))?;
        self.write(value, out).ok_or_else(|| {
            Error::record(format_args!(
                "{:.60} does not fit {self:?}Converter. Cast the value, or choose another converter.",
                value.json().to_string()
            ))
        })
    }
}

impl Decoder for SingleDecoder {
    fn read<'a>(&mut self, bytes: &'a [u8], _: &'a Arena) -> Result<Data<'a>> {
        Ok(Data::new(self.format.read(bytes)?, Arc::clone(&self.schema)))
    }

    fn decode<'a>(&mut self, bytes: &'a [u8], _: &'a Arena, slots: &mut [Value<'a>]) -> Result<bool> {
        let value = self.format.read(bytes)?;
        for (slot, &is_whole) in slots.iter_mut().zip(&self.is_whole) {
            *slot = if is_whole { value } else { Value::Null };
        }
        Ok(true)
    }
}

impl Single {
    fn read(self, bytes: &[u8]) -> Result<Value<'_>> {
        Ok(match self {
            Single::String => Value::Untyped(text(bytes)?),
            Single::ByteArray => Value::Bytes(bytes),
            Single::Short => Value::Int(i16::from_be_bytes(self.exactly(bytes)?).into()),
            Single::Integer => Value::Int(i32::from_be_bytes(self.exactly(bytes)?).into()),
            Single::Long => Value::Int(i64::from_be_bytes(self.exactly(bytes)?)),
            Single::Float => Value::from_f32(f32::from_be_bytes(self.exactly(bytes)?)),
            Single::Double => Value::Float(f64::from_be_bytes(self.exactly(bytes)?)),
        })
    }

    fn exactly<const N: usize>(self, bytes: &[u8]) -> Result<[u8; N]> {
        bytes.try_into().map_err(|_| {
            Error::record(format_args!(
                "{self:?}Converter reads {N} bytes, and this has {}. Choose the converter that it was written with; \
                 for a number in digits that is StringConverter.",
                bytes.len()
            ))
        })
    }

    /// `None` if the value does not fit.
    fn write(self, value: Value<'_>, out: &mut Vec<u8>) -> Option<()> {
        match (self, value) {
            (Single::String, _) => write!(out, "{value}").ok()?,
            (Single::ByteArray, Value::Bytes(bytes) | Value::Geometry(bytes)) => out.extend(bytes),
            (Single::ByteArray, Value::Text(text) | Value::Untyped(text) | Value::Json(text)) => {
                out.extend(text.as_bytes());
            }
            (Single::ByteArray, _) => return None,
            (Single::Short, _) => out.extend(i16::try_from(integer(value)?).ok()?.to_be_bytes()),
            (Single::Integer, _) => out.extend(i32::try_from(integer(value)?).ok()?.to_be_bytes()),
            (Single::Long, _) => out.extend(integer(value)?.to_be_bytes()),
            (Single::Float, _) => out.extend(narrow(double(value)?)?.to_be_bytes()),
            (Single::Double, _) => out.extend(double(value)?.to_be_bytes()),
        }
        Some(())
    }
}

fn text(bytes: &[u8]) -> Result<&str> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let advice = registry_advice(bytes);
        let advice = advice.as_deref().unwrap_or("ByteArrayConverter takes any bytes.");
        Error::record(format_args!("the text is not UTF-8 at byte {}. {advice}", error.valid_up_to() + 1))
    })
}

/// The value as an integer, if that loses nothing.
fn integer(value: Value<'_>) -> Option<i64> {
    match value {
        Value::Int(number) => Some(number),
        Value::Float(number) if number.fract() == 0.0 => (number as i128).try_into().ok(),
        Value::Decimal(digits) | Value::Untyped(digits) => {
            let digits = digits.trim();
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
        }
        _ => None,
    }
}

fn double(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        Value::Decimal(digits) | Value::Untyped(digits) => {
            digits.trim().parse().ok().filter(|number: &f64| number.is_finite())
        }
        _ => None,
    }
}

/// Rounds as PostgreSQL's cast to `real` does, which refuses overflow and underflow.
fn narrow(wide: f64) -> Option<f32> {
    let narrow = wide as f32;
    (narrow.is_finite() == wide.is_finite() && (narrow == 0.0) == (wide == 0.0)).then_some(narrow)
}

#[cfg(test)]
mod tests {
    use hexline_api::{ErrorKind, Step};

    use super::*;

    fn encode(format: Single, value: Value<'_>) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        format.encode(&Data::schemaless(value), Subject::default(), &mut out).map(|()| out)
    }

    #[test]
    fn values_have_kafkas_bytes_both_ways_and_no_fields() {
        let arena = Arena::new();
        for (format, value, bytes) in [
            (Single::String, Value::Untyped("é1"), &[0xc3, 0xa9, b'1'][..]),
            (Single::ByteArray, Value::Bytes(&[0, 255]), &[0, 255]),
            (Single::Short, Value::Int(-2), &[255, 254]),
            (Single::Integer, Value::Int(258), &[0, 0, 1, 2]),
            (Single::Long, Value::Int(i64::MIN), &[128, 0, 0, 0, 0, 0, 0, 0]),
            (Single::Float, Value::Float(1.5), &[0x3f, 0xc0, 0, 0]),
            (Single::Float, Value::Float(1.1), &[0x3f, 0x8c, 0xcc, 0xcd]),
            (Single::Double, Value::Float(-2.0), &[0xc0, 0, 0, 0, 0, 0, 0, 0]),
        ] {
            assert_eq!(encode(format, value).unwrap(), bytes);
            let mut decoder = format.decoder(&[Path(vec![Step::Index(0)]), Path::default()]);
            let mut slots = [Value::Bool(true); 2];
            decoder.decode(bytes, &arena, &mut slots).unwrap();
            assert_eq!(slots, [Value::Null, value]);
            assert_eq!(decoder.each_field(bytes, &arena, &mut |_, _| unreachable!()), Ok(false));
        }
    }

    #[test]
    fn a_whole_number_of_any_type_is_an_integer() {
        for value in [Value::Float(7.0), Value::Decimal("7.00"), Value::Untyped(" 7")] {
            assert_eq!(encode(Single::Short, value).unwrap(), [0, 7]);
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_a_bad_record() {
        for (format, value) in [
            (Single::Short, Value::Int(32_768)),
            (Single::Integer, Value::Int(-2_147_483_649)),
            (Single::Long, Value::Float(9_223_372_036_854_775_808.0)),
            (Single::Long, Value::Float(f64::NAN)),
            (Single::Long, Value::Decimal("1.5")),
            (Single::Float, Value::Float(1e39)),
            (Single::Float, Value::Float(1e-60)),
            (Single::Double, Value::Untyped("1e999")),
            (Single::Double, Value::Bool(true)),
            (Single::ByteArray, Value::Int(1)),
        ] {
            assert_eq!(encode(format, value).unwrap_err().kind(), ErrorKind::Record, "{format:?} {value:?}");
        }
    }

    #[test]
    fn bytes_of_another_format_are_refused_with_advice() {
        assert!(Single::Long.read(b"42").unwrap_err().to_string().contains("reads 8 bytes, and this has 2"));
        assert!(Single::String.read(b"a\xff").unwrap_err().to_string().contains("not UTF-8 at byte 2"));
        assert!(Single::String.read(b"\0\0\0\0\x07\xff").unwrap_err().to_string().contains("AvroConverter"));
    }
}
