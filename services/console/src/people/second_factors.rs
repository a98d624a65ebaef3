//! My passkeys and authenticator app.

use axum_extra::extract::Form;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, Tone};
use wire::auth::{AccountSecurity, NewPasskey, OneTimeCode, SecondFactorChoice, SecondFactorRef};

use super::{account, my_account, parts};
use crate::{Reply, Routes, Visit};

const APP: &str = "/console/account/authenticator";
const PASSKEY: &str = "/console/account/passkey";
const REMOVE: &str = "/console/account/remove-second-factor";
const ASK: &str = "/console/account/ask-second-factor";
/// The auth service's page that has a person prove who they are again.
const CONFIRM: &str = "/sign-in/second-factor?next=/console/account";

pub fn routes(routes: &mut Routes) {
    routes.page(APP, "account.begin_authenticator", &[], begin_app);
    routes.form(APP, "account.add_authenticator", &[], finish_app);
    routes.page(PASSKEY, "account.begin_passkey", &[], begin_passkey);
    routes.form(PASSKEY, "account.add_passkey", &[], finish_passkey);
    routes.form(REMOVE, "account.remove_second_factor", &[], remove);
    routes.form(ASK, "account.ask_second_factor", &[], ask);
}

pub fn card(visit: &Visit, security: &AccountSecurity) -> ui::Card {
    let unlocked = security.recently_confirmed;
    let remove = |passkey_id: &str| {
        let button =
            Button::danger("Remove").value("passkey_id", passkey_id).small().disabled(!unlocked);
        ui::post_form(REMOVE, &visit.csrf, button.confirm("Remove this second factor?"))
    };
    let app = security
        .has_authenticator_app
        .then(|| ui::cells![html! { "Authenticator app" p.sub { "One-time codes" } }, remove("")]);
    let passkeys = security.passkeys.iter().map(|passkey| {
        let dates = html! {
            "Passkey, added " (parts::time(&passkey.created_at))
            @if let Some(at) = &passkey.used_at { ", last used " (parts::time(at)) }
        };
        ui::cells![html! { (passkey.name) p.sub { (dates) } }, remove(&passkey.passkey_id)]
    });
    let rows: Vec<_> = app.into_iter().chain(passkeys).collect();
    let has_one = !rows.is_empty();
    let body = html! {
        (asking(visit, security, has_one))
        @if has_one { (ui::table("Second factors", [Column::Text("Factor"), Column::Actions], rows)) }
    };
    let app_label = if security.has_authenticator_app {
        "Replace authenticator app"
    } else {
        "Add authenticator app"
    };
    ui::card("Second factors", body).actions(html! {
        @if unlocked {
            (Button::secondary(app_label).href(APP)) (Button::primary("Add passkey").href(PASSKEY))
        } @else {
            (Button::primary("Confirm it’s you to make changes").href(CONFIRM))
        }
    })
}

fn asking(visit: &Visit, security: &AccountSecurity, has_one: bool) -> Markup {
    let asks = security.ask_second_factor;
    let switch = Button::secondary(if asks { "Stop asking" } else { "Ask at sign-in" });
    let switch = switch.value("ask", !asks).small().disabled(!security.recently_confirmed);
    html! {
        div.spread {
            p {
                @if asks { (ui::badge(Tone::Success, "On")) } @else { (ui::badge(Tone::Warning, "Off")) }
                " "
                @if security.second_factor_required { "Your organisation requires one at each sign-in." }
                @else if asks { "You are asked for one at each sign-in." }
                @else if has_one { "You are not asked for one when you sign in." }
                @else { "Add one, so that a stolen password is not enough." }
            }
            @if has_one && !security.second_factor_required { (ui::post_form(ASK, &visit.csrf, switch)) }
        }
    }
}

async fn begin_app(visit: Visit) -> Reply {
    let setup = match my_account(&visit).begin_authenticator_app(visit.request(())).await {
        Ok(setup) => setup.into_inner(),
        Err(refusal) => return Ok(visit.refused(account::PAGE, refusal)),
    };
    let form = html! {
        (ui::authenticator_setup(&setup.uri, &setup.secret))
        (ui::one_time_code_field())
        div { (Button::primary("Verify")) }
    };
    Ok(visit.page(adding("Authenticator app", ui::post_form(APP, &visit.csrf, form))))
}

async fn begin_passkey(visit: Visit) -> Reply {
    let options = match my_account(&visit).begin_passkey(visit.request(())).await {
        Ok(options) => options.into_inner().json,
        Err(refusal) => return Ok(visit.refused(account::PAGE, refusal)),
    };
    let form = html! {
        (Field::text("name", "Name").placeholder("Work laptop").required().autofocus()
            .hint("So that you can tell your passkeys apart."))
        div.stack { (ui::create_passkey(&options)) }
    };
    Ok(visit.page(adding("Passkey", ui::post_form(PASSKEY, &visit.csrf, form))))
}

fn adding(what: &str, form: Markup) -> Page {
    let page =
        Page::new("Add a second factor", html! { div.with-aside { (ui::card(what, form)) } });
    page.back("My account", account::PAGE).description("You will be asked for one at each sign-in.")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    code: String,
    name: String,
    credential: String,
    passkey_id: Option<String>,
    ask: bool,
}

async fn finish_app(visit: Visit, Form(Fields { code, .. }): Form<Fields>) -> Reply {
    Ok(
        match my_account(&visit).finish_authenticator_app(visit.request(OneTimeCode { code })).await
        {
            Ok(_) => visit.done(account::PAGE, "Your authenticator app is set up."),
            Err(refusal) => visit.refused(APP, refusal),
        },
    )
}

async fn finish_passkey(
    visit: Visit,
    Form(Fields { name, credential, .. }): Form<Fields>,
) -> Reply {
    Ok(
        match my_account(&visit)
            .finish_passkey(visit.request(NewPasskey { name, credential }))
            .await
        {
            Ok(_) => visit.done(account::PAGE, "Your passkey is added."),
            Err(refusal) => visit.refused(PASSKEY, refusal),
        },
    )
}

async fn remove(visit: Visit, Form(Fields { passkey_id, .. }): Form<Fields>) -> Reply {
    let outcome = my_account(&visit)
        .remove_second_factor(visit.request(SecondFactorRef { passkey_id }))
        .await;
    parts::finish(&visit, account::PAGE, outcome, "It is removed.")
}

async fn ask(visit: Visit, Form(Fields { ask, .. }): Form<Fields>) -> Reply {
    let outcome =
        my_account(&visit).ask_second_factor(visit.request(SecondFactorChoice { ask })).await;
    parts::finish(&visit, account::PAGE, outcome, "Saved.")
}
