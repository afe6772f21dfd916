//! An aggregate function of the user's own.

use std::any::Any;
use std::fmt::Debug;

use crate::{Arena, Error, Result, Row, Type, Value, Values};

/// What an aggregate function remembers about one row of results. `Default` is the state before any record.
///
/// Records are folded into several states, which are then merged in any order. So that batches and restarts never
/// change a result, it must not depend on that order. An error from a method stops the task.
pub trait Aggregate: Any + Clone + Debug + Default + Send + Sync {
    /// The function's name in `aggregates`, in lower case.
    const NAME: &'static str;
    /// Each argument is cast to its type; a record is bad if that fails, and left out if an argument is NULL.
    /// Geometries, here and in the result, are in EPSG:4326.
    const ARGUMENTS: &'static [Type];
    const RESULT: Type;

    fn update(&mut self, arguments: &[Value<'_>], order: Order) -> Result<()>;

    fn merge(&mut self, other: &Self) -> Result<()>;

    /// These values go into the database, so later versions have to read them too.
    fn save(&self, out: &mut Row);

    /// `None` if `save` cannot have written these values.
    fn restore(saved: Values<'_>) -> Option<Self>;

    fn result<'a>(&self, arena: &'a Arena) -> Value<'a>;

    /// Roughly the bytes that it holds on the heap, which count toward the limits on batches and the cache.
    fn heap_size(&self) -> usize {
        0
    }
}

/// A record's place in the order that `first`, `last` and other ordered aggregates go by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order {
    /// Event time, in microseconds.
    pub time: i64,
    pub partition: i32,
    pub offset: i64,
    /// Tells apart inputs that share partition numbers.
    pub stream: u32,
}

impl Order {
    pub fn save(self, out: &mut Row) {
        for part in [self.time, self.partition.into(), self.offset, self.stream.into()] {
            out.push(Value::Int(part));
        }
    }

    pub fn restore(saved: &mut Values<'_>) -> Option<Self> {
        let mut part = || if let Value::Int(part) = saved.next()? { Some(part) } else { None };
        Some(Self {
            time: part()?,
            partition: part()?.try_into().ok()?,
            offset: part()?,
            stream: part()?.try_into().ok()?,
        })
    }
}

/// An [`Aggregate`] as an item in a list of plugins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct AggregatePlugin {
    pub name: &'static str,
    pub arguments: &'static [Type],
    pub result: fn() -> Type,
    pub fresh: fn() -> Box<dyn AnyAggregate>,
    pub restore: fn(Values<'_>) -> Option<Box<dyn AnyAggregate>>,
}

impl AggregatePlugin {
    pub const fn of<A: Aggregate>() -> Self {
        Self {
            name: A::NAME,
            arguments: A::ARGUMENTS,
            result: || A::RESULT,
            fresh: || Box::new(Erased(A::default())),
            restore: |saved| Some(Box::new(Erased(A::restore(saved)?))),
        }
    }
}

impl PartialEq for AggregatePlugin {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// An [`Aggregate`] of any type, as the host holds it. Plugins do not implement this.
#[doc(hidden)]
pub trait AnyAggregate: Any + Debug + Send + Sync {
    fn update(&mut self, arguments: &[Value<'_>], order: Order) -> Result<()>;
    fn merge(&mut self, other: &dyn AnyAggregate) -> Result<()>;
    fn save(&self, out: &mut Row);
    fn result<'a>(&self, arena: &'a Arena) -> Value<'a>;
    fn heap_size(&self) -> usize;
    fn copy(&self) -> Box<dyn AnyAggregate>;
}

impl Clone for Box<dyn AnyAggregate> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

#[derive(Debug)]
struct Erased<A>(A);

impl<A: Aggregate> AnyAggregate for Erased<A> {
    fn update(&mut self, arguments: &[Value<'_>], order: Order) -> Result<()> {
        self.0.update(arguments, order)
    }

    fn merge(&mut self, other: &dyn AnyAggregate) -> Result<()> {
        let other = (other as &dyn Any).downcast_ref::<Self>();
        self.0.merge(&other.ok_or_else(|| Error::fatal("its state belongs to another aggregate"))?.0)
    }

    fn save(&self, out: &mut Row) {
        self.0.save(out);
    }

    fn result<'a>(&self, arena: &'a Arena) -> Value<'a> {
        self.0.result(arena)
    }

    fn heap_size(&self) -> usize {
        size_of::<A>() + self.0.heap_size()
    }

    fn copy(&self) -> Box<dyn AnyAggregate> {
        Box::new(Self(self.0.clone()))
    }
}
