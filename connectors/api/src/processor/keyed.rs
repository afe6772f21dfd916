//! Drives a processor for one key. The host and the harness share this, so they cannot differ.

use super::{Context, Output, Processor, Timer};
use crate::{Error, Key, Result, Row, Type, Value, Values};

/// A [`Processor`] of any type, as the host holds it. Plugins do not implement this.
pub trait AnyProcessor: Send + Sync {
    fn reads(&self) -> Vec<(Key, String)>;
    fn columns(&self) -> Option<Vec<(String, Option<Type>)>>;
    /// From what [`Keyed::save`] wrote, or from nothing. `now` is the wall clock.
    fn open(&self, saved: Values<'_>, now: i64) -> Result<Keyed<'_>>;
}

/// One key's state and timers.
#[doc(hidden)]
pub struct Keyed<'p> {
    state: Box<dyn Handle + 'p>,
    timers: [Option<i64>; 2],
    now: i64,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy)]
enum Call<'c, 'v> {
    Record(&'c [Value<'v>]),
    Timer(Timer),
    Close,
}

trait Handle {
    fn call(&mut self, call: Call<'_, '_>, cx: &mut Context<'_>) -> Result<()>;
    fn save(&self, out: &mut Row);
}

impl<P: Processor> Handle for (&P, P::State) {
    fn call(&mut self, call: Call<'_, '_>, cx: &mut Context<'_>) -> Result<()> {
        match call {
            Call::Record(values) => self.0.on_record(&mut self.1, values, cx),
            Call::Timer(timer) => self.0.on_timer(&mut self.1, timer, cx).map_err(Error::fatal),
            Call::Close => self.0.on_close(&mut self.1, cx).map_err(Error::fatal),
        }
    }

    fn save(&self, out: &mut Row) {
        self.0.save(&self.1, out);
    }
}

impl<P: Processor> AnyProcessor for P {
    fn reads(&self) -> Vec<(Key, String)> {
        Processor::reads(self)
    }

    fn columns(&self) -> Option<Vec<(String, Option<Type>)>> {
        Processor::columns(self)
    }

    fn open(&self, mut saved: Values<'_>, now: i64) -> Result<Keyed<'_>> {
        let timers = [(); 2].map(|()| if let Some(Value::Timestamp(at)) = saved.next() { Some(at) } else { None });
        let state = if saved.as_bytes().is_empty() { Some(P::State::default()) } else { self.restore(saved) };
        let state = state.ok_or_else(|| {
            Error::fatal("a key's stored state is damaged, or is another processor's. Reset the connector's offsets.")
        })?;
        Ok(Keyed { state: Box::new((self, state)), timers, now, outputs: Vec::new() })
    }
}

impl Keyed<'_> {
    /// Tells whether the record passes.
    pub fn record(&mut self, time: i64, values: &[Value<'_>]) -> Result<bool> {
        self.advance(time.saturating_sub(1))?;
        self.call(Call::Record(values), time)
    }

    /// There are no more records up to this time.
    pub fn advance(&mut self, until: i64) -> Result<()> {
        while let Some(due) = self.timers[Timer::Event as usize].take_if(|due| *due <= until) {
            self.call(Call::Timer(Timer::Event), due)?;
        }
        Ok(())
    }

    /// Fires the clock timer if it is due. `time` is how far event time has come.
    pub fn tick(&mut self, time: i64) -> Result<()> {
        if self.timers[Timer::Clock as usize].take_if(|due| *due <= self.now).is_some() {
            self.call(Call::Timer(Timer::Clock), time)?;
        }
        Ok(())
    }

    pub fn close(&mut self) -> Result<()> {
        let Some(due) = self.timer(Timer::Event) else { return Ok(()) };
        self.call(Call::Close, due)?;
        // Set to a later time, it would bring the key up again and again.
        self.timers[Timer::Event as usize] = self.timer(Timer::Event).and(Some(due));
        Ok(())
    }

    pub fn timer(&self, timer: Timer) -> Option<i64> {
        self.timers[timer as usize]
    }

    /// Empty if the key can be forgotten.
    pub fn save(&self) -> Row {
        let mut saved = Row::from_iter(self.timers.map(|at| at.map_or(Value::Null, Value::Timestamp)));
        let head = saved.as_bytes().len();
        self.state.save(&mut saved);
        if saved.as_bytes().len() == head && self.timers == [None; 2] { Row::new() } else { saved }
    }

    fn call(&mut self, call: Call<'_, '_>, time: i64) -> Result<bool> {
        let Self { state, timers, now, outputs } = self;
        let least_delay = i64::from(!matches!(call, Call::Record(_)));
        let mut cx = Context { time, now: *now, timers, least_delay, outputs, passes: false };
        state.call(call, &mut cx).map(|()| cx.passes)
    }
}
