//! Letting a service account act for members, as a reverse proxy.

use axum::{Json, extract::Path, http::StatusCode};
use axum_extra::extract::Form;
use maud::html;
use serde::Deserialize;
use ui::{Button, Field, Page, Tone};
use utoipa_axum::routes;
use wire::auth::ProxyChange;

use super::{
    ADMIN, apps, parts,
    service_accounts::{self, PAGE},
};
use crate::{Reply, Routes, Visit};

const PROXY: &str = "/console/apps/service-accounts/{id}/proxy";
const STOP: &str = "/console/apps/service-accounts/{id}/proxy/stop";

pub fn routes(routes: &mut Routes) {
    routes.page(PROXY, "proxies.show", ADMIN, async |visit: Visit, Path(id): Path<String>| {
        form(&visit, &id, None).await.map(|page| visit.page(page))
    });
    routes.form(PROXY, "proxies.allow", ADMIN, allow);
    routes.form(STOP, "proxies.stop", ADMIN, stop);
    routes.api("proxies.allow", ADMIN, routes!(allow_proxy));
    routes.api("proxies.stop", ADMIN, routes!(stop_proxy));
}

async fn form(visit: &Visit, id: &str, typed: Option<&str>) -> Reply<Page> {
    let account = service_accounts::find(visit, id).await?;
    let purpose = typed.or(account.proxy_purpose.as_deref()).unwrap_or_default();
    let fields = html! {
        (Field::text("purpose", "Purpose").value(purpose).required().autofocus()
            .hint("Every audit record of its calls for members carries this."))
        div { (Button::primary("Let it act for members")) }
    };
    let warning = html! {
        "It can call as any member, within its own permissions, and can never approve. If it may \
         prepare work, its owner, " (account.owner_email) ", can never again approve the work of \
         a member it has acted for."
    };
    let body = html! {
        (ui::notice(Tone::Warning, warning))
        (ui::card("Reverse proxy", ui::post_form(&PROXY.replace("{id}", id), &visit.csrf, fields))
            .description("It names a member in X-Actor-Id on every call. \
                          The server’s operator must have switched proxy identity on."))
        @if account.proxy_purpose.is_some() {
            (parts::action(visit, &STOP.replace("{id}", id), "Stop acting for members",
                "Stop this proxy? Its next call for a member will be refused."))
        }
    };
    Ok(Page::new(account.name, body).back("Service accounts", PAGE))
}

#[derive(Deserialize, utoipa::ToSchema)]
struct ProxyPurpose {
    /// Every audit record of its calls for members carries this.
    purpose: String,
}

async fn change(visit: &Visit, id: &str, purpose: Option<&str>) -> Result<(), tonic::Status> {
    let change = ProxyChange { id: id.to_owned(), purpose: purpose.map(str::to_owned) };
    apps(visit).change_proxy(visit.request(change)).await.map(drop)
}

async fn allow(visit: Visit, Path(id): Path<String>, Form(sent): Form<ProxyPurpose>) -> Reply {
    Ok(match change(&visit, &id, Some(&sent.purpose)).await {
        Ok(()) => visit.done(PAGE, "It now acts for members."),
        Err(refusal) => visit.refused_with(form(&visit, &id, Some(&sent.purpose)).await?, refusal),
    })
}

async fn stop(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(match change(&visit, &id, None).await {
        Ok(()) => visit.done(PAGE, "It no longer acts for members."),
        Err(refusal) => visit.refused(PAGE, refusal),
    })
}

/// Let a service account act for members, as a reverse proxy
#[utoipa::path(put, path = "/api/v1/service-accounts/{id}/proxy", params(("id" = String, Path)),
    request_body = ProxyPurpose, responses((status = NO_CONTENT)))]
async fn allow_proxy(
    visit: Visit,
    Path(id): Path<String>,
    Json(sent): Json<ProxyPurpose>,
) -> Reply<StatusCode> {
    change(&visit, &id, Some(&sent.purpose)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop a service account from acting for members
#[utoipa::path(delete, path = "/api/v1/service-accounts/{id}/proxy",
    params(("id" = String, Path)), responses((status = NO_CONTENT)))]
async fn stop_proxy(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    change(&visit, &id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
