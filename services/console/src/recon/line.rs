//! One line: where it stands, what might explain it, and what can be done about it.

use axum::{extract::Path, response::Response};
use axum_extra::extract::Form;
use domain::{LineId, Scope, recon::AdjustmentKind};
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Field, Page};
use wire::recon::{Line, ProposeAdjustmentRequest, Split, Subject};

use super::{Back, adjustments, by_hand, choices, client, exceptions, given, parts, workbench};
use crate::{Reply, Visit};

const SPLIT_ROWS: usize = 3;

pub async fn show(visit: Visit, Path(id): Path<LineId>) -> Reply {
    let found = client(&visit).investigate(visit.request(Subject { id: id.to_string() })).await?;
    let found = found.into_inner();
    let (line, here) = (found.line.unwrap_or_default(), parts::line_path(&id.to_string()));
    let people = choices(&visit).await?.people;
    let body = html! {
        (ui::card("The line", facts(&visit, &line)))
        (exceptions::escalations(&visit, &found.escalations, &here))
        @if !found.matches.is_empty() {
            (ui::card("Matches", workbench::table(&visit, &found.matches, &found.lines)))
        }
        (by_hand::candidates(&visit, "Candidates", &found.candidates, &found.lines, &here))
        (adjustments::card(&visit, &found.adjustments))
        @if !parts::is_zero(&line.open_amount) && visit.caller.may(Scope::ReconWrite) {
            (ui::card("Flag it", ui::post_form(exceptions::FLAG, &visit.csrf, html! {
                (ui::hidden("line_id", id)) (ui::hidden("back", &here)) (exceptions::flag_fields(&people))
            })))
            (entry_form(&visit, &line))
        }
        (parts::history(&visit, &found.history))
    };
    let page = Page::new(format!("{} line", parts::words(&line.side)), body);
    let status = parts::badge(line.status.as_deref().unwrap_or_default());
    Ok(visit.page(page.back("Exceptions", exceptions::PATH).status(status)))
}

fn facts(visit: &Visit, line: &Line) -> Markup {
    ui::facts(html! {
        (ui::fact("Date", parts::day(&line.date)))
        (ui::fact("Amount", parts::money(&line.amount, &line.currency)))
        (ui::fact("Open", parts::money(&line.open_amount, &line.currency)))
        (ui::fact("Text", parts::narrative(visit, line)))
        @if let Some(exception) = &line.exception {
            (ui::fact("Age in business days", parts::age(exception)))
            (ui::fact("Owner", exception.owner.as_deref().unwrap_or("Nobody")))
            @if let Some(category) = &exception.category { (ui::fact("Cause", parts::words(category))) }
        }
        (ui::fact("Id", ui::copyable(&line.id)))
    })
}

fn entry_form(visit: &Visit, line: &Line) -> ui::Card {
    let kind = match (line.side.as_str(), line.open_amount.starts_with('-')) {
        ("bank", true) => AdjustmentKind::Fee,
        ("bank", false) => AdjustmentKind::Interest,
        _ => AdjustmentKind::WriteOff,
    };
    let split = |number: usize| {
        html! { div.decisions {
            (Field::text("ledger_account", &format!("Ledger account {number}")))
            (Field::text("amount", &format!("Amount {number}")))
        } }
    };
    let fields = html! {
        div.decisions {
            (Field::text("memo", "Description").required())
            (parts::select_word("kind", "Kind", None, AdjustmentKind::ALL).value(kind))
        }
        (ui::disclosure("Choose ledger accounts or a date", html! {
            p.muted { "With none, it goes whole to the kind's usual account. Amounts must add up to the line." }
            @for number in 1..=SPLIT_ROWS { (split(number)) }
            div.decisions { (Field::input("date", "date", "Entry date")) }
        }))
        (Button::primary("Propose entry"))
    };
    let action = format!("{}/adjust", parts::line_path(&line.id));
    ui::card("Book it with an adjusting entry", ui::post_form(&action, &visit.csrf, fields))
        .description("For what the ledger lacks, such as a fee, interest or a return. Another person approves it.")
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    kind: String,
    memo: String,
    date: String,
    ledger_account: Vec<String>,
    amount: Vec<String>,
}

pub async fn adjust(visit: Visit, Path(id): Path<LineId>, Form(form): Form<Entry>) -> Response {
    let splits = form.ledger_account.into_iter().zip(form.amount);
    let splits =
        splits.map(|(ledger_account, amount)| Split { ledger_account, amount: given(&amount) });
    let request = ProposeAdjustmentRequest {
        line_ids: vec![id.to_string()],
        kind: given(&form.kind),
        splits: splits.filter(|split| *split != Split::default()).collect(),
        memo: form.memo,
        date: given(&form.date),
        request_id: None,
    };
    let proposed = client(&visit).propose_adjustment(visit.request(request)).await;
    let pending = proposed.map(|reply| reply.map(|it| it.approval.unwrap_or_default()));
    Back(parts::line_path(&id.to_string())).asked(&visit, pending)
}
