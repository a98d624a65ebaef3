use chrono::TimeDelta;
use data_encoding::BASE64URL_NOPAD;
use domain::{Code, ConnectionId, Error, Result, TenantId, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Browser, Next};
use crate::{
    Auth,
    sessions::{Membership, Proof},
};

const LIFE: TimeDelta = TimeDelta::minutes(10);

/// A sign-in that is part of the way through. It travels in a form, sealed for one browser.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(super) proof: Proof,
    pub(super) next: Next,
    /// The session that it was made from, which must still be this browser's.
    pub(super) session: Option<ConnectionId>,
    /// Asks for a second factor even where none is due.
    pub(super) confirming: bool,
    expires_at: Timestamp,
}

impl Ticket {
    pub fn new(auth: &Auth, proof: Proof, next: Next) -> Self {
        Self { proof, next, session: None, confirming: false, expires_at: auth.now() + LIFE }
    }

    pub(super) fn seal(&self, browser: &Browser) -> Result<String> {
        let plain = serde_json::to_vec(self).map_err(Error::internal)?;
        Ok(BASE64URL_NOPAD.encode(&browser.auth.keys.seal(&place(browser), plain)))
    }

    pub(super) fn open(browser: &Browser, sealed: &str) -> Result<Self> {
        let open = || {
            let sealed = BASE64URL_NOPAD.decode(sealed.as_bytes()).ok()?;
            let plain = browser.auth.keys.open(&place(browser), &sealed).ok()?;
            serde_json::from_slice::<Self>(&plain).ok()
        };
        let session = browser.session.as_ref().map(|session| session.caller.connection);
        let holds = |ticket: &Self| {
            browser.auth.now() < ticket.expires_at
                && (ticket.session.is_none() || ticket.session == session)
        };
        open().filter(holds).ok_or_else(lapsed)
    }

    pub(super) fn membership(&self, tenant: TenantId) -> Result<&Membership> {
        let mut memberships = self.proof.memberships.iter();
        memberships.find(|membership| membership.tenant == tenant).ok_or_else(lapsed)
    }
}

pub(super) fn lapsed() -> Error {
    Error::new(Code::InvalidToken, "That sign-in has lapsed. Please start again.")
}

fn place(browser: &Browser) -> String {
    format!("ticket of {}", browser.id())
}
