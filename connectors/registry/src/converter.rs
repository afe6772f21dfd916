//! What the three formats share: finding a message's schema, and the registry's framing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hexline_api::{Arena, Converter, Data, Decoder, Error, Key, Kind, Path, Result, Schema, Settings, Subject, Value};
use parking_lot::Mutex;

use crate::client::{self, Registered, Registry, Source};
use crate::inferred::{grow, recover};

const FILE: Key = Key::new(
    "schema.file",
    Kind::Text,
    "A schema on the worker's disk. With no registry, messages have no schema id before them.",
)
.defining();
const MESSAGE: Key =
    Key::new("schema.message", Kind::Text, "Protobuf's message type. Unset, it is the file's first.").defining();
const REGISTERS: Key =
    Key::new("auto.register.schemas", Kind::Bool, "Whether a schema that is written is added to the registry.")
        .default("true");
const USES_LATEST: Key =
    Key::new("use.latest.version", Kind::Bool, "Whether messages are written by their subject's latest schema.")
        .default("false");

pub const KEYS: &[Key] = &[
    client::URL,
    FILE,
    MESSAGE,
    REGISTERS,
    USES_LATEST,
    client::USER_INFO,
    client::AUTH_SOURCE,
    client::TOKEN,
    client::TRUSTSTORE,
];

/// For each cache, which is then emptied.
const MOST_SCHEMAS: usize = 1000;
const REFUSED_FOR: Duration = Duration::from_secs(1);

/// One schema, ready for use.
pub trait Format: Sized + Send + Sync + 'static {
    /// The registry's word for it.
    const KIND: &str;

    fn compile(source: &Source, setting: &Setting) -> Result<Self>;

    /// The schema, in this format's language, for values of one of Connect's.
    fn describe(schema: &Schema) -> Result<String>;

    /// Connect's schema for the values that it writes.
    fn schema(&self) -> Arc<Schema>;

    fn read<'a>(&self, bytes: &'a [u8], arena: &'a Arena) -> Result<Data<'a>>;

    /// Matches fields by name, and refuses what the schema has no place for.
    fn write(&self, value: Value<'_>, out: &mut Vec<u8>) -> Result<()>;
}

pub struct Setting {
    pub file: Option<PathBuf>,
    pub message: Option<String>,
    /// Whether messages begin with a schema's id.
    pub is_framed: bool,
}

struct Schemas<F> {
    registry: Option<Registry>,
    setting: Setting,
    registers: bool,
    uses_latest: bool,
    writers: Mutex<HashMap<Purpose, Arc<Writer<F>>>>,
}

/// The subject, and whether this is a rehearsal.
type Purpose = (String, bool);

struct Writer<F> {
    id: Option<u32>,
    format: F,
    /// What it was made from, unless it is the user's own.
    derived_from: Option<Arc<Schema>>,
}

struct Shared<F>(Arc<Schemas<F>>);

struct Reader<F> {
    schemas: Arc<Schemas<F>>,
    /// By id. The file's has none.
    known: HashMap<Option<u32>, F>,
    /// So that a run of records with an unknown id does not ask for each.
    refused: HashMap<u32, (Instant, Error)>,
}

pub fn configure<F: Format>(settings: &Settings<'_>) -> Option<Arc<dyn Converter>> {
    let (registry, is_framed) = (Registry::configure(settings), settings.is_set(&client::URL));
    let (file, message) = (settings.text(&FILE).map(PathBuf::from), settings.text(&MESSAGE).map(String::from));
    if !is_framed && file.is_none() {
        settings.fault(&client::URL, format_args!("this converter needs this key, or {}.", settings.name(&FILE)));
    }
    Some(Arc::new(Shared(Arc::new(Schemas::<F> {
        registry,
        setting: Setting { file, message, is_framed },
        registers: settings.flag(&REGISTERS),
        uses_latest: settings.flag(&USES_LATEST),
        writers: Mutex::default(),
    }))))
}

impl<F: Format> Converter for Shared<F> {
    fn decoder(&self, _: &[Path]) -> Box<dyn Decoder> {
        Box::new(Reader { schemas: Arc::clone(&self.0), known: HashMap::new(), refused: HashMap::new() })
    }

    fn encode(
        &self,
        data: &Data<'_>,
        Subject { topic, is_key, is_rehearsal, .. }: Subject<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let arena = Arena::new();
        let (value, schema) = data.described(&arena);
        let subject = format!("{topic}-{}", if is_key { "key" } else { "value" });
        let writer = self.0.writer((subject, is_rehearsal), schema, data.schema.is_none())?;
        if let Some(id) = writer.id {
            out.push(0);
            out.extend(id.to_be_bytes());
        }
        writer.format.write(value, out)
    }
}

impl<F: Format> Decoder for Reader<F> {
    fn read<'a>(&mut self, bytes: &'a [u8], arena: &'a Arena) -> Result<Data<'a>> {
        let (id, body) = match (self.schemas.setting.is_framed, bytes) {
            (false, _) => (None, bytes),
            (true, [0, a, b, c, d, body @ ..]) => (Some(u32::from_be_bytes([*a, *b, *c, *d])), body),
            (true, _) => {
                let advice = json_advice(bytes).unwrap_or("For messages without, give schema.file and no registry.");
                return Err(Error::record(format_args!(
                    "it does not begin with a zero byte and a schema's id. {advice}"
                )));
            }
        };
        if !self.known.contains_key(&id) {
            let format = match id.zip(self.schemas.registry.as_ref()) {
                Some((id, registry)) => {
                    if let Some((_, error)) = self.refused.get(&id).filter(|(time, _)| time.elapsed() < REFUSED_FOR) {
                        return Err(error.clone());
                    }
                    let format = registry.by_id(id).and_then(|schema| self.schemas.compile(&schema));
                    format.inspect_err(|error| {
                        _ = make_room(&mut self.refused).insert(id, (Instant::now(), error.clone()))
                    })?
                }
                None => self.schemas.compile_file()?.1,
            };
            make_room(&mut self.known).insert(id, format);
        }
        self.known[&id].read(body, arena).map_err(|error| match (id, bytes) {
            (Some(id), _) => error.at(format_args!("by schema {id}")),
            (None, [0, 0, ..]) => {
                Error::record(format_args!("{error} If it begins with a schema's id, give schema.registry.url."))
            }
            (None, _) => Error::record(format_args!(
                "{error} {}",
                json_advice(bytes).filter(|_| F::KIND != "JSON").unwrap_or("Check schema.file.")
            )),
        })
    }
}

impl<F: Format> Schemas<F> {
    fn writer(&self, purpose: Purpose, mut schema: Arc<Schema>, is_inferred: bool) -> Result<Arc<Writer<F>>> {
        let mut writers = self.writers.lock();
        let ((subject, is_rehearsal), known) = (&purpose, writers.get(&purpose));
        if let Some(writer) = known.filter(|writer| writer.derived_from.is_none()) {
            return Ok(Arc::clone(writer));
        }
        if is_inferred && !self.uses_latest && self.setting.file.is_none() {
            let before = match known {
                Some(writer) => writer.derived_from.clone(),
                None => self.inferred_earlier(subject)?,
            };
            schema = Arc::new(grow(before.as_deref(), &schema)?);
        }
        if let Some(writer) = known.filter(|writer| writer.derived_from.as_ref() == Some(&schema)) {
            return Ok(Arc::clone(writer));
        }
        let register = |text: &str| {
            self.registry
                .as_ref()
                .map(|it| if *is_rehearsal { Ok(0) } else { it.register(subject, F::KIND, text, self.registers) })
                .transpose()
        };
        let writer = Arc::new(match &self.registry {
            Some(registry) if self.uses_latest => {
                let latest = registry.latest(subject)?.ok_or_else(|| {
                    Error::config(format_args!(
                        "use.latest.version is true, but the registry has no subject {subject}."
                    ))
                })?;
                Writer { id: Some(latest.id), format: self.compile(&latest)?, derived_from: None }
            }
            _ if self.setting.file.is_some() => {
                let (text, format) = self.compile_file()?;
                Writer { id: register(&text)?, format, derived_from: None }
            }
            _ => {
                let (text, format) = self.derive(&schema)?;
                Writer { id: register(&text)?, format, derived_from: Some(schema) }
            }
        });
        make_room(&mut writers).insert(purpose, Arc::clone(&writer));
        Ok(writer)
    }

    /// The subject's latest schema, if it is one that an earlier run could have inferred.
    fn inferred_earlier(&self, subject: &str) -> Result<Option<Arc<Schema>>> {
        let latest = self.registry.as_ref().map(|registry| registry.latest(subject)).transpose()?.flatten();
        let Some(latest) = latest.and_then(|latest| self.compile(&latest).ok()) else { return Ok(None) };
        let recovered = recover(&latest.schema());
        Ok(self.derive(&recovered).is_ok_and(|(_, again)| again.schema() == latest.schema()).then(|| recovered.into()))
    }

    fn derive(&self, schema: &Schema) -> Result<(String, F)> {
        let source = Source { text: F::describe(schema)?, references: Vec::new() };
        F::compile(&source, &self.setting).map(|format| (source.text, format))
    }

    fn compile(&self, Registered { id, kind, source }: &Registered) -> Result<F> {
        if kind != F::KIND {
            let fitting = match kind.as_str() {
                "PROTOBUF" => "ProtobufConverter",
                "JSON" => "JsonSchemaConverter",
                _ => "AvroConverter",
            };
            return Err(Error::record(format_args!("schema {id} is of the type {kind}. Use {fitting}.")));
        }
        F::compile(source, &self.setting).map_err(|error| error.at(format_args!("schema {id}")))
    }

    fn compile_file(&self) -> Result<(String, F)> {
        let path = self.setting.file.clone().unwrap_or_default();
        let blame =
            |error: &dyn std::fmt::Display| Error::config(format_args!("schema.file {}: {error}", path.display()));
        let text = std::fs::read_to_string(&path).map_err(|error| blame(&error))?;
        let source = Source { text: text.trim_start_matches('\u{feff}').to_owned(), references: Vec::new() };
        let format = F::compile(&source, &self.setting).map_err(|error| blame(&error))?;
        Ok((source.text, format))
    }
}

fn make_room<K, V>(cache: &mut HashMap<K, V>) -> &mut HashMap<K, V> {
    if cache.len() >= MOST_SCHEMAS {
        cache.clear();
    }
    cache
}

fn json_advice(bytes: &[u8]) -> Option<&'static str> {
    serde_json::from_slice::<serde_json::Value>(bytes).ok().map(|_| "It looks like plain JSON: use JsonConverter.")
}
