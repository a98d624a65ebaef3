use domain::{Caller, Error, Role};
use maud::{Markup, html};
use ui::{Button, Field, Tone};

use super::{
    flow::{LINK_PATH, START_PATH},
    refusal::Refusal,
};
use crate::sign_in::{Browser, Next, pages::problem};

pub(super) fn start(
    browser: &Browser,
    next: &Next,
    organisation: &str,
    error: Option<&Error>,
) -> Markup {
    let name = Field::text("organisation", "Organisation")
        .value(organisation)
        .autocomplete("organization");
    let form = html! {
        (ui::hidden("next", next.as_str()))
        (name.hint("Its short name here, such as acme.").required().autofocus())
        (Button::primary("Continue"))
    };
    let body = html! {
        (problem(error))
        @if error.and_then(Refusal::of) == Some(Refusal::AddressTaken) {
            p { "If it is yours, " a href=(next.after(LINK_PATH)) { "link the two" } " with its password." }
        }
        (ui::post_form(START_PATH, &browser.csrf(), form))
        p.muted { a href=(next.after("/sign-in")) { "Use a password instead" } }
    };
    ui::narrow_page("Sign in with your company", body)
}

pub(super) fn link(browser: &Browser, next: &Next, caller: &Caller, linked: bool) -> Markup {
    let form =
        html! { (ui::hidden("next", next.as_str())) (Button::primary("Link my company account")) };
    let body = html! {
        @if linked {
            (ui::notice(Tone::Success, html! { (caller.email) " is linked to your company account." }))
            (Button::primary("Continue").href(next.as_str()))
        } @else {
            p {
                "Sign in at your company once more, and that account will open " (caller.email) ". "
                @if caller.role == Role::Admin {
                    "As an admin, you keep your password too."
                } @else {
                    "Your password here will stop working."
                }
            }
            (ui::post_form(LINK_PATH, &browser.csrf(), form))
        }
    };
    ui::narrow_page("Link your company account", body)
}
