//! What a person proved when they signed in. It is all that links their organisations.

use std::net::IpAddr;

use domain::{Code, Event, PersonId, Result, TenantId, Timestamp};
use platform::secrets::{hex, sha256};
use serde::{Deserialize, Serialize};

use crate::{
    Auth,
    credentials::{Account, guesses::Guess, password},
};

domain::text_enum! {
    pub(crate) enum Method {
        Password = "password",
        /// By setting a password from an invitation or a reset link.
        Link = "link",
        Company = "company",
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Proof {
    pub at: Timestamp,
    pub method: Method,
    pub memberships: Vec<Membership>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub tenant: TenantId,
    pub person: PersonId,
    /// Of the password that was proved, so that the proof lapses when it changes.
    fingerprint: Option<String>,
}

pub(crate) struct Organisation {
    pub tenant: TenantId,
    pub name: String,
}

impl Membership {
    pub fn by_password(tenant: TenantId, person: PersonId, password_hash: &str) -> Self {
        Self { tenant, person, fingerprint: Some(fingerprint(password_hash)) }
    }

    pub fn by_company(tenant: TenantId, person: PersonId) -> Self {
        Self { tenant, person, fingerprint: None }
    }

    pub fn still_opens(&self, account: &Account) -> bool {
        self.fingerprint.is_none()
            || self.fingerprint == account.password_hash.as_deref().map(fingerprint)
    }
}

impl Proof {
    /// Finds the memberships that have this address and password. With none, the failure is recorded.
    pub async fn by_password(
        auth: &Auth,
        email: &str,
        password: &str,
        source_ip: Option<IpAddr>,
    ) -> Result<Option<Self>> {
        let guess = Guess::at_password(auth, email, source_ip).await?;
        let find = sqlx::query_as("select * from passwords_of($1)").bind(email);
        let known: Vec<(TenantId, PersonId, String)> =
            find.fetch_all(&mut *auth.db.without_tenant().await?).await?;
        let hashes = known.iter().map(|(_, _, hash)| hash.clone()).collect();
        let matches = password::matches(&auth.keys, email, password, hashes).await?;
        let opened = known.iter().zip(matches).filter(|(_, matches)| *matches);
        let renamed =
            opened.clone().any(|((_, _, hash), _)| !password::was_set_for(&auth.keys, email, hash));
        let memberships: Vec<_> = opened
            .map(|((tenant, person, hash), _)| Membership::by_password(*tenant, *person, hash))
            .collect();
        // An organisation with another password is told nothing, or it would learn of this one.
        if !memberships.is_empty() {
            guess.was_right(auth).await?;
            // A password that was set under another address has yet to count against this one.
            if renamed {
                Guess::by_setting_password(auth, email).await?;
            }
            return Ok(Some(Self { at: auth.now(), method: Method::Password, memberships }));
        }

        let mut targets: Vec<_> =
            known.iter().map(|(tenant, person, _)| (*tenant, Some(*person))).collect();
        if targets.is_empty() {
            targets.push((TenantId::PLATFORM, None));
        }
        let record = async |(tenant, person)| {
            let failure = Failure { person, factor: "password", source_ip, is_last: guess.is_last };
            failure.commit(auth.db.begin_as_system(tenant).await?).await
        };
        futures::future::try_join_all(targets.into_iter().map(record)).await?;
        Ok(None)
    }

    /// Those that it still opens.
    pub async fn organisations(&self, auth: &Auth) -> Result<Vec<Organisation>> {
        let mut open = Vec::new();
        for membership in &self.memberships {
            let mut db = auth.db.read(membership.tenant).await?;
            let account = Account::find(&mut db, membership.person).await?;
            if let Some(account) = account.filter(|account| membership.still_opens(account)) {
                open.push(Organisation { tenant: membership.tenant, name: account.organisation });
            }
        }
        Ok(open)
    }
}

/// A wrong password, code or passkey. What was typed is never recorded.
pub(crate) struct Failure {
    pub person: Option<PersonId>,
    pub factor: &'static str,
    pub source_ip: Option<IpAddr>,
    /// Whether further guesses will be refused, which raises an alert.
    pub is_last: bool,
}

impl Failure {
    pub async fn commit(self, mut tx: platform::Tx) -> Result<()> {
        let about = |event: Event| {
            let event = event.fact("person_id", self.person).fact("factor", self.factor);
            event.fact("source_ip", self.source_ip)
        };
        if self.is_last {
            tx.record(about(Event::alert("sign_in_throttled"))).await?;
        }
        tx.commit(about(Event::auth("sign_in")).refused(Code::InvalidToken)).await
    }
}

fn fingerprint(password_hash: &str) -> String {
    hex(&sha256(password_hash)[..16])
}
