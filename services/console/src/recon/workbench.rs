//! Matches with the bank and the ledger side by side, to be decided in batches.

use axum_extra::extract::Query;
use domain::{Scope, recon::MatchStatus};
use maud::{Markup, html};
use ui::{Button, Column, Field, Page, Tone, icons};
use wire::recon::{AccountChoice, AccountFigures, Line, Match, MatchQuery, ReconOverview};

use super::{Filter, HOME, by_hand, choices, client, exceptions, given, parts, passes};
use crate::{Reply, Visit};

const PAGE_ROWS: u32 = 100;

pub async fn show(visit: Visit, Query(filter): Query<Filter>) -> Reply {
    let status = given(&filter.status).map_or(Ok(MatchStatus::Proposed), |it| it.parse())?;
    let account = given(&filter.account);
    let query = visit.request(MatchQuery {
        account: account.clone(),
        status: status.to_string(),
        confidence: given(&filter.confidence),
        cursor: given(&filter.cursor),
        limit: PAGE_ROWS,
        with_lines: true,
        ..MatchQuery::default()
    });
    let (mut one, mut other) = (client(&visit), client(&visit));
    let overview = other.overview(visit.request(AccountChoice { account }));
    let (page, overview) = tokio::try_join!(one.list_matches(query), overview)?;
    let (page, overview) = (page.into_inner(), overview.into_inner());
    if overview.accounts.is_empty() {
        let help = html! {
            "Import a bank statement and the ledger's lines for the same account. "
            @if visit.caller.may(Scope::Import) { a href="/console/imports" { "Go to imports" } }
        };
        let empty = ui::empty_state(icons::LuGitCompareArrows, "Nothing to reconcile yet", help);
        return Ok(visit.page(Page::new("Workbench", empty)));
    }

    let filters = html! {
        (ui::hidden("status", &filter.status))
        (parts::account_field(&choices(&visit).await?.accounts, &filter))
        (parts::select_word("confidence", "Confidence", Some("Any"), &["certain", "likely", "manual"])
            .value(&filter.confidence))
    };
    let body = html! {
        @if let Some(pass) = &overview.running_pass {
            (ui::notice(Tone::Info, html! {
                "A pass is running. " a href=(passes::path(pass)) { "Follow its progress" }
            }))
        }
        (figures(&overview, &filter))
        (tabs(&filter, status.as_str()))
        (ui::filter_bar(HOME, filters))
        @if page.matches.is_empty() {
            (ui::empty_state(icons::LuCheckCheck, "No such matches", match status {
                MatchStatus::Proposed => "Run a pass to look for matches among the open lines.",
                _ => "Decisions about matches are listed here.",
            }))
        } @else {
            p.muted {
                @for total in &page.totals {
                    (ui::number(total.matches)) " " (total.confidence) " for "
                    (parts::money(&total.amount, &total.currency)) ". "
                }
            }
            @if status == MatchStatus::Proposed && may_decide(&visit) {
                (batch(&visit, &filter, &page.matches, &page.lines))
            } @else {
                (table(&visit, &page.matches, &page.lines))
            }
        }
        (filter.pager(HOME, page.next_cursor))
    };
    let page = Page::new("Workbench", body).description("The bank and the ledger, side by side.");
    Ok(visit.page(page.actions(passes::buttons(&visit, &filter))))
}

pub fn tabs(filter: &Filter, current: &str) -> Markup {
    let to = |status: &str| Filter {
        account: filter.account.clone(),
        status: status.to_owned(),
        ..Filter::default()
    };
    let tab = |label, status| ui::tab(label, &to(status).link(HOME), status == current, None);
    ui::tabs(
        "Matches",
        html! {
            (tab("Proposed", "proposed"))
            (ui::tab("Match by hand", &to("").link(by_hand::PATH), current.is_empty(), None))
            (tab("Confirmed", "confirmed")) (tab("Rejected", "rejected")) (tab("Undone", "unmatched"))
        },
    )
}

fn figures(overview: &ReconOverview, filter: &Filter) -> Markup {
    let sum = |of: fn(&AccountFigures) -> u64| overview.accounts.iter().map(of).sum::<u64>();
    let (lines, matched) = (sum(|it| it.lines), sum(|it| it.matched_lines));
    let latest = overview.accounts.iter().map(|it| it.bank_through.as_ref()).min().flatten();
    let same_account = Filter { account: filter.account.clone(), ..Filter::default() };
    ui::stats(html! {
        (ui::stat("Lines matched",
            html! { (ui::number(matched)) " of " (ui::number(lines)) },
            ui::progress("Lines matched", matched, lines)))
        (ui::stat("Proposals", ui::number(sum(|it| it.proposals)), "waiting for a person"))
        (ui::stat("Exceptions", ui::number(sum(|it| it.exceptions)), html! {
            a href=(same_account.link(exceptions::PATH)) {
                (ui::number(sum(|it| it.overdue_exceptions))) " overdue"
            }
        }))
        (ui::stat("Bank lines through", parts::day_or(latest, "None"),
            if overview.accounts.len() > 1 { "on every account" } else { "" }))
    })
}

pub fn may_decide(visit: &Visit) -> bool {
    visit.caller.may(Scope::Approve) || visit.caller.may(Scope::ReconWrite)
}

/// The buttons of a form that names some proposals.
pub fn decisions(visit: &Visit) -> Markup {
    let (approves, writes) =
        (visit.caller.may(Scope::Approve), visit.caller.may(Scope::ReconWrite));
    let ask = if approves {
        Button::secondary("Send for approval")
    } else {
        Button::primary("Send for approval")
    };
    html! {
        div.decisions {
            // Enter presses a form's first button, which must not be a decision.
            button hidden disabled {}
            (Field::text("reason", "Reason (optional)"))
            @if approves { (Button::primary("Confirm").action("/console/recon/confirm")) }
            @if writes { (ask.action("/console/recon/ask")) }
            (Button::danger("Reject").action("/console/recon/reject"))
        }
    }
}

fn batch(visit: &Visit, filter: &Filter, matches: &[Match], lines: &[Line]) -> Markup {
    let [bank, ledger, why] = COLUMNS;
    let rows = matches.iter().map(|it| {
        let label =
            format!("Select the match of {} {} on {}", it.bank_amount, it.currency, it.date);
        let [bank, ledger, why] = row(visit, it, lines);
        [ui::row_checkbox("match_id", &it.match_id, &label), bank, ledger, why]
    });
    ui::post_form(
        "/console/recon/ask",
        &visit.csrf,
        html! {
            (ui::hidden("back", filter.link(HOME)))
            div.matches { (ui::table("Matches", [Column::Select, bank, ledger, why], rows)) }
            div.stuck { (decisions(visit)) }
        },
    )
}

const COLUMNS: [Column; 3] =
    [Column::Text("Bank"), Column::Text("Ledger"), Column::Text("Evidence")];

pub fn table(visit: &Visit, matches: &[Match], lines: &[Line]) -> Markup {
    let rows = matches.iter().map(|it| row(visit, it, lines));
    html! { div.matches { (ui::table("Matches", COLUMNS, rows)) } }
}

fn row(visit: &Visit, it: &Match, lines: &[Line]) -> [Markup; 3] {
    let why = html! {
        div.spread {
            div.row {
                @if it.status != "proposed" { (parts::badge(&it.status)) }
                (parts::badge(&it.confidence))
            }
            a href=(parts::match_path(&it.match_id)) { "Details" }
        }
        @if let (Some(amount), Some(kind)) = (&it.difference, &it.difference_kind) {
            p { strong { (parts::words(kind)) ": " (parts::money(amount, &it.currency)) } }
        }
        (parts::evidence(&it.evidence))
        @if !it.makers.is_empty() { p.muted { "Proposed by " (it.makers.join(", ")) } }
        @if it.status == "confirmed" {
            p.muted { "Confirmed by " (it.decided_by.as_deref().unwrap_or("the engine")) }
            @if it.decided_by.is_some() && it.clause.is_some() { (parts::small_team_badge()) }
        }
        @if !it.alternatives.is_empty() {
            (ui::disclosure(parts::counted(it.alternatives.len(), "runner-up", "runners-up"), html! {
                @for rival in &it.alternatives {
                    @let ids = rival.bank_line_ids.iter().chain(&rival.ledger_line_ids);
                    @let own = |id: &&String| it.bank_line_ids.contains(id) || it.ledger_line_ids.contains(id);
                    @let others = Vec::from_iter(ids.filter(|id| !own(id)).cloned());
                    div {
                        @if !others.is_empty() { (parts::side(visit, &others, lines)) }
                        (parts::evidence(&rival.evidence))
                    }
                }
            }))
        }
    };
    [
        parts::side(visit, &it.bank_line_ids, lines),
        parts::side(visit, &it.ledger_line_ids, lines),
        why,
    ]
}
