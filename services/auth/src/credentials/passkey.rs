//! Passkeys and security keys, as a second factor.

use domain::{Error, Event, PersonId, Result, Timestamp};
use platform::Tx;
use serde::Serialize;
use sqlx::{PgConnection, types::Json};
use webauthn_rs::prelude::{Passkey, Url, Webauthn, WebauthnBuilder};

use super::{Account, challenge::Challenge};
use crate::{Auth, members::names};

domain::id_type!(PasskeyId, OfPasskey, "key");

const MOST_PASSKEYS: usize = 10;

#[derive(sqlx::FromRow)]
pub(crate) struct Stored {
    pub id: PasskeyId,
    pub name: String,
    passkey: Json<Passkey>,
    pub created_at: Timestamp,
    pub used_at: Option<Timestamp>,
}

pub(crate) async fn list(db: &mut PgConnection, person: PersonId) -> Result<Vec<Stored>> {
    let list = "select id, name, passkey, created_at, used_at from passkeys where person_id = $1 order by id";
    Ok(sqlx::query_as(list).bind(person).fetch_all(db).await?)
}

/// The options for `navigator.credentials.create`.
pub(crate) async fn begin_enrolment(
    tx: &mut Tx,
    auth: &Auth,
    account: &Account,
    browser: &str,
) -> Result<String> {
    let person = account.person_id;
    let known = list(tx, person).await?;
    if known.len() >= MOST_PASSKEYS {
        return Err(Error::conflict(format!(
            "You have {MOST_PASSKEYS} passkeys. Remove one first."
        )));
    }
    let known = known.iter().map(|stored| stored.passkey.cred_id().clone()).collect();
    let shown = format!("{} ({})", account.email, account.organisation);
    let (options, state) = relying_party(auth)?
        .start_passkey_registration(person.uuid(), &shown, &shown, Some(known))
        .map_err(Error::internal)?;
    challenge(auth, person, "new passkey", browser).put(tx, &state).await?;
    json(&options.public_key)
}

/// Keeps the passkey, and switches asking on.
pub(crate) async fn finish_enrolment(
    tx: &mut Tx,
    auth: &Auth,
    person: PersonId,
    browser: &str,
    name: &str,
    credential: &str,
) -> Result<Event> {
    let name = names::name(name)?;
    let state = challenge(auth, person, "new passkey", browser).take(tx).await?;
    let (Some(state), Ok(credential)) = (state, serde_json::from_str(credential)) else {
        return Err(not_accepted());
    };
    let passkey = relying_party(auth)?.finish_passkey_registration(&credential, &state);
    let id = PasskeyId::generate();
    sqlx::query("insert into passkeys (id, person_id, name, passkey, created_at) values ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(person)
        .bind(name)
        .bind(Json(passkey.map_err(|_| not_accepted())?))
        .bind(tx.now())
        .execute(&mut **tx)
        .await?;
    super::ask_second_factor(tx, person, true).await?;
    let added = Event::change("second_factor.added").fact("person_id", person);
    Ok(added.fact("kind", "passkey").fact("passkey_id", id))
}

/// Whether there was one.
pub(crate) async fn remove(tx: &mut Tx, person: PersonId, id: PasskeyId) -> Result<bool> {
    let remove = sqlx::query("delete from passkeys where person_id = $1 and id = $2");
    Ok(remove.bind(person).bind(id).execute(&mut **tx).await?.rows_affected() > 0)
}

/// The options for `navigator.credentials.get`.
pub(crate) async fn ask(
    tx: &mut Tx,
    auth: &Auth,
    person: PersonId,
    browser: &str,
) -> Result<String> {
    let known: Vec<_> =
        list(tx, person).await?.into_iter().map(|stored| stored.passkey.0).collect();
    let (options, state) =
        relying_party(auth)?.start_passkey_authentication(&known).map_err(Error::internal)?;
    challenge(auth, person, "passkey", browser).put(tx, &state).await?;
    json(&options.public_key)
}

/// Whether the browser's answer to [`ask`] comes from a passkey that the person still has.
pub(crate) async fn accept(
    tx: &mut Tx,
    auth: &Auth,
    person: PersonId,
    browser: &str,
    credential: &str,
) -> Result<bool> {
    let state = challenge(auth, person, "passkey", browser).take(tx).await?;
    let (Some(state), Ok(credential)) = (state, serde_json::from_str(credential)) else {
        return Ok(false);
    };
    let Ok(proved) = relying_party(auth)?.finish_passkey_authentication(&credential, &state) else {
        return Ok(false);
    };
    for mut stored in list(tx, person).await? {
        if stored.passkey.update_credential(&proved).is_some() {
            let used = sqlx::query("update passkeys set passkey = $2, used_at = $3 where id = $1");
            used.bind(stored.id).bind(stored.passkey).bind(tx.now()).execute(&mut **tx).await?;
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn not_accepted() -> Error {
    Error::invalid("That passkey was not accepted. Try again.")
}

fn relying_party(auth: &Auth) -> Result<Webauthn> {
    let origin = Url::parse(&auth.public_url).map_err(Error::internal)?;
    let host = origin.domain().ok_or_else(|| {
        Error::conflict(
            "Passkeys need Counterfoil to be served under a host name, not an IP address.",
        )
    })?;
    let builder = WebauthnBuilder::new(host, &origin).map_err(Error::internal)?;
    builder.rp_name("Counterfoil").build().map_err(Error::internal)
}

fn challenge<'a>(auth: &'a Auth, person: PersonId, what: &str, browser: &str) -> Challenge<'a> {
    Challenge { keys: &auth.keys, person, purpose: format!("{what} in {browser}") }
}

fn json(options: &impl Serialize) -> Result<String> {
    serde_json::to_string(options).map_err(Error::internal)
}
