use maud::{Markup, PreEscaped, html};

/// One of [`icons`](crate::icons), such as `ui::icons::LuInbox`.
pub type Icon = icondata_core::Icon;

/// Decoration: screen readers skip it, so put words beside it.
pub fn icon(icon: Icon) -> Markup {
    html! { svg.icon viewBox=[icon.view_box] aria-hidden="true" { (PreEscaped(icon.data)) } }
}
