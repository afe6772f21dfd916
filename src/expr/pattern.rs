//! `LIKE` and regular expressions. Neither can take exponential time.

use bumpalo::collections::String as ArenaString;
use hexline_api::{Arena, Error, Result, Value};
use regex::{Regex, RegexBuilder};

use super::function::check_length;
use crate::scalar::message::excerpt;

pub(super) fn like(text: &str, pattern: &str, escape: &str) -> Result<bool> {
    let mut characters = escape.chars();
    let (escape, None) = (characters.next(), characters.next()) else {
        return Err(Error::record("ESCAPE takes one character."));
    };
    let (mut text, mut rest) = (text.chars(), pattern.chars());
    // Only the last % ever needs to take more, because it can take whatever an earlier one could.
    let mut retry = None;
    loop {
        let is_match = match rest.next() {
            next if next.is_some() && next == escape => {
                let escaped = rest.next().ok_or_else(|| {
                    let pattern = excerpt(Value::Text(pattern));
                    Error::record(format!("the pattern {pattern} ends with its escape character. Write it twice."))
                })?;
                text.next() == Some(escaped)
            }
            Some('%') if rest.as_str().is_empty() => return Ok(true),
            Some('%') => {
                retry = Some((text.clone(), rest.clone()));
                true
            }
            Some('_') => text.next().is_some(),
            None if text.as_str().is_empty() => return Ok(true),
            wanted => text.next() == wanted,
        };
        if !is_match {
            let Some((from, after)) = &mut retry else { return Ok(false) };
            if from.next().is_none() {
                return Ok(false);
            }
            (text, rest) = (from.clone(), after.clone());
        }
    }
}

/// A regular expression, and what is done with it.
#[derive(Clone, Debug)]
pub(super) enum Search {
    Matches(Regex),
    First(Regex),
    Replace { regex: Regex, replacement: String, limit: usize },
}

impl Search {
    pub(super) fn replace(pattern: &str, replacement: &str, flags: &str) -> Result<Search> {
        if flags.contains(|flag| !"gi".contains(flag)) {
            return Err(Error::config("regexp_replace() takes only the flags g and i."));
        }
        if replacement.contains('\\') {
            return Err(Error::config(
                "a replacement cannot refer to groups, or hold a backslash. Use regexp_substr().",
            ));
        }
        let limit = if flags.contains('g') { usize::MAX } else { 1 };
        Ok(Search::Replace { regex: regex(pattern, flags.contains('i'))?, replacement: replacement.to_owned(), limit })
    }

    pub(super) fn apply<'a>(&self, text: &'a str, arena: &'a Arena) -> Result<Value<'a>> {
        Ok(match self {
            Search::Matches(regex) => Value::Bool(regex.is_match(text)),
            Search::First(regex) => regex.find(text).map_or(Value::Null, |found| Value::Text(found.as_str())),
            Search::Replace { regex, replacement, limit } => {
                let (mut result, mut copied) = (ArenaString::new_in(arena), 0);
                for found in regex.find_iter(text).take(*limit) {
                    result.push_str(&text[copied..found.start()]);
                    result.push_str(replacement);
                    check_length(result.len())?;
                    copied = found.end();
                }
                result.push_str(&text[copied..]);
                Value::Text(result.into_bump_str())
            }
        })
    }
}

pub(super) fn regex(pattern: &str, ignores_case: bool) -> Result<Regex> {
    RegexBuilder::new(pattern).case_insensitive(ignores_case).dot_matches_new_line(true).build().map_err(|error| {
        // The lines before the last draw the pattern and point into it.
        let report = error.to_string();
        let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
        Error::config(format!("{} is not a usable regular expression: {cause}.", excerpt(Value::Text(pattern))))
    })
}
