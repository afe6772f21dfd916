//! The routes of a connector's tasks. They all have the connector's config, and restart together.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::reply::Reply;
use super::{Shared, status};
use crate::runtime::Rejection;

pub async fn list(worker: Shared, Path(name): Path<String>) -> Reply<Json<Value>> {
    worker.refresh().await;
    let overview = worker.overview(&name).await?;
    let config: Value = worker.mask(&overview.entry.config).iter().collect();
    let describe = |task| json!({"id": {"connector": name, "task": task}, "config": config});
    Ok(Json(status::tasks(&overview).map(describe).collect()))
}

pub async fn status(worker: Shared, Path((name, task)): Path<(String, String)>) -> Reply<Json<Value>> {
    let status = status::describe(&worker, &worker.overview(&name).await?);
    let found = task.parse().ok().and_then(|index: usize| status["tasks"].get(index));
    found.cloned().map(Json).ok_or_else(|| Rejection::Unknown(format!("{name} task {task}")))
}

pub async fn restart(worker: Shared, Path((name, task)): Path<(String, String)>) -> Reply<StatusCode> {
    let _ = status(worker.clone(), Path((name.clone(), task))).await?;
    worker.set_state(&name, None).await.map(|()| StatusCode::NO_CONTENT)
}
