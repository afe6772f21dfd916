//! Intervals of fixed length, as PostgreSQL writes them: `1 day 02:00:00`, `90 minutes`, `1.5h ago`, `PT5M`.

use hexline_api::{Error, Result, Value};
use jiff::{Span, SpanRelativeTo};

use crate::scalar::message::excerpt;

const UNITS: &[(&[&str], i64)] = &[
    (&["us", "usec", "usecs", "microsecond", "microseconds"], 1),
    (&["ms", "msec", "msecs", "millisecond", "milliseconds"], 1000),
    (&["", "s", "sec", "secs", "second", "seconds"], 1_000_000),
    (&["m", "min", "mins", "minute", "minutes"], 60_000_000),
    (&["h", "hr", "hrs", "hour", "hours"], 3_600_000_000),
    (&["d", "day", "days"], 86_400_000_000),
    (&["w", "week", "weeks"], 604_800_000_000),
];

/// The length in microseconds.
pub(super) fn parse(text: &str) -> Result<i64> {
    let trimmed = text.trim_ascii();
    let micros = match trimmed.strip_suffix(" ago") {
        Some(span) => sum_of_terms(span).and_then(i64::checked_neg),
        None if trimmed.starts_with('P') => iso(trimmed),
        None => sum_of_terms(trimmed),
    };
    micros.ok_or_else(|| {
        let fix = "Write it like '1 hour 30 minutes', in weeks or smaller units";
        Error::record(format!("{} is not an interval of fixed length. {fix}.", excerpt(Value::Text(text))))
    })
}

/// The nearest whole number, if 64 bits hold it.
pub(super) fn nearest(number: f64) -> Option<i64> {
    let whole = number.round_ties_even();
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&whole).then_some(whole as i64)
}

fn iso(text: &str) -> Option<i64> {
    let duration = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    duration.as_micros().try_into().ok()
}

/// Each term has a sign of its own: `-1 hour 30 minutes` is half an hour back.
fn sum_of_terms(mut text: &str) -> Option<i64> {
    let mut total = 0_i64;
    loop {
        let (amount, rest) = split_while(text, |c| c.is_ascii_digit() || "+-.:".contains(c));
        let (unit, rest) = split_while(rest, |c| c.is_ascii_alphabetic());
        let micros = match unit {
            "" if amount.contains(':') => clock(amount)?,
            "" if !rest.is_empty() => return None,
            _ => {
                let is_meant = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(unit));
                scaled(amount, UNITS.iter().find(|(names, _)| is_meant(names))?.1)?
            }
        };
        total = total.checked_add(micros)?;
        text = rest.trim_start_matches([',', ' ']);
        if text.is_empty() {
            return Some(total);
        }
    }
}

fn split_while(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
    let (head, rest) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
    (head, rest.trim_ascii_start())
}

fn scaled(amount: &str, unit: i64) -> Option<i64> {
    match amount.parse::<i64>() {
        Ok(whole) => whole.checked_mul(unit),
        Err(_) => nearest(amount.parse::<f64>().ok()? * unit as f64),
    }
}

fn clock(text: &str) -> Option<i64> {
    let (hours, rest) = text.strip_prefix('-').unwrap_or(text).split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let minutes = minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?;
    let micros = scaled(seconds, 1_000_000).filter(|micros| (0..=60_000_000).contains(micros))?;
    let minutes = i64::from(hours.parse::<u32>().ok()?) * 60 + i64::from(minutes);
    let total = minutes.checked_mul(60_000_000)?.checked_add(micros)?;
    Some(if text.starts_with('-') { -total } else { total })
}
