//! Where each stage keeps its state. These numbers are stored.

pub const DEDUPE: u8 = 0;
pub const PROCESSOR: u8 = 1;

/// The other side's rows, by join key.
pub fn rows(join: usize) -> u8 {
    16 + 3 * join as u8
}

/// The join key of each of a table's rows, by the row's own key.
pub fn ids(join: usize) -> u8 {
    rows(join) + 1
}

/// The records that follow the table, by their own key and tagged with their join key.
pub fn followers(join: usize) -> u8 {
    rows(join) + 2
}
