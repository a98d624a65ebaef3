//! Passwords, hashed with Argon2id.
//!
//! The salt is a keyed hash of the email address. So checking a password costs one hash, whether
//! the address belongs to no organisation or to many, and the time taken tells nothing.

use std::{collections::BTreeSet, time::Duration};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use data_encoding::BASE64_NOPAD;
use domain::{Code, Error, PersonId, Result};
use platform::{
    Tx,
    secrets::{Keyring, same},
};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

pub(crate) const LEAST_CHARACTERS: usize = 12;
const MOST_CHARACTERS: usize = 256;
const LEAST_DISTINCT_CHARACTERS: usize = 5;

/// Each hash takes 19 MiB and a core, which the authentication of other calls needs too.
static HASHERS: Semaphore = Semaphore::const_new(2);
const HASHER_WAIT: Duration = Duration::from_secs(5);

/// A new password that passed the rules, as a PHC string.
pub(crate) struct Hashed(String);

impl Hashed {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) async fn hash_new(keys: &Keyring, email: &str, password: &str) -> Result<Hashed> {
    check_rules(email, password)?;
    let salt = salt(keys, email);
    with_hasher(password, move |password| hash(password, &salt)).await.map(Hashed)
}

/// Which of the address's stored hashes the password matches.
pub(crate) async fn matches(
    keys: &Keyring,
    email: &str,
    password: &str,
    stored: Vec<String>,
) -> Result<Vec<bool>> {
    let salt = salt(keys, email);
    with_hasher(password, move |password| {
        let given = hash(password, &salt)?;
        let recipe = given.rsplit_once('$').map_or("", |(recipe, _)| recipe);
        // A hash from before a change of address, key or cost has a recipe of its own.
        let matches = |stored: &String| match stored.starts_with(recipe) {
            true => same(stored, &given),
            false => PasswordHash::new(stored)
                .is_ok_and(|stored| Argon2::default().verify_password(password, &stored).is_ok()),
        };
        Ok(stored.iter().map(matches).collect())
    })
    .await
}

pub(crate) fn was_set_for(keys: &Keyring, email: &str, stored: &str) -> bool {
    stored.contains(&BASE64_NOPAD.encode(&salt(keys, email)))
}

pub(crate) async fn store(tx: &mut Tx, person: PersonId, password: &Hashed) -> Result<()> {
    sqlx::query(
        "update credentials set password_hash = $2, password_set_at = $3 where person_id = $1",
    )
    .bind(person)
    .bind(&password.0)
    .bind(tx.now())
    .execute(&mut **tx)
    .await?;
    Ok(())
}

fn check_rules(email: &str, password: &str) -> Result<()> {
    if !(LEAST_CHARACTERS..=MOST_CHARACTERS).contains(&password.chars().count()) {
        let rule = format!("A password has {LEAST_CHARACTERS} to {MOST_CHARACTERS} characters.");
        return Err(Error::invalid(rule));
    }
    let distinct = password.chars().collect::<BTreeSet<_>>().len();
    if distinct < LEAST_DISTINCT_CHARACTERS || password.to_lowercase() == email {
        return Err(Error::invalid(
            "That password is too easy to guess. Try a few unrelated words.",
        ));
    }
    Ok(())
}

fn salt(keys: &Keyring, email: &str) -> [u8; 32] {
    keys.mac("password salt", email)
}

fn hash(password: &[u8], salt: &[u8]) -> Result<String> {
    let hashed = Argon2::default().hash_password_with_salt(password, salt);
    Ok(hashed.map_err(Error::internal)?.to_string())
}

async fn with_hasher<T: Send + 'static>(
    password: &str,
    work: impl FnOnce(&[u8]) -> Result<T> + Send + 'static,
) -> Result<T> {
    let busy =
        |_| Error::new(Code::Overloaded, "Many people are signing in. Try again in a moment.");
    let permit = tokio::time::timeout(HASHER_WAIT, HASHERS.acquire()).await.map_err(busy)?;
    // Keyboards spell accented letters in more than one way.
    let password: String = password.nfkc().collect();
    let hashing = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        work(password.as_bytes())
    });
    hashing.await.map_err(Error::internal)?
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMAIL: &str = "approver@acme.example";

    #[tokio::test]
    async fn a_password_matches_however_its_accents_were_typed_and_after_a_change_of_address() {
        let keys: Keyring = platform::secrets::token("").parse().unwrap();
        let stored = async |email, password| hash_new(&keys, email, password).await.unwrap().0;
        let stored = vec![
            stored(EMAIL, "caf\u{e9} au lait, please").await,
            stored("earlier@acme.example", "caf\u{e9} au lait, please").await,
            stored(EMAIL, "tea with milk, please").await,
            stored("earlier@acme.example", "tea with milk, please").await,
        ];
        assert!(stored[0].starts_with("$argon2id$v=19$m=19456,t=2,p=1$"));
        let found = matches(&keys, EMAIL, "cafe\u{301} au lait, please", stored).await.unwrap();
        assert_eq!(found, [true, true, false, false]);
    }

    #[test]
    fn a_short_or_obvious_password_is_refused() {
        for weak in ["eleven char", "abababababababab", "Approver@Acme.example"] {
            assert!(check_rules(EMAIL, weak).is_err(), "{weak}");
        }
        assert!(check_rules(EMAIL, "twelve chars").is_ok());
    }
}
