//! `/admin/loggers`, as in Kafka Connect.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tracing::level_filters::LevelFilter;

use super::reply::error;
use super::request::{Document, Flags};
use crate::log_levels::{self, Logger, MOST_LOGGERS};

pub async fn list() -> Json<Value> {
    Json(log_levels::all().into_iter().map(|(name, logger)| (name, describe(logger))).collect())
}

pub async fn read(Path(name): Path<String>) -> Response {
    match log_levels::find(&name) {
        Some(logger) => Json(describe(logger)).into_response(),
        None => error(StatusCode::NOT_FOUND, format_args!("Logger {name} not found.")),
    }
}

/// Sets the logger and those below it, and answers with their names.
pub async fn set(Path(name): Path<String>, Query(flags): Query<Flags>, Document(body): Document) -> Response {
    let Some(word) = body["level"].as_str() else {
        return error(StatusCode::BAD_REQUEST, r#"The body must name a level, as in {"level": "DEBUG"}."#);
    };
    let level = match word.to_uppercase().as_str() {
        "ALL" => LevelFilter::TRACE,
        "FATAL" => LevelFilter::ERROR,
        word => match word.parse() {
            Ok(level) if word.starts_with(char::is_alphabetic) => level,
            _ => return error(StatusCode::NOT_FOUND, "The level is OFF, ERROR, WARN, INFO, DEBUG or TRACE."),
        },
    };
    let Some(changed) = log_levels::set(&name, level) else {
        return error(StatusCode::BAD_REQUEST, format_args!("At most {MOST_LOGGERS} loggers have a level."));
    };
    match flags.get("scope") {
        Some(scope) if scope.eq_ignore_ascii_case("cluster") => StatusCode::NO_CONTENT.into_response(),
        _ => Json(changed).into_response(),
    }
}

fn describe(logger: Logger) -> Value {
    json!({"level": logger.level.to_string().to_uppercase(), "last_modified": logger.last_modified})
}
