//! Signing in and out, and switching between organisations.

mod browser;
mod next;
pub(crate) mod pages;
mod second_factor;
mod ticket;

use std::{sync::Arc, time::Duration};

use axum::{
    Form, Router,
    extract::{DefaultBodyLimit, Query, Request, State},
    http::{HeaderMap, Method as HttpMethod},
    middleware::{Next as Inner, from_fn_with_state, map_response},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use axum_extra::extract::CookieJar;
pub(crate) use browser::Browser;
use domain::{Code, Error, PersonId, Result, TenantId};
pub(crate) use next::Next;
use platform::Tasks;
use second_factor::Answer;
use serde::Deserialize;
pub(crate) use ticket::Ticket;

use crate::{
    Auth,
    credentials::{Account, guesses},
    links::redeem,
    members::names,
    page::Page,
    rate_limit::RateLimit,
    sessions::{Membership, Method, Proof, Record, Session},
};

const SIGN_IN_PATH: &str = "/sign-in";
const ORGANISATIONS_PATH: &str = "/organisations";
const SECOND_FACTOR_PATH: &str = "/sign-in/second-factor";

/// Enough for a large office behind one address.
const FORMS_PER_MINUTE: u32 = 600;
const MOST_FORM_BYTES: usize = 64 * 1024;

pub(crate) fn routes(auth: &Arc<Auth>, tasks: &Tasks) -> Router {
    let swept = auth.clone();
    tasks.every(Duration::from_secs(600), "forgetting old guesses", move || {
        let auth = swept.clone();
        async move { guesses::forget_old(&auth).await }
    });
    Router::new()
        .route(SIGN_IN_PATH, get(show).post(submit))
        .route(ORGANISATIONS_PATH, get(offer_switch).post(choose))
        .route(SECOND_FACTOR_PATH, get(confirm).post(answer))
        .route(redeem::INVITATION_PATH, get(redeem::show).post(redeem::submit))
        .route(redeem::RESET_PATH, get(redeem::show).post(redeem::submit))
        .route_layer(from_fn_with_state(RateLimit::per_minute(FORMS_PER_MINUTE, tasks), limit))
        .route("/sign-out", post(sign_out))
        .layer(DefaultBodyLimit::max(MOST_FORM_BYTES))
        .layer(map_response(ui::secure_headers_for_redirects))
        .with_state(auth.clone())
}

/// Carries on for a member whom their company's identity provider has vouched for.
pub(crate) async fn admit(
    auth: &Auth,
    headers: &HeaderMap,
    tenant: TenantId,
    person: PersonId,
    next: Next,
) -> Result<Response> {
    let memberships = vec![Membership::by_company(tenant, person)];
    let proof = Proof { at: auth.now(), method: Method::Company, memberships };
    Browser::new(auth, headers).await?.proceed(Ticket::new(auth, proof, next), None).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    csrf: String,
    next: Next,
    email: String,
    password: String,
    ticket: String,
    organisation: String,
    code: String,
    credential: Option<String>,
}

async fn limit(State(limit): State<RateLimit>, request: Request, inner: Inner) -> Page {
    if request.method() == HttpMethod::POST {
        limit.check(request.headers())?;
    }
    Ok(inner.run(request).await)
}

async fn show(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    Ok(browser.show(None, pages::password(&browser, &fields.next, "", None)))
}

async fn submit(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    let signed_in = async {
        browser.check_csrf(&fields.csrf)?;
        let email = names::email(&fields.email)?;
        let proof = Proof::by_password(&auth, &email, &fields.password, browser.source_ip).await?;
        let wrong = || Error::new(Code::InvalidToken, "That address or password is not right.");
        let ticket = Ticket::new(&auth, proof.ok_or_else(wrong)?, fields.next.clone());
        browser.proceed(ticket, None).await
    };
    or_start_again(&browser, &fields, signed_in.await)
}

async fn offer_switch(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    match ticket_of_session(&browser, &fields.next).await? {
        Some((ticket, _)) => Ok(browser.offer_organisations(&ticket).await?),
        None => Ok(Redirect::to(&fields.next.after(SIGN_IN_PATH)).into_response()),
    }
}

async fn choose(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    let chosen = async {
        let (ticket, tenant) = fields.step(&browser)?;
        let current = browser.session.as_ref().map(|session| session.caller.tenant);
        if ticket.session.is_some() && current == Some(tenant) {
            return Ok(Redirect::to(ticket.next.as_str()).into_response());
        }
        browser.proceed(ticket, Some(tenant)).await
    };
    or_start_again(&browser, &fields, chosen.await)
}

/// Has a signed-in person show the strongest thing that they have, before a change that needs it.
async fn confirm(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    if let Some((mut ticket, session)) = ticket_of_session(&browser, &fields.next).await? {
        let (tenant, person) = (session.caller.tenant, session.caller.person);
        let account = Account::find(&mut *auth.db.read(tenant).await?, person).await?;
        if account.is_some_and(|account| account.has_second_factor()) {
            ticket.confirming = true;
            return Ok(browser.proceed(ticket, Some(tenant)).await?);
        }
    }
    Ok(Redirect::to(&fields.next.after(SIGN_IN_PATH)).into_response())
}

async fn answer(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let browser = Browser::new(&auth, &headers).await?;
    let answered = async {
        let (ticket, tenant) = fields.step(&browser)?;
        let answer =
            fields.credential.as_deref().map_or(Answer::Code(&fields.code), Answer::Passkey);
        second_factor::answer(&browser, &ticket, tenant, answer).await
    };
    or_start_again(&browser, &fields, answered.await)
}

async fn sign_out(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let mut jar = CookieJar::new();
    if let Some(session) = Session::read(&auth, &headers).await? {
        session.check_csrf(&fields.csrf)?;
        session.end(&auth, "asked").await?;
        jar = jar.add(auth.session_cookie.clear());
    }
    Ok((jar, Redirect::to(&fields.next.after(SIGN_IN_PATH))).into_response())
}

impl Fields {
    fn step(&self, browser: &Browser) -> Result<(Ticket, TenantId)> {
        let ticket = Ticket::open(browser, &self.ticket)?;
        browser.check_csrf(&self.csrf)?;
        Ok((ticket, wire::parse("organisation", &self.organisation)?))
    }
}

async fn ticket_of_session<'a>(
    browser: &'a Browser<'_>,
    next: &Next,
) -> Result<Option<(Ticket, &'a Session)>> {
    let (auth, Some(session)) = (browser.auth, &browser.session) else { return Ok(None) };
    let caller = &session.caller;
    let record = Record::find(&mut *auth.db.read(caller.tenant).await?, auth, caller).await?;
    Ok(record.map(|record| {
        let mut ticket = Ticket::new(auth, record.proof, next.clone());
        ticket.session = Some(caller.connection);
        (ticket, session)
    }))
}

/// A refusal shows above the sign-in form. A fault of ours gets an error page.
fn or_start_again(browser: &Browser, fields: &Fields, outcome: Result<Response>) -> Page {
    match outcome {
        Err(error) if error.cause().is_none() => {
            let page = pages::password(browser, &fields.next, &fields.email, Some(&error));
            Ok(browser.show(Some(&error), page))
        }
        outcome => Ok(outcome?),
    }
}
