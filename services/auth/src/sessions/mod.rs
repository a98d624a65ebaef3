//! A person's signed-in browser: a console connection whose token is in a cookie.

use axum::http::HeaderMap;
use chrono::TimeDelta;
use domain::{Caller, Channel, Result, Timestamp};
use sqlx::PgConnection;

use crate::{Auth, authentication::live_caller};

const IDLE_LIMIT: TimeDelta = TimeDelta::minutes(30);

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
