//! The first records of an input, field by field.

use std::collections::HashMap;

use hexline_api::{Arena, Chunk, DateOrder, Error, Path, Record, Result, Task};
use serde_json::Value;

use crate::expr::Syntax;
use crate::plan::Plan;
use crate::runtime::preview;

const DEEPEST_FIELD: usize = 3;
/// An object that is used as a map has ever new names.
const MOST_FIELDS: usize = 2000;
/// Reading stops short of its count of records once it has held this much.
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Sample {
    pub records: usize,
    pub fields: Vec<Field>,
    pub date_order: Option<DateOrder>,
    pub first_fault: Option<String>,
    places: HashMap<Vec<String>, usize>,
    bytes: usize,
}

pub struct Field {
    pub path: Vec<String>,
    /// Those that are not NULL or blank, each with its record's number.
    pub values: Vec<(usize, Value)>,
    /// JSON may have `""` where CSV has NULL.
    pub has_blanks: bool,
}

impl Sample {
    pub fn of(plan: &Plan, records: usize) -> Result<Self> {
        let (mut sample, mut decoder) = (Self::default(), plan.value_converter.decoder(&[Path::default()]));
        let mut task = Task::default();
        task.connector.clone_from(&plan.name);
        preview::sample(&*plan.input, task, records, |chunk, count| {
            sample.date_order = sample.date_order.or(chunk.date_order);
            for record in chunk.records().take(count).filter(|record| record.value.is_some_and(|it| !it.is_empty())) {
                if sample.bytes > MOST_BYTES {
                    break;
                }
                sample.bytes += record.value.map_or(0, <[u8]>::len);
                let whole = |bytes| json(decoder.read(bytes, &Arena::new())?.value);
                match read(chunk, &record, whole) {
                    Ok(Value::Object(fields)) => {
                        fields.into_iter().for_each(|(name, value)| sample.add(vec![name], value))
                    }
                    Ok(single) => sample.add(vec!["_value".into()], single),
                    Err(error) => {
                        let place = || plan.input.place(&chunk.partition, record.offset);
                        sample.first_fault.get_or_insert_with(|| error.at(place()).to_string());
                        continue;
                    }
                }
                sample.records += 1;
            }
            Ok(())
        })?;
        Ok(sample)
    }

    fn add(&mut self, path: Vec<String>, value: Value) {
        if self.fields.len() >= MOST_FIELDS && !self.places.contains_key(&path) {
            return;
        }
        let at = *self.places.entry(path.clone()).or_insert(self.fields.len());
        if at == self.fields.len() {
            self.fields.push(Field { path: path.clone(), values: Vec::new(), has_blanks: false });
        }
        match value {
            Value::Null => {}
            Value::String(text) if text.trim().is_empty() => self.fields[at].has_blanks = true,
            Value::Object(inner)
                if path.len() < DEEPEST_FIELD && !inner.get("coordinates").is_some_and(Value::is_array) =>
            {
                inner.into_iter().for_each(|(name, value)| self.add([&path[..], &[name]].concat(), value));
            }
            value => self.fields[at].values.push((self.records, value)),
        }
    }
}

fn read<'a>(chunk: &Chunk, record: &Record<'a>, whole: impl FnOnce(&'a [u8]) -> Result<Value>) -> Result<Value> {
    match (record.fault, &chunk.columns) {
        (Some(fault), _) => Err(Error::record(fault)),
        (None, Some(names)) => names.iter().zip(record.row).map(|(name, value)| Ok((name, json(value)?))).collect(),
        (None, None) => whole(record.value.unwrap_or_default()),
    }
}

fn json(value: hexline_api::Value<'_>) -> Result<Value> {
    serde_json::from_str(&value.json().to_string()).map_err(Error::record)
}

impl Field {
    /// The field in an expression.
    pub fn expression(&self) -> String {
        Vec::from_iter(self.path.iter().map(|name| quoted(name))).join(".")
    }

    /// In lower case: `pickup`, `lat` for `pickupLat`.
    pub fn words(&self) -> Vec<String> {
        let mut spaced = String::new();
        for letter in self.path.join(" ").chars() {
            spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
            spaced.push(letter);
        }
        spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        self.words().iter().any(|word| words.contains(&word.as_str()))
    }

    /// What `read` makes of the values, if it can read nine in ten.
    pub fn mostly<T>(&self, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
        let read = Vec::from_iter(self.values.iter().filter_map(|(_, value)| read(value)));
        // In a few records, one stray is more than a tenth.
        let strays = self.values.len() - read.len();
        (read.len() > strays && strays <= (self.values.len() / 10).max(1)).then_some(read)
    }
}

/// With quotes, unless it is a plain word that SQL gives no meaning.
pub fn quoted(name: &str) -> String {
    const LITERALS: [&str; 6] = ["true", "false", "null", "current_date", "current_timestamp", "localtimestamp"];
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !LITERALS.iter().any(|word| word.eq_ignore_ascii_case(name))
        && Syntax::parse_list(&format!("{name}::text AS {name}")).is_ok();
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}
