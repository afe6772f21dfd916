//! Functions of numbers.

use std::f64::consts::PI;

use hexline_api::{Error, Result, Type, Value};
use rust_decimal::RoundingStrategy::{self, MidpointAwayFromZero, ToNegativeInfinity, ToPositiveInfinity, ToZero};

use super::Rule::{OfNumbers, Special};
use super::{Arguments, Body, Function, function};
use crate::expr::arithmetic::{Operator, negate};
use crate::expr::compile::Builder;
use crate::expr::eval::{Expr, Op};
use crate::expr::{calendar, compare, interval};
use crate::scalar::message::excerpt;
use crate::scalar::number::{decimal_value, rescale, to_decimal, to_f64};

pub(super) static FUNCTIONS: &[Function] = &[
    function("abs", 1..=1, Special(compile_abs)),
    function("sign", 1..=1, Special(|b, a| whole(b, a, sign))),
    function("ceil", 1..=1, Special(|b, a| whole(b, a, |a| round(a, f64::ceil, ToPositiveInfinity)))),
    function("ceiling", 1..=1, Special(|b, a| whole(b, a, |a| round(a, f64::ceil, ToPositiveInfinity)))),
    function("floor", 1..=1, Special(|b, a| whole(b, a, |a| round(a, f64::floor, ToNegativeInfinity)))),
    function("round", 1..=2, Special(|b, a| whole(b, a, |a| round(a, f64::round_ties_even, MidpointAwayFromZero)))),
    function("trunc", 1..=2, Special(|b, a| whole(b, a, |a| round(a, f64::trunc, ToZero)))),
    function("mod", 2..=2, Special(|b, a| b.arithmetic(Operator::Remainder, a))),
    function("pow", 2..=2, Special(|b, a| b.arithmetic(Operator::Power, a))),
    function("power", 2..=2, Special(|b, a| b.arithmetic(Operator::Power, a))),
    function("div", 2..=2, OfNumbers(Type::Decimal, div)),
    function("pi", 0..=0, OfNumbers(Type::Float, |_| Ok(Value::Float(PI)))),
    real("sqrt", |a| of_one(a, f64::sqrt)),
    real("cbrt", |a| of_one(a, f64::cbrt)),
    real("exp", |a| of_one(a, f64::exp)),
    real("ln", |a| of_one(a, f64::ln)),
    real("log10", |a| of_one(a, f64::log10)),
    function("log", 1..=2, OfNumbers(Type::Float, log)),
    real("sin", |a| of_one(a, f64::sin)),
    real("cos", |a| of_one(a, f64::cos)),
    real("tan", |a| of_one(a, f64::tan)),
    real("asin", |a| of_one(a, f64::asin)),
    real("acos", |a| of_one(a, f64::acos)),
    real("atan", |a| of_one(a, f64::atan)),
    function("atan2", 2..=2, OfNumbers(Type::Float, |a| checked(a, float(a, 0)?.atan2(float(a, 1)?)))),
    real("degrees", |a| of_one(a, |radians| radians / (PI / 180.0))),
    real("radians", |a| of_one(a, f64::to_radians)),
    function("to_timestamp", 1..=1, OfNumbers(Type::Timestamp, to_timestamp)),
];

const fn real(name: &'static str, body: Body) -> Function {
    function(name, 1..=1, OfNumbers(Type::Float, body))
}

fn float(arguments: &Arguments<'_, '_>, index: usize) -> Result<f64> {
    Ok(to_f64(arguments.values[index])?.unwrap_or(f64::NAN))
}

fn of_one<'a>(arguments: &Arguments<'_, 'a>, compute: fn(f64) -> f64) -> Result<Value<'a>> {
    checked(arguments, compute(float(arguments, 0)?))
}

/// NaN and infinity may pass through a function, but not come out of one.
fn checked<'a>(arguments: &Arguments<'_, 'a>, result: f64) -> Result<Value<'a>> {
    let first = float(arguments, 0)?;
    if result.is_finite() || first.is_nan() || (first.is_infinite() && !result.is_nan()) {
        return Ok(Value::Float(result));
    }
    let given: Vec<String> = arguments.values.iter().map(|value| excerpt(*value).to_string()).collect();
    Err(Error::record(format!("there is no finite result for {}. Leave such values out with CASE.", given.join(", "))))
}

fn log<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    match arguments.values {
        [_] => of_one(arguments, f64::log10),
        _ => {
            let base = Some(float(arguments, 0)?).filter(|base| *base > 0.0).unwrap_or(f64::NAN);
            checked(arguments, float(arguments, 1)?.log10() / base.log10())
        }
    }
}

fn compile_abs(builder: &Builder<'_>, mut arguments: Vec<Expr>) -> Result<Expr> {
    let number = arguments.remove(0).into_number()?;
    let kind = number.kind();
    let body: Body = |arguments| match arguments.values[0] {
        Value::Float(number) => Ok(Value::Float(number.abs())),
        number if compare(number, Value::Int(0)).is_lt() => negate(number, arguments.arena),
        number => Ok(number),
    };
    builder.node(Op::Call(body), [number], kind)
}

/// Compiles a function that gives the type of its argument or, with a count of places, a numeric.
fn whole(builder: &Builder<'_>, mut arguments: Vec<Expr>, body: Body) -> Result<Expr> {
    let number = arguments.remove(0).into_number()?;
    let (number, kind) = match number.kind() {
        _ if !arguments.is_empty() => (number, Some(Type::Decimal)),
        // PostgreSQL has these for doubles and numerics only, so floor(7) / 2 is 3.5.
        Some(Type::Int) => (number.convert(&Type::Float)?, Some(Type::Float)),
        kind => (number, kind),
    };
    arguments.insert(0, number);
    builder.node(Op::Call(body), arguments, kind)
}

fn round<'a>(arguments: &Arguments<'_, 'a>, of_float: fn(f64) -> f64, strategy: RoundingStrategy) -> Result<Value<'a>> {
    let places = match *arguments.values {
        [Value::Int(number)] => return Ok(Value::Int(number)),
        [Value::Float(number)] => return Ok(Value::Float(of_float(number))),
        [_] => 0,
        _ => arguments.int(1)?,
    };
    Ok(decimal_value(rescale(to_decimal(arguments.values[0])?, places, strategy)?, arguments.arena))
}

fn sign<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    let sign = compare(arguments.values[0], Value::Int(0)) as i8;
    Ok(match arguments.values[0] {
        Value::Int(_) => Value::Int(sign.into()),
        Value::Float(number) => Value::Float(if number.is_nan() { 0.0 } else { sign.into() }),
        _ => decimal_value(sign.into(), arguments.arena),
    })
}

fn div<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    let exact = |operator: Operator, a, b| operator.apply(a, b, Some(&Type::Decimal), arguments.arena);
    let (dividend, divisor) = (arguments.values[0], arguments.values[1]);
    let multiple = exact(Operator::Subtract, dividend, exact(Operator::Remainder, dividend, divisor)?)?;
    Ok(decimal_value(to_decimal(exact(Operator::Divide, multiple, divisor)?)?.trunc(), arguments.arena))
}

fn to_timestamp<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    // Scaling the whole seconds as a double would lose microseconds.
    let seconds = float(arguments, 0)?;
    let whole = interval::nearest(seconds.trunc()).and_then(|whole| whole.checked_mul(1_000_000));
    let micros = whole.and_then(|whole| whole.checked_add(interval::nearest(seconds.fract() * 1e6)?));
    micros.and_then(calendar::timestamp).ok_or_else(|| {
        let seconds = excerpt(arguments.values[0]);
        Error::record(format!("{seconds} seconds is outside the years -9999 to 9999. Divide milliseconds by 1000.0."))
    })
}
