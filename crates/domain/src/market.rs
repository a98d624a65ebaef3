//! How instruments and venues are named.

use crate::{Error, Result};

/// Up to 12 capitals, digits or dots, from text in any case.
pub fn symbol(text: &str) -> Result<String> {
    name(text, 1..=12, ".").ok_or_else(|| {
        Error::invalid(format!("instrument: `{text:.20}` is not 1 to 12 letters, digits or dots"))
    })
}

/// A market identifier code such as XNAS, or a short name of the tenant's own.
pub fn venue(text: &str) -> Result<String> {
    name(text, 2..=8, "").ok_or_else(|| {
        Error::invalid(format!("venue: `{text:.20}` is not 2 to 8 letters or digits"))
    })
}

fn name(text: &str, length: std::ops::RangeInclusive<usize>, also: &str) -> Option<String> {
    let name = text.trim().to_ascii_uppercase();
    let allowed = |c: char| c.is_ascii_alphanumeric() || also.contains(c);
    (length.contains(&name.len()) && name.chars().all(allowed)).then_some(name)
}
