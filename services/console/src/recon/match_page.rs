use axum::extract::Path;
use domain::{MatchId, Scope};
use maud::{Markup, html};
use ui::{Button, Field, Page};
use wire::recon::{Match, Subject};

use super::{HOME, adjustments, by_hand, choices, client, exceptions, parts, workbench};
use crate::{Reply, Visit};

pub async fn show(visit: Visit, Path(id): Path<MatchId>) -> Reply {
    let subject = visit.request(Subject { id: id.to_string() });
    let mut found = client(&visit).investigate(subject).await?.into_inner();
    let it = found.matches.pop().unwrap_or_default();
    let (here, writes) = (parts::match_path(&it.match_id), visit.caller.may(Scope::ReconWrite));
    let form = |action, fields: Markup| {
        let fields = html! { (ui::hidden("match_id", id)) (ui::hidden("back", &here)) (fields) };
        ui::post_form(action, &visit.csrf, fields)
    };
    let side = |title, ids, total| {
        ui::card(title, parts::side(&visit, ids, &found.lines))
            .actions(parts::money(total, &it.currency))
    };
    let people = choices(&visit).await?.people;
    let body = html! {
        div.columns {
            (side("Bank", &it.bank_line_ids, &it.bank_amount))
            (side("Ledger", &it.ledger_line_ids, &it.ledger_amount))
        }
        (ui::card("Evidence", html! { (parts::evidence(&it.evidence)) (facts(&it)) }))
        (exceptions::escalations(&visit, &found.escalations, &here))
        @if it.status == "proposed" {
            (by_hand::candidates(&visit, "Runners-up", &it.alternatives, &found.lines, &here))
            @if workbench::may_decide(&visit) {
                (ui::card("Decide", form("/console/recon/ask", workbench::decisions(&visit))))
            }
            @if writes && found.escalations.is_empty() {
                (ui::card("Escalate", form("/console/recon/escalate", html! { div.decisions {
                    (Field::text("reason", "What should be looked at").required())
                    (parts::select("assignee", "To", "Anyone", &people))
                    (Button::secondary("Escalate"))
                } })))
            }
        }
        (adjustments::card(&visit, &found.adjustments))
        @if it.status == "confirmed" && writes {
            (ui::card("Undo this match", form("/console/recon/unmatch", html! { div.decisions {
                (Field::text("reason", "Why it was a mistake").required())
                (Button::danger("Ask to unmatch"))
            } })).description("Another person must approve. Its adjusting entries are undone with it."))
        }
        (parts::history(&visit, &found.history))
    };
    let status = html! { (parts::badge(&it.status)) (parts::badge(&it.confidence)) };
    let description = html! { (parts::words(&it.kind)) ", " (parts::day(&it.date)) };
    Ok(visit.page(
        Page::new("Match", body).back("Workbench", HOME).status(status).description(description),
    ))
}

fn facts(it: &Match) -> Markup {
    let nobody = if it.status == "rejected" { "an agent" } else { "the engine" };
    ui::facts(html! {
        @if let (Some(amount), Some(kind)) = (&it.difference, &it.difference_kind) {
            (ui::fact("Difference", html! { (parts::money(amount, &it.currency)) " (" (kind.replace('_', " ")) ")" }))
        }
        (ui::fact("Proposed by", if it.makers.is_empty() { "the engine".to_owned() } else { it.makers.join(", ") }))
        @if let Some(at) = &it.decided_at {
            (ui::fact(&parts::words(&it.status), html! {
                (parts::time(at))
                @if it.status != "superseded" { " by " (it.decided_by.as_deref().unwrap_or(nobody)) }
            }))
        }
        @if let Some(clause) = &it.clause { (ui::fact("Policy", clause)) }
        (ui::fact("Id", ui::copyable(&it.match_id)))
    })
}
