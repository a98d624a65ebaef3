//! An organisation with an identity provider that says whatever the test tells it to.

use std::collections::HashMap;

use domain::{Clock, Error, Role};
use serde_json::{Value, json};
use tokio::sync::{OnceCell, oneshot};
use url::Url;

use super::text;
use crate::{
    harness::{Agent, Page, Stack, Tenant, eventually},
    oauth::{
        app::App,
        website::{Key, Website, merged},
    },
    people::Visitor,
};

pub const CLIENT_ID: &str = "counterfoil";
pub const CLIENT_SECRET: &str = "the-secret-that-the-provider-issued";

/// One stack, whose operator lets it reach the one site that serves every test's issuer.
pub async fn world() -> &'static (Stack, Website) {
    static WORLD: OnceCell<(Stack, Website)> = OnceCell::const_new();
    let start = async || {
        let (send, started) = oneshot::channel();
        // The site outlives the runtime of the test that happens to start it.
        std::thread::spawn(|| {
            tokio::runtime::Runtime::new().unwrap().block_on(async {
                assert!(send.send(Website::start().await).is_ok());
                std::future::pending::<()>().await;
            });
        });
        let site = started.await.unwrap();
        let authority = site.authority();
        let settings =
            [("COUNTERFOIL_OUTBOUND_ALLOW", "127.0.0.1"), ("COUNTERFOIL_OUTBOUND_CA", authority)];
        (Stack::start_with(&["--split"], &settings).await, site)
    };
    WORLD.get_or_init(start).await
}

pub struct Company {
    pub tenant: Tenant<'static>,
    pub site: &'static Website,
    /// The issuer's path on the site.
    pub path: String,
    pub key: Key,
}

/// A browser that has been sent to the provider.
#[derive(Clone)]
pub struct Trip {
    pub browser: Visitor,
    pub query: HashMap<String, String>,
}

impl std::ops::Deref for Company {
    type Target = Tenant<'static>;

    fn deref(&self) -> &Self::Target {
        &self.tenant
    }
}

impl Company {
    /// With its provider connected, and the group `staff` mapped to the analyst role.
    pub async fn new() -> Self {
        Self::with("", json!({})).await
    }

    /// The same with Entra's form of issuer.
    pub async fn on_entra() -> Self {
        Self::with("/11111111-2222-3333-4444-555555555555/v2.0", json!({})).await
    }

    pub async fn with(issuer_suffix: &str, settings: Value) -> Self {
        let (stack, site) = world().await;
        let tenant = stack.tenant().await;
        let path = format!("/{}{issuer_suffix}", tenant.slug);
        let company = Self { tenant, site, path, key: Key::new("first") };
        company.publish(json!({}));
        company.set_provider(settings).await.unwrap();
        company.map("staff", Role::Analyst).await;
        company
    }

    pub fn serve(&self, endpoint: &str, body: &Value) -> String {
        self.site.serve(&format!("{}/{endpoint}", self.path), "200 OK", body)
    }

    pub fn publish(&self, changes: Value) {
        let issuer = self.site.url(&self.path);
        let metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "jwks_uri": self.serve("keys", &self.key.jwks()),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["ES256", "HS256", "none"],
        });
        self.serve(".well-known/openid-configuration", &merged(metadata, changes));
    }

    pub async fn set_provider(&self, changes: Value) -> Result<Value, Error> {
        let settings = json!({
            "issuer": self.site.url(&self.path),
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "groups_claim": "groups",
        });
        self.api.put("/company-sign-in/provider", merged(settings, changes)).await
    }

    pub async fn map(&self, group: &str, role: Role) -> Value {
        self.api.post("/group-mappings", json!({"group": group, "role": role})).await.unwrap()
    }

    /// While the admin is the only one: their token asks, and they confirm in the console.
    pub async fn map_to_approve(&self, group: &str, role: Role) -> Value {
        let mapping = self.map(group, role).await;
        let id = mapping["id"].as_str().unwrap();
        self.admin
            .browser
            .post(&format!("/console/company-sign-in/groups/{id}/approve"), &[])
            .await;
        mapping
    }

    pub fn email(&self, subject: &str) -> String {
        format!("{subject}@{}.example", self.slug)
    }

    pub async fn depart(&self) -> Trip {
        self.depart_for("/console").await
    }

    pub async fn depart_for(&self, next: &str) -> Trip {
        let mut browser = Visitor::new(&self.stack.url);
        let form = browser.get("/sign-in/company").await;
        let fields = [("organisation", self.slug.as_str()), ("next", next)];
        let sent = browser.submit(&form, "/sign-in/company", &fields).await;
        Trip::new(browser, &sent)
    }

    /// Those of a good ID token for someone in `staff`. A null in `changes` leaves a claim out.
    pub fn claims(&self, trip: &Trip, subject: &str, changes: Value) -> Value {
        let now = Clock::System.now().timestamp();
        let usual = json!({
            "iss": self.site.url(&self.path), "aud": CLIENT_ID, "iat": now, "exp": now + 300,
            "nonce": trip.query["nonce"], "sub": subject, "email": self.email(subject), "groups": ["staff"],
        });
        let mut claims = merged(usual, changes);
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }

    /// Has the token endpoint answer with this, and brings the browser back.
    pub async fn come_back(&self, trip: &mut Trip, id_token: &str) -> Page {
        self.serve(
            "token",
            &json!({"access_token": "opaque", "token_type": "Bearer", "id_token": id_token}),
        );
        let address =
            format!("/sign-in/company/{}/callback?code=c&state={}", self.slug, trip.query["state"]);
        trip.browser.get(&address).await
    }

    pub async fn vouch(&self, trip: &mut Trip, subject: &str, changes: Value) -> Page {
        self.come_back(trip, &self.key.sign(&self.claims(trip, subject, changes))).await
    }

    pub async fn sign_in(&self, subject: &str, changes: Value) -> Visitor {
        let mut trip = self.depart().await;
        let page = self.vouch(&mut trip, subject, changes).await;
        assert_eq!(page.location, "/console", "{}", page.html);
        trip.browser
    }

    /// Signs in, and connects an app.
    pub async fn agent(&self, subject: &str, changes: Value) -> Agent {
        let (browser, app) =
            (self.sign_in(subject, changes).await, App::register(&self.stack.url).await);
        app.agent(&app.connect(&browser.console(), &[]).await)
    }

    /// The reason that the audit log gives for a sign-in that must fail.
    pub async fn refusal(&self, subject: &str, changes: Value) -> String {
        let mut trip = self.depart().await;
        let token = self.key.sign(&self.claims(&trip, subject, changes));
        self.refusal_of(&mut trip, &token).await
    }

    pub async fn refusal_of(&self, trip: &mut Trip, id_token: &str) -> String {
        let since = Clock::System.now();
        let page = self.come_back(trip, id_token).await;
        assert_eq!(page.status, 403, "{page:?}");
        assert!(trip.browser.set_cookies.iter().all(|cookie| !cookie.contains("session")));
        let record = eventually("the refusal's record", async || {
            self.log()
                .await
                .into_iter()
                .find(|record| record.at >= since && record.outcome == "forbidden")
        });
        text(&record.await.facts["reason"]).to_owned()
    }

    /// The member with the subject's address, or null.
    pub async fn person(&self, subject: &str) -> Value {
        let found =
            self.api.get(&format!("/members?search={}", self.email(subject))).await.unwrap();
        found["members"][0].clone()
    }

    pub async fn role(&self, subject: &str) -> Option<Role> {
        self.person(subject).await["role"].as_str().map(|role| role.parse().unwrap())
    }
}

impl Trip {
    pub fn new(browser: Visitor, sent: &Page) -> Self {
        assert_eq!(sent.status, 303, "{}", sent.html);
        Self {
            browser,
            query: Url::parse(&sent.location).unwrap().query_pairs().into_owned().collect(),
        }
    }
}
