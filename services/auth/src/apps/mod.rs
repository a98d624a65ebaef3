//! What is connected to a tenant besides people: their apps, service accounts and API tokens.

mod api_tokens;
mod clients;
mod connected;
pub(crate) mod policy;
mod proxies;
mod rpc;
pub(crate) mod service_accounts;

use domain::{Caller, Channel, Error, PersonId, Result, Role, Scope, Scopes};
pub(crate) use rpc::Service;
use sqlx::{Row, postgres::PgRow};

const MAX_PURPOSE_CHARS: usize = 200;
/// Of registered clients, of service accounts, and of API tokens, in one tenant.
const MAX_OF_A_KIND: usize = 500;

/// What a connection is for, as its audit records will carry it.
pub(crate) fn purpose(text: &str) -> Result<&str> {
    let purpose = text.trim();
    let fits = (1..=MAX_PURPOSE_CHARS).contains(&purpose.chars().count());
    match fits && !purpose.contains(char::is_control) {
        true => Ok(purpose),
        false => Err(Error::invalid(format!(
            "A purpose has 1 to {MAX_PURPOSE_CHARS} characters, on one line."
        ))),
    }
}

/// Refuses a scope outside `possible`, saying that `holder` cannot have it.
fn scopes(names: &[String], possible: Scopes, holder: &str) -> Result<Scopes> {
    let scopes: Scopes =
        names.iter().map(|name| wire::parse::<Scope>("scopes", name)).collect::<Result<_>>()?;
    match scopes.without(possible).iter().next() {
        Some(scope) => Err(Error::invalid(format!("{holder} cannot have {scope}."))),
        None if scopes.is_empty() => Err(Error::invalid("Choose at least one scope.")),
        None => Ok(scopes),
    }
}

/// What a listed connection can do today: its `scopes`, within its person's `role`.
fn scope_names(row: &PgRow, channel: Channel) -> Result<Vec<String>> {
    let granted: Scopes = row.try_get::<&str, _>("scopes")?.parse()?;
    let held =
        granted.intersect(row.try_get::<Role, _>("role")?.scopes()).intersect(channel.ceiling());
    Ok(held.iter().map(|scope| scope.to_string()).collect())
}

fn check_room(existing: usize, kind: &str) -> Result<()> {
    match existing < MAX_OF_A_KIND {
        true => Ok(()),
        false => Err(Error::conflict(format!(
            "An organisation may have {MAX_OF_A_KIND} {kind} at most."
        ))),
    }
}

/// Whose things the caller may see and end: their own or, for an admin, anyone's.
fn only_of(caller: &Caller) -> Option<PersonId> {
    (!caller.may(Scope::Administer)).then_some(caller.person)
}
