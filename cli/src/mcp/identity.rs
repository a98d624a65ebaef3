//! Who the bridge calls as, and keeping that identity's token fresh.

use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use domain::Error;
use tokio::sync::Mutex;

use super::{
    browser,
    server::{Grant, Refusal, Server},
    store::Store,
};

#[derive(clap::Args)]
pub struct Credentials {
    /// An MCP token. With neither this nor a service account, a browser sign-in is used
    #[arg(long, env = "COUNTERFOIL_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A service account's client id
    #[arg(long, env = "COUNTERFOIL_CLIENT_ID")]
    client_id: Option<String>,
    /// Its secret
    #[arg(long, env = "COUNTERFOIL_CLIENT_SECRET", hide_env_values = true)]
    client_secret: Option<String>,
}

enum Source {
    Token(String),
    ServiceAccount { id: String, secret: String },
    Browser,
}

pub struct Identity {
    source: Source,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    grant: Option<Grant>,
    /// The last failed renewal. Requests that waited for it share it, so that a person who
    /// refuses one sign-in is not shown another for each of them.
    failure: Option<(Instant, String)>,
}

impl Identity {
    pub fn new(Credentials { token, client_id, client_secret }: Credentials) -> Result<Self> {
        // Clients pass a setting that was left blank as an empty variable.
        let given =
            |value: Option<String>| Some(value?.trim().to_owned()).filter(|v| !v.is_empty());
        let source = match (given(token), given(client_id), given(client_secret)) {
            (Some(token), ..) => Source::Token(token),
            (None, Some(id), Some(secret)) => Source::ServiceAccount { id, secret },
            (None, None, None) => Source::Browser,
            _ => bail!(Error::invalid(
                "a service account needs both COUNTERFOIL_CLIENT_ID and COUNTERFOIL_CLIENT_SECRET"
            )),
        };
        Ok(Self { source, held: Mutex::default() })
    }

    /// The token to send. After a 401, `refused` is the one that got it.
    pub async fn token(&self, server: &Server, refused: Option<&str>) -> Result<String> {
        let asked_at = Instant::now();
        let mut held = self.held.lock().await;
        match &*held {
            Held { grant: Some(grant), .. } if grant.is_usable(refused) => {
                return Ok(grant.access_token.clone());
            }
            Held { failure: Some((at, cause)), .. } if *at > asked_at => bail!("{cause}"),
            _ => {}
        }
        let renewed = match &self.source {
            Source::Token(token) => return Ok(token.clone()),
            Source::ServiceAccount { id, secret } => {
                let form = [("grant_type", "client_credentials"), ("client_secret", secret)];
                server.token(id, &form).await
            }
            Source::Browser => persons_grant(server, refused).await,
        };
        match renewed {
            Ok(grant) => Ok(held.grant.insert(grant).access_token.clone()),
            Err(error) => {
                let cause = format!("cannot sign in: {error:#}");
                held.failure = Some((Instant::now(), cause.clone()));
                Err(anyhow!(cause))
            }
        }
    }
}

async fn persons_grant(server: &Server, refused: Option<&str>) -> Result<Grant> {
    let store = Store::lock(server).await?;
    let grant = match store.read() {
        Some(kept) if kept.is_usable(refused) => return Ok(kept),
        Some(Grant { client_id, refresh_token: Some(token), .. }) => {
            let form = [("grant_type", "refresh_token"), ("refresh_token", &token)];
            match server.token(&client_id, &form).await {
                Err(error) if has_ended(&error) => browser::sign_in(server).await,
                refreshed => refreshed,
            }
        }
        _ => browser::sign_in(server).await,
    }?;
    store.write(&grant)?;
    Ok(grant)
}

/// An outage is no reason to ask the person again.
fn has_ended(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref::<Refusal>();
    refusal.is_some_and(|refusal| matches!(&*refusal.error, "invalid_grant" | "invalid_client"))
}
