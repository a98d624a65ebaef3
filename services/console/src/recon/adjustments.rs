//! Adjusting entries, and their export for the ledger.

use axum::{
    extract::Path,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use axum_extra::extract::{Form, Query};
use domain::{Scope, recon::AdjustmentStatus};
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, icons};
use wire::recon::{Adjustment, AdjustmentQuery, JournalExport, Reasoned};

use super::{Back, Filter, choices, client, given, parts};
use crate::{Reply, Visit};

pub const PATH: &str = "/console/recon/adjustments";
const EXPORTS: &str = "/console/recon/exports";

pub async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let query = AdjustmentQuery {
        account: given(&filter.account),
        status: given(&filter.status),
        cursor: given(&filter.cursor),
    };
    let page = client(&visit).list_adjustments(visit.request(query)).await?.into_inner();
    let accounts = choices(&visit).await?.accounts;
    let body = html! {
        (ui::filter_bar(PATH, html! {
            (parts::account_field(&accounts, &filter))
            (parts::select_word("status", "Status", Some("Any"), AdjustmentStatus::ALL).value(&filter.status))
        }))
        @if page.adjustments.is_empty() {
            (ui::empty_state(icons::LuBookPlus, "No adjusting entries", "Open an exception to book a fee, interest or a return."))
        } @else {
            (table(&visit, &page.adjustments))
        }
        (filter.pager(PATH, page.next_cursor))
    };
    let ready = parts::counted(page.ready_to_export as usize, "approved entry", "approved entries");
    let actions = html! {
        @if let Some(number) = page.latest_export.filter(|_| visit.caller.may(Scope::TextRead)) {
            (Button::secondary(format!("Download export {number}")).icon(icons::LuDownload).href(format!("{EXPORTS}/{number}")))
        }
        @if page.ready_to_export > 0 && visit.caller.may(Scope::ReconWrite) {
            (ui::post_form(EXPORTS, &visit.csrf, Button::primary(format!("Export {ready}"))))
        }
    };
    let description = "Post each export to your ledger with its references. The lines clear when a ledger import brings the entries back.";
    Ok(visit.page(Page::new("Adjusting entries", body).description(description).actions(actions)))
}

pub fn card(visit: &Visit, entries: &[Adjustment]) -> Markup {
    html! { @if !entries.is_empty() { (ui::card("Adjusting entries", table(visit, entries))) } }
}

fn table(visit: &Visit, entries: &[Adjustment]) -> Markup {
    let rows = entries.iter().map(|it| {
        let subject = it.match_id.as_deref().map(parts::match_path);
        let subject = subject.or(it.line_ids.first().map(|id| parts::line_path(id)));
        [
            html! {
                a.nowrap href=[subject] { (it.reference) }
                span.sub { (parts::words(&it.kind)) ", " (parts::day(&it.date)) }
            },
            html! {
                ul.legs { @for leg in &it.legs { li {
                    span.muted { (if leg.debit.is_some() { "Debit" } else { "Credit" }) }
                    span { (parts::outside(visit, &leg.ledger_account)) }
                    @for amount in leg.debit.iter().chain(&leg.credit) { (parts::money(amount, &it.currency)) }
                } } }
                (parts::outside(visit, &it.memo))
            },
            html! {
                (it.maker)
                @if let Some(approver) = &it.approved_by { span.sub { "approved by " (approver) } }
                @if it.approved_by.as_ref() == Some(&it.maker) { (parts::small_team_badge()) }
            },
            html! {
                (parts::badge(&it.status))
                @if let Some(number) = it.export_number {
                    span.sub { a href={ (EXPORTS) "/" (number) } { "Export " (number) } }
                }
                (undo(visit, it))
            },
        ]
    });
    ui::table("Adjusting entries", ["Entry", "Legs", "Made by", "Status"].map(Column::Text), rows)
}

fn undo(visit: &Visit, it: &Adjustment) -> Markup {
    let approved = matches!(it.status.as_str(), "approved" | "exported" | "posted");
    let form = ui::post_form(
        "/console/recon/reverse",
        &visit.csrf,
        html! {
            (ui::hidden("id", &it.id))
            (Field::text("reason", "Reason").required())
            (Button::danger("Ask to undo").small())
        },
    );
    html! { @if approved && visit.caller.may(Scope::ReconWrite) { (ui::disclosure("Undo", form)) } }
}

#[derive(Deserialize)]
pub struct Undo {
    pub id: String,
    pub reason: String,
}

pub async fn reverse(visit: Visit, Form(Undo { id, reason }): Form<Undo>) -> Response {
    let pending = client(&visit).ask_to_reverse(visit.request(Reasoned { id, reason })).await;
    Back(PATH.to_owned()).asked(&visit, pending)
}

pub async fn export(visit: Visit) -> Response {
    let export = client(&visit).export_adjustments(visit.request(())).await;
    Back(PATH.to_owned()).finish(&visit, export, "The export is ready to download.")
}

pub async fn download(visit: Visit, Path(number): Path<u32>) -> Reply {
    let export = visit.request(JournalExport { number, entries: 0 });
    let file = client(&visit).read_export(export).await?.into_inner();
    let name = format!("attachment; filename=\"adjusting-entries-{number}.csv\"");
    let headers =
        [(CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, name)];
    Ok((headers, file.csv).into_response())
}
