//! What a draft changes, and what it would have done.

use domain::Result;
use maud::{Markup, html};
use ui::Tone;
use wire::approval::{Change, Rehearsal, RehearseRequest, approvals_client::ApprovalsClient};

use crate::{
    Visit,
    approvals::{money, time},
};

pub fn changes(changes: &[Change]) -> Markup {
    let list = html! {
        ul.items { @for Change { setting, before, after } in changes { li {
            code { (setting) }
            (replacement(before.as_deref().unwrap_or("not set"), after.as_deref().unwrap_or("not set")))
        } } }
    };
    html! { (ui::card("Changes", list)) }
}

fn replacement(before: &str, after: &str) -> Markup {
    html! { p { del { (before) } " → " ins { (after) } } }
}

pub(super) async fn rehearse(visit: &Visit, yaml: &str) -> Result<Rehearsal> {
    let request = visit.request(RehearseRequest { policy_yaml: yaml.to_owned() });
    Ok(ApprovalsClient::new(visit.links().recon.clone()).rehearse(request).await?.into_inner())
}

pub async fn rehearsal(visit: &Visit, yaml: &str) -> Result<Markup> {
    let Rehearsal { decisions, since, shifts, unseen_names } = rehearse(visit, yaml).await?;
    let different: u64 = shifts.iter().map(|shift| shift.count).sum();
    let body = html! {
        p {
            @match &since {
                None => "There are no recent decisions to try it on.",
                Some(since) => {
                    "Tried on " (ui::number(decisions)) @if decisions == 1 { " decision" } @else { " decisions" }
                    " since " (time(since)) ": "
                    strong { (ui::number(different)) " would have gone differently" } " than under the policy in force."
                }
            }
        }
        @if !unseen_names.is_empty() {
            (ui::notice(Tone::Warning, html! {
                "No recent decision touched " strong { (unseen_names.join(", ")) }
                ". Check the spelling: a name that no entity or account has protects nothing."
            }))
        }
        @if !shifts.is_empty() {
            ul.items { @for shift in &shifts { li {
                div { strong { (shift.act) } }
                div { strong { (ui::number(shift.count)) } }
                (replacement(&shift.before, &shift.after))
                p.muted {
                    @if let Some(clause) = &shift.clause { "For example: " (clause.text) }
                    @for largest in &shift.largest { " Largest: " (money(Some(largest))) "." }
                }
            } } }
        }
        p.muted { "No pass is run again, so this leaves out the effect of tolerances and of confirming after imports." }
    };
    Ok(html! { (ui::card("What it would have done", body)) })
}
