//! What a person proves themselves with. Each credential belongs to one membership.

mod challenge;
pub(crate) mod guesses;
pub(crate) mod one_time_code;
pub(crate) mod passkey;
pub(crate) mod password;

use domain::{PersonId, Result, Role, Timestamp};
use platform::Tx;
use sqlx::PgConnection;

/// A member, and what they can and must prove to sign in.
#[derive(sqlx::FromRow)]
pub(crate) struct Account {
    pub person_id: PersonId,
    pub email: String,
    pub role: Role,
    pub organisation: String,
    pub password_hash: Option<String>,
    pub password_set_at: Option<Timestamp>,
    pub has_app: bool,
    pub has_passkey: bool,
    pub ask_second_factor: bool,
    pub require_second_factor: bool,
}

impl Account {
    /// Nothing, for a person who has been removed.
    pub async fn find(db: &mut PgConnection, person: PersonId) -> Result<Option<Self>> {
        let find = sqlx::query_as(
            "select person_id, email, role, tenants.name as organisation, password_hash,
                    password_set_at, code_secret is not null as has_app,
                    exists (select from passkeys where passkeys.person_id = $1) as has_passkey,
                    ask_second_factor, require_second_factor
               from members join credentials using (tenant_id, person_id) join tenants using (tenant_id)
              where person_id = $1 and removed_at is null",
        );
        Ok(find.bind(person).fetch_optional(db).await?)
    }

    /// Makes a sign-in, a reset and a removal of the same person take turns.
    pub async fn lock(tx: &mut Tx, person: PersonId) -> Result<Option<Self>> {
        let lock = sqlx::query("select from credentials where person_id = $1 for no key update");
        lock.bind(person).execute(&mut **tx).await?;
        Self::find(tx, person).await
    }

    pub fn has_second_factor(&self) -> bool {
        self.has_app || self.has_passkey
    }

    pub fn second_factor_is_due(&self) -> bool {
        self.require_second_factor || self.ask_second_factor && self.has_second_factor()
    }
}

pub(crate) async fn ask_second_factor(tx: &mut Tx, person: PersonId, ask: bool) -> Result<()> {
    let update = sqlx::query("update credentials set ask_second_factor = $2 where person_id = $1");
    update.bind(person).bind(ask).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn erase(tx: &mut Tx, person: PersonId) -> Result<()> {
    let erase = sqlx::query(
        "with passkeys as (delete from passkeys where person_id = $1),
              challenges as (delete from challenges where person_id = $1)
         update credentials
            set password_hash = null, password_set_at = null, code_secret = null, ask_second_factor = false
          where person_id = $1",
    );
    erase.bind(person).execute(&mut **tx).await?;
    Ok(())
}
