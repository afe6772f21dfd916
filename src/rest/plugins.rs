//! The routes that list plugins and validate a config.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hexline_api::{Config, Error, Fault, Key, Kind, Plugin};
use serde_json::{Value, json};

use super::Shared;
use super::about::VERSION;
use super::reply::{Reply, error};
use super::request::{Document, Flags};
use crate::plan::{Plugins, config_from_json, keys};
use crate::runtime::Worker;

struct Installed {
    name: &'static str,
    kind: &'static str,
    keys: Vec<Key>,
}

pub async fn list(worker: Shared, Query(flags): Query<Flags>) -> Reply<Json<Value>> {
    let wants_all = flags.get("connectorsOnly").is_some() && !flags.is_on("connectorsOnly")?;
    let plugins = installed(&worker).into_iter().filter(|it| wants_all || ["sink", "source"].contains(&it.kind));
    Ok(Json(plugins.map(|it| json!({"class": it.name, "type": it.kind, "version": VERSION})).collect()))
}

pub async fn keys(worker: Shared, Path(class): Path<String>) -> Response {
    let plugins = installed(&worker);
    match Plugins::find(plugins.iter().map(|it| it.name), &class) {
        Ok(at) => {
            let keys = plugins[at].keys.iter().filter(|key| key.kind != Kind::Prefix);
            Json(Value::from_iter(keys.enumerate().map(|(order, key)| definition(key, order)))).into_response()
        }
        Err(unknown) => error(StatusCode::NOT_FOUND, unknown),
    }
}

/// Answers 200 however wrong the config is.
pub async fn validate(worker: Shared, Path(class): Path<String>, Document(body): Document) -> Reply<Json<Value>> {
    let planner = &worker.host.planner;
    let mut config = config_from_json(&body)?;
    // A short name in the path can stand for two classes, and the config then says which.
    let given = config.get(keys::CLASS.name).and_then(|given| planner.plugins.class(given.trim()).ok());
    let class = match given.filter(|given| Plugins::find([given.name].into_iter(), &class).is_ok()) {
        Some(given) => given,
        None => planner.plugins.class(&class)?,
    };
    match config.get(keys::CLASS.name) {
        Some(given) if planner.plugins.class(given.trim())?.name != class.name => {
            return Err(Error::config(format!(
                "The config's connector.class is {given}, and the path names {}.",
                class.name
            ))
            .into());
        }
        Some(_) => {}
        None => config.set(keys::CLASS.name, class.name),
    }

    let faults = worker.plan(&config).err().unwrap_or_default();
    let shown = worker.mask(&config);
    let all = class.all_keys();
    let declared: Vec<_> = all.iter().filter(|key| key.kind != Kind::Prefix).collect();
    let others: BTreeSet<_> = faults
        .iter()
        .map(|fault| fault.key.as_str())
        .filter(|name| declared.iter().all(|key| key.name != *name))
        .collect();
    let declared = declared
        .iter()
        .enumerate()
        .map(|(order, key)| (definition(key, order), value(key.name, Some(key), &shown, &faults)));
    let others = others.iter().map(|name| (Value::Null, value(name, None, &shown, &faults)));
    let configs: Vec<_> =
        declared.chain(others).map(|(definition, value)| json!({"definition": definition, "value": value})).collect();
    Ok(Json(json!({"name": class.name, "error_count": faults.len(), "groups": ["Common"], "configs": configs})))
}

fn installed(worker: &Worker) -> Vec<Installed> {
    fn each<T: ?Sized>(plugins: &[Plugin<T>], kind: &'static str) -> impl Iterator<Item = Installed> {
        plugins.iter().map(move |it| Installed { name: it.name, kind, keys: it.keys.to_vec() })
    }
    let plugins = &worker.host.planner.plugins;
    let classes =
        plugins.classes().into_iter().map(|it| Installed { name: it.name, kind: it.kind(), keys: it.all_keys() });
    let others = each(&plugins.converters, "converter").chain(each(&plugins.transforms, "transformation"));
    classes.chain(others).chain(each(&plugins.predicates, "predicate")).collect()
}

fn definition(key: &Key, order: usize) -> Value {
    let kind = match key.kind {
        Kind::Secret => "PASSWORD",
        Kind::Bool => "BOOLEAN",
        Kind::Int { .. } => "LONG",
        Kind::Names => "LIST",
        _ => "STRING",
    };
    json!({
        "name": key.name,
        "type": kind,
        "required": key.is_required,
        "default_value": key.default,
        "importance": if key.is_required { "HIGH" } else { "MEDIUM" },
        "documentation": key.help,
        "group": "Common",
        "width": "NONE",
        "display_name": key.name,
        "dependents": [],
        // Kafka 4 has renamed it.
        "order": order + 1,
        "order_in_group": order + 1,
    })
}

fn value(name: &str, key: Option<&Key>, config: &Config, faults: &[Fault]) -> Value {
    json!({
        "name": name,
        // An unknown key may be a misspelt secret.
        "value": key.and_then(|key| config.get(name).or(key.default)),
        "recommended_values": if let Some(Key { kind: Kind::Choice(words), .. }) = key { *words } else { &[] },
        "errors": Vec::from_iter(faults.iter().filter(|fault| fault.key == name).map(|fault| &fault.message)),
        "visible": true,
    })
}
