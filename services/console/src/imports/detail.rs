//! One import: its progress, its preview, or what it did.

use axum::{
    extract::{Path, Query},
    http::{HeaderValue, header::REFRESH},
};
use domain::Scope;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, Tone, cells, html, icons};
use wire::{
    OutsideText,
    books::{ImportedLine, ImportedLinesRequest, books_client::BooksClient},
    import::{Import, Outcome, Progress, Reference},
};

use super::{PATH, date, flow, flow::on_owner, mapping, money, outcome, time};
use crate::{Reply, Visit};

#[derive(Deserialize)]
pub struct Later {
    after: Option<String>,
}

pub async fn show(visit: Visit, Path(id): Path<String>, Query(later): Query<Later>) -> Reply {
    let reference = Reference { id };
    let import = on_owner!(&visit, get, reference).await?;
    let path = format!("{PATH}/{}", import.id);
    let may_change = visit.caller.may(Scope::Import) && import.progress.is_none();
    let open = may_change && import.committed_at.is_none();
    let lines = match import.status == "committed" && flow::has_lines(&import.kind) {
        true => lines(&visit, &import, later.after).await?,
        false => None,
    };
    let body = html! {
        @if let Some(progress) = &import.progress {
            (under_way(progress, import.bytes))
        } @else {
            @if let Some(problem) = &import.problem { (ui::card("Why it was refused", html! { p { (problem) } })) }
            @if let Some(found) = &import.outcome {
                (outcome::figures(found))
                @if open { (commit_form(&visit, &import, found)) }
                (outcome::details(found))
                @if let Some(lines) = lines { (lines) } @else { (outcome::sample(found)) }
            }
            @if open { (mapping::form(&visit, &import)) }
        }
        (original(&import))
    };
    let action = |name, button| ui::post_form(&format!("{path}/{name}"), &visit.csrf, button);
    let actions = html! {
        (Button::secondary("Download").icon(icons::LuDownload).href(format!("{path}/file")))
        @if open { (action("discard", Button::secondary("Discard"))) }
        @if may_change && import.status == "committed" {
            (action("undo", Button::danger("Undo").confirm("Remove all that this file added?")))
        }
    };
    let page = Page::new(&import.file_name, body).back("Imports", PATH).status(status(&import));
    let mut page = visit.page(page.description(flow::title(&import.kind)).actions(actions));
    if import.progress.is_some() {
        page.headers_mut().insert(REFRESH, HeaderValue::from_static("2"));
    }
    Ok(page)
}

pub fn status(import: &Import) -> Markup {
    let (tone, label) = match (&import.progress, import.status.as_str()) {
        (Some(Progress { committing: true, .. }), _) => (Tone::Info, "Importing"),
        (Some(_), _) => (Tone::Info, "Reading"),
        (_, "committed") => (Tone::Success, "Imported"),
        (_, "undone") => (Tone::Neutral, "Undone"),
        (_, "failed") => (Tone::Danger, "Refused"),
        _ => (Tone::Warning, "Not imported yet"),
    };
    ui::badge(tone, label)
}

fn under_way(progress: &Progress, bytes: u64) -> ui::Card {
    let title = if progress.committing { "Importing the file" } else { "Reading the file" };
    let done = if progress.rows == 0 { 0 } else { progress.bytes };
    let body = html! {
        (ui::progress(title, done, bytes))
        p.muted { (ui::number(progress.rows)) " rows so far. The work goes on if you leave this page." }
    };
    ui::card(title, body)
}

fn commit_form(visit: &Visit, import: &Import, found: &Outcome) -> Markup {
    let fields = html! {
        @if found.rejected > 0 {
            (Field::checkbox("skip_rejected", "Leave out the rejected rows", false).required())
        }
        div.row {
            (Button::primary("Import"))
            span.muted { "This is a preview. Nothing has changed yet." }
        }
    };
    ui::post_form(&format!("{PATH}/{}/commit", import.id), &visit.csrf, fields)
}

fn original(import: &Import) -> ui::Card {
    let facts = html! {
        (ui::fact("Uploaded", html! { (time(&import.uploaded_at)) " by " (import.uploaded_by) }))
        @if let Some(at) = &import.committed_at { (ui::fact("Imported", time(at))) }
        @if let Some(at) = &import.undone_at { (ui::fact("Undone", time(at))) }
        @if let Some(outcome) = &import.outcome { (ui::fact("Format", &outcome.format)) }
        (ui::fact("Size", html! { (ui::number(import.bytes)) " bytes" }))
        (ui::fact("SHA-256", ui::copyable(&import.sha256)))
    };
    ui::card("Original file", ui::facts(facts))
}

async fn lines(visit: &Visit, import: &Import, after: Option<String>) -> Reply<Option<Markup>> {
    let path = format!("{PATH}/{}", import.id);
    let first = after.is_some().then_some(("First", path.as_str()));
    let request = visit.request(ImportedLinesRequest { import_id: import.id.clone(), after });
    let page = BooksClient::new(visit.links().recon.clone()).imported_lines(request).await?;
    let (page, reader) = (page.into_inner(), visit.caller.human()?);
    let Some(last) = page.lines.last() else { return Ok(None) };
    let next = page.more.then(|| format!("{path}?after={}", last.id));
    let text = |text: &Option<OutsideText>| {
        html! { @if let Some(text) = text { (ui::outside_text(text.shown_to(reader))) } }
    };
    let row = |line: &ImportedLine| {
        cells![
            line.row,
            date(Some(&line.date)),
            money(&line.amount),
            text(&line.counterparty),
            text(&line.reference),
            text(&line.description),
        ]
    };
    let columns = [
        Column::Number("Row"),
        Column::Text("Date"),
        Column::Number("Amount"),
        Column::Text("Counterparty"),
        Column::Text("Reference"),
        Column::Text("Description"),
    ];
    Ok(Some(html! {
        (ui::card("Lines added", ui::table("Lines added", columns, page.lines.iter().map(row))))
        (ui::pager(first, next.as_deref().map(|href| ("Next", href))))
    }))
}
