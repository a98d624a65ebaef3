//! One account's reconciliation statement, as its preparer and reviewer read it.

use axum::extract::Path;
use axum_extra::extract::Query;
use domain::{AccountId, Scope};
use maud::{Markup, html};
use ui::{Button, Column, Field, Page, Tone};
use wire::recon::{ReconciliationStatement, SignOff, Summary, SummaryRequest};

use super::{Filter, client, close, given, parts};
use crate::{Reply, Visit};

const PAGE_ROWS: u32 = 200;

pub async fn show(visit: Visit, Path(id): Path<AccountId>, Query(filter): Query<Filter>) -> Reply {
    let request = SummaryRequest {
        account: Some(id.to_string()),
        as_of: Some(close::as_of(&visit, &filter)),
        ledger_balance: None,
        cursor: given(&filter.cursor),
        limit: PAGE_ROWS,
    };
    let mut summary = client(&visit).summarise(visit.request(request)).await?.into_inner();
    let (it, here) =
        (summary.statements.pop().unwrap_or_default(), format!("{}/{id}", close::PATH));
    let body = html! {
        (ui::filter_bar(&here, html! { (Field::input("date", "as_of", "As of").value(&it.as_of)) }))
        @if it.blockers.is_empty() {
            (ui::notice(Tone::Success, html! {
                "Unexplained: " (parts::money(&it.unexplained, &it.currency)) ". "
                @if let Some(signed) = &it.sign_off { (signatures(signed)) }
            }))
        } @else {
            (ui::notice(Tone::Warning, html! { @for blocker in &it.blockers { p { (blocker) } } }))
        }
        @if it.open_proposals > 0 {
            (ui::notice(Tone::Info, html! {
                a href=(Filter { account: id.to_string(), ..Filter::default() }.link(super::HOME)) {
                    (parts::counted(it.open_proposals as usize, "proposed match", "proposed matches"))
                }
                " of this period will count only once confirmed."
            }))
        }
        (both_sides(&it))
        (items(&visit, &summary))
        (filter.pager(&here, summary.next_cursor.clone()))
        @if it.sign_off.is_none() && visit.caller.may(Scope::ReconWrite) { (sign(&visit, &it, &here)) }
        (closes(&visit, &summary.closes, &here))
        (opening(&visit, &summary, &it, &here))
        (parts::history(&visit, &summary.history))
    };
    let page =
        Page::new(&it.account, body).back("Close", close::PATH).status(parts::badge(&it.status));
    Ok(visit.page(page.description(html! { "Reconciliation as of " (parts::day(&it.as_of)) })))
}

fn both_sides(it: &ReconciliationStatement) -> Markup {
    let side = |title: &str,
                source: &str,
                through,
                [start, add, less, total]: [(&str, &String); 4]| {
        let row = |(label, amount): (&str, &String)| {
            ui::cells![label, parts::money(amount, &it.currency)]
        };
        let rows =
            [row(start), row(add), row(less), row(total).map(|cell| html! { strong { (cell) } })];
        let source = match source {
            "statement" => "From the file's own balance",
            "opening_position" => "From the opening position",
            "close" => "From a signed close",
            _ => "No balance is known, so this is only the sum of the lines",
        };
        ui::card(title, ui::table(title, [Column::Text("Figure"), Column::Number("Amount")], rows))
            .description(
                html! { (source) ". Imported through " (parts::day_or(through, "no day yet")) "." },
            )
    };
    html! {
        div.columns {
            (side("Bank", &it.bank_balance_source, it.bank_through.as_ref(), [
                ("Bank balance", &it.bank_balance),
                ("Add deposits in transit", &it.deposits_in_transit),
                ("Less outstanding payments", &it.outstanding_payments),
                ("Adjusted bank balance", &it.adjusted_bank_balance),
            ]))
            (side("Ledger", &it.ledger_balance_source, it.ledger_through.as_ref(), [
                ("Ledger balance", &it.ledger_balance),
                ("Add unbooked credits", &it.unbooked_credits),
                ("Less unbooked charges", &it.unbooked_charges),
                ("Adjusted ledger balance", &it.adjusted_ledger_balance),
            ]))
        }
    }
}

fn items(visit: &Visit, summary: &Summary) -> Markup {
    let rows = summary.items.iter().map(|item| {
        let line = summary.lines.iter().find(|line| line.id == item.line_id);
        [
            html! { a.nowrap href=(parts::line_path(&item.line_id)) { (parts::day(&item.date)) } },
            html! { span.nowrap { (parts::words(&item.category)) } },
            html! { @if let Some(line) = line { (parts::narrative(visit, line)) } },
            parts::money(&item.amount, &item.currency),
        ]
    });
    let [date, kind, text] = ["Date", "Kind", "Text"].map(Column::Text);
    let table = ui::table("Reconciling items", [date, kind, text, Column::Number("Amount")], rows);
    html! { @if !summary.items.is_empty() { (ui::card("Reconciling items", table)) } }
}

fn sign(visit: &Visit, it: &ReconciliationStatement, here: &str) -> ui::Card {
    let fields = html! {
        (ui::hidden("period_end", &it.as_of))
        div.decisions {
            (Field::text("note", "Note for the reviewer"))
            (Field::text("ledger_balance", "Balance in the trial balance"))
            (Button::primary("Sign as preparer"))
        }
    };
    ui::card("Sign", ui::post_form(&format!("{here}/sign"), &visit.csrf, fields)).description(
        "Another person then reviews it. The trial balance's figure is optional, and is checked against the books.",
    )
}

fn signatures(signed: &SignOff) -> Markup {
    html! {
        "Prepared by " (signed.prepared_by) " and reviewed by " (signed.reviewed_by) ", "
        (parts::time(&signed.closed_at)) ". "
        @if signed.small_team_exception { (parts::small_team_badge()) }
    }
}

fn closes(visit: &Visit, closes: &[SignOff], here: &str) -> Markup {
    let rows = closes.iter().map(|it| {
        let period = html! { a.nowrap href={ (here) "?as_of=" (it.period_end) } { (parts::day(&it.period_end)) } };
        [period, signatures(it), parts::badge(if it.reopened_at.is_some() { "reopened" } else { "locked" })]
    });
    let table = ui::table("Closes", ["Period end", "Signatures", "Status"].map(Column::Text), rows);
    let latest = closes.iter().find(|it| it.reopened_at.is_none());
    html! {
        @if !closes.is_empty() { (ui::card("Closes", table)) }
        @if let Some(latest) = latest.filter(|_| visit.caller.may(Scope::ReconWrite)) {
            (ui::card(html! { "Reopen the period to " (parts::day(&latest.period_end)) },
                ui::post_form(&format!("{here}/reopen"), &visit.csrf, html! {
                    (ui::hidden("id", &latest.close_id))
                    div.decisions {
                        (Field::text("reason", "Why it must be reopened").required())
                        (Button::danger("Ask to reopen"))
                    }
                })))
        }
    }
}

fn opening(visit: &Visit, summary: &Summary, it: &ReconciliationStatement, here: &str) -> Markup {
    let locked = summary.closes.iter().any(|close| close.reopened_at.is_none());
    let opening = summary.opening.clone().unwrap_or_default();
    html! {
        @if !locked && visit.caller.may(Scope::Import) {
            (ui::card("Opening position", ui::post_form(&format!("{here}/opening"), &visit.csrf, html! {
                div.decisions {
                    (Field::input("date", "date", "Last reconciled on").value(&opening.date).required())
                    (Field::text("bank_balance", "Bank balance then").value(&opening.bank_balance).placeholder("0.00").required())
                    (Field::text("ledger_balance", "Ledger balance then").value(&opening.ledger_balance).placeholder("0.00").required())
                    (Button::secondary("Save opening"))
                }
            })).description("Start from your last reconciliation. Import its uncleared items as lines with their own dates."))
        } @else if summary.opening.is_some() {
            p.muted {
                "These books begin on " (parts::day(&opening.date)) ", with "
                (parts::money(&opening.bank_balance, &it.currency)) " at the bank and "
                (parts::money(&opening.ledger_balance, &it.currency)) " in the ledger."
            }
        }
    }
}
