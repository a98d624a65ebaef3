//! Where each account's close stands, and the forms that sign, reopen and open one.

use axum::{extract::Path, response::Response};
use axum_extra::extract::{Form, Query};
use chrono::Datelike;
use domain::AccountId;
use maud::html;
use serde::Deserialize;
use ui::{Column, Field, Page, icons};
use wire::recon::{CloseRequest, OpeningPosition, Reasoned, SummaryRequest};

use super::{Back, Filter, adjustments::Undo, client, given, parts};
use crate::{Reply, Visit};

pub const PATH: &str = "/console/recon/close";

/// The day asked for, or else the end of last month.
pub fn as_of(visit: &Visit, filter: &Filter) -> String {
    let today = visit.now().date_naive();
    given(&filter.as_of).unwrap_or((today - chrono::Days::new(today.day().into())).to_string())
}

pub fn statement_path(account: impl std::fmt::Display, as_of: &str) -> String {
    Filter { as_of: as_of.to_owned(), ..Filter::default() }.link(&format!("{PATH}/{account}"))
}

pub async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let as_of = as_of(&visit, &filter);
    let request = SummaryRequest { as_of: Some(as_of.clone()), ..SummaryRequest::default() };
    let statements =
        client(&visit).summarise(visit.request(request)).await?.into_inner().statements;
    let rows = statements.iter().map(|it| {
        [
            html! { a href=(statement_path(&it.account_id, &as_of)) { (it.account) } },
            parts::money(&it.bank_balance, &it.currency),
            parts::money(&it.ledger_balance, &it.currency),
            ui::number(it.reconciling_items),
            parts::money(&it.unexplained, &it.currency),
            parts::badge(&it.status),
        ]
    });
    let [bank, ledger, items, unexplained] =
        ["Bank balance", "Ledger balance", "Reconciling items", "Unexplained"].map(Column::Number);
    let columns =
        [Column::Text("Account"), bank, ledger, items, unexplained, Column::Text("Status")];
    let body = html! {
        (ui::filter_bar(PATH, html! { (Field::input("date", "as_of", "As of").value(&as_of)) }))
        @if statements.is_empty() {
            (ui::empty_state(icons::LuLock, "No accounts yet", "Import a bank statement to begin."))
        } @else {
            (ui::table("Accounts", columns, rows))
        }
    };
    let description = "A preparer signs each account's reconciliation, and a reviewer's approval locks the period.";
    Ok(visit.page(Page::new("Close", body).description(description)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Signature {
    period_end: String,
    ledger_balance: String,
    note: String,
}

pub async fn sign(
    visit: Visit,
    Path(id): Path<AccountId>,
    Form(form): Form<Signature>,
) -> Response {
    let back = Back(statement_path(id, &form.period_end));
    let request = CloseRequest {
        account: Some(id.to_string()),
        period_end: form.period_end,
        ledger_balance: given(&form.ledger_balance),
        note: form.note,
        request_id: None,
    };
    back.asked(&visit, client(&visit).ask_to_close(visit.request(request)).await)
}

pub async fn reopen(
    visit: Visit,
    Path(account): Path<AccountId>,
    Form(form): Form<Undo>,
) -> Response {
    let request = visit.request(Reasoned { id: form.id, reason: form.reason });
    Back(statement_path(account, "")).asked(&visit, client(&visit).ask_to_reopen(request).await)
}

#[derive(Deserialize)]
pub struct Opening {
    date: String,
    bank_balance: String,
    ledger_balance: String,
}

pub async fn opening(
    visit: Visit,
    Path(id): Path<AccountId>,
    Form(form): Form<Opening>,
) -> Response {
    let Opening { date, bank_balance, ledger_balance } = form;
    let back = Back(statement_path(id, &date));
    let request = OpeningPosition { account: id.to_string(), date, bank_balance, ledger_balance };
    let outcome = client(&visit).set_opening(visit.request(request)).await;
    back.finish(&visit, outcome, "Saved. This is the reconciliation that the books begin with.")
}
