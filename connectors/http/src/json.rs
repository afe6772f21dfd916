//! Finds the records in a body of JSON. Their text is never rewritten, so no number is rounded.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's members, in their order.
#[derive(Default)]
pub struct Object<'a>(Vec<(String, &'a str)>);

/// One JSON value, or several as in JSON Lines.
pub fn values(body: &[u8]) -> serde_json::Result<Vec<&str>> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::Deserializer::from_slice(body).into_iter::<&RawValue>().map(|value| Ok(value?.get())).collect()
}

/// `None` unless it is an array.
pub fn items(json: &str) -> Option<Vec<&str>> {
    Some(serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().map(RawValue::get).collect())
}

/// A string's contents, or a number's digits. `None` for anything else, and for the empty string.
pub fn scalar(json: &str) -> Option<String> {
    let is_number = json.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    if is_number { Some(json.to_owned()) } else { serde_json::from_str(json).ok().filter(|it: &String| !it.is_empty()) }
}

/// A GeoJSON feature becomes its properties, with `geometry` and `id` beside them. Of two fields with one name, the
/// feature's geometry keeps it, else the property; the other gets `_2`. Any other record stays as it is.
pub fn flatten(record: &str, keeps_properties: bool) -> Cow<'_, str> {
    let feature = record.contains("\"geometry\"").then(|| Object::parse(record)).flatten();
    let Some(feature) = feature.filter(|it| it.is("Feature") && it.member("geometry").is_some()) else {
        return Cow::Borrowed(record);
    };
    let properties = feature.member("properties").and_then(Object::parse).unwrap_or_default();
    let inner = properties.members().map(|(name, value)| (name, value, name == "geometry"));
    let outer = feature
        .members()
        .filter(|(name, _)| !["type", "bbox"].contains(name) && (keeps_properties || *name != "properties"))
        .map(|(name, value)| (name, value, name != "geometry" && properties.member(name).is_some()));
    let members = inner.chain(outer).map(|(name, value, is_second)| {
        format!("{}:{value}", serde_json::Value::from(format!("{name}{}", if is_second { "_2" } else { "" })))
    });
    Cow::Owned(format!("{{{}}}", Vec::from_iter(members).join(",")))
}

/// Whether a task that reads these fields wants a feature's `properties` whole, too.
pub fn keeps_properties(task: &hexline_api::Task) -> bool {
    task.fields.iter().flatten().any(|field| field == "properties")
}

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    pub fn member(&self, name: &str) -> Option<&'a str> {
        self.members().find(|member| member.0 == name).map(|member| member.1)
    }

    /// Follows names with dots between them. A name may hold dots itself, as `@odata.nextLink` does.
    pub fn at(&self, path: &str) -> Option<&'a str> {
        let descend = |(dot, _)| Object::parse(self.member(&path[..dot])?)?.at(&path[dot + 1..]);
        self.member(path).or_else(|| path.match_indices('.').find_map(descend))
    }

    /// The features, if it is a GeoJSON collection.
    pub fn features(&self) -> Option<Vec<&'a str>> {
        items(self.member("features").filter(|_| self.is("FeatureCollection"))?)
    }

    /// The paths, this many names long at most, that lead to an array which may hold records.
    pub fn lists(&self, depth: usize) -> Vec<String> {
        let paths = self.members().flat_map(|(name, value)| match value.strip_prefix('[') {
            Some(rest) if rest.trim_start().starts_with(['{', ']']) => vec![name.to_owned()],
            None if depth > 1 => {
                let inner = Object::parse(value).unwrap_or_default().lists(depth - 1);
                inner.iter().map(|path| format!("{name}.{path}")).collect()
            }
            _ => Vec::new(),
        });
        paths.collect()
    }

    fn is(&self, kind: &str) -> bool {
        self.member("type").and_then(scalar).is_some_and(|it| it.eq_ignore_ascii_case(kind))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((name, value.get()));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_becomes_flat_and_loses_no_field() {
        let feature = r#"{"type": "Feature", "id": 7, "geometry": null, "properties": {"id": 1.10, "geometry": "x"}}"#;
        assert_eq!(flatten(feature, false), r#"{"id":1.10,"geometry_2":"x","id_2":7,"geometry":null}"#);
        assert_eq!(flatten(r#"{"type": "Feature", "votes": 3}"#, false), r#"{"type": "Feature", "votes": 3}"#);
    }

    #[test]
    fn a_path_finds_names_that_hold_dots() {
        let object = Object::parse(r#"{"a": {"b.c": {"d": [{}]}}, "a.x": 1, "e": [1]}"#).unwrap();
        assert_eq!(["a.b.c.d", "a.x", "a.b"].map(|path| object.at(path)), [Some("[{}]"), Some("1"), None]);
        assert_eq!(object.lists(3), ["a.b.c.d"]);
    }
}
