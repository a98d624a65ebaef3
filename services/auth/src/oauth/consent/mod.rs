//! Asks a person whether an app may act in their name. Nothing is remembered: they are asked
//! every time, so a silent sign-in can never yield a code.

mod page;

use axum::{
    extract::{RawQuery, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use domain::{Caller, Channel, Code, Error, Event, Result, Scope, Scopes};
use page::Choice;
use sqlx::PgConnection;

use super::{Refusal, Server, authorize::Authorization, parameters::Parameters, token::code};
use crate::{
    apps::{self, policy::Policy},
    connections::{self, NewConnection},
    page::Page,
    sessions::Session,
};

const DEFAULT_PURPOSE: &str = "Day-to-day finance work";

pub async fn ask(
    State(server): State<Server>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Page {
    let (request, session) = match open(&server, &headers, query).await? {
        Ok(opened) => opened,
        Err(response) => return Ok(response),
    };
    let offered = offered(&session.caller);
    let scopes = match request.scopes.intersect(offered) {
        none if none.is_empty() => Scopes::READ_ONLY.intersect(offered),
        scopes => scopes,
    };
    let choice = Choice { scopes, purpose: DEFAULT_PURPOSE };
    Ok(page::show(&server, &request, &session, &choice, None).await?)
}

pub async fn answer(
    State(server): State<Server>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    form: Parameters,
) -> Page {
    let (request, session) = match open(&server, &headers, query).await? {
        Ok(opened) => opened,
        Err(response) => return Ok(response),
    };
    session.check_csrf(form.optional(ui::CSRF_FIELD)?.unwrap_or_default())?;
    if form.optional("decision")? != Some("allow") {
        record_refusal(&server, &session.caller, "consent.denied").await?;
        let denied = Refusal::new("access_denied", "The app was not allowed to connect.");
        return Ok(request.back.refuse(&denied));
    }
    let ticked: Scopes = form.all("scope").filter_map(|name| name.parse::<Scope>().ok()).collect();
    let purpose = form.optional("purpose")?.filter(|purpose| !purpose.trim().is_empty());
    let choice = Choice {
        scopes: ticked.intersect(offered(&session.caller)),
        purpose: purpose.unwrap_or(DEFAULT_PURPOSE),
    };
    match allow(&server, &request, &session.caller, &choice).await {
        Ok(code) => Ok(request.back.grant(&code)),
        Err(error) if error.cause().is_some() => Err(error.into()),
        Err(error) => {
            if error.code == Code::Forbidden {
                record_refusal(&server, &session.caller, "consent.refused").await?;
            }
            Ok(page::show(&server, &request, &session, &choice, Some(&error)).await?)
        }
    }
}

/// The request and the person whom it asks, or else where their browser goes instead.
async fn open(
    server: &Server,
    headers: &HeaderMap,
    query: Option<String>,
) -> Result<Result<(Authorization, Session), Response>> {
    let request = match Authorization::read(server, headers, &query.unwrap_or_default()).await {
        Ok(request) => request,
        Err(refusal) => return Ok(Err(refusal)),
    };
    Ok(match Session::read(&server.auth, headers).await? {
        Some(session) => Ok((request, session)),
        None => Err(Redirect::to(&by_way_of("/sign-in", &request)).into_response()),
    })
}

/// The address of a page that comes back to this request when it is done.
fn by_way_of(path: &str, request: &Authorization) -> String {
    let query = serde_urlencoded::to_string([("next", &request.address)]);
    format!("{path}?{}", query.expect("a pair of strings"))
}

fn offered(caller: &Caller) -> Scopes {
    caller.role.scopes().intersect(Scopes::DELEGABLE)
}

/// Why the caller's organisation does not let this app in, if it does not.
async fn obstacle(
    db: &mut PgConnection,
    request: &Authorization,
    caller: &Caller,
) -> Result<Option<Error>> {
    let client = &request.client;
    if client.tenant().is_some_and(|tenant| tenant != caller.tenant) {
        return Ok(Some(Error::forbidden("This app was registered for another organisation.")));
    }
    let redirect = &request.back.redirect;
    let names = [client.id.as_str(), redirect.as_str(), &redirect.destination()];
    Ok(Policy::load(db).await?.admit(&names, client.tenant().is_some()).err())
}

async fn allow(
    server: &Server,
    request: &Authorization,
    caller: &Caller,
    choice: &Choice<'_>,
) -> Result<String> {
    if choice.scopes.is_empty() {
        return Err(Error::invalid("Tick at least one thing that the app may do."));
    }
    let new = NewConnection {
        person: caller.person,
        service_account: None,
        channel: Channel::Agent,
        client_id: &request.client.id,
        app_name: &request.client.metadata.name,
        purpose: apps::purpose(choice.purpose)?,
        scopes: choice.scopes,
    };
    let mut tx = server.auth.db.begin(caller).await?;
    Policy::lock(&mut tx).await?;
    if let Some(obstacle) = obstacle(&mut tx, request, caller).await? {
        return Err(obstacle);
    }
    let connection = connections::open(&mut tx, &new).await?;
    let code = code::issue(&mut tx, connection, request).await?;
    let granted = Event::auth("consent.granted").fact("connection_id", connection);
    tx.commit(granted.fact("scopes", choice.scopes.to_string())).await?;
    Ok(code)
}

async fn record_refusal(server: &Server, caller: &Caller, action: &'static str) -> Result<()> {
    server.auth.db.begin(caller).await?.commit(Event::auth(action).refused(Code::Forbidden)).await
}
