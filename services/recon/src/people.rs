use std::collections::HashMap;

use domain::{Error, PersonId, Result};
use sqlx::PgConnection;

/// The email address of everyone who is, or ever was, a member.
pub struct People(HashMap<PersonId, String>);

impl People {
    pub async fn read(connection: &mut PgConnection) -> Result<Self> {
        let people = sqlx::query_as("select person_id, email from auth.members");
        Ok(Self(people.fetch_all(connection).await?.into_iter().collect()))
    }

    pub fn email(&self, person: PersonId) -> String {
        self.0.get(&person).cloned().unwrap_or_else(|| person.to_string())
    }
}

/// The current member with this email address or id.
pub async fn member(
    connection: &mut PgConnection,
    written: Option<&str>,
) -> Result<Option<PersonId>> {
    let Some(written) = written.map(str::trim) else { return Ok(None) };
    let found = sqlx::query_scalar(
        "select person_id from auth.current_members where lower(email) = lower($1) or person_id = $2",
    );
    let found = found.bind(written).bind(written.parse::<PersonId>().ok());
    let found = found.fetch_optional(connection).await?;
    found.map(Some).ok_or_else(|| Error::not_found("A member with that email address"))
}
