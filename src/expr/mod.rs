//! PostgreSQL's scalar SQL over a record. Text is parsed to a [`Syntax`], which is compiled once to an [`Expr`]
//! over slot numbers.

mod arithmetic;
mod calendar;
mod cast;
mod compare;
mod compile;
mod eval;
mod function;
mod interval;
mod lower;
mod parse;
mod pattern;
mod syntax;
#[cfg(test)]
mod tests;
mod typing;

use hexline_api::{Arena, Error, Path, Result, Type, Value};

pub use cast::cast;
pub use compare::compare;
pub use eval::Expr;
pub use parse::Item;
pub use syntax::{AggregateCall, Syntax};

/// The functions whose calls go to [`Scope::aggregate`].
pub const AGGREGATES: &[&str] = &[
    "count",
    "sum",
    "avg",
    "min",
    "max",
    "stddev",
    "stddev_samp",
    "stddev_pop",
    "variance",
    "var_samp",
    "var_pop",
    "bool_and",
    "bool_or",
    "every",
    "first",
    "last",
    "lag",
    "min_by",
    "max_by",
    "string_agg",
    "array_agg",
    "approx_count_distinct",
    "approx_percentile",
    "top_k",
];

/// Where a value will be in [`Context::slots`], and its type if every record gives the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub index: usize,
    pub kind: Option<Type>,
}

/// Gives a slot to each thing that an expression reads.
pub trait Scope {
    fn field(&mut self, path: &Path) -> Result<Slot>;

    /// See [`Expr::shape`].
    fn shape(&self, _index: usize) -> Option<&'static str> {
        None
    }

    fn aggregate(&mut self, call: AggregateCall) -> Result<Slot> {
        Err(Error::config(format!("{} cannot be used here: aggregates belong in the key `aggregates`.", call.name)))
    }
}

/// One record, as an expression sees it.
pub struct Context<'s, 'a> {
    pub slots: &'s [Value<'a>],
    pub arena: &'a Arena,
    /// What `now()` gives, in microseconds since 1970.
    pub now: i64,
}
