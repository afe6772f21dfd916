//! The functions: their names, how many arguments they take, and how each is compiled.

mod geometry;
mod math;
mod special;
mod text;

use std::ops::RangeInclusive;

use hexline_api::{Arena, Error, Result, Type, Value};
use jiff::tz::TimeZone;

use super::AGGREGATES;
use super::cast::{to_int, to_text};
use super::compile::Builder;
use super::eval::{Expr, Op};
use crate::scalar::message::shorten;

pub(super) use geometry::to_geometry;
pub(super) use text::{check_length, concatenate, like};

/// Of a function that has a [`Body`].
pub(super) const MAX_ARGUMENTS: usize = 3;

/// Computes a result from arguments that are not NULL.
pub(super) type Body = for<'a> fn(&Arguments<'_, 'a>) -> Result<Value<'a>>;

pub(super) struct Arguments<'s, 'a> {
    pub values: &'s [Value<'a>],
    pub zone: &'s TimeZone,
    pub arena: &'a Arena,
}

impl<'a> Arguments<'_, 'a> {
    fn text(&self, index: usize) -> Result<&'a str> {
        to_text(self.values[index], self.zone, self.arena)
    }

    fn text_or(&self, index: usize, absent: &'a str) -> Result<&'a str> {
        if index < self.values.len() { self.text(index) } else { Ok(absent) }
    }

    fn int(&self, index: usize) -> Result<i64> {
        to_int(self.values[index])
    }
}

pub(super) struct Function {
    pub name: &'static str,
    arity: RangeInclusive<usize>,
    rule: Rule,
}

enum Rule {
    /// Takes values of any type, and gives this one.
    Gives(Type, Body),
    /// Takes numbers, and gives this type.
    OfNumbers(Type, Body),
    /// Has its own rule for types, NULLs or constant arguments.
    Special(fn(&Builder<'_>, Vec<Expr>) -> Result<Expr>),
}

const fn function(name: &'static str, arity: RangeInclusive<usize>, rule: Rule) -> Function {
    Function { name, arity, rule }
}

pub(super) fn find(name: &str) -> Result<&'static Function> {
    let all = || [math::FUNCTIONS, text::FUNCTIONS, special::FUNCTIONS, geometry::FUNCTIONS].into_iter().flatten();
    all().find(|function| function.name == name).ok_or_else(|| {
        let name = shorten(name, 40);
        let known = all().map(|function| function.name).chain(AGGREGATES.iter().copied());
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, &name)).unwrap_or_default();
        Error::config(format!(
            "there is no function {name}(). The nearest is {nearest}(); docs/expressions.md lists all."
        ))
    })
}

impl Function {
    pub(super) fn compile(&self, builder: &Builder<'_>, arguments: Vec<Expr>) -> Result<Expr> {
        if !self.arity.contains(&arguments.len()) {
            let wanted = match (*self.arity.start(), *self.arity.end()) {
                (least, usize::MAX) => format!("{least} or more arguments"),
                (1, 1) => "1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, most) => format!("{least} or {most} arguments"),
            };
            return Err(Error::config(format!("{}() takes {wanted}, not {}.", self.name, arguments.len())));
        }
        match &self.rule {
            Rule::Gives(kind, body) => builder.node(Op::Call(*body), arguments, Some(kind.clone())),
            Rule::OfNumbers(kind, body) => {
                let numbers = arguments.into_iter().map(Expr::into_number).collect::<Result<Vec<_>>>()?;
                builder.node(Op::Call(*body), numbers, Some(kind.clone()))
            }
            Rule::Special(compile) => compile(builder, arguments),
        }
    }
}
