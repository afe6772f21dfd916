//! A window of a group as the row that users see.

use hexline_api::{Arena, Result, Row, Type, Value};
use hexline_postgres::{Column, Layout};
use smallvec::SmallVec;

use crate::aggregate::State;
use crate::plan::Aggregation;
use crate::spatial::{Cell, WGS84, ewkb};
use crate::window::Entry;

/// Leaves room in each page, so that an update stays in it and touches no index.
const FILLFACTOR: u8 = 70;
/// Room for a row of a few aggregates. A hexagon takes about as much again.
const USUAL_BYTES: usize = 128;

pub fn layout(aggregation: &Aggregation, width: usize) -> Layout {
    let column = |(at, (name, kind)): (usize, &(String, Option<Type>))| Column {
        shape: aggregation.shape(at),
        ..Column::new(name, kind.clone())
    };
    Layout {
        columns: aggregation.columns[..width].iter().enumerate().map(column).collect(),
        key: aggregation.key_columns(),
        null_keys: true,
        indexes: Vec::new(),
        fillfactor: Some(FILLFACTOR),
        may_create: true,
        may_evolve: true,
        defers_spatial_indexes: false,
    }
}

/// Adds the cell's name to a group's key, if there is a grid. `name` is only room to work in.
pub fn push_cell(aggregation: &Aggregation, cell: Cell, group: &mut Row, name: &mut String) {
    if let Some(grid) = &aggregation.grid {
        group.push(grid.name(cell, name).map_or(Value::Null, Value::Text));
    }
}

/// The leading columns: the window's bounds, the groups and the cell.
pub fn key(aggregation: &Aggregation, group: &Row, start: i64, end: i64) -> Row {
    let mut row = Row::new();
    if aggregation.windowing.is_windowed() {
        row.push(Value::Timestamp(start * 1000));
        row.push(Value::Timestamp(end * 1000));
    }
    row.append(group.values());
    row
}

/// Every column, or `None` if `having` turns the row away. A polygon is built only when it is asked for.
pub fn whole(
    aggregation: &Aggregation,
    group: &Row,
    entry: &Entry,
    with_polygon: bool,
    arena: &Arena,
) -> Result<Option<Row>> {
    complete(aggregation, &key(aggregation, group, entry.start, entry.end), &entry.states, with_polygon, arena)
}

/// The same from the leading columns.
pub fn complete(
    aggregation: &Aggregation,
    key: &Row,
    states: &[State],
    with_polygon: bool,
    arena: &Arena,
) -> Result<Option<Row>> {
    let mut keys: SmallVec<[Value; 8]> = key.values().collect();
    let mut row = Row::with_capacity(USUAL_BYTES * if with_polygon { 2 } else { 1 });
    row.append(key.values());
    if let Some(grid) = &aggregation.grid {
        let cell = if let Some(Value::Text(name)) = keys.last() { grid.named(name) } else { None };
        let first = keys.len();
        if grid.has_levels() {
            keys.push(cell.and_then(|cell| grid.level(cell)).map_or(Value::Null, |level| Value::Int(level.into())));
        }
        keys.extend(
            cell.and_then(|cell| grid.centre(cell)).map_or([Value::Null; 2], |at| [at.x, at.y].map(Value::Float)),
        );
        keys[first..].iter().for_each(|&value| row.push(value));
        let outline = cell.filter(|_| with_polygon).and_then(|cell| grid.outline(cell));
        row.push(outline.map_or(Value::Null, |outline| Value::Geometry(ewkb(&outline, WGS84, arena))));
    }
    Ok(aggregation.aggregates.results(states, &keys, arena, &mut row)?.then_some(row))
}
