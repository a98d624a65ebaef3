//! An OAuth client, as the tests play it.

use std::collections::{BTreeMap, HashMap};

use reqwest::{RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::harness::{Agent, Browser, Page, http};

pub const REDIRECT: &str = "https://app.example/callback";
/// The pair in RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
pub const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
pub const STATE: &str = "a state & more=1";

/// Parameters that replace the usual ones. An empty value leaves one out.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct App {
    pub url: String,
    pub id: String,
    pub redirect: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub json: Value,
}

pub async fn register(url: &str, metadata: Value) -> Answer {
    Answer::of(http().post(format!("{url}/register")).json(&metadata)).await
}

impl App {
    pub fn new(url: &str, id: &str) -> Self {
        Self { url: url.to_owned(), id: id.to_owned(), redirect: REDIRECT.to_owned() }
    }

    pub async fn register(url: &str) -> Self {
        Self::returning_to(url, REDIRECT).await
    }

    pub async fn returning_to(url: &str, redirect: &str) -> Self {
        let metadata = json!({
            "client_name": "Ledger Helper",
            "redirect_uris": [redirect],
            "token_endpoint_auth_method": "none",
        });
        let registered = register(url, metadata).await;
        Self { redirect: redirect.to_owned(), ..Self::new(url, registered.text("client_id")) }
    }

    /// The same app, talking to another replica.
    pub fn at(&self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self.clone() }
    }

    pub fn authorize_path(&self, changes: Changes<'_>) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", &self.redirect),
            ("state", STATE),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        let mut query = form_urlencoded::Serializer::new(String::new());
        format!("/authorize?{}", query.extend_pairs(changed(&usual, changes)).finish())
    }

    /// The page that the person is shown.
    pub async fn ask(&self, browser: &Browser, changes: Changes<'_>) -> Page {
        Browser::new(&self.url, &browser.session).get(&self.authorize_path(changes)).await
    }

    /// The person submits the consent form with these fields.
    pub async fn answer(&self, browser: &Browser, fields: Changes<'_>) -> Page {
        Browser::new(&self.url, &browser.session).post(&self.authorize_path(&[]), fields).await
    }

    /// The person presses Allow and touches nothing else.
    pub async fn code(&self, browser: &Browser, changes: Changes<'_>) -> String {
        let page = self.ask(browser, changes).await;
        assert_eq!(page.status, 200, "{page:?}");
        let (purpose, ticked) = (page.field("purpose"), boxes(&page, true));
        let mut fields = vec![("decision", "allow"), ("purpose", &purpose)];
        fields.extend(ticked.iter().map(|scope| ("scope", *scope)));
        let browser = Browser::new(&self.url, &browser.session);
        returned(&browser.post(&self.authorize_path(changes), &fields).await)["code"].clone()
    }

    pub async fn connect(&self, browser: &Browser, changes: Changes<'_>) -> Answer {
        self.redeem(&self.code(browser, changes).await, &[]).await
    }

    pub async fn redeem(&self, code: &str, changes: Changes<'_>) -> Answer {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", &self.redirect),
        ];
        Answer::of(self.request("/token", &usual, changes)).await
    }

    pub async fn refresh(&self, tokens: &Answer, changes: Changes<'_>) -> Answer {
        Answer::of(self.refresh_request(tokens, changes)).await
    }

    pub fn refresh_request(&self, tokens: &Answer, changes: Changes<'_>) -> RequestBuilder {
        let usual =
            [("grant_type", "refresh_token"), ("refresh_token", tokens.text("refresh_token"))];
        self.request("/token", &usual, changes)
    }

    pub async fn client_credentials(&self, changes: Changes<'_>) -> Answer {
        Answer::of(self.request("/token", &[("grant_type", "client_credentials")], changes)).await
    }

    pub async fn revoke(&self, token: &str) -> Answer {
        Answer::of(self.request("/revoke", &[("token", token)], &[])).await
    }

    pub fn agent(&self, tokens: &Answer) -> Agent {
        Agent::new(&self.url, tokens.text("access_token"))
    }

    fn request(&self, path: &str, usual: Changes<'_>, changes: Changes<'_>) -> RequestBuilder {
        let usual = [usual, &[("client_id", &self.id)]].concat();
        http().post(format!("{}{path}", self.url)).form(&changed(&usual, changes))
    }
}

impl Answer {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, json: response.json().await.unwrap_or_default() }
    }

    #[track_caller]
    pub fn text(&self, field: &str) -> &str {
        let Some(text) = self.json[field].as_str() else { panic!("no {field} in {self:?}") };
        text
    }

    #[track_caller]
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.text("error"))
    }
}

/// The query that the browser is sent back to the app with.
#[track_caller]
pub fn returned(page: &Page) -> HashMap<String, String> {
    assert_eq!(page.status, 303, "{page:?}");
    Url::parse(&page.location).unwrap().query_pairs().into_owned().collect()
}

/// The scopes on a consent page that are ticked, or those that are not.
pub fn boxes(page: &Page, ticked: bool) -> Vec<&str> {
    let inputs = page.html.split(r#"name="scope" value=""#).skip(1);
    let inputs = inputs.filter_map(|rest| rest.split('>').next()?.split_once('"'));
    inputs.filter(|(_, rest)| rest.contains("checked") == ticked).map(|(scope, _)| scope).collect()
}

fn changed<'a>(usual: Changes<'a>, changes: Changes<'a>) -> BTreeMap<&'a str, &'a str> {
    let mut parameters: BTreeMap<_, _> = usual.iter().chain(changes).copied().collect();
    parameters.retain(|_, value| !value.is_empty());
    parameters
}
