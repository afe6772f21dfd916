//! A join with a table or a stream. Its rows and the records come in one order, so its state is just the present.

use foldhash::HashMap;
use hexline_api::{Arena, Error, Record, Result, Row, Value};
use hexline_postgres::Transaction;

use super::made::Made;
use super::step::{Pairing, with_keys};
use crate::join::{Member, Members, check_key};
use crate::plan::{AsOf, Join, JoinMode, Joined};
use crate::runtime::pipeline::{Cohort, Moving};
use crate::store::holding::{Held, Kept, Role, Shelves, Ticket, Waiting, shelf};

/// The join's rows under the keys that one step touches.
pub struct Rows<'r, 'a> {
    join: &'r Join,
    shelves: &'r mut Shelves,
    made: &'r mut Made,
    arena: &'a Arena,
    open: HashMap<&'a [u8], Members<'a>>,
}

pub async fn join<'p: 'a, 'a>(
    tx: Option<&Transaction>,
    shelves: &mut Shelves,
    made: &mut Made,
    (number, join): (usize, &'p Join),
    cohort: &mut Cohort<'p, 'a>,
    moving: Vec<Moving<'a>>,
    pairing: &mut Pairing<'p, 'a>,
) -> Result<()> {
    let (records, step, arena) = (with_keys((number, join), cohort, moving)?, cohort.step, cohort.arena());
    let sides = || step.iter().enumerate().filter(|(_, it)| it.ticket.role == Role::Side(number));
    let movable = || sides().filter_map(|(_, side)| id_to_track(join, &side.record()));
    shelves.load(tx, movable()).await?;
    let old_keys = Vec::from_iter(movable().filter_map(|id| filed_under(shelves, id, arena)));
    let keys = sides().filter_map(|(_, side)| side.record().key).chain(records.iter().filter_map(|it| it.1));
    shelves.load(tx, keys.chain(old_keys)).await?;

    let (mut rows, mut sides) = (Rows::new(join, shelves, made, arena), sides().peekable());
    for (record, key) in records {
        while let Some((_, side)) = sides.next_if(|(at, _)| *at < record.at) {
            rows.take_in(side)?;
        }
        let waiting = &step[record.at];
        if join.is_followed() && cohort.or_bad(record.at, follow(rows.shelves, number, waiting, key))?.is_none() {
            continue;
        }
        let Some(key) = key else {
            pairing.pair(record, [].into_iter())?;
            continue;
        };
        let members = rows.until(key, waiting.ticket.time.saturating_sub(1))?;
        if join.mode == JoinMode::Outer {
            members.mark_matched();
        }
        pairing.pair(record, members.rows().iter().map(|member| member.fields))?;
    }
    sides.try_for_each(|(_, side)| rows.take_in(side))?;
    rows.save();
    Ok(())
}

impl<'r, 'a> Rows<'r, 'a> {
    pub fn new(join: &'r Join, shelves: &'r mut Shelves, made: &'r mut Made, arena: &'a Arena) -> Self {
        Self { join, shelves, made, arena, open: HashMap::default() }
    }

    /// Those under a key that has been loaded, once every record up to `time` has had its turn.
    pub fn until(&mut self, key: &'a [u8], time: i64) -> Result<&mut Members<'a>> {
        let members = match self.open.entry(key) {
            std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
            std::collections::hash_map::Entry::Vacant(entry) => {
                entry.insert(Members::restore(self.shelves.get(key).copy_to(self.arena))?)
            }
        };
        if let Joined::Stream { before, .. } = self.join.with {
            let unmatched = members.expire(time.saturating_sub(before)).filter(|_| self.join.mode == JoinMode::Outer);
            unmatched.for_each(|member| self.made.add_unmatched(&self.join.name, member));
        }
        Ok(members)
    }

    pub fn save(self) {
        for (key, members) in self.open.into_iter().filter(|(_, members)| members.is_changed) {
            let expiry = match self.join.with {
                Joined::Stream { before, .. } => members.rows().first().map(|first| first.time + before),
                _ => None,
            };
            self.shelves.put(key, Kept { value: members.save(), timers: [expiry, None], tag: None });
            self.made.changed.extend(self.join.is_followed().then(|| key.to_vec()));
        }
    }

    fn take_in(&mut self, side: &'a Waiting) -> Result<()> {
        let (record, Ticket { time, rank, .. }) = (side.record(), side.ticket);
        let member = Member { id: record.value.unwrap_or_default(), time, is_matched: false, fields: record.row };
        let Joined::Table { as_of, .. } = self.join.with else {
            match record.key {
                Some(key) => self.until(key, rank.time.saturating_sub(1))?.add(member)?,
                None if self.join.mode == JoinMode::Outer => self.made.add_unmatched(&self.join.name, member),
                None => {}
            }
            return Ok(());
        };

        let id = id_to_track(self.join, &record);
        let old_key = id.map_or(record.key, |id| filed_under(self.shelves, id, self.arena));
        let replaces_until = if as_of == AsOf::Event { time } else { i64::MAX };
        if let Some(old_key) = old_key
            && !self.until(old_key, time)?.remove(member.id, replaces_until)
        {
            return Ok(());
        }
        let key = record.key.filter(|_| !record.row.as_bytes().is_empty());
        if let Some(id) = id {
            self.shelves.put(id, Kept { value: key.map(Value::Bytes).into_iter().collect(), ..Kept::default() });
        }
        key.map_or(Ok(()), |key| self.until(key, time)?.add(member))
    }
}

/// A table row's own key, where that does not tell its join key.
fn id_to_track<'a>(join: &Join, record: &Record<'a>) -> Option<&'a [u8]> {
    record.value.filter(|_| join.side().is_some_and(|side| side.on_needs_value))
}

fn filed_under<'a>(shelves: &Shelves, id: &[u8], arena: &'a Arena) -> Option<&'a [u8]> {
    if let Value::Bytes(key) = shelves.get(id).get(0) { Some(arena.alloc_slice_copy(key)) } else { None }
}

/// Keeps the record, to run it again whenever the rows under `key` change.
fn follow(shelves: &mut Shelves, join: usize, waiting: &Waiting, key: Option<&[u8]>) -> Result<()> {
    let own_key =
        waiting.record().key.ok_or_else(|| Error::record("it has no key, and with as.of=always it needs one."))?;
    check_key(own_key)?;
    let mut again = waiting.clone();
    again.ticket = Ticket::made(Role::Uncounted, waiting.ticket.time);
    // With the key in it, since a record that another join's change brings up again may now have another.
    let value =
        key.map(|key| Row::from_iter([Value::List(Held::save(&[again], usize::MAX).0.values()), Value::Bytes(key)]));
    let kept = Kept { value: value.unwrap_or_default(), tag: key.map(Box::from), ..Kept::default() };
    shelves.put(&[&[shelf::followers(join)], own_key].concat(), kept);
    Ok(())
}

/// The record that [`follow`] has kept.
pub fn follower(kept: &Row) -> Result<impl Iterator<Item = Waiting> + use<>> {
    let saved = if let Value::List(saved) = kept.values().get(0) { saved } else { Default::default() };
    Held::restore(saved).map(Held::into_waiting)
}
