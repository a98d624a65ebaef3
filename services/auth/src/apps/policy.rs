//! Which apps a tenant lets in. A connection lasts only while the policy would admit it.

use chrono::TimeDelta;
use domain::{Caller, ConnectionId, Error, Event, Result};
use platform::{Db, Tx};
use sqlx::PgConnection;
use url::{Host, Url};
use wire::auth::{AppPolicy, AppPolicyChange, AppPolicyChanged};

use super::service_accounts;
use crate::oauth::redirect::Redirect;

const MAX_ENTRIES: usize = 500;
const MAX_ENTRY_BYTES: usize = 2048;
const MAX_REUSE_SECONDS: u32 = 300;

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct Policy {
    cut_off: bool,
    only_allowed: bool,
    allowed: Vec<String>,
    blocked: Vec<String>,
    refresh_reuse_seconds: i32,
}

impl Default for Policy {
    fn default() -> Self {
        let (allowed, blocked) = Default::default();
        Self { cut_off: false, only_allowed: false, allowed, blocked, refresh_reuse_seconds: 60 }
    }
}

impl Policy {
    /// Whoever lets an app in takes this first, so that none slips past a change of policy.
    pub async fn lock(tx: &mut Tx) -> Result<()> {
        tx.lock("app policy").await
    }

    pub async fn load(db: &mut PgConnection) -> Result<Self> {
        let stored = sqlx::query_as("select * from app_policies").fetch_optional(db).await?;
        Ok(stored.unwrap_or_default())
    }

    /// `names` are the app's client id, its redirect URI, and that URI's destination.
    pub fn admit(&self, names: &[&str], made_by_admin: bool) -> Result<()> {
        let listed = |list: &[String]| list.iter().any(|entry| names.contains(&entry.as_str()));
        Err(Error::forbidden(if self.cut_off {
            "An admin has cut off all of this organisation's apps."
        } else if listed(&self.blocked) {
            "An admin has blocked this app."
        } else if self.only_allowed && !made_by_admin && !listed(&self.allowed) {
            "This organisation lets in only the apps that an admin has allowed."
        } else {
            return Ok(());
        }))
    }

    pub fn refresh_reuse_window(&self) -> TimeDelta {
        TimeDelta::seconds(self.refresh_reuse_seconds.into())
    }

    fn changed(mut self, change: &AppPolicyChange) -> Result<Self> {
        let too_many =
            || Error::invalid(format!("The lists may hold {MAX_ENTRIES} entries in all."));
        let entries = |texts: &[String]| match texts.len() {
            ..=MAX_ENTRIES => texts.iter().map(|text| entry(text)).collect::<Result<Vec<_>>>(),
            _ => Err(too_many()),
        };
        let (allow, block) = (entries(&change.allow)?, entries(&change.block)?);
        let named = [entries(&change.remove)?, allow.clone(), block.clone()].concat();
        for (list, added) in [(&mut self.allowed, allow), (&mut self.blocked, block)] {
            list.retain(|entry| !named.contains(entry));
            list.extend(added);
            list.sort();
            list.dedup();
        }
        if self.allowed.len() + self.blocked.len() > MAX_ENTRIES {
            return Err(too_many());
        }
        if let Some(seconds) = change.refresh_reuse_seconds {
            if seconds > MAX_REUSE_SECONDS {
                let limit = format!("refresh_reuse_seconds must be 0 to {MAX_REUSE_SECONDS}.");
                return Err(Error::invalid(limit));
            }
            self.refresh_reuse_seconds = seconds.cast_signed();
        }
        self.cut_off = change.cut_off.unwrap_or(self.cut_off);
        self.only_allowed = change.only_allowed.unwrap_or(self.only_allowed);
        Ok(self)
    }
}

impl From<Policy> for AppPolicy {
    fn from(policy: Policy) -> Self {
        let Policy { cut_off, only_allowed, allowed, blocked, refresh_reuse_seconds } = policy;
        let refresh_reuse_seconds = refresh_reuse_seconds.cast_unsigned();
        Self { cut_off, only_allowed, allowed, blocked, refresh_reuse_seconds }
    }
}

/// A list's entry, in the form that it is compared in. One that could match nothing is refused.
fn entry(text: &str) -> Result<String> {
    let text = text.trim();
    let is_host = |host: &Host| !host.to_string().contains(['*', ',', ';']);
    let entry = match Url::parse(text) {
        Ok(url) if url.scheme() == "https" && url.path() != "/" => Some(url.into()),
        _ if text.contains("://") => Redirect::parse(text).map(|uri| uri.destination()),
        _ => Host::parse(text).ok().filter(is_host).and_then(|host| {
            Redirect::parse(&format!("https://{host}")).map(|uri| uri.destination())
        }),
    };
    entry.filter(|entry| entry.len() <= MAX_ENTRY_BYTES).ok_or_else(|| {
        Error::invalid(
            "Name an app by its client id, or by where its sign-in returns to: a whole host such \
             as claude.ai, a private scheme such as cursor://, or localhost.",
        )
    })
}

pub async fn change(db: &Db, caller: &Caller, change: AppPolicyChange) -> Result<AppPolicyChanged> {
    let mut tx = db.begin(caller).await?;
    Policy::lock(&mut tx).await?;
    let before = Policy::load(&mut tx).await?;
    let policy = before.clone().changed(&change)?;
    sqlx::query(
        "insert into app_policies (cut_off, only_allowed, allowed, blocked, refresh_reuse_seconds)
         values ($1, $2, $3, $4, $5)
         on conflict (tenant_id) do update
           set (cut_off, only_allowed, allowed, blocked, refresh_reuse_seconds) = ($1, $2, $3, $4, $5)",
    )
    .bind(policy.cut_off)
    .bind(policy.only_allowed)
    .bind(&policy.allowed)
    .bind(&policy.blocked)
    .bind(policy.refresh_reuse_seconds)
    .execute(&mut *tx)
    .await?;
    let connections_ended = enforce(&mut tx, &policy).await?;
    if policy.cut_off && !before.cut_off {
        tx.record(Event::alert("apps_cut_off").fact("connections_ended", connections_ended))
            .await?;
    }
    // The entries are addresses that outsiders chose, so the record only counts them.
    let changed = Event::change("app_policy.changed")
        .fact("cut_off", policy.cut_off)
        .fact("only_allowed", policy.only_allowed)
        .fact("allowed", policy.allowed.len())
        .fact("blocked", policy.blocked.len())
        .fact("refresh_reuse_seconds", policy.refresh_reuse_seconds);
    tx.commit(changed.fact("connections_ended", connections_ended)).await?;
    Ok(AppPolicyChanged { policy: Some(policy.into()), connections_ended })
}

/// Revokes the apps that the policy bars. A barred service account loses its tokens but keeps its
/// credential, so it works again once the policy admits it.
async fn enforce(tx: &mut Tx, policy: &Policy) -> Result<u64> {
    let live: Vec<(ConnectionId, String, String, String, bool, bool)> = sqlx::query_as(
        "select id, connections.client_id, coalesce(redirect_uri, ''), coalesce(destination, ''),
                clients.client_id is not null, service_account_id is not null
           from connections
           left join consents on consents.connection_id = id
           left join clients using (client_id)
          where channel = 'agent' and revoked_at is null",
    )
    .fetch_all(&mut **tx)
    .await?;
    let (mut apps, mut accounts) = (Vec::new(), Vec::new());
    for (id, client_id, redirect, destination, made_by_admin, is_account) in live {
        if policy.admit(&[&client_id, &redirect, &destination], made_by_admin).is_err() {
            if is_account { &mut accounts } else { &mut apps }.push(id);
        }
    }
    service_accounts::expire_tokens(tx, &accounts).await?;
    let revoke = sqlx::query("update connections set revoked_at = $2 where id = any ($1)");
    Ok(revoke.bind(apps).bind(tx.now()).execute(&mut **tx).await?.rows_affected())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_read_as_an_admin_would_paste_it() {
        for (typed, stored) in [
            (" Claude.AI ", "claude.ai"),
            ("https://claude.ai/", "claude.ai"),
            ("https://app.example/oauth/Client.json", "https://app.example/oauth/Client.json"),
            ("cursor://", "cursor://"),
            ("cursor://anysphere.cursor-mcp/oauth/callback", "cursor://"),
            ("127.0.0.1", "localhost"),
            ("http://localhost:3000/callback", "localhost"),
            ("app_0123456789abcdef0123456789abcdef", "app_0123456789abcdef0123456789abcdef"),
        ] {
            assert_eq!(entry(typed).unwrap(), stored);
        }
        for typed in ["", "Claude Code", "*.example", "a.example,b.example", "ftp://a.example"] {
            assert!(entry(typed).is_err(), "{typed}");
        }
    }
}
