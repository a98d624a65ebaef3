//! Approval rights that wait for a second admin.

use axum::extract::Path;
use domain::Scope;
use maud::{Markup, html};
use ui::{Button, Column};
use wire::auth::{PendingGrant, PendingGrantRef};

use super::{ADMIN, list, parts, people};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    let approver = &[Scope::Administer, Scope::Approve];
    routes.form(
        "/console/pending-grants/{id}/approve",
        "pending_grants.approve",
        approver,
        approve,
    );
    routes.form("/console/pending-grants/{id}/decline", "pending_grants.decline", ADMIN, decline);
}

pub fn card(visit: &Visit, grants: &[PendingGrant]) -> Markup {
    let rows = grants.iter().map(|grant| {
        let path = format!("/console/pending-grants/{}", grant.pending_grant_id);
        let buttons = html! {
            div.row {
                @if grant.blocked.is_none() { (Button::primary("Approve").small()) }
                (Button::secondary("Decline").action(format!("{path}/decline")).small())
            }
        };
        ui::cells![
            html! { (request(grant)) @if let Some(why) = &grant.blocked { p.sub { (why) } } },
            html! { (grant.asked_by) p.sub { (parts::time(&grant.asked_at)) } },
            ui::post_form(&format!("{path}/approve"), &visit.csrf, buttons),
        ]
    });
    let columns = [Column::Text("Request"), Column::Text("Asked by"), Column::Actions];
    let card = ui::card(
        "Waiting for a second admin",
        ui::table("Requests for approval rights", columns, rows),
    )
    .description(
        "Each gives someone the right to approve. Check with that person before you agree.",
    );
    html! { @if !grants.is_empty() { (card) } }
}

fn request(grant: &PendingGrant) -> Markup {
    let (who, role) = (html! { strong { (grant.email) } }, parts::role_title(&grant.role));
    html! {
        @match grant.kind.as_str() {
            "invitation" => { "Invite " (who) " as " (role) }
            "reset" => { "Reset the password of " (who) " (" (role) ")" }
            "group_mapping" => { "Give " (who) " the " (role) " role, for a group that they are in" }
            _ => { "Give " (who) " the " (role) " role" }
        }
    }
}

async fn approve(visit: Visit, Path(pending_grant_id): Path<String>) -> Reply {
    let grant = visit.request(PendingGrantRef { pending_grant_id });
    parts::finish(&visit, list::PAGE, people(&visit).approve_grant(grant).await, "Approved.")
}

async fn decline(visit: Visit, Path(pending_grant_id): Path<String>) -> Reply {
    let grant = visit.request(PendingGrantRef { pending_grant_id });
    parts::finish(&visit, list::PAGE, people(&visit).decline_grant(grant).await, "Declined.")
}
