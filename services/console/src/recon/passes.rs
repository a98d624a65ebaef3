//! Starting a pass, and following it.

use axum::{
    extract::Path,
    http::{HeaderValue, header::REFRESH},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::Form;
use domain::Scope;
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Page, Tone, icons};
use wire::recon::{AwaitPassRequest, Pass, RunPassRequest};

use super::{Back, Filter, HOME, client, given, parts};
use crate::{Reply, Visit};

/// A pass that takes longer gets a page of its own.
const WAIT_SECONDS: u32 = 3;

pub fn path(pass: &Pass) -> String {
    format!("{HOME}/passes/{}", pass.pass_id)
}

pub fn buttons(visit: &Visit, filter: &Filter) -> Markup {
    let back = Filter { account: filter.account.clone(), ..Filter::default() }.link(HOME);
    let form = ui::post_form(
        "/console/recon/passes",
        &visit.csrf,
        html! {
            (ui::hidden("account", &filter.account)) (ui::hidden("back", back))
            div.row {
                (Button::secondary("Propose only"))
                (Button::primary("Run and clear safe matches").icon(icons::LuPlay).value("confirm", true))
            }
        },
    );
    html! { @if visit.caller.may(Scope::ReconWrite) { (form) } }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Start {
    account: String,
    confirm: bool,
    back: Back,
}

pub async fn start(visit: Visit, Form(form): Form<Start>) -> Response {
    let request = RunPassRequest {
        account: given(&form.account),
        confirm: form.confirm,
        request_id: None,
        wait_seconds: WAIT_SECONDS,
    };
    match client(&visit).run_pass(visit.request(request)).await.map(tonic::Response::into_inner) {
        Ok(pass) if pass.stage == "done" => visit.done(form.back.path(), &outcome(&pass)),
        Ok(pass) => Redirect::to(&path(&pass)).into_response(),
        Err(refusal) => visit.refused(form.back.path(), refusal),
    }
}

fn outcome(Pass { lines_read, confirmed, proposed, .. }: &Pass) -> String {
    format!(
        "Open lines read: {lines_read}. Matches confirmed: {confirmed}. Left for a person: {proposed}."
    )
}

pub async fn show(visit: Visit, Path(id): Path<String>) -> Reply {
    let request = visit.request(AwaitPassRequest { id, wait_seconds: 0 });
    let pass = client(&visit).await_pass(request).await?.into_inner();
    let stages = ["queued", "reading", "matching", "storing"];
    let stage = stages.iter().position(|stage| *stage == pass.stage).unwrap_or(0);
    let steps = |accounts: usize| (accounts * stages.len()) as u64;
    let done = steps(pass.accounts_done as usize) + stage as u64;
    let body = html! {
        @if pass.stage == "failed" {
            (ui::notice(Tone::Danger, "The pass could not finish. The accounts that it completed are kept. Run it again."))
        }
        (ui::card("Progress", html! {
            (ui::progress("Progress", done, steps(pass.account_ids.len())))
            p { "Accounts done: " (pass.accounts_done) " of " (pass.account_ids.len()) ". " (outcome(&pass)) }
        }))
    };
    let page = Page::new("Reconciliation pass", body)
        .back("Workbench", HOME)
        .status(parts::badge(&pass.stage))
        .description(
            html! { "Started " (parts::time(&pass.started_at)) ". It carries on if you leave." },
        );
    let mut response = visit.page(page);
    if pass.finished_at.is_none() {
        response.headers_mut().insert(REFRESH, HeaderValue::from_static("2"));
    }
    Ok(response)
}
