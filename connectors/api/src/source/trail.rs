//! What a polled stream has brought and is not yet committed.
//!
//! An outside system seldom gives the same answer twice. So a seek to a position on the trail is served from memory,
//! and an offset goes on meaning the same record.

use std::collections::VecDeque;

use serde_json::json;

use crate::{Chunk, Error, Position, Record, Result};

const VERSION: i64 = 1;
/// Past this, the oldest pages are forgotten, and a seek to them asks the outside system again.
const MOST_BYTES: usize = 64 << 20;
/// What a page is taken to cost besides its records.
const PAGE_BYTES: usize = 1 << 10;

pub(super) struct Page {
    /// How many records of the stream came before it.
    pub first: i64,
    pub records: Chunk,
    pub place_after: Box<dyn Fn(usize) -> Position + Send>,
}

pub(super) struct Trail {
    /// The position before the first page, until a page is forgotten.
    origin: Option<Option<Position>>,
    pages: VecDeque<Page>,
    bytes: usize,
    next: Spot,
    last_delivery: Spot,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    page: usize,
    record: usize,
}

/// How many records come before a position, and the plugin's own part of it.
pub(super) fn split(position: &Position) -> Result<(i64, Position)> {
    let records = position["records"].as_i64().filter(|_| position["version"] == VERSION);
    let records = records.ok_or_else(|| {
        Error::fatal("the stored position is of another kind of source, or of a newer hexline. Reset the offsets.")
    })?;
    Ok((records, position["place"].clone()))
}

impl Page {
    fn position_after(&self, records: usize) -> Position {
        json!({"version": VERSION, "records": self.first + records as i64, "place": (self.place_after)(records)})
    }
}

impl Trail {
    pub fn new(origin: Option<Position>) -> Self {
        let start = Spot::default();
        Self { origin: Some(origin), pages: VecDeque::new(), bytes: 0, next: start, last_delivery: start }
    }

    pub fn push(&mut self, page: Page) {
        while self.bytes > MOST_BYTES && self.pages_done() > 0 {
            self.forget_oldest();
        }
        self.bytes += PAGE_BYTES + page.records.bytes();
        self.pages.push_back(page);
    }

    /// Fills the chunk, unless all has been delivered.
    pub fn deliver(&mut self, chunk: &mut Chunk) -> bool {
        let Some(page) = self.pages.get(self.next.page) else { return false };
        chunk.columns.clone_from(&page.records.columns);
        for index in self.next.record..page.records.len() {
            chunk.push(Record { offset: page.first + index as i64, ..page.records.record(index) });
        }
        (self.last_delivery, self.next) = (self.next, Spot { page: self.next.page + 1, record: 0 });
        true
    }

    pub fn position_after(&self, records: usize) -> Position {
        self.pages[self.last_delivery.page].position_after(self.last_delivery.record + records)
    }

    /// Tells whether the position is on the trail.
    pub fn seek(&mut self, position: &Option<Position>) -> bool {
        let spot = match position {
            _ if self.origin.as_ref() == Some(position) => Some(Spot::default()),
            Some(position) => self.find(position),
            None => None,
        };
        let Some(spot) = spot else { return false };
        let is_at_end = spot.record > 0 && spot.record == self.pages[spot.page].records.len();
        self.next = if is_at_end { Spot { page: spot.page + 1, record: 0 } } else { spot };
        true
    }

    /// Keeps the page that the position is in, for a seek to it.
    pub fn forget_before(&mut self, position: &Position) {
        for _ in 0..self.find(position).map_or(0, |spot| spot.page.min(self.pages_done())) {
            self.forget_oldest();
        }
    }

    /// The last delivery's positions may still be asked for.
    fn pages_done(&self) -> usize {
        self.next.page.min(self.last_delivery.page)
    }

    fn find(&self, position: &Position) -> Option<Spot> {
        let records = position["records"].as_i64()?;
        self.pages.iter().enumerate().find_map(|(index, page)| {
            let record = usize::try_from(records - page.first).ok()?;
            let ends_within = (1..=page.records.len()).contains(&record) || record == 0 && page.records.is_empty();
            (ends_within && page.position_after(record) == *position).then_some(Spot { page: index, record })
        })
    }

    fn forget_oldest(&mut self) {
        self.bytes -= self.pages.pop_front().map_or(0, |page| PAGE_BYTES + page.records.bytes());
        self.next.page -= 1;
        self.last_delivery.page -= 1;
        self.origin = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(first: i64, values: &[&str]) -> Page {
        let mut records = Chunk::default();
        values.iter().for_each(|value| records.push(Record { value: Some(value.as_bytes()), ..Record::default() }));
        Page { first, records, place_after: Box::new(move |records| json!([first, records])) }
    }

    fn rest(trail: &mut Trail) -> Vec<String> {
        let mut chunk = Chunk::default();
        while trail.deliver(&mut chunk) {}
        chunk.records().map(|it| format!("{}{}", it.offset, str::from_utf8(it.value.unwrap()).unwrap())).collect()
    }

    #[test]
    fn a_seek_gives_the_same_records_under_the_same_offsets() {
        let mut trail = Trail::new(None);
        trail.push(page(0, &["a", "b"]));
        rest(&mut trail);
        let [after_a, after_b] = [1, 2].map(|records| Some(trail.position_after(records)));
        trail.push(page(2, &["c"]));
        for (position, expected) in [(&after_a, &["1b", "2c"][..]), (&after_b, &["2c"]), (&None, &["0a", "1b", "2c"])] {
            assert!(trail.seek(position));
            assert_eq!(rest(&mut trail), expected);
        }

        let after_c = trail.position_after(1);
        trail.forget_before(&after_c);
        assert!(!trail.seek(&None) && !trail.seek(&after_b) && trail.seek(&Some(after_c)));
        assert_eq!(rest(&mut trail), [""; 0]);
    }

    #[test]
    fn a_delivery_keeps_its_positions_when_earlier_pages_are_forgotten() {
        let mut trail = Trail::new(None);
        ["a", "b", "c", "d"].into_iter().zip(0..).for_each(|(value, first)| trail.push(page(first, &[value])));
        let mut deliver = || trail.deliver(&mut Chunk::default()).then(|| trail.position_after(1)).unwrap();
        let [_, after_b, after_c] = [deliver(), deliver(), deliver()];
        trail.forget_before(&after_b);
        assert_eq!(trail.position_after(1), after_c);
    }

    #[test]
    fn another_readers_position_is_not_on_the_trail() {
        let mut trail = Trail::new(None);
        trail.push(page(0, &["a", "b"]));
        assert!(!trail.seek(&Some(json!({"version": 1, "records": 1, "place": "elsewhere"}))));
    }
}
