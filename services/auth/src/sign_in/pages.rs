use domain::{Error, TenantId};
use maud::{Markup, html};
use ui::{Button, Field, Tone};
use wire::auth::AuthenticatorSetup;

use super::{Browser, Next, ORGANISATIONS_PATH, SECOND_FACTOR_PATH, SIGN_IN_PATH};
use crate::{credentials::Account, sessions::Organisation};

/// What each form of a later step sends back.
pub(super) struct Step {
    pub csrf: String,
    pub ticket: String,
    pub tenant: TenantId,
    pub next: Next,
}

impl Step {
    fn form(&self, fields: Markup) -> Markup {
        let body = html! {
            (ui::hidden("ticket", &self.ticket))
            (ui::hidden("organisation", self.tenant))
            (ui::hidden("next", self.next.as_str()))
            (fields)
        };
        ui::post_form(SECOND_FACTOR_PATH, &self.csrf, body)
    }
}

pub(crate) fn problem(error: Option<&Error>) -> Markup {
    html! { @if let Some(error) = error { (ui::notice(Tone::Danger, &error.message)) } }
}

pub(super) fn password(
    browser: &Browser,
    next: &Next,
    email: &str,
    error: Option<&Error>,
) -> Markup {
    let address = Field::input("email", "email", "Email").value(email).autocomplete("username");
    let secret = Field::input("password", "password", "Password").autocomplete("current-password");
    let (address, secret) = match email.is_empty() {
        true => (address.autofocus(), secret),
        false => (address, secret.autofocus()),
    };
    let form = html! {
        (ui::hidden("next", next.as_str()))
        (address.required())
        (secret.required())
        (Button::primary("Sign in"))
    };
    let body = html! {
        (problem(error))
        (ui::post_form(SIGN_IN_PATH, &browser.csrf(), form))
        (Button::secondary("Use your company account").href(next.after(crate::company::START_PATH)))
        p.muted { "Locked out? An admin of your organisation can give you a reset link." }
    };
    ui::narrow_page("Sign in", body)
}

pub(super) fn organisations(
    browser: &Browser,
    ticket: &str,
    next: &Next,
    organisations: &[Organisation],
    current: Option<TenantId>,
) -> Markup {
    let form = html! {
        (ui::hidden("ticket", ticket))
        (ui::hidden("next", next.as_str()))
        @for Organisation { tenant, name } in organisations {
            @let label = if current == Some(*tenant) { format!("{name} (current)") } else { name.clone() };
            (Button::secondary(label).value("organisation", tenant))
        }
    };
    let body = html! {
        (ui::post_form(ORGANISATIONS_PATH, &browser.csrf(), form))
        p.muted {
            "These share the password that you gave. For one that has another, "
            a href=(next.after(SIGN_IN_PATH)) { "sign in again" } "."
        }
    };
    ui::narrow_page("Choose an organisation", body)
}

pub(super) fn second_factor(
    step: &Step,
    account: &Account,
    passkey_options: Option<&str>,
    error: Option<&Error>,
) -> Markup {
    let body = html! {
        p.muted { (account.email) " at " (account.organisation) }
        (problem(error))
        @if let Some(options) = passkey_options { (step.form(ui::use_passkey(options))) }
        @if account.has_app {
            @let button = if account.has_passkey { Button::secondary } else { Button::primary };
            (step.form(html! { (ui::one_time_code_field().autofocus()) (button("Verify")) }))
        }
        p.muted { a href=(step.next.after(SIGN_IN_PATH)) { "Start again" } }
    };
    ui::narrow_page("Confirm it’s you", body)
}

pub(super) fn enrolment(
    step: &Step,
    account: &Account,
    setup: &AuthenticatorSetup,
    error: Option<&Error>,
) -> Markup {
    let body = html! {
        p.muted { (account.organisation) " requires a second factor. You can add a passkey later." }
        (problem(error))
        (ui::authenticator_setup(&setup.uri, &setup.secret))
        (step.form(html! { (ui::one_time_code_field()) (Button::primary("Verify")) }))
    };
    ui::narrow_page("Set up an authenticator app", body)
}
