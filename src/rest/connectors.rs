//! The routes that create, read, change and remove connectors.

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use hexline_api::{Config, Error};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::reply::Reply;
use super::request::{Document, Flags};
use super::users::User;
use super::{Shared, status};
use crate::plan::{config_from_json, keys, named};
use crate::runtime::{Condition, Overview, Put, TargetState, Worker};

pub async fn list(
    State(worker): Shared,
    user: Option<Extension<User>>,
    Query(Flags(query)): Query<Flags>,
) -> Reply<Json<Value>> {
    let mut names = worker.names().await;
    names.retain(|name| user.as_ref().is_none_or(|user| user.sees(name)));
    let expands = |part: &str| query.iter().any(|(key, value)| key == "expand" && value == part);
    if query.iter().all(|(key, _)| key != "expand") {
        return Ok(Json(json!(names)));
    }
    let mut expanded = json!({});
    for overview in worker.overviews(names).await {
        let name = overview.entry.name.clone();
        expanded[&name] = json!({});
        if expands("status") {
            expanded[&name]["status"] = status::describe(&worker, &overview);
        }
        if expands("info") {
            expanded[&name]["info"] = info(&worker, &overview);
        }
    }
    Ok(Json(expanded))
}

pub async fn create(State(worker): Shared, Document(body): Document) -> Reply {
    if !body["config"].is_object() {
        return Err(Error::config(r#"The body must be {"name": …, "config": {…}}."#).into());
    }
    let state = match &body["initial_state"] {
        Value::Null => TargetState::Running,
        state => serde_json::from_value(json!(state.as_str().map(str::to_uppercase)))
            .map_err(|_| Error::config("initial_state is RUNNING, PAUSED or STOPPED."))?,
    };
    let config = config_from_json(&body)?;
    worker.put(&config, Put::New(state)).await?;
    Ok(created(&worker, &worker.overview(config.get(keys::NAME.name).unwrap_or_default()).await?))
}

pub async fn read(State(worker): Shared, Path(name): Path<String>) -> Reply<Json<Value>> {
    worker.refresh().await;
    Ok(Json(info(&worker, &worker.overview(&name).await?)))
}

pub async fn read_config(worker: Shared, name: Path<String>) -> Reply<Json<Value>> {
    Ok(Json(read(worker, name).await?["config"].take()))
}

pub async fn put_config(State(worker): Shared, Path(name): Path<String>, Document(body): Document) -> Reply {
    let is_new = worker.put(&named(config_from_json(&body)?, &name)?, Put::NewOrChanged).await?;
    let overview = worker.overview(name.trim()).await?;
    Ok(if is_new { created(&worker, &overview) } else { Json(info(&worker, &overview)).into_response() })
}

pub async fn patch_config(
    State(worker): Shared,
    Path(name): Path<String>,
    Document(body): Document,
) -> Reply<Json<Value>> {
    let changes = config_from_json(&body)?;
    let edit = |old: Config| {
        let kept = old.iter().filter(|(key, _)| body.get(key) != Some(&Value::Null));
        named(kept.chain(changes.iter()).collect(), &name)
    };
    worker.patch(&name, edit).await?;
    Ok(Json(info(&worker, &worker.overview(&name).await?)))
}

pub async fn delete(State(worker): Shared, Path(name): Path<String>) -> Reply<StatusCode> {
    worker.delete(&name).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn pause(State(worker): Shared, Path(name): Path<String>) -> Reply<StatusCode> {
    worker.set_state(&name, Some(TargetState::Paused)).await.map(|()| StatusCode::ACCEPTED)
}

pub async fn resume(State(worker): Shared, Path(name): Path<String>) -> Reply<StatusCode> {
    worker.set_state(&name, Some(TargetState::Running)).await.map(|()| StatusCode::ACCEPTED)
}

pub async fn stop(State(worker): Shared, Path(name): Path<String>) -> Reply<StatusCode> {
    worker.set_state(&name, Some(TargetState::Stopped)).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn restart(State(worker): Shared, Path(name): Path<String>, Query(flags): Query<Flags>) -> Reply {
    let (include_tasks, only_failed) = (flags.is_on("includeTasks")?, flags.is_on("onlyFailed")?);
    if !only_failed || matches!(worker.overview(&name).await?.worst_condition(), Condition::Failed(_)) {
        worker.set_state(&name, None).await?;
    }
    if !include_tasks && !only_failed {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok((StatusCode::ACCEPTED, Json(status::describe(&worker, &worker.overview(&name).await?))).into_response())
}

pub fn path_of(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    format!("/connectors/{}", utf8_percent_encode(name, ESCAPED))
}

fn created(worker: &Worker, overview: &Overview) -> Response {
    let location = path_of(&overview.entry.name);
    (StatusCode::CREATED, [(header::LOCATION, location)], Json(info(worker, overview))).into_response()
}

fn info(worker: &Worker, overview: &Overview) -> Value {
    let entry = &overview.entry;
    json!({
        "name": entry.name,
        "config": worker.mask(&entry.config).iter().collect::<Value>(),
        "tasks": Vec::from_iter(status::tasks(overview).map(|task| json!({"connector": entry.name, "task": task}))),
        "type": status::kind(worker, overview),
    })
}
