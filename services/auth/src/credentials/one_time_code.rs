//! One-time codes from an authenticator app (RFC 6238).

use domain::{Error, Event, PersonId, Result, Timestamp};
use platform::{
    Tx,
    secrets::{Keyring, random},
};
use totp_rs::{Builder, Totp};
use wire::auth::AuthenticatorSetup;

use super::{Account, challenge::Challenge};

/// Offers a secret to one browser: the same one until it is confirmed or expires.
pub(crate) async fn begin_enrolment(
    tx: &mut Tx,
    keys: &Keyring,
    account: &Account,
    browser: &str,
) -> Result<AuthenticatorSetup> {
    let challenge = enrolment(keys, account.person_id, browser);
    let secret: Vec<u8> = challenge.take(tx).await?.unwrap_or_else(|| random::<20>().into());
    challenge.put(tx, &secret).await?;
    // A colon separates the issuer from the account in the URI.
    let issuer = format!("Counterfoil {}", account.organisation.replace(':', " "));
    let labelled = Builder::new().with_issuer(Some(issuer)).with_account_name(&*account.email);
    let app = labelled.with_secret(secret).build().map_err(Error::internal)?;
    let uri = app.to_url().map_err(Error::internal)?;
    Ok(AuthenticatorSetup { secret: app.secret().to_base32(), uri })
}

/// Keeps the offered secret if the code shows that their app has it, and switches asking on.
pub(crate) async fn finish_enrolment(
    tx: &mut Tx,
    keys: &Keyring,
    person: PersonId,
    browser: &str,
    code: &str,
) -> Result<Event> {
    let secret: Option<Vec<u8>> = enrolment(keys, person, browser).take(tx).await?;
    let secret =
        secret.ok_or_else(|| Error::invalid("That took too long. Scan this new QR code."))?;
    store(tx, keys, person, &secret).await?;
    if !accept(tx, keys, person, code).await? {
        return Err(wrong_code());
    }
    super::ask_second_factor(tx, person, true).await?;
    Ok(Event::change("second_factor.added").fact("person_id", person).fact("kind", "code"))
}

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

/// Whether there was one.
pub(crate) async fn remove(tx: &mut Tx, person: PersonId) -> Result<bool> {
    let remove = "update credentials set code_secret = null where person_id = $1 and code_secret is not null";
    Ok(sqlx::query(remove).bind(person).execute(&mut **tx).await?.rows_affected() > 0)
}

/// A code works once, and so does no earlier one after it.
pub(crate) async fn accept(
    tx: &mut Tx,
    keys: &Keyring,
    person: PersonId,
    code: &str,
) -> Result<bool> {
    let sealed = sqlx::query_scalar("select code_secret from credentials where person_id = $1");
    let sealed: Option<Vec<u8>> = sealed.bind(person).fetch_one(&mut **tx).await?;
    let Some(sealed) = sealed else { return Ok(false) };
    let app = Builder::new().with_secret(keys.open(&place(person), &sealed)?).build_noncompliant();
    let Some(step) = step_of(&app, code, tx.now()) else { return Ok(false) };
    let spend = "update credentials set code_step = $2 where person_id = $1 and code_step < $2";
    Ok(sqlx::query(spend).bind(person).bind(step).execute(&mut **tx).await?.rows_affected() > 0)
}

pub(crate) fn wrong_code() -> Error {
    Error::invalid("That code is wrong, or has been used. Try the next one that your app shows.")
}

/// Apps show a code as `123 456`.
fn step_of(app: &Totp, code: &str, now: Timestamp) -> Option<i64> {
    let code: String = code.split_whitespace().collect();
    app.check(&code, now.timestamp().try_into().ok()?)?.try_into().ok()
}

fn enrolment<'a>(keys: &'a Keyring, person: PersonId, browser: &str) -> Challenge<'a> {
    Challenge { keys, person, purpose: format!("new app in {browser}") }
}

fn place(person: PersonId) -> String {
    format!("code secret of {person}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_holds_for_its_own_half_minute_and_one_on_each_side() {
        // The secret, time and code are from RFC 6238, appendix B.
        let app = Builder::new().with_secret(*b"12345678901234567890").build().unwrap();
        let step = |late: i64| {
            step_of(&app, "081 804", Timestamp::from_timestamp(1_111_111_109 + late, 0)?)
        };
        let its_own = Some(37_037_036);
        assert_eq!([-60, -30, 0, 30, 60].map(step), [None, its_own, its_own, its_own, None]);
    }
}
