//! Open bank and ledger lines in two columns, from which a person makes a match.

use axum::response::Response;
use axum_extra::extract::{Form, Query};
use domain::{Scope, recon::LineFilter};
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, Field, Page, icons};
use wire::recon::{Candidate, Line, LinePage, LineQuery, ProposeMatchRequest};

use super::{Back, Filter, choices, client, given, parts, workbench};
use crate::{Reply, Visit};

pub const PATH: &str = "/console/recon/by-hand";
const PROPOSE: &str = "/console/recon/propose";
const PAGE_ROWS: u32 = 200;

pub async fn show(visit: Visit, Query(mut filter): Query<Filter>) -> Reply {
    let accounts = choices(&visit).await?.accounts;
    if let (None, Some(first)) = (given(&filter.account), accounts.first()) {
        filter.account.clone_from(&first.value);
    }
    let status = given(&filter.status).unwrap_or(LineFilter::Unmatched.to_string());
    let query = |side: &str| {
        visit.request(LineQuery {
            account: given(&filter.account),
            side: Some(side.to_owned()),
            status: Some(status.clone()),
            from: given(&filter.from),
            min_amount: given(&filter.amount),
            max_amount: given(&filter.amount),
            text: filter.text.clone(),
            limit: PAGE_ROWS,
            ..LineQuery::default()
        })
    };
    let (mut one, mut other) = (client(&visit), client(&visit));
    let (bank, ledger) =
        tokio::try_join!(one.search_lines(query("bank")), other.search_lines(query("ledger")))?;

    let named = accounts.iter().map(|account| (&account.value, &account.label));
    let statuses =
        [("unmatched", "In no proposal"), ("open", "All open lines"), ("matched", "Matched lines")];
    let filters = html! {
        (Field::select("account", "Account", named).value(&filter.account))
        (Field::select("status", "Lines", statuses).value(&status))
        (Field::input("date", "from", "From").value(&filter.from))
        (Field::text("amount", "Amount").value(&filter.amount))
        @if visit.caller.may(Scope::TextRead) { (Field::input("search", "text", "Text").value(&filter.text)) }
    };
    let differences = [
        ("", "As the matcher reads it"),
        ("open", "Leave it open"),
        ("book", "Book it with an entry"),
    ];
    let form = html! {
        (ui::hidden("back", filter.link(PATH)))
        div.columns {
            (column(&visit, "Bank", "bank_line_id", bank.get_ref()))
            (column(&visit, "Ledger", "ledger_line_id", ledger.get_ref()))
        }
        @if visit.caller.may(Scope::ReconWrite) {
            div.stuck { div.decisions {
                (Field::text("rationale", "Why they belong together"))
                (Field::select("difference", "If the totals differ", differences))
                (Button::primary("Propose match"))
            } }
        }
    };
    let body = html! {
        (workbench::tabs(&filter, ""))
        (ui::filter_bar(PATH, filters))
        (ui::post_form(PROPOSE, &visit.csrf, form))
    };
    let page = Page::new("Workbench", body);
    Ok(visit.page(page.description(
        "Choose the lines that belong together. Another person then approves the match.",
    )))
}

fn column(visit: &Visit, title: &str, field: &str, page: &LinePage) -> ui::Card {
    if page.lines.is_empty() {
        return ui::card(title, ui::empty_state(icons::LuCheckCheck, "No such lines", ""));
    }
    let rows = page.lines.iter().map(|line| {
        let label = format!("Select the {} line of {} on {}", line.side, line.amount, line.date);
        let what = html! {
            a href=(parts::line_path(&line.id)) { (parts::day(&line.date)) }
            (parts::narrative(visit, line))
        };
        let amount =
            if parts::is_zero(&line.open_amount) { &line.amount } else { &line.open_amount };
        ui::cells![
            ui::row_checkbox(field, &line.id, &label),
            what,
            parts::money(amount, &line.currency)
        ]
    });
    let columns = [Column::Select, Column::Text("Line"), Column::Number("Amount")];
    ui::card(title, ui::table(&format!("{title} lines"), columns, rows)).description(html! {
        @for total in &page.totals {
            (parts::counted(total.lines as usize, "line", "lines")) ", "
            (parts::money(&total.open_amount, &total.currency)) " open."
        }
        @if page.next_cursor.is_some() { " The oldest " (PAGE_ROWS) " are shown: filter for others." }
    })
}

/// Other ways to match some lines, each of which can be proposed.
pub fn candidates(
    visit: &Visit,
    title: &str,
    found: &[Candidate],
    lines: &[Line],
    back: &str,
) -> Markup {
    let rows = found.iter().map(|it| {
        let propose = ui::post_form(
            PROPOSE,
            &visit.csrf,
            html! {
                (ui::hidden("back", back))
                @for id in &it.bank_line_ids { (ui::hidden("bank_line_id", id)) }
                @for id in &it.ledger_line_ids { (ui::hidden("ledger_line_id", id)) }
                (Button::secondary("Propose").small())
            },
        );
        [
            parts::side(visit, &it.bank_line_ids, lines),
            parts::side(visit, &it.ledger_line_ids, lines),
            parts::evidence(&it.evidence),
            html! { @if visit.caller.may(Scope::ReconWrite) { (propose) } },
        ]
    });
    let columns =
        [Column::Text("Bank"), Column::Text("Ledger"), Column::Text("Evidence"), Column::Actions];
    html! { @if !found.is_empty() { div.matches { (ui::card(title, ui::table(title, columns, rows))) } } }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Proposal {
    bank_line_id: Vec<String>,
    ledger_line_id: Vec<String>,
    rationale: String,
    difference: String,
    back: Back,
}

pub async fn propose(visit: Visit, Form(form): Form<Proposal>) -> Response {
    let request = ProposeMatchRequest {
        bank_line_ids: form.bank_line_id,
        ledger_line_ids: form.ledger_line_id,
        rationale: form.rationale,
        part_payment: given(&form.difference).map(|choice| choice == "open"),
    };
    match client(&visit).propose_match(visit.request(request)).await {
        Ok(it) => visit.done(
            &parts::match_path(&it.get_ref().match_id),
            "Proposed. Another person must approve it.",
        ),
        Err(refusal) => visit.refused(form.back.path(), refusal),
    }
}
