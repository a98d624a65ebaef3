//! The People page.

use axum::extract::Query;
use axum_extra::extract::Form;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone, icons};
use wire::auth::{Member, MemberList, MemberQuery, SignInPolicy};

use super::{ADMIN, grants, invitations, member, parts, people};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/people";
const POLICY: &str = "/console/sign-in-policy";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "people.list", ADMIN, show);
    routes.form(POLICY, "sign_in_policy.change", ADMIN, set_policy);
}

#[derive(Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct Filter {
    /// Part of a name or an address, in any case.
    search: String,
    /// The `next_cursor` of the page before. A page holds 100 members.
    cursor: String,
}

pub async fn members(visit: &Visit, filter: &Filter) -> Result<MemberList, tonic::Status> {
    let query = MemberQuery { search: filter.search.clone(), cursor: filter.cursor.clone() };
    Ok(people(visit).list_members(visit.request(query)).await?.into_inner())
}

async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let (list, waiting, links, policy) = tokio::try_join!(
        members(&visit, &filter),
        async { people(&visit).list_pending_grants(visit.request(())).await },
        async { people(&visit).list_links(visit.request(())).await },
        async { people(&visit).get_sign_in_policy(visit.request(())).await },
    )?;
    let next = list.next_cursor.as_ref().map(|cursor| {
        let query = serde_urlencoded::to_string([("search", &filter.search), ("cursor", cursor)]);
        format!("{PAGE}?{}", query.expect("pairs of strings"))
    });
    let first = (!filter.cursor.is_empty()).then_some(("First page", PAGE));
    let search = Field::input("search", "search", "Name or address").value(&filter.search);
    let body = html! {
        (grants::card(&visit, &waiting.get_ref().pending_grants))
        (ui::filter_bar(PAGE, html! { (search) }))
        (table(&list.members))
        (ui::pager(first, next.as_deref().map(|next| ("Next page", next))))
        (invitations::card(&visit, &links.get_ref().links))
        (policy_card(&visit, policy.get_ref().require_second_factor()))
    };
    let invite = Button::primary("Invite someone").icon(icons::LuUserPlus).href(invitations::PAGE);
    let page = Page::new("People", body).actions(invite);
    Ok(visit
        .page(page.description("A person’s role bounds what they and their AI clients can do.")))
}

fn table(members: &[Member]) -> Markup {
    if members.is_empty() {
        return ui::empty_state(
            icons::LuUsers,
            "Nobody matches",
            "Try part of a name or an address.",
        );
    }
    let rows = members.iter().map(|member| {
        ui::cells![
            html! { a href=(member::path(&member.person_id)) { (member.name) } p.sub { (member.email) } },
            html! {
                (parts::role_title(&member.role))
                @if let Some(role) = &member.pending_role {
                    " " (ui::badge(Tone::Warning, format!("{} requested", parts::role_title(role))))
                }
            },
            member::sign_in_methods(member),
            parts::time(&member.joined_at),
        ]
    });
    ui::table("Members", ["Person", "Role", "Signs in with", "Joined"].map(Column::Text), rows)
}

fn policy_card(visit: &Visit, required: bool) -> ui::Card {
    let choice = Field::checkbox("required", "Require a second factor of everyone", required)
        .hint("From their next sign-in. Anyone who has none sets one up then.");
    let form = html! { (choice) div { (Button::secondary("Save")) } };
    ui::card("Signing in", ui::post_form(POLICY, &visit.csrf, form))
}

#[derive(Deserialize)]
struct Policy {
    #[serde(default)]
    required: bool,
}

async fn set_policy(visit: Visit, Form(Policy { required }): Form<Policy>) -> Reply {
    let policy = SignInPolicy { require_second_factor: Some(required) };
    let outcome = people(&visit).set_sign_in_policy(visit.request(policy)).await;
    let done = if required {
        "A second factor is now required."
    } else {
        "A second factor is now optional."
    };
    parts::finish(&visit, PAGE, outcome, done)
}
