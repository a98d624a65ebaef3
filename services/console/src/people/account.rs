//! My account: who I am here, my password and my sessions.

use axum_extra::extract::Form;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Field, Page};
use wire::auth::PasswordChange;

use super::{my_account, parts, people, second_factors};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/account";
const PASSWORD: &str = "/console/account/password";
const OTHER_SESSIONS: &str = "/console/account/end-other-sessions";

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "account.show", &[], show);
    routes.form(PASSWORD, "account.change_password", &[], change_password);
    routes.form(OTHER_SESSIONS, "account.end_other_sessions", &[], end_other_sessions);
}

async fn show(visit: Visit) -> Reply {
    let me = people(&visit).who_am_i(visit.request(())).await?.into_inner();
    let security = my_account(&visit).get_security(visit.request(())).await?.into_inner();
    let sessions = html! {
        p { "A session ends after 30 idle minutes, and 12 hours after you signed in." }
        @match security.other_sessions {
            0 => p.muted { "You are signed in nowhere else." },
            others => {
                p { "You are signed in to " (others) " other browser" @if others > 1 { "s" } "." }
                (ui::post_form(OTHER_SESSIONS, &visit.csrf, html! { div { (Button::secondary("End other sessions")) } }))
            }
        }
    };
    let body = html! {
        (second_factors::card(&visit, &security))
        div.columns {
            @if let Some(set_at) = &security.password_set_at { (password_card(&visit, set_at)) }
            (ui::card("Sessions", sessions))
        }
    };
    let who = format!(
        "{} · {} · {} at {}",
        me.name,
        me.email,
        parts::role_title(&me.role),
        me.organisation
    );
    let page = Page::new("My account", body).description(who);
    Ok(visit.page(match me.can_switch {
        true => page.actions(Button::secondary("Switch organisation").href("/organisations")),
        false => page,
    }))
}

fn password_card(visit: &Visit, set_at: &str) -> Markup {
    let field = |name, label| Field::input("password", name, label).required();
    let form = html! {
        // Tells a password manager whose password this is.
        input hidden type="email" autocomplete="username" value=(visit.caller.email);
        (field("current", "Current password").autocomplete("current-password"))
        (field("new", "New password").autocomplete("new-password").hint("At least 12 characters."))
        div { (Button::secondary("Change password")) }
    };
    let card = ui::card("Password", ui::post_form(PASSWORD, &visit.csrf, form));
    html! { (card.description(html! { "Set " (parts::time(set_at)) })) }
}

#[derive(Deserialize)]
struct Passwords {
    current: String,
    new: String,
}

async fn change_password(visit: Visit, Form(Passwords { current, new }): Form<Passwords>) -> Reply {
    let changed =
        my_account(&visit).change_password(visit.request(PasswordChange { current, new })).await;
    let unchanged_in = match changed {
        Ok(changed) => changed.into_inner().unchanged_in,
        Err(refusal) => return Ok(visit.refused(PAGE, refusal)),
    };
    let mut done = "Your password is changed, and your other sessions have ended.".to_owned();
    if !unchanged_in.is_empty() {
        done += &format!(
            " The old one still opens {}: switch and change it there.",
            unchanged_in.join(", ")
        );
    }
    Ok(visit.done(PAGE, &done))
}

async fn end_other_sessions(visit: Visit) -> Reply {
    let outcome = my_account(&visit).end_other_sessions(visit.request(())).await;
    parts::finish(&visit, PAGE, outcome, "Your other sessions have ended.")
}
