//! Company sign-in and SCIM, against a provider on loopback.

mod approval_rights;
mod directory;
mod identities;
mod leavers;
mod protocol;
mod provider;
mod roles;
mod scim_groups;
mod scim_users;
mod settings;

use serde_json::Value;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
