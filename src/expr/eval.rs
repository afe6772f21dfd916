//! A compiled expression, and its evaluation for one record.

use std::cmp::Ordering;

use bumpalo::collections::String as ArenaString;
use hexline_api::{Error, Result, Row, Type, Value};
use jiff::tz::TimeZone;

use super::Context;
use super::arithmetic::{Operator, negate};
use super::calendar::{self, Unit};
use super::cast::{Target, to_bool, to_text, to_timestamp};
use super::compare::{Test, compare};
use super::function::{Arguments, Body, MAX_ARGUMENTS};
use super::pattern::Search;
use crate::scalar::message::shorten;
use crate::scalar::number::{decimal_value, to_number};

#[derive(Clone, Debug)]
pub struct Expr {
    pub(super) op: Op,
    pub(super) operands: Vec<Expr>,
    pub(super) kind: Option<Type>,
    pub(super) shape: Option<&'static str>,
    /// Whether this is written as a bare number or string, whose type gives way to what it meets.
    pub(super) is_literal: bool,
    pub(super) text: Box<str>,
    pub(super) zone: TimeZone,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Slot(usize),
    Constant(Constant),
    Now,
    Unary(Unary),
    Arithmetic(Operator),
    Call(Body),
    /// AND is decided by a false operand, and OR by a true one.
    Junction {
        decider: bool,
    },
    /// The first operand is tested against each of the others, and the outcomes are joined as by `Junction`.
    Tests {
        tests: Vec<Test>,
        decider: bool,
    },
    /// One test for each branch; the operands are as in `Form::Case`.
    Case(Vec<Test>),
    NullIf(Test),
    Coalesce,
    /// `greatest` or `least`.
    Extreme(Ordering),
    /// Joins the operands that are not NULL, with the first between the others.
    Join,
}

/// An operation on one value that gives NULL for NULL.
#[derive(Clone, Debug)]
pub(super) enum Unary {
    Cast(Target),
    Number,
    Condition,
    Not,
    Negate,
    Extract(Unit),
    Truncate(Unit),
    OnLocalClock,
    Search(Search),
}

#[derive(Clone, Debug)]
pub(super) enum Constant {
    Scalar(Value<'static>),
    Text(Box<str>),
    Packed(Row),
}

impl Constant {
    pub(super) fn new(value: Value<'_>) -> Self {
        match value {
            Value::Null => Constant::Scalar(Value::Null),
            Value::Bool(flag) => Constant::Scalar(Value::Bool(flag)),
            Value::Int(number) => Constant::Scalar(Value::Int(number)),
            Value::Float(number) => Constant::Scalar(Value::Float(number)),
            Value::Text(text) => Constant::Text(text.into()),
            other => Constant::Packed(Row::from_iter([other])),
        }
    }

    #[inline]
    fn value(&self) -> Value<'_> {
        match self {
            Constant::Scalar(value) => *value,
            Constant::Text(text) => Value::Text(text),
            Constant::Packed(row) => row.values().get(0),
        }
    }
}

impl Expr {
    #[inline]
    pub fn eval<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        match &self.op {
            Op::Slot(index) => Ok(cx.slots[*index]),
            Op::Constant(constant) => Ok(constant.value()),
            _ => self.compute(cx),
        }
    }

    /// Whether a `WHERE` would keep the record.
    #[inline]
    pub fn is_true<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<bool> {
        Ok(self.truth(cx)? == Some(true))
    }

    /// The type of every value but NULL, where the expression settles it.
    pub fn kind(&self) -> Option<Type> {
        self.kind.clone()
    }

    /// For a geometry that is sure to be in EPSG:4326: its PostGIS type, such as `Point` or `Geometry`.
    pub fn shape(&self) -> Option<&'static str> {
        self.shape
    }

    /// The value, if it is the same for every record.
    pub fn constant(&self) -> Option<Value<'_>> {
        if let Op::Constant(constant) = &self.op { Some(constant.value()) } else { None }
    }

    /// The canonical text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An operand's error passes through as it is, so a message names the innermost expression at fault.
    fn compute<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        let operands = &self.operands[..];
        match &self.op {
            Op::Slot(_) | Op::Constant(_) => self.eval(cx),
            Op::Now => Ok(Value::Timestamp(cx.now)),
            Op::Unary(unary) => match operands[0].eval(cx)? {
                Value::Null => Ok(Value::Null),
                value => unary.apply(value, &self.zone, cx).map_err(|error| self.blame(error)),
            },
            Op::Arithmetic(operator) => {
                let (a, b) = (operands[0].eval(cx)?, operands[1].eval(cx)?);
                operator.apply(a, b, self.kind.as_ref(), cx.arena).map_err(|error| self.blame(error))
            }
            Op::Call(body) => self.call(*body, cx),
            Op::Junction { decider } => decide(*decider, operands.iter().map(|operand| operand.truth(cx))),
            Op::Tests { tests, decider } => {
                let subject = operands[0].eval(cx)?;
                let pairs = tests.iter().zip(&operands[1..]);
                decide(*decider, pairs.map(|(test, other)| self.test(*test, subject, other, cx)))
            }
            Op::Case(tests) => self.case(tests, cx),
            Op::NullIf(test) => {
                let value = operands[0].eval(cx)?;
                Ok(if self.test(*test, value, &operands[1], cx)? == Some(true) { Value::Null } else { value })
            }
            Op::Coalesce => self.present(cx).next().unwrap_or(Ok(Value::Null)),
            Op::Extreme(wanted) => self.present(cx).try_fold(Value::Null, |best, value| {
                value.map(|value| if best.is_null() || compare(value, best) == *wanted { value } else { best })
            }),
            Op::Join => self.join(cx),
        }
    }

    #[inline]
    fn truth<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<Option<bool>> {
        to_bool(self.eval(cx)?).map_err(|error| self.blame(error))
    }

    #[inline]
    fn test<'a>(&self, test: Test, subject: Value<'a>, other: &'a Expr, cx: &Context<'_, 'a>) -> Result<Option<bool>> {
        test.holds(subject, other.eval(cx)?, &self.zone, cx.arena).map_err(|error| self.blame(error))
    }

    /// The operands' values that are not NULL, each computed only when it is asked for.
    fn present<'a>(&'a self, cx: &Context<'_, 'a>) -> impl Iterator<Item = Result<Value<'a>>> {
        self.operands.iter().map(|operand| operand.eval(cx)).filter(|value| !matches!(value, Ok(Value::Null)))
    }

    fn call<'a>(&'a self, body: Body, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        let mut values = [Value::Null; MAX_ARGUMENTS];
        for (value, operand) in values.iter_mut().zip(&self.operands) {
            *value = operand.eval(cx)?;
            if value.is_null() {
                return Ok(Value::Null);
            }
        }
        let arguments = Arguments { values: &values[..self.operands.len()], zone: &self.zone, arena: cx.arena };
        body(&arguments).map_err(|error| self.blame(error))
    }

    fn case<'a>(&'a self, tests: &[Test], cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        let subject = self.operands[0].eval(cx)?;
        for (test, branch) in tests.iter().zip(self.operands[1..].chunks_exact(2)) {
            if self.test(*test, subject, &branch[0], cx)? == Some(true) {
                return branch[1].eval(cx);
            }
        }
        self.operands[self.operands.len() - 1].eval(cx)
    }

    fn join<'a>(&'a self, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        let text = |value| to_text(value, &self.zone, cx.arena).map_err(|error| self.blame(error));
        let separator = match self.operands[0].eval(cx)? {
            Value::Null => return Ok(Value::Null),
            value => text(value)?,
        };
        let mut joined = ArenaString::with_capacity_in(48, cx.arena);
        let mut gap = "";
        for operand in &self.operands[1..] {
            let piece = match operand.eval(cx)? {
                Value::Null => continue,
                // PostgreSQL's concat() writes these as its tables show them, not as a cast does.
                Value::Bool(true) => "t",
                Value::Bool(false) => "f",
                value => text(value)?,
            };
            joined.push_str(gap);
            joined.push_str(piece);
            gap = separator;
        }
        Ok(Value::Text(joined.into_bump_str()))
    }

    #[cold]
    fn blame(&self, error: Error) -> Error {
        error.at(shorten(&self.text, 80))
    }
}

impl Unary {
    fn apply<'a>(&self, value: Value<'a>, zone: &TimeZone, cx: &Context<'_, 'a>) -> Result<Value<'a>> {
        match self {
            Unary::Cast(target) => target.apply(value, zone, cx.arena),
            Unary::Number => to_number(value),
            Unary::Condition => Ok(to_bool(value)?.map_or(Value::Null, Value::Bool)),
            Unary::Not => Ok(to_bool(value)?.map_or(Value::Null, |flag| Value::Bool(!flag))),
            Unary::Negate => negate(value, cx.arena),
            Unary::Extract(unit) => {
                let part = match value {
                    Value::Interval(micros) => calendar::extract_from_interval(*unit, micros)?,
                    Value::Date(_) => {
                        calendar::extract(*unit, to_timestamp(value, &TimeZone::UTC)?, &TimeZone::UTC)?.normalize()
                    }
                    _ => calendar::extract(*unit, to_timestamp(value, zone)?, zone)?,
                };
                Ok(decimal_value(part, cx.arena))
            }
            Unary::Truncate(unit) => calendar::truncate(*unit, to_timestamp(value, zone)?, zone).map(Value::Timestamp),
            Unary::OnLocalClock => calendar::on_local_clock(to_timestamp(value, zone)?, zone).map(Value::Timestamp),
            Unary::Search(search) => search.apply(to_text(value, zone, cx.arena)?, cx.arena),
        }
    }
}

/// Three-valued AND or OR. It stops at the first outcome that decides it, so one operand can guard the next.
#[inline]
fn decide(decider: bool, outcomes: impl Iterator<Item = Result<Option<bool>>>) -> Result<Value<'static>> {
    let mut result = Value::Bool(!decider);
    for outcome in outcomes {
        match outcome? {
            Some(flag) if flag == decider => return Ok(Value::Bool(decider)),
            Some(_) => {}
            None => result = Value::Null,
        }
    }
    Ok(result)
}
