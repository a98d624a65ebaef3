//! One-time codes from an authenticator app (RFC 6238).

use domain::{PersonId, Result};
use platform::{Tx, secrets::Keyring};

pub(crate) async fn store(
    tx: &mut Tx,
    keys: &Keyring,
    person: PersonId,
    secret: &[u8],
) -> Result<()> {
    sqlx::query("update credentials set code_secret = $2, code_step = 0 where person_id = $1")
        .bind(person)
        .bind(keys.seal(&place(person), secret))
        .execute(&mut **tx)
        .await?;
    Ok(())
}

fn place(person: PersonId) -> String {
    format!("code secret of {person}")
}
