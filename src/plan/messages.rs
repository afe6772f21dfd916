//! How a row becomes the key and value of a message, for a sink outside the database.

use std::sync::Arc;

use hexline_api::{
    Arena, Converter, Data, Error, Key, Kind, Output, Path, Result, Row, Settings, Step, Subject, Type, Value,
    loosely_equal,
};

use super::plugins::Ends;
use super::{Fields, Stages, Work, keys};
use crate::expr::{Context, Expr, Scope, Slot, Syntax};
use crate::scalar::number::settle;

pub struct Messages {
    pub output: Arc<dyn Output>,
    /// Such as `topic densities`.
    pub place: String,
    pub key: Encoder,
    pub value: Encoder,
    /// Then a record with no value cannot tell which key it deletes.
    pub key_needs_value: bool,
    /// Whether a record's own key goes through the converters, instead of being copied.
    pub converts_keys: bool,
    /// See [`Output::row_converter`].
    pub takes_rows: bool,
    /// Any other sink takes no notice of the topic that a transform chooses.
    pub has_topics: bool,
    /// With no topic of the sink's own, a record goes to the one named by this and its stream.
    topic_prefix: Option<String>,
}

pub struct Encoder {
    converter: Arc<dyn Converter>,
    shape: Option<Box<Shape>>,
    topic: String,
    is_key: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Destination<'a> {
    /// `None` is the sink's own.
    pub topic: Option<&'a str>,
    pub is_rehearsal: bool,
}

enum Shape {
    Single(Expr),
    Fields(Vec<(String, Expr)>),
}

/// The scope of expressions over a result's columns.
struct ResultScope<'a>(&'a [(String, Option<Type>)]);

impl Messages {
    pub(super) fn plan(
        settings: &Settings,
        stages: &Stages,
        fields: &mut Fields,
        work: Option<&Work>,
        [key_converter, value_converter]: [Option<Arc<dyn Converter>>; 2],
        ends: &Ends,
    ) -> Option<Self> {
        let work = work?;
        let shape = |key, fields: &mut Fields| match work {
            Work::Aggregate(aggregation) => Shape::plan(settings, key, &mut ResultScope(&aggregation.columns), stages),
            Work::Project(_) => Shape::plan(settings, key, fields, stages),
        };
        let (key, key_uses) = fields.watching(|fields| shape(&keys::OUTPUT_KEY, fields));
        let value = shape(&keys::OUTPUT_VALUE, fields);
        if matches!(work, Work::Project(_)) {
            fields.read_headers();
        }
        let (output, place) = ends.output.clone()?;
        let [topic, prefix] = ["topic", "topic.prefix"].map(|name| Key::new(name, Kind::Text, ""));
        let topic_prefix = settings.text(&prefix).filter(|_| !settings.is_set(&topic)).map(String::from);
        if topic_prefix.is_some() && matches!(work, Work::Aggregate(_)) {
            settings.fault(&prefix, "an aggregate's results go to one topic. Name it with the key topic.");
        }
        let topic = if settings.is_set(&topic) { settings.text(&topic)? } else { "" };
        let has_own_keys = ends.input.as_ref().is_some_and(|input| input.key_converter().is_some());
        let row_converter = output.row_converter();
        if row_converter.is_some() && settings.is_set(&keys::OUTPUT_VALUE_CONVERTER) {
            settings.fault(&keys::OUTPUT_VALUE_CONVERTER, "this sink stores rows in a format of its own.");
        }
        Some(Self {
            takes_rows: row_converter.is_some(),
            output,
            place,
            key: Encoder { converter: key_converter?, shape: key.map(Box::new), topic: topic.into(), is_key: true },
            value: Encoder {
                converter: row_converter.or(value_converter)?,
                shape: value.map(Box::new),
                topic: topic.into(),
                is_key: false,
            },
            key_needs_value: !key_uses.is_empty(),
            converts_keys: has_own_keys
                || [keys::KEY_CONVERTER, keys::OUTPUT_KEY_CONVERTER].iter().all(|key| settings.is_set(key)),
            has_topics: ends.writes_topics,
            topic_prefix,
        })
    }

    /// Where a record of this stream goes unless it is routed. `None` is the sink's own topic.
    pub fn topic_of<'a>(&self, stream: &str, arena: &'a Arena) -> Option<&'a str> {
        Some(bumpalo::format!(in arena, "{}{}", self.topic_prefix.as_ref()?, stream).into_bump_str())
    }

    pub fn own_topic(&self) -> &str {
        &self.value.topic
    }
}

impl Shape {
    fn plan(settings: &Settings, key: &Key, scope: &mut dyn Scope, stages: &Stages) -> Option<Self> {
        settings.parse(key, |text| match &Syntax::parse_list(text)?[..] {
            [item] if !item.is_named => item.syntax.compile(scope, &stages.zone).map(Shape::Single),
            items => {
                let fields =
                    items.iter().map(|item| Ok((item.name.clone(), item.syntax.compile(scope, &stages.zone)?)));
                fields.collect::<Result<_>>().map(Shape::Fields)
            }
        })
    }
}

impl Encoder {
    pub fn is_shaped(&self) -> bool {
        self.shape.is_some()
    }

    /// Encodes what the config shapes, or else an object of the `default` fields. NULL gives `None`.
    pub fn encode<'a, 'o>(
        &'a self,
        cx: &Context<'_, 'a>,
        default: impl Iterator<Item = (&'a str, Value<'a>)>,
        out: &'o mut Vec<u8>,
    ) -> Result<Option<&'o [u8]>> {
        self.encode_for(Destination::default(), cx, default, out)
    }

    /// The same for any destination.
    pub fn encode_for<'a, 'o>(
        &'a self,
        to: Destination<'_>,
        cx: &Context<'_, 'a>,
        default: impl Iterator<Item = (&'a str, Value<'a>)>,
        out: &'o mut Vec<u8>,
    ) -> Result<Option<&'o [u8]>> {
        let mut object = Row::new();
        let mut add = |name, value| [Value::Text(name), settle(value)].into_iter().for_each(|part| object.push(part));
        match self.shape.as_deref() {
            Some(Shape::Single(expr)) => return self.bytes(to, &Data::schemaless(settle(expr.eval(cx)?)), out),
            Some(Shape::Fields(fields)) => {
                fields.iter().try_for_each(|(name, expr)| expr.eval(cx).map(|it| add(name, it)))?
            }
            None => default.for_each(|(name, value)| add(name, value)),
        }
        self.bytes(to, &Data::schemaless(Value::Struct(object.values())), out)
    }

    /// Encodes one value as it is.
    pub fn bytes<'o>(&self, to: Destination<'_>, data: &Data<'_>, out: &'o mut Vec<u8>) -> Result<Option<&'o [u8]>> {
        if data.value.is_null() {
            return Ok(None);
        }
        out.clear();
        let mut subject = Subject::default();
        (subject.topic, subject.is_key, subject.is_rehearsal) =
            (to.topic.unwrap_or(&self.topic), self.is_key, to.is_rehearsal);
        self.converter.encode(data, subject, out)?;
        Ok(Some(out))
    }
}

impl Scope for ResultScope<'_> {
    fn field(&mut self, path: &Path) -> Result<Slot> {
        let names = || self.0.iter().map(|column| column.0.as_str());
        let index = match &path.0[..] {
            [Step::Field(name)] => {
                names().position(|it| it == name).or_else(|| names().position(|it| loosely_equal(it, name)))
            }
            _ => None,
        };
        index.map(|index| Slot { index, kind: self.0[index].1.clone() }).ok_or_else(|| {
            Error::config(format!(
                "the results have no column {path}. They have: {}.",
                names().collect::<Vec<_>>().join(", ")
            ))
        })
    }
}
