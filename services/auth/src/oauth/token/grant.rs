//! The connection that a request draws on, locked so that its requests take turns.

use domain::{Caller, Channel, Code, ConnectionId, Event, EventId, Result, Scopes, TenantId};
use platform::{Tx, secrets::sha256};
use sqlx::Row;

use super::{ACCESS_LIFE, Request, Tokens};
use crate::{
    connections,
    oauth::{Outcome, Refusal, client::Source},
};

pub struct Grant {
    /// Its records name the connection's person, app and purpose.
    pub tx: Tx,
    pub connection: ConnectionId,
    pub scopes: Scopes,
    pub live: bool,
}

impl Grant {
    /// The requesting client's own connection that a code or a token belongs to.
    pub async fn of_secret(request: &Request<'_>, secret: &str) -> Result<Option<Self>> {
        let db = &request.server.auth.db;
        let find = sqlx::query_as("select * from tenant_of_grant($1)").bind(sha256(secret));
        let found: Option<(TenantId, ConnectionId)> =
            find.fetch_optional(&mut *db.without_tenant().await?).await?;
        let Some((tenant, connection)) = found else { return Ok(None) };
        Self::lock(db.begin_as_system(tenant).await?, request, connection).await
    }

    pub async fn lock(
        mut tx: Tx,
        request: &Request<'_>,
        connection: ConnectionId,
    ) -> Result<Option<Self>> {
        let row = sqlx::query(
            "select person_id, email, role, service_account_id, app_name, purpose, scopes,
                    revoked_at is null and removed_at is null as live
               from connections join members using (tenant_id, person_id)
              where id = $1 and client_id = $2 and channel = 'agent'
                for no key update of connections",
        );
        let row = row.bind(connection).bind(&request.client.id).fetch_optional(&mut *tx).await?;
        let Some(row) = row else { return Ok(None) };
        let scopes = row.try_get::<&str, _>("scopes")?.parse()?;
        tx.act_as(Caller {
            call: EventId::generate(),
            tenant: tx.tenant(),
            person: row.try_get("person_id")?,
            email: row.try_get("email")?,
            service_account: row.try_get("service_account_id")?,
            role: row.try_get("role")?,
            channel: Channel::Agent,
            connection,
            granted: scopes,
            client_id: request.client.id.clone(),
            app_name: row.try_get("app_name")?,
            purpose: row.try_get("purpose")?,
            source_ip: request.source_ip,
        })?;
        Ok(Some(Self { tx, connection, scopes, live: row.try_get("live")? }))
    }

    /// Commits a new access token, which holds `scopes` of the connection's.
    pub(super) async fn issue(
        mut self,
        request: &Request<'_>,
        scopes: Scopes,
        refresh_token: Option<String>,
        event: Event,
    ) -> Outcome<Tokens> {
        let (tx, scope) = (&mut self.tx, scopes.to_string());
        let expires_at = tx.now() + ACCESS_LIFE;
        let access_token =
            connections::issue_token(tx, self.connection, Channel::Agent, expires_at).await?;
        if scopes != self.scopes {
            let narrow = sqlx::query("update tokens set scopes = $2 where hash = $1");
            narrow.bind(sha256(&access_token)).bind(&scope).execute(&mut **tx).await?;
        }
        if request.client.source == Source::Registration {
            let keep = sqlx::query("update registrations set used_at = $2 where client_id = $1");
            keep.bind(&request.client.id).bind(tx.now()).execute(&mut **tx).await?;
        }
        self.tx.commit(event.fact("scopes", &scope)).await?;
        let expires_in = ACCESS_LIFE.num_seconds();
        Ok(Tokens { access_token, token_type: "Bearer", expires_in, scope, refresh_token })
    }

    /// Records the refusal, whose message must be all our own words, and returns it.
    pub(super) async fn refuse<T>(self, refusal: Refusal) -> Outcome<T> {
        let event = Event::auth("token.refused").fact("oauth_error", refusal.name);
        self.tx
            .commit(event.fact("reason", &refusal.error.message).refused(Code::InvalidToken))
            .await?;
        Err(Refusal { recorded: true, ..refusal })
    }

    /// Someone else may hold this connection's secrets, so it ends, and the security team is told.
    pub(super) async fn compromised<T>(mut self, rule: &'static str, message: &str) -> Outcome<T> {
        connections::revoke(&mut self.tx, self.connection).await?;
        self.tx.record(Event::alert(rule).fact("connection_id", self.connection)).await?;
        self.refuse(Refusal::grant(message)).await
    }
}
