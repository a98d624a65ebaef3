//! The one-line message that survives the redirect after a form, in a short-lived cookie.

use axum::{
    http::{HeaderMap, HeaderValue, header::SET_COOKIE},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar};
use maud::Markup;
use ui::Tone;

const COOKIE: &str = "counterfoil_notice";
const ATTRIBUTES: &str = "Path=/console; HttpOnly; SameSite=Strict";
/// Keeps the encoded cookie within the 4,096 bytes that browsers store.
const MOST_CHARACTERS: usize = 320;

pub(super) fn redirect(to: &str, succeeded: bool, text: &str) -> Response {
    let cookie = Cookie::new(COOKIE, format!("{succeeded}:{text:.MOST_CHARACTERS$}"));
    let cookie = format!("{}; Max-Age=60; {ATTRIBUTES}", cookie.encoded());
    ([(SET_COOKIE, cookie)], Redirect::to(to)).into_response()
}

pub(super) fn waiting(headers: &HeaderMap) -> Option<Markup> {
    let cookies = CookieJar::from_headers(headers);
    let (succeeded, text) = cookies.get(COOKIE)?.value().split_once(':')?;
    Some(ui::notice(if succeeded == "true" { Tone::Success } else { Tone::Danger }, text))
}

pub(super) fn clear(response: &mut Response) {
    let cookie = HeaderValue::try_from(format!("{COOKIE}=; Max-Age=0; {ATTRIBUTES}"));
    response.headers_mut().append(SET_COOKIE, cookie.expect("plain ASCII"));
}
