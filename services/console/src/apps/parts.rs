//! What these pages have in common.

use domain::{Scope, Scopes};
use maud::{Markup, html};
use ui::{Button, Field, Page};

use super::{clients, connections, rules, service_accounts};
use crate::Visit;

/// A tab of the page that everyone has.
pub fn personal_page(current: &str, body: Markup) -> Page {
    let tabs = [("Your apps", connections::OWN), ("Service accounts", service_accounts::PAGE)];
    tabbed("Connected apps", &tabs, current, body)
        .description("Apps act in your name, within your role. They can never approve anything.")
}

/// A tab of the admins' page.
pub fn admin_page(current: &str, body: Markup) -> Page {
    let tabs = [
        ("Connections", connections::EVERYONE),
        ("Rules", rules::PAGE),
        ("Registered clients", clients::PAGE),
    ];
    tabbed("App access", &tabs, current, body)
        .description("Decide which apps may connect. A change applies from an app’s next call.")
}

fn tabbed(title: &str, tabs: &[(&str, &str)], current: &str, body: Markup) -> Page {
    let tabs =
        html! { @for (label, href) in tabs { (ui::tab(label, href, *href == current, None)) } };
    Page::new(title, html! { (ui::tabs(title, tabs)) (body) })
}

/// A form that is one button, which asks first.
pub fn action(visit: &Visit, path: &str, label: &str, question: &str) -> Markup {
    ui::post_form(path, &visit.csrf, Button::danger(label).confirm(question).small())
}

pub fn time(at: &str) -> Markup {
    html! { @if let Ok(at) = at.parse() { (ui::time(at)) } }
}

/// A purpose, above the rights that were given for it.
pub fn access(purpose: &str, scopes: &[String]) -> Markup {
    let scopes: Vec<Scope> = scopes.iter().filter_map(|scope| scope.parse().ok()).collect();
    let summary = match scopes.len() {
        1 => "1 permission".to_owned(),
        count => format!("{count} permissions"),
    };
    let list = html! { ul { @for scope in scopes { li { (scope.description()) } } } };
    html! { p { (purpose) } (ui::disclosure(summary, list)) }
}

pub fn scope_choices(offered: Scopes, chosen: &[String]) -> Markup {
    let choices = html! {
        @for scope in offered.iter() {
            @let ticked = chosen.iter().any(|name| name == scope.as_str());
            (Field::checkbox("scopes", scope.description(), ticked).value(scope))
        }
    };
    ui::fieldset("It may", choices)
}
