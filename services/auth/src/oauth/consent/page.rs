use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use domain::{Error, Result, Scope, Scopes};
use maud::{Markup, html};
use ui::{Button, Field, Tone};
use url::Url;

use super::{by_way_of, obstacle, offered};
use crate::{
    oauth::{Server, authorize::Authorization, client::Source, redirect::LOOPBACK},
    sessions::{self, Session},
};

/// What the form holds.
pub struct Choice<'a> {
    pub scopes: Scopes,
    pub purpose: &'a str,
}

pub async fn show(
    server: &Server,
    request: &Authorization,
    session: &Session,
    choice: &Choice<'_>,
    fault: Option<&Error>,
) -> Result<Response> {
    let caller = &session.caller;
    let can_switch = !sessions::organisations(&server.auth, caller).await?.is_empty();
    let mut db = server.auth.db.read(caller.tenant).await?;
    let name = sqlx::query_scalar("select name from tenants");
    let organisation: String = name.fetch_one(&mut *db).await?;
    let obstacle = obstacle(&mut db, request, caller).await?;
    let fault = obstacle.as_ref().or(fault);

    let facts = html! {
        (ui::fact("Organisation", html! {
            (organisation)
            @if can_switch { " · " a href=(by_way_of("/organisations", request)) { "Change" } }
        }))
        (ui::fact("Acts as", html! { (caller.email) " (" (caller.role.title()) ")" }))
        (ui::fact("Returns to", html! { strong { (request.back.redirect.host()) } }))
    };
    let form = match obstacle {
        Some(_) => html! { (Button::secondary("Return to the app").value("decision", "deny")) },
        None => fields(request, offered(caller), choice),
    };
    let body = html! {
        p { strong { bdi { (request.client.metadata.name) } } " asks to work in your name." }
        @if let Some(fault) = fault { (ui::notice(Tone::Danger, &fault.message)) }
        @if obstacle.is_none() { (provenance(request)) }
        (ui::facts(facts))
        (ui::post_form(&request.address, &session.csrf(), form))
        (ui::post_form("/sign-out", &session.csrf(), html! {
            (ui::hidden("next", &request.address))
            div { (Button::secondary("Use another account").small()) }
        }))
    };
    let status = fault.map_or(StatusCode::OK, ui::error_status);
    Ok((status, ui::narrow_page("Connect an app", body)).into_response())
}

/// Who vouches for the app's name.
fn provenance(request: &Authorization) -> Markup {
    let client = &request.client;
    let local = request.back.redirect.destination() == LOOPBACK;
    let advice = html! {
        @if local { " It runs on this computer, where any program could use that name." }
        " Go on only if you have just asked it to connect."
    };
    match (client.source, Url::parse(&client.id)) {
        (Source::Document, Ok(url)) => {
            let host =
                html! { "This app is published by " strong { (url.authority()) } "." (advice) };
            ui::notice(Tone::Info, host)
        }
        (Source::Admin(_), _) => {
            ui::notice(Tone::Info, html! { "Your admin registered this app." (advice) })
        }
        _ => ui::notice(
            Tone::Warning,
            html! { "The app chose its own name, and nobody has checked it." (advice) },
        ),
    }
}

fn fields(request: &Authorization, offered: Scopes, choice: &Choice<'_>) -> Markup {
    let boxes = |scopes: Scopes| {
        html! { @for scope in scopes.iter() { (checkbox(scope, choice.scopes.contains(scope))) } }
    };
    let asked = request.scopes.union(choice.scopes).intersect(offered);
    let others = offered.without(asked);
    html! {
        @if !asked.is_empty() { (ui::fieldset("It may", boxes(asked))) }
        @if !others.is_empty() { (ui::fieldset("You can also let it", boxes(others))) }
        (Field::text("purpose", "Purpose").value(choice.purpose)
            .hint("Every audit record of this app’s calls carries it."))
        div.row {
            (Button::primary("Allow").value("decision", "allow"))
            (Button::secondary("Deny").value("decision", "deny"))
        }
        p.muted { "No app can approve anything. Disconnect it at any time under Connected apps." }
    }
}

fn checkbox(scope: Scope, ticked: bool) -> Field {
    let field = Field::checkbox("scope", scope.description(), ticked).value(scope);
    match scope {
        Scope::TextRead => field.hint("Once it has, it needs your review to change anything."),
        _ => field,
    }
}
