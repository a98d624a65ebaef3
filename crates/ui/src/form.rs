use std::fmt::Display;

use maud::{Markup, Render, html};

/// The name under which [`post_form`] and [`upload_form`] send the CSRF token.
pub const CSRF_FIELD: &str = "csrf";

pub fn post_form(action: &str, csrf: &str, body: impl Render) -> Markup {
    form(action, None, csrf, body.render())
}

/// A multipart form. The token is its first part, so it can be checked before a file is read.
pub fn upload_form(action: &str, csrf: &str, body: impl Render) -> Markup {
    form(action, Some("multipart/form-data"), csrf, body.render())
}

pub fn hidden(name: &str, value: impl Display) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// A named group of checkboxes or radio buttons.
pub fn fieldset(legend: &str, fields: Markup) -> Markup {
    html! { fieldset { legend { (legend) } (fields) } }
}

fn form(action: &str, encoding: Option<&str>, csrf: &str, body: Markup) -> Markup {
    html! {
        form.stack method="post" action=(action) enctype=[encoding] {
            (hidden(CSRF_FIELD, csrf)) (body)
        }
    }
}
