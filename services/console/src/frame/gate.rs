//! The one path of every request: who is it, may they, and a durable record before the reply.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use axum::{
    Json,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use domain::{
    Caller, Channel, Clock, Code, ConnectionId, Error, Event, EventKind, PersonId, Record, Result,
    Scope, TenantId,
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use platform::{Context, secrets, telemetry};
use wire::{
    Authenticator, Holder, Recorder,
    auth::people_client::PeopleClient,
    session::{self, BrowserCookie},
};

use super::{
    Links, Visit, body,
    failure::{self, Shown},
    navigation::Pages,
    notice,
};

/// For one person, on one replica.
const REQUESTS_PER_SECOND: NonZeroU32 = NonZeroU32::new(100).unwrap();
const BURST_REQUESTS: NonZeroU32 = NonZeroU32::new(1000).unwrap();
/// Refusals of one ended token that get a record each. The rest are counted.
const ENDED_RECORDS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20).unwrap();

/// A route's controls. It has no `Default`, so none can be left out.
#[derive(Clone, Copy)]
pub(super) struct Controls {
    pub channel: Channel,
    /// The action of its audit records.
    pub action: &'static str,
    pub needs: &'static [Scope],
    /// Its body is a file, which is streamed and may be large.
    pub upload: bool,
}

pub(super) struct Gate {
    pub links: Links,
    pub pages: Pages,
    pub public_url: String,
    pub clock: Clock,
    cookie: BrowserCookie,
    sessions: Authenticator,
    api_tokens: Authenticator,
    recorder: Recorder,
    rates: DefaultKeyedRateLimiter<(TenantId, PersonId)>,
    /// Kept apart from `rates`, so that a revoked token cannot use up its person's.
    ended_records: DefaultKeyedRateLimiter<ConnectionId>,
}

impl Gate {
    pub fn start(context: &Context, pages: Pages) -> anyhow::Result<Arc<Self>> {
        let links = Links::new(context)?;
        let rate = Quota::per_second(REQUESTS_PER_SECOND).allow_burst(BURST_REQUESTS);
        let gate = Arc::new(Self {
            cookie: BrowserCookie::session(&context.public_url),
            sessions: Authenticator::new(links.auth.clone(), Channel::Console),
            api_tokens: Authenticator::new(links.auth.clone(), Channel::Api),
            recorder: Recorder::start(context, links.audit.clone()),
            rates: RateLimiter::keyed(rate),
            ended_records: RateLimiter::keyed(Quota::per_minute(ENDED_RECORDS_PER_MINUTE)),
            public_url: context.public_url.clone(),
            clock: context.clock,
            links,
            pages,
        });
        let tidied = gate.clone();
        context.tasks.every(Duration::from_secs(60), "forgetting idle callers", move || {
            tidied.rates.retain_recent();
            tidied.ended_records.retain_recent();
            std::future::ready(Ok(()))
        });
        Ok(gate)
    }

    pub async fn pass(self: Arc<Self>, route: Controls, request: Request, next: Next) -> Response {
        let return_to = match request.method().is_safe() {
            true => request.uri().path_and_query().map(ToString::to_string),
            false => None,
        };
        self.answer(route, request, next).await.unwrap_or_else(|error| {
            log(route, &error);
            match (route.channel, error.code) {
                (Channel::Console, Code::InvalidToken) => sign_in(return_to),
                (Channel::Console, _) => ui::error_page(&error),
                _ => json_error(&error),
            }
        })
    }

    /// An error here is one that shows nothing of the tenant.
    async fn answer(
        self: Arc<Self>,
        route: Controls,
        request: Request,
        next: Next,
    ) -> Result<Response> {
        let writes = !request.method().is_safe();
        let call = Event::new(EventKind::Call, route.action)
            .fact("method", if writes { "write" } else { "read" });
        let call = with_ids(call, request.uri().path());
        let (caller, csrf) = self.identify(route, request.headers(), &call).await?;
        if self.rates.check_key(&(caller.tenant, caller.person)).is_err() {
            let slow_down = "Too many requests. Wait a second, then try again.";
            return Err(self.counted(caller.tenant, Error::new(Code::RateLimited, slow_down)));
        }
        if writes || route.needs.contains(&Scope::AuditRead) {
            self.recorder.ready().await.map_err(|error| self.counted(caller.tenant, error))?;
        }
        let organisation = match route.channel {
            Channel::Console => self.organisation(&caller).await?,
            _ => String::new(),
        };
        let visit = Visit {
            organisation,
            path: request.uri().path().to_owned(),
            notice: notice::waiting(request.headers()),
            gate: self.clone(),
            caller,
            csrf,
        };
        let outcome = run(route, &visit, request, next).await;
        let refusal = match &outcome {
            Ok(response) => response.extensions().get().map(|Shown(error)| error),
            Err(error) => Some(error),
        };
        let call = match refusal {
            Some(error) => call.refused(error.code),
            None => call,
        };
        self.record(call, &visit.caller, writes).await?;
        refusal.inspect(|error| log(route, error));
        let mut response = outcome.unwrap_or_else(|error| match route.channel {
            Channel::Console => {
                let page = ui::Page::new("Console", ui::error_state(&error));
                (ui::error_status(&error), visit.page(page)).into_response()
            }
            _ => json_error(&error),
        });
        let receipt = HeaderValue::try_from(visit.caller.call.to_string());
        response.headers_mut().insert("counterfoil-receipt", receipt.map_err(Error::internal)?);
        Ok(response)
    }

    /// The live caller and, in the console, the token that their forms must carry.
    async fn identify(
        &self,
        route: Controls,
        headers: &header::HeaderMap,
        call: &Event,
    ) -> Result<(Caller, String)> {
        let (authenticator, token) = match route.channel {
            Channel::Console => (&self.sessions, self.cookie.read(headers)),
            _ => (&self.api_tokens, wire::bearer_token(headers).map(str::to_owned)),
        };
        let refusal = || {
            let how = "Send a current admin API token as `Authorization: Bearer TOKEN`.";
            Error::new(Code::InvalidToken, how)
        };
        let token = token.ok_or_else(|| self.counted(TenantId::PLATFORM, refusal()))?;
        let holder = authenticator.authenticate(&token, wire::source_ip(headers)).await;
        match holder.map_err(|error| self.counted(TenantId::PLATFORM, error))? {
            Holder::Live(caller, _) => Ok((caller, session::csrf_token(&token))),
            Holder::Ended(caller) if self.ended_records.check_key(&caller.connection).is_err() => {
                Err(self.counted(caller.tenant, refusal()))
            }
            Holder::Ended(caller) => {
                self.record(call.clone().refused(Code::InvalidToken), &caller, false).await?;
                Err(refusal())
            }
            Holder::Unknown => Err(self.counted(TenantId::PLATFORM, refusal())),
        }
    }

    async fn organisation(&self, caller: &Caller) -> Result<String> {
        let mut people = PeopleClient::new(self.links.auth.clone());
        let me = people.who_am_i(wire::as_caller(caller, ())).await;
        Ok(me
            .map_err(|status| self.counted(caller.tenant, status.into()))?
            .into_inner()
            .organisation)
    }

    async fn record(&self, call: Event, caller: &Caller, after_changes: bool) -> Result<()> {
        let trace_id = telemetry::traceparent().and_then(|parent| telemetry::trace_id(&parent));
        let record = Record { trace_id, ..call.by(caller, self.clock.now()) };
        let recorded = match after_changes {
            true => self.recorder.append_after_changes(&record).await,
            false => self.recorder.append(&record).await,
        };
        recorded.map_err(|error| self.counted(caller.tenant, error))
    }

    fn counted(&self, tenant: TenantId, refusal: Error) -> Error {
        self.recorder.count(tenant, refusal.code);
        refusal
    }
}

async fn run(route: Controls, visit: &Visit, request: Request, next: Next) -> Result<Response> {
    visit.caller.require(route.needs)?;
    let (mut request, start) = body::bound(request, route.upload).await?;
    if route.channel == Channel::Console && !request.method().is_safe() {
        let headers = request.headers().clone();
        let sent = body::csrf_token(&headers, start).await;
        if !sent.is_some_and(|sent| secrets::same(sent, &visit.csrf)) {
            return Err(Error::forbidden("That form is out of date. Reload its page and retry."));
        }
    }
    request.extensions_mut().insert(visit.clone());
    failure::separate(next.run(request).await).await
}

/// Adds the ids in the path. The rest of it is the caller's own text, so it is left out.
fn with_ids(call: Event, path: &str) -> Event {
    let is_id = |segment: &&str| {
        segment.split_once('_').is_some_and(|(prefix, digits)| {
            (prefix.len(), digits.len()) == (3, 32)
                && prefix.bytes().all(|byte| byte.is_ascii_lowercase())
                && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    let ids: Vec<&str> = path.split('/').filter(is_id).take(4).collect();
    if ids.is_empty() { call } else { call.fact("ids", ids) }
}

fn log(route: Controls, error: &Error) {
    if let Some(cause) = error.cause() {
        tracing::error!(action = route.action, cause, "a request failed");
    }
}

fn sign_in(return_to: Option<String>) -> Response {
    let query = serde_urlencoded::to_string([("next", return_to.as_deref().unwrap_or("/console"))]);
    Redirect::to(&format!("/sign-in?{}", query.expect("a pair of strings"))).into_response()
}

fn json_error(error: &Error) -> Response {
    let mut response = (ui::error_status(error), Json(error)).into_response();
    let (name, value) = match response.status() {
        StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
        StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, "1"),
        _ => return response,
    };
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
