use counterfoil::remote::Remote;
use domain::{Code, Role};
use serde_json::json;

use super::{is_let_in, service_accounts::shown};
use crate::harness::{Agent, Api, Browser, Page, Stack};

pub async fn create(browser: &Browser, scope: &str, days: &str) -> Page {
    let fields =
        [("name", "Importer"), ("purpose", "Nightly files"), ("scopes", scope), ("days", days)];
    browser.post("/console/api-tokens/new", &fields).await
}

#[tokio::test]
async fn an_admin_makes_a_token_that_opens_the_admin_api_alone_until_it_is_revoked() {
    let acme = Stack::shared().await.tenant().await;
    let token = shown(&create(&acme.admin.browser, "console:administer", "30").await, "cf_api_");
    let api = Api(Remote::new(&acme.stack.url, &token));

    let listed = api.get("/api-tokens").await.unwrap()["tokens"][0].clone();
    assert_eq!(
        (&listed["name"], &listed["scopes"]),
        (&json!("Importer"), &json!(["console:administer"]))
    );
    assert!(!is_let_in(&Agent::new(&acme.stack.url, &token)).await);
    assert!(!acme.admin.browser.get("/console/api-tokens").await.html.contains(&token));

    let revoke = format!("/console/api-tokens/{}/revoke", listed["id"].as_str().unwrap());
    acme.admin.browser.post(&revoke, &[]).await;

    assert_eq!(api.get("/api-tokens").await.unwrap_err().code, Code::InvalidToken);
}

#[tokio::test]
async fn a_token_holds_only_its_scopes_never_approves_and_lasts_a_year_at_most() {
    let acme = Stack::shared().await.tenant().await;
    let browser = &acme.admin.browser;

    let token = shown(&create(browser, "console:import", "365").await, "cf_api_");

    let refusal = Api(Remote::new(&acme.stack.url, &token)).get("/api-tokens").await.unwrap_err();
    assert_eq!(refusal.code, Code::InsufficientScope);
    for (scope, days) in
        [("console:approve", "30"), ("console:import", "366"), ("console:import", "0")]
    {
        let page = create(browser, scope, days).await;
        assert_eq!((page.status, page.field("name").as_str()), (400, "Importer"));
    }
}

#[tokio::test]
async fn only_an_admin_in_person_makes_a_token() {
    let acme = Stack::shared().await.tenant().await;
    let controller = acme.member(Role::Controller).await;
    let token_as_cookie = Browser::new(&acme.stack.url, &acme.api.0.token);

    assert_eq!(create(&controller.browser, "console:import", "30").await.status, 403);
    assert!(
        create(&token_as_cookie, "console:import", "30").await.location.starts_with("/sign-in")
    );
    assert!(acme.api.post("/api-tokens", json!({"name": "Another"})).await.is_err());
    assert_eq!(acme.api.get("/api-tokens").await.unwrap()["tokens"].as_array().unwrap().len(), 1);
}
