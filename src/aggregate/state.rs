//! What one call remembers about one row: how it takes a record, merges, and becomes a result.

use hexline_api::{AnyAggregate, Arena, Error, Result, Row, Type, Value};

use super::Order;
use super::call::{Call, Function};
use super::cardinality::Cardinality;
use super::distinct::{Distinct, stable_hash};
use super::moments::Moments;
use super::percentile::Percentiles;
use super::pick::Pick;
use super::rank::{Extreme, Top, strict_rank};
use super::recent::Recent;
use super::sequence::Sequence;
use super::sum::Sum;
use crate::scalar::number::settle;

/// Limits on a state that keeps values. It is written whole each time its row changes.
const MAX_VALUES: usize = 1_000_000;
const MAX_MEBIBYTES: usize = 64;

#[derive(Clone, Debug)]
pub struct State(pub(super) Form);

const _: () = assert!(size_of::<State>() <= 32);

#[derive(Clone, Debug)]
pub(super) enum Form {
    Count(i64),
    Sum(Sum),
    Moments(Moments),
    Extreme(Extreme),
    Pick(Option<Box<Pick>>),
    Recent(Box<Recent>),
    Top(Box<Top>),
    Sequence(Box<Sequence>),
    Distinct(Box<Distinct>),
    Cardinality(Cardinality),
    Percentiles(Box<Percentiles>),
    Plugin(Box<dyn AnyAggregate>),
}

impl State {
    #[inline]
    pub(super) fn new(call: &Call) -> Self {
        Self(match call.function {
            Function::TopK { .. } => Form::Top(Box::default()),
            _ if call.is_distinct => Form::Distinct(Box::default()),
            Function::Count => Form::Count(0),
            Function::Sum | Function::Avg => Form::Sum(Sum::EMPTY),
            Function::Variance { .. } | Function::Stddev { .. } => Form::Moments(Moments::default()),
            Function::Extreme(_) => Form::Extreme(Extreme::EMPTY),
            Function::ByOrder(_) | Function::ByKey(_) => Form::Pick(None),
            Function::Lag(_) => Form::Recent(Box::default()),
            Function::StringAgg { .. } | Function::ArrayAgg => Form::Sequence(Box::default()),
            Function::ApproxCountDistinct => Form::Cardinality(Cardinality::EMPTY),
            Function::ApproxPercentile { .. } => Form::Percentiles(Box::default()),
            Function::Plugin(plugin) => Form::Plugin((plugin.fresh)()),
        })
    }

    /// The cheapest thing to read of it.
    #[inline]
    pub fn tag(&self) -> impl Copy {
        std::mem::discriminant(&self.0)
    }

    /// Roughly the bytes that it holds on the heap.
    #[inline]
    pub fn heap_size(&self) -> usize {
        match &self.0 {
            Form::Count(_) | Form::Sum(_) | Form::Moments(_) | Form::Pick(None) => 0,
            Form::Extreme(extreme) => extreme.heap_size(),
            Form::Pick(Some(pick)) => pick.heap_size(),
            Form::Recent(recent) => recent.heap_size(),
            Form::Top(top) => size_of::<Top>() + top.heap_size(),
            Form::Sequence(sequence) => size_of::<Sequence>() + sequence.heap_size(),
            Form::Distinct(set) => size_of::<Distinct>() + set.heap_size(),
            Form::Cardinality(sketch) => sketch.heap_size(),
            Form::Percentiles(sketch) => size_of::<Percentiles>() + sketch.heap_size(),
            Form::Plugin(state) => state.heap_size(),
        }
    }

    /// Returns the heap bytes that it added.
    #[inline]
    pub(super) fn update(&mut self, call: &Call, arguments: &[Value<'_>], order: Order) -> Result<usize> {
        if let Form::Count(count) = &mut self.0 {
            *count += 1;
            return Ok(0);
        }
        let before = self.heap_size();
        self.take(call, arguments, order)?;
        Ok(self.heap_size().saturating_sub(before))
    }

    fn take(&mut self, call: &Call, arguments: &[Value<'_>], order: Order) -> Result<()> {
        match (&mut self.0, &call.function, arguments) {
            (Form::Sum(sum), _, &[value]) => sum.merge(&Sum::of(value).ok_or_else(misfit)?)?,
            (Form::Moments(moments), _, &[Value::Float(number)]) => moments.merge(&Moments::of(number))?,
            (Form::Extreme(extreme), &Function::Extreme(end), &[value]) => extreme.offer(value, end),
            (Form::Pick(held), &Function::ByOrder(end), &[value]) => Pick::offer(held, end, value, Value::Null, order),
            (Form::Pick(held), &Function::ByKey(end), &[value, key]) => Pick::offer(held, end, value, key, order),
            (Form::Recent(recent), &Function::Lag(lag), &[value]) => recent.offer(value, order, lag),
            (Form::Top(top), &Function::TopK { k }, &[value]) => top.offer(value, k, call.is_distinct)?,
            (Form::Sequence(sequence), _, &[value]) => sequence.push(value, order)?,
            (Form::Distinct(set), _, &[value]) => set.insert(value)?,
            (Form::Cardinality(sketch), _, &[value]) => sketch.insert(stable_hash(value)),
            (Form::Percentiles(sketch), _, &[Value::Float(number)]) => sketch.insert(number),
            (Form::Plugin(state), _, _) => state.update(arguments, order)?,
            _ => return Err(misfit()),
        }
        Ok(())
    }

    pub(super) fn merge(&mut self, call: &Call, other: &Self) -> Result<()> {
        match (&mut self.0, &other.0, &call.function) {
            (Form::Count(ours), Form::Count(theirs), _) => {
                *ours = ours.checked_add(*theirs).ok_or_else(|| Error::fatal("the count is beyond a bigint"))?;
            }
            (Form::Sum(ours), Form::Sum(theirs), _) => ours.merge(theirs)?,
            (Form::Moments(ours), Form::Moments(theirs), _) => ours.merge(theirs)?,
            (Form::Extreme(ours), Form::Extreme(theirs), &Function::Extreme(end)) => ours.offer(theirs.get(), end),
            (Form::Pick(_), Form::Pick(None), _) => {}
            (Form::Pick(ours), Form::Pick(Some(theirs)), &(Function::ByOrder(end) | Function::ByKey(end))) => {
                Pick::merge(ours, end, theirs);
            }
            (Form::Recent(ours), Form::Recent(theirs), &Function::Lag(lag)) => ours.merge(theirs, lag),
            (Form::Top(ours), Form::Top(theirs), &Function::TopK { k }) => {
                theirs.values().try_for_each(|value| ours.offer(value, k, call.is_distinct))?;
            }
            (Form::Sequence(ours), Form::Sequence(theirs), _) => ours.merge(theirs)?,
            (Form::Distinct(ours), Form::Distinct(theirs), _) => {
                theirs.values().try_for_each(|value| ours.insert(value))?;
            }
            (Form::Cardinality(ours), Form::Cardinality(theirs), _) => ours.merge(theirs),
            (Form::Percentiles(ours), Form::Percentiles(theirs), _) => ours.merge(theirs),
            (Form::Plugin(ours), Form::Plugin(theirs), _) => ours.merge(&**theirs)?,
            _ => return Err(misfit()),
        }
        Ok(())
    }

    pub(super) fn finish<'a>(&'a self, call: &Call, arena: &'a Arena) -> Result<Value<'a>> {
        Ok(match (&self.0, &call.function) {
            (Form::Count(count), _) => Value::Int(*count),
            (Form::Sum(sum), _) => finish_sum(*sum, call, arena)?,
            (Form::Moments(moments), _) => finish_moments(moments, call),
            (Form::Extreme(extreme), _) => settle(extreme.get()),
            (Form::Pick(pick), _) => pick.as_ref().map_or(Value::Null, |pick| pick.value()),
            (Form::Recent(recent), &Function::Lag(lag)) => recent.value(lag),
            (Form::Top(top), _) => gather(top.values(), call, arena)?,
            (Form::Sequence(sequence), _) => gather(sequence.sorted().map(|(_, value)| value), call, arena)?,
            (Form::Distinct(set), Function::Count) => Value::Int(set.len() as i64),
            (Form::Distinct(set), _) => finish_distinct(set, call, arena)?,
            (Form::Cardinality(sketch), _) => Value::Int(sketch.estimate()),
            (Form::Percentiles(sketch), &Function::ApproxPercentile { fraction }) => {
                sketch.at(fraction).map_or(Value::Null, Value::Float)
            }
            (Form::Plugin(state), _) => state.result(arena),
            (Form::Percentiles(_) | Form::Recent(_), _) => return Err(misfit()),
        })
    }
}

fn finish_sum<'a>(sum: Sum, call: &Call, arena: &'a Arena) -> Result<Value<'a>> {
    let is_mean = matches!(call.function, Function::Avg);
    match &call.kind {
        Some(Type::Interval) => sum.interval(is_mean),
        _ if is_mean => Ok(sum.mean()),
        kind => Ok(sum.total(*kind == Some(Type::Decimal), arena)),
    }
}

fn finish_moments(moments: &Moments, call: &Call) -> Value<'static> {
    let result = match call.function {
        Function::Variance { is_sample } => moments.variance(is_sample),
        Function::Stddev { is_sample } => moments.variance(is_sample).map(f64::sqrt),
        _ => None,
    };
    result.map_or(Value::Null, Value::Float)
}

/// Runs the call's function over the set in ascending order, as PostgreSQL does.
fn finish_distinct<'a>(set: &Distinct, call: &Call, arena: &'a Arena) -> Result<Value<'a>> {
    let mut values: Vec<_> = set.values().collect();
    values.sort_unstable_by(|&a, &b| strict_rank(a, b));
    match call.function {
        Function::Sum | Function::Avg => {
            let mut sum = Sum::EMPTY;
            values.into_iter().try_for_each(|value| sum.merge(&Sum::of(value).ok_or_else(misfit)?))?;
            finish_sum(sum, call, arena)
        }
        Function::Variance { .. } | Function::Stddev { .. } => {
            let mut moments = Moments::default();
            for value in values {
                let Value::Float(number) = value else { return Err(misfit()) };
                moments.merge(&Moments::of(number))?;
            }
            Ok(finish_moments(&moments, call))
        }
        _ => gather(values.into_iter(), call, arena),
    }
}

/// The values as a text for `string_agg`, or else as an array. NULL when there are none.
fn gather<'a, 'v>(values: impl Iterator<Item = Value<'v>>, call: &Call, arena: &'a Arena) -> Result<Value<'a>> {
    let mut values = values.peekable();
    if values.peek().is_none() {
        return Ok(Value::Null);
    }
    let Function::StringAgg { separator } = &call.function else {
        return Ok(Value::List(values.map(settle).collect::<Row>().values().copy_to(arena)));
    };
    let mut joined = bumpalo::collections::String::new_in(arena);
    for (index, value) in values.enumerate() {
        let Value::Text(text) = value else { return Err(misfit()) };
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(text);
        check_bytes(joined.len())?;
    }
    Ok(Value::Text(joined.into_bump_str()))
}

/// The bytes of a row that are not inline.
pub(super) fn heap_of(row: &Row) -> usize {
    Some(row.as_bytes().len()).filter(|&length| length > 32).unwrap_or(0)
}

pub(super) fn check_count(count: usize) -> Result<()> {
    if count <= MAX_VALUES { Ok(()) } else { Err(too_large(MAX_VALUES, "values")) }
}

pub(super) fn check_bytes(bytes: usize) -> Result<()> {
    if bytes <= MAX_MEBIBYTES << 20 { Ok(()) } else { Err(too_large(MAX_MEBIBYTES, "MiB")) }
}

fn too_large(limit: usize, unit: &str) -> Error {
    Error::fatal(format_args!(
        "one row would hold more than the limit of {limit} {unit}. Use a shorter window, more groups or a FILTER, \
         or count with approx_count_distinct"
    ))
}

fn misfit() -> Error {
    Error::fatal(
        "its state is damaged or belongs to another aggregate. Reset the connector's offsets to compute it again",
    )
}
