//! The steps between a proof of who someone is and their session.

use std::net::IpAddr;

use axum::{
    Extension,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use domain::{Code, Error, Result, TenantId};
use maud::Markup;
use platform::{Tx, secrets};
use wire::session::{BrowserCookie, check_csrf, csrf_token};

use super::{Ticket, pages, ticket::lapsed};
use crate::{
    Auth,
    credentials::{Account, one_time_code, passkey},
    sessions::{self, Session},
    unrecorded::Unrecorded,
};

/// A browser that is signing in. Its own cookie ties each form to it, so that another site cannot
/// sign it in to an account of that site's choosing.
pub(crate) struct Browser<'a> {
    pub(super) auth: &'a Auth,
    pub(super) session: Option<Session>,
    pub source_ip: Option<IpAddr>,
    secret: String,
}

impl<'a> Browser<'a> {
    pub async fn new(auth: &'a Auth, headers: &HeaderMap) -> Result<Self> {
        Ok(Self {
            auth,
            session: Session::read(auth, headers).await?,
            source_ip: wire::source_ip(headers),
            secret: cookie(auth).read(headers).unwrap_or_else(|| secrets::token("")),
        })
    }

    pub fn csrf(&self) -> String {
        csrf_token(&self.secret)
    }

    pub fn check_csrf(&self, sent: &str) -> Result<()> {
        check_csrf(&self.secret, sent)
    }

    /// Names this browser without giving its cookie away.
    pub(super) fn id(&self) -> String {
        secrets::hex(self.auth.keys.mac("browser", &self.secret))
    }

    pub fn show(&self, error: Option<&Error>, page: Markup) -> Response {
        let jar = CookieJar::new().add(cookie(self.auth).set(&self.secret));
        // A guess that was checked has its own record. One that was turned away first has none.
        let turned_away =
            error.filter(|error| matches!(error.code, Code::RateLimited | Code::Overloaded));
        let mark = turned_away.map(|error| Extension(Unrecorded(error.code)));
        (error.map_or(StatusCode::OK, ui::error_status), jar, mark, page).into_response()
    }

    /// Takes the next step: the choice of an organisation, a second factor, or the session.
    pub async fn proceed(&self, ticket: Ticket, chosen: Option<TenantId>) -> Result<Response> {
        let tenant = match (chosen, ticket.proof.memberships.as_slice()) {
            (Some(tenant), _) => tenant,
            (None, [only]) => only.tenant,
            (None, _) => return self.offer_organisations(&ticket).await,
        };
        let (tx, account) = self.enter(&ticket, tenant).await?;
        match account.second_factor_is_due() || ticket.confirming {
            true => self.ask_second_factor(tx, &account, &ticket, None).await,
            false => self.finish(tx, &account, &ticket, None).await,
        }
    }

    pub(super) async fn offer_organisations(&self, ticket: &Ticket) -> Result<Response> {
        let organisations = ticket.proof.organisations(self.auth).await?;
        let current = self.session.as_ref().map(|session| session.caller.tenant);
        let current = current.filter(|_| ticket.session.is_some());
        let page =
            pages::organisations(self, &ticket.seal(self)?, &ticket.next, &organisations, current);
        Ok(self.show(None, page))
    }

    /// Locks the person's account in that organisation, if the ticket still opens it.
    pub(super) async fn enter(&self, ticket: &Ticket, tenant: TenantId) -> Result<(Tx, Account)> {
        let membership = ticket.membership(tenant)?;
        let mut tx = self.auth.db.begin_as_system(tenant).await?;
        let account = Account::lock(&mut tx, membership.person).await?;
        Ok((tx, account.filter(|account| membership.still_opens(account)).ok_or_else(lapsed)?))
    }

    /// A person who has none sets one up.
    pub(super) async fn ask_second_factor(
        &self,
        mut tx: Tx,
        account: &Account,
        ticket: &Ticket,
        error: Option<&Error>,
    ) -> Result<Response> {
        let (auth, id) = (self.auth, self.id());
        let step = pages::Step {
            csrf: self.csrf(),
            ticket: ticket.seal(self)?,
            tenant: tx.tenant(),
            next: ticket.next.clone(),
        };
        let page = if account.has_second_factor() {
            let options = match account.has_passkey {
                true => Some(passkey::ask(&mut tx, auth, account.person_id, &id).await?),
                false => None,
            };
            pages::second_factor(&step, account, options.as_deref(), error)
        } else {
            let setup = one_time_code::begin_enrolment(&mut tx, &auth.keys, account, &id).await?;
            pages::enrolment(&step, account, &setup, error)
        };
        tx.commit_bookkeeping().await?;
        Ok(self.show(error, page))
    }

    pub(super) async fn finish(
        &self,
        tx: Tx,
        account: &Account,
        ticket: &Ticket,
        second_factor: Option<&'static str>,
    ) -> Result<Response> {
        let (auth, proof) = (self.auth, &ticket.proof);
        let token =
            sessions::start(tx, auth, account, proof, second_factor, self.source_ip).await?;
        if let Some(earlier) = &self.session {
            earlier.end(auth, "replaced").await?;
        }
        // Without its cookie, the Back button cannot send a ticket again.
        let jar = CookieJar::new().add(auth.session_cookie.set(&token)).add(cookie(auth).clear());
        Ok((jar, Redirect::to(ticket.next.as_str())).into_response())
    }
}

fn cookie(auth: &Auth) -> BrowserCookie {
    BrowserCookie::new(&auth.public_url, "counterfoil_sign_in")
}
