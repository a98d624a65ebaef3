//! Company sign-in, group mappings and SCIM.

mod api;
mod mappings;
mod overview;
mod provider;
mod scim;

use domain::{Role, Scope};
use ui::{Button, Markup, Page, html};
use wire::{Link, auth::company_client::CompanyClient};

use crate::{Routes, Visit};

const ADMIN: &[Scope] = &[Scope::Administer];
const SECOND_ADMIN: &[Scope] = &[Scope::Administer, Scope::Approve];
const WAITS: &str = "It waits for a second admin, and does nothing until then.";

pub fn routes(routes: &mut Routes) {
    overview::routes(routes);
    provider::routes(routes);
    mappings::routes(routes);
    scim::routes(routes);
    api::routes(routes);
}

fn client(visit: &Visit) -> CompanyClient<Link> {
    CompanyClient::new(visit.links().auth.clone())
}

fn tabbed(current: &str, body: Markup) -> Page {
    let tabs = [("Provider", overview::PAGE), ("Groups", mappings::PAGE), ("SCIM", scim::PAGE)];
    let tabs =
        html! { @for (label, href) in tabs { (ui::tab(label, href, href == current, None)) } };
    Page::new("Company sign-in", html! { (ui::tabs("Company sign-in", tabs)) (body) }).description(
        "People sign in through your identity provider, and their groups give their role.",
    )
}

/// A form that is one button.
fn action(visit: &Visit, path: String, button: Button) -> Markup {
    ui::post_form(&path, &visit.csrf, button)
}

/// Ends a form by going back to its page, which says how it went.
fn back<T>(
    visit: &Visit,
    page: &str,
    outcome: wire::Reply<T>,
    done: &str,
) -> axum::response::Response {
    match outcome {
        Ok(_) => visit.done(page, done),
        Err(refusal) => visit.refused(page, refusal),
    }
}

fn role_title(role: &str) -> &str {
    role.parse().map_or(role, |role: Role| role.title())
}

fn time(at: &str) -> Markup {
    html! { @if let Ok(at) = at.parse() { (ui::time(at)) } }
}
