use std::collections::BTreeMap;

use reqwest::{RequestBuilder, header};
use serde_json::Value;

use crate::harness::{Browser, Page, http};

const SESSION_COOKIE: &str = "counterfoil_session";

/// A browser that starts signed out, and keeps its cookies.
#[derive(Clone)]
pub struct Visitor {
    pub url: String,
    client: reqwest::Client,
    cookies: BTreeMap<String, String>,
    /// The Set-Cookie headers of the last reply.
    pub set_cookies: Vec<String>,
}

impl Visitor {
    pub fn new(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            client: http(),
            cookies: BTreeMap::new(),
            set_cookies: Vec::new(),
        }
    }

    pub async fn signed_in(url: &str, email: &str, password: &str) -> Self {
        let mut visitor = Self::new(url);
        assert_eq!(visitor.sign_in(email, password).await.location, "/console");
        visitor
    }

    pub async fn get(&mut self, path: &str) -> Page {
        self.send(self.client.get(format!("{}{path}", self.url))).await
    }

    pub async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Page {
        self.send(self.client.post(format!("{}{path}", self.url)).form(fields)).await
    }

    /// Posts these fields with the page's hidden ones.
    pub async fn submit(&mut self, page: &Page, path: &str, fields: &[(&str, &str)]) -> Page {
        let hidden =
            ["csrf", "next", "ticket", "token", "organisation"].into_iter().filter(|name| {
                page.html.contains(&format!("type=\"hidden\" name=\"{name}\""))
                    && fields.iter().all(|(given, _)| given != name)
            });
        let hidden: Vec<_> =
            hidden.map(|name| (name, page.field(name).replace("&amp;", "&"))).collect();
        let hidden = hidden.iter().map(|(name, value)| (*name, value.as_str()));
        self.post(path, &hidden.chain(fields.iter().copied()).collect::<Vec<_>>()).await
    }

    pub async fn sign_in(&mut self, email: &str, password: &str) -> Page {
        let form = self.get("/sign-in").await;
        self.submit(&form, "/sign-in", &[("email", email), ("password", password)]).await
    }

    pub async fn choose(&mut self, page: &Page, tenant: domain::TenantId) -> Page {
        self.submit(page, "/organisations", &[("organisation", &tenant.to_string())]).await
    }

    pub async fn give_code(&mut self, page: &Page, code: &str) -> Page {
        self.submit(page, "/sign-in/second-factor", &[("code", code)]).await
    }

    /// Opens an invitation or a reset link and, if it works, sets this password.
    pub async fn redeem(&mut self, link: &Value, password: &str) -> Page {
        let address = super::text(&link["url"]).strip_prefix(&self.url).unwrap().to_owned();
        let form = self.get(&address).await;
        if form.status != 200 {
            return form;
        }
        let path = address.split('?').next().unwrap();
        self.submit(&form, path, &[("name", "New colleague"), ("password", password)]).await
    }

    /// Posts a console form, and returns the page that it leads to.
    pub async fn console_form(&mut self, path: &str, fields: &[(&str, &str)]) -> Page {
        let csrf = wire::session::csrf_token(&self.console().session);
        let posted = self.post(path, &[fields, &[("csrf", &csrf)]].concat()).await;
        if posted.location.is_empty() { posted } else { self.get(&posted.location).await }
    }

    /// A copy of the session, which keeps working only as long as the server allows.
    pub fn console(&self) -> Browser {
        Browser::new(&self.url, self.cookies.get(SESSION_COOKIE).map_or("none", String::as_str))
    }

    pub async fn is_signed_in(&self) -> bool {
        self.console().get("/console/account").await.status == 200
    }

    async fn send(&mut self, request: RequestBuilder) -> Page {
        let cookies: Vec<_> =
            self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let response = request.header(header::COOKIE, cookies.join("; ")).send().await.unwrap();
        let texts = |name| {
            let values = response.headers().get_all(name).iter();
            values.map(|value| value.to_str().unwrap().to_owned()).collect::<Vec<_>>()
        };
        self.set_cookies = texts(header::SET_COOKIE);
        for cookie in &self.set_cookies {
            match cookie.split(';').next().unwrap().split_once('=').unwrap() {
                (name, "") => self.cookies.remove(name),
                (name, value) => self.cookies.insert(name.to_owned(), value.to_owned()),
            };
        }
        let (status, location) = (response.status().as_u16(), texts(header::LOCATION).concat());
        Page { status, location, html: response.text().await.unwrap() }
    }
}
