//! Which apps may connect, and the switch that cuts them all off.

use axum_extra::extract::Form;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone};
use wire::auth::{AppPolicy, AppPolicyChange};

use super::{ADMIN, apps, parts};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/app-access/rules";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "app_policy.read", ADMIN, show);
    routes.form(PAGE, "app_policy.change", ADMIN, change);
}

async fn show(visit: Visit) -> Reply {
    let policy = apps(&visit).get_app_policy(visit.request(())).await?.into_inner();
    let body = html! { div.with-aside { (lists(&visit, &policy)) (settings(&visit, &policy)) } };
    Ok(visit.page(with_cut_off(&visit, &policy, parts::admin_page(PAGE, body))))
}

#[derive(Deserialize)]
struct Change {
    cut_off: Option<bool>,
    only_allowed: Option<bool>,
    allow: Option<String>,
    block: Option<String>,
    remove: Option<String>,
    refresh_reuse_seconds: Option<u32>,
}

async fn change(visit: Visit, Form(form): Form<Change>) -> Reply {
    let change = AppPolicyChange {
        cut_off: form.cut_off,
        only_allowed: form.only_allowed,
        allow: Vec::from_iter(form.allow),
        block: Vec::from_iter(form.block),
        remove: Vec::from_iter(form.remove),
        refresh_reuse_seconds: form.refresh_reuse_seconds,
    };
    let changed = apps(&visit).change_app_policy(visit.request(change)).await;
    Ok(match changed.map(|changed| changed.into_inner().connections_ended) {
        Ok(0) => visit.done(PAGE, "Saved."),
        Ok(1) => visit.done(PAGE, "Saved. One connection was ended."),
        Ok(ended) => visit.done(PAGE, &format!("Saved. {ended} connections were ended.")),
        Err(refusal) => visit.refused(PAGE, refusal),
    })
}

pub fn with_cut_off(visit: &Visit, policy: &AppPolicy, page: Page) -> Page {
    let form =
        |button: Button| ui::post_form(PAGE, &visit.csrf, button.value("cut_off", !policy.cut_off));
    if policy.cut_off {
        let status = ui::badge(Tone::Danger, "All apps are cut off");
        return page.status(status).actions(form(Button::primary("Let apps connect again")));
    }
    let question = "Cut off every app and service account now? \
                    Afterwards, people will have to connect their apps again.";
    page.actions(form(Button::danger("Cut off all apps").confirm(question)))
}

fn lists(visit: &Visit, policy: &AppPolicy) -> Markup {
    let list = |title: &str, description: &str, entries: &[String], name: &str, verb: &str| {
        let rows = entries.iter().map(|entry| {
            let remove = Button::secondary("Remove").value("remove", entry).small();
            ui::cells![html! { code { (entry) } }, ui::post_form(PAGE, &visit.csrf, remove)]
        });
        let entry = Field::text(name, &format!("App to {name}")).required().hint(
            "A client id, or where the app’s sign-in returns to: claude.ai, cursor:// or localhost.",
        );
        let body = html! {
            @if !entries.is_empty() { (ui::table(title, [Column::Text("App"), Column::Actions], rows)) }
            (ui::post_form(PAGE, &visit.csrf, html! { (entry) div { (Button::secondary(verb)) } }))
        };
        ui::card(title, body).description(description)
    };
    let when = match policy.only_allowed {
        true => "Only these, and your registered clients, can connect.",
        false => "This list applies once you choose “Only allowed apps”.",
    };
    html! {
        div.stack.loose {
            (list("Allowed apps", when, &policy.allowed, "allow", "Allow"))
            (list("Blocked apps", "These can never connect.", &policy.blocked, "block", "Block"))
        }
    }
}

fn settings(visit: &Visit, policy: &AppPolicy) -> Markup {
    let choice = |label, only_allowed: bool| {
        Field::radio("only_allowed", label, policy.only_allowed == only_allowed).value(only_allowed)
    };
    let who = html! {
        (choice("Any app that is not blocked", false))
        (choice("Only allowed apps", true).hint("Other apps are disconnected when you save."))
    };
    let window = Field::input("number", "refresh_reuse_seconds", "Refresh overlap, in seconds")
        .value(policy.refresh_reuse_seconds)
        .required()
        .hint(
            "0 to 300. Some apps refresh one token from several processes at once. \
             A repeat later than this disconnects the app and raises an alert.",
        );
    let form = html! {
        (ui::fieldset("Who may connect", who)) (window) div { (Button::primary("Save")) }
    };
    html! { (ui::card("Settings", ui::post_form(PAGE, &visit.csrf, form))) }
}
