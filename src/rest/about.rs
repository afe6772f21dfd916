//! The routes that tell of the worker itself.

use std::sync::{Arc, OnceLock};

use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Shared;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn version(worker: Shared) -> Json<Value> {
    static CLUSTER: OnceLock<String> = OnceLock::new();
    let host = Arc::clone(&worker.host);
    if CLUSTER.get().is_none()
        && let Ok(Some(id)) = tokio::task::spawn_blocking(move || host.kafka_cluster_id()).await
    {
        CLUSTER.get_or_init(|| id);
    }
    Json(json!({"version": VERSION, "commit": "", "kafka_cluster_id": CLUSTER.get()}))
}

pub async fn health(worker: Shared) -> (StatusCode, Json<Value>) {
    let (code, status, message) = match worker.check_catalog().await {
        Ok(()) => (StatusCode::OK, "healthy", "The worker is ready to handle requests.".to_owned()),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, "unhealthy", error.to_string()),
    };
    (code, Json(json!({"status": status, "message": message})))
}

pub async fn live() -> StatusCode {
    StatusCode::OK
}

/// Anyone may ask, so it gives no cause.
pub async fn ready(worker: Shared) -> StatusCode {
    if worker.check_catalog().await.is_ok() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

pub async fn workers(worker: Shared) -> Json<Vec<String>> {
    Json(worker.worker_ids())
}
