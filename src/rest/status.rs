//! A connector's status: Connect's fields, and then hexline's own.

use std::ops::Range;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Value, json};

use super::about::VERSION;
use super::reply::Reply;
use crate::plan::keys;
use crate::runtime::{Condition, Overview, TargetState, Topology, Worker};

pub async fn read(State(worker): State<Arc<Worker>>, Path(name): Path<String>) -> Reply<Json<Value>> {
    Ok(Json(describe(&worker, &worker.overview(&name).await?)))
}

pub async fn topology(State(worker): State<Arc<Worker>>, Path(name): Path<String>) -> Reply<Json<Topology>> {
    let ((plan, _), Overview { entry, report, .. }) =
        (worker.plan_and_store(&name).await?, worker.overview(&name).await?);
    Ok(Json(Topology::of(&plan, &worker.mask(&entry.config), &report)))
}

pub fn describe(worker: &Worker, overview: &Overview) -> Value {
    let Overview { entry, condition, elsewhere, report, .. } = overview;
    let state_on = |worker: &str, condition: &Condition| {
        let mut state = json!({"state": entry.state, "worker_id": worker, "version": VERSION});
        match condition {
            Condition::Working => {}
            Condition::Waiting(reason) => state["trace"] = json!(reason),
            Condition::Failed(reason) => (state["state"], state["trace"]) = (json!("FAILED"), json!(reason)),
        }
        state
    };
    let connector = state_on(&worker.host.id, if overview.tasks == 0 { condition } else { &Condition::Working });
    let mut states = vec![state_on(&worker.host.id, condition)];
    states.extend(elsewhere.iter().map(|(worker, condition)| state_on(worker, condition)));
    let tasks =
        Value::from_iter(tasks(overview).map(|id| merged(json!({"id": id}), states[id / overview.tasks].clone())));

    let mut status =
        json!({"name": entry.name, "connector": connector, "tasks": tasks, "type": kind(worker, overview)});
    if let Condition::Waiting(reason) = overview.worst_condition() {
        status["waiting"] = json!(reason);
    }
    merged(status, json!(report))
}

/// This worker's come first. A stopped connector has none.
pub fn tasks(overview: &Overview) -> Range<usize> {
    0..if overview.entry.state == TargetState::Stopped { 0 } else { overview.tasks * (1 + overview.elsewhere.len()) }
}

pub fn kind(worker: &Worker, overview: &Overview) -> &'static str {
    let class = overview.entry.config.get(keys::CLASS.name).unwrap_or_default();
    worker.host.planner.plugins.class(class.trim()).map_or("unknown", |class| class.kind())
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}
