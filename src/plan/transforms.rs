//! The chain that `transforms` and `predicates` name.

use std::sync::Arc;

use hexline_api::{Arena, Error, Key, Kind, Message, Plugin, Predicate, Result, Settings, Transform, Verdict};

use super::plugins::short_class_name;
use super::{Declared, Fields, Plugins, keys};

const TYPE: Key = Key::new("type", Kind::Text, "The plugin's class name.").required().defining();
const PREDICATE: Key = Key::new("predicate", Kind::Text, "One of `predicates`.").defining();
const NEGATE: Key = Key::new("negate", Kind::Bool, "Whether the predicate is reversed.").default("false").defining();

pub struct Transforms {
    steps: Vec<Step>,
    /// Then a record starts with the topic that it came from. As in Connect, a source's has the one that it goes to.
    pub reads_topics: bool,
    /// Whether the config says how keys are read.
    pub knows_keys: bool,
}

pub struct Step {
    alias: String,
    pub class: String,
    transform: Arc<dyn Transform>,
    /// With the answer for which the transform applies.
    condition: Option<(Arc<dyn Predicate>, bool)>,
}

impl Transforms {
    pub(super) const NONE: &Self = &Self { steps: Vec::new(), reads_topics: false, knows_keys: false };

    pub(super) fn plan(
        settings: &Settings,
        Plugins { transforms, predicates, .. }: &Plugins,
        fields: &mut Fields,
        declared: &mut Declared,
    ) -> Self {
        let predicates: Vec<_> = entries(settings, &keys::PREDICATES)
            .map(|(alias, own)| (alias, configure(predicates, &own, declared)))
            .collect();
        let step = |(alias, own): (&str, Settings)| {
            declared.add(&own, &[PREDICATE, NEGATE]);
            let condition = own.parse(&PREDICATE, |name| {
                let found = predicates.iter().find(|predicate| predicate.0 == name);
                found.ok_or_else(|| Error::config(format!("{name:?} is not listed in the key predicates.")))
            });
            let is_negated = own.flag(&NEGATE);
            if is_negated && !own.is_set(&PREDICATE) {
                own.fault(&NEGATE, "there is no predicate to negate.");
            }
            Some(Step {
                alias: alias.to_owned(),
                transform: configure(transforms, &own, declared)?,
                class: own.text(&TYPE)?.to_owned(),
                condition: condition.and_then(|(_, predicate)| Some((predicate.clone()?, !is_negated))),
            })
        };
        let steps: Vec<_> = entries(settings, &keys::TRANSFORMS).filter_map(step).collect();
        if !steps.is_empty() {
            fields.read_headers();
        }
        let reads_topics =
            ["topics", "topics.regex"].iter().any(|name| settings.is_set(&Key::new(name, Kind::Text, "")));
        Self { steps, reads_topics, knows_keys: settings.is_set(&keys::KEY_CONVERTER) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

impl Step {
    /// Returns false if the record is dropped.
    pub fn apply<'a>(&'a self, message: &mut Message<'a>, arena: &'a Arena) -> Result<bool> {
        if self.condition.as_ref().is_some_and(|(predicate, wanted)| predicate.holds(message) != *wanted) {
            return Ok(true);
        }
        let verdict = self.transform.apply(message, arena);
        Ok(verdict.map_err(|error| error.at(format_args!("transform {}", self.alias)))? == Verdict::Keep)
    }
}

/// Each alias in the list, and the keys under it.
fn entries<'a>(settings: &Settings<'a>, list: &Key) -> impl Iterator<Item = (&'a str, Settings<'a>)> {
    let aliases = settings.names(list);
    if let Some((_, twice)) = aliases.iter().enumerate().find(|(at, alias)| aliases[..*at].contains(alias)) {
        settings.fault(list, format_args!("{twice:?} is listed twice."));
    }
    aliases.into_iter().map(move |alias| (alias, settings.under(&format!("{}.{alias}.", list.name))))
}

fn configure<T: ?Sized>(plugins: &[Plugin<T>], settings: &Settings, declared: &mut Declared) -> Option<Arc<T>> {
    declared.add(settings, &[TYPE]);
    let plugin = settings.parse(&TYPE, |name| {
        let is_named = |plugin: &&Plugin<T>| short_class_name(plugin.name).eq_ignore_ascii_case(short_class_name(name));
        plugins.iter().find(|plugin| plugin.name == name).or_else(|| plugins.iter().find(is_named)).ok_or_else(|| {
            let installed: Vec<_> = plugins.iter().map(|plugin| short_class_name(plugin.name)).collect();
            Error::config(format!("{name:?} is not installed. These are: {}.", installed.join(", ")))
        })
    });
    let Some(plugin) = plugin else {
        declared.add(settings, &[Key::new("", Kind::Prefix, "")]);
        return None;
    };
    declared.add(settings, plugin.keys);
    (plugin.configure)(settings)
}

impl Fields {
    /// Has the source hand over each record's headers.
    pub(super) fn read_headers(&mut self) {
        if !self.headers.contains(&None) {
            self.headers.push(None);
        }
    }
}
