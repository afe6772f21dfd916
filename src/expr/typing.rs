//! Static types. A field has none, so it takes the type of what it meets.

use hexline_api::{Error, Result, Type, Value};
use jiff::tz::TimeZone;

use super::arithmetic::Operator;
use super::cast::Target;
use super::compare::{Comparison, Mismatch, Test};
use super::compile::Builder;
use super::eval::{Expr, Op, Unary};
use crate::scalar::message::shorten;

fn is_numeric(kind: &Type) -> bool {
    matches!(kind, Type::Int | Type::Float | Type::Decimal)
}

/// The type in which PostgreSQL would compare the two.
fn common(a: &Type, b: &Type) -> Result<Type> {
    use Type::*;
    Ok(match (a, b) {
        _ if a == b => a.clone(),
        (Float, Int | Decimal) | (Int | Decimal, Float) => Float,
        (Int, Decimal) | (Decimal, Int) => Decimal,
        (Date, Timestamp) | (Timestamp, Date) => Timestamp,
        _ => return Err(Error::config(format!("{a} and {b} do not go together. Cast one of them."))),
    })
}

impl Expr {
    /// The static type, unless it is text, which can be read as any other.
    fn firm_kind(&self) -> Option<&Type> {
        self.kind.as_ref().filter(|kind| **kind != Type::Text)
    }

    /// Whether the value is never text, though its type may depend on the record.
    fn is_computed(&self) -> bool {
        self.firm_kind().is_some() || matches!(self.op, Op::Arithmetic(_) | Op::Unary(Unary::Negate | Unary::Number))
    }

    fn is_exact_literal(&self) -> bool {
        self.is_literal && self.kind == Some(Type::Decimal)
    }

    /// A literal as it is read beside `other`. `1.5` stays exact among numerics and constants; beside anything else
    /// it is a double, which is many times faster.
    pub(super) fn meeting(self, other: &Expr) -> Result<Expr> {
        let keeps_digits = other.kind == Some(Type::Decimal) || other.constant().is_some();
        match other.firm_kind() {
            _ if self.is_exact_literal() && !keeps_digits => self.convert(&Type::Float),
            Some(Type::Int) if self.is_literal && self.kind == Some(Type::Text) => self.into_number(),
            Some(kind) if self.is_literal && self.kind == Some(Type::Text) => self.convert(kind),
            _ => Ok(self),
        }
    }

    pub(super) fn into_number(self) -> Result<Expr> {
        match self.firm_kind() {
            None => self.then(Unary::Number, None),
            Some(kind) if is_numeric(kind) || *kind == Type::Json => Ok(self),
            Some(_) => Err(self.misfit("a number")),
        }
    }

    pub(super) fn into_condition(self) -> Result<Expr> {
        match self.firm_kind() {
            None => self.then(Unary::Condition, Some(Type::Bool)),
            Some(Type::Bool) => Ok(self),
            Some(_) => Err(self.misfit("a condition")),
        }
    }

    fn misfit(&self, wanted: &str) -> Error {
        let kind = self.kind().unwrap_or(Type::Text);
        Error::config(format!("{} is of type {kind}, but {wanted} is needed.", shorten(&self.text, 40)))
    }

    pub(super) fn test_against(&self, other: &Expr, comparison: Comparison) -> Result<Test> {
        if let (Some(a), Some(b)) = (self.firm_kind(), other.firm_kind()) {
            common(a, b)?;
        }
        let mismatch = if self.is_computed() || other.is_computed() {
            Mismatch::Refuse
        } else if self.kind.is_some() || other.kind.is_some() {
            Mismatch::AsText
        } else {
            Mismatch::Unequal
        };
        Ok(Test { comparison, mismatch })
    }

    /// Gives the alternatives of a `CASE`, `coalesce` or `greatest` one type, as far as they tell it.
    pub(super) fn unify(alternatives: Vec<Expr>) -> Result<(Vec<Expr>, Option<Type>)> {
        let is_open = alternatives.iter().any(|expr| expr.firm_kind().is_none() && expr.constant().is_none());
        let has_field = alternatives.iter().any(|expr| expr.kind.is_none() && expr.constant() != Some(Value::Null));
        let is_exact = alternatives.iter().any(|expr| expr.kind == Some(Type::Decimal) && !expr.is_literal);
        let mut firm = alternatives.iter().filter_map(Expr::firm_kind);
        let first = firm.next().cloned();
        let kind = match first.map(|first| firm.try_fold(first, |a, b| common(&a, b))).transpose()? {
            Some(Type::Decimal) if is_open && !is_exact => Some(Type::Float),
            Some(kind) => Some(kind),
            None if has_field => return Ok((alternatives, None)),
            None => alternatives.iter().find_map(Expr::kind),
        };
        // A field beside an integer may yet hold 1.5.
        let settled = kind.clone().filter(|kind| !(is_open && *kind == Type::Int));
        let fit = |expr: Expr| match (&kind, &settled) {
            (Some(Type::Float), _) => expr.into_number()?.convert(&Type::Float),
            (_, Some(kind)) => expr.convert(kind),
            (Some(_), None) => expr.into_number(),
            (None, None) => Ok(expr),
        };
        Ok((alternatives.into_iter().map(fit).collect::<Result<_>>()?, settled))
    }
}

impl Builder<'_> {
    pub(super) fn negate(&self, operand: Expr) -> Result<Expr> {
        let (kind, is_literal) = (operand.firm_kind().cloned(), operand.is_literal);
        if kind.as_ref().is_some_and(|kind| !is_numeric(kind) && *kind != Type::Interval) {
            return Err(operand.misfit("a number"));
        }
        Ok(Expr { is_literal, ..self.node(Op::Unary(Unary::Negate), [operand], kind)? })
    }

    pub(super) fn arithmetic(&self, operator: Operator, mut operands: Vec<Expr>) -> Result<Expr> {
        let (left, right) = (operands.remove(0), operands.remove(0));
        let (a, b) = (left.firm_kind(), right.firm_kind());
        if let Some((a, b, result)) = time_signature(a, operator, b) {
            if result == Type::Timestamp && [&left, &right].iter().any(|side| side.kind == Some(Type::Date)) {
                // A date plus 9 hours is 9 o'clock, even on the day that the clocks change.
                let utc = Builder { zone: &TimeZone::UTC, ..*self };
                let in_utc = |side, kind: Type| utc.unary(Unary::Cast(Target::Plain(kind.clone())), side, kind);
                let clock = self.node(Op::Arithmetic(operator), [in_utc(left, a)?, in_utc(right, b)?], Some(result))?;
                return self.unary(Unary::OnLocalClock, clock, Type::Timestamp);
            }
            return self.node(Op::Arithmetic(operator), [left.convert(&a)?, right.convert(&b)?], Some(result));
        }
        if !a.into_iter().chain(b).all(is_numeric) {
            let (a, b) = (a.unwrap_or(&Type::Text), b.unwrap_or(&Type::Text));
            return Err(Error::config(format!("there is no {a} {} {b}. Cast one side.", operator.symbol())));
        }
        let is_literal = left.is_literal && right.is_literal;
        let left = left.meeting(&right)?;
        let right = right.meeting(&left)?;
        let kinds = [left.firm_kind(), right.firm_kind()];
        let kind = match kinds {
            _ if operator == Operator::Power || kinds.contains(&Some(&Type::Float)) => Some(Type::Float),
            _ if kinds.contains(&Some(&Type::Decimal)) => Some(Type::Decimal),
            [Some(_), Some(_)] => Some(Type::Int),
            // A field that holds 5 must divide as one that holds 5.0 does.
            _ if operator == Operator::Divide => Some(Type::Float),
            _ => None,
        };
        Ok(Expr { is_literal, ..self.node(Op::Arithmetic(operator), [left, right], kind)? })
    }
}

/// The types of the two operands and the result, where a time takes part.
fn time_signature(a: Option<&Type>, operator: Operator, b: Option<&Type>) -> Option<(Type, Type, Type)> {
    use Operator::{Add, Divide, Multiply, Subtract};
    use Type::{Date, Decimal, Float, Int, Interval, Timestamp};
    Some(match (a, operator, b) {
        (Some(Timestamp | Date) | None, Add | Subtract, Some(Interval)) | (Some(Timestamp), Add, None) => {
            (Timestamp, Interval, Timestamp)
        }
        (Some(Interval), Add, Some(Timestamp | Date) | None) | (None, Add, Some(Timestamp)) => {
            (Interval, Timestamp, Timestamp)
        }
        (Some(Interval), Add | Subtract, Some(Interval) | None) => (Interval, Interval, Interval),
        (Some(Date) | None, Subtract, Some(Date)) | (Some(Date), Subtract, None) => (Date, Date, Int),
        (Some(Timestamp | Date) | None, Subtract, Some(Timestamp)) | (Some(Timestamp), Subtract, Some(Date) | None) => {
            (Timestamp, Timestamp, Interval)
        }
        (Some(Date), Add | Subtract, Some(Int) | None) => (Date, Int, Date),
        (Some(Int) | None, Add, Some(Date)) => (Int, Date, Date),
        (Some(Interval), Multiply | Divide, Some(Int | Float | Decimal) | None) => (Interval, Float, Interval),
        (Some(Int | Float | Decimal) | None, Multiply, Some(Interval)) => (Float, Interval, Interval),
        _ => return None,
    })
}
