use axum::{extract::Path, response::Response};
use axum_extra::extract::Form;
use domain::Role;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Tone, html, icons};
use wire::auth::{CompanyRef, GroupMapping, NewGroupMapping};

use super::{ADMIN, SECOND_ADMIN, WAITS, action, back, client, role_title, tabbed};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/company-sign-in/groups";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "group_mappings.list", ADMIN, list);
    routes.form(PAGE, "group_mappings.add", ADMIN, add);
    routes.form(
        "/console/company-sign-in/groups/{id}/approve",
        "group_mappings.approve",
        SECOND_ADMIN,
        approve,
    );
    routes.form(
        "/console/company-sign-in/groups/{id}/remove",
        "group_mappings.remove",
        ADMIN,
        remove,
    );
}

#[derive(Deserialize)]
struct Draft {
    group: String,
    role: String,
}

async fn list(visit: Visit) -> Reply {
    let mappings =
        client(&visit).get_company_sign_in(visit.request(())).await?.into_inner().mappings;
    let columns =
        [Column::Text("Group"), Column::Text("Role"), Column::Text("Mapped by"), Column::Actions];
    let roles = Role::ALL.iter().map(|role| (role.as_str(), role.title()));
    let fields = html! {
        (Field::text("group", "Group").required().hint("Exactly as your provider sends it. For Entra ID, its object ID."))
        (Field::select("role", "Role", roles).value(Role::Viewer)
            .hint("A role that approves needs a second admin: here, and under People for each person."))
        div.row { (Button::primary("Map")) }
    };
    let body = html! {
        div.with-aside {
            @if mappings.is_empty() {
                (ui::empty_state(icons::LuUsers, "No groups mapped", "Map a group to give its people a role."))
            } @else {
                div.stack {
                    (ui::table("Group mappings", columns, mappings.iter().map(|mapping| row(&visit, mapping))))
                    p.muted { "Someone in several groups gets the role that is highest in this list." }
                }
            }
            (ui::card("Map a group", ui::post_form(PAGE, &visit.csrf, fields)))
        }
    };
    Ok(visit.page(tabbed(PAGE, body)))
}

fn row(visit: &Visit, mapping: &GroupMapping) -> [Markup; 4] {
    let path = format!("{PAGE}/{}", mapping.id);
    let remove = Button::secondary("Remove")
        .small()
        .confirm("Remove this mapping? Its people lose the role at once.");
    ui::cells![
        &mapping.group,
        html! {
            (role_title(&mapping.role))
            @if mapping.pending { " " (ui::badge(Tone::Warning, "Waiting")) }
            @if let Some(reason) = &mapping.blocked { p.sub { (reason) } }
        },
        &mapping.set_by,
        html! {
            div.row {
                @if mapping.pending && mapping.blocked.is_none() {
                    (action(visit, format!("{path}/approve"), Button::primary("Approve").small()))
                }
                (action(visit, format!("{path}/remove"), remove))
            }
        },
    ]
}

async fn add(visit: Visit, Form(Draft { group, role }): Form<Draft>) -> Response {
    let outcome =
        client(&visit).add_group_mapping(visit.request(NewGroupMapping { group, role })).await;
    let pending = outcome.as_ref().is_ok_and(|outcome| outcome.get_ref().pending);
    back(&visit, PAGE, outcome, if pending { WAITS } else { "The group is mapped." })
}

async fn approve(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).approve_group_mapping(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "The mapping is in force.")
}

async fn remove(visit: Visit, Path(id): Path<String>) -> Response {
    let outcome = client(&visit).remove_group_mapping(visit.request(CompanyRef { id })).await;
    back(&visit, PAGE, outcome, "The mapping is removed.")
}
