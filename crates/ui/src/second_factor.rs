//! The parts of a form that set up or use a second factor.

use maud::{Markup, PreEscaped, html};
use qrcode::{QrCode, render::svg};

use crate::{Field, Tone, assets::PASSKEY_SCRIPT, copyable, hidden, icon, icons, notice};

/// The QR code that an authenticator app scans, and its secret for typing in.
pub fn authenticator_setup(uri: &str, secret: &str) -> Markup {
    let picture =
        QrCode::new(uri).map(|code| code.render::<svg::Color>().max_dimensions(240, 240).build());
    // The picture starts with an XML declaration, which has no place inside a page.
    let picture = picture.ok().and_then(|svg| Some(svg.split_once("?>")?.1.to_owned()));
    html! {
        p { "Scan this with your authenticator app, then enter the code that it shows." }
        @if let Some(picture) = picture { div role="img" aria-label="QR code" { (PreEscaped(picture)) } }
        div { p.muted { "Or type in this key:" } (copyable(secret)) }
    }
}

/// Sent as `code`.
pub fn one_time_code_field() -> Field {
    let field = Field::text("code", "Code from your authenticator app");
    field.autocomplete("one-time-code").placeholder("123 456").required()
}

/// A button that makes a passkey from these options, and sends it with its form as `credential`.
pub fn create_passkey(options: &str) -> Markup {
    passkey_button("create", options, "Create passkey")
}

/// A button that answers this challenge with a passkey, and sends that as `credential`.
pub fn use_passkey(options: &str) -> Markup {
    passkey_button("get", options, "Use a passkey")
}

fn passkey_button(ceremony: &str, options: &str, label: &str) -> Markup {
    html! {
        (hidden("credential", ""))
        div hidden data-passkey-failed {
            (notice(Tone::Danger, "Your browser gave no passkey. It was cancelled, or this device cannot do it."))
        }
        button.button.primary data-passkey=(ceremony) data-options=(options) {
            (icon(icons::LuKeyRound)) (label)
        }
        script type="module" src=(PASSKEY_SCRIPT.url) {}
    }
}
