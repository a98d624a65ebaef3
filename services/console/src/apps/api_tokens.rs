//! Tokens for the admin API and the command line.

use axum::extract::Path;
use axum_extra::extract::Form;
use domain::{Channel, Scope};
use maud::html;
use serde::Deserialize;
use ui::{Button, Column, Field, Page, icons};
use wire::auth::{AppTarget, NewApiToken};

use super::{ADMIN, apps, parts};
use crate::{Reply, Routes, Visit};

const PAGE: &str = "/console/api-tokens";
const NEW: &str = "/console/api-tokens/new";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "api_tokens.list", ADMIN, list);
    routes.page(NEW, "api_tokens.new", ADMIN, async |visit: Visit| {
        let scopes = vec![Scope::Import.to_string()];
        visit.page(form(&visit, &Draft { scopes, days: 90, ..Draft::default() }))
    });
    routes.form(NEW, "api_tokens.create", ADMIN, create);
    routes.form("/console/api-tokens/{id}/revoke", "api_tokens.revoke", ADMIN, revoke);
}

async fn list(visit: Visit) -> Reply {
    let tokens = apps(&visit).list_api_tokens(visit.request(())).await?.into_inner().tokens;
    let rows = tokens.iter().map(|token| {
        let path = format!("{PAGE}/{}/revoke", token.id);
        ui::cells![
            html! { (token.name) p.sub { (token.owner_email) } },
            parts::access(&token.purpose, &token.scopes),
            parts::time(&token.created_at),
            parts::time(&token.expires_at),
            parts::action(
                &visit,
                &path,
                "Revoke",
                "Revoke this token? Its next request will fail."
            ),
        ]
    });
    let [name, purpose, created, expires] =
        ["Name and owner", "Purpose", "Created", "Expires"].map(Column::Text);
    let body = match tokens.is_empty() {
        true => ui::empty_state(icons::LuKeyRound, "No API tokens", "Create one for each script."),
        false => ui::table("API tokens", [name, purpose, created, expires, Column::Actions], rows),
    };
    let description = html! {
        "For the " a href="/api/v1/openapi.json" { "admin API" } " and the command line. \
         A token acts as the admin who made it, and can never approve."
    };
    let page = Page::new("API tokens", body).description(description);
    Ok(visit.page(page.actions(Button::primary("New token").href(NEW))))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Draft {
    name: String,
    purpose: String,
    scopes: Vec<String>,
    days: u32,
}

fn form(visit: &Visit, draft: &Draft) -> Page {
    let lives = [(7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "A year")];
    let fields = html! {
        (Field::text("name", "Name").value(&draft.name).required().autofocus())
        (Field::text("purpose", "Purpose").value(&draft.purpose).required()
            .hint("Every audit record of its requests carries this."))
        (Field::select("days", "Expires after", lives).value(draft.days))
        (parts::scope_choices(Channel::Api.ceiling(), &draft.scopes))
        div { (Button::primary("Create")) }
    };
    let card = ui::card("Token", ui::post_form(NEW, &visit.csrf, fields));
    Page::new("New API token", html! { (card) }).back("API tokens", PAGE)
}

async fn create(visit: Visit, Form(draft): Form<Draft>) -> Reply {
    let token = NewApiToken {
        name: draft.name.clone(),
        purpose: draft.purpose.clone(),
        scopes: draft.scopes.clone(),
        days: draft.days,
    };
    Ok(match apps(&visit).create_api_token(visit.request(token)).await {
        Ok(created) => {
            let body = html! {
                (ui::secret_once("API token.", &created.get_ref().token))
                p { "Send it as a bearer token, or give it to the command line as "
                    code { "COUNTERFOIL_TOKEN" } "." }
            };
            visit.page(Page::new(draft.name, body).back("API tokens", PAGE))
        }
        Err(refusal) => visit.refused_with(form(&visit, &draft), refusal),
    })
}

async fn revoke(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(match apps(&visit).revoke_api_token(visit.request(AppTarget { id })).await {
        Ok(_) => visit.done(PAGE, "The token is revoked."),
        Err(refusal) => visit.refused(PAGE, refusal),
    })
}
