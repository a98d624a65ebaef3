//! Throttles guessing, in Postgres so that it holds across replicas.
//!
//! A guess is counted before it is checked, so that a burst gains nothing, and a right one is
//! refunded. Nothing resets a count: an admin who knows an address's password in their own
//! organisation must not win fresh guesses at its password in another.

use std::net::IpAddr;

use chrono::TimeDelta;
use domain::{Code, Error, PersonId, Result, TenantId};

use crate::{Auth, rate_limit::source};

const SHORT_PERIOD: TimeDelta = TimeDelta::minutes(15);

struct Allowance {
    subject: String,
    most: i32,
    period: TimeDelta,
}

impl Allowance {
    /// More than one source can use, so that one source cannot lock a person out.
    fn of_address(email: &str) -> Self {
        Self { subject: format!("address {email}"), most: 60, period: TimeDelta::hours(1) }
    }
}

#[must_use]
pub(crate) struct Guess {
    subjects: Vec<[u8; 32]>,
    /// Whether it used an allowance up.
    pub is_last: bool,
}

impl Guess {
    /// Counted alike whether or not anyone has the address.
    pub async fn at_password(auth: &Auth, email: &str, from: Option<IpAddr>) -> Result<Self> {
        let from = source(from);
        let allowances = [
            Allowance { subject: format!("pair {from} {email}"), most: 10, period: SHORT_PERIOD },
            Allowance::of_address(email),
            Allowance { subject: format!("source {from}"), most: 200, period: SHORT_PERIOD },
        ];
        Self::count(auth, &allowances).await
    }

    /// Setting a password is a guess too: the next sign-in, although right, shows whether the
    /// address has the same one elsewhere.
    pub async fn by_setting_password(auth: &Auth, email: &str) -> Result<()> {
        Self::count(auth, &[Allowance::of_address(email)]).await.map(drop)
    }

    pub async fn at_code(auth: &Auth, person: PersonId) -> Result<Self> {
        let allowance =
            Allowance { subject: format!("code {person}"), most: 5, period: SHORT_PERIOD };
        Self::count(auth, &[allowance]).await
    }

    pub async fn was_right(self, auth: &Auth) -> Result<()> {
        let mut tx = auth.db.begin_as_system(TenantId::PLATFORM).await?;
        // One at a time, in the order in which they were locked.
        for subject in self.subjects {
            let refund = "update guesses set made = made - 1 where subject = $1 and made > 0";
            sqlx::query(refund).bind(subject).execute(&mut *tx).await?;
        }
        tx.commit_bookkeeping().await
    }

    async fn count(auth: &Auth, allowances: &[Allowance]) -> Result<Self> {
        let mut tx = auth.db.begin_as_system(TenantId::PLATFORM).await?;
        let mut guess = Self { subjects: Vec::new(), is_last: false };
        for allowance in allowances {
            let subject = auth.keys.mac("guesses", &allowance.subject);
            let (made, resets_at): (i32, domain::Timestamp) = sqlx::query_as(
                "insert into guesses as old (subject, made, resets_at) values ($1, 1, $3)
                 on conflict (tenant_id, subject) do update
                   set made = case when old.resets_at > $2 then old.made + 1 else 1 end,
                       resets_at = case when old.resets_at > $2 then old.resets_at else $3 end
                 returning made, resets_at",
            )
            .bind(subject)
            .bind(tx.now())
            .bind(tx.now() + allowance.period)
            .fetch_one(&mut *tx)
            .await?;
            if made > allowance.most {
                let minutes = (resets_at - tx.now()).num_minutes() + 1;
                let message = format!("Too many wrong attempts. Try again in {minutes} min.");
                return Err(Error::new(Code::RateLimited, message));
            }
            guess.is_last |= made == allowance.most;
            guess.subjects.push(subject);
        }
        tx.commit_bookkeeping().await?;
        Ok(guess)
    }
}

pub(crate) async fn forget_old(auth: &Auth) -> Result<()> {
    let mut tx = auth.db.begin_as_system(TenantId::PLATFORM).await?;
    let forget = sqlx::query(
        "delete from guesses
          where subject in (select subject from guesses where resets_at <= $1 for update skip locked)",
    );
    forget.bind(tx.now()).execute(&mut *tx).await?;
    tx.commit_bookkeeping().await
}
