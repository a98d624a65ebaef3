//! OAuth clients that an admin registers, for apps that cannot register themselves.

use axum::extract::Path;
use axum_extra::extract::Form;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, icons};
use wire::auth::{AppTarget, ClientCredentials, NewOauthClient};

use super::{ADMIN, apps, parts};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/app-access/clients";
const NEW: &str = "/console/app-access/clients/new";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "oauth_clients.list", ADMIN, list);
    routes.page(NEW, "oauth_clients.new", ADMIN, async |visit: Visit| {
        visit.page(form(&visit, &Draft::default()))
    });
    routes.form(NEW, "oauth_clients.create", ADMIN, create);
    routes.form("/console/app-access/clients/{id}/delete", "oauth_clients.delete", ADMIN, delete);
}

async fn list(visit: Visit) -> Reply {
    let clients = apps(&visit).list_oauth_clients(visit.request(())).await?.into_inner().clients;
    let rows = clients.iter().map(|client| {
        let path = format!("{PAGE}/{}/delete", client.client_id);
        let kind = if client.confidential { "Has a secret" } else { "Has no secret" };
        ui::cells![
            html! { (client.name) p.sub { (kind) } },
            ui::copyable(&client.client_id),
            html! { @for uri in &client.redirect_uris { p.truncate title=(uri) { (uri) } } },
            parts::action(&visit, &path, "Delete", "Delete this client and end its connections?"),
        ]
    });
    let [name, id, redirects] = ["Name", "Client id", "Redirect URIs"].map(Column::Text);
    let body = match clients.is_empty() {
        true => ui::empty_state(
            icons::LuAppWindow,
            "No registered clients",
            "Most apps register themselves. Add one here if it asks you for a client id.",
        ),
        false => ui::table("Registered clients", [name, id, redirects, Column::Actions], rows),
    };
    let register = Button::primary("Register a client").href(NEW);
    Ok(visit.page(parts::admin_page(PAGE, body).actions(register)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Draft {
    name: String,
    redirect_uris: String,
    confidential: bool,
}

fn form(visit: &Visit, draft: &Draft) -> Page {
    let fields = html! {
        (Field::text("name", "Name").value(&draft.name).required().autofocus()
            .hint("People see it when they are asked to allow the app."))
        (Field::textarea("redirect_uris", "Redirect URIs", 3).value(&draft.redirect_uris).required()
            .hint("One on each line, as the app’s maker gives them."))
        (Field::checkbox("confidential", "Give it a secret", draft.confidential)
            .hint("For an app that runs on a server. One on people’s computers cannot keep a secret."))
        div { (Button::primary("Register")) }
    };
    let card = ui::card("Client", ui::post_form(NEW, &visit.csrf, fields));
    Page::new("Register a client", html! { (card) }).back("Registered clients", PAGE)
}

async fn create(visit: Visit, Form(draft): Form<Draft>) -> Reply {
    let client = NewOauthClient {
        name: draft.name.clone(),
        redirect_uris: draft.redirect_uris.split_whitespace().map(str::to_owned).collect(),
        confidential: draft.confidential,
    };
    Ok(match apps(&visit).create_oauth_client(visit.request(client)).await {
        Ok(created) => {
            let page = Page::new(draft.name, credentials(&visit, created.get_ref()));
            visit.page(page.back("Registered clients", PAGE))
        }
        Err(refusal) => visit.refused_with(form(&visit, &draft), refusal),
    })
}

async fn delete(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(match apps(&visit).delete_oauth_client(visit.request(AppTarget { id })).await {
        Ok(_) => visit.done(PAGE, "The client is deleted, and its connections have ended."),
        Err(refusal) => visit.refused(PAGE, refusal),
    })
}

/// What to enter in the app.
pub fn credentials(visit: &Visit, credentials: &ClientCredentials) -> Markup {
    let address = |path: &str| ui::copyable(format!("{}{path}", visit.public_url()));
    let facts = html! {
        (ui::fact("Client id", ui::copyable(&credentials.client_id)))
        (ui::fact("MCP endpoint", address("/mcp")))
        (ui::fact("Token endpoint", address("/token")))
    };
    html! {
        @if let Some(secret) = &credentials.client_secret { (ui::secret_once("Client secret.", secret)) }
        (ui::card("Settings for the app", ui::facts(facts)))
    }
}
