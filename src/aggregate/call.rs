//! One aggregate call, checked and compiled: its function, arguments, filter and type.

use std::ops::Range;

use hexline_api::{AggregatePlugin, Error, Result, Type, Value};
use jiff::tz::TimeZone;

use super::argument::{Argument, Role, require_condition};
use super::rank::{End, MAX_TOP_K};
use super::recent::MOST_LAG;
use crate::expr::{AggregateCall, Context, Expr, Scope, Syntax};
use crate::scalar::number::to_f64;

pub(super) enum Function {
    Count,
    Sum,
    Avg,
    Variance {
        is_sample: bool,
    },
    Stddev {
        is_sample: bool,
    },
    /// `min` and `max`, and so `bool_and` and `bool_or`.
    Extreme(End),
    /// `first` and `last`.
    ByOrder(End),
    /// `min_by` and `max_by`.
    ByKey(End),
    Lag(usize),
    StringAgg {
        separator: String,
    },
    ArrayAgg,
    ApproxCountDistinct,
    ApproxPercentile {
        fraction: f64,
    },
    TopK {
        k: usize,
    },
    Plugin(AggregatePlugin),
}

pub(super) struct Call {
    /// Canonical, so equal calls have equal text.
    pub text: String,
    pub function: Function,
    /// Set only where DISTINCT can change the result.
    pub is_distinct: bool,
    pub kind: Option<Type>,
    /// This call's part of a record's arguments: the filter's verdict if it has a filter, then each argument.
    pub slots: Range<usize>,
    /// The first column that is just this call.
    pub column: Option<usize>,
    filter: Option<Expr>,
    arguments: Vec<Argument>,
}

impl Call {
    pub fn compile(syntax: &AggregateCall, first_slot: usize, record: &mut dyn Scope, zone: &TimeZone) -> Result<Self> {
        let (function, roles) = resolve(syntax, record, zone)?;
        let is_distinct = syntax.distinct && distinct_matters(&function)?;
        let roles = if is_distinct && matches!(function, Function::Count) { &[Role::Identity] } else { roles };
        let arguments = match &function {
            Function::Plugin(plugin) => (syntax.arguments.iter().zip(plugin.arguments))
                .map(|(argument, kind)| Argument::of_type(argument.compile(record, zone)?, kind, zone))
                .collect::<Result<Vec<_>>>()?,
            _ => (syntax.arguments.iter().zip(roles))
                .map(|(argument, &role)| Argument::new(argument.compile(record, zone)?, role, zone))
                .collect::<Result<Vec<_>>>()?,
        };
        let filter = syntax.filter.as_ref().map(|filter| filter.compile(record, zone)).transpose()?;
        filter.as_ref().map(require_condition).transpose()?;
        Ok(Self {
            text: syntax.to_string(),
            kind: result_kind(&function, arguments.first().and_then(Argument::kind)),
            function,
            is_distinct,
            slots: first_slot..first_slot + usize::from(filter.is_some()) + arguments.len(),
            column: None,
            filter,
            arguments,
        })
    }

    /// See [`Expr::shape`].
    pub fn shape(&self) -> Option<&'static str> {
        let shape =
            if let Function::Plugin(_) = self.function { "Geometry" } else { self.arguments.first()?.shape()? };
        (self.kind == Some(Type::Geometry)).then_some(shape)
    }

    /// Fills this call's slots. As in PostgreSQL, a record that the filter drops has no argument evaluated.
    pub fn evaluate<'a>(&'a self, cx: &Context<'_, 'a>, mut slots: &mut [Value<'a>]) -> Result<()> {
        if let Some(filter) = &self.filter {
            let passes = filter.is_true(cx).map_err(|error| error.at(&self.text))?;
            slots[0] = Value::Bool(passes);
            if !passes {
                return Ok(());
            }
            slots = &mut slots[1..];
        }
        for (argument, slot) in self.arguments.iter().zip(slots) {
            *slot = argument.evaluate(cx).map_err(|error| error.at(&self.text))?;
        }
        Ok(())
    }

    /// This call's arguments among a record's, or `None` where its filter or a NULL leaves the record out.
    #[inline]
    pub fn accepted<'s, 'a>(&self, all: &'s [Value<'a>]) -> Option<&'s [Value<'a>]> {
        let arguments = match (&self.filter, &all[self.slots.clone()]) {
            (None, arguments) | (Some(_), [Value::Bool(true), arguments @ ..]) => arguments,
            _ => return None,
        };
        let has_null = arguments.iter().any(|argument| argument.is_null());
        (!has_null || matches!(self.function, Function::ArrayAgg | Function::Lag(_))).then_some(arguments)
    }
}

/// The function, and the role of each argument that varies by record.
fn resolve(syntax: &AggregateCall, record: &mut dyn Scope, zone: &TimeZone) -> Result<(Function, &'static [Role])> {
    let mut constant = |argument: &Syntax, what: &str| {
        let expr = argument.compile(record, zone)?;
        match expr.constant() {
            Some(value) if !value.is_null() => Ok((value.to_string(), to_f64(value).ok().flatten())),
            _ => Err(Error::config(format_args!("{what} must be a constant other than NULL, and {argument} is not"))),
        }
    };
    let name = syntax.name.as_str();
    if let Some(plugin) = syntax.plugin {
        if syntax.arguments.len() == plugin.arguments.len() {
            return Ok((Function::Plugin(plugin), &[]));
        }
        let parameters = Vec::from_iter(plugin.arguments.iter().map(Type::to_string)).join(", ");
        return Err(Error::config(format_args!("the arguments do not fit. Write {name}({parameters})")));
    }
    Ok(match (name, syntax.arguments.as_slice()) {
        ("count", []) if !syntax.distinct => (Function::Count, &[]),
        ("count", [_]) => (Function::Count, &[Role::Presence]),
        ("sum", [_]) => (Function::Sum, &[Role::Addend]),
        ("avg", [_]) => (Function::Avg, &[Role::Addend]),
        ("variance" | "var_samp", [_]) => (Function::Variance { is_sample: true }, &[Role::Measure]),
        ("var_pop", [_]) => (Function::Variance { is_sample: false }, &[Role::Measure]),
        ("stddev" | "stddev_samp", [_]) => (Function::Stddev { is_sample: true }, &[Role::Measure]),
        ("stddev_pop", [_]) => (Function::Stddev { is_sample: false }, &[Role::Measure]),
        ("min", [_]) => (Function::Extreme(End::Least), &[Role::Ranked]),
        ("max", [_]) => (Function::Extreme(End::Greatest), &[Role::Ranked]),
        ("bool_and" | "every", [_]) => (Function::Extreme(End::Least), &[Role::Flag]),
        ("bool_or", [_]) => (Function::Extreme(End::Greatest), &[Role::Flag]),
        ("first", [_]) => (Function::ByOrder(End::Least), &[Role::Kept]),
        ("last", [_]) => (Function::ByOrder(End::Greatest), &[Role::Kept]),
        ("lag", [_]) => (Function::Lag(1), &[Role::Kept]),
        ("lag", [_, lag]) => match constant(lag, "the offset")?.0.parse() {
            Ok(lag @ 0..=MOST_LAG) => (Function::Lag(lag), &[Role::Kept]),
            _ => return Err(Error::config(format_args!("the offset must be a whole number from 0 to {MOST_LAG}"))),
        },
        ("min_by", [_, _]) => (Function::ByKey(End::Least), &[Role::Kept, Role::SortKey]),
        ("max_by", [_, _]) => (Function::ByKey(End::Greatest), &[Role::Kept, Role::SortKey]),
        ("array_agg", [_]) => (Function::ArrayAgg, &[Role::Element]),
        ("approx_count_distinct", [_]) => (Function::ApproxCountDistinct, &[Role::Identity]),
        ("string_agg", [_, separator]) => match constant(separator, "the separator")?.0 {
            separator if separator.contains('\0') => return Err(Error::config("the separator cannot hold a NUL")),
            separator => (Function::StringAgg { separator }, &[Role::Text]),
        },
        ("approx_percentile", [_, fraction]) => match constant(fraction, "the fraction")?.1 {
            Some(fraction @ 0.0..=1.0) => (Function::ApproxPercentile { fraction }, &[Role::Measure]),
            _ => return Err(Error::config("the fraction must be from 0 to 1, such as 0.95 for the 95th percentile")),
        },
        ("top_k", [_, k]) => match constant(k, "k")?.0.parse() {
            Ok(k @ 1..=MAX_TOP_K) => (Function::TopK { k }, &[Role::RankedElement]),
            _ => return Err(Error::config(format_args!("k must be a whole number from 1 to {MAX_TOP_K}"))),
        },
        _ => {
            let parameters = match name {
                "count" => "*) or count(value",
                "min_by" | "max_by" => "value, key",
                "string_agg" => "value, separator",
                "approx_percentile" => "value, fraction",
                "top_k" => "value, k",
                "lag" => "value) or lag(value, offset",
                _ => "value",
            };
            return Err(Error::config(format_args!("the arguments do not fit. Write {name}({parameters})")));
        }
    })
}

fn distinct_matters(function: &Function) -> Result<bool> {
    match function {
        Function::Extreme(_) | Function::ApproxCountDistinct => Ok(false),
        Function::ByOrder(_)
        | Function::ByKey(_)
        | Function::Lag(_)
        | Function::ApproxPercentile { .. }
        | Function::Plugin(_) => Err(Error::config("this aggregate does not take DISTINCT. Remove it")),
        _ => Ok(true),
    }
}

fn result_kind(function: &Function, argument: Option<Type>) -> Option<Type> {
    match function {
        Function::Count | Function::ApproxCountDistinct => Some(Type::Int),
        // A sum of integers can outgrow them, and dividing it must not truncate.
        Function::Sum => argument.filter(|kind| matches!(kind, Type::Float | Type::Decimal | Type::Interval)),
        Function::Avg if argument == Some(Type::Interval) => argument,
        Function::Avg | Function::Variance { .. } | Function::Stddev { .. } | Function::ApproxPercentile { .. } => {
            Some(Type::Float)
        }
        Function::Extreme(_) | Function::ByOrder(_) | Function::ByKey(_) | Function::Lag(_) => argument,
        Function::StringAgg { .. } => Some(Type::Text),
        Function::Plugin(plugin) => Some((plugin.result)()),
        Function::ArrayAgg | Function::TopK { .. } => argument.map(|item| Type::List(Box::new(item))),
    }
}
