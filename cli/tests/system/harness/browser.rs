use reqwest::{Method, RequestBuilder, header};
use wire::session::{BrowserCookie, csrf_token};

/// A signed-in person's browser, with no script. What needs a real one is tested under `tests/`.
#[derive(Clone)]
pub struct Browser {
    url: String,
    pub session: String,
}

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    /// Where a redirect leads, or empty.
    pub location: String,
    pub html: String,
}

impl Browser {
    pub fn new(url: &str, session: &str) -> Self {
        Self { url: url.to_owned(), session: session.to_owned() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookie = BrowserCookie::session(&self.url).set(&self.session).stripped().to_string();
        super::http().request(method, format!("{}{path}", self.url)).header(header::COOKIE, cookie)
    }

    pub async fn get(&self, path: &str) -> Page {
        Page::of(self.request(Method::GET, path)).await
    }

    /// Submits a form, with the session's CSRF token.
    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Page {
        Page::of(self.form(path, fields)).await
    }

    /// Submits a form, and returns what the next page would say of it.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Result<String, String> {
        let response = self.form(path, fields).send().await.unwrap();
        let Some(cookie) = response.headers().get(header::SET_COOKIE) else {
            return Err(response.status().to_string());
        };
        let cookie = cookie.to_str().unwrap().split(';').next().unwrap();
        let (_, notice) = url::form_urlencoded::parse(cookie.as_bytes()).next().unwrap();
        let (succeeded, message) = notice.split_once(':').unwrap();
        if succeeded == "true" { Ok(message.to_owned()) } else { Err(message.to_owned()) }
    }

    fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let csrf = csrf_token(&self.session);
        self.request(Method::POST, path).form(&[fields, &[("csrf", &csrf)]].concat())
    }
}

impl Page {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let location =
            response.headers().get(header::LOCATION).map(|value| value.to_str().unwrap());
        let (status, location) =
            (response.status().as_u16(), location.unwrap_or_default().to_owned());
        Self { status, location, html: response.text().await.unwrap() }
    }

    /// The value of the first input with this name.
    pub fn field(&self, name: &str) -> String {
        let inputs = self.html.split("<input").skip(1).filter_map(|rest| rest.split('>').next());
        let value = inputs
            .filter(|input| input.contains(&format!(" name=\"{name}\"")))
            .find_map(|input| input.split(" value=\"").nth(1)?.split('"').next());
        value.unwrap_or_else(|| panic!("no field {name} in {}", self.html)).to_owned()
    }
}
