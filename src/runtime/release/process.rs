//! Runs a processor over one step's records, or over the keys whose timers are due.

use std::collections::BTreeMap;

use hexline_api::processor::{Keyed, Timer};
use hexline_api::{Result, Row, Value, Values};
use hexline_postgres::Transaction;

use super::made::Made;
use crate::join::key_bytes;
use crate::plan::Processing;
use crate::runtime::pipeline::{Cohort, Moving};
use crate::scalar::number::settle;
use crate::store::holding::{Kept, Shelves, Tally, shelf};

pub struct Process<'r, 'p> {
    pub processing: &'p Processing,
    pub tx: Option<&'r Transaction>,
    pub shelves: &'r mut Shelves,
    pub made: &'r mut Made,
    pub tally: &'r mut Tally,
}

/// A key's state, with the key's values for its outputs.
type Open<'p> = (Keyed<'p>, Row);

impl<'p> Process<'_, 'p> {
    pub fn shelf(&self) -> u8 {
        if self.processing.is_dedupe { shelf::DEDUPE } else { shelf::PROCESSOR }
    }

    /// Gives the records that pass.
    pub async fn records<'a>(mut self, cohort: &mut Cohort<'p, 'a>, moving: Vec<Moving<'a>>) -> Result<Vec<Moving<'a>>>
    where
        'p: 'a,
    {
        let Processing { key, reads, columns, is_dedupe, name, .. } = self.processing;
        let mut read = Vec::with_capacity(moving.len());
        for record in moving {
            let values =
                if record.is_gone { Ok(Default::default()) } else { cohort.values(&record, key.iter().chain(reads)) };
            let keyed = values.and_then(|values| {
                // Records with no id are no repeats of each other.
                let passes_by = record.is_gone || *is_dedupe && values.iter().all(|value| value.is_null());
                Ok((
                    (!passes_by).then(|| key_bytes(self.shelf(), &values[..key.len()], cohort.arena())).transpose()?,
                    values,
                ))
            });
            read.extend(cohort.or_bad(record.at, keyed)?.map(|(key, values)| (record, key, values)));
        }
        self.shelves.load(self.tx, read.iter().filter_map(|it| it.1)).await?;

        let (mut open, mut passed, count) = (BTreeMap::<&[u8], Open>::new(), Vec::new(), read.len());
        for (record, bytes, values) in read {
            let (mut passes, time) = (Some(true), cohort.step[record.at].ticket.time);
            if let Some(bytes) = bytes {
                let (own, read) = values.split_at(key.len());
                let (keyed, _) = match open.entry(bytes) {
                    std::collections::btree_map::Entry::Occupied(entry) => entry.into_mut(),
                    std::collections::btree_map::Entry::Vacant(entry) => {
                        entry.insert(self.open(bytes, own, cohort.now())?)
                    }
                };
                passes = cohort.or_bad(record.at, keyed.record(time, read).map_err(|error| error.at(name)))?;
            }
            match (passes, columns) {
                (Some(_), Some(_)) => cohort.consume(&record),
                (Some(true), None) => passed.push(record),
                _ => {}
            }
        }
        open.into_iter().try_for_each(|(key, open)| self.save(key, open))?;
        self.tally.count(name, "in", count);
        self.tally.count(name, "out", passed.len());
        Ok(passed)
    }

    /// Calls on each of these keys, which have been loaded.
    pub fn visit(&mut self, keys: &[Vec<u8>], now: i64, call: impl Fn(&mut Keyed<'_>) -> Result<()>) -> Result<()> {
        keys.iter().try_for_each(|key| {
            let mut open = self.open(key, &[], now)?;
            call(&mut open.0).map_err(|error| error.at(&self.processing.name))?;
            self.save(key, open)
        })
    }

    /// `values` are those of a key that is new.
    fn open(&self, key: &[u8], values: &[Value<'_>], now: i64) -> Result<Open<'p>> {
        let mut saved = self.shelves.get(key);
        let own = match saved.next() {
            Some(Value::List(own)) => own.to_row(),
            _ => values.iter().filter(|_| self.processing.columns.is_some()).map(|value| settle(*value)).collect(),
        };
        let keyed = self.processing.processor.open(saved, now).map_err(|error| error.at(&self.processing.name))?;
        Ok((keyed, own))
    }

    fn save(&mut self, key: &[u8], (keyed, own): Open<'_>) -> Result<()> {
        let (state, mut value) = (keyed.save(), Row::new());
        if !state.as_bytes().is_empty() {
            value.push(Value::List(own.values()));
            value.append(state.values());
        }
        self.shelves
            .put(key, Kept { value, timers: [Timer::Event, Timer::Clock].map(|it| keyed.timer(it)), tag: None });

        let name = &self.processing.name;
        for output in &keyed.outputs {
            let row = Row::from_iter([own.values(), output.values.values()].into_iter().flat_map(Values::into_iter));
            self.tally.count(name, "out", 1);
            let added =
                self.made.add_output(self.processing, output.time, row.values(), self.tally.counters[name]["out"]);
            added.map_err(|error| error.at(name))?;
        }
        Ok(())
    }
}
