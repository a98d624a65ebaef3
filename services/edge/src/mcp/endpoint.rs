//! What happens to a request before and after rmcp: who is calling, and may they call at all.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use domain::{Caller, Channel, Code, ConnectionId, Error, Peer, TenantId};
use governor::{DefaultKeyedRateLimiter, Quota};
use platform::{Context, telemetry};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use tokio::sync::Semaphore;
use wire::{Authenticator, Holder, auth::Versions};

use super::{
    Exchange, HttpRefusal, breach::Breach, handler::Handler, origin, origin::Origins,
    proxy::Proxies,
};
use crate::{call, services::Services, source::SourceIp};

const BODY_LIMIT_BYTES: usize = 1 << 20;
const BODY_DEADLINE: Duration = Duration::from_secs(10);
const REQUESTS_IN_FLIGHT: usize = 2048;
/// For each connected app, on each replica. A burst may be ten seconds' worth.
const REQUESTS_A_SECOND: NonZeroU32 = NonZeroU32::new(500).unwrap();
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();

pub struct Endpoint {
    services: Arc<Services>,
    authenticator: Authenticator,
    proxies: Proxies,
    origins: Origins,
    source: SourceIp,
    rate_cap: Arc<DefaultKeyedRateLimiter<ConnectionId>>,
    in_flight: Arc<Semaphore>,
    protocol: StreamableHttpService<Handler, NeverSessionManager>,
}

impl Endpoint {
    pub fn new(
        context: &Context,
        services: Arc<Services>,
        source: SourceIp,
    ) -> anyhow::Result<Self> {
        let origins = Origins::new(context)?;
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_allowed_hosts(origins.hosts());
        let handler = Handler::new(services.clone());

        let rate = context.settings.optional("REQUESTS_A_SECOND")?.unwrap_or(REQUESTS_A_SECOND);
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        let rate_cap = Arc::new(DefaultKeyedRateLimiter::keyed(quota));
        let swept = rate_cap.clone();
        context.tasks.every(Duration::from_secs(60), "forgetting idle rate caps", move || {
            swept.retain_recent();
            async { Ok(()) }
        });

        Ok(Self {
            authenticator: Authenticator::new(wire::link(context, Peer::Auth)?, Channel::Agent),
            proxies: Proxies::new(context)?,
            in_flight: Arc::new(Semaphore::new(REQUESTS_IN_FLIGHT)),
            protocol: StreamableHttpService::new(
                move || Ok(handler.clone()),
                Arc::default(),
                config,
            ),
            services,
            origins,
            source,
            rate_cap,
        })
    }

    pub async fn serve(State(this): State<Arc<Self>>, request: Request) -> Response {
        let (parts, body) = request.into_parts();
        let had_token = parts.headers.contains_key(header::AUTHORIZATION);
        let refuse = |refusal: HttpRefusal| refusal.respond(&this.services.public_url, had_token);
        let Some(origin) = parts.headers.get(header::ORIGIN).cloned() else {
            return this.answer(parts, body).await.unwrap_or_else(refuse);
        };
        if !this.origins.allow(&origin) {
            let refusal = Error::forbidden("Pages from this origin may not call the endpoint.");
            return refuse(this.counted(TenantId::PLATFORM, refusal));
        }
        let mut response = match parts.method {
            Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
            _ => Box::pin(this.answer(parts, body)).await.unwrap_or_else(refuse),
        };
        origin::share_with(origin, response.headers_mut());
        response
    }

    async fn answer(&self, mut parts: Parts, body: Body) -> Result<Response, HttpRefusal> {
        let permit = self.in_flight.clone().try_acquire_owned().map_err(|_| {
            let refusal =
                Error::new(Code::Overloaded, "The server is too busy. Try again shortly.");
            self.counted(TenantId::PLATFORM, refusal)
        })?;
        let (caller, versions) = self.authenticate(&parts).await?;
        let body = match read(body).await {
            Ok(body) => body,
            Err(refusal) => return Err(self.recorded(&caller, refusal).await),
        };
        if body.trim_ascii_start().starts_with(b"[") {
            let message = "JSON-RPC batches are not supported. Send one request at a time.";
            return self.turn_away(&caller, Breach::new(StatusCode::BAD_REQUEST, message)).await;
        }

        let traceparent = parts.headers.get(telemetry::TRACEPARENT).and_then(|v| v.to_str().ok());
        let exchange = Arc::new(Exchange {
            caller,
            versions,
            traceparent: traceparent.map(str::to_owned),
            handled: Default::default(),
            _permit: permit,
        });
        parts.extensions.insert(exchange.clone());
        // Every reply is JSON, but rmcp turns away a client that does not also accept a stream.
        let both = HeaderValue::from_static("application/json, text/event-stream");
        parts.headers.insert(header::ACCEPT, both);
        let response = self.protocol.handle(Request::from_parts(parts, Body::from(body))).await;
        let response = response.map(Body::new);

        match exchange.handled.get() {
            Some(None) => Ok(response),
            Some(Some(HttpRefusal(error, receipt))) => Err(HttpRefusal(error.clone(), *receipt)),
            None => match Box::pin(Breach::reported_by(response)).await {
                Ok(breach) => self.turn_away(&exchange.caller, breach).await,
                Err(response) => Ok(response),
            },
        }
    }

    async fn turn_away(&self, caller: &Caller, breach: Breach) -> Result<Response, HttpRefusal> {
        match self.recorded(caller, Breach::refusal()).await {
            HttpRefusal(_, Some(receipt)) => Ok(breach.respond(receipt)),
            outage => Err(outage),
        }
    }

    async fn authenticate(&self, parts: &Parts) -> Result<(Caller, Versions), HttpRefusal> {
        let invalid = |message| Error::new(Code::InvalidToken, message);
        let nobody = |refusal| self.counted(TenantId::PLATFORM, refusal);
        if parts.uri.query().is_some_and(|query| query.contains("access_token=")) {
            return Err(nobody(invalid(
                "Send the token in the Authorization header, not the URL.",
            )));
        }
        let token = wire::bearer_token(&parts.headers)
            .ok_or_else(|| nobody(invalid("Sign in, and send the token as a bearer token.")))?;
        let refusal = || invalid("The token is unknown, has expired or has been revoked.");
        let holder = self.authenticator.authenticate(token, self.source.of(parts)).await;
        let (caller, versions) = match holder.map_err(nobody)? {
            Holder::Live(caller, versions) => (caller, Some(versions)),
            Holder::Ended(caller) => (caller, None),
            Holder::Unknown => return Err(nobody(refusal())),
        };
        if self.rate_cap.check_key(&caller.connection).is_err() {
            let refusal = Error::new(Code::RateLimited, "This connection is calling too fast.");
            return Err(self.counted(caller.tenant, refusal));
        }
        let Some(versions) = versions else { return Err(self.recorded(&caller, refusal()).await) };
        if caller.service_account.is_none() {
            return Ok((caller, versions));
        }
        match Box::pin(self.proxies.resolve(&caller, &parts.headers)).await {
            Ok(caller) => Ok((caller, versions)),
            Err(refusal) => Err(self.recorded(&caller, refusal).await),
        }
    }

    fn counted(&self, tenant: TenantId, refusal: Error) -> HttpRefusal {
        self.services.recorder.count(tenant, refusal.code);
        refusal.into()
    }

    async fn recorded(&self, caller: &Caller, refusal: Error) -> HttpRefusal {
        let (services, versions) = (&*self.services, Versions::default());
        let request = call::Request { services, caller, versions, trace_id: None };
        let answer = Box::pin(call::refuse(&request, "mcp.request", refusal.clone())).await;
        let (outcome, receipt) = answer.into_parts();
        HttpRefusal(outcome.err().unwrap_or(refusal), receipt)
    }
}

async fn read(body: Body) -> Result<Bytes, Error> {
    tokio::time::timeout(BODY_DEADLINE, axum::body::to_bytes(body, BODY_LIMIT_BYTES))
        .await
        .map_err(|_| Error::new(Code::InvalidRequest, "The body took over 10 seconds to arrive."))?
        .map_err(|_| {
            Error::new(Code::TooLarge, "The body is over the limit of 1 MiB, or cut short.")
        })
}
