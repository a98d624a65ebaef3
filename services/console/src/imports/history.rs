//! The list of imports, under the form that starts one.

use axum::extract::Query;
use domain::Scope;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, cells, html, icons};
use wire::import::{Import, Mapping};

use super::{PATH, detail, flow};
use crate::{Reply, Visit};

const PAGE_IMPORTS: usize = 50;

#[derive(Deserialize)]
pub struct Older {
    before: Option<String>,
}

pub async fn show(visit: Visit, Query(Older { before }): Query<Older>) -> Reply {
    let newest = before.is_some().then_some(("Newest", PATH));
    let mut imports = flow::list(&visit, before, PAGE_IMPORTS as u32 + 1).await?;
    let older = (imports.len() > PAGE_IMPORTS)
        .then(|| format!("{PATH}?before={}", imports[PAGE_IMPORTS - 1].id));
    imports.truncate(PAGE_IMPORTS);
    let may_import = visit.caller.may(Scope::Import);
    let mappings = if may_import { flow::mappings(&visit).await? } else { Vec::new() };
    let body = html! {
        @if may_import { (upload_form(&visit)) }
        (ui::card("History", history(&imports)))
        (ui::pager(newest, older.as_deref().map(|href| ("Older", href))))
        @if !mappings.is_empty() { (saved(&visit, &mappings)) }
    };
    let description =
        "Statements, ledgers, prices and rates. You see a preview before anything changes.";
    Ok(visit.page(Page::new("Imports", body).description(description)))
}

/// The file comes last, so that it can be passed on as it arrives.
fn upload_form(visit: &Visit) -> ui::Card {
    let kinds = flow::KINDS.iter().map(|kind| (kind.name, kind.title));
    let fields = html! {
        div.columns {
            (Field::select("kind", "Kind", kinds))
            (Field::text("account", "Account").hint("A name or number, if the file gives none."))
            (Field::text("currency", "Currency").hint("A code such as EUR, if the file gives none."))
        }
        (ui::disclosure("For one instrument’s prices", listing_fields(None, None)))
        (Field::file("file", "File").required().hint("camt, MT940, BAI2, OFX, CSV or XLSX, up to 1 GiB."))
        div.row { (Button::primary("Preview").icon(icons::LuUpload)) }
    };
    ui::card("Import a file", ui::upload_form(PATH, &visit.csrf, fields))
}

pub fn listing_fields(instrument: Option<&str>, venue: Option<&str>) -> Markup {
    html! {
        div.columns {
            (Field::text("instrument", "Instrument").value(instrument.unwrap_or_default()).hint("Its symbol."))
            (Field::text("venue", "Venue").value(venue.unwrap_or_default()).hint("A code such as XNAS."))
        }
    }
}

fn history(imports: &[Import]) -> Markup {
    if imports.is_empty() {
        let help = "Start with a bank statement, then the ledger for the same account.";
        return ui::empty_state(icons::LuUpload, "Nothing has been imported", help);
    }
    let row = |import: &Import| {
        let count = |pick: fn(&wire::import::Outcome) -> u64| {
            html! { @if let Some(outcome) = &import.outcome { (ui::number(pick(outcome))) } }
        };
        cells![
            html! {
                a href={ (PATH) "/" (import.id) } { bdi { (import.file_name) } }
                span.sub { (flow::title(&import.kind)) }
            },
            detail::status(import),
            count(|outcome| outcome.imported),
            count(|outcome| outcome.duplicate),
            count(|outcome| outcome.rejected),
            html! { (super::time(&import.uploaded_at)) span.sub { (import.uploaded_by) } },
        ]
    };
    let columns = [
        Column::Text("File"),
        Column::Text("Status"),
        Column::Number("New"),
        Column::Number("Duplicate"),
        Column::Number("Rejected"),
        Column::Text("Uploaded"),
    ];
    ui::table("Imports", columns, imports.iter().map(row))
}

fn saved(visit: &Visit, mappings: &[Mapping]) -> ui::Card {
    let row = |mapping: &Mapping| {
        let mut options: Vec<_> = mapping.options.iter().map(|(n, v)| format!("{n}={v}")).collect();
        options.sort();
        let forget = format!("/console/import-mappings/{}/forget", mapping.id);
        cells![
            html! { bdi { (mapping.file_name) } span.sub { (flow::title(&mapping.kind)) } },
            html! { code { (options.join(", ")) } },
            ui::post_form(&forget, &visit.csrf, Button::secondary("Forget").small()),
        ]
    };
    let columns = [Column::Text("Saved with"), Column::Text("Options"), Column::Actions];
    ui::card("Saved mappings", ui::table("Saved mappings", columns, mappings.iter().map(row)))
        .description("Each is applied to later files that have the same header.")
}
