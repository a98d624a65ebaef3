use domain::{Code, Role};
use serde_json::{Value, json};

use super::{
    app::{Answer, App},
    connected_apps::change_policy,
    is_let_in, recorded,
    replicas::set_role,
    website::{ASSERTION_TYPE, Key, claims},
};
use crate::harness::{Member, Page, Stack, Tenant};

pub struct Account {
    pub app: App,
    pub secret: String,
}

fn draft(owner: &Member) -> Value {
    json!({
        "name": "Night auditor",
        "purpose": "Nightly review",
        "owner_email": owner.email,
        "scopes": ["finance:market:read", "finance:audit:read"],
    })
}

/// The secret that a page shows once.
pub fn shown(page: &Page, prefix: &str) -> String {
    let rest = page.html.split(prefix).nth(1).unwrap_or_else(|| panic!("no secret in {page:?}"));
    format!("{prefix}{}", rest.split('<').next().unwrap())
}

impl Account {
    /// The admin creates it, and its owner makes its secret.
    pub async fn create(tenant: &Tenant<'_>, owner: &Member) -> Self {
        let created = tenant.api.post("/service-accounts", draft(owner)).await.unwrap();
        let app = App::new(&tenant.stack.url, created["client_id"].as_str().unwrap());
        let path = format!("/console/apps/service-accounts/{}/credential", app.id);
        Self { secret: shown(&owner.browser.post(&path, &[]).await, "cf_secret_"), app }
    }

    pub async fn sign_in(&self) -> Answer {
        self.app.client_credentials(&[("client_secret", &self.secret)]).await
    }
}

#[tokio::test]
async fn a_service_accounts_calls_are_recorded_with_its_owner_and_purpose() {
    let acme = Stack::shared().await.tenant().await;
    let auditor = acme.member(Role::Auditor).await;
    let account = Account::create(&acme, &auditor).await;

    let tokens = account.sign_in().await;
    account.app.agent(&tokens).call("query_audit", json!({})).await.unwrap();

    assert_eq!(tokens.json.get("refresh_token"), None);
    let actor = recorded(&acme, "query_audit", 1).await.remove(0).actor.unwrap();
    assert_eq!((actor.person, actor.purpose.as_str()), (auditor.id, "Nightly review"));
    assert_eq!(actor.service_account.unwrap().to_string(), account.app.id);
}

#[tokio::test]
async fn only_its_owner_ever_holds_its_credential() {
    let acme = Stack::shared().await.tenant().await;
    let (auditor, viewer) = (acme.member(Role::Auditor).await, acme.member(Role::Viewer).await);

    let own = acme.api.post("/service-accounts", draft(&acme.admin)).await.unwrap();
    let anothers = acme.api.post("/service-accounts", draft(&auditor)).await.unwrap();

    assert!(own["client_secret"].is_string() && anothers["client_secret"].is_null());
    let app = App::new(&acme.stack.url, anothers["client_id"].as_str().unwrap());
    let path = format!("/service-accounts/{}/credential", app.id);
    assert_eq!(acme.api.post(&path, json!({})).await.unwrap_err().code, Code::Forbidden);
    assert_eq!(viewer.browser.post(&format!("/console/apps{path}"), &[]).await.status, 404);
    for secret in ["", own["client_secret"].as_str().unwrap()] {
        let refused = app.client_credentials(&[("client_secret", secret)]).await;
        assert_eq!(refused.refusal(), (401, "invalid_client"));
    }
    recorded(&acme, "client.refused", 2).await;
}

#[tokio::test]
async fn it_needs_a_purpose_a_member_as_owner_and_scopes_within_their_role() {
    let acme = Stack::shared().await.tenant().await;
    let viewer = acme.member(Role::Viewer).await;

    for (field, value, cause) in [
        ("purpose", json!(" "), "purpose"),
        ("owner_email", json!("nobody@elsewhere.example"), "must be a member"),
        ("owner_email", json!(viewer.email), "viewer role cannot have finance:audit:read"),
        ("scopes", json!(["console:approve"]), "cannot have console:approve"),
        ("scopes", json!([]), "at least one"),
    ] {
        let mut new = draft(&acme.admin);
        new[field] = value;
        let refusal = acme.api.post("/service-accounts", new).await.unwrap_err();
        assert!(
            refusal.code == Code::InvalidArguments && refusal.message.contains(cause),
            "{refusal}"
        );
    }
    assert_eq!(acme.api.get("/service-accounts").await.unwrap()["service_accounts"], json!([]));
}

#[tokio::test]
async fn it_gets_only_its_own_scopes_and_other_clients_cannot_use_its_grant() {
    let acme = Stack::shared().await.tenant().await;
    let Account { app, secret } = Account::create(&acme, &acme.admin).await;
    let asking =
        async |scope| app.client_credentials(&[("client_secret", &secret), ("scope", scope)]).await;

    assert_eq!(
        asking("finance:market:read finance:recon:write").await.text("scope"),
        "finance:market:read"
    );
    assert_eq!(asking("finance:recon:write").await.refusal(), (400, "invalid_scope"));
    let other = App::register(&acme.stack.url).await;
    assert_eq!(other.client_credentials(&[]).await.refusal(), (400, "unauthorized_client"));
    assert_eq!(app.ask(&acme.admin.browser, &[]).await.status, 400);
}

#[tokio::test]
async fn it_shrinks_with_its_owners_role_and_ends_when_they_leave() {
    let acme = Stack::shared().await.tenant().await;
    let auditor = acme.member(Role::Auditor).await;
    let account = Account::create(&acme, &auditor).await;
    let agent = account.app.agent(&account.sign_in().await);

    set_role(&acme.api, &auditor, Role::Viewer).await;
    assert_eq!(agent.call("query_audit", json!({})).await.unwrap_err().code, Code::Forbidden);

    acme.api.delete(&format!("/members/{}", auditor.id)).await.unwrap();
    assert!(!is_let_in(&agent).await);
    assert_eq!(account.sign_in().await.refusal(), (401, "invalid_client"));
    assert_eq!(acme.api.get("/service-accounts").await.unwrap()["service_accounts"], json!([]));
}

#[tokio::test]
async fn a_public_key_replaces_its_secret_and_ends_its_tokens() {
    let acme = Stack::shared().await.tenant().await;
    let (account, key) = (Account::create(&acme, &acme.admin).await, Key::new("one"));
    let (app, before) = (&account.app, account.sign_in().await);

    let path = format!("/service-accounts/{}/credential", app.id);
    acme.api.post(&path, json!({"jwks": key.jwks()})).await.unwrap();

    assert!(!is_let_in(&app.agent(&before)).await);
    assert_eq!(account.sign_in().await.refusal(), (401, "invalid_client"));
    let assertion = key.sign(&claims(&app.id, &app.url, json!({})));
    let after = app.client_credentials(&[ASSERTION_TYPE, ("client_assertion", &assertion)]).await;
    assert!(is_let_in(&app.agent(&after)).await);
    assert_eq!(
        acme.api.get("/service-accounts").await.unwrap()["service_accounts"][0]["credential"],
        "key"
    );
}

#[tokio::test]
async fn a_cut_off_suspends_it_and_ending_it_is_final() {
    let acme = Stack::shared().await.tenant().await;
    let account = Account::create(&acme, &acme.admin).await;
    let before = account.app.agent(&account.sign_in().await);

    change_policy(&acme, json!({"cut_off": true})).await;
    assert_eq!(account.sign_in().await.refusal(), (400, "unauthorized_client"));
    change_policy(&acme, json!({"cut_off": false, "only_allowed": true})).await;
    let after = account.app.agent(&account.sign_in().await);
    assert!(!is_let_in(&before).await && is_let_in(&after).await);

    acme.api.delete(&format!("/service-accounts/{}", account.app.id)).await.unwrap();
    assert!(!is_let_in(&after).await);
    assert_eq!(account.sign_in().await.refusal(), (401, "invalid_client"));
}
