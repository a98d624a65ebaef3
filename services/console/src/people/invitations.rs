//! Inviting people, and the links that are still open.

use axum::extract::Path;
use axum_extra::extract::Form;
use domain::Role;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone};
use wire::auth::{LinkRef, NewInvitation, OpenLink};

use super::{ADMIN, list, parts, people};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/people/invite";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "invitations.new", ADMIN, async |visit: Visit| {
        visit.page(form(&visit, &Draft { email: String::new(), role: Role::Viewer.to_string() }))
    });
    routes.form(PAGE, "invitations.create", ADMIN, invite);
    routes.form("/console/links/{id}/cancel", "links.cancel", ADMIN, cancel);
}

pub fn card(visit: &Visit, links: &[OpenLink]) -> Markup {
    let rows = links.iter().map(|link| {
        let purpose = html! {
            @if let Some(role) = &link.role { "Invitation as " (parts::role_title(role)) } @else { "Password reset" }
            @if link.pending_grant_id.is_some() { " " (ui::badge(Tone::Warning, "Waits for a second admin")) }
        };
        let cancel = format!("/console/links/{}/cancel", link.link_id);
        let cancel = ui::post_form(&cancel, &visit.csrf, Button::secondary("Cancel").small());
        ui::cells![link.email, purpose, parts::time(&link.expires_at), cancel]
    });
    let [who, purpose, expires] = ["For", "Link", "Expires"].map(Column::Text);
    let table = ui::table("Open links", [who, purpose, expires, Column::Actions], rows);
    html! { @if !links.is_empty() { (ui::card("Invitations and reset links", table)) } }
}

#[derive(Deserialize)]
struct Draft {
    email: String,
    role: String,
}

fn form(visit: &Visit, draft: &Draft) -> Page {
    let fields = html! {
        (Field::input("email", "email", "Email").value(&draft.email).required().autofocus())
        (parts::role_field(&draft.role))
        div { (Button::primary("Make an invitation link")) }
    };
    let card = ui::card("Invitation", ui::post_form(PAGE, &visit.csrf, fields));
    Page::new("Invite someone", html! { (card) }).back("People", list::PAGE)
}

async fn invite(visit: Visit, Form(draft): Form<Draft>) -> Reply {
    let new = NewInvitation { email: draft.email.clone(), role: draft.role.clone() };
    Ok(match people(&visit).invite(visit.request(new)).await {
        Ok(link) => visit.page(parts::link_page("Invitation", link.get_ref())),
        Err(refusal) => visit.refused_with(form(&visit, &draft), refusal),
    })
}

async fn cancel(visit: Visit, Path(link_id): Path<String>) -> Reply {
    let outcome = people(&visit).cancel_link(visit.request(LinkRef { link_id })).await;
    parts::finish(&visit, list::PAGE, outcome, "The link no longer works.")
}
