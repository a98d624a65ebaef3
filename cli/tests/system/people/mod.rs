//! People: signing in, membership, links, second factors and the rule for approval rights.

mod approval_rights;
mod links;
mod members;
mod organisations;
mod second_factors;
mod sign_in;
mod stored_secrets;
mod visitor;

use domain::Record;
use serde_json::{Value, json};
pub use visitor::Visitor;

use crate::harness::{Tenant, eventually};

const NEW_PASSWORD: &str = "ledger otter umbrella";

async fn invite(tenant: &Tenant<'_>, email: &str, role: &str) -> Value {
    tenant.api.post("/invitations", json!({"email": email, "role": role})).await.unwrap()
}

async fn reset_link(tenant: &Tenant<'_>, person: impl std::fmt::Display) -> Value {
    tenant.api.post(&format!("/members/{person}/reset-link"), json!({})).await.unwrap()
}

/// The member with this address, as the admin API lists them.
async fn member(tenant: &Tenant<'_>, email: &str) -> Value {
    tenant.api.get(&format!("/members?search={email}")).await.unwrap()["members"][0].take()
}

/// Waits until the log holds this many records of the action.
async fn recorded(tenant: &Tenant<'_>, action: &str, count: usize) -> Vec<Record> {
    eventually(action, async || {
        let mut records = tenant.log().await;
        records.retain(|record| record.action == action);
        (records.len() >= count).then_some(records)
    })
    .await
}

/// Moves some of the tenant's times, by a statement whose `$1` is the tenant.
async fn age(tenant: &Tenant<'_>, update: &'static str) {
    let done = sqlx::query(update).bind(tenant.id).execute(&mut tenant.stack.sql().await).await;
    assert!(done.unwrap().rows_affected() > 0, "{update}");
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The code that an authenticator app shows so many half-minutes from now.
pub fn code(secret: &str, steps_ahead: u64) -> String {
    let secret = totp_rs::Secret::try_from_base32(secret).unwrap();
    let now = domain::Clock::System.now().timestamp().cast_unsigned();
    let app = totp_rs::Builder::new().with_secret(secret).build().unwrap();
    app.generate(now + 30 * steps_ahead).to_string()
}
