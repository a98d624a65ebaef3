//! Rotating refresh tokens. Each successor is a keyed hash of its predecessor, so a repeated
//! request can be given the same one although only hashes are stored, and a family never forks.

use chrono::TimeDelta;
use data_encoding::BASE64URL_NOPAD;
use domain::{Event, Result, Timestamp};
use platform::secrets::{self, sha256};

use super::{Grant, REFRESH_LIFE, Request, Tokens};
use crate::{
    apps::policy::Policy,
    oauth::{Outcome, Refusal},
};

const PREFIX: &str = "cf_refresh_";

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
struct Presented {
    expires_at: Timestamp,
    rotated_at: Option<Timestamp>,
    /// Its successor exists, and has not been rotated in turn.
    successor_is_current: bool,
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Rotate,
    /// The immediate predecessor, within the window.
    Repeat,
    Reuse,
    Expired,
}

impl Presented {
    fn judge(self, now: Timestamp, window: TimeDelta) -> Verdict {
        match self.rotated_at {
            _ if self.expires_at <= now => Verdict::Expired,
            None => Verdict::Rotate,
            // A request that waited for the lock began before the rotation did.
            Some(at) if self.successor_is_current && now.max(at) - at < window => Verdict::Repeat,
            Some(_) => Verdict::Reuse,
        }
    }
}

pub(super) async fn begin_family(grant: &mut Grant) -> Result<String> {
    let first = secrets::token(PREFIX);
    store(grant, &first).await?;
    Ok(first)
}

pub(super) async fn rotate(request: &Request<'_>) -> Outcome<Tokens> {
    let (token, asked) = (request.form.required("refresh_token")?, request.form.scopes()?);
    let derived = request.server.auth.keys.mac("refresh token", token);
    let successor = format!("{PREFIX}{}", BASE64URL_NOPAD.encode(&derived));
    let unknown = || Refusal::grant("The refresh token is not one that this client holds.");
    let mut grant = Grant::of_secret(request, token).await?.ok_or_else(unknown)?;
    let presented = sqlx::query_as(
        "select expires_at, rotated_at,
                exists (select from refresh_tokens where hash = $2 and rotated_at is null)
                  as successor_is_current
           from refresh_tokens where hash = $1",
    );
    let presented = presented.bind(sha256(token)).bind(sha256(&successor));
    let presented: Presented =
        presented.fetch_optional(&mut *grant.tx).await?.ok_or_else(unknown)?;
    if !grant.live {
        return grant.refuse(Refusal::grant("The connection has been revoked.")).await;
    }

    let window = Policy::load(&mut grant.tx).await?.refresh_reuse_window();
    let scopes = asked.unwrap_or(grant.scopes);
    let action = match presented.judge(grant.tx.now(), window) {
        Verdict::Expired => {
            return grant.refuse(Refusal::grant("The refresh token has expired.")).await;
        }
        Verdict::Reuse => {
            let message = "The refresh token was used before, so its connection is revoked.";
            return grant.compromised("refresh_token_reuse", message).await;
        }
        _ if !scopes.without(grant.scopes).is_empty() => {
            let message = format!("A refresh cannot add to the scopes granted: {}", grant.scopes);
            return grant.refuse(Refusal::new("invalid_scope", message)).await;
        }
        Verdict::Repeat => "token.refresh_repeated",
        Verdict::Rotate => {
            let retire = sqlx::query("update refresh_tokens set rotated_at = $2 where hash = $1");
            retire.bind(sha256(token)).bind(grant.tx.now()).execute(&mut *grant.tx).await?;
            store(&mut grant, &successor).await?;
            "token.refreshed"
        }
    };
    grant.issue(request, scopes, Some(successor), Event::auth(action)).await
}

async fn store(grant: &mut Grant, token: &str) -> Result<()> {
    sqlx::query("insert into refresh_tokens (hash, connection_id, expires_at) values ($1, $2, $3)")
        .bind(sha256(token))
        .bind(grant.connection)
        .bind(grant.tx.now() + REFRESH_LIFE)
        .execute(&mut *grant.tx)
        .await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_rotated_token_works_only_as_the_immediate_predecessor_within_the_window(
            window in prop_oneof![Just(0), Just(60), 0..=300_i64],
            elapsed in prop_oneof![Just(0), Just(60), -5..400_i64],
            successor_is_current: bool,
        ) {
            let at = Timestamp::UNIX_EPOCH;
            let token = Presented { expires_at: at + REFRESH_LIFE, rotated_at: Some(at), successor_is_current };
            let verdict = token.judge(at + TimeDelta::seconds(elapsed), TimeDelta::seconds(window));
            let forgiven = successor_is_current && window > 0 && elapsed < window;
            prop_assert_eq!(verdict, if forgiven { Verdict::Repeat } else { Verdict::Reuse });
        }
    }
}
