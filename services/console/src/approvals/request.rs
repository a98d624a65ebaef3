//! One request: all that a person needs in order to decide it.

use axum::extract::Path;
use domain::{ApprovalId, Human};
use maud::{Markup, html};
use ui::{Button, Field, Page, Tone};
use wire::approval::{Approval, ApprovalSummary, Section};

use super::{
    INBOX, owners,
    parts::{PENDING, door, flags, money, name, status, time},
    path,
};
use crate::{Reply, Visit, policy};

const SECTIONS_UNFOLDED: usize = 10;

pub async fn show(visit: Visit, Path(id): Path<ApprovalId>) -> Reply {
    let reader = visit.caller.human()?;
    let Approval { summary, description, note } = owners::find(&visit, id).await?;
    let (approval, what) = (summary.unwrap_or_default(), description.unwrap_or_default());
    let waiting = approval.status == PENDING;
    let rehearsal =
        match what.document.as_ref().filter(|_| waiting && approval.action == "change_policy") {
            Some(yaml) => Some(policy::rehearsal(&visit, yaml).await?),
            None => None,
        };
    let (first, rest) = what.sections.split_at(what.sections.len().min(SECTIONS_UNFOLDED));
    let effect = html! {
        p { (what.effect) }
        @if !approval.amounts.is_empty() || note.is_some() {
            (ui::facts(html! {
                @for amount in &approval.amounts {
                    (ui::fact(&amount.label, html! { strong { (money(amount.money.as_ref())) } }))
                }
                @if let Some(note) = &note {
                    (ui::fact("Reason given", ui::outside_text(note.shown_to(reader))))
                }
            }))
        }
    };
    let body = html! {
        div.with-aside {
            div.stack.loose {
                (ui::card(if waiting { "What will happen" } else { "What was asked" }, effect))
                @if !what.changes.is_empty() { (policy::changes(&what.changes)) }
                @if let Some(rehearsal) = rehearsal { (rehearsal) }
                @for part in first { (section(part, reader)) }
                @if !rest.is_empty() {
                    (ui::disclosure(format!("{} more", rest.len()), html! { @for part in rest { (section(part, reader)) } }))
                }
                @if let Some(document) = &what.document { (ui::disclosure("The full text", ui::code_block(document))) }
            }
            div.stack.loose {
                @if waiting { (ui::card("Decision", choices(&visit, &approval))) }
                @else { (ui::card("Outcome", outcome(&approval))) }
                (ui::card("Request", provenance(&approval)))
            }
        }
    };
    let page = Page::new(&approval.title, body)
        .back("Approvals", INBOX)
        .description(html! { "Asked by " (name(&approval.asked_by)) " through " (door(&approval)) })
        .status(html! { (status(&approval)) (flags(&approval)) });
    Ok(visit.page(match &what.path {
        Some(path) => page.actions(Button::secondary("See it in context").href(path)),
        None => page,
    }))
}

fn section(section: &Section, reader: Human<'_>) -> ui::Card {
    let body = html! {
        @if !section.items.is_empty() {
            ul.items { @for item in &section.items { li {
                div {
                    strong { (item.label) }
                    @if let Ok(day) = item.date().parse() { " " span.muted { (ui::date(day)) } }
                }
                div { (money(item.money.as_ref())) }
                @if let Some(text) = &item.text { p { (ui::outside_text(text.shown_to(reader))) } }
            } } }
        }
        @if !section.evidence.is_empty() {
            ul.evidence aria-label="Evidence" { @for sentence in &section.evidence { li { (sentence) } } }
        }
    };
    ui::card(&section.heading, body)
}

fn choices(visit: &Visit, approval: &ApprovalSummary) -> Markup {
    let form = |step, controls: Markup| {
        let body = html! { (ui::hidden("digest", &approval.digest)) (controls) };
        ui::post_form(&format!("{}/{step}", path(&approval.id)), &visit.csrf, body)
    };
    html! {
        @if let Some(obstacle) = &approval.obstacle { (ui::notice(Tone::Warning, obstacle)) }
        @if approval.exception.is_some() {
            (ui::notice(Tone::Warning, "This is your own work. You may approve it under an exception, and its evidence will say so for good."))
        }
        p { (approval.next_step()) }
        div.stack.choices {
            @if approval.obstacle.is_none() { (form("approve", html! { (Button::primary("Approve")) })) }
            @if approval.may_withdraw {
                (form("withdraw", html! { (Button::secondary("Withdraw")) }))
            } @else if approval.may_decline {
                (form("decline", html! {
                    (Field::textarea("reason", "Reason, if you decline", 2).required())
                    (Button::danger("Decline"))
                }))
            }
        }
    }
}

fn outcome(approval: &ApprovalSummary) -> Markup {
    html! {
        @if approval.exception.is_some() {
            (ui::notice(Tone::Warning, "A maker approved their own work, under an exception. No second person checked it."))
        }
        (ui::facts(html! {
            @if approval.decided_by.is_some() { (ui::fact("Decided by", name(&approval.decided_by))) }
            @if let Some(at) = &approval.decided_at { (ui::fact("Ended", time(at))) }
            @if let Some(reason) = &approval.reason { (ui::fact("Reason", reason)) }
        }))
        @if approval.decided_by.is_none() { p.muted { "Nothing was changed. If it is still needed, ask again." } }
    }
}

fn provenance(approval: &ApprovalSummary) -> Markup {
    let makers: Vec<_> = approval.makers.iter().map(|maker| maker.name.as_str()).collect();
    let version = approval.policy_version;
    ui::facts(html! {
        (ui::fact("Asked", time(&approval.asked_at)))
        @if approval.status == PENDING { (ui::fact("Expires", time(&approval.expires_at))) }
        (ui::fact("Prepared by", if makers.is_empty() { "Counterfoil".to_owned() } else { makers.join(", ") }))
        @if let Some(clause) = &approval.clause {
            (ui::fact("Policy", html! {
                (clause.text)
                div.sub { a href=(policy::version_path(version)) { "Version " (version) } ", " code { (clause.name) } }
            }))
        }
        (ui::fact("Digest", ui::copyable(&approval.digest)))
    })
}
