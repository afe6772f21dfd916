//! The routes that list a connector's dead letters and retry them.

use std::ops::RangeInclusive;

use axum::Json;
use axum::extract::{Path, Query};
use base64::prelude::{BASE64_STANDARD, Engine};
use hexline_api::{Error, Result};
use serde_json::{Value, json};

use super::Shared;
use super::reply::Reply;
use super::request::Flags;
use crate::runtime::Moment;
use crate::runtime::{KeptLetter, LetterQuery};

const USUAL_PAGE: i64 = 100;
const LARGEST_PAGE: i64 = 1000;

pub async fn list(worker: Shared, Path(name): Path<String>, Query(flags): Query<Flags>) -> Reply<Json<Value>> {
    let query = LetterQuery {
        after: number(&flags, "after", 0..=i64::MAX)?,
        kind: word(&flags, "kind", ["bad", "late"])?,
        limit: number(&flags, "limit", 1..=LARGEST_PAGE)?.unwrap_or(USUAL_PAGE),
        is_newest_first: word(&flags, "order", ["oldest", "newest"])? == Some("newest"),
    };
    let page = worker.dead_letters(&name, &query).await?;
    Ok(Json(json!({"dead_letters": Value::from_iter(page.letters.iter().map(describe)), "next": page.next})))
}

pub async fn retry(worker: Shared, Path(name): Path<String>, Query(flags): Query<Flags>) -> Reply<Json<Value>> {
    let limit = number(&flags, "limit", 1..=LARGEST_PAGE)?.unwrap_or(LARGEST_PAGE);
    let (outcome, next) = worker.retry(&name, number(&flags, "after", 0..=i64::MAX)?, limit).await?;
    let mut reply = json!(outcome);
    reply["next"] = json!(next);
    Ok(Json(reply))
}

fn describe(letter: &KeptLetter) -> Value {
    let mut described = json!({
        "id": letter.id, "kind": letter.kind, "reason": letter.reason,
        "topic": *letter.partition.stream, "partition": letter.partition.number, "offset": letter.offset,
    });
    for (field, bytes) in [("key", &letter.key), ("value", &letter.value)] {
        described[field] = json!(bytes.as_deref().map(String::from_utf8_lossy));
        if let Some(bytes) = bytes.as_ref().filter(|bytes| str::from_utf8(bytes).is_err()) {
            described[format!("{field}_base64")] = json!(BASE64_STANDARD.encode(bytes));
        }
    }
    described["created_at"] = json!(Moment::from(letter.created_at));
    described
}

fn number(flags: &Flags, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
    let refusal = || Error::config(format!("{name} is a whole number from {} to {}.", range.start(), range.end()));
    flags.get(name).map(|text| text.parse().ok().filter(|it| range.contains(it)).ok_or_else(refusal)).transpose()
}

fn word<'a>(flags: &'a Flags, name: &str, words: [&str; 2]) -> Result<Option<&'a str>> {
    match flags.get(name) {
        Some(word) if !words.contains(&word) => Err(Error::config(format!("{name} is {}.", words.join(" or ")))),
        word => Ok(word),
    }
}
