use axum::extract::Query;
use domain::{Result, Scope};
use maud::{Markup, html};
use ui::{Button, Column, Page, Tone, icons};
use wire::{approval::ApprovalSummary, auth::people_client::PeopleClient};

use super::{
    INBOX,
    owners::{self, Gathered, Position},
    parts::{door, flags, money, name, status, time},
    path,
};
use crate::{Reply, Visit};

const HISTORY: &str = "/console/approvals/history";

pub async fn waiting(visit: Visit, Query(from): Query<Position>) -> Reply {
    let list = owners::gather(&visit, true, &from).await?;
    let (mine, others): (Vec<_>, Vec<_>) =
        list.approvals.iter().partition(|approval| approval.obstacle.is_none());
    let grants = pending_grants(&visit).await?;
    let body = html! {
        @if grants > 0 {
            (ui::notice(Tone::Info, html! {
                @if grants == 1 { "1 change of access waits" } @else { (grants) " changes of access wait" }
                " for a second admin. " a href="/console/people" { "Review on the People page" }
            }))
        } @else if list.approvals.is_empty() {
            (ui::empty_state(icons::LuInbox, "Nothing is waiting",
                "When a person or their AI client asks to confirm a match, close a period or change the policy, the request appears here."))
        }
        @if !mine.is_empty() { (for_me(&visit, &mine)) }
        @if !others.is_empty() { (for_others(&visit, &others)) }
    };
    Ok(visit.page(page(INBOX, &list, &from, body)))
}

pub async fn history(visit: Visit, Query(from): Query<Position>) -> Reply {
    let list = owners::gather(&visit, false, &from).await?;
    let rows = list.approvals.iter().map(|approval| {
        let ending = html! {
            (status(approval)) " "
            @if approval.decided_by.is_some() { "by " (name(&approval.decided_by)) ", " }
            @if let Some(at) = &approval.decided_at { (time(at)) }
        };
        [headline(approval, ending), amount(approval)]
    });
    let body = match list.approvals.is_empty() {
        true => ui::empty_state(
            icons::LuHistory,
            "No history yet",
            "Requests are kept here once they stop waiting.",
        ),
        false => {
            ui::table("Past requests", [Column::Text("Request"), Column::Number("Amount")], rows)
        }
    };
    Ok(visit.page(page(HISTORY, &list, &from, body)))
}

/// Approval rights are granted in the auth service, under a rule of its own.
async fn pending_grants(visit: &Visit) -> Result<usize> {
    if !visit.caller.may(Scope::Administer) {
        return Ok(0);
    }
    let mut people = PeopleClient::new(visit.links().auth.clone());
    Ok(people.list_pending_grants(visit.request(())).await?.get_ref().pending_grants.len())
}

fn page(here: &str, list: &Gathered, from: &Position, body: Markup) -> Page {
    let older = list.next_cursor.as_ref().map(|cursor| format!("{here}?cursor={cursor}"));
    let body = html! {
        (ui::tabs("Approvals", html! {
            (ui::tab("Waiting", INBOX, here == INBOX, Some(list.waiting)))
            (ui::tab("History", HISTORY, here == HISTORY, None))
        }))
        div.stack.loose.inbox { (body) }
        (ui::pager(from.cursor.as_ref().map(|_| ("Newest", here)), older.as_deref().map(|href| ("Older", href))))
    };
    Page::new("Approvals", body).description("Nothing here happens until a person approves it.")
}

fn for_me(visit: &Visit, approvals: &[&ApprovalSummary]) -> Markup {
    // One's own work is opened first, to read what the exception means.
    let in_batch = |approval: &ApprovalSummary| approval.routine && approval.exception.is_none();
    let rows = approvals.iter().map(|approval| {
        let ApprovalSummary { id, digest, title, .. } = approval;
        let checkbox = html! { @if in_batch(approval) {
            (ui::row_checkbox("request", format!("{id}.{digest}"), &format!("Select: {title}")))
        } };
        let expiry = html! { "Expires " (time(&approval.expires_at)) };
        [checkbox, headline(approval, expiry), amount(approval)]
    });
    let columns = [Column::Select, Column::Text("Request"), Column::Number("Amount")];
    let mut card = ui::card("For you to decide", ui::table("Requests for you", columns, rows));
    if approvals.iter().any(|approval| in_batch(approval)) {
        card = card
            .description("Open a request for its evidence, or select several: Space selects, and the arrow keys move.")
            .actions(Button::primary("Approve selected"));
    }
    ui::post_form("/console/approvals/approve", &visit.csrf, card)
}

fn for_others(visit: &Visit, approvals: &[&ApprovalSummary]) -> Markup {
    let me = visit.caller.person.to_string();
    let rows = approvals.iter().map(|approval| {
        let own_work = approval.makers.iter().any(|maker| maker.id == me);
        let standing = html! { @if own_work { "Your own work. " } (approval.next_step()) };
        [headline(approval, standing), amount(approval)]
    });
    let table =
        ui::table("Requests for others", [Column::Text("Request"), Column::Number("Amount")], rows);
    html! { (ui::card("Waiting for someone else", table)) }
}

fn headline(approval: &ApprovalSummary, standing: Markup) -> Markup {
    html! {
        a href=(path(&approval.id)) { (approval.title) } (flags(approval))
        div.sub { (name(&approval.asked_by)) " through " (door(approval)) ", " (time(&approval.asked_at)) }
        div.sub { (standing) }
    }
}

/// The first amount, in each currency that it comes in.
fn amount(approval: &ApprovalSummary) -> Markup {
    let leading =
        approval.amounts.iter().filter(|amount| amount.label == approval.amounts[0].label);
    html! { @for amount in leading { div { (money(amount.money.as_ref())) } } }
}
