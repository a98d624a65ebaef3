//! What every SCIM request passes: its limits, its token, and a record of its refusal.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderValue, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use domain::{Code, Error, Event, EventKind, PersonId, Result, TenantId};
use platform::{Context, Tx};
use wire::Recorder;

use super::{
    BASE_PATH,
    refusal::Refusal,
    tokens::{self, Token},
};
use crate::{Auth, members, rate_limit::RateLimit};

/// Entra sends up to 25 requests a second for each organisation.
const REQUESTS_PER_MINUTE: u32 = 12_000;

#[derive(Clone)]
pub(super) struct Gate {
    auth: Arc<Auth>,
    requests: RateLimit,
    recorder: Recorder,
}

/// An admitted request, as a handler's first argument. Only the gate makes one.
#[derive(Clone)]
pub(super) struct Call {
    auth: Arc<Auth>,
    token: Token,
    source_ip: Option<std::net::IpAddr>,
}

impl Gate {
    pub fn new(auth: &Arc<Auth>, context: &Context, recorder: Recorder) -> Self {
        let requests = RateLimit::per_minute(REQUESTS_PER_MINUTE, &context.tasks);
        Self { auth: auth.clone(), requests, recorder }
    }

    async fn serve(&self, mut request: Request, inner: Next) -> Result<Response> {
        let (auth, headers) = (&self.auth, request.headers().clone());
        self.requests
            .check(&headers)
            .inspect_err(|error| self.recorder.count(TenantId::PLATFORM, error.code))?;
        let token = match wire::bearer_token(&headers) {
            Some(secret) => tokens::find(auth, secret).await?,
            None => None,
        };
        let source_ip = wire::source_ip(&headers);
        let Some(token) = token.clone().filter(|token| token.live) else {
            let tenant = token.map_or(TenantId::PLATFORM, |token| token.tenant_id);
            self.recorder.count(tenant, Code::InvalidToken);
            let message = "Send a SCIM token whose maker is still an admin.";
            return Err(Error::new(Code::InvalidToken, message));
        };

        let call = Call { auth: auth.clone(), token, source_ip };
        request.extensions_mut().insert(call.clone());
        let mut response = inner.run(request).await;
        if response.status().is_client_error() && response.extensions().get::<Code>().is_none() {
            response = Refusal::of_router(response.status()).into_response();
        }
        if let Some(&code) = response.extensions().get::<Code>() {
            let refused = Event::new(EventKind::Call, "scim.request").refused(code);
            call.commit(call.begin_reading().await?, refused).await?;
        }
        Ok(response)
    }
}

pub(super) async fn admit(State(gate): State<Gate>, request: Request, inner: Next) -> Response {
    let served = gate.serve(request, inner).await;
    let mut response = served.unwrap_or_else(|error| Refusal::from(error).into_response());
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/scim+json"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

impl Call {
    pub fn admin(&self) -> PersonId {
        self.token.created_by
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{BASE_PATH}{path}", self.auth.public_url)
    }

    /// A read commits too, with its record.
    pub async fn begin_reading(&self) -> Result<Tx> {
        self.auth.db.begin_as_system(self.token.tenant_id).await
    }

    /// Takes turns with sign-ins and every other change of rights.
    pub async fn begin_change(&self) -> Result<Tx> {
        let mut tx = self.begin_reading().await?;
        members::lock(&mut tx).await?;
        Ok(tx)
    }

    pub async fn commit(&self, tx: Tx, event: Event) -> Result<()> {
        tx.commit(event.fact("scim_token_id", self.token.id).fact("source_ip", self.source_ip))
            .await
    }
}

impl<S: Sync> FromRequestParts<S> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        Ok(parts.extensions.remove().ok_or_else(|| Error::internal("a route with no gate"))?)
    }
}
