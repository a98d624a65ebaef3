//! The browser's way to the provider and back.

use axum::{
    Form, Router,
    extract::{DefaultBodyLimit, Path, Query, Request, State},
    http::HeaderMap,
    middleware::{Next as Inner, from_fn_with_state, map_response},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use domain::{Caller, Error, Event, Result, TenantId};
use platform::Tasks;
use serde::Deserialize;
use sqlx::PgConnection;

use super::{Company, attempt::Attempt, identity, pages, provider::Provider, refusal::Refusal};
use crate::{
    Auth,
    credentials::Account,
    page::Page,
    rate_limit::RateLimit,
    sessions::{Record, Session},
    sign_in::{self, Browser, Next},
};

pub(crate) const START_PATH: &str = "/sign-in/company";
pub(super) const LINK_PATH: &str = "/sign-in/company/link";

/// Three for each sign-in, from a large office behind one address.
const REQUESTS_PER_MINUTE: u32 = 1800;
const MOST_FORM_BYTES: usize = 64 * 1024;

pub(crate) fn routes(company: &Company, tasks: &Tasks) -> Router {
    Router::new()
        .route(START_PATH, get(show).post(start))
        .route(LINK_PATH, get(offer_link).post(start_link))
        .route("/sign-in/company/{slug}/callback", get(callback))
        .route_layer(from_fn_with_state(RateLimit::per_minute(REQUESTS_PER_MINUTE, tasks), limit))
        .layer(DefaultBodyLimit::max(MOST_FORM_BYTES))
        .layer(map_response(ui::secure_headers_for_redirects))
        .with_state(company.clone())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    csrf: String,
    next: Next,
    organisation: String,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    state: String,
    code: Option<String>,
    iss: Option<String>,
}

async fn limit(State(limit): State<RateLimit>, request: Request, inner: Inner) -> Page {
    limit.check(request.headers())?;
    Ok(inner.run(request).await)
}

async fn show(
    State(company): State<Company>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let browser = Browser::new(&company.auth, &headers).await?;
    Ok(browser.show(None, pages::start(&browser, &fields.next, &fields.organisation, None)))
}

async fn start(
    State(company): State<Company>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let browser = Browser::new(&company.auth, &headers).await?;
    let sent = async {
        browser.check_csrf(&fields.csrf)?;
        let slug =
            fields.organisation.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
        let provider = provider_named(&company.auth, &slug).await?;
        send(&company, &browser, &provider, &slug, Attempt::new(fields.next.clone(), None)).await
    };
    Ok(sent
        .await
        .unwrap_or_else(|error| start_again(&browser, &fields.next, &fields.organisation, &error)))
}

async fn offer_link(
    State(company): State<Company>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let auth = &company.auth;
    let Some(caller) = recently_confirmed(auth, &headers).await? else {
        return Ok(confirm_first(&fields.next));
    };
    let linked =
        identity::is_linked(&mut *auth.db.read(caller.tenant).await?, caller.person).await?;
    let browser = Browser::new(auth, &headers).await?;
    Ok(browser.show(None, pages::link(&browser, &fields.next, &caller, linked)))
}

async fn start_link(
    State(company): State<Company>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let auth = &company.auth;
    let browser = Browser::new(auth, &headers).await?;
    browser.check_csrf(&fields.csrf)?;
    let Some(caller) = recently_confirmed(auth, &headers).await? else {
        return Ok(confirm_first(&fields.next));
    };
    let slug = slug(&mut *auth.db.read(caller.tenant).await?).await?;
    let attempt = Attempt::new(fields.next, Some(caller.connection));
    Ok(send(&company, &browser, &provider_named(auth, &slug).await?, &slug, attempt).await?)
}

async fn callback(
    State(company): State<Company>,
    Path(slug): Path<String>,
    headers: HeaderMap,
    Query(answer): Query<Answer>,
) -> Page {
    let auth = &company.auth;
    let provider = provider_named(auth, &slug).await?;
    let browser = Browser::new(auth, &headers).await?;
    let mut next = Next::default();
    let finished = async {
        let attempt = Attempt::take(auth, &provider, &browser, &answer.state).await?;
        next = attempt.next.clone();
        if answer.iss.is_some_and(|issuer| issuer != provider.settings.issuer) {
            return Err(Refusal::Issuer.into());
        }
        let (code, redirect_uri) =
            (answer.code.ok_or(Refusal::Declined)?, company.redirect_uri(&slug));
        let assertion =
            company.upstream.redeem(auth, &provider, redirect_uri, &attempt, code).await?;
        let Some(linking) = attempt.linking else {
            let person = identity::arrive(auth, &provider, &assertion).await?;
            return sign_in::admit(auth, &headers, provider.tenant_id, person, attempt.next).await;
        };
        let session = Session::read(auth, &headers).await?;
        let session =
            session.filter(|session| session.caller.connection == linking).ok_or(Refusal::State)?;
        identity::link(auth, &provider, &assertion, &session.caller).await?;
        Ok(Redirect::to(&attempt.next.after(LINK_PATH)).into_response())
    };
    let error = match finished.await {
        Ok(response) => return Ok(response),
        Err(error) => error,
    };
    let event =
        Event::auth("sign_in").fact("method", "company").fact("source_ip", browser.source_ip);
    let event = event.fact(Refusal::DETAIL, Refusal::of(&error)).refused(error.code);
    auth.db.begin_as_system(provider.tenant_id).await?.commit(event).await?;
    Ok(start_again(&browser, &next, &slug, &error))
}

async fn send(
    company: &Company,
    browser: &Browser<'_>,
    provider: &Provider,
    slug: &str,
    attempt: Attempt,
) -> Result<Response> {
    let url =
        company.upstream.authorization_url(provider, company.redirect_uri(slug), &attempt).await?;
    attempt.store(&company.auth, provider, browser).await?;
    Ok(Redirect::to(&url).into_response())
}

fn start_again(browser: &Browser, next: &Next, organisation: &str, error: &Error) -> Response {
    if let Some(cause) = error.cause() {
        tracing::warn!(cause, "a company sign-in failed");
    }
    browser.show(Some(error), pages::start(browser, next, organisation, Some(error)))
}

/// A link is a new way in, so a browser that was merely left signed in must not make one.
async fn recently_confirmed(auth: &Auth, headers: &HeaderMap) -> Result<Option<Caller>> {
    let Some(Session { caller, .. }) = Session::read(auth, headers).await? else { return Ok(None) };
    let mut db = auth.db.read(caller.tenant).await?;
    let both = Record::find(&mut db, auth, &caller)
        .await?
        .zip(Account::find(&mut db, caller.person).await?);
    Ok(both
        .is_some_and(|(record, account)| record.is_recently_confirmed(&account, auth.now()))
        .then_some(caller))
}

fn confirm_first(next: &Next) -> Response {
    Redirect::to(&Next::new(&next.after(LINK_PATH)).after("/sign-in/second-factor")).into_response()
}

async fn provider_named(auth: &Auth, slug: &str) -> Result<Provider> {
    let find = sqlx::query_scalar("select tenant_of_slug($1)").bind(slug);
    let tenant: Option<TenantId> = find.fetch_one(&mut *auth.db.without_tenant().await?).await?;
    let provider = match tenant {
        Some(tenant) => Provider::in_force(&mut *auth.db.read(tenant).await?).await?,
        None => None,
    };
    provider.ok_or_else(|| Error::invalid("No organisation of that name has company sign-in."))
}

pub(super) async fn slug(db: &mut PgConnection) -> Result<String> {
    Ok(sqlx::query_scalar("select slug from tenants").fetch_one(db).await?)
}
