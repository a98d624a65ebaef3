use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::request::Parts,
    response::{IntoResponse, Response},
};
use domain::{Caller, Error, Peer, Timestamp};
use maud::Markup;
use platform::Context;
use ui::{Page, Shell};
use wire::Link;

use super::{Failure, failure::Shown, gate::Gate, navigation, notice};

/// The way to each service: `ImportsClient::new(visit.links().recon.clone())`.
pub struct Links {
    pub audit: Link,
    pub auth: Link,
    pub entitlement: Link,
    pub market_data: Link,
    pub quota: Link,
    pub recon: Link,
}

impl Links {
    pub(super) fn new(context: &Context) -> anyhow::Result<Self> {
        Ok(Self {
            audit: wire::link(context, Peer::Audit)?,
            auth: wire::link(context, Peer::Auth)?,
            entitlement: wire::link(context, Peer::Entitlement)?,
            market_data: wire::link(context, Peer::MarketData)?,
            quota: wire::link(context, Peer::Quota)?,
            recon: wire::link(context, Peer::Recon)?,
        })
    }
}

/// One admitted request, as a handler's first argument. Only the gate makes one.
#[derive(Clone)]
pub struct Visit {
    pub caller: Caller,
    /// For `ui::post_form`. Empty in the admin API.
    pub csrf: String,
    pub(super) organisation: String,
    pub(super) path: String,
    pub(super) notice: Option<Markup>,
    pub(super) gate: Arc<Gate>,
}

impl Visit {
    pub fn links(&self) -> &Links {
        &self.gate.links
    }

    /// The one public origin, with no trailing slash.
    pub fn public_url(&self) -> &str {
        &self.gate.public_url
    }

    pub fn now(&self) -> Timestamp {
        self.gate.clock.now()
    }

    /// An RPC's request, made on the caller's behalf.
    pub fn request<T>(&self, message: T) -> tonic::Request<T> {
        wire::as_caller(&self.caller, message)
    }

    /// The page in its shell, under the notice that the last form left.
    pub fn page(&self, page: Page) -> Response {
        let shell = Shell {
            organisation: &self.organisation,
            person: &self.caller.email,
            role: self.caller.role,
            csrf: &self.csrf,
            sign_out: "/sign-out",
            path: &self.path,
            nav: &navigation::for_caller(&self.caller, &self.gate.pages),
        };
        let Some(notice) = &self.notice else { return shell.render(page).into_response() };
        let mut response = shell.render(page.notice(notice)).into_response();
        notice::clear(&mut response);
        response
    }

    /// Ends a form that worked: redirects, and says so on the next page.
    pub fn done(&self, to: &str, message: &str) -> Response {
        notice::redirect(to, true, message)
    }

    /// Ends a form that was refused: redirects, and gives the reason on the next page.
    pub fn refused(&self, to: &str, error: impl Into<Error>) -> Response {
        let error = error.into();
        let redirect = notice::redirect(to, false, &error.message);
        (axum::Extension(Shown(error)), redirect).into_response()
    }

    /// Ends a form that was refused by showing it again, so that nothing typed is lost.
    pub fn refused_with(&self, page: Page, error: impl Into<Error>) -> Response {
        let error = error.into();
        let page = self.page(page.notice(ui::notice(ui::Tone::Danger, &error.message)));
        (ui::error_status(&error), axum::Extension(Shown(error)), page).into_response()
    }

    /// The first entry of the caller's navigation: the approval inbox.
    pub(crate) fn first_page(&self) -> &'static str {
        let groups = navigation::for_caller(&self.caller, &self.gate.pages);
        groups.first().map_or("/console/approvals", |group| group.links[0].href)
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        Ok(parts.extensions.remove().ok_or_else(|| Error::internal("a route with no gate"))?)
    }
}
