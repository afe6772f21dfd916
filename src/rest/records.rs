//! `POST /connectors/{name}/records`: the way into an `HttpPush`.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use hexline_api::{Error, ErrorKind};
use hexline_http::HttpPush;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::reply::{Reply, error};
use crate::runtime::{Condition, TargetState, Worker};

/// How long a request waits for a connector that is starting.
const START_WAIT: Duration = Duration::from_secs(10);
const START_LOOK_INTERVAL: Duration = Duration::from_millis(50);
const COMMIT_WAIT: Duration = Duration::from_secs(30);

pub async fn push(State(worker): State<Arc<Worker>>, Path(name): Path<String>, body: Body) -> Reply {
    let Ok(body) = to_bytes(body, HttpPush::LARGEST_BODY).await else {
        let cause =
            format!("The body is larger than {} MB, or broke off. Send it in parts.", HttpPush::LARGEST_BODY >> 20);
        return Ok(error(StatusCode::PAYLOAD_TOO_LARGE, cause));
    };
    let inbox = match timeout(START_WAIT, open_inbox(&worker, &name)).await {
        Ok(found) => match found? {
            Ok(inbox) => inbox,
            Err(hindrance) => return Ok(error(StatusCode::CONFLICT, format_args!("Connector {name} {hindrance}"))),
        },
        Err(_) => return Ok(try_again(StatusCode::SERVICE_UNAVAILABLE, "The connector is waiting; see its status.")),
    };
    let receipt = match tokio::task::spawn_blocking(move || inbox.offer(&body)).await.map_err(Error::fatal)? {
        Err(refusal) if refusal.kind() == ErrorKind::Outage => {
            return Ok(try_again(StatusCode::TOO_MANY_REQUESTS, &refusal.to_string()));
        }
        offered => offered?,
    };
    let records = receipt.records;
    Ok(match timeout(COMMIT_WAIT, receipt.is_committed()).await {
        Ok(true) => Json(json!({"records": records})).into_response(),
        _ => try_again(
            StatusCode::SERVICE_UNAVAILABLE,
            "No commit was confirmed, so these records may or may not be stored. The connector's status gives the cause.",
        ),
    })
}

/// Waits until the connector takes records, or says why it will not.
async fn open_inbox(worker: &Worker, name: &str) -> Reply<Result<Arc<HttpPush>, String>> {
    loop {
        match worker.inbox(name) {
            Some(Ok(inbox)) if inbox.is_open() => return Ok(Ok(inbox)),
            Some(Err(cause)) => return Ok(Err(cause.to_string())),
            _ => {}
        }
        let overview = worker.overview(name).await?;
        match overview.condition {
            Condition::Failed(cause) => return Ok(Err(format!("has failed: {cause}"))),
            _ if overview.entry.state != TargetState::Running => return Ok(Err("is not running. Resume it.".into())),
            _ => sleep(START_LOOK_INTERVAL).await,
        }
    }
}

fn try_again(status: StatusCode, message: &str) -> Response {
    ([(header::RETRY_AFTER, "1")], error(status, message)).into_response()
}
