//! The browser's session, as the auth service and the console both see it.

use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use domain::{Error, Result};
use http::HeaderMap;
use platform::secrets::{hex, same, sha256};

/// A cookie of the public origin: HttpOnly, SameSite=Lax and, over HTTPS, Secure and `__Host-`.
#[derive(Clone)]
pub struct BrowserCookie {
    name: String,
    secure: bool,
}

impl BrowserCookie {
    /// The cookie that holds a console token.
    pub fn session(public_url: &str) -> Self {
        Self::new(public_url, "counterfoil_session")
    }

    pub fn new(public_url: &str, name: &str) -> Self {
        let secure = public_url.starts_with("https:");
        Self { name: if secure { format!("__Host-{name}") } else { name.to_owned() }, secure }
    }

    pub fn read(&self, headers: &HeaderMap) -> Option<String> {
        let jar = CookieJar::from_headers(headers);
        jar.get(&self.name).map(|cookie| cookie.value().to_owned()).filter(|text| !text.is_empty())
    }

    /// Lasts until the browser closes. Add it to a `CookieJar` in the response.
    pub fn set(&self, value: &str) -> Cookie<'static> {
        let cookie = Cookie::build((self.name.clone(), value.to_owned())).path("/");
        cookie.http_only(true).same_site(SameSite::Lax).secure(self.secure).build()
    }

    /// Add it to a `CookieJar` in the response.
    pub fn clear(&self) -> Cookie<'static> {
        let mut cookie = self.set("");
        cookie.make_removal();
        cookie
    }
}

/// What a form must send back. Only a holder of the cookie can work it out, and not the reverse.
pub fn csrf_token(cookie_value: &str) -> String {
    hex(sha256(format!("csrf {cookie_value}")))
}

pub fn check_csrf(cookie_value: &str, sent: &str) -> Result<()> {
    match same(csrf_token(cookie_value), sent) {
        true => Ok(()),
        false => Err(Error::forbidden("This form is out of date. Reload the page and try again.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_is_locked_to_its_origin_over_https() {
        let set = |url| BrowserCookie::session(url).set("x").to_string();
        assert_eq!(
            set("https://finance.example"),
            "__Host-counterfoil_session=x; HttpOnly; SameSite=Lax; Secure; Path=/"
        );
        assert_eq!(
            set("http://localhost:8787"),
            "counterfoil_session=x; HttpOnly; SameSite=Lax; Path=/"
        );
    }
}
