use axum::{extract::Path, response::Response};
use axum_extra::extract::Form;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, Tone, html, icons};
use wire::auth::{CompanyRef, NewScimToken, ScimToken};

use super::{ADMIN, action, back, client, tabbed, time};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/company-sign-in/scim";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "scim.show", ADMIN, show);
    routes.form(PAGE, "scim_tokens.create", ADMIN, create);
    routes.form("/console/company-sign-in/scim/{id}/revoke", "scim_tokens.revoke", ADMIN, revoke);
}

#[derive(Deserialize)]
struct Draft {
    name: String,
}

async fn show(visit: Visit) -> Reply {
    let scim = client(&visit).get_scim(visit.request(())).await?.into_inner();
    let columns = [
        Column::Text("Token"),
        Column::Text("Created"),
        Column::Text("Last used"),
        Column::Actions,
    ];
    let fields = html! {
        (Field::text("name", "Name").placeholder("Entra ID").required().hint("It works for as long as you are an admin."))
        div.row { (Button::primary("Create")) }
    };
    let body = html! {
        @if !scim.tokens.is_empty() && !scim.tokens.iter().any(|token| token.live) {
            (ui::notice(Tone::Danger, "No token works, so leavers keep their access. Give your provider a new one."))
        }
        (ui::stats(html! {
            (ui::stat("Active users", ui::number(scim.active_users), "They join when they first sign in"))
            (ui::stat("Linked", ui::number(scim.linked_users), "Signed in, and matched by externalId"))
            (ui::stat("Groups", ui::number(scim.groups), "Pushed by your provider"))
            (ui::stat("Members outside SCIM", ui::number(scim.uncovered_members), "Remove these by hand when they leave"))
        }))
        div.with-aside {
            div.stack {
                @if scim.tokens.is_empty() {
                    (ui::empty_state(icons::LuKeyRound, "No SCIM token", "With one, leaving the company ends access here at once."))
                } @else {
                    (ui::table("SCIM tokens", columns, scim.tokens.iter().map(|token| row(&visit, token))))
                    (ui::facts(ui::fact("Base URL", ui::copyable(&scim.base_url))))
                }
            }
            (ui::card("New token", ui::post_form(PAGE, &visit.csrf, fields)))
        }
    };
    Ok(visit.page(tabbed(PAGE, body)))
}

fn row(visit: &Visit, token: &ScimToken) -> [Markup; 4] {
    let revoke =
        Button::danger("Revoke").small().confirm("Revoke this token? Its next request will fail.");
    ui::cells![
        html! {
            (token.name)
            @if !token.live { " " (ui::badge(Tone::Danger, "Stopped")) }
            p.sub { (token.created_by) }
        },
        time(&token.created_at),
        token.used_at.as_deref().map_or(html! { span.muted { "Never" } }, time),
        action(visit, format!("{PAGE}/{}/revoke", token.id), revoke),
    ]
}

async fn create(visit: Visit, Form(Draft { name }): Form<Draft>) -> Reply {
    let scim = client(&visit).get_scim(visit.request(())).await?.into_inner();
    let created = match client(&visit).create_scim_token(visit.request(NewScimToken { name })).await
    {
        Ok(created) => created.into_inner(),
        Err(refusal) => return Ok(visit.refused(PAGE, refusal)),
    };
    let body = html! {
        (ui::secret_once("SCIM token.", &created.token))
        (ui::facts(ui::fact("Base URL", ui::copyable(&scim.base_url))))
        p { "In Entra ID, also map " code { "objectId" } " to each user’s " code { "externalId" } "." }
    };
    Ok(visit.page(Page::new("New SCIM token", body).back("Company sign-in", PAGE)))
}

async fn revoke(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).revoke_scim_token(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "The token is revoked.")
}
