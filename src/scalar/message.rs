//! Values and expressions, cut to a length that suits a message.

use std::fmt::{self, Display};

use hexline_api::{Error, Value};

/// The value, shortened, and in quotes if it is text.
pub fn excerpt(value: Value<'_>) -> impl Display {
    let text = shorten(value, 60);
    match value {
        Value::Text(_) | Value::Untyped(_) => format!("{text:?}"),
        _ => text,
    }
}

pub fn shorten(whole: impl Display, chars: usize) -> String {
    let mut text = whole.to_string();
    if let Some((end, _)) = text.char_indices().nth(chars) {
        text.replace_range(end.., "…");
    }
    text
}

/// The error for a value that does not read as `wanted`.
#[cold]
pub fn unreadable(value: Value<'_>, wanted: impl Display) -> Error {
    let fix = match value {
        Value::Text(_) | Value::Untyped(_) => "Correct it, or make it NULL with nullif() or CASE",
        _ => "Check that this is the right field, or cast it",
    };
    Error::record(format!("{} is not {wanted}. {fix}.", excerpt(value)))
}

#[cold]
pub fn out_of_range(what: impl Display, kind: impl Display) -> Error {
    Error::record(format!("{what} is out of range for {kind}. Use a wider type, or leave such values out with CASE."))
}

/// Writes `items` with `separator` between them.
pub fn write_joined(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = impl Display>,
    separator: &str,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { separator }))
}
