//! From [`Syntax`] to [`Expr`]: names become slots, and what is the same for every record is computed once.

use hexline_api::{Arena, Error, ErrorKind, Result, Type, Value};
use jiff::tz::TimeZone;

use super::cast::Target;
use super::compare::Comparison;
use super::eval::{Constant, Expr, Op, Unary};
use super::pattern::{Search, regex};
use super::syntax::{Form, Syntax};
use super::{Context, Scope, Slot, function};
use crate::scalar::message::shorten;
use crate::scalar::number::{decimal_value, read_number, to_decimal};

impl Syntax {
    /// `zone` plays the part of PostgreSQL's session time zone.
    pub fn compile(&self, scope: &mut dyn Scope, zone: &TimeZone) -> Result<Expr> {
        let mut operands = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            operands.push(part.compile(scope, zone)?);
        }
        let builder = Builder { text: &self.to_string(), zone };
        match &self.form {
            Form::Field(path) => Ok(builder.slot(scope.field(path)?, scope)),
            Form::Aggregate(call) => Ok(builder.slot(scope.aggregate((**call).clone())?, scope)),
            form => builder.form(form, operands).map_err(|error| match error.kind() {
                // A constant failed, and has named itself.
                ErrorKind::Record => Error::config(error),
                _ => error.at(shorten(builder.text, 80)),
            }),
        }
    }
}

/// Makes the nodes for one piece of syntax.
pub(super) struct Builder<'b> {
    pub text: &'b str,
    pub zone: &'b TimeZone,
}

impl Builder<'_> {
    /// A node, or its value if all its operands are constants.
    pub(super) fn node(&self, op: Op, operands: impl Into<Vec<Expr>>, kind: Option<Type>) -> Result<Expr> {
        let expr = Expr { operands: operands.into(), ..self.leaf(op, kind) };
        if matches!(expr.op, Op::Now) || expr.operands.iter().any(|operand| operand.constant().is_none()) {
            return Ok(expr);
        }
        let arena = Arena::new();
        let value = expr.eval(&Context { slots: &[], arena: &arena, now: 0 })?;
        Ok(Expr { kind: expr.kind().or(value.type_of()), ..self.constant(value) })
    }

    pub(super) fn unary(&self, unary: Unary, operand: Expr, kind: Type) -> Result<Expr> {
        self.node(Op::Unary(unary), [operand], Some(kind))
    }

    pub(super) fn constant(&self, value: Value<'_>) -> Expr {
        self.leaf(Op::Constant(Constant::new(value)), value.type_of())
    }

    fn leaf(&self, op: Op, kind: Option<Type>) -> Expr {
        Expr {
            op,
            operands: Vec::new(),
            kind,
            shape: None,
            is_literal: false,
            text: self.text.into(),
            zone: self.zone.clone(),
        }
    }

    fn slot(&self, slot: Slot, scope: &dyn Scope) -> Expr {
        Expr { shape: scope.shape(slot.index), ..self.leaf(Op::Slot(slot.index), slot.kind) }
    }

    fn literal(&self, value: Value<'_>) -> Expr {
        Expr { is_literal: true, ..self.constant(value) }
    }

    fn number(&self, digits: &str) -> Result<Expr> {
        let number = read_number(digits).ok_or_else(|| Error::config("this is not a number that a double holds."))?;
        let arena = Arena::new();
        Ok(self.literal(match (number, to_decimal(Value::Text(digits))) {
            (Value::Float(float), Ok(exact)) if exact.is_zero() == (float == 0.0) => decimal_value(exact, &arena),
            _ => number,
        }))
    }

    fn form(&self, form: &Form, mut operands: Vec<Expr>) -> Result<Expr> {
        match form {
            Form::Star | Form::Field(_) | Form::Aggregate(_) => {
                Err(Error::config("all fields cannot be taken here. Name the ones that you need."))
            }
            Form::Null => Ok(self.constant(Value::Null)),
            Form::Bool(flag) => Ok(self.constant(Value::Bool(*flag))),
            Form::Number(digits) => self.number(digits),
            Form::Text(text) => Ok(self.literal(Value::Text(text))),
            Form::Call(name) => function::find(name)?.compile(self, operands),
            Form::Cast(target) => self.node(Op::Unary(Unary::Cast(target.clone())), operands, Some(target.kind())),
            Form::Negate => self.negate(operands.remove(0)),
            Form::Arithmetic(operator) => self.arithmetic(*operator, operands),
            Form::Concat => self.node(Op::Call(function::concatenate), operands, Some(Type::Text)),
            Form::Matches { ignores_case } => {
                let search = Search::Matches(regex(constant_text(&operands[1], "pattern")?, *ignores_case)?);
                self.unary(Unary::Search(search), operands.remove(0), Type::Bool)
            }
            Form::Like { ignores_case } => {
                let lower = |operand| function::find("lower")?.compile(self, vec![operand]);
                if *ignores_case {
                    operands = operands.into_iter().map(lower).collect::<Result<_>>()?;
                }
                self.node(Op::Call(function::like), operands, Some(Type::Bool))
            }
            Form::Compare(comparison) => self.tests(operands, &[*comparison], false),
            Form::Between => self.tests(operands, &[Comparison::AtLeast, Comparison::AtMost], false),
            Form::In => self.tests(operands, &[Comparison::Equal], true),
            Form::Is { value, is_negated } => {
                let subject = operands.remove(0);
                let subject = if value.is_some() { subject.into_condition()? } else { subject };
                let comparison = if *is_negated { Comparison::Distinct } else { Comparison::NotDistinct };
                self.tests(vec![subject, self.constant(value.map_or(Value::Null, Value::Bool))], &[comparison], false)
            }
            Form::Not => self.unary(Unary::Not, operands.remove(0).into_condition()?, Type::Bool),
            Form::And | Form::Or => {
                let conditions = operands.into_iter().map(Expr::into_condition).collect::<Result<Vec<_>>>()?;
                self.node(Op::Junction { decider: *form == Form::Or }, conditions, Some(Type::Bool))
            }
            Form::Case => self.case(operands),
        }
    }

    /// Tests the first operand against each of the others, with the comparisons taken in rotation.
    fn tests(&self, mut operands: Vec<Expr>, comparisons: &[Comparison], decider: bool) -> Result<Expr> {
        let others = operands.split_off(1);
        let is_pair = others.len() == 1;
        let mut tests = Vec::new();
        for (other, comparison) in others.into_iter().zip(comparisons.iter().cycle()) {
            if is_pair {
                operands[0] = operands[0].clone().meeting(&other)?;
            }
            let other = other.meeting(&operands[0])?;
            tests.push(operands[0].test_against(&other, *comparison)?);
            operands.push(other);
        }
        self.node(Op::Tests { tests, decider }, operands, Some(Type::Bool))
    }

    fn case(&self, operands: Vec<Expr>) -> Result<Expr> {
        let (mut tests, mut whens, mut results) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = operands.into_iter();
        let mut operands = Vec::from_iter(rest.next());
        while let Some(first) = rest.next() {
            let Some(then) = rest.next() else {
                results.push(first);
                break;
            };
            let is_searched = operands[0].constant() == Some(Value::Bool(true));
            let when = if is_searched { first.into_condition()? } else { first.meeting(&operands[0])? };
            tests.push(operands[0].test_against(&when, Comparison::Equal)?);
            whens.push(when);
            results.push(then);
        }
        let (results, kind) = Expr::unify(results)?;
        let mut whens = whens.into_iter();
        operands.extend(results.into_iter().flat_map(|result| whens.next().into_iter().chain([result])));
        self.node(Op::Case(tests), operands, kind)
    }
}

impl Expr {
    /// This expression, followed by a step that its text does not show.
    pub(super) fn then(self, unary: Unary, kind: Option<Type>) -> Result<Expr> {
        let (text, zone) = (self.text.clone(), self.zone.clone());
        Builder { text: &text, zone: &zone }.node(Op::Unary(unary), [self], kind)
    }

    /// This expression, cast to `kind`.
    pub fn convert(self, kind: &Type) -> Result<Expr> {
        if self.kind.as_ref() == Some(kind) {
            return Ok(self);
        }
        self.then(Unary::Cast(Target::Plain(kind.clone())), Some(kind.clone()))
    }
}

pub(super) fn constant_text<'e>(operand: &'e Expr, role: &str) -> Result<&'e str> {
    match operand.constant() {
        Some(Value::Text(text)) => Ok(text),
        _ => Err(Error::config(format!("the {role} must be a constant in single quotes."))),
    }
}
