//! What we remember of a browser while it is away at the provider.

use chrono::TimeDelta;
use domain::{ConnectionId, Error, Result};
use platform::secrets;
use serde::{Deserialize, Serialize};

use super::{provider::Provider, refusal::Refusal};
use crate::{
    Auth,
    sign_in::{Browser, Next},
};

const LIFE: TimeDelta = TimeDelta::minutes(10);

#[derive(Serialize, Deserialize)]
pub(super) struct Attempt {
    pub state: String,
    pub nonce: String,
    pub pkce_verifier: String,
    pub next: Next,
    /// The session of a member who is linking their account, rather than signing in.
    pub linking: Option<ConnectionId>,
}

impl Attempt {
    pub fn new(next: Next, linking: Option<ConnectionId>) -> Self {
        let [state, nonce, pkce_verifier] = [""; 3].map(secrets::token);
        Self { state, nonce, pkce_verifier, next, linking }
    }

    pub async fn store(
        &self,
        auth: &Auth,
        provider: &Provider,
        browser: &Browser<'_>,
    ) -> Result<()> {
        let sealed =
            auth.keys.seal(&place(provider), serde_json::to_vec(self).map_err(Error::internal)?);
        let mut tx = auth.db.begin_as_system(provider.tenant_id).await?;
        sqlx::query(
            "with lapsed as (delete from company_attempts where expires_at <= $4)
             insert into company_attempts (hash, provider_id, sealed, expires_at) values ($1, $2, $3, $5)",
        )
        .bind(hash(&self.state, browser))
        .bind(provider.id)
        .bind(sealed)
        .bind(tx.now())
        .bind(tx.now() + LIFE)
        .execute(&mut *tx)
        .await?;
        tx.commit_bookkeeping().await
    }

    /// Works once, in the browser that began it, for the connection that it began with.
    pub async fn take(
        auth: &Auth,
        provider: &Provider,
        browser: &Browser<'_>,
        state: &str,
    ) -> Result<Self> {
        let mut tx = auth.db.begin_as_system(provider.tenant_id).await?;
        let take = sqlx::query_scalar(
            "delete from company_attempts where hash = $1 and provider_id = $2 and expires_at > $3
             returning sealed",
        );
        let take = take.bind(hash(state, browser)).bind(provider.id).bind(tx.now());
        let sealed: Vec<u8> = take.fetch_optional(&mut *tx).await?.ok_or(Refusal::State)?;
        tx.commit_bookkeeping().await?;
        serde_json::from_slice(&auth.keys.open(&place(provider), &sealed)?).map_err(Error::internal)
    }
}

fn hash(state: &str, browser: &Browser) -> [u8; 32] {
    secrets::sha256(format!("{} {state}", browser.csrf()))
}

fn place(provider: &Provider) -> String {
    format!("attempt at {}", provider.id)
}
