use std::fmt::Display;

use maud::{Markup, Render, html};

use crate::{Icon, icon};

/// Submits its form or, with [`Button::href`], is a link.
#[derive(Default)]
#[must_use]
pub struct Button {
    label: String,
    class: &'static str,
    icon: Option<Icon>,
    href: Option<String>,
    name: Option<String>,
    value: Option<String>,
    action: Option<String>,
    confirm: Option<String>,
    small: bool,
    disabled: bool,
}

impl Button {
    /// The one thing that a page is for.
    pub fn primary(label: impl Display) -> Self {
        Self { class: "primary", ..Self::secondary(label) }
    }

    pub fn secondary(label: impl Display) -> Self {
        Self { label: label.to_string(), ..Self::default() }
    }

    pub fn danger(label: impl Display) -> Self {
        Self { class: "destructive", ..Self::secondary(label) }
    }

    pub fn href(self, href: impl Display) -> Self {
        Self { href: Some(href.to_string()), ..self }
    }

    /// Sent with the form when this is the button pressed.
    pub fn value(self, name: &str, value: impl Display) -> Self {
        Self { name: Some(name.to_owned()), value: Some(value.to_string()), ..self }
    }

    /// Posts its form here instead of to the form's own address.
    pub fn action(self, action: impl Display) -> Self {
        Self { action: Some(action.to_string()), ..self }
    }

    /// Asks first. This is a courtesy that needs script, and never a control.
    pub fn confirm(self, question: impl Display) -> Self {
        Self { confirm: Some(question.to_string()), ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn small(self) -> Self {
        Self { small: true, ..self }
    }

    pub fn disabled(self, disabled: bool) -> Self {
        Self { disabled, ..self }
    }
}

impl Render for Button {
    fn render(&self) -> Markup {
        let content = html! { @if let Some(picture) = self.icon { (icon(picture)) } (self.label) };
        html! {
            @if let Some(href) = self.href.as_ref().filter(|_| !self.disabled) {
                a.button.(self.class).small[self.small] href=(href) { (content) }
            } @else {
                button.button.(self.class).small[self.small] name=[&self.name] value=[&self.value]
                    formaction=[&self.action] data-confirm=[&self.confirm] disabled[self.disabled]
                { (content) }
            }
        }
    }
}
