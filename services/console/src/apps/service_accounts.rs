//! Agents that run with nobody at the keyboard, each on a person's responsibility.

use axum::extract::Path;
use axum_extra::extract::Form;
use domain::{Error, Scope, Scopes};
use maud::html;
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone, icons};
use wire::auth::{AppTarget, NewServiceAccount, NewServiceAccountCredential, ServiceAccount};

use super::{ADMIN, apps, clients, parts};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/apps/service-accounts";
const NEW: &str = "/console/apps/service-accounts/new";
const CREDENTIAL: &str = "/console/apps/service-accounts/{id}/credential";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "service_accounts.list", &[], list);
    routes.page(NEW, "service_accounts.new", ADMIN, async |visit: Visit| {
        visit.page(form(
            &visit,
            &Draft { owner_email: visit.caller.email.clone(), ..Draft::default() },
        ))
    });
    routes.form(NEW, "service_accounts.create", ADMIN, create);
    routes.page(CREDENTIAL, "service_accounts.credential", &[], ask_for_credential);
    routes.form(CREDENTIAL, "service_accounts.replace_credential", &[], replace_credential);
    routes.form("/console/apps/service-accounts/{id}/end", "service_accounts.end", &[], end);
}

async fn accounts(visit: &Visit) -> Reply<Vec<ServiceAccount>> {
    Ok(apps(visit).list_service_accounts(visit.request(())).await?.into_inner().service_accounts)
}

pub async fn find(visit: &Visit, id: &str) -> Reply<ServiceAccount> {
    let account = accounts(visit).await?.into_iter().find(|account| account.id == id);
    Ok(account.ok_or_else(|| Error::not_found("That service account"))?)
}

async fn list(visit: Visit) -> Reply {
    let accounts = accounts(&visit).await?;
    let rows = accounts.iter().map(|account| {
        let path = format!("{PAGE}/{}", account.id);
        let credential = match account.credential.as_deref() {
            Some("key") => ui::badge(Tone::Success, "Public key"),
            Some(_) => ui::badge(Tone::Success, "Secret"),
            None => ui::badge(Tone::Warning, "Waiting for its owner"),
        };
        let actions = html! { div.row {
            @if account.owner_id == visit.caller.person.to_string() {
                (Button::secondary("Set credential").href(format!("{path}/credential")).small())
            }
            @if visit.caller.may(Scope::Administer) {
                (Button::secondary("Proxy").href(format!("{path}/proxy")).small())
            }
            (parts::action(&visit, &format!("{path}/end"), "End", "End this service account for good?"))
        } };
        ui::cells![
            html! { (account.name) p.sub { (account.owner_email) } },
            html! {
                @if account.proxy_purpose.is_some() { (ui::badge(Tone::Warning, "Acts for members")) }
                (parts::access(account.proxy_purpose.as_ref().unwrap_or(&account.purpose), &account.scopes))
            },
            credential,
            actions,
        ]
    });
    let [name, purpose, credential] = ["Name and owner", "Purpose", "Credential"].map(Column::Text);
    let body = match accounts.is_empty() {
        true => ui::empty_state(
            icons::LuBot,
            "No service accounts",
            "An admin creates one for an agent that runs unattended, and names its owner.",
        ),
        false => ui::table("Service accounts", [name, purpose, credential, Column::Actions], rows),
    };
    let page = parts::personal_page(PAGE, body);
    Ok(visit.page(match visit.caller.may(Scope::Administer) {
        true => page.actions(Button::primary("New service account").href(NEW)),
        false => page,
    }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Draft {
    name: String,
    purpose: String,
    owner_email: String,
    scopes: Vec<String>,
}

fn form(visit: &Visit, draft: &Draft) -> Page {
    let fields = html! {
        (Field::text("name", "Name").value(&draft.name).required().autofocus())
        (Field::text("purpose", "Purpose").value(&draft.purpose).required()
            .hint("Every audit record of its calls carries this."))
        (Field::input("email", "owner_email", "Owner").value(&draft.owner_email).required()
            .hint("Its work counts as theirs, their role bounds it, and it ends when they leave. \
                   Only they can set its credential."))
        (parts::scope_choices(Scopes::DELEGABLE, &draft.scopes))
        div { (Button::primary("Create")) }
    };
    let card = ui::card("Service account", ui::post_form(NEW, &visit.csrf, fields));
    Page::new("New service account", html! { (card) }).back("Service accounts", PAGE)
}

async fn create(visit: Visit, Form(draft): Form<Draft>) -> Reply {
    let account = NewServiceAccount {
        name: draft.name.clone(),
        purpose: draft.purpose.clone(),
        scopes: draft.scopes.clone(),
        owner_email: Some(draft.owner_email.clone()),
    };
    Ok(match apps(&visit).create_service_account(visit.request(account)).await {
        Ok(created) if created.get_ref().client_secret.is_some() => {
            let page = Page::new(draft.name, clients::credentials(&visit, created.get_ref()));
            visit.page(page.back("Service accounts", PAGE))
        }
        Ok(_) => visit.done(PAGE, "Created. Its owner can now set its credential on this page."),
        Err(refusal) => visit.refused_with(form(&visit, &draft), refusal),
    })
}

async fn ask_for_credential(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(visit.page(credential_form(&visit, &id, "").await?))
}

async fn credential_form(visit: &Visit, id: &str, jwks: &str) -> Reply<Page> {
    let account = find(visit, id).await?;
    let path = CREDENTIAL.replace("{id}", id);
    let key = html! {
        (Field::textarea("jwks", "JSON Web Key Set", 6).value(jwks).required())
        div { (Button::secondary("Use this key")) }
    };
    let secret = html! { div { (Button::primary("Make a secret")) } };
    let body = html! { div.columns {
        (ui::card("A secret", ui::post_form(&path, &visit.csrf, secret))
            .description("It is shown once."))
        (ui::card("A public key", ui::post_form(&path, &visit.csrf, key))
            .description("The agent signs with the private key, which never leaves it."))
    } };
    Ok(Page::new(account.name, body)
        .description("A new credential replaces the last one at once, and ends its tokens.")
        .back("Service accounts", PAGE))
}

#[derive(Deserialize)]
struct Credential {
    jwks: Option<String>,
}

async fn replace_credential(
    visit: Visit,
    Path(id): Path<String>,
    Form(Credential { jwks }): Form<Credential>,
) -> Reply {
    let request = NewServiceAccountCredential { id: id.clone(), jwks: jwks.clone() };
    Ok(match apps(&visit).replace_service_account_credential(visit.request(request)).await {
        Ok(made) => {
            let page = Page::new("New credential", clients::credentials(&visit, made.get_ref()));
            visit.page(page.back("Service accounts", PAGE))
        }
        Err(refusal) => {
            let form = credential_form(&visit, &id, &jwks.unwrap_or_default()).await?;
            visit.refused_with(form, refusal)
        }
    })
}

async fn end(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(match apps(&visit).end_service_account(visit.request(AppTarget { id })).await {
        Ok(_) => visit.done(PAGE, "The service account has ended."),
        Err(refusal) => visit.refused(PAGE, refusal),
    })
}
