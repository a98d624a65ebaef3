//! The three ways in which a file is refused.

use std::fmt::Display;

use domain::{Code, Error};

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidFile, message)
}

pub fn unreadable(cause: impl Display) -> Error {
    invalid(format!("The file cannot be read: {cause}."))
}

pub fn too_large(what: impl Display, limit: impl Display) -> Error {
    Error::new(Code::TooLarge, format!("{what} is over the limit of {limit}."))
}

pub fn too_many_bytes(what: impl Display, limit: u64) -> Error {
    too_large(what, format_args!("{} MiB", limit >> 20))
}

/// A file with several readings. `readings` are the values of `option` that choose among them.
pub fn ambiguous(doubt: impl Display, option: &str, readings: &[impl Display]) -> Error {
    let readings: Vec<String> = readings.iter().map(ToString::to_string).collect();
    let flag = match option.strip_prefix("column.") {
        Some(field) => format!("--column {field}=…"),
        None => format!("--{}", option.replace('_', "-")),
    };
    let choices = readings.join(" or ");
    invalid(format!("{doubt}. Set the option {option} ({flag}) to {choices}."))
        .with("option", option)
        .with("readings", readings)
}

/// A piece of the file, made short and printable for a message.
pub fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let more = if text.chars().nth(40).is_some() { "…" } else { "" };
    format!("`{shown}{more}`")
}
