use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use domain::{Code, Error};
use maud::{DOCTYPE, Markup, Render, html};

use crate::{
    Button,
    assets::{LOGO, SCRIPT, STYLESHEET},
    empty_state, icons,
};

pub(crate) fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Counterfoil" }
                link rel="icon" href=(LOGO.url);
                link rel="stylesheet" href=(STYLESHEET.url);
                script type="module" src=(SCRIPT.url) {}
            }
            body { (body) }
        }
    }
}

pub(crate) fn logo() -> Markup {
    html! { img.logo src=(LOGO.url) alt="" width="28" height="28"; }
}

/// A whole page that holds one centred card, for sign-in and consent.
pub fn narrow_page(title: &str, body: impl Render) -> Markup {
    let body = html! {
        main.narrow {
            p.brand { (logo()) "Counterfoil" }
            div.narrow-card.stack { h1 { (title) } (body) }
        }
    };
    document(title, body)
}

/// A whole page for a refusal, with its HTTP status. The cause is not shown.
pub fn error_page(error: &Error) -> Response {
    let body = html! {
        p { (error.message) }
        p.muted { "Error code: " code { (error.code) } }
        (Button::secondary("Go to the console").href("/console"))
    };
    (error_status(error), narrow_page(error_title(error), body)).into_response()
}

/// A refusal as the body of a [`Shell`](crate::Shell) page. Send it with [`error_status`].
pub fn error_state(error: &Error) -> Markup {
    empty_state(icons::LuCircleAlert, error_title(error), &error.message)
}

pub fn error_status(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

fn error_title(error: &Error) -> &'static str {
    match (error.code, error.code.http_status()) {
        (Code::OwnWork, _) => "Someone else must do this",
        (_, 401) => "Please sign in again",
        (_, 403) => "You can’t do that",
        (_, 404) => "There is nothing here",
        (_, 409) => "That can’t be done now",
        (_, 413) => "That is too large",
        (_, 429) => "Too many requests",
        (_, 503) => "Try again in a moment",
        (_, 500..) => "Something went wrong",
        _ => "That didn’t work",
    }
}
