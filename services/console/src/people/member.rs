//! One member: their role, a reset link, and their removal.

use axum::extract::Path;
use axum_extra::extract::Form;
use domain::PersonId;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Page, Tone};
use wire::auth::{Member, PersonRef, RoleChange};

use super::{ADMIN, list, parts, people};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.page("/console/people/{id}", "people.show", ADMIN, show);
    routes.form("/console/people/{id}/role", "people.set_role", ADMIN, set_role);
    routes.form("/console/people/{id}/reset", "people.reset_password", ADMIN, reset);
    routes.form("/console/people/{id}/remove", "people.remove", ADMIN, remove);
}

pub fn path(person_id: &str) -> String {
    format!("{}/{person_id}", list::PAGE)
}

pub fn sign_in_methods(member: &Member) -> Markup {
    html! {
        @if member.has_password { "Password" } @else { "Company sign-in" }
        @if member.has_second_factor { " " (ui::badge(Tone::Success, "Has a second factor")) }
    }
}

async fn show(visit: Visit, Path(person_id): Path<String>) -> Reply {
    let member =
        people(&visit).get_member(visit.request(PersonRef { person_id })).await?.into_inner();
    let form = |action: &str, body: Markup| {
        ui::post_form(&format!("{}/{action}", path(&member.person_id)), &visit.csrf, body)
    };
    let role = html! {
        @if let Some(role) = &member.pending_role {
            (ui::notice(Tone::Warning, format!("The {} role waits for a second admin.", parts::role_title(role))))
        }
        (parts::role_field(&member.role))
        div { (Button::primary("Change role")) }
    };
    let reset = html! {
        p { "You get a link to pass on. Using it ends their sessions and disconnects their apps. Their second factors stay." }
        div { (Button::secondary("Make a reset link")) }
    };
    let remove = html! {
        p { "Their sessions, apps, tokens and service accounts stop at once. Their work and its audit records stay." }
        div { (Button::danger("Remove").confirm(format!("Remove {}?", member.email))) }
    };
    let facts = html! {
        (ui::fact("Address", &member.email))
        (ui::fact("Signs in with", sign_in_methods(&member)))
        (ui::fact("Joined", parts::time(&member.joined_at)))
        @if let Some(until) = &member.payments_held_until {
            (ui::fact("Releases payments from", parts::time(until)))
        }
    };
    let body = html! {
        (ui::card("Member", ui::facts(facts)))
        (ui::card("Role", form("role", role)))
        div.columns {
            @if member.has_password && member.email != visit.caller.email {
                (ui::card("Forgotten password", form("reset", reset)))
            }
            (ui::card("Remove from the organisation", form("remove", remove)))
        }
    };
    let page = Page::new(&member.name, body).back("People", list::PAGE);
    Ok(visit.page(page.status(ui::badge(Tone::Neutral, parts::role_title(&member.role)))))
}

#[derive(Deserialize)]
struct RoleForm {
    role: String,
}

async fn set_role(visit: Visit, Path(id): Path<PersonId>, Form(form): Form<RoleForm>) -> Reply {
    let here = path(&id.to_string());
    let steps_down = id == visit.caller.person && form.role != visit.caller.role.as_str();
    let change = RoleChange { person_id: id.to_string(), role: form.role };
    Ok(match people(&visit).set_role(visit.request(change)).await {
        Ok(set) if set.get_ref().pending_grant_id.is_some() => {
            visit.done(&here, "Requested. Their role changes when a second admin approves.")
        }
        Ok(_) if steps_down => visit.done(super::account::PAGE, "You are no longer an admin."),
        Ok(_) => visit.done(&here, "The role is saved. It applies from their next call."),
        Err(refusal) => visit.refused(&here, refusal),
    })
}

async fn reset(visit: Visit, Path(id): Path<PersonId>) -> Reply {
    let person_id = id.to_string();
    let here = path(&person_id);
    Ok(match people(&visit).issue_reset(visit.request(PersonRef { person_id })).await {
        Ok(link) => visit.page(parts::link_page("Reset link", link.get_ref())),
        Err(refusal) => visit.refused(&here, refusal),
    })
}

async fn remove(visit: Visit, Path(person_id): Path<String>) -> Reply {
    let outcome = people(&visit).remove_member(visit.request(PersonRef { person_id })).await;
    parts::finish(&visit, list::PAGE, outcome, "They are removed, and all their access has ended.")
}
