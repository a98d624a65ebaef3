//! What the server must remember between asking for a proof and checking it.

use chrono::TimeDelta;
use domain::{Error, PersonId, Result};
use platform::{Tx, secrets::Keyring};
use serde::{Serialize, de::DeserializeOwned};

const LIFE: TimeDelta = TimeDelta::minutes(15);

/// The purpose names the browser too, so that another one can neither read nor replace it.
pub(super) struct Challenge<'a> {
    pub keys: &'a Keyring,
    pub person: PersonId,
    pub purpose: String,
}

impl Challenge<'_> {
    pub async fn put(&self, tx: &mut Tx, state: &impl Serialize) -> Result<()> {
        let clear =
            "delete from challenges where person_id = $1 and (purpose = $2 or expires_at <= $3)";
        let clear = sqlx::query(clear).bind(self.person).bind(&self.purpose).bind(tx.now());
        clear.execute(&mut **tx).await?;
        let state = serde_json::to_vec(state).map_err(Error::internal)?;
        sqlx::query("insert into challenges (person_id, purpose, state, expires_at) values ($1, $2, $3, $4)")
            .bind(self.person)
            .bind(&self.purpose)
            .bind(self.keys.seal(&self.place(), state))
            .bind(tx.now() + LIFE)
            .execute(&mut **tx)
            .await?;
        Ok(())
    }

    /// Once the transaction commits, it cannot be answered again.
    pub async fn take<T: DeserializeOwned>(&self, tx: &mut Tx) -> Result<Option<T>> {
        let take = sqlx::query_scalar(
            "delete from challenges where person_id = $1 and purpose = $2 and expires_at > $3
             returning state",
        );
        let take = take.bind(self.person).bind(&self.purpose).bind(tx.now());
        let sealed: Option<Vec<u8>> = take.fetch_optional(&mut **tx).await?;
        let open = |sealed: Vec<u8>| {
            serde_json::from_slice(&self.keys.open(&self.place(), &sealed)?)
                .map_err(Error::internal)
        };
        sealed.map(open).transpose()
    }

    fn place(&self) -> String {
        format!("challenge to {} for {}", self.person, self.purpose)
    }
}
