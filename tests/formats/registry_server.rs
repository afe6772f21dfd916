//! The part of a schema registry's REST API that clients need, in memory.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// `app:s3cret`, in base64.
const AUTHORIZATION: &str = "Basic YXBwOnMzY3JldA==";

pub struct RegistryServer {
    pub url: String,
    pub state: Shared,
    _runtime: Runtime,
}

type Shared = Arc<Mutex<Contents>>;

#[derive(Default)]
pub struct Contents {
    /// Each has its `id`, `subject` and `version`.
    pub schemas: Vec<Value>,
    /// The next so many requests find it away.
    pub outages: usize,
    pub requests: usize,
    /// Whether a subject refuses a second schema as incompatible.
    pub is_frozen: bool,
}

impl RegistryServer {
    pub const USER_INFO: &str = "app:s3cret";

    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let state = Shared::default();
        let routes = Router::new()
            .route("/schemas/ids/{id}", get(by_id))
            .route("/subjects/{subject}", post(look_up))
            .route("/subjects/{subject}/versions", post(register))
            .route("/subjects/{subject}/versions/{version}", get(by_version))
            .fallback(async || refusal(404))
            .layer(from_fn_with_state(Arc::clone(&state), guard))
            .with_state(Arc::clone(&state));
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self { url, state, _runtime: runtime }
    }

    pub fn add(&self, subject: &str, schema: Value) -> u32 {
        self.state.lock().add(subject, schema)["id"].as_u64().unwrap() as u32
    }

    pub fn versions(&self, subject: &str) -> usize {
        self.state.lock().of(subject).count()
    }
}

impl Contents {
    fn of(&self, subject: &str) -> impl Iterator<Item = &Value> {
        self.schemas.iter().filter(move |it| it["subject"] == subject)
    }

    fn add(&mut self, subject: &str, mut schema: Value) -> Value {
        schema["id"] = (self.schemas.len() + 1).into();
        schema["version"] = (self.of(subject).count() + 1).into();
        schema["subject"] = subject.into();
        // A registry leaves out its default.
        schema.as_object_mut().unwrap().retain(|name, value| name != "schemaType" || value != "AVRO");
        self.schemas.push(schema.clone());
        schema
    }
}

async fn guard(State(state): State<Shared>, request: Request, next: Next) -> Response {
    state.lock().requests += 1;
    let outages = state.lock().outages;
    if outages > 0 {
        state.lock().outages -= 1;
        return refusal(50_301);
    }
    let is_known = request.headers().get("authorization").is_some_and(|it| it == AUTHORIZATION);
    if is_known { next.run(request).await } else { refusal(401) }
}

async fn by_id(State(state): State<Shared>, Path(id): Path<u64>) -> Response {
    found(state.lock().schemas.iter().find(|it| it["id"] == id))
}

async fn by_version(State(state): State<Shared>, Path((subject, version)): Path<(String, String)>) -> Response {
    found(
        state
            .lock()
            .of(&subject)
            .filter(|it| version.parse().ok().is_none_or(|number: u64| it["version"] == number))
            .last(),
    )
}

async fn look_up(State(state): State<Shared>, Path(subject): Path<String>, Json(schema): Json<Value>) -> Response {
    found(state.lock().of(&subject).find(|it| it["schema"] == schema["schema"]))
}

async fn register(State(state): State<Shared>, Path(subject): Path<String>, Json(schema): Json<Value>) -> Response {
    let mut contents = state.lock();
    let known = contents.of(&subject).find(|it| it["schema"] == schema["schema"]).cloned();
    if known.is_none() && contents.is_frozen && contents.of(&subject).next().is_some() {
        return refusal(409);
    }
    found(Some(&known.unwrap_or_else(|| contents.add(&subject, schema))))
}

fn found(schema: Option<&Value>) -> Response {
    schema.map_or_else(|| refusal(40_403), |schema| Json(schema).into_response())
}

/// A code of five digits begins with its status.
fn refusal(code: u16) -> Response {
    let status = StatusCode::from_u16(if code > 999 { code / 100 } else { code }).unwrap();
    (status, Json(json!({"error_code": code, "message": status.canonical_reason()}))).into_response()
}
