use std::{collections::BTreeMap, fmt::Display, str::FromStr};

use domain::{Error, Result};

const PREFIX: &str = "COUNTERFOIL_";

/// A service's `COUNTERFOIL_*` variables, looked up by the rest of their name.
#[derive(Clone, Default)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn from_env() -> Self {
        let ours = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(PREFIX)?.to_owned(), value.into_string().ok()?))
        });
        Self(ours.collect())
    }

    pub fn set(&mut self, name: &str, value: impl Display) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    /// The variables that give another process these settings.
    pub fn to_env(&self) -> impl Iterator<Item = (String, &str)> {
        self.0.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value.as_str()))
    }

    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let value = self.0.get(name).filter(|value| !value.is_empty());
        value
            .map(|value| {
                value.parse().map_err(|error| Error::invalid(format!("{PREFIX}{name}: {error}")))
            })
            .transpose()
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Error::invalid(format!("{PREFIX}{name} is not set")))
    }
}
