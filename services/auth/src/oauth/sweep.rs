//! Removes what can never be used again.

use std::time::Duration;

use chrono::TimeDelta;
use domain::Result;
use platform::{Db, Tasks};

/// As long as a refresh token lasts, so that no live connection loses its client.
const UNUSED_REGISTRATION_LIFE: TimeDelta = super::token::REFRESH_LIFE;
/// Meanwhile, the audit log can still say whose token a refused call carried.
const KEPT_AFTER_EXPIRY: TimeDelta = TimeDelta::days(1);

pub fn start(db: Db, tasks: &Tasks) {
    tasks.every(Duration::from_secs(3600), "removing expired grants", move || sweep(db.clone()));
}

async fn sweep(db: Db) -> Result<()> {
    let (now, mut connection) = (db.now(), db.without_tenant().await?);
    for (statement, age) in [
        ("delete from registrations where used_at < $1", UNUSED_REGISTRATION_LIFE),
        ("delete from used_assertions where expires_at < $1", KEPT_AFTER_EXPIRY),
        ("select remove_expired($1)", KEPT_AFTER_EXPIRY),
    ] {
        sqlx::query(statement).bind(now - age).execute(&mut *connection).await?;
    }
    Ok(())
}
