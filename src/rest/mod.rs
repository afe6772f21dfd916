//! Kafka Connect's REST API: its paths, bodies and status codes.

mod about;
mod access;
mod connectors;
mod dead_letters;
mod loggers;
mod metrics;
mod offsets;
mod openapi;
mod page;
mod plugins;
mod preview;
mod records;
mod reply;
mod request;
mod results;
mod routes;
mod status;
mod tasks;
mod users;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::{Router, middleware};

use crate::runtime::Worker;
pub use access::Access;

type Shared = State<Arc<Worker>>;

pub fn router(worker: Arc<Worker>, access: Access) -> Router {
    let mut router = page::routes();
    for route in routes::all() {
        if route.path != "/" {
            router = router.route(&format!("{}/", route.path), route.handler.clone());
        }
        router = router.route(route.path, route.handler);
    }
    router
        .layer(DefaultBodyLimit::max(request::LARGEST_BODY))
        .layer(middleware::from_fn_with_state(Arc::new(access), access::guard))
        .layer(middleware::map_response(reply::as_connect_error))
        .with_state(worker)
}
