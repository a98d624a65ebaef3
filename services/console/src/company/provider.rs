//! The form that connects or changes a provider.

use axum_extra::extract::Form;
use domain::{Role, Scope};
use serde::Deserialize;
use ui::{Button, Field, Page, html};
use wire::auth::{CompanySignIn, ProviderSettings};

use super::{ADMIN, WAITS, client, overview};
use crate::{Reply, Routes, Visit};

pub const PAGE: &str = "/console/company-sign-in/provider";

/// Each provider, the form of its issuer, and where its groups come from.
const GUIDE: [(&str, &str, &str); 4] = [
    (
        "Entra ID",
        "https://login.microsoftonline.com/TENANT-ID/v2.0",
        "Add a groups claim to the ID token, for the groups assigned to the application.",
    ),
    (
        "Okta",
        "https://COMPANY.okta.com",
        "Add a groups claim filter under the application’s Sign On tab.",
    ),
    (
        "Google",
        "https://accounts.google.com",
        "It sends no groups. Give your domain and a default role.",
    ),
    (
        "Auth0",
        "https://COMPANY.auth0.com/",
        "Add a claim with a post-login Action, and give its full name.",
    ),
];

pub fn routes(routes: &mut Routes) {
    routes.page(PAGE, "provider.edit", ADMIN, show);
    routes.form(PAGE, "provider.set", ADMIN, save);
}

#[derive(Deserialize)]
struct Draft {
    issuer: String,
    client_id: String,
    client_secret: Option<String>,
    groups_claim: Option<String>,
    hosted_domain: Option<String>,
    default_role: Option<String>,
}

async fn show(visit: Visit) -> Reply {
    let status = client(&visit).get_company_sign_in(visit.request(())).await?.into_inner();
    let known = status.provider.as_ref().or(status.pending_change.as_ref());
    let settings = known.and_then(|provider| provider.settings.clone());
    let blank = ProviderSettings { groups_claim: Some("groups".to_owned()), ..Default::default() };
    Ok(visit.page(form(&visit, &status, settings.unwrap_or(blank))))
}

async fn save(visit: Visit, Form(draft): Form<Draft>) -> Reply {
    let Draft { issuer, client_id, client_secret, groups_claim, hosted_domain, default_role } =
        draft;
    let settings = ProviderSettings {
        issuer,
        client_id,
        client_secret,
        groups_claim,
        hosted_domain,
        default_role,
    };
    Ok(match client(&visit).set_provider(visit.request(settings.clone())).await {
        Ok(outcome) if outcome.get_ref().pending => visit.done(overview::PAGE, WAITS),
        Ok(_) => visit.done(overview::PAGE, "The provider is saved."),
        Err(refusal) => {
            let status = client(&visit).get_company_sign_in(visit.request(())).await?.into_inner();
            visit.refused_with(form(&visit, &status, settings), refusal)
        }
    })
}

fn form(visit: &Visit, status: &CompanySignIn, settings: ProviderSettings) -> Page {
    let roles = Role::ALL.iter().filter(|role| !role.scopes().contains(Scope::Approve));
    let roles =
        [("", "No access")].into_iter().chain(roles.map(|role| (role.as_str(), role.title())));
    let issuer = Field::input("url", "issuer", "Issuer").value(settings.issuer).required();
    let secret =
        Field::input("password", "client_secret", "Client secret").autocomplete("new-password");
    let (title, issuer, secret) = match status.provider {
        Some(_) => (
            "Change the provider",
            issuer.hint("Moving to another issuer removes everyone who has no password."),
            secret.hint("Leave it empty to keep it. A new secret alone needs no second admin."),
        ),
        None => ("Connect a provider", issuer, secret.required()),
    };
    let fields = html! {
        (issuer)
        (Field::text("client_id", "Client ID").value(settings.client_id).autocomplete("off").required())
        (secret)
        (Field::text("groups_claim", "Groups claim").value(settings.groups_claim.unwrap_or_default())
            .hint("Leave it empty to take groups from SCIM."))
        (Field::text("hosted_domain", "Workspace domain").value(settings.hosted_domain.unwrap_or_default())
            .hint("For Google only."))
        (Field::select("default_role", "People in no mapped group", roles).value(settings.default_role.unwrap_or_default()))
        div.row { (Button::primary("Save")) }
    };
    let guide = html! {
        div.stack {
            p { "Register a web application with this redirect URI." }
            (ui::copyable(&status.redirect_uri))
            @for (name, issuer, groups) in GUIDE {
                (ui::disclosure(name, html! { p { code { (issuer) } } p { (groups) } }))
            }
        }
    };
    let body = html! {
        div.with-aside {
            (ui::card("Settings", ui::post_form(PAGE, &visit.csrf, fields)))
            (ui::card("At your provider", guide))
        }
    };
    Page::new(title, body).back("Company sign-in", overview::PAGE)
}
