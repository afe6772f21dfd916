//! Makes a table's row of a record's fields: the named columns, then a key that the record names, then the others.

use std::sync::Arc;

use hexline_api::{Arena, Error, Result, Row, Schema, Value, loosely_equal};
use hexline_postgres::check_identifier;
use smallvec::SmallVec;

use super::shapes::{Outline, Shapes};
use super::{Decoders, Fate, Fields, Passing};
use crate::convert::check_storable;
use crate::plan::{FoundKey, Projection, TableTarget};
use crate::scalar::message::excerpt;
use crate::scalar::number::settle;
use crate::store::Rows;

#[derive(Clone, Copy)]
pub enum Change<'s> {
    /// With the schema that has the record's fields.
    Write(Option<&'s Arc<Schema>>),
    Delete,
}

pub struct RowMaker<'p> {
    projection: &'p Projection,
    shapes: Shapes<'p>,
    keeps_case: bool,
    row: Row,
}

impl<'p> RowMaker<'p> {
    pub fn new(projection: &'p Projection, target: &'p TableTarget) -> Self {
        Self { projection, shapes: Shapes::new(projection, target), keeps_case: target.keeps_case, row: Row::new() }
    }

    pub fn add<'a>(
        &mut self,
        passing: &Passing<'_, 'a>,
        decoders: &mut Decoders<'_>,
        fields: &mut Fields<'a>,
        change: Change<'_>,
        rows: &mut Rows,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let (projection, topic) = (self.projection, passing.topic());
        let named = projection.columns.len();
        let (mut key_end, mut key_schema) = (named, None);
        if let Some(found) = &projection.found_key {
            let mut others = Fields::from_slice(&fields[named..]);
            fields.truncate(named);
            match found {
                FoundKey::InKey(names) => {
                    let key = decoders.key(passing)?;
                    key_schema = key.schema;
                    add_from_key(key.value, names, fields)?;
                }
                FoundKey::InValue(names) => pick(&others, names, fields),
            }
            key_end = fields.len();
            others.retain(|other| !fields[named..].iter().any(|part| loosely_equal(part.0, other.0)));
            fields.extend(others);
        }
        if !projection.field_lists.is_empty() {
            let mut at = 0..;
            fields.retain(|field| at.next() < Some(key_end) || projection.field_lists.keep(topic, field.0));
        }
        fields.iter_mut().for_each(|field| field.1 = settle(field.1));
        check(fields, projection.key.iter().copied().chain(named..key_end))?;

        let (key, others) = fields[named..].split_at(key_end - named);
        let shape = self.shapes.find(&Outline { topic, key, key_schema, others, change })?;
        let is_open = shape.is_open;
        if is_open && !self.keeps_case {
            lower_names(fields, key_end, passing.arena)?;
        }
        let run = rows.run_of(shape);
        let (declared, others) = fields.split_at(if is_open { key_end } else { fields.len() });
        let known = run.found.len();
        let arranged = arrange(others, &mut run.found).inspect_err(|_| run.found.truncate(known))?;
        self.row.clear();
        declared.iter().map(|field| field.1).chain(arranged).for_each(|value| self.row.push(value));
        rows.push(self.row.values().to_row(), matches!(change, Change::Delete));
        Ok(Fate::Processed)
    }
}

fn add_from_key<'a>(key: Value<'a>, names: &'a [String], fields: &mut Fields<'a>) -> Result<()> {
    match (key, names) {
        (Value::Struct(parts), _) if parts.pairs().next().is_some() => {
            pick(&Fields::from_iter(parts.pairs()), names, fields)
        }
        (single, [name]) => fields.push((name, single)),
        (other, _) => {
            return Err(Error::record(format!(
                "its key is {}, which has no fields. Set key.converter, or name one column for it in pk.fields.",
                excerpt(other)
            )));
        }
    }
    Ok(())
}

/// Adds the fields of these names, or all if there are none.
fn pick<'a>(from: &Fields<'a>, names: &'a [String], fields: &mut Fields<'a>) {
    if names.is_empty() {
        fields.extend_from_slice(from);
    }
    for name in names {
        let loosely = || from.iter().find(|field| loosely_equal(field.0, name));
        fields.push(*from.iter().find(|field| field.0 == name).or_else(loosely).unwrap_or(&(name, Value::Null)));
    }
}

fn check(fields: &Fields<'_>, key: impl Iterator<Item = usize>) -> Result<()> {
    for (name, value) in key.map(|column| fields[column]) {
        if matches!(value, Value::Null | Value::Json(_) | Value::Struct(_)) {
            let found = excerpt(value);
            return Err(Error::record(format!(
                "the key column {name:?} needs a single value, and got {found}. Check pk.fields."
            )));
        }
    }
    let storable =
        |(name, value): &(&str, Value)| check_storable(*value).map_err(|it| it.at(format_args!("field {name:?}")));
    fields.iter().try_for_each(storable)
}

/// From `first` on, so that `userId` in one record and `userid` in another are one column.
fn lower_names<'a>(fields: &mut Fields<'a>, first: usize, arena: &'a Arena) -> Result<()> {
    for at in first..fields.len() {
        if fields[at].0.bytes().any(|byte| byte.is_ascii_uppercase()) {
            let name = arena.alloc_str(fields[at].0);
            name.make_ascii_lowercase();
            if fields.iter().any(|field| *field.0 == *name) {
                return Err(shared_column(name));
            }
            fields[at].0 = name;
        }
    }
    Ok(())
}

pub fn shared_column(name: &str) -> Error {
    Error::record(format!("two of its fields would be the column {name:?}. Rename one with ReplaceField."))
}

/// Puts the values in the order of `found`, to which it adds the names that are new.
fn arrange<'a>(fields: &[(&str, Value<'a>)], found: &mut Vec<String>) -> Result<SmallVec<[Value<'a>; 32]>> {
    let mut values = SmallVec::from_elem(Value::Null, found.len());
    for (at, &(name, value)) in fields.iter().enumerate() {
        // Most records have their fields in the same order.
        let place =
            if found.get(at).is_some_and(|it| it == name) { Some(at) } else { found.iter().position(|it| it == name) };
        match place {
            Some(place) => values[place] = value,
            None => {
                check_column(name, found.len())?;
                found.push(name.to_owned());
                values.push(value);
            }
        }
    }
    Ok(values)
}

pub fn check_column(name: &str, columns_before: usize) -> Result<()> {
    if columns_before >= Rows::MOST_COLUMNS {
        return Err(Rows::too_many_columns(name));
    }
    check_identifier(name).map_err(|error| Error::record(format!("{error}. Rename the field with select.")))
}
