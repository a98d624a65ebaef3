//! The provider in force, a change that waits, and the people who are kept out.

use axum::{extract::Path, response::Response};
use ui::{Button, Column, Markup, Tone, html, icons};
use wire::auth::{BarredPerson, CompanyRef, Provider, ProviderSettings};

use super::{ADMIN, SECOND_ADMIN, action, back, client, provider, role_title, tabbed, time};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/company-sign-in";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "company_sign_in.show", ADMIN, show);
    routes.form(
        "/console/company-sign-in/changes/{id}/approve",
        "provider.approve",
        SECOND_ADMIN,
        approve,
    );
    routes.form(
        "/console/company-sign-in/changes/{id}/discard",
        "provider.discard",
        ADMIN,
        discard,
    );
    routes.form("/console/company-sign-in/disconnect", "provider.disconnect", ADMIN, disconnect);
    routes.form(
        "/console/company-sign-in/people/{id}/readmit",
        "company_people.readmit",
        ADMIN,
        readmit,
    );
}

async fn show(visit: Visit) -> Reply {
    let status = client(&visit).get_company_sign_in(visit.request(())).await?.into_inner();
    let body = html! {
        @if let Some(change) = &status.pending_change { (waiting(&visit, change, status.provider.as_ref())) }
        @if let Some(provider) = &status.provider {
            (in_force(&visit, provider))
            (ui::card("Addresses", ui::facts(html! {
                (ui::fact("People sign in at", ui::copyable(&status.sign_in_url)))
                (ui::fact("Members with a password link at", ui::copyable(format!("{}/sign-in/company/link", visit.public_url()))))
                (ui::fact("Redirect URI", ui::copyable(&status.redirect_uri)))
            })))
        } @else if status.pending_change.is_none() {
            (ui::empty_state(icons::LuBuilding2, "No provider yet", "Connect Entra ID, Okta, Google, Auth0 or another OpenID Connect provider."))
        }
        @if !status.barred.is_empty() { (barred(&visit, &status.barred)) }
    };
    let page = tabbed(PAGE, body);
    Ok(visit.page(match status.provider {
        Some(_) => page,
        None => page.actions(Button::primary("Connect a provider").href(provider::PAGE)),
    }))
}

fn in_force(visit: &Visit, provider: &Provider) -> Markup {
    let disconnect = Button::danger("Disconnect")
        .confirm("Disconnect? Everyone who has no password is removed at once.");
    let actions = html! {
        (Button::secondary("Change").href(provider::PAGE))
        (action(visit, format!("{PAGE}/disconnect"), disconnect))
    };
    html! { (ui::card("Provider", facts(provider)).actions(actions)) }
}

fn waiting(visit: &Visit, change: &Provider, current: Option<&Provider>) -> Markup {
    let issuer =
        |provider: &Provider| provider.settings.as_ref().map(|settings| settings.issuer.clone());
    let path = format!("{PAGE}/changes/{}", change.id);
    let body = html! {
        div.stack {
            @if current.is_some_and(|current| issuer(current) != issuer(change)) {
                (ui::notice(Tone::Warning, "This is another issuer. Approving it removes everyone who has no password."))
            }
            (facts(change))
            @if let Some(reason) = &change.blocked { (ui::notice(Tone::Info, reason)) }
            div.row {
                (action(visit, format!("{path}/approve"), Button::primary("Approve").disabled(change.blocked.is_some())))
                (action(visit, format!("{path}/discard"), Button::secondary("Discard")))
            }
        }
    };
    let description =
        "Whoever runs this issuer decides who is in each group. Check that it is your company’s.";
    html! { (ui::card("Waiting for a second admin", body).description(description)) }
}

fn facts(provider: &Provider) -> Markup {
    let ProviderSettings { issuer, client_id, groups_claim, hosted_domain, default_role, .. } =
        provider.settings.clone().unwrap_or_default();
    let groups = html! { @if let Some(claim) = groups_claim { "The " code { (claim) } " claim" } @else { "SCIM" } };
    ui::facts(html! {
        (ui::fact("Issuer", issuer))
        (ui::fact("Client ID", client_id))
        (ui::fact("Groups come from", groups))
        @if let Some(domain) = hosted_domain { (ui::fact("Workspace domain", domain)) }
        (ui::fact("People in no mapped group", default_role.as_deref().map_or("No access", role_title)))
        (ui::fact("Asked for by", html! { (provider.set_by) ", " (time(&provider.set_at)) }))
    })
}

fn barred(visit: &Visit, people: &[BarredPerson]) -> Markup {
    let rows = people.iter().map(|person| {
        let path = format!("{PAGE}/people/{}/readmit", person.person_id);
        ui::cells![
            &person.email,
            time(&person.removed_at),
            action(visit, path, Button::secondary("Let back in").small())
        ]
    });
    let table = ui::table(
        "Removed people",
        [Column::Text("Person"), Column::Text("Removed"), Column::Actions],
        rows,
    );
    html! { (ui::card("Removed by an admin", table).description("They stay out, whatever their groups.")) }
}

async fn approve(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).approve_provider_change(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "The change is in force.")
}

async fn discard(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).discard_provider_change(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "The change is discarded.")
}

async fn disconnect(visit: Visit) -> Response {
    let outcome = client(&visit).disconnect_provider(visit.request(())).await;
    back(&visit, PAGE, outcome, "The provider is disconnected.")
}

async fn readmit(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).readmit(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "They can sign in again, if their groups give them a role.")
}
