//! What these pages have in common.

use domain::{Error, Role};
use maud::{Markup, html};
use ui::{Field, Page, Tone};
use wire::auth::IssuedLink;

use super::list;
use crate::{Reply, Visit};

pub fn time(at: &str) -> Markup {
    html! { @if let Ok(at) = at.parse() { (ui::time(at)) } }
}

pub fn role_title(role: &str) -> &str {
    role.parse().map_or(role, |role: Role| role.title())
}

pub fn role_field(chosen: &str) -> Field {
    let roles = Role::ALL.iter().map(|role| (role, format!("{}: {}", role.title(), duties(*role))));
    Field::select("role", "Role", roles).value(chosen).hint(
        "The right to approve needs a second admin’s agreement, where there is one, and releases \
         no payment for 24 hours.",
    )
}

const fn duties(role: Role) -> &'static str {
    match role {
        Role::Admin => "everything, including people and settings",
        Role::Controller => "all finance work, and approves",
        Role::Accountant => "imports and reconciles",
        Role::ApClerk => "prepares bills and payment runs",
        Role::Approver => "reads, and approves",
        Role::Analyst => "reads, and prepares budgets",
        Role::Auditor => "reads, including the audit log",
        Role::Viewer => "reads figures",
    }
}

/// Ends a form by going to a page that says how it went.
pub fn finish<T>(visit: &Visit, to: &str, outcome: Result<T, tonic::Status>, done: &str) -> Reply {
    Ok(match outcome {
        Ok(_) => visit.done(to, done),
        Err(refusal) => visit.refused(to, Error::from(refusal)),
    })
}

/// The only sight of an invitation or a reset link.
pub fn link_page(title: &str, link: &IssuedLink) -> Page {
    let body = html! {
        (ui::secret_once(&format!("Link for {}.", link.email), &link.url))
        @if link.pending_grant_id.is_some() {
            (ui::notice(Tone::Info, "It carries the right to approve, so it starts to work when a \
                second admin approves it on the People page."))
        }
        p {
            "Send it to them yourself, by a way that you trust: whoever holds it can set the \
             password. It works once, until " (time(&link.expires_at)) "."
        }
    };
    Page::new(title, body).back("People", list::PAGE)
}
