//! `+ - * / % ^` on numbers and times. As in PostgreSQL, overflow and division by zero are errors.

use hexline_api::{Arena, Error, Result, Type, Value};
use rust_decimal::{Decimal, RoundingStrategy};

use super::{calendar, interval};
use crate::scalar::message::{excerpt, out_of_range};
use crate::scalar::number::{MAX_DIGITS, decimal_value, to_decimal, to_f64, to_number, too_many_digits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Operator {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Remainder => "%",
            Operator::Power => "^",
        }
    }

    /// `kind` is the result's static type. Where there is none, the values decide.
    #[inline]
    pub(super) fn apply<'a>(
        self,
        a: Value<'a>,
        b: Value<'a>,
        kind: Option<&Type>,
        arena: &'a Arena,
    ) -> Result<Value<'a>> {
        use Value::*;
        match (kind, a, b) {
            (Some(Type::Float), ..) => match (to_f64(a)?, to_f64(b)?) {
                (Some(a), Some(b)) => self.floats(a, b),
                _ => Ok(Null),
            },
            (None | Some(Type::Int), Int(a), Int(b)) => self.integers(a, b),
            (_, Null, _) | (_, _, Null) => Ok(Null),
            (Some(Type::Decimal), ..) if to_number(a)?.is_null() || to_number(b)?.is_null() => Ok(Null),
            (Some(Type::Decimal), ..) => self.decimals(to_decimal(a)?, to_decimal(b)?, arena),
            (_, Timestamp(_) | Date(_) | Interval(_), _) | (_, _, Timestamp(_) | Date(_) | Interval(_)) => {
                self.times(a, b)
            }
            _ => match (to_number(a)?, to_number(b)?) {
                (a @ Float(_), b) | (a, b @ Float(_)) => self.apply(a, b, Some(&Type::Float), arena),
                (a @ Decimal(_), b) | (a, b @ Decimal(_)) => self.apply(a, b, Some(&Type::Decimal), arena),
                (a, b) => self.apply(a, b, Some(&Type::Int), arena),
            },
        }
    }

    #[inline]
    fn integers(self, a: i64, b: i64) -> Result<Value<'static>> {
        let result = match self {
            Operator::Divide | Operator::Remainder if b == 0 => return Err(division_by_zero(a)),
            Operator::Add => a.checked_add(b),
            Operator::Subtract => a.checked_sub(b),
            Operator::Multiply => a.checked_mul(b),
            Operator::Divide => a.checked_div(b),
            Operator::Remainder => Some(a.wrapping_rem(b)),
            Operator::Power => return self.floats(a as f64, b as f64),
        };
        result.map(Value::Int).ok_or_else(|| self.overflow(Value::Int(a), Value::Int(b), Type::Int))
    }

    #[inline]
    fn floats(self, a: f64, b: f64) -> Result<Value<'static>> {
        let result = match self {
            Operator::Divide | Operator::Remainder if b == 0.0 && !a.is_nan() => return Err(division_by_zero(a)),
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            // Adding zero turns -0 into the 0 that integers give.
            Operator::Remainder => a % b + 0.0,
            Operator::Power => a.powf(b),
        };
        if !result.is_finite() && a.is_finite() && b.is_finite() {
            return Err(self.overflow(Value::Float(a), Value::Float(b), Type::Float));
        }
        Ok(Value::Float(result))
    }

    fn decimals(self, a: Decimal, b: Decimal, arena: &Arena) -> Result<Value<'_>> {
        let widest = a.scale().max(b.scale());
        let (result, scale) = match self {
            Operator::Divide | Operator::Remainder if b.is_zero() => return Err(division_by_zero(a)),
            Operator::Add => (a.checked_add(b), widest),
            Operator::Subtract => (a.checked_sub(b), widest),
            Operator::Multiply => (a.checked_mul(b), a.scale() + b.scale()),
            Operator::Divide => (a.checked_div(b), quotient_scale(a, b).max(widest)),
            Operator::Remainder => (a.checked_rem(b), widest),
            Operator::Power => {
                return self.apply(decimal_value(a, arena), decimal_value(b, arena), Some(&Type::Float), arena);
            }
        };
        let result = result.ok_or_else(|| too_many_digits(format_args!("{a} {} {b}", self.symbol())))?;
        let mut result = result.round_dp_with_strategy(scale, RoundingStrategy::MidpointAwayFromZero);
        result.rescale(scale.min(MAX_DIGITS));
        Ok(decimal_value(result, arena))
    }

    fn times(self, a: Value<'_>, b: Value<'_>) -> Result<Value<'static>> {
        use Operator::{Add, Divide, Multiply, Subtract};
        use Value::{Date, Float, Int, Interval, Timestamp};
        let sum = |a: i64, b: i64| if self == Add { a.checked_add(b) } else { a.checked_sub(b) };
        let result = match (a, self, b) {
            (Timestamp(time), Add | Subtract, Interval(span)) | (Interval(span), Add, Timestamp(time)) => {
                sum(time, span).and_then(calendar::timestamp)
            }
            (Timestamp(a), Subtract, Timestamp(b)) | (Interval(a), Add | Subtract, Interval(b)) => {
                sum(a, b).map(Interval)
            }
            (Date(date), Add | Subtract, Int(days)) | (Int(days), Add, Date(date)) => {
                sum(date.into(), days).and_then(calendar::date)
            }
            (Date(a), Subtract, Date(b)) => sum(a.into(), b.into()).map(Int),
            (Interval(span), Multiply, Int(times)) | (Int(times), Multiply, Interval(span)) => {
                span.checked_mul(times).map(Interval)
            }
            (Interval(span), Multiply, Float(times)) | (Float(times), Multiply, Interval(span)) => {
                interval::nearest(span as f64 * times).map(Interval)
            }
            (Interval(_), Divide, Float(0.0)) => return Err(division_by_zero(a)),
            (Interval(span), Divide, Float(parts)) => interval::nearest(span as f64 / parts).map(Interval),
            _ => {
                let sum = format!("{} {} {}", excerpt(a), self.symbol(), excerpt(b));
                return Err(Error::record(format!("{sum} has no meaning. Cast each side to the type that it holds.")));
            }
        };
        result.ok_or_else(|| self.overflow(a, b, "a time"))
    }

    #[cold]
    fn overflow(self, a: Value<'_>, b: Value<'_>, kind: impl std::fmt::Display) -> Error {
        out_of_range(format_args!("{a} {} {b}", self.symbol()), kind)
    }
}

pub(super) fn negate<'a>(value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>> {
    let negative =
        |number: i64| number.checked_neg().ok_or_else(|| out_of_range(format_args!("-({value})"), Type::Int));
    if let Value::Interval(micros) = value {
        return negative(micros).map(Value::Interval);
    }
    Ok(match to_number(value)? {
        Value::Int(number) => Value::Int(negative(number)?),
        Value::Float(number) => Value::Float(-number),
        Value::Null => Value::Null,
        decimal => decimal_value(-to_decimal(decimal)?, arena),
    })
}

#[cold]
fn division_by_zero(dividend: impl std::fmt::Display) -> Error {
    Error::record(format!("{dividend} is divided by zero. To get NULL instead, divide by nullif(…, 0)."))
}

/// PostgreSQL gives a quotient at least 16 significant digits, reckoned in groups of four.
fn quotient_scale(dividend: Decimal, divisor: Decimal) -> u32 {
    let leading_group = |number: Decimal| {
        let (digits, scale) = (number.mantissa().unsigned_abs(), i64::from(number.scale()));
        let Some(length) = digits.checked_ilog10() else { return (0, 0) };
        let weight = (i64::from(length) - scale).div_euclid(4);
        let shift = scale + 4 * weight;
        let power = 10_u128.pow(shift.unsigned_abs() as u32);
        (weight, if shift < 0 { digits * power } else { digits / power })
    };
    let ((weight, group), (divisor_weight, divisor_group)) = (leading_group(dividend), leading_group(divisor));
    let weight = weight - divisor_weight - i64::from(group <= divisor_group);
    u32::try_from(16 - 4 * weight).unwrap_or(0)
}
