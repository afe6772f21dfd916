//! Aggregates as mergeable state. Records fold into states, states merge in any order, and a row of
//! results is computed from them.

mod argument;
mod call;
mod cardinality;
mod distinct;
mod geometry;
mod moments;
mod percentile;
mod pick;
mod rank;
mod recent;
mod scope;
mod sequence;
mod state;
mod stored;
mod sum;
#[cfg(test)]
mod tests;

pub use hexline_api::Order;
use hexline_api::{Arena, Error, Result, Row, Type, Value};
use jiff::tz::TimeZone;

use self::call::{Call, Function};
pub use self::geometry::PLUGINS;
use self::rank::End;
use self::scope::GroupScope;
pub use self::state::State;
pub use self::stored::Stored;
use crate::expr::{Context, Expr, Item, Scope, Syntax};
use crate::scalar::number::settle;

/// A compiled list of aggregates, with its `having`. Each row of results has [`width`](Self::width) states.
pub struct Aggregates {
    keys: Vec<(String, Option<Type>)>,
    columns: Vec<(String, Option<Type>)>,
    /// One for each column. These and `having` read the slots that [`GroupScope`] lays out.
    outputs: Vec<Expr>,
    having: Option<Expr>,
    /// One for each state.
    calls: Vec<Call>,
}

impl Aggregates {
    /// Arguments and filters compile in `record`. Outside a call, a name is one of `keys`.
    pub fn compile(
        items: &[Item],
        record: &mut dyn Scope,
        keys: &[(String, Option<Type>)],
        zone: &TimeZone,
    ) -> Result<Self> {
        let (mut columns, mut outputs, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for (column, item) in items.iter().enumerate() {
            if keys.iter().chain(&columns).any(|(name, _)| *name == item.name) {
                return Err(Error::config(format_args!(
                    "two columns are named \"{}\". Give {} another name with AS",
                    item.name, item.syntax
                )));
            }
            let first_call_slot = keys.len() + items.len();
            let scope = GroupScope { keys, columns: &[], first_call_slot, calls: &mut calls, record, zone };
            let output = scope.compile(&item.syntax)?;
            let text = item.syntax.to_string();
            if let Some(call) = calls.iter_mut().find(|call| call.text == text) {
                call.column.get_or_insert(column);
            }
            columns.push((item.name.clone(), output.kind()));
            outputs.push(output);
        }
        Ok(Self { keys: keys.to_vec(), columns, outputs, having: None, calls })
    }

    /// The condition may also name the columns, and use calls that the list lacks.
    pub fn add_having(&mut self, syntax: &Syntax, record: &mut dyn Scope, zone: &TimeZone) -> Result<()> {
        let Self { keys, columns, calls, .. } = self;
        let first_call_slot = keys.len() + columns.len();
        let having = GroupScope { keys, columns, first_call_slot, calls, record, zone }.compile(syntax)?;
        argument::require_condition(&having)?;
        self.having = Some(having);
        Ok(())
    }

    /// Each column's name, and its type where the config settles it.
    pub fn columns(&self) -> &[(String, Option<Type>)] {
        &self.columns
    }

    /// The columns whose values in several rows make that of them all, and the SQL aggregate that does it.
    pub fn combiners(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.calls.iter().filter(|call| !call.is_distinct).filter_map(|call| {
            let combiner = match call.function {
                Function::Count | Function::Sum => "sum",
                Function::Extreme(End::Least) => "min",
                Function::Extreme(End::Greatest) => "max",
                _ => return None,
            };
            Some((self.columns[call.column?].0.as_str(), combiner))
        })
    }

    /// See [`Expr::shape`].
    pub fn shape(&self, column: usize) -> Option<&'static str> {
        self.outputs[column].shape()
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.calls.len()
    }

    /// The states of a row that has seen no record.
    #[inline]
    pub fn fresh(&self) -> impl Iterator<Item = State> {
        self.calls.iter().map(State::new)
    }

    /// How many values [`arguments`](Self::arguments) writes.
    pub fn argument_count(&self) -> usize {
        self.calls.last().map_or(0, |call| call.slots.end)
    }

    /// Evaluates one record's filters and arguments, and makes every check that can blame the record.
    #[inline]
    pub fn arguments<'a>(&'a self, cx: &Context<'_, 'a>, out: &mut [Value<'a>]) -> Result<()> {
        for call in self.calls.iter().filter(|call| !call.slots.is_empty()) {
            call.evaluate(cx, &mut out[call.slots.clone()])?;
        }
        Ok(())
    }

    /// Folds one record into a row, and returns roughly the heap bytes that this added. Errors are fatal.
    #[inline]
    pub fn update(&self, states: &mut [State], arguments: &[Value<'_>], order: Order) -> Result<usize> {
        let mut added = 0;
        for (call, state) in self.calls.iter().zip(states) {
            if let Some(arguments) = call.accepted(arguments) {
                added += state.update(call, arguments, order).map_err(|error| error.at(&call.text))?;
            }
        }
        Ok(added)
    }

    /// Associative and commutative, float rounding aside. Errors are fatal.
    pub fn merge(&self, into: &mut [State], from: &[State]) -> Result<()> {
        for ((call, into), from) in self.calls.iter().zip(into).zip(from) {
            into.merge(call, from).map_err(|error| error.at(&call.text))?;
        }
        Ok(())
    }

    /// Appends a value for each column, and returns whether `having` holds. Errors are fatal.
    pub fn results(&self, states: &[State], keys: &[Value<'_>], arena: &Arena, out: &mut Row) -> Result<bool> {
        let columns = self.keys.len()..self.keys.len() + self.columns.len();
        let slots = arena.alloc_slice_fill_copy(columns.end + self.calls.len(), Value::Null);
        slots[..columns.start].copy_from_slice(keys);
        for ((call, state), slot) in self.calls.iter().zip(states).zip(&mut slots[columns.end..]) {
            *slot = state.finish(call, arena).map_err(|error| error.at(&call.text))?;
        }
        // Compiling refuses `now()` here, so nothing reads the clock.
        let now = 0;
        let mut failure = None;
        for ((output, (name, _)), slot) in self.outputs.iter().zip(&self.columns).zip(columns.clone()) {
            let value = output.eval(&Context { slots, arena, now });
            match value {
                Ok(value) => slots[slot] = settle(value),
                Err(error) => failure = failure.or(Some(Error::fatal(format_args!("column \"{name}\": {error}")))),
            }
        }
        if let Some(failure) = failure {
            // As in SQL, `having` can guard a column. A NULL will not do: it may stem from that very column.
            let verdict = self.having.as_ref().map(|having| having.eval(&Context { slots, arena, now }));
            if !matches!(verdict, Some(Ok(Value::Bool(false)))) {
                return Err(failure);
            }
        }
        let holds = self.having.as_ref().map_or(Ok(true), |having| having.is_true(&Context { slots, arena, now }));
        let holds = holds.map_err(|error| Error::fatal(format_args!("having: {error}")))?;
        slots[columns].iter().for_each(|&value| out.push(value));
        Ok(holds)
    }
}
