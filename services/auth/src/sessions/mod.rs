//! A person's signed-in browser: a console connection whose token is in a cookie.

mod proof;

use std::net::IpAddr;

use axum::http::HeaderMap;
use chrono::TimeDelta;
use domain::{
    Caller, Channel, ConnectionId, Error, Event, EventId, PersonId, Result, Scopes, Timestamp,
};
use platform::Tx;
pub(crate) use proof::{Failure, Membership, Method, Organisation, Proof};
use sqlx::PgConnection;

use crate::{
    Auth,
    authentication::live_caller,
    connections::{self, NewConnection},
    credentials::Account,
};

const IDLE_LIMIT: TimeDelta = TimeDelta::minutes(30);
/// Counted from the password, so that switching organisations does not prolong it.
const ABSOLUTE_LIMIT: TimeDelta = TimeDelta::hours(12);
const RECENT: TimeDelta = TimeDelta::minutes(10);

pub(crate) struct Session {
    pub caller: Caller,
    token: String,
}

impl Session {
    pub async fn read(auth: &Auth, headers: &HeaderMap) -> Result<Option<Self>> {
        let Some(token) = auth.session_cookie.read(headers) else { return Ok(None) };
        let caller = live_caller(auth, Channel::Console, &token, wire::source_ip(headers)).await?;
        Ok(caller.map(|caller| Self { caller, token }))
    }

    /// For `ui::post_form`.
    pub fn csrf(&self) -> String {
        wire::session::csrf_token(&self.token)
    }

    pub fn check_csrf(&self, sent: &str) -> Result<()> {
        wire::session::check_csrf(&self.token, sent)
    }

    pub async fn end(&self, auth: &Auth, reason: &'static str) -> Result<()> {
        let mut tx = auth.db.begin(&self.caller).await?;
        connections::revoke(&mut tx, self.caller.connection).await?;
        tx.commit(Event::auth("sign_out").fact("reason", reason)).await
    }
}

/// How a session began. A token that the operator issued has none.
pub(crate) struct Record {
    pub proof: Proof,
    second_factor_at: Option<Timestamp>,
}

impl Record {
    pub async fn find(db: &mut PgConnection, auth: &Auth, caller: &Caller) -> Result<Option<Self>> {
        let find =
            sqlx::query_as("select proof, second_factor_at from sessions where connection_id = $1");
        let row: Option<(Vec<u8>, _)> = find.bind(caller.connection).fetch_optional(db).await?;
        let Some((sealed, second_factor_at)) = row else { return Ok(None) };
        let proof = auth.keys.open(&place(caller.connection), &sealed)?;
        let proof = serde_json::from_slice(&proof).map_err(Error::internal)?;
        Ok(Some(Self { proof, second_factor_at }))
    }

    /// Whether they lately showed the strongest thing that they have. So a password alone, which
    /// a reset gives an admin, never replaces a second factor.
    pub fn is_recently_confirmed(&self, account: &Account, now: Timestamp) -> bool {
        let at =
            if account.has_second_factor() { self.second_factor_at } else { Some(self.proof.at) };
        at.is_some_and(|at| now < at + RECENT)
    }
}

/// Signs the person in, and returns the token for their cookie.
pub(crate) async fn start(
    mut tx: Tx,
    auth: &Auth,
    account: &Account,
    proof: &Proof,
    second_factor: Option<&'static str>,
    source_ip: Option<IpAddr>,
) -> Result<String> {
    let new = NewConnection {
        person: account.person_id,
        service_account: None,
        channel: Channel::Console,
        client_id: "console",
        app_name: "Console",
        purpose: "Working in the console",
        scopes: Scopes::ALL,
    };
    let connection = connections::open(&mut tx, &new).await?;
    let (now, ends_at) = (tx.now(), proof.at + ABSOLUTE_LIMIT);
    sqlx::query("insert into sessions (connection_id, proof, ends_at, second_factor_at) values ($1, $2, $3, $4)")
        .bind(connection)
        .bind(seal(auth, connection, proof)?)
        .bind(ends_at)
        .bind(second_factor.map(|_| now))
        .execute(&mut *tx)
        .await?;
    let expires_at = ends_at.min(now + IDLE_LIMIT);
    let token = connections::issue_token(&mut tx, connection, new.channel, expires_at).await?;
    tx.act_as(Caller {
        call: EventId::generate(),
        tenant: tx.tenant(),
        person: new.person,
        email: account.email.clone(),
        service_account: None,
        role: account.role,
        channel: new.channel,
        connection,
        granted: new.scopes,
        client_id: new.client_id.to_owned(),
        app_name: new.app_name.to_owned(),
        purpose: new.purpose.to_owned(),
        source_ip,
    })?;
    let signed_in = Event::auth("sign_in").fact("method", proof.method);
    tx.commit(signed_in.fact("second_factor", second_factor)).await?;
    Ok(token)
}

/// The other organisations that the caller's sign-in opens.
pub(crate) async fn organisations(auth: &Auth, caller: &Caller) -> Result<Vec<Organisation>> {
    let record = Record::find(&mut *auth.db.read(caller.tenant).await?, auth, caller).await?;
    let Some(Record { mut proof, .. }) = record else { return Ok(Vec::new()) };
    proof.memberships.retain(|membership| membership.tenant != caller.tenant);
    proof.organisations(auth).await
}

pub(crate) async fn extend(
    db: &mut PgConnection,
    hashes: &[Vec<u8>],
    now: Timestamp,
) -> Result<()> {
    let extend = sqlx::query("select extend_sessions($1, $2, $3)");
    extend.bind(hashes).bind(now).bind(now + IDLE_LIMIT).execute(db).await?;
    Ok(())
}

pub(crate) async fn replace_proof(
    tx: &mut Tx,
    auth: &Auth,
    session: ConnectionId,
    proof: &Proof,
) -> Result<()> {
    let update = sqlx::query("update sessions set proof = $2 where connection_id = $1");
    update.bind(session).bind(seal(auth, session, proof)?).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn note_second_factor(tx: &mut Tx, session: ConnectionId) -> Result<()> {
    let update = sqlx::query("update sessions set second_factor_at = $2 where connection_id = $1");
    update.bind(session).bind(tx.now()).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn count_others(
    db: &mut PgConnection,
    caller: &Caller,
    now: Timestamp,
) -> Result<i64> {
    let count = sqlx::query_scalar(
        "select count(*) from connections join tokens on connection_id = id
          where person_id = $1 and id <> $2 and channel = 'console' and revoked_at is null and expires_at > $3",
    );
    Ok(count.bind(caller.person).bind(caller.connection).bind(now).fetch_one(db).await?)
}

pub(crate) async fn end_others(tx: &mut Tx, person: PersonId, kept: ConnectionId) -> Result<()> {
    let end = sqlx::query(
        "update connections set revoked_at = $3
          where person_id = $1 and id <> $2 and channel = 'console' and revoked_at is null",
    );
    end.bind(person).bind(kept).bind(tx.now()).execute(&mut **tx).await?;
    Ok(())
}

fn seal(auth: &Auth, session: ConnectionId, proof: &Proof) -> Result<Vec<u8>> {
    Ok(auth.keys.seal(&place(session), serde_json::to_vec(proof).map_err(Error::internal)?))
}

fn place(session: ConnectionId) -> String {
    format!("proof of {session}")
}
