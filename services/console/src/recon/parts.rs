//! Pieces that several reconciliation pages show.

use domain::Scope;
use maud::{Markup, html};
use ui::{Column, Field, Tone};
use wire::{
    OutsideText,
    recon::{Choice, Exception, HistoryEntry, Line},
};

use super::{Filter, HOME};
use crate::Visit;

pub fn money(amount: &str, currency: &str) -> Markup {
    html! { span.money { (ui::number(amount)) " " span.currency { (currency) } } }
}

pub fn day(date: &str) -> Markup {
    date.parse().map_or_else(|_| html! { (date) }, ui::date)
}

pub fn day_or(date: Option<&String>, otherwise: &str) -> Markup {
    date.map_or_else(|| html! { span.muted { (otherwise) } }, |date| day(date))
}

pub fn time(at: &str) -> Markup {
    at.parse().map_or_else(|_| html! { (at) }, ui::time)
}

/// `part_payment` becomes `Part payment`.
pub fn words(name: &str) -> String {
    let mut words = name.replace('_', " ");
    if let Some(first) = words.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    words
}

pub fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

pub fn badge(status: &str) -> Markup {
    let tone = match status {
        "certain" | "confirmed" | "matched" | "posted" | "locked" => Tone::Success,
        "likely" | "unmatched" | "open" => Tone::Warning,
        "manual" | "proposed" | "approved" | "exported" | "awaiting_ledger" | "ready" => Tone::Info,
        _ => Tone::Neutral,
    };
    ui::badge(tone, words(status))
}

pub fn small_team_badge() -> Markup {
    ui::badge(Tone::Warning, "Small-team exception")
}

/// Nothing, for a role that may not read outside text.
pub fn outside(visit: &Visit, text: &Option<OutsideText>) -> Markup {
    match (text, visit.caller.human()) {
        (Some(text), Ok(reader)) if reader.may(Scope::TextRead) => {
            ui::outside_text(text.shown_to(reader))
        }
        _ => html! {},
    }
}

pub fn line_path(id: &str) -> String {
    format!("{HOME}/lines/{id}")
}

pub fn match_path(id: &str) -> String {
    format!("{HOME}/matches/{id}")
}

pub fn narrative(visit: &Visit, line: &Line) -> Markup {
    html! {
        div.narrative {
            @for text in [&line.counterparty, &line.reference, &line.description] {
                (outside(visit, text))
            }
        }
    }
}

/// One side of a match: each line's date, amount and text.
pub fn side(visit: &Visit, ids: &[String], lines: &[Line]) -> Markup {
    let shown = Vec::from_iter(lines.iter().filter(|line| ids.contains(&line.id)));
    html! {
        ul.match-side {
            @for line in &shown {
                li {
                    div.spread {
                        a.nowrap href=(line_path(&line.id)) { (day(&line.date)) }
                        (money(&line.amount, &line.currency))
                    }
                    (narrative(visit, line))
                    @if line.open_amount != line.amount && !is_zero(&line.open_amount) {
                        p.muted { (money(&line.open_amount, &line.currency)) " open" }
                    }
                }
            }
            @if ids.is_empty() { li.muted { "None: the other side cancels out" } }
            @if shown.len() < ids.len() { li.muted { "and " (ids.len() - shown.len()) " more" } }
        }
    }
}

pub fn is_zero(amount: &str) -> bool {
    amount.chars().all(|c| matches!(c, '0' | '.' | '-'))
}

pub fn evidence(sentences: &[String]) -> Markup {
    html! { ul.match-evidence { @for sentence in sentences { li { (words(sentence)) } } } }
}

pub fn age(exception: &Exception) -> Markup {
    html! {
        div.row {
            span.nowrap { (counted(exception.age_business_days as usize, "day", "days")) }
            @if exception.escalated {
                (ui::badge(Tone::Danger, "Escalated"))
            } @else if exception.overdue {
                (ui::badge(Tone::Warning, "Overdue"))
            }
            @if exception.carried_forward { (ui::badge(Tone::Neutral, "Carried forward")) }
        }
    }
}

pub fn select(name: &str, label: &str, none: &str, choices: &[Choice]) -> Field {
    let choices = choices.iter().map(|choice| (choice.value.as_str(), choice.label.as_str()));
    Field::select(name, label, [("", none)].into_iter().chain(choices))
}

pub fn select_word(name: &str, label: &str, none: Option<&str>, names: &[impl ToString]) -> Field {
    let named = names.iter().map(ToString::to_string).map(|name| (name.clone(), words(&name)));
    Field::select(
        name,
        label,
        none.map(|none| (String::new(), none.to_owned())).into_iter().chain(named),
    )
}

pub fn account_field(accounts: &[Choice], filter: &Filter) -> Field {
    select("account", "Account", "All accounts", accounts).value(&filter.account)
}

pub fn history(visit: &Visit, steps: &[HistoryEntry]) -> Markup {
    let columns = ["When", "Who", "What", "Note"].map(Column::Text);
    let rows = steps.iter().map(|step| {
        let who = html! { (step.person) @if step.by_agent { span.sub { "through an agent" } } };
        ui::cells![time(&step.at), who, words(&step.action), outside(visit, &step.note)]
    });
    html! { @if !steps.is_empty() { (ui::card("History", ui::table("History", columns, rows))) } }
}
