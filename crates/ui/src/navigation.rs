use maud::{Markup, html};

use crate::{Button, value::grouped};

/// A row of [`tab`] links.
pub fn tabs(label: &str, tabs: Markup) -> Markup {
    html! { nav.tabs aria-label=(label) { (tabs) } }
}

pub fn tab(label: &str, href: &str, current: bool, count: Option<u64>) -> Markup {
    html! {
        a href=(href) aria-current=[current.then_some("page")] {
            (label)
            @if let Some(count) = count { span.count { (grouped(count)) } }
        }
    }
}

/// A GET form around some [`Field`](crate::Field)s, so that filters live in the URL.
pub fn filter_bar(path: &str, fields: Markup) -> Markup {
    html! {
        form.filters method="get" action=(path) role="search" {
            (fields)
            div.row { (Button::secondary("Filter")) a href=(path) { "Clear" } }
        }
    }
}

/// Links to the neighbouring pages, as (label, address). With neither, it shows nothing.
pub fn pager(previous: Option<(&str, &str)>, next: Option<(&str, &str)>) -> Markup {
    html! {
        @if previous.or(next).is_some() {
            nav.pager aria-label="Pages" {
                @for (label, href) in previous.into_iter().chain(next) {
                    (Button::secondary(label).href(href).small())
                }
            }
        }
    }
}
