//! What the inbox and a request's page both show.

use domain::Money;
use maud::{Markup, html};
use ui::Tone;
use wire::{
    approval::{ApprovalSummary, Person},
    common,
};

pub const PENDING: &str = "pending_approval";

pub fn status(approval: &ApprovalSummary) -> Markup {
    let (tone, label) = match approval.status.as_str() {
        PENDING => (Tone::Info, "Waiting"),
        "approved" => (Tone::Success, "Approved"),
        "declined" => (Tone::Danger, "Declined"),
        "withdrawn" => (Tone::Neutral, "Withdrawn"),
        "expired" => (Tone::Neutral, "Expired"),
        _ => (Tone::Neutral, "Void"),
    };
    ui::badge(tone, label)
}

/// What an approver or an auditor must not miss.
pub fn flags(approval: &ApprovalSummary) -> Markup {
    html! {
        @if approval.material { " " (ui::badge(Tone::Warning, "Material")) }
        @if let Some(exception) = &approval.exception {
            " " (ui::badge(Tone::Warning, if exception == "sole_admin" { "Sole admin" } else { "Small-team exception" }))
        }
    }
}

/// An app names itself, so its name is outside text.
pub fn door(approval: &ApprovalSummary) -> Markup {
    match approval.channel.as_str() {
        "console" => html! { "the console" },
        "api" => html! { "the admin API" },
        _ => ui::outside_text(&approval.app_name),
    }
}

pub fn name(person: &Option<Person>) -> &str {
    person.as_ref().map_or("", |person| &person.name)
}

pub fn money(money: Option<&common::Money>) -> Markup {
    html! { @if let Some(Ok(money)) = money.map(Money::try_from) { (ui::money(money)) } }
}

pub fn time(at: &str) -> Markup {
    html! { @if let Ok(at) = at.parse() { (ui::time(at)) } }
}
