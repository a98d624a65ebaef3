use axum::extract::Path;
use domain::{Error, Human, Record};
use ui::{Markup, Page, html};
use wire::{
    OutsideText,
    audit::{Entry, QueryRequest},
};

use super::{kind_title, outcome, query};
use crate::{Reply, Visit};

pub async fn page(visit: Visit, Path(receipt): Path<String>) -> Reply {
    let request = QueryRequest { call: Some(receipt.clone()), limit: 200, ..Default::default() };
    let (entries, more) = query(&visit, request).await?;
    let (latest, _) = entries.first().ok_or_else(|| Error::not_found("That receipt"))?;
    let reader = visit.caller.human()?;
    let body = html! {
        div.stack.loose {
            @for (record, entry) in &entries { (card(record, entry, reader)) }
            @if more.is_some() { a href={ "/console/audit?action=" (receipt) } { "List all of this call's records" } }
        }
    };
    let page = Page::new(&latest.action, body).back("Audit log", "/console/audit");
    Ok(visit.page(
        page.status(outcome(latest)).description(html! { "Receipt " (ui::copyable(receipt)) }),
    ))
}

fn card(record: &Record, entry: &Entry, reader: Human<'_>) -> ui::Card {
    let outside = |label, text: &Option<OutsideText>| {
        html! { @if let Some(text) = text { (ui::fact(label, ui::outside_text(text.shown_to(reader)))) } }
    };
    let optional = |label, value: Option<Markup>| html! { @if let Some(value) = value { (ui::fact(label, value)) } };
    let facts = ui::facts(html! {
        (ui::fact("When", ui::time(record.at)))
        (ui::fact("Outcome", outcome(record)))
        @if let Some(actor) = &record.actor {
            (ui::fact("Person", html! { (actor.email) " (" (actor.role.title()) ")" }))
            (optional("Service account", actor.service_account.map(ui::copyable)))
            (ui::fact("Connection", ui::copyable(actor.connection)))
            (optional("Address", actor.source_ip.map(|address| html! { (address) })))
        }
        (outside("App", &entry.app_name))
        (outside("Purpose", &entry.purpose))
        (optional("Tier", record.tier.map(|tier| html! { (tier) })))
        (outside("Arguments", &entry.arguments))
        (optional("Rows", record.rows.map(ui::number)))
        (optional("Reply's SHA-256", record.reply_sha256.as_ref().map(ui::copyable)))
        (optional("Trace", record.trace_id.as_ref().map(ui::copyable)))
    });
    let body = html! {
        div.stack {
            (facts)
            @if !record.facts.is_empty() { (ui::code_block(format!("{:#}", serde_json::json!(record.facts)))) }
            (ui::disclosure("Leaf", ui::code_block(&entry.leaf)))
        }
    };
    ui::card(&record.action, body).description(format!(
        "{}, record {}",
        kind_title(record.kind),
        entry.index
    ))
}
