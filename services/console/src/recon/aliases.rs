//! What the matcher has learnt from people's decisions, and the switch for each lesson.

use axum::{extract::Path, response::Response};
use axum_extra::extract::{Form, Query};
use domain::Scope;
use maud::html;
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone, icons};
use wire::recon::{AliasQuery, SwitchAliasRequest};

use super::{Back, Filter, client, given, parts};
use crate::{Reply, Visit};

pub const PATH: &str = "/console/recon/aliases";

pub async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let query = AliasQuery { text: given(&filter.text), cursor: given(&filter.cursor) };
    let page = client(&visit).list_aliases(visit.request(query)).await?.into_inner();
    let rows = page.aliases.iter().map(|it| {
        let switch = ui::post_form(&format!("{PATH}/{}", it.id), &visit.csrf, html! {
            (ui::hidden("back", filter.link(PATH)))
            (Button::secondary(if it.in_use { "Switch off" } else { "Switch on" }).value("in_use", !it.in_use).small())
        });
        [
            parts::outside(&visit, &it.bank_name),
            parts::outside(&visit, &it.ledger_name),
            match (it.in_use, it.same_party) {
                (true, true) => ui::badge(Tone::Success, "Same party"),
                (true, false) => ui::badge(Tone::Warning, "Different parties"),
                (false, true) => ui::badge(Tone::Neutral, "Off: same party"),
                (false, false) => ui::badge(Tone::Neutral, "Off: different parties"),
            },
            html! {
                a href=(parts::match_path(&it.match_id)) { (it.taught_by) }
                span.sub { (parts::time(&it.changed_at)) }
            },
            html! { @if visit.caller.may(Scope::Approve) { (switch) } },
        ]
    });
    let [bank, ledger, lesson, by] =
        ["At the bank", "In the ledger", "Lesson", "Taught by"].map(Column::Text);
    let body = html! {
        (ui::filter_bar(PATH, html! { (Field::input("search", "text", "Name").value(&filter.text)) }))
        @if page.aliases.is_empty() {
            (ui::empty_state(icons::LuTags, "No aliases", "Confirm or reject a match whose names differ, and the lesson appears here."))
        } @else {
            (ui::table("Aliases", [bank, ledger, lesson, by, Column::Actions], rows))
        }
        (filter.pager(PATH, page.next_cursor.clone()))
    };
    let description =
        "What people's decisions have taught the matcher about names. Agents teach it nothing.";
    Ok(visit.page(Page::new("Aliases", body).description(description)))
}

#[derive(Deserialize)]
pub struct Switch {
    in_use: bool,
    back: Back,
}

pub async fn switch(visit: Visit, Path(id): Path<String>, Form(form): Form<Switch>) -> Response {
    let request = visit.request(SwitchAliasRequest { id, in_use: form.in_use });
    let outcome = client(&visit).switch_alias(request).await;
    form.back.finish(&visit, outcome, "Saved. It applies from the next pass.")
}
