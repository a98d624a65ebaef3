//! Who belongs to a tenant.

pub(crate) mod names;

use domain::{Error, PersonId, Result, Role};
use platform::Tx;

/// Adds a member with the role as given. The rule for approval rights is the caller's to keep.
pub(crate) async fn insert(tx: &mut Tx, email: &str, name: &str, role: Role) -> Result<PersonId> {
    sqlx::query_scalar(
        "with member as (
           insert into members (person_id, email, name, role, joined_at) values ($1, $2, $3, $4, $5)
           on conflict do nothing returning person_id)
         insert into credentials (person_id) select person_id from member returning person_id",
    )
    .bind(PersonId::generate())
    .bind(names::email(email)?)
    .bind(names::name(name)?)
    .bind(role)
    .bind(tx.now())
    .fetch_optional(&mut **tx)
    .await?
    .ok_or_else(already_a_member)
}

pub(crate) fn already_a_member() -> Error {
    Error::conflict("Someone with that email address is already a member.")
}
