//! SCIM's attribute names have no case, so they are all read in lower case.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use super::refusal::{Outcome, Refusal};

const MOST_TEXT_CHARACTERS: usize = 256;

/// With every name in lower case.
pub(super) fn folded(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(folded).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name.to_lowercase(), folded(value))).collect()
        }
        value => value,
    }
}

pub(super) fn parse(body: &[u8]) -> Outcome<Value> {
    let value = serde_json::from_slice(body).map(folded);
    value.map_err(|error| {
        Refusal::invalid("invalidSyntax", format!("The body is not JSON: {error}"))
    })
}

/// Whatever `T` does not name, such as a password, is dropped here.
pub(super) fn read<T: DeserializeOwned>(folded: Value) -> Outcome<T> {
    serde_json::from_value(folded)
        .map_err(|error| Refusal::invalid("invalidValue", format!("{:.200}", error.to_string())))
}

pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub(super) fn check_text<'a>(texts: impl IntoIterator<Item = &'a String>) -> Outcome<()> {
    match texts.into_iter().all(|text| text.chars().count() <= MOST_TEXT_CHARACTERS) {
        true => Ok(()),
        false => Err(Refusal::invalid(
            "invalidValue",
            format!("A value may have {MOST_TEXT_CHARACTERS} characters."),
        )),
    }
}

/// Entra sends `"False"` for `false`.
pub(super) fn flag<'de, D: Deserializer<'de>>(input: D) -> Result<Option<bool>, D::Error> {
    let flag = match Value::deserialize(input)? {
        Value::Null => return Ok(None),
        Value::String(text) => text.to_lowercase().parse().ok(),
        other => other.as_bool(),
    };
    flag.map(Some).ok_or_else(|| serde::de::Error::custom("active and primary are true or false"))
}
