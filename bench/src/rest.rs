//! A client of Kafka Connect's REST API, which hexline has too.

use std::cell::Cell;
use std::net::{SocketAddr, TcpListener};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Response;

use crate::wait::PATIENCE;

/// Seldom enough to cost the contender next to nothing.
const HEALTH_INTERVAL: Duration = Duration::from_secs(1);

pub struct Rest {
    pub address: SocketAddr,
    agent: Agent,
    health_checked: Cell<Instant>,
}

impl Rest {
    /// For a worker that is about to be started.
    pub fn on_free_port() -> Result<Self> {
        let config = Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE));
        Ok(Self {
            address: TcpListener::bind("127.0.0.1:0")?.local_addr()?,
            agent: config.build().into(),
            health_checked: Cell::new(Instant::now()),
        })
    }

    pub fn answers(&self, path: &str) -> bool {
        self.agent.get(self.url(path)).call().is_ok_and(|reply| reply.status().is_success())
    }

    pub fn download(&self, path: &str) -> Result<Vec<u8>> {
        let mut reply = self.agent.get(self.url(path)).call()?;
        let body = reply.body_mut().read_to_vec()?;
        ensure!(reply.status().is_success(), "{path} gave {}: {}", reply.status(), String::from_utf8_lossy(&body));
        Ok(body)
    }

    /// Gives the status code.
    pub fn post(&self, path: &str, body: &str) -> Result<u16> {
        Ok(self.send(path, body)?.status().as_u16())
    }

    fn send(&self, path: &str, body: &str) -> Result<Response<ureq::Body>> {
        Ok(self.agent.post(self.url(path)).content_type("application/json").send(body)?)
    }

    pub fn create(&self, name: &str, config: &Value) -> Result<()> {
        let body = json!({"name": name, "config": config}).to_string();
        text_of(self.send("/connectors", &body)?).map(drop)
    }

    pub fn set_log_level(&self, logger: &str, level: &str) -> Result<()> {
        let request = self.agent.put(self.url(&format!("/admin/loggers/{logger}"))).content_type("application/json");
        text_of(request.send(json!({"level": level}).to_string())?).map(drop)
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        text_of(self.agent.delete(self.url(&format!("/connectors/{name}"))).call()?).map(drop)
    }

    /// Fails with the trace if the connector or one of its tasks has failed.
    pub fn running_tasks(&self, name: &str) -> Result<usize> {
        let reply = self.agent.get(self.url(&format!("/connectors/{name}/status"))).call()?;
        if reply.status() == 404 {
            return Ok(0);
        }
        let status: Value = serde_json::from_str(&text_of(reply)?)?;
        let tasks = status["tasks"].as_array().map_or(&[][..], Vec::as_slice);
        if let Some(failed) = tasks.iter().chain([&status["connector"]]).find(|part| part["state"] == "FAILED") {
            let trace = failed["trace"].as_str().unwrap_or_default().lines();
            let causes: Vec<_> = trace.filter(|line| !line.starts_with('\t')).collect();
            bail!("the connector failed: {}", causes.join("\n"));
        }
        Ok(tasks.iter().filter(|task| task["state"] == "RUNNING").count())
    }

    /// For a loop that waits on the connector. Most calls return at once.
    pub fn check_health(&self, name: &str) -> Result<()> {
        if self.health_checked.get().elapsed() >= HEALTH_INTERVAL {
            self.running_tasks(name)?;
            self.health_checked.set(Instant::now());
        }
        Ok(())
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }
}

fn text_of(mut reply: Response<ureq::Body>) -> Result<String> {
    let text = reply.body_mut().read_to_string()?;
    ensure!(reply.status().is_success(), "the worker answered {}: {text}", reply.status());
    Ok(text)
}

/// A connector's config with more keys.
pub fn with(mut config: Value, more: Value) -> Value {
    if let (Some(config), Value::Object(more)) = (config.as_object_mut(), more) {
        config.extend(more);
    }
    config
}
