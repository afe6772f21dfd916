//! `sum` and `avg`: exact until a float arrives, and compensated from then on.

use std::fmt;

use hexline_api::{Arena, Error, Result, Row, Value, Values};

use super::stored::count_from;
use crate::scalar::number::print;

const MAX_SCALE: u8 = 38;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sum {
    count: u64,
    total: Total,
}

#[derive(Clone, Copy, Debug)]
enum Total {
    Exact(Exact),
    /// `lost` is what rounding has taken from `sum` (Neumaier's summation).
    Float {
        sum: f64,
        lost: f64,
    },
}

/// `units / 10^scale`. `rust_decimal` holds ten digits fewer, and rounds a sum that does not fit.
/// Packed, so that a whole [`Sum`] takes 32 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(super) struct Exact {
    scale: u8,
    units: i128,
}

impl Exact {
    fn whole(number: i64) -> Self {
        Self { scale: 0, units: number.into() }
    }

    /// `None` unless the text is plain digits that fit.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let scale = u8::try_from(fraction.len()).ok().filter(|&scale| scale <= MAX_SCALE)?;
        let mut units = 0_i128;
        for digit in whole.chars().chain(fraction.chars()) {
            units = units.checked_mul(10)?.checked_add(sign * i128::from(digit.to_digit(10)?))?;
        }
        (whole.len() + fraction.len() > 0).then_some(Self { scale, units })
    }

    #[inline]
    fn plus(self, other: Self) -> Option<Self> {
        if self.scale == other.scale {
            return Some(Self { scale: self.scale, units: self.units.checked_add(other.units)? });
        }
        let scale = self.scale.max(other.scale);
        let rescaled = |number: Self| number.units.checked_mul(10_i128.pow((scale - number.scale).into()));
        Some(Self { scale, units: rescaled(self)?.checked_add(rescaled(other)?)? })
    }

    fn to_f64(self) -> f64 {
        self.units as f64 / 10_i128.pow(self.scale.into()) as f64
    }

    fn to_i64(self) -> Option<i64> {
        i64::try_from(self.units).ok().filter(|_| self.scale == 0)
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scale, units } = *self;
        let (size, one) = (units.unsigned_abs(), 10_u128.pow(scale.into()));
        write!(f, "{}{}", if units < 0 { "-" } else { "" }, size / one)?;
        if scale == 0 { Ok(()) } else { write!(f, ".{:01$}", size % one, usize::from(scale)) }
    }
}

impl Total {
    /// Reads text too, since a stored column may have been widened to it.
    #[inline]
    fn of(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Int(number) | Value::Interval(number) => Some(Self::Exact(Exact::whole(number))),
            Value::Float(sum) => Some(Self::Float { sum, lost: 0.0 }),
            Value::Decimal(text) | Value::Text(text) => {
                Exact::parse(text).map(Self::Exact).or_else(|| Some(Self::Float { sum: text.parse().ok()?, lost: 0.0 }))
            }
            _ => None,
        }
    }

    #[inline]
    fn parts(self) -> (f64, f64) {
        match self {
            Self::Exact(exact) => (exact.to_f64(), 0.0),
            Self::Float { sum, lost } => (sum, lost),
        }
    }

    #[inline]
    fn plus(self, other: Self) -> Result<Self> {
        if let (Self::Exact(a), Self::Exact(b)) = (self, other) {
            return a.plus(b).map(Self::Exact).ok_or_else(|| {
                Error::fatal("the sum needs more than 38 digits. Round the argument, or cast it to double precision")
            });
        }
        let ((a, lost_a), (b, lost_b)) = (self.parts(), other.parts());
        let sum = a + b;
        if sum.is_finite() {
            let lost = if a.abs() >= b.abs() { (a - sum) + b } else { (b - sum) + a };
            Ok(Self::Float { sum, lost: lost + lost_a + lost_b })
        } else if a.is_finite() && b.is_finite() {
            Err(float_overflow())
        } else {
            Ok(Self::Float { sum, lost: 0.0 })
        }
    }

    fn to_f64(self) -> f64 {
        let (sum, lost) = self.parts();
        sum + lost
    }
}

impl Sum {
    pub const EMPTY: Self = Self { count: 0, total: Total::Exact(Exact { scale: 0, units: 0 }) };

    /// The sum of just this value; `None` if it is not a number.
    #[inline]
    pub fn of(value: Value<'_>) -> Option<Self> {
        if value.is_null() { Some(Self::EMPTY) } else { Some(Self { count: 1, total: Total::of(value)? }) }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        *self = Self { count: self.count.saturating_add(other.count), total: self.total.plus(other.total)? };
        Ok(())
    }

    /// An integer where it is one and `is_decimal` does not ask otherwise.
    pub fn total(self, is_decimal: bool, arena: &Arena) -> Value<'_> {
        match self.total {
            _ if self.count == 0 => Value::Null,
            Total::Exact(exact) => match exact.to_i64() {
                Some(number) if !is_decimal => Value::Int(number),
                _ => Value::Decimal(print(exact, arena)),
            },
            Total::Float { .. } => Value::Float(self.total.to_f64()),
        }
    }

    pub fn mean(self) -> Value<'static> {
        if self.count == 0 { Value::Null } else { Value::Float(self.total.to_f64() / self.count as f64) }
    }

    /// The total or the mean of microseconds.
    pub fn interval(self, is_mean: bool) -> Result<Value<'static>> {
        let divisor = if is_mean { i128::from(self.count) } else { 1 };
        let micros = match self.total {
            _ if self.count == 0 => return Ok(Value::Null),
            Total::Exact(Exact { scale: 0, units }) => {
                i64::try_from(units.saturating_add(units.signum() * divisor / 2) / divisor).ok()
            }
            _ => None,
        };
        micros.map(Value::Interval).ok_or_else(|| {
            Error::fatal("the interval is longer than 292,000 years. Aggregate extract(epoch FROM …) of it instead")
        })
    }

    pub fn save(&self, out: &mut Row) {
        out.push(Value::Int(self.count.cast_signed()));
        match self.total {
            Total::Exact(exact) => match exact.to_i64() {
                Some(number) => out.push(Value::Int(number)),
                None => out.push(Value::Decimal(&exact.to_string())),
            },
            Total::Float { sum, lost } => [sum, lost].into_iter().for_each(|part| out.push(Value::Float(part))),
        }
    }

    pub fn restore(saved: &mut Values<'_>) -> Option<Self> {
        let count = count_from(saved.next()?)?;
        let total = match (saved.next()?, saved.next()) {
            (Value::Float(sum), Some(Value::Float(lost))) => Total::Float { sum, lost },
            (exact @ (Value::Int(_) | Value::Decimal(_)), None) => Total::of(exact)?,
            _ => return None,
        };
        Some(Self { count, total })
    }
}

pub(super) fn float_overflow() -> Error {
    Error::fatal(
        "the result is beyond 1.8e308, the most that double precision holds. Scale the argument down or filter it",
    )
}
