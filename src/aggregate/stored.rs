//! States as bytes: a version, then a [`Row`] with one list for each call that no column stands for.

use hexline_api::{Error, Result, Row, Type, Value, Values};

use super::Aggregates;
use super::call::{Call, Function};
use super::cardinality::Cardinality;
use super::moments::Moments;
use super::percentile::Percentiles;
use super::pick::Pick;
use super::rank::Top;
use super::recent::Recent;
use super::sequence::Sequence;
use super::state::{Form, State};
use super::sum::Sum;
use crate::scalar::number::to_f64;

const VERSION: u8 = 1;

/// Where a row's states are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// With the results. A column that is just a count, sum, min, max, `bool_and` or `bool_or` is its own state.
    BesideColumns,
    /// Wholly in the bytes.
    Alone,
}

impl Aggregates {
    /// Whether there is anything to [`save`](Self::save).
    pub fn needs_state(&self, stored: Stored) -> bool {
        self.calls.iter().any(|call| own_column(call, stored).is_none())
    }

    /// Appends a row's stored form.
    pub fn save(&self, stored: Stored, states: &[State], out: &mut Vec<u8>) {
        let (mut row, mut parts) = (Row::new(), Row::new());
        for (_, state) in self.calls.iter().zip(states).filter(|(call, _)| own_column(call, stored).is_none()) {
            parts.clear();
            state.save(&mut parts);
            row.push(Value::List(parts.values()));
        }
        out.push(VERSION);
        out.extend_from_slice(row.as_bytes());
    }

    /// A row's states, from its aggregate columns as they were read back and from what [`save`](Self::save)
    /// wrote. `state` may be empty where none is needed.
    pub fn restore(&self, stored: Stored, columns: Values<'_>, state: &[u8]) -> Result<Box<[State]>> {
        let damaged = || unreadable("the stored state is damaged, or was written for other aggregates");
        let mut saved = match state {
            [] => Values::default(),
            [VERSION, row @ ..] => Values::from_bytes(row).map_err(|_| damaged())?,
            [version, ..] => {
                return Err(Error::fatal(format_args!(
                    "the stored state has version {version}, and this hexline reads version {VERSION}. Upgrade hexline"
                )));
            }
        };
        let states = self.calls.iter().map(|call| match own_column(call, stored) {
            Some(column) => State::from_column(call, columns.get(column)).ok_or_else(|| {
                unreadable(&format!(
                    "column \"{}\" holds a value that {} cannot give",
                    self.columns[column].0, call.text
                ))
            }),
            None => saved.next().and_then(|parts| State::restore(call, parts)).ok_or_else(damaged),
        });
        let states = states.collect::<Result<_>>()?;
        if saved.next().is_none() { Ok(states) } else { Err(damaged()) }
    }
}

fn unreadable(cause: &str) -> Error {
    Error::fatal(format_args!("{cause}. Reset the connector's offsets to compute its results again"))
}

fn own_column(call: &Call, stored: Stored) -> Option<usize> {
    let is_own_state = matches!(call.function, Function::Count | Function::Sum | Function::Extreme(_));
    call.column.filter(|_| stored == Stored::BesideColumns && is_own_state && !call.is_distinct)
}

impl State {
    fn save(&self, out: &mut Row) {
        match &self.0 {
            Form::Count(count) => out.push(Value::Int(*count)),
            Form::Sum(sum) => sum.save(out),
            Form::Moments(moments) => moments.save(out),
            Form::Extreme(extreme) => out.push(extreme.get()),
            Form::Pick(pick) => pick.iter().for_each(|pick| pick.save(out)),
            Form::Recent(recent) => recent.save(out),
            Form::Top(top) => top.values().for_each(|value| out.push(value)),
            Form::Sequence(sequence) => sequence.save(out),
            Form::Distinct(set) => set.save(out),
            Form::Cardinality(sketch) => sketch.save(out),
            Form::Percentiles(sketch) => sketch.save(out),
            Form::Plugin(state) => state.save(out),
        }
    }

    fn restore(call: &Call, parts: Value<'_>) -> Option<Self> {
        let Value::List(mut parts) = parts else { return None };
        if let Function::Plugin(plugin) = &call.function {
            return Some(Self(Form::Plugin((plugin.restore)(parts)?)));
        }
        let saved = &mut parts;
        let mut state = Self::new(call);
        match (&mut state.0, &call.function) {
            (Form::Count(count), _) => *count = count_from(saved.next()?)?.cast_signed(),
            (Form::Sum(sum), _) => *sum = Sum::restore(saved)?,
            (Form::Moments(moments), _) => *moments = Moments::restore(saved)?,
            (Form::Extreme(extreme), &Function::Extreme(end)) => extreme.offer(saved.next()?, end),
            (Form::Pick(_), _) if saved.as_bytes().is_empty() => {}
            (Form::Pick(pick), _) => *pick = Some(Box::new(Pick::restore(saved)?)),
            (Form::Recent(recent), _) => **recent = Recent::restore(saved)?,
            (Form::Top(top), &Function::TopK { k }) => **top = Top::restore(saved, k)?,
            (Form::Sequence(sequence), _) => **sequence = Sequence::restore(saved)?,
            (Form::Distinct(set), _) => saved.try_for_each(|value| set.insert(value)).ok()?,
            (Form::Cardinality(sketch), _) => *sketch = Cardinality::restore(saved)?,
            (Form::Percentiles(sketch), _) => **sketch = Percentiles::restore(saved)?,
            _ => return None,
        }
        saved.next().is_none().then_some(state)
    }

    /// The column may have been widened since, by another row's value.
    fn from_column(call: &Call, value: Value<'_>) -> Option<Self> {
        let mut state = Self::new(call);
        match (&mut state.0, &call.function, value) {
            (Form::Count(count), _, Value::Int(number @ 0..)) => *count = number,
            (Form::Count(count), _, _) => {
                *count = to_f64(value).ok()?.filter(|number| *number >= 0.0 && number.fract() == 0.0)? as i64;
            }
            (Form::Sum(sum), _, _) => *sum = Sum::of(value)?,
            // It may have been a number once. Untyped, it ranks as text against text and as a number otherwise.
            (Form::Extreme(extreme), &Function::Extreme(end), Value::Text(text)) if call.kind != Some(Type::Text) => {
                extreme.offer(Value::Untyped(text), end);
            }
            (Form::Extreme(extreme), &Function::Extreme(end), _) => extreme.offer(value, end),
            _ => return None,
        }
        Some(state)
    }
}

pub(super) fn count_from(value: Value<'_>) -> Option<u64> {
    if let Value::Int(count) = value { count.try_into().ok() } else { None }
}
