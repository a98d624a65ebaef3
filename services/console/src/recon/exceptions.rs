//! Lines that nothing explains yet, and the calls for attention.

use axum::response::Response;
use axum_extra::extract::{Form, Query};
use domain::{
    Scope,
    recon::{ExceptionCategory, LineFilter},
};
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, icons};
use wire::recon::{Choice, Escalation, EscalationQuery, FlagRequest, Line, LineQuery, Reasoned};

use super::{Back, Filter, choices, client, given, parts};
use crate::{Reply, Visit};

pub const PATH: &str = "/console/recon/exceptions";
pub const FLAG: &str = "/console/recon/flag";
const PAGE_ROWS: u32 = 100;

pub async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let account = given(&filter.account);
    let query = LineQuery {
        account: account.clone(),
        status: given(&filter.status).or(Some(LineFilter::Exception.to_string())),
        owner: given(&filter.owner),
        cursor: given(&filter.cursor),
        limit: PAGE_ROWS,
        ..LineQuery::default()
    };
    let page = client(&visit).search_lines(visit.request(query)).await?.into_inner();
    let query = EscalationQuery { account, cursor: None, limit: PAGE_ROWS };
    let escalated = client(&visit).list_escalations(visit.request(query)).await?.into_inner();
    let (choices, here) = (choices(&visit).await?, filter.link(PATH));
    let ages = [LineFilter::Overdue, LineFilter::EscalatedByAge];
    let body = html! {
        (escalations(&visit, &escalated.escalations, &here))
        @if escalated.next_cursor.is_some() {
            p.muted { "These are the oldest of " (ui::number(escalated.total)) " escalations." }
        }
        (ui::filter_bar(PATH, html! {
            (parts::account_field(&choices.accounts, &filter))
            (parts::select_word("status", "Age", Some("Any"), &ages).value(&filter.status))
            (parts::select("owner", "Owner", "Anyone", &choices.people).value(&filter.owner))
        }))
        @if page.lines.is_empty() {
            (ui::empty_state(icons::LuCheckCheck, "No exceptions", "Open lines that are flagged, or in no proposal, are listed here."))
        } @else {
            p.muted { @for total in &page.totals {
                (parts::words(&total.side)) ": " (parts::counted(total.lines as usize, "line", "lines"))
                ", net " (parts::money(&total.open_amount, &total.currency)) ". "
            } }
            (ui::post_form(FLAG, &visit.csrf, html! {
                (ui::hidden("back", &here))
                (table(&visit, &page.lines))
                @if visit.caller.may(Scope::ReconWrite) { div.stuck { (flag_fields(&choices.people)) } }
            }))
        }
        (filter.pager(PATH, page.next_cursor))
    };
    let description = "Open lines that nothing explains yet. They carry forward until they are matched or booked.";
    Ok(visit.page(Page::new("Exceptions", body).description(description)))
}

fn table(visit: &Visit, lines: &[Line]) -> Markup {
    let rows = lines.iter().map(|line| {
        let exception = line.exception.clone().unwrap_or_default();
        let label = format!("Select the {} line of {} on {}", line.side, line.amount, line.date);
        [
            ui::row_checkbox("line_id", &line.id, &label),
            html! {
                a.nowrap href=(parts::line_path(&line.id)) { (parts::day(&line.date)) }
                span.sub { (parts::words(&line.side)) }
            },
            parts::narrative(visit, line),
            parts::money(&line.open_amount, &line.currency),
            parts::age(&exception),
            html! {
                @if let Some(owner) = &exception.owner { (owner) } @else { span.muted { "Nobody" } }
                @if let Some(category) = &exception.category { span.sub { (parts::words(category)) } }
            },
        ]
    });
    let [line, text, age, owner] =
        ["Line", "Text", "Age in business days", "Owner"].map(Column::Text);
    ui::table("Exceptions", [Column::Select, line, text, Column::Number("Open"), age, owner], rows)
}

pub fn flag_fields(people: &[Choice]) -> Markup {
    html! {
        div.decisions {
            (Field::text("reason", "Note"))
            (parts::select("owner", "Assign to", "Its owner, or me", people))
            (parts::select_word("category", "Cause", Some("Unchanged"), ExceptionCategory::ALL))
            (Button::primary("Flag"))
            (Button::secondary("Escalate").value("escalate", true))
            (Button::secondary("Clear flag").value("clear", true))
        }
    }
}

pub fn escalations(visit: &Visit, pending: &[Escalation], back: &str) -> Markup {
    let rows = pending.iter().map(|it| {
        let subject = match (&it.match_id, &it.line_id) {
            (Some(id), _) => html! { a href=(parts::match_path(id)) { "Match" } },
            (_, id) => html! { a href=(parts::line_path(id.as_deref().unwrap_or_default())) { "Line" } },
        };
        let resolve = ui::post_form("/console/recon/resolve", &visit.csrf, html! {
            (ui::hidden("id", &it.id)) (ui::hidden("back", back)) (Button::secondary("Resolve").small())
        });
        [
            subject,
            parts::money(&it.amount, &it.currency),
            parts::outside(visit, &it.reason),
            html! { (it.raised_by) span.sub { (parts::time(&it.raised_at)) } },
            html! { (it.assignee.as_deref().unwrap_or("Anyone")) },
            html! { @if visit.caller.may(Scope::ReconWrite) { (resolve) } },
        ]
    });
    let [about, reason, from, to] = ["About", "Reason", "From", "To"].map(Column::Text);
    let columns = [about, Column::Number("Amount"), reason, from, to, Column::Actions];
    html! { @if !pending.is_empty() { (ui::card("Escalated", ui::table("Escalations", columns, rows))) } }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Flag {
    line_id: Vec<String>,
    reason: String,
    owner: String,
    category: String,
    escalate: bool,
    clear: bool,
    back: Back,
}

pub async fn flag(visit: Visit, Form(form): Form<Flag>) -> Response {
    let request = FlagRequest {
        line_ids: form.line_id,
        category: given(&form.category),
        owner: given(&form.owner),
        reason: form.reason,
        escalate: form.escalate,
        clear: form.clear,
    };
    form.back.finish(&visit, client(&visit).flag(visit.request(request)).await, "Saved.")
}

#[derive(Deserialize)]
pub struct Resolve {
    id: String,
    back: Back,
}

pub async fn resolve(visit: Visit, Form(form): Form<Resolve>) -> Response {
    let request = visit.request(Reasoned { id: form.id, reason: String::new() });
    form.back.finish(&visit, client(&visit).resolve_escalation(request).await, "Resolved.")
}
