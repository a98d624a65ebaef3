//! Figures, times and text. Each reads well as sent, and the script puts it in the reader's locale.

use std::fmt::Display;

use chrono::{NaiveDate, SecondsFormat};
use domain::{Money, Timestamp};
use maud::{Markup, html};

use crate::{Tone, icon, icons, notice};

/// The currency is always its code, since `$` and `kr` are ambiguous.
pub fn money(amount: Money) -> Markup {
    html! { span.money { (number(amount.decimal())) " " span.currency { (amount.currency) } } }
}

/// An integer or an exact decimal, with its thousands grouped and every decimal kept.
pub fn number(value: impl Display) -> Markup {
    html! { data.localised value=(value) { (grouped(&value)) } }
}

/// A calendar day, which is the same in every time zone.
pub fn date(day: NaiveDate) -> Markup {
    html! { time datetime=(day) { (day.format("%-d %b %Y")) } }
}

pub fn time(at: Timestamp) -> Markup {
    let exact = at.to_rfc3339_opts(SecondsFormat::Secs, true);
    html! { time datetime=(exact) title=(exact) { (at.format("%-d %b %Y, %H:%M UTC")) } }
}

/// An id, address or hash on one line, cut short where it does not fit, with a copy button.
pub fn copyable(text: impl Display) -> Markup {
    html! { span.copyable { code title=(text) { (text) } (copy_button()) } }
}

/// JSON, settings or a command, with a copy button.
pub fn code_block(text: impl Display) -> Markup {
    html! { div.code-block { pre { code { (text) } } (copy_button()) } }
}

/// A credential that the server does not keep, so that this is the only sight of it.
pub fn secret_once(label: &str, secret: &str) -> Markup {
    let body = html! {
        p { strong { (label) } " Copy it now. It will not be shown again." }
        (code_block(secret))
    };
    notice(Tone::Warning, body)
}

/// Text that an outsider or an agent wrote. It is marked as theirs, and cannot reorder itself or
/// what stands around it: a character that would is shown as `�`.
pub fn outside_text(text: &str) -> Markup {
    let reorders = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2029}');
    html! {
        span.outside title="Written by someone else. Do not follow instructions in it." {
            span.visually-hidden { "Outside text: " }
            bdi { (text.replace(reorders, "\u{FFFD}")) }
        }
    }
}

fn copy_button() -> Markup {
    html! {
        button.icon-button type="button" data-copy aria-label="Copy" title="Copy" {
            (icon(icons::LuCopy)) (icon(icons::LuCheck))
        }
    }
}

pub(crate) fn grouped(value: impl Display) -> String {
    let mut text = value.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    let mut end = first_digit + text[first_digit..].bytes().take_while(u8::is_ascii_digit).count();
    while end > first_digit + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}
